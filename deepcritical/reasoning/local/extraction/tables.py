"""Read results from Markdown tables, whether their cells are parted by pipes or by aligned spaces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from deepcritical.models import Paper
from deepcritical.reasoning import grounding
from deepcritical.reasoning.local.extraction.arms import Arms
from deepcritical.reasoning.local.extraction.contrasts import Contrast, foreign
from deepcritical.reasoning.local.extraction.labels import Mention
from deepcritical.reasoning.local.extraction.outcomes import times
from deepcritical.reasoning.local.extraction.passages import Passage, plain
from deepcritical.reasoning.local.extraction.quantities import Quantity, quantities
from deepcritical.reasoning.local.extraction.results import Result
from deepcritical.reasoning.local.extraction.sizes import Figure, Sizes, Standing

_LINE = re.compile(r"[^\r\n]+")
_RULE = re.compile(r"[\s|:+=-]+")
_SPACES = re.compile(r" {2,}")
_FOOTNOTE = re.compile(r"\[[^\]]{0,4}\]\([^)]{0,40}\)|[*†‡§¶\\]")
_STARTS_WITH_A_FIGURE = re.compile(r"[(<>−–-]?[\d.]+(?![\d.]*[- ]?(?:day|week|month|year|h\b|mg))")
_EVERYONE = re.compile(r"(?:total|all|overall)\b", re.I)
_BASELINE = re.compile(
    r"baseline (?:\w+ ){0,3}characteristics|characteristics (?:\w+ ){0,4}baseline|demographic", re.I
)
_COUNTED = re.compile(r"\b(?:no\.|n\b|number|deaths)", re.I)
_IN_PERCENT = re.compile(r"\b(?:no\.?|n|number)(?: ?/ ?(?:total )?(?:no\.?|n))?,? ?[(\[]%", re.I)
_BRACKETED_PERCENT = re.compile(r"(?<=\d)(?=\))")
_LONGEST_ROW = 1000
_CAPTION = 400


@dataclass
class _Header:
    columns: dict[int, Mention]
    """The arm that each column of figures belongs to."""
    width: int
    text: str
    """With the caption."""
    sizes: Sizes | None = None
    heading: str = ""
    """The last row that had no figures."""
    has_rows: bool = False


def table_results(paper: Paper, arms: Arms) -> Iterator[Result]:
    text = paper.text
    header = None
    for line in _LINE.finditer(text):
        row = line.group().strip()
        if not row or _RULE.fullmatch(row):
            continue
        cells = _cells(row) if len(row) <= _LONGEST_ROW else []
        if len(cells) < 2 and not (header and line.group().startswith("  ") and cells):
            header = None
        elif new := _header(
            cells, row, " ".join(text[max(0, line.start() - _CAPTION) : line.end()].split()), arms
        ):
            header = new
        elif header and not any(_STARTS_WITH_A_FIGURE.match(cell) for cell in cells[1:]):
            header = _with_subheading(header, cells, row)
        elif header and not _BASELINE.search(header.text):
            header.has_rows = True
            yield from _row(
                header, cells, Passage(row, line.start(), grounding.section_at(paper, line.start()))
            )


def _cells(row: str) -> list[str]:
    cells = row.removeprefix("|").removesuffix("|").split("|") if row.startswith("|") else _SPACES.split(row)
    return [_FOOTNOTE.sub("", plain(cell)).strip() for cell in cells]


def _header(cells: list[str], row: str, text: str, arms: Arms) -> _Header | None:
    if any(_STARTS_WITH_A_FIGURE.match(cell) for cell in cells):
        return None
    named = [
        arms.mentions(f"{cell} group" if "(" not in cell and "roup" not in cell else cell) for cell in cells
    ]
    columns = {n: found[0] for n, found in enumerate(named) if len({each.side for each in found}) == 1}
    columns = {n: mention for n, mention in columns.items() if mention.side != "other"}
    if {mention.side for mention in columns.values()} != {"treatment", "control"}:
        return None
    # An aligned table's empty corner leaves no cell.
    if not row.startswith("|") and (0 in columns or _EVERYONE.match(cells[0])):
        columns, cells = {n + 1: mention for n, mention in columns.items()}, ["", *cells]
    header = _Header(columns, len(cells), text)
    _read_sizes(header, cells, row)
    return header


def _with_subheading(header: _Header, cells: list[str], row: str) -> _Header | None:
    """A row of words is a heading, more of the header, or a split of each arm that we cannot follow."""
    filled = [cell for cell in cells if cell]
    if len(filled) == 1:
        header.heading = filled[0]
    elif not header.has_rows:
        cells = [""] * (header.width - len(cells)) + cells
        if len(cells) > header.width:
            return None
        header.text += f" {row}"
        _read_sizes(header, cells, row)
    return header


def _read_sizes(header: _Header, cells: list[str], row: str) -> None:
    sizes = {n: q["size"] for n in header.columns for q in quantities(cells[n]) if q.kind == "size"}
    if sizes.keys() != header.columns.keys():
        return
    first, second, *rest = header.columns
    # Where the same two arms are repeated for subgroups, the whole trial comes first and is the largest.
    repeated = len({mention.text for mention in header.columns.values()}) == 2
    if rest and repeated and all(sizes[n] < min(sizes[first], sizes[second]) for n in rest):
        header.columns = {n: header.columns[n] for n in (first, second)}
    by_side = {mention.side: Figure(sizes[n], row) for n, mention in header.columns.items()}
    if len(header.columns) == len(by_side) == 2:
        header.sizes = Sizes(by_side["treatment"], by_side["control"], Standing.ANALYSED)


def _row(header: _Header, cells: list[str], passage: Passage) -> Iterator[Result]:
    label = cells[0]
    if max(header.columns) >= len(cells):
        return
    described = f"{header.text} {header.heading} {label}"
    figures = [_figure(cells[n], label, described) for n in header.columns]
    if not all(figures):
        return
    contrast = Contrast([figure for figure in figures if figure], arms=list(header.columns.values()))
    topic = label if foreign(label) - foreign("day week month year") else f"{header.heading} {label}"
    time = next(iter(times(label) or times(header.heading)), None)
    wording = f"{header.heading}: {label}"
    yield Result(passage, contrast, topic, wording, time, sizes=header.sizes, in_table=True)


def _figure(cell: str, label: str, described: str) -> Quantity | None:
    """The first statistic in a cell. Its row or column says what a bare "12 (8)" is."""
    if re.search(r"\bmean\b.{0,12}\bSD\b", label, re.I):
        cell = re.sub(r"\((?=[\d.·]+\))", "(SD ", cell)
    elif _IN_PERCENT.search(described) and not re.search(r"mean|median", label, re.I):
        cell = _BRACKETED_PERCENT.sub("%", cell, count=1)
    first = next(iter(quantities(cell)), None)
    if not first or first.start > 0 or first.kind not in ("count", "mean") or first.note:
        return None
    return first if not first.is_bare or (_COUNTED.search(label) and first.end == len(cell)) else None
