"""The manager's choices, its round-by-round ledger, its limits and its stream of events."""

from datetime import datetime
from typing import Any

from pydantic import Field

from deepcritical.models.base import Record, now


class AgentTask(Record):
    """`query` is the instruction or feedback; `context["hypothesis"]` names the hypothesis, if any."""

    agent_name: str
    query: str
    context: dict[str, Any] = Field(default_factory=dict)

    @property
    def hypothesis_id(self) -> str:
        return str(self.context.get("hypothesis") or "")

    @property
    def key(self) -> str:
        """What the task works on. A round holds at most one task with each key."""
        return f"{self.agent_name} {self.hypothesis_id or self.context.get('file', '')}".strip()


class AgentSelectionPlan(Record):
    tasks: list[AgentTask] = Field(default_factory=list)


class KnowledgeGapOutput(Record):
    research_complete: bool
    outstanding_gaps: list[str] = Field(default_factory=list)
    thoughts: str = ""


class IterationData(Record):
    iteration: int
    observations: str | None = None
    knowledge_gaps: list[str] = Field(default_factory=list)
    tool_calls: list[dict[str, Any]] = Field(default_factory=list)
    findings: str | None = None
    thoughts: str | None = None


class Conversation(Record):
    iterations: list[IterationData] = Field(default_factory=list)


class ExecutionHistoryEntry(Record):
    entry_type: str
    name: str
    iteration: int
    success: bool
    execution_time: float = 0.0
    summary: str = ""


class ExecutionHistory(Record):
    entries: list[ExecutionHistoryEntry] = Field(default_factory=list)
    total_time: float = 0.0
    start_time: datetime | None = None
    end_time: datetime | None = None

    def add_entry(self, entry: ExecutionHistoryEntry) -> None:
        self.entries.append(entry)
        self.total_time += entry.execution_time

    def get_entries_by_type(self, entry_type: str) -> list[ExecutionHistoryEntry]:
        return [entry for entry in self.entries if entry.entry_type == entry_type]

    def get_successful_entries(self) -> list[ExecutionHistoryEntry]:
        return [entry for entry in self.entries if entry.success]


class BudgetStatus(Record):
    tokens_used: int = 0
    tokens_limit: int = 0
    time_elapsed_seconds: float = 0.0
    time_limit_seconds: float = 0.0
    iterations: int = 0
    iterations_limit: int = 0
    dollars_used: float | None = 0.0
    """None once a model with no known price has been called."""
    dollars_limit: float | None = None


class AgentEvent(Record):
    """`data["message"]` is a sentence for people. A "delta" has streamed `data["text"]` instead."""

    type: str
    iteration: int | None = None
    data: dict[str, Any] = Field(default_factory=dict)
    at: datetime = Field(default_factory=now)

    @property
    def message(self) -> str:
        return str(self.data.get("message", ""))
