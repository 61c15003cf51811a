import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcritical.models import Paper, Protocol
from deepcritical.reasoning.local.reading.arms import leanings
from deepcritical.reasoning.local.reading.passages import passages
from deepcritical.reasoning.local.reading.terms import coverage, head
from deepcritical.reasoning.local.reading.wording import glossary, reword

PAIN = Protocol(exposure="zorbamide", comparator="quellin", outcome="pain")
PIECES = [
    "Results: ",
    "## Methods\n",
    "p = ",
    "95% CI ",
    "0.5",
    "-",
    " to ",
    "(",
    ")",
    ". ",
    "\n",
    "Pain ",
    " vs ",
]
SCRAPS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("printed", "worded"),
    [
        ("fell (P=0·003)", "fell (significant)"),
        ("fell (p < .05)", "fell (significant)"),
        ("fell (p > 0.05)", "fell (not significant)"),
        ("fell (P = 1.0)", "fell (not significant)"),
        ("4.2 ± 1.1 days", "4.2 days"),
        ("HR 0.8; 95% CI, 0.6 to 1.1", "HR 0.8; not significant"),
        ("by 2 (95% CI −3.1 to −0.9; p=0.01)", "by 2 (significant)"),
    ],
)
def test_statistics_are_put_into_words(printed, worded):
    assert reword(printed, {}) == worded


def test_only_the_abbreviations_that_matter_are_spelt_out():
    terms = glossary("Marsh fever (MF) was treated with slow zorbamide (SZ).", "Zorbamide works")
    assert reword("SZ cured MF.", terms) == "slow zorbamide (SZ) cured MF."


@pytest.mark.parametrize(
    ("sentence", "sign"),
    [
        ("Pain was lower with zorbamide than with quellin.", -1),
        ("Pain was lower with quellin than with zorbamide.", 1),
        ("Compared with quellin, zorbamide reduced pain.", -1),
        ("Zorbamide reduced fever but increased pain.", 1),
    ],
)
def test_a_direction_word_is_turned_to_the_exposure(sentence, sign):
    assert leanings(PAIN, sentence)["word"] == sign


def test_aims_methods_and_funding_are_no_findings():
    abstract = (
        "AIMS Pain is common. METHODS Adults took zorbamide. RESULTS Pain fell by half. "
        "Further research is needed. We also review the field. Part of a Special Issue on pain. "
        "Funding: The Marsh Trust."
    )
    found = [each.text for each in passages(Paper(id="a", abstract=abstract)) if each.may_be_finding]
    assert found == ["Pain fell by half."]


@given(SCRAPS)
def test_any_text_gives_verbatim_passages_and_bounded_signs(text):
    paper = Paper(id="a", abstract=text)
    assert all(passage.text in paper.text for passage in passages(paper))
    assert set(leanings(PAIN, reword(text, glossary(text, "pain"))).values()) <= {-1, 0, 1}


def test_a_prefix_may_have_a_hyphen_or_none():
    assert coverage("anti-viral drugs", "Antiviral drugs") == coverage("antiviral", "Anti-viral drugs") == 1


@pytest.mark.parametrize(
    ("phrase", "word"),
    [
        ("incidence of postoperative nausea at night", "nausea"),
        ("pain scores (VAS)", "pain"),
        ("rate", "rate"),
    ],
)
def test_the_head_of_a_phrase(phrase, word):
    assert head(phrase) == word
