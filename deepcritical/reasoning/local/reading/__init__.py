"""What one paper says about one hypothesis, read with small models and rules."""

from deepcritical.reasoning.local.reading.reader import read_paper

__all__ = ["read_paper"]
