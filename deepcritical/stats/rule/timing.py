"""Time points as papers word them, and which of them are comparable."""

import re
from functools import lru_cache

_DAYS = {"h": 1 / 24, "d": 1.0, "w": 7.0, "m": 30.4, "y": 365.25}
_WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_NUMBER = rf"(\d{{1,4}}(?:[.·]\d{{1,2}})?|{'|'.join(_WORDS)})"
_UNIT = r"(hours?|hrs?|h|days?|d|weeks?|wks?|months?|mos?|years?|yrs?|y)"
_FORMS = re.compile(rf"\b{_NUMBER}[\s\-‐‑–]{{0,3}}{_UNIT}\b|\b{_UNIT}[\s\-]{{0,3}}{_NUMBER}\b")

LONG_TERM = 3 * 365.25
"""Longer follow-up counts as this long."""
NEAR = 3
"""A study is near the protocol's time point when within this factor of it."""
SPAN = 4
"""Where the protocol names none, the longest follow-up in a pool is at most this multiple of the shortest."""


@lru_cache(maxsize=1024)
def days(time_point: str) -> float | None:
    """The last time that the words name, or None, as for "in hospital"."""
    found = []
    for number, unit, leading_unit, trailing_number in _FORMS.findall(time_point[:200].lower()):
        digits = (number or trailing_number).replace("·", ".")
        amount = _WORDS.index(digits) + 1 if digits in _WORDS else float(digits)
        found.append(amount * _DAYS[(unit or leading_unit)[0]])
    return min(max(found, default=0), LONG_TERM) or None


def is_near(time_point: str, wanted: str) -> bool:
    """True also where either names no time."""
    actual, target = days(time_point), days(wanted)
    return not (actual and target) or target / NEAR <= actual <= target * NEAR
