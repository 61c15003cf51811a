"""The search agent: query every source, de-duplicate, rank, and queue the best papers for reading."""

from deepcritical import library, sources
from deepcritical.agents.base import Agent
from deepcritical.agents.filters import outside_years
from deepcritical.agents.gathering import Gatherer, all_failed
from deepcritical.errors import ReasonerError, ToolCallError
from deepcritical.models import (
    AgentResult,
    AgentTask,
    AgentType,
    Hit,
    Inquiry,
    Paper,
    PaperBatch,
    Ranking,
    ResearchState,
    SearchBrief,
    SearchQuery,
    SearchRecord,
    SearchResult,
    Update,
)

FETCHED_PER_READ = 2
"""How many records are asked of each source, for each paper that may be read."""


class SearchAgent(Agent):
    type = AgentType.SEARCH
    allowed_tools = (
        "search_*",
        "rank_papers",
        "check_retractions",
        "fetch_full_text",
        "chase_citations",
        "*__*",
    )

    async def run(self, task: AgentTask, state: ResearchState) -> AgentResult:
        inquiry = state.inquiry(task.hypothesis_id).model_copy(deep=True)
        update, papers = Update(inquiries=[inquiry]), dict(state.papers)
        limit = FETCHED_PER_READ * self.settings.max_papers * inquiry.depth
        gatherer = Gatherer(self.tools, limit=min(500, max(20, limit)))
        if not inquiry.searches and state.reused:
            record = SearchRecord(
                source="earlier run", query=inquiry.hypothesis.topic, retrieved=len(state.reused)
            )
            gatherer.keep(SearchResult(record=record, papers=[papers[id] for id in state.reused]))

        await self._query(task, inquiry, gatherer, update)
        inquiry.searches += gatherer.records
        if error := all_failed(gatherer.records):
            return self.failed(error, update)
        inquiry.queries += [
            query for query in gatherer.queries if _plain(query) not in map(_plain, inquiry.queries)
        ]

        known = len(inquiry.relevant)
        await self._screen(inquiry, gatherer.papers, papers)
        if inquiry.passes == 0:
            await self._chase(inquiry, papers, update)
        _queue(inquiry, papers, self.settings.max_papers)
        await self._vet(inquiry, papers, update)
        inquiry.passes += 1
        update.papers = [
            papers[id] for id in inquiry.hits if id in papers and inquiry.hits[id].status != "off topic"
        ]
        return self.done(_summary(inquiry, len(inquiry.relevant) - known), update)

    async def _query(self, task: AgentTask, inquiry: Inquiry, gatherer: Gatherer, update: Update) -> None:
        hypothesis = inquiry.hypothesis
        if inquiry.passes == 0 and inquiry.queries:
            await gatherer.everywhere(inquiry.queries)
            return
        if not gatherer.specs:
            return
        brief = SearchBrief(
            hypothesis=hypothesis,
            limit=gatherer.limit,
            earlier=inquiry.queries,
            relevant=len(inquiry.relevant),
            feedback=task.query,
        )
        try:
            await self.reasoner.search(brief, gatherer)
        except ReasonerError as error:
            update.warnings.append(
                f"The queries for {inquiry.id} were made from its protocol instead. {error}"
            )
        if inquiry.passes == 0:
            # Whatever the reasoner chose, every source that the user asked for is searched at least once.
            parts = [[part] for part in (hypothesis.protocol.exposure, hypothesis.protocol.outcome) if part]
            await gatherer.everywhere(
                gatherer.queries[:1] or [SearchQuery(text=hypothesis.topic, concepts=parts)]
            )

    async def _screen(self, inquiry: Inquiry, found: list[Paper], papers: dict[str, Paper]) -> None:
        """Add each distinct new paper to the hits, as relevant or off topic."""
        found_ids = {paper.id for paper in found}
        # The user may have corrected a library's record since it was stored, so there the fresh copy wins.
        fresh_ids = {paper.id for paper in found if paper.source == "library"}
        stored = [paper for paper in papers.values() if paper.id not in fresh_ids]
        new = []
        for paper in library.deduplicate([*stored, *found]):
            ids = {paper.id, *paper.merged_ids}
            if ids & found_ids:
                papers[paper.id] = paper if paper.id in fresh_ids else papers.get(paper.id, paper)
                if not ids & inquiry.hits.keys():
                    new.append(papers[paper.id])
        if not new:
            return
        self.say(f"{inquiry.id}: ranking {len(new)} records.")
        ranking = await self.tools.ask("rank_papers", Ranking, text=inquiry.hypothesis.topic, papers=new)
        for evidence in ranking.evidence:
            paper = papers[evidence.paper_id]
            reason = outside_years(paper, self.settings)
            # Rows of data are few words and cheap to judge, so the analysis agent judges them all.
            if not reason and (paper.rows or evidence.relevance_score >= library.RELEVANT):
                inquiry.hits[paper.id] = Hit(evidence=evidence, status="unread")
            else:
                evidence.content = ""
                inquiry.hits[paper.id] = Hit(evidence=evidence, status="off topic", reason=reason)
        inquiry.hits = dict(sorted(inquiry.hits.items(), key=lambda item: -item[1].evidence.relevance_score))

    async def _chase(self, inquiry: Inquiry, papers: dict[str, Paper], update: Update) -> None:
        keys = [papers[id] for id in inquiry.relevant if papers[id].doi or papers[id].pmid]
        keys = keys[: self.settings.chase_citations]
        if keys and self.tools.has("chase_citations"):
            try:
                cited = await self.tools.ask(
                    "chase_citations", SearchResult, papers=keys, limit=self.settings.max_papers
                )
            except ToolCallError as error:
                update.warnings.append(f"Citations were not followed for {inquiry.id}. {error}")
                return
            inquiry.searches.append(cited.record)
            await self._screen(inquiry, cited.papers, papers)

    async def _vet(self, inquiry: Inquiry, papers: dict[str, Paper], update: Update) -> None:
        """Check for retractions, and fetch the full text of the best papers."""

        async def look_up(tool: str, ids: list[str]) -> None:
            if not ids or not self.tools.has(tool):
                return
            try:
                batch = await self.tools.ask(tool, PaperBatch, papers=[papers[id] for id in ids])
            except ToolCallError as error:
                batch = PaperBatch(papers=[], warnings=[f"{tool} failed. {error}"])
            papers.update({paper.id: paper for paper in batch.papers if paper.id in ids})
            update.warnings += batch.warnings

        if self.settings.check_retractions:
            recheck = inquiry.papers_with("finding") if inquiry.passes == 0 else []
            await look_up("check_retractions", inquiry.papers_with("queued") + recheck)
        for id in inquiry.papers_with("queued"):
            if sources.is_notice(papers[id]):
                inquiry.hits[id].status, inquiry.hits[id].reason = (
                    "off topic",
                    "A notice about another paper.",
                )
        open_access = [id for id in inquiry.papers_with("queued") if papers[id].pmcid and not papers[id].body]
        await look_up("fetch_full_text", open_access[: self.settings.full_texts])


def _queue(inquiry: Inquiry, papers: dict[str, Paper], room: int) -> None:
    """Queue the best unread prose that there is room for, and every row of data."""
    room -= len(inquiry.papers_with("queued"))
    for id in inquiry.papers_with("unread"):
        if papers[id].rows or room > 0:
            inquiry.hits[id].status = "queued"
            room -= not papers[id].rows


def _plain(query: SearchQuery) -> tuple[str, list[list[str]]]:
    return query.text, query.concepts


def _summary(inquiry: Inquiry, new: int) -> str:
    relevant = len(inquiry.relevant)
    text = f"{inquiry.id}: {len(inquiry.hits)} distinct records, {relevant} relevant"
    text += f" ({new} new)." if new != relevant else "."
    return text + (f" No answer from {', '.join(inquiry.failed_sources)}." if inquiry.failed_sources else "")
