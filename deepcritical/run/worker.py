"""Carry a run on its own thread, store it as it goes, and tell whoever listens."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future

from deepcritical import report
from deepcritical.library import Library
from deepcritical.manager import Controls
from deepcritical.models import AgentEvent, ErrorInfo, EventSink, ExecutionStatus, ResearchState, now
from deepcritical.run.changes import changes
from deepcritical.run.folder import RunFolder
from deepcritical.settings import Settings

PASSING = ("delta", "findings")
"""Events that only move a display. They are not kept."""
EARLIER_VERSION = "earlier_version"


class Worker:
    def __init__(self, state: ResearchState, folder: RunFolder) -> None:
        self.state, self.folder = state, folder
        self.events = folder.events()
        self.controls = Controls()
        self.finished: Future[None] = Future()
        self.finished.set_result(None)
        self.idle = threading.Event()
        """Set before the last event is sent, so that a listener finds the run over."""
        self.idle.set()
        self._listeners: list[EventSink] = []

    def subscribe(self, listener: EventSink) -> Callable[[], None]:
        self._listeners = [*self._listeners, listener]

        def unsubscribe() -> None:
            self._listeners = [other for other in self._listeners if other != listener]

        return unsubscribe

    def emit(self, event: AgentEvent) -> None:
        event.iteration = self.state.budget.iterations
        if event.type not in PASSING:
            self.events.append(event)
            self.folder.log(event)
        for listener in self._listeners:
            try:
                listener(event)
            except Exception:
                logging.getLogger(__name__).exception("A listener failed. The run goes on.")

    def say(self, type: str, message: str) -> None:
        self.emit(AgentEvent(type=type, data={"message": message}))

    def launch(self, settings: Settings, library: Library | None) -> None:
        """Start a stretch of work. The caller has locked the folder, and the thread frees it."""
        self.controls = Controls()
        self.idle.clear()
        self.finished = Future()
        self.finished.set_running_or_notify_cancel()  # So that cancelling an `await` leaves the run alone.
        self.state.status, self.state.stop_reason = ExecutionStatus.RUNNING, ""
        history = self.state.execution_history
        history.start_time, history.end_time = history.start_time or now(), None
        self._store()
        threading.Thread(
            target=self._work, args=(settings, library), name="deepcritical", daemon=True
        ).start()

    def _work(self, settings: Settings, library: Library | None) -> None:
        state, finished, loop = self.state, self.finished, asyncio.new_event_loop()
        fault: Exception | None = None
        try:
            self.say(
                "started", f"Researching with the {'Claude' if settings.uses_claude else 'local'} engine."
            )
            from deepcritical.run.session import conduct

            loop.run_until_complete(
                conduct(state, self.folder, settings, library, self.controls, self.emit, self._store)
            )
        except BaseException as error:  # Whatever escapes, someone is waiting for this thread.
            self._fail(error)
        finally:
            loop.run_until_complete(loop.shutdown_asyncgens())
            loop.close()  # Unlike asyncio.run, this does not wait for a model that is still computing.
        try:
            self._close(settings)
        except Exception as error:
            fault = error
            self._fail(error, "The report could not be written. ")
            self._store()
        self.folder.release()
        self.idle.set()
        ending = (
            "The run is complete." if not state.stop_reason else f"The run is partial. {state.stop_reason}"
        )
        self.say("complete", ending)
        if fault:
            finished.set_exception(fault)
        else:
            finished.set_result(None)

    def _close(self, settings: Settings) -> None:
        state = self.state
        state.execution_history.end_time = now()
        if earlier := state.metadata.get(EARLIER_VERSION):
            state.changes = changes(RunFolder(self.folder.path / earlier).load(), state)
        # The final state is stored last, so a run that is killed while it publishes still resumes.
        self.folder.save(state.model_copy(update={"status": ExecutionStatus.RUNNING}))
        report.publish(state, self.folder.path, settings.formats)
        self.folder.save(state)

    def _fail(self, error: BaseException, lead: str = "") -> None:
        fault = ErrorInfo.from_exception(error)
        self.state.errors = [*self.state.errors, fault]
        self.state.status, self.state.stop_reason = ExecutionStatus.PARTIAL, lead + fault.message
        self.state.pending = []

    def _store(self) -> None:
        """A state that cannot be stored is still in memory, and the last stored one is still whole."""
        try:
            self.folder.save(self.state)
        except OSError as error:
            self.say(
                "warning", f"The run could not be stored ({error.strerror}). Free some space to keep it."
            )
