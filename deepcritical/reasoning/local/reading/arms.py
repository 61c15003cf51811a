"""Which way a result points, read by rule: its direction word, its numbers, and which arm it speaks of."""

import re

from deepcritical import nlp
from deepcritical.models import Protocol
from deepcritical.reasoning.local.reading import cues

_WORD = re.compile(r"[^\W_]+")
_AMOUNT = r"(?<![\w.])(\d{1,6}(?:\.\d+)?)"
_PAIR = re.compile(rf"{_AMOUNT}[^\d;]{{0,40}}?\b(?:vs\.?|versus|compared (?:with|to))[^\d;]{{0,30}}{_AMOUNT}")
_RANGE = re.compile(r"[(\[][^()\[\]]{0,8}\d(?:\s?[-–,]\s?| to )\d[\d.]*[)\]]|\d+(?:/| of )\d+")
_RATIO = re.compile(r"(?:\ba?[ORH]R\b|\bIRR\b|\bratio\b|relative risk)[^\d]{0,12}(\d+\.\d+)")
_GENERIC = frozenset(
    nlp.stems("group arm treatment therapy patients received mg kg day daily plus alone only")
)


def leanings(protocol: Protocol, sentence: str) -> dict[str, float]:
    """Signs that the outcome was higher (1) or lower (-1) with the exposure. Each may be silent (0)."""
    clause = cues.clause_about(protocol.outcome, sentence)
    subject = _subject(protocol, clause) or _subject(protocol, sentence)
    side = subject or 1
    word = _nearest(protocol.outcome, clause, cues.UP, cues.DOWN)
    merit = _nearest(protocol.outcome, clause, cues.BETTER, cues.WORSE)
    pair, ratio = _PAIR.search(_RANGE.sub("", clause)), _RATIO.search(clause)
    larger = _sign(float(pair[1]) - float(pair[2])) if pair else 0
    return {
        "word": word * side,
        "word_with_arm": word * subject,
        "merit": merit * side,
        "merit_of_outcome": merit * side * cues.desirability(protocol.outcome),
        "pair": larger * side,
        "pair_with_arm": larger * subject,
        "ratio": _sign(float(ratio[1]) - 1) * side if ratio else 0,
        "desirability": cues.desirability(protocol.outcome),
    }


def _subject(protocol: Protocol, text: str) -> int:
    """1 where the text speaks of the exposure against the comparator, -1 for the reverse, else 0."""
    exposure, comparator = set(nlp.stems(protocol.exposure)), set(nlp.stems(protocol.comparator))
    arms = dict.fromkeys(exposure - comparator - _GENERIC, 1) | dict.fromkeys(
        comparator - exposure - _GENERIC, -1
    )
    shared = set(nlp.stems(protocol.outcome))
    mentions = [
        (word.start(), arms[stem])
        for word in _WORD.finditer(text)
        for stem in nlp.stems(word.group())
        if stem in arms and stem not in shared
    ]
    mentions += [(found.start(), 1) for found in cues.TREATED.finditer(text)]
    if not cues.CONTROL.search(protocol.exposure):
        mentions += [(found.start(), -1) for found in cues.CONTROL.finditer(text)]
    if not mentions:
        return 0
    start, arm = min(mentions)
    against = cues.AGAINST.search(text, max(0, start - 40), start)
    return -arm if against and not re.search(r"\d", text[against.end() : start]) else arm


def _nearest(outcome: str, clause: str, positive: re.Pattern[str], negative: re.Pattern[str]) -> int:
    """The sign of the cue nearest the outcome's name. A cue that is part of that name is no cue."""
    name = set(nlp.stems(outcome))
    places = [word.start() for word in _WORD.finditer(clause) if name.intersection(nlp.stems(word.group()))]
    found = [
        (min((abs(cue.start() - place) for place in places), default=cue.start()), sign)
        for pattern, sign in ((positive, 1), (negative, -1))
        for cue in pattern.finditer(clause)
        if cue.group().lower() not in outcome.lower()
    ]
    return min(found)[1] if found else 0


def _sign(value: float) -> int:
    return (value > 0) - (value < 0)
