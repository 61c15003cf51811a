"""Fetch full text, with its tables, from PubMed Central or Europe PMC."""

import asyncio
import re
from collections.abc import Sequence

from deepcritical.errors import SourceError
from deepcritical.models import Paper, PaperBatch
from deepcritical.sources import europepmc, pubmed
from deepcritical.sources.client import Client

_CLOSED = "The full text is not openly licensed, so do not republish it."


async def fetch_full_text(client: Client, papers: Sequence[Paper]) -> PaperBatch:
    """The same papers, with a body where one is to be had. A closed paper is no failure."""
    warnings: list[str] = []

    async def fetch(paper: Paper) -> Paper:
        try:
            return await _with_body(client, paper)
        except SourceError as error:
            warnings.append(f"The full text of {paper.label} could not be fetched. {error}")
            return paper

    fetched = await asyncio.gather(*map(fetch, papers))
    return PaperBatch(papers=fetched, warnings=sorted(warnings))


async def _with_body(client: Client, paper: Paper) -> Paper:
    # PubMed's own records name their PMC copy when there is one.
    if paper.body or paper.rows or (not paper.pmcid and (paper.source == "pubmed" or paper.arxiv_id)):
        return paper
    pmcid = paper.pmcid.upper() or await europepmc.find_pmcid(client, paper)
    # A bare number could be a PMID, and would fetch an unrelated paper.
    if not re.fullmatch(r"PMC\d+", pmcid):
        return paper
    failure = None
    for full_text in (pubmed.full_text, europepmc.full_text):
        try:
            for article in await full_text(client, pmcid):
                if article.body and _is_same(paper, article, pmcid):
                    return _merged(paper, article, pmcid)
        except SourceError as error:
            failure = failure or error
    if failure:
        raise failure
    return paper


def _is_same(paper: Paper, article: Paper, pmcid: str) -> bool:
    pairs = ((paper.pmid, article.pmid), (paper.doi, article.doi), (pmcid, article.pmcid))
    return next((ours == theirs for ours, theirs in pairs if ours and theirs), True)


def _merged(paper: Paper, article: Paper, pmcid: str) -> Paper:
    changes = {
        "body": article.body,
        "abstract": paper.abstract or article.abstract,
        "pmcid": pmcid,
        "open_access": article.open_access,
        "note": paper.note if article.open_access else f"{paper.note} {_CLOSED}".strip(),
    }
    return paper.model_copy(update=changes)
