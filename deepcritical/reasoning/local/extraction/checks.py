"""Turn each arm's figures into numbers for the pool, or say why they cannot be trusted."""

import math
import re
from dataclasses import dataclass, replace

from deepcritical.models import CitedNumber
from deepcritical.reasoning.local.extraction.contrasts import foreign
from deepcritical.reasoning.local.extraction.labels import Mention
from deepcritical.reasoning.local.extraction.quantities import PEOPLE, Quantity
from deepcritical.reasoning.local.extraction.results import Result
from deepcritical.reasoning.local.extraction.sizes import (
    ALLOCATION,
    Figure,
    Sizes,
    Standing,
    denominators,
    own_total,
    rounds_to,
)

_UP = r"higher|greater|more|larger|longer|increas\w+|rais\w+|elevated|prolong\w+|excess"
_DOWN = r"lower\w*|less|fewer|smaller|shorter|shorten\w+|reduc\w+|decreas\w+|declin\w+|prevent\w+|protect\w+"
_CUE = re.compile(rf"\b(?:(?P<up>{_UP})|{_DOWN})\b(?! than \d|-)", re.I)
_DENIAL = re.compile(r"\b(?:not|no|neither|nor|similar|comparable)\b|n't", re.I)
_FRONTED = re.compile(r"\b(?:compared|comparison|relative|than|versus|vs)\b[^,;()]{0,40}$", re.I)
_CHANGE = re.compile(
    r"\b(?:changes?|reductions?|improvements?|decreases?|increases?|declines?|gains?|loss|from baseline"
    r"|(?:creased|reduced|improved|fell|rose|changed|declined|dropped)(?: \w+)? (?:by|from)|improved"
    r"|creased)\b",
    re.I,
)
_STANDARD_ERROR = re.compile(r"\b(?:SEM?|s\.e\.m?|[Ss]tandard errors?)\b")
_STANDARD_DEVIATION = re.compile(r"\b(?:SD|s\.d\.|[Ss]tandard deviations?)")
_REPEATED_EVENTS = re.compile(
    r"\b(?:episodes|visits|admissions|falls|exacerbations|attacks|times|(?<!% )per"
    r"|(?:median|mean)(?! (?:follow|of|observation)))\b",
    re.I,
)
_COUNTS_PEOPLE = re.compile(rf"\b(?:{PEOPLE}|deaths?|died|(?:survival|[DEPR]FS) events)\b", re.I)
_RELAPSES = re.compile(r"\b(?:recurrences|relapses|progressions)\b", re.I)
_CANCER = re.compile(r"\b(?:cancer|carcinoma|melanoma|lymphoma|leuka?emia|sarcoma)", re.I)
_BETTERMENT = r"(?:reduction|decrease|improvement|control|prevention) (?:in|of)\b"
# "A 50% reduction in pain was achieved by 12" does not count people in pain.
_RESPONDERS = re.compile(
    rf"(?:achiev\w+|attain\w+|%).{{0,30}}{_BETTERMENT}|{_BETTERMENT}.{{0,60}}(?:achiev|attain)"
    r"|\b(?:improved|controlled|prevented(?: \w+){0,3}) in ¤|\b(?:stopped|ceased|gave up) \w+ing\b",
    re.I,
)
_BEFALLS = re.compile(r"\b(?:had|died|deaths?|occurred|developed|experienced|seen|observed|reported)\b", re.I)
_LARGEST_PLAUSIBLE_SMD = 2.0
_MOST_WORDS_AROUND_BARE_COUNTS = 10
_SMALLEST_SHARE_OF_AN_ARM = 0.6


class Unsure(Exception):
    """Why some figures are left out, as a clause."""


@dataclass(frozen=True)
class Conventions:
    """What a paper as a whole says about how its figures are to be read."""

    deviations: bool
    errors: bool
    first_relapses: bool
    """A cancer trial counts each person's first relapse. In other diseases, one person may have many."""

    @classmethod
    def of(cls, title: str, text: str) -> "Conventions":
        return cls(
            bool(_STANDARD_DEVIATION.search(text)),
            bool(_STANDARD_ERROR.search(text)),
            bool(_CANCER.search(title)),
        )


def two_arms(result: Result) -> tuple[tuple[Quantity, Mention], tuple[Quantity, Mention]]:
    """The treatment arm's figure and the control arm's."""
    treatment, control = result.contrast.of("treatment"), result.contrast.of("control")
    if not treatment or not control:
        raise Unsure("it is not clear that they compare the exposure with the comparator")
    if len(treatment) > 1 or len(control) > 1:
        raise Unsure("several arms or time points fit, and choosing one would be a guess")
    if result.contrast.by_order:
        difference = treatment[0][0].magnitude - control[0][0].magnitude
        if worded_sign(result) * difference < 0 and not treatment[0][0].is_bare:
            raise Unsure("the order of the figures disagrees with the wording")
    return treatment[0], control[0]


def counts(result: Result, known: list[Sizes], outcome: str, conventions: Conventions) -> list[CitedNumber]:
    (treatment, _), (control, _) = two_arms(result)
    quote = result.passage.text
    if _RESPONDERS.search(result.topic) and not _RESPONDERS.search(outcome) and not _CHANGE.search(outcome):
        raise Unsure("they may count those who got better")
    sizes: Sizes | None
    totals = [own_total(figure, result.beside) for figure in (treatment, control)]
    if totals[0] and totals[1]:
        sizes = Sizes(Figure(totals[0], quote), Figure(totals[1], quote), Standing.ANALYSED)
        _check_denominators(result, sizes, known)
    else:
        if (treatment.is_bare or control.is_bare) and not _counts_people(
            result, conventions, treatment, control
        ):
            raise Unsure("they may not be counts of the people who had the outcome")
        sizes = denominators(treatment, control, _nearest(result, known))
    if not sizes or any(
        q["total"] != n for q, n in zip((treatment, control), sizes.values, strict=True) if "total" in q.parts
    ):
        raise Unsure("the size of each arm is not stated, or does not fit the percentages")
    if not (rounds_to(treatment, sizes.treatment.value) and rounds_to(control, sizes.control.value)):
        raise Unsure("the counts do not fit their own percentages")
    if any(q.is_bare and q["events"] == n for q, n in zip((treatment, control), sizes.values, strict=True)):
        raise Unsure("they are the sizes of the arms")
    return [
        Figure(treatment["events"], quote).named("events_treatment"),
        sizes.treatment.named("total_treatment"),
        Figure(control["events"], quote).named("events_control"),
        sizes.control.named("total_control"),
    ]


