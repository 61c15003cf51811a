"""An extraction sheet as papers: one for each study, whose text is its rows written out."""

import re
from collections import defaultdict
from string import Formatter
from typing import cast

from deepcritical.library.identifiers import find_doi, find_pmid, find_registry_ids
from deepcritical.library.tables.columns import BINARY, CONTINUOUS, CORRELATION, INTERVAL, PROPORTION
from deepcritical.library.tables.grids import Grid, cell_text
from deepcritical.library.tables.studies import Entry, read_entries
from deepcritical.models import Comparison, Number, NumberName, Paper, SheetRow, Span

_RESULTS = {
    BINARY: "{events_treatment} of {total_treatment} with {intervention}, "
    "against {events_control} of {total_control} with {comparator}",
    CONTINUOUS: "mean {mean_treatment} (SD {sd_treatment}, n = {n_treatment}) with {intervention}, "
    "against {mean_control} (SD {sd_control}, n = {n_control}) with {comparator}",
    INTERVAL: "{measure} {estimate} ({ci_level}% CI {ci_lower} to {ci_upper}) "
    "for {intervention} against {comparator}",
    CORRELATION: "r = {r} (n = {n}) with {intervention}",
    PROPORTION: "{events} of {total} with {intervention}",
}
_CONTEXT = {"population": "Population", "time_point": "Time point", "design": "Design", "species": "Species"}

Offsets = dict[str, tuple[int, int]]


def from_sheet(paper: Paper) -> bool:
    """Registries post rows too, but those are one trial's own report."""
    return bool(paper.rows) and paper.source == "library"


def topic(row: Comparison) -> str:
    """What a row is about, without its study or its numbers."""
    return ". ".join(part for part in (row.intervention, row.outcome, row.population) if part)


def read_sheet(grid: Grid) -> tuple[list[Paper], list[str]]:
    entries, problems = read_entries(grid)
    studies: dict[tuple[str, int | None, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        where = f"{grid.name}, row {entry.row_number} ({entry.row.study})"
        if entry.row.excluded:
            problems.append(f"{where} is marked as excluded, and was left out.")
        elif not any(entry.numbers.keys() >= set(names) for names in _RESULTS):
            problems.append(f"{where} has no complete set of numbers, and was left out.")
        else:
            studies[entry.row.study, entry.row.year, entry.descriptions.get("credit", "")].append(entry)
    if unnamed := [entry for entry in entries if not (entry.row.intervention and entry.row.outcome)]:
        problems.append(
            f"{grid.name}: {len(unnamed)} rows name no intervention or no outcome, so no question can find "
            'them. Add the columns "intervention" and "outcome", or give the table as data to pool.'
        )
    return [_paper(rows, grid.name) for rows in studies.values()], problems


def _paper(entries: list[Entry], file: str) -> Paper:
    first, said = entries[0].row, entries[0].descriptions
    written = [_write_out(entry) for entry in entries]
    paper = Paper(
        id=re.sub(r"\W+", "-", first.study.lower()).strip("-"),
        title=first.study,
        year=first.year,
        doi=find_doi(said.get("doi", "")),
        pmid=find_pmid(said.get("pmid", "")),
        registry_ids=find_registry_ids(first.registry_id) or [*filter(None, [first.registry_id])],
        body="\n\n".join(text for text, _ in written),
        note=f"Figures from {said.get('credit', file).rstrip('.')}.",
    )
    source, start = paper.text_hash, len(paper.title) + 2
    for entry, (text, offsets) in zip(entries, written, strict=True):
        places = entry.places | {"quote": f"row {entry.row_number}"}
        spans = {
            name: Span(
                source=source,
                start=start + left,
                end=start + right,
                text=text[left:right],
                place=places[name],
            )
            for name, (left, right) in offsets.items()
        }
        paper.rows.append(_row(entry, spans))
        start += len(text) + 2
    return paper


def _write_out(entry: Entry) -> tuple[str, Offsets]:
    """The row as a paragraph, with the place of each number and of the sentence that holds them."""
    row, said = entry.row, entry.descriptions
    values = {name: cell_text(value) for name, value in entry.numbers.items()}
    wording = {
        "intervention": row.intervention or "the intervention",
        "comparator": row.comparator or "the comparator",
        "measure": row.measure or "estimate",
        "ci_level": "95",
    } | values
    template = "; ".join(result for names, result in _RESULTS.items() if values.keys() >= set(names))
    outcome = row.outcome or "outcome"
    text, offsets = f"{outcome[0].upper()}{outcome[1:]}: ", {}
    for literal, name, _, _ in Formatter().parse(template + "."):
        text += literal
        if name in values:
            offsets[name] = (len(text), len(text) + len(values[name]))
        text += wording[name] if name else ""
    offsets["quote"] = (0, len(text))
    context = "".join(
        f" {label}: {said[role].rstrip('.')}." for role, label in _CONTEXT.items() if role in said
    )
    return text + context, offsets


def _row(entry: Entry, spans: dict[str, Span]) -> SheetRow:
    row = entry.row
    return SheetRow(
        population=entry.descriptions.get("population", ""),
        intervention=row.intervention,
        comparator=row.comparator,
        outcome=row.outcome,
        time_point=row.time_point,
        design=row.design,
        species=row.species if "species" in entry.descriptions else "human",
        measure=row.measure,
        quote=spans["quote"],
        numbers={
            cast(NumberName, name): Number(value=value, span=spans[name])
            for name, value in entry.numbers.items()
            if name in spans
        },
    )
