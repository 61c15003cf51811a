"""Steps 2 to 5: the verdict from a pool, or from one study's interval."""

from dataclasses import dataclass
from functools import cached_property

from deepcritical.models import Outcome, Pooled, Verdict
from deepcritical.models.pooling import RATIOS, readable
from deepcritical.stats.pool import Pool
from deepcritical.stats.rule import caveats, outlook
from deepcritical.stats.rule.certainty import Rating, is_observational, rate
from deepcritical.stats.rule.claim import Claim
from deepcritical.stats.rule.selection import family
from deepcritical.stats.rule.votes import Tally
from deepcritical.stats.rule.wording import article, count, fragility, leans, listed, number, quoted

INTERVAL, CROSS_CHECK, CERTAINTY = "reading the interval", "cross-check of the models", "certainty rating"


@dataclass(frozen=True)
class Judgment:
    pool: Pool
    claim: Claim
    others: Tally

    @cached_property
    def rating(self) -> Rating:
        return rate(self.pool, self.claim, self.others)

    @cached_property
    def step(self) -> str:
        """The step that decides."""
        if self.claim.outcome(self.pool.headline) == "inconclusive":
            return INTERVAL
        if self.pool.k > 1 and not self.claim.agree(self.pool.headline, self.pool.common):
            return CROSS_CHECK
        return CERTAINTY if self.rating.certainty == "very low" else INTERVAL

    @property
    def outcome(self) -> Outcome:
        return self.claim.outcome(self.pool.headline) if self.step == INTERVAL else "inconclusive"

    @property
    def only_association(self) -> bool:
        return self.claim.protocol.claim == "causal" and is_observational(self.pool)

    @property
    def wants_data(self) -> bool:
        """Inconclusive because the studies are few or small, and not because they differ."""
        differ = self.pool.random.Q_p < 0.10 and self.claim.outcome(self.pool.common) != "inconclusive"
        return self.outcome == "inconclusive" and self.step == INTERVAL and not differ

    @property
    def delta(self) -> str:
        """δ for people, on the predicted side of no effect."""
        point = self.pool.headline
        return number(self.pool.measure, self.claim.sign(point) * (self.claim.delta(point) or 0))


def verdict_of(judgment: Judgment) -> Verdict:
    pool, claim, outcome = judgment.pool, judgment.claim, judgment.outcome
    point, rating = pool.headline, judgment.rating
    flips = [
        member.row.study
        for member, rest in pool.omissions
        if Judgment(rest, claim, judgment.others).outcome != outcome
    ]
    size = outlook.trial_size(pool, claim) if judgment.wants_data else None
    return Verdict(
        verdict=outcome,
        opposite=outcome == "refuted" and claim.read(point) == "opposite",
        certainty=rating.certainty,
        reason=_reason(judgment),
        basis="pooled" if pool.k > 1 else "single study",
        deciding_step=judgment.step,
        leaning="for"
        if outcome == "supported"
        else "against"
        if outcome == "refuted"
        else claim.leaning(point),
        pooled=Pooled(
            measure=pool.measure,
            k=pool.k,
            inverted=claim.inverted,
            **{name: readable(pool.measure, value) for name, value in point},
        ),
        delta=claim.shown_delta(point),
        delta_is_default=claim.own_delta is None,
        certainty_reasons=rating.reasons,
        caveats=_caveats(judgment),
        would_change=f"{_would_change(judgment, size)} {fragility(flips, pool.k, len(pool.omissions))}",
        flips_without=flips,
        trial_size=size,
        analysis=pool.analysis(),
    )


def source(pool: Pool) -> str:
    """Such as "13 trials give a pooled risk ratio of 0.49 (95% CI 0.33 to 0.73)"."""
    families = {family(row) for row in pool.rows}
    estimate = quoted(pool.measure, pool.headline)
    if pool.k == 1:
        return f"A single study ({pool.rows[0].study}) gives {article(estimate)}"
    return f"{pool.k} {families.pop() if len(families) == 1 else 'studies'} give a pooled {estimate}"


def _reason(judgment: Judgment) -> str:
    pool = judgment.pool
    if judgment.step == CROSS_CHECK:
        return (
            f"The models disagree. {source(pool)} under random effects, but "
            f"{pool.common.text(pool.measure)} under a common effect, which weights large studies more."
        )
    reason = f"{source(pool)}. {_reading(judgment)}"
    if judgment.step == CERTAINTY:
        return f"{reason}, but certainty is very low because of {listed(judgment.rating.concerns, 6)}."
    if judgment.only_association and judgment.outcome != "inconclusive":
        return f"{reason}. {caveats.association(judgment.outcome)}"
    if judgment.outcome == "inconclusive":
        return f"{reason}; the estimate {leans(judgment.claim.leaning(pool.headline))}."
    return f"{reason}."


