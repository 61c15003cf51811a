"""Crossref, which carries publishers' notices and the Retraction Watch database."""

from typing import Any
from urllib.parse import quote

from deepcritical.models import Integrity, Paper
from deepcritical.models.papers import IntegrityStatus
from deepcritical.settings import Settings
from deepcritical.sources import records
from deepcritical.sources.client import Client, NotFound, Service, read_json

NAME = "Crossref"

_UPDATES: dict[str, IntegrityStatus] = {
    "retraction": "retracted",
    "removal": "retracted",
    "withdrawal": "withdrawn",
    "partial_retraction": "concern",
    "expression_of_concern": "concern",
}


def service(settings: Settings) -> Service:
    if settings.contact_email:
        return Service(NAME, settings.crossref_url, 0.11, 3, identity={"mailto": settings.contact_email})
    advice = {429: "Setting contact_email raises the limit."}
    return Service(NAME, settings.crossref_url, 0.21, 1, advice=advice)


async def look_up(client: Client, paper: Paper) -> Paper | None:
    """Today's notices and preprint links for a DOI. Not every DOI is Crossref's: arXiv's are not."""
    if not paper.doi:
        return None
    path = f"works/{quote(paper.doi, safe='')}"
    try:
        found = await client.get(service(client.settings), path, {}, _read_work, today=True)
    except NotFound:
        return None
    return found if found.doi == paper.doi else None


async def count_works(client: Client) -> int:
    """The cheapest request there is, to see that Crossref answers."""
    return await client.get(service(client.settings), "works", {"rows": 0}, _read_count)


def _read_count(body: bytes) -> int:
    return int(read_json(body)["message"]["total-results"])


def _read_work(body: bytes) -> Paper:
    work = read_json(body)["message"]
    doi, title = work["DOI"].lower(), records.plain(" ".join(work.get("title", [])))
    relations = work.get("relation", {})
    versions = [*relations.get("is-preprint-of", []), *relations.get("has-preprint", [])]
    flags = [_flag(update) for update in work.get("updated-by", []) if update.get("type") in _UPDATES]
    # A publisher may retract in place, so that the paper is its own notice.
    targets = [update for update in work.get("update-to", []) if update.get("type") in _UPDATES]
    flags += [_flag(update) for update in targets if update["DOI"].lower() == doi]
    flag = records.gravest([*flags, records.flag_in_title(title, NAME)])
    is_notice = bool(targets) and flag.status == "unchecked"
    return Paper(
        id=f"doi:{doi}",
        doi=doi,
        title=title,
        publication_types=[_notice_type(targets[0])] if is_notice else [],
        preprint=work.get("subtype") == "preprint",
        linked_ids=[f"doi:{link['id'].lower()}" for link in versions if link.get("id-type") == "doi"],
        integrity=flag,
    )


def _notice_type(update: dict[str, Any]) -> str:
    return records.CONCERN_NOTICE if _UPDATES[update["type"]] == "concern" else records.RETRACTION_NOTICE


def _flag(update: dict[str, Any]) -> Integrity:
    parts = update.get("updated", {}).get("date-parts", [[]])[0]
    date = "-".join(f"{part:02}" for part in parts if part)
    notice = ", ".join(filter(None, (update["type"].replace("_", " ").capitalize(), date)))
    return records.flagged(_UPDATES[update["type"]], NAME, f"{notice}: doi:{update.get('DOI', '')}")
