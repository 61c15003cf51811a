"""Split cells that hold several numbers, as papers print them: "12/150", "0.83 (0.75 to 0.93)"."""

import re
from dataclasses import replace

from deepcritical.library.tables.columns import measure_named, words
from deepcritical.library.tables.figures import is_missing
from deepcritical.library.tables.grids import Grid

_NUMBER = r"([-−]?\d+(?:[.,·]\d+)?)"
_LIMITS = rf"[(\[]?(?:95% ?CI[:,]? ?)?{_NUMBER} ?(?:to|[-–—;]|, ) ?{_NUMBER}[)\]]?"
_FRACTION = re.compile(r"(\d[\d,]*) ?/ ?(\d[\d,]*)(?: \([\d.,]+ ?%?\))?")
_SPREAD = re.compile(rf"{_NUMBER} ?(?:±|\() ?{_NUMBER}\)?")
_INTERVAL = re.compile(_LIMITS)
_ESTIMATE = re.compile(rf"{_NUMBER} (?=[(\[]){_LIMITS}")
_ROLES = {"events", "event", "deaths", "cases", "n", "total", "mean", "sd"}


def unfold(grid: Grid) -> Grid:
    header: list[str] = []
    columns: list[list[str]] = []
    for at, name in enumerate(grid.header):
        for part, cells in _parts(name, grid.column(at)).items():
            header.append(part)
            columns.append(cells)
    return replace(grid, header=header, rows=[list(row) for row in zip(*columns, strict=True)])


def _parts(name: str, cells: list[str]) -> dict[str, list[str]]:
    said = words(name)
    arm = " ".join(word for word in said if word not in _ROLES)
    level = next((word for word in said if word in ("90", "99")), "95")
    limits = [f"lower {level}% CI", f"upper {level}% CI"]
    shapes = []
    if "ci" in said or "interval" in said or measure_named(name):
        shapes += [(_ESTIMATE, [measure_named(name) or "estimate", *limits]), (_INTERVAL, limits)]
    if {"mean", "sd"} <= set(said):
        shapes.append((_SPREAD, [f"mean {arm}", f"sd {arm}"]))
    if not {"date", "month", "pressure", "bp"} & set(said):
        shapes.append((_FRACTION, [f"events {arm}", f"total {arm}"]))
    for shape, parts in shapes:
        if all(shape.fullmatch(cell) or is_missing(cell) for cell in cells) and not all(
            map(is_missing, cells)
        ):
            found = [shape.fullmatch(cell) for cell in cells]
            return {
                part: [cell[at] if cell else "" for cell in found] for at, part in enumerate(parts, start=1)
            }
    return {name: cells}
