"""Put passages in order, and say how relevant each is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from deepcritical import nlp
from deepcritical.library.search import passages
from deepcritical.library.search.bm25 import BM25, count_terms
from deepcritical.library.search.passages import Passage
from deepcritical.library.search.vectors import Vectors
from deepcritical.library.tables.sheets import from_sheet, topic
from deepcritical.models import Evidence, Paper
from deepcritical.settings import Settings


class Candidate(NamedTuple):
    paper: Paper
    passage: Passage
    bm25: float


class Ranker:
    def __init__(self, settings: Settings) -> None:
        self._vectors = Vectors(settings)

    def rank(self, query: str, papers: Sequence[Paper]) -> list[Evidence]:
        """The best passage of each paper, best first."""
        prose = [paper for paper in papers if not from_sheet(paper)]
        found = self.rank_sheets(query, [paper for paper in papers if from_sheet(paper)])
        if prose:
            cuts = [passages.split(paper) for paper in prose]
            texts = (passages.wording(p, passage) for p, cut in zip(prose, cuts) for passage in cut)
            scores = iter(BM25([count_terms(texts)]).scores(query))
            best = [
                max((Candidate(p, x, next(scores)) for x in cut), key=lambda c: c.bm25)
                for p, cut in zip(prose, cuts)
            ]
            found += self.rerank(query, best)
        return sorted(found, key=lambda evidence: -evidence.relevance_score)

    def rerank(self, query: str, candidates: Sequence[Candidate]) -> list[Evidence]:
        if not candidates:
            return []
        vectors = self._vectors.of_passages([passages.wording(c.paper, c.passage) for c in candidates])
        cosines = vectors @ self._vectors.of_phrases([query])[0]
        found = [_evidence(c.paper, c.passage, cosine + 0.1) for c, cosine in zip(candidates, cosines)]
        return sorted(found, key=lambda evidence: -evidence.relevance_score)

    def rank_sheets(self, query: str, papers: Sequence[Paper]) -> list[Evidence]:
        """Rows of one comparison share one score, however many studies there are."""
        topics = list(dict.fromkeys(topic(row) for paper in papers for row in paper.rows))
        if not topics:
            return []
        cosines = self._vectors.of_phrases(topics) @ self._vectors.of_phrases([query])[0]
        scores = dict(zip(topics, cosines + 0.2))
        rows = [max(paper.rows, key=lambda row: scores[topic(row)]) for paper in papers]
        return [
            _evidence(paper, Passage(row.quote.start, row.quote.end, row.quote.place), scores[topic(row)])
            for paper, row in zip(papers, rows, strict=True)
        ]


def _evidence(paper: Paper, passage: Passage, score: float) -> Evidence:
    return Evidence(
        citation=paper.citation,
        content=paper.text[passage.start : passage.end],
        relevance_score=round(float(np.clip(score, 0, 1)), 5),
        metadata={"paper_id": paper.id, **passage._asdict()},
    )
