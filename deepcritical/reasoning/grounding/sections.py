"""Which part of a paper each stretch of its text belongs to."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from deepcritical.models import Paper

Kind = Literal[
    "title", "background", "methods", "results", "discussion", "conclusions", "end matter", "unlabelled"
]

# "Methods and results" must be tried before "Methods".
_NAMES: dict[Kind, str] = {
    "results": r"(?:(?:methods?|methodology|measurements?|design|outcomes?)(?: and | & | ?/ ?))?"
    r"(?:main |principal |key )?(?:results?|findings)(?: and (?:discussion|conclusions?|limitations))?"
    r"|main results and the role of chance|summary answer|data synthesis",
    "conclusions": r"(?:authors['’] )?conclusions?(?:(?: and | & | ?/ ?)(?:clinical )?\w+)?|interpretation",
    "background": r"(?:background|introduction|context|importance|rationale"
    r"|(?:study )?(?:objective|aim|purpose)s?)"
    r"(?:(?: and | & | ?/ ?)(?:aim|objective|purpose|hypothesi)s?)?|related work|what is known already",
    "methods": r"(?:(?:materials?|patients?|subjects?|(?:research |study )?design) (?:and|&) )?"
    r"method(?:s|ology)?(?: and (?:materials|analysis)|/design)?|(?:study |experimental )?design"
    r"|statistical analys[ie]s",
    "discussion": r"discussion",
    "end matter": r"references|bibliography|acknowledge?ments?|(?:conflicts? of|competing) interests?",
    "unlabelled": r"abstract|summary",
}
_KINDS = list(_NAMES)
_ANY_NAME = "|".join(f"({names})" for names in _NAMES.values())
_LABEL = re.compile(
    rf"""
    (?: (?:^|(?<=\s))\#{{1,6}}[ ][*\d. ]{{0,12}}+  # a heading, even one that has lost its line break
      | ^[*\d. ]{{0,12}}+ | (?<=[.)\]%][ ]) | (?<=[a-z)]\.) | (?<=[ ])(?=[A-Z]{{6}}) )
    (?=[A-Z])(?P<label>(?i-x:{_ANY_NAME}))
    (?: \**[ ]?[:—] | [*. ]*+\r?$ | \.[ ]
      | (?<=[A-Z])[ ](?=[^a-z])                    # "RESULTS We", but not "Results were mixed"
      | [ ](?=[A-Z][a-z]*+[ ]|\#) )""",
    re.VERBOSE | re.MULTILINE,
)
_PRELIMINARY = ("background", "methods")


@dataclass(frozen=True)
class Section:
    start: int
    """Offset into `Paper.text`."""
    kind: Kind
    label: str
    """As printed, or empty."""
    part: Literal["Title", "Abstract", "Full text"]

    @property
    def place(self) -> str:
        return f"{self.part}, {self.label.capitalize()}" if self.label else self.part

    @property
    def holds_findings(self) -> bool:
        return self.kind not in (*_PRELIMINARY, "end matter")


def sections(paper: Paper) -> tuple[Section, ...]:
    """In order. Each runs to the start of the next."""
    return _sections(paper.title, paper.abstract, paper.body)


def section_at(paper: Paper, offset: int) -> Section:
    found = sections(paper)
    return found[bisect_right(found, offset, key=lambda section: section.start) - 1]


@lru_cache(maxsize=16)
def _sections(title: str, abstract: str, body: str) -> tuple[Section, ...]:
    found = [Section(0, "title", "", "Title")]
    offset = len(title) + 2 if title else 0
    if abstract:
        found += _labelled(abstract, Section(offset, "unlabelled", "", "Abstract"))
        offset += len(abstract) + 2
    if body:
        found += _labelled(body, Section(offset, "unlabelled", "", "Full text"))
    return tuple(found)


def _labelled(text: str, opening: Section) -> list[Section]:
    found = [opening]
    for match in _LABEL.finditer(text):
        kind = next(kind for kind, name in zip(_KINDS, match.groups()[1:], strict=True) if name)
        found.append(Section(opening.start + match.start(), kind, match["label"], opening.part))
    # With no label for the results, they must stand under the last label that comes before them.
    if not any(section.kind == "results" for section in found):
        last = max((n for n, section in enumerate(found) if section.kind in _PRELIMINARY), default=0)
        if found[last].kind == "background" and len(found) > 2 and found[-1].kind == "conclusions":
            return found
        found[last] = replace(found[last], kind="unlabelled")
    return found
