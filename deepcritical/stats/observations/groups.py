"""A numeric outcome in two or more groups."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from deepcritical.errors import InputError
from deepcritical.models.pooling import Point, printed
from deepcritical.stats.distributions import Vector, critical, noncentrality, two_sided
from deepcritical.stats.effects import hedges
from deepcritical.stats.observations.result import Result, around, complete, label, levels_of, p_value, stated

if TYPE_CHECKING:
    from pandas import DataFrame


def compare_groups(frame: "DataFrame", value: str, by: str, reference: object = None) -> Result:
    """Compare the means of `value` between the groups in `by`, without assuming equal variances."""
    from scipy.stats import kruskal, mannwhitneyu

    rows, notes = complete(frame, [value, by], numeric=[value])
    groups = {
        label(level): rows[value][rows[by] == level].to_numpy() for level in levels_of(rows, by, reference)
    }
    _check(groups, value)
    (baseline, control), *others = groups.items()
    effects, tests = {}, {}
    for name, sample in others:
        effects[f"Mean difference, {name} − {baseline}"], p = _welch(sample, control, len(others))
    if len(others) == 1:
        effects["Hedges' g"] = _standardised(sample, control)
        tests = {"Welch's t": p, "Mann–Whitney": float(mannwhitneyu(sample, control).pvalue)}
        difference = stated(next(iter(effects.values())))
        summary = f"Mean {value} differs by {difference} for {name} against {baseline}; p {p_value(p)}."
    else:
        samples = list(groups.values())
        effects = {"Variance explained (η²)": (explained := _eta_squared(samples))} | effects
        if all(np.ptp(sample) for sample in samples):
            tests["Welch's ANOVA"] = _welch_anova(samples)
        tests["Kruskal–Wallis"] = float(kruskal(*samples).pvalue)
        p = next(iter(tests.values()))
        summary = f"The share of variance that the groups explain is {stated(explained)}; p {p_value(p)}."
        notes.append(f"The differences' intervals are widened for {len(others)} comparisons (Bonferroni).")
    description = [[by, "n", "Mean", "SD", "Median"]] + [
        [name, f"{len(x):,}", *map(printed, (x.mean(), x.std(ddof=1), float(np.median(x))))]
        for name, x in groups.items()
    ]
    title = f"{value} by {by}"
    return Result(
        title=title,
        summary=summary,
        n=len(rows),
        effects=effects,
        tests=tests,
        description=description,
        notes=notes,
    )


def _check(groups: dict[str, Vector], value: str) -> None:
    if lone := [name for name, sample in groups.items() if len(sample) < 2]:
        raise InputError(
            f'The group "{lone[0]}" has one value of "{value}". Add rows, or merge or remove the group.'
        )
    (baseline, control), *others = groups.items()
    if flat := [name for name, sample in others if not (np.ptp(sample) or np.ptp(control))]:
        raise InputError(
            f'"{value}" varies within neither "{flat[0]}" nor "{baseline}". Cross-tabulate it instead.'
        )


def _welch(sample: Vector, control: Vector, comparisons: int) -> tuple[Point, float]:
    a, b = (float(x.var(ddof=1)) / len(x) for x in (sample, control))
    df = (a + b) ** 2 / (a * a / (len(sample) - 1) + b * b / (len(control) - 1))
    difference, se = float(sample.mean() - control.mean()), math.sqrt(a + b)
    return around(difference, critical(df, 100 - 5 / comparisons) * se), two_sided(difference / se, df)


def _squares(sample: Vector) -> float:
    return float(((sample - sample.mean()) ** 2).sum())


def _standardised(sample: Vector, control: Vector) -> Point:
    sd = math.sqrt((_squares(sample) + _squares(control)) / (len(sample) + len(control) - 2))
    g, variance = hedges(float(sample.mean() - control.mean()), sd, len(sample), len(control))
    return around(g, critical() * math.sqrt(variance))


def _welch_anova(samples: Sequence[Vector]) -> float:
    from scipy.special import fdtrc

    k, n, means = len(samples), np.array([len(x) for x in samples]), np.array([x.mean() for x in samples])
    w = n / np.array([x.var(ddof=1) for x in samples])
    imbalance = ((1 - w / w.sum()) ** 2 / (n - 1)).sum() / (k * k - 1)
    f = w @ (means - w @ means / w.sum()) ** 2 / (k - 1) / (1 + 2 * (k - 2) * imbalance)
    return float(fdtrc(k - 1, 1 / (3 * imbalance), f))


def _eta_squared(samples: Sequence[Vector]) -> Point:
    """With the interval that the noncentral F distribution gives."""
    from scipy.special import ncfdtr

    everything = np.concatenate(samples)
    n, within, total = len(everything), sum(map(_squares, samples)), _squares(everything)
    between_df, within_df = len(samples) - 1, n - len(samples)
    f = max(total - within, 0) / between_df / (within / within_df)
    estimate = max(0.0, 1 - within / total)

    def limit(tail: float) -> float:
        shift = noncentrality(lambda shift: ncfdtr(between_df, within_df, shift, f), tail, f * between_df)
        return shift / (shift + n)

    return Point(estimate=estimate, ci_lower=limit(0.975), ci_upper=max(limit(0.025), estimate))
