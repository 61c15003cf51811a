import pytest

from deepcritical.models import Comparison
from deepcritical.reasoning.local.framing import frame
from deepcritical.reasoning.local.matching import match

ROW = Comparison(
    population="patients with chronic kidney disease (CKD)",
    intervention="intravenous zorbamide (ZBM)",
    comparator="placebo",
    outcome="death (all-cause mortality)",
)


@pytest.mark.parametrize(
    ("statement", "directness"),
    [
        ("Zorbamide reduces deaths", "direct"),
        ("ZBM therapy lowers mortality in renal patients", "direct"),
        ("Zorbamide sulphate reduces CKD deaths compared with usual care", "direct"),
        ("Zorbamdie reduces the risk of dying", "direct"),
        ("Zorbamide reduces deaths in children", "partial"),
        ("Zorbamide reduces deaths in asthma", "unrelated"),
        ("Zorbamide prevents kidney disease", "unrelated"),
        ("Zorbamide reduces strokes", "unrelated"),
        ("Hydroxyzorbamide reduces deaths", "unrelated"),
        ("Zorbamide deficiency increases deaths", "unrelated"),
        ("Zorbamide reduces deaths compared with aspirin", "unrelated"),
    ],
)
def test_a_row_answers_only_its_own_question(statement, directness):
    assert match(frame(statement), ROW).directness == directness


def test_survival_is_death_the_other_way_round():
    assert match(frame("Zorbamide improves survival"), ROW).inverted
    assert not match(frame("Zorbamide reduces mortality"), ROW).inverted


def test_arms_may_be_swapped():
    row = Comparison(intervention="staples", comparator="sutures", outcome="infection")
    found = match(frame("Infection is lower with sutures than with staples"), row)
    assert (found.directness, found.swapped) == ("direct", True)


@pytest.mark.parametrize(
    ("statement", "intervention", "outcome"),
    [
        ("Tea causes breast cancer", "tea", "lung cancer"),
        ("Tea causes hypertension", "tea", "hypotension"),
        ("Acupuncture reduces pain", "sham acupuncture", "pain"),
    ],
)
def test_near_words_are_not_the_same_thing(statement, intervention, outcome):
    row = Comparison(intervention=intervention, comparator="none", outcome=outcome)
    assert match(frame(statement), row).directness == "unrelated"
