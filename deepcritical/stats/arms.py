"""Trials with several treatment arms, whose shared control group must count once."""

import math
from collections.abc import Sequence

from deepcritical.models import StudyRow
from deepcritical.stats.effects import COUNTS, MEANS, given


def is_other_arm(row: StudyRow, other: StudyRow) -> bool:
    """Whether two rows set different arms of one study against the same control group."""
    names, half = (COUNTS, 2) if given(row, COUNTS) else (MEANS, 3)
    ours, theirs = given(row, names), given(other, names)
    if not (row.study_id and ours and ours[half:] == theirs[half:]) or row.swapped:
        return False
    if any(getattr(row, name) != getattr(other, name) for name in _SHARED):
        return False
    if row.paper_id == other.paper_id:
        return row.intervention != other.intervention or row.study != other.study or ours != theirs
    # Two papers may word one arm differently, so across papers the numbers must differ too.
    return row.intervention != other.intervention and ours != theirs


_SHARED = ("study_id", "outcome", "time_point", "inverted", "swapped", "preprint")


def arms_with(row: StudyRow, others: Sequence[StudyRow]) -> list[StudyRow]:
    """The row, followed by the other arms of its trial."""
    arms = [row]
    for other in others:
        if all(is_other_arm(arm, other) for arm in arms):
            arms.append(other)
    return arms


def combined(arms: Sequence[StudyRow]) -> StudyRow:
    """One row that sets all the treatment arms together against their control."""
    if len(arms) == 1:
        return arms[0]
    update: dict[str, float | None] = {"estimate": None, "sample_size": None}
    if given(arms[0], COUNTS):
        events, totals = zip(*(given(arm, COUNTS[:2]) for arm in arms), strict=True)
        update |= {"events_treatment": sum(events), "total_treatment": sum(totals), "mean_treatment": None}
    else:
        groups = [given(arm, MEANS[:3]) for arm in arms]
        total = sum(n for _, _, n in groups)
        overall = sum(mean * n for mean, _, n in groups) / total
        squares = sum((n - 1) * sd**2 + n * (mean - overall) ** 2 for mean, sd, n in groups)
        update |= dict(zip(MEANS[:3], (overall, math.sqrt(squares / (total - 1)), total), strict=True))
    return arms[0].model_copy(update=update)
