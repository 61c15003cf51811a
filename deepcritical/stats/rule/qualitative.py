"""The verdict without poolable numbers, from the studies' quoted findings."""

from collections import Counter
from collections.abc import Sequence

from deepcritical.models import Outcome, Protocol, Verdict
from deepcritical.stats.rule import caveats
from deepcritical.stats.rule.eligibility import OBSERVATIONAL, Entry, by_study, tier
from deepcritical.stats.rule.votes import AGREEMENT, Ballot, Tally
from deepcritical.stats.rule.wording import count, fragility, leans, listed

CLEAR = 0.5
"""A study that decides alone must have been read with at least this confidence."""

_AT_BEST = "At most low: the verdict is qualitative, resting on quoted findings and not on pooled numbers."
_ASSUMED = "It was ranked with observational and laboratory studies, below trials."


def verdict_of(ballot: Ballot, entries: Sequence[Entry], protocol: Protocol) -> Verdict:
    tally = ballot.tally
    if not tally.size:
        return _no_evidence(entries)
    outcome, doubt = _judge(tally)
    decided = outcome != "inconclusive"
    rows = [entry.row for entry in tally.entries]
    association = protocol.claim == "causal" and all(row.design in OBSERVATIONAL for row in rows)
    reason = _reason(tally, protocol, doubt)
    if association and decided:
        reason += f" {caveats.association(outcome)}"
    notes = [caveats.NOT_CAUSE] if association else []
    if ballot.outranked.size:
        notes.append(f"Outranked, among studies of weaker design: {ballot.outranked}.")
    flips = _flips(ballot, protocol, outcome)
    opposed = sum(entry.opposite for entry in tally.contradicting)
    return Verdict(
        verdict=outcome,
        opposite=outcome == "refuted" and not protocol.negated and 2 * opposed > len(tally.contradicting),
        certainty="low" if decided else "very low",
        reason=reason,
        basis="qualitative",
        deciding_step="certainty rating" if doubt else "agreement among the strongest studies",
        leaning=tally.leaning if tally.majority else ballot.outranked.leaning,
        certainty_reasons=[_AT_BEST]
        + ([] if decided else [f"Very low: {doubt or 'there is no clear agreement'}."]),
        caveats=[*notes, *caveats.about_studies(rows, protocol, _ASSUMED)],
        would_change=_would_change(tally, outcome, flips),
        flips_without=flips,
    )


def _judge(tally: Tally) -> tuple[Outcome, str]:
    """The outcome, and what makes an agreement too doubtful to count, if anything does."""
    side = [entry.row for entry in tally.majority]
    if tally.outcome != "inconclusive":
        if 2 * sum(row.risk_of_bias == "high" for row in side) > len(side):
            return "inconclusive", "most of that evidence is at high risk of bias"
        if len(side) == 1 and side[0].confidence < CLEAR:
            return "inconclusive", "its finding is not clear enough to stand alone"
    return tally.outcome, ""


def _flips(ballot: Ballot, protocol: Protocol, outcome: Outcome) -> list[str]:
    voters = ballot.tally.entries
    if len(voters) == 1:
        next_tier = min((tier(entry.row, protocol) for entry in ballot.outranked.entries), default=0)
        rest = Tally([entry for entry in ballot.outranked.entries if tier(entry.row, protocol) == next_tier])
        return [voters[0].row.study] if _judge(rest)[0] != outcome else []
    # Studies that are alike in all that the rule reads change the verdict alike.
    kinds = {entry: (entry.stance, entry.row.risk_of_bias, entry.row.confidence < CLEAR) for entry in voters}
    changes = {
        kind: _judge(Tally([other for other in voters if other is not entry]))[0] != outcome
        for kind, entry in {kind: entry for entry, kind in kinds.items()}.items()
    }
    return [entry.row.study for entry in voters if changes[kinds[entry]]]


def _reason(tally: Tally, protocol: Protocol, doubt: str) -> str:
    noun = "trials" if tier(tally.entries[0].row, protocol) == 0 else "studies"
    if tally.size == 1:
        found = f"A single study ({tally.entries[0].row.study}) {str(tally).removeprefix('1 ')}"
    elif tally.size in (len(tally.majority), tally.nulls):
        every = "Both" if tally.size == 2 else f"All {tally.size}"
        found = f"{every} direct {noun} {str(tally).partition(' ')[2]}"
    else:
        found = f"Of {tally.size} direct {noun}, {tally}"
    if doubt:
        return f"{found}, but {doubt}."
    if tally.outcome != "inconclusive":
        return f"{found}. The verdict is qualitative: it rests on quoted findings, not on pooled numbers."
    if not tally.majority:
        return f"{found}. Without an interval that excludes an effect that matters, that settles nothing."
    trouble = "The studies disagree" if tally.is_split else "That is not clear agreement"
    return f"{found}. {trouble}; read qualitatively, the evidence {leans(tally.leaning)}."


def _would_change(tally: Tally, outcome: Outcome, flips: Sequence[str]) -> str:
    if outcome == "inconclusive":
        text = "Effect sizes from these studies' full texts, or further direct studies, could settle it."
    else:
        minority = tally.size - tally.nulls - len(tally.majority)
        needed = count(len(tally.majority) // AGREEMENT + 1 - minority, "more study", "more studies")
        text = f"The verdict would change with {needed} of equal strength on the other side."
        text += " Pooled numbers could change it too."
    return f"{text} {fragility(flips, tally.size, tally.size)}"


def _no_evidence(entries: Sequence[Entry]) -> Verdict:
    hints = [e for e in entries if e.use != "excluded" and not e.row.suggested and e.kind != "indirect"]
    leaning = Tally([best for best, *_ in by_study(hints)]).leaning
    reason = "No study that tests the hypothesis was found."
    if entries and all(entry.row.suggested for entry in entries):
        reason = "Only the work that suggested the hypothesis bears on it, and that cannot also confirm it."
    elif entries:
        kinds = Counter(
            entry.kind or ("only partly direct" if entry.row.directness == "partial" else "taking no side")
            for entry in entries
        )
        aside = listed([f"{number} {kind}" for kind, number in kinds.most_common()], len(kinds))
        reason = f"No eligible study tests the hypothesis directly (findings set aside: {aside})."
        if leaning != "neither":
            reason += f" What there is {leans(leaning)}."
    return Verdict(
        verdict="inconclusive",
        certainty="very low",
        reason=reason,
        basis="no evidence",
        deciding_step="eligibility",
        leaning=leaning,
        certainty_reasons=["Very low: there is no eligible evidence, which is not evidence of no effect."],
        would_change="One direct study with a clear result could change the verdict.",
    )
