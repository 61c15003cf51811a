"""Recognise the statistics in a sentence or a table cell: counts, means, estimates and P values.

The patterns run over a masked copy of the text, in which each number, however it is printed, is "¤"
padded with "~" to its own length, and all brackets are round. In a pattern, <name> stands for a number.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from deepcritical.models import Measure
from deepcritical.nlp import numerals
from deepcritical.nlp.numerals import Numeral

Kind = Literal["count", "mean", "estimate", "size", "p", "value", "aside"]
"""A value is a percentage, a rate or a median: never pooled, but it shows which arm was higher."""

PEOPLE = (
    r"(?:patients?|participants?|subjects?|wom[ae]n|m[ae]n|child(?:ren)?|infants?|neonates?|newborns?|babies"
    r"|adults?|adolescents?|people|persons?|individuals?|mothers?|volunteers?|students?|cases?|pts"
    r"|recipients?)"
)

_PLAIN = str.maketrans("[]{}*‒–—−＝", "()() ----=")


def _pattern(template: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"(?<!\?P)<(\w+)>", r"(?P<\1>¤~*+)", template), re.IGNORECASE)


_NUMBER = "¤~*+"
_WORD = r"(?!(?:vs|versus|and|compared|than|or|to)\b)[^\W\d][\w-]{0,30}+"
_UNIT = r"(?: ?(?!(?:vs|versus|and|to|in|at|for|with)\b)[a-zµμ°%][\w/%²·]{0,14}+(?: Hg)?)?"
_PERCENT = r"<percent> ?(?:%|per ?cent\b)"
_OUT_OF = r"(?: ?/ ?| (?:out of|of|from) (?:the )?)"
_CI = r"(?:CIs?|CrI|C\.I\.|CL|(?:confidence|credible) (?:intervals?|limits?))(?: ?\(CIs?\))?"
_LIMITS = r"\(? ?<lower> ?%? ?(?:to|and|-{1,2}|[,;~]) ?\+?<upper> ?%?"

_LEVEL = _pattern(rf"<level> ?(?:%|per ?cent)[ -]?{_CI}|\bCI ?<level_after> ?%(?! ?(?:to|-))")
_INTERVALS = [
    # 0.83; 95% CI, 0.75 to 0.93
    _pattern(
        rf"(?:<estimate>(?P<unit>{_UNIT})[ ,;:(]{{1,4}}(?:with an? )?(?:[\w¤~]{{1,3}}-sided )?)?"
        rf"(?:{_NUMBER} ?(?:%|per ?cent)[ -]?{_CI}|\b{_CI}(?: ?{_NUMBER} ?%(?! ?(?:to|-)))?)"
        rf"[ ,:=]{{0,3}}(?:of |from )?{_LIMITS}"
    ),
    # 0.83 (0.75-0.93), or 0.83, 0.75-0.93
    _pattern(rf"<estimate>(?P<unit>{_UNIT}) ?(?:\((?:IQR|range)?[ ,:]{{0,2}}|[,;] ){_LIMITS}(?= ?[),;(]|$)"),
]
_MEASURES: dict[Measure, str] = {
    "HR": r"hazards? ratios?|relative hazard|(?-i:\b(?:a|[aA]dj)?HRs?\b)",
    "OR": r"odds ratios?|(?-i:\b(?:[aA]|[aA]dj)?ORs?\b)",
    "IRR": r"(?:inciden(?:ce|t) (?:density )?|rate )+ratios?(?: \(RR\))?|(?-i:\ba?IRRs?\b)",
    "RR": r"risk ratios?|relative (?:risks?|rates?)(?! reduction)|(?-i:\b(?:[aA]|[aA]dj)?RRs?\b)",
    "SMD": r"standardi[sz]ed mean differences?|\bSMD\b|(?:cohen|hedge)\S{0,3} [dg]\b|(?-i:\b[dg] ?=)",
    "MD": r"(?:mean|group|between-arm|treatment|adjusted) differences?"
    r"|differences? (?:in|of) (?:the )?means|(?-i:\b[aW]?MD\b)",
}
_MEASURE = re.compile("|".join(f"(?P<{name}>{names})" for name, names in _MEASURES.items()), re.IGNORECASE)
_FURTHEST_MEASURE = 110

_FORMS: list[tuple[Kind, re.Pattern[str]]] = [
    ("p", _pattern(r"\bp(?:[ -]?values?)? {0,3}(?P<sign>[=<>≤≥]{1,2}) {0,2}<p>")),
    ("aside", _LEVEL),
    ("aside", _pattern(rf"\b(?:SEM?|IQR|range|standard error)\b[ ,:=]{{0,3}}{_NUMBER}(?: ?- ?{_NUMBER})?")),
    ("aside", _pattern(rf"\({_NUMBER} ?(?:-{{1,2}}|to) ?{_NUMBER}\)")),
    ("mean", _pattern(rf"<mean>{_UNIT} ?\(? ?(?:±|\+ ?/ ?-) ?(?:SD )?<sd>")),
    (
        "mean",
        _pattern(rf"<mean>{_UNIT}[ ,;(]{{1,3}}(?:SD|s\.d\.|standard deviation(?: \(SD\))?)[ ,:=]{{0,3}}<sd>"),
    ),
    # 8% of treated patients (12/150)
    ("count", _pattern(rf"{_PERCENT}(?: {_WORD}){{0,5}} ?[(,;] ?(?:n ?= ?)?<events>{_OUT_OF}<total>")),
    # 12 (8%) of 150
    (
        "count",
        _pattern(rf"<events>(?: {_WORD})? ?\({_PERCENT}\)(?: {_WORD})?{_OUT_OF}<total>(?! ?%)"),
    ),
    # 12 of 150 treated patients (8%)
    (
        "count",
        _pattern(
            rf"(?<![/~¤])(?:\bn ?= ?)?<events>(?:{_OUT_OF}|(?: {_WORD}){{1,3}} (?:out of|among) )<total>"
            rf"(?! ?[%/])(?:(?: {_WORD}){{0,7}} ?[(,;=] ?{_PERCENT}(?! ?\(?{_NUMBER} ?/))?"
        ),
    ),
    # 12 patients (8%)
    (
        "count",
        _pattern(rf"(?:\bn ?= ?)?<events>(?:(?: {_WORD}){{0,5}} ?\(|(?: {_WORD})?[,;] ?){_PERCENT}(?! per )"),
    ),
    # 8% (n = 12)
    ("count", _pattern(rf"{_PERCENT} ?\((?:n ?= ?)?<events>(?: {PEOPLE})?\)")),
    ("value", _pattern(rf"<value>(?: {_WORD}){{0,2}} per {_NUMBER}")),
    ("size", _pattern(r"\bn {0,2}= {0,2}<size>")),
    ("mean", _pattern(rf"<mean>{_UNIT} ?\(<sd>\)(?P<unlabelled>)")),
]
_ALONE = _pattern("<value>")
# What marks a number as a dose, a time, a grade or a threshold.
_LABEL_BEFORE = re.compile(
    r"(?:\b(?:day|week|month|year|hour|grades?|stage|phase|type|cycle|visit|table|fig(?:ure)?\.?|per"
    r"|aged?|score of|least|(?:more|less|greater) than|first|last|the|all|both|these|every)\s|[<>≤≥:/]"
    r"|[<>≤≥] |or = ?|[¤~](?:-| to | or )|(?:grade|day|week|month|stage)s ¤~* and )$",
    re.IGNORECASE,
)
_LABEL_AFTER = re.compile(
    r"[-/:]\S|st\b|nd\b|rd\b|th\b| ?(?:or|to) ¤| or (?:more|less|fewer|higher)"
    rf"|(?:,? (?:and )?{_NUMBER}){{0,4}} ?(?:d|h|hrs?|wks?|mo|min|y|mc?g|g|ml|kg|[cm]m|IU|Gy|[µμ]g"
    r"|(?:day|week|month|year|hour|minute|time|point|dose|cycle|session|group|arm|site|hospital"
    r"|cent(?:er|re)|countrie|lesion)s?)\b",
    re.IGNORECASE,
)
_DATE = re.compile(
    r"\b(?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*[.,]? (?:\d\d?,? )?\d+"
    r"|(?:[Bb]etween|[Ff]rom|[Ii]n|[Ss]ince|(?:19|20)\d\d (?:and|to)) (?:19|20)\d\d)$"
)
_NO_PEOPLE = re.compile(rf"no (?:{PEOPLE}|deaths?|events?)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Quantity:
    kind: Kind
    start: int
    end: int
    parts: dict[str, Numeral]
    measure: Measure | None = None
    note: str = ""
    """A P value's sign, or "unlabelled" for a bracket that may or may not hold a standard deviation."""

    def __getitem__(self, part: str) -> float:
        return self.parts[part].value

    @property
    def magnitude(self) -> float:
        """What compares one arm with another."""
        if "total" in self.parts:
            return 100 * self["events"] / (self["total"] or 1)
        return next(
            self[part] for part in ("percent", "mean", "value", "events", "size") if part in self.parts
        )

    @property
    def is_bare(self) -> bool:
        return self.parts.keys() == {"events"}


