"""A run's results as DataFrames."""

from typing import TYPE_CHECKING, Any

from deepcritical.models import Inquiry, ResearchState

if TYPE_CHECKING:
    from pandas import DataFrame

_POOLED = ["measure", "k", "estimate", "ci_lower", "ci_upper"]
_FINDING = ["direction", "directness", "design", "species", "sample_size", "quote", "left_out"]


def verdicts(state: ResearchState) -> "DataFrame":
    columns = ["id", "hypothesis", "verdict", "opposite", "certainty", "basis", *_POOLED, "reason"]
    return _frame([_verdict(inquiry) for inquiry in state.inquiries], columns).set_index("id")


def _verdict(inquiry: Inquiry) -> dict[str, Any]:
    row = {"id": inquiry.id, "hypothesis": inquiry.hypothesis.statement}
    if (verdict := inquiry.verdict) is None:
        return row
    return row | dict(verdict) | (dict(verdict.pooled) if verdict.pooled else {})


def evidence(state: ResearchState) -> "DataFrame":
    """One row for each finding. `stance` and `use` are as the verdict took them, after any edit."""
    rows = []
    for inquiry in state.inquiries:
        uses = {use.finding_id: use for use in inquiry.verdict.rows} if inquiry.verdict else {}
        for finding in inquiry.findings:
            paper, use = state.papers[finding.paper_id], uses.get(finding.id)
            rows.append(
                dict(finding)
                | {
                    "hypothesis": inquiry.id,
                    "finding_id": finding.id,
                    "study": paper.label,
                    "year": paper.year,
                }
                | {"title": paper.title, "integrity": paper.integrity.status, "link": paper.link}
                | ({"stance": use.stance, "use": use.use, "reason": use.reason} if use else {})
            )
    first = ["hypothesis", "finding_id", "paper_id", "study", "year", "stance", "use", "reason"]
    return _frame(rows, [*first, *_FINDING, "title", "integrity", "link"])


def hypotheses(state: ResearchState) -> "DataFrame":
    rows = [
        dict(i.hypothesis) | dict(i.hypothesis.protocol) | {"score": i.hypothesis.score}
        for i in state.inquiries
    ]
    protocol = ["population", "exposure", "comparator", "outcome", "direction"]
    columns = ["id", "statement", "origin", "score", "testability", *protocol, "rationale"]
    return _frame(rows, columns).set_index("id")


def timeline(state: ResearchState) -> "DataFrame":
    columns = ["iteration", "name", "success", "execution_time", "summary"]
    return _frame([dict(entry) for entry in state.execution_history.entries], columns)


def _frame(rows: list[dict[str, Any]], columns: list[str]) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(rows, columns=columns)
