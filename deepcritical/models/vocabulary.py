"""The closed sets of words that the records share."""

from typing import Literal

Stance = Literal["supports", "contradicts", "neutral"]
"""Towards the hypothesis as it is worded."""

Direction = Literal["increase", "decrease", "no_difference", "unclear"]
"""Of the hypothesis's outcome, with its exposure against its comparator."""

Directness = Literal["direct", "partial", "indirect"]
"""Partial: a near population or outcome, which costs certainty. Indirect: shown, never counted."""

Design = Literal[
    "randomised",
    "quasi-randomised",
    "non-randomised",
    "cohort",
    "case-control",
    "cross-sectional",
    "case-series",
    "laboratory",
    "computational",
    "review",
    "protocol",
    "unknown",
]

Species = Literal["human", "animal", "cell", "unknown"]

Measure = Literal["RR", "OR", "RD", "MD", "SMD", "HR", "IRR", "ZCOR", "PLO"]

NumberName = Literal[
    "events_treatment",
    "total_treatment",
    "events_control",
    "total_control",
    "mean_treatment",
    "sd_treatment",
    "n_treatment",
    "mean_control",
    "sd_control",
    "n_control",
    "estimate",
    "ci_lower",
    "ci_upper",
    "ci_level",
    "r",
    "n",
    "events",
    "total",
]

RiskOfBias = Literal["not assessed", "low", "some concerns", "high"]

Outcome = Literal["supported", "refuted", "inconclusive"]

Certainty = Literal["high", "moderate", "low", "very low"]
