"""Europe PMC."""

import re
from collections.abc import AsyncIterator
from typing import Any

from deepcritical import jats
from deepcritical.errors import SourceError
from deepcritical.models import Design, Integrity, Paper, SearchQuery
from deepcritical.settings import Settings
from deepcritical.sources import queries, records
from deepcritical.sources.client import Client, NotFound, Service, read_json
from deepcritical.sources.records import Page

NAME = "Europe PMC"

# Preprints have no publication type but "Preprint", so designs are found by their words too.
_DESIGNS: dict[Design, str] = {
    "randomised": '(PUB_TYPE:"Randomized Controlled Trial" OR TITLE_ABS:random*)',
    "cohort": "TITLE_ABS:cohort",
    "case-control": 'TITLE_ABS:"case-control"',
    "cross-sectional": 'TITLE_ABS:"cross-sectional"',
    "case-series": '(PUB_TYPE:"Case Reports" OR TITLE_ABS:"case series")',
    "review": '(PUB_TYPE:"Review" OR TITLE:review OR TITLE:"meta-analysis")',
    "protocol": "TITLE:protocol",
}
_TYPES = {"retraction": records.RETRACTION_NOTICE, "correction": records.ERRATUM}
_SAME_STUDY = ("Preprint of", "Preprint in", "Update of", "Update in")


def service(settings: Settings) -> Service:
    return Service(NAME, settings.europepmc_url, interval=0.15, form_paths={"search": "searchPOST"})


def write(query: SearchQuery, settings: Settings) -> queries.Written:
    # A word without a field matches anywhere in the full text.
    text = queries.boolean(query, lambda term: f"TITLE_ABS:{queries.quoted(term)}")
    designs, warnings = queries.design_filter(settings, _DESIGNS, NAME)
    if designs:
        text += f" AND {designs}"
    if span := queries.years(settings):
        text += f" AND FIRST_PDATE:[{span[0]}-01-01 TO {span[1]}-12-31]"
    return queries.Written({"query": text}, warnings + queries.no_species_filter(settings, NAME))


async def pages(client: Client, written: queries.Written, limit: int) -> AsyncIterator[Page]:
    # The `page` parameter is ignored; only the cursor moves on.
    cursor, received = "*", 0
    while True:
        page = await _search(client, written.params["query"], limit, cursor)
        yield page
        received += len(page.papers)
        if not page.papers or page.cursor in ("", cursor) or received >= (page.matched or 0):
            return
        cursor = page.cursor


async def find_pmcid(client: Client, paper: Paper) -> str:
    if paper.pmid.isdecimal():
        query = f"EXT_ID:{paper.pmid} AND SRC:MED"
    elif paper.doi and '"' not in paper.doi:
        query = f'DOI:"{paper.doi}"'
    else:
        return ""
    found = (await _search(client, query, 5, "*")).papers
    same = [one for one in found if (one.pmid == paper.pmid if paper.pmid else one.doi == paper.doi)]
    return next((one.pmcid for one in same if one.pmcid), "")


async def full_text(client: Client, pmcid: str) -> list[Paper]:
    """Closed and unknown articles both give nothing."""
    try:
        return await client.get(service(client.settings), f"{pmcid}/fullTextXML", {}, _read_full_text)
    except NotFound:
        return []


async def _search(client: Client, query: str, size: int, cursor: str) -> Page:
    params = {"query": query, "format": "json", "resultType": "core", "pageSize": str(size)}
    params["cursorMark"] = cursor
    return await client.get(service(client.settings), "search", params, _read_page)


def _read_full_text(body: bytes) -> list[Paper]:
    if jats.read_xml(body).find(".//errMsg") is not None:
        raise NotFound("Europe PMC has no open full text.")
    return jats.parse(body, "europepmc")


def _read_page(body: bytes) -> Page:
    reply = read_json(body)
    if "errMsg" in reply:
        raise SourceError(f"Europe PMC reported an error: {str(reply['errMsg'])[:200].rstrip('.')}.")
    results = reply["resultList"]["result"]
    return Page.of(results, _paper, int(reply["hitCount"]), reply.get("nextCursorMark") or "")


def _paper(record: dict[str, Any]) -> Paper:
    def listed(name: str) -> list[Any]:
        return list(record.get(f"{name}List", {}).get(name, []))

    pmid, doi, title = record.get("pmid", ""), records.bare_doi(record.get("doi")), record.get("title")
    place = f"{record['source']}/{record['id']}"
    issue = record.get("journalInfo", {})
    types = [_TYPES.get(kind, kind) for kind in listed("pubType")]
    links = listed("commentCorrection")
    mesh = [heading["descriptorName"] for heading in listed("meshHeading")]
    paper = Paper(
        id=f"pmid:{pmid}" if pmid else f"doi:{doi}" if doi else f"europepmc:{place}",
        source="europepmc",
        title=records.plain(title),
        authors=[name for author in listed("author") if (name := _author(author))]
        or _listed_authors(record.get("authorString", "")),
        year=records.year_in(record.get("pubYear")),
        journal=issue.get("journal", {}).get("title")
        or record.get("bookOrReportDetails", {}).get("publisher", ""),
        volume=issue.get("volume", ""),
        issue=issue.get("issue", ""),
        pages=record.get("pageInfo", ""),
        doi=doi,
        pmid=pmid,
        pmcid=record.get("pmcid", ""),
        url=f"https://europepmc.org/article/{place}",
        abstract=records.plain(record.get("abstractText")),
        keywords=[records.plain(word) for word in mesh + listed("keyword") if word],
        publication_types=types,
        preprint=record["source"] == "PPR" or "Preprint" in types,
        open_access=record.get("isOpenAccess") == "Y",
        linked_ids=[
            f"pmid:{link['id']}"
            for link in links
            if link.get("type") in _SAME_STUDY and link.get("source") == "MED"
        ],
        integrity=_integrity(links, types, records.plain(title)),
    )
    return records.with_registry_ids(paper)


def _author(author: dict[str, Any]) -> str:
    given = author.get("firstName") or author.get("initials")
    person = ", ".join(filter(None, (author.get("lastName"), given)))
    return str(person or author.get("collectiveName") or author.get("fullName") or "")


def _listed_authors(text: str) -> list[str]:
    """Some records have only a string such as "Example AB, Sample C."."""
    return [re.sub(r" (?=[A-Z]{1,4}$)", ", ", name) for name in text.rstrip(".").split(", ") if name]


def _integrity(links: list[dict[str, Any]], types: list[str], title: str) -> Integrity:
    flags = []
    for link in links:
        notice = f"{link.get('type')} {link.get('reference', 'a notice')}"
        if link.get("type") == "Retraction in":
            flags.append(records.flagged("retracted", NAME, notice))
        elif link.get("type") == "Expression of concern in":
            flags.append(records.flagged("concern", NAME, notice))
    if "Retracted Publication" in types:
        flags.append(records.flagged("retracted", NAME, "Europe PMC lists it as retracted."))
    if {"preprint-withdrawal", "preprint-removal"} & set(types):
        flags.append(records.flagged("withdrawn", NAME, "Europe PMC lists it as withdrawn."))
    return records.gravest([*flags, records.flag_in_title(title, NAME)])
