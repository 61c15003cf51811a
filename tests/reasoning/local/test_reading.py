"""Every paper here is fictional."""

import pytest

from deepcritical import nlp
from deepcritical.models import Hypothesis, Paper, Protocol
from deepcritical.reasoning.grounding import ground
from deepcritical.reasoning.local.framing import frame
from deepcritical.reasoning.local.reading import read_paper
from deepcritical.settings import Settings

TRIAL = Paper(
    id="trial",
    title="Zorbamide for marsh fever: a randomised trial",
    abstract="Background: Zorbamide is thought to reduce vomiting. "
    "We aimed to test whether it reduces headache. "
    "Methods: We randomly assigned 400 adults with marsh fever to zorbamide (ZBM) or placebo. "
    "Results: Headache scores were significantly lower with ZBM than with placebo (P = 0.002). "
    "Fatigue did not differ between the groups (P = 0.61). "
    "Dizziness was less common with placebo than with ZBM (P = 0.01). "
    "Conclusions: The drug deserves wider use.",
)
MECHANISM = Paper(
    id="mechanism",
    title="QRX1 in the gut lining",
    abstract="The gut lining renews itself every few days. The role of QRX1 in this process is unknown. "
    "Here we show that QRX1 promotes the migration of epithelial cells in mice. "
    "Cells were imaged for six hours.",
)


def hypothesis(statement):
    return Hypothesis(id="H1", statement=statement, protocol=frame(statement))


def read(statement, paper, **options):
    return read_paper(hypothesis(statement), paper, Settings(**options))


@pytest.mark.parametrize(
    ("statement", "stance", "direction", "quote"),
    [
        ("Zorbamide reduces headache", "supports", "decrease", "Headache scores"),
        ("Zorbamide increases headache", "contradicts", "decrease", "Headache scores"),
        ("Zorbamide does not reduce headache", "contradicts", "decrease", "Headache scores"),
        ("Headache is higher with placebo than with zorbamide", "supports", "increase", "Headache scores"),
        ("Zorbamide reduces fatigue", "contradicts", "no_difference", "Fatigue did not"),
        ("Zorbamide does not reduce fatigue", "supports", "no_difference", "Fatigue did not"),
        ("Zorbamide causes dizziness", "supports", "increase", "Dizziness was"),
    ],
)
def test_a_trial_is_read_for_the_outcome_asked(statement, stance, direction, quote):
    reading = read(statement, TRIAL)
    assert (reading.stance, reading.direction, reading.directness) == (stance, direction, "direct")
    assert reading.quote.startswith(quote)
    assert ground(reading, hypothesis(statement), TRIAL).quote == reading.quote


@pytest.mark.parametrize("profile", ["full", "light"])
@pytest.mark.parametrize(("verb", "stance"), [("enhances", "supports"), ("inhibits", "contradicts")])
def test_a_mechanistic_claim_gets_a_stance_and_the_result_sentence(verb, stance, profile):
    reading = read(f"QRX1 {verb} epithelial cell migration", MECHANISM, local_profile=profile)
    assert reading.stance == stance
    assert reading.quote.startswith("Here we show")


@pytest.mark.parametrize(
    ("statement", "paper"),
    [
        ("Acupuncture reduces headache", TRIAL),
        ("Zorbamide reduces vomiting", TRIAL),
        ("TLM7 promotes bone growth", MECHANISM),
        ("Zorbamide reduces headache", Paper(id="empty")),
    ],
    ids=["another exposure", "background only", "another topic", "no text"],
)
def test_a_paper_without_the_finding_is_not_quoted(statement, paper):
    reading = read(statement, paper)
    assert (reading.stance, reading.quote) == ("neutral", "")


def test_another_comparator_is_not_direct_evidence():
    assert read("Headache is lower with zorbamide than with ibuprofen", TRIAL).directness != "direct"


def test_an_unrelated_paper_never_reaches_the_entailment_model(monkeypatch):
    monkeypatch.setattr(nlp.Entailer, "infer", lambda *_: pytest.fail("the large model ran"))
    assert read("Salt air corrodes steel bridges", MECHANISM).quote == ""


