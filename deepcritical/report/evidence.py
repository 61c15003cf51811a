"""Which findings a report shows, and in what role."""

from dataclasses import dataclass

from deepcritical.models import Finding, Inquiry, Paper, ResearchState, RowUse


@dataclass(frozen=True)
class Entry:
    """A finding, with its paper and with what the verdict rule did with it."""

    finding: Finding
    paper: Paper
    row: RowUse

    @property
    def id(self) -> str:
        return self.finding.id

    @property
    def counts(self) -> bool:
        return self.row.use in ("pooled", "counted")

    @property
    def excluded(self) -> bool:
        return self.row.use == "excluded" or self.paper.integrity.struck

    @property
    def preclinical(self) -> bool:
        return self.finding.species in ("animal", "cell")

    @property
    def tabulated(self) -> bool:
        """Its quote is a row of data, not a sentence."""
        return bool(self.paper.rows)


def entries(state: ResearchState, inquiry: Inquiry) -> list[Entry]:
    """The findings that bear on the hypothesis. A paper that is merely near the topic is not cited."""
    rows = {row.finding_id: row for row in inquiry.verdict.rows} if inquiry.verdict else {}
    found = [
        Entry(finding, state.papers[finding.paper_id], rows.get(finding.id) or _undecided(finding))
        for finding in inquiry.findings
    ]
    covered = any(entry.counts for entry in found)
    return [entry for entry in found if _bears(entry, covered)]


def suggesting(state: ResearchState, inquiry: Inquiry) -> list[Paper]:
    """The papers that an exploratory hypothesis was drawn from."""
    return [state.papers[id] for id in inquiry.hypothesis.suggested_by if id in state.papers]


def cited_papers(state: ResearchState) -> list[Paper]:
    papers = [
        paper
        for inquiry in state.inquiries
        for paper in [entry.paper for entry in entries(state, inquiry)] + suggesting(state, inquiry)
    ]
    return list({paper.id: paper for paper in papers}.values())


def _undecided(finding: Finding) -> RowUse:
    return RowUse(finding_id=finding.id, study="", use="context", stance=finding.stance)


def _bears(entry: Entry, covered: bool) -> bool:
    finding = entry.finding
    if entry.counts or entry.row.by_user:
        return True
    takes_a_side = entry.row.stance != "neutral"
    if finding.directness == "indirect":
        return takes_a_side and (covered or entry.preclinical)
    return takes_a_side or finding.direction != "unclear" or bool(finding.numbers)
