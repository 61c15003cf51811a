"""Choose the engine, and give it a journal."""

from pathlib import Path

from deepcritical.models import Budget, EventSink, Journal
from deepcritical.reasoning import Reasoner
from deepcritical.run.folder import JOURNAL
from deepcritical.run.journal import FileJournal
from deepcritical.settings import Settings


def open_journal(folder: Path, settings: Settings) -> FileJournal:
    return FileJournal(folder / JOURNAL, shared=settings.home / "readings")


def make_reasoner(settings: Settings, budget: Budget, journal: Journal, emit: EventSink) -> Reasoner:
    """Only the chosen engine is imported."""
    if settings.uses_claude:
        from deepcritical.reasoning.claude import ClaudeReasoner

        return ClaudeReasoner(settings, budget, journal, emit)
    from deepcritical.reasoning.local.engine import LocalReasoner

    return LocalReasoner(settings, journal)
