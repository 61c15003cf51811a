"""Read a paper against a claim of any form: does it bear on the claim, and does it agree?"""

import re

import numpy as np

from deepcritical import nlp
from deepcritical.models import Paper, Protocol
from deepcritical.reasoning.local.reading import cues
from deepcritical.reasoning.local.reading.calibration import Features, softmax
from deepcritical.reasoning.local.reading.selection import Candidate
from deepcritical.reasoning.local.reading.terms import coverage

_PREMISE_SENTENCES, _PREMISE_LENGTH, _TITLE_LENGTH = 3, 800, 200
_NAME = re.compile(r"\b(?:[A-Za-z]+-?\d\w*|\w+[A-Z]\w*)")


def topic_features(
    statement: str, protocol: Protocol, paper: Paper, best: list[Candidate], embedder: nlp.Embedder
) -> Features:
    """How near the paper is to the claim, found without the entailment model."""
    text, premise = paper.text, " ".join(candidate.worded for candidate in best[:_PREMISE_SENTENCES])
    squeezed = re.sub(r"\W", "", text.lower())
    names = [re.sub(r"\W", "", name.lower()) in squeezed for name in _NAME.findall(statement)]
    parts = [part for part in (protocol.exposure, protocol.outcome) if part] or [statement]
    first = best[0].features
    claimed, reported = embedder.embed([statement, _premise(paper, best)])
    return {
        name: first[name]
        for name in ("rank_score", "coverage", "method", "own_result", "finding_odds", "direction_word")
    } | {
        "cosine": claimed @ reported,
        "paper_coverage": coverage(statement, text),
        "premise_coverage": coverage(statement, premise),
        "weakest_part_in_paper": min(coverage(part, text) for part in parts),
        "weakest_part_in_premise": min(coverage(part, premise) for part in parts),
        "names_missing": names.count(False) / len(names) if names else 0,
    }


def entailment_features(
    statement: str, paper: Paper, best: list[Candidate], entailer: nlp.Entailer
) -> Features:
    inference = entailer.infer([(_premise(paper, best), statement)])
    logits = inference.logits[0]
    return {
        "entailment_logits": logits,
        "entailment": softmax(logits),
        "state": inference.states[0],
    }


def is_neutral(entailment: Features) -> bool:
    """By the entailment model's own answer, whatever the overlap in words."""
    return bool(np.argmax(entailment["entailment"]) == 1)


def agreement_features(statement: str, best: list[Candidate], entailment: Features) -> Features:
    """Nothing here describes the claim alone, so that its wording cannot earn it a stance."""
    clause = cues.clause_about(statement, best[0].worded)
    return entailment | {
        "same_direction": _direction(statement) * _direction(clause),
        "one_is_negated": bool(cues.NEGATION.search(statement)) != bool(cues.NEGATION.search(clause)),
    }


def _premise(paper: Paper, best: list[Candidate]) -> str:
    """The best sentences in the paper's order, under its title, which says what they are about."""
    chosen = best[:1]
    for candidate in best[1:_PREMISE_SENTENCES]:
        if sum(len(each.worded) for each in [*chosen, candidate]) <= _PREMISE_LENGTH:
            chosen.append(candidate)
    title = [f"{paper.title[:_TITLE_LENGTH].rstrip('.')}."] if paper.title else []
    return " ".join(title + [each.worded for each in sorted(chosen, key=lambda each: each.order)])


def _direction(text: str) -> int:
    balance = len(cues.UP.findall(text)) - len(cues.DOWN.findall(text))
    return (balance > 0) - (balance < 0)
