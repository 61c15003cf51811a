import asyncio
import re

import nbformat
import pytest

from deepcritical import kernel, report
from deepcritical.agents.base import Workbench
from deepcritical.agents.report import ReportAgent
from deepcritical.errors import BudgetExceeded, ReasonerError
from deepcritical.models import AgentTask, Edit
from deepcritical.settings import Settings
from deepcritical.tools import code, viz
from deepcritical.tools.registry import Registry
from tests.report import runs

PLOT = """```python
import pandas as pd, matplotlib.pyplot as plt
table = pd.read_csv("tables/H1.csv")
print("events", table["events_treatment"].sum())
plt.plot(table["year"], table["events_treatment"]); plt.show()
```"""


class Writer:
    """A reasoner that gives each section's replies in turn, and otherwise the assembled text."""

    def __init__(self, code=(), **replies):
        self.replies, self.code, self.briefs = replies, list(code), []
        self.writes_code = bool(code)
        self.writing = self.most_at_once = 0

    async def write_section(self, brief):
        self.briefs.append(brief)
        self.writing += 1
        self.most_at_once = max(self.most_at_once, self.writing)
        await asyncio.sleep(0)
        self.writing -= 1
        reply = (self.replies.get(brief.title) or [brief.assembled]).pop(0)
        if isinstance(reply, Exception):
            raise reply
        return reply.replace("FIRST", next(iter(brief.findings)))

    async def write_code(self, brief):
        self.briefs.append(brief)
        return self.code.pop(0)


async def write(state, writer, folder):
    """Run the agent, apply its update as the manager would, and return the published text."""
    settings = Settings()
    async with Registry({"viz": viz.server(), "code": code.server(settings)}, settings) as tools:
        agent = ReportAgent(Workbench(settings, writer, tools, lambda _: None, folder))
        result = await agent.run(AgentTask(agent_name="report", query=""), state)
    assert result.success and result.data.warnings == []
    state.draft = result.data.draft
    return published(state, folder)


def published(state, folder):
    return report.publish(state, runs.save(state, folder), ["md"])["md"].read_text("utf-8")


async def test_the_local_engines_report_is_the_assembled_one(tmp_path):
    plain = published(runs.qualitative(), tmp_path / "plain")
    assert await write(runs.qualitative(), Writer(), tmp_path / "run") == plain


async def test_sections_are_written_side_by_side_and_methods_never_by_a_model(tmp_path):
    writer = Writer(Discussion=["Marsh insects carry it. One trial saw 12 of 200 fall ill [@FIRST]."])
    text = await write(runs.pooled(), writer, tmp_path)
    assert writer.most_at_once == len(writer.briefs) == 5
    assert "Methods" not in [brief.title for brief in writer.briefs]
    assert re.search(r"carry it\.<sup>†</sup> One trial saw 12 of 200 fall ill \\\[\[\d\]\(#ref", text)
    assert "† Uncited background" in text and "Claude drafted" in text


async def test_a_faulty_section_goes_back_once_and_what_still_fails_is_removed(tmp_path):
    first, second = "H1 holds in 777 towns.", "H1 is supported. H1 is refuted. It holds in 888 towns."
    writer = Writer(Discussion=[first, second])
    text = await write(runs.pooled(), writer, tmp_path)
    _, again = (brief for brief in writer.briefs if brief.title == "Discussion")
    assert again.rejected == first and "777" in again.faults[0]
    assert "H1 is supported.\n" in text and "2 sentences that failed the checks were removed" in text
    assert "towns" not in text


@pytest.mark.parametrize(
    ("replies", "note"),
    [
        ([ReasonerError("The model refused")], "could not write it. The model refused."),
        ([BudgetExceeded("The token limit was reached.")], "could not write it. The token limit"),
        (["H1 is refuted.", BudgetExceeded("")], "nothing that the model wrote passed"),
    ],
)
async def test_a_section_that_cannot_be_written_is_assembled_and_says_so(replies, note, tmp_path):
    text = await write(runs.pooled(), Writer(Discussion=replies), tmp_path)
    assert "Certainty in the verdict on H1" in text and note in text


async def test_prose_is_withdrawn_when_an_edit_changes_what_it_was_written_from(tmp_path):
    state = runs.qualitative()
    replies = {
        "Results: H1": ["H1 is supported, in my words."],
        "Results: H2": ["H2 is inconclusive, I say."],
    }
    assert "in my words" in await write(state, Writer(**replies), tmp_path)
    finding = state.inquiries[0].findings[0]
    state.edits = [Edit(hypothesis_id="H1", finding_id=finding.id, field="stance", value="contradicts")]
    text = published(runs.decide(state), tmp_path)
    assert "in my words" not in text and "The evidence changed after the model wrote" in text
    assert "I say" in text


async def test_no_model_is_asked_to_write_about_nothing(tmp_path):
    writer = Writer(code=[PLOT])
    await write(runs.empty(), writer, tmp_path)
    assert writer.briefs == []


async def test_a_model_that_offers_no_figure_is_not_asked_again(tmp_path):
    await write(state := runs.pooled(), Writer(code=["The forest plot shows it all."]), tmp_path)
    assert state.draft.figures == []


async def test_a_models_figure_is_repaired_labelled_sandboxed_and_verified(tmp_path):
    if not kernel.sandbox_status(Settings()).allowed:
        pytest.skip("needs a sandbox")
    writer = Writer(code=["```python\n1 / 0\n```", PLOT])
    text = await write(state := runs.pooled(), writer, tmp_path)
    assert "ZeroDivisionError" in writer.briefs[-1].error
    assert "A model wrote this code" in text and ".png)" in text
    sources = [
        cell.source for cell in nbformat.read(tmp_path / "report.ipynb", 4).cells if cell.cell_type == "code"
    ]
    assert sources[-2] == "%load_ext deepcritical.kernel"
    assert sources[-1].startswith("%%sandboxed tables/H1.csv\nimport pandas")

    state.draft.figures[0].result.outputs[0]["text"] = "events 1\n"
    published(state, tmp_path)
    [error] = (await report.verify(state, tmp_path, Settings())).errors
    assert "cell h1-cell-1" in error and "events 114" in error
