"""Read the rows of a study table, and refuse numbers that cannot be."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from deepcritical.errors import InputError
from deepcritical.library.tables.columns import (
    ARMS,
    Layout,
    find_layout,
    holds_counts,
    looks_like_studies,
    measure_named,
)
from deepcritical.library.tables.figures import Figures, is_missing
from deepcritical.library.tables.grids import Grid
from deepcritical.library.tables.unfolding import unfold
from deepcritical.models import Design, Measure, RiskOfBias, Species, StudyRow

# The first that fits wins: "non-randomised" holds "randomised".
_DESIGNS: dict[Design, str] = {
    "review": r"review|meta-?analys",
    "protocol": r"^protocol",
    "quasi-randomised": r"quasi.?(random|rct)|alternat|systematic|pseudo.?random",
    "non-randomised": r"(non|not|un).?(random|rct)|quasi|before.{1,5}after|\bcct\b",
    "case-control": r"case.?control",
    "randomised": r"(?<!mendelian )random|\brcts?\b",
    "cross-sectional": r"cross.?section|survey",
    "cohort": r"cohort|prospective|retrospective|longitudinal",
    "case-series": r"case.?(series|report)",
    "laboratory": r"laborator|in.vitro|in.vivo",
    "computational": r"computation|in.silico|simulation",
}
_SPECIES: dict[Species, str] = {
    "cell": r"cell|vitro",
    "human": r"human|people|patient|sapiens",
    "unknown": r"unknown",
    "animal": r"\w",
}
_RISKS: dict[RiskOfBias, str] = {
    "high": "high|serious|critical",
    "some concerns": "some|unclear|moderate",
    "low": "low",
}
_SUMMARY = re.compile(r"(sub|grand )?totals?( \(.*\))?:?|overall|pooled|summary|sum", re.IGNORECASE)
_COPIED = ("intervention", "comparator", "outcome", "time_point", "registry_id", "excluded")
_RATIOS = ("RR", "OR", "HR", "IRR")


@dataclass(frozen=True)
class Entry:
    """One checked row, with the cell that each of its numbers came from."""

    row: StudyRow
    row_number: int
    numbers: dict[str, float]
    places: dict[str, str]
    descriptions: dict[str, str]


def holds_studies(grid: Grid) -> bool:
    return looks_like_studies(unfold(replace(grid, rows=grid.rows[:200])).header)


def read_entries(grid: Grid) -> tuple[list[Entry], list[str]]:
    """The sound rows, and a sentence about each of the others."""
    grid = unfold(grid)
    table = _Table(grid, find_layout(grid.header, grid.name))
    entries, problems = [], [grid.complaint(number) for number in grid.overlong]
    for index in range(len(grid.rows)):
        try:
            if entry := table.entry(index):
                entries.append(entry)
        except InputError as error:
            problems.append(str(error))
    return entries, problems


class _Table:
    def __init__(self, grid: Grid, layout: Layout) -> None:
        self.grid, self.layout = grid, layout
        figures = Figures(grid)
        self.numeric = dict(layout.numbers)
        if "ci_level" in layout.descriptions:
            self.numeric["ci_level"] = layout.descriptions["ci_level"]
        kept = {
            "study",
            "year",
            "design",
            "species",
            "measure",
            "risk_of_bias",
            "inverted",
            "swapped",
            *_COPIED,
        }
        taken = {at for role, at in layout.descriptions.items() if role in kept} | set(self.numeric.values())
        self.others = [at for at in range(len(grid.header)) if at not in taken]
        self.values = {
            at: figures.column(at, holds_counts(grid.header[at]))
            for at in [*self.numeric.values(), *filter(figures.is_numeric, self.others)]
        }
        self.name_column = layout.descriptions.get("study")
        if self.name_column is None and 0 in self.others and 0 not in self.values:
            self.name_column = self.others.pop(0)

    def entry(self, index: int) -> Entry | None:
        cells = self.grid.rows[index]
        said = {role: " ".join(cells[at].split()) for role, at in self.layout.descriptions.items()}
        said = {role: text for role, text in said.items() if not is_missing(text)}
        name = "" if self.name_column is None else " ".join(cells[self.name_column].split())
        if _SUMMARY.fullmatch(name):  # Pooling a table's own total would count everyone twice.
            return None
        if not name and all(is_missing(cells[at]) for at in self.numeric.values()):
            return None
        name = name or f"Row {self.grid.row_numbers[index]}"
        measure = self._measure(index, said)
        numbers, places = self._numbers(index, measure)
        year = re.search(r"\b(1[89]|20)\d\d\b", said.get("year", name))
        if year and self.name_column is not None and "author" in self.grid.header[self.name_column].lower():
            name = name if year[0] in name else f"{name} {year[0]}"
        fields: dict[str, Any] = {role: said[role] for role in _COPIED if role in said} | numbers
        if fields.get("excluded", "").lower() in ("no", "n", "false", "0"):
            del fields["excluded"]
        row = StudyRow(
            study=name,
            year=int(year[0]) if year else None,
            design=next(_fitting(_DESIGNS, said.get("design", "")), "unknown"),
            species=next(_fitting(_SPECIES, said.get("species", "")), "unknown"),
            risk_of_bias=next(_fitting(_RISKS, said.get("risk_of_bias", "")), "not assessed"),
            measure=measure,
            inverted=_is_yes(said.get("inverted", "")),
            swapped=_is_yes(said.get("swapped", "")),
            moderators=self._moderators(index),
            **fields,
        )
        return Entry(row, self.grid.row_numbers[index], numbers, places, said)

    def _measure(self, index: int, said: dict[str, str]) -> Measure | None:
        if "measure" not in said:
            return self.layout.measure
        if (measure := measure_named(said["measure"])) is None and "estimate" in self.numeric:
            at = self.layout.descriptions["measure"]
            raise self._error(index, at, "is not a known measure. Use RR, OR, HR, IRR, RD, MD or SMD")
        return measure

    def _numbers(self, index: int, measure: Measure | None) -> tuple[dict[str, float], dict[str, str]]:
        numbers = {}
        for role, at in self.numeric.items():
            if (value := self.values[at][index]) is not None:
                numbers[role] = value
            elif not is_missing(self.grid.rows[index][at]):
                raise self._error(index, at, "is not a number. Correct it, or leave the cell empty")
        for role, fault in _faults(numbers, measure):
            raise self._error(index, self.numeric[role], f"{fault}. Correct the cell")
        places = {role: self.grid.place(index, self.numeric[role]) for role in numbers}
        for arm in ARMS:
            events, without = f"events_{arm}", numbers.pop(f"without_{arm}", None)
            if without is not None and events in numbers:
                numbers[f"total_{arm}"] = numbers[events] + without
                places[f"total_{arm}"] = f"{places[events]} plus {places[f'without_{arm}']}"
        if 0 < numbers.get("ci_level", 0) < 1:
            numbers["ci_level"] *= 100
        if self.layout.level and "ci_level" not in numbers and "ci_lower" in numbers:
            numbers["ci_level"], places["ci_level"] = self.layout.level, places["ci_lower"]
        return numbers, places

    def _moderators(self, index: int) -> dict[str, str | float]:
        found: dict[str, str | float] = {}
        for at in self.others:
            if not is_missing(cell := self.grid.rows[index][at]):
                value = self.values[at][index] if at in self.values else None
                found[self.grid.header[at]] = cell if value is None else value
        return found

    def _error(self, index: int, at: int, fault: str) -> InputError:
        cell = self.grid.rows[index][at][:60]
        study = "" if self.name_column is None else self.grid.rows[index][self.name_column][:60]
        where = f"{self.grid.name}, {self.grid.place(index, at)}" + (f" ({study})" if study else "")
        return InputError(f'{where}: "{cell}" {fault}.')


def _faults(numbers: dict[str, float], measure: Measure | None) -> Iterator[tuple[str, str]]:
    for role, value in numbers.items():
        quantity = role.split("_")[0]
        if quantity in ("events", "without", "total", "n", "sd") and value < 0:
            yield role, "is negative"
        if quantity in ("events", "without", "total", "n") and not value.is_integer():
            yield role, "is not a whole number, as a count must be"
        if quantity in ("total", "n") and value == 0:
            yield role, "leaves the group empty"
        if quantity == "events" and value > (total := numbers.get(role.replace("events", "total"), value)):
            yield role, f"is more events than the total of {total:.0f}"
        if role in ("estimate", "ci_lower", "ci_upper") and measure in _RATIOS and value <= 0:
            yield role, "is not above zero, as a ratio must be"
    if abs(numbers.get("r", 0)) > 1:
        yield "r", "is not between -1 and 1"
    if not 0 < numbers.get("ci_level", 95) < 100:
        yield "ci_level", "is not between 0 and 100"
    if "ci_lower" in numbers and "ci_upper" in numbers:
        lower, upper = numbers["ci_lower"], numbers["ci_upper"]
        if lower > upper:
            yield "ci_lower", f"is above the upper limit, {upper:g}"
        if not lower <= numbers.get("estimate", lower) <= upper:
            yield "estimate", f"is outside its interval, {lower:g} to {upper:g}"


def _fitting(patterns: dict[Any, str], text: str) -> Iterator[Any]:
    return (name for name, pattern in patterns.items() if re.search(pattern, text, re.IGNORECASE))


def _is_yes(text: str) -> bool:
    return text.lower() in ("yes", "y", "true", "1")
