"""A hypothesis as its card shows it."""

from collections import Counter
from typing import get_args

from deepcritical.models import Inquiry, Pooled, Protocol, Stance, Verdict
from deepcritical.models.pooling import MEASURE_NAMES, printed
from deepcritical.report.wording import bounds
from deepcritical.widgets.views.status import Json

_DIRECTIONS = {"increase": "an increase", "decrease": "a decrease", "any": "an effect either way"}


def card(inquiry: Inquiry) -> Json:
    hypothesis, verdict = inquiry.hypothesis, inquiry.verdict
    stances = Counter(row.stance for row in verdict.rows if row.use != "excluded") if verdict else Counter()
    return {
        "id": hypothesis.id,
        "statement": hypothesis.statement,
        "rationale": hypothesis.rationale,
        "origin": hypothesis.origin,
        "scores": [["Testability", hypothesis.testability], ["Relevance", hypothesis.relevance]],
        "protocol": _terms(hypothesis.protocol),
        "expected": list(hypothesis.expected_outcomes),
        "verdict": verdict and _verdict(verdict),
        "stances": {stance: stances[stance] for stance in get_args(Stance)},
        "hits": len(inquiry.hits),
        "read": len(inquiry.papers_with("finding", "no finding", "rejected", "unreadable")),
        "off_topic": len(inquiry.papers_with("off topic")),
        "unread": len(inquiry.papers_with("unread", "queued")),
    }


def _verdict(verdict: Verdict) -> Json:
    return {
        "outcome": verdict.verdict,
        "opposite": verdict.opposite,
        "certainty": verdict.certainty,
        "reason": verdict.reason,
        "effect": verdict.pooled and _effect(verdict.pooled),
    }


def _effect(pooled: Pooled) -> Json:
    name = MEASURE_NAMES[pooled.measure].capitalize() + " of the opposite event" * pooled.inverted
    return {"name": name, "estimate": printed(pooled.estimate), "interval": bounds(pooled)}


def _terms(protocol: Protocol) -> list[list[str]]:
    terms = {
        "Population": protocol.population,
        "Exposure": protocol.exposure,
        "Comparator": protocol.comparator,
        "Outcome": protocol.outcome,
        "Time": protocol.time_point,
        "Denies" if protocol.negated else "Predicts": _DIRECTIONS[protocol.direction],
        "Claim": protocol.claim,
    }
    return [[term, text] for term, text in terms.items() if text]
