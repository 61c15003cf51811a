"""The hypothesis agent: frame what the user asked, read the background, and rank what it suggests."""

import re
from itertools import chain, zip_longest

from deepcritical import library, nlp, sources
from deepcritical.agents.base import Agent, side_by_side
from deepcritical.agents.gathering import Gatherer, all_failed
from deepcritical.errors import ReasonerError, ToolCallError
from deepcritical.models import (
    AgentResult,
    AgentTask,
    AgentType,
    FusedDataset,
    Hypothesis,
    HypothesisBrief,
    Inquiry,
    Paper,
    ParsedQuery,
    Proposal,
    Ranking,
    ResearchState,
    SearchQuery,
    Spelling,
    Update,
    now,
)

BACKGROUND_PAPERS = 30
MOST_SUB_QUESTIONS = 5


class HypothesisAgent(Agent):
    type = AgentType.HYPOTHESIS
    allowed_tools = ("search_*", "rank_papers", "check_spelling", "gene_dossier")

    async def run(self, task: AgentTask, state: ResearchState) -> AgentResult:
        update, first = Update(), state.parsed is None
        update.parsed = parsed = state.parsed or await self.reasoner.parse(await self._respelt(state, update))
        tested = [inquiry.hypothesis.statement for inquiry in state.inquiries]
        asked = dict.fromkeys([parsed.claim, *state.given] if first and parsed.claim else state.given)
        statements = [statement for statement in asked if statement not in tested]
        # A user who names hypotheses, or asks a plain yes/no question, gets no others unasked.
        closed = statements and (state.given or not parsed.explore)
        if first:
            update.gene = await self._dossier(parsed, update)
        brief = HypothesisBrief(
            query=parsed,
            count=0 if closed else max(0, self.settings.max_hypotheses - len(tested + statements)),
            gene=update.gene or state.gene,
            existing=tested + statements,
            feedback=task.query,
        )
        framed, proposed = await side_by_side([self._frame(statements), self._explore(brief, update)])
        if not (tested or framed) and (error := all_failed(update.background)):
            return self.failed(error, Update(background=update.background))

        last = max((int(inquiry.id[1:]) for inquiry in state.inquiries), default=0)
        for number, proposal in enumerate([*framed, *proposed], last + 1):
            own = proposal.statement in state.given
            origin = "user" if own else "question" if proposal in framed else "exploratory"
            protocol = proposal.protocol.model_copy(update={"frozen_on": now().date()})
            fields = dict(proposal) | {"id": f"H{number}", "origin": origin, "protocol": protocol}
            update.inquiries.append(Inquiry(hypothesis=Hypothesis.model_validate(fields)))
        listed = " ".join(f"{i.id}: {i.hypothesis.statement.rstrip('.')}." for i in update.inquiries)
        return self.done(listed or "The literature searched suggests no further hypothesis.", update)

    async def _respelt(self, state: ResearchState, update: Update) -> str:
        """The question with its slips put right. A library cannot speak for the words of other sources."""
        question = state.question
        if state.given or self.settings.services or not self.tools.has("check_spelling"):
            return question
        spelling = await self.tools.ask("check_spelling", Spelling, text=question)
        for typed, meant in spelling.corrections.items():
            question = re.sub(rf"\b{typed}\b", meant, question)
            update.warnings.append(f"No paper in the library has “{typed}”, so it was read as “{meant}”.")
        return question

    async def _frame(self, statements: list[str]) -> list[Proposal]:
        """Whatever the reasoner makes of them, the statements keep the user's words."""
        framed = await side_by_side(map(self.reasoner.frame, statements))
        return [p.model_copy(update={"statement": s}) for p, s in zip(framed, statements, strict=True)]

    async def _explore(self, brief: HypothesisBrief, update: Update) -> list[Proposal]:
        """The best distinct proposals. In deep mode the sub-questions are explored side by side."""
        if not brief.count and not update.gene:
            return []
        query, mode = brief.query, self.settings.mode
        deep = mode == "deep" or (mode == "auto" and query.research_mode == "deep")
        questions = query.research_questions[:MOST_SUB_QUESTIONS] if deep else []
        queries = await side_by_side(self.reasoner.parse(question) for question in questions) or [query]
        gatherers = [Gatherer(self.tools, limit=2 * BACKGROUND_PAPERS) for _ in queries]
        backgrounds = await side_by_side(map(self._background, queries, gatherers))
        update.background = [record for gatherer in gatherers for record in gatherer.records]
        papers = {paper.id: paper for paper in chain(*backgrounds)}
        if update.gene:
            update.gene = sources.with_papers(update.gene, list(papers.values()))
        if not brief.count:
            return []

        try:
            ranked = await side_by_side(
                self._propose(brief.model_copy(update={"query": query, "background": background}))
                for query, background in zip(queries, backgrounds, strict=True)
            )
        except ReasonerError as error:
            if not brief.existing:
                raise
            update.warnings.append(f"No further hypotheses were proposed. {error}")
            return []
        seen = {_gist(statement) for statement in brief.existing}
        chosen: list[Proposal] = []
        for proposal in filter(None, chain(*zip_longest(*ranked))):
            if _gist(proposal.statement) not in seen and len(chosen) < brief.count:
                seen.add(_gist(proposal.statement))
                proposal.suggested_by = [id for id in proposal.suggested_by if id in papers]
                update.papers += [papers[id] for id in proposal.suggested_by]
                chosen.append(proposal)
        return sorted(chosen, key=lambda proposal: -proposal.score)

    async def _propose(self, brief: HypothesisBrief) -> list[Proposal]:
        return sorted(await self.reasoner.propose(brief), key=lambda proposal: -proposal.score)

    async def _background(self, query: ParsedQuery, gatherer: Gatherer) -> list[Paper]:
        self.say(f"Reading the background on: {query.improved_query}")
        concepts = [[entity] for entity in query.key_entities[:3]]
        text = " and ".join(query.key_entities) if query.claim and concepts else query.improved_query
        await gatherer.everywhere([SearchQuery(text=text, concepts=concepts)])
        papers = {
            paper.id: paper for paper in library.deduplicate(gatherer.papers) if not paper.integrity.struck
        }
        if not papers:
            return []
        ranking = await self.tools.ask("rank_papers", Ranking, text=text, papers=list(papers.values()))
        relevant = [evidence for evidence in ranking.evidence if evidence.relevance_score >= library.RELEVANT]
        return [papers[evidence.paper_id] for evidence in relevant[:BACKGROUND_PAPERS]]

    async def _dossier(self, query: ParsedQuery, update: Update) -> FusedDataset | None:
        """The dossier of the first word of the question that turns out to be a gene."""
        for symbol in query.genes[:3] if self.tools.has("gene_dossier") else []:
            try:
                return await self.tools.ask("gene_dossier", FusedDataset, symbol=symbol)
            except ToolCallError as error:
                if "is not a gene" not in str(error):
                    update.warnings.append(str(error))
        return None


def _gist(statement: str) -> tuple[str, ...]:
    return tuple(nlp.stems(statement))
