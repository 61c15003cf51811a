"""Retrieved records as CSL-JSON, BibTeX and RIS."""

import re
import unicodedata
from collections import Counter
from typing import Any
from urllib.parse import quote

from deepcritical.models import Paper
from deepcritical.report.markup import one_line

# Braces are spelt out because BibTeX counts even escaped ones.
_SPELT_OUT = {"\\": "backslash", "{": "braceleft", "}": "braceright", "~": "asciitilde", "^": "asciicircum"}
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_"}
    | {character: f"{{\\text{name}}}" for character, name in _SPELT_OUT.items()}
)


def csl(paper: Paper) -> dict[str, Any]:
    """The paper as a CSL-JSON item. Fields that the record lacks are left out."""
    custom = {
        "merged_ids": paper.merged_ids,
        "integrity": paper.integrity.status if paper.integrity.status != "unchecked" else "",
    }
    item = {
        "id": paper.id,
        "type": "article" if paper.preprint else "article-journal",
        "title": paper.title,
        "author": [_name(author) for author in paper.authors],
        "issued": {"date-parts": [[paper.year]]} if paper.year else None,
        "container-title": paper.journal,
        "volume": paper.volume,
        "issue": paper.issue,
        "page": paper.pages,
        "DOI": paper.doi,
        "PMID": paper.pmid,
        "PMCID": paper.pmcid,
        "URL": paper.link,
        "abstract": paper.abstract,
        "keyword": ", ".join(paper.keywords),
        "note": paper.note,
        "custom": {name: value for name, value in custom.items() if value},
    }
    return {name: value for name, value in item.items() if value}


def credit(paper: Paper) -> str:
    """The paper's note, less the caution about the sample library, which a report gives once, at its head."""
    from deepcritical.library.files import SAMPLE_NOTE

    return paper.note.replace(SAMPLE_NOTE, "").strip()


def _name(author: str) -> dict[str, str]:
    family, _, given = (part.strip() for part in author.partition(","))
    return {"family": family, "given": given} if given else {"literal": family}


def bibtex(papers: list[Paper]) -> str:
    keys = Counter[str]()
    blocks = []
    for paper in papers:
        key = re.sub(r"[^A-Za-z0-9]", "", unicodedata.normalize("NFKD", paper.label))[:30] or "record"
        keys[key.lower()] += 1
        repeat = keys[key.lower()]
        blocks.append(_bibtex_entry(f"{key}-{repeat}" if repeat > 1 else key, paper))
    return "\n".join(blocks)


def _bibtex_entry(key: str, paper: Paper) -> str:
    fields = {
        "author": " and ".join(_bibtex_name(author) for author in paper.authors),
        # The inner braces keep a style from lowering the case of "BCG".
        "title": f"{{{_latex(paper.title)}}}" if paper.title else "",
        "journal": _latex(paper.journal),
        "year": str(paper.year or ""),
        "volume": _latex(paper.volume),
        "number": _latex(paper.issue),
        "pages": re.sub(r"[-–]+", "--", _latex(paper.pages)),
        "doi": _verbatim(paper.doi),
        "pmid": _latex(paper.pmid),
        "url": _verbatim(paper.link),
        "abstract": _latex(paper.abstract),
        "note": _latex(_note(paper)),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{'article' if paper.journal else 'misc'}{{{key},\n{lines}}}\n"


def _bibtex_name(author: str) -> str:
    parts = [_latex(part) for part in _name(author).values()]
    if len(parts) == 1:
        return f"{{{parts[0]}}}"
    return ", ".join(f"{{{part}}}" if re.search(r",|\band\b", part, re.I) else part for part in parts)


def _latex(text: str) -> str:
    return one_line(text).translate(_LATEX)


def _verbatim(address: str) -> str:
    """BibTeX takes addresses as they are, so only what would end the field is encoded."""
    return re.sub(r"[{}\\\s]", lambda match: quote(match.group()), address)


def ris(papers: list[Paper]) -> str:
    return "\r\n".join(_ris_record(paper) for paper in papers)


def _ris_record(paper: Paper) -> str:
    first_page, _, last_page = paper.pages.replace("–", "-").partition("-")
    fields = [
        ("TY", "UNPB" if paper.preprint else "JOUR"),
        ("ID", paper.id),
        *(("AU", author) for author in paper.authors),
        ("TI", paper.title),
        ("T2", paper.journal),
        ("PY", str(paper.year or "")),
        ("VL", paper.volume),
        ("IS", paper.issue),
        ("SP", first_page),
        ("EP", last_page.lstrip("-")),
        ("DO", paper.doi),
        ("UR", paper.link),
        ("AB", paper.abstract),
        *(("KW", keyword) for keyword in paper.keywords),
        ("N1", paper.pmid and f"PMID: {paper.pmid}"),
        ("N1", _note(paper)),
    ]
    return "".join(f"{tag}  - {one_line(value)}\r\n" for tag, value in fields if value) + "ER  - \r\n"


def _note(paper: Paper) -> str:
    return f"{paper.integrity.status.capitalize()}. {paper.note}" if paper.integrity.struck else paper.note
