"""The three jobs that models do here: embed a text, rank passages, and judge entailment."""

import math
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from deepcritical.errors import ModelError
from deepcritical.nlp import hub
from deepcritical.nlp.catalogue import EMBEDDING, ENTAILMENT, RERANKING, Model
from deepcritical.nlp.transformer import Transformer, linear
from deepcritical.nlp.weights import Floats

if TYPE_CHECKING:
    from deepcritical.settings import Settings

# These matrices are small: more threads than this only wait for each other.
_MOST_THREADS = 4

_loaded: dict[Model, Transformer] = {}
_locks = {model: threading.Lock() for model in (EMBEDDING, RERANKING, *ENTAILMENT.values())}


@dataclass(frozen=True)
class _Encoder:
    """A handle that costs nothing. Its model loads on first use, once for the whole process."""

    model: Model
    threads: int | None

    @property
    def name(self) -> str:
        """Identifies the weights, and so which stored vectors are comparable."""
        return f"{self.model.name}@{self.model.revision[:8]}"

    @property
    def _transformer(self) -> Transformer:
        with _locks[self.model]:
            if self.model not in _loaded:
                _loaded[self.model] = _load(self.model, self.threads or min(_cores(), _MOST_THREADS))
        return _loaded[self.model]


class Embedder(_Encoder):
    def embed(self, texts: Sequence[str]) -> Floats:
        """Unit vectors, as [text, 384], of each text's first 256 tokens."""
        if not texts:
            return np.zeros((0, self.model.shape.width), np.float32)
        vectors = self._transformer.mean_states(texts)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


class Reranker(_Encoder):
    def score(self, query: str, passages: Sequence[str]) -> Floats:
        """A logit for each passage, from about -11 (unrelated) to 11 (answers the query)."""
        if not passages:
            return np.zeros(0, np.float32)
        transformer = self._transformer
        states = transformer.first_states([(query, passage) for passage in passages])
        pooled = np.tanh(linear(states, transformer.weights, "pooler.dense"))
        return linear(pooled, transformer.weights, "classifier")[:, 0]


@dataclass(frozen=True)
class Inferences:
    """For each pair: logits for entailment, neutral and contradiction, and the hidden state behind them."""

    logits: Floats
    states: Floats


class Entailer(_Encoder):
    def infer(self, pairs: Sequence[tuple[str, str]]) -> Inferences:
        """Whether each premise entails its hypothesis, is neutral to it, or contradicts it."""
        transformer = self._transformer
        states = transformer.first_states(pairs)
        pooled = linear(states, transformer.weights, "pooler.dense")
        gelu = pooled * (1 + np.vectorize(math.erf, otypes=[np.float32])(pooled / math.sqrt(2))) / 2
        return Inferences(linear(gelu, transformer.weights, "classifier"), states)


def embedder(settings: "Settings") -> Embedder:
    return Embedder(EMBEDDING, settings.threads)


def reranker(settings: "Settings") -> Reranker:
    return Reranker(RERANKING, settings.threads)


def entailer(settings: "Settings") -> Entailer:
    return Entailer(ENTAILMENT[settings.local_profile], settings.threads)


def _load(model: Model, threads: int) -> Transformer:
    weights, tokenizer = hub.fetch(model, hub.WEIGHTS), hub.fetch(model, hub.TOKENIZER)
    hub.announce(f"Loading {model.name}")
    try:
        return Transformer(model, weights, tokenizer, threads)
    except (OSError, ValueError, KeyError) as error:
        raise ModelError(
            f"The cached model {model.name} is damaged ({error}). Delete {weights.parents[2]} and try again."
        ) from error


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)  # Linux only
    return len(affinity(0)) if affinity else os.cpu_count() or 1
