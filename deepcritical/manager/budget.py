"""Limits on tokens, dollars and time, reserved before each call so that concurrent calls cannot pass them."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from deepcritical.errors import BudgetExceeded, ModelError
from deepcritical.models import BudgetStatus
from deepcritical.settings import Settings

# The report is written from a share of each limit. It needs no more in a long run than in a short one.
KEPT_SHARE = 0.15
MOST_TOKENS_KEPT = 100_000
MOST_SECONDS_KEPT = 120


class Allowance:
    """The `Budget` of one run. `used` is what the run had spent before it was resumed."""

    def __init__(self, settings: Settings, used: BudgetStatus | None = None) -> None:
        used = used or BudgetStatus()
        self._settings = settings
        self._tokens = used.tokens_used
        self._dollars = used.dollars_used
        self._seconds = used.time_elapsed_seconds
        self._running_since: float | None = time.monotonic()
        self._held: list[tuple[int, float]] = []
        self._released = asyncio.Event()

    @asynccontextmanager
    async def reserve(
        self, tokens: int, dollars: float | None, *, closing: bool = False
    ) -> AsyncIterator[None]:
        """Hold the most that a call can cost, and cut the call short when time is up."""
        if dollars is None and self._settings.max_dollars is not None:
            raise ModelError(
                "max_dollars is set, but a model's price is not known. "
                "Give its price in the prices setting, or limit the run with max_tokens instead."
            )
        hold = (tokens, dollars or 0.0)
        try:
            async with asyncio.timeout(self.seconds_left(closing)) as deadline:
                await self._take(hold, closing)
                try:
                    yield
                finally:
                    self._held.remove(hold)
                    self._released.set()
        except TimeoutError:
            if deadline.expired():
                raise self._out_of_time() from None
            raise

    def spend(self, tokens: int, dollars: float | None) -> None:
        self._tokens += tokens
        self._dollars = None if dollars is None or self._dollars is None else self._dollars + dollars

    def check(self) -> None:
        """Raise `BudgetExceeded` if only the report's share is left."""
        if error := self._refusal(1, math.ulp(self._dollars or 0.0), closing=False):
            raise error

    def seconds_left(self, closing: bool = False) -> float:
        return max(0.0, _usable(self._settings.max_seconds, MOST_SECONDS_KEPT, closing) - self._elapsed)

    def status(self, iterations: int) -> BudgetStatus:
        return BudgetStatus(
            tokens_used=self._tokens,
            tokens_limit=self._settings.max_tokens,
            time_elapsed_seconds=self._elapsed,
            time_limit_seconds=self._settings.max_seconds,
            iterations=iterations,
            iterations_limit=self._settings.max_rounds,
            dollars_used=self._dollars,
            dollars_limit=self._settings.max_dollars,
        )

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock, as while the run waits for its user."""
        was_running = self._running_since is not None
        self._seconds, self._running_since = self._elapsed, None
        try:
            yield
        finally:
            if was_running:
                self._running_since = time.monotonic()

    @property
    def _elapsed(self) -> float:
        since = self._running_since
        return self._seconds + (0.0 if since is None else time.monotonic() - since)

    async def _take(self, hold: tuple[int, float], closing: bool) -> None:
        # A call in flight mostly costs less than it holds, so one that does not fit yet may fit after it.
        while not (error := self._refusal(*hold, closing=closing)):
            tokens, dollars = zip(hold, *self._held, strict=True)
            if not self._refusal(sum(tokens), sum(dollars), closing=closing):
                self._held.append(hold)
                return
            self._released.clear()
            await self._released.wait()
        raise error

    def _refusal(self, tokens: float, dollars: float, *, closing: bool) -> BudgetExceeded | None:
        most_tokens, most_dollars = self._settings.max_tokens, self._settings.max_dollars
        if not self.seconds_left(closing):
            return self._out_of_time()
        if self._tokens + tokens > _usable(most_tokens, MOST_TOKENS_KEPT, closing):
            return _exceeded(f"token budget of {most_tokens:,}", "max_tokens")
        if most_dollars and (self._dollars or 0.0) + dollars > _usable(most_dollars, math.inf, closing):
            return _exceeded(f"budget of ${most_dollars:g}", "max_dollars")
        return None

    def _out_of_time(self) -> BudgetExceeded:
        return _exceeded(f"time budget of {self._settings.max_seconds:g} seconds", "max_seconds")


def _usable(limit: float, most_kept: float, closing: bool) -> float:
    return limit if closing else limit - min(limit * KEPT_SHARE, most_kept)


def _exceeded(budget: str, setting: str) -> BudgetExceeded:
    return BudgetExceeded(f"The {budget} does not cover the next step. Raise {setting} to go further.")
