"""Roughly how large a new trial would have to be."""

import math
from statistics import median

from deepcritical.stats.distributions import critical
from deepcritical.stats.pool import Pool
from deepcritical.stats.rule.claim import Claim
from deepcritical.stats.rule.eligibility import participants


def information_needed(pool: Pool, claim: Claim) -> float | None:
    """The inverse variance that gives 80% power to detect δ, at a two-sided 5% level."""
    delta = claim.delta(pool.headline)
    return ((critical() + critical(level=60)) / delta) ** 2 if delta and delta > 1e-9 else None


def trial_size(pool: Pool, claim: Claim) -> int | None:
    """Participants in two equal arms, to two significant figures."""
    information, variance = information_needed(pool, claim), _variance_of_one(pool, claim)
    return rounded(information * variance) if information and variance else None


def rounded(size: float) -> int:
    return max(10, int(float(f"{size:.2g}")))


def _variance_of_one(pool: Pool, claim: Claim) -> float | None:
    """The variance of a trial's estimate, times its number of participants."""
    if pool.measure in ("SMD", "ZCOR"):
        return 4.0 if pool.measure == "SMD" else 1.0
    if tables := pool.tables:
        control = (sum(table.c for table in tables) + 0.5) / (sum(table.c + table.d for table in tables) + 1)
        shift = claim.sign(pool.headline) * (claim.delta(pool.headline) or 0)
        if pool.measure == "OR":
            odds = control / (1 - control) * math.exp(shift)
            return 2 * sum(1 / (risk * (1 - risk)) for risk in (control, min(odds / (1 + odds), 0.999)))
        if pool.measure == "RR":
            return 2 * sum((1 - risk) / risk for risk in (control, min(control * math.exp(shift), 1)))
        return 2 * sum(risk * (1 - risk) for risk in (control, min(max(control + shift, 0), 1)))
    known = [member.effect.vi * size for member in pool.members if (size := participants(member.row))]
    return median(known) if known else None
