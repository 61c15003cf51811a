"""The report before it becomes a notebook."""

from pydantic import Field

from deepcritical.models.base import Record
from deepcritical.models.code import Cell
from deepcritical.models.papers import Citation


class ReportSection(Record):
    title: str
    content: str
    """Plain text, never markup. Blank lines part paragraphs, and `[@id]` cites a finding."""
    order: int
    basis: str = ""
    """A digest of the verdicts and findings that a model wrote it from. Empty where code assembled it."""
    note: str = ""
    """What the checks removed, or why the model's text was not used."""


class ReportDraft(Record):
    title: str
    sections: list[ReportSection] = Field(default_factory=list)
    references: list[Citation] = Field(default_factory=list)
    figures: list[Cell] = Field(default_factory=list)
    """Extra figures whose code a model wrote."""


class SectionBrief(Record):
    """All that a section's writer may draw on."""

    title: str
    question: str
    purpose: str
    assembled: str
    """The section as code assembles it from the verdicts and findings."""
    verdicts: list[str] = Field(default_factory=list)
    findings: dict[str, str] = Field(default_factory=dict)
    """Each citable id, with its study, stance, quote and numbers."""
    rejected: str = ""
    """An earlier attempt, sent back with `faults`."""
    faults: list[str] = Field(default_factory=list)
