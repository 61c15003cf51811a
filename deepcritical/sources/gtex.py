"""GTEx: a human gene's median expression in each tissue."""

from typing import Any

from deepcritical.errors import SourceError
from deepcritical.settings import Settings
from deepcritical.sources.client import Client, Service, read_json

NAME = "GTEx"

# A gene's versioned id must be from the dataset's own GENCODE release, or no rows come back.
_DATASET, _GENCODE = "gtex_v8", "v26"


def service(settings: Settings) -> Service:
    return Service(NAME, settings.gtex_url, interval=0.2)


async def expression(client: Client, symbol: str) -> dict[str, Any]:
    """`unit`, `dataset` and `tissues`, highest first. Empty when GTEx does not know the gene."""
    params = {"geneId": symbol, "gencodeVersion": _GENCODE, "genomeBuild": "GRCh38/hg38"}
    genes = await client.get(service(client.settings), "reference/gene", params, _read_genes)
    if symbol.upper() not in genes:
        return {}
    params = {"gencodeId": genes[symbol.upper()], "datasetId": _DATASET}
    return await client.get(
        service(client.settings), "expression/medianGeneExpression", params, _read_medians
    )


def _read_genes(body: bytes) -> dict[str, str]:
    return {gene["geneSymbol"].upper(): gene["gencodeId"] for gene in reversed(read_json(body)["data"])}


def _read_medians(body: bytes) -> dict[str, Any]:
    rows = sorted(read_json(body)["data"], key=lambda row: -float(row["median"]))
    if not rows:
        raise SourceError("GTEx knows the gene but sent no figures, which does not mean no expression.")
    tissues = {row["tissueSiteDetailId"].replace("_", " "): float(row["median"]) for row in rows}
    return {"unit": str(rows[0]["unit"]), "dataset": _DATASET, "tissues": tissues}
