"""The search server: literature services, full text, retractions, citations and genes."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from deepcritical import sources
from deepcritical.errors import InputError, SourceError
from deepcritical.models import FusedDataset, Paper, PaperBatch, SearchQuery, SearchResult
from deepcritical.settings import Settings, SourceName

_COVERAGE: dict[SourceName, str] = {
    "pubmed": "PubMed: biomedical journals. Words are expanded to MeSH headings.",
    "biorxiv": "bioRxiv and medRxiv: preprints in biology and medicine, not peer reviewed.",
    "arxiv": "arXiv: preprints in physics, mathematics, computing and quantitative biology.",
    "europepmc": "Europe PMC: life-science journals and preprints, by title and abstract.",
    "clinicaltrials": "ClinicalTrials.gov: registered trials, those with posted results first.",
    "openalex": "OpenAlex: scholarly work in every field. Searches are metered.",
}


def server(settings: Settings) -> MCPServer:
    """With no services, no tool touches the network."""
    client = sources.Client(settings)

    @asynccontextmanager
    async def lifespan(_: MCPServer) -> AsyncIterator[None]:
        async with client:
            yield

    async def fetch_full_text(papers: list[Paper]) -> PaperBatch:
        """Add the full text, with its tables, to each paper that has an open one."""
        return await sources.fetch_full_text(client, papers)

    async def check_retractions(papers: list[Paper]) -> PaperBatch:
        """Look up retractions, withdrawals, expressions of concern and published versions."""
        return await sources.check_retractions(client, papers)

    async def chase_citations(
        papers: list[Paper], limit: Annotated[int, Field(ge=0, le=500)] = 50
    ) -> SearchResult:
        """Find the papers that these cite, and those that cite them."""
        return await sources.chase_citations(client, papers, limit)

    async def gene_dossier(symbol: str) -> FusedDataset:
        """A gene's protein, Gene Ontology annotations and expression by tissue, by its symbol, as TP53."""
        try:
            return await sources.gene_dossier(client, symbol)
        except (InputError, SourceError) as error:
            raise ToolError(str(error)) from None

    tools = MCPServer("search", lifespan=lifespan, log_level=None)
    for name in settings.services:
        tools.add_tool(_searcher(client, name), f"search_{name}", description=f"Search {_COVERAGE[name]}")
    if settings.services:
        tools.add_tool(fetch_full_text)
        tools.add_tool(check_retractions)
        tools.add_tool(chase_citations)
    if settings.services or settings.gaf:
        tools.add_tool(gene_dossier)
    return tools


def _searcher(client: sources.Client, name: SourceName) -> Callable[[SearchQuery], Awaitable[SearchResult]]:
    async def search(query: SearchQuery) -> SearchResult:
        return await sources.search(client, name, query)

    return search
