"""Words with their places and stems, through a paper's own abbreviations."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from deepcritical import nlp

_WORD = re.compile(r"[^\W_]+")
# What the stemmer leaves to part "thrombolysis" from "thrombolytic", or "anaemia" from "anaemic".
_ADJECTIVE = re.compile(r"(?<=\w{3}ly)(?:si|t)$|(?<=\wem)i[ac]$")


@lru_cache(maxsize=20_000)
def stem_set(words: str) -> frozenset[str]:
    return frozenset(_ADJECTIVE.sub("", stem) for stem in nlp.stems(words))


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    stems: frozenset[str]
    """Empty for a function word. An abbreviation also has the stems of its long form."""


def words(text: str, abbreviations: Mapping[str, str]) -> list[Word]:
    found = []
    for match in _WORD.finditer(text):
        word = match.group()
        long = abbreviations.get(word) or abbreviations.get(word.removesuffix("s"), "")
        # The "A" of "vitamin A" is no article.
        stems = frozenset("a") if word == "A" and match.start() else stem_set(f"{word} {long}")
        found.append(Word(word, *match.span(), stems))
    return found


def terms(text: str, abbreviations: Mapping[str, str]) -> frozenset[str]:
    """The stems that a phrase asks for. Where it uses an abbreviation, those of the long form."""
    found: set[str] = set()
    for word in words(text, abbreviations):
        found |= (word.stems - stem_set(word.text)) or word.stems
    return frozenset(found)


def covers(found: frozenset[str], wanted: frozenset[str]) -> bool:
    """All of one or two terms, or two thirds of more."""
    return bool(wanted) and 3 * len(found & wanted) >= 2 * len(wanted)
