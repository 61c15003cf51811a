import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import deepcritical as dc
from deepcritical import stats
from deepcritical.models import (
    AgentEvent,
    Cell,
    CodeBlock,
    CodeExecutionWorkflowState,
    CodeResult,
    DataAnalysis,
    Edit,
    ExecutionStatus,
    FusedDataset,
    SearchRecord,
)
from deepcritical.widgets import views
from deepcritical.widgets.log import MOST_LINES, Log
from deepcritical.widgets.views.findings import CONTEXT, segments
from tests.widgets import fiction


def with_edits(state, *edits):
    inquiry = state.inquiries[0]
    state.edits = [Edit(id=f"E{n}", hypothesis_id="H1", **edit) for n, edit in enumerate(edits)]
    inquiry.verdict = stats.decide(state.study_table(inquiry), inquiry.hypothesis.protocol, state.edits)
    return state


def test_the_table_has_each_finding_and_each_other_hit():
    rows = views.results(fiction.state())["evidence"]["rows"]
    assert [row["use"] for row in rows] == ["pooled", "pooled", "excluded", "pooled", "pooled", "unread"]
    assert rows[0]["effect"] == ["RR 0.27", "0.14 to 0.51"]
    assert (rows[1]["preprint"], rows[2]["integrity"]) == (True, "retracted")


def test_the_overview_does_not_grow_with_the_evidence(tmp_path):
    run = dc.open_run(fiction.store(tmp_path / "run", fiction.state(300)))
    overview = views.overview(run, "")
    assert len(json.dumps(overview)) < 3000
    assert [overview["hypotheses"][0][name] for name in ("hits", "read", "unread")] == [301, 300, 1]


def test_a_killed_run_is_offered_for_resuming(tmp_path):
    state = fiction.state().model_copy(update={"status": ExecutionStatus.RUNNING})
    status = views.overview(dc.open_run(fiction.store(tmp_path / "run", state)), "")["run"]
    assert status["phase"] == "partial"
    assert "interrupted" in status["stop_reason"]


def test_a_source_that_failed_is_a_warning_with_a_next_step(tmp_path):
    state = fiction.state()
    state.inquiries[0].searches = [
        SearchRecord(source="arxiv", query="q", status="failed", error="No answer")
    ]
    status = views.overview(dc.open_run(fiction.store(tmp_path / "run", state)), "")["run"]
    assert status["warnings"] == ["No answer. Papers from arXiv are missing. “Search deeper” tries it again."]


def test_the_quote_and_its_numbers_are_marked_after_an_emoji():
    state = fiction.state()
    pieces = views.source(state, "H1", "F0")["segments"]
    assert "".join(words for _, words in pieces) == state.papers["trial-0"].text
    assert "".join(words for kind, words in pieces if kind) == state.inquiries[0].findings[0].quote
    assert [words for kind, words in pieces if kind == "number"] == ["11", "200", "41", "201"]


@given(st.text(min_size=1), st.data())
def test_segments_lose_nothing_and_mark_just_the_span(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    pieces = segments(text, [(start, end, "quote")])
    assert "".join(words for _, words in pieces) == text
    assert [words for kind, words in pieces if kind] == [text[start:end]]


def test_a_long_source_is_cut_round_its_quote():
    pieces = segments("a" * 500_000 + "quote" + "b" * 500_000, [(500_000, 500_005, "quote")])
    assert [len(words) for _, words in pieces] == [2, CONTEXT, 5, CONTEXT, 2]


def test_an_edited_number_is_shown_beside_the_one_that_was_read():
    state = with_edits(
        fiction.state(),
        {"finding_id": "F0", "field": "events_treatment", "value": 12.0},
        {"finding_id": "F1", "field": "excluded", "value": "yes", "reason": "open label"},
        {"field": "delta", "value": 0.8},
    )
    number = views.source(state, "H1", "F0")["numbers"][0]
    assert (number["label"], number["value"], number["read"]) == ("Events in treatment", 12, 11)
    assert views.source(state, "H1", "F1")["excluded"]
    analysis = views.results(state)["analyses"][0]
    assert [edit["text"] for edit in analysis["edits"]] == [
        "Fable0 2000: events in treatment set to 12",
        "Fable1 2001 excluded: open label",
        "Smallest effect that matters set to 0.8",
    ]
    assert analysis["delta"]["min"] < analysis["delta"]["value"] == 0.8


def test_a_row_that_has_gone_is_a_sentence():
    with pytest.raises(dc.InputError, match="no longer in the run"):
        views.source(fiction.state(), "H1", "F99")


def test_each_subject_names_only_charts_that_are_sent():
    state = fiction.state()
    state.gene = FusedDataset(gene_id="X1", symbol="FABLE1")
    results = views.results(state)
    named = [[results["charts"][key]["name"] for key in each["charts"]] for each in results["analyses"]]
    assert named == [["Forest", "Funnel", "Over time", "Evidence map", "Selection"], ["Gene"]]


def test_a_models_cell_shows_its_repairs_and_never_its_html():
    shown = {"text/html": fiction.HOSTILE, "text/plain": "a table"}
    cell = Cell(
        title="Means",
        author="model",
        block=CodeBlock(code="frame.mean()", language="python"),
        result=CodeResult(exit_code=0, output="", outputs=[{"output_type": "display_data", "data": shown}]),
        workflow=CodeExecutionWorkflowState(
            user_query="", improvement_history=[{"code": "frame.meen()", "error": "\x1b[31mAttributeError"}]
        ),
    )
    state = fiction.state()
    state.data_analyses = [DataAnalysis(file="data/mine.csv", cells=[cell])]
    (view,) = views.results(state)["analyses"][1]["cells"]
    assert view["outputs"] == [{"text": "a table"}]
    assert view["repairs"] == [{"code": "frame.meen()", "error": "AttributeError"}]


def test_a_cell_that_ran_before_an_edit_says_so():
    state = fiction.state()
    inquiry = state.inquiries[0]
    result = CodeResult(exit_code=0, output="", outputs=[{"data": inquiry.verdict._repr_mimebundle_()}])
    inquiry.cells = [Cell(title="Verdict", block=CodeBlock(code="h1", language="python"), result=result)]
    assert not views.results(state)["analyses"][0]["cells"][0]["outdated"]
    with_edits(state, {"finding_id": "F0", "field": "excluded", "value": "yes"})
    assert views.results(state)["analyses"][0]["cells"][0]["outdated"]


def test_the_log_joins_each_calls_streamed_text():
    pieces = [("a", "The "), ("b", "Other"), ("a", "plan")]
    log = Log([AgentEvent(type="round", data={"message": "Round 1."}), AgentEvent(type="findings")])
    for call, text in pieces:
        log.add(AgentEvent(type="delta", data={"call": call, "text": text, "role": "manager"}))
    assert [line["text"] for line in log.lines] == ["Round 1.", "The plan", "Other"]
    assert log.latest == "Round 1."


def test_the_log_keeps_only_its_end():
    log = Log(AgentEvent(type="progress", data={"message": str(n)}) for n in range(1000))
    assert (len(log.lines), log.latest) == (MOST_LINES, "999")
