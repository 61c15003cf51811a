"""What a reader must be told about the studies that a verdict rests on."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from deepcritical.models import Outcome, Protocol, StudyRow
from deepcritical.stats.pool import Pool
from deepcritical.stats.rule.claim import Claim
from deepcritical.stats.rule.eligibility import Entry, by_study
from deepcritical.stats.rule.votes import Tally
from deepcritical.stats.rule.wording import article, count, listed, quoted

NOT_CAUSE = "The studies are observational, so these data alone do not establish cause."

_INACTIVE = re.compile(
    r"\b(placebo|sham|control|usual|standard|wait|no\b|not\b|non|never|un[a-z]+ed|without)", re.I
)


def association(outcome: Outcome) -> str:
    return f"The association is {outcome}, but these data alone do not establish cause."


def about_studies(rows: Sequence[StudyRow], protocol: Protocol, assumed_design: str) -> Iterator[str]:
    def some(number: int) -> str:
        if number == len(rows):
            return "the study" if number == 1 else f"the {number} studies"
        return f"{number} of the {len(rows)} studies"

    if unstated := sum(row.design == "unknown" for row in rows):
        yield f"The design of {some(unstated)} is not stated. {assumed_design}"
    if protocol.species == "human" and (unstated := sum(row.species == "unknown" for row in rows)):
        yield f"No species is stated for {some(unstated)}; people were assumed."
    if rows and all(row.species in ("animal", "cell") for row in rows):
        yield "The evidence comes from animals or cells, and does not show that the same holds in people."
    if concerns := [row.study for row in rows if row.integrity == "concern"]:
        yield f"An expression of concern has been published for {listed(concerns)}."
    if preprints := [row.study for row in rows if row.preprint]:
        yield f"Not peer reviewed: {listed(preprints)}."
    if unchecked := sum(row.integrity == "unchecked" for row in rows):
        yield f"Retractions were not checked for {some(unchecked)}."


def about_pool(pool: Pool, claim: Claim) -> Iterator[str]:
    if claim.inverted:
        outcome = claim.protocol.outcome or "the hypothesis's outcome"
        yield f"The ratio is of the event that the studies count, which is the opposite of {outcome}."
    if claim.warning:
        yield claim.warning
    if claim.delta(pool.headline) is None:
        yield "A raw difference has no default δ. Without one, no effect can be called too small to matter."
    if pool.measure == "MD" and pool.k > 1:
        yield "Mean differences were pooled on the assumption that every study uses the same unit."
    yield from _without_quasi_randomised(pool, claim)
    comparators = sorted({row.comparator.lower() for row in pool.rows if row.comparator})
    if len({bool(_INACTIVE.search(comparator)) for comparator in comparators}) > 1:
        yield f"The comparators may differ in kind ({listed(comparators)}). Exclude any that is not meant."
    controls = Counter((m.row.registry_id, m.effect.control) for m in pool.members if m.effect.control)
    if shared := [registry for (registry, _), rows in controls.items() if registry and rows > 1]:
        yield (
            f"Comparisons under {listed(shared)} are pooled as separate, as they are listed, "
            "but may share a control group."
        )


def _without_quasi_randomised(pool: Pool, claim: Claim) -> Iterator[str]:
    rest = pool.only(member for member in pool.members if member.row.design != "quasi-randomised")
    if not rest.k:
        yield "No trial was truly randomised: allocation was by alternation or a similar rule."
    elif quasi := pool.k - rest.k:
        same = claim.agree(rest.headline, pool.headline)
        reading = "reads the same way" if same else f"alone would read as {claim.outcome(rest.headline)}"
        trials = count(quasi, "quasi-randomised trial", "quasi-randomised trials")
        estimate = article(quoted(pool.measure, rest.headline))
        yield f"Without the {trials}, the others give {estimate}, which {reading}."


def about_the_rest(entries: Sequence[Entry]) -> Iterator[str]:
    """Evidence that is reported apart."""
    for kind, name in (("in animals or cells", "animal or cell"), ("from reviews", "review")):
        reports = by_study(entry for entry in entries if entry.kind == kind)
        if text := str(Tally([best for best, *_ in reports])):
            yield f"Not counted, among {name} findings: {text}."
    if struck := [entry.row.study for entry in entries if entry.kind in ("retracted", "withdrawn")]:
        yield f"Left out as retracted or withdrawn: {listed(struck)}."
    if empty := sum(entry.kind == "without events" for entry in entries):
        yield f"{count(empty)} with no events (or only events) in both arms could not inform the ratio."
