"""The RAG server: search the user's library, and rank papers from anywhere."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from deepcritical.errors import DeepCriticalError
from deepcritical.library import Library, Ranker
from deepcritical.models import Paper, Ranking, SearchQuery, SearchRecord, SearchResult, Spelling
from deepcritical.settings import Settings

_MOST_WARNINGS = 10


def server(settings: Settings, library: Library | None = None) -> MCPServer:
    """With no library given, the one that the settings name is opened by the first search."""
    tools = MCPServer("rag", log_level=None)
    ranker = library.ranker if library else Ranker(settings)
    opening = threading.Lock()

    @cache
    def open_once() -> Library:
        return library or Library(settings=settings)

    def opened() -> Library:
        with opening:
            return open_once()

    def search_library(query: SearchQuery) -> SearchResult:
        """Search the user's own library. Every matching study of an extraction sheet is returned."""
        with _reported():
            searched = opened()
            papers = searched.find(query)
        warnings = searched.problems[:_MOST_WARNINGS]
        if more := len(searched.problems) - len(warnings):
            warnings.append(f"The library has {more} more problems. `deepcritical refs` lists them.")
        record = SearchRecord(source="library", query=query.text, retrieved=len(papers), warnings=warnings)
        return SearchResult(record=record, papers=papers)

    def check_spelling(text: str) -> Spelling:
        """Find the words that no paper in the library has, and that are one slip from a word in a title."""
        with _reported():
            return Spelling(corrections=opened().corrections(text))

    @tools.tool()
    def rank_papers(text: str, papers: list[Paper]) -> Ranking:
        """Rank papers by their relevance to a topic or claim, each with its best passage."""
        with _reported():
            return Ranking(evidence=ranker.rank(text, papers))

    if library or settings.library:
        tools.add_tool(search_library)
        tools.add_tool(check_spelling)
    return tools


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except DeepCriticalError as error:
        raise ToolError(str(error)) from error
