"""BM25 over postings that are made file by file, so that a new file leaves the others' alone."""

import zlib
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deepcritical import nlp

K1 = 1.2
B = 0.75


class Postings(NamedTuple):
    """For each text in turn, its distinct terms and their counts. `sizes` says how many each text has."""

    terms: NDArray[np.uint32]
    counts: NDArray[np.uint32]
    sizes: NDArray[np.uint32]


def _term(stem: str) -> int:
    """A checksum stands for the stem, so that files need no shared vocabulary."""
    return zlib.crc32(stem.encode(errors="replace"))


def count_terms(texts: Iterable[str]) -> Postings:
    terms, counts, sizes = array("I"), array("I"), array("I")
    for text in texts:
        counted = Counter(nlp.stems(text))
        terms.extend(map(_term, counted))
        counts.extend(counted.values())
        sizes.append(len(counted))
    return Postings(*(np.array(values, np.uint32) for values in (terms, counts, sizes)))


class BM25:
    def __init__(self, parts: Sequence[Postings]) -> None:
        terms, counts, sizes = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        self.size = len(sizes)
        texts = np.repeat(np.arange(self.size, dtype=np.uint32), sizes)
        lengths = np.bincount(texts, counts, self.size)
        damping = (K1 * (1 - B + B * lengths / max(lengths.mean(), 1))).astype(np.float32)
        order = np.argsort(terms)
        self._terms, self._texts = terms[order], texts[order]
        frequencies = counts[order].astype(np.float32)
        self._weights = frequencies / (frequencies + damping[self._texts])

    def rarity(self, stem: str) -> float:
        found = self._find(stem)
        holders = found.stop - found.start
        return float(np.log(1 + (self.size - holders + 0.5) / (holders + 0.5)))

    def scores(self, query: str) -> NDArray[np.float32]:
        scores = np.zeros(self.size, np.float32)
        for stem in dict.fromkeys(nlp.stems(query)):
            found = self._find(stem)
            scores[self._texts[found]] += self.rarity(stem) * self._weights[found]
        return scores

    def _find(self, stem: str) -> slice:
        term = np.uint32(_term(stem))
        return slice(int(self._terms.searchsorted(term)), int(self._terms.searchsorted(term, "right")))
