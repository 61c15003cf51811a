"""arXiv."""

import re
from collections.abc import AsyncIterator, Sequence

from deepcritical.errors import SourceError
from deepcritical.jats import Element, read_xml, text_of
from deepcritical.models import Integrity, Paper, SearchQuery
from deepcritical.settings import Settings
from deepcritical.sources import queries, records
from deepcritical.sources.client import Client, Service, Transient
from deepcritical.sources.records import Page

NAME = "arXiv"

_ID = re.compile(r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?$")
_WITHDRAWN = re.compile(
    r"^\W*withdrawn\b|\b(?:paper|article|manuscript|submission|preprint|work) (?:has been|is|was) withdrawn",
    re.IGNORECASE,
)


def service(settings: Settings) -> Service:
    return Service(NAME, settings.arxiv_url, interval=3, at_once=1)


def write(query: SearchQuery, settings: Settings) -> queries.Written:
    # A prefix binds to one word, and bare words are not ANDed.
    text = queries.boolean(query, lambda term: f"all:{queries.quoted(term)}")
    if span := queries.years(settings):
        text += f" AND submittedDate:[{span[0]}01010000 TO {span[1]}12312359]"
    warnings = queries.design_filter(settings, {}, NAME)[1] + queries.no_species_filter(settings, NAME)
    return queries.Written({"search_query": text}, warnings)


async def pages(client: Client, written: queries.Written, limit: int) -> AsyncIterator[Page]:
    start = 0
    while start < limit:
        params = {**written.params, "sortBy": "relevance", "start": str(start)}
        params["max_results"] = str(limit - start)
        page = await client.get(service(client.settings), "query", params, _read_results)
        yield page
        start += len(page.papers)
        if start >= (page.matched or 0):
            return


async def look_up(client: Client, papers: Sequence[Paper]) -> dict[str, Paper]:
    """Today's record of each paper's latest version. One malformed id would fail the whole request."""
    wanted = {
        paper.id: found[1]
        for paper in papers
        if (paper.preprint or not paper.doi) and (found := _ID.search(paper.arxiv_id))
    }
    if not wanted:
        return {}
    params = {"id_list": ",".join(wanted.values()), "max_results": str(len(wanted))}
    page = await client.get(service(client.settings), "query", params, _read_feed, today=True)
    known = {record.arxiv_id: record for record in page.papers}
    return {paper_id: known[number] for paper_id, number in wanted.items() if number in known}


def _read_results(body: bytes) -> Page:
    page = _read_feed(body)
    if page.matched and not page.papers:
        raise Transient("arXiv sent an empty page in the middle of its results.")
    return page


def _read_feed(body: bytes) -> Page:
    feed = read_xml(body)
    entries = feed.findall("{*}entry")
    # An error looks like one paper.
    if entries and "/api/errors" in text_of(entries[0].find("{*}id")):
        raise SourceError(f"arXiv reported an error: {text_of(entries[0].find('{*}summary'))[:200]}.")
    return Page.of(entries, _paper, matched=int(text_of(feed.find("{*}totalResults"))))


def _paper(entry: Element) -> Paper:
    def field(name: str) -> str:
        return text_of(entry.find(f"{{*}}{name}"))

    number = _ID.findall(field("id"))[0]
    # The entry's DOI is that of the journal's version.
    published = records.bare_doi(field("doi"))
    withdrawn = next((text for text in (field("comment"), field("summary")) if _WITHDRAWN.search(text)), "")
    paper = Paper(
        id=f"arxiv:{number}",
        source="arxiv",
        title=field("title"),
        authors=[records.family_first(text_of(name)) for name in entry.iterfind("{*}author/{*}name")],
        year=records.year_in(field("published")),
        journal=NAME,
        doi=f"10.48550/arxiv.{number.lower()}",
        arxiv_id=number,
        url=f"https://arxiv.org/abs/{number}",
        abstract=field("summary"),
        keywords=[category.get("term", "") for category in entry.iterfind("{*}category")],
        publication_types=["Preprint"],
        preprint=True,
        open_access=True,
        linked_ids=[f"doi:{published}"] if published else [],
        integrity=records.flagged("withdrawn", NAME, withdrawn[:300]) if withdrawn else Integrity(),
    )
    return records.with_registry_ids(paper)
