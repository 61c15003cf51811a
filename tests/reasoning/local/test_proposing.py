from deepcritical import Settings
from deepcritical.models import FusedDataset, GOAnnotation, Hypothesis, HypothesisBrief, Paper, SearchBrief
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


def test_a_gene_dossier_suggests_hypotheses_but_not_what_it_denies():
    annotations = [
        GOAnnotation(
            gene_id="Z", go_id=f"GO:{n}", go_term=term, evidence_code="IMP", aspect="P", negated=n == 1
        )
        for n, term in enumerate(["muscle regeneration", "muscle atrophy"])
    ]
    gene = FusedDataset(gene_id="Z", symbol="ZRB1", annotations=annotations)
    brief = HypothesisBrief(query=parse("What is the role of ZRB1 in muscle?"), count=3, gene=gene)
    assert [p.statement for p in propose(brief, Settings())] == ["ZRB1 is involved in muscle regeneration"]


def test_a_request_that_nothing_covers_still_gets_a_hypothesis():
    brief = HypothesisBrief(query=parse("Research zorbin in ageing"), count=3)
    assert [p.statement for p in propose(brief, Settings())] == ["Zorbin is associated with ageing"]


def test_queries_name_no_direction_and_broaden_until_none_is_left():
    hypothesis = Hypothesis(id="H1", **dict(appraise("Zorbamide reduces mortality in sepsis")))
    brief = SearchBrief(hypothesis=hypothesis, limit=10)
    while query := next_query(brief):
        assert "reduc" not in query.model_dump_json()
        brief.earlier.append(query)
    assert [len(query.concepts) for query in brief.earlier] == [3, 2, 1]
