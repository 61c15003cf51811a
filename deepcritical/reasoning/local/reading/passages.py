"""A paper as sentences, each with the part of the paper that it stands in."""

import re
from dataclasses import dataclass

from deepcritical import nlp
from deepcritical.models import Paper
from deepcritical.reasoning import grounding
from deepcritical.reasoning.local.reading import cues

_NOT_PROSE = re.compile(
    r"[#|]|(?i:funding|(?:clinical ?)?(?:trials? )?registration|key ?words|copyright)\b|©"
)
_FEWEST_WORDS, _SHORTEST, _LONGEST = 3, 15, 2000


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

    @property
    def is_background(self) -> bool:
        """In an abstract without headings, what was known before the study."""
        if self.section.kind != "unlabelled" or cues.OWN_RESULT.search(self.text):
            return False
        opens = self.position < 0.3 and not cues.PAST.search(self.text)
        return opens or (self.position < 0.5 and bool(cues.PRIOR_WORK.search(self.text)))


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
            if fits and not _NOT_PROSE.match(sentence):
                found.append(Passage(sentence, section, right / len(prose)))
    return found
