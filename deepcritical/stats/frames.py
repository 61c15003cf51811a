"""The study table as a DataFrame, in the form that survives a CSV file and a spreadsheet."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from deepcritical.errors import InputError
from deepcritical.models import StudyRow

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_ROWS = 20_000

_FIELDS = {name: field for name, field in StudyRow.model_fields.items() if name != "moderators"}
_ALWAYS = ("study", "finding_id", "design", "stance", "risk_of_bias", "excluded")
_MISSING = ("na", "n/a", "nan", "null", "none", "<na>", "#n/a", "#na", "#n/a n/a", "1.#ind", "1.#qnan")
_WHOLE = re.compile(r"[1-9][0-9]{0,14}")


def to_frame(rows: Sequence[StudyRow]) -> "DataFrame":
    """One row for each study, without the columns that no row uses.

    Text that a spreadsheet would run as a formula, or pandas would not read as text, gets an apostrophe.
    """
    import pandas as pd

    columns: dict[str, Any] = {}
    for name, field in _FIELDS.items():
        values = [getattr(row, name) for row in rows]
        if name in _ALWAYS or any(value != field.default for value in values):
            values = [_guard(value) if _is_risky(value) else value for value in values]
            whole = all(
                value is None or (_is_number(value) and value % 1 == 0 and abs(value) < 1e15)
                for value in values
            )
            columns[name] = pd.array(values, dtype="Int64") if whole and rows else values
    for name in dict.fromkeys(name for row in rows for name in row.moderators):
        values = [row.moderators.get(name) for row in rows]
        header = _guard(name) if name in _FIELDS or _is_risky(name) else name
        columns[header] = [
            _guard(v) if isinstance(v, str) and (_is_risky(v) or v.isdigit()) else v for v in values
        ]
    return pd.DataFrame(columns)


def from_frame(frame: "DataFrame") -> list[StudyRow]:
    """The inverse of `to_frame`, also after a trip through `to_csv` and `read_csv`."""
    if "study" not in frame.columns:
        raise InputError('The study table has no "study" column. Add one, with a label for each row.')
    records = frame.astype(object).where(frame.notna(), "").to_dict("records")
    filled = ({str(name): value for name, value in record.items() if value != ""} for record in records)
    return [_row(record, number) for number, record in enumerate(filled, start=1) if record]


def as_rows(table: "Sequence[StudyRow] | DataFrame") -> list[StudyRow]:
    if len(table) > MAX_ROWS:
        raise InputError(f"The study table has {len(table):,} rows. Keep it to {MAX_ROWS:,} or fewer.")
    return list(table) if isinstance(table, Sequence) else from_frame(table)


def _row(record: dict[str, Any], number: int) -> StudyRow:
    fields = {
        name: _text(value) if _FIELDS[name].annotation is str else value
        for name, value in record.items()
        if name in _FIELDS
    }
    others = {
        _text(name): float(value) if _reads_as_number(str(value)) else _text(value)
        for name, value in record.items()
        if name not in _FIELDS
    }
    try:
        return StudyRow.model_validate({"study": ""} | fields | {"moderators": others})
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(
            f'Row {number} of the study table has "{problem["input"]}" as its {problem["loc"][0]}. '
            f"{problem['msg']}."
        ) from None


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _reads_as_number(text: str) -> bool:
    try:
        return not math.isnan(float(text))
    except ValueError:
        return False


def _is_risky(value: object) -> bool:
    if not isinstance(value, str) or not value or _WHOLE.fullmatch(value):
        return False
    special = value.lower() in (*_MISSING, "true", "false") or _reads_as_number(value)
    return special or value[0] in "=+-@'" or value[0].isspace()


def _guard(text: str) -> str:
    return "'" + text


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).removeprefix("'")
