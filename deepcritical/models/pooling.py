"""The results of a meta-analysis. Numbers are on the analysis scale (log, Fisher z, logit or identity)."""

import math
from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from deepcritical.models.base import Record
from deepcritical.models.vocabulary import Measure

RATIOS: tuple[Measure, ...] = ("RR", "OR", "HR", "IRR")

MEASURE_NAMES: Mapping[Measure, str] = {
    "RR": "risk ratio",
    "OR": "odds ratio",
    "HR": "hazard ratio",
    "IRR": "rate ratio",
    "RD": "risk difference",
    "MD": "mean difference",
    "SMD": "standardised mean difference",
    "ZCOR": "correlation",
    "PLO": "proportion",
}


def readable(measure: Measure, value: float) -> float:
    """A value on the analysis scale, on the scale people read."""
    if measure in RATIOS:
        return math.exp(min(value, 700))
    if measure == "PLO":
        return (1 + math.tanh(value / 2)) / 2
    return math.tanh(value) if measure == "ZCOR" else value


def analysed(measure: Measure, value: float) -> float:
    """The inverse of `readable`."""
    if measure in RATIOS:
        return math.log(value)
    if measure == "PLO":
        return math.log(value / (1 - value))
    return math.atanh(value) if measure == "ZCOR" else value


def printed(value: float) -> str:
    """A number as a journal prints it: two decimals, or two significant figures where it is small."""
    size = abs(value)
    if size >= 1e6 or 0 < size < 1e-4:
        return f"{value:.1e}".replace("-", "−")
    decimals = 0 if size >= 100 else 2 if size >= 0.01 or not size else 1 - math.floor(math.log10(size))
    return f"{value:,.{decimals}f}".replace("-", "−")


class Interval(Record):
    """A 95% interval."""

    ci_lower: float
    ci_upper: float

    def limits(self, measure: Measure) -> str:
        """Such as "0.33 to 0.73", on the scale people read."""
        return " to ".join(printed(readable(measure, limit)) for limit in (self.ci_lower, self.ci_upper))


class Point(Interval):
    estimate: float

    def text(self, measure: Measure) -> str:
        """Such as "0.49 (0.33 to 0.73)", on the scale people read."""
        return f"{printed(readable(measure, self.estimate))} ({self.limits(measure)})"


class Estimate(Point):
    se: float
    p: float


class Effect(Interval):
    """One study's effect. Its limits are the printed ones where the study prints a 95% interval."""

    study: str
    finding_id: str = ""
    year: int | None = None
    yi: float
    vi: float
    weight: float = 0.0
    """In percent, under REML."""
    treatment: str = ""
    """The arm's data for people, such as "4/123". Empty where only an estimate is reported."""
    control: str = ""

    @property
    def point(self) -> Point:
        return Point(estimate=self.yi, ci_lower=self.ci_lower, ci_upper=self.ci_upper)


class Fit(Estimate):
    """An inverse-variance model with its normal interval."""

    k: int
    tau2: float = 0.0
    I2: float = 0.0
    """In percent."""
    H2: float = 1.0
    Q: float = 0.0
    Q_p: float = 1.0
    knapp_hartung: Estimate | None = None
    knapp_hartung_modified: Estimate | None = None
    prediction: dict[Literal["normal", "t", "knapp_hartung"], Interval] = Field(default_factory=dict)
    """Where a new study's true effect may lie. "t" has k − 2 degrees of freedom, "knapp_hartung" k − 1."""


class Peto(Estimate):
    Q: float
    Q_p: float


class Egger(Record):
    """Tests of funnel asymmetry. They mean little below ten studies."""

    intercept: float
    se: float
    p: float
    mixed_slope: float
    """Of a REML meta-regression on the standard error."""
    mixed_z: float
    mixed_p: float


class TrimAndFill(Estimate):
    """The estimate after mirror images of the most extreme studies are added. Only a sensitivity analysis."""

    side: Literal["left", "right"]
    tau2: float
    filled_yi: list[float]
    filled_vi: list[float]


class Omission(Estimate):
    """The REML fit without one study."""

    study: str
    tau2: float
    I2: float
    Q: float


class Step(Point):
    """The headline estimate from all studies up to the end of one year."""

    year: int
    k: int


class Contrast(Record):
    Q: float
    df: int
    p: float


class Subgroups(Record):
    column: str
    groups: dict[str, Fit]
    between: Contrast
    """With a τ² for each group."""
    between_shared: Contrast
    shared_tau2: float


class Regression(Record):
    """A REML meta-regression on one numeric column."""

    column: str
    k: int
    intercept: Estimate
    slope: Estimate
    intercept_knapp_hartung: Estimate
    slope_knapp_hartung: Estimate
    tau2: float
    I2: float
    R2: float
    residual: Contrast


class LeftOut(Record):
    study: str
    reason: str


class MetaAnalysis(Record):
    measure: Measure
    k: int
    effects: list[Effect]
    headline: Point
    """The interval to quote: see `method`."""
    cross_check: Point
    """The common effect that the headline is checked against: Mantel–Haenszel's where counts are sparse."""
    models: dict[str, Fit]
    """common, DL, REML and PM."""
    tau2_interval: Interval | None = None
    """By the Q profile."""
    mantel_haenszel: Estimate | None = None
    peto: Peto | None = None
    egger: Egger | None = None
    trim_and_fill: dict[str, TrimAndFill] = Field(default_factory=dict)
    """common and REML."""
    leave_one_out: list[Omission] = Field(default_factory=list)
    cumulative: list[Step] = Field(default_factory=list)
    """Empty unless every study has a year."""
    subgroups: Subgroups | None = None
    regression: Regression | None = None
    left_out: list[LeftOut] = Field(default_factory=list)

    @property
    def method(self) -> str:
        if self.k == 1:
            return "single study"
        return f"REML random effects, {'normal' if self.k == 2 else 'modified Knapp–Hartung'} interval"

    @property
    def prediction(self) -> Interval | None:
        """The prediction interval, from five studies on."""
        return self.models["REML"].prediction["t"] if self.k >= 5 else None

    def __str__(self) -> str:
        name, fit = MEASURE_NAMES[self.measure].capitalize(), self.models["REML"]
        lines = [f"{name} {self.headline.text(self.measure)}, 95% CI; k = {self.k} ({self.method})"]
        if self.k > 1:
            lines.append(f"Heterogeneity: τ² = {fit.tau2:.3g}, I² = {fit.I2:.0f}%, Q = {fit.Q:.1f}")
            if self.prediction:
                lines.append(f"Prediction interval: {self.prediction.limits(self.measure)}")
            if self.egger and self.k >= 10:
                lines.append(f"Funnel asymmetry: Egger's p = {self.egger.p:.2g}")
            others = {**self.models, "Mantel–Haenszel": self.mantel_haenszel, "Peto": self.peto}
            lines.append("With normal intervals:")
            lines += [f"  {key:<16} {fit.text(self.measure)}" for key, fit in others.items() if fit]
        if by := self.subgroups:
            lines.append(f"By {by.column} (p = {by.between.p:.2g} for a difference):")
            lines += [f"  {key:<16} {fit.text(self.measure)}, k = {fit.k}" for key, fit in by.groups.items()]
        if on := self.regression:
            lines.append(f"Slope on {on.column}, analysis scale: {on.slope_knapp_hartung.text('MD')}")
        return "\n".join(lines + [f"Left out: {row.study}. {row.reason}" for row in self.left_out])
