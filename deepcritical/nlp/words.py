"""Reduce text to the stems of its content words."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about after all also am among an and any are as at be because been before being between both but
        by can could did do does during each for from had has have having he her here his how however i if in
        into is it its may might must no nor not of on onto or our s shall she should so some such than that
        the their them then there these they this those through thus to upon us versus via vs was we were what
        when where whether which while who whom whose why will with within would you your""",
    )
)
# Each rule maps both spellings to one form, which need not be a word.
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"ae(?=\w\w)", "e"),
        (r"^oe|(?<=rrh)oe|(?<=pn)oe|(?<=^[fc])oe(?=[tl])", "e"),
        (r"(?<=\w{3})our(?=s?$|al|ed|ing|abl|ite|hood|igen)", "or"),
        (r"(?<=\w{3})([iy])z(?=e|ing|ation)", r"\1s"),
        (r"(?<=\w\w[tb])re(?=s?$)", "er"),
        (r"sulph", "sulf"),
        (r"leuco", "leuko"),
        (r"^ageing$", "aging"),
        (r"gramme(?=s?$)", "gram"),
    ]
]
_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()  # A PyStemmer object keeps state between calls.


def stems(text: str) -> list[str]:
    """Lower-cased stems of the content words, in order. British and American spellings agree."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return [_stem(word) for word in _WORD.findall(text.lower()) if word not in _STOP_WORDS]


@lru_cache(maxsize=200_000)
def _stem(word: str) -> str:
    for pattern, replacement in _SPELLINGS:
        word = pattern.sub(replacement, word)
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))
