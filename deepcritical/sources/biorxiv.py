"""bioRxiv and medRxiv. They have no keyword search, so Europe PMC finds the preprints."""

import re
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import quote

from deepcritical.errors import SourceError
from deepcritical.models import Paper, SearchQuery
from deepcritical.settings import Settings
from deepcritical.sources import europepmc, queries, records
from deepcritical.sources.client import Client, Service, Transient, read_json
from deepcritical.sources.records import Page

NAME = "bioRxiv"

# Cold Spring Harbor's journals share the older prefix, but their suffixes start with letters.
_DOI = re.compile(r"10\.(?:1101|64898)/(?:\d{4}\.\d\d\.\d\d\.)?(\d{6,8})")


def service(settings: Settings) -> Service:
    return Service(NAME, settings.biorxiv_url, interval=1)


def write(query: SearchQuery, settings: Settings) -> queries.Written:
    written = europepmc.write(query, settings)
    written.params["query"] += ' AND SRC:PPR AND (PUBLISHER:"bioRxiv" OR PUBLISHER:"medRxiv")'
    return written


async def pages(client: Client, written: queries.Written, limit: int) -> AsyncIterator[Page]:
    async for page in europepmc.pages(client, written, limit):
        for paper in page.papers:
            paper.source = "biorxiv"
        yield page


async def look_up(client: Client, paper: Paper) -> Paper | None:
    """A preprint's latest version: whether it is withdrawn, and where it was published."""
    found = _DOI.fullmatch(paper.doi)
    if not found:
        return None
    # The wrong server answers "no posts found". medRxiv's numbers are the longer ones.
    for server in ("medrxiv", "biorxiv") if len(found[1]) == 8 else ("biorxiv", "medrxiv"):
        rows = await _rows(client, "details", server, paper.doi)
        if versions := [row for row in rows if row["doi"] == paper.doi]:
            return await _latest(client, server, versions)
    return None


async def _latest(client: Client, server: str, versions: list[dict[str, str]]) -> Paper:
    row = max(versions, key=lambda version: int(version["version"]))
    title, published = records.plain(row["title"]), records.bare_doi(row["published"])
    paper = Paper(
        id=f"doi:{row['doi']}",
        doi=row["doi"],
        title=title,
        abstract=records.plain(row["abstract"]),
        preprint=True,
        integrity=records.flag_in_title(title, NAME),
    )
    notes = [f"The preprint is at version {row['version']}, of {row['date']}."] if len(versions) > 1 else []
    if row["type"].lower() == "withdrawn":
        paper.integrity = records.flagged("withdrawn", NAME, f"Withdrawn on {row['date']}.")
    if published:
        paper.linked_ids = [f"doi:{published}"]
        journal = await _journal(client, server, paper.doi)
        notes.append(f"It has been published in {journal or 'a journal'} (doi:{published}).")
    paper.note = " ".join(notes)
    return paper


async def _journal(client: Client, server: str, doi: str) -> str:
    try:
        rows = await _rows(client, "pubs", server, doi)
    except SourceError:
        return ""  # The link is already known, and the journal's name is not worth losing it for.
    return next((row["published_journal"] for row in rows if row["preprint_doi"] == doi), "")


async def _rows(client: Client, kind: str, server: str, doi: str) -> list[dict[str, str]]:
    path = f"{kind}/{server}/{quote(doi)}/na/json"
    return await client.get(service(client.settings), path, {}, _read_rows, today=True)


def _read_rows(body: bytes) -> list[dict[str, str]]:
    reply = read_json(body)
    status = reply["messages"][0]["status"]
    if status != "ok" and not re.match(r"no (posts|articles) found", status):
        raise Transient(f"bioRxiv reported an error: {status[:200]}.")
    return [_row(row) for row in reply.get("collection", [])]


def _row(row: dict[str, Any]) -> dict[str, str]:
    names = ("doi", "title", "abstract", "date", "type", "published", "preprint_doi", "published_journal")
    return {name: str(row.get(name) or "") for name in names} | {"version": str(int(row.get("version", 1)))}
