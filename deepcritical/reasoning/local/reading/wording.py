"""Reword a sentence for the models, which know neither a paper's abbreviations nor what a P value means.

Quotes are never taken from the reworded text.
"""

import re

from deepcritical import nlp
from deepcritical.reasoning.local.reading.terms import coverage

SIGNIFICANT, NOT_SIGNIFICANT = "significant", "not significant"

_NUMBER = r"-?\d{0,6}\.?\d{1,6}"
_P_VALUE = re.compile(
    r"\bp(?:[ -]?values?)?\s?(?:of |was )?(?P<sign>[<>=≤≥]{1,2})?\s?(?P<value>0?[.,]\s?\d+|1\.0+)"
    r"(?P<power>\s?[x×]\s?10\S{1,5}\d\)?|e-\d+)?",
    re.I,
)
_INTERVAL = re.compile(
    r"9\d(?:\.\d)?\s?(?:%|percent)\s?(?:CI|CrI|confidence (?:interval|limits)|credible interval)s?"
    rf"(?:\s?[\[(]CI[\])])?[\s,:=]{{0,3}}(?P<open>[\[(])?(?P<low>{_NUMBER})%?\s?(?:to|-|–|,|;)\s?"
    rf"(?P<high>{_NUMBER})%?(?(open)[\])])",
    re.I,
)
_RATIO = re.compile(r"\b(?:a?[ORH]R|IRR)s?\b|(?i:\bratios?\b|relative (?:risk|rate|hazard))")
_SPREAD = re.compile(rf"\s?(?:±|\+/-)\s?{_NUMBER}")
_PRIMARY = re.compile(
    r"\bprimary[ -](?:\w+ )?(?:outcome|end[ -]?point)(?: measure)?\b(?! (?:was|of|is)\b)", re.I
)
_PRIMARY_DEFINED = re.compile(
    r"\bprimary (?:\w+ )?(?:outcome|end[ -]?point)(?: measure)?(?: was| is|:) (.{3,200}?)(?:[.;]\s|$)", re.I
)
_COMPOSITE = re.compile(r"\b(?:composite|combined|or|and)\b")
_SAME = 0.7
_TYPOGRAPHY = str.maketrans("·−‐‑", ".---")
_ALPHA = 0.05


def glossary(text: str, statement: str) -> dict[str, str]:
    """The text's abbreviations that the statement uses, in either form."""
    wanted = set(nlp.stems(statement))
    return {
        short: long
        for short, long in nlp.abbreviations(text).items()
        if _uses(statement, short) or 2 * len(wanted.intersection(nlp.stems(long))) >= len(nlp.stems(long))
    }


def names_primary_outcome(text: str, topic: str) -> bool:
    """Whether the text defines its primary outcome as this topic, and not as a composite that includes it."""
    definitions = (match[1] for match in _PRIMARY_DEFINED.finditer(text))
    return any(coverage(topic, each) >= _SAME and not _COMPOSITE.search(each) for each in definitions)


def name_primary_outcome(sentence: str, topic: str) -> str:
    return _PRIMARY.sub(lambda match: f"{match.group()} ({topic})", sentence, count=1)


def reword(sentence: str, terms: dict[str, str]) -> str:
    """Give both forms of each abbreviation once, and put tests of significance into words."""
    text = " ".join(sentence.translate(_TYPOGRAPHY).split())
    for short, long in terms.items():
        at = text.lower().find(long.lower())
        if at < 0 and (use := _uses(text, short)):
            text = f"{text[: use.start()]}{long} ({short}){text[use.end() :]}"
        elif at >= 0 and not _uses(text, short):
            text = f"{text[: at + len(long)]} ({short}){text[at + len(long) :]}"
    text = _INTERVAL.sub(_interval_in_words, _P_VALUE.sub(_p_in_words, _SPREAD.sub("", text)))
    return re.sub(rf"((?:not )?{SIGNIFICANT})[;,] \1", r"\1", text)


def _uses(text: str, short: str) -> re.Match[str] | None:
    return re.search(rf"\b{re.escape(short)}s?\b", text)


def _p_in_words(match: re.Match[str]) -> str:
    value, sign = float(match["value"].replace(",", ".").replace(" ", "")), match["sign"] or "="
    if match["power"]:
        return SIGNIFICANT
    below = value <= _ALPHA if sign[0] in "<≤" else value < _ALPHA and sign[0] == "="
    return SIGNIFICANT if below else NOT_SIGNIFICANT


def _interval_in_words(match: re.Match[str]) -> str:
    low, high = sorted((float(match["low"]), float(match["high"])))
    if low > 0 and not _RATIO.search(match.string, 0, match.start()):
        return ""  # It may be the interval of a rate or of a mean, which tests nothing.
    return NOT_SIGNIFICANT if low <= (1 if low > 0 else 0) <= high else SIGNIFICANT
