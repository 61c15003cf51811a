"""Common-effect methods that work on raw counts, and so suit rare events."""

import math
from collections.abc import Sequence

import numpy as np

from deepcritical.models import Measure
from deepcritical.models.pooling import Estimate, Peto
from deepcritical.stats.distributions import chi_square, wald
from deepcritical.stats.effects import Cells


def mantel_haenszel(tables: Sequence[Cells], measure: Measure) -> Estimate | None:
    """With the variances of Greenland and Robins (RR), Robins, Breslow and Greenland (OR) and Sato (RD).

    None where one arm has no events in any study.
    """
    a, b, c, d = np.array(tables, dtype=float).T
    treated, controls, n = a + b, c + d, a + b + c + d
    if measure == "RD":
        weight = (treated * controls / n).sum()
        estimate = ((a * controls - c * treated) / n).sum() / weight
        p = (treated**2 * c - controls**2 * a + treated * controls * (controls - treated) / 2) / n**2
        variance = (estimate * p.sum() + ((a * d + c * b) / (2 * n)).sum()) / weight**2
    else:
        r, s = (a * d / n, b * c / n) if measure == "OR" else (a * controls / n, c * treated / n)
        if not (r.any() and s.any()):
            return None
        estimate = math.log(r.sum() / s.sum())
        if measure == "OR":
            share = r / r.sum() + s / s.sum()
            variance = (share * ((a + d) / r.sum() + (b + c) / s.sum()) / n).sum() / 2
        else:
            variance = ((treated * controls * (a + c) - a * c * n) / n**2).sum() / (r.sum() * s.sum())
    return wald(float(estimate), math.sqrt(variance)) if variance > 0 else None


def peto(tables: Sequence[Cells]) -> Peto | None:
    informative = [table for table in tables if table.a + table.c and table.b + table.d]
    if not informative:
        return None
    a, b, c, d = np.array(informative, dtype=float).T
    n = a + b + c + d
    excess = a - (a + b) * (a + c) / n
    variance = (a + b) * (c + d) * (a + c) * (b + d) / (n**2 * (n - 1))
    estimate = float(excess.sum() / variance.sum())
    spread = chi_square(float(variance @ (excess / variance - estimate) ** 2), len(informative) - 1)
    return Peto(**dict(wald(estimate, 1 / math.sqrt(variance.sum()))), Q=spread.Q, Q_p=spread.p)
