"""Where two pieces of JSON, or two texts, differ."""

import math
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

_FACT = re.compile(
    r"“[^”]*”|[−-]?\d+(?:[.,]\d+)*|\b(?:supported|refuted|inconclusive|not|neither|very low|low|moderate|high"
    r"|lower|higher|for(?= \|)|against|partial)\b",
    re.I,
)
_SHOWN = 90


def differences(found: Any, expected: Any, path: str = "") -> Iterator[str]:
    """Each as "path is x, but should be y". Floats may differ as they do between machines."""
    if isinstance(found, dict) and isinstance(expected, dict):
        for key in [*expected, *(key for key in found if key not in expected)]:
            yield from differences(found.get(key), expected.get(key), f"{path}.{key}".lstrip("."))
    elif isinstance(found, list) and isinstance(expected, list):
        if len(found) != len(expected):
            yield f"{path} has {len(found)} items, but should have {len(expected)}"
            return
        for index, pair in enumerate(zip(found, expected, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif found != expected and not _close(found, expected):
        yield f"{path} is {contrast(found, expected)}".strip()


def contrast(found: Any, expected: Any) -> str:
    """Long texts are shown from just before the place where they part."""
    if isinstance(found, str) and isinstance(expected, str):
        same = next((at for at, (a, b) in enumerate(zip(found, expected, strict=False)) if a != b), 0)
        if (start := same - _SHOWN // 3) > 0:
            found, expected = f"…{found[start:]}", f"…{expected[start:]}"
    return f"{_short(found)}, but should be {_short(expected)}"


def altered_lines(found: str, expected: str) -> Iterator[tuple[int, str]]:
    """Lines in which a quote, number or verdict was changed. Rewording and added notes are let be."""
    ours, theirs = expected.splitlines(), found.splitlines()
    for change, start, end, their_start, their_end in SequenceMatcher(
        None, ours, theirs, False
    ).get_opcodes():
        if change not in ("replace", "delete"):
            continue
        replacements = theirs[their_start:their_end]
        facts = iter(_FACT.findall("\n".join(replacements).lower()))
        for line in ours[start:end]:
            if not all(fact in facts for fact in _FACT.findall(line.lower())):
                nearest = max(replacements, key=lambda other: _likeness(line, other), default="")
                number = their_start + 1 + (replacements.index(nearest) if replacements else 0)
                yield number, f"reads {contrast(nearest, line)}" if nearest else f"has lost {_short(line)}"
                break


def _likeness(line: str, other: str) -> int:
    return len(set(line.split()) & set(other.split()))


def _close(found: Any, expected: Any) -> bool:
    if not all(isinstance(value, int | float) for value in (found, expected)):
        return False
    return math.isclose(found, expected, rel_tol=1e-6, abs_tol=1e-9) or (
        math.isnan(found) and math.isnan(expected)
    )


def _short(value: Any) -> str:
    text = "missing" if value is None else str(value)
    text = text if len(text) <= _SHOWN else f"{text[:_SHOWN]}…"
    return f'"{text}"' if isinstance(value, str) else text
