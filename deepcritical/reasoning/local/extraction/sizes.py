"""How many people each arm had."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from deepcritical.models import CitedNumber, NumberName
from deepcritical.reasoning.local.extraction.arms import Arms, Mention
from deepcritical.reasoning.local.extraction.contrasts import Contrast, Sentence
from deepcritical.reasoning.local.extraction.quantities import PEOPLE, Quantity

ALLOCATION = re.compile(
    r"\b(?:random|assign|allocat|enrol|divided|recruit|included|comprised|consisted|received|underwent"
    r"|were treated)",
    re.I,
)
_RANDOMISED = re.compile(r"\b(?:random|assign|allocat|divided)", re.I)
_ANALYSIS = re.compile(r"\b(?:analy[sz]|evaluable|evaluated|assessable|intention.to.treat|ITT)", re.I)
_OTHER_COUNT = re.compile(
    r"\b(?:withdr[ae]w|lost|discontinu|drop|exclu|died|death|occurred|developed|experienced|achieved|showed"
    r"|reported|(?<!who )had an?|required|responded|cluster|villages|schools|subgroup|baseline|p ?[=<>])",
    re.I,
)
_ON_THE_WAY = (
    rf"(?:{PEOPLE}|were|was|who|had|been|randomly|randomi[sz]ed|assigned|allocated|enrolled|included|to"
    r"|into|in|on"
    r"|for|the|an?|receiv\w+|underwent|undergo|given|treated|with|by|eligible|evaluable|analy[sz]ed|of whom)"
)
# "20 patients were assigned to aspirin", and "aspirin 75 mg daily (20 patients)".
_SIZE_THEN_ARM = re.compile(
    rf"\)?[,;]?(?: {_ON_THE_WAY}\b){{0,8}}(?: (?!(?:and|or|vs|versus)\b)[\w-]+)?? ?-?", re.I
)
_ARM_THEN_SIZE = re.compile(
    r"(?:(?! (?:or|versus|vs) )[^()\[\];]|\([^()]{0,30}\)){0,90}?"
    r"(?:[(\[{](?:[^()]{0,50}[,;] )?|[,:=] ?| (?:had|included|comprised|consisted of) )",
    re.I,
)
_RESPECTIVELY = re.compile(r"\brespectively\b")
_EACH = re.compile(rf"(?: {PEOPLE})?,? (?:(?:in|to|for) )?(?:each|per (?:group|arm))\b", re.I)
_NOT_INDEPENDENT = re.compile(
    r"\bcross-?over (?:\w+ ){0,2}(?:trial|study|design)|\bsplit[- ](?:mouth|face|body)"
    r"|\bcluster[- ]?(?:\w+[- ])?random|\brandomi[sz]ed cluster|\bstepped[- ]wedge",
    re.I,
)


@dataclass(frozen=True)
class Figure:
    """A number, with the sentence or table row that prints it."""

    value: float
    quote: str

    def named(self, name: NumberName) -> CitedNumber:
        return CitedNumber(name=name, value=self.value, quote=self.quote)


class Standing(IntEnum):
    """How good a denominator a pair of sizes makes, best first."""

    ANALYSED = 0
    ALLOCATED = 1
    MENTIONED = 2
    INCIDENTAL = 3
    """Printed for another purpose, so only a percentage can confirm them."""


@dataclass(frozen=True)
class Sizes:
    treatment: Figure
    control: Figure
    standing: Standing

    @property
    def values(self) -> tuple[float, float]:
        return self.treatment.value, self.control.value


def has_independent_arms(text: str) -> bool:
    return not _NOT_INDEPENDENT.search(text)


def sizes_in(sentence: Sentence, arms: Arms) -> Iterator[Sizes]:
    quote, text = sentence.passage.text, sentence.passage.plain
    marked = [each for each in sentence.quantities if each.kind == "size"]
    counted = [each for each in sentence.quantities if each.kind == "count" and "total" not in each.parts]
    numbers = sorted(marked + counted, key=lambda each: each.start)
    standing = _standing(text, bool(marked))
    for each in numbers:
        if _EACH.match(text, each.end) and _size(each) > 1:
            yield Sizes(Figure(_size(each), quote), Figure(_size(each), quote), standing)
    for contrast in (c for group in (marked, numbers) for c in _attachments(text, group, sentence.mentions)):
        contrast.eliminate(arms.by_elimination)
        if (pair := _pair(contrast)) and not _holds_the_total(pair, numbers):
            yield Sizes(Figure(_size(pair[0]), quote), Figure(_size(pair[1]), quote), standing)
            break
    for pair in filter(None, map(_pair, sentence.contrasts)):
        if all("total" in figure.parts for figure in pair):
            yield Sizes(Figure(pair[0]["total"], quote), Figure(pair[1]["total"], quote), Standing.INCIDENTAL)


def _standing(text: str, marked: bool) -> Standing:
    """`marked` says that the sentence has figures of the form "n = 20"."""
    allocated = _RANDOMISED.search(text)
    if _OTHER_COUNT.search(text) and not (allocated and marked):
        return Standing.INCIDENTAL
    if _ANALYSIS.search(text):
        return Standing.ANALYSED
    if allocated:
        return Standing.ALLOCATED
    return Standing.MENTIONED if marked or ALLOCATION.search(text) else Standing.INCIDENTAL


def _holds_the_total(pair: tuple[Quantity, Quantity], numbers: list[Quantity]) -> bool:
    difference = abs(_size(pair[0]) - _size(pair[1]))
    return any(each.kind == "size" and each not in pair and _size(each) == difference for each in numbers)


def _size(number: Quantity) -> float:
    return number["size" if number.kind == "size" else "events"]


def _attachments(text: str, numbers: list[Quantity], mentions: list[Mention]) -> Iterator[Contrast]:
    """The ways to read sizes: in the order of a list of arms, each after its arm, or each before it."""
    numbers = [n for n in numbers if _size(n) > 1 and not any(m.start <= n.start < m.end for m in mentions)]
    together = len(numbers) > 1 and not any(numbers[-2].end <= m.start < numbers[-1].start for m in mentions)
    if together and len(mentions) == 2 and _RESPECTIVELY.search(text, numbers[-1].end):
        yield Contrast(numbers[-2:], arms=list(mentions))
    following, leading = [], []
    for n, number in enumerate(numbers):
        start = numbers[n - 1].end if n else 0
        before = [m for m in mentions if start <= m.start and m.end <= number.start]
        before = [m for m in before if _ARM_THEN_SIZE.fullmatch(text, m.end, number.start)]
        after = [
            m
            for m in mentions
            if m.start >= number.end and _SIZE_THEN_ARM.fullmatch(text, number.end, m.start)
        ]
        following += [(number, arm) for arm in ([m for m in before if m.side != "other"] or before)[-1:]]
        leading += [(number, arm) for arm in after[:1]]
    for pairs in sorted((leading, following), key=len, reverse=True):
        yield Contrast([number for number, _ in pairs], arms=[arm for _, arm in pairs])


def _pair(contrast: Contrast) -> tuple[Quantity, Quantity] | None:
    treatment, control = contrast.of("treatment"), contrast.of("control")
    return (treatment[0][0], control[0][0]) if len(treatment) == len(control) == 1 else None


def arms_by_size(contrast: Contrast, known: list[Sizes]) -> None:
    """Counts that name no arm, as in "12/150 vs 30/148", are told apart by their denominators."""
    totals = tuple(figure["total"] for figure in contrast.figures if "total" in figure.parts)
    stated = {sizes.values for sizes in known if sizes.standing <= Standing.ALLOCATED}
    if (
        len(contrast.figures) == 2
        and not any(contrast.arms)
        and (totals in stated) != (totals[::-1] in stated)
    ):
        arms: list[Mention | None] = [Mention("treatment", 0, 0, ""), Mention("control", 0, 0, "")]
        contrast.arms, contrast.by_order = arms if totals in stated else arms[::-1], False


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
    counts = [(n, figure) for n, figure in enumerate((treatment, control)) if figure.kind == "count"]
    fitting = [sizes for sizes in known if all(rounds_to(figure, sizes.values[n]) for n, figure in counts)]
    if any("percent" in figure.parts and figure["events"] for _, figure in counts):
        return min(fitting, key=lambda sizes: sizes.standing, default=None)
    best = min((sizes.standing for sizes in known), default=Standing.INCIDENTAL)
    stated = [sizes for sizes in known if sizes.standing == best != Standing.INCIDENTAL]
    return stated[0] if len({sizes.values for sizes in stated}) == 1 and stated[0] in fitting else None
