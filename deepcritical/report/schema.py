"""report.json: a run's answers, for programs. docs/report.schema.json is made from `Report`."""

from typing import Any, Literal

from pydantic import Field

from deepcritical.models import (
    FORMAT_VERSION,
    Certainty,
    Design,
    Directness,
    Edit,
    ExecutionStatus,
    Inquiry,
    NumberName,
    Outcome,
    Pooled,
    Protocol,
    Record,
    ResearchState,
    SearchRecord,
    Span,
    Species,
    Stance,
    Verdict,
)
from deepcritical.report.evidence import Entry, cited_papers, entries, reason
from deepcritical.report.references import csl

UNDECIDED = Verdict(
    verdict="inconclusive",
    certainty="very low",
    reason="The run ended before this hypothesis was decided.",
    basis="no evidence",
    deciding_step="",
)


class ReportedFinding(Record):
    """A quote that code found in its source."""

    id: str
    paper_id: str
    """The `id` of an item in `references`."""
    stance: Stance
    """Towards the hypothesis, after the user's edits."""
    quote: str
    study: str
    use: Literal["pooled", "counted", "context", "excluded"]
    reason: str
    """Why it was used so."""
    design: Design
    species: Species
    directness: Directness
    numbers: dict[NumberName, float]
    """As the source prints them."""
    span: Span | None


class ReportedVerdict(Record):
    """One hypothesis and its answer."""

    id: str
    hypothesis: str
    origin: Literal["question", "user", "exploratory"]
    decided: bool
    """False where the run ended first. The verdict is then inconclusive."""
    verdict: Outcome
    opposite: bool
    """Refuted by an effect the other way."""
    certainty: Certainty
    """Provisional."""
    reason: str
    basis: Literal["pooled", "single study", "qualitative", "no evidence"]
    leaning: Literal["for", "against", "neither"]
    pooled: Pooled | None
    deciding_step: str
    certainty_reasons: list[str]
    caveats: list[str]
    would_change: str
    flips_without: list[str]
    """Studies whose omission alone changes the verdict."""
    findings: list[ReportedFinding]
    """Those that bear on the hypothesis."""
    excluded: list[ReportedFinding]
    """Those that would bear on it, but were retracted or excluded."""
    gaps: list[str]
    protocol: Protocol
    searches: list[SearchRecord]


class Report(Record):
    """A rapid automated evidence summary by DeepCritical."""

    format_version: int = FORMAT_VERSION
    status: Literal["complete", "partial"]
    stop_reason: str
    question: str
    engine: str
    """`claude` or `local`."""
    models: dict[str, str]
    """The model for each role."""
    verdicts: list[ReportedVerdict]
    """Best hypothesis first."""
    references: list[dict[str, Any]] = Field(description="CSL-JSON items.")
    edits: list[Edit]
    changes: list[str]
    """What the latest update changed."""
    notes: list[str]
    """Credits and cautions that come with the sources."""
    warnings: list[str]


def summary(state: ResearchState) -> dict[str, Any]:
    """The content of report.json."""
    papers = cited_papers(state)
    return Report(
        status="complete" if state.status == ExecutionStatus.COMPLETE else "partial",
        stop_reason=state.stop_reason,
        question=state.question,
        engine=state.engine.name if state.engine else "",
        models=state.engine.models if state.engine else {},
        verdicts=[_verdict(state, inquiry) for inquiry in state.inquiries],
        references=[csl(paper) for paper in papers],
        edits=state.edits,
        changes=state.changes,
        notes=list(dict.fromkeys(paper.note for paper in papers if paper.note)),
        warnings=state.warnings,
    ).model_dump(mode="json")


def _verdict(state: ResearchState, inquiry: Inquiry) -> ReportedVerdict:
    shown = entries(state, inquiry)
    return ReportedVerdict(
        **(inquiry.verdict or UNDECIDED).model_dump(include=set(ReportedVerdict.model_fields) - {"reason"}),
        reason=reason(inquiry, inquiry.verdict) if inquiry.verdict else UNDECIDED.reason,
        id=inquiry.id,
        hypothesis=inquiry.hypothesis.statement,
        origin=inquiry.hypothesis.origin,
        decided=inquiry.verdict is not None,
        findings=[_finding(entry) for entry in shown if not entry.excluded],
        excluded=[_finding(entry) for entry in shown if entry.excluded],
        gaps=inquiry.gaps,
        protocol=inquiry.hypothesis.protocol,
        searches=inquiry.searches,
    )


def _finding(entry: Entry) -> ReportedFinding:
    finding = entry.finding
    return ReportedFinding(
        **finding.model_dump(include={"id", "paper_id", "quote", "design", "species", "directness", "span"}),
        **entry.row.model_dump(include={"stance", "use", "reason"}),
        study=entry.paper.label,
        numbers={name: number.value for name, number in finding.numbers.items()},
    )
