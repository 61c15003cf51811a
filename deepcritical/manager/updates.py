"""Apply an agent's update to the state, and keep quotes and verdicts true to it.

Containers are replaced, never changed in place, because the panel reads the state from other threads.
"""

from deepcritical import library, stats
from deepcritical.models import Finding, Inquiry, Paper, ResearchState, Span, Update

_SEVERITY = ("unchecked", "clear", "concern", "withdrawn", "retracted")


def apply(state: ResearchState, update: Update) -> None:
    if update.papers:
        arrived = {paper.id: _newer(state.papers.get(paper.id), paper) for paper in update.papers}
        state.papers = dict(sorted((state.papers | arrived).items()))
        state.studies = library.link_studies(list(state.papers.values()))
    inquiries = {inquiry.id: inquiry for inquiry in [*state.inquiries, *update.inquiries]}
    state.inquiries = [_anchored(inquiry, state.papers) for inquiry in inquiries.values()]
    analyses = {analysis.file: analysis for analysis in [*state.data_analyses, *update.data_analyses]}
    state.data_analyses = [analyses[file] for file in state.data_files if file in analyses]
    state.background = [*state.background, *update.background]
    state.warnings = list(dict.fromkeys([*state.warnings, *update.warnings]))
    state.parsed = update.parsed or state.parsed
    state.gene = update.gene or state.gene
    state.draft = update.draft or state.draft


def settle(state: ResearchState) -> None:
    """Decide again wherever there is something to decide from: edits and retractions arrive at any time."""
    for inquiry in state.inquiries:
        if inquiry.verdict or inquiry.findings:
            protocol = inquiry.hypothesis.protocol
            inquiry.verdict = stats.decide(state.study_table(inquiry), protocol, state.edits_of(inquiry))


def _newer(known: Paper | None, paper: Paper) -> Paper:
    """A later copy of a paper never loses its full text or a retraction."""
    if known is None:
        return paper
    kept = known if known.text != paper.text and known.text.startswith(paper.text) else paper
    integrity = max(paper.integrity, known.integrity, key=lambda found: _SEVERITY.index(found.status))
    return kept.model_copy(update={"integrity": integrity})


def _anchored(inquiry: Inquiry, papers: dict[str, Paper]) -> Inquiry:
    """Point quotes at the stored text. A paper whose quotes no longer hold is read again."""
    if all(f.span and f.span.source == papers[f.paper_id].text_hash for f in inquiry.findings):
        return inquiry
    inquiry = inquiry.model_copy(deep=True)
    changed = set()
    for finding in inquiry.findings:
        paper = papers[finding.paper_id]
        for span in _spans(finding):
            span.source = paper.text_hash
            if paper.text[span.start : span.end] != span.text:
                changed.add(paper.id)
    for paper_id in changed:
        inquiry.hits[paper_id].status = "queued"
    inquiry.findings = [finding for finding in inquiry.findings if finding.paper_id not in changed]
    return inquiry


def _spans(finding: Finding) -> list[Span]:
    return [*filter(None, [finding.span]), *(number.span for number in finding.numbers.values())]