def _reading(judgment: Judgment) -> str:
    claim, point = judgment.claim, judgment.pool.headline
    protocol, shows = claim.protocol, claim.read(point)
    change, reverse = ("an increase", "a decrease")[:: claim.sign(point)]
    if claim.measure == "ZCOR":
        change, reverse = ("a positive correlation", "a negative correlation")[:: claim.sign(point)]
    size = "the size that the hypothesis names" if claim.strict else "the effect that matters"
    size += f" ({judgment.delta})"
    role = "which the hypothesis denies" if protocol.negated else "as predicted"
    if shows == "effect":
        return f"This shows {change}, {role}" + (f", and the estimate reaches {size}" if claim.strict else "")
    if shows == "small effect":
        return f"This shows {change}, {role}, though smaller than {size}"
    if shows == "opposite":
        return f"This shows {reverse}, " + (
            f"not {change}" if protocol.negated else "the opposite of the prediction"
        )
    if shows == "too small":
        either = "a change" if protocol.direction == "any" else change
        rules_out = f"The interval rules out {either} as large as {size}"
        return rules_out if claim.strict else f"{rules_out}, so any such effect is too small to matter"
    if claim.oriented(point, point)[0] > 0:
        return f"This shows {change}, but the estimate falls short of {size}, which the interval still allows"
    if claim.delta(point) is None:
        return "The interval includes no effect"
    return f"The interval allows both no effect and {size}"


def _caveats(judgment: Judgment) -> list[str]:
    pool, claim, others = judgment.pool, judgment.claim, judgment.others
    found = [caveats.NOT_CAUSE] if judgment.only_association else []
    if others.size:
        minority = ", so the numbers cover a minority" if others.size > pool.k else ""
        more = count(others.size, "more direct study", "more direct studies")
        found.append(f"{more} could not be pooled{minority}: {others}.")
    if judgment.step == INTERVAL and pool.k > 1 and not claim.agree(pool.headline, pool.common):
        found.append(
            f"A common-effect model gives {pool.common.text(pool.measure)}, which would read as "
            f"{claim.outcome(pool.common)}, but allows for no differences between studies."
        )
    stated = any(row.design != "unknown" for row in pool.rows)
    assumed = (
        "It was assumed to be like the others'." if stated else "If observational, it shows only association."
    )
    return [
        *found,
        *caveats.about_pool(pool, claim),
        *caveats.about_studies(pool.rows, claim.protocol, assumed),
    ]


def _would_change(judgment: Judgment, size: int | None) -> str:
    pool, claim = judgment.pool, judgment.claim
    point, none = pool.headline, "1" if pool.measure in RATIOS else "0"
    if judgment.step == CERTAINTY:
        return (
            f"Studies that answer the concerns about {listed(judgment.rating.concerns, 6)} would settle it."
        )
    if judgment.wants_data:
        aim = f"would have 80% power to detect the effect that matters ({judgment.delta})"
        if size:
            study = "trial" if claim.protocol.claim == "causal" and not judgment.only_association else "study"
            return f"A {study} of about {size:,} participants {aim}."
        if pool.measure in RATIOS and (information := outlook.information_needed(pool, claim)):
            return f"A study with about {outlook.rounded(4 * information):,} events {aim}."
        if claim.delta(point) is None:
            return "More studies could settle it, and so might setting the smallest effect that matters."
        return f"More studies, enough to exclude either {none} or {judgment.delta}, would settle it."
    if judgment.outcome == "inconclusive":
        return (
            "One more trial is unlikely to settle it. It needs an account of why the studies' results differ."
        )
    shows = claim.read(point)
    if shows in ("effect", "small effect"):
        short = f", or moved the estimate short of {judgment.delta}" if claim.strict else ""
        return f"The verdict would change if new studies moved the interval to include {none}{short}."
    if claim.delta(point) is None:
        return f"The verdict would change if new studies moved the interval to include {none}."
    nearest = claim.oriented(point, point)[1]
    limit = number(pool.measure, claim.sign(point) * nearest)
    smaller = f", or if an effect as small as {limit} mattered" if nearest > 0 and not claim.strict else ""
    return f"The verdict would change if new studies moved the interval to include {judgment.delta}{smaller}."
