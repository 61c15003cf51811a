"""Group a sentence's statistics into contrasts, and say which arm each figure belongs to."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from deepcritical.reasoning.local.extraction.arms import Arms
from deepcritical.reasoning.local.extraction.labels import OPPOSITE, Mention, Side
from deepcritical.reasoning.local.extraction.passages import Passage
from deepcritical.reasoning.local.extraction.quantities import PEOPLE, Quantity, quantities
from deepcritical.reasoning.local.extraction.terms import stem_set

FRAME = stem_set(
    """group arm cohort condition patient participant subject women woman men children infant neonate
    adult people person individual case recipient user receiving received assigned allocated
    randomised randomly treated treatment therapy given underwent compared comparison respectively
    n p ci sd hr rr alone only plus total overall whereas occurred observed reported seen found
    noted recorded developed experienced showed shown significantly significant statistically
    similar difference different differ two three one results findings mean rate incidence risk
    ratio hazard odds relative adjusted unadjusted confidence interval absolute percentage points
    proportion number lower higher less fewer more greater reduced increased decreased evaluable
    event per cent percent score value level mg kg ml g days min"""
)
"""Words that carry a result without saying what was measured."""

_AGAINST = re.compile(
    r"\b(?:vs?\b\.?|versus|(?:as )?compared|in comparison|(?<!more )(?<!less )(?<!other )than|against"
    r"|similar to|whereas|while|but|relative to)",
    re.I,
)
_LISTED = [re.compile(r"\band\b"), re.compile(r";"), re.compile(r",")]
_RESPECTIVELY = re.compile(r"\brespectively\b|\bresp\.", re.I)
_LISTS = re.compile(r"\b(?:and|or|vs|versus)\b")
# The words from a figure to its arm, as in "12 patients died in the aspirin group".
_LEADS_TO_ITS_ARM = re.compile(
    r"[\s)\]%]*+(?:(?!(?:and|vs|versus|than)\b)[^\W\d][\w/-]*+[\s)\]]++){0,6}?"
    r"(?:\b(?:in|with|for|among|of|on|after|to|from|under|receiv\w+|given|underwent|assigned|taking)\s"
    r"|[(,]\s?)"
    r"(?:(?!(?:and|vs|versus|than)\b)[\w.%/+‐-]++\s){0,4}?(?:[\w.]++[‐/-])?",
    re.I,
)
_NAMES_AN_ARM = re.compile(
    rf"\)?(?: (?:of )?{PEOPLE})? (?:for|with|in|receiving|given) (?:the )?([a-z][\w-]*)", re.I
)
_ARM_PHRASE = re.compile(r"^[\s)\]]*+(?:with|in|for)(?: +(?!and\b|had\b)[\w.-]++(?<!ed)){1,4}")
_COUNTED = re.compile(r"^ \w+s(?=, $| \($)")
_AT_A_TIME = re.compile(r"\b(?:at|by|after) (?:day |week |month )?\d")
_CLAUSE = re.compile(r";|\b(?:but|whereas|while|although|though|however)\b|, (?:and|with|as)\b", re.I)
_FRONTED = re.compile(
    r"\b(?:(?:compared|comparison|relative) (?:with|to)|than|versus) (?:[\w-]+ ){0,4}$", re.I
)


@dataclass
class Contrast:
    """Figures of one kind for several arms, the estimate that compares them, or both."""

    figures: list[Quantity] = field(default_factory=list)
    estimate: Quantity | None = None
    p: Quantity | None = None
    start: int = 0
    """Where the words about it begin: after the contrast before."""
    end: int = 0
    """Where the next one's figures begin."""
    arms: list[Mention | None] = field(default_factory=list)
    by_order: bool = False
    """The arms were matched to the figures by their order alone, which is weaker than "respectively"."""

    @property
    def first(self) -> int:
        return min(each.start for each in (*self.figures, self.estimate) if each)

    @property
    def last(self) -> int:
        return max(each.end for each in (*self.figures, self.estimate, self.p) if each)

    @property
    def compares(self) -> bool:
        return bool(self.estimate) or len(self.figures) > 1

    def of(self, side: Side) -> list[tuple[Quantity, Mention]]:
        """The figures of the arms that fit this side best. More than one is ambiguous."""
        found = (
            [(q, arm) for q, arm in zip(self.figures, self.arms, strict=False) if arm and arm.side == side]
            if all(self.arms)
            else []
        )
        best = max((arm.fit for _, arm in found), default=0)
        return [(figure, arm) for figure, arm in found if arm.fit == best]

    def eliminate(self, sides: set[Side]) -> None:
        """With two arms, "the dalteparin group" against placebo is the heparin of the title."""
        known = [arm.side for arm in self.arms if arm and arm.side != "other"]
        if len(self.arms) == 2 and len(known) == 1 and (side := OPPOSITE[known[0]]) in sides:
            self.arms = [replace(arm, side=side) if arm and arm.side == "other" else arm for arm in self.arms]


