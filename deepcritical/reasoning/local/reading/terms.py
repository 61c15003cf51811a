"""Whether a text names a thing, allowing for everyday synonyms, word endings and slips of spelling."""

import re
from functools import lru_cache

from rapidfuzz.distance import OSA, Prefix

from deepcritical import nlp
from deepcritical.reasoning.local.reading.calibration import word_tables

_SYNONYMS = """
    death mortality died die dying dead fatal | bleeding bleed haemorrhage | kidney renal | liver hepatic
    heart cardiac | lung pulmonary | cancer tumour carcinoma malignancy neoplasm | internet web online
    child children paediatric | infant neonate neonatal newborn baby | elderly older | mouse mice murine
    therapy treatment intervention programme | exercise training | surgery surgical operation | woman women
    postoperative postsurgical | recurrence relapse | vaccine vaccination immunisation | minute min
    smoking smoker tobacco | anxiety anxious | paracetamol acetaminophen | adrenaline epinephrine
    1 one | 2 two | 3 three | 4 four | 5 five | 6 six | 12 twelve
"""
_CANONICAL = {
    stem: nlp.stems(group)[0]
    for group in _SYNONYMS.strip().replace("\n", "|").split("|")
    for stem in nlp.stems(group)
}
# Words for how a thing was given or measured, which say nothing of what it is.
_FILLER = frozenset(
    nlp.stems(
        """group arm participants people patients receiving underwent given offered following using use based
        mean median average number total overall rate level score scale incidence frequency occurrence amount
        proportion percentage change value concentration need dose mg ml kg g daily plus alone only
        good major moderate complete routine combined requiring taken achieve reach establish who"""
    )
)
_RAREST = 6.0
_ABBREVIATED = re.compile(r"[^()]+\((\w*[A-Z]{2}\w*)\)")
_QUALIFIER = re.compile(r",| (?:of|in|at|on|to|for|from|by|with|after|during|and|or) ")
_PREFIX_HYPHEN = re.compile(r"\b(anti|pre|post|peri|intra|non|co|re|sub|multi)-(?=[a-z])", re.I)
_ALIAS = re.compile(r"\([^()]*\)")


def coverage(wanted: str, text: str, besides: str = "") -> float:
    """The share of the wanted words that the text has. Rare words count for much more than common ones.

    Words that `besides` has too are passed over, unless they are all there is.
    """
    forms = {wanted, _ALIAS.sub("", wanted), _PREFIX_HYPHEN.sub(r"\1", wanted)}
    if short := _ABBREVIATED.fullmatch(wanted):  # In "tranexamic acid (TXA)", either name will do.
        forms.add(short[1])
    return max(_share(_weights(form, besides), _present(text)) for form in forms)


def head(phrase: str) -> str:
    """The word that says what a phrase is about: "nausea" in "incidence of postoperative nausea at night"."""
    for part in _QUALIFIER.split(_ALIAS.sub("", phrase)):
        if words := [word for word in part.split() if _stems(word) - _FILLER and word[0].isalpha()]:
            return words[-1]
    return phrase


def _share(weights: dict[str, float], present: frozenset[str]) -> float:
    found = [stem for stem in weights if stem in present or any(_alike(stem, each) for each in present)]
    return sum(map(weights.__getitem__, found)) / sum(weights.values()) if weights else 0.0


@lru_cache(maxsize=256)
def _weights(wanted: str, besides: str) -> dict[str, float]:
    rarity, own = word_tables()["rarity"], _stems(wanted) - _stems(besides)
    return {
        stem: 1.0 if stem in _FILLER or stem.isdigit() else rarity.get(stem, _RAREST) ** 1.5
        for stem in sorted(own if own - _FILLER else _stems(wanted))
    }


@lru_cache(maxsize=256)
def _stems(text: str) -> frozenset[str]:
    return frozenset(_CANONICAL.get(stem, stem) for stem in nlp.stems(text))


@lru_cache(maxsize=256)
def _present(text: str) -> frozenset[str]:
    """The stems that a text offers. Anti-viral is antiviral too."""
    return _stems(text) | _stems(_PREFIX_HYPHEN.sub(r"\1", text))


def _alike(wanted: str, stem: str) -> bool:
    """As thrombolytic is to thrombolysis, statin to atorvastatin, or a misspelt word to the right one."""
    shorter = min(len(wanted), len(stem))
    if shorter < 6:
        return False
    if wanted[:4] != stem[:4]:
        return stem[4:].endswith(wanted)
    same_root = Prefix.similarity(wanted, stem) >= max(0.8 * shorter, max(len(wanted), len(stem)) - 4)
    return same_root or (shorter > 6 and wanted.isalpha() and OSA.distance(wanted, stem) == 1)
