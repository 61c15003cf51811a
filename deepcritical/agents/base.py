"""What every agent is given, and the shape of its answer."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic_core import to_jsonable_python

from deepcritical.errors import ToolCallError
from deepcritical.models import (
    AgentDependencies,
    AgentEvent,
    AgentResult,
    AgentTask,
    AgentType,
    DataValidator,
    EventSink,
    InputFile,
    Record,
    ResearchState,
    ToolCaller,
    ToolRequest,
    ToolResponse,
    ToolSpec,
    Update,
)
from deepcritical.reasoning import Reasoner
from deepcritical.settings import Settings

R = TypeVar("R", bound=Record)
T = TypeVar("T")


async def side_by_side(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """Results in order. The first error cancels the rest and is raised as itself, not in a group."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


@dataclass(frozen=True)
class Workbench:
    settings: Settings
    reasoner: Reasoner
    tools: ToolCaller
    emit: EventSink
    folder: Path
    offer: Callable[[Update], None] = lambda _: None
    """Hands the manager a result so far, which is then shown at once and survives Stop."""

    def file(self, name: str) -> InputFile:
        return InputFile(name=name, content=(self.folder / name).read_bytes())


class Toolbox:
    """The tools of one agent. Whatever a model asks for, no other can be called."""

    def __init__(self, tools: ToolCaller, allowed: AgentDependencies) -> None:
        self._tools = tools
        self._allowed = allowed

    @property
    def specs(self) -> list[ToolSpec]:
        return [
            spec
            for spec in self._tools.specs
            if any(fnmatchcase(spec.name, pattern) for pattern in self._allowed.tools)
        ]

    def has(self, name: str) -> bool:
        return any(spec.name == name for spec in self.specs)

    async def call(self, request: ToolRequest) -> ToolResponse:
        if not self.has(request.tool_name):
            return ToolResponse(success=False, error=f"This agent has no tool {request.tool_name!r}.")
        timeout = request.timeout or self._allowed.timeout
        return await self._tools.call(request.model_copy(update={"timeout": timeout}))

    async def ask(self, name: str, reply: type[R], /, **parameters: Any) -> R:
        """Call a tool for a typed reply, or raise `ToolCallError`."""
        arguments = to_jsonable_python(parameters, bytes_mode="base64")
        response = await self.call(ToolRequest(tool_name=name, parameters=arguments))
        if not response.success:
            raise ToolCallError(response.error)
        if faults := DataValidator().validate(response.data, reply).errors:
            raise ToolCallError(f"The reply of {name} has the wrong shape: {faults[0]}.")
        return reply.model_validate(response.data)


class Agent(ABC):
    """An agent reads the state and returns an `Update`. It never changes the state itself."""

    type: ClassVar[AgentType]
    allowed_tools: ClassVar[tuple[str, ...]]

    def __init__(self, bench: Workbench) -> None:
        self.bench = bench
        self.settings = bench.settings
        self.reasoner = bench.reasoner
        allowed = AgentDependencies(
            model_name=bench.settings.model,
            tools=list(self.allowed_tools),
            timeout=bench.settings.max_seconds,
        )
        self.tools = Toolbox(bench.tools, allowed)

    @abstractmethod
    async def run(self, task: AgentTask, state: ResearchState) -> AgentResult: ...

    def say(self, message: str) -> None:
        self.bench.emit(AgentEvent(type="progress", data={"agent": self.type.value, "message": message}))

    def done(self, summary: str, update: Update) -> AgentResult:
        return AgentResult(success=True, data=update, metadata={"summary": summary}, agent_type=self.type)

    def failed(self, error: str, update: Update) -> AgentResult:
        return AgentResult(success=False, data=update, error=error, agent_type=self.type)
