"""A researcher's own papers, ready to search."""

from pathlib import Path

import numpy as np

from deepcritical.errors import InputError
from deepcritical.library import RELEVANT, files
from deepcritical.library.search.bm25 import BM25
from deepcritical.library.search.ranking import Candidate, Ranker
from deepcritical.library.shelves import shelve
from deepcritical.library.tables.sheets import from_sheet
from deepcritical.models import Evidence, Paper, SearchQuery
from deepcritical.settings import Settings


class Library:
    """The papers in some files and folders. "sample" names the table of trials that comes with the package."""

    def __init__(self, *paths: str | Path, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        shelves, problems = files.read_all(
            paths or settings.library, lambda file: shelve(file, settings.home)
        )
        contents = files.gather(
            {f: (s.catalogue.papers, s.catalogue.problems) for f, s in shelves.items()}, problems
        )
        self.papers, self.problems = contents.papers, contents.problems
        cuts = [cut for shelf in shelves.values() for cut in shelf.catalogue.passages]
        self._passages = [(p, x) for p, cut in zip(self.papers, cuts) for x in cut]
        self._bm25 = BM25([shelf.postings for shelf in shelves.values()])
        self._sheets = [paper for paper in self.papers if from_sheet(paper)]
        self.ranker = Ranker(settings)

    def search(self, query: str, k: int = 10) -> list[Evidence]:
        found = self.ranker.rerank(query, self._candidates(query, max(k, 30)))
        found += self.ranker.rank_sheets(query, self._sheets)
        return sorted(found, key=lambda evidence: -evidence.relevance_score)[:k]

    def find(self, query: SearchQuery) -> list[Paper]:
        words = " ".join([query.text, *(word for concept in query.concepts for word in concept)])
        ranked = self.ranker.rank_sheets(query.text, self._sheets)
        rows = [p for p, e in zip(self._sheets, ranked) if e.relevance_score >= RELEVANT]
        return rows + [candidate.paper for candidate in self._candidates(words, query.limit)]

    def _candidates(self, query: str, count: int) -> list[Candidate]:
        scores = self._bm25.scores(query)
        best = {}
        for at in np.argsort(-scores, kind="stable"):
            paper, passage = self._passages[at]
            if scores[at] <= 0 or len(best) == count:
                break
            if not from_sheet(paper):
                best.setdefault(paper.id, Candidate(paper, passage, float(scores[at])))
        return list(best.values())
