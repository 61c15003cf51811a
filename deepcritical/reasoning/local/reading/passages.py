"""A paper as sentences, each with the part of the paper that it stands in."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from deepcritical import nlp
from deepcritical.models import Paper
from deepcritical.reasoning import grounding
from deepcritical.reasoning.local.reading import cues
from deepcritical.reasoning.local.reading.calibration import word_tables

_NOT_PROSE = re.compile(
    r"[#|]|(?i:funding|(?:clinical ?)?(?:trials? )?registration|key ?words|copyright)\b|©"
)
_ABOUT_THE_PAPER = re.compile(
    r"special issue|all rights reserved|published by|(?:is|was) registered|clinicaltrials\.gov"
    r"|\bwe (?:\w+ )?(?:review|discuss|summari[sz]e|highlight|outline)\b"
    r"|\b(?:review|article|chapter|perspective) (?:\w+ )?"
    r"(?:discusses|summari[sz]es|focuses|highlights|covers)",
    re.IGNORECASE,
)
_FEWEST_WORDS, _SHORTEST, _LONGEST = 3, 15, 2000
_SURE, _UNLIKELY = 3.0, -1.0


@dataclass(frozen=True)
class Passage:
    text: str
    """Verbatim from `Paper.text`."""
    section: grounding.Section
    position: float
    """From 0 to 1 through its section."""

    @property
    def may_be_finding(self) -> bool:
        """An aim is no finding, and a discussion is mostly about other people's."""
        is_aim = cues.AIM.search(self.text) and not cues.OWN_RESULT.search(self.text)
        return self.section.holds_findings and self.section.kind != "discussion" and not is_aim

    @cached_property
    def finding_odds(self) -> float:
        """The log odds, from its words and its place, that this is a result or a conclusion."""
        if self.section.kind != "unlabelled":
            return _SURE if self.section.kind in ("results", "conclusions") else -_SURE
        weights = word_tables()["finding"]
        odds = sum(weights.get(mark, 0.0) for mark in marks(self.text, self.position))
        return max(-_SURE, min(_SURE, odds))

    @property
    def is_preliminary(self) -> bool:
        """Background, method or earlier work, where no heading says so."""
        unlikely = self.section.kind == "unlabelled" and self.finding_odds < _UNLIKELY
        # A "Methods" with no "Results" after it is often a protocol's, to its last sentence.
        planned = self.section.kind == "unlabelled" and self.section.label and cues.METHOD.search(self.text)
        earlier = cues.EARLIER_FINDING.search(self.text)
        return bool(unlikely or planned or earlier) and not cues.OWN_RESULT.search(self.text)


def marks(sentence: str, position: float) -> set[str]:
    """A sentence's words, pairs of words, and place, with all numbers alike."""
    words = ["^", *re.findall(r"[a-z]+|[0%<=]", re.sub(r"[\d.]*\d", "0", sentence.lower()))]
    return {*words, *map(" ".join, pairwise(words)), f"@{position:.1f}"}


def passages(paper: Paper) -> list[Passage]:
    """Every sentence of prose, in order. Headings, section labels and table rows are left out."""
    found = []
    text, sections = paper.text, grounding.sections(paper)
    for section, end in zip(sections, [*(each.start for each in sections[1:]), len(text)], strict=True):
        prose = text[section.start : end]
        if section.label:
            prose = prose.partition(section.label)[2].lstrip("*:.— \n")
        for left, right in nlp.sentences(prose):
            sentence = prose[left:right]
            fits = _SHORTEST <= len(sentence) <= _LONGEST and len(sentence.split()) >= _FEWEST_WORDS
            if fits and not _NOT_PROSE.match(sentence) and not _ABOUT_THE_PAPER.search(sentence):
                found.append(Passage(sentence, section, right / len(prose)))
    return found
