"""Estimates of τ², the variance of true effects between studies."""

from collections.abc import Callable

import numpy as np

from deepcritical.models.pooling import Interval
from deepcritical.stats.distributions import Vector, chi_square_above

_STEPS = np.linspace(0, 1, 25)


def cochran(y: Vector, v: Vector, tau2: Vector) -> Vector:
    """The generalised Q statistic at each of the given values of τ²."""
    w = 1 / (v + tau2[:, None])
    mean = w @ y / w.sum(1)
    return np.asarray((w * (y - mean[:, None]) ** 2).sum(1))


def typical_variance(v: Vector) -> float:
    """Higgins and Thompson's within-study variance."""
    w = 1 / v
    # Each weight times the sum of those before it: the textbook form cancels when one study dominates.
    pairs = 2 * w[1:] @ np.cumsum(w)[:-1]
    return float((len(v) - 1) * w.sum() / pairs)


def dersimonian_laird(y: Vector, v: Vector) -> float:
    q = float(cochran(y, v, np.zeros(1))[0])
    return max(0.0, (q / (len(y) - 1) - 1) * typical_variance(v))


def paule_mandel(y: Vector, v: Vector) -> float:
    return _where_q_is(y, v, len(y) - 1)


def q_profile(y: Vector, v: Vector) -> Interval:
    lower, upper = (_where_q_is(y, v, chi_square_above(tail, len(y) - 1)) for tail in (0.025, 0.975))
    return Interval(ci_lower=lower, ci_upper=upper)


def reml(y: Vector, v: Vector, design: Vector | None = None) -> float:
    """The global maximum of the restricted likelihood, which can have several peaks."""

    def profile(tau2: Vector) -> tuple[Vector, Vector]:
        w = 1 / (v + tau2[:, None])
        return _mean_profile(y, w) if design is None else _regression_profile(y, w, design)

    grid = _grid(v, 4 * float(len(y) * y.var() + v.max()))
    slope = profile(grid)[1]
    peaks = np.flatnonzero((slope[:-1] > 0) & (slope[1:] <= 0))
    candidates = np.array([0.0, *(_root(lambda t: profile(t)[1], grid[i], grid[i + 1]) for i in peaks)])
    return float(candidates[profile(candidates)[0].argmax()]) if len(peaks) else 0.0


def _mean_profile(y: Vector, w: Vector) -> tuple[Vector, Vector]:
    """Twice the restricted log-likelihood and its slope in τ², for each row of weights."""
    total = w.sum(1)
    residual = y - (w @ y / total)[:, None]
    weighted = w * residual
    height = np.log(w).sum(1) - np.log(total) - (weighted * residual).sum(1)
    return height, (weighted * weighted).sum(1) - total + (w * w).sum(1) / total


def _regression_profile(y: Vector, w: Vector, design: Vector) -> tuple[Vector, Vector]:
    """The same with moderators."""
    basis, triangle = np.linalg.qr(np.sqrt(w)[:, :, None] * design)
    scaled = np.sqrt(w) * y
    residual = scaled - np.einsum("gkp,gp->gk", basis, np.einsum("gkp,gk->gp", basis, scaled))
    log_determinant = 2 * np.log(np.abs(np.diagonal(triangle, axis1=1, axis2=2))).sum(1)
    height = np.log(w).sum(1) - log_determinant - (residual**2).sum(1)
    return height, (w * (residual**2 - 1 + (basis**2).sum(2))).sum(1)


def _where_q_is(y: Vector, v: Vector, target: float) -> float:
    grid = _grid(v, 2 * float(len(y) * y.var() / target + v.max()))
    past = int((cochran(y, v, grid) <= target).argmax())
    return _root(lambda tau2: cochran(y, v, tau2) - target, grid[past - 1], grid[past]) if past else 0.0


def _grid(v: Vector, upper: float) -> Vector:
    """Zero, then values 28% apart, from where τ² starts to matter."""
    return np.append(0.0, np.exp(np.arange(np.log(v.min() / 100), np.log(upper) + 0.25, 0.25)))


def _root(falling: Callable[[Vector], Vector], lower: float, upper: float) -> float:
    """Where a function falls through zero: three rounds of narrowing, then a straight line."""
    for _ in range(3):
        points = lower + (upper - lower) * _STEPS
        values = falling(points)
        past = int((values[1:] <= 0).argmax()) + 1 if values[-1] <= 0 else len(points) - 1
        lower, upper = points[past - 1], points[past]
    above, below = values[past - 1], values[past]
    return float(lower + (upper - lower) * above / (above - below)) if above > 0 >= below else float(lower)
