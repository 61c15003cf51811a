"""The sets of numbers that make an effect, what makes one impossible, and which way it points."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from deepcritical.models import Measure, NumberName

Values = Mapping[NumberName, float]

_RATIOS = ("RR", "OR", "HR", "IRR")
_Z_95 = 1.96


@dataclass(frozen=True)
class _Set:
    noun: str
    names: tuple[NumberName, ...]
    flaw: Callable[..., str]
    """Given the values in the order of `names`, why they are impossible, or an empty string."""


def _flaw_in_counts(*counts: float) -> str:
    if any(count < 0 or count != int(count) for count in counts) or not all(counts[1::2]):
        return "they are not whole numbers of people"
    if any(events > total for events, total in zip(counts[::2], counts[1::2], strict=True)):
        return "there are more events than people"
    return ""


def _flaw_in_means(*arms: float) -> str:
    if min(arms[1::3]) <= 0:
        return "a standard deviation is not above zero"
    return (
        "a group size is not a whole number above one"
        if any(n < 2 or n != int(n) for n in arms[2::3])
        else ""
    )


def _flaw_in_interval(estimate: float, lower: float, upper: float) -> str:
    return "" if lower <= estimate <= upper and lower < upper else "the estimate lies outside its interval"


def _flaw_in_correlation(r: float, n: float) -> str:
    return (
        "" if abs(r) < 1 and n > 3 and n == int(n) else "r must lie between -1 and 1, in four or more people"
    )


_COUNTS = _Set(
    "counts", ("events_treatment", "total_treatment", "events_control", "total_control"), _flaw_in_counts
)
_MEANS = _Set(
    "means",
    ("mean_treatment", "sd_treatment", "n_treatment", "mean_control", "sd_control", "n_control"),
    _flaw_in_means,
)
_ESTIMATE = _Set("estimate and interval", ("estimate", "ci_lower", "ci_upper"), _flaw_in_interval)
_CORRELATION = _Set("correlation and its sample size", ("r", "n"), _flaw_in_correlation)
_PROPORTION = _Set("events and total", ("events", "total"), _flaw_in_counts)


def usable(values: Values, measure: Measure | None) -> tuple[set[NumberName], list[str]]:
    """The names in complete and possible sets, and a sentence for each set that is left out."""
    kept: set[NumberName] = set()
    reasons = []
    for group in (_COUNTS, _MEANS, _ESTIMATE, _CORRELATION, _PROPORTION):
        missing = [name for name in group.names if name not in values]
        if len(missing) == len(group.names):
            continue
        flaw = f"no {', '.join(missing)} was found" if missing else group.flaw(*map(values.get, group.names))
        if group is _ESTIMATE and not flaw:
            flaw = _flaw_in_scale(values, measure)
        if flaw:
            reasons.append(f"The {group.noun} are left out: {flaw}.")
        else:
            kept.update(group.names)
    if "estimate" in kept and "ci_level" in values:
        kept.add("ci_level")
    return kept, reasons


def _flaw_in_scale(values: Values, measure: Measure | None) -> str:
    if measure is None:
        return "their measure is not named"
    if measure in _RATIOS and values["ci_lower"] <= 0:
        return "a ratio's limits must be above zero"
    return "" if 50 <= values.get("ci_level", 95) < 100 else "the confidence level is not a percentage"


def clear_signs(values: Values, measure: Measure | None) -> set[int]:
    """For each usable set that is significant at about 5%: 1 if the treatment arm is higher, else -1."""
    scores = []
    if "events_treatment" in values:
        a, n, c, m = (values[name] for name in _COUNTS.names)
        pooled = (a + c) / (n + m)
        scores.append((a / n - c / m, math.sqrt(pooled * (1 - pooled) * (1 / n + 1 / m))))
    if "mean_treatment" in values:
        x, s, n, y, t, m = (values[name] for name in _MEANS.names)
        scores.append((x - y, math.hypot(s / math.sqrt(n), t / math.sqrt(m))))
    if "r" in values:
        scores.append((math.atanh(values["r"]), 1 / math.sqrt(values["n"] - 3)))
    signs = {1 if effect > 0 else -1 for effect, error in scores if abs(effect) > _Z_95 * error}
    null = 1 if measure in _RATIOS else 0
    if "estimate" in values and measure != "PLO" and not values["ci_lower"] <= null <= values["ci_upper"]:
        signs.add(1 if values["estimate"] > null else -1)
    return signs
