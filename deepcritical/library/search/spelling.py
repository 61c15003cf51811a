"""Find the slips of spelling in a question, with a library's titles for a dictionary."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from rapidfuzz.distance import OSA

# Shorter words, and names with capitals or digits inside them, have too many near neighbours.
_WORD = re.compile(r"\b[A-Za-z][a-z]{5,}\b")
# Real words that differ by one letter, such as prebiotic and probiotic, mostly do so near the start.
_SAME_START = 3


def corrections(text: str, is_known: Callable[[str], bool], titles: Iterable[str]) -> dict[str, str]:
    """For each unknown word, the commonest word of the titles that is one slip away, if there is one."""
    unknown = [word for word in dict.fromkeys(_WORD.findall(text)) if not is_known(word)]
    if not unknown:
        return {}
    words = Counter(_WORD.findall(" ".join(titles).lower())).most_common()
    found = {}
    for word in unknown:
        typed = word.lower()
        near = (w for w, _ in words if w.startswith(typed[:_SAME_START]) and OSA.distance(typed, w) == 1)
        if meant := next(near, None):
            found[word] = word[0] + meant[1:]
    return found
