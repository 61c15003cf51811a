"""The local engine's manager against a loopback PubMed: refine, replan, and end in a partial report."""

import json

import pytest

import deepcritical as dc
from deepcritical.models import Paper
from tests.servers.literature import LiteratureServer
from tests.servers.trials import trials

QUESTION = "Does zorbamide reduce relapse?"


@pytest.fixture
def pubmed():
    with LiteratureServer(trials("zorbamide", "relapse", 3)) as server:
        yield server


def options(pubmed, **more):
    plain = {"sources": "pubmed", "formats": "json", "chase_citations": 0, "http_retries": 0}
    return pubmed.settings | plain | more


def rounds(run):
    return [task["agent_name"] for entry in run.state.conversation.iterations for task in entry.tool_calls]


def test_two_papers_are_too_few_so_the_search_is_refined(pubmed):
    for paper in pubmed.papers[:2]:
        paper.keywords = ["asthma"]
    run = dc.research("Does zorbamide reduce relapse in asthma?", **options(pubmed))
    assert rounds(run) == ["hypothesis", "search", "search", "analysis"]
    assert [search.retrieved for search in run.state.inquiries[0].searches] == [2, 3]
    assert (run.state.status, run.state.stalls) == ("complete", 0)


def test_a_stall_resets_the_plan_and_the_run_recovers(pubmed):
    pubmed.broken["pubmed"] = "error"
    run = dc.start(QUESTION, **options(pubmed))
    run.subscribe(lambda event: pubmed.broken.clear() if event.type == "stall" else None)
    run.wait()
    plans = [event.message for event in run.events if event.type == "plan"]
    assert len(set(plans)) == 2
    assert (run.state.status, run.state.stalls, run.verdicts.verdict["H1"]) == ("complete", 1, "supported")


def test_three_stalls_end_in_a_partial_report_that_names_the_failure(pubmed):
    pubmed.broken["pubmed"] = "error"
    run = dc.research(QUESTION, **options(pubmed))
    assert run.state.stalls == 3
    assert "PubMed" in run.state.stop_reason
    assert json.loads((run.folder / "report.json").read_text())["status"] == "partial"


def test_finding_nothing_is_a_result_and_not_a_stall(pubmed):
    run = dc.research("Does quellazine prevent migraine?", **options(pubmed))
    assert (run.state.status, run.state.stalls, run.verdicts.verdict["H1"]) == ("complete", 0, "inconclusive")
    assert run.outcome.data["references"] == []


@pytest.mark.parametrize(
    ("limit", "named"), [({"max_rounds": 2}, "2 rounds"), ({"max_seconds": 0.01}, "time budget")]
)
def test_a_limit_ends_in_a_partial_report(pubmed, limit, named):
    run = dc.research(QUESTION, **options(pubmed, **limit))
    assert run.outcome.data["status"] == "partial"
    assert named in run.state.stop_reason


def test_an_update_reads_only_what_is_new_and_says_what_changed(pubmed):
    run = dc.research(QUESTION, **options(pubmed))
    first, second, _ = run.state.inquiries[0].findings
    edit = run.edit("H1", "risk_of_bias", "high", finding_id=first.id)
    new: Paper = trials("zorbamide", "relapse", 4)[-1]
    pubmed.add(new)
    pubmed.retract(run.state.papers[second.paper_id].pmid)
    seen = len(run.events)
    run.update().wait()

    assert sum(": read " in event.message for event in run.events[seen:]) == 1
    changes = " ".join(run.state.changes)
    assert new.label in changes
    assert f"{run.state.papers[second.paper_id].label} is now marked: retracted" in changes
    assert run.state.edits == [edit]
    assert run.evidence.set_index("finding_id").use[second.id] == "excluded"
    assert len(dc.open_run(run.folder / "versions" / "1").evidence) == 3
