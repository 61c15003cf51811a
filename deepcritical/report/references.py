"""Retrieved records as CSL-JSON, BibTeX and RIS."""

from typing import Any

from deepcritical.models import Paper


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


def _name(author: str) -> dict[str, str]:
    family, _, given = (part.strip() for part in author.partition(","))
    return {"family": family, "given": given} if given else {"literal": family}
