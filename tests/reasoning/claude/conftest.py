from dataclasses import dataclass

import pytest

from deepcritical.manager.budget import Allowance
from deepcritical.reasoning.claude import ClaudeReasoner, caller
from deepcritical.run.journal import FileJournal
from deepcritical.settings import Settings
from tests.servers.claude import ClaudeServer


@dataclass
class Rig:
    reasoner: ClaudeReasoner
    budget: Allowance
    journal: FileJournal
    events: list

    @property
    def prose(self):
        return "".join(event.data["text"] for event in self.events if event.type == "delta")


@pytest.fixture
def server():
    with ClaudeServer() as server:
        yield server


@pytest.fixture
async def rig(server, tmp_path, monkeypatch):
    """Makes engines. Two with the same `run` share a journal, as a resumed run does."""
    monkeypatch.setattr(caller, "FIRST_WAIT", 0.001)
    made = []

    def make(run="run", **options):
        settings = Settings(**server.settings | options)
        budget, events = Allowance(settings), []
        journal = FileJournal(tmp_path / run / "journal.jsonl", tmp_path / "shared")
        made.append(ClaudeReasoner(settings, budget, journal, events.append))
        return Rig(made[-1], budget, journal, events)

    yield make
    for reasoner in made:
        await reasoner.aclose()