class _Mask:
    """The masked text, from which each recognised stretch is struck out so that it is read once."""

    def __init__(self, text: str) -> None:
        self.numbers = {numeral.start: numeral for numeral in numerals.find(text) if _counts(numeral, text)}
        characters = list(text.translate(_PLAIN).replace("¤", " ").replace("~", "-"))
        for numeral in self.numbers.values():
            characters[numeral.start : numeral.end] = "¤".ljust(numeral.end - numeral.start, "~")
        self.whole = self.text = "".join(characters)

    def parts(self, match: re.Match[str]) -> dict[str, Numeral]:
        found = {name: text for name, text in match.groupdict().items() if text and text[0] == "¤"}
        return {name: self.numbers[match.start(name)] for name in found}

    def strike(self, start: int, end: int) -> None:
        self.text = self.text[:start] + "§" * (end - start) + self.text[end:]


def _counts(numeral: Numeral, text: str) -> bool:
    """ "No" is a number in "no patient died", but not in "no difference"."""
    return text[numeral.start : numeral.end].lower() != "no" or bool(_NO_PEOPLE.match(text, numeral.start))


def quantities(text: str) -> list[Quantity]:
    """In order of appearance. Doses, times, grades and other labels are passed over."""
    mask = _Mask(text)
    found = list(_intervals(mask))
    for kind, pattern in _FORMS:
        for match in pattern.finditer(mask.text):
            parts = mask.parts(match)
            if kind != "count" or _is_count(parts, mask):
                note = match.groupdict().get("sign") or (
                    "unlabelled" if "unlabelled" in pattern.groupindex else ""
                )
                found.append(Quantity(kind, *match.span(), parts, note=note))
                mask.strike(*match.span())
    found += _lone_numbers(text, mask)
    return sorted(found, key=lambda quantity: quantity.start)


