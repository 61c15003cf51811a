"""Step 5: the provisional certainty of a pooled or single estimate."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from deepcritical.models import Certainty, StudyRow
from deepcritical.stats import bias
from deepcritical.stats.pool import Pool
from deepcritical.stats.rule.claim import Claim
from deepcritical.stats.rule.selection import family
from deepcritical.stats.rule.votes import Tally
from deepcritical.stats.rule.wording import count, number, sentence

LEVELS: tuple[Certainty, ...] = ("very low", "low", "moderate", "high")
LOW, MODERATE, HIGH = 1, 2, 3


@dataclass
class Rating:
    level: int = HIGH
    reasons: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)
    """The name of each thing that cost a level."""

    @property
    def certainty(self) -> Certainty:
        return LEVELS[max(self.level, 0)]

    def drop(self, concern: str, why: str, levels: int = 1) -> None:
        self.level -= levels
        self.concerns.append(concern)
        self.reasons.append(
            sentence(f"down {'one level' if levels == 1 else 'two levels'} for {concern}: {why}")
        )

    def cap(self, level: int, why: str) -> None:
        self.level = min(self.level, level)
        self.reasons.append(sentence(f"at most {LEVELS[level]}: {why}"))


def share(pool: Pool, test: Callable[[StudyRow], bool]) -> float:
    """How much of the pool's weight lies in the studies that pass a test."""
    return sum(weight for row, weight in zip(pool.rows, pool.shares, strict=True) if test(row))


def is_observational(pool: Pool) -> bool:
    return any(family(row) == "observational studies" for row in pool.rows)


def rate(pool: Pool, claim: Claim, others: Tally) -> Rating:
    """`others` are the direct studies, as strong as the pooled ones, that could not be pooled."""
    causal = claim.protocol.claim == "causal"
    association = not causal or is_observational(pool)
    trials = not association and all(family(row) == "trials" for row in pool.rows)
    start = (
        "as evidence of an association"
        if association
        else "for randomised trials"
        if trials
        else "before limits"
    )
    rating = Rating(reasons=[f"Starts high, {start}."])
    for concern, why in _concerns(pool, claim):
        rating.drop(concern, why)
    _rate_bias(rating, pool)
    cause = LEVELS[max(LOW - (HIGH - rating.level), 0)]
    if any(row.risk_of_bias == "not assessed" for row in pool.rows):
        assessed = sum(row.risk_of_bias != "not assessed" for row in pool.rows)
        rating.cap(MODERATE, "risk of bias is not assessed" + " for every study" * bool(assessed))
    if causal and association:
        rating.cap(LOW, f"the claim is causal and the data observational. As evidence of cause it is {cause}")
    elif causal and share(pool, lambda row: row.design == "unknown") > 0.5:
        rating.cap(LOW, "most of the weight lies in studies whose design is not stated")
    elif causal and not any(family(row) == "trials" for row in pool.rows):
        rating.cap(LOW, "the claim is causal and no study is a trial in people")
    if pool.k <= 2:
        rating.cap(LOW, "there is a single study" if pool.k == 1 else "there are only two studies")
    _rate_coverage(rating, pool, claim, others)
    return rating


def _concerns(pool: Pool, claim: Claim) -> Iterator[tuple[str, str]]:
    point, measure = pool.headline, pool.measure
    delta = claim.delta(point)
    lower, upper = claim.oriented(point, point)
    if delta is not None and lower <= delta <= upper:
        yield "imprecision", f"the interval contains δ ({number(measure, claim.sign(point) * delta)})"
    if pool.k >= 5 and pool.random.tau2 > 1e-10:
        prediction = pool.random.prediction["t"]
        lower, upper = claim.oriented(prediction, point)
        if lower <= 0 and upper >= (delta or 0):
            spans = "both no effect and δ" if delta else "no effect"
            yield "inconsistency", f"the prediction interval ({prediction.limits(measure)}) contains {spans}"
    if pool.k >= 10 and bias.has_funnel(*pool.vectors) and (p := bias.asymmetry(*pool.vectors).p) < 0.10:
        shown = "< 0.001" if p < 0.001 else f"= {p:.3f}"
        yield "possible publication bias", f"the funnel is asymmetric (Egger's p {shown}), which is no proof"
    if partial := sum(row.directness == "partial" for row in pool.rows):
        yield "indirectness", f"{count(partial, 'study matches', 'studies match')} the question only in part"


def _rate_bias(rating: Rating, pool: Pool) -> None:
    high = share(pool, lambda row: row.risk_of_bias == "high")
    doubtful = share(pool, lambda row: row.risk_of_bias in ("high", "some concerns"))
    if high > 0.25:
        rating.drop("risk of bias", f"studies at high risk hold {high:.0%} of the weight", 1 + (high > 0.75))
    elif doubtful > 0.5:
        rating.drop("risk of bias", f"studies with concerns hold {doubtful:.0%} of the weight")


def _rate_coverage(rating: Rating, pool: Pool, claim: Claim, others: Tally) -> None:
    if others.size > pool.k:
        rating.cap(LOW, f"the numbers cover only {pool.k} of {pool.k + others.size} direct studies")
    if (outcome := claim.outcome(pool.headline)) != "inconclusive":
        sides = len(others.supporting), len(others.contradicting)
        agreeing, opposing = sides if outcome == "supported" else sides[::-1]
        if opposing > agreeing and 4 * opposing >= pool.k:
            against = count(
                opposing, "study that could not be pooled points", "studies that could not be pooled point"
            )
            rating.drop("disagreement", f"{against} the other way", 1 + (opposing >= pool.k))
