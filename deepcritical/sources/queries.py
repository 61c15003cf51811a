"""Turn a query into Boolean syntax, so that nothing the user typed acts as an operator."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from deepcritical.errors import SourceError
from deepcritical.models import Design, SearchQuery
from deepcritical.nlp import stems
from deepcritical.settings import Settings

_WORD = re.compile(r"[^\W_]+(?:[-.'][^\W_]+)*")
_OPERATORS = {"AND", "OR", "NOT", "ANDNOT"}
_PLAIN = str.maketrans("‐‑–’", "---'")
_MAX_WORDS = 120


@dataclass
class Written:
    """A query in one service's syntax."""

    params: dict[str, str]
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        first, *others = self.params.items()
        return "; ".join([first[1], *(f"{name}={value}" for name, value in others)])


def boolean(query: SearchQuery, write: Callable[[str], str]) -> str:
    """Every concept, by any synonym, by all its words. An exact phrase would miss most papers."""
    concepts = [[terms for synonym in concept if (terms := _terms(synonym))] for concept in query.concepts]
    concepts = [concept for concept in concepts if concept] or [[[term]] for term in _terms(query.text)]
    if not concepts:
        raise SourceError("The query has no words to search for. Name the exposure and the outcome.")
    if sum(len(terms) for concept in concepts for terms in concept) > _MAX_WORDS:
        raise SourceError(f"The query has more than {_MAX_WORDS} words. Use fewer concepts or synonyms.")
    clauses = [any_of([all_of([write(term) for term in terms]) for terms in concept]) for concept in concepts]
    return " AND ".join(dict.fromkeys(clauses))


def quoted(term: str) -> str:
    """Quotes switch off stemming in most services, so plain words go without."""
    return term if term.isalnum() else f'"{term}"'


def any_of(clauses: list[str]) -> str:
    return _joined(clauses, " OR ")


def all_of(clauses: list[str]) -> str:
    return _joined(clauses, " AND ")


def _joined(clauses: list[str], operator: str) -> str:
    distinct = list(dict.fromkeys(clauses))
    return distinct[0] if len(distinct) == 1 else f"({operator.join(distinct)})"


def _terms(text: str) -> list[str]:
    """The content words. A letter or short number stays with its word, as in "vitamin D" and "type 2"."""
    terms: list[str] = []
    follows_word = False
    for word in _WORD.findall(unicodedata.normalize("NFKC", text).translate(_PLAIN)):
        is_label = re.fullmatch(r"[A-Zb-z]|\d{1,2}", word) or (word == "a" and terms[-1:] == ["vitamin"])
        if follows_word and is_label:
            terms[-1] += f" {word}"
            follows_word = False
            continue
        is_acronym = word.isupper() and word not in ("A", "I")
        follows_word = word.upper() not in _OPERATORS and (is_acronym or bool(stems(word)))
        if follows_word:
            terms.append(word)
    return terms


def design_filter(settings: Settings, clauses: Mapping[Design, str], service: str) -> tuple[str, list[str]]:
    """The clause for the chosen designs, or a warning. Filtering for only some would lose the others."""
    if missing := [design for design in settings.designs if design not in clauses]:
        return "", [f"{service} cannot filter by design ({', '.join(missing)}), so it searched all designs."]
    return (any_of([clauses[design] for design in settings.designs]) if settings.designs else ""), []


def no_species_filter(settings: Settings, service: str) -> list[str]:
    return [f"{service} cannot filter by species, so it searched all."] if settings.humans_only else []


def years(settings: Settings) -> tuple[int, int] | None:
    """Both ends of the range of years, since services want both or neither."""
    if settings.year_from is None and settings.year_to is None:
        return None
    return settings.year_from or 1800, settings.year_to or 2999
