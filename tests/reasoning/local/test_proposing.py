from deepcritical import Settings
from deepcritical.models import Hypothesis, HypothesisBrief, Paper, SearchBrief
from deepcritical.reasoning.local.assertions import assertions
from deepcritical.reasoning.local.proposing import appraise, propose
from deepcritical.reasoning.local.questions import parse
from deepcritical.reasoning.local.searching import next_query

FICTIONAL = [
    Paper(
        id="a",
        title="Zorbin Loss Accelerates Muscle Ageing",
        abstract="Its role is unclear. We fed mice. Here we show that dietary zorbin (DZ) may extend "
        "lifespan by clearing waste. These changes reduce weight. Zorbin reduced grip strength.",
    ),
    Paper(id="b", title="Zorbin in old flies", abstract="Zorbin loss accelerates muscle ageing in flies."),
    Paper(id="c", title="Concrete", abstract="We find that road salt increases corrosion."),
]


def test_only_claims_that_stand_alone_are_taken():
    assert list(assertions(FICTIONAL[0])) == [
        "Zorbin loss accelerates muscle ageing",
        "Dietary zorbin extends lifespan",
    ]


def test_proposals_are_distinct_on_topic_and_name_their_source():
    brief = HypothesisBrief(query=parse("Research zorbin in ageing"), count=5, background=FICTIONAL)
    proposals = propose(brief, Settings())
    statements = [proposal.statement for proposal in proposals]
    assert sum("accelerates muscle ageing" in statement for statement in statements) == 1
    assert not any("salt" in statement for statement in statements)
    assert all(p.suggested_by and p.rationale and p.expected_outcomes for p in proposals)


def test_queries_name_no_direction_and_broaden_until_none_is_left():
    hypothesis = Hypothesis(id="H1", **dict(appraise("Zorbamide reduces mortality in sepsis")))
    brief = SearchBrief(hypothesis=hypothesis, limit=10)
    while query := next_query(brief):
        assert "reduc" not in query.model_dump_json()
        brief.earlier.append(query)
    assert [len(query.concepts) for query in brief.earlier] == [3, 2, 1]
