"""Find where a sentence names the hypothesis's exposure, its comparator, or some other arm."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from deepcritical.models import Protocol
from deepcritical.reasoning.local.extraction.passages import plain
from deepcritical.reasoning.local.extraction.quantities import PEOPLE
from deepcritical.reasoning.local.extraction.terms import Word, covers, stem_set, terms, words

Side = Literal["treatment", "control", "other"]
OPPOSITE: dict[Side, Side] = {"treatment": "control", "control": "treatment", "other": "other"}

_FILLERS = stem_set(
    """group arm therapy treatment treated intervention patients use using based plus alone only dose mg
    kg g day daily week program programme regimen supplementation supplement administration
    exposure versus either"""
)
_DOSING = stem_set(
    """oral intravenous iv topical subcutaneous intramuscular infusion injection tablet capsule single
    once twice given administered ml mcg μg µg iu h d per month routine adjuvant prophylactic
    prophylaxis drug device"""
)
_GROUP = r"(?:groups?|arms?|cohorts?|conditions?)\b"
_INACTIVE = (
    r"placebos?|sham|saline|vehicle|wait(?:ing)?[- ]?list"
    r"|(?:usual|standard|routine|conventional|conservative|medical)"
    r"(?:[- ](?:of|medical))?[- ](?:care|therapy|treatment|management)"
    r"|(?:treatment|care)[- ]as[- ]usual|(?-i:TAU|SOC|PBO)|no[- ](?:treatment|therapy|intervention)|untreated"
    r"|unexposed"
)
_DUMMY = re.compile(r"\b(?:placebos?|sham|saline|vehicle|PBO)\b", re.I)
# A comparator, as a protocol words it, that is no treatment of its own.
_NOTHING_ACTIVE = re.compile(
    rf"\b(?:{_INACTIVE})\b|^(?:the |an? )?(?:controls?|observation|none|no|not|without|never)\b"
    r"|\bcontrol (?:group|arm)|\bobservation\b",
    re.I,
)

# Labels, which name an arm without saying what it was given.
_PLACEBO = re.compile(
    rf"\b(?:{_INACTIVE})\b(?![- ]controlled)|\bobservation(?= {_GROUP}| and | ?[(,;).])", re.I
)
_CONTROL = re.compile(
    r"\b(?:(?:control|comparison|comparator|reference|standard|conventional)"
    rf"(?=[- ](?:and |{_GROUP}|{PEOPLE})| ?[(),;]|\.?$)"
    r"|controls|(?:(?<=its )|(?<=with )|(?<=versus )|(?<=vs )|(?<=vs\. )|(?<=\d ))control)\b",
    re.I,
)
_INTERVENTION = re.compile(
    rf"(?<![\w-])(?:intervention|experimental|treatment|treated|study|test|active)"
    rf"(?= (?:(?:group|arm|condition)\b|{PEOPLE}|(?:and|vs\.?|versus|than|or) (?:in )?(?:the )?control)"
    r"| ?\(n ?=)|(?<=\d )intervention\b",
    re.I,
)
_COMBINATION = re.compile(
    r"\bcombin(?:ation|ed)(?= (?:therapy |treatment )?(?:group|arm))|(?<=with the )combination", re.I
)
_MONOTHERAPY = re.compile(r"\bmonotherapy\b", re.I)
_NUMBERED = re.compile(r"\b(?i:group|arm) (?:[A-Z]|I{2,3}|IV|[1-6])\b")
_NOT_A_NAME = (
    r"(?!(?:the|an?|both|two|three|four|each|either|all|between|within|among|age|this|these|those|in|of"
    r"|per|one|same|other|and|or|to|by|with|treatment|study|parallel|any|neither|its|their)\b)"
)
# Any other arm: "the heparin group", "receiving heparin", "12 with UFH".
_UNKNOWN = re.compile(
    rf"\b{_NOT_A_NAME}[^\W_]++(?=[- ]{_GROUP}|-treated)"
    rf"|(?:(?<=receiving )|(?<=treated with )){_NOT_A_NAME}[^\W\d]\w*+"
    r"|(?:(?<=\d with )|(?<=\) with )|(?<=\) for )|(?<=assigned to ))(?-i:[A-Z][A-Z\d/+-]++)(?![a-z])",
    re.I,
)

# The words in and around a name that is made of the protocol's own terms.
_JOINS_A_NAME = re.compile(r"[\s‐‑–\-/+]{1,3}(?:(?:plus|of)[ -])?")
_NEGATION = re.compile(
    r"\b(?:no|non|not?(?: treated with| receiv\w+| given| tak\w+| use)|without|never|sham|control)[\s‐-]?$",
    re.I,
)
_FRAME_BEFORE = re.compile(
    r"(?:\b(?:with|receiv\w+|given|underwent|to|for|in|after|on|vs\.?|versus|than|or|between)|[(;]) ?"
    r"(?:the |an? )?$",
    re.I,
)
_FRAME_AFTER = re.compile(
    rf"(?:[ -]\w+)?[ -]{_GROUP}|[ -](?:recipients|treated|users|alone)| ?[(\[](?:n ?=|{_GROUP})", re.I
)
_PEOPLE_AFTER = re.compile(rf" {PEOPLE}", re.I)
_PREFIXED = re.compile(r"\b(?:un|non-?|never[- ])([a-z]{4,})", re.I)
_ASIDE = re.compile(r" \([^()]*\)")
_ALONE = re.compile(r"[ -](?:alone|only|monotherapy)\b", re.I)
# "Group A (n = 20) received aspirin", and "aspirin 75 mg daily (group A".
_LABEL_THEN_NAME = re.compile(
    rf"(?: {_GROUP})?(?: {PEOPLE})?,? ?(?:\([^()]{{0,20}}\),? ?)?(?:[(:]|(?:who |which |was |were )?"
    r"(?:receiv\w+|given|treated (?:with|by)|underwent|had|took|used|with))"
    r"(?: ?(?!(?:and|or)\b)[\w.%/-]++){0,4} ?",
    re.I,
)
_NAME_THEN_LABEL = re.compile(r"(?:(?! or | and |versus)[^();]){0,50}\((?:n ?= ?\d+[,;] )?(?:the )?", re.I)
# "Whole-breast irradiation (WBI, n = 20)".
_SHORT_NAME = re.compile(
    r"(?: (?!(?:with|or|and|versus|vs|plus|to|in|for|of|on)\b)[\w-]++){0,2}? ?[(\[](?:n ?= ?\d+[,;] )?"
    rf"([a-z]?[A-Z][\w+-]{{0,11}})(?=[)\];,]| {_GROUP})"
)


# What follows these describes who was studied, not what was tested.
_BACKGROUND = re.compile(
    rf"\b(?:(?:{PEOPLE}|survivors|cancer) (?:\w+ )?(?:with|on|receiving|taking|using)|undergoing|after"
    r"|following|during|added to|addition to|prior|previous|before|resistant to|despite) (?:[\w-]+ ){0,2}$",
    re.I,
)
_STATES_THE_TEST = re.compile(
    r"random|assign|allocat|\b(?:effects?|efficacy|effectiveness|impact|trial) (?:and \w+ )?of|\bwhether"
    r"|\bcompar|\bevaluat",
    re.I,
)
# Ends the part of a title that names what was tested.
_TITLE_SETTING = re.compile(r" (?:in|for|on|among|after|during|to) |[.?] ")
_SEVERAL_ARMS = re.compile(
    r"\b(?:three|four|five|six|[3-6])[ -](?:\w+ ){0,2}(?:groups|arms?|conditions|cohorts|doses|regimens)"
    r"|factorial|\b\d:\d:\d",
    re.I,
)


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


def _essential(stems: frozenset[str]) -> frozenset[str]:
    """Doses and routes tell arms apart only where nothing else does."""
    return frozenset(stem for stem in stems - _DOSING if not stem[0].isdigit()) or stems


class Arms:
    """The names that one paper gives to the two sides of one comparison."""

    def __init__(
        self, protocol: Protocol, sentences: Sequence[str], abbreviations: Mapping[str, str]
    ) -> None:
        self._abbreviations = abbreviations
        active, against = (_ASIDE.sub("", plain(part)) for part in (protocol.exposure, protocol.comparator))
        self._turned = bool(_NOTHING_ACTIVE.match(active) and against and not _NOTHING_ACTIVE.search(against))
        if self._turned:  # As in "placebo against aspirin".
            active, against = against, active
        self._choose_terms(active, against, protocol.outcome)
        self._given_alone = bool(_ALONE.search(active))
        self._labels: dict[str, Side] = {}
        self._short_names: dict[str, Side] = {}
        if not self._turned:
            self._short_names = dict.fromkeys(_SHORT_NAME.findall(protocol.exposure), "treatment")
        opening = " ".join(sentences)
        self.studied = self._covered(opening, self._exposure or self._shared)
        """The paper speaks of the exposure."""
        self.controlled = "placebo-controlled" in opening.lower()
        """It has an arm that fits the comparator."""
        self.in_both = False
        """Its control arm was given the exposure too."""
        self._learn(sentences)
        self.by_elimination = self._by_elimination(sentences[0] if sentences else "", opening, against)
        """The sides that an arm with an unknown name must be on, if the other arm is known."""
        self.is_the_only_comparison = (
            "treatment" in self.by_elimination and self.controlled and "random" in opening.lower()
        )

    def _choose_terms(self, active: str, against: str, outcome: str) -> None:
        """The stems that belong to one side alone, and those that both share."""
        measured = terms(outcome, self._abbreviations)
        exposure = terms(active, self._abbreviations) - _FILLERS
        comparator = terms(_NOTHING_ACTIVE.sub(" ", against), self._abbreviations) - _FILLERS
        inactive = bool(_NOTHING_ACTIVE.search(against)) or comparator - exposure == {"non"}
        if inactive and not re.search(r"\bplus\b|\+", against):
            comparator -= exposure | {"non"}
        self._shared = _essential(exposure & comparator) - _DOSING
        self._exposure = _essential((exposure - comparator - measured) or (exposure - comparator))
        self._comparator = _essential(comparator - exposure - measured)
        self._doses = exposure - comparator - self._exposure - measured
        self.head_to_head = bool(self._comparator) and not inactive

    def _by_elimination(self, title: str, opening: str, against: str) -> set[Side]:
        if _SEVERAL_ARMS.search(opening):
            return set()
        if self.head_to_head:
            both_named = self._covered(opening, self._comparator) and self._labels["intervention"] != "other"
            return {"treatment", "control"} if both_named else set()
        sides: set[Side] = set()
        if self._covered(_TITLE_SETTING.split(title)[0], self._exposure):
            sides.add("control" if self._turned else "treatment")
        if re.fullmatch(r"(?:the |a )?controls?(?: group| arm)?", against, re.I):
            sides.add("control")
        return sides

    def mentions(self, text: str) -> list[Mention]:
        """In order, and without overlaps."""
        found = [replace(each, side=self._side_of(each)) for each in self._unresolved(text)]
        return [replace(each, side=OPPOSITE[each.side]) for each in found] if self._turned else found

    def _covered(self, text: str, wanted: frozenset[str]) -> bool:
        return covers(
            frozenset(stem for word in words(text, self._abbreviations) for stem in word.stems), wanted
        )

    def _side_of(self, mention: Mention) -> Side:
        return self._labels.get(mention.text.lower(), mention.side) if not mention.fit else mention.side

    def _unresolved(self, text: str) -> list[Mention]:
        found = list(self._named(text))
        found += [
            each for each in self._prefixed(text) if not any(m.start < each.end <= m.end for m in found)
        ]
        labels: list[tuple[re.Pattern[str], Side]] = [
            (_PLACEBO, "other" if self.head_to_head else "control"),
            (_CONTROL, self._labels.get("control", "other")),
            (_INTERVENTION, self._labels.get("intervention", "other")),
            (_COMBINATION, "treatment" if self._shared and not self._comparator else "other"),
            (_MONOTHERAPY, "control" if self._shared and not self._comparator else "other"),
            (_NUMBERED, "other"),
            *(
                (re.compile(rf"(?<![\w+-]){re.escape(name)}(?![\w+])"), side)
                for name, side in self._short_names.items()
            ),
            (_UNKNOWN, "other"),
        ]
        for pattern, side in labels:
            for match in pattern.finditer(text):
                # "Aspirin treatment group" names one arm, not two.
                if not any(each.start - 2 < match.end() and match.start() < each.end + 2 for each in found):
                    found.append(Mention(side, *match.span(), match.group()))
        return sorted(found, key=lambda mention: mention.start)

    def _named(self, text: str) -> Iterator[Mention]:
        for run in self._runs(text):
            start, end = run[0].start, run[-1].end
            stems = frozenset(stem for word in run for stem in word.stems)
            before = text[max(0, start - 24) : start]
            if negation := _NEGATION.search(before):
                start -= len(negation.group())
            side = self._side_named(stems, bool(negation or _DUMMY.search(text, start, end)))
            wanted = (
                self._exposure if side == "treatment" else self._comparator or self._exposure
            ) | self._shared
            grouped = bool(_FRAME_AFTER.match(text, end))
            framed = grouped or bool(
                negation or _FRAME_BEFORE.search(before) or _PEOPLE_AFTER.match(text, end)
            )
            if side and (
                grouped or covers(stems, wanted) or (framed and 2 * len(stems & wanted) >= len(wanted))
            ):
                yield Mention(
                    side, start, end, text[start:end], len(stems & (wanted | self._doses)) or 1, framed
                )

    def _prefixed(self, text: str) -> Iterator[Mention]:
        """As in "unvaccinated" and "nonusers"."""
        for match in _PREFIXED.finditer(text) if not self.head_to_head else ():
            if stem_set(match[1]) <= self._exposure | stem_set("users") and stem_set(match[1]):
                yield Mention("control", *match.span(), match.group(), 1)

    def _runs(self, text: str) -> Iterator[list[Word]]:
        """Stretches such as "aspirin plus placebo" or "high-dose vitamin D"."""
        known = self._exposure | self._comparator | self._shared
        runs: list[list[Word]] = [[]]
        for word in words(text, self._abbreviations):
            if word.stems & (known | self._doses) or _PLACEBO.match(text, word.start):
                gap = text[runs[-1][-1].end : word.start] if runs[-1] else ""
                filler = (
                    len(gap) < 20
                    and stem_set(gap)
                    and stem_set(gap) <= _FILLERS - stem_set("group arm versus")
                )
                if not (
                    _JOINS_A_NAME.fullmatch(gap) or (filler and re.fullmatch(r"\W?\w+\W?(?:plus |of )?", gap))
                ):
                    runs.append([])
                runs[-1].append(word)
        return (
            run
            for run in runs
            if any(
                word.stems & known and (len(word.text) > 1 or len(known) == 1) and not word.text.isdigit()
                for word in run
            )
        )

    def _side_named(self, stems: frozenset[str], negated: bool) -> Side | None:
        exposure, comparator = len(stems & self._exposure), len(stems & self._comparator)
        if negated:
            return "other" if self.head_to_head and not comparator else "control"
        if exposure and exposure * len(self._comparator) >= comparator * len(self._exposure):
            return "treatment"
        if comparator or not self._comparator:
            return "control"
        return None if self._exposure else "treatment"

    def _learn(self, sentences: Sequence[str]) -> None:
        """Work out what the paper's labels stand for, from where it introduces them."""
        tested: list[Side] = []
        for n, text in enumerate(sentences):
            found = self._unresolved(text)
            for mention in (each for each in found if each.fit):
                if (n == 0 or _STATES_THE_TEST.search(text)) and not _BACKGROUND.search(
                    text[: mention.start]
                ):
                    tested.append(mention.side)
                if short := _SHORT_NAME.match(text, mention.end):
                    self._short_names.setdefault(short[1], mention.side)
                self.in_both |= self._is_background(mention, text)
            self.controlled |= any(
                each.side == "control" or _CONTROL.match(text, each.start) for each in found
            )
            for left, right in pairwise(found):
                self._learn_label(left, right, text[left.end : right.start])
        # Failing that, the arm that a paper names first is its intervention.
        usual = "treatment" in (tested[:1] if self.head_to_head else tested)
        side = self._labels.get("intervention") or OPPOSITE[self._labels.get("control", "other")]
        self._labels.setdefault("intervention", "treatment" if side == "other" and usual else side)
        self._labels.setdefault(
            "control", OPPOSITE[self._labels["intervention"]] if self.head_to_head else "control"
        )

    def _learn_label(self, left: Mention, right: Mention, between: str) -> None:
        for label, name, pattern in ((left, right, _LABEL_THEN_NAME), (right, left, _NAME_THEN_LABEL)):
            is_name = name.fit or _PLACEBO.match(name.text)
            if is_name and not label.fit and not _PLACEBO.match(label.text) and pattern.fullmatch(between):
                key = label.text.lower()
                key = "control" if _CONTROL.match(key) else key
                key = "intervention" if _INTERVENTION.match(f"{key} group") else key
                self._labels.setdefault(key, name.side)

    def _is_background(self, mention: Mention, text: str) -> bool:
        """As in "aspirin plus placebo" or "aspirin alone", when the hypothesis is about aspirin."""
        has_exposure = terms(mention.text, self._abbreviations) >= self._exposure > frozenset()
        with_placebo = _DUMMY.search(mention.text) and re.search(r"plus|\+", mention.text)
        alone = (
            _ALONE.match(text, mention.end) and not self._given_alone and not _NEGATION.search(mention.text)
        )
        return has_exposure and not self.head_to_head and bool(with_placebo or alone)
