import pytest

from deepcritical.models import CitedNumber, Hypothesis, Match, Number, Paper, Protocol, Reading, SheetRow
from deepcritical.reasoning.grounding import Ungrounded, from_row, ground

AIM = "We asked whether zorbamab reduces death in dragon pox."
SIZES = "We assigned 150 patients to zorbamab and 148 to placebo."
RESULT = "Death occurred in 12 and 30 patients’ homes (risk ratio 0·39, 95% CI 0·21–0·74)."
PAPER = Paper(id="p", title="A fictional trial", abstract=f"AIMS: {AIM} METHODS: {SIZES} RESULTS: {RESULT}")
HYPOTHESIS = Hypothesis(id="H1", statement="Zorbamab reduces death", protocol=Protocol(direction="decrease"))
COUNTS = {"events_treatment": 12, "total_treatment": 150, "events_control": 30, "total_control": 148}
RATIO = {"estimate": 0.39, "ci_lower": 0.21, "ci_upper": 0.74}


def grounded(values, *, hypothesis=HYPOTHESIS, **fields):
    numbers = [
        CitedNumber(name=name, value=value, quote=SIZES if name.startswith("total") else RESULT)
        for name, value in values.items()
    ]
    reading = Reading(**{"quote": RESULT, "measure": "RR", "numbers": numbers, **fields})
    return ground(reading, hypothesis, PAPER)


def test_each_number_gets_its_own_span_and_section():
    finding = grounded(COUNTS | RATIO, stance="supports", direction="decrease")
    spans = {name: number.span for name, number in finding.numbers.items()}
    assert [PAPER.text[span.start : span.end] for span in spans.values()] == [
        "12",
        "150",
        "30",
        "148",
        "0·39",
        "0·21",
        "0·74",
    ]
    assert (finding.span.place, spans["total_control"].place) == ("Abstract, Results", "Abstract, Methods")
    assert (finding.stance, finding.left_out) == ("supports", "")


def test_the_stored_quote_has_the_sources_own_characters():
    assert grounded({}, quote=RESULT.replace("’", "'").replace(" ", "\n  ")).quote == RESULT


@pytest.mark.parametrize(
    ("quote", "reason"),
    [
        ("Zorbamab halved mortality in every subgroup.", "not in the source"),
        (RESULT.replace("12", "11"), "not in the source"),
        ("2 and 30 patients’ homes", "not in the source"),
        ("Death", "too short"),
        ("", "too short"),
        (AIM, "Abstract, Aims"),
        (SIZES, "Abstract, Methods"),
    ],
)
def test_a_planted_quote_or_one_that_is_no_finding_is_rejected(quote, reason):
    with pytest.raises(Ungrounded, match=reason):
        grounded({}, quote=quote)


def test_a_planted_number_takes_its_set_with_it():
    finding = grounded(COUNTS | RATIO | {"events_treatment": 11})
    assert finding.numbers.keys() == RATIO.keys()
    assert "events_treatment = 11 is rejected" in finding.left_out


def test_a_number_with_an_invented_quote_is_rejected():
    numbers = [CitedNumber(name=name, value=value, quote=f"It was {value}.") for name, value in RATIO.items()]
    finding = grounded({}, numbers=numbers)
    assert not finding.numbers
    assert "its quote is not in the source" in finding.left_out


@pytest.mark.parametrize(
    ("values", "fields", "reason"),
    [
        ({"events": 30, "n": 12}, {}, "no total"),
        (RATIO | {"estimate": 0.74, "ci_upper": 0.39}, {}, "outside its interval"),
        (COUNTS | {"events_control": 0.39}, {}, "whole numbers"),
        (RATIO, {"measure": None}, "measure is not named"),
        (RATIO | {"ci_level": 90}, {}, "ci_level = 90 is rejected"),
    ],
)
def test_an_impossible_set_is_dropped_with_its_reason(values, fields, reason):
    finding = grounded(values, **fields)
    assert not finding.numbers
    assert reason in finding.left_out


def test_a_stance_against_its_own_numbers_does_not_stand():
    finding = grounded(RATIO, stance="contradicts", direction="increase")
    assert (finding.stance, finding.direction, finding.numbers) == ("neutral", "unclear", {})
    assert "opposite ways" in finding.left_out


def test_turned_numbers_and_negated_claims_are_compared_the_right_way_round():
    assert grounded(RATIO, stance="contradicts", direction="increase", swapped=True).stance == "contradicts"
    denial = HYPOTHESIS.model_copy(update={"protocol": Protocol(direction="decrease", negated=True)})
    assert grounded(RATIO, hypothesis=denial).stance == "contradicts"


def test_a_sample_size_must_be_printed_or_add_up():
    assert [grounded(COUNTS, sample_size=size).sample_size for size in (298, 9000)] == [298, 298]
    assert grounded({}, sample_size=9000).sample_size is None


@pytest.mark.parametrize(
    "text",
    [
        f"# Abstract ## Background {AIM} ## Findings {RESULT}",
        f"# 1. Introduction\n\n{AIM}\n\n# 2. Results\n\n## Deaths\n\n{RESULT}",
        f"BACKGROUND AND AIMS {AIM} METHODS AND RESULTS {RESULT}",
    ],
)
def test_sections_are_known_however_they_are_headed(text):
    paper = Paper(id="p", body=text)
    assert ground(Reading(quote=RESULT), HYPOTHESIS, paper).quote == RESULT
    with pytest.raises(Ungrounded, match="no finding"):
        ground(Reading(quote=AIM), HYPOTHESIS, paper)


def test_results_may_stand_under_methods_when_they_have_no_label():
    paper = Paper(id="p", abstract=f"Aim: {AIM} Methods: {SIZES} {RESULT}")
    assert ground(Reading(quote=RESULT), HYPOTHESIS, paper).quote == RESULT


def row(values, start=0):
    span = PAPER.span(start, start + 5)
    return SheetRow(quote=span, numbers={name: Number(value=v, span=span) for name, v in values.items()})


def test_a_row_takes_its_stance_from_its_numbers():
    plain, turned = (
        from_row(row(COUNTS, start), Match(directness="direct", inverted=bool(start)), HYPOTHESIS, PAPER)
        for start in (0, 1)
    )
    assert (plain.stance, plain.sample_size, turned.stance) == ("supports", 298, "contradicts")
    assert plain.id != turned.id


def test_an_impossible_or_unrelated_row_gives_no_numbers():
    finding = from_row(row(COUNTS | {"events_control": 200}), Match(directness="direct"), HYPOTHESIS, PAPER)
    assert (finding.numbers, finding.stance) == ({}, "neutral")
    assert "more events than people" in finding.left_out
    with pytest.raises(Ungrounded):
        from_row(row(COUNTS), Match(directness="unrelated"), HYPOTHESIS, PAPER)
