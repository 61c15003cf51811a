"""A paper as sentences and table lines, each with its section."""

import re
from dataclasses import dataclass
from functools import cached_property

from deepcritical import nlp
from deepcritical.models import Paper
from deepcritical.reasoning import grounding

# Converted full texts may run headings and paragraphs together on one line.
_MARKUP = re.compile(r"(?<!\S)#{1,6} |</?(?:figure|figcaption|p)>|:::+")
_TABLE_LINE = re.compile(r"^[ \t]*+\|.*|^[ \t]*+(?=\S.{0,300}?\S {3,}+\S).{1,1000}$", re.MULTILINE)
_ODD_SPACE = re.compile(r"(?<!\d)[^\S ]|[^\S ](?!\d)")
_LONGEST = 1500


@dataclass(frozen=True)
class Passage:
    text: str
    start: int
    """Offset into `Paper.text`."""
    section: grounding.Section

    @cached_property
    def plain(self) -> str:
        return plain(self.text)


def plain(text: str) -> str:
    """The same length of text, with one kind of space and of hyphen."""
    return _ODD_SPACE.sub(" ", text).replace("‐", "-").replace("‑", "-")


def passages(paper: Paper) -> list[Passage]:
    """The sentences of prose, verbatim."""
    text = paper.text
    prose = _MARKUP.sub(_line_breaks, _TABLE_LINE.sub(_line_breaks, text))
    return [
        Passage(text[start:end], start, section)
        for start, end in nlp.sentences(prose)
        if end - start <= _LONGEST and (section := grounding.section_at(paper, end - 1)).kind != "end matter"
    ]


def _line_breaks(match: re.Match[str]) -> str:
    return "\n" * len(match.group())
