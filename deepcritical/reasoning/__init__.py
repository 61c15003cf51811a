"""The one seam for intelligence: a `Reasoner` proposes, and code decides."""

from deepcritical.reasoning.protocol import Reasoner

__all__ = ["Reasoner"]
