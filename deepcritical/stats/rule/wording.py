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


def article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def leans(leaning: str) -> str:
    return {"for": "leans towards the hypothesis", "against": "leans against the hypothesis"}.get(
        leaning, "leans neither way"
    )


def fragility(flips: Sequence[str], studies: int, tried: int) -> str:
    """Whether omitting one study changes the verdict."""
    if studies == 1:
        return "It rests on one study."
    if flips:
        return f"Omitting {'any one of ' if len(flips) > 1 else ''}{listed(flips)} changes the verdict."
    among = "" if tried == studies else f" of the {tried} most influential"
    return f"Omitting any one study{among} does not change the verdict."
