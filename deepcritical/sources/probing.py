"""One quick, real request to each service, for `deepcritical doctor`."""

import asyncio
import time
from collections.abc import Awaitable

from deepcritical.errors import SourceError
from deepcritical.models import Paper, Record, SearchQuery
from deepcritical.settings import Settings
from deepcritical.sources import (
    arxiv,
    biorxiv,
    clinicaltrials,
    crossref,
    europepmc,
    gtex,
    openalex,
    pubmed,
    quickgo,
    uniprot,
)
from deepcritical.sources.client import Client
from deepcritical.sources.gates import Offline
from deepcritical.sources.searching import Source

_QUERY = SearchQuery(text="cancer", limit=1)
_PREPRINT = Paper(id="probe", doi="10.1101/097196")


class Probe(Record):
    service: str
    ok: bool
    detail: str
    offline: bool = False
    seconds: float


async def probe(settings: Settings) -> list[Probe]:
    """Ask every service, side by side and past the cache, for something that it is known to hold."""
    unfiltered: dict[str, object] = {"year_from": None, "year_to": None, "designs": [], "humans_only": False}
    quick = {"cache_days": 0, "http_retries": 0, "http_timeout": min(settings.http_timeout, 15)}
    async with Client(settings.model_copy(update=unfiltered | quick)) as client:
        checks: dict[str, Awaitable[object]] = {
            pubmed.NAME: _finds(client, pubmed),
            arxiv.NAME: _finds(client, arxiv),
            europepmc.NAME: _finds(client, europepmc),
            biorxiv.NAME: biorxiv.look_up(client, _PREPRINT),
            clinicaltrials.NAME: _finds(client, clinicaltrials),
            openalex.NAME: _finds(client, openalex),
            crossref.NAME: crossref.count_works(client),
            uniprot.NAME: uniprot.resolve(client, "TP53"),
            quickgo.NAME: quickgo.term_names(client, ["GO:0006915"]),
            gtex.NAME: gtex.expression(client, "TP53"),
        }
        return await asyncio.gather(*(_timed(name, check) for name, check in checks.items()))


async def _finds(client: Client, source: Source) -> bool:
    async for page in source.pages(client, source.write(_QUERY, client.settings), _QUERY.limit):
        if page.papers:
            return True
    return False


async def _timed(service: str, check: Awaitable[object]) -> Probe:
    started, offline = time.monotonic(), False
    try:
        ok, detail = True, "It answers." if await check else "It answers, but found nothing for a test query."
    except SourceError as error:
        ok, detail, offline = False, str(error), isinstance(error, Offline)
    return Probe(service=service, ok=ok, detail=detail, offline=offline, seconds=time.monotonic() - started)
