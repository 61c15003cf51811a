"""The verdict rule, on fictional studies."""

import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcritical import stats
from deepcritical.errors import InputError
from deepcritical.models import Edit, Protocol, StudyRow, Verdict
from deepcritical.stats.effects import COUNTS

LOWERS = Protocol(direction="decrease", species="human")


def row(name, **fields):
    return StudyRow(**{"study": name, "finding_id": name, "design": "randomised"} | fields)


def trial(name, *counts, **fields):
    return row(name, **dict(zip(COUNTS, counts or (100, 1000, 200, 1000), strict=True)) | fields)


def ratio(name, estimate, lower, upper, **fields):
    return row(name, **{"measure": "RR"} | fields, estimate=estimate, ci_lower=lower, ci_upper=upper)


def findings(*stances, **fields):
    return [row(f"{stance} {number}", stance=stance, **fields) for number, stance in enumerate(stances)]


def edit(finding, field, value):
    return Edit(hypothesis_id="H1", finding_id=finding, field=field, value=value)


THREE = [trial("A"), trial("B", 90, 1000, 190, 1000), trial("C", 110, 1000, 205, 1000)]


@pytest.mark.parametrize(
    ("interval", "protocol", "verdict", "words"),
    [
        ((0.6, 0.5, 0.72), {}, "supported", "as predicted"),
        ((0.95, 0.92, 0.98), {}, "supported", "smaller than the effect that matters"),
        ((1.0, 0.95, 1.05), {}, "refuted", "too small to matter"),
        ((1.5, 1.2, 1.9), {}, "refuted", "opposite"),
        ((0.8, 0.64, 1.0), {}, "inconclusive", "leans towards"),
        ((0.9, 0.85, 0.95), {"delta": 0.8, "strict": True}, "refuted", "size that the hypothesis names"),
        ((0.85, 0.75, 0.96), {"delta": 0.8, "strict": True}, "inconclusive", "falls short"),
        ((0.6, 0.5, 0.72), {"negated": True}, "refuted", "denies"),
        ((1.0, 0.95, 1.05), {"negated": True}, "supported", "rules out"),
        ((0.9, 0.5, 1.6), {"negated": True}, "inconclusive", "both"),
        ((1.5, 1.2, 1.9), {"direction": "any"}, "supported", "increase"),
        ((0.99, 0.95, 1.03), {"direction": "any"}, "refuted", "a change"),
    ],
)
def test_reading_one_interval(interval, protocol, verdict, words):
    result = stats.decide([ratio("A", *interval)], LOWERS.model_copy(update=protocol))
    assert (result.verdict, result.basis, result.opposite) == (verdict, "single study", words == "opposite")
    assert words in result.reason
    assert result.certainty == "low"


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        (trial("X", integrity="retracted"), "retracted"),
        (trial("X", directness="indirect"), "Indirect"),
        (trial("X", species="animal"), "Animal"),
        (trial("X", design="review"), "review"),
        (trial("X", design="protocol"), "protocol"),
        (trial("X", suggested=True), "suggested"),
        (trial("X", 0, 50, 0, 50), "No events"),
        (trial("X", design="cohort"), "not mixed"),
        (trial("X", 60, 50, 5, 50), "above total_treatment"),
        (ratio("X", 0.5, 0.4, 0.6, measure="HR"), "hazard ratio cannot join"),
        (ratio("X", 0.3, 0.4, 0.6), "outside its interval"),
        (ratio("X", 1.1, 1.05, 1.15, inverted=True), "opposite event"),
        (trial("X", time_point="five years"), "time point"),
        (trial("X", study_id="A", paper_id="preprint", preprint=True), "same study as A"),
    ],
)
def test_a_row_is_kept_out_with_its_reason(extra, words):
    pooled = [each.model_copy(update={"study_id": each.study, "time_point": "day 28"}) for each in THREE]
    verdict = stats.decide([extra, *pooled], LOWERS)
    assert [use.use == "pooled" for use in verdict.rows] == [False, True, True, True]
    assert words in verdict.rows[0].reason


def test_a_shared_control_counts_once():
    arms = [trial(name, events, 100, 30, 100, study_id="T") for name, events in (("low", 20), ("high", 10))]
    for analysis in (stats.decide(arms, LOWERS).analysis, stats.meta_analyse(arms)):
        assert [(effect.treatment, effect.control) for effect in analysis.effects] == [("30/200", "30/100")]


def test_turned_rows_give_the_same_pool():
    turned = [trial("A", 200, 1000, 100, 1000, swapped=True), trial("B", 910, 1000, 810, 1000, inverted=True)]
    assert stats.decide([*turned, THREE[2]], LOWERS).pooled == stats.decide(THREE, LOWERS).pooled


def test_a_claim_about_survival_is_decided_on_the_deaths_that_trials_count():
    deaths = [trial(name, 100, 10_000, 200, 10_000, inverted=True) for name in "ABC"]
    verdict = stats.decide(deaths, Protocol(direction="increase"))
    assert (verdict.verdict, verdict.pooled.inverted) == ("supported", True)
    assert verdict.pooled.estimate == pytest.approx(0.5)


def test_a_raw_difference_refutes_only_with_the_users_delta():
    rows = [ratio("A", 0.1, -0.4, 0.6, measure="MD")]
    assert stats.decide(rows, LOWERS).verdict == "inconclusive"
    verdict = stats.decide(rows, LOWERS, [edit("", "delta", 1.0)])
    assert (verdict.verdict, verdict.delta, verdict.delta_is_default) == ("refuted", 1.0, False)