@dataclass(frozen=True)
class Sentence:
    passage: Passage
    quantities: list[Quantity]
    mentions: list[Mention]
    contrasts: list[Contrast]


def parse(passage: Passage, arms: Arms, previous: Sentence | None = None) -> Sentence:
    text = passage.plain
    found = quantities(text)
    mentions = arms.mentions(text) if found else []
    compared = _contrasts(text, found, mentions, arms.controlled)
    for contrast in compared:
        contrast.eliminate(arms.by_elimination)
    pairs = [each for each in compared if each.compares]
    if previous and not mentions and len(pairs) == 1 and _implies_the_arms(pairs[0], text):
        _keep_order(previous, pairs[0])
    return Sentence(passage, found, mentions, compared)


def _implies_the_arms(contrast: Contrast, text: str) -> bool:
    """Two counts "respectively", or "vs" each other with a ratio, and nothing else that they could be for."""
    if [each.kind for each in contrast.figures] != ["count", "count"] or _LISTS.search(
        text, 0, contrast.first
    ):
        return False
    if _LISTS.search(
        text, contrast.figures[-1].end, contrast.estimate.start if contrast.estimate else len(text)
    ):
        return False
    versus = _AGAINST.search(text, contrast.figures[0].end, contrast.figures[1].start)
    return bool(_RESPECTIVELY.search(text) or (versus and contrast.estimate))


def _keep_order(previous: Sentence, contrast: Contrast) -> None:
    """Take up the two arms of the sentence before, if it always gave them in one order."""
    earlier = [each.arms for each in previous.contrasts if len(each.figures) > 1]
    orders = {tuple(arm and arm.side for arm in arms) for arms in earlier}
    if orders in ({("treatment", "control")}, {("control", "treatment")}):
        contrast.arms, contrast.by_order = earlier[0], True


def _contrasts(text: str, found: list[Quantity], mentions: list[Mention], controlled: bool) -> list[Contrast]:
    found = [each for each in found if not any(m.start <= each.start < m.end for m in mentions)]
    plain = blanked(text, [each for each in found if each.kind in ("aside", "size", "p", "estimate")])
    result = _grouped(
        blanked(plain, mentions), [each for each in found if each.kind not in ("aside", "size")]
    )
    for contrast in result:
        _drop_grand_total(contrast.figures, mentions)
    for before, after in pairwise(result):
        after.start = before.last
    for before, after in pairwise(each for each in result if each.compares):
        before.end = after.first
    for contrast in result:
        contrast.end = contrast.end or len(text)
        _assign_arms(contrast, plain, mentions)
        _complete(contrast, plain, controlled)
    for before, after in pairwise(each for each in result if each.figures and each.compares):
        _inherit(before, after, mentions)
    return result


def blanked(text: str, stretches: list[Quantity] | list[Mention]) -> str:
    for each in stretches:
        text = text[: each.start] + " " * (each.end - each.start) + text[each.end :]
    return text


