"""A result as a sentence or a table row reports it, before any judgment of whether it may be pooled."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from deepcritical.reasoning.local.extraction.contrasts import (
    Contrast,
    Sentence,
    blanked,
    clause_end,
    clause_start,
    foreign,
)
from deepcritical.reasoning.local.extraction.labels import Mention
from deepcritical.reasoning.local.extraction.outcomes import Time, times
from deepcritical.reasoning.local.extraction.passages import Passage
from deepcritical.reasoning.local.extraction.quantities import PEOPLE, Quantity
from deepcritical.reasoning.local.extraction.sizes import Sizes

_TIME_WORDS = foreign("day week month year hour h follow up median estimates time")
# "5 of 50 with aspirin and 9 of 50 with placebo had a stroke" names its outcome last.
_PREDICATE = re.compile(
    rf"(?:[\s)\],]|\b(?:{PEOPLE}|in|of|the|groups?|arms?|with|who|receiv\w+|assigned|treated|to|and"
    r"|respectively)\b)*+"
    r"(?:had|have|were|was|did|became|underwent|met|chose|lost|gave|remain|[a-z]+ed)\b"
)
_CLOSES = re.compile(r"[\s¤%,;]*+(?:p ?= ?n\.?s\.?|NS)?[)\]]", re.I)


@dataclass(frozen=True)
class Result:
    passage: Passage
    contrast: Contrast
    topic: str
    """The words that say what was measured, without the figures and the arms' names."""
    wording: str
    """All the words that bear on it, from the start of its sentence."""
    time: Time | None
    mentions: list[Mention] = field(default_factory=list)
    """The arms that are named on the way to its estimate."""
    beside: list[Quantity] = field(default_factory=list)
    """The other figures in its sentence."""
    listed: bool = False
    """It is one of several like results that the sentence does not tell apart by time."""
    sizes: Sizes | None = None
    """From a table's header."""
    in_table: bool = False
    stated: list[Sizes] = field(default_factory=list)
    """The arm sizes in its own sentence."""


def results_in(sentence: Sentence) -> list[Result]:
    if not any(contrast.compares for contrast in sentence.contrasts):
        return []
    results = list(_results(sentence))
    for n, (first, second) in enumerate(pairwise(list(results))):
        if _is_rival(first, second):
            results[n : n + 2] = [replace(first, listed=True), replace(second, listed=True)]
    return results


def _is_rival(first: Result, second: Result) -> bool:
    """As in "the ratios for death and stroke were a and b", or in one ratio for each dose."""
    kinds = [[each.kind for each in result.contrast.figures] for result in (first, second)]
    measures = [result.contrast.estimate and result.contrast.estimate.measure for result in (first, second)]
    return (
        second.topic.startswith(first.topic)
        and first.time == second.time
        and kinds[0] == kinds[1]
        and (bool(kinds[0]) or measures[0] == measures[1])
        and not any(mention.side == "other" for mention in second.mentions)
    )


def _results(sentence: Sentence) -> Iterator[Result]:
    text = sentence.passage.plain
    bare = _without_figures(blanked(text, sentence.mentions), sentence.quantities)
    # The "10-day" of "the 10-day course group" is no time point.
    found = [
        t
        for t in times(text)
        if not any(m.start - 1 <= t.start + len(t.text) <= m.end for m in sentence.mentions)
    ]
    topic = ""
    for contrast in sentence.contrasts:
        head = _head(bare, contrast)
        closing = _CLOSES.match(bare, contrast.last, contrast.end)
        tail = bare[
            contrast.last : clause_end(bare, closing.end() if closing else contrast.last, contrast.end)
        ]
        is_last = contrast.end == len(text)
        if is_last and (
            _PREDICATE.match(_CLOSES.sub("", tail, count=1) if closing else tail)
            or not (topic or _names_something(head))
        ):
            head += tail
        topic = head if _names_something(head) else f"{topic} {head}"
        if contrast.compares:
            yield Result(
                sentence.passage,
                contrast,
                topic=" ".join(topic.split()),
                wording=bare[: contrast.last] + (tail if is_last else ""),
                time=_time(text, found, contrast, len(tail)),
                mentions=_named_on_the_way(contrast, sentence.mentions, len(tail) if is_last else 0),
                beside=[each for each in sentence.quantities if each not in contrast.figures],
            )


def _without_figures(text: str, found: list[Quantity]) -> str:
    """Words inside a count stay, because "12 deaths (8%)" names its outcome."""
    characters = list(blanked(text, [each for each in found if each.kind != "count"]))
    for number in (number for each in found for number in each.parts.values()):
        characters[number.start : number.end] = " " * (number.end - number.start)
    for each in found:
        characters[each.start] = characters[each.start].strip() or "¤"
    return "".join(characters)


def _names_something(text: str) -> bool:
    return bool(foreign(text) - _TIME_WORDS)


def _head(bare: str, contrast: Contrast) -> str:
    """From the nearest clause that names something, to the last figure."""
    start = clause_start(bare, contrast.start, contrast.first)
    while start > contrast.start and not _names_something(bare[start : contrast.last]):
        start = clause_start(bare, contrast.start, start - 1)
    return bare[start : contrast.last]


def _time(text: str, found: list[Time], contrast: Contrast, tail: int) -> Time | None:
    """A time that directly follows the figures is theirs. Otherwise, the last one before them."""
    following = next((time for time in found if contrast.last <= time.start < contrast.last + tail), None)
    if following and not re.search(r"[,;]|\b(?:and|or)\b", text[contrast.last : following.start]):
        return following
    return next((time for time in reversed(found) if time.start < contrast.last), None)


def _named_on_the_way(contrast: Contrast, mentions: list[Mention], tail: int) -> list[Mention]:
    own = [mention for mention in mentions if contrast.start <= mention.start < contrast.last + tail]
    return own or [mention for mention in mentions if mention.start < contrast.start]
