"""UniProt: from a gene's symbol to its protein."""

from dataclasses import dataclass
from typing import Any

from deepcritical.settings import Settings
from deepcritical.sources.client import Client, Service, read_json

NAME = "UniProt"


@dataclass(frozen=True)
class Protein:
    accession: str
    symbol: str
    name: str = ""
    function: str = ""
    synonyms: tuple[str, ...] = ()


def service(settings: Settings) -> Service:
    return Service(NAME, settings.uniprot_url, interval=0.2)


async def resolve(client: Client, symbol: str) -> Protein | None:
    """The reviewed human protein of a gene. A primary name wins, and an ambiguous synonym is no answer."""
    params = {
        "query": f'gene_exact:"{symbol}" AND organism_id:9606 AND reviewed:true',
        "fields": "accession,gene_names,protein_name,cc_function",
        "format": "json",
        "size": "25",
    }
    proteins = await client.get(service(client.settings), "uniprotkb/search", params, _read_proteins)
    named = [protein for protein in proteins if protein.symbol.upper() == symbol.upper()]
    aliased = [protein for protein in proteins if symbol.upper() in map(str.upper, protein.synonyms)]
    if named:
        return named[0]
    return aliased[0] if len({protein.symbol for protein in aliased}) == 1 else None


def _read_proteins(body: bytes) -> list[Protein]:
    entries = read_json(body)["results"]
    return [
        _protein(entry, gene) for entry in entries for gene in entry.get("genes", []) if "geneName" in gene
    ]


def _protein(entry: dict[str, Any], gene: dict[str, Any]) -> Protein:
    name = entry.get("proteinDescription", {}).get("recommendedName", {}).get("fullName", {})
    functions = [one for one in entry.get("comments", []) if one.get("commentType") == "FUNCTION"]
    return Protein(
        accession=str(entry["primaryAccession"]),
        symbol=str(gene["geneName"]["value"]),
        name=str(name.get("value", "")),
        function=" ".join(text["value"] for one in functions[:1] for text in one.get("texts", [])),
        synonyms=tuple(str(synonym["value"]) for synonym in gene.get("synonyms", [])),
    )
