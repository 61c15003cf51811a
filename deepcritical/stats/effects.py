"""From one row's numbers to its effect size, the right way round."""

import math
from typing import NamedTuple

from deepcritical.errors import InputError
from deepcritical.models import Effect, Measure, StudyRow
from deepcritical.models.pooling import MEASURE_NAMES, RATIOS, analysed
from deepcritical.stats.distributions import critical

COUNTS = ("events_treatment", "total_treatment", "events_control", "total_control")
MEANS = ("mean_treatment", "sd_treatment", "n_treatment", "mean_control", "sd_control", "n_control")
PRINTED = ("estimate", "ci_lower", "ci_upper")

ONE_WAY: tuple[Measure, ...] = ("RR", "HR", "IRR")
"""Ratios whose value for survival cannot be had from their value for death."""

_SIZES = {"total_treatment": 1, "total_control": 1, "total": 1, "n_treatment": 1, "n_control": 1, "n": 1}
_LEAST = _SIZES | dict.fromkeys(
    ("events_treatment", "events_control", "events", "sd_treatment", "sd_control"), 0
)
_LARGEST = 1e12


class Unusable(InputError):
    """A row gives no effect on the measure asked for. The message is a sentence that says why."""


class Uninformative(Unusable):
    """No events, or only events, in both arms."""


class Cells(NamedTuple):
    """A two-by-two table: events and non-events with treatment, then with control."""

    a: float
    b: float
    c: float
    d: float


def given(row: StudyRow, names: tuple[str, ...]) -> list[float]:
    """The row's values for all of these names, or none of them."""
    values = [getattr(row, name) for name in names]
    return [] if None in values else values


def impossibility(row: StudyRow) -> str:
    """A sentence that names an impossible number in the row, if it has one."""
    for name in (*COUNTS, *MEANS, *PRINTED, "r", "n", "events", "total"):
        if (value := getattr(row, name)) is None:
            continue
        if not abs(value) <= _LARGEST:
            return f"{name} is {value:g}, which is not a usable number."
        if value < _LEAST.get(name, -_LARGEST):
            return f"{name} is {value:g}, but cannot be below {_LEAST[name]}."
    for names in (COUNTS[:2], COUNTS[2:], ("events", "total")):
        if (pair := given(row, names)) and pair[0] > pair[1]:
            return f"{names[0]} ({pair[0]:g}) is above {names[1]} ({pair[1]:g})."
    if row.r is not None and not -1 < row.r < 1:
        return f"r is {row.r:g}, but must lie between −1 and 1."
    if row.ci_level is not None and not 50 <= row.ci_level <= 99.999:
        return f"ci_level is {row.ci_level:g}, but must be a percentage such as 95."
    return _impossible_interval(row.measure, *values) if (values := given(row, PRINTED)) else ""


def _impossible_interval(measure: Measure | None, estimate: float, lower: float, upper: float) -> str:
    if lower >= upper:
        return f"ci_lower ({lower:g}) is not below ci_upper ({upper:g})."
    if not lower <= estimate <= upper:
        return f"estimate ({estimate:g}) lies outside its interval ({lower:g} to {upper:g})."
    if measure in RATIOS and lower < 0:
        return f"ci_lower is {lower:g}, but a ratio cannot be negative."
    return ""


def measures_of(row: StudyRow) -> list[Measure]:
    """The measures that the row has the numbers for, the most usual first."""
    found: list[Measure] = []
    if given(row, COUNTS):
        found += ["RR", "OR", "RD"]
    if given(row, MEANS):
        found += ["MD", "SMD"]
    if row.measure and given(row, PRINTED):
        found.append(row.measure)
        if row.measure == "MD" and given(row, ("n_treatment", "n_control")):
            found.append("SMD")
    if given(row, ("r", "n")):
        found.append("ZCOR")
    if given(row, ("events", "total")):
        found.append("PLO")
    return list(dict.fromkeys(found))


def cells_of(row: StudyRow) -> Cells | None:
    """The row's raw counts, turned."""
    if not (counts := given(row, COUNTS)):
        return None
    arms = [(counts[0], counts[1] - counts[0]), (counts[2], counts[3] - counts[2])]
    treatment, control = (arm[::-1] if row.inverted else arm for arm in arms)
    return Cells(*control, *treatment) if row.swapped else Cells(*treatment, *control)


def uses_counts(row: StudyRow, measure: Measure) -> bool:
    """Counts are preferred, except to an observational study's own estimate, which may be adjusted."""
    adjusted = row.design in ("non-randomised", "cohort", "case-control", "cross-sectional")
    if adjusted and row.measure == measure and given(row, PRINTED):
        return False
    return measure in ("RR", "OR", "RD") and bool(given(row, COUNTS))


