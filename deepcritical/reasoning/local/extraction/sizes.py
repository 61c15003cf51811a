"""How many people each arm had."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations, permutations

from deepcritical.models import CitedNumber, NumberName
from deepcritical.reasoning.local.extraction.arms import Arms
from deepcritical.reasoning.local.extraction.contrasts import Contrast, Sentence
from deepcritical.reasoning.local.extraction.labels import Mention, Side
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
_MOST_UNATTACHED = 4
_MOST_PAIRS = 60
_COUNTS_PEOPLE = re.compile(rf" {PEOPLE}\b", re.I)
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
    UNATTACHED = 4
    """Two numbers of people whose arms are not named, so the percentages must also say which is whose."""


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


def sizes_in(sentence: Sentence, arms: Arms, sample: int | None) -> Iterator[Sizes]:
    """`sample` is the size of the whole trial. Two numbers that add up to it are its arms."""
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
            whole = sum(map(_size, pair)) == sample and not _OTHER_COUNT.search(text)
            yield _sizes(*pair, quote, min(standing, Standing.MENTIONED) if whole else standing)
            break
    else:
        people = [each for each in numbers if "percent" not in each.parts]
        if standing < Standing.INCIDENTAL and len(people) <= _MOST_UNATTACHED:
            yield from (
                _sizes(*pair, quote, Standing.UNATTACHED)
                for pair in permutations(people, 2)
                if not _is_sum(pair, people)
            )
    for pair in filter(None, map(_pair, sentence.contrasts)):
        if all("total" in figure.parts for figure in pair):
            yield Sizes(Figure(pair[0]["total"], quote), Figure(pair[1]["total"], quote), Standing.INCIDENTAL)


def sizes_across(first: Sentence, second: Sentence) -> Iterator[Sizes]:
    """Where each arm is introduced in a sentence of its own, as in "The control group (n = 20) had..."."""
    found = {side: figure for each in (first, second) for side, figure in _introduced(each)}
    if found.keys() == {"treatment", "control"}:
        yield Sizes(found["treatment"], found["control"], Standing.MENTIONED)


def _introduced(sentence: Sentence) -> Iterator[tuple[Side, Figure]]:
    text = sentence.passage.plain
    marked = [each for each in sentence.quantities if each.kind == "size"]
    if len(marked) == 1 and not _OTHER_COUNT.search(text):
        named = [m for m in sentence.mentions if _ARM_THEN_SIZE.fullmatch(text, m.end, marked[0].start)]
        if len({each.side for each in named}) == 1:
            yield named[0].side, Figure(_size(marked[0]), sentence.passage.text)


def _sizes(treatment: Quantity, control: Quantity, quote: str, standing: Standing) -> Sizes:
    return Sizes(Figure(_size(treatment), quote), Figure(_size(control), quote), standing)


def _is_sum(pair: tuple[Quantity, Quantity], numbers: list[Quantity]) -> bool:
    """Whether one of the pair is the total of two other numbers."""
    return any(_size(a) + _size(b) in map(_size, pair) for a, b in combinations(numbers, 2))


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
    if together and len(mentions) == 2:
        listed = text[numbers[-2].end : numbers[-1].start] == " and " and numbers[-1].end < mentions[0].start
        if listed or _RESPECTIVELY.search(text, numbers[-1].end):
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
    for pairs in (*sorted((leading, following), key=len, reverse=True), _by_clause(text, numbers, mentions)):
        yield Contrast([number for number, _ in pairs], arms=[arm for _, arm in pairs])


def _by_clause(text: str, numbers: list[Quantity], mentions: list[Mention]) -> list[tuple[Quantity, Mention]]:
    """In "20 women did this and 22 women did that", each number has the one side that its clause names."""
    people = [each for each in numbers if each.is_bare and _COUNTS_PEOPLE.match(text, each.end)][-2:]
    if len(people) < 2 or not text.endswith((" and ", "; ", " while ", " whereas "), 0, people[1].start):
        return []
    pairs = []
    for number, end in zip(people, (people[1].start, len(text)), strict=True):
        named = [m for m in mentions if number.end <= m.start < end and m.side != "other"]
        if len({each.side for each in named}) == 1:
            pairs.append((number, named[0]))
    return pairs


def _pair(contrast: Contrast) -> tuple[Quantity, Quantity] | None:
    treatment, control = contrast.of("treatment"), contrast.of("control")
    return (treatment[0][0], control[0][0]) if len(treatment) == len(control) == 1 else None


def distinct(known: list[Sizes]) -> list[Sizes]:
    """Each pair once, the best first. Every result is tried against these, so there is a limit."""
    first: dict[tuple[float, float], Sizes] = {}
    for sizes in sorted(known, key=lambda sizes: sizes.standing):
        first.setdefault(sizes.values, sizes)
    return list(first.values())[:_MOST_PAIRS]


def arms_by_size(contrast: Contrast, known: list[Sizes]) -> None:
    """Counts that name no arm are told apart by their denominators, or by their percentages."""
    figures = contrast.figures
    if len(figures) != 2 or any(each.kind != "count" or each.is_bare for each in figures):
        return
    stated = [sizes.values for sizes in known if sizes.standing <= Standing.ALLOCATED]
    orders: list[tuple[Side, Side]] = [("treatment", "control"), ("control", "treatment")]
    fitting = [
        order
        for order, ordered in zip(orders, (figures, figures[::-1]), strict=True)
        if any(all(map(_is_out_of, ordered, values)) for values in stated)
    ]
    if len(fitting) == 1 and not any(contrast.arms):
        contrast.arms, contrast.by_order = [Mention(side, 0, 0, "") for side in fitting[0]], False


def _is_out_of(count: Quantity, total: float) -> bool:
    return count["total"] == total if "total" in count.parts else rounds_to(count, total)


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
        best_fit = min(fitting, key=lambda sizes: sizes.standing, default=None)
        if best_fit and best_fit.standing == Standing.UNATTACHED:
            both = all("percent" in figure.parts and figure["events"] for _, figure in counts)
            return best_fit if both and len(fitting) == 1 else None
        return best_fit
    best = min((sizes.standing for sizes in known), default=Standing.INCIDENTAL)
    stated = [sizes for sizes in known if sizes.standing == best < Standing.INCIDENTAL]
    return stated[0] if len({sizes.values for sizes in stated}) == 1 and stated[0] in fitting else None
