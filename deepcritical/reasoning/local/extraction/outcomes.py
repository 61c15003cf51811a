"""Decide whether some words name the hypothesis's outcome, which way round, and at what time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from deepcritical.models import Protocol
from deepcritical.nlp import numerals
from deepcritical.reasoning.local.extraction.contrasts import FRAME
from deepcritical.reasoning.local.extraction.terms import Word, covers, stem_set, terms, words

_DEATH = "death"
_SYNONYMS = {
    stem: next(iter(stem_set(group.split()[0])))
    for group in (
        "death mortality died die dying dead fatality survival survived survivor alive",
        "bleeding bled haemorrhage",
        "recurrence recurred relapse",
        "recovery recovered",
        "favourable good",
        "response responded responder",
        "hospitalisation hospitalised",
        "pregnancy pregnant",
        "duration length",
        "abstinence abstinent cessation quit",
    )
    for stem in stem_set(group)
}
_GENERIC = stem_set(
    """risk rate incidence prevalence occurrence frequency odds likelihood chance probability proportion
    percentage number score level scale index symptom severity intensity mean average total
    overall cause cumulative outcome endpoint end point primary secondary patient participant
    event case development need free freedom estimate crude new incident least one episode hour
    day week month year final measure"""
)
_ORDINARY = (
    FRAME
    | _GENERIC
    | stem_set(
        """multivariable multivariate model regression cox analysis intention current hospital follow up
    meier achieve remain require prevent improve lowest better came fell rose took tend appear
    seem reduction benefit affect alter influence effect predict association use user evidence"""
    )
)
# A "disease-free survival event" is a relapse or a death.
_SURVIVAL = re.compile(r"\b(?:surviv(?!ors of)\w+|alive|free(?:dom)?)\b(?!(?: survival)? events?\b)", re.I)
_ABSENCE = re.compile(
    r"\b(?:without|absence of|avoid\w*|did not|(?:was|were|had) not|had no|failed to) (?:\w+ ){0,2}$|\bno $",
    re.I,
)
_NARROWER = re.compile(
    r"\b(?:severe|serious|major|minor|mild|moderate|(?:non-?)?fatal|grades?|related|specific|distant"
    r"|local|early|late"
    r"|recurrent|persistent|free)\b",
    re.I,
)
_CAUSE = re.compile(
    r" (?:from|due to|caused by|attribut\w+ to|related to|of|after|because of|with) (?!any\b|all\b|\d)", re.I
)
_COMPOSITE = re.compile(r"\b(?:composite|combined (?:end ?point|outcome|incidence|rate|risk))\b", re.I)
# The partner in "death or stroke", on either side.
_JOINED_AFTER = re.compile(
    r"(?: \w+)?(?: \([A-Z]+\))?(?:,? (?:or|and/or|and) |/|, )(?:the |an? )?([^\W\d][\w-]*)", re.I
)
_JOINED_BEFORE = re.compile(r"([^\W\d][\w-]*)(?:,? (?:or|and/or|and) |/)(?:[\w-]+ )?$", re.I)
_CAUSE_OF_SOMETHING = re.compile(r"\b(?:because of|due to|owing to) (?:[\w-]+ ){0,3}$", re.I)
_AT_LEAST = stem_set("more higher greater worse better less")
_SETS_THE_SCENE = re.compile(
    r"\b(?:after|during|before|following|end of|despite|regardless of|(?:adjust|controll)\w+ for) (?:the )?$",
    re.I,
)
_RELIEF = re.compile(
    r"\b(?:recover(?:y|ed)|remi(?:ssion|tted)|resol(?:ved|ution)|relie(?:f|ved)|cured?|heal(?:ed|ing)"
    r"|no longer|disappear\w+)\b",
    re.I,
)
_OWN_SHORT_FORM = re.compile(r"([^(),]+?) \((\d?[A-Z]\w*[A-Z])\)")
# Stroke trials say "favourable outcome" and "good functional outcome" alike.
_KIND_OF_OUTCOME = re.compile(r"(?<=\w )(?:functional|clinical|neurologic(?:al)?) (?=outcome)", re.I)
_DIED_OF = re.compile(r"\b(?:died|deaths?|mortality) (?:from|of|due to) (?!any\b|all\b)", re.I)
_ANY_CAUSE = re.compile(r"\b(?:any|all)[- ]cause", re.I)
_VERB_LIKE = re.compile(r"\w+(?:ed|ly|ing)|\d.*", re.I)

_DAYS = {"min": 1 / 1440, "h": 1 / 24, "d": 1.0, "w": 7.0, "mo": 30.4, "y": 365.25}
_UNIT_AFTER = re.compile(
    r"(?:st|nd|rd|th)?[\s‐‑–-]?(?:postoperative )?(min(?:ute)?s?|h(?:ou)?rs?|h|days?|d|w(?:ee)?ks?"
    r"|mo(?:nth)?s?|y(?:ea)?rs?|y)\b",
    re.I,
)
_UNIT_BEFORE = re.compile(r"\b(day|week|month|year)s?[ -]$", re.I)
_AT = re.compile(
    r"(?:\b(?:at|by|after|within|through|over|during|to|first|until|follow-up of|and)|^) ?(?:the )?$", re.I
)
_NOT_A_TIME = re.compile(r" (?:old|of age|course|regimen|group|arm)|-old", re.I)
_TIME_TOLERANCE = 0.15


@dataclass(frozen=True)
class Time:
    days: float
    text: str
    start: int

    def agrees_with(self, other: "Time") -> bool:
        """Day 28, day 29, four weeks and one month are one time point."""
        return abs(self.days - other.days) <= _TIME_TOLERANCE * max(self.days, other.days)


def times(text: str) -> list[Time]:
    """Each "28-day", "day 28" or "at 6 months". A duration that is itself a result is none."""
    found = []
    for number in numerals.find(text):
        before = text[max(0, number.start - 20) : number.start]
        if unit := _UNIT_BEFORE.search(before):
            start, end = number.start - len(unit.group()), number.end
        elif (unit := _UNIT_AFTER.match(text, number.end)) and (
            _AT.search(before) or unit.group()[0] in "‐‑–-"
        ):
            start, end = number.start, unit.end()
        else:
            continue
        if not _NOT_A_TIME.match(text, end):
            days = next(days for prefix, days in _DAYS.items() if unit[1].lower().startswith(prefix))
            found.append(Time(number.value * days, text[start:end], start))
    return found


@dataclass(frozen=True)
class Naming:
    """How a paper words the outcome."""

    text: str
    fit: float
    """From 0 to 1. Less than 1 where words are missing or added."""
    absent: bool
    """It counts those who were spared the event: survivors, or the relapse-free."""
    doubt: str = ""


class Outcome:
    def __init__(self, protocol: Protocol, abbreviations: Mapping[str, str]) -> None:
        name = protocol.outcome
        if own := _OWN_SHORT_FORM.fullmatch(name):
            name, abbreviations = own[1], {**abbreviations, own[2]: own[1]}
        self._abbreviations = abbreviations
        self.time = next(iter(times(protocol.time_point) + times(protocol.outcome)), None)
        name = _KIND_OF_OUTCOME.sub("", name)
        for time in times(name):
            name = name.replace(time.text, " ")
        self.name = self._spelled_out(name)
        stems = _canonical(terms(name, abbreviations))
        self._length = len(name.split())
        self._terms = (stems - _GENERIC) or stems
        self.is_death = self._terms == {_DEATH}
        self._expected = stems | terms(f"{protocol.population} {protocol.exposure}", abbreviations)
        self.absent = bool(_SURVIVAL.search(self.name) or re.match(r"no |without |absence ", self.name, re.I))
        self.is_a_time = bool(re.search(r"\b(?:time|duration|length)\b", self.name, re.I))

    def naming(self, text: str, *, hazard: bool = False) -> Naming | None:
        """None if the text does not name the outcome. A hazard is about time without saying so."""
        found = words(text, self._abbreviations)
        hits = [n for n, word in enumerate(found) if _canonical(word.stems) & self._terms]
        stems = frozenset(stem for n in hits for stem in _canonical(found[n].stems))
        if not hits or not covers(stems | {"time"} if hazard else stems, self._terms):
            return None
        first, last = self._tightest(found, hits, stems & self._terms)
        if last - first > 2 * len(self._terms) + self._length:
            return None
        start, end = found[first].start, found[last].end
        if _SETS_THE_SCENE.search(text[max(0, start - 40) : start]):
            return None
        phrase = self._spelled_out(text[start:end])
        before = [word for word in found[max(0, first - 1) : first] if word.end >= start - 1]
        after = [word for word in found[last + 1 : last + 2] if word.start <= end + 1]
        added = [word for word in before + after if self._is_unexpected(word)]
        wide = self._spelled_out(
            text[min([start, *(w.start for w in before)]) : max([end, *(w.end for w in after)])]
        )
        absent = bool(
            _SURVIVAL.search(wide) or text[:start].endswith(("free of ", "free from ", "freedom from "))
        )
        own = text[min([start, *(w.start for w in added)]) : max([end, *(w.end for w in added)])]
        return Naming(
            text=" ".join(own.split()),
            fit=len(stems & self._terms) / len(self._terms) - 0.2 * bool(added),
            absent=absent != bool(_ABSENCE.search(text[max(0, start - 40) : start])),
            doubt=self._composite(text, start, end)
            or self._relief(text)
            or self._cause_of_death(text, start, end)
            or self._narrower(phrase, wide, added, after, text[end:]),
        )

    def has_strangers(self, text: str) -> bool:
        """Whether the text names anything besides the outcome, the population and the exposure."""
        return any(self._is_unexpected(word) for word in words(text, self._abbreviations))

    def _tightest(self, found: list[Word], hits: list[int], stems: frozenset[str]) -> tuple[int, int]:
        """The shortest stretch of words that holds all these stems."""
        stretches = []
        for at, first in enumerate(hits):
            seen: frozenset[str] = frozenset()
            for last in hits[at:]:
                seen |= _canonical(found[last].stems)
                if seen >= stems:
                    stretches.append((first, last))
                    break
        return min(stretches, key=lambda stretch: stretch[1] - stretch[0])

    def _spelled_out(self, text: str) -> str:
        return re.sub(r"\w+", lambda word: self._abbreviations.get(word.group(), word.group()), text)

    def _is_unexpected(self, word: Word) -> bool:
        stems = _canonical(terms(word.text, self._abbreviations))
        return bool(stems - _ORDINARY - self._expected) and not _VERB_LIKE.fullmatch(word.text)

    def _composite(self, text: str, start: int, end: int) -> str:
        joined = [_JOINED_AFTER.match(text, end), _JOINED_BEFORE.search(text[max(0, start - 60) : start])]
        partners = [word for match in joined if match for word in words(match[1], self._abbreviations)]
        listed = any(
            self._is_unexpected(word) or _canonical(word.stems) - self._terms == {_DEATH} for word in partners
        )
        alternative = any(match and re.search(r"\bor\b", match.group()) for match in joined) and any(
            _canonical(word.stems) - self._expected - _GENERIC - _AT_LEAST for word in partners
        )
        if _CAUSE_OF_SOMETHING.search(text[max(0, start - 40) : start]) and not _CAUSE_OF_SOMETHING.search(
            self.name
        ):
            return "they count only those in whom the outcome led to something else"
        if listed or alternative or (_COMPOSITE.search(text) and not _COMPOSITE.search(self.name)):
            return "the outcome is one of several that are reported together"
        return ""

    def _relief(self, text: str) -> str:
        other = _RELIEF.search(text) and not _RELIEF.search(self.name)
        return "they are about getting better, which is another outcome" if other else ""

    def _cause_of_death(self, text: str, start: int, end: int) -> str:
        """Dying of a disease is neither getting it nor dying of any cause."""
        for match in _DIED_OF.finditer(text, 0, end):
            of_the_outcome = _DEATH not in self._terms and match.end() == start
            if of_the_outcome or _ANY_CAUSE.search(self.name):
                return "they count deaths from one cause"
        return ""

    def _narrower(self, phrase: str, wide: str, added: list[Word], after: list[Word], rest: str) -> str:
        qualifiers = {word.lower() for word in _NARROWER.findall(wide)} - set(
            re.findall(r"\w+", self.name.lower())
        )

        inside = _canonical(terms(phrase, {})) - self._expected - _ORDINARY
        if (
            qualifiers - (set() if _DEATH in self._terms else {"free"})
            or (self.is_death and (added or inside or self._has_cause(rest)))
            or any(word in added for word in after)
            or (rest.startswith("-free survival") and _DEATH not in self._terms)
        ):
            return "they are for a narrower or different outcome"
        return ""

    def _has_cause(self, rest: str) -> bool:
        cause = _CAUSE.match(rest)
        following = words(rest[cause.end() : cause.end() + 30], self._abbreviations)[:1] if cause else []
        return any(self._is_unexpected(word) for word in following)


def _canonical(stems: frozenset[str]) -> frozenset[str]:
    return frozenset(_SYNONYMS.get(stem, stem) for stem in stems)