def effect_of(row: StudyRow, measure: Measure, keep_double_zero: bool = False) -> Effect:
    """The row's effect, of treatment against control on the hypothesis's outcome, or `Unusable`."""
    if problem := impossibility(row):
        raise Unusable(problem)
    if measure not in measures_of(row):
        raise Unusable(f"Its numbers give no {MEASURE_NAMES[measure]}.")
    if uses_counts(row, measure) and (cells := cells_of(row)):
        arms = f"{cells.a:.10g}/{cells.a + cells.b:.10g}", f"{cells.c:.10g}/{cells.c + cells.d:.10g}"
        return _effect(row, *_from_cells(cells, measure, keep_double_zero), *arms)
    if measure in ("MD", "SMD") and given(row, MEANS):
        return _from_means(row, measure)
    if measure == "ZCOR" and (pair := given(row, ("r", "n"))):
        if pair[1] <= 3:
            raise Unusable("A correlation needs more than three observations.")
        return _effect(row, _turn(row) * math.atanh(pair[0]), 1 / (pair[1] - 3))
    if measure == "PLO" and (pair := given(row, ("events", "total"))):
        return _from_proportion(row, *pair)
    return _from_interval(row, measure)


def _turn(row: StudyRow) -> int:
    return -1 if row.inverted != row.swapped else 1


def _effect(row: StudyRow, yi: float, vi: float, treatment: str = "", control: str = "") -> Effect:
    if not 1e-30 < vi < 1e30:
        raise Unusable("Its numbers give no usable variance.")
    margin = critical() * math.sqrt(vi)
    return Effect(
        study=row.study,
        finding_id=row.finding_id,
        year=row.year,
        yi=yi,
        vi=vi,
        ci_lower=yi - margin,
        ci_upper=yi + margin,
        treatment=treatment,
        control=control,
    )


def _from_cells(cells: Cells, measure: Measure, keep_double_zero: bool) -> tuple[float, float]:
    if measure != "RD" and not keep_double_zero:
        if cells.a == cells.c == 0:
            raise Uninformative("No events in either arm, which says nothing about a ratio.")
        if cells.b == cells.d == 0:
            raise Uninformative("Everyone in both arms had the event, which says nothing about a ratio.")
    a, b, c, d = (cell + 0.5 for cell in cells) if 0 in cells else cells
    treated, controls = a + b, c + d
    if measure == "OR":
        return math.log(a / b) - math.log(c / d), 1 / a + 1 / b + 1 / c + 1 / d
    if measure == "RR":
        return math.log(a / treated) - math.log(c / controls), b / a / treated + d / c / controls
    return a / treated - c / controls, a * b / treated**3 + c * d / controls**3


def hedges(difference: float, sd: float, n1: float, n2: float) -> tuple[float, float]:
    """Hedges' g with the exact correction, and its large-sample variance."""
    if (df := n1 + n2 - 2) < 2 or not sd:
        raise Unusable("It has too few participants, or no spread, for a standardised difference.")
    correction = math.exp(math.lgamma(df / 2) - math.lgamma((df - 1) / 2)) / math.sqrt(df / 2)
    g = correction * difference / sd
    return g, 1 / n1 + 1 / n2 + g * g / (2 * (n1 + n2))


def _from_means(row: StudyRow, measure: Measure) -> Effect:
    mean1, sd1, n1, mean2, sd2, n2 = given(row, MEANS)
    arms = [f"{mean:.4g} ({sd:.3g}), {n:.10g}" for mean, sd, n in ((mean1, sd1, n1), (mean2, sd2, n2))]
    difference = _turn(row) * (mean1 - mean2)
    if measure == "MD":
        yi, vi = difference, sd1**2 / n1 + sd2**2 / n2
    else:
        sd = math.sqrt(((n1 - 1) * sd1**2 + (n2 - 1) * sd2**2) / max(n1 + n2 - 2, 1))
        yi, vi = hedges(difference, sd, n1, n2)
    return _effect(row, yi, vi, *(arms[::-1] if row.swapped else arms))


def _from_proportion(row: StudyRow, events: float, total: float) -> Effect:
    yes, no = (total - events, events) if row.inverted else (events, total - events)
    shown = f"{yes:.10g}/{total:.10g}"
    if not yes or not no:
        yes, no = yes + 0.5, no + 0.5
    return _effect(row, math.log(yes / no), 1 / yes + 1 / no, shown)


def _from_interval(row: StudyRow, measure: Measure) -> Effect:
    if row.inverted and measure in ONE_WAY:
        raise Unusable(f"Its {MEASURE_NAMES[measure]} is of the opposite event, and cannot be turned.")
    try:
        yi, *limits = (_turn(row) * analysed(measure, value) for value in given(row, PRINTED))
    except (ValueError, ZeroDivisionError):
        raise Unusable(f"Its interval reaches past what a {MEASURE_NAMES[measure]} can be.") from None
    lower, upper = sorted(limits)
    if measure == "RD" and max(-lower, upper) > 1:
        raise Unusable("Its risk difference is not a proportion between −1 and 1.")
    se = (upper - lower) / (2 * critical(level=row.ci_level or 95))
    if measure != row.measure:
        n1, n2 = given(row, ("n_treatment", "n_control"))
        return _effect(row, *hedges(yi, se / math.sqrt(1 / n1 + 1 / n2), n1, n2))
    effect = _effect(row, yi, se * se)
    if row.ci_level in (None, 95):
        effect.ci_lower, effect.ci_upper = lower, upper
    return effect
