"""The judgments that the manager and the agents ask for. They never ask which engine answers."""

from typing import Protocol

from deepcritical.models import (
    AgentSelectionPlan,
    CodeBrief,
    Comparison,
    Engine,
    Hypothesis,
    HypothesisBrief,
    KnowledgeGapOutput,
    Match,
    Overview,
    Paper,
    ParsedQuery,
    Proposal,
    Reading,
    SearchBrief,
    SectionBrief,
    ToolCaller,
)


class Reasoner(Protocol):
    """Any method may raise `ReasonerError` (this judgment failed), `ModelError` or `BudgetExceeded`."""

    @property
    def engine(self) -> Engine: ...

    @property
    def writes_code(self) -> bool:
        """Whether `write_code` gives a model's code, which needs the sandbox, or our own templates."""
        ...

    async def parse(self, question: str) -> ParsedQuery: ...

    async def plan(self, overview: Overview) -> list[str]:
        """The steps of the run. After a stall, a different approach."""
        ...

    async def select(self, overview: Overview) -> AgentSelectionPlan:
        """The tasks of the next round, which run side by side."""
        ...

    async def assess(self, overview: Overview) -> KnowledgeGapOutput: ...

    async def frame(self, statement: str) -> Proposal:
        """The protocol and scores of a hypothesis that must be tested as given."""
        ...

    async def propose(self, brief: HypothesisBrief) -> list[Proposal]: ...

    async def search(self, brief: SearchBrief, tools: ToolCaller) -> None:
        """Call search tools until there is enough. The caller keeps whatever they return."""
        ...

    async def read(self, hypothesis: Hypothesis, paper: Paper) -> Reading: ...

    async def match(self, hypothesis: Hypothesis, comparisons: list[Comparison]) -> list[Match]:
        """For each tabulated comparison, whether it answers the hypothesis, and which way round."""
        ...

    async def write_code(self, brief: CodeBrief) -> str:
        """A message with fenced code, or with none if there is nothing worth running."""
        ...

    async def write_section(self, brief: SectionBrief) -> str: ...

    async def aclose(self) -> None: ...
