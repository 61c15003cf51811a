"""How two columns go together: correlation for numbers, a contingency table for categories."""

import math
from typing import TYPE_CHECKING

from deepcritical.errors import InputError
from deepcritical.models import StudyRow
from deepcritical.models.pooling import MEASURE_NAMES, Point, readable
from deepcritical.stats.distributions import Vector, critical, noncentrality
from deepcritical.stats.effects import COUNTS, effect_of
from deepcritical.stats.observations.result import Result, around, complete, label, levels_of, p_value, stated

if TYPE_CHECKING:
    from pandas import DataFrame


def correlate(frame: "DataFrame", x: str, y: str) -> Result:
    """Pearson's and Spearman's correlations, and the least-squares slope of `y` on `x`."""
    from scipy.stats import linregress, spearmanr

    rows, notes = complete(frame, [x, y], numeric=[x, y])
    if (n := len(rows)) < 4 or rows.nunique().min() < 2:
        raise InputError(f'A correlation needs four rows with both "{x}" and "{y}", and both must vary.')
    line, ranks = linregress(rows[x], rows[y]), spearmanr(rows[x], rows[y])
    pearson, rho = _fisher(line.rvalue, 1 / (n - 3)), float(ranks.statistic)
    return Result(
        title=f"{y} against {x}",
        summary=f"The correlation in {n:,} rows is {stated(pearson)}; p {p_value(line.pvalue)}.",
        n=n,
        effects={
            "Pearson's r": pearson,
            # The variance is Bonett and Wright's.
            "Spearman's ρ": _fisher(rho, (1 + rho * rho / 2) / (n - 3)),
            f"Change in {y} per unit of {x}": around(line.slope, critical(n - 2) * line.stderr),
        },
        tests={"Pearson": float(line.pvalue), "Spearman": float(ranks.pvalue)},
        notes=[*notes, "A correlation alone does not establish cause."],
    )


def _fisher(r: float, variance: float) -> Point:
    step = math.tanh(critical() * math.sqrt(variance))
    return Point(estimate=r, ci_lower=(r - step) / (1 - r * step), ci_upper=(r + step) / (1 + r * step))


def cross_tabulate(frame: "DataFrame", group: str, outcome: str, reference: object = None) -> Result:
    """Count each `outcome` in each `group`. A two-by-two table also gets ratios and a risk difference."""
    import numpy as np
    from scipy.stats import chi2_contingency, fisher_exact

    rows, notes = complete(frame, [group, outcome], numeric=[])
    groups, outcomes = levels_of(rows, group, reference), levels_of(rows, outcome)
    found = rows.value_counts().to_dict()
    table = np.array([[found.get((one, other), 0) for other in outcomes] for one in groups], dtype=float)
    statistic, p, df, expected = chi2_contingency(table, correction=False)
    effects, tests = {"Cramér's V": _cramer(table, statistic, df)}, {"χ²": float(p)}
    summary = f"Cramér's V is {stated(effects[next(iter(effects))])}; χ² p {p_value(p)}."
    if table.shape == (2, 2):
        effects = _two_by_two(table) | effects
        tests = {"Fisher's exact": (exact := float(fisher_exact(table.astype(int)).pvalue))} | tests
        summary = (
            f'The risk ratio of {outcome} "{label(outcomes[1])}" is {stated(effects["Risk ratio"])} '
            f"for {label(groups[1])} against {label(groups[0])}; p {p_value(exact)}."
        )
        notes += ["A cell is empty, so 0.5 was added to each for the ratios."] * (not table.all())
    elif expected.min() < 5:
        notes.append("Some expected counts are below 5, so the χ² test is only approximate.")
    description = [[group, *(f"{outcome}: {label(level)}" for level in outcomes)]] + [
        [label(level), *(f"{count:,.0f} ({count / counts.sum():.0%})" for count in counts)]
        for level, counts in zip(groups, table, strict=True)
    ]
    title = f"{outcome} by {group}"
    return Result(
        title=title,
        summary=summary,
        n=len(rows),
        effects=effects,
        tests=tests,
        description=description,
        notes=notes,
    )


def _two_by_two(table: Vector) -> dict[str, Point]:
    counts = table[1, 1], table[1].sum(), table[0, 1], table[0].sum()
    row = StudyRow.model_validate({"study": "", **dict(zip(COUNTS, counts, strict=True))})
    effects = {
        MEASURE_NAMES[measure].capitalize(): Point(
            **{name: readable(measure, y) for name, y in effect_of(row, measure).point}
        )
        for measure in ("RR", "OR")
    }
    # Newcombe's interval stays within −1 and 1, and needs no correction for an empty cell.
    one, other = _wilson(*counts[:2]), _wilson(*counts[2:])
    difference = one.estimate - other.estimate
    lower = difference - math.hypot(one.estimate - one.ci_lower, other.ci_upper - other.estimate)
    upper = difference + math.hypot(one.ci_upper - one.estimate, other.estimate - other.ci_lower)
    return effects | {"Risk difference": Point(estimate=difference, ci_lower=lower, ci_upper=upper)}


def _wilson(events: float, total: float) -> Point:
    z = critical()
    margin = z * math.sqrt(events * (total - events) / total + z * z / 4) / (total + z * z)
    return around((events + z * z / 2) / (total + z * z), margin).model_copy(
        update={"estimate": events / total}
    )


def _cramer(table: Vector, statistic: float, df: float) -> Point:
    """With the interval that the noncentral χ² distribution gives."""
    from scipy.special import chndtr

    lower, upper = (
        noncentrality(lambda shift: chndtr(statistic, df, shift), tail, statistic) for tail in (0.975, 0.025)
    )
    most = table.sum() * (min(table.shape) - 1)
    estimate, lower, upper = (
        min(math.sqrt(x / most), 1.0) for x in (statistic, lower, max(upper, statistic))
    )
    return Point(estimate=estimate, ci_lower=lower, ci_upper=upper)
