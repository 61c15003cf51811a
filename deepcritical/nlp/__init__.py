"""Sentences, word stems and the small language models that run on the CPU."""

from deepcritical.nlp.splitting import sentences
from deepcritical.nlp.words import stems

__all__ = ["sentences", "stems"]
