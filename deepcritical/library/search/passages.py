"""Cut a paper into passages that keep their section and their place in its text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deepcritical import nlp
from deepcritical.models import Paper

PASSAGE_LENGTH = 1200
# An abstract argues one point, so all but the very longest stay whole.
ABSTRACT_LENGTH = 5000
_GIST_LENGTH = 900

# Converters often run headings into the paragraph, so one may start anywhere after a space.
_HEADING = re.compile(
    r"^#{1,6} +(\S[^\n#]{0,150})$|(?:^|(?<= ))#{1,6} +([A-Z][a-z]+)(?= [A-Z#])", re.MULTILINE
)
_BIBLIOGRAPHY = re.compile(r"(\d+\.? )?(references|bibliography|literature cited)", re.IGNORECASE)


class Passage(NamedTuple):
    start: int
    end: int
    section: str


def split(paper: Paper) -> list[Passage]:
    """At least one passage. Offsets point into `paper.text`."""
    text = paper.text
    body = len(text) - len(paper.body)
    passages: list[Passage] = []
    if paper.abstract:
        start = len(paper.title) + 2 if paper.title else 0
        passages += _pack(text, start, start + len(paper.abstract), "Abstract", ABSTRACT_LENGTH)
    length = ABSTRACT_LENGTH if not paper.abstract and len(paper.body) <= ABSTRACT_LENGTH else PASSAGE_LENGTH
    for start, end, section in _sections(text, body):
        if not _BIBLIOGRAPHY.fullmatch(section):
            passages += _pack(text, start, end, section, length)
    return passages or [Passage(0, min(len(text), ABSTRACT_LENGTH), "Title")]


def wordings(paper: Paper, passages: list[Passage]) -> list[str]:
    """What is indexed: a passage means little without its paper's title."""
    text = paper.text
    return [
        text[:end] if section == "Title" else f"{paper.title} {text[start:end]}"
        for start, end, section in passages
    ]


def gist(paper: Paper, passage: Passage, weights: dict[str, float]) -> str:
    """The title and the two sentences that say most of the query.

    The models judge this better than they judge the whole passage, and three times as fast.
    """
    text = "" if passage.section == "Title" else paper.text[passage.start : passage.end]
    sentences = [text[start:end] for start, end in nlp.sentences(text)]
    opening = paper.title or " ".join(sentences[:1])
    sentences = sentences if paper.title else sentences[1:]
    said = [sum(weights.get(stem, 0) for stem in set(nlp.stems(sentence))) for sentence in sentences]
    # Between equals the later wins: conclusions come last.
    best = sorted(sorted(range(len(sentences)), key=lambda at: (said[at], at))[-2:])
    return " ".join(" ".join([opening, *(sentences[at] for at in best)]).split())[:_GIST_LENGTH]


def _sections(text: str, start: int) -> Iterator[Passage]:
    section = ""
    for heading in _HEADING.finditer(text, start):
        yield Passage(start, heading.start(), section)
        start, section = heading.end(), (heading[1] or heading[2]).strip()
    yield Passage(start, len(text), section)


def _pack(text: str, start: int, end: int, section: str, length: int) -> Iterator[Passage]:
    stretch = text[start:end]
    start, stretch = start + len(stretch) - len(stretch.lstrip()), stretch.strip()
    if not stretch:
        return
    pieces = [(0, len(stretch))] if len(stretch) <= length else nlp.sentences(stretch)
    pieces = [(at, min(at + length, right)) for left, right in pieces for at in range(left, right, length)]
    first = 0
    for index, (_, right) in enumerate(pieces):
        if index + 1 == len(pieces) or pieces[index + 1][1] - pieces[first][0] > length:
            yield Passage(start + pieces[first][0], start + right, section)
            first = index + 1
