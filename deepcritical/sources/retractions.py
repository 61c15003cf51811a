"""Ask every service that knows a paper whether it still stands."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from deepcritical.errors import SourceError
from deepcritical.models import Integrity, Paper, PaperBatch, now
from deepcritical.sources import arxiv, biorxiv, crossref, openalex, pubmed, records
from deepcritical.sources.client import Client


@dataclass
class _Answers:
    """What one service holds, by the id of the paper that was asked about."""

    service: str
    found: dict[str, Paper] = field(default_factory=dict)
    error: str = ""


async def check_retractions(client: Client, papers: Sequence[Paper]) -> PaperBatch:
    """The same papers, each with the gravest flag that any service has, and with links to its versions."""
    answers = await asyncio.gather(
        _ask_together(pubmed.NAME, pubmed.look_up, client, papers),
        _ask_each(crossref.NAME, crossref.look_up, client, papers),
        _ask_each(openalex.NAME, openalex.look_up, client, papers),
        _ask_each(biorxiv.NAME, biorxiv.look_up, client, papers),
        _ask_together(arxiv.NAME, arxiv.look_up, client, papers),
    )
    checked = [
        _updated(paper, {one.service: one.found[paper.id] for one in answers if paper.id in one.found})
        for paper in papers
    ]
    warnings = [f"The retraction check is incomplete. {one.error}" for one in answers if one.error]
    return PaperBatch(papers=checked, warnings=warnings)


async def _ask_together(
    service: str,
    look_up: Callable[[Client, Sequence[Paper]], Awaitable[dict[str, Paper]]],
    client: Client,
    papers: Sequence[Paper],
) -> _Answers:
    try:
        return _Answers(service, await look_up(client, papers))
    except SourceError as error:
        return _Answers(service, error=str(error))


async def _ask_each(
    service: str,
    look_up: Callable[[Client, Paper], Awaitable[Paper | None]],
    client: Client,
    papers: Sequence[Paper],
) -> _Answers:
    answers = _Answers(service)

    async def ask(paper: Paper) -> None:
        try:
            if found := await look_up(client, paper):
                answers.found[paper.id] = found
        except SourceError as error:
            answers.error = answers.error or str(error)

    await asyncio.gather(*map(ask, papers))
    return answers


def _updated(paper: Paper, found: dict[str, Paper]) -> Paper:
    """A paper that no service answered for stays as it was. Its text never changes: spans point into it."""
    if not found:
        return paper
    known = [paper, *found.values()]
    notices = [kind for one in found.values() if records.is_notice(one) for kind in one.publication_types]
    # OpenAlex may flag a notice that only another service knows to be one.
    flags = [one.integrity for name, one in found.items() if not (notices and name == openalex.NAME)]
    flag = records.gravest([*flags, paper.integrity, Integrity(status="clear")])
    services = list(dict.fromkeys([*found, *(flag.checked_with if flag.status != "clear" else [])]))
    changes = {
        "integrity": flag.model_copy(update={"checked_on": now().date(), "checked_with": services}),
        "linked_ids": list(dict.fromkeys(link for one in known for link in one.linked_ids)),
        "registry_ids": list(dict.fromkeys(number for one in known for number in one.registry_ids)),
        "publication_types": list(dict.fromkeys([*paper.publication_types, *notices])),
        "pmcid": next((one.pmcid for one in known if one.pmcid), ""),
        "note": " ".join([paper.note, *(one.note for one in known if one.note not in paper.note)]).strip(),
    }
    return paper.model_copy(update=changes)
