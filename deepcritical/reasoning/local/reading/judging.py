"""Judge one paper's prose against one hypothesis, as a comparison of groups or as a free claim."""

from dataclasses import dataclass

from deepcritical import nlp
from deepcritical.models import Direction, Paper, Protocol, Stance
from deepcritical.reasoning.local.reading import claims, comparisons, cues
from deepcritical.reasoning.local.reading.calibration import Calibration
from deepcritical.reasoning.local.reading.passages import Passage
from deepcritical.reasoning.local.reading.selection import candidates, ranked

# Below these chances of being on topic, a paper is not worth a pass of the entailment model.
_WORTH_READING_CLAIM, _WORTH_READING_COMPARISON = 0.1, 0.3
_OPPOSITE: dict[str, Direction] = {"increase": "decrease", "decrease": "increase"}


@dataclass(frozen=True)
class Judgment:
    passage: Passage
    bearing: float
    """The chance that the passage is evidence on this hypothesis."""
    stance: Stance
    direction: Direction
    confidence: float
    """The chance that the stance is right, if it is."""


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
        if self.calibration["topic"].chance(topic) < _WORTH_READING_CLAIM:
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
        studied = self.studied(protocol.exposure, paper)
        if studied < _WORTH_READING_COMPARISON:
            return None
        found = candidates(paper, comparisons.parts(protocol), protocol.outcome, self.reranker)
        if not found:
            return None
        best = ranked(found, self.calibration["result_sentence"])[0]
        bearing = min(studied, self.calibration["outcome"].chance(comparisons.outcome_features(best)))
        if bearing < _WORTH_READING_COMPARISON:
            return None
        features = comparisons.direction_features(protocol, best.worded, self.entailer)
        chances = self.calibration["direction"].probabilities(features)
        direction = comparisons.DIRECTIONS[chances.argmax()]
        return Judgment(
            best.passage, bearing, stance_of(direction, protocol), direction, float(chances.max())
        )

    def studied(self, term: str, paper: Paper) -> float:
        """The chance that the study gave this treatment, or looked at this group."""
        return self.calibration["study"].chance(comparisons.study_features(term, paper, self.reranker))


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
