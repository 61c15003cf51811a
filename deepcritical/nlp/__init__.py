"""Sentences, word stems and the small language models that run on the CPU."""

from typing import TYPE_CHECKING, Any

from deepcritical.nlp.hub import ModelStatus, fetch_models, model_status, progress
from deepcritical.nlp.short_forms import abbreviations
from deepcritical.nlp.splitting import sentences
from deepcritical.nlp.words import stems

if TYPE_CHECKING:
    from deepcritical.nlp.encoders import Embedder, Entailer, Reranker, embedder, entailer, reranker

__all__ = [
    "Embedder",
    "Entailer",
    "ModelStatus",
    "Reranker",
    "abbreviations",
    "embedder",
    "entailer",
    "fetch_models",
    "model_status",
    "progress",
    "reranker",
    "sentences",
    "stems",
]


def __getattr__(name: str) -> Any:
    """The encoders need NumPy, so they are imported on first use."""
    if name not in __all__:
        raise AttributeError(name)
    from deepcritical.nlp import encoders

    return getattr(encoders, name)
