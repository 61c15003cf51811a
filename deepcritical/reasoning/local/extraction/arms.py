"""Find where a sentence names the hypothesis's exposure, its comparator, or some other arm."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from deepcritical.models import Protocol
from deepcritical.reasoning.local.extraction import labels
from deepcritical.reasoning.local.extraction.labels import OPPOSITE, Mention, Side
from deepcritical.reasoning.local.extraction.passages import plain
from deepcritical.reasoning.local.extraction.quantities import PEOPLE
from deepcritical.reasoning.local.extraction.terms import Word, covers, stem_set, terms, words

_FILLERS = stem_set(
    """group arm therapy treatment treated intervention patients use using based plus alone only dose mg
    kg g day daily week program programme regimen supplementation supplement administration
    exposure versus either combination combined conjunction following"""
)
_DOSING = stem_set(
    """oral intravenous iv topical subcutaneous intramuscular infusion injection tablet capsule single
    once twice given administered ml mcg μg µg iu h d per month routine adjuvant prophylactic
    prophylaxis drug device"""
)

# The words in and around a name that is made of the protocol's own terms.
_JOINS_A_NAME = re.compile(r"[\s‐‑–\-/+]{1,3}(?:(?:plus|of)[ -])?")
_ADDED_TO = re.compile(r" (?:(?:in (?:combination|conjunction) |combined |together )?with|followed by) ")
_ONE_WORD = re.compile(r"\W?\w{1,18}\W?(?:plus |of )?")
_ENDS_A_NAME = stem_set("group arm versus following")
_AND = re.compile(r",? and |, ")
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
    rf"(?:[ -]\w+)?[ -]{labels.GROUP}|[ -](?:recipients|treated|users|alone)| ?[(\[](?:n ?=|{labels.GROUP})"
    r"|(?: \([^()]*\))? (?:and|vs\.?|versus) (?:the )?[\w-]+(?: \([^()]*\))? (?:groups|arms)\b",
    re.I,
)
_PEOPLE_AFTER = re.compile(rf" {PEOPLE}", re.I)
_PREFIXED = re.compile(r"\b(?:un|non-?|never[- ])([a-z]{4,})", re.I)
_ASIDE = re.compile(r" \([^()]*\)")
_ALONE = re.compile(r"[ -](?:alone|only|monotherapy)\b", re.I)
# "Whole-breast irradiation (WBI, n = 20)".
_SHORT_NAME = re.compile(
    r"(?: (?!(?:with|or|and|versus|vs|plus|to|in|for|of|on)\b)[\w-]++){0,2}? ?[(\[](?:n ?= ?\d+[,;] )?"
    rf"(?!a?[HOR]R\b|CI\b|SD\b)([a-z]?[A-Z][\w+-]{{0,11}})(?=[)\];,]| {labels.GROUP})"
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
        self._turned = bool(
            labels.NOTHING_ACTIVE.match(active) and against and not labels.NOTHING_ACTIVE.search(against)
        )
        if self._turned:  # As in "placebo against aspirin".
            active, against = against, active
        self._choose_terms(active, against, protocol.outcome)
        self._given_alone = bool(_ALONE.search(active))
        self._labels: dict[str, Side] = {}
        self._short_names: dict[str, Side] = {}
        self._own_names: list[tuple[re.Pattern[str], Side]] = []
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
        self._learn_own_names(opening)
        self.is_the_only_comparison = (
            "treatment" in self.by_elimination and self.controlled and "random" in opening.lower()
        )

    def _choose_terms(self, active: str, against: str, outcome: str) -> None:
        """The stems that belong to one side alone, and those that both share."""
        measured = terms(outcome, self._abbreviations)
        exposure = terms(active, self._abbreviations) - _FILLERS
        comparator = terms(labels.NOTHING_ACTIVE.sub(" ", against), self._abbreviations) - _FILLERS
        inactive = bool(labels.NOTHING_ACTIVE.search(against)) or comparator - exposure == {"non"}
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
        if self._has_exposure(_TITLE_SETTING.split(title)[0]):
            sides.add("control" if self._turned else "treatment")
        if re.fullmatch(r"(?:the |a )?controls?(?: group| arm)?", against, re.I):
            sides.add("control")
        return sides

    def _learn_own_names(self, opening: str) -> None:
        """Such as "control group (CG)", or "heparin" where others were assigned to "no heparin"."""
        for short, long in self._abbreviations.items():
            for pattern, label in ((labels.CONTROL, "control"), (labels.INTERVENTION, "intervention")):
                if pattern.match(long) and re.fullmatch(rf"\w+ {labels.GROUP}", long):
                    self._short_names.setdefault(short, self._labels[label])
        untreated = labels.UNTREATED.search(opening)
        is_the_exposure = "treatment" in self.by_elimination and not (self.head_to_head or self._turned)
        if (
            untreated
            and is_the_exposure
            and stem_set(untreated[1]) - _FILLERS - stem_set("further additional")
        ):
            name = re.escape(untreated[1])
            self._own_names = [
                (re.compile(rf"\bno[- ]{name}\b", re.I), "control"),
                (re.compile(rf"(?<![\w-]){name}\b", re.I), "treatment"),
            ]

    def mentions(self, text: str) -> list[Mention]:
        """In order, and without overlaps."""
        found = [replace(each, side=self._side_of(each)) for each in self._unresolved(text)]
        return [replace(each, side=OPPOSITE[each.side]) for each in found] if self._turned else found

    def _covered(self, text: str, wanted: frozenset[str]) -> bool:
        return covers(
            frozenset(stem for word in words(text, self._abbreviations) for stem in word.stems), wanted
        )

    def _has_exposure(self, text: str) -> bool:
        return self._covered(text, self._exposure)

    def _side_of(self, mention: Mention) -> Side:
        return self._labels.get(mention.text.lower(), mention.side) if not mention.fit else mention.side

    def _unresolved(self, text: str) -> list[Mention]:
        found = [*self._named(text), *labels.numbered_pairs(text)]
        found += [
            each for each in self._prefixed(text) if not any(m.start < each.end <= m.end for m in found)
        ]
        patterns: list[tuple[re.Pattern[str], Side]] = [
            (labels.PLACEBO, "other" if self.head_to_head else "control"),
            (labels.CONTROL, self._labels.get("control", "other")),
            (labels.INTERVENTION, self._labels.get("intervention", "other")),
            (labels.COMBINATION, "treatment" if self._shared and not self._comparator else "other"),
            (labels.MONOTHERAPY, "control" if self._shared and not self._comparator else "other"),
            (labels.NUMBERED, "other"),
            *(
                (re.compile(rf"(?<![\w+-]){re.escape(name)}(?![\w+])"), side)
                for name, side in self._short_names.items()
            ),
            *self._own_names,
            (labels.UNKNOWN, "other"),
        ]
        for pattern, side in patterns:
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
            side = self._side_named(stems, bool(negation or labels.DUMMY.search(text, start, end)))
            if not negation:
                side = self._short_names.get(text[start:end], side)
            own = self._exposure if side == "treatment" else self._comparator or self._exposure
            wanted = own | self._shared
            grouped = bool(_FRAME_AFTER.match(text, end))
            framed = grouped or bool(
                negation or _FRAME_BEFORE.search(before) or _PEOPLE_AFTER.match(text, end)
            )
            if side and (
                grouped
                or covers(stems, wanted)
                or stems >= own > frozenset()
                or (framed and 2 * len(stems & wanted) >= len(wanted))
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
            if word.stems & (known | self._doses) or labels.PLACEBO.match(text, word.start):
                if runs[-1] and not self._joins(runs[-1][-1], word, text):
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

    def _joins(self, left: Word, right: Word, text: str) -> bool:
        """Whether two of the protocol's words are parts of one name."""
        gap = text[left.end : right.start]
        if _ADDED_TO.fullmatch(gap):
            return bool(left.stems & self._exposure and right.stems & (self._exposure | self._shared))
        if _AND.fullmatch(gap):
            return any(
                left.stems & own and right.stems & own - left.stems
                for own in (self._exposure, self._comparator)
            )
        filler = _ONE_WORD.fullmatch(gap) and frozenset() < stem_set(gap) <= _FILLERS - _ENDS_A_NAME
        return bool(filler or _JOINS_A_NAME.fullmatch(gap))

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
                short = _SHORT_NAME.match(text, mention.end)
                if short and not stem_set(short[1]) & (self._exposure | self._comparator):
                    self._short_names.setdefault(short[1], mention.side)
                self.in_both |= self._is_background(mention, text)
            self.controlled |= any(
                each.side == "control" or labels.CONTROL.match(text, each.start) for each in found
            )
            for label, side in labels.defined(text, found):
                self._labels.setdefault(label, side)
            for label, side in labels.described(text, found, self._has_exposure):
                if side != "control" or not self.head_to_head or self._covered(text, self._comparator):
                    self._labels.setdefault(label, side)
        # Failing that, the arm that a paper names first is its intervention.
        usual = "treatment" in (tested[:1] if self.head_to_head else tested)
        side = self._labels.get("intervention") or OPPOSITE[self._labels.get("control", "other")]
        self._labels.setdefault("intervention", "treatment" if side == "other" and usual else side)
        self._labels.setdefault(
            "control", OPPOSITE[self._labels["intervention"]] if self.head_to_head else "control"
        )

    def _is_background(self, mention: Mention, text: str) -> bool:
        """As in "aspirin plus placebo" or "aspirin alone", when the hypothesis is about aspirin."""
        has_exposure = terms(mention.text, self._abbreviations) >= self._exposure > frozenset()
        with_placebo = labels.DUMMY.search(mention.text) and re.search(r"plus|\+", mention.text)
        alone = (
            _ALONE.match(text, mention.end) and not self._given_alone and not _NEGATION.search(mention.text)
        )
        return has_exposure and not self.head_to_head and bool(with_placebo or alone)
