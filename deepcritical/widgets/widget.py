"""The widget: it keeps the page in step with a run, and answers the page's commands."""

import inspect
import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from IPython.display import DisplayHandle, display

from deepcritical.errors import DeepCriticalError
from deepcritical.models import AgentEvent
from deepcritical.run import Run
from deepcritical.settings import Settings
from deepcritical.widgets import assets, views
from deepcritical.widgets.commands import Commands, File
from deepcritical.widgets.log import Log
from deepcritical.widgets.ticker import Ticker

_COMMANDS = {name for name, _ in inspect.getmembers(Commands, inspect.isfunction) if not name.startswith("_")}
_CHATTER = ("delta", "progress")
"""Events that change the log and no result."""
_RETRIES = 3


class Panel(anywidget.AnyWidget):
    """Only the small `view` is widget state. All else travels as messages, which no notebook saves."""

    _esm = assets.script()
    _css = assets.style()
    view = traitlets.Dict(read_only=True).tag(sync=True)

    def __init__(self, run: Run | str | Path | None = None, **options: Any) -> None:
        settings = run.settings.replace(**options) if isinstance(run, Run) else Settings(**options)
        super().__init__()
        self.run: Run | None = None
        """The run on show, whose `verdicts`, `evidence`, `hypotheses` and `timeline` are DataFrames."""
        self._commands = Commands(settings, self._follow)
        self._ticker = Ticker(self._refresh)
        self._story = Log()
        self._unsubscribe: Callable[[], None] = lambda: None
        self._sent: views.Json = {}
        self._watched = self._stale = False
        self._failures = 0
        self._summaries: list[DisplayHandle] = []
        self._summary: dict[str, str] = {}
        self._drawing = threading.Lock()
        if isinstance(run, Run):
            self._commands.run = run
        elif run is not None:
            self._commands.open(str(run))
        self._refresh()
        self.on_msg(self._receive)

    def show(self) -> None:
        """Display the panel, and under it the summary that stands in for it once there is no kernel.

        They are two outputs because JupyterLab draws nothing else in place of a widget that is gone.
        """
        widget, metadata = self._repr_mimebundle_() or ({}, {})
        with self._drawing:
            display(widget | {"text/plain": "DeepCritical panel"}, metadata=metadata, raw=True)
            self._summaries.append(display(self._summary, raw=True, display_id=True))

    def _ipython_display_(self) -> None:
        self.show()

    def close(self) -> None:
        """Stop following the run, which goes on."""
        getattr(self, "_unsubscribe", lambda: None)()
        super().close()

    # From the run to the page

    def _follow(self, run: Run) -> None:
        self._unsubscribe()
        self.run, self._story, self._stale = run, Log(list(run.events)), True
        self._unsubscribe = run.subscribe(self._hear)
        self._ticker.poke()

    def _hear(self, event: AgentEvent) -> None:
        self._story.add(event)
        self._stale |= event.type not in _CHATTER
        self._ticker.poke()

    def _refresh(self) -> bool:
        running = self.run is not None and self.run.running
        with self._drawing:
            try:
                self._draw(self.run)
                self._failures = 0
            except Exception as error:
                # The run changes its state while it is read here, so a first failure means little.
                self._failures, self._stale = self._failures + 1, True
                if self._failures == _RETRIES:
                    self.set_trait("view", self.view | {"trouble": _sentence(error)})
        return self.comm is not None and (running or 0 < self._failures < _RETRIES)

    def _draw(self, run: Run | None) -> None:
        view = views.overview(run, self._story.latest) | {"id": self.model_id, "form": self._commands.form}
        self.set_trait("view", view | {"trouble": ""})
        if (summary := views.summary(run)) != self._summary:
            self._summary = summary
            for handle in filter(None, self._summaries):
                handle.update(summary, raw=True)
        if run and self._watched:
            parts: views.Json = {"log": self._story.lines}
            if self._stale:
                self._stale = False
                parts |= views.results(run.state)
            if changed := {name: part for name, part in parts.items() if part != self._sent.get(name)}:
                self._sent |= changed
                self.send({"parts": changed})

    # From the page to the run

    def _receive(self, _: object, message: views.Json, buffers: list[bytes]) -> None:
        self.send({"received": True})
        threading.Thread(target=self._answer, args=(message, buffers), daemon=True).start()

    def _answer(self, message: views.Json, buffers: list[bytes]) -> None:
        reply, files = {"id": message.get("id")}, []
        try:
            value = self._obey(message["command"], message["args"], buffers)
            if isinstance(value, File):
                files.append(value.content)
            reply["value"] = value.name if isinstance(value, File) else value
        except Exception as error:
            reply["error"] = _sentence(error)
        self.send(reply, files)
        self._ticker.poke()

    def _obey(self, command: str, args: views.Json, buffers: list[bytes]) -> Any:
        if command == "hello":  # A page that has just opened has none of the parts.
            with self._drawing:
                self._sent, self._watched, self._stale = {}, True, True
            return None
        if command not in _COMMANDS:
            raise DeepCriticalError("The page and the kernel do not match. Run the panel's cell again.")
        return getattr(self._commands, command)(*buffers, **args)


def _sentence(error: Exception) -> str:
    if isinstance(error, DeepCriticalError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'} could not be used: {error.strerror}. Check it and try again."
    logging.getLogger(__name__).debug("The panel met a fault.", exc_info=error)
    return (
        f"That did not work ({type(error).__name__}: {error}). The run is kept in its folder. "
        "Try again, or run the panel's cell again."
    )
