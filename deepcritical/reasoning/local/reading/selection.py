"""Rank a paper's sentences by how likely each is to be its finding on one topic."""

import math
from dataclasses import dataclass

from deepcritical import nlp
from deepcritical.models import Paper
from deepcritical.reasoning.local.reading import cues
from deepcritical.reasoning.local.reading.calibration import Classifier, Features
from deepcritical.reasoning.local.reading.passages import Passage, passages
from deepcritical.reasoning.local.reading.terms import coverage
from deepcritical.reasoning.local.reading.wording import (
    glossary,
    name_primary_outcome,
    names_primary_outcome,
    reword,
)

# The reranker sees only so many sentences, so that a full text takes no longer than an abstract.
_MOST_CANDIDATES = 10
_ABSTRACT_BONUS = 0.25
_CUES = {
    "method": cues.METHOD,
    "own_result": cues.OWN_RESULT,
    "prior_work": cues.PRIOR_WORK,
    "past": cues.PAST,
    "hedge": cues.HEDGE,
    "comparison": cues.COMPARISON,
    "null": cues.NULL,
    "significant": cues.SIGNIFICANT,
    "number": cues.NUMBER,
}


@dataclass(frozen=True)
class Candidate:
    passage: Passage
    worded: str
    """The sentence as the models see it."""
    order: int
    features: Features


def candidates(paper: Paper, statement: str, topic: str, reranker: nlp.Reranker) -> list[Candidate]:
    """The sentences that may report on the topic, which is the statement or a part of it."""
    terms = glossary(paper.text, statement)
    usable = [passage for passage in passages(paper) if passage.may_be_finding]
    usable = [passage for passage in usable if passage.section.kind != "title"] or _bare_title(paper, usable)
    worded = [reword(passage.text, terms) for passage in usable]
    if names_primary_outcome(paper.text, topic):
        worded = [name_primary_outcome(sentence, topic) for sentence in worded]
    shares = [coverage(topic, sentence) for sentence in worded]
    promise = [
        share + _ABSTRACT_BONUS * (passage.section.part == "Abstract")
        for share, passage in zip(shares, usable, strict=True)
    ]
    kept = sorted(range(len(usable)), key=lambda n: (-promise[n], -n))[:_MOST_CANDIDATES]
    scores = reranker.score(topic, [worded[n] for n in kept]).tolist()
    found = []
    for n, score in zip(kept, scores, strict=True):
        match: Features = {
            "rank_score": score,
            "rank_gap": score - max(scores),
            "rank_first": score == max(scores),
            "coverage": shares[n],
            "coverage_gap": shares[n] - max(shares),
            "statement_coverage": coverage(statement, worded[n]),
        }
        found.append(Candidate(usable[n], worded[n], n, match | _form(usable[n], worded[n])))
    return found


def ranked(found: list[Candidate], classifier: Classifier) -> list[Candidate]:
    return sorted(found, key=lambda candidate: -classifier.chance(candidate.features))


def _bare_title(paper: Paper, usable: list[Passage]) -> list[Passage]:
    return [] if paper.abstract or paper.body else usable


def _form(passage: Passage, worded: str) -> Features:
    """What makes a sentence look like a finding, whatever it is about."""
    kind = passage.section.kind
    return {name: bool(cue.search(worded)) for name, cue in _CUES.items()} | {
        "in_results": kind == "results",
        "in_conclusions": kind == "conclusions",
        "position": passage.position if kind == "unlabelled" else 0,
        "finding_odds": passage.finding_odds,
        "length": math.log(len(worded) + 1),
        "direction_word": bool(cues.UP.search(worded) or cues.DOWN.search(worded)),
    }
