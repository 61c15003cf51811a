import asyncio
import json
import subprocess
import sys
from datetime import date

import pytest

from deepcritical.errors import ModelError
from deepcritical.models import AgentRunResponse, SearchBrief
from tests.reasoning.claude.samples import HYPOTHESIS, OVERVIEW, PAPER, QUESTION, Tools
from tests.servers.claude import KEY


def papers(count):
    return [PAPER.model_copy(update={"title": f"Fictional trial {number}"}) for number in range(count)]


async def test_a_resumed_run_repeats_no_call_and_pays_nothing(rig, server, tmp_path):
    async def work(reasoner):
        tools = Tools("search_pubmed")
        await reasoner.search(SearchBrief(hypothesis=HYPOTHESIS, limit=5), tools)
        return tools.requests, await reasoner.select(OVERVIEW), await reasoner.read(HYPOTHESIS, PAPER)

    first = await work(rig().reasoner)
    resumed = rig(max_tokens=1)
    assert await work(resumed.reasoner) == first
    assert (len(server.calls), resumed.budget.status(0).tokens_used) == (4, 0)
    journal = (tmp_path / "run" / "journal.jsonl").read_text()
    exchange = AgentRunResponse(**json.loads(journal.splitlines()[1])["exchange"])
    assert [turn.role for turn in exchange.messages] == ["system", "user", "assistant", "tool", "assistant"]
    assert exchange.data["stop_reason"] == "end_turn"
    assert KEY not in journal


async def test_a_later_run_reuses_readings_but_plans_for_itself(rig, server):
    protocol = HYPOTHESIS.protocol.model_copy(update={"frozen_on": date(2031, 1, 2)})
    for run, hypothesis in [
        ("a", HYPOTHESIS),
        ("b", HYPOTHESIS.model_copy(update={"id": "H3", "protocol": protocol})),
    ]:
        reasoner = rig(run).reasoner
        await reasoner.read(hypothesis, PAPER)
        await reasoner.plan(OVERVIEW)
    assert [call.judgment for call in server.calls] == ["read", "plan", "plan"]


async def test_instructions_are_cached_and_priced_as_such(rig, server):
    engine = rig(prices={"anthropic:claude-haiku-5-5": {"input": 100, "output": 1_000}})
    for paper in papers(2):
        await engine.reasoner.read(HYPOTHESIS, paper)
    first, second = (call.usage for call in server.calls)
    cached = first["cache_creation_input_tokens"]
    assert second["cache_read_input_tokens"] == cached > 1_000
    fresh, output = (first[name] + second[name] for name in ("input_tokens", "output_tokens"))
    expected = (100 * (fresh + 1.25 * cached + 0.1 * cached) + 1_000 * output) / 1e6
    assert engine.budget.status(0).dollars_used == pytest.approx(expected) == engine.journal.spent.dollars


async def test_an_unknown_price_gives_tokens_and_no_dollars(rig):
    engine = rig(model="claude-mythos-5")
    await engine.reasoner.parse(QUESTION)
    assert engine.budget.status(0).tokens_used > 0
    assert engine.budget.status(0).dollars_used is None
    with pytest.raises(ModelError, match=r"claude-mythos-5.*prices"):
        rig(role_models={"writer": "claude-mythos-5"}, max_dollars=1)


async def test_no_more_calls_overlap_than_the_setting_allows(rig, server):
    server.delay = 0.15
    reasoner = rig(concurrency=3).reasoner
    await asyncio.gather(*(reasoner.read(HYPOTHESIS, paper) for paper in papers(7)))
    starts = [call.started for call in server.calls]
    assert 2 <= max(sum(start <= other < start + 0.15 for other in starts) for start in starts) <= 3


def test_the_sdk_is_not_imported_before_it_is_needed():
    code = "import sys, deepcritical.reasoning.claude; sys.exit('anthropic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
