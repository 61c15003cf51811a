"""What a reasoner is shown. None holds a clock or a running total, so a resumed run asks the same again."""

from typing import Literal

from pydantic import Field

from deepcritical.models.base import Record
from deepcritical.models.code import CodeBlock
from deepcritical.models.genes import FusedDataset
from deepcritical.models.hypotheses import Hypothesis, ParsedQuery
from deepcritical.models.ledger import AgentTask
from deepcritical.models.messages import ImageContent
from deepcritical.models.papers import Paper
from deepcritical.models.search import SearchQuery


class Standing(Record):
    """Where one hypothesis stands."""

    id: str
    statement: str
    searches: int
    relevant: int
    waiting: int
    """Papers that are queued for the analysis agent."""
    unread: int = 0
    """Relevant papers below the cut, which another search would queue."""
    findings: int
    failed_sources: list[str] = Field(default_factory=list)
    verdict: str = ""


class Overview(Record):
    """The manager's view of a run. Its size does not grow with the rounds."""

    question: str
    round: int
    max_rounds: int
    stalls: int
    plan: list[str] = Field(default_factory=list)
    hypotheses: list[Standing] = Field(default_factory=list)
    outstanding: list[AgentTask] = Field(default_factory=list)
    """What code still requires before the run may finish."""
    last_round: list[str] = Field(default_factory=list)
    gaps: list[str] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    """From the user."""


class HypothesisBrief(Record):
    query: ParsedQuery
    count: int
    background: list[Paper] = Field(default_factory=list)
    gene: FusedDataset | None = None
    existing: list[str] = Field(default_factory=list)
    feedback: str = ""


class SearchBrief(Record):
    hypothesis: Hypothesis
    limit: int
    earlier: list[SearchQuery] = Field(default_factory=list)
    """Queries that have been answered already."""
    relevant: int = 0
    feedback: str = ""


class Column(Record):
    name: str
    kind: Literal["number", "category", "text"]
    missing: int = 0
    distinct: int = 0
    examples: list[str] = Field(default_factory=list)


class CodeBrief(Record):
    purpose: Literal["analysis", "figure"]
    question: str
    file: str
    """A clean UTF-8 CSV, relative to the cell's working folder."""
    rows: int
    columns: list[Column]
    packages: list[str] = Field(default_factory=list)
    failed: CodeBlock | None = None
    """An attempt to repair, with its `error` and any `figures` that it drew."""
    error: str = ""
    figures: list[ImageContent] = Field(default_factory=list)
