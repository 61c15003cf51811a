"""Subgroups and meta-regression."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deepcritical.errors import InputError
from deepcritical.models.pooling import Estimate, Regression, Subgroups
from deepcritical.stats.distributions import Vector, chi_square, wald
from deepcritical.stats.heterogeneity import reml
from deepcritical.stats.pooling import fit

MAX_GROUPS = 50


@dataclass(frozen=True)
class LeastSquares:
    coefficients: Vector
    covariance: Vector
    squares: float
    """The weighted sum of squared residuals."""
    df: int
    trace: float
    """Of the weights, less what the fit uses up."""

    def term(self, index: int, rescaled: bool = False) -> Estimate:
        """One coefficient: by the normal distribution, or by t with the residuals' own scale."""
        variance = self.covariance[index, index] * (self.squares / self.df if rescaled else 1)
        return wald(float(self.coefficients[index]), math.sqrt(variance), self.df if rescaled else None)


def least_squares(y: Vector, v: Vector, design: Vector) -> LeastSquares:
    root = 1 / np.sqrt(v)
    basis, triangle = np.linalg.qr(root[:, None] * design)
    inverse = np.linalg.inv(triangle)
    coefficients = inverse @ basis.T @ (root * y)
    squares = float(((y - design @ coefficients) ** 2 / v).sum())
    trace = float(((1 - (basis**2).sum(1)) / v).sum())
    return LeastSquares(coefficients, inverse @ inverse.T, squares, len(y) - design.shape[1], trace)


def line(x: Vector) -> Vector:
    """The design of a regression on `x` with an intercept."""
    return np.column_stack([np.ones(len(x)), x])


def regress(y: Vector, v: Vector, x: Vector, column: str) -> Regression:
    if len(y) < 3 or not np.ptp(x):
        raise InputError(
            f'A regression on "{column}" needs three studies, with values that are not all equal.'
        )
    tau2, unexplained = reml(y, v, line(x)), reml(y, v)
    mixed, common = least_squares(y, v + tau2, line(x)), least_squares(y, v, line(x))
    return Regression(
        column=column,
        k=len(y),
        intercept=mixed.term(0),
        slope=mixed.term(1),
        intercept_knapp_hartung=mixed.term(0, rescaled=True),
        slope_knapp_hartung=mixed.term(1, rescaled=True),
        tau2=tau2,
        I2=100 * tau2 / (tau2 + common.df / common.trace),
        R2=100 * max(0.0, 1 - tau2 / unexplained) if unexplained else 0.0,
        residual=chi_square(common.squares, common.df),
    )


def split(y: Vector, v: Vector, labels: Sequence[str], column: str) -> Subgroups:
    names = sorted(set(labels))
    if not 1 < len(names) < min(len(y), MAX_GROUPS + 1):
        raise InputError(
            f'"{column}" has {len(names)} different values in {len(y)} studies. Choose a column with 2 to '
            f"{MAX_GROUPS} groups, of which at least one holds several studies."
        )
    members = np.array([[label == name for name in names] for label in labels])
    groups = {name: fit(y[member], v[member]) for name, member in zip(names, members.T, strict=True)}
    tau2 = reml(y, v, members.astype(float))
    shared = [fit(y[member], v[member] + tau2, "common") for member in members.T]
    between, between_shared = (
        fit(np.array([group.estimate for group in fits]), np.array([group.se**2 for group in fits]), "common")
        for fits in (groups.values(), shared)
    )
    return Subgroups(
        column=column,
        groups=groups,
        between=chi_square(between.Q, len(names) - 1),
        between_shared=chi_square(between_shared.Q, len(names) - 1),
        shared_tau2=tau2,
    )
