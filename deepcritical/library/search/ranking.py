"""Put passages in order, and say how relevant each is.

Three signals, each dearer than the last, are asked of fewer and fewer candidates: shared words, the cosine
of embeddings, and the cross-encoder. Their weights were fitted on SciFact's training claims.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from deepcritical import nlp
from deepcritical.library import RELEVANT
from deepcritical.library.search import passages
from deepcritical.library.search.bm25 import saturation
from deepcritical.library.search.passages import Passage
from deepcritical.library.search.vectors import Vectors
from deepcritical.library.tables.sheets import from_sheet, topic
from deepcritical.models import Comparison, Evidence, Paper
from deepcritical.settings import Settings

EMBEDDED = 48
RERANKED = 16
# A run takes its candidates in batches of these sizes, until a batch holds nothing.
_EMBEDDED_AT_ONCE, _RERANKED_AT_ONCE = 24, 12

_WORDS, _COSINE, _LOGIT = 5.3, 7.7, 0.19
# The sum at which a paper counts as relevant, set for high recall on MedEvidence's even reviews.
_THRESHOLD = 3.0
# A paper on Parkinson's disease is no answer on "coffee and Parkinson's disease" if it never names coffee.
# It is only marked down, since it may use another name.
_UNNAMED_SUBJECT = 3.0
_AFTER_SUBJECT = re.compile(r" (?:and|versus|vs\.?) ")
_LOWEST_LOGIT = -11.5
_USUAL_LENGTH = 150


@dataclass
class Candidate:
    paper: Paper
    passage: Passage
    words: float
    """How much of the query the passage holds. At most 1."""
    names_subject: bool = True
    gist: str = ""
    cosine: float = 0.0
    logit: float = _LOWEST_LOGIT

    @property
    def score(self) -> float:
        total = _WORDS * self.words + _COSINE * self.cosine + _LOGIT * self.logit
        return _sigmoid((total - _THRESHOLD - (0 if self.names_subject else _UNNAMED_SUBJECT)) / 3)


class Ranker:
    """Gives scores from 0 to 1 that are absolute: under RELEVANT is off topic, whatever else was found."""

    def __init__(self, settings: Settings) -> None:
        self._vectors = Vectors(settings)
        self._reranker = nlp.reranker(settings)
        self._logits: dict[tuple[str, str], float] = {}

    def rank(self, query: str, papers: Sequence[Paper]) -> list[Evidence]:
        """The best passage of each paper, best first. The models go on for as long as they find anything."""
        weights = _weights(query)
        candidates = [_best_passage(paper, weights) for paper in papers if not from_sheet(paper)]
        embedded = [candidate for candidate in self.sift(query, candidates) if candidate.gist]
        _while_fruitful(embedded, _RERANKED_AT_ONCE, lambda batch: self._rerank(query, batch))
        sheets = self.rank_sheets(query, [paper for paper in papers if from_sheet(paper)])
        return best_first(
            [_evidence(found.paper, found.passage, found.score) for found in candidates] + sheets
        )

    def top(self, query: str, candidates: list[Candidate], k: int) -> list[Evidence]:
        """The best `k` of some candidates from an index."""
        self._embed(query, candidates)
        best = _in_order(candidates)[: max(k, RERANKED)]
        self._rerank(query, best)
        return best_first([_evidence(found.paper, found.passage, found.score) for found in best])[:k]

    def sift(self, query: str, candidates: list[Candidate]) -> list[Candidate]:
        """Best first, by shared words and, for as long as that finds anything, by embeddings."""
        _while_fruitful(candidates, _EMBEDDED_AT_ONCE, lambda batch: self._embed(query, batch))
        return _in_order(candidates)

    def rank_sheets(self, query: str, papers: Sequence[Paper]) -> list[Evidence]:
        """In the order given. The rows of one comparison are scored once, however many studies there are."""
        rows = {topic(row): row for paper in papers for row in paper.rows}
        if not rows:
            return []
        vectors, asked = self._vectors.of_phrases([query, *rows]), set(nlp.stems(query))
        cosines = zip(rows.items(), vectors[1:] @ vectors[0], strict=True)
        scores = {text: _sheet_score(row, asked, float(cosine)) for (text, row), cosine in cosines}
        best = [max(paper.rows, key=lambda row: scores[topic(row)]) for paper in papers]
        return [
            _evidence(paper, Passage(row.quote.start, row.quote.end, row.quote.place), scores[topic(row)])
            for paper, row in zip(papers, best, strict=True)
        ]

    def _embed(self, query: str, candidates: list[Candidate]) -> None:
        weights = _weights(query)
        first, *rest = _AFTER_SUBJECT.split(query)
        subject = set(nlp.stems(first)) if rest else set()
        for candidate in candidates:
            candidate.names_subject = not subject or not subject.isdisjoint(nlp.stems(candidate.paper.text))
            candidate.gist = passages.gist(candidate.paper, candidate.passage, weights)
        if candidates:
            vectors = self._vectors.of_passages([candidate.gist for candidate in candidates])
            for candidate, cosine in zip(
                candidates, vectors @ self._vectors.of_phrases([query])[0], strict=True
            ):
                candidate.cosine = float(cosine)

    def _rerank(self, query: str, candidates: list[Candidate]) -> None:
        new = [candidate.gist for candidate in candidates if (query, candidate.gist) not in self._logits]
        for gist, logit in zip(new, self._reranker.score(query, new), strict=True):
            self._logits[query, gist] = float(logit)
        for candidate in candidates:
            candidate.logit = self._logits[query, candidate.gist]


def best_first(evidence: list[Evidence]) -> list[Evidence]:
    return sorted(evidence, key=lambda found: -found.relevance_score)


def _in_order(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _while_fruitful(
    candidates: list[Candidate], size: int, refine: Callable[[list[Candidate]], None]
) -> None:
    """Refine the most promising candidates batch by batch, until a batch holds nothing relevant."""
    queue = _in_order(candidates)
    for start in range(0, len(queue), size):
        refine(batch := queue[start : start + size])
        if max(candidate.score for candidate in batch) < RELEVANT:
            break


def _weights(query: str) -> dict[str, float]:
    """Longer words are rarer. Unlike a count of rarity, length is the same in every set of papers."""
    return {stem: min(len(stem), 8) for stem in nlp.stems(query)}


def _best_passage(paper: Paper, weights: dict[str, float]) -> Candidate:
    def candidate(passage: Passage, wording: str) -> Candidate:
        counts = Counter(nlp.stems(wording))
        length = counts.total() / _USUAL_LENGTH
        held = sum(weight * saturation(counts[stem], length) for stem, weight in weights.items())
        return Candidate(paper, passage, held / (sum(weights.values()) or 1))

    cut = passages.split(paper)
    return max(map(candidate, cut, passages.wordings(paper, cut)), key=lambda found: found.words)


def _sheet_score(row: Comparison, asked: set[str], cosine: float) -> float:
    """Generous, because a reasoner judges each comparison afterwards and a missed one is lost."""
    named = sum(not asked.isdisjoint(nlp.stems(part)) for part in (row.intervention, row.outcome))
    return _sigmoid(6 * (cosine + 0.25 * named - 0.45))


def _sigmoid(value: float) -> float:
    return 1 / (1 + math.exp(-value))


def _evidence(paper: Paper, passage: Passage, score: float) -> Evidence:
    return Evidence(
        citation=paper.citation,
        content=paper.text[passage.start : passage.end],
        relevance_score=round(score, 5),
        metadata={"paper_id": paper.id, **passage._asdict()},
    )
