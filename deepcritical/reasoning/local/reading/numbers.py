"""The direction that a study's own numbers show, at the 5% level."""

import math

from deepcritical.models import Direction
from deepcritical.reasoning.local.extraction import Extraction

_RATIOS = ("RR", "OR", "HR", "IRR")
_CRITICAL_Z = 1.96


def direction_of(extraction: Extraction) -> Direction:
    """Turned, where need be, to the hypothesis's outcome and exposure."""
    values: dict[str, float] = {number.name: number.value for number in extraction.numbers}
    if {"ci_lower", "ci_upper"} <= values.keys():
        null = 1 if extraction.measure in _RATIOS else 0
        sign = (values["ci_lower"] > null) - (values["ci_upper"] < null)
    elif (z := _z(values)) is not None:
        sign = (z > _CRITICAL_Z) - (z < -_CRITICAL_Z)
    else:
        return "unclear"
    if sign == 0:
        return "no_difference"
    return "increase" if (sign > 0) == (extraction.inverted == extraction.swapped) else "decrease"


def _z(values: dict[str, float]) -> float | None:
    match values:
        case {"events_treatment": a, "total_treatment": m, "events_control": b, "total_control": n} if (
            m and n
        ):
            risk = (a + b) / (m + n)
            difference, variance = a / m - b / n, risk * (1 - risk) * (1 / m + 1 / n)
        case {
            "mean_treatment": a,
            "sd_treatment": s,
            "n_treatment": m,
            "mean_control": b,
            "sd_control": t,
            "n_control": n,
        } if m and n:
            difference, variance = a - b, s**2 / m + t**2 / n
        case _:
            return None
    return difference / math.sqrt(variance) if variance > 0 else 0.0
