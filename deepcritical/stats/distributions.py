"""The few distributions that pooling needs. `scipy.stats` would take a second to import."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import SupportsFloat

import numpy as np
from numpy.typing import NDArray

from deepcritical.models.pooling import Contrast, Estimate

Vector = NDArray[np.float64]


def critical(df: float | None = None, level: float = 95) -> float:
    """The multiple of a standard error that gives a two-sided interval: normal, or t with `df`."""
    if df is None:
        return NormalDist().inv_cdf(0.5 + level / 200)
    from scipy.special import stdtrit

    return float(stdtrit(df, 0.5 + level / 200))


def two_sided(statistic: float, df: float | None = None) -> float:
    if df is None:
        return math.erfc(abs(statistic) / math.sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(df, -abs(statistic)))


def wald(estimate: float, se: float, df: float | None = None) -> Estimate:
    margin = critical(df) * se
    p = two_sided(estimate / se, df) if se else float(estimate == 0)
    return Estimate(estimate=estimate, se=se, ci_lower=estimate - margin, ci_upper=estimate + margin, p=p)


def chi_square(statistic: float, df: int) -> Contrast:
    from scipy.special import chdtrc

    return Contrast(Q=statistic, df=df, p=float(chdtrc(df, max(statistic, 0))) if df else 1.0)


def chi_square_above(tail: float, df: int) -> float:
    """The value that a χ² variable exceeds with probability `tail`."""
    from scipy.special import chdtri

    return float(chdtri(df, tail))


def noncentrality(below: Callable[[float], SupportsFloat], tail: float, statistic: float) -> float:
    """The noncentrality at which the chance of a result `below` the observed one falls to `tail`."""
    lower, upper = 0.0, 40 * statistic + 100
    for _ in range(60):
        middle = (lower + upper) / 2
        lower, upper = (middle, upper) if float(below(middle)) > tail else (lower, middle)
    return lower
