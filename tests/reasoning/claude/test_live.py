"""Every kind of request, against Claude itself: `pytest -m live`. It costs a few cents."""

import asyncio

import pytest

from deepcritical.manager.budget import Allowance
from deepcritical.models import CodeBrief, Column, Comparison, HypothesisBrief, SearchBrief
from deepcritical.reasoning.claude import ClaudeReasoner, check_key
from deepcritical.run.journal import FileJournal
from deepcritical.settings import Settings
from tests.reasoning.claude.samples import HYPOTHESIS, OVERVIEW, PAPER, QUESTION, SECTION, Tools

pytestmark = pytest.mark.live


@pytest.fixture
def settings():
    settings = Settings(max_tokens=150_000)
    if not settings.anthropic_api_key:
        pytest.skip("ANTHROPIC_API_KEY is not set")
    return settings


@pytest.fixture
async def claude(settings, tmp_path):
    journal = FileJournal(tmp_path / "journal.jsonl")
    reasoner = ClaudeReasoner(settings, Allowance(settings), journal, lambda event: None)
    yield reasoner
    await reasoner.aclose()


async def test_the_key_and_models_work(settings):
    assert "answers" in await check_key(settings)


async def test_the_managers_judgments(claude):
    parsed, steps, plan, assessment = await asyncio.gather(
        claude.parse(QUESTION), claude.plan(OVERVIEW), claude.select(OVERVIEW), claude.assess(OVERVIEW)
    )
    assert "relapse" in parsed.claim.lower()
    assert steps
    assert plan.tasks
    assert not assessment.research_complete


async def test_hypotheses(claude):
    brief = HypothesisBrief(query=await claude.parse("How does sleep affect memory?"), count=2)
    framed, proposed = await asyncio.gather(claude.frame(HYPOTHESIS.statement), claude.propose(brief))
    assert framed.protocol.direction == "decrease"
    assert 1 <= len(proposed) <= 2


async def test_tool_use(claude):
    tools = Tools("search_pubmed")
    await claude.search(SearchBrief(hypothesis=HYPOTHESIS, limit=10), tools)
    assert "zorbamide" in str(tools.requests[0].parameters).lower()


async def test_reading(claude):
    rows = [
        Comparison(intervention="zorbamide", outcome="relapse"),
        Comparison(intervention="tea", outcome="gout"),
    ]
    reading, matches = await asyncio.gather(claude.read(HYPOTHESIS, PAPER), claude.match(HYPOTHESIS, rows))
    assert reading.quote in PAPER.text
    assert {number.name: number.value for number in reading.numbers}["events_control"] == 30
    assert [match.directness for match in matches] == ["direct", "unrelated"]


async def test_writing(claude):
    columns = [
        Column(name="arm", kind="category", distinct=2, examples=["zorbamide", "placebo"]),
        Column(name="relapsed", kind="category", distinct=2, examples=["yes", "no"]),
    ]
    brief = CodeBrief(purpose="analysis", question=QUESTION, file="trial.csv", rows=80, columns=columns)
    code, section = await asyncio.gather(claude.write_code(brief), claude.write_section(SECTION))
    assert "trial.csv" in code
    assert "[@F1]" in section