def foreign(text: str) -> frozenset[str]:
    """The stems that may name an outcome."""
    return frozenset(stem for stem in stem_set(text) if stem not in FRAME and stem[0].isalpha())


def clause_start(text: str, start: int, end: int) -> int:
    return max((match.end() for match in _CLAUSE.finditer(text, start, end)), default=start)


def clause_end(text: str, start: int, end: int) -> int:
    return match.start() if (match := _CLAUSE.search(text, start, end)) else end


def _grouped(text: str, found: list[Quantity]) -> list[Contrast]:
    result: list[Contrast] = []
    for quantity in found:
        current = result[-1] if result else None
        near = current is not None and len(foreign(text[current.last : quantity.start])) <= 3
        if quantity.kind == "p":
            if current and not current.p:
                current.p = quantity
        elif quantity.kind == "estimate":
            if current and near and not current.estimate and len(current.figures) > 1:
                current.estimate = quantity
            else:
                result.append(Contrast(estimate=quantity))
        elif current and _continues(current, quantity, text):
            current.figures.append(quantity)
        elif not (current and _is_remark(current, quantity, text)):
            result.append(Contrast([quantity]))

    return [each for each in result if each.compares or not each.figures[0].is_bare]


def _is_remark(current: Contrast, quantity: Quantity, text: str) -> bool:
    """A figure in passing, such as the percentage in "12 deaths (a rate of 8%) against 20"."""
    lone = quantity.kind == "value" and current.figures and current.figures[0].kind != "value"
    gap = text[current.last : quantity.start]
    return bool(
        lone
        and not current.estimate
        and not current.p
        and not foreign(_COUNTED.sub("", gap))
        and re.search(r"\(|^(?: \w+)?, $", gap)
    )


def _continues(current: Contrast, quantity: Quantity, text: str) -> bool:
    if current.estimate or current.p or current.figures[-1].kind != quantity.kind:
        return False
    gap = text[current.last : quantity.start]
    split = _split(gap)
    new = foreign(gap[split or 0 :]) - foreign(text[: current.last])
    if len(current.figures) > 1:
        return split is not None and not foreign(_ARM_PHRASE.sub("", gap)) and not _AT_A_TIME.search(gap)
    return split is not None and len(new) <= (3 if _AGAINST.search(gap) else 1)


def _drop_grand_total(figures: list[Quantity], mentions: list[Mention]) -> None:
    """As in "9 deaths, 4 with aspirin and 5 with placebo"."""
    counts = [figure["events"] for figure in figures if figure.kind == "count"]
    if len(counts) > 2 and counts[0] >= sum(counts[1:]):
        named = any(figures[0].start <= mention.start < figures[1].start for mention in mentions)
        if counts[0] == sum(counts[1:]) or not named:
            del figures[0]


def _split(gap: str) -> int | None:
    """Where the words about one figure end and those about the next begin."""
    if match := _AGAINST.search(gap):
        return match.start()
    return next((matches[-1].start() for p in _LISTED if (matches := list(p.finditer(gap)))), None)


