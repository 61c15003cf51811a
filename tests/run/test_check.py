import pytest

import deepcritical as dc

FICTIONAL = (
    "We randomised 400 adults to zorbamide or placebo. "
    "Zorbamide significantly reduced relapse compared with placebo (30 of 200 versus 70 of 200)."
)


@pytest.mark.parametrize(
    ("claim", "stance"),
    [
        ("Zorbamide reduces relapse", "supports"),
        ("Does zorbamide increase relapse?", "contradicts"),
        ("Road salt corrodes bridges", "neutral"),
    ],
)
def test_a_claim_is_checked_against_a_text(claim, stance):
    finding = dc.check(claim, FICTIONAL)
    assert finding.stance == stance
    assert finding.quote in FICTIONAL
    assert bool(finding.quote) == (stance != "neutral")


@pytest.mark.parametrize(
    ("claim", "text"), [("", FICTIONAL), ("Tea helps", " "), ("Tea helps", "x" * 1_000_001)], ids=range(3)
)
def test_unusable_input_is_refused(claim, text):
    with pytest.raises(dc.InputError):
        dc.check(claim, text)
