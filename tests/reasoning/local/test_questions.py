import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcritical.reasoning.local.framing import frame
from deepcritical.reasoning.local.questions import parse


@pytest.mark.parametrize(
    ("question", "claim"),
    [
        ("Does zorbamide prevent gout?", "Zorbamide prevents gout"),
        ("do statins help prevent dementia", "Statins help prevent dementia"),
        ("Can gout be prevented by zorbamide?", "Gout can be prevented by zorbamide"),
        ("Is zorbamide effective against gout?", "Zorbamide is effective against gout"),
        ("In older women, does tea lower blood pressure?", "Tea lowers blood pressure in older women"),
        ("Does tight glucose control lower mortality?", "Tight glucose control lowers mortality"),
        ("Is there a link between noise and insomnia?", "Noise is associated with insomnia"),
        ("What is the effect of tea on sleep?", "Tea affects sleep"),
        ("Does tea redcue strokes?", "Tea reduces strokes"),
        ("mTOR inhibits autophagy", "mTOR inhibits autophagy"),
        ("Research autophagy in ageing", None),
        ("How does sleep affect memory?", None),
        ("birth control and blood clots", None),
    ],
)
def test_a_question_becomes_a_claim_or_stays_open(question, claim):
    parsed = parse(question)
    assert (parsed.claim, parsed.explore) == (claim, claim is None)


def test_several_questions_are_a_deep_run():
    parsed = parse("Does tea cause gout? Does coffee cause gout?")
    assert (parsed.research_mode, len(parsed.research_questions)) == ("deep", 2)


def test_gene_symbols_are_noticed():
    assert parse("What is the role of BRAF in melanoma after COVID-19?").genes == ["BRAF"]


@pytest.mark.parametrize(
    ("statement", "parts"),
    [
        ("Tea protects against gout", {"exposure": "Tea", "outcome": "gout", "direction": "decrease"}),
        ("Tea improves depression", {"direction": "decrease", "species": "human"}),
        ("Tea improves pain control", {"direction": "increase"}),
        ("Tea worsens survival", {"direction": "decrease"}),
        ("Tea does not prevent gout", {"exposure": "Tea", "direction": "decrease", "negated": True}),
        ("Tea has no effect on gout", {"direction": "any", "negated": True}),
        (
            "Tea is linked to a lower risk of gout",
            {"outcome": "gout", "direction": "decrease", "claim": "associational"},
        ),
        ("Tea reduces deaths associated with gout", {"exposure": "Tea", "claim": "causal"}),
        (
            "Tea lowers the risk of stroke by at least 20%",
            {"outcome": "stroke", "delta": 0.8, "strict": True},
        ),
        ("Tea is better than coffee for insomnia", {"comparator": "coffee", "direction": "decrease"}),
        ("Tea makes gout less likely", {"outcome": "gout", "direction": "decrease"}),
        ("Tea is ineffective against gout", {"direction": "decrease", "negated": True}),
        ("Giving tea to sailors prevents gout", {"exposure": "tea", "population": "sailors"}),
        ("Tea extends lifespan in mice", {"population": "mice", "species": "any"}),
        (
            "Tea reduces 28-day mortality compared with placebo in adults",
            {"outcome": "mortality", "time_point": "28-day", "comparator": "placebo", "population": "adults"},
        ),
        (
            "Wound infection is higher with staples than with sutures",
            {
                "exposure": "staples",
                "comparator": "sutures",
                "outcome": "Wound infection",
                "direction": "increase",
            },
        ),
    ],
)
def test_a_statement_is_framed(statement, parts):
    assert frame(statement).model_dump(include=set(parts)) == parts


WORDS = "does is can not tea gout reduce reduces help than with in by 20% 150% , ; ? the higher improve to"


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=12).map(" ".join) | st.text(min_size=1))
def test_any_text_parses(text):
    parsed = parse(text)
    assert parsed.original_query == text
    assert frame(parsed.claim or text).direction in ("increase", "decrease", "any")
