"""OpenAlex."""

import re
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import quote

from deepcritical.models import Paper, SearchQuery
from deepcritical.settings import Settings
from deepcritical.sources import queries, records
from deepcritical.sources.client import Client, NotFound, Service, read_json
from deepcritical.sources.records import Page

NAME = "OpenAlex"

_PAGE = 100
_FIELDS = (
    "id,doi,ids,display_name,type,publication_year,is_retracted,authorships,primary_location,biblio,"
    "open_access,abstract_inverted_index"
)
_TYPES = {
    "retraction": records.RETRACTION_NOTICE,
    "erratum": records.ERRATUM,
    "review": "Review",
    "preprint": "Preprint",
    "editorial": "Editorial",
    "letter": "Letter",
}
_NOTICE_TITLE = re.compile(r"retraction( note| notice)?( to| of| for)?\s*:|notice of retraction", re.I)


def service(settings: Settings) -> Service:
    return Service(
        NAME,
        settings.openalex_url,
        interval=0.12,
        key=settings.openalex_api_key.get_secret_value().strip() if settings.openalex_api_key else "",
        advice={
            401: "Check OPENALEX_API_KEY.",
            429: "The daily allowance may be spent: about 100 searches without a free OPENALEX_API_KEY.",
        },
    )


def write(query: SearchQuery, settings: Settings) -> queries.Written:
    params = {"search": queries.boolean(query, queries.quoted)}
    if span := queries.years(settings):
        params["filter"] = f"from_publication_date:{span[0]}-01-01,to_publication_date:{span[1]}-12-31"
    warnings = queries.design_filter(settings, {}, NAME)[1] + queries.no_species_filter(settings, NAME)
    return queries.Written(params, warnings)


async def pages(client: Client, written: queries.Written, limit: int) -> AsyncIterator[Page]:
    size = min(limit, _PAGE)
    for number, start in enumerate(range(0, limit, size), start=1):
        page = await _list(client, {**written.params, "page": str(number)}, size)
        yield page
        if start + size >= (page.matched or 0):
            return


async def look_up(client: Client, paper: Paper) -> Paper | None:
    """Today's record of a paper. Look-ups by identifier cost nothing of the daily allowance."""
    if paper.doi:
        path = f"works/doi:{quote(paper.doi)}"
    elif paper.pmid.isdecimal():
        path = f"works/pmid:{paper.pmid}"
    else:
        return None
    try:
        found = await client.get(service(client.settings), path, {"select": _FIELDS}, _read_work, today=True)
    except NotFound:
        return None
    return found if (found.doi == paper.doi if paper.doi else found.pmid == paper.pmid) else None


async def neighbours(client: Client, paper: Paper, most: int) -> list[Paper]:
    """Up to `most` papers that this one cites, and as many that cite it."""
    work = await look_up(client, paper)
    if work is None:
        return []
    found = []
    for relation in ("cited_by", "cites"):
        params = {"filter": f"{relation}:{work.url.rpartition('/')[2]}", "sort": "cited_by_count:desc"}
        found += (await _list(client, params, min(most, _PAGE))).papers
    return found


async def _list(client: Client, params: dict[str, str], size: int) -> Page:
    params = {**params, "per-page": str(size), "select": _FIELDS}
    return await client.get(service(client.settings), "works", params, _read_page)


def _read_page(body: bytes) -> Page:
    reply = read_json(body)
    return Page.of(reply["results"], _paper, int(reply["meta"]["count"]))


def _read_work(body: bytes) -> Paper:
    return _paper(read_json(body))


def _paper(work: dict[str, Any]) -> Paper:
    ids, biblio = work.get("ids") or {}, work.get("biblio") or {}
    pmid, pmc = ((ids.get(name) or "").rstrip("/").rpartition("/")[2] for name in ("pmid", "pmcid"))
    doi, title = records.bare_doi(work.get("doi")), records.plain(work.get("display_name"))
    venue = (work.get("primary_location") or {}).get("source") or {}
    kind = records.RETRACTION_NOTICE if _NOTICE_TITLE.match(title) else _TYPES.get(work.get("type") or "")
    names = [(entry.get("author") or {}).get("display_name") for entry in work.get("authorships") or []]
    paper = Paper(
        id=f"pmid:{pmid}" if pmid else f"doi:{doi}" if doi else f"openalex:{work['id'].rpartition('/')[2]}",
        source="openalex",
        title=title,
        authors=[records.family_first(name) for name in names if name],
        year=work.get("publication_year"),
        journal=venue.get("display_name") or "",
        volume=biblio.get("volume") or "",
        issue=biblio.get("issue") or "",
        pages="-".join(dict.fromkeys(filter(None, (biblio.get("first_page"), biblio.get("last_page"))))),
        doi=doi,
        pmid=pmid,
        pmcid=f"PMC{pmc.removeprefix('PMC')}" if pmc else "",
        arxiv_id=doi.partition("10.48550/arxiv.")[2],
        url=work["id"],
        abstract=_abstract(work.get("abstract_inverted_index") or {}),
        publication_types=[kind] if kind else [],
        preprint=kind == "Preprint",
        open_access=bool((work.get("open_access") or {}).get("is_oa")),
        integrity=records.flag_in_title(title, NAME),
    )
    # The flag is set on a retraction's notice too.
    if work["is_retracted"] and not records.is_notice(paper):
        paper.integrity = records.flagged("retracted", NAME, "OpenAlex lists it as retracted.")
    return records.with_registry_ids(paper)


def _abstract(index: dict[str, list[int]]) -> str:
    placed = sorted((position, word) for word, positions in index.items() for position in positions)
    return records.plain(" ".join(word for _, word in placed))
