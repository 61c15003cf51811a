"""Merge the records of one publication."""

from collections.abc import Hashable, Sequence
from typing import Any, get_args

from deepcritical.library.clusters import Clusters, close_pairs
from deepcritical.library.likeness import Print, conflict, same
from deepcritical.library.tables.sheets import from_sheet
from deepcritical.models import IntegrityStatus, Paper

_IDENTIFIERS = ("id", "doi", "pmid", "pmcid", "arxiv_id")
_DETAILS = ("authors", "year", "journal", "volume", "issue", "pages", "url", "open_access", "note")
_TEXTS = ("title", "abstract", "body")
_LISTS = ("keywords", "publication_types", "registry_ids", "linked_ids")


def deduplicate(papers: Sequence[Paper]) -> list[Paper]:
    """One record for each publication. The first of each keeps its id and place, and gains what it lacked."""
    prints = [Print.of(paper) for paper in papers]
    clusters = Clusters(len(papers), lambda a, b: conflict(prints[a], prints[b]))
    by_title = sorted(
        range(len(papers)), key=lambda at: (prints[at].title, prints[at].volume, prints[at].page)
    )
    for a, b in close_pairs((at, _keys(prints[at])) for at in by_title):
        if not clusters.together(a, b) and (from_sheet(papers[a]) or same(prints[a], prints[b])):
            clusters.join(a, b)
    return [_merge([papers[at] for at in group]) for group in clusters.groups()]


def _keys(record: Print) -> list[Hashable]:
    paper = record.paper
    if from_sheet(paper):  # A sheet's study is a duplicate only of its exact copy.
        return [("sheet", paper.text_hash)]
    keys: list[Hashable] = [(name, value) for name in _IDENTIFIERS if (value := getattr(paper, name))]
    letters = record.title.replace(" ", "")
    if not letters:
        return [*keys, ("text", " ".join(paper.text[:300].split()[:20]))]
    keys += [("start", letters[:30]), ("end", letters[-30:]), ("label", paper.label.lower())]
    return [*keys, ("place", record.volume, record.page)] if record.volume and record.page else keys


def _merge(group: list[Paper]) -> Paper:
    if len(group) == 1:
        return group[0]
    changes: dict[str, Any] = {}
    for name in (*_IDENTIFIERS, *_DETAILS, *_TEXTS):
        values = [getattr(paper, name) for paper in group]
        changes[name] = next(filter(None, values), values[0])
    # Rows point into their own record's text, so they come with all of it.
    if tabulated := next((paper for paper in group if paper.rows), None):
        changes |= {name: getattr(tabulated, name) for name in (*_TEXTS, "rows")}
    for name in _LISTS:
        changes[name] = list(dict.fromkeys(value for paper in group for value in getattr(paper, name)))
    changes["merged_ids"] = list(
        dict.fromkeys(id_ for paper in group for id_ in (paper.id, *paper.merged_ids))
    )
    gravity = get_args(IntegrityStatus).index
    changes["integrity"] = max((paper.integrity for paper in group), key=lambda found: gravity(found.status))
    return group[0].model_copy(update=changes)
