"""Gather the papers that report one study, so that it counts once."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

from deepcritical import nlp
from deepcritical.library.clusters import Clusters, close_pairs
from deepcritical.library.identifiers import find_registry_ids
from deepcritical.library.likeness import name_parts
from deepcritical.library.tables.sheets import from_sheet
from deepcritical.models import Paper, Study

_REVIEW = re.compile(r"\b(review|meta-?\s?analy\w+|pooled analys\w+|editorial|comment)\b", re.IGNORECASE)
# Where a full text has no separate abstract, its own registration is near the top and others' come later.
_FRONT = 5000


def link_studies(papers: Sequence[Paper]) -> list[Study]:
    """Every paper is in exactly one study, which takes the id of its first paper."""
    sheets = [from_sheet(paper) for paper in papers]
    # Whoever made a sheet chose its rows as separate comparisons, whatever registration they share.
    clusters = Clusters(len(papers), lambda a, b: sheets[a] and sheets[b])
    for a, b in close_pairs((at, _names(paper)) for at, paper in enumerate(papers)):
        clusters.join(a, b)
    if any(paper.preprint for paper in papers):
        by_title = sorted(range(len(papers)), key=lambda at: papers[at].title.lower())
        for a, b in close_pairs((at, _leading_authors(papers[at])) for at in by_title):
            if _is_published_version(papers[a], papers[b]):
                clusters.join(a, b)
    groups = [[papers[at].id for at in group] for group in clusters.groups()]
    return [Study(id=ids[0], paper_ids=ids) for ids in groups]


def _names(paper: Paper) -> list[Hashable]:
    own = {"doi": paper.doi, "pmid": paper.pmid, "arxiv": paper.arxiv_id}
    names = [paper.id, *paper.linked_ids, *(f"{kind}:{value}" for kind, value in own.items() if value)]
    return [name.lower() for name in (*names, *_registrations(paper))]


def _registrations(paper: Paper) -> list[str]:
    """The paper's own trial. One that names several trials is none of them, and must not chain them."""
    if not paper.rows and _REVIEW.search(" ".join([paper.title, *paper.publication_types])):
        return []
    stated = [name for given in paper.registry_ids for name in find_registry_ids(given) or [given]]
    names = list(dict.fromkeys(stated)) or find_registry_ids(paper.abstract or paper.body[:_FRONT])
    # One trial may be in several registries, but in each only once.
    registries = Counter(re.split(r"[\d/-]", name)[0] for name in names)
    return [f"trial:{name}" for name in names] if max(registries.values(), default=0) == 1 else []


def _leading_authors(paper: Paper) -> list[Hashable]:
    return [" ".join(sorted(name_parts(name.split(",")[0]))) for name in paper.authors[:2]]


def _is_published_version(one: Paper, other: Paper) -> bool:
    if not (one.preprint or other.preprint) or (one.year and other.year and abs(one.year - other.year) > 4):
        return False
    families = [
        {part for name in paper.authors for part in name_parts(name.split(",")[0])} for paper in (one, other)
    ]
    trials = [set(_registrations(paper)) for paper in (one, other)]
    if _overlap(*families) < 0.5 or (all(trials) and trials[0].isdisjoint(trials[1])):
        return False
    title = _overlap(set(nlp.stems(one.title)), set(nlp.stems(other.title)))
    if not (one.abstract and other.abstract):
        return title >= 0.9
    abstract = _overlap(set(nlp.stems(one.abstract)), set(nlp.stems(other.abstract)))
    return title == 1 or (title >= 0.7 and abstract >= 0.5) or abstract >= 0.75


def _overlap(one: set[str], other: set[str]) -> float:
    """Dice's coefficient."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)
