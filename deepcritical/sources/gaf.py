"""Read Gene Ontology annotation files (GAF 1.0 to 2.2), plain or gzipped."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from deepcritical.errors import InputError
from deepcritical.models import GOAnnotation

MAX_CHARACTERS = 2_000_000_000
_LONGEST_LINE = 1_000_000
_GO_ID = re.compile(r"GO:\d{7}")


@dataclass
class GafFile:
    annotations: list[GOAnnotation] = field(default_factory=list)
    symbol: str = ""
    name: str = ""
    taxon: str = ""
    problems: list[str] = field(default_factory=list)


def read_gaf(path: str | Path, gene: str | None = None) -> GafFile:
    """Every annotation, or those of one gene, by its symbol or id in any letter case."""
    path, found = Path(path).expanduser(), GafFile()
    wanted, good, bad, rows = (gene or "").casefold(), 0, [], []
    for number, line in enumerate(_lines(path), start=1):
        if not line.strip() or line.lstrip('"').startswith("!"):
            continue
        columns = line.split("\t")
        if len(columns) < 13 or not _GO_ID.search(columns[4]):
            bad.append(number)
            if len(bad) > 1000 and not good:
                break
            continue
        good += 1
        if not wanted or wanted in (_value(columns[1]).casefold(), _value(columns[2]).casefold()):
            rows.append([_value(column) for column in columns])
    if not good:
        raise InputError(f"{path.name} holds no GO annotations. Give a GAF file, with tabs between columns.")
    for columns in _one_species(rows, gene) if gene else rows:
        _add(found, columns, path.name)
    if bad:
        found.problems.append(f"Lines of {path.name} that are not GAF: {len(bad)}, from line {bad[0]}.")
    return found


def _one_species(rows: list[list[str]], gene: str) -> list[list[str]]:
    """A file may mix species. The spelling chooses: BRAF is human, and Braf is mouse."""
    rows = sorted(rows, key=lambda columns: columns[2] != gene)
    return [columns for columns in rows if _taxon(columns) == _taxon(rows[0])]


def _taxon(columns: list[str]) -> str:
    return columns[12].split("|")[0].rpartition(":")[2]


def _value(column: str) -> str:
    """GAF has no quoting, but a spreadsheet adds it on saving."""
    column = " ".join(column.split())
    return column[1:-1] if len(column) > 1 and column[0] == column[-1] == '"' else column


def _add(found: GafFile, columns: list[str], source: str) -> None:
    database, number, symbol, qualifier, go_id, references, evidence, _, aspect, name = columns[:10]
    if not found.annotations:
        found.symbol, found.name, found.taxon = symbol, name, _taxon(columns)
    annotation = GOAnnotation(
        gene_id=number if database == "UniProtKB" or ":" in number else f"{database}:{number}",
        go_id=_GO_ID.findall(go_id)[0],
        go_term=_GO_ID.findall(go_id)[0],
        evidence_code=evidence.upper(),
        aspect=aspect.upper(),
        source=source,
        qualifier=qualifier,
        negated="NOT" in qualifier.upper().split("|"),
        references=[reference for reference in references.split("|") if reference],
    )
    found.annotations.append(annotation)


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            wide = stream.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            with io.TextIOWrapper(stream, "utf-16" if wide else "utf-8-sig", errors="replace") as text:
                size = 0
                while line := text.readline(_LONGEST_LINE):
                    size += len(line)
                    if size > MAX_CHARACTERS or len(line) == _LONGEST_LINE:
                        raise InputError(
                            f"{path.name} is over 2 GB, or has a line over 1 MB. Give one species' GAF file."
                        )
                    yield line.rstrip("\n")
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or "it is damaged or cut short"
        raise InputError(f"The GAF file {path} cannot be read: {reason}. Check the gaf setting.") from None
