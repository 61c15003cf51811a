"""Small pieces of the rule's prose."""

from collections.abc import Sequence

from deepcritical.models import Measure
from deepcritical.models.pooling import MEASURE_NAMES, Point, printed, readable


def count(number: int, one: str = "study", many: str = "studies") -> str:
    return f"{number:,} {one if number == 1 else many}"


def listed(names: Sequence[str], most: int = 4) -> str:
    """Such as "A, B and C", or "A, B, C and 5 others"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")


def number(measure: Measure, value: float) -> str:
    return printed(readable(measure, value))


def quoted(measure: Measure, point: Point) -> str:
    """Such as "risk ratio of 0.49 (95% CI 0.33 to 0.73)"."""
    return f"{MEASURE_NAMES[measure]} of {number(measure, point.estimate)} (95% CI {point.limits(measure)})"
