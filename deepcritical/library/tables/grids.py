"""Find the table in a CSV, TSV or xlsx file: its header, its rows and their row numbers."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice

from deepcritical.errors import InputError
from deepcritical.library import limits
from deepcritical.library.decoding import decode

Line = tuple[int, list[str]]

ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_DELIMITERS = "\t;,|"
_FIGURE = re.compile(r"[-+−]?[\d.,]*\d%?")
_HEADER_WITHIN = 30


@dataclass(frozen=True)
class Grid:
    """A table as text. Every row is as wide as the header."""

    name: str
    header: list[str]
    rows: list[list[str]]
    row_numbers: list[int]
    """As a spreadsheet shows them."""
    delimiter: str = ""
    """Empty where the numbers were stored as numbers."""
    overlong: tuple[int, ...] = ()
    """The rows that were left out for having more cells than the header."""

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def place(self, row: int, column: int) -> str:
        return f'row {self.row_numbers[row]}, column "{self.header[column]}"'

    def complaint(self, row_number: int) -> str:
        return (
            f"{self.name}, row {row_number} has more cells than the header. "
            f'Put quotes around any cell that holds "{self.delimiter}".'
        )


def read_grids(data: bytes, name: str) -> list[Grid]:
    """One grid for a text file, and one for each visible sheet of a workbook that holds anything."""
    if data.startswith(OLD_OFFICE):
        raise InputError(f"{name} is an old or password-protected Office file. Save it as xlsx or CSV.")
    grids = _workbook(data, name) if data.startswith(ZIP) else [text_grid(decode(data, name), name)]
    if not any(grid.header for grid in grids):
        raise InputError(f"{name} is empty. A table needs a header and at least one row.")
    return [grid for grid in grids if grid.header]


def text_grid(text: str, name: str) -> Grid:
    csv.field_size_limit(limits.FILE_BYTES)
    if hint := re.match(r'"?sep=(.)"?.*\n', text):  # Excel's way to name the delimiter
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(text[:500_000], candidate))
    first = text[: text.find("\n")]
    # Web of Science quotes nothing, so a title that opens with a quotation mark is only that.
    bare = delimiter == "\t" and first.startswith("PT\t")
    rows = csv.reader(
        io.StringIO(text),
        delimiter=delimiter,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL,
    )
    return _grid(rows, name, delimiter)


def _regularity(text: str, delimiter: str) -> tuple[float, bool]:
    """The share of rows that this delimiter cuts to one width. Ties go to the earlier delimiter."""
    rows = [row for row in islice(csv.reader(io.StringIO(text), delimiter=delimiter), 200) if any(row)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0, delimiter == ","
    width, count = max(widths.items(), key=lambda item: (item[1], item[0]))
    return (-1 if _is_one_column(rows, width, delimiter) else count / len(rows)), False


def _is_one_column(rows: list[list[str]], width: int, delimiter: str) -> bool:
    """Under a lone header, rows cut to `width` may be decimal commas, or text that holds the delimiter."""
    if len(rows[0]) > 1:
        return False
    widths = [len(row) for row in rows]
    first = widths.index(width)
    if delimiter == "," and width == 2 and all(map(_FIGURE.fullmatch, rows[first])):
        return True
    below = widths[first + 1 :]
    return not below or 2 * below.count(1) > len(below)


def _workbook(data: bytes, name: str) -> list[Grid]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
                size = limits.UNPACKED_BYTES // limits.MEGABYTE
                raise InputError(f"{name} unpacks to more than {size} MB. Split it into parts.")
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            grids = []
            for sheet in sheets:
                sheet.reset_dimensions()  # Exporters often state them wrongly.
                rows = ([cell_text(value) for value in row] for row in sheet.iter_rows(values_only=True))
                grids.append(_grid(rows, name if len(sheets) == 1 else f"{name} ({sheet.title})", ""))
            return grids
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise.
        raise InputError(f"{name} is not a readable xlsx workbook. Save it as xlsx, CSV or PDF.") from error


def cell_text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return "" if value is None else str(value)


def _grid(rows: Iterable[list[str]], name: str, delimiter: str) -> Grid:
    lines = _filled(rows, name)
    if not lines:
        return Grid(name, [], [], [])
    start = _header_position(lines)
    header = _with_group_names(lines[start][1], lines[start - 1][1] if start else [])
    body = _without_footnotes([line for line in lines[start + 1 :] if line[1] != lines[start][1]], header)
    body = body[_is_units(body) : len(body) - _ends_in_total(body)]
    # A workbook's cells cannot slip, so there a cell beyond the header only lacks a name.
    width = len(header) if delimiter else max(len(cells) for _, cells in [(0, header), *body])
    overlong = tuple(number for number, cells in body if any(cells[width:]))
    body = [(number, cells + [""] * (width - len(cells))) for number, cells in body if not any(cells[width:])]
    header = header + [""] * (width - len(header))
    used = [index for index in range(width) if header[index] or any(cells[index] for _, cells in body)]
    return Grid(
        name,
        _distinct([" ".join(header[index].split()) or f"column {index + 1}" for index in used]),
        [[cells[index] for index in used] for _, cells in body],
        [number for number, _ in body],
        delimiter,
        overlong,
    )


def _filled(rows: Iterable[list[str]], name: str) -> list[Line]:
    lines, cells = [], 0
    for number, row in enumerate(rows, start=1):
        cells += len(row) + 1
        if cells > limits.TABLE_CELLS:
            raise InputError(f"{name} has more than {limits.TABLE_CELLS:,} cells. Split it into parts.")
        if any(stripped := [cell.strip() for cell in row]):
            lines.append((number, stripped))
    return lines


def _count(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _header_position(lines: list[Line]) -> int:
    """Titles and notes above a table fill fewer cells than its header does."""
    counts = [_count(cells) for _, cells in lines[:_HEADER_WITHIN]]
    usual = sorted(counts)[len(counts) * 3 // 4]
    start = next(index for index, count in enumerate(counts) if count > usual * 0.6)
    for index in range(start + 1, min(start + 4, len(counts) - 1)):
        wordy = not any(map(_FIGURE.fullmatch, lines[index][1]))
        if wordy and counts[index] > counts[start] and counts[index] >= max(counts[index:]):
            start = index
    return start


def _with_group_names(header: list[str], above: list[str]) -> list[str]:
    """Join a header of two rows, such as Treatment and Control above Events, Total, Events, Total."""
    repeated = {name for name, count in Counter(header).items() if name and count > 1}
    if not repeated or _count(above) < 2:
        return header
    names, group = [], ""
    for name, over in zip(header, above + [""] * len(header), strict=False):
        group = over or group
        names.append(f"{group} {name}".strip() if name in repeated else name or over)
    return names


def _without_footnotes(body: list[Line], header: list[str]) -> list[Line]:
    """Drop comments, and lone cells that a gap sets apart below the table."""
    if _count(header) < 2:
        return body
    body = [line for line in body if not (_count(line[1]) == 1 and line[1][0].startswith("#"))]
    end = len(body)
    while end > 1 and _count(body[end - 1][1]) == 1:
        end -= 1
    gaps = [index for index in range(end, len(body)) if body[index][0] > body[index - 1][0] + 1]
    return body[: gaps[0]] if gaps else body


def _is_units(body: list[Line]) -> bool:
    """A first row that names no case, and has only short words above columns of numbers."""
    if len(body) < 3 or body[0][1][0]:
        return False
    below = [dict(enumerate(cells)) for _, cells in body[1:6]]
    return all(
        len(cell) <= 12
        and not _FIGURE.fullmatch(cell)
        and any(_FIGURE.fullmatch(row.get(at, "")) for row in below)
        for at, cell in enumerate(body[0][1])
        if cell
    )


def _ends_in_total(body: list[Line]) -> bool:
    totals = [re.fullmatch(r"(grand )?totals?:?|sum", cells[0].lower()) for _, cells in body]
    return len(body) > 2 and bool(totals[-1]) and not any(totals[:-1])


def _distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct
