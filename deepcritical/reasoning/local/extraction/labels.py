"""Labels name an arm without saying what it was given. Find them, and what a paper says they stand for."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from deepcritical.reasoning.local.extraction.quantities import PEOPLE

Side = Literal["treatment", "control", "other"]
OPPOSITE: dict[Side, Side] = {"treatment": "control", "control": "treatment", "other": "other"}

GROUP = r"(?:groups?|arms?|cohorts?|conditions?)\b"
_CLUSTERS = r"(?:clusters|practices|villages|communities|schools|households)\b"
_INACTIVE = (
    r"placebos?|sham|saline|vehicle|wait(?:ing)?[- ]?list"
    r"|(?:usual|standard|routine|conventional|conservative|medical)"
    r"(?:[- ](?:of|medical))?[- ](?:care|therapy|treatment|management)"
    r"|(?:treatment|care)[- ]as[- ]usual|(?-i:TAU|SOC|PBO)|no[- ](?:treatment|therapy|intervention)|untreated"
    r"|unexposed"
)
DUMMY = re.compile(r"\b(?:placebos?|sham|saline|vehicle|PBO)\b", re.I)
# A comparator, as a protocol words it, that is no treatment of its own.
NOTHING_ACTIVE = re.compile(
    rf"\b(?:{_INACTIVE})\b|^(?:the |an? )?(?:controls?|observation|none|no|not|without|never)\b"
    r"|\bcontrol (?:group|arm)|\bobservation\b",
    re.I,
)

PLACEBO = re.compile(
    rf"\b(?:{_INACTIVE})\b(?![- ]controlled)|\bobservation(?= {GROUP}| and | ?[(,;).]|$)", re.I
)
CONTROL = re.compile(
    r"\b(?:(?:control|comparison|comparator|reference|standard|conventional)"
    rf"(?=[- ](?:and |or |vs\b|versus |{GROUP}|{PEOPLE}|{_CLUSTERS})| ?[(),;]|\.?$)"
    r"|controls|comparators|(?:(?<=its )|(?<=with )|(?<=versus )|(?<=vs )|(?<=vs\. )|(?<=\d ))control)\b",
    re.I,
)
INTERVENTION = re.compile(
    rf"(?<![\w-])(?:intervention|experimental|treatment|treated|study|test|active)"
    rf"(?= (?:(?:group|arm|condition)\b|{PEOPLE}|{_CLUSTERS}"
    r"|(?:and|vs\.?|versus|than|or) (?:in )?(?:the )?control)"
    r"| ?\(n ?=)|(?<=\d )intervention\b"
    r"|\b(?:intervention|experimental)(?= (?:groups|arms)\b)",
    re.I,
)
COMBINATION = re.compile(
    r"\bcombin(?:ation|ed)(?= (?:therapy |treatment )?(?:group|arm))"
    r"|(?:(?<=with the )|(?<=to )|(?<=with ))combination(?! with| of)",
    re.I,
)
MONOTHERAPY = re.compile(r"\bmonotherapy\b", re.I)
_NUMBER = r"(?:[A-Z]|I{2,3}|IV|[1-6])\b"
NUMBERED = re.compile(rf"\b(?i:group|arm) {_NUMBER}")
_NUMBERED_PAIR = re.compile(
    rf"\b(?i:(group|arm)s?) ({_NUMBER}) (?:and|vs\.?|versus) ({_NUMBER})(?![.,]\d|%| \(\d| of)"
)
UNTREATED = re.compile(r"\b(?:random|assign|allocat)[^.]{0,200}?\b(?:to|or|versus) no[- ]([^\W\d]++)", re.I)
_NOT_A_NAME = (
    r"(?!(?:the|an?|both|two|three|four|each|either|all|between|within|among|age|this|these|those|in|of"
    r"|per|one|same|other|and|or|to|by|with|treatment|study|parallel|any|neither|its|their)\b)"
)
# Any other arm: "the heparin group", "receiving heparin", "12 with UFH".
UNKNOWN = re.compile(
    rf"\b{_NOT_A_NAME}[^\W_]++(?=[- ]{GROUP}|-treated)"
    rf"|(?:(?<=receiving )|(?<=treated with )){_NOT_A_NAME}[^\W\d]\w*+"
    rf"|(?:(?<=who received )|(?<=who underwent )){_NOT_A_NAME}[^\W\d]\w*+"
    r"|(?:(?<=\d with )|(?<=\) with )|(?<=\) for )|(?<=assigned to ))(?-i:[A-Z][A-Z\d/+-]++)(?![a-z])",
    re.I,
)

# "Group A (n = 20) received aspirin", and "aspirin 75 mg daily (group A".
_LABEL_THEN_NAME = re.compile(
    rf"(?: {GROUP})?(?: {PEOPLE})?,? ?(?:\([^()]{{0,20}}\),? ?)?(?:[(:]|(?:who |which |was |were )?"
    r"(?:receiv\w+|given|treated (?:with|by)|underwent|had|took|used|with))"
    r"(?: ?(?!(?:and|or)\b)[\w.%/-]++){0,4} ?",
    re.I,
)
_NAME_THEN_LABEL = re.compile(r"(?:(?! or | and |versus)[^();]){0,50}\((?:n ?= ?\d+[,;] )?(?:the )?", re.I)
_IN_BRACKETS = re.compile(r"\((?:n ?= ?\d+[,;] )?(?:the )?$", re.I)
_GIVES = re.compile(
    r"\b(?:receiv|given|treated|underw|undergo|administ|inject|assign|allocat|random|divided)"
)
_NEGATIVE = re.compile(r"\b(?:no|not|without|instead of)\b", re.I)
_DENIED = re.compile(r"\W*(?:(?:or|and|did|was|were|who|received) )*(?:no|not|without)\b", re.I)


@dataclass(frozen=True)
class Mention:
    side: Side
    start: int
    end: int
    text: str
    fit: int = 0
    """How many of the protocol's own words it has. A mere label, such as "group A", has none."""
    framed: bool = True
    """It is worded as an arm ("in the aspirin group"), not just named ("aspirin reduced")."""


