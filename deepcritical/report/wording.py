"""Numbers, dates, lists and the closed vocabularies, as a paper prints them."""

from collections.abc import Iterable
from datetime import date

from deepcritical.models import Design, Measure, Pooled
from deepcritical.models.pooling import printed

DESIGNS: dict[Design, str] = {
    "randomised": "randomised trial",
    "quasi-randomised": "quasi-randomised trial",
    "non-randomised": "non-randomised study",
    "cohort": "cohort study",
    "case-control": "case-control study",
    "cross-sectional": "cross-sectional study",
    "case-series": "case series",
    "laboratory": "laboratory study",
    "computational": "computational study",
    "review": "review",
    "protocol": "protocol",
    "unknown": "study of unstated design",
}
"""Strongest first."""

_SOURCES = {
    "pubmed": "PubMed",
    "biorxiv": "bioRxiv and medRxiv",
    "arxiv": "arXiv",
    "europepmc": "Europe PMC",
    "clinicaltrials": "ClinicalTrials.gov",
    "openalex": "OpenAlex",
    "crossref": "Crossref",
    "library": "the library",
    "citations": "citation links",
}
_PLURALS = {"study": "studies", "series": "series", "hypothesis": "hypotheses", "search": "searches"}
_MONTHS = "January February March April May June July August September October November December"


def count(amount: int, noun: str) -> str:
    """Such as "1 cohort study" or "1,200 studies of unstated design"."""
    if amount != 1:
        words = noun.split()
        head = next((at for at, word in enumerate(words) if word in _PLURALS), len(words) - 1)
        words[head] = _PLURALS.get(words[head], f"{words[head]}s")
        noun = " ".join(words)
    return f"{amount:,} {noun}"


def was(amount: int) -> str:
    return "was" if amount == 1 else "were"


def listing(items: Iterable[str], last: str = "and") -> str:
    *others, final = list(items) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def upfirst(text: str) -> str:
    """With a capital, unless that would change a name such as "mTOR", "p53" or "β-catenin"."""
    word = text.split(" ", 1)[0]
    is_plain = word[:1].isascii() and not any(letter.isupper() or letter.isdigit() for letter in word)
    return text[:1].upper() + text[1:] if is_plain else text


def sentence(text: str) -> str:
    text = upfirst(text.strip())
    return text if not text or text.rstrip("”\"')").endswith((".", "?", "!", "…")) else f"{text}."


def quoted(text: str) -> str:
    """For the middle of a sentence."""
    return f"“{' '.join(text.split()).removesuffix('.')}”"


def day(when: date) -> str:
    """In English, whatever the locale."""
    return f"{when.day} {_MONTHS.split()[when.month - 1]} {when.year}"


def source(name: str) -> str:
    return _SOURCES.get(name, name)


def exact(value: float) -> str:
    """A number from a source, with the digits that it had."""
    return f"{value:,.10g}".replace("-", "−")


def symbol(measure: Measure) -> str:
    return {"ZCOR": "r", "PLO": "Proportion"}.get(measure, measure)


def effect(pooled: Pooled) -> str:
    return f"{symbol(pooled.measure)} {printed(pooled.estimate)} ({bounds(pooled)})"


def bounds(pooled: Pooled) -> str:
    return f"{printed(pooled.ci_lower)} to {printed(pooled.ci_upper)}"