def _intervals(mask: _Mask) -> Iterator[Quantity]:
    """An interval with no named measure belongs to one arm's rate or median, which is left to be read."""
    for pattern in _INTERVALS:
        for match in pattern.finditer(mask.text):
            parts = mask.parts(match)
            measure = _measure_before(match, mask.text) if "estimate" in parts else None
            if measure is None:
                start = match.end("unit") if "estimate" in parts else match.start()
                mask.strike(start, match.end())
                yield Quantity("aside", start, match.end(), {})
                continue
            levels = [mask.parts(level) for level in _LEVEL.finditer(mask.whole, 0, match.end())]
            if levels:
                (parts["level"],) = levels[-1].values()
            mask.strike(*match.span())
            name = next(name for name in _MEASURES if measure[name])
            yield Quantity("estimate", match.start(), match.end(), parts, name)


def _measure_before(match: re.Match[str], masked: str) -> re.Match[str] | None:
    start = max(match.start() - _FURTHEST_MEASURE, masked.rfind("§", 0, match.start()), 0)
    names = list(_MEASURE.finditer(masked, start, match.start()))
    if not names or "%" in match["unit"]:
        return None
    between = _LEVEL.sub("", masked[names[-1].end() : match.start()])
    crosses_a_figure = any(not _is_label(between, *number.span()) for number in _ALONE.finditer(between))
    return None if crosses_a_figure else names[-1]


def _is_label(masked: str, start: int, end: int) -> bool:
    return bool(_LABEL_BEFORE.search(masked[max(0, start - 16) : start]) or _LABEL_AFTER.match(masked, end))


def _is_count(parts: dict[str, Numeral], mask: _Mask) -> bool:
    events, total = parts["events"], parts.get("total")
    if any(number.decimals or number.value < 0 for number in (events, total) if number):
        return False
    if total:
        return not _LABEL_AFTER.match(mask.whole, total.end) and not mask.whole.endswith(
            ("grade ", "Grade ", "phase ", "stage "), 0, events.start
        )
    return not _is_label(mask.whole, events.start, events.end)


def _lone_numbers(text: str, mask: _Mask) -> Iterator[Quantity]:
    for match in _ALONE.finditer(mask.text):
        number = mask.numbers[match.start()]
        if mask.whole.startswith(("%", " %", " percent", " per cent"), number.end) or number.decimals:
            if not _LABEL_BEFORE.search(mask.whole[max(0, number.start - 16) : number.start]):
                yield Quantity("value", *match.span(), {"value": number})
        elif (
            number.value >= 0
            and not _DATE.search(text[max(0, number.start - 16) : number.end])
            and not _is_label(mask.whole, *match.span())
        ):
            yield Quantity("count", *match.span(), {"events": number})
