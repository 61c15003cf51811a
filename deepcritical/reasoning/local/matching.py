"""Whether a tabulated comparison answers a hypothesis. When in doubt, it does not."""

import re
from enum import IntEnum

from rapidfuzz.distance import OSA

from deepcritical import nlp
from deepcritical.models import Comparison, Match, Protocol
from deepcritical.reasoning.local.lexicon import SYNONYMS


def _stems(words: str) -> frozenset[str]:
    return frozenset(nlp.stems(words))


_CANONICAL = {stem: nlp.stems(group[0])[0] for group in SYNONYMS for stem in _stems(" ".join(group))}
_DEATH, _SURVIVAL = nlp.stems("death survival")
_GENERIC = _stems(
    """active acute administration adults cases cause chloride disease drug event exposure getting giving
    having hospitalised hydrochloride incidence infection infusion injection intravenous medication non number
    oral overall patients people persons rate receiving risk sodium suffering sulphate supplement
    supplementation taking therapy total treatment use vaccine"""
)
_DEMOGRAPHIC = _stems("children elderly infants men older women young adolescents newborns babies")
# "Passive smoking" is not a kind of smoking in the way that "aerobic exercise" is a kind of exercise.
_ANOTHER_THING = _stems("passive sham former maternal paternal artificial simulated")
_CONTROL = re.compile(
    r"(?i)\b(?:placebo|control|sham|(?:usual|standard) (?:of )?care|no|not|none|nothing|without)\b"
)


class _Fit(IntEnum):
    OTHER = 0
    NEAR = 1
    SAME = 2


def match(protocol: Protocol, row: Comparison) -> Match:
    asked = _words(protocol.outcome)
    inverted = bool({_DEATH, _SURVIVAL} & set(asked)) and (_DEATH in asked) != (_DEATH in _words(row.outcome))
    if inverted:
        asked = [{_DEATH: _SURVIVAL, _SURVIVAL: _DEATH}.get(word, word) for word in asked]
    # In "COVID-19 deaths" the disease names the population, not the outcome.
    outcome = [w for w in asked if _among(w, row.outcome) or not _among(w, row.population)]
    swapped = not _exposure_fit(protocol.exposure, row.intervention) and not _CONTROL.search(row.comparator)
    exposure, comparator = (
        (row.comparator, row.intervention) if swapped else (row.intervention, row.comparator)
    )
    fits = [
        ("intervention", exposure, _exposure_fit(protocol.exposure, exposure)),
        ("outcome", row.outcome, _fit(outcome, row.outcome)),
        ("population", row.population, _population_fit(protocol.population, row.population)),
        ("comparator", comparator, _comparator_fit(protocol.comparator, comparator)),
    ]
    part, text, fit = min(fits, key=lambda item: item[2])
    if fit == _Fit.SAME:
        return Match(directness="direct", inverted=inverted, swapped=swapped)
    reason = f"Its {part} is {text or 'not given'}."
    return Match(
        directness="partial" if fit else "unrelated", inverted=inverted, swapped=swapped, reason=reason
    )


def _words(phrase: str) -> list[str]:
    words = [_CANONICAL.get(stem, stem) for stem in nlp.stems(phrase)]
    return [word for word in words if word not in _GENERIC] or words


def _among(word: str, phrase: str) -> bool:
    stems = [_CANONICAL.get(stem, stem) for stem in nlp.stems(phrase)]
    joined = nlp.stems(phrase.replace("-", ""))
    return any(_alike(word, other) for other in [*stems, *joined])


def _alike(one: str, other: str) -> bool:
    """The same word, but for an ending or a slip of the finger."""
    shortest = min(len(one), len(other))
    if one == other or shortest < 5 or any(character.isdigit() for character in one + other):
        return one == other
    if {one[:4], other[:4]} == {"hype", "hypo"} or one[0] != other[0]:
        return False
    return OSA.distance(one, other) <= (2 if shortest >= 10 else 1)


def _fit(asked: list[str], phrase: str) -> _Fit:
    """Compare with a phrase whose brackets give other names for it, as in "myocardial infarction (MI)"."""
    missing = [word for word in asked if not _among(word, phrase)]
    if not asked or asked[-1] in missing:
        return _Fit.OTHER
    name = _words(re.split(r"\(| (?:from|for|with|at|in) ", phrase)[0])
    shared = [place for place, word in enumerate(name) if any(_alike(word, other) for other in asked)]
    bracketed = " ".join(re.findall(r"\((.*?)\)", phrase))
    by_another_name = any(
        _among(word, bracketed) and not any(_alike(word, w) for w in name) for word in asked
    )
    unasked = [] if by_another_name or not shared else name[: shared[0]]
    if (missing and unasked) or _ANOTHER_THING & {*missing, *unasked}:
        return _Fit.OTHER
    return _Fit.NEAR if missing or unasked else _Fit.SAME


def _exposure_fit(asked: str, intervention: str) -> _Fit:
    return max(_fit(_words(either), intervention) for either in asked.split(" or "))


def _population_fit(asked: str, population: str) -> _Fit:
    words = [word for word in _words(asked) if word not in _GENERIC]
    missing = {word for word in words if not _among(word, population)}
    conditions = set(words) - _DEMOGRAPHIC
    if population and conditions and conditions <= missing:
        return _Fit.OTHER
    return _Fit.NEAR if missing else _Fit.SAME


def _comparator_fit(asked: str, comparator: str) -> _Fit:
    if asked and not _CONTROL.search(asked):
        return _fit(_words(asked), comparator)
    return _Fit.SAME if not comparator or _CONTROL.search(comparator) else _Fit.NEAR
