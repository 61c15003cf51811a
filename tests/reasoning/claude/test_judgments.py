import asyncio
import json

import pytest

from deepcritical.errors import ReasonerError
from deepcritical.models import (
    CodeBlock,
    CodeBrief,
    Column,
    Comparison,
    FusedDataset,
    GOAnnotation,
    HypothesisBrief,
    ImageContent,
    SearchBrief,
)
from tests.reasoning.claude.samples import HYPOTHESIS, OVERVIEW, PAPER, QUESTION, RESULT, SECTION, Tools
from tests.servers.claude import Error, Say
from tests.servers.claude_answers import finding, framing, proposing, searching

BRIEF = SearchBrief(hypothesis=HYPOTHESIS, limit=20)


async def test_a_yes_no_question_becomes_a_claim(rig):
    parsed = await rig().reasoner.parse(QUESTION)
    assert (parsed.claim, parsed.research_mode) == ("Zorbamide reduces relapse", "iterative")
    assert parsed.original_query == QUESTION


async def test_a_broad_question_is_split(rig):
    parsed = await rig().reasoner.parse(f"{QUESTION} Does it cause rash?")
    assert (parsed.claim, parsed.research_mode, len(parsed.research_questions)) == (None, "deep", 2)


async def test_the_manager_streams_its_notes_and_no_json(rig, server):
    note = 'Trials of "zorbamide" would settle it, and β-blocker cohorts would not. ' * 4
    server.queue("plan", {"note": note, "steps": ["Search.", " Search. ", "Read."]})
    engine = rig()
    assert await engine.reasoner.plan(OVERVIEW) == ["Search.", "Read."]
    assert engine.prose == note
    assert len(engine.events) > 1
    assert len({(event.data["role"], event.data["call"]) for event in engine.events}) == 1


async def test_picked_tasks_keep_their_context_and_nonsense_is_dropped(rig, server):
    picks = [(2, "Compare the arms."), (2, "Again."), (9, "No such task."), (1, "")]
    added = [("search", "H1"), ("Search", "H2"), ("search", "H7"), ("hypothesis", "H1")]
    answer = {
        "note": "",
        "gaps": [],
        "complete": False,
        "picks": [{"number": number, "instruction": text} for number, text in picks],
        "additions": [{"agent": agent, "hypothesis": name, "instruction": "More."} for agent, name in added],
    }
    server.queue("steer", answer)
    plan = await rig().reasoner.select(OVERVIEW)
    assert [(task.agent_name, task.query, task.context) for task in plan.tasks] == [
        ("analysis", "Compare the arms.", {"file": "data/mine.csv"}),
        ("search", "Refine the search.", {"hypothesis": "H1"}),
        ("search", "More.", {"hypothesis": "H2"}),
        ("hypothesis", "More.", {}),
    ]


async def test_one_call_assesses_a_round_and_chooses_the_next(rig, server):
    server.answers["steer"] = lambda call: call.default() | {"gaps": ["H1 lacks trials."]}
    reasoner = rig().reasoner
    result = await reasoner.assess(OVERVIEW)
    assert (result.research_complete, result.outstanding_gaps) == (False, ["H1 lacks trials."])
    plan = await reasoner.select(OVERVIEW.model_copy(update={"gaps": result.outstanding_gaps}))
    assert (plan.tasks, len(server.calls)) == (OVERVIEW.outstanding, 1)
    await reasoner.select(OVERVIEW.model_copy(update={"notes": ["Trials only."]}))
    assert server.calls[1].data("run")["user_notes"] == ["Trials only."]


async def test_a_framed_hypothesis_keeps_its_words_and_its_size(rig, server):
    statement = "Zorbamide reduces relapse by at least 20%"
    answer = framing(statement) | {"testability": 7}
    answer["protocol"] |= {"measure": "rr", "named_size": 0.8}
    server.queue("frame", answer)
    proposal = await rig().reasoner.frame(statement)
    assert (proposal.statement, proposal.testability) == (statement, 1)
    assert (proposal.protocol.measure, proposal.protocol.delta, proposal.protocol.strict) == ("RR", 0.8, True)


async def test_proposals_cite_only_papers_that_were_shown(rig, server):
    ideas = {"A reduces B": ["P1", "invented"], "C reduces D": [], "E reduces F": []}
    server.queue("propose", proposing(*ideas, sources=ideas))
    reasoner = rig().reasoner
    term = GOAnnotation(
        gene_id="Z", go_id="GO:0", go_term="glowing", evidence_code="IDA", aspect="P", negated=True
    )
    gene = FusedDataset(gene_id="Z", annotations=[term])
    brief = HypothesisBrief(query=await reasoner.parse("Zorbamide"), count=2, background=[PAPER], gene=gene)
    assert [proposal.suggested_by for proposal in await reasoner.propose(brief)] == [["P1"], []]
    assert server.calls[-1].data("gene")["annotated_as_not"] == ["glowing"]


async def test_a_reading_has_its_quote_and_numbers_from_the_cheaper_model(rig, server):
    engine = rig()
    reading = await engine.reasoner.read(HYPOTHESIS, PAPER)
    assert (reading.quote, reading.stance) == (RESULT, "supports")
    assert [(number.value, number.quote) for number in reading.numbers] == [
        (n, RESULT) for n in (12, 150, 30, 148)
    ]
    assert server.calls[0].body["model"] == "claude-haiku-5-5"
    assert not engine.events


