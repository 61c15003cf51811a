"""Merge the records of one publication."""

from collections.abc import Sequence

from deepcritical.library.tables.sheets import from_sheet
from deepcritical.models import Paper, Study


def deduplicate(papers: Sequence[Paper]) -> list[Paper]:
    seen: set[str] = set()
    kept = []
    for paper in papers:
        keys = {paper.id, paper.text_hash} if from_sheet(paper) else {paper.id, paper.doi, paper.pmid} - {""}
        if not keys & seen:
            kept.append(paper)
        seen |= keys
    return kept


def link_studies(papers: Sequence[Paper]) -> list[Study]:
    return [Study(id=paper.id, paper_ids=[paper.id]) for paper in papers]
