"""What a hypothesis predicts on one measure, and how an interval is read against it."""

from dataclasses import dataclass
from typing import Literal

from deepcritical.models import Measure, Outcome, Protocol, Stance
from deepcritical.models.pooling import MEASURE_NAMES, RATIOS, Interval, Point, analysed, readable

Shows = Literal["effect", "small effect", "opposite", "too small", "unclear"]
"""What an interval shows of the effect that the hypothesis is about, whether it asserts or denies it."""

Leaning = Literal["for", "against", "neither"]

STANCES: dict[Outcome, Stance] = {
    "supported": "supports",
    "refuted": "contradicts",
    "inconclusive": "neutral",
}

_DEFAULTS: dict[Measure, float] = {"SMD": 0.2, "ZCOR": 0.1}
_DEFAULT_RATIOS = {-1: 0.90, 1: 1.11}


@dataclass(frozen=True)
class Claim:
    protocol: Protocol
    measure: Measure
    inverted: bool = False
    """The numbers are of the opposite event, so the predicted direction is the other one."""

    @property
    def own_delta(self) -> float | None:
        """The protocol's δ, if it makes sense on this measure."""
        delta, meant_for = self.protocol.delta, self.protocol.measure or self.measure
        if self.measure in RATIOS:
            return delta if meant_for in RATIOS and delta != 1 else None
        bounded = self.measure in ("ZCOR", "RD")
        return delta if delta and meant_for == self.measure and not (bounded and delta >= 1) else None

    @property
    def strict(self) -> bool:
        return self.protocol.strict and self.own_delta is not None

    @property
    def warning(self) -> str:
        if self.protocol.delta is None or self.own_delta is not None:
            return ""
        name = MEASURE_NAMES[self.measure]
        return (
            f"The δ of {self.protocol.delta:g} that was set has no meaning as a {name}, so it was not used."
        )

    def sign(self, point: Point) -> int:
        """The predicted side of zero. A claim that names none is tested on the side of the estimate."""
        if self.protocol.direction == "any":
            return -1 if point.estimate < 0 else 1
        return -1 if (self.protocol.direction == "decrease") != self.inverted else 1

    def delta(self, point: Point) -> float | None:
        """The size of δ on the analysis scale. Raw differences have none unless the user gives one."""
        default = _DEFAULT_RATIOS[self.sign(point)] if self.measure in RATIOS else _DEFAULTS.get(self.measure)
        value = self.own_delta or default
        return abs(analysed(self.measure, value)) if value else None

    def shown_delta(self, point: Point) -> float | None:
        """δ on the scale people read: a ratio on the predicted side of 1, or the size of a difference."""
        if (delta := self.delta(point)) is None:
            return None
        return round(readable(self.measure, delta * (self.sign(point) if self.measure in RATIOS else 1)), 12)

    def oriented(self, interval: Interval, point: Point) -> tuple[float, float]:
        """The interval's limits, turned so that positive means as predicted."""
        lower, upper = sorted(self.sign(point) * limit for limit in (interval.ci_lower, interval.ci_upper))
        return lower, upper

    def read(self, point: Point) -> Shows:
        lower, upper = self.oriented(point, point)
        delta = self.delta(point)
        large = delta is None or self.sign(point) * point.estimate >= delta
        if lower > 0 and (large or not self.strict):
            return "effect" if large else "small effect"
        if upper < 0:
            return "opposite"
        return "too small" if delta is not None and upper < delta else "unclear"

    def outcome(self, point: Point) -> Outcome:
        if (shows := self.read(point)) == "unclear":
            return "inconclusive"
        return "supported" if (shows in ("effect", "small effect")) != self.protocol.negated else "refuted"

    def agree(self, one: Point, other: Point) -> bool:
        """Whether two intervals give one verdict. Effects on opposite sides of zero never do."""
        effects = all(self.read(point) in ("effect", "small effect") for point in (one, other))
        return self.outcome(one) == self.outcome(other) and not (
            effects and self.sign(one) != self.sign(other)
        )

    def leaning(self, point: Point) -> Leaning:
        """Which way the estimate points. One within half of δ from zero points nowhere."""
        estimate, delta = self.sign(point) * point.estimate, self.delta(point) or 0.0
        if self.strict:
            estimate -= delta
        elif 0 <= estimate <= delta / 2:
            return "neither"
        return "for" if (estimate > 0) != self.protocol.negated else "against"
