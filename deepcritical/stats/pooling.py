"""Inverse-variance models: common effect, and random effects by three estimators of τ²."""

import math
from collections.abc import Sequence

import numpy as np

from deepcritical.models import Effect, Fit
from deepcritical.models.pooling import Interval, Point
from deepcritical.stats import heterogeneity
from deepcritical.stats.distributions import Vector, chi_square, critical, wald

ESTIMATORS = {
    "DL": heterogeneity.dersimonian_laird,
    "REML": heterogeneity.reml,
    "PM": heterogeneity.paule_mandel,
}
MODELS = ("common", *ESTIMATORS)


def vectors(effects: Sequence[Effect]) -> tuple[Vector, Vector]:
    return np.array([effect.yi for effect in effects]), np.array([effect.vi for effect in effects])


def fit(y: Vector, v: Vector, model: str = "REML") -> Fit:
    k = len(y)
    random = model != "common" and k > 1
    tau2 = ESTIMATORS[model](y, v) if random else 0.0
    w = 1 / (v + tau2)
    pooled = wald(float(w @ y / w.sum()), math.sqrt(1 / w.sum()))
    q, q_at_tau2 = heterogeneity.cochran(y, v, np.array([0.0, tau2])).tolist()
    h2 = 1 + tau2 / heterogeneity.typical_variance(v) if random else q / (k - 1) if k > 1 else 1.0
    i2 = 100 * (1 - 1 / max(h2, 1))
    result = Fit(**dict(pooled), k=k, tau2=tau2, I2=i2, H2=h2, Q=q, Q_p=chi_square(q, k - 1).p)
    if random:
        _add_small_sample_intervals(result, math.sqrt(q_at_tau2 / (k - 1)))
    return result


def _add_small_sample_intervals(result: Fit, scale: float) -> None:
    def prediction(se: float, df: int | None) -> Interval:
        margin = critical(df) * math.sqrt(result.tau2 + se * se)
        return Interval(ci_lower=result.estimate - margin, ci_upper=result.estimate + margin)

    df = result.k - 1
    result.knapp_hartung = wald(result.estimate, result.se * scale, df)
    result.knapp_hartung_modified = wald(result.estimate, result.se * max(scale, 1), df)
    result.prediction["normal"] = prediction(result.se, None)
    result.prediction["knapp_hartung"] = prediction(result.se * scale, df)
    if df > 1:
        result.prediction["t"] = prediction(result.se, df - 1)


def headline(effects: Sequence[Effect], random: Fit) -> Point:
    """One study's own interval, the normal interval for two, and modified Knapp–Hartung from three."""
    if len(effects) == 1:
        return effects[0].point
    chosen = random.knapp_hartung_modified if random.k > 2 and random.knapp_hartung_modified else random
    return Point(estimate=chosen.estimate, ci_lower=chosen.ci_lower, ci_upper=chosen.ci_upper)
