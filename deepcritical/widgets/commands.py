"""What the page may ask for. Each public method is one command, which goes on to the run."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from pydantic import SecretStr

from deepcritical import report
from deepcritical.errors import InputError
from deepcritical.run import Run, list_runs, open_run, start
from deepcritical.settings import SAMPLE, Format, Settings
from deepcritical.widgets import assets, downloads, views
from deepcritical.widgets.attachments import Attachments, Kind

SHOWN: WeakValueDictionary[Path, Run] = WeakValueDictionary()
"""The runs that this kernel's panels hold, so that reopening one that is under way joins it."""


class File(NamedTuple):
    name: str
    content: bytes


class Commands:
    def __init__(self, settings: Settings, on_run: Callable[[Run], None]) -> None:
        self._settings, self._on_run = settings, on_run
        self._run: Run | None = None
        self._key: SecretStr | None = None
        libraries = [path for path in settings.library if path != SAMPLE]
        self._attachments = Attachments(settings.runs_dir.expanduser() / "uploads", libraries)

    @property
    def run(self) -> Run:
        if self._run is None:
            raise InputError("The panel has no run yet. Ask a question, or open an earlier run.")
        return self._run

    @run.setter
    def run(self, run: Run) -> None:
        self._run = SHOWN[run.folder.resolve()] = run
        self._on_run(run)

    @property
    def form(self) -> views.Json:
        return views.form(self._settings, self._attachments.files, typed_key=self._key is not None)

    # The form

    def use_key(self, key: str) -> None:
        self._key = SecretStr(key.strip()) if key.strip() else None

    def upload(self, piece: bytes, kind: Kind, name: str, size: int, offset: int) -> None:
        self._attachments.receive(kind, name, size, offset, piece)

    def attach(self, kind: Kind, path: str) -> None:
        self._attachments.attach(kind, path)

    def detach(self, kind: Kind, path: str) -> None:
        self._attachments.detach(kind, path)

    def start(self, question: str, sources: list[str], review: bool, options: dict[str, Any]) -> None:
        files = self._attachments.files
        library = [SAMPLE] * (SAMPLE in sources) + list(files["library"])
        services = [source for source in sources if source != SAMPLE]
        settings = self._settings.replace(library=library, sources=services, **self._given(options))
        self.run = start(question, data=list(files["data"]), review=review, settings=settings)

    def earlier_runs(self) -> list[views.Json]:
        return [views.listing(each, SHOWN.get(each.folder.resolve())) for each in list_runs(self._settings)]

    def open(self, folder: str) -> None:
        if (run := SHOWN.get(Path(folder).resolve())) is None:
            # The run keeps its own engine and limits. Addresses, keys and folders are this panel's.
            stored = open_run(folder).state.config
            run = open_run(folder, **{name: value for name, value in self._settings if name not in stored})
        self.run = run

    # Steering

    def stop(self) -> None:
        self.run.stop()

    def pause(self) -> None:
        self.run.pause()

    def resume(self, options: dict[str, Any] | None = None) -> None:
        self.run.resume(**self._given(options or {}))

    def approve(self, statements: list[str]) -> None:
        unchanged = statements == [inquiry.hypothesis.statement for inquiry in self.run.state.inquiries]
        self.run.approve(None if unchanged else statements)

    def note(self, text: str) -> None:
        self.run.note(text)

    def edit(
        self,
        hypothesis_id: str,
        field: str,
        value: str | float | None,
        finding_id: str = "",
        reason: str = "",
    ) -> None:
        self.run.edit(hypothesis_id, field, value, finding_id, reason)

    def undo(self, edit_id: str) -> None:
        self.run.undo(edit_id)

    def search_deeper(self, hypothesis_id: str) -> None:
        self._lend_key()
        self.run.search_deeper(hypothesis_id)

    def follow_up(self, question: str) -> None:
        self.run = self.run.follow_up(question, **self._given({}))

    # What is too heavy to send unasked

    def source(self, hypothesis_id: str, row_id: str) -> views.Json:
        return views.source(self.run.state, hypothesis_id, row_id)

    def cell(self, hypothesis_id: str) -> str:
        return self.run.cell(hypothesis_id)

    def report(self) -> str:
        return report.body_html(self.run.state)

    def download(self, format: Format) -> File:
        return File(*downloads.download(self.run, format))

    def verify(self) -> views.Json:
        result = self.run.verify()
        return {"valid": result.valid, "problems": result.errors + result.warnings}

    def plotly(self) -> File:
        return File("plotly.min.js", assets.plotly())

    def _given(self, options: dict[str, Any]) -> dict[str, Any]:
        """A field that was left empty keeps its setting, except the cost limit, which is then lifted."""
        given = {name: value for name, value in options.items() if value is not None or name == "max_dollars"}
        return given | ({"anthropic_api_key": self._key} if self._key else {})

    def _lend_key(self) -> None:
        self.run.settings = self.run.settings.replace(**self._given({}))
