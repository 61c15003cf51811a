"""The handle on a run, with the sample library."""

import errno
import json
import shutil
import threading
from pathlib import Path

import pytest

import deepcritical as dc
from deepcritical.models import ResearchState
from deepcritical.run import folder, list_runs

BCG = "Does BCG prevent tuberculosis?"
SAMPLE = {"library": "sample", "formats": "json"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    others = ["BCG increases tuberculosis", "The BCG vaccine protects against TB", "BCG prevents leprosy"]
    return dc.research(BCG, hypotheses=others, out=tmp_path_factory.mktemp("run"), **SAMPLE)


@pytest.fixture
def run(finished, tmp_path):
    return dc.open_run(shutil.copytree(finished.folder, tmp_path / "moved"))


def until(run, kind):
    """Wait for an event of this type, whether it has come already or not."""
    seen = threading.Event()
    run.subscribe(lambda event: seen.set() if event.type == kind else None)
    assert any(event.type == kind for event in run.events) or seen.wait(120)


def published(run):
    return json.loads((run.folder / "report.json").read_text(encoding="utf-8"))


def test_wording_keeps_the_verdict_and_the_opposite_is_refuted(finished):
    verdicts = finished.verdicts
    assert list(verdicts.verdict) == ["supported", "refuted", "supported", "inconclusive"]
    assert list(verdicts.opposite) == [False, True, False, False]
    assert list(verdicts.loc["H1", ["estimate", "ci_lower", "ci_upper"]].astype(float).round(2)) == [
        0.49,
        0.33,
        0.73,
    ]
    assert published(finished)["verdicts"][3]["findings"] == []


def test_the_verdict_came_from_a_cell_in_another_kernel(finished):
    inquiry = finished.state.inquiries[0]
    assert "decide(" in inquiry.cells[0].block.code
    assert finished.state.tool_outputs["run_template"]["calls"] == 4


def test_a_stored_run_opens_whole(finished, run):
    assert run.state == finished.state
    assert ResearchState.from_yaml(run.state.to_yaml()) == run.state
    assert [event.type for event in run.events] == [event.type for event in finished.events]
    assert run.evidence.equals(finished.evidence)
    assert set(run.timeline.name) >= {"hypothesis", "search H1", "analysis H4", "report"}


def test_an_edit_moves_the_verdict_is_stored_and_can_be_undone(run):
    before = published(run)["verdicts"][0]["pooled"]
    edit = run.edit("H1", "excluded", "yes", finding_id=run.evidence.finding_id[0], reason="Wrong strain")
    assert published(run)["verdicts"][0]["pooled"]["k"] == 12
    assert dc.open_run(run.folder).state.edits == [edit]
    run.undo(edit.id)
    assert published(run)["verdicts"][0]["pooled"] == before


def test_an_impossible_edit_changes_nothing(run):
    with pytest.raises(dc.InputError):
        run.edit("H1", "events_treatment", 10**9, finding_id=run.evidence.finding_id[0])
    with pytest.raises(dc.InputError, match="H1, H2"):
        run.edit("H9", "delta", 0.8)
    assert run.state.edits == []


def test_two_handles_on_one_folder_lose_neither_edit(run):
    other = dc.open_run(run.folder)
    run.edit("H1", "delta", 0.8)
    other.edit("H2", "delta", 1.2)
    assert len(dc.open_run(run.folder).state.edits) == 2


def test_a_cell_runs_from_any_folder(run):
    names = {}
    exec(run.cell("H1"), names)
    assert names["h1"].pooled == run.state.inquiries[0].verdict.pooled


def test_a_folder_cannot_choose_addresses_or_consent(run):
    state = json.loads((run.folder / "state.json").read_text(encoding="utf-8"))
    state["config"] |= {"anthropic_base_url": "http://127.0.0.1:9", "allow_unsandboxed": True}
    (run.folder / "state.json").write_text(json.dumps(state))
    settings = dc.open_run(run.folder).settings
    assert (settings.anthropic_base_url, settings.allow_unsandboxed) == (None, False)


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"format_version": 99}', "Upgrade"), ('{"format_ver', "cannot be read"), ("[]", "cannot be read")],
)
def test_a_state_that_cannot_be_read_says_why(run, content, message):
    (run.folder / "state.json").write_text(content)
    with pytest.raises(dc.InputError, match=message):
        dc.open_run(run.folder)


def test_a_torn_log_line_costs_only_itself(run):
    with (run.folder / "events.jsonl").open("ab") as log:
        log.write(b'{"type": "pro')
    dc.open_run(run.folder).note("Look at infants.")
    assert len(dc.open_run(run.folder).events) == len(run.events) + 1


def test_a_full_disk_leaves_the_stored_run_whole(run, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(folder.os, "fsync", full)
        run.edit("H1", "delta", 0.8)
    assert dc.open_run(run.folder).state.edits == []


def test_a_run_is_never_overwritten(run):
    with pytest.raises(dc.InputError, match="already holds a run"):
        dc.start(BCG, out=run.folder, **SAMPLE)


def test_review_stop_and_resume():
    run = dc.start(BCG, review=True, **SAMPLE)
    until(run, "review")
    assert not run.state.inquiries[0].searches
    with pytest.raises(dc.InputError, match="Another run is writing"):
        dc.open_run(run.folder).resume()
    run.note("Be quick.")
    run.pause().approve(["Warfarin prevents stroke"])
    run.stop().wait()
    assert (published(run)["status"], run.state.stop_reason) == ("partial", "You stopped the run.")

    again = dc.open_run(run.folder).resume().wait()
    assert dict(zip(again.verdicts.hypothesis, again.verdicts.verdict, strict=True)) == {
        "Warfarin prevents stroke": "supported"
    }
    assert again.state.notes == ["Be quick."]
    assert [listing.status for listing in list_runs(again.settings)] == ["complete"]


async def test_a_follow_up_reuses_the_evidence_and_can_be_awaited(run):
    follow_up = await run.follow_up("Does BCG reduce tuberculosis by at least 80%?", library=[])
    assert [search.source for search in follow_up.state.inquiries[0].searches] == ["earlier run"]
    assert list(follow_up.verdicts.loc["H1", ["verdict", "k"]]) == ["refuted", 13]


def test_filters_apply_to_a_library():
    run = dc.research(BCG, year_from=1960, designs="randomised", **SAMPLE)
    assert (len(run.evidence), run.evidence.year.min(), set(run.evidence.design)) == (5, 1960, {"randomised"})


def test_own_data_stands_beside_the_literature():
    Path("my trials.csv").write_text(
        "Study;Events treatment;Total treatment;Events control;Total control\nA;9;50;3;50\nB;8;40;2;40"
    )
    Path("weights.csv").write_text(
        "group,weight\n" + "\n".join(f"{'ab'[n % 2]},{n + 5 * (n % 2)}" for n in range(20))
    )
    run = dc.research(BCG, data=["my trials.csv", "weights.csv"], **SAMPLE)
    pooled, compared = run.state.data_analyses
    assert (pooled.error, compared.error) == ("", "")
    assert "k = 2" in pooled.cells[0].result.output
    assert "weight" in compared.cells[0].result.output
    assert run.verdicts.k["H1"] == 13
    summary = run.state.draft.sections[0].content
    assert "my_trials.csv was analysed apart from the literature. Risk ratio 3.38" in summary
