"""Find numbers as journals print them: "0·83", ".83", "1 234", "12,5%", "−0.4", "twelve", "none"."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

DASHES = r"\-‐‑‒–—−－"
"""For use inside a character class."""
_THIN_SPACES = "\u00a0\u2005-\u200a\u202f"
_POINTS = ".·∙⋅•‧"

_UNITS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = [
    "ten",
    "eleven",
    "twelve",
    *(f"{n}teen" for n in ("thir", "four", "fif", "six", "seven", "eigh", "nine")),
]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_WORD_VALUES = {word: n for n, word in enumerate([*_UNITS, *_TEENS], 1)} | {
    word: 10 * n for n, word in enumerate(_TENS, 2)
}
_GAP = rf"[\s{DASHES}]"
_UNIT = f"(?:{'|'.join(_UNITS)})"
_UNDER_100 = rf"(?:(?:{'|'.join(_TENS)})(?:{_GAP}{_UNIT})?|{'|'.join(_TEENS)}|{_UNIT})\b"
_UNDER_1000 = rf"(?:{_UNDER_100}{_GAP}hundred(?:(?: and)?{_GAP}{_UNDER_100})?|{_UNDER_100})"
_IN_WORDS = rf"{_UNDER_1000}(?: thousand(?:(?:,| and)? {_UNDER_1000})?)?|zero|none|no(?!\.)"

_NUMERAL = re.compile(
    rf"""
    \b(?=[efnostzEFNOSTZ])(?P<words>(?i-x:{_IN_WORDS}))\b
    | (?<!\d)(?:
        (?P<whole>
            [1-9]\d{{0,2}}(?:,\d{{3}}){{1,4}}(?!\d)                        # 1,234
          | [1-9]\d{{0,2}}(?:[ {_THIN_SPACES}]\d{{3}}){{1,4}}(?!\d|,\d{{3}})  # 1 234
          | \d++)
        (?:(?P<point>[ ]?[{_POINTS}][ ]?|,)(?P<fraction>\d++)(?![{_POINTS}]\d))?
      | (?<![\w)\]%.])[.·](?P<bare>\d++)                                   # .83
    )""",
    re.VERBOSE,
)
_DIGITS = re.compile(r"\d+")
_CLEAR_DECIMAL_COMMA = re.compile(r"(?<![\d.,·])(?:0,\d++|\d++,\d\d?(?= ?%))(?![.·]\d)")
_ENDS_A_STATISTIC = re.compile(rf" ?(?:[);,\]{DASHES}]|to\b|\(9\d)")
_START_OF_A_NAME = re.compile(rf"(?<![^\W\d_])(?!(?:vs|of|to|and|CI)(?![^\W\d_]))[^\W\d_]++[{DASHES}]?$")
_DASH = re.compile(rf"(?P<before>\S?)(?P<gap>\s*)(?P<dash>[{DASHES}])(?P<space>\s?)$")
_BEFORE_A_SIGN = re.compile(r"(?:[=(\[,;|]|\bto|\bvs\.?|\band)\s*\S\s$")
_LOOK_BACK = 12
_MOST_DIGITS = 18


@dataclass(frozen=True)
class Numeral:
    value: float
    start: int
    end: int
    decimals: int = 0
    """How many digits follow the decimal point, which says how it was rounded."""


def find(text: str) -> list[Numeral]:
    """Every number in the text, in order, each in its likeliest reading."""
    return list(_likeliest(text))


@lru_cache(maxsize=8)  # A sentence is read for its figures, and then again for its times.
def _likeliest(text: str) -> tuple[Numeral, ...]:
    return tuple(numeral for likeliest, _ in _readings(text) for numeral in likeliest)


def locate(text: str, value: float) -> list[Numeral]:
    """Where the text prints this value. "Day 28 150 patients" prints 28, 150 and 28150."""
    readings = list(_readings(text))
    likeliest = [numeral for first, _ in readings for numeral in first]
    possible = [numeral for _, others in readings for numeral in others]
    return [each for each in likeliest + possible if math.isclose(each.value, value, rel_tol=1e-12)]


def prints(text: str, value: float) -> bool:
    """Whether the text prints this value as a number of its own: "0.83" prints neither 83 nor 0.8."""
    return bool(locate(text, value))


def _readings(text: str) -> Iterator[tuple[list[Numeral], list[Numeral]]]:
    """For each run of digits or number words, the likeliest numbers in it and any other possible ones."""
    decimal_commas = bool(_CLEAR_DECIMAL_COMMA.search(text))
    previous = None
    for match in _NUMERAL.finditer(text):
        if match["words"]:
            yield [Numeral(_from_words(match["words"]), *match.span())], []
        elif len(match.group()) <= _MOST_DIGITS and not _ends_a_name(match):
            likeliest, others = _unsigned(match, decimal_commas)
            signed = _signed(text, likeliest[0], previous)
            others = [
                _signed(text, each, previous)[0] if each.start == match.start() else each for each in others
            ]
            yield [signed[0], *likeliest[1:]], [*signed[1:], *others]
            previous = likeliest[-1] if likeliest[1:] else signed[0]


def _from_words(words: str) -> int:
    total = 0
    for word in re.findall(r"\w+", words.lower()):
        if word == "hundred":
            total += total % 1000 * 99
        elif word == "thousand":
            total *= 1000
        else:
            total += _WORD_VALUES.get(word, 0)
    return total


def _ends_a_name(match: re.Match[str]) -> bool:
    """As in "CD4" and "COVID-19". A decimal that has lost its space, as in "HR0.83", is still a number."""
    before = match.string[max(0, match.start() - _LOOK_BACK) : match.start()]
    return not match["fraction"] and bool(_START_OF_A_NAME.search(before))


def _unsigned(match: re.Match[str], decimal_commas: bool) -> tuple[list[Numeral], list[Numeral]]:
    whole, point, fraction = (
        match["whole"] or "0",
        match["point"] or "",
        match["fraction"] or match["bare"] or "",
    )
    digits = "".join(_DIGITS.findall(whole))
    joined = [Numeral(float(f"{digits}.{fraction}"), *match.span(), len(fraction))]
    apart = [Numeral(int(run.group()), *run.span()) for run in _DIGITS.finditer(match.string, *match.span())]
    if point == ",":
        if _CLEAR_DECIMAL_COMMA.match(match.string, match.start()):
            return joined, []
        return (joined, apart) if decimal_commas else (apart, joined)
    if " " in point and "." in point and whole != "0":
        # "HR 1. 23 (95% CI" has a stray space; "at week 1. 23 women" has a full stop.
        return (joined, apart) if _ENDS_A_STATISTIC.match(match.string, match.end()) else (apart, joined)
    return joined, (apart if " " in whole and not fraction else [])


def _signed(text: str, numeral: Numeral, previous: Numeral | None) -> list[Numeral]:
    """The number with its sign, likeliest first. A dash before it is a minus, or joins a range."""
    before = text[max(0, numeral.start - _LOOK_BACK) : numeral.start]
    dash = _DASH.search(before)
    if not dash or before.endswith(("+/-", "+/- ", "+/−", "+/− ")):
        return [numeral]
    start = numeral.start - len(before) + dash.start("dash")
    negative = replace(numeral, value=-numeral.value, start=start)
    if dash["before"] == "-" and not dash["gap"]:
        # Markdown writes an en dash as "--", so "0.8--1.7" is a range, and "-0.9--0.1" may end below zero.
        return [negative, numeral] if previous and previous.value < negative.value else [numeral]
    if previous and (dash["before"].isdigit() or dash["before"] == "%"):
        if not dash["gap"] or dash["space"]:
            return [numeral]
        return [numeral, negative] if 0 <= previous.value < numeral.value else [negative, numeral]
    if dash["space"] and dash["dash"] != "−" and not _BEFORE_A_SIGN.search(before):
        return [numeral]
    if (
        dash["before"].isalpha()
        and not dash["gap"]
        and not before[: dash.start("dash")].endswith(("CI", "to", "MD"))
    ):
        return [numeral, negative]
    return [negative]
