"""Records with named fields: JSON Lines, JSON and CSL-JSON, and spreadsheets of references."""

import json
import re
from typing import Any

from deepcritical.errors import InputError
from deepcritical.library import limits
from deepcritical.library.decoding import without_controls
from deepcritical.library.formats.fields import Contents, by_meaning, meaning
from deepcritical.library.formats.names import one_each
from deepcritical.library.tables.grids import Grid, cell_text
from deepcritical.library.tables.sheets import read_sheet
from deepcritical.library.tables.studies import holds_studies

_WRAPPERS = (
    "items",
    "records",
    "results",
    "references",
    "papers",
    "articles",
    "documents",
    "data",
    "message",
)
# Where a value is itself an object, the keys that hold its text.
_TEXT_KEYS = ("literal", "name", "display_name", "fullName", "text", "date-parts", "raw", "title", "tag")


def read_json(text: str, name: str) -> Contents:
    text = re.sub(r"\A(#|//).*", "", text)
    try:
        records = _unwrapped(json.loads(text, strict=False))
    except RecursionError:
        raise InputError(f"{name} is nested more than {limits.NESTING} deep. Export a flat list.") from None
    except ValueError as error:
        return _read_lines(text, name) if not text.lstrip().startswith("[") else _salvage(text, name, error)
    contents = Contents()
    for number, record in enumerate(records, start=1):
        _add(contents, record, f"{name}, record {number}")
    return contents


def is_table_of_papers(grid: Grid) -> bool:
    found = {known[0] for name in grid.header if (known := meaning(name))}
    return bool(found & {"title", "abstract", "body"}) or holds_studies(grid)


def read_grid(grid: Grid) -> Contents:
    """A table with numbers to pool is an extraction sheet. Any other lists references."""
    if holds_studies(grid):
        return Contents(*read_sheet(grid))
    if not is_table_of_papers(grid):
        raise InputError(
            f'{grid.name} is neither a list of references nor an extraction sheet. It needs a "title" or '
            '"abstract" column, or numbers such as "events_treatment".'
        )
    contents = Contents(problems=[grid.complaint(number) for number in grid.overlong])
    known = [(at, name) for at, name in enumerate(grid.header) if meaning(name)]
    for number, row in zip(grid.row_numbers, grid.rows, strict=True):
        contents.add(by_meaning((name, [row[at]]) for at, name in known), f"{grid.name}, row {number}")
    return contents


def _read_lines(text: str, name: str) -> Contents:
    contents = Contents()
    # Not splitlines: JSON strings may hold the other line separators of Unicode.
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            if line.strip() and not line.startswith(("#", "//")):
                _add(contents, json.loads(line.strip().rstrip(","), strict=False), f"{name}, line {number}")
        except (ValueError, RecursionError):
            contents.problems.append(f"{name}, line {number} is not valid JSON, and was left out.")
    return contents


def _salvage(text: str, name: str, error: ValueError) -> Contents:
    """The records that come before the fault in a list, as after a download that was cut short."""
    contents, decoder, end = Contents(), json.JSONDecoder(strict=False), 0
    try:
        while (start := text.find("{", end)) >= 0:
            record, end = decoder.raw_decode(text, start)
            _add(contents, record, f"{name}, record {len(contents.papers) + len(contents.problems) + 1}")
    except (ValueError, RecursionError):
        contents.problems.append(
            f"{name} is not valid JSON ({error}). The records from there on were left out."
        )
    return contents


def _unwrapped(value: Any) -> list[Any]:
    while isinstance(value, dict) and not any(value.get(key) for key in ("title", "abstract")):
        inner = [value[key] for key in _WRAPPERS if isinstance(value.get(key), list | dict)]
        if not inner:
            break
        value = inner[0]
    return value if isinstance(value, list) else [value]


def _add(contents: Contents, record: Any, where: str) -> None:
    if not isinstance(record, dict):
        contents.problems.append(f"{where} is not a record with named fields, and was left out.")
        return
    for key in ("metadata", "externalIds"):
        if isinstance(record.get(key), dict):
            record = record[key] | record
    try:
        fields = by_meaning((key, _texts(value, 1)) for key, value in record.items() if meaning(key))
    except RecursionError:
        contents.problems.append(f"{where} is nested more than {limits.NESTING} deep, and was left out.")
    else:
        if isinstance(record.get("author") or record.get("authors"), list):
            fields["authors"] = one_each(fields.get("authors", []))
        contents.add(fields, where)


def _texts(value: Any, depth: int) -> list[str]:
    if depth > limits.NESTING:
        raise RecursionError
    if isinstance(value, list):
        return [text for item in value for text in _texts(item, depth + 1)]
    if not isinstance(value, dict):
        # JSON can spell half of a surrogate pair, which no file can then store.
        return (
            [without_controls(cell_text(value)).encode(errors="replace").decode()]
            if value is not None
            else []
        )
    family = [value.get("non-dropping-particle"), value.get("family") or value.get("lastName")]
    if family[1]:
        given = [value.get("given") or value.get("firstName"), value.get("dropping-particle")]
        family_name, given_name = (" ".join(_texts(part, depth + 1)).strip() for part in (family, given))
        return [f"{family_name}, {given_name}" if given_name else f"{{{family_name}}}"]
    return next((_texts(value[key], depth + 1) for key in _TEXT_KEYS if value.get(key)), [])
