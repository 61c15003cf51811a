"""BM25 over postings that are made file by file, so that a new file leaves the others' alone."""

import math
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from deepcritical import nlp

K1 = 1.2
B = 0.75

Amount = TypeVar("Amount", float, NDArray[Any])


class Postings(NamedTuple):
    """For each text in turn, its distinct terms and their counts. `sizes` says how many each text has."""

    terms: NDArray[np.uint32]
    counts: NDArray[np.uint32]
    sizes: NDArray[np.uint32]


def saturation(count: Amount, length: Amount) -> Amount:
    """From 0 to 1 as a term recurs in a text, whose length is given as a multiple of the usual."""
    share: Amount = count / (count + K1 * (1 - B + B * length))
    return share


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
        self._size = len(sizes)
        texts = np.repeat(np.arange(self._size, dtype=np.uint32), sizes)
        lengths = np.bincount(texts, counts, self._size)
        relative: NDArray[Any] = (lengths / max(lengths.mean(), 1)).astype(np.float32)
        order = np.argsort(terms)
        self._terms, self._texts = terms[order], texts[order]
        frequencies: NDArray[Any] = counts[order].astype(np.float32)
        self._weights: NDArray[Any] = saturation(frequencies, relative[self._texts])

    def scores(self, query: str) -> NDArray[np.float32]:
        """For each text, its share of the highest score that the query allows."""
        scores, most = np.zeros(self._size, np.float32), 0.0
        for stem in dict.fromkeys(nlp.stems(query)):
            found = self._find(stem)
            holders = found.stop - found.start
            rarity = math.log(1 + (self._size - holders + 0.5) / (holders + 0.5))
            scores[self._texts[found]] += rarity * self._weights[found]
            most += rarity
        return scores / np.float32(most or 1)

    def _find(self, stem: str) -> slice:
        term = np.uint32(_term(stem))
        return slice(int(self._terms.searchsorted(term)), int(self._terms.searchsorted(term, "right")))