def numbered_pairs(text: str) -> Iterator[Mention]:
    """Both arms of "groups A and B"."""
    for match in _NUMBERED_PAIR.finditer(text):
        yield Mention("other", match.start(), match.end(2), f"{match[1]} {match[2]}")
        yield Mention("other", *match.span(3), f"{match[1]} {match[3]}")


def defined(text: str, mentions: list[Mention]) -> Iterator[tuple[str, Side]]:
    """The labels that this sentence explains, the closest explanations first."""
    for left, right in pairwise(mentions):
        for label, name, pattern in ((left, right, _LABEL_THEN_NAME), (right, left, _NAME_THEN_LABEL)):
            is_name = name.fit or PLACEBO.match(name.text)
            is_label = not label.fit and not PLACEBO.match(label.text)
            if is_name and is_label and pattern.fullmatch(text, left.end, right.start):
                yield _key(label), name.side


def described(
    text: str, mentions: list[Mention], has_exposure: Callable[[str], bool]
) -> Iterator[tuple[str, Side]]:
    """The numbered groups that a sentence about allocation describes at length.

    A group's description runs up to its label if that is in brackets, and otherwise on to the next label.
    """
    numbered = [each for each in mentions if NUMBERED.fullmatch(each.text)]
    if (
        not numbered
        or not _GIVES.search(text)
        or re.search(r"\brespectively|\bp ?[=<>]|\bthan\b", text, re.I)
    ):
        return
    if _IN_BRACKETS.search(text, 0, numbered[0].start):
        starts = [0, *(text.find(")", each.end) + 1 or each.end for each in numbered[:-1])]
        ends = [each.start for each in numbered]
    else:
        starts, ends = [each.end for each in numbered], [*(each.start for each in numbered[1:]), len(text)]
    for label, start, end in zip(numbered, starts, ends, strict=True):
        sides = {m.side for m in mentions if start <= m.start < end and (m.fit or PLACEBO.match(m.text))}
        treated = "treatment" in sides or (
            has_exposure(text[start:end])
            and not _NEGATIVE.search(text, start, end)
            and "control" not in sides
        )
        if treated and not DUMMY.search(text, start, end):
            yield _key(label), "treatment"
        elif sides == {"control"} or (not sides and _DENIED.match(text, start)):
            yield _key(label), "control"


def _key(label: Mention) -> str:
    key = label.text.lower()
    if CONTROL.match(key):
        return "control"
    return "intervention" if INTERVENTION.match(f"{key} group") else key
