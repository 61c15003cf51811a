"""Step 1, continued: one pool, of one design class, one measure and one time window."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from deepcritical.models import Measure, Protocol, StudyRow
from deepcritical.models.pooling import MEASURE_NAMES
from deepcritical.stats.arms import arms_with, combined
from deepcritical.stats.effects import ONE_WAY, Uninformative, Unusable, effect_of
from deepcritical.stats.pool import Member, Pool
from deepcritical.stats.rule import timing
from deepcritical.stats.rule.claim import Claim
from deepcritical.stats.rule.eligibility import OBSERVATIONAL, TRIALS, Entry, by_study, second_report, turned

_FAMILIES = ("trials", "observational studies", "studies", "animal studies", "laboratory studies", "models")
_UNSTATED = "studies"
# Of measures that cover as many studies, the earlier wins. Scales differ between papers, so SMD precedes MD.
_MEASURES: tuple[Measure, ...] = ("RR", "OR", "HR", "IRR", "SMD", "MD", "ZCOR", "RD")


@dataclass(frozen=True)
class Selection:
    pool: Pool
    claim: Claim
    entries: dict[Entry, str]
    """Those in the pool, each with what there is to say about it."""
    seconds: dict[Entry, str]
    """Other reports of the pooled studies."""


def family(row: StudyRow) -> str:
    if row.species == "animal":
        return "animal studies"
    if row.species == "cell" or row.design == "laboratory":
        return "laboratory studies"
    if row.design in TRIALS:
        return "trials"
    if row.design == "computational":
        return "models"
    return "observational studies" if row.design in OBSERVATIONAL else _UNSTATED


def select(entries: Sequence[Entry], protocol: Protocol) -> Selection | None:
    """The pool, if any row has numbers. Each row with numbers that stays outside gets a note of why."""
    numeric = [entry for entry in entries if entry.measures]
    if not any(_informs(entry, protocol) for entry in numeric):
        return None
    alike = _one_family(numeric, protocol)
    claim = _best_measure(alike, protocol)
    rows = _on_measure(alike, claim)
    members, pooled = [], {}
    for best, *others in by_study(_one_window(list(rows), protocol)):
        arms = arms_with(rows[best], [rows[other] for other in others])
        row = combined(arms)
        members.append(Member.of(row, effect_of(row, claim.measure), claim.measure))
        shared = f"One of {len(arms)} arms that were combined, so that their control group counts once."
        for entry in (best, *others):
            if any(rows[entry] is arm for arm in arms):
                pooled[entry] = shared if len(arms) > 1 else _how_turned(rows[entry])
    first = {entry.study: entry for entry in reversed(pooled)}
    seconds = {e: second_report(first[e.study]) for e in entries if e.study in first and e not in pooled}
    return Selection(Pool(claim.measure, members), claim, pooled, seconds) if members else None


def _informs(entry: Entry, protocol: Protocol) -> bool:
    """A row with numbers and a note has no events, which informs only a risk difference."""
    return not entry.note or protocol.measure == "RD"


def _how_turned(row: StudyRow) -> str:
    turns = ["the arms the other way round"] * row.swapped + ["the opposite event or scale"] * row.inverted
    return f"Turned, because it reports {' and '.join(turns)}." if turns else ""


def _studies(entries: Sequence[Entry]) -> int:
    return len({entry.study for entry in entries})


def _one_family(entries: Sequence[Entry], protocol: Protocol) -> list[Entry]:
    """Trials for a causal claim, and the larger class for an association. People come before animals."""
    sizes = Counter(family(entry.row) for entry in entries if _informs(entry, protocol))
    present = [name for name in _FAMILIES if name in sizes]
    stated = [name for name in present if name != _UNSTATED] or present
    in_people = [name for name in stated if name in _FAMILIES[:2]]
    # A study of unstated design is taken to be like most of the others.
    usual = max(in_people or stated, key=sizes.__getitem__)
    chosen = stated[0] if protocol.claim == "causal" else usual
    allowed = {chosen, _UNSTATED} if chosen == usual else {chosen}
    for entry in entries:
        if family(entry.row) not in allowed:
            entry.note = entry.note or f"The pool holds {chosen}, and designs are not mixed."
    return [entry for entry in entries if family(entry.row) in allowed]


def _best_measure(entries: Sequence[Entry], protocol: Protocol) -> Claim:
    """The protocol's measure, or else the one that most studies give.

    A risk ratio for survival hugs 1 however many deaths are prevented, so where most studies count the
    opposite event, their event is pooled and the prediction is turned instead.
    """
    entries = [entry for entry in entries if _informs(entry, protocol)]
    sizes = {measure: _studies([e for e in entries if measure in e.measures]) for measure in _MEASURES}
    measure = protocol.measure if protocol.measure and sizes.get(protocol.measure) else None
    measure = measure or max(_MEASURES, key=sizes.__getitem__)
    turns = [entry.row.inverted for entry in entries if measure in entry.measures]
    inverted = measure in ONE_WAY and not protocol.strict and 2 * sum(turns) > len(turns)
    return Claim(protocol, measure, inverted)


def _on_measure(entries: Sequence[Entry], claim: Claim) -> dict[Entry, StudyRow]:
    rows = {}
    for entry in entries:
        if claim.measure not in entry.measures:
            own, pooled = MEASURE_NAMES[entry.measures[0]], MEASURE_NAMES[claim.measure]
            entry.note = f"Its {own} cannot join a pool of {pooled}s."
            continue
        row = turned(entry.row) if claim.inverted else entry.row
        try:
            effect_of(row, claim.measure)
        except Uninformative as reason:
            entry.settle("context", str(reason))
            entry.kind = "without events"
        except Unusable as reason:
            entry.note = str(reason)
        else:
            rows[entry] = row
    return rows


def _one_window(entries: Sequence[Entry], protocol: Protocol) -> Sequence[Entry]:
    """The time window that holds the most studies. A study that names no time is taken to fit."""
    times = {entry: timing.days(entry.row.time_point) for entry in entries}
    starts = sorted({time for time in times.values() if time}, reverse=True)
    if timing.days(protocol.time_point) or not starts:
        return entries
    windows = (
        [entry for entry, time in times.items() if not time or start <= time <= start * timing.SPAN]
        for start in starts
    )
    window = max(windows, key=_studies)
    for entry in set(entries) - set(window):
        entry.note = f"Its time point ({entry.row.time_point}) is too far from those of the pooled studies."
    return window
