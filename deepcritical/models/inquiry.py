"""Everything that a run knows about one hypothesis."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from deepcritical.models.base import Record
from deepcritical.models.code import Cell
from deepcritical.models.findings import Finding
from deepcritical.models.hypotheses import Hypothesis
from deepcritical.models.papers import Evidence
from deepcritical.models.search import SearchQuery, SearchRecord
from deepcritical.models.verdicts import Verdict

HitStatus = Literal["off topic", "unread", "queued", "no finding", "rejected", "unreadable", "finding"]
"""Unread: ranked below the cut. Queued: waiting to be read. Rejected: its quote is not in the source."""


class Hit(Record):
    """One distinct paper that the searches returned, and what became of it."""

    evidence: Evidence
    status: HitStatus
    reason: str = ""


class Inquiry(Record):
    hypothesis: Hypothesis
    queries: list[SearchQuery] = Field(default_factory=list)
    searches: list[SearchRecord] = Field(default_factory=list)
    passes: int = 0
    """How many passes of the search agent were answered. At 0, it repeats any `queries`."""
    depth: int = 1
    """Multiplies how many papers are fetched and read. "Search deeper" raises it."""
    hits: dict[str, Hit] = Field(default_factory=dict)
    """By paper id, best first."""
    findings: list[Finding] = Field(default_factory=list)
    verdict: Verdict | None = None
    cells: list[Cell] = Field(default_factory=list)
    gaps: list[str] = Field(default_factory=list)

    @property
    def id(self) -> str:
        return self.hypothesis.id

    def papers_with(self, *statuses: HitStatus) -> list[str]:
        return [paper_id for paper_id, hit in self.hits.items() if hit.status in statuses]

    @property
    def relevant(self) -> list[str]:
        return self.papers_with("unread", "queued", "finding")

    @property
    def duplicates(self) -> int:
        return sum(search.retrieved for search in self.searches) - len(self.hits)

    @property
    def failed_sources(self) -> Mapping[str, str]:
        """Each source that never answered, with its last error."""
        answered = {search.source for search in self.searches if search.status == "ok"}
        return {search.source: search.error for search in self.searches if search.source not in answered}


class DataAnalysis(Record):
    """An analysis of the user's own file. It stands beside the literature and is never mixed into it."""

    file: str
    """Relative to the run folder."""
    cells: list[Cell] = Field(default_factory=list)
    error: str = ""
