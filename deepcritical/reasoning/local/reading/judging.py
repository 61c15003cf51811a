"""Judge one paper's prose against one hypothesis, as a comparison of groups or as a free claim."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deepcritical import nlp
from deepcritical.models import Direction, Directness, Paper, Protocol, Stance
from deepcritical.reasoning.local.reading import claims, comparisons, cues
from deepcritical.reasoning.local.reading.calibration import Calibration
from deepcritical.reasoning.local.reading.selection import Candidate, candidates, ranked
from deepcritical.reasoning.local.reading.terms import coverage, head

BEARS, DIRECT = 0.45, 0.7
"""The least share of a term found for a finding, and for a direct one. A direct one is that likely, too."""

# Below this chance of being on topic, a paper is not worth a pass of the entailment model.
_WORTH_READING = 0.1
_MAY_BEAR = 0.35
_ABSENT = 0.25
_LIKELY, _CLEAR = 0.45, 0.7
_CLAIMS_A_DIFFERENCE = (cues.SIGNIFICANT, cues.UP, cues.DOWN, cues.BETTER, cues.WORSE)
_CLAIMS_NO_DIFFERENCE = (cues.NULL, cues.NEGATION, cues.AGAINST, cues.NUMBER)
_OPPOSITE: dict[str, Direction] = {"increase": "decrease", "decrease": "increase"}


@dataclass(frozen=True)
class Judgment:
    quote: str
    directness: Directness
    stance: Stance
    direction: Direction
    confidence: float


@dataclass(frozen=True)
class Judge:
    embedder: nlp.Embedder
    reranker: nlp.Reranker
    entailer: nlp.Entailer
    calibration: Calibration

    def claim(
        self, statement: str, protocol: Protocol, paper: Paper, least: float = _MAY_BEAR
    ) -> Judgment | None:
        """None unless the chance that the paper bears on the claim is at least `least`."""
        found = candidates(paper, statement, statement, self.reranker)
        best = _on_the_outcome(ranked(found, self.calibration["claim_sentence"]), protocol.outcome)
        if not best:
            return None
        topic = claims.topic_features(statement, protocol, paper, best, self.embedder)
        if self.calibration["topic"].chance(topic) < _WORTH_READING:
            return None
        entailment = claims.entailment_features(statement, paper, best, self.entailer)
        bearing = self.calibration["bearing"].chance(topic | entailment)
        directness = _claim_directness(bearing, protocol, paper, best[0])
        if bearing < least or (directness == "indirect" and claims.is_neutral(entailment)):
            return None
        agreement = self.calibration["agreement"].chance(
            claims.agreement_features(statement, best, entailment)
        )
        agrees = agreement >= 0.5
        direction = _implied_direction(protocol, agrees, cues.clause_about(statement, best[0].worded))
        stance: Stance = "supports" if agrees else "contradicts"
        return Judgment(
            best[0].passage.text, directness, stance, direction, bearing * max(agreement, 1 - agreement)
        )

    def comparison(self, protocol: Protocol, paper: Paper) -> Judgment | None:
        studied = comparisons.studied(protocol.exposure, paper, besides=protocol.outcome)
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
        # "Postoperative pain" is half of "postoperative nausea", and no part of what was asked.
        results = [each for each in results if coverage(head(protocol.outcome), each.worded)] or results
        best, direction, chance = self._direction(protocol, results)
        if direction == "unclear" and not cues.COMPARISON.search(best.worded):
            return None
        named = min(studied, comparisons.reported(protocol.outcome, best, paper))
        # A change from baseline, in one group or in all, says little about what the exposure did.
        uncontrolled = cues.WITHIN_GROUP.search(best.worded) and not cues.BETWEEN_GROUPS.search(best.worded)
        directness: Directness = "direct" if named >= DIRECT and not uncontrolled else "partial"
        return Judgment(
            best.passage.text, directness, stance_of(direction, protocol), direction, chance * named
        )

    def _direction(self, protocol: Protocol, results: list[Candidate]) -> tuple[Candidate, Direction, float]:
        best, chances = results[0], self._chances(protocol, results[0])
        # Bare figures are hard to read, and another sentence often puts the same result into words.
        if chances.max() < _CLEAR and len(results) > 1:
            other = self._chances(protocol, results[1])
            chances = (chances + other) / 2
            best = results[1] if other[chances.argmax()] > chances.max() else best
        direction, chance = comparisons.DIRECTIONS[chances.argmax()], float(chances.max())
        # "Two deaths against three" is no effect unless the authors say so, and a remark is no null result.
        signs = _CLAIMS_NO_DIFFERENCE if direction == "no_difference" else _CLAIMS_A_DIFFERENCE
        claimed = any(cue.search(best.worded) for cue in signs)
        return best, direction if claimed and chance >= _LIKELY else "unclear", chance

    def _chances(self, protocol: Protocol, result: Candidate) -> NDArray[np.float64]:
        features = comparisons.direction_features(protocol, result.worded, self.entailer)
        return self.calibration["direction"].probabilities(features)


def stance_of(direction: Direction, protocol: Protocol) -> Stance:
    if direction == "unclear":
        return "neutral"
    as_named = direction != "no_difference" and protocol.direction in (direction, "any")
    return "supports" if as_named != protocol.negated else "contradicts"


def _on_the_outcome(best: list[Candidate], outcome: str) -> list[Candidate]:
    """A striking result for another outcome must not displace a dull one for the outcome asked."""
    shares = [coverage(outcome, each.worded) for each in best]
    named = [each for each, share in zip(best, shares, strict=True) if share >= DIRECT]
    findings = [each for each in named if not each.passage.is_preliminary]
    return findings if findings and shares[0] < _ABSENT else best


def _claim_directness(bearing: float, protocol: Protocol, paper: Paper, quoted: Candidate) -> Directness:
    if quoted.passage.is_preliminary:
        return "indirect"
    if protocol.exposure and protocol.outcome:
        in_paper = min(coverage(part, paper.text) for part in (protocol.exposure, protocol.outcome))
        if in_paper < _ABSENT or _is_a_covariate(protocol.exposure, quoted.worded):
            return "indirect"
        if min(in_paper, coverage(protocol.outcome, quoted.worded)) < BEARS:
            return "partial"
        if coverage(protocol.exposure, f"{paper.title} {quoted.worded}") < _ABSENT:
            return "partial"
    return "direct" if bearing >= DIRECT else "partial"


def _is_a_covariate(exposure: str, sentence: str) -> bool:
    """As obesity is in "diabetes raised the risk, independent of age and obesity"."""
    return (
        coverage(exposure, sentence) >= DIRECT
        and coverage(exposure, cues.COVARIATES.sub("", sentence)) < _ABSENT
    )


def _implied_direction(protocol: Protocol, agrees: bool, clause: str) -> Direction:
    effect_is_as_named = agrees != protocol.negated
    if protocol.exposure and not effect_is_as_named and cues.NULL.search(clause):
        return "no_difference"
    if protocol.direction == "any":
        return "unclear"
    return protocol.direction if effect_is_as_named else _OPPOSITE[protocol.direction]
