"""The `Reasoner` that needs no key."""

import asyncio

from deepcritical import __version__
from deepcritical.models import (
    AgentRunResponse,
    AgentSelectionPlan,
    CodeBrief,
    Comparison,
    Engine,
    Hypothesis,
    HypothesisBrief,
    Journal,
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
    ToolRequest,
    digest,
)
from deepcritical.nlp.catalogue import EMBEDDING, ENTAILMENT, RERANKING
from deepcritical.reasoning.local import analysis, managing, matching, proposing, questions, searching
from deepcritical.reasoning.local.reading import read_paper
from deepcritical.settings import Settings


class LocalReasoner:
    writes_code = False

    def __init__(self, settings: Settings, journal: Journal) -> None:
        self._settings, self._journal = settings, journal
        # The models use every core already, and one paper at a time keeps memory flat.
        self._reading = asyncio.Lock()

    @property
    def engine(self) -> Engine:
        reader = ENTAILMENT[self._settings.local_profile]
        models = {"embedding": EMBEDDING.name, "ranking": RERANKING.name, "reading prose": reader.name}
        return Engine(name="local", models=models)

    async def parse(self, question: str) -> ParsedQuery:
        return questions.parse(question)

    async def plan(self, overview: Overview) -> list[str]:
        return managing.plan(overview)

    async def select(self, overview: Overview) -> AgentSelectionPlan:
        return managing.select(overview)

    async def assess(self, overview: Overview) -> KnowledgeGapOutput:
        return managing.assess(overview)

    async def frame(self, statement: str) -> Proposal:
        return proposing.appraise(statement)

    async def propose(self, brief: HypothesisBrief) -> list[Proposal]:
        return await asyncio.to_thread(proposing.propose, brief, self._settings)

    async def search(self, brief: SearchBrief, tools: ToolCaller) -> None:
        if query := searching.next_query(brief):
            names = [spec.name for spec in tools.specs if not spec.metadata.get("external")]
            requests = [
                ToolRequest(tool_name=name, parameters={"query": query.model_dump()}) for name in names
            ]
            await asyncio.gather(*map(tools.call, requests))

    async def read(self, hypothesis: Hypothesis, paper: Paper) -> Reading:
        protocol = hypothesis.protocol.model_dump_json(exclude={"frozen_on"})
        about = [hypothesis.statement, protocol, paper.text_hash, *paper.publication_types, *paper.keywords]
        key = digest("local reading", __version__, self._settings.local_profile, *about)
        async with self._reading:
            if known := self._journal.recall(key):
                return Reading.model_validate(known.data)
            reading = await asyncio.to_thread(read_paper, hypothesis, paper, self._settings)
            self._journal.record(key, AgentRunResponse(messages=[], data=reading.model_dump()), share=True)
            return reading

    async def match(self, hypothesis: Hypothesis, comparisons: list[Comparison]) -> list[Match]:
        return [matching.match(hypothesis.protocol, comparison) for comparison in comparisons]

    async def write_code(self, brief: CodeBrief) -> str:
        return analysis.write_code(brief)

    async def write_section(self, brief: SectionBrief) -> str:
        """Its prose is what code assembled from the findings."""
        return brief.assembled

    async def aclose(self) -> None:
        """The models stay loaded for the next run."""