@pytest.mark.parametrize(("arms", "kept", "swapped"), [(4, 4, False), (1, 3, True)])
async def test_arms_and_a_reversed_estimate_never_go_together(rig, server, arms, kept, swapped):
    counts = [
        ("events_treatment", 12),
        ("total_treatment", 150),
        ("events_control", 30),
        ("total_control", 148),
    ]
    values = dict(counts[:arms], estimate=2.5, ci_lower=1.3, ci_upper=4.8)
    server.queue("read", finding(RESULT, values, estimate_reversed=True))
    reading = await rig().reasoner.read(HYPOTHESIS, PAPER)
    assert (len(reading.numbers), reading.swapped) == (kept, swapped)


async def test_many_comparisons_are_matched_in_batches_and_in_order(rig, server):
    rows = [Comparison(intervention="zorbamide", outcome="relapse"), Comparison(intervention="rest")] * 16
    matches = await rig().reasoner.match(HYPOTHESIS, rows)
    assert [match.directness for match in matches] == ["direct", "unrelated"] * 16
    assert sorted(len(call.data("comparisons")) for call in server.calls) == [7, 25]


async def test_a_skipped_comparison_is_not_guessed(rig, server):
    server.answers["match"] = {"matches": []}
    with pytest.raises(ReasonerError, match="leaves out"):
        await rig().reasoner.match(HYPOTHESIS, [Comparison(intervention="zorbamide")])


async def test_a_repair_sees_the_code_its_error_and_inline_figures(rig, server):
    brief = CodeBrief(
        purpose="analysis",
        question=QUESTION,
        file="data/mine.csv",
        rows=3,
        columns=[Column(name="arm", kind="category")],
        failed=CodeBlock(code="1 / 0", language="python"),
        error="ZeroDivisionError",
        figures=[ImageContent(url="data:image/png;base64,AAAA\n"), ImageContent(url="figure.svg")],
    )
    engine = rig()
    assert "```python" in await engine.reasoner.write_code(brief)
    (call,) = server.calls
    assert (call.data("code"), call.data("error")) == ("1 / 0", "ZeroDivisionError")
    assert [block["type"] for block in call.body["messages"][0]["content"]] == ["image", "text"]
    assert engine.prose == "A summary of each column.\n"


async def test_a_section_streams_as_it_is_written(rig):
    engine = rig()
    assert await engine.reasoner.write_section(SECTION) == engine.prose.strip() == SECTION.assembled.strip()


async def test_each_role_has_its_model_and_a_prefix_is_dropped(rig, server):
    roles = {"reader": "anthropic:claude-haiku-4-5", "writer": "claude-opus-5-6"}
    url = server.settings["anthropic_base_url"] + "/v1/"
    reasoner = rig(model="anthropic:claude-sonnet-5-5", role_models=roles, anthropic_base_url=url).reasoner
    await reasoner.parse(QUESTION)
    await reasoner.read(HYPOTHESIS, PAPER)
    await reasoner.write_section(SECTION)
    models = ["claude-sonnet-5-5", "claude-haiku-4-5", "claude-opus-5-6"]
    assert [call.body["model"] for call in server.calls] == models
    assert set(reasoner.engine.models.values()) == set(models)


async def test_tools_of_one_turn_run_side_by_side(rig, server):
    tools = Tools("search_pubmed", "search_arxiv", before=asyncio.Barrier(2).wait)
    await asyncio.wait_for(rig().reasoner.search(BRIEF, tools), 60)
    assert [request.parameters["query"]["text"] for request in tools.requests] == ["zorbamide relapse"] * 2
    assert [json.loads(text)["titles"] for text in server.calls[1].every("result")] == [[PAPER.title]] * 2


async def test_a_full_haul_needs_no_second_turn(rig, server):
    await rig().reasoner.search(SearchBrief(hypothesis=HYPOTHESIS, limit=2), Tools("search_pubmed"))
    assert len(server.calls) == 1


async def test_a_search_that_never_ends_is_stopped(rig, server):
    server.answers["search"] = lambda call: Say(tools=searching(call, "more").tools * 20)
    tools = Tools("search_pubmed")
    await rig().reasoner.search(BRIEF, tools)
    assert (len(server.calls), len(tools.requests)) == (3, 3 * 12)


async def test_a_refused_tool_is_an_error_result_and_odd_names_are_mapped(rig, server):
    server.queue("search", Say(tools=[("run_code", {}), ("lab__notes_find", {})]))
    tools = Tools("lab__notes.find")
    await rig().reasoner.search(BRIEF, tools)
    assert tools.requests[1].tool_name == "lab__notes.find"
    assert [result["is_error"] for result in server.calls[1].body["messages"][-1]["content"]] == [True, False]


async def test_a_model_that_does_not_search_is_told_once(rig, server):
    server.queue("search", "I know the answer already.")
    tools = Tools("search_pubmed")
    await rig().reasoner.search(BRIEF, tools)
    assert len(tools.requests) == 1
    assert server.calls[2].body["messages"][0] == server.calls[1].body["messages"][0]


async def test_a_later_turn_that_fails_keeps_the_search(rig, server):
    server.queue("search", None, Error(400, "invalid_request_error", "Bad turn"))
    engine = rig()
    await engine.reasoner.search(BRIEF, Tools("search_pubmed"))
    assert "keeps what it has found" in engine.events[-1].message
