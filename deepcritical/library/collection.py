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
        self.problems: list[str] = []
        shelves = {}
        for path in map(files.locate, paths or settings.library):
            for file in files.walk(path, self.problems) if path.is_dir() else [path]:
                try:
                    shelves[file.resolve()] = shelve(file, settings.home)
                except InputError as error:
                    if file == path:
                        raise
                    self.problems.append(str(error))
        if not shelves:
            raise InputError("The library holds no papers.")
        files.make_ids_unique((file, shelf.catalogue.papers) for file, shelf in shelves.items())
        if sample := shelves.get(files.SAMPLE_FILE.resolve()):
            for paper in sample.catalogue.papers:
                paper.note += " " + files.SAMPLE_NOTE
        self.papers = [paper for shelf in shelves.values() for paper in shelf.catalogue.papers]
        self.problems += [problem for shelf in shelves.values() for problem in shelf.catalogue.problems]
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
