"""A paper as sentences, each with the part of the paper that it stands in."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from deepcritical import nlp
from deepcritical.models import Paper

Section = Literal["title", "background", "methods", "results", "conclusions", "other", "unlabelled"]

_LABELS: dict[Section, str] = {
    "background": r"background|introduction|context|importance|rationale|(?:study )?(?:objective|aim|purpose)s?",
    "methods": r"(?:(?:materials?|patients?|subjects?|design|research design) and )?method(?:s|ology)?"
    r"|(?:study )?design|settings?|participants|patients|subjects|interventions?|exposures?"
    r"|(?:main |primary )?outcomes?(?: and)?(?: measures?)?|measurements|data \w+|statistical analys[ie]s",
    "results": r"(?:(?:methods?|methodology|measurements)(?: and | ?/ ?))?(?:main |principal |key )?"
    r"(?:results?|findings)(?: and discussion)?",
    "conclusions": r"(?:authors['’] )?conclusions?(?:(?: and | ?/ ?)(?:clinical )?\w+)?|interpretation",
    "other": r"discussion|limitations|references|bibliography|acknowledge?ments?|funding|related work"
    r"|(?:clinical ?)?(?:trials? )?registration|(?:conflicts? of|competing) interests?",
    "unlabelled": r"abstract|summary",
}
_ANY_LABEL = "|".join(
    f"(?P<{name}>{_LABELS[name]})"
    for name in ("results", "conclusions", "background", "methods", "other", "unlabelled")
)
# "Results:", "RESULTS We", "Results The" or a heading; but not the first word of "Results were mixed".
_LABEL = re.compile(
    rf"[#*\s\d.]{{0,12}}(?=[A-Z])(?i:{_ANY_LABEL})"
    r"(?:[*\s]*[:.—][*\s]*|[*\s]*$|(?<=[A-Z])\s+(?=[^a-z])|\s+(?=[A-Z][a-z]*\s))"
)
_FEWEST_WORDS = 3
_LONGEST = 2000


@dataclass(frozen=True)
class Passage:
    text: str
    """Verbatim from `Paper.text`."""
    section: Section
    position: float
    """From 0 to 1 through the abstract, or through the body."""
    in_body: bool = False


def passages(paper: Paper) -> list[Passage]:
    """Every sentence of prose, in order. Headings, section labels and table rows are left out."""
    title = [Passage(paper.title.strip(), "title", 0)] if paper.title.strip() else []
    return title + _split(paper.abstract, in_body=False) + _split(paper.body, in_body=bool(paper.abstract))


def _split(text: str, *, in_body: bool) -> list[Passage]:
    found = []
    section: Section = "unlabelled"
    for start, end in nlp.sentences(text):
        sentence = text[start:end]
        is_markup = sentence.startswith(("#", "|"))
        if label := _LABEL.match(sentence):
            section = next(name for name in _LABELS if label[name])
            sentence = sentence[label.end() :]
        if not is_markup and len(sentence.split()) >= _FEWEST_WORDS and len(sentence) <= _LONGEST:
            found.append(Passage(sentence, section, end / len(text), in_body))
    if any(passage.section in ("results", "conclusions") for passage in found):
        return found
    # With no label for the results, they must stand under one of the other labels.
    return [each if each.section == "other" else replace(each, section="unlabelled") for each in found]
