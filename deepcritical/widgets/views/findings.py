"""One row in full: its source with the quote marked, and what the user may correct."""

from itertools import pairwise
from typing import Any, get_args

from deepcritical.errors import InputError
from deepcritical.models import (
    Design,
    Directness,
    Finding,
    Inquiry,
    Measure,
    NumberName,
    Paper,
    ResearchState,
    RiskOfBias,
    Stance,
)
from deepcritical.models.pooling import MEASURE_NAMES
from deepcritical.stats.edits import edited
from deepcritical.widgets.views.evidence import hit_id
from deepcritical.widgets.views.status import Json

CONTEXT = 20_000
"""Characters of a long source that are sent on each side of what is marked."""

Mark = tuple[int, int, str]

_JUDGMENTS: dict[str, list[Any]] = {
    "stance": list(get_args(Stance)),
    "risk_of_bias": list(get_args(RiskOfBias)),
    "directness": list(get_args(Directness)),
    "design": list(get_args(Design)),
    "measure": [
        ["", "Not stated"],
        *([name, MEASURE_NAMES[name].capitalize()] for name in get_args(Measure)),
    ],
}
_WORDS = {"sd": "SD", "ci": "CI", "n": "N", "r": "r", "treatment": "in treatment", "control": "in control"}
_INTEGRITY = {"unchecked": "Not checked for retraction.", "clear": "No retraction was found."}


def label(field: str) -> str:
    """Such as "events in treatment" for `events_treatment`."""
    return " ".join(_WORDS.get(word, word) for word in field.split("_"))


def source(state: ResearchState, hypothesis_id: str, row_id: str) -> Json:
    for inquiry in (each for each in state.inquiries if each.id == hypothesis_id):
        for finding in (each for each in inquiry.findings if each.id == row_id):
            return _finding(state, inquiry, finding)
        for paper_id, hit in inquiry.hits.items():
            if hit_id(inquiry, paper_id) == row_id:
                return _paper(state.papers[paper_id], []) | {"reason": hit.reason}
    raise InputError("That row is no longer in the run. Choose another.")


def segments(text: str, marks: list[Mark]) -> list[list[str]]:
    """The text as pairs of kind and words. It is cut here, as JavaScript counts offsets differently."""
    edges = [edge for start, end, _ in marks for edge in (start, end)] or [0]
    first, last = max(0, min(edges) - CONTEXT), min(len(text), max(edges) + CONTEXT)
    pieces = [
        [next((kind for a, b, kind in marks if a <= start and end <= b), ""), text[start:end]]
        for start, end in pairwise(sorted({first, last, *edges}))
    ]
    return [["", "… "]] * (first > 0) + pieces + [["", " …"]] * (last < len(text))


def _paper(paper: Paper, marks: list[Mark]) -> Json:
    authors = "; ".join(paper.authors[:3]) + " et al" * (len(paper.authors) > 3)
    return {
        "citation": " · ".join(
            str(part) for part in (authors, paper.journal, authors and paper.year) if part
        ),
        "link": paper.link,
        "segments": segments(paper.text, marks),
        "notes": [paper.integrity.notice or _INTEGRITY.get(paper.integrity.status, ""), paper.note],
    }


def _finding(state: ResearchState, inquiry: Inquiry, finding: Finding) -> Json:
    paper, table = state.papers[finding.paper_id], state.study_table(inquiry)
    place = inquiry.findings.index(finding)
    read, row = table[place], edited(table, state.edits_of(inquiry))[place]
    spans = [*((number.span, "number") for number in finding.numbers.values()), (finding.span, "quote")]
    marks = [(span.start, span.end, kind) for span, kind in spans if span and span.source == paper.text_hash]
    uses = inquiry.verdict.rows if inquiry.verdict else []
    turned = ["the numbers are of the opposite event"] * row.inverted + [
        "the arms are the other way round"
    ] * row.swapped
    view = _paper(paper, marks)
    return view | {
        "reason": next((use.reason for use in uses if use.finding_id == finding.id), ""),
        "notes": [*view["notes"], finding.left_out, *(f"As printed, {each}." for each in turned)],
        "excluded": bool(row.excluded),
        "judgments": [
            _control(name, getattr(row, name) or "") | {"choices": choices}
            for name, choices in _JUDGMENTS.items()
        ],
        "numbers": [
            _control(name, getattr(row, name)) | {"read": getattr(read, name)}
            for name in get_args(NumberName)
        ],
    }


def _control(name: str, value: object) -> Json:
    words = label(name)
    return {"name": name, "label": words if words == "r" else words[0].upper() + words[1:], "value": value}
