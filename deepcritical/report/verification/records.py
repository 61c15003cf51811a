"""The state against the stored sources, and the study tables and verdicts against the state."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

from deepcritical import stats
from deepcritical.errors import InputError
from deepcritical.models import Finding, Inquiry, Number, Paper, ResearchState, Span, digest
from deepcritical.nlp import numerals
from deepcritical.report.cells import table_name
from deepcritical.report.study_tables import read_table
from deepcritical.report.verification.comparing import contrast, differences


def missing_papers(state: ResearchState) -> Iterator[str]:
    for inquiry in state.inquiries:
        for finding in inquiry.findings:
            if finding.paper_id not in state.papers:
                yield f"state.json, finding {finding.id}: it cites {finding.paper_id}, an unknown paper."


def check(state: ResearchState, folder: Path) -> list[str]:
    @cache
    def source(name: str) -> str | None:
        path = folder / "sources" / f"{name}.txt"
        return path.read_bytes().decode(errors="replace") if name.isalnum() and path.is_file() else None

    errors: list[str] = []
    for inquiry in state.inquiries:
        for finding in inquiry.findings:
            paper = state.papers[finding.paper_id]
            place = f"{inquiry.id}, finding {finding.id} ({paper.label})"
            text = source(finding.span.source) if finding.span else None
            errors += (f"{place}: {fault}." for fault in _finding(finding, paper, text))
        errors += _table(state, inquiry, folder)
        errors += _verdict(state, inquiry)
    return errors


def _finding(finding: Finding, paper: Paper, text: str | None) -> Iterator[str]:
    if finding.span is None:
        yield "its quote points to no source"
        return
    name = f"sources/{finding.span.source}.txt"
    if text is None:
        yield f"{name} is missing"
        return
    if digest(text) != finding.span.source:
        yield f"{name} has been changed since it was stored"
    # A paper may have gained its full text since it was quoted.
    elif not paper.text.startswith(text) and finding.quote not in paper.text:
        yield f"{name} is not the text of this paper"
    if not finding.quote == finding.span.text == _at(text, finding.span):
        yield f"the quote is not in {name}: it is {contrast(finding.quote, _at(text, finding.span))}"
    for field, number in finding.numbers.items():
        if not _is_printed(number, text):
            yield f'{field} is {number.value:.12g}, but {name} prints "{_at(text, number.span)}"'


def _at(text: str, span: Span) -> str:
    return text[span.start : span.end]


def _is_printed(number: Number, text: str) -> bool:
    printed = _at(text, number.span)
    if printed != number.span.text:
        return False
    try:
        if float(printed) == number.value:
            return True
    except ValueError:
        pass
    # Whether a comma is a decimal point, or a dash a minus, can depend on the words around it.
    line = text[text.rfind("\n", 0, number.span.start) + 1 : number.span.end + 200]
    offset = number.span.start - text.rfind("\n", 0, number.span.start) - 1
    in_place = any(each.start == offset for each in numerals.locate(line, number.value))
    return in_place or numerals.prints(printed, number.value)


def _table(state: ResearchState, inquiry: Inquiry, folder: Path) -> Iterator[str]:
    name, expected = table_name(inquiry), state.study_table(inquiry)
    if not (path := folder / name).is_file():
        yield f"{name} is missing."
        return
    try:
        found = stats.from_frame(read_table(path))
    except ValueError as error:
        yield f"{name} cannot be read: {error}"
        return
    if len(found) != len(expected):
        yield f"{name} has {len(found)} rows, but {inquiry.id} has {len(expected)} findings."
        return
    for number, (row, ours) in enumerate(zip(found, expected, strict=True), 2):
        for difference in differences(row.model_dump(), ours.model_dump()):
            yield f"{name}, row {number} ({ours.study}): {difference}."


def _verdict(state: ResearchState, inquiry: Inquiry) -> Iterator[str]:
    if inquiry.verdict is None:
        return
    place = f"state.json, the verdict on {inquiry.id}"
    try:
        decided = stats.decide(
            state.study_table(inquiry), inquiry.hypothesis.protocol, state.edits_of(inquiry)
        )
    except InputError as error:
        yield f"{place}: it cannot be decided again. {error}"
        return
    stored, expected = (
        each.model_dump(mode="json", exclude={"version"}) for each in (inquiry.verdict, decided)
    )
    for difference in islice(differences(stored, expected), 3):
        yield f"{place}: {difference}."
