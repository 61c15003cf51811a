"""Each judgment as a prompt, a model and the shape of its answer."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from deepcritical.errors import ModelError
from deepcritical.models import (
    AgentSelectionPlan,
    Budget,
    CodeBrief,
    Comparison,
    Engine,
    EventSink,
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
)
from deepcritical.reasoning.claude import access, answers, searching
from deepcritical.reasoning.claude.caller import Caller, Question, Unusable
from deepcritical.reasoning.claude.costs import price_of
from deepcritical.reasoning.claude.excerpts import excerpt
from deepcritical.reasoning.claude.prompting import render
from deepcritical.reasoning.claude.wire import Reply, TooLong, image_blocks, text_block
from deepcritical.settings import ModelRole, Settings

A = TypeVar("A", bound=answers.Answer)
T = TypeVar("T")

LONGEST_PAPER = 60_000
COMPARISONS_IN_A_CALL = 25
MOST_FIGURES = 3

# Each judgment's role, and the tokens that its reply may take.
_JUDGMENTS: dict[str, tuple[ModelRole, int]] = {
    "parse": ("manager", 1_500),
    "plan": ("manager", 1_500),
    "steer": ("manager", 2_500),
    "frame": ("hypothesis", 2_500),
    "propose": ("hypothesis", 6_000),
    "read": ("reader", 4_000),
    "match": ("reader", 5_000),
}
# A reading can be reused only if its hypothesis is worded the same, so what words it is shared too.
_SHARED = {"parse", "frame", "propose", "read", "match"}


class ClaudeReasoner:
    writes_code = True

    def __init__(self, settings: Settings, budget: Budget, journal: Journal, emit: EventSink) -> None:
        access.api_key(settings)
        access.base_url(settings)
        self.engine = Engine(name="claude", models=access.models_of(settings))
        unpriced = [model for model in self.engine.models.values() if not price_of(model, settings)]
        if settings.max_dollars and unpriced:
            raise ModelError(
                f"max_dollars is set, but the price of {unpriced[0]} is not known. "
                "Give it in the prices setting, or limit the run with max_tokens instead."
            )
        self._mode = settings.mode
        self._caller = Caller(settings, budget, journal, emit)

    async def parse(self, question: str) -> ParsedQuery:
        return await self._judge(
            "parse", answers.ParseAnswer, lambda a: a.record(question), question=question, mode=self._mode
        )

    async def plan(self, overview: Overview) -> list[str]:
        return await self._judge("plan", answers.PlanAnswer, lambda a: a.record(), run=overview)

    async def select(self, overview: Overview) -> AgentSelectionPlan:
        if not (overview.hypotheses or overview.last_round or overview.notes):
            return AgentSelectionPlan(tasks=overview.outstanding)  # A run can begin in only one way.
        return (await self._steer(overview)).selection(overview)

    async def assess(self, overview: Overview) -> KnowledgeGapOutput:
        return (await self._steer(overview)).assessment()

    async def frame(self, statement: str) -> Proposal:
        return await self._judge(
            "frame", answers.FrameAnswer, lambda a: a.proposal(statement), statement=statement
        )

    async def propose(self, brief: HypothesisBrief) -> list[Proposal]:
        shown = {paper.id for paper in brief.background}
        proposals = await self._judge(
            "propose", answers.ProposeAnswer, lambda a: a.record(shown), brief=brief
        )
        return sorted(proposals, key=lambda proposal: -proposal.score)[: brief.count]

    async def search(self, brief: SearchBrief, tools: ToolCaller) -> None:
        await searching.search(self._caller, brief, tools)

    async def read(self, hypothesis: Hypothesis, paper: Paper) -> Reading:
        try:
            return await self._read(hypothesis, paper, LONGEST_PAPER)
        except TooLong:
            return await self._read(hypothesis, paper, min(len(paper.text), LONGEST_PAPER) // 4)

    async def match(self, hypothesis: Hypothesis, comparisons: list[Comparison]) -> list[Match]:
        batches = await asyncio.gather(
            *(
                self._match(hypothesis, comparisons[start : start + COMPARISONS_IN_A_CALL])
                for start in range(0, len(comparisons), COMPARISONS_IN_A_CALL)
            ),
            return_exceptions=True,  # So that no call is left running after another has failed.
        )
        matches = []
        for batch in batches:
            if isinstance(batch, BaseException):
                raise batch
            matches += batch
        return matches

    async def write_code(self, brief: CodeBrief) -> str:
        prompt = render("write_code", brief=brief)
        content = [*image_blocks(brief.figures)[:MOST_FIGURES], text_block(prompt.user)]
        messages = [{"role": "user", "content": content}]
        return await self._caller.ask(Question("write_code", "code", prompt.system, messages, _prose, 6_000))

    async def write_section(self, brief: SectionBrief) -> str:
        prompt = render("write_section", brief=brief)
        messages = [{"role": "user", "content": [text_block(prompt.user)]}]
        return await self._caller.ask(
            Question("write_section", "writer", prompt.system, messages, _prose, 3_000, closing=True)
        )

    async def aclose(self) -> None:
        await self._caller.aclose()

    async def _steer(self, overview: Overview) -> answers.SteerAnswer:
        """One call both assesses a round and chooses the next.

        Unless the plan or the notes change in between, `select` finds the reply to `assess` in the journal.
        """
        before_assessment = overview.model_copy(update={"gaps": []})
        return await self._judge("steer", answers.SteerAnswer, lambda a: a, run=before_assessment)

    async def _read(self, hypothesis: Hypothesis, paper: Paper, length: int) -> Reading:
        text = paper.text
        if len(text) > length:
            topic = f"{hypothesis.statement} {hypothesis.protocol.outcome}"
            text = await asyncio.to_thread(excerpt, paper, topic, length)
        return await self._judge(
            "read", answers.ReadAnswer, lambda a: a.record(), hypothesis=hypothesis, paper=paper, text=text
        )

    async def _match(self, hypothesis: Hypothesis, rows: list[Comparison]) -> list[Match]:
        return await self._judge(
            "match", answers.MatchAnswer, lambda a: a.record(len(rows)), hypothesis=hypothesis, rows=rows
        )

    async def _judge(self, name: str, shape: type[A], convert: Callable[[A], T], /, **values: object) -> T:
        prompt = render(name, **values)
        role, room = _JUDGMENTS[name]
        question = Question(
            judgment=name,
            role=role,
            system=prompt.system,
            messages=[{"role": "user", "content": [text_block(prompt.user)]}],
            interpret=lambda reply: convert(shape.model_validate_json(reply.text)),
            room=room,
            schema=answers.schema_of(shape),
            share=name in _SHARED,
        )
        return await self._caller.ask(question)


def _prose(reply: Reply) -> str:
    if text := reply.text.strip():
        return text
    raise Unusable("it was empty")
