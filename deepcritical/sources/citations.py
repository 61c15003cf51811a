"""One step of citation chasing: what the key papers cite, and what cites them."""

from collections.abc import Sequence

from deepcritical.errors import SourceError
from deepcritical.models import Paper, SearchRecord, SearchResult
from deepcritical.nlp import stems
from deepcritical.sources import openalex, pubmed, queries
from deepcritical.sources.client import Client
from deepcritical.sources.records import without_notices
from deepcritical.sources.searching import fail

_EACH_WAY = 100
_NAME = "Citation chasing"


async def chase_citations(client: Client, papers: Sequence[Paper], limit: int) -> SearchResult:
    """The `limit` neighbours whose titles are nearest to the key papers' own."""
    seeds = [paper for paper in papers if paper.pmid.isdecimal() or paper.doi]
    names = ", ".join(f"pmid:{paper.pmid}" if paper.pmid else f"doi:{paper.doi}" for paper in seeds)
    record = SearchRecord(source="citations", query=f"Cited by or citing {names or 'no paper'}")
    if len(seeds) < len(papers):
        record.warnings.append(f"Papers without a PMID or DOI to follow: {len(papers) - len(seeds)}.")
    found, errors = await _neighbours(client, seeds)
    if errors and not found:
        fail(record, errors[0])
        return SearchResult(record=record)
    first, last = queries.years(client.settings) or (0, 9999)
    known = {key for seed in seeds for key in (seed.pmid, seed.doi) if key}
    new = {paper.id: paper for paper in found if known.isdisjoint((paper.pmid, paper.doi))}
    kept, warnings = without_notices([one for one in new.values() if first <= (one.year or first) <= last])
    topic = {stem for seed in seeds for stem in stems(seed.title)}
    kept.sort(key=lambda paper: -len(topic.intersection(stems(paper.title))))
    record.matched, record.retrieved = len(kept), min(len(kept), limit)
    record.warnings += [*dict.fromkeys(map(str, errors)), *warnings]
    record.warnings += queries.design_filter(client.settings, {}, _NAME)[1]
    record.warnings += queries.no_species_filter(client.settings, _NAME)
    return SearchResult(record=record, papers=kept[:limit])


async def _neighbours(client: Client, seeds: list[Paper]) -> tuple[list[Paper], list[SourceError]]:
    """PubMed is asked first, because OpenAlex's lists are metered."""
    found: list[Paper] = []
    errors: list[SourceError] = []
    if pmids := [seed.pmid for seed in seeds if seed.pmid.isdecimal()]:
        try:
            found = await pubmed.neighbours(client, pmids, _EACH_WAY)
            seeds = [seed for seed in seeds if seed.pmid not in pmids]
        except SourceError as error:
            errors.append(error)
    for seed in seeds:
        try:
            found += await openalex.neighbours(client, seed, _EACH_WAY)
        except SourceError as error:
            errors.append(error)
    return found, errors
