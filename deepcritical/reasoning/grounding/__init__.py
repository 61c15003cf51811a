"""The check that every reading passes, whichever engine made it: models propose and code decides."""

from deepcritical.reasoning.grounding.findings import from_row, ground
from deepcritical.reasoning.grounding.quotes import Ungrounded
from deepcritical.reasoning.grounding.sections import Section, section_at, sections

__all__ = ["Section", "Ungrounded", "from_row", "ground", "section_at", "sections"]
