"""Compose a reading from the study's description, its numbers and its prose."""

from dataclasses import replace

from deepcritical import nlp
from deepcritical.models import Design, Directness, Hypothesis, Paper, Protocol, Reading
from deepcritical.reasoning.local import extraction
from deepcritical.reasoning.local.reading import cues
from deepcritical.reasoning.local.reading.calibration import calibration
from deepcritical.reasoning.local.reading.comparisons import against_itself, given_to_all, studied
from deepcritical.reasoning.local.reading.judging import BEARS, DIRECT, Judge, Judgment, stance_of
from deepcritical.reasoning.local.reading.numbers import direction_of
from deepcritical.settings import Settings

_TRIALS: tuple[Design, ...] = ("randomised", "quasi-randomised", "non-randomised")
_BENCH: tuple[Design, ...] = ("laboratory", "computational")
_LABELS = ("intervention", "comparator", "outcome", "time_point", "left_out")
_NUMBERS = ("numbers", "measure", "inverted", "swapped")


def read_paper(hypothesis: Hypothesis, paper: Paper, settings: Settings) -> Reading:
    """The paper's finding on the hypothesis. Its quote is empty where there is none."""
    models = nlp.embedder(settings), nlp.reranker(settings), nlp.entailer(settings)
    judge = Judge(*models, calibration(settings.local_profile))
    return read_with(judge, hypothesis, paper)


def read_with(judge: Judge, hypothesis: Hypothesis, paper: Paper) -> Reading:
    protocol, study = hypothesis.protocol, extraction.describe(paper)
    reading = Reading(
        design=study.design,
        species=study.species,
        sample_size=study.sample_size,
        population=study.population,
        directness="indirect",
    )
    if study.design == "protocol":
        return reading
    paper = _titled(paper)
    found = extraction.extract(protocol, paper) if _names_an_effect(protocol) else None
    by_numbers = _by_numbers(found, protocol, paper) if found else None
    judgment = by_numbers or _by_prose(judge, hypothesis, paper, study.design)
    if judgment is None:
        return reading
    reading.quote, reading.stance, reading.direction = judgment.quote, judgment.stance, judgment.direction
    reading.confidence = round(judgment.confidence, 2)
    reading.directness = _directness(judgment, protocol, paper, study.design)
    if found and reading.directness != "indirect":
        return reading.model_copy(update={name: getattr(found, name) for name in _LABELS + _NUMBERS})
    return reading


def _names_an_effect(protocol: Protocol) -> bool:
    return bool(protocol.exposure and protocol.outcome)


def _by_numbers(found: extraction.Extraction, protocol: Protocol, paper: Paper) -> Judgment | None:
    """Numbers for this outcome and these arms settle the matter, whatever the authors make of them."""
    direction = direction_of(found)
    if direction == "unclear" or not found.sentence:
        return None
    named = studied(protocol.exposure, paper)
    if named < BEARS or given_to_all(protocol.exposure, paper):
        return None
    directness: Directness = "direct" if named >= DIRECT else "partial"
    return Judgment(found.sentence, directness, stance_of(direction, protocol), direction, named)


def _by_prose(judge: Judge, hypothesis: Hypothesis, paper: Paper, design: Design) -> Judgment | None:
    protocol = hypothesis.protocol
    has_groups = design in _TRIALS or (protocol.comparator and design not in _BENCH)
    if not (has_groups and _names_an_effect(protocol) and protocol.direction != "any"):
        return judge.claim(hypothesis.statement, protocol, paper)
    if given_to_all(protocol.exposure, paper):
        return None
    if judgment := judge.comparison(protocol, paper):
        return judgment
    # The study may name things otherwise. What plainly bears on the claim is shown, but never as direct.
    judgment = judge.claim(hypothesis.statement, protocol, paper, least=DIRECT)
    return replace(judgment, directness="partial") if judgment and judgment.directness != "indirect" else None


def _titled(paper: Paper) -> Paper:
    """A pasted abstract often opens with its title. Setting that apart leaves `Paper.text` as it was."""
    first, _, rest = paper.abstract.partition("\n\n")
    is_title = 0 < 3 * len(first) < len(rest) and len(nlp.sentences(first)) == 1 and ":" not in first[:25]
    return (
        paper.model_copy(update={"title": first, "abstract": rest}) if is_title and not paper.title else paper
    )


def _directness(judgment: Judgment, protocol: Protocol, paper: Paper, design: Design) -> Directness:
    """Another population, another comparator or a mere correlation makes a finding only partly direct."""
    if judgment.directness != "direct":
        return judgment.directness
    any_control = cues.CONTROL.search(protocol.comparator) or cues.NEGATION.match(protocol.comparator)
    named = [term for term in (protocol.population, "" if any_control else protocol.comparator) if term]
    # The rule marks down an association in people by its design, but takes a bench study for an experiment.
    untested = protocol.claim == "causal" and design in _BENCH and cues.CORRELATION.search(judgment.quote)
    doubts = (
        untested and _names_an_effect(protocol),
        not protocol.comparator and against_itself(protocol.exposure, judgment.quote),
        any(studied(term, paper) < BEARS for term in named),
    )
    return "partial" if any(doubts) else "direct"
