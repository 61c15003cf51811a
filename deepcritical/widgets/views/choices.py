"""What the form starts from, and the earlier runs."""

from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from deepcritical.models import ExecutionStatus
from deepcritical.report import wording
from deepcritical.run import SAMPLE_QUESTIONS, Run, RunListing
from deepcritical.settings import SAMPLE, Settings, SourceName
from deepcritical.widgets.attachments import Kind
from deepcritical.widgets.views.status import LIMITS, Json, phase


def form(settings: Settings, files: Mapping[Kind, Mapping[str, str]], *, typed_key: bool) -> Json:
    """Of a key, it says only where one came from."""
    return {
        "options": settings.model_dump(include={"engine", "mode", "max_hypotheses", *LIMITS}),
        "examples": list(SAMPLE_QUESTIONS),
        "sources": [
            *([name, wording.source(name)] for name in get_args(SourceName)),
            [SAMPLE, "Sample library"],
        ],
        "chosen": [*settings.services, *[SAMPLE] * (SAMPLE in settings.library)],
        "files": {
            kind: [{"path": path, "name": Path(path).name, "detail": detail} for path, detail in held.items()]
            for kind, held in files.items()
        },
        "key": "typed" if typed_key else "configured" if settings.anthropic_api_key else "",
        "model": settings.model,
    }


def listing(run: RunListing, live: Run | None) -> Json:
    stored = "complete" if run.status == ExecutionStatus.COMPLETE else "partial"
    return {
        "folder": str(run.folder),
        "question": run.question,
        "status": phase(live) if live else stored,
        "started": run.started and run.started.isoformat(),
    }
