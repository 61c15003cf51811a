"""The evidence table: a row for each finding, and one for each hit that gave none."""

from collections.abc import Iterator

from deepcritical.models import Effect, Inquiry, Measure, Paper, ResearchState
from deepcritical.models.pooling import printed, readable
from deepcritical.report import wording
from deepcritical.stats.edits import edited
from deepcritical.widgets.views.status import Json

MOST_CHARACTERS = 240


def evidence(state: ResearchState) -> Json:
    searched = [("", state.background), *((inquiry.id, inquiry.searches) for inquiry in state.inquiries)]
    return {
        "rows": [
            row for rows in (_findings, _hits) for inquiry in state.inquiries for row in rows(state, inquiry)
        ],
        "searches": [
            search.model_dump(include={"query", "retrieved", "error"})
            | {"hypothesis": hypothesis, "source": wording.source(search.source).removeprefix("the ")}
            for hypothesis, searches in searched
            for search in searches
        ],
    }


def hit_id(inquiry: Inquiry, paper_id: str) -> str:
    return f"{inquiry.id} {paper_id}"


def _findings(state: ResearchState, inquiry: Inquiry) -> Iterator[Json]:
    verdict, edits = inquiry.verdict, state.edits_of(inquiry)
    uses = {row.finding_id: row for row in verdict.rows} if verdict else {}
    analysis = verdict.analysis if verdict else None
    effects = (
        {each.finding_id: _effect(each, analysis.measure) for each in analysis.effects} if analysis else {}
    )
    touched = {edit.finding_id for edit in edits}
    for finding, row in zip(inquiry.findings, edited(state.study_table(inquiry), edits), strict=True):
        use = uses.get(finding.id)
        yield (
            _row(
                finding.id, inquiry, state.papers[finding.paper_id], finding.quote, use.use if use else "read"
            )
            | {"stance": (use or row).stance, "design": row.design, "edited": finding.id in touched}
            | effects.get(finding.id, {})
        )


def _hits(state: ResearchState, inquiry: Inquiry) -> Iterator[Json]:
    found = {finding.paper_id for finding in inquiry.findings}
    for paper_id, hit in inquiry.hits.items():
        if paper_id not in found and (paper := state.papers.get(paper_id)):
            yield _row(hit_id(inquiry, paper_id), inquiry, paper, hit.evidence.content, hit.status)


def _row(row_id: str, inquiry: Inquiry, paper: Paper, quote: str, use: str) -> Json:
    return {
        "id": row_id,
        "hypothesis": inquiry.id,
        "study": paper.label,
        "title": _short(paper.title),
        "year": paper.year,
        "quote": _short(quote),
        "use": use,
        "preprint": paper.preprint,
        "integrity": paper.integrity.status,
        "effect": [],
    }


def _effect(effect: Effect, measure: Measure) -> Json:
    estimate = readable(measure, effect.yi)
    return {
        "estimate": estimate,
        "effect": [f"{wording.symbol(measure)} {printed(estimate)}", effect.limits(measure)],
    }


def _short(text: str) -> str:
    return text if len(text) <= MOST_CHARACTERS else f"{text[: MOST_CHARACTERS - 1]}…"