def _nearest(result: Result, known: list[Sizes]) -> list[Sizes]:
    """A table's header, or an "n = 20" beside the figures, settles the sizes."""
    if result.sizes:
        return [result.sizes]
    marked = {each["size"] for each in result.beside if each.kind == "size"}
    own = [
        each for each in result.stated if each.standing < Standing.UNATTACHED and marked >= set(each.values)
    ]
    return [replace(each, standing=Standing.ANALYSED) for each in own] or known


def _counts_people(result: Result, conventions: Conventions, *figures: Quantity) -> bool:
    """Whether bare numbers count people. A risk, odds or hazard ratio beside them says that they do."""
    found = result.contrast.estimate
    if not all(figure.is_bare for figure in figures):
        return not _REPEATED_EVENTS.search(result.topic)
    if (
        len(foreign(result.topic)) > _MOST_WORDS_AROUND_BARE_COUNTS
        or _REPEATED_EVENTS.search(result.topic)
        or (ALLOCATION.search(result.topic) and not _BEFALLS.search(result.topic))
    ):
        return False
    return bool(
        result.in_table
        or _COUNTS_PEOPLE.search(result.topic)
        or _COUNTS_PEOPLE.match(result.passage.plain, max(figure.end for figure in figures) + 1)
        or (conventions.first_relapses and _RELAPSES.search(result.topic))
        or (found and found.measure in ("RR", "OR", "HR"))
    )


def _check_denominators(result: Result, sizes: Sizes, known: list[Sizes]) -> None:
    if sizes.values in ((10, 10), (100, 100)) and re.search(r"score|median|VAS", result.topic):
        raise Unsure("they may be scores, not counts")
    stated = [each.values for each in known if each.standing < Standing.MENTIONED]
    if sizes.values[::-1] in stated and sizes.values not in stated:
        raise Unsure("their denominators are those of the opposite arms")
    if stated and sum(sizes.values) < _SMALLEST_SHARE_OF_AN_ARM * min(map(sum, stated)):
        raise Unsure("they cover only a part of each arm")


def means(result: Result, known: list[Sizes], outcome: str, conventions: Conventions) -> list[CitedNumber]:
    (treatment, _), (control, _) = two_arms(result)
    quote = result.passage.text
    declared = bool(_STANDARD_DEVIATION.search(quote))
    if re.search(r"\bmedian", result.topic, re.I) or (treatment.note and not conventions.deviations):
        raise Unsure("they are not clearly means with standard deviations")
    if not declared and conventions.errors:
        raise Unsure("their spread may be a standard error")
    check_not_a_change(result, outcome)
    sizes = denominators(treatment, control, _nearest(result, known))
    if not sizes:
        raise Unsure("the size of each arm is not stated")
    _check_spread(treatment, control, sizes, result.contrast.p, declared)
    return [
        Figure(treatment["mean"], quote).named("mean_treatment"),
        Figure(treatment["sd"], quote).named("sd_treatment"),
        sizes.treatment.named("n_treatment"),
        Figure(control["mean"], quote).named("mean_control"),
        Figure(control["sd"], quote).named("sd_control"),
        sizes.control.named("n_control"),
    ]


def check_not_a_change(result: Result, outcome: str) -> None:
    if _CHANGE.search(result.topic) and not _CHANGE.search(outcome):
        raise Unsure("they are changes, whose sign depends on how the paper subtracts")


def _check_spread(
    treatment: Quantity, control: Quantity, sizes: Sizes, p: Quantity | None, declared: bool
) -> None:
    """A standard error taken for a deviation makes a difference look far surer than the paper says."""
    if min(treatment["sd"], control["sd"]) <= 0:
        raise Unsure("a standard deviation is zero")
    difference = abs(treatment["mean"] - control["mean"])
    z = difference / math.sqrt(treatment["sd"] ** 2 / sizes.values[0] + control["sd"] ** 2 / sizes.values[1])
    too_sure = p is not None and p.note[0] in "=>" and p["p"] >= 0.005 and z > 4.5
    too_large = difference > _LARGEST_PLAUSIBLE_SMD * (treatment["sd"] + control["sd"]) / 2
    if not declared and (too_sure or too_large):
        raise Unsure("their spread may be a standard error")


def subject(result: Result) -> int:
    """1 where the sentence speaks of the treatment against the control, and -1 for the reverse."""
    first = next((mention for mention in result.mentions if mention.side != "other"), None)
    if first is None:
        return 0
    fronted = _FRONTED.search(result.passage.text[max(0, first.start - 60) : first.start])
    return (1 if first.side == "treatment" else -1) * (-1 if fronted else 1)


def worded_sign(result: Result) -> int:
    """1 where the words say that the treatment arm was higher, -1 lower, else 0."""
    cues = [1 if cue["up"] else -1 for cue in _CUE.finditer(result.topic)]
    if len(cues) != 1 or _DENIAL.search(result.topic):
        return 0
    return cues[0] * subject(result)
