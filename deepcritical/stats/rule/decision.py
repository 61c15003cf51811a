"""The only way to a verdict."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import deepcritical
from deepcritical.models import Edit, Protocol, StudyRow, Verdict
from deepcritical.stats.edits import edited_delta
from deepcritical.stats.frames import as_rows
from deepcritical.stats.rule import caveats, qualitative, quantitative
from deepcritical.stats.rule.eligibility import Entry, screen, tier
from deepcritical.stats.rule.selection import Selection, select
from deepcritical.stats.rule.votes import poll

if TYPE_CHECKING:
    from pandas import DataFrame


def decide(
    table: "Sequence[StudyRow] | DataFrame", protocol: Protocol, edits: Sequence[Edit] = ()
) -> Verdict:
    """Apply the verdict rule to a study table. The same input always gives the same verdict."""
    rows = as_rows(table)
    if delta := edited_delta(edits):
        # The user's δ is on the scale that they were shown, which is the one that the data chose.
        shown = select(_open(screen(rows, protocol, edits)), protocol)
        protocol = protocol.model_copy(update={"delta": delta, "measure": shown and shown.pool.measure})
    entries = screen(rows, protocol, edits)
    selection = select(_open(entries), protocol)
    verdict = _from_numbers(selection, entries, protocol) if selection else _from_findings(entries, protocol)
    verdict.caveats += caveats.about_the_rest(entries)
    verdict.rows = [entry.record() for entry in entries]
    verdict.version = deepcritical.__version__
    return verdict


def _open(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.use is None]


def _from_findings(entries: Sequence[Entry], protocol: Protocol) -> Verdict:
    ballot = poll(_open(entries), protocol)
    ballot.settle("Counted by its finding.")
    return qualitative.verdict_of(ballot, entries, protocol)


def _from_numbers(selection: Selection, entries: Sequence[Entry], protocol: Protocol) -> Verdict:
    pool = selection.pool
    rest = [
        entry for entry in _open(entries) if entry not in selection.entries and entry not in selection.seconds
    ]
    ballot = poll(rest, protocol, weakest=min(tier(row, protocol) for row in pool.rows))
    judgment = quantitative.Judgment(pool, selection.claim, ballot.tally)
    if _findings_say_more(judgment, entries):
        verdict = _from_findings(entries, protocol)
        verdict.caveats.append(
            f"Numbers cover only a minority, and settle nothing. {quantitative.source(pool)}."
        )
        return verdict
    for entry, reason in selection.entries.items():
        overruled = "Its numbers are pooled whatever its stance." if "stance" in entry.edited else ""
        entry.settle("pooled", f"{reason} {overruled}".strip())
    for entry, reason in selection.seconds.items():
        entry.settle("context", reason)
    ballot.settle("Its finding was checked against the pooled result.")
    return quantitative.verdict_of(judgment)


def _findings_say_more(judgment: quantitative.Judgment, entries: Sequence[Entry]) -> bool:
    """A few imprecise numbers must not silence clear agreement among many studies, if they lean its way."""
    pool, claim = judgment.pool, judgment.claim
    if not judgment.wants_data or judgment.others.size <= pool.k or claim.strict:
        return False
    tally = poll(_open(entries), claim.protocol).tally
    return tally.outcome != "inconclusive" and tally.leaning == claim.leaning(pool.headline)
