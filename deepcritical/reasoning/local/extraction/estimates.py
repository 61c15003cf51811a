"""Check a printed ratio or difference, and find which arm is its reference."""

import math
import re

from deepcritical.models import CitedNumber, NumberName
from deepcritical.reasoning.local.extraction.arms import Arms
from deepcritical.reasoning.local.extraction.checks import (
    Unsure,
    check_not_a_change,
    subject,
    two_arms,
    worded_sign,
)
from deepcritical.reasoning.local.extraction.outcomes import Outcome
from deepcritical.reasoning.local.extraction.quantities import Quantity
from deepcritical.reasoning.local.extraction.results import Result
from deepcritical.reasoning.local.extraction.sizes import Figure

_NAMES: dict[str, NumberName] = {
    "estimate": "estimate",
    "lower": "ci_lower",
    "upper": "ci_upper",
    "level": "ci_level",
}
_FAVOURS = re.compile(r"favou?r|superior|better|benefit|worse", re.I)
_WITHIN_ONE_ARM = re.compile(
    r"(?:^|[:;] )(?:in|within|among) (?:the )?(?:\w+ ){0,3}$|\bwithin (?:the )?$", re.I
)
# Outcomes of which more means a lower hazard.
_SURVIVES = re.compile(
    r"(?:surviv\w+|alive|\bfree|\b[A-Z]{1,3}FS|\bOS|\bTTP|\btime)\b(?! (?:survival )?events)"
)
_GRADED_EXPOSURE = re.compile(
    r"\b(?:per|each|every|quartiles?|tertiles?|quintiles?|lowest|former|cessation|discontinu\w+"
    r"|deficien\w+|lack|interaction|trend)\b(?!.protocol)",
    re.I,
)
_LESS_OF = re.compile(
    r"\b(?:low(?:er)?|reduced|decreased|less|poor|insufficient|stopping) (?:\w+ ){0,2}$", re.I
)


def estimate(found: Quantity, result: Result, arms: Arms, outcome: Outcome) -> tuple[list[CitedNumber], bool]:
    """The estimate with its interval, and whether it takes the comparator as the treatment."""
    is_ratio = found.measure not in ("MD", "SMD")
    _check_interval(found, is_ratio)
    if not is_ratio:
        check_not_a_change(result, outcome.name)
    sign = found["estimate"] - (1 if is_ratio else 0)
    significant = not found["lower"] <= (1 if is_ratio else 0) <= found["upper"]
    if result.contrast.figures:
        swapped = _swapped_by_figures(found, result, sign, significant)
    else:
        swapped = _swapped_by_wording(found, result, arms, outcome, sign, significant)
    printed = {name: found[part] for part, name in _NAMES.items() if part in found.parts}
    return [Figure(value, result.passage.text).named(name) for name, value in printed.items()], swapped


def _check_interval(found: Quantity, is_ratio: bool) -> None:
    """An interval is about symmetric, on the log scale for a ratio. One that is not has been misread."""
    values = [found["lower"], found["estimate"], found["upper"]]
    if values != sorted(values) or values[0] == values[2] or (is_ratio and values[0] <= 0):
        raise Unsure("the estimate does not lie inside its interval")
    lower, middle, upper = map(math.log, values) if is_ratio else values
    if abs(middle - (lower + upper) / 2) > 0.2 * (upper - lower):
        raise Unsure("the interval is too lopsided to belong to the estimate")


def _swapped_by_figures(found: Quantity, result: Result, sign: float, significant: bool) -> bool:
    (treatment, _), (control, _) = two_arms(result)
    control_first = control.start < treatment.start
    # Longer times and more survivors go with a lower hazard.
    reverse = found.measure == "HR" and _SURVIVES.search(result.topic) and not treatment.is_bare
    agrees = sign * (treatment.magnitude - control.magnitude) * (-1 if reverse else 1) >= 0
    if agrees or not (significant or control_first):
        return False
    if control_first and not treatment.is_bare and not reverse:
        return True
    raise Unsure("the estimate and the arms' own figures point opposite ways")


def _swapped_by_wording(
    found: Quantity, result: Result, arms: Arms, outcome: Outcome, sign: float, significant: bool
) -> bool:
    text = result.passage.plain
    is_difference = found.measure in ("MD", "SMD")
    if not _compares_the_arms(result, arms, outcome, is_difference):
        raise Unsure("it is not clear that they compare the exposure with the comparator")
    if _GRADED_EXPOSURE.search(result.wording) or any(
        _LESS_OF.search(text[max(0, m.start - 30) : m.start]) and not m.framed for m in result.mentions
    ):
        raise Unsure("they are for a level of the exposure, not for having it")
    worded = worded_sign(result)
    swapped = subject(result) < 0
    if found.measure == "HR" and _SURVIVES.search(result.topic):
        worded = -worded
    if (
        is_difference
        and not worded
        and (found.measure == "SMD" or significant or _FAVOURS.search(result.wording))
    ):
        raise Unsure("the sign of the difference is not explained")
    if worded * sign * (-1 if swapped else 1) < 0:
        if is_difference or (swapped and significant):
            return not swapped
        raise Unsure("the estimate and the wording point opposite ways")
    if swapped and not worded:
        raise Unsure("it is not clear which arm is the reference")
    return swapped


def _compares_the_arms(result: Result, arms: Arms, outcome: Outcome, is_difference: bool) -> bool:
    """An estimate that stands alone may belong to any predictor that its sentence names."""
    text, contrast = result.passage.plain, result.contrast
    sides = {mention.side for mention in result.mentions}
    if sides == {"treatment", "control"}:
        return True
    if (
        "other" in sides
        or arms.head_to_head
        or (is_difference and not re.search(r"between.(?:the |two )*group", text, re.I))
    ):
        return False
    if "treatment" not in sides:
        # A trial of two arms has only one comparison.
        return arms.is_the_only_comparison and not outcome.has_strangers(result.wording)
    mention = result.mentions[0]
    if _WITHIN_ONE_ARM.search(text[: mention.start]):
        return False
    if mention.end <= contrast.start:
        return not mention.framed
    naming = outcome.naming(text[contrast.start : contrast.end])
    at = text.find(naming.text, contrast.start) if naming else -1
    return at >= 0 and not outcome.has_strangers(text[mention.end : at] or text[at : mention.start])
