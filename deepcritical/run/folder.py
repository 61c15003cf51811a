"""The run folder: state written atomically, an append-only log, and the texts that quotes point into."""

import json
import os
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from pydantic import ValidationError

from deepcritical import __version__
from deepcritical.errors import InputError
from deepcritical.models import FORMAT_VERSION, AgentEvent, ExecutionStatus, ResearchState, explain
from deepcritical.settings import Settings

STATE, EVENTS, JOURNAL, LOCK, VERSIONS = "state.json", "events.jsonl", "journal.jsonl", ".lock", "versions"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self._lock = FileLock(self.path / LOCK, timeout=0, thread_local=False)
        self._writing = threading.Lock()
        self._seen: int | None = None

    @classmethod
    def create(cls, out: str | Path | None, question: str, settings: Settings) -> "RunFolder":
        """A folder for a new run. An earlier run is never overwritten."""
        try:
            if out is None:
                return cls(new_folder(settings.runs_dir, f"{datetime.now():%Y-%m-%d}-{slug(question)}"))
            folder = cls(Path(out))
            folder.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"The folder {error.filename} cannot be made: {error.strerror}. Choose another."
            ) from None
        if (folder.path / STATE).exists():
            raise InputError(
                f"{out} already holds a run. Choose another folder, or resume or update that run."
            )
        if taken := next(folder.path.glob("report.*"), None):
            raise InputError(
                f"{out} already holds {taken.name}, which the run would overwrite. Choose another folder."
            )
        return folder

    def acquire(self) -> None:
        """Become the one writer. The system frees the lock if this process dies."""
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(
                f"Another run is writing to {self.path}. Stop it, or wait for it to end."
            ) from None
        except OSError as error:
            raise InputError(f"{self.path} cannot be written to: {error.strerror}.") from None

    def release(self) -> None:
        self._lock.release()

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.acquire()
        try:
            yield
        finally:
            self.release()

    @property
    def changed_elsewhere(self) -> bool:
        """Whether something else has stored a state since this object last loaded or saved one."""
        return self._seen is not None and self._seen != (self.path / STATE).stat().st_mtime_ns

    def load(self) -> ResearchState:
        file = self.path / STATE
        try:
            self._seen, text = file.stat().st_mtime_ns, file.read_bytes()
            version = json.loads(text)["format_version"]
            if version > FORMAT_VERSION:
                raise InputError(
                    f"{self.path} has format version {version}, and DeepCritical {__version__} reads up to "
                    f"{FORMAT_VERSION}. Upgrade DeepCritical to open it."
                )
            return ResearchState.model_validate_json(text)
        except InputError:
            raise
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(f"{self.path} is not a run folder: it has no {STATE}.") from None
        except ValidationError as error:
            raise InputError(f"{file} is damaged. {explain(error)[0]}.") from None
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{file} cannot be read as a run's state: {error}.") from None

    def save(self, state: ResearchState) -> None:
        """Sources go first, so that a stored quote always has its text."""
        with self._writing:
            state = state.model_copy()
            for paper_id in {finding.paper_id for inquiry in state.inquiries for finding in inquiry.findings}:
                paper = state.papers[paper_id]
                if not (file := self.path / "sources" / f"{paper.text_hash}.txt").exists():
                    write_atomically(file, paper.text.encode(errors="replace"))
            write_atomically(self.path / STATE, state.model_dump_json().encode())
            self._seen = (self.path / STATE).stat().st_mtime_ns

    def log(self, event: AgentEvent) -> None:
        """The log is for reading only, so a full disk costs the line and not the run."""
        with self._writing, suppress(OSError), (self.path / EVENTS).open("a+b") as file:
            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                file.write(b"" if file.read(1) == b"\n" else b"\n")  # Ends a torn line.
            file.write(event.model_dump_json().encode() + b"\n")

    def events(self) -> list[AgentEvent]:
        events = []
        with suppress(OSError):
            for line in (self.path / EVENTS).read_bytes().splitlines():
                with suppress(ValidationError):
                    events.append(AgentEvent.model_validate_json(line))
        return events

    def keep_version(self) -> Path:
        """Copy the run as it stands to `versions/N`, which is a run folder too."""
        target = next(
            path for number in count(1) if not (path := self.path / VERSIONS / str(number)).exists()
        )
        shutil.copytree(self.path, target, ignore=shutil.ignore_patterns(VERSIONS, LOCK, JOURNAL))
        return target


def write_atomically(path: Path, content: bytes) -> None:
    """After a crash or a full disk, the file is whole: either the old one or the new."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def slug(text: str) -> str:
    """The first words of a text, as a folder name."""
    name = "-".join(re.findall(r"[^\W_]+", text.lower()))
    return name if len(name) <= 48 else name[:49].rsplit("-", 1)[0]


def new_folder(parent: Path, name: str) -> Path:
    """Make `name`, or `name-2` and so on where that is taken."""
    parent = parent.expanduser()
    parent.mkdir(parents=True, exist_ok=True)
    number = 1
    while True:
        path = parent / (name if number == 1 else f"{name}-{number}")
        with suppress(FileExistsError):
            path.mkdir()
            return path
        number += 1


class RunListing(NamedTuple):
    folder: Path
    question: str
    status: ExecutionStatus
    started: datetime | None


def list_runs(settings: Settings, most: int = 50) -> list[RunListing]:
    """The latest runs under `settings.runs_dir`, newest first."""
    files = sorted(settings.runs_dir.expanduser().glob(f"*/{STATE}"), key=lambda file: -file.stat().st_mtime)
    listings = []
    for file in files[:most]:
        with suppress(InputError):
            state = RunFolder(file.parent).load()
            listings.append(
                RunListing(file.parent, state.question, state.status, state.execution_history.start_time)
            )
    return listings
