"""Stand between a reasoner and the search tools: keep all that comes back, and show the reasoner a digest."""

from contextlib import suppress

from pydantic import ValidationError

from deepcritical.agents.base import Toolbox, side_by_side
from deepcritical.models import (
    Paper,
    SearchQuery,
    SearchRecord,
    SearchResult,
    ToolRequest,
    ToolResponse,
    ToolSpec,
)

SEARCH = "search_"
TITLES_SHOWN = 8


class Gatherer:
    """A `ToolCaller` over the search tools and the user's own. No query takes more than `limit` records."""

    def __init__(self, tools: Toolbox, limit: int) -> None:
        self._tools, self.limit = tools, limit
        self._results: list[SearchResult] = []
        self._queries: dict[str, SearchQuery] = {}

    @property
    def specs(self) -> list[ToolSpec]:
        return [
            spec
            for spec in self._tools.specs
            if spec.name.startswith(SEARCH) or spec.metadata.get("external")
        ]

    @property
    def queries(self) -> list[SearchQuery]:
        """Those that some source answered."""
        return [query for _, query in sorted(self._queries.items())]

    @property
    def records(self) -> list[SearchRecord]:
        return [result.record for result in self._in_order()]

    @property
    def papers(self) -> list[Paper]:
        return [paper for result in self._in_order() for paper in result.papers]

    def keep(self, result: SearchResult) -> None:
        self._results.append(result)

    async def everywhere(self, queries: list[SearchQuery]) -> None:
        """Put each query to every source that has not been asked anything yet."""
        asked = {SEARCH + record.source for record in self.records}
        await side_by_side(
            self.call(ToolRequest(tool_name=spec.name, parameters={"query": query.model_dump()}))
            for query in queries
            for spec in self.specs
            if spec.name.startswith(SEARCH) and spec.name not in asked
        )

    async def call(self, request: ToolRequest) -> ToolResponse:
        if request.tool_name not in {spec.name for spec in self.specs}:
            return ToolResponse(success=False, error=f"This agent has no tool {request.tool_name!r}.")
        if request.tool_name.startswith(SEARCH):
            return await self._search(request)
        response = await self._tools.call(request)
        with suppress(ValidationError):  # A user's own server adds papers by answering as our sources do.
            return self._digest(SearchResult.model_validate(response.data))
        return response

    async def _search(self, request: ToolRequest) -> ToolResponse:
        try:
            query = SearchQuery.model_validate(request.parameters.get("query"))
        except ValidationError:
            return ToolResponse(success=False, error="Give a query with text and concepts.")
        query.limit = self.limit
        response = await self._tools.call(
            request.model_copy(update={"parameters": {"query": query.model_dump()}})
        )
        if not response.success:
            source = request.tool_name.removeprefix(SEARCH)
            failure = SearchRecord(
                source=source, query=query.text, status="failed", error=response.error or ""
            )
            return self._digest(SearchResult(record=failure))
        result = SearchResult.model_validate(response.data)
        if result.record.status == "ok":
            self._queries[query.model_dump_json()] = query
        return self._digest(result)

    def _digest(self, result: SearchResult) -> ToolResponse:
        self.keep(result)
        record = result.record
        titles = [paper.title[:160] for paper in result.papers[:TITLES_SHOWN]]
        data = record.model_dump(include={"source", "matched", "retrieved", "warnings"}) | {"titles": titles}
        return ToolResponse(success=record.status == "ok", data=data, error=record.error or None)

    def _in_order(self) -> list[SearchResult]:
        """The same order whichever source answered first. The library leads, so its ids are the ones kept."""
        return sorted(
            self._results, key=lambda r: (r.record.source != "library", r.record.source, r.record.query)
        )


def all_failed(records: list[SearchRecord]) -> str:
    """Why no source answered, or an empty string if one did."""
    if not records or any(record.status == "ok" for record in records):
        return ""
    if all(record.offline for record in records):
        return f"No source could be reached. {records[0].error}"
    return "No source answered. " + " ".join({record.source: record.error for record in records}.values())
