"""What each analysis returns, and the rows that it works on."""

import re
from collections.abc import Sequence
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from pydantic import Field

from deepcritical.errors import InputError
from deepcritical.models import Record
from deepcritical.models.pooling import Point, printed

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_LEVELS = 20

_BASELINE = re.compile(
    r"(control|ctrl|placebo|sham|vehicle|untreated|unexposed|usual|wild.?type|wt|no|none|false)\b", re.I
)


class Result(Record):
    title: str
    summary: str
    n: int
    effects: dict[str, Point]
    """Effect sizes with 95% intervals, on the scale people read. The first is the main one."""
    tests: dict[str, float]
    """The p value of each test."""
    description: list[list[str]] = Field(default_factory=list)
    """A table of the data for people, with its header."""
    notes: list[str] = Field(default_factory=list)

    def _tables(self) -> list[list[list[str]]]:
        effects = [
            [name, printed(point.estimate), point.limits("MD")] for name, point in self.effects.items()
        ]
        tests = [[name, p_value(p).removeprefix("= ")] for name, p in self.tests.items()]
        tables = [self.description, [["Effect", "Estimate", "95% CI"], *effects], [["Test", "p"], *tests]]
        return [table for table in tables if table]

    def __str__(self) -> str:
        blocks = [f"{self.title}\n{self.summary}"]
        for table in self._tables():
            widths = [max(map(len, column)) for column in zip(*table, strict=True)]
            blocks.append("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table))
        return "\n\n".join([*blocks, "\n".join(self.notes)])

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from jinja2 import Template

        source = files(__package__).joinpath("result.html").read_text(encoding="utf-8")
        page = Template(source, autoescape=True, trim_blocks=True).render(result=self, tables=self._tables())
        return {"text/plain": str(self), "text/html": page.replace("$", "<span>$</span>")}


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}" if p < 0.1 else f"= {p:.2f}"


def around(estimate: float, margin: float) -> Point:
    return Point(estimate=estimate, ci_lower=estimate - margin, ci_upper=estimate + margin)


def stated(point: Point) -> str:
    return f"{printed(point.estimate)} (95% CI {point.limits('MD')})"


def complete(
    frame: "DataFrame", columns: Sequence[str], numeric: Sequence[str]
) -> tuple["DataFrame", list[str]]:
    """The rows that have both values, and the notes that go with them."""
    from pandas.api.types import is_numeric_dtype

    for name in columns:
        if list(frame.columns).count(name) != 1 or columns.count(name) > 1:
            raise InputError(
                f'"{name}" must name one column, once. Choose from: {", ".join(map(str, frame))}.'
            )
        if name in numeric and not is_numeric_dtype(frame[name]):
            raise InputError(
                f'"{name}" holds text where numbers are needed. Correct it or choose another column.'
            )
    rows = frame[list(columns)]
    rows = rows[~rows.isin([float("inf"), -float("inf")]).any(axis=1)].dropna()
    notes = ["Rows are taken to be independent, and nothing is adjusted for."]
    if missing := len(frame) - len(rows):
        notes.append(f"Left out for a missing value: {missing:,} of {len(frame):,} rows.")
    return rows.astype(dict.fromkeys(numeric, float)), notes


def label(level: object) -> str:
    return f"{level:g}" if isinstance(level, float) else str(level)


def levels_of(rows: "DataFrame", column: str, reference: object = None) -> list[Any]:
    """A column's values, sorted, after the reference: the one given, or one that reads like a control."""
    found = rows[column].unique().tolist()
    if not 2 <= len(found) <= MAX_LEVELS:
        raise InputError(
            f'"{column}" has {len(found):,} different values. Choose a column with 2 to {MAX_LEVELS}.'
        )
    found.sort(key=lambda level: (isinstance(level, str), level))
    if reference is None:
        reference = next((level for level in found if _BASELINE.match(label(level))), found[0])
    elif reference not in found:
        raise InputError(
            f'"{column}" has no value "{reference}". Choose from: {", ".join(map(label, found))}.'
        )
    return sorted(found, key=lambda level: bool(level != reference))
