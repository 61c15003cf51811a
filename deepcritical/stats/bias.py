"""Funnel asymmetry, which may come from unpublished studies but does not prove it."""

import numpy as np

from deepcritical.models.pooling import Egger, Estimate, TrimAndFill
from deepcritical.stats.distributions import Vector
from deepcritical.stats.heterogeneity import reml
from deepcritical.stats.moderators import least_squares, line
from deepcritical.stats.pooling import fit


def has_funnel(y: Vector, v: Vector) -> bool:
    """Asymmetry needs three studies that differ in precision and in effect."""
    return len(v) >= 3 and bool(np.ptp(v) > 1e-9 * v.max() and np.ptp(y) > 1e-9 * np.sqrt(v.min()))


def asymmetry(y: Vector, v: Vector) -> Estimate:
    """The intercept of Egger's regression, which is the weighted slope of effects on standard errors."""
    return least_squares(y, v, line(np.sqrt(v))).term(1, rescaled=True)


def egger(y: Vector, v: Vector) -> Egger:
    classical, mixed = asymmetry(y, v), _slope(y, v, "REML")
    return Egger(
        intercept=classical.estimate,
        se=classical.se,
        p=classical.p,
        mixed_slope=mixed.estimate,
        mixed_z=mixed.estimate / mixed.se,
        mixed_p=mixed.p,
    )


def _slope(y: Vector, v: Vector, model: str) -> Estimate:
    design = line(np.sqrt(v))
    return least_squares(y, v + (reml(y, v, design) if model == "REML" else 0), design).term(1)


def trim_and_fill(y: Vector, v: Vector, model: str) -> TrimAndFill:
    """Duval and Tweedie's method, with their L0 estimate of how many studies are missing."""
    sign = -1 if _slope(y, v, model).estimate < 0 else 1
    order = np.argsort(sign * y, kind="stable")
    y, v, k = y[order], v[order], len(y)
    missing, tried = 0, set()
    while missing not in tried:
        tried.add(missing)
        centre = fit(y[: k - missing], v[: k - missing], model).estimate
        ranks = np.abs(y - centre).argsort(kind="stable").argsort() + 1
        rank_sum = int(ranks[sign * (y - centre) > 0].sum())
        missing = min(max(0, round((4 * rank_sum - k * (k + 1)) / (2 * k - 1))), k - 1)
    filled_y, filled_v = 2 * centre - y[k - missing :], v[k - missing :]
    refit = fit(np.append(y, filled_y), np.append(v, filled_v), model)
    return TrimAndFill(
        **refit.model_dump(include={*Estimate.model_fields, "tau2"}),
        side="right" if sign < 0 else "left",
        filled_yi=filled_y.tolist(),
        filled_vi=filled_v.tolist(),
    )
