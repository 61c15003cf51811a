"""Compose a reading from the prose, the study's description and its numbers."""

from dataclasses import replace

from deepcritical import nlp
from deepcritical.models import Design, Directness, Hypothesis, Paper, Protocol, Reading
from deepcritical.reasoning.local import extraction
from deepcritical.reasoning.local.reading import cues
from deepcritical.reasoning.local.reading.calibration import calibration
from deepcritical.reasoning.local.reading.comparisons import given_to_all, studied
from deepcritical.reasoning.local.reading.judging import BEARS, DIRECT, Judge, Judgment, stance_of
from deepcritical.reasoning.local.reading.numbers import direction_of
from deepcritical.settings import Settings

_TRIALS: tuple[Design, ...] = ("randomised", "quasi-randomised", "non-randomised")
_BENCH: tuple[Design, ...] = ("laboratory", "computational")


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
    judgment = _judgment(judge, hypothesis, _titled(paper), study.design)
    if judgment is None:
        return reading
    reading.quote, reading.stance, reading.direction = (
        judgment.passage.text,
        judgment.stance,
        judgment.direction,
    )
    reading.confidence = round(judgment.confidence, 2)
    reading.directness = _directness(judgment, protocol, paper)
    is_poolable = protocol.exposure and protocol.outcome and reading.directness != "indirect"
    return _with_numbers(reading, protocol, paper) if is_poolable else reading


def _judgment(judge: Judge, hypothesis: Hypothesis, paper: Paper, design: Design) -> Judgment | None:
    protocol = hypothesis.protocol
    names_an_effect = protocol.exposure and protocol.outcome and protocol.direction != "any"
    has_groups = design in _TRIALS or (protocol.comparator and design not in _BENCH)
    if not (names_an_effect and has_groups):
        return judge.claim(hypothesis.statement, protocol, paper)
    if judgment := judge.comparison(protocol, paper):
        return judgment
    # The study may name things otherwise. What plainly bears on the claim is shown, but never as direct.
    judgment = judge.claim(hypothesis.statement, protocol, paper, least=DIRECT)
    if judgment is None or judgment.passage.is_preliminary:
        return None
    is_untested = judgment.directness == "indirect" or given_to_all(protocol.exposure, paper)
    return replace(judgment, directness="indirect" if is_untested else "partial")


def _titled(paper: Paper) -> Paper:
    """A pasted abstract often opens with its title. Setting that apart leaves `Paper.text` as it was."""
    first, _, rest = paper.abstract.partition("\n\n")
    if (
        paper.title
        or not first
        or len(rest) < 3 * len(first)
        or len(nlp.sentences(first)) > 1
        or ":" in first[:25]
    ):
        return paper
    return paper.model_copy(update={"title": first, "abstract": rest})


def _directness(judgment: Judgment, protocol: Protocol, paper: Paper) -> Directness:
    any_control = cues.CONTROL.search(protocol.comparator) or cues.NEGATION.match(protocol.comparator)
    named = [term for term in (protocol.population, "" if any_control else protocol.comparator) if term]
    if judgment.directness == "direct" and any(studied(term, paper) < BEARS for term in named):
        return "partial"
    return judgment.directness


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
