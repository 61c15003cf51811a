"""One vote for each independent study, for findings whose numbers cannot be pooled."""

from collections.abc import Sequence
from dataclasses import dataclass

from deepcritical.models import Outcome, Protocol
from deepcritical.stats.rule.claim import Leaning
from deepcritical.stats.rule.eligibility import Entry, by_study, second_report, tier
from deepcritical.stats.rule.wording import count, listed

AGREEMENT = 3
"""Clear agreement is at least this many studies on one side for each on the other."""


@dataclass(frozen=True)
class Tally:
    entries: Sequence[Entry] = ()

    @property
    def supporting(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.stance == "supports"]

    @property
    def contradicting(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.stance == "contradicts"]

    @property
    def nulls(self) -> int:
        return sum(entry.null for entry in self.entries)

    @property
    def size(self) -> int:
        return len(self.entries)

    @property
    def majority(self) -> list[Entry]:
        return max(self.supporting, self.contradicting, key=len)

    @property
    def is_split(self) -> bool:
        return len(self.majority) < AGREEMENT * min(len(self.supporting), len(self.contradicting))

    @property
    def outcome(self) -> Outcome:
        """Null results refute nothing, but a side that they outnumber is not clear agreement either."""
        if not self.majority or self.is_split or self.nulls > len(self.majority):
            return "inconclusive"
        return "supported" if self.majority[0].stance == "supports" else "refuted"

    @property
    def leaning(self) -> Leaning:
        margin = len(self.supporting) - len(self.contradicting)
        return "for" if margin > 0 else "against" if margin < 0 else "neither"

    def __str__(self) -> str:
        """Such as "3 support the hypothesis and 1 contradicts it"."""
        ayes, noes = len(self.supporting), len(self.contradicting)
        parts = [
            f"{count(ayes, 'supports', 'support')} the hypothesis" if ayes else "",
            f"{count(noes, 'contradicts', 'contradict')} {'it' if ayes else 'the hypothesis'}"
            if noes
            else "",
            f"{self.nulls} found no significant difference" if self.nulls else "",
        ]
        return listed([part for part in parts if part])


@dataclass(frozen=True)
class Ballot:
    """Who votes, and why the others do not."""

    tally: Tally
    outranked: Tally
    silent: dict[Entry, str]

    def settle(self, counted: str) -> None:
        for entry in self.tally.entries:
            null = "No significant difference, which by itself refutes nothing."
            entry.settle(
                "context" if entry.null else "counted", _noted(entry, null if entry.null else counted)
            )
        for entry in self.outranked.entries:
            entry.settle("context", _noted(entry, "Studies of a stronger design outrank it."))
        for entry, reason in self.silent.items():
            entry.settle("context", _noted(entry, reason))


def _noted(entry: Entry, reason: str) -> str:
    return f"{entry.note} {reason}".strip()


def poll(entries: Sequence[Entry], protocol: Protocol, weakest: int | None = None) -> Ballot:
    """Direct studies vote down to the tier `weakest`: by default, only the strongest with a result."""
    voters = []
    silent: dict[Entry, str] = {}
    for best, *others in by_study(entries):
        silent |= dict.fromkeys(others, second_report(best))
        if best.stance == "neutral" and not best.null:
            silent[best] = "It takes no side."
        elif best.row.directness == "partial":
            silent[best] = "It matches the question only in part, so it is not counted."
        else:
            voters.append(best)
    if weakest is None:
        weakest = min((tier(entry.row, protocol) for entry in voters), default=0)
    strong = [entry for entry in voters if tier(entry.row, protocol) <= weakest]
    weak = [entry for entry in voters if tier(entry.row, protocol) > weakest]
    return Ballot(Tally(strong), Tally(weak), silent)