def test_a_hypothesis_without_a_protocol_is_still_read():
    bare = Hypothesis(id="H1", statement="QRX1 helps epithelial cells to migrate", protocol=Protocol())
    assert read_paper(bare, MECHANISM, Settings()).stance == "supports"


def test_a_full_text_is_quoted_from_its_results():
    filler = "Visits took place at the clinic each week. " * 300
    result = "Insomnia was significantly less frequent with zorbamide than with placebo (P = 0.004)."
    body = (
        "## Introduction\n\nZorbamide increased insomnia in an earlier study.\n\n"
        f"## Results\n\n{filler}{result}\n\n| Insomnia | zorbamide | placebo |\n\n"
        "## Discussion\n\nOthers found that zorbamide significantly increased insomnia."
    )
    reading = read("Zorbamide reduces insomnia", TRIAL.model_copy(update={"body": body}))
    assert (reading.stance, reading.quote) == ("supports", result)


def test_the_numbers_outrank_the_authors_words():
    abstract = (
        "Methods: We randomly assigned 200 adults to zorbamide or placebo. "
        "Results: Death occurred in 10 of 100 "
        "patients in the zorbamide group and 13 of 100 in the placebo group. "
        "Conclusions: Zorbamide reduced death."
    )
    reading = read("Zorbamide reduces death", Paper(id="spin", abstract=abstract))
    assert reading.direction == "no_difference"
    assert {number.value for number in reading.numbers} == {10, 13, 100}


def trial(results, title="Zorbamide after surgery: a randomised trial"):
    methods = "Methods: We randomly assigned 90 adults to zorbamide or placebo."
    return Paper(id="other", title=title, abstract=f"{methods} Results: {results}")


def test_the_quote_names_the_outcome_itself_and_not_only_its_setting():
    paper = trial(
        "Recovery scores were significantly higher with zorbamide than with placebo on each postoperative "
        "day (P < 0.05). Nausea was significantly less common with the drug."
    )
    assert read("Zorbamide reduces postoperative nausea", paper).quote.startswith("Nausea")


def test_words_of_the_outcome_do_not_stand_in_for_the_exposure():
    paper = trial(
        "Marsh fever lasted less long with zorbamide than with placebo (P = 0.01).",
        title="Zorbamide for marsh fever: a randomised trial",
    )
    assert read("Marsh fever specific information reduces marsh fever", paper).directness != "direct"


@pytest.mark.parametrize(
    ("sentence", "counts"),
    [
        ("Obesity was associated with marsh fever, independent of age and income.", True),
        ("After adjusting for age, obesity was associated with marsh fever.", True),
        ("Night work was associated with marsh fever, independent of age and obesity.", False),
        ("It is widely believed that obesity was associated with marsh fever.", False),
        ("We have previously shown that obesity was associated with marsh fever.", False),
    ],
)
def test_a_covariate_and_an_earlier_study_are_no_evidence(sentence, counts):
    paper = Paper(id="cohort", abstract=f"We followed a cohort of 900 adults for ten years. {sentence}")
    assert (read("Obesity is associated with marsh fever", paper).directness != "indirect") == counts


@pytest.mark.parametrize(
    ("other", "directness"), [("oral zorbamide", "partial"), ("sham zorbamide", "direct")]
)
def test_two_forms_of_the_exposure_are_not_a_test_of_it(other, directness):
    paper = trial(f"Headache was significantly lower with injected zorbamide than with {other} (P = 0.01).")
    assert read("Zorbamide reduces headache", paper).directness == directness


@pytest.mark.parametrize(
    ("result", "directness"),
    [
        ("QRX1 promotes the migration of epithelial cells in mice", "direct"),
        ("QRX1 is associated with increased migration of epithelial cells in mice", "partial"),
    ],
)
def test_a_correlation_at_the_bench_is_no_test_of_cause(result, directness):
    paper = Paper(id="bench", title="QRX1 in the mouse gut", abstract=f"Here we show that {result}.")
    assert read("QRX1 enhances epithelial cell migration", paper).directness == directness