@pytest.mark.parametrize(("risk", "level"), [("not assessed", "moderate"), ("low", "high"), ("high", "low")])
def test_risk_of_bias_moves_the_certainty(risk, level):
    assert (
        stats.decide(THREE, LOWERS, [edit(name, "risk_of_bias", risk) for name in "ABC"]).certainty == level
    )


def test_an_exclusion_is_the_users_and_can_be_undone():
    edits = [edit("A", "excluded", "wrong dose")]
    verdict = stats.decide(THREE, LOWERS, edits)
    assert (verdict.pooled.k, verdict.rows[0].by_user) == (2, True)
    assert verdict.rows[0].reason == "Excluded by the user: wrong dose."
    assert stats.decide(THREE, LOWERS, [*edits, edit("A", "excluded", None)]).pooled.k == 3


@pytest.mark.parametrize(
    "bad",
    [
        ("A", "events_control", 5000),
        ("A", "stance", "maybe"),
        ("Z", "n", 5),
        ("A", "study", "B"),
        ("", "delta", 0),
    ],
)
def test_a_bad_edit_is_refused(bad):
    with pytest.raises(InputError):
        stats.check_edit(THREE, [], edit(*bad))


def test_trial_size_matches_the_textbook_formula():
    # 20% against 18%, at 80% power, needs about 6,000 in each arm.
    assert stats.decide([trial("A", 18, 100, 20, 100)], LOWERS).trial_size == 12_000


@pytest.mark.parametrize(
    ("rows", "verdict", "leaning"),
    [
        ([], "inconclusive", "neither"),
        (findings("supports", design="unknown"), "supported", "for"),
        (findings("supports", confidence=0.4), "inconclusive", "for"),
        (findings("supports", "supports", "contradicts"), "inconclusive", "for"),
        (findings("contradicts", "contradicts", direction="no_difference"), "inconclusive", "neither"),
        (findings("contradicts") + findings("supports", "supports", design="cohort"), "refuted", "against"),
        (
            findings("supports") + findings("neutral", "neutral", direction="no_difference"),
            "inconclusive",
            "for",
        ),
        (findings("supports", species="animal"), "inconclusive", "for"),
        (
            findings("supports", "supports", "supports", study_id="S") + findings("contradicts"),
            "inconclusive",
            "neither",
        ),
    ],
)
def test_findings_without_numbers(rows, verdict, leaning):
    result = stats.decide(rows, LOWERS)
    assert (result.verdict, result.leaning, result.pooled) == (verdict, leaning, None)
    assert result.certainty == ("very low" if verdict == "inconclusive" else "low")


def test_numbers_that_are_a_minority_or_are_contradicted_cost_certainty():
    assert stats.decide(THREE + findings(*["supports"] * 4), LOWERS).certainty == "low"
    assert stats.decide(THREE + findings(*["contradicts"] * 3), LOWERS).verdict == "inconclusive"
    verdict = stats.decide([trial("A", 8, 50, 12, 50), *findings(*["supports"] * 4)], LOWERS)
    assert (verdict.verdict, verdict.basis) == ("supported", "qualitative")


numbers = st.none() | st.integers(0, 60) | st.floats(-2, 3).map(lambda value: round(value, 2))
arm = st.tuples(st.integers(0, 30), st.integers(30, 60))
any_row = st.builds(
    lambda arms, **fields: StudyRow(**dict(zip(COUNTS, sum(arms, ()), strict=False)), **fields),
    st.tuples(arm, arm) | st.just(()),
    study=st.just("S"),
    study_id=st.sampled_from(["", "", "T"]),
    design=st.sampled_from(["randomised", "quasi-randomised", "case-control", "unknown"]),
    stance=st.sampled_from(["supports", "contradicts", "neutral"]),
    measure=st.sampled_from([None, "RR", "MD", "ZCOR"]),
    inverted=st.booleans(),
    swapped=st.booleans(),
    **dict.fromkeys(("estimate", "ci_lower", "ci_upper", "r", "n"), numbers),
)
any_protocol = st.builds(
    Protocol,
    direction=st.sampled_from(["increase", "decrease", "any"]),
    measure=st.sampled_from([None, "OR", "RD", "PLO"]),
    delta=st.sampled_from([None, 0.8, 1.0]),
    strict=st.booleans(),
    negated=st.booleans(),
)


@given(st.lists(any_row, max_size=7), any_protocol)
def test_any_table_gets_a_verdict_that_accounts_for_each_row(rows, protocol):
    verdict = stats.decide(rows, protocol)
    assert len(verdict.rows) == len(rows)
    assert all(use.reason for use in verdict.rows if use.use != "pooled")
    assert verdict.certainty != "very low" or verdict.verdict == "inconclusive"
    assert Verdict.model_validate_json(verdict.model_dump_json()) == verdict


texts = st.sampled_from(["=1+1", "'a", "007", "12", "NA", "True", "-", "1e5", " x", 'a,\n"b', "Müller"])


@given(st.lists(st.tuples(texts, texts, texts | st.just(1.5)), max_size=4), st.booleans())
def test_a_table_survives_csv_and_holds_no_formula(cells, as_text):
    rows = [trial(a, paper_id=b, inverted=a == b, moderators={b: c, "year": c}) for a, b, c in cells]
    text = stats.to_frame(rows).to_csv(index=False)
    frame = pd.read_csv(io.StringIO(text), **({"dtype": str, "keep_default_na": False} if as_text else {}))
    assert stats.from_frame(frame) == rows
    assert not any(str(cell).startswith(("=", "-")) for cell in [*frame.columns, *frame.to_numpy().flat])


def test_pooling_names_an_impossible_cell():
    with pytest.raises(InputError, match=r'"X", events_treatment \(60\) is above'):
        stats.meta_analyse([*THREE, trial("X", 60, 50, 5, 50)])
