"""QuickGO: a protein's Gene Ontology annotations, and the names of terms."""

from collections.abc import Sequence
from typing import Any

from deepcritical.models import GOAnnotation
from deepcritical.settings import Settings
from deepcritical.sources.client import Client, Service, read_json

NAME = "QuickGO"

_PAGE = 100
_MAX_PAGES = 25
_ASPECTS = {"biological_process": "P", "molecular_function": "F", "cellular_component": "C"}


def service(settings: Settings) -> Service:
    return Service(NAME, settings.quickgo_url, interval=0.15)


async def annotations(client: Client, accession: str) -> tuple[list[GOAnnotation], int]:
    """The annotations that were read, and how many QuickGO says there are."""
    found: list[GOAnnotation] = []
    for number in range(1, _MAX_PAGES + 1):
        params = {"geneProductId": accession, "includeFields": "goName", "limit": str(_PAGE)}
        params["page"] = str(number)
        rows, total = await client.get(service(client.settings), "annotation/search", params, _read_page)
        found += rows
        if len(rows) < _PAGE or len(found) >= total:
            break
    return found, total


async def term_names(client: Client, go_ids: Sequence[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for start in range(0, len(go_ids), _PAGE):
        path = f"ontology/go/terms/{','.join(go_ids[start : start + _PAGE])}"
        names |= await client.get(service(client.settings), path, {}, _read_names)
    return names


def _read_page(body: bytes) -> tuple[list[GOAnnotation], int]:
    reply = read_json(body)
    return [_annotation(row) for row in reply["results"]], int(reply["numberOfHits"])


def _read_names(body: bytes) -> dict[str, str]:
    return {term["id"]: str(term["name"]) for term in read_json(body)["results"]}


def _annotation(row: dict[str, Any]) -> GOAnnotation:
    qualifier = row.get("qualifier") or ""
    return GOAnnotation(
        gene_id=row["geneProductId"].removeprefix("UniProtKB:"),
        go_id=row["goId"],
        go_term=row.get("goName") or row["goId"],
        evidence_code=row["goEvidence"],
        aspect=_ASPECTS[row["goAspect"]],
        source=NAME,
        qualifier=qualifier,
        negated="NOT" in qualifier.split("|"),
        references=[row["reference"]] if row.get("reference") else [],
    )
