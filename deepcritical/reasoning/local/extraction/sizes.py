"""How many people each arm had."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from deepcritical.models import CitedNumber, NumberName
from deepcritical.reasoning.local.extraction.contrasts import Contrast, Sentence
from deepcritical.reasoning.local.extraction.quantities import PEOPLE, Quantity

ALLOCATION = re.compile(
    r"\b(?:random|assign|allocat|enrol|divided|recruit|included|comprised|consisted|received)", re.I
)
_ANALYSIS = re.compile(r"\b(?:analy[sz]|evaluable|evaluated|assessable|intention.to.treat|ITT)", re.I)
_ATTRITION = re.compile(
    r"\b(?:withdr[ae]w|lost|discontinu|drop|exclu|died|death|occurred|developed|experienced|cluster|villages|schools)",
    re.I,
)
_EACH = re.compile(rf"(?: {PEOPLE})?,? (?:(?:in|to|for) )?(?:each|per (?:group|arm))\b", re.I)
_CLUSTERED = re.compile(r"\bcluster[- ]?(?:\w+[- ])?random|\brandomi[sz]ed cluster|\bstepped[- ]wedge", re.I)


@dataclass(frozen=True)
class Figure:
    """A number, with the sentence or table row that prints it."""

    value: float
    quote: str

    def named(self, name: NumberName) -> CitedNumber:
        return CitedNumber(name=name, value=self.value, quote=self.quote)


@dataclass(frozen=True)
class Sizes:
    treatment: Figure
    control: Figure
    analysed: bool = False
    """They are the people who were analysed, not merely allocated."""
    borrowed: bool = False
    """They are the denominators of some other result."""

    @property
    def values(self) -> tuple[float, float]:
        return self.treatment.value, self.control.value


def is_clustered(text: str) -> bool:
    return bool(_CLUSTERED.search(text))


def sizes_in(sentence: Sentence) -> Iterator[Sizes]:
    text = sentence.passage.text
    analysed = bool(_ANALYSIS.search(text))
    allocates = bool(analysed or ALLOCATION.search(text))
    marked = [each for each in sentence.quantities if each.kind == "size"]
    bare = [each for each in sentence.quantities if each.is_bare] if allocates else []
    for each in marked + bare:
        if _EACH.match(text, each.end) and not _ATTRITION.search(text) and each.magnitude > 1:
            yield Sizes(Figure(each.magnitude, text), Figure(each.magnitude, text), analysed)
    if allocates or not _ATTRITION.search(text):
        yield from _paired([sentence.sized], text, "size", analysed)
    compared = [each for each in sentence.contrasts if not each.by_order]
    if allocates:
        plain = [
            c
            for c in compared
            if all(q.is_bare for q in c.figures) and not _ATTRITION.search(text, c.start, c.last)
        ]
        yield from _paired(plain, text, "events", analysed)
    yield from (replace(sizes, borrowed=True) for sizes in _paired(compared, text, "total", False))


def _paired(compared: Iterable[Contrast], text: str, part: str, analysed: bool) -> Iterator[Sizes]:
    for contrast in compared:
        arms = [contrast.of("treatment"), contrast.of("control")]
        if all(len(arm) == 1 and part in arm[0][0].parts and arm[0][0][part] > 1 for arm in arms):
            treatment, control = (Figure(arm[0][0][part], text) for arm in arms)
            yield Sizes(treatment, control, analysed)


def rounds_to(count: Quantity, total: float) -> bool:
    """Whether the count's printed percentage, if it has one, is of this total. Some journals truncate."""
    if not 0 < total >= count["events"]:
        return False
    if "percent" not in count.parts:
        return True
    step = 10.0 ** -count.parts["percent"].decimals
    return -0.6 * step <= 100 * count["events"] / total - count["percent"] < step


def own_total(count: Quantity, numbers: list[Quantity]) -> float | None:
    """Its printed total, or the one number in its sentence that fits: "of 84 given aspirin, 8 (10%)"."""
    if "total" in count.parts:
        return count["total"]
    sizes = {each.magnitude for each in numbers if each.is_bare or each.kind == "size"}
    fitting = [
        size for size in sizes if "percent" in count.parts and count["events"] and rounds_to(count, size)
    ]
    return fitting[0] if len(fitting) == 1 else None


def denominators(treatment: Quantity, control: Quantity, known: list[Sizes]) -> Sizes | None:
    """The arm sizes that two figures are out of, where the paper leaves no doubt."""
    if all("percent" in figure.parts for figure in (treatment, control)):
        fitting = [s for s in known if rounds_to(treatment, s.values[0]) and rounds_to(control, s.values[1])]
        return min(fitting, key=lambda sizes: (not sizes.analysed, sizes.borrowed), default=None)
    stated = [sizes for sizes in known if not sizes.borrowed]
    stated = [sizes for sizes in stated if sizes.analysed] or stated
    if len({sizes.values for sizes in stated}) != 1:
        return None
    counts = [
        (q, n) for q, n in zip((treatment, control), stated[0].values, strict=True) if q.kind == "count"
    ]
    return stated[0] if all(rounds_to(*each) for each in counts) else None
