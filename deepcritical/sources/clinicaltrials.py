"""ClinicalTrials.gov."""

import re
from collections.abc import AsyncIterator
from typing import Any

from deepcritical.models import Design, Paper, SearchQuery
from deepcritical.settings import Settings
from deepcritical.sources import posted_results, queries, records
from deepcritical.sources.client import Client, Service, read_json
from deepcritical.sources.posted_results import unescaped
from deepcritical.sources.records import Page

NAME = "ClinicalTrials.gov"

_PAGE = 50
_MAX_PAGES = 20
_DESIGNS: dict[Design, str] = {
    "randomised": "AREA[DesignAllocation]RANDOMIZED",
    "non-randomised": "AREA[DesignAllocation]NON_RANDOMIZED",
    "cohort": "AREA[DesignObservationalModel]COHORT",
    "case-control": "AREA[DesignObservationalModel]CASE_CONTROL",
    "cross-sectional": "AREA[DesignTimePerspective]CROSS_SECTIONAL",
}
_MODELS: dict[str, Design] = {"COHORT": "cohort", "CASE_CONTROL": "case-control", "CASE_ONLY": "case-series"}
_TYPES: dict[Design, str] = {"randomised": "Randomized Controlled Trial", "non-randomised": "Clinical Trial"}


def service(settings: Settings) -> Service:
    # The site is reported to answer 403 to httpx over TLS 1.3.
    advice = {403: "It refuses some networks and HTTP clients. Leave it out of the sources if this lasts."}
    return Service(NAME, settings.clinicaltrials_url, interval=1, tls_1_2=True, advice=advice)


def write(query: SearchQuery, settings: Settings) -> queries.Written:
    # Upper-case words such as AREA and ALL are operators here, unless they are quoted.
    params = {"query.term": queries.boolean(query, lambda t: f'"{t}"' if t.isupper() else queries.quoted(t))}
    designs, warnings = queries.design_filter(settings, _DESIGNS, NAME)
    filters = [designs] if designs else []
    if span := queries.years(settings):
        filters.append(f"AREA[PrimaryCompletionDate]RANGE[{span[0]}-01-01,{span[1]}-12-31]")
    if filters:
        params["filter.advanced"] = " AND ".join(filters)
    return queries.Written(params, warnings)


async def pages(client: Client, written: queries.Written, limit: int) -> AsyncIterator[Page]:
    """Trials with posted results come first, since only they hold evidence."""
    params = {**written.params, "sort": "@relevance", "countTotal": "true"}
    params["pageSize"] = str(min(limit, _PAGE))
    everything = await _page(client, params)
    if not everything.cursor:
        everything.papers.sort(key=lambda paper: not paper.body)
        yield everything
        return
    yield Page(matched=everything.matched)
    with_results = {**params, "aggFilters": "results:with"}
    async for page in _following(client, with_results, await _page(client, with_results)):
        yield page
    async for page in _following(client, params, everything):
        yield page


async def _following(client: Client, params: dict[str, str], page: Page) -> AsyncIterator[Page]:
    """A page may be empty. Only a missing token ends the list."""
    tokens = {""}
    yield page
    while page.cursor not in tokens and len(tokens) < _MAX_PAGES:
        tokens.add(page.cursor)
        page = await _page(client, {**params, "pageToken": page.cursor})
        yield page


async def _page(client: Client, params: dict[str, str]) -> Page:
    return await client.get(service(client.settings), "studies", params, _read_page)


def _read_page(body: bytes) -> Page:
    reply = read_json(body)
    total = int(reply["totalCount"]) if "totalCount" in reply else None
    return Page.of(reply["studies"], _paper, total, str(reply.get("nextPageToken") or ""))


def _paper(study: dict[str, Any]) -> Paper:
    protocol = study["protocolSection"]
    names, status = protocol["identificationModule"], protocol.get("statusModule", {})
    number = re.findall(r"^NCT\d{8}$", names["nctId"])[0]
    conditions = protocol.get("conditionsModule", {}).get("conditions", [])
    sponsor = protocol.get("sponsorCollaboratorsModule", {}).get("leadSponsor", {}).get("name")
    dates = ("primaryCompletionDateStruct", "completionDateStruct", "startDateStruct")
    references = protocol.get("referencesModule", {}).get("references", [])
    state = status.get("overallStatus", "unknown").replace("_", " ").lower()
    paper = Paper(
        id=f"nct:{number}",
        source="clinicaltrials",
        title=" ".join((names.get("briefTitle") or names["officialTitle"]).split()),
        authors=[sponsor.replace(",", "")] if sponsor else [],
        year=next((records.year_in(status[name].get("date")) for name in dates if name in status), None),
        journal=NAME,
        url=f"https://clinicaltrials.gov/study/{number}",
        abstract=unescaped(protocol.get("descriptionModule", {}).get("briefSummary", "")),
        keywords=conditions,
        publication_types=["Protocol"],
        registry_ids=[number],
        linked_ids=_reports(references),
        note=f"A registration without posted results (status: {state}).",
    )
    if "resultsSection" in study:
        design = _design(protocol.get("designModule", {}))
        paper.publication_types = ["Registry Results", _TYPES.get(design, "Observational Study")]
        paper.note = f"Results posted in a registry, without peer review (status: {state})."
        posted_results.add_to(paper, study, design)
    return paper


def _reports(references: list[dict[str, Any]]) -> list[str]:
    """The one paper that the sponsor names as the result.

    Sponsors who name many have usually filed their background reading there, and "derived" papers include
    reviews. A paper that does report the trial is joined to it by the registry number that it prints.
    """
    results = [entry["pmid"] for entry in references if entry.get("type") == "RESULT" and "pmid" in entry]
    return [f"pmid:{results[0]}"] if len(results) == 1 else []


def _design(module: dict[str, Any]) -> Design:
    info = module.get("designInfo", {})
    if module.get("studyType") == "INTERVENTIONAL":
        return "randomised" if info.get("allocation") == "RANDOMIZED" else "non-randomised"
    return _MODELS.get(info.get("observationalModel", ""), "unknown")
