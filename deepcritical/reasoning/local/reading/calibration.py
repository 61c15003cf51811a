"""The small linear models that turn scores and cues into probabilities. scripts/fit_reading.py fits them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Features = dict[str, ArrayLike]
"""Each is a number, or a vector such as a hidden state."""


@dataclass(frozen=True)
class Classifier:
    """Multinomial logistic regression. Each feature's weights are [its size, classes]."""

    weights: Mapping[str, ArrayLike]

    def probabilities(self, features: Features) -> NDArray[np.float64]:
        values = features | {"bias": 1}
        logits = np.sum([np.ravel(values[name]) @ np.asarray(each) for name, each in self.weights.items()], 0)
        odds: NDArray[np.float64] = np.exp(logits - logits.max())
        return odds / float(odds.sum())

    def chance(self, features: Features) -> float:
        """Of "yes", for a classifier with two classes."""
        return float(self.probabilities(features)[1])


Calibration = Mapping[str, Classifier]


@cache
def calibration(profile: str) -> Calibration:
    return {name: Classifier(weights) for name, weights in _stored(profile).items()}


@cache
def word_tables() -> Mapping[str, Mapping[str, float]]:
    """`rarity`: common stems' inverse document frequency. `finding`: words' log odds in a result."""
    return _stored("words")


def _stored(name: str) -> dict[str, Any]:
    tables: dict[str, Any] = json.loads((files(__package__) / "weights" / f"{name}.json").read_bytes())
    return tables


def softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    odds: NDArray[np.float32] = np.exp(logits - logits.max())
    return odds / float(odds.sum())
