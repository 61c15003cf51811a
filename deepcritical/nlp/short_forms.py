"""Find the abbreviations that a text defines."""

import re

_DEFINED = re.compile(r"[(\[]([A-Za-z][\w-]{1,9})(?=[)\],;]| group\))")


def abbreviations(text: str) -> dict[str, str]:
    """Each short form that the text defines as "long form (LF)", with its long form."""
    found: dict[str, str] = {}
    for match in _DEFINED.finditer(text):
        short = match[1]
        before = re.split(r"[.;:()]\s", text[max(0, match.start() - 120) : match.start()])[-1]
        words = " ".join(before.split()[-min(len(short) + 5, 2 * len(short)) :])
        if not short.islower() and (long := _long_form(short, words)):
            found.setdefault(short.removesuffix("s"), long)
    return found


def _long_form(short: str, words: str) -> str:
    """Schwartz and Hearst (2003): match the letters from the right, the first at the start of a word."""
    letters = [letter for letter in short.lower() if letter.isalnum()]
    lowered, index = words.lower(), len(words)
    for remaining, letter in reversed(list(enumerate(letters))):
        index = lowered.rfind(letter, 0, index)
        while remaining == 0 and index > 0 and lowered[index - 1].isalnum():
            index = lowered.rfind(letter, 0, index)
        if index < 0:
            return ""
    return words[index:] if len(words) - index > len(short) + 2 else ""
