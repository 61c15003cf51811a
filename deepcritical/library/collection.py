"""A researcher's own papers, ready to search."""

from pathlib import Path

import numpy as np

from deepcritical import nlp
from deepcritical.errors import InputError
from deepcritical.library import RELEVANT, files
from deepcritical.library.duplicates import deduplicate
from deepcritical.library.search import spelling
from deepcritical.library.search.bm25 import BM25
from deepcritical.library.search.ranking import EMBEDDED, Candidate, Ranker, best_first
from deepcritical.library.shelves import shelve
from deepcritical.library.tables.sheets import from_sheet
from deepcritical.models import MAX_QUESTION_LENGTH, Evidence, Paper, SearchQuery
from deepcritical.settings import Settings


class Library:
    """The papers in some files and folders. "sample" names the package's own table of trials.

    `papers` holds every record that was read, and `problems` a sentence about each thing that was not.
    """

    def __init__(self, *paths: str | Path, settings: Settings | None = None) -> None:
        settings = settings or Settings()
        shelves, problems = files.read_all(
            paths or settings.library, lambda file: shelve(file, settings.home)
        )
        catalogues = {file: shelf.catalogue for file, shelf in shelves.items()}
        contents = files.gather(
            {file: (read.papers, read.problems) for file, read in catalogues.items()}, problems
        )
        self.papers, self.problems = contents.papers, contents.problems
        self.ranker = Ranker(settings)
        cuts = (cut for catalogue in catalogues.values() for cut in catalogue.passages)
        self._passages = [
            (paper, passage) for paper, cut in zip(self.papers, cuts, strict=True) for passage in cut
        ]
        self._bm25 = BM25([shelf.postings for shelf in shelves.values()])
        self._sheets = [paper for paper in self.papers if from_sheet(paper)]

    def __repr__(self) -> str:
        problems = f"; see .problems for {len(self.problems)} notes" if self.problems else ""
        return f"<Library of {len(self.papers):,} records{problems}>"

    def search(self, query: str, k: int = 10) -> list[Evidence]:
        """The best passage of each of the `k` best papers. A prose paper must share a word with the query."""
        if not 0 < len(query.strip()) <= MAX_QUESTION_LENGTH:
            raise InputError(f"Give a query of 1 to {MAX_QUESTION_LENGTH:,} characters.")
        if k < 1:
            raise InputError(f"k is {k}. Ask for at least one paper.")
        prose = self.ranker.top(query, self._candidates(query, max(2 * k, EMBEDDED)), k)
        return best_first(prose + self.ranker.rank_sheets(query, self._sheets))[:k]

    def find(self, query: SearchQuery) -> list[Paper]:
        """Papers for a run to screen: up to `limit` of prose, and every study of a sheet that could match."""
        words = " ".join([query.text, *(synonym for concept in query.concepts for synonym in concept)])
        scored = zip(self._sheets, self.ranker.rank_sheets(query.text, self._sheets), strict=True)
        sheets = [paper for paper, evidence in scored if evidence.relevance_score >= RELEVANT]
        prose = self._candidates(words, query.limit + EMBEDDED)
        if len(prose) > query.limit:
            prose = self.ranker.sift(query.text, prose)[: query.limit]
        return sheets + [candidate.paper for candidate in prose]

    def corrections(self, text: str) -> dict[str, str]:
        """Each word of the text that no paper has, with the word of a title that it may be a slip for."""

        def is_known(word: str) -> bool:
            return not nlp.stems(word) or bool(self._bm25.scores(word).any())

        return spelling.corrections(text, is_known, (paper.title for paper in self.papers))

    def _candidates(self, query: str, count: int) -> list[Candidate]:
        """The papers that BM25 puts first, each once however many files hold it."""
        scores = self._bm25.scores(query)
        matched = np.flatnonzero(scores)
        # The best share stands as it is. Gaps below it rank better when measured against that best.
        top = float(scores.max())
        best: dict[str, Candidate] = {}
        for at in matched[np.argsort(-scores[matched], kind="stable")]:
            paper, passage = self._passages[at]
            if not from_sheet(paper):
                best.setdefault(paper.id, Candidate(paper, passage, top - (1 - float(scores[at]) / top) / 2))
            if len(best) == 3 * count:
                break
        kept = deduplicate([candidate.paper for candidate in best.values()])[:count]
        return [best[paper.id] for paper in kept]
