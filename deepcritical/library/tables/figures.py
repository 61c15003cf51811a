"""Read a column of numbers, whichever marks it uses for decimals and thousands."""

import math
import re
from functools import cached_property

from deepcritical.errors import InputError
from deepcritical.library.tables.grids import Grid

_MISSING = {"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "nr", "not reported", "-", "–", "—", ".", "?"}
_GROUPING = re.compile(r"(?<=\d)[ '’\u00a0\u202f\u2009](?=\d{3}(?!\d))")
_SHAPES = {
    mark: re.compile(
        rf"[-+]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other}][0-9]{{3}})+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
        r"(?:[eE][-+]?[0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
_SIGNS = str.maketrans("−–·０１２３４５６７８９．－", "--.0123456789.-")


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def _tidy(cell: str) -> str:
    return _GROUPING.sub("", cell.translate(_SIGNS)).lstrip("'")


def _value(cell: str, mark: str) -> float | None:
    if not _SHAPES[mark].fullmatch(cell):
        return None
    value = float(cell.replace("," if mark == "." else ".", "").replace(",", "."))
    return value if math.isfinite(value) else None


def _marks(cells: list[str]) -> set[str]:
    """The decimal marks that some cell proves: "0,5" does, and "1,500" does not."""
    fits = ([mark for mark, shape in _SHAPES.items() if shape.fullmatch(_tidy(cell))] for cell in cells)
    return {marks[0] for marks in fits if len(marks) == 1}


class Figures:
    """The numbers of a grid. A column settles its own decimal mark if it can, and else follows the table."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    def is_numeric(self, column: int) -> bool:
        cells = {cell for cell in self._grid.column(column) if not is_missing(cell)}
        return bool(cells) and all(
            any(shape.fullmatch(_tidy(cell)) for shape in _SHAPES.values()) for cell in cells
        )

    def column(self, column: int, counts: bool = False) -> list[float | None]:
        """None for a cell that is missing or no number. In a column of `counts`, a mark groups thousands."""
        cells = [_tidy(cell) for cell in self._grid.column(column)]
        proven = _marks(cells)
        values = []
        for row, cell in enumerate(cells):
            point, comma = _value(cell, "."), _value(cell, ",")
            if point is None or comma is None or point == comma:
                values.append(comma if point is None else point)
            else:
                values.append(point if self._mark(cell, proven, counts, row, column) == "." else comma)
        return values

    @cached_property
    def _table_marks(self) -> set[str]:
        return _marks([cell for row in self._grid.rows[:2000] for cell in row if len(cell) < 30])

    def _mark(self, cell: str, proven: set[str], counts: bool, row: int, column: int) -> str:
        delimiter = self._grid.delimiter
        if len(proven) == 1:
            return next(iter(proven))
        if counts and ("," in cell or delimiter not in ("", ",")):
            return "." if "," in cell else ","
        if "." in cell and not delimiter:
            return "."
        if not proven and len(self._table_marks) == 1:
            return next(iter(self._table_marks))
        if "." in cell or (delimiter == "," and not proven):
            return "."
        if delimiter == ";":
            return ","
        raise InputError(
            f'{self._grid.name}, {self._grid.place(row, column)}: "{cell}" could be '
            f"{cell.replace(',', '')} or {cell.replace(',', '.')}. Write it as one of these."
        )
