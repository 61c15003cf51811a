"""`Run`, the user's handle on a piece of research."""

import asyncio
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from deepcritical import report, stats
from deepcritical.errors import InputError, ModelError
from deepcritical.library import Library
from deepcritical.manager import settle
from deepcritical.models import (
    AgentEvent,
    BudgetStatus,
    Edit,
    EventSink,
    ExecutionStatus,
    Inquiry,
    ResearchOutcome,
    ResearchState,
    ValidationResult,
    clean_question,
    digest,
    now,
)
from deepcritical.run import frames, inputs
from deepcritical.run.blocking import wait_for
from deepcritical.run.folder import RunFolder, write_atomically
from deepcritical.run.worker import EARLIER_VERSION, Worker
from deepcritical.settings import Format, Settings

if TYPE_CHECKING:
    import pandas as pd


class Run:
    """A run that is under way or finished. Every method may be called from any thread."""

    def __init__(self, state: ResearchState, folder: RunFolder, settings: Settings) -> None:
        self.settings = settings
        self._worker = Worker(state, folder)
        self._changing = threading.RLock()
        self._publishing = threading.Lock()
        self._unpublished = False

    # Looking at it

    @property
    def state(self) -> ResearchState:
        return self._worker.state

    @property
    def folder(self) -> Path:
        return self._worker.folder.path

    @property
    def events(self) -> list[AgentEvent]:
        return self._worker.events

    @property
    def budget(self) -> BudgetStatus:
        return self.state.budget

    @property
    def running(self) -> bool:
        return not self._worker.idle.is_set()

    @property
    def paused(self) -> bool:
        return self.running and self._worker.controls.paused

    @property
    def reviewing(self) -> bool:
        return self.running and self.state.review and self.state.status == ExecutionStatus.PAUSED

    @property
    def verdicts(self) -> "pd.DataFrame":
        return frames.verdicts(self.state)

    @property
    def evidence(self) -> "pd.DataFrame":
        return frames.evidence(self.state)

    @property
    def hypotheses(self) -> "pd.DataFrame":
        return frames.hypotheses(self.state)

    @property
    def timeline(self) -> "pd.DataFrame":
        return frames.timeline(self.state)

    @property
    def outcome(self) -> ResearchOutcome:
        state = self.state
        return ResearchOutcome(
            success=state.status == ExecutionStatus.COMPLETE,
            data=report.summary(state),
            metadata={"folder": str(self.folder), "warnings": state.warnings},
            error=state.stop_reason or None,
            execution_time=state.budget.time_elapsed_seconds,
            agent_results=state.agent_results,
            tool_outputs=state.tool_outputs,
        )

    def subscribe(self, listener: EventSink) -> Callable[[], None]:
        """Call `listener` with each event, on any thread, until the returned function is called."""
        return self._worker.subscribe(listener)

    def cell(self, hypothesis_id: str) -> str:
        """The code that decides a hypothesis, to paste into a notebook in any folder."""
        code, files = report.verdict_cell(self.state, self._inquiry(hypothesis_id))
        for file in files:
            if not (path := self.folder / file.name).exists():
                write_atomically(path, file.content)
            for quote in "'\"":
                code = code.replace(f"{quote}{file.name}{quote}", repr(str(path)))
        return code

    def __repr__(self) -> str:
        return f"<Run {self.state.question!r}: {self.state.status}, in {self.folder}>"

    def _repr_html_(self) -> str:
        return report.summary_html(self.state)

    # Waiting for it, and holding it

    def wait(self, timeout: float | None = None) -> Self:
        """Block until the report is written. Ctrl-C stops the run, which still writes a partial one."""
        try:
            self._worker.finished.result(timeout)
        except KeyboardInterrupt:
            self.stop()
            self._worker.finished.result()
            raise
        return self

    def __await__(self) -> Generator[Any, None, Self]:
        yield from asyncio.wrap_future(self._worker.finished).__await__()
        return self

    def stop(self) -> Self:
        """End the run now. A partial report follows within seconds."""
        self._worker.controls.stopped = True
        return self

    def pause(self) -> Self:
        """Hold the run, and its clock, once the round under way ends."""
        self._worker.controls.paused = True
        return self

    def resume(self, **options: Any) -> Self:
        """Go on with a paused, partial or killed run, with any settings changed. Returns at once."""
        if self.running:
            self._worker.controls.paused = False
        elif self.state.status != ExecutionStatus.COMPLETE:
            with self._relaunching(options):
                pass
        return self

    # Steering it

    def approve(self, hypotheses: Iterable[str] | None = None) -> None:
        """End the review, with the hypotheses as they are or with this list of statements instead."""
        if not self.reviewing:
            raise InputError("The run is not waiting for a review. Start one with review=True.")
        approved = None if hypotheses is None else inputs.statements(hypotheses)
        if approved == []:
            raise InputError("Keep at least one hypothesis, or stop the run.")
        state = self.state
        if approved:
            state.given = approved
            state.inquiries = [i for i in state.inquiries if i.hypothesis.statement in approved]
        state.review = False

    def note(self, text: str) -> None:
        """Tell the manager something. It reads notes before each round."""
        text = clean_question(text, "note")
        with self._writing():
            self.state.notes = [*self.state.notes, text]
            self._worker.folder.save(self.state)
        self._worker.say("note", f"Your note: {text}")

    def edit(
        self,
        hypothesis_id: str,
        field: str,
        value: str | float | None,
        finding_id: str = "",
        reason: str = "",
    ) -> Edit:
        """Correct a finding, or set `delta`. The verdict and the report follow, with no model call."""
        id = "E" + digest(hypothesis_id, finding_id, field, now().isoformat(), str(len(self.state.edits)))[:8]
        edit = Edit(
            id=id, hypothesis_id=hypothesis_id, finding_id=finding_id, field=field, value=value, reason=reason
        )
        with self._editing(f"You changed {field} in {hypothesis_id}."):
            inquiry = self._inquiry(hypothesis_id)
            stats.check_edit(self.state.study_table(inquiry), self.state.edits_of(inquiry), edit)
            self.state.edits = [*self.state.edits, edit]
        return edit

    def undo(self, edit_id: str) -> None:
        with self._editing("You took an edit back."):
            if edit_id not in {edit.id for edit in self.state.edits}:
                raise InputError(f"This run has no edit {edit_id!r}. See run.state.edits.")
            self.state.edits = [edit for edit in self.state.edits if edit.id != edit_id]

    def search_deeper(self, hypothesis_id: str) -> Self:
        """Fetch more records for a hypothesis, and read the next best. Returns at once."""
        with self._relaunching({}):
            inquiry = self._inquiry(hypothesis_id)
            inquiry.depth, inquiry.passes = inquiry.depth + 1, 0
        return self

    def update(self, **options: Any) -> Self:
        """Search again and read only what is new. The run as it stands is kept under `versions/`."""
        with self._relaunching(options, cache_days=0):
            kept = self._worker.folder.keep_version()
            self.state.metadata = self.state.metadata | {
                EARLIER_VERSION: kept.relative_to(self.folder).as_posix()
            }
            for inquiry in self.state.inquiries:
                inquiry.passes = 0
        return self

    def follow_up(self, question: str, **options: Any) -> "Run":
        """Start a new run that has this one's papers in hand."""
        state = ResearchState(question=clean_question(question))
        state.papers, state.studies, state.reused = (
            self.state.papers,
            self.state.studies,
            list(self.state.papers),
        )
        out = options.pop("out", None)
        return begin(state, self.settings.replace(**options), out, {})

    # Taking it away

    def export(self, format: Format) -> Path:
        with self._writing(), self._publishing:
            return report.export(self.state, self.folder, format)

    def verify(self) -> ValidationResult:
        """Check the folder: every quote, number, verdict and citation."""
        return wait_for(report.verify(self._worker.folder.load(), self.folder, self.settings))

    def _inquiry(self, hypothesis_id: str) -> Inquiry:
        if hypothesis_id not in (ids := [inquiry.id for inquiry in self.state.inquiries]):
            raise InputError(
                f"This run has no hypothesis {hypothesis_id!r}. It has: {', '.join(ids) or 'none'}."
            )
        return self.state.inquiry(hypothesis_id)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Be the folder's one writer, starting from whatever another handle has stored."""
        folder = self._worker.folder
        with folder.locked():
            if not self.running and folder.changed_elsewhere:
                self._worker.state = folder.load()
            yield

    @contextmanager
    def _editing(self, message: str) -> Iterator[None]:
        with self._writing():
            with self._changing:
                earlier = self.state.edits
                yield
                settle(self.state)
                try:
                    self._worker.folder.save(self.state)
                except OSError:
                    self.state.edits = earlier
                    settle(self.state)
                    raise
                self._unpublished = True
            self._worker.say("edited", message)
            with self._publishing:  # Edits that queue up here share one rewrite.
                if self._unpublished and self.state.status in (
                    ExecutionStatus.COMPLETE,
                    ExecutionStatus.PARTIAL,
                ):
                    self._unpublished = False
                    self._worker.idle.wait()  # The run's own last rewrite may still be under way.
                    report.publish(self.state.model_copy(), self.folder, self.settings.formats)
                    self._worker.say("published", "The report is up to date.")

    @contextmanager
    def _relaunching(self, options: dict[str, Any], **this_time: Any) -> Iterator[None]:
        """Start another stretch after the block. Rounds, stalls and time start afresh; spending adds up."""
        with self._changing, self._writing():
            if self.running:
                raise InputError("The run is still under way. Wait for it, or stop it first.")
            settings = inputs.pinned(self.settings.replace(**options))
            library = _open_library(settings)
            yield
            state = self.state
            if state.status in (ExecutionStatus.COMPLETE, ExecutionStatus.PARTIAL):
                state.budget = state.budget.model_copy(update={"iterations": 0, "time_elapsed_seconds": 0.0})
                state.stalls, state.draft = 0, None
            state.errors = [error for error in state.errors if error.error_type != ModelError.__name__]
            state.pending = [task for task in state.pending if task.agent_name != "report"]
            self.settings, state.config = settings, inputs.stored(settings)
            self._worker.folder.acquire()
            self._worker.launch(settings.replace(**this_time), library)


def begin(state: ResearchState, settings: Settings, out: str | Path | None, tables: dict[str, bytes]) -> Run:
    """Make the folder of a new run, and launch it."""
    settings = inputs.pinned(settings)
    if not any(
        [settings.services, settings.library, settings.gaf, settings.mcp_config, tables, state.reused]
    ):
        raise InputError('There is nothing to search. Name a source or a library, such as library "sample".')
    library = _open_library(settings)
    folder = RunFolder.create(out, state.question, settings)
    folder.acquire()
    try:
        for name, content in tables.items():
            write_atomically(folder.path / name, content)
    except OSError as error:
        folder.release()
        raise InputError(f"{folder.path} cannot be written to: {error.strerror}.") from None
    state.data_files, state.config = list(tables), inputs.stored(settings)
    run = Run(state, folder, settings)
    run._worker.launch(settings, library)
    return run


def _open_library(settings: Settings) -> Library | None:
    return Library(settings=settings) if settings.library else None
