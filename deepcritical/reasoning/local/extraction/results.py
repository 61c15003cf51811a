"""A result as a sentence or a table row reports it, before any judgment of whether it may be pooled."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from deepcritical.reasoning.local.extraction.arms import Mention
from deepcritical.reasoning.local.extraction.contrasts import (
    Contrast,
    blanked,
    clause_end,
    clause_start,
    contrasts,
    foreign,
)
from deepcritical.reasoning.local.extraction.outcomes import Time, times
from deepcritical.reasoning.local.extraction.passages import Passage
from deepcritical.reasoning.local.extraction.quantities import Quantity
from deepcritical.reasoning.local.extraction.sizes import Sizes

_TIME_WORDS = foreign("day week month year hour h follow up median estimates")
_RESPECTIVELY = re.compile(r"\brespectively\b", re.I)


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
    sizes: Sizes | None = None
    """From a table's header."""
    in_table: bool = False


def results_in(passage: Passage, found: list[Quantity], mentions: list[Mention]) -> Iterator[Result]:
    text = passage.text
    bare = _without_figures(blanked(text, mentions), found)
    compared = contrasts(text, found, mentions)
    topic = ""
    for contrast in compared:
        head = _head(bare, contrast)
        tail = bare[contrast.last : clause_end(bare, contrast.last, contrast.end)]
        is_last = contrast is compared[-1]
        if _names_something(head):
            topic = head
        elif is_last and _names_something(tail) and not topic:
            topic = f"{head} {tail}"
        else:
            topic = f"{topic} {head}"
        yield Result(
            passage,
            contrast,
            topic=" ".join(topic.split()),
            wording=bare[: contrast.last] + (tail if is_last else ""),
            time=_time(text, contrast, len(tail)),
            mentions=_named_on_the_way(contrast, mentions, len(tail) if is_last else 0),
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


def _time(text: str, contrast: Contrast, tail: int) -> Time | None:
    found = times(text)
    own = [time for time in found if contrast.start <= time.start < contrast.last]
    following = [time for time in found if contrast.last <= time.start < contrast.last + tail]
    earlier = [time for time in found if time.start < contrast.start]
    if following and not foreign(text[contrast.last : following[0].start]) - _TIME_WORDS:
        trailing_style = not re.search(r"[,;]|\band\b|\bor\b", text[contrast.last : following[0].start])
        if trailing_style:
            return following[0]
    return next(iter(own[-1:] or earlier[-1:]), None)


def _named_on_the_way(contrast: Contrast, mentions: list[Mention], tail: int) -> list[Mention]:
    own = [mention for mention in mentions if contrast.start <= mention.start < contrast.last + tail]
    return own or [mention for mention in mentions if mention.start < contrast.start]
