"""The input and the output of the verdict rule."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from deepcritical.models.base import Record, now
from deepcritical.models.papers import IntegrityStatus
from deepcritical.models.pooling import MetaAnalysis
from deepcritical.models.vocabulary import (
    Certainty,
    Design,
    Direction,
    Directness,
    Measure,
    Outcome,
    RiskOfBias,
    Species,
    Stance,
)

VERDICT_MIME = "application/vnd.deepcritical.verdict+json"


class StudyRow(Record):
    """One row of a study table: a finding, flattened. Missing values stay missing."""

    study: str
    finding_id: str = ""
    paper_id: str = ""
    study_id: str = ""
    """Rows that share one count once."""
    registry_id: str = ""
    year: int | None = None
    design: Design = "unknown"
    species: Species = "unknown"
    intervention: str = ""
    comparator: str = ""
    outcome: str = ""
    time_point: str = ""
    sample_size: int | None = None
    stance: Stance = "neutral"
    direction: Direction = "unclear"
    directness: Directness = "direct"
    confidence: float = 1.0
    integrity: IntegrityStatus = "unchecked"
    preprint: bool = False
    suggested: bool = False
    """This study suggested the hypothesis."""
    risk_of_bias: RiskOfBias = "not assessed"
    excluded: str = ""
    """A reason here keeps the row out."""
    measure: Measure | None = None
    inverted: bool = False
    swapped: bool = False
    events_treatment: float | None = None
    total_treatment: float | None = None
    events_control: float | None = None
    total_control: float | None = None
    mean_treatment: float | None = None
    sd_treatment: float | None = None
    n_treatment: float | None = None
    mean_control: float | None = None
    sd_control: float | None = None
    n_control: float | None = None
    estimate: float | None = None
    ci_lower: float | None = None
    ci_upper: float | None = None
    ci_level: float | None = None
    """In percent. Missing means 95."""
    r: float | None = None
    n: float | None = None
    events: float | None = None
    total: float | None = None
    moderators: dict[str, str | float] = Field(default_factory=dict)
    """The table's other columns."""


class Edit(Record):
    """A user's correction. The finding keeps what was read; `decide` lays the edits over it."""

    id: str = ""
    hypothesis_id: str
    finding_id: str = ""
    """Empty for an edit of the protocol."""
    field: str
    """`delta`, or a field of `StudyRow`, such as `excluded`, `stance`, `risk_of_bias` or a number's name."""
    value: str | float | None
    reason: str = ""
    made_at: datetime = Field(default_factory=now)


class Pooled(Record):
    """The interval that the rule read, on the scale people read."""

    measure: Measure
    k: int
    estimate: float
    ci_lower: float
    ci_upper: float
    inverted: bool = False
    """The ratio is of the opposite event, as the studies report it: of death, for a claim about survival."""


class RowUse(Record):
    """What the rule did with one row, and why."""

    finding_id: str
    study: str
    use: Literal["pooled", "counted", "context", "excluded"]
    stance: Stance
    """After edits, and from the row's own interval where it has numbers."""
    reason: str = ""
    by_user: bool = False
    design: Design = "unknown"
    year: int | None = None


class Verdict(Record):
    verdict: Outcome
    opposite: bool = False
    """Refuted by an effect the other way."""
    certainty: Certainty
    """Provisional."""
    reason: str
    """One or two sentences that can stand alone."""
    basis: Literal["pooled", "single study", "qualitative", "no evidence"]
    deciding_step: str
    leaning: Literal["for", "against", "neither"] = "neither"
    pooled: Pooled | None = None
    delta: float | None = None
    """The smallest effect that matters, as applied, on the scale of `pooled`. Never negative."""
    delta_is_default: bool = True
    certainty_reasons: list[str] = Field(default_factory=list)
    caveats: list[str] = Field(default_factory=list)
    """Such as that observational data alone do not establish cause."""
    would_change: str = ""
    flips_without: list[str] = Field(default_factory=list)
    """Studies whose omission alone changes the verdict."""
    trial_size: int | None = None
    """Roughly how many participants a trial needs to settle an inconclusive verdict."""
    rows: list[RowUse] = Field(default_factory=list)
    analysis: MetaAnalysis | None = None
    version: str = ""
    """Of the package that decided."""

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        text = f"{self.verdict.capitalize()} (provisional certainty: {self.certainty}). {self.reason}"
        return {"text/plain": text, VERDICT_MIME: self.model_dump(mode="json")}
