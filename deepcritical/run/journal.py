"""Every model call of a run, on disk before it is used, so that none is paid for twice."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from deepcritical.models import AgentRunResponse, digest


class Spent(NamedTuple):
    tokens: int = 0
    dollars: float | None = 0.0
    """None once a model with no known price has been called."""


class FileJournal:
    """A `Journal` in an append-only JSON Lines file. `shared` is a folder that all runs may recall from."""

    def __init__(self, path: Path, shared: Path | None = None) -> None:
        self._path = path
        self._shared = shared
        self._lock = threading.Lock()
        self._exchanges: dict[str, AgentRunResponse] = {}
        self._unwritten: list[bytes] = []
        self.spent = Spent()
        self.problem = ""
        """Why the latest calls are not on disk, if they are not."""
        for key, exchange in _entries(path):
            self._remember(key, exchange)

    def recall(self, key: str) -> AgentRunResponse | None:
        if key not in self._exchanges and self._shared:
            for _, exchange in _entries(_shared_file(self._shared, key)):
                # Copied, so that the run folder holds its whole transcript and outlives the cache.
                free = (exchange.metadata or {}) | {"tokens": 0, "dollars": 0.0, "shared": True}
                self.record(key, exchange.model_copy(update={"metadata": free}))
        return self._exchanges.get(key)

    def record(self, key: str, exchange: AgentRunResponse, *, share: bool = False) -> None:
        line = json.dumps({"key": key, "exchange": exchange.model_dump(mode="json")}).encode() + b"\n"
        with self._lock:
            self._remember(key, exchange)
            self._unwritten.append(line)
            try:
                self._flush()
                self.problem = ""
            except OSError as error:
                self.problem = (
                    f"{self._path.name} could not be written ({error.strerror}), "
                    "so a resumed run would repeat the latest model calls."
                )
        if share and self._shared:
            _publish(_shared_file(self._shared, key), line)

    def _remember(self, key: str, exchange: AgentRunResponse) -> None:
        self._exchanges[key] = exchange
        cost = exchange.metadata or {}
        before, dollars = self.spent.dollars, cost.get("dollars", 0.0)
        self.spent = Spent(
            self.spent.tokens + cost.get("tokens", 0),
            None if before is None or dollars is None else before + dollars,
        )

    def _flush(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("a+b") as file:
            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":
                    file.write(b"\n")  # Ends a torn line, which would otherwise spoil the next one too.
            while self._unwritten:
                file.write(self._unwritten[0])
                file.flush()
                del self._unwritten[0]
            os.fsync(file.fileno())


def _entries(path: Path) -> Iterator[tuple[str, AgentRunResponse]]:
    """The entries of a file that can be read. Any other is a call to make again."""
    with suppress(OSError), path.open("rb") as file:
        for line in file:
            with suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                yield str(entry["key"]), AgentRunResponse.model_validate(entry["exchange"])


def _shared_file(folder: Path, key: str) -> Path:
    return folder / f"{digest(key)}.json"


def _publish(path: Path, line: bytes) -> None:
    """Other runs see the whole file or none. A cache that cannot be written is only slower."""
    draft = path.with_suffix(f".{uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(line)
        draft.replace(path)
    except OSError:
        with suppress(OSError):
            draft.unlink()
