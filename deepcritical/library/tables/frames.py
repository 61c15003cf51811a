"""Tables as pandas holds them."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from deepcritical.errors import InputError
from deepcritical.library.decoding import load
from deepcritical.library.tables.columns import holds_counts
from deepcritical.library.tables.figures import Figures, is_missing
from deepcritical.library.tables.grids import Grid, cell_text, read_grids
from deepcritical.library.tables.studies import holds_studies, read_entries
from deepcritical.models import Column, StudyRow

if TYPE_CHECKING:
    import pandas as pd

_MOST_CATEGORIES = 20


def read_table(path: str | Path) -> "pd.DataFrame":
    """A CSV, TSV or xlsx file, with numbers as numbers and missing cells missing."""
    import pandas as pd

    grid = _main_grid(Path(path))
    figures, studies = Figures(grid), holds_studies(grid)
    columns: dict[str, pd.Series] = {}
    for at, name in enumerate(grid.header):
        if figures.is_numeric(at):
            values = pd.Series(figures.column(at, studies and holds_counts(name)), dtype=float)
            whole = ((values % 1 == 0) & (values.abs() < 2**53)).all()
            columns[name] = values.astype("int64") if whole else values
        else:
            columns[name] = pd.Series(_one_spelling(grid.column(at)))
    frame = pd.DataFrame(columns)
    frame.attrs = {"name": grid.name, "row_numbers": tuple(grid.row_numbers)}
    return frame


def is_study_table(frame: "pd.DataFrame") -> bool:
    return holds_studies(_frame_grid(frame.head(200)))


def read_study_table(table: "str | Path | pd.DataFrame") -> list[StudyRow]:
    """One row for each study. Raises InputError, naming row and column, if a cell is impossible."""
    grid = _main_grid(Path(table)) if isinstance(table, str | Path) else _frame_grid(table)
    entries, problems = read_entries(grid)
    if problems:
        more = f" {len(problems) - 3} more rows have faults." if len(problems) > 3 else ""
        raise InputError(" ".join(problems[:3]) + more)
    return [entry.row for entry in entries]


def describe_columns(frame: "pd.DataFrame") -> list[Column]:
    """What someone who writes an analysis needs to know of each column."""
    from pandas.api.types import is_bool_dtype, is_numeric_dtype

    columns = []
    for name, series in frame.items():
        distinct = series.dropna().unique()
        kind: Literal["number", "category", "text"] = "text"
        if is_numeric_dtype(series) and not is_bool_dtype(series):
            kind = "number"
        elif len(distinct) <= _MOST_CATEGORIES and len(distinct) < series.count():
            kind = "category"
        shown = distinct[: _MOST_CATEGORIES if kind == "category" else 5]
        columns.append(
            Column(
                name=str(name),
                kind=kind,
                missing=int(series.isna().sum()),
                distinct=len(distinct),
                examples=[cell_text(value)[:60] for value in shown],
            )
        )
    return columns


def _main_grid(path: Path) -> Grid:
    """Of a workbook's sheets: the study table, or else the one with most cells."""
    grids = read_grids(load(path.expanduser()), path.name)
    studies = [grid for grid in grids if holds_studies(grid)]
    if len(studies) > 1:
        names = ", ".join(grid.name for grid in studies)
        raise InputError(
            f"There are several study tables: {names}. Save the one to pool as a file of its own."
        )
    grid = max(studies or grids, key=lambda grid: len(grid.rows) * len(grid.header))
    if grid.overlong:
        raise InputError(grid.complaint(grid.overlong[0]))
    if not grid.rows:
        raise InputError(f"{grid.name} has no rows. A table needs a header and at least one row.")
    return grid


def _one_spelling(cells: list[str]) -> list[str | None]:
    """Placebo and placebo are one group. Short codes, such as the genotypes Aa and AA, keep their case."""
    first: dict[str, str] = {}
    return [
        None if is_missing(cell) else first.setdefault(cell.casefold() if len(cell) > 2 else cell, cell)
        for cell in cells
    ]


def _frame_grid(frame: "pd.DataFrame") -> Grid:
    known = frame.attrs.get("row_numbers", ())
    numbers = [
        known[label] if isinstance(label, int) and 0 <= label < len(known) else position
        for position, label in enumerate(frame.index, start=1)
    ]
    if frame.index.name is not None:
        frame = frame.reset_index()
    cells = frame.astype(object).where(frame.notna(), None).to_numpy()
    rows = [[cell_text(value).strip() for value in row] for row in cells]
    return Grid(frame.attrs.get("name", "The table"), [str(name) for name in frame.columns], rows, numbers)
