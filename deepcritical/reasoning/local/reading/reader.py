"""Compose a reading from the prose, the study's description and its numbers."""

from deepcritical import nlp
from deepcritical.models import Design, Directness, Hypothesis, Paper, Protocol, Reading
from deepcritical.reasoning.local import extraction
from deepcritical.reasoning.local.reading import cues
from deepcritical.reasoning.local.reading.calibration import calibration
from deepcritical.reasoning.local.reading.comparisons import studied
from deepcritical.reasoning.local.reading.judging import BEARS, DIRECT, Judge, Judgment, stance_of
from deepcritical.reasoning.local.reading.numbers import direction_of
from deepcritical.settings import Settings

_TRIALS: tuple[Design, ...] = ("randomised", "quasi-randomised", "non-randomised")


def read_paper(hypothesis: Hypothesis, paper: Paper, settings: Settings) -> Reading:
    """The paper's finding on the hypothesis. Its quote is empty where there is none."""
    judge = Judge(nlp.reranker(settings), nlp.entailer(settings), calibration(settings.local_profile))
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
    if compares_groups(protocol, study.design):
        judgment = judge.comparison(protocol, paper)
    else:
        judgment = judge.claim(hypothesis.statement, protocol, paper)
    if judgment is None or judgment.bearing < BEARS:
        return reading
    reading.quote, reading.stance, reading.direction = (
        judgment.passage.text,
        judgment.stance,
        judgment.direction,
    )
    reading.confidence = round(judgment.bearing * judgment.confidence, 2)
    reading.directness = _directness(judgment, protocol, paper)
    return _with_numbers(reading, protocol, paper) if protocol.exposure and protocol.outcome else reading


def compares_groups(protocol: Protocol, design: Design) -> bool:
    names_an_effect = protocol.exposure and protocol.outcome and protocol.direction != "any"
    return bool(names_an_effect and (protocol.comparator or design in _TRIALS))


def _directness(judgment: Judgment, protocol: Protocol, paper: Paper) -> Directness:
    if judgment.passage.is_preliminary:
        return "indirect"
    any_control = cues.CONTROL.search(protocol.comparator) or cues.NEGATION.match(protocol.comparator)
    named = [term for term in (protocol.population, "" if any_control else protocol.comparator) if term]
    if judgment.bearing < DIRECT or any(studied(term, paper) < BEARS for term in named):
        return "partial"
    return "direct"


def _with_numbers(reading: Reading, protocol: Protocol, paper: Paper) -> Reading:
    found = extraction.extract(protocol, paper)
    for name in ("intervention", "comparator", "outcome", "time_point", "left_out"):
        setattr(reading, name, getattr(found, name))
    if not found.numbers:
        return reading
    for name in ("numbers", "measure", "inverted", "swapped"):
        setattr(reading, name, getattr(found, name))
    if (direction := direction_of(found)) != "unclear":
        reading.quote = found.sentence or reading.quote
        reading.direction, reading.stance = direction, stance_of(direction, protocol)
    return reading
