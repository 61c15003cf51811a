"""What a paper says about a hypothesis: first as proposed, then as checked."""

from typing import Literal

from pydantic import Field

from deepcritical.models.base import Record
from deepcritical.models.papers import Comparison, Number, Span
from deepcritical.models.vocabulary import (
    Design,
    Direction,
    Directness,
    Measure,
    NumberName,
    Species,
    Stance,
)


class Appraisal(Comparison):
    """The part of a reading that is judgment, and so cannot be checked against the text."""

    stance: Stance = "neutral"
    direction: Direction = "unclear"
    directness: Directness = "direct"
    design: Design = "unknown"
    species: Species = "unknown"
    sample_size: int | None = None
    measure: Measure | None = None
    """Of `estimate`, where the paper prints one."""
    inverted: bool = False
    """The numbers run against the hypothesis's outcome: survivors for deaths, or a reversed scale."""
    swapped: bool = False
    """The numbers take the hypothesis's comparator as the treatment."""
    left_out: str = ""
    """Why numbers that the paper reports are not pooled."""
    confidence: float = Field(default=1.0, ge=0.0, le=1.0)


class CitedNumber(Record):
    name: NumberName
    value: float
    quote: str
    """The sentence or table row that prints it."""


class Reading(Appraisal):
    """A reasoner's proposal. An empty quote means that the paper holds no finding."""

    quote: str = ""
    numbers: list[CitedNumber] = Field(default_factory=list)


class Finding(Appraisal):
    """A reading whose quote and numbers code found in the source."""

    id: str
    hypothesis_id: str
    paper_id: str
    quote: str
    span: Span | None
    """None only where `check` finds nothing to quote."""
    numbers: dict[NumberName, Number] = Field(default_factory=dict)


class Match(Record):
    """How a tabulated comparison relates to a hypothesis."""

    directness: Directness | Literal["unrelated"]
    inverted: bool = False
    swapped: bool = False
    reason: str = ""
