"""Authors' names, from the many ways that exports write them to "Family, Given"."""

import re

_INITIALS = re.compile(r"(?:[^\W\d_]\.?[- ]?){1,5}")
_SUFFIX = re.compile(r"(?:Jr|Sr|II|III|IV|2nd|3rd)\.?")
_GROUP = re.compile(
    r"\b(group|consortium|investigators|committee|collaborat\w+|organi[sz]ation|society|association|team|"
    r"network|institutes?|council|university|cent(er|re)s?|trialists|study|department|agency|force)\b",
    re.IGNORECASE,
)
_PARTICLES = set(re.findall(r"\w+", "van von der den de del della di da dos du la le ten ter al el bin"))
_NOBODY = re.compile(
    r"et\.? al\.?|others|\[?anonymous\]?|\[?no authors?( name)?( listed| available)?\]?|\.*", re.I
)


def split_authors(values: list[str]) -> list[str]:
    """Several values are a name each. A single one may hold the whole list."""
    names = _split(values[0]) if len(values) == 1 else values
    tidy = (" ".join(re.sub(r"\(\d+\)", "", name).split()).strip(",; ") for name in names)
    return [_family_first(name) for name in tidy if not _NOBODY.fullmatch(name)]


def one_each(names: list[str]) -> list[str]:
    """Mark names that a format has parted already, so that a lone "Vega Ruiz, Ana Luz" stays one person."""
    return [";".join(names) + ";"]


def _is_initials(text: str) -> bool:
    return text.isupper() and bool(_INITIALS.fullmatch(text)) and (len(text) <= 3 or "." in text)


def _split(text: str) -> list[str]:
    if text.startswith("{") and text.count("{") == 1 and text.endswith("}"):
        return [text]
    if re.search(r"[;|\n]", text):
        return re.split(r"[;|\n]", text)
    if _GROUP.search(text) and "," not in text:
        return [text]
    return [name for part in re.split(r",? (?:and|&) ", text) for name in _split_commas(part)]


def _split_commas(text: str) -> list[str]:
    parts = [part.strip() for part in text.split(",") if part.strip() and not _SUFFIX.fullmatch(part.strip())]
    if len(parts) < 2:
        return parts
    if all(_is_initials(part.split()[-1].rstrip(".")) and not _is_initials(part) for part in parts[:2]):
        return parts  # Lim SM, Lau Y
    if len(parts) == 2 and not all(" " in part and not _ends_in_initial(part) for part in parts):
        return [text]
    if len(parts) % 2 == 0 and (all(map(_is_initials, parts[1::2])) or not any(" " in p for p in parts[::2])):
        return [f"{family}, {given}" for family, given in zip(parts[::2], parts[1::2], strict=True)]
    return [text] if len(parts) == 2 and parts[0].split()[0].lower() in _PARTICLES else parts


def _ends_in_initial(text: str) -> bool:
    return _is_initials(text.split()[-1])


def _family_first(name: str) -> str:
    if name.startswith("{") or _GROUP.search(name):  # Braces mark a name that must stay whole.
        return name.strip("{}")
    words = [word for word in name.split() if not _SUFFIX.fullmatch(word)]
    if "," in name or len(words) < 2:
        return name
    cut = len(words)
    while cut > 1 and (_is_initials(words[cut - 1]) or _is_initials(words[cut - 1].rstrip("."))):
        cut -= 1
    if cut < len(words) and not (_is_initials(words[0]) and "." in words[0]):
        given = " ".join(words[cut:])
        given = given.rstrip(".") if re.fullmatch(r"\w{2,}\.", given) else given  # the list's own full stop
        return f"{' '.join(words[:cut])}, {given}"
    cut = len(words) - 1
    while cut > 1 and words[cut - 1].lower() in _PARTICLES:
        cut -= 1
    return f"{' '.join(words[cut:])}, {' '.join(words[:cut])}"
