"""Whether a text names a thing, allowing for everyday synonyms, word endings and slips of spelling."""

from functools import lru_cache
from os.path import commonprefix

from rapidfuzz.distance import OSA

from deepcritical import nlp
from deepcritical.reasoning.local.reading.calibration import word_tables

_SYNONYMS = """
    death mortality died die dying dead fatal | bleeding bleed haemorrhage | kidney renal | liver hepatic
    heart cardiac | lung pulmonary | cancer tumour carcinoma malignancy neoplasm | internet web online
    child children paediatric | infant neonate neonatal newborn baby | elderly older | mouse mice murine
    therapy treatment intervention programme | exercise training | surgery surgical operation | woman women
    postoperative postsurgical | recurrence relapse | vaccine vaccination immunisation | smoking smoker tobacco
    depression depressive depressed | anxiety anxious | paracetamol acetaminophen | adrenaline epinephrine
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
        proportion percentage change value concentration need dose mg ml kg g daily plus alone only"""
    )
)
_RAREST = 6.0


def coverage(wanted: str, text: str) -> float:
    """The share of the wanted words that the text has. Rare words count for much more than common ones."""
    weights, present = _weights(wanted), _stems(text)
    found = sum(
        weight for stem, weight in weights.items() if stem in present or any(_alike(stem, s) for s in present)
    )
    return found / sum(weights.values()) if weights else 0.0


@lru_cache(maxsize=256)
def _weights(wanted: str) -> dict[str, float]:
    rarity = word_tables()["rarity"]
    return {
        stem: 1.0 if stem in _FILLER or stem.isdigit() else rarity.get(stem, _RAREST) ** 2
        for stem in sorted(_stems(wanted))
    }


@lru_cache(maxsize=256)
def _stems(text: str) -> frozenset[str]:
    return frozenset(_CANONICAL.get(stem, stem) for stem in nlp.stems(text))


def _alike(wanted: str, stem: str) -> bool:
    """As thrombolytic is to thrombolysis, statin to atorvastatin, or a misspelt word to the right one."""
    shorter = min(len(wanted), len(stem))
    if shorter < 6:
        return False
    if wanted[:4] != stem[:4]:
        return stem[4:].endswith(wanted)
    same_root = len(commonprefix([wanted, stem])) >= max(0.8 * shorter, max(len(wanted), len(stem)) - 4)
    return same_root or (shorter > 6 and wanted.isalpha() and OSA.distance(wanted, stem) == 1)
