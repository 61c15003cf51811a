"""The results of a meta-analysis. Numbers are on the analysis scale (log, Fisher z, logit or identity)."""

from pydantic import Field

from deepcritical.models.base import Record
from deepcritical.models.vocabulary import Measure


class Effect(Record):
    study: str
    finding_id: str = ""
    year: int | None = None
    yi: float
    vi: float
    weight: float = 0.0
    """In percent, under REML."""


class Fit(Record):
    estimate: float
    se: float
    ci_lower: float
    ci_upper: float
    tau2: float = 0.0


class MetaAnalysis(Record):
    measure: Measure
    k: int
    effects: list[Effect]
    models: dict[str, Fit] = Field(default_factory=dict)