def _assign_arms(contrast: Contrast, text: str, mentions: list[Mention]) -> None:
    figures = contrast.figures
    if not figures:
        return
    before = [m for m in mentions if contrast.start <= m.start and m.end <= figures[0].start]
    after = [m for m in mentions if figures[-1].end <= m.start < contrast.end]
    arms = [next((m for m in mentions if q.start <= m.start < q.end), None) for q in figures]
    for n, (left, right) in enumerate(pairwise(figures)):
        cut = left.end + (_split(text[left.end : right.start]) or 0)
        between = [m for m in mentions if left.end <= m.start < right.start]
        arms[n] = arms[n] or _best([m for m in between if m.start < cut])
        arms[n + 1] = arms[n + 1] or _best([m for m in between if m.start >= cut])
    lead = text[figures[-1].end : after[0].start] if after else ""
    trailing = after[0] if lead in (" ", ") ", "] ") or _LEADS_TO_ITS_ARM.fullmatch(lead) else None
    if any(arms) or len(figures) == 1:
        arms[-1] = arms[-1] or trailing
        if not arms[0] and before:
            arms[0] = before[-1]
        contrast.arms = arms
        for n, figure in enumerate(figures if len(figures) > 2 else []):
            if not arms[n] and (stranger := _NAMES_AN_ARM.match(text, figure.end)):
                arms[n] = Mention("other", *stranger.span(1), stranger[1])

    elif any(
        foreign(text[a.end : b.start]) and not _AGAINST.search(text, a.end, b.start)
        for a, b in pairwise(figures)
    ):
        contrast.figures = figures[-1:]
    else:
        _assign_in_order(contrast, text, before, after, trailing)


def _best(mentions: list[Mention]) -> Mention | None:
    """Of the arms named beside one figure. If they disagree, it is unknown."""
    known = [mention for mention in mentions if mention.side != "other"]
    if len({mention.side for mention in known}) > 1:
        return None
    return next(iter(known or mentions), None)


def _assign_in_order(
    contrast: Contrast, text: str, before: list[Mention], after: list[Mention], trailing: Mention | None
) -> None:
    """For figures that stand together: "8% vs 13%"."""
    count = len(contrast.figures)
    respectively = bool(_RESPECTIVELY.search(text, contrast.start))
    contrast.arms = [None] * count
    listed = _distinct(after)[:count]
    if (
        trailing
        and len(listed) == count
        and all(len(foreign(text[a.end : b.start])) <= 1 for a, b in pairwise(listed))
    ):
        contrast.arms = list(listed)
    elif trailing and count == 2 and ")" not in text[contrast.figures[-1].end + 1 : trailing.start]:
        contrast.arms = [
            next((m for m in reversed(before) if m.framed or m.side != trailing.side), None),
            trailing,
        ]
    elif len(listed := _distinct(before)) >= count:
        contrast.arms, contrast.by_order = list(listed[-count:]), not respectively
        if count == 2 and _FRONTED.search(text[: listed[-2].start]) and not respectively:
            contrast.arms.reverse()
            contrast.by_order = True
    elif len(listed) == 1 and count == 2:
        contrast.by_order = True
        if _FRONTED.search(text[: listed[0].start]):
            contrast.arms[1] = listed[0]
        elif listed[0].side == "treatment":
            contrast.arms[0] = listed[0]


def _distinct(mentions: list[Mention]) -> list[Mention]:
    """Without the repeats in "aspirin (the intervention group)"."""
    return [
        mention
        for previous, mention in pairwise([None, *mentions])
        if mention
        and not (previous and previous.side == mention.side != "other" and not (previous.fit and mention.fit))
    ]


def _complete(contrast: Contrast, text: str, controlled: bool) -> None:
    """Of two figures set against each other, one that names no arm is the other arm's."""
    if len(contrast.arms) != 2 or contrast.arms.count(None) != 1:
        return
    first, second = contrast.figures
    at = contrast.arms.index(None)
    known = contrast.arms[1 - at]
    if known and _AGAINST.search(text, first.end, second.start) and (contrast.estimate or not first.is_bare):
        stranger = _NAMES_AN_ARM.match(text, contrast.figures[at].end)
        unknown = (stranger and foreign(stranger[1])) or (known.side == "treatment" and not controlled)
        contrast.arms[at] = Mention("other" if unknown else OPPOSITE[known.side], 0, 0, "")


def _inherit(before: Contrast, after: Contrast, mentions: list[Mention]) -> None:
    """A list of results keeps the order of the arms that it began with."""
    named = any(after.start <= mention.start < after.last for mention in mentions)
    if not named and not any(after.arms) and len(before.arms) == len(after.arms):
        after.arms, after.by_order = before.arms, before.by_order
