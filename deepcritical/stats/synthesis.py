"""The meta-analysis of a table as its owner lists it, with no hypothesis and no verdict."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from deepcritical.errors import InputError
from deepcritical.models import Measure, MetaAnalysis, StudyRow
from deepcritical.models.pooling import MEASURE_NAMES, LeftOut
from deepcritical.stats import moderators
from deepcritical.stats.arms import arms_with, combined
from deepcritical.stats.effects import (
    PRINTED,
    Uninformative,
    Unusable,
    cells_of,
    effect_of,
    given,
    impossibility,
    measures_of,
)
from deepcritical.stats.frames import as_rows
from deepcritical.stats.pool import Member, Pool

if TYPE_CHECKING:
    from pandas import DataFrame


def meta_analyse(
    rows: "Sequence[StudyRow] | DataFrame",
    measure: Measure | None = None,
    *,
    subgroup: str | None = None,
    moderator: str | None = None,
    keep_double_zero: bool = False,
) -> MetaAnalysis:
    """Pool the rows by every model. Rows that cannot be used are listed in `left_out`.

    `measure` defaults to the one that most rows give, and names estimates whose row does not.
    `subgroup` names a column to split by, and `moderator` a numeric one to regress on.
    """
    if measure is not None and measure not in MEASURE_NAMES:
        raise InputError(f'"{measure}" is not a measure. Use one of {", ".join(MEASURE_NAMES)}.')
    table = [row if row.measure else row.model_copy(update={"measure": measure}) for row in as_rows(rows)]
    left_out = [LeftOut(study=row.study, reason=reason) for row in table if (reason := _kept_out(row))]
    table = [row for row in table if not _kept_out(row)]
    for row in table:
        if problem := impossibility(row):
            raise InputError(f'In the row "{row.study}", {problem} Correct it or remove the row.')
    measure = _choose(table, measure)
    members, empty_tables = [], []
    for row in _one_control_each(table, left_out):
        try:
            members.append(Member.of(row, effect_of(row, measure, keep_double_zero), measure))
        except Unusable as reason:
            left_out.append(LeftOut(study=row.study, reason=str(reason)))
            if isinstance(reason, Uninformative) and (cells := cells_of(row)):
                empty_tables.append(cells)
    if not members:
        raise InputError(f'No row can be pooled. For "{left_out[-1].study}": {left_out[-1].reason}')
    pool = Pool(measure, members)
    result = pool.analysis(empty_tables)
    result.left_out = left_out
    if subgroup:
        known, values = _column(pool, subgroup)
        result.subgroups = moderators.split(*known.vectors, [str(value) for value in values], subgroup)
    if moderator:
        known, values = _column(pool, moderator)
        if any(isinstance(value, str) for value in values):
            raise InputError(f'"{moderator}" holds text. Give it as `subgroup`, or regress on numbers.')
        result.regression = moderators.regress(*known.vectors, np.array(values, dtype=float), moderator)
    return result


def _kept_out(row: StudyRow) -> str:
    return row.excluded or (f"It was {row.integrity}." if row.integrity in ("retracted", "withdrawn") else "")


def _choose(table: Sequence[StudyRow], wanted: Measure | None) -> Measure:
    offered = Counter(measure for row in table for measure in measures_of(row))
    if not offered:
        if any(given(row, PRINTED) for row in table):
            raise InputError("The table does not say what its estimates are. Name a measure, such as OR.")
        raise InputError(
            "No row has numbers to pool. Give events and totals, or means, SDs and sizes, for both arms; "
            "or an estimate with its interval; or r and n."
        )
    if wanted and wanted not in offered:
        raise InputError(f"The table gives no {MEASURE_NAMES[wanted]}. Use {' or '.join(offered)}.")
    named = Counter(row.measure for row in table)
    return wanted or max(offered, key=lambda measure: (offered[measure], named[measure]))


def _one_control_each(table: Sequence[StudyRow], left_out: list[LeftOut]) -> list[StudyRow]:
    trials: dict[str, list[list[StudyRow]]] = defaultdict(list)
    comparisons = []
    for row in table:
        earlier = trials[row.study_id] if row.study_id else []
        if arms := next((arms for arms in earlier if len(arms_with(arms[0], [row])) > 1), None):
            arms.append(row)
            reason = f"Combined with {arms[0].study}, whose control group it shares."
            left_out.append(LeftOut(study=row.study, reason=reason))
        else:
            comparisons.append([row])
            earlier.append(comparisons[-1])
    return [combined(arms) for arms in comparisons]


def _column(pool: Pool, name: str) -> tuple[Pool, list[str | float]]:
    """The studies that have a value in this column, and those values."""
    columns = [dict(row) | row.moderators for row in pool.rows]
    found = [(member, row.get(name)) for member, row in zip(pool.members, columns, strict=True)]
    known = [
        (member, value) for member, value in found if isinstance(value, str | int | float) and value != ""
    ]
    if not known:
        others = sorted({key for row in pool.rows for key in row.moderators} | {"year", "design"})
        raise InputError(f'No study has a value for "{name}". Try one of: {", ".join(others)}.')
    return pool.only(member for member, _ in known), [value for _, value in known]
