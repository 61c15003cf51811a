"""A user's corrections, laid over the table that was read."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, get_args

from pydantic import ValidationError

from deepcritical.errors import InputError
from deepcritical.models import Edit, NumberName, StudyRow
from deepcritical.stats.effects import impossibility
from deepcritical.stats.frames import as_rows

if TYPE_CHECKING:
    from pandas import DataFrame

_JUDGMENTS = ("stance", "risk_of_bias", "directness", "design", "species", "measure", "inverted", "swapped")
EDITABLE = ("excluded", *_JUDGMENTS, *get_args(NumberName))


def edited(rows: Sequence[StudyRow], edits: Sequence[Edit]) -> list[StudyRow]:
    """The rows after the edits, in order. An edit of a row that is no longer there does nothing."""
    result = list(rows)
    places = {row.finding_id: place for place, row in enumerate(rows) if row.finding_id}
    for edit in edits:
        if (place := places.get(edit.finding_id)) is not None:
            result[place] = _apply(result[place], edit)
    return result


def edited_delta(edits: Sequence[Edit]) -> float | None:
    """The last δ that the user set. An empty value goes back to the protocol's."""
    deltas = [_delta(edit) for edit in edits if edit.field == "delta"]
    return deltas[-1] if deltas else None


def check_edit(table: "Sequence[StudyRow] | DataFrame", edits: Sequence[Edit], edit: Edit) -> None:
    """Raise `InputError` unless `edit` can follow `edits`."""
    if edit.field == "delta":
        _delta(edit)
        return
    rows = {row.finding_id: row for row in edited(as_rows(table), edits) if row.finding_id}
    if (row := rows.get(edit.finding_id)) is None:
        raise InputError(f'There is no finding "{edit.finding_id}". Choose one from the evidence table.')
    # A row with two misread numbers has to be corrected one number at a time.
    if (problem := impossibility(_apply(row, edit))) and not impossibility(row):
        raise InputError(
            f"With that change to {row.study}, {problem} Check it, or change the other number first."
        )


def _delta(edit: Edit) -> float | None:
    if edit.value is None or edit.value == "":
        return None
    try:
        value = abs(float(edit.value))
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise InputError(
            f'"{edit.value}" cannot be the smallest effect that matters. Give a number such as 0.9.'
        )
    return value


def _apply(row: StudyRow, edit: Edit) -> StudyRow:
    if edit.field not in EDITABLE:
        raise InputError(f'"{edit.field}" cannot be edited. Choose from: delta, {", ".join(EDITABLE)}.')
    update: dict[str, object] = {edit.field: None if edit.value == "" else edit.value}
    if edit.field == "excluded":
        reason = edit.reason or (edit.value if isinstance(edit.value, str) else "no reason given")
        update = {"excluded": reason if edit.value else ""}
    elif edit.field == "stance" and edit.value != row.stance:
        # The direction was read with the stance, so it falls with it.
        update |= {"direction": "unclear", "confidence": 1.0}
    try:
        return StudyRow.model_validate(dict(row) | update)
    except ValidationError as error:
        raise InputError(f'"{edit.value}" cannot be the {edit.field}. {error.errors()[0]["msg"]}.') from None
