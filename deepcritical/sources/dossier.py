"""Gather a gene's protein, annotations and expression, from the services and the user's GAF files."""

import asyncio
import re
from collections.abc import Awaitable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from deepcritical.errors import InputError, SourceError
from deepcritical.models import FusedDataset, GOAnnotation
from deepcritical.sources import gtex, quickgo, uniprot
from deepcritical.sources.client import Client
from deepcritical.sources.fusion import fuse
from deepcritical.sources.gaf import GafFile, read_gaf
from deepcritical.sources.uniprot import Protein

T = TypeVar("T")

_SYMBOL = re.compile(r"[A-Za-z0-9][\w.:@()'-]{0,39}")
_HUMAN = "9606"


@dataclass
class _Log:
    """Which sources gave something, and which failed."""

    used: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    async def ask(self, source: str, request: Awaitable[T]) -> T | None:
        try:
            answer = await request
        except SourceError as error:
            self.failed[source] = str(error)
            return None
        if answer:
            self.used.append(source)
        return answer


async def gene_dossier(client: Client, symbol: str) -> FusedDataset:
    """Raises InputError if the symbol is no gene, and SourceError if that could not be found out."""
    symbol, log, online = symbol.strip(), _Log(), bool(client.settings.services)
    if not _SYMBOL.fullmatch(symbol):
        raise InputError(f'"{symbol[:60]}" is not a gene symbol. Give one such as TP53.')
    local = await _from_files(client, symbol, log)
    protein = None
    if local and local.taxon != _HUMAN:
        log.notes.append(f"The gene is of taxon {local.taxon}, so human protein and expression are left out.")
    elif online:
        protein = await log.ask(uniprot.NAME, uniprot.resolve(client, local.symbol if local else symbol))
    if protein and not local and protein.symbol.upper() != symbol.upper():
        log.notes.append(f"{symbol} was taken to mean {protein.symbol}, of which it is a synonym.")
        local = await _from_files(client, protein.symbol, log, taxon=_HUMAN)
    if not protein:
        if not local:
            raise _unknown(client, symbol, log)
        protein = Protein(local.annotations[0].gene_id, local.symbol, local.name)
    annotations = local.annotations if local else await _from_quickgo(client, protein, log)
    expression: dict[str, Any] | None = None
    if online:
        await _name_terms(client, annotations, log)
    else:
        log.notes.append("No service was asked, so terms are shown by their GO ids, without expression.")
    if online and (not local or local.taxon == _HUMAN):
        expression = await log.ask(gtex.NAME, gtex.expression(client, protein.symbol))
    return fuse(
        protein.accession,
        symbol=protein.symbol,
        protein=protein.name,
        function=protein.function,
        annotations=annotations,
        expression=expression,
        sources_used=log.used,
        failed=log.failed,
        notes=list(dict.fromkeys(log.notes)),
    )


def _unknown(client: Client, symbol: str, log: _Log) -> Exception:
    if uniprot.NAME in log.failed:
        return SourceError(f"{symbol} could not be looked up. {log.failed[uniprot.NAME]}")
    places = ["UniProt's human genes"] * bool(client.settings.services)
    places += ["the GAF files"] * bool(client.settings.gaf)
    return InputError(f"{symbol} is not a gene in {' or '.join(places)}. Give its official symbol.")


async def _from_files(client: Client, symbol: str, log: _Log, taxon: str = "") -> GafFile | None:
    """One species only: that whose spelling was used (BRAF is human, Braf is mouse), else the first."""
    files = [await asyncio.to_thread(read_gaf, path, symbol) for path in client.settings.gaf]
    log.notes += [problem for file in files for problem in file.problems]
    files = [file for file in files if file.annotations and taxon in ("", file.taxon)]
    files.sort(key=lambda file: file.symbol != symbol)
    if not files:
        return None
    first, *others = [file for file in files if file.taxon == files[0].taxon]
    first.annotations += [annotation for file in others for annotation in file.annotations]
    log.used += dict.fromkeys(annotation.source for annotation in first.annotations)
    return first


async def _from_quickgo(client: Client, protein: Protein, log: _Log) -> list[GOAnnotation]:
    found, total = await log.ask(quickgo.NAME, quickgo.annotations(client, protein.accession)) or ([], 0)
    if len(found) < total:
        log.notes.append(f"Only {len(found)} of QuickGO's {total} annotations were read.")
    return found


async def _name_terms(client: Client, annotations: list[GOAnnotation], log: _Log) -> None:
    unnamed = sorted({one.go_id for one in annotations if one.go_term == one.go_id})
    try:
        names = await quickgo.term_names(client, unnamed)
    except SourceError as error:
        log.notes.append(f"Some terms are shown by their GO ids. {error}")
        return
    for annotation in annotations:
        annotation.go_term = names.get(annotation.go_id, annotation.go_term)
