"""What a lower floor needs from above, handed in as small protocols."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from deepcritical.models.ledger import AgentEvent
from deepcritical.models.messages import AgentRunResponse
from deepcritical.models.tools import ToolRequest, ToolResponse, ToolSpec

EventSink = Callable[[AgentEvent], None]


class ToolCaller(Protocol):
    @property
    def specs(self) -> list[ToolSpec]: ...

    async def call(self, request: ToolRequest) -> ToolResponse:
        """A failure is a response, never an exception."""
        ...


class Budget(Protocol):
    def reserve(
        self, tokens: int, dollars: float | None, *, closing: bool = False
    ) -> AbstractAsyncContextManager[None]:
        """Hold the most that a call can cost while it runs, or raise `BudgetExceeded`.

        Only `closing` calls, which write the report, may use the share that is kept back.
        """
        ...

    def spend(self, tokens: int, dollars: float | None) -> None:
        """Record what a call did cost. Dollars are None where the price is unknown."""
        ...


class Journal(Protocol):
    """Every model call, by the hash of its request. `metadata` holds its `tokens` and `dollars`."""

    def recall(self, key: str) -> AgentRunResponse | None: ...

    def record(self, key: str, exchange: AgentRunResponse, *, share: bool = False) -> None:
        """With `share`, later runs may recall it too."""
        ...
