"""Step 1: which rows may bear on the verdict, and what each says by itself."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from deepcritical.models import Edit, Measure, Protocol, RowUse, Stance, StudyRow
from deepcritical.stats.edits import edited
from deepcritical.stats.effects import (
    ONE_WAY,
    PRINTED,
    Uninformative,
    Unusable,
    effect_of,
    given,
    impossibility,
    measures_of,
    uses_counts,
)
from deepcritical.stats.rule import timing
from deepcritical.stats.rule.claim import STANCES, Claim
from deepcritical.stats.rule.wording import sentence

Use = Literal["pooled", "counted", "context", "excluded"]

TRIALS = ("randomised", "quasi-randomised")
OBSERVATIONAL = ("non-randomised", "cohort", "case-control", "cross-sectional", "case-series")


@dataclass(eq=False)
class Entry:
    """A row on its way through the rule."""

    row: StudyRow
    study: str
    """Shared by the reports of one study."""
    stance: Stance
    edited: set[str] = field(default_factory=set)
    measures: list[Measure] = field(default_factory=list)
    """On which it could be pooled."""
    null: bool = False
    """It found no significant difference, which is not a vote."""
    opposite: bool = False
    """It found an effect the other way."""
    note: str = ""
    """Why it is not pooled."""
    use: Use | None = None
    """None while it is still in the running."""
    reason: str = ""
    kind: str = ""
    """For a row that is set aside, what it is, in a word or two."""

    def settle(self, use: Use, reason: str = "") -> None:
        self.use, self.reason = use, reason

    def record(self) -> RowUse:
        return RowUse(
            finding_id=self.row.finding_id,
            study=self.row.study,
            use=self.use or "context",
            stance=self.stance,
            reason=self.reason,
            by_user=bool(self.edited),
            design=self.row.design,
            year=self.row.year,
        )


def screen(rows: Sequence[StudyRow], protocol: Protocol, edits: Sequence[Edit]) -> list[Entry]:
    """An entry for each row. Those that cannot bear on the verdict are settled already."""
    fields = defaultdict(set)
    for edit in edits:
        if edit.finding_id:
            fields[edit.finding_id].add(edit.field)
    entries = []
    for place, row in enumerate(edited(rows, edits)):
        if not (row.measure or row.paper_id):
            # A bare table's estimates are on the protocol's measure. A paper's have to say so themselves.
            row = row.model_copy(update={"measure": protocol.measure})
        entry = Entry(row, row.study_id or row.paper_id or f"row {place}", row.stance, fields[row.finding_id])
        _read(entry, protocol)
        if barred := _bar(entry, protocol):
            entry.use, entry.kind, entry.reason = barred
        entries.append(entry)
    return entries


def _bar(entry: Entry, protocol: Protocol) -> tuple[Use, str, str] | None:
    row = entry.row
    if row.integrity in ("retracted", "withdrawn"):
        return "excluded", row.integrity, f"The paper was {row.integrity}."
    if row.excluded:
        by = "Excluded by the user" if "excluded" in entry.edited else "Excluded"
        return "excluded", "excluded", sentence(f"{by}: {row.excluded}")
    if row.design == "protocol":
        return "excluded", "without results", "A protocol reports no results."
    if row.suggested:
        return "context", "behind the hypothesis", "It suggested the hypothesis, so it cannot also test it."
    if row.design == "review":
        return "context", "from reviews", "A review is context: counting it would count its studies twice."
    if protocol.species == "human" and row.species in ("animal", "cell"):
        reason = f"{row.species.capitalize()} evidence cannot settle a claim about people."
        return "context", "in animals or cells", reason
    if row.directness == "indirect":
        return "context", "indirect", "Indirect: it studies another population, exposure or outcome."
    if not timing.is_near(row.time_point, protocol.time_point):
        reason = f"Its time point ({row.time_point}) is far from the protocol's ({protocol.time_point})."
        return "context", "at other time points", reason
    return None


def turned(row: StudyRow) -> StudyRow:
    """The row as it stands to the opposite event."""
    return row.model_copy(update={"inverted": not row.inverted})


def _read(entry: Entry, protocol: Protocol) -> None:
    """Take the stance from the row's own interval where it has one, and otherwise as it was read."""
    row = entry.row
    entry.measures = _comparative(row)
    entry.null = row.direction == "no_difference"
    entry.opposite = {row.direction, protocol.direction} == {"increase", "decrease"}
    entry.note = _why_no_numbers(row) if not entry.measures else ""
    if entry.measures:
        measure = protocol.measure if protocol.measure in entry.measures else entry.measures[0]
        claim = Claim(protocol, measure, inverted=row.inverted and measure in ONE_WAY)
        try:
            point = effect_of(turned(row) if claim.inverted else row, measure).point
        except Uninformative as reason:
            entry.stance, entry.null, entry.note = "neutral", False, str(reason)
        except Unusable as reason:
            entry.measures, entry.note = [], str(reason)
        else:
            entry.stance = STANCES[claim.outcome(point)]
            entry.null, entry.opposite = entry.stance == "neutral", claim.read(point) == "opposite"
            if "stance" not in entry.edited:
                return
    if "stance" in entry.edited:
        entry.stance, entry.null = row.stance, row.stance == "neutral" and entry.null
    elif entry.null:
        entry.stance = "neutral"


def _comparative(row: StudyRow) -> list[Measure]:
    if impossibility(row):
        return []
    # Sampling by outcome fixes the risks, so the counts of a case-control study give only an odds ratio.
    by_outcome = row.design == "case-control"
    return [
        measure
        for measure in measures_of(row)
        if measure != "PLO" and not (by_outcome and measure != "OR" and uses_counts(row, measure))
    ]


def _why_no_numbers(row: StudyRow) -> str:
    if problem := impossibility(row):
        return f"Its numbers were refused: {problem}"
    if measures_of(row):
        return "A single proportion compares nothing."
    if given(row, PRINTED):
        return "It does not say what kind of estimate it prints."
    return "No numbers that can be pooled."


def tier(row: StudyRow, protocol: Protocol) -> int:
    """0 for the strongest designs. Trials nearly always say that they are, so an unstated design is 1."""
    if row.design in TRIALS and row.species not in ("animal", "cell"):
        return 0
    bench = row.design == "laboratory" and protocol.species == "human"
    return 2 if bench or row.design in ("case-series", "computational") else 1


def participants(row: StudyRow) -> float | None:
    arms = given(row, ("total_treatment", "total_control")) or given(row, ("n_treatment", "n_control"))
    return sum(arms) or row.n or row.sample_size


def by_study(entries: Iterable[Entry]) -> list[list[Entry]]:
    """The reports of each study, the best first: direct, with a result, published, larger, later."""

    def merit(entry: Entry) -> tuple[bool, bool, bool, float, int]:
        row, speaks = entry.row, entry.null or entry.stance != "neutral"
        return row.directness == "direct", speaks, not row.preprint, participants(row) or 0, row.year or 0

    studies = defaultdict(list)
    for entry in entries:
        studies[entry.study].append(entry)
    return [sorted(reports, key=merit, reverse=True) for reports in studies.values()]


def second_report(of: Entry) -> str:
    return f"Another report or result of the same study as {of.row.study}, which counts once."
