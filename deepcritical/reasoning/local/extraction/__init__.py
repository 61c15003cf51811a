"""Read a paper's design and numbers by rule. A wrong number is worse than a missing one."""

from deepcritical.reasoning.local.extraction.description import Description, describe
from deepcritical.reasoning.local.extraction.selection import Extraction, extract

__all__ = ["Description", "Extraction", "describe", "extract"]
