"""The ways to get a `Run`: start one, wait for one, or open a stored one."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from deepcritical.errors import InputError, ModelError
from deepcritical.models import ResearchState, clean_question
from deepcritical.run import inputs
from deepcritical.run.folder import RunFolder
from deepcritical.run.handle import Run, begin
from deepcritical.settings import Settings


def start(
    question: str,
    *,
    hypotheses: str | Iterable[str] = (),
    data: inputs.Paths = (),
    out: str | Path | None = None,
    review: bool = False,
    settings: Settings | None = None,
    **options: Any,
) -> Run:
    """Read the given files, start a run and return. `options` are fields of `Settings`."""
    state = ResearchState(
        question=clean_question(question), given=inputs.statements(hypotheses), review=review
    )
    return begin(state, inputs.configure(settings, options), out, inputs.data_tables(data))


def research(question: str, **options: Any) -> Run:
    """Like `start`, but wait for the report. An engine that cannot work raises `ModelError`."""
    if options.get("review"):
        raise InputError("A review needs a run that does not block. Use start(..., review=True).")
    return finish(start(question, **options))


def finish(run: Run) -> Run:
    """Wait for the run, and raise the error of an engine that could not work."""
    for error in run.wait().state.errors:
        if error.error_type == ModelError.__name__:
            raise ModelError(error.message)
    return run


def open_run(folder: str | Path, **options: Any) -> Run:
    """Open a stored run, whatever state it was left in."""
    stored = RunFolder(Path(folder))
    state = stored.load()
    return Run(state, stored, inputs.restored(state, options))
