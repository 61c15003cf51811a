"""Find a proposed quote in its source."""

import re
from collections.abc import Iterator
from functools import lru_cache

from deepcritical.errors import DeepCriticalError
from deepcritical.models import Paper, Span
from deepcritical.reasoning.grounding.sections import section_at

_TYPOGRAPHY = str.maketrans("‘’‚′“”„″‐‑", "''''\"\"\"\"--")
_VISIBLE = re.compile(r"[^\s\u00ad\u200b\ufeff]+")
_WORD = re.compile(r"\w+")
_INSIDE_A_TOKEN = re.compile(r"(?<=\w)\w|(?<=\d)[.·,]\d|(?<=\d[.·,])\d|(?<=[\s(=][-−])\d")
_FEWEST_WORDS = 3
_FEWEST_CHARACTERS = 15


class Ungrounded(DeepCriticalError):
    """A reading's quote cannot stand as a finding of its paper. The message says why."""


def find_quote(paper: Paper, quote: str) -> Span:
    """The first place where the paper reports this as its own result, in the source's own characters."""
    if len(_WORD.findall(quote)) < _FEWEST_WORDS or len(quote.strip()) < _FEWEST_CHARACTERS:
        raise Ungrounded("The quote is too short to show a finding.")
    spans = list(occurrences(paper, quote))
    if not spans:
        raise Ungrounded("The quote is not in the source.")
    for span in spans:
        if section_at(paper, span.end - 1).holds_findings:
            return span
    raise Ungrounded(f"The quote is no finding: it stands in {spans[0].place}.")


def occurrences(paper: Paper, quote: str) -> Iterator[Span]:
    """Each place that differs from the quote in white space and typographic quotes at most.

    A quote that starts or ends inside a word or a number is not there: "12" is not in "112".
    """
    text = paper.text
    source, offsets = _without_spaces(text)
    wanted = "".join(_VISIBLE.findall(quote)).translate(_TYPOGRAPHY)
    at = source.find(wanted) if wanted else -1
    while at >= 0:
        start, end = offsets[at], offsets[at + len(wanted) - 1] + 1
        if not _INSIDE_A_TOKEN.match(text, start) and not _INSIDE_A_TOKEN.match(text, end):
            yield paper.span(start, end, section_at(paper, end - 1).place)
        at = source.find(wanted, at + len(wanted))


@lru_cache(maxsize=2)
def _without_spaces(text: str) -> tuple[str, list[int]]:
    runs = list(_VISIBLE.finditer(text))
    offsets = [offset for run in runs for offset in range(*run.span())]
    return "".join(run.group() for run in runs).translate(_TYPOGRAPHY), offsets
