"""Formats with a tag on each line: RIS, MEDLINE, Web of Science, EndNote, RefWorks and Cochrane."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from deepcritical.library.formats.fields import Contents
from deepcritical.library.formats.names import one_each

Tags = dict[str, list[str]]


@dataclass(frozen=True)
class Dialect:
    line: re.Pattern[str]
    """Captures the tag and its value."""
    opening: re.Pattern[str]
    """The line that starts a record."""
    fields: dict[str, str]
    """For each of our fields, its tags in order of preference."""
    lists: tuple[str, ...] = ()
    """Tags for which each further line is a further value."""


def _lines(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


RIS = Dialect(
    _lines(r"^ ?([A-Z][A-Z0-9])\s{1,2}[-–](?:\s|$)(.*)"),
    _lines(r"^ ?TY {1,2}- ?\w"),
    {
        "id": "ID AN",
        "title": "TI T1 CT BT ST",
        "abstract": "AB N2",
        "authors": "AU A1",
        "year": "PY Y1 DA",
        "journal": "JF T2 JO JA J2 J1",
        "volume": "VL",
        "issue": "IS",
        "first_page": "SP C7",
        "last_page": "EP",
        "doi": "DO DI",
        "pmid": "PM",
        "pmcid": "C2",
        "url": "UR L2 L3 LK",
        "keywords": "KW",
        "types": "M3 PT",
        "notes": "N1",
    },
    ("KW", "UR", "AU", "N1"),
)
MEDLINE = Dialect(
    _lines(r"^(?=[A-Z ]{4}[-–])([A-Z]{2,4}) *[-–] ?(.*)"),
    _lines(r"(?:\A|^\n)(?:PMID-|PMC -)|^PMID- \d+\nOWN"),
    {
        "pmid": "PMID",
        "pmcid": "PMC",
        "title": "TI BTI TT",
        "abstract": "AB",
        "authors": "FAU AU CN",
        "year": "DP",
        "journal": "JT TA BTI",
        "volume": "VI",
        "issue": "IP",
        "pages": "PG",
        "doi": "AID LID",
        "keywords": "MH OT",
        "types": "PT",
        "registry": "SI",
    },
)
WEB_OF_SCIENCE = Dialect(
    _lines(r"^([A-Z][A-Z0-9])(?: |$)(.*)"),
    _lines(r"^PT [A-Z]\b.{0,20}\n[A-Z][A-Z0-9] "),
    {
        "id": "UT",
        "title": "TI",
        "abstract": "AB",
        "authors": "AF AU CA",
        "year": "PY EA",
        "journal": "SO",
        "volume": "VL",
        "issue": "IS",
        "first_page": "BP AR",
        "last_page": "EP",
        "doi": "DI",
        "pmid": "PM",
        "keywords": "DE ID",
        "types": "DT",
    },
    ("AU", "AF"),
)
ENDNOTE = Dialect(
    _lines(r"^%(\S) (.*)"),
    _lines(r"^%0 \w"),
    {
        "id": "F M",
        "title": "T",
        "abstract": "X",
        "authors": "A",
        "year": "D 8",
        "journal": "J B",
        "volume": "V",
        "issue": "N",
        "pages": "P",
        "doi": "R",
        "url": "U",
        "keywords": "K",
        "types": "9",
    },
    ("K",),
)
REFWORKS = Dialect(
    WEB_OF_SCIENCE.line,
    _lines(r"^RT [A-Z][\w ,/]+\n[A-Z][A-Z0-9] "),
    RIS.fields | {"year": "YR FD", "volume": "VO", "last_page": "OP", "url": "UL LK", "keywords": "K1"},
)
COCHRANE = Dialect(
    _lines(r"^([A-Z]{2,3}|Record)(?:: ?| #)(.*)"),
    _lines(r"^Record #\d+ of \d+"),
    RIS.fields | {"year": "YR", "journal": "SO", "issue": "NO", "pages": "PG", "doi": "DOI", "url": "US"},
)
_DIALECTS = (RIS, MEDLINE, WEB_OF_SCIENCE, ENDNOTE, REFWORKS, COCHRANE)
_OPENERS = {"TY", "0", "Record"}
_ADDED_UP = ("url", "doi", "keywords", "types")


def recognise(head: str) -> Dialect | None:
    return next((dialect for dialect in _DIALECTS if dialect.opening.search(head.lstrip())), None)


def read_tagged(text: str, name: str, dialect: Dialect) -> Contents:
    contents, closed = Contents(), True
    for line_number, tags in _records(text, dialect):
        closed = "ER" in tags or dialect not in (RIS, WEB_OF_SCIENCE)
        contents.add(_fields(tags, dialect), f"{name}, the record at line {line_number}")
    if not closed:
        contents.problems.append(
            f"{name} ends inside a record, so it may be cut short. That record was kept."
        )
    return contents


def _records(text: str, dialect: Dialect) -> Iterator[tuple[int, Tags]]:
    """A record ends at its end mark, or where the next one plainly starts."""
    tags: Tags = defaultdict(list)
    start, after_gap = 0, False
    for number, tag, lines in _entries(text, dialect):
        if tags and ("ER" in tags or _opens(tag, tags, dialect, after_gap)):
            yield from _unless_stray(start, tags)
            tags = defaultdict(list)
        start = start if tags else number
        tags[tag] += lines if tag in dialect.lists else [" ".join(lines).strip()]
        after_gap = len(lines) > 1 and not lines[-1]
    yield from _unless_stray(start, tags)


def _entries(text: str, dialect: Dialect) -> Iterator[tuple[int, str, list[str]]]:
    """Each tag with its line number, and the lines that run on from it."""
    entry: tuple[int, str, list[str]] = (0, "", [])
    for number, line in enumerate(text.replace("\u00a0", " ").split("\n"), start=1):
        if found := dialect.line.match(line):
            if entry[1]:
                yield entry
            entry = (number, found[1], [found[2].strip()])
        else:
            entry[2].append(line.strip())
    yield entry


def _opens(tag: str, tags: Tags, dialect: Dialect, after_gap: bool) -> bool:
    if dialect is MEDLINE:
        return tag in ("PMID", "PMC") and (after_gap or tag in tags)
    return tag in _OPENERS or (dialect, tag) in ((WEB_OF_SCIENCE, "PT"), (REFWORKS, "RT"))


def _unless_stray(start: int, tags: Tags) -> Iterator[tuple[int, Tags]]:
    """Exports put a tag or two of their own before, between and after the records."""
    if len(tags) > 2 or tags.keys() & {"TY", "PT", "RT", "PMID", "TI", "T1", "0"}:
        yield start, tags


def _fields(tags: Tags, dialect: Dialect) -> Tags:
    fields: Tags = {}
    for name, preferred in dialect.fields.items():
        present = [values for tag in preferred.split() if any(values := tags.get(tag, []))]
        chosen = present if name in (*_ADDED_UP, "year") else present[:1]
        fields[name] = [value for values in chosen for value in values if value]
    fields["authors"] = one_each(fields["authors"])
    fields["notes"] = ["\n".join(fields.get("notes", []))]
    if dialect is MEDLINE:
        cited = " ".join(tags.get("UIN", []) + tags.get("UOF", []))
        fields["linked"] = [f"pmid:{pmid}" for pmid in re.findall(r"PMID: (\d+)", cited)]
    elif re.search(r"\b(NLM|PubMed|MEDLINE)\b", " ".join(tags.get("DP", []) + tags.get("DB", [])), re.I):
        fields["pmid"] = fields.get("pmid") or tags.get("AN", [])
    return fields
