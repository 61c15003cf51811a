"""Replies that were read without error, kept on disk until they expire."""

import gzip
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path

_DAY = 86_400
_KEPT_DAYS = 30
_dates: ContextVar[list[datetime]] = ContextVar("dates")


@contextmanager
def dates_used() -> Iterator[list[datetime]]:
    """Collect the dates of the stored replies that are used inside the block."""
    dates: list[datetime] = []
    token = _dates.set(dates)
    try:
        yield dates
    finally:
        _dates.reset(token)


class Cache:
    """A damaged entry or a full disk costs a request, never a result."""

    def __init__(self, folder: Path, days: float) -> None:
        self._folder = folder
        self._days = days
        self._swept = False

    def get(self, key: str, today: bool = False) -> bytes | None:
        path, now = self._folder / f"{key}.gz", time.time()
        try:
            stored = path.stat().st_mtime
            if abs(now - stored) >= self._days * _DAY or (today and stored // _DAY != now // _DAY):
                return None
            body = gzip.decompress(path.read_bytes())
        except (OSError, EOFError, zlib.error):
            return None
        _dates.get([]).append(datetime.fromtimestamp(stored, UTC))
        return body

    def put(self, key: str, body: bytes) -> None:
        if not self._days:
            return
        draft = self._folder / f"{uuid.uuid4().hex}.tmp"
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._sweep()
            draft.write_bytes(gzip.compress(body, compresslevel=1))
            draft.replace(self._folder / f"{key}.gz")

    def _sweep(self) -> None:
        """Delete old entries, once. Another run may use a longer expiry than this one."""
        if self._swept:
            return
        self._swept = True
        oldest = time.time() - max(self._days, _KEPT_DAYS) * _DAY
        for path in self._folder.iterdir():
            with suppress(OSError):
                if path.stat().st_mtime < oldest:
                    path.unlink()
