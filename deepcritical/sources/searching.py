"""Search one service, and log what was asked and what came back."""

from collections.abc import AsyncIterator
from typing import Protocol

from deepcritical.errors import SourceError
from deepcritical.models import Paper, SearchQuery, SearchRecord, SearchResult
from deepcritical.settings import Settings, SourceName
from deepcritical.sources import arxiv, biorxiv, cache, clinicaltrials, europepmc, openalex, pubmed
from deepcritical.sources.client import Client
from deepcritical.sources.gates import Offline
from deepcritical.sources.queries import Written
from deepcritical.sources.records import Page, without_notices


class Source(Protocol):
    """A module that can be searched."""

    def write(self, query: SearchQuery, settings: Settings) -> Written: ...

    def pages(self, client: Client, written: Written, limit: int) -> AsyncIterator[Page]: ...


SOURCES: dict[SourceName, Source] = {
    "pubmed": pubmed,
    "biorxiv": biorxiv,
    "arxiv": arxiv,
    "europepmc": europepmc,
    "clinicaltrials": clinicaltrials,
    "openalex": openalex,
}


async def search(client: Client, name: SourceName, query: SearchQuery) -> SearchResult:
    """A failure is a result too. Pages that arrived before it are kept."""
    record = SearchRecord(source=name, query=query.text)
    papers: dict[str, Paper] = {}
    with cache.dates_used() as dates:
        try:
            written = SOURCES[name].write(query, client.settings)
            record.query, record.warnings = str(written), written.warnings
            await _collect(SOURCES[name].pages(client, written, query.limit), query.limit, record, papers)
        except SourceError as error:
            if papers:
                record.warnings.append(f"The search stopped early. {error}")
            else:
                fail(record, error)
    record.searched_at = min(dates, default=record.searched_at)
    kept, warnings = without_notices(list(papers.values())[: query.limit])
    record.retrieved = len(kept)
    record.warnings += warnings
    return SearchResult(record=record, papers=kept)


def fail(record: SearchRecord, error: SourceError) -> None:
    record.status, record.error, record.offline = "failed", str(error), isinstance(error, Offline)


async def _collect(
    pages: AsyncIterator[Page], limit: int, record: SearchRecord, papers: dict[str, Paper]
) -> None:
    repeats = 0
    async for page in pages:
        if record.matched is None:
            record.matched = page.matched
        record.warnings += page.warnings
        repeats += bool(page.papers) and all(paper.id in papers for paper in page.papers)
        for paper in page.papers:
            papers.setdefault(paper.id, paper)
        # A service that ignores its paging would send the same records for ever.
        if len(papers) >= limit or repeats > 1:
            return
