"""Judge one paper's prose against one hypothesis, as a comparison of groups or as a free claim."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deepcritical import nlp
from deepcritical.models import Direction, Paper, Protocol, Stance
from deepcritical.reasoning.local.reading import claims, comparisons, cues
from deepcritical.reasoning.local.reading.calibration import Calibration
from deepcritical.reasoning.local.reading.passages import Passage
from deepcritical.reasoning.local.reading.selection import Candidate, candidates, ranked

BEARS, DIRECT = 0.45, 0.7
"""The least bearing at which a passage is a finding, and at which it is a direct one."""

# Below this chance of being on topic, a paper is not worth a pass of the entailment model.
_WORTH_READING = 0.1
_LIKELY, _CLEAR = 0.45, 0.7
_OPPOSITE: dict[str, Direction] = {"increase": "decrease", "decrease": "increase"}


@dataclass(frozen=True)
class Judgment:
    passage: Passage
    bearing: float
    """From 0 to 1: how surely the passage is evidence on this hypothesis."""
    stance: Stance
    direction: Direction
    confidence: float
    """The chance that the stance is right, given that it is evidence."""


@dataclass(frozen=True)
class Judge:
    reranker: nlp.Reranker
    entailer: nlp.Entailer
    calibration: Calibration

    def claim(self, statement: str, protocol: Protocol, paper: Paper) -> Judgment | None:
        best = ranked(
            candidates(paper, statement, statement, self.reranker), self.calibration["claim_sentence"]
        )
        if not best:
            return None
        topic = claims.topic_features(statement, protocol, paper, best)
        if self.calibration["topic"].chance(topic) < _WORTH_READING:
            return None
        entailment = claims.entailment_features(statement, paper, best, self.entailer)
        bearing = self.calibration["bearing"].chance(topic | entailment)
        agreement = self.calibration["agreement"].chance(
            claims.agreement_features(statement, best, entailment)
        )
        agrees = agreement >= 0.5
        direction = _implied_direction(protocol, agrees, cues.clause_about(statement, best[0].worded))
        stance: Stance = "supports" if agrees else "contradicts"
        return Judgment(best[0].passage, bearing, stance, direction, max(agreement, 1 - agreement))

    def comparison(self, protocol: Protocol, paper: Paper) -> Judgment | None:
        studied = comparisons.studied(protocol.exposure, paper)
        if studied < BEARS:
            return None
        found = candidates(paper, comparisons.parts(protocol), protocol.outcome, self.reranker)
        selector = self.calibration["result_sentence"]
        results = [
            each
            for each in ranked(found, selector)
            if not each.passage.is_preliminary
            and comparisons.reported(protocol.outcome, each, paper) >= BEARS
        ]
        if not results:
            return None
        best, chances = results[0], self._directions(protocol, results[0])
        # Bare figures are hard to read, and another sentence often puts the same result into words.
        if chances.max() < _CLEAR and len(results) > 1:
            other = self._directions(protocol, results[1])
            chances = (chances + other) / 2
            best = results[1] if other[chances.argmax()] > chances.max() else best
        direction = comparisons.DIRECTIONS[chances.argmax()] if chances.max() >= _LIKELY else "unclear"
        bearing = min(studied, comparisons.reported(protocol.outcome, best, paper))
        return Judgment(
            best.passage, bearing, stance_of(direction, protocol), direction, float(chances.max())
        )

    def _directions(self, protocol: Protocol, result: Candidate) -> NDArray[np.float64]:
        features = comparisons.direction_features(protocol, result.worded, self.entailer)
        return self.calibration["direction"].probabilities(features)


def stance_of(direction: Direction, protocol: Protocol) -> Stance:
    if direction == "unclear":
        return "neutral"
    as_named = direction != "no_difference" and protocol.direction in (direction, "any")
    return "supports" if as_named != protocol.negated else "contradicts"


def _implied_direction(protocol: Protocol, agrees: bool, clause: str) -> Direction:
    effect_is_as_named = agrees != protocol.negated
    if protocol.exposure and not effect_is_as_named and cues.NULL.search(clause):
        return "no_difference"
    if protocol.direction == "any":
        return "unclear"
    return protocol.direction if effect_is_as_named else _OPPOSITE[protocol.direction]
