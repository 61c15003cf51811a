"""The shared context of a run, what agents return, and how a run ended."""

from enum import StrEnum
from typing import Any, Literal, get_args

from pydantic import Field, SecretStr, field_validator

from deepcritical.models.base import ExecutionStatus, Record
from deepcritical.models.findings import Finding
from deepcritical.models.genes import FusedDataset
from deepcritical.models.hypotheses import ParsedQuery, clean_question
from deepcritical.models.inquiry import DataAnalysis, Inquiry
from deepcritical.models.ledger import AgentTask, BudgetStatus, Conversation, ExecutionHistory
from deepcritical.models.papers import Paper, Study
from deepcritical.models.reports import ReportDraft
from deepcritical.models.search import SearchRecord
from deepcritical.models.validation import ErrorInfo
from deepcritical.models.verdicts import Edit, StudyRow
from deepcritical.models.vocabulary import NumberName

FORMAT_VERSION = 1


class AgentType(StrEnum):
    HYPOTHESIS = "hypothesis"
    SEARCH = "search"
    ANALYSIS = "analysis"
    REPORT = "report"
    UNKNOWN = "unknown"


class Engine(Record):
    name: Literal["claude", "local"]
    models: dict[str, str] = Field(default_factory=dict)
    """The model for each role."""


class Update(Record):
    """What an agent wants changed. Only the manager applies it."""

    parsed: ParsedQuery | None = None
    inquiries: list[Inquiry] = Field(default_factory=list)
    papers: list[Paper] = Field(default_factory=list)
    background: list[SearchRecord] = Field(default_factory=list)
    data_analyses: list[DataAnalysis] = Field(default_factory=list)
    gene: FusedDataset | None = None
    draft: ReportDraft | None = None
    warnings: list[str] = Field(default_factory=list)


class AgentResult(Record):
    """`data` is an `Update` on its way to the manager, and a sentence once it is in the state."""

    success: bool
    data: Any = None
    metadata: dict[str, Any] | None = None
    error: str | None = None
    execution_time: float = 0.0
    agent_type: AgentType = AgentType.UNKNOWN


class AgentDependencies(Record):
    """What one agent is allowed. `tools` holds names or patterns such as `search_*`."""

    model_name: str = "claude-sonnet-5-6"
    api_keys: dict[str, SecretStr] = Field(default_factory=dict, exclude=True, repr=False)
    config: dict[str, Any] = Field(default_factory=dict)
    tools: list[str] = Field(default_factory=list)
    context: dict[str, Any] | None = None
    timeout: float = 60.0


class ResearchState(Record):
    format_version: int = FORMAT_VERSION
    question: str
    status: ExecutionStatus = ExecutionStatus.PENDING
    stop_reason: str = ""
    """Why the run is partial."""
    config: dict[str, Any] = Field(default_factory=dict)
    """The settings, without secrets."""
    engine: Engine | None = None
    parsed: ParsedQuery | None = None
    given: list[str] = Field(default_factory=list)
    """The user's own hypotheses."""
    data_files: list[str] = Field(default_factory=list)
    """The user's own tables, relative to the run folder."""
    notes: list[str] = Field(default_factory=list)
    """From the user to the manager."""
    review: bool = False
    """The user still wants to see the hypotheses before any search."""
    reused: list[str] = Field(default_factory=list)
    """Ids of the papers taken over from the run that this one follows up."""

    plan: list[str] = Field(default_factory=list)
    pending: list[AgentTask] = Field(default_factory=list)
    """The tasks of the round under way."""
    stalls: int = 0
    budget: BudgetStatus = Field(default_factory=BudgetStatus)
    conversation: Conversation = Field(default_factory=Conversation)
    execution_history: ExecutionHistory = Field(default_factory=ExecutionHistory)
    agent_results: dict[str, AgentResult] = Field(default_factory=dict)
    """The latest result of each task."""
    tool_outputs: dict[str, Any] = Field(default_factory=dict)
    """For each tool, its `calls`, `failures` and `seconds`."""

    inquiries: list[Inquiry] = Field(default_factory=list)
    """Best hypothesis first."""
    background: list[SearchRecord] = Field(default_factory=list)
    """The searches that hypotheses were drawn from."""
    papers: dict[str, Paper] = Field(default_factory=dict)
    studies: list[Study] = Field(default_factory=list)
    data_analyses: list[DataAnalysis] = Field(default_factory=list)
    gene: FusedDataset | None = None
    edits: list[Edit] = Field(default_factory=list)
    draft: ReportDraft | None = None

    changes: list[str] = Field(default_factory=list)
    """What the latest update of the run changed."""
    warnings: list[str] = Field(default_factory=list)
    errors: list[ErrorInfo] = Field(default_factory=list)
    metadata: dict[str, Any] = Field(default_factory=dict)

    @field_validator("question")
    @classmethod
    def _is_usable(cls, question: str) -> str:
        return clean_question(question)

    def inquiry(self, hypothesis_id: str) -> Inquiry:
        return {inquiry.id: inquiry for inquiry in self.inquiries}[hypothesis_id]

    def edits_of(self, inquiry: Inquiry) -> list[Edit]:
        return [edit for edit in self.edits if edit.hypothesis_id == inquiry.id]

    def study_table(self, inquiry: Inquiry) -> list[StudyRow]:
        """The table that `decide` reads: one row for each finding, before any edit."""
        study_of = {paper_id: study.id for study in self.studies for paper_id in study.paper_ids}
        suggesting = {study_of.get(paper_id, paper_id) for paper_id in inquiry.hypothesis.suggested_by}
        return [
            _row(finding, self.papers[finding.paper_id], study_id, study_id in suggesting)
            for finding in inquiry.findings
            for study_id in [study_of.get(finding.paper_id, finding.paper_id)]
        ]


def _row(finding: Finding, paper: Paper, study_id: str, suggested: bool) -> StudyRow:
    shared = finding.model_dump(include=set(StudyRow.model_fields) - set(get_args(NumberName)))
    numbers = {name: number.value for name, number in finding.numbers.items()}
    return StudyRow.model_validate(
        shared
        | numbers
        | {
            "study": paper.label,
            "finding_id": finding.id,
            "study_id": study_id,
            "registry_id": next(iter(paper.registry_ids), ""),
            "year": paper.year,
            "integrity": paper.integrity.status,
            "preprint": paper.preprint,
            "suggested": suggested,
        }
    )


class ResearchOutcome(Record):
    """How a run ended. `data` is the content of `report.json`."""

    success: bool
    data: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None
    error: str | None = None
    execution_time: float = 0.0
    agent_results: dict[str, AgentResult] = Field(default_factory=dict)
    tool_outputs: dict[str, Any] = Field(default_factory=dict)
