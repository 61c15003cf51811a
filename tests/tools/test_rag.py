from mcp import Client

from deepcritical.library import RELEVANT
from deepcritical.models import Paper, Ranking, SearchResult
from deepcritical.settings import Settings
from deepcritical.tools import rag


async def test_without_a_library_papers_are_only_ranked():
    papers = [
        Paper(id="bees", title="Imaginary bees in winter"),
        Paper(id="tea", title="Ginger tea for nausea"),
    ]
    async with Client(rag.server(Settings())) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == ["rank_papers"]
        arguments = {
            "text": "ginger and nausea",
            "papers": [paper.model_dump(mode="json") for paper in papers],
        }
        reply = await client.call_tool("rank_papers", arguments)
    tea, bees = Ranking.model_validate(reply.structured_content).evidence
    assert (tea.paper_id, bees.paper_id) == ("tea", "bees")
    assert tea.relevance_score > RELEVANT > bees.relevance_score


async def test_the_limit_holds_for_prose_but_not_for_sheets_and_problems_are_passed_on(tmp_path):
    lines = [f'{{"id": {number}, "title": "Made-up note {number} on warfarin"}}' for number in range(3)]
    (tmp_path / "notes.jsonl").write_text("\n".join([*lines, "{"]))
    async with Client(rag.server(Settings(library=["sample", tmp_path]))) as client:
        reply = await client.call_tool(
            "search_library", {"query": {"text": "warfarin and stroke", "limit": 2}}
        )
    result = SearchResult.model_validate(reply.structured_content)
    assert [bool(paper.rows) for paper in result.papers] == [True] * 6 + [False] * 2
    assert result.record.retrieved == 8
    assert "line 4" in result.record.warnings[0]


async def test_a_missing_library_is_a_tool_error_that_names_it():
    async with Client(rag.server(Settings(library=["gone.ris"]))) as client:
        reply = await client.call_tool("search_library", {"query": {"text": "tea"}})
    assert reply.is_error and "gone.ris" in reply.content[0].text
