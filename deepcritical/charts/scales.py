"""Axes with round ticks."""

import math
from collections.abc import Sequence
from itertools import pairwise

from deepcritical.charts.marks import Axis
from deepcritical.models import Measure
from deepcritical.models.pooling import MEASURE_NAMES, RATIOS, analysed

# From fine to coarse. The first set with few enough ticks in range is used.
_RATIO_TICKS: list[Sequence[float]] = [
    [step / 20 for step in range(1, 60)] + list(range(3, 30)),
    [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2, 2.5, 3, 4, 5, 7, 10],
    [0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 20],
    [digit * 10.0**power for power in range(-6, 7) for digit in (1, 2, 5)],
    *([10.0**power for power in range(-30, 31, step)] for step in (1, 2, 5, 10)),
]
_MOST_TICKS = 7


def linear(values: Sequence[float], label: str = "", whole: bool = False, pad: float = 0.05) -> Axis:
    low, high = min(values), max(values)
    margin = pad * (high - low) if high - low > 1e-12 * abs(high) else 1 if whole else abs(high) / 10 or 1
    start, end = low - margin, high + margin
    power = 10.0 ** math.floor(math.log10((end - start) / _MOST_TICKS))
    step = next(
        power * digit for digit in (1, 2, 5, 10) if (end - start) / (power * digit) <= _MOST_TICKS * 1.01
    )
    step = max(step, 1) if whole else step
    places = [index * step for index in range(math.ceil(start / step), math.floor(end / step) + 1)]
    return Axis(start=start, end=end, ticks=[(place, _tick(place)) for place in places], label=label)


def effects(measure: Measure, values: Sequence[float]) -> Axis:
    """For values on the analysis scale, with ticks on the scale people read."""
    axis = linear(values, MEASURE_NAMES[measure].capitalize())
    choices: list[Sequence[float]] = []
    if measure in RATIOS:
        choices, axis.label = _RATIO_TICKS, f"{axis.label} (log scale)"
    elif measure == "ZCOR":
        choices = [[n / steps for n in range(1 - steps, steps)] for steps in (50, 20, 10, 5, 2)]
    elif measure == "PLO":
        choices = [[n / steps for n in range(1, steps)] for steps in (100, 20, 10)]
        choices.append([0.001, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 0.999])
    for choice in choices:
        ticks = [(analysed(measure, value), _tick(value)) for value in choice]
        axis.ticks = [tick for tick in ticks if axis.start <= tick[0] <= axis.end]
        crowded = any(
            b - a < (axis.end - axis.start) / 9 for a, b in pairwise(place for place, _ in axis.ticks)
        )
        if len(axis.ticks) <= _MOST_TICKS and not crowded:
            break
    return axis


def _tick(value: float) -> str:
    return f"{value:.10g}".replace("-", "−")
