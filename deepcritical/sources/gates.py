"""One gate for each host, shared by every thread and event loop of the process."""

import asyncio
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from deepcritical.errors import SourceError

_POLL = 0.02
_OFFLINE_SECONDS = 30


class Offline(SourceError):
    """No connection could be made."""


class Gate:
    """Spaces a host's requests, and turns them away for a while when it cannot answer.

    Waiters poll, because asyncio's own locks belong to one loop. A cancelled waiter holds nothing.
    """

    def __init__(self) -> None:
        self.has_answered = False
        self._lock = threading.Lock()
        self._active = 0
        self._last_start = float("-inf")
        self._paused_until = 0.0
        self._offline_until = 0.0
        self._offline_reason = ""
        self._timed_out_at: dict[str, float] = {}
        self._silent_until: dict[str, float] = {}

    @asynccontextmanager
    async def turn(self, service: str, interval: float, at_once: int, patience: float) -> AsyncIterator[None]:
        """Wait for a turn, unless the host has asked for a pause of more than `patience` seconds."""
        while wait := self._enter(service, interval, at_once, patience):
            await asyncio.sleep(min(wait, 10 * _POLL))
        try:
            yield
        finally:
            with self._lock:
                self._active -= 1

    def _enter(self, service: str, interval: float, at_once: int, patience: float) -> float:
        """Take a turn and return 0, or return how long to wait."""
        with self._lock:
            now = time.monotonic()
            if now < self._offline_until:
                raise Offline(f"{service} {self._offline_reason}")
            if now < self._silent_until.get(service, 0):
                raise SourceError(f"{service} is not answering. Try again in a minute.")
            if (pause := self._paused_until - now) > patience:
                raise SourceError(f"{service} is limiting requests. Try again in {pause:.0f} s.")
            if (wait := max(pause, self._last_start + interval - now)) > 0:
                return wait
            if self._active >= at_once:
                return _POLL
            self._active += 1
            self._last_start = now
            return 0

    def pause(self, seconds: float) -> None:
        with self._lock:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def answered(self, service: str) -> None:
        with self._lock:
            self.has_answered = True
            self._timed_out_at.pop(service, None)

    def timed_out(self, service: str, started: float) -> None:
        """Two timeouts, one after the other with no answer between, rest the service."""
        with self._lock:
            now = time.monotonic()
            if started >= self._timed_out_at.setdefault(service, now):
                self._silent_until[service] = now + 3 * (now - started)

    def unreachable(self, reason: str) -> None:
        with self._lock:
            self._offline_until = time.monotonic() + _OFFLINE_SECONDS
            self._offline_reason = reason


_gates: dict[str, Gate] = {}


def gate_for(host: str) -> Gate:
    return _gates.setdefault(host, Gate())
