"""What reading any service's records needs: identifiers, markup, flags and pages."""

import html
import html.entities
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Self, TypeVar

from deepcritical.models import Integrity, Paper, now
from deepcritical.models.papers import IntegrityStatus
from deepcritical.sources.client import GARBLED

T = TypeVar("T")

RETRACTION_NOTICE = "Retraction Notice"
ERRATUM = "Published Erratum"
CONCERN_NOTICE = "Expression of Concern"

_SEVERITY: tuple[IntegrityStatus, ...] = ("unchecked", "clear", "concern", "withdrawn", "retracted")
_NOTICES = {RETRACTION_NOTICE, ERRATUM, CONCERN_NOTICE, "Retraction of Publication"}
_REGISTRY = re.compile(
    r"\b(?:NCT ?\d{8}|ISRCTN ?\d{8}|ACTRN ?\d{14}|ChiCTR-?(?:[A-Z]{2,4}-)?\d{8,10}|DRKS\d{8}|UMIN\d{9}"
    r"|CTRI/\d{4}/\d{2,3}/\d{6}|IRCT\d{8,}N\d+|PACTR\d{15}|KCT\d{7}|TCTR\d{11}|20\d\d-\d{6}-\d\d)\b"
)
_REVIEW = re.compile(r"review|meta-?analys|pooled analys", re.IGNORECASE)
# Only known tags are removed: abstracts print "p < 0.001" and "<a year" raw.
_TAG = re.compile(
    r"</?(?:(?:jats|mml):[\w-]+|i|b|u|a|p|em|strong|sub|sup|sc|scp|br|span|div|ul|ol|li|h\d|italic|bold|title|sec)"
    r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>"""
)
_HEADING = re.compile(r"<(h\d|title|jats:title)>([^<]{1,80}?)[:.\s]*</\1>\s*")
_LAYOUT_TOKEN = re.compile(r"[OC]_(?:LI|TEXTBOX|FIG|TBL|ST_ABS)")
_SYMBOL_TOKEN = re.compile(r"\{([A-Za-z]{2,8}|\+/-)\}|\[(&\w+;)\]")


@dataclass
class Page:
    """One page of a service's results."""

    papers: list[Paper] = field(default_factory=list)
    matched: int | None = None
    warnings: list[str] = field(default_factory=list)
    cursor: str = ""
    """Where the next page starts, if there is one."""

    @classmethod
    def of(
        cls, records: Iterable[T], read: Callable[[T], Paper], matched: int | None = None, cursor: str = ""
    ) -> Self:
        """A record that cannot be read costs only itself."""
        page, unread = cls(matched=matched, cursor=cursor), 0
        for record in records:
            try:
                page.papers.append(read(record))
            except GARBLED:
                unread += 1
        if unread and not page.papers:
            raise ValueError("no record could be read")
        if unread:
            page.warnings.append(f"Records that could not be read: {unread}.")
        return page


def bare_doi(text: str | None) -> str:
    found = re.search(r"10\.\d{4,9}/\S+", text or "")
    return found[0].rstrip(".,;").lower() if found else ""


def year_in(text: object) -> int | None:
    found = re.search(r"\b(?:1[6-9]|20)\d\d", str(text))
    return int(found[0]) if found else None


def family_first(name: str) -> str:
    """Write "Ada van Example" as "van Example, Ada". A group's name stays as it is."""
    words = name.split()
    if "," in name or len(words) < 2 or re.search(r"(?i)\b(group|consortium|collaborat|team|investig)", name):
        return " ".join(words)
    suffix = len(words) > 2 and words[-1].rstrip(".") in ("Jr", "Sr", "II", "III")
    last = len(words) - 1 - suffix
    start = next((index for index in range(1, last) if words[index].islower()), last)
    return f"{' '.join(words[start:])}, {' '.join(words[:start])}"


def plain(markup: str | None) -> str:
    """Text without its HTML, JATS or bioRxiv markup. Each heading starts a line."""
    text = html.unescape(_SYMBOL_TOKEN.sub(_symbol, markup or ""))
    text = _HEADING.sub(r"\n\2: ", " ".join(text.split()))
    text = re.sub(r"<(?:jats:)?sup>(?=[-−+]?\w)(?!(?:st|nd|rd|th)<)", "^", text)
    text = re.sub(r"</(?:jats:)?(?:p|li|div)>|<br ?/?>", " ", text)
    text = _LAYOUT_TOKEN.sub(" ", re.sub(r"[OC]_SCPLOW|[OC]_SCPCAP", "", _TAG.sub("", text)))
    return "\n".join(" ".join(line.split()) for line in text.split("\n") if line.strip())


def _symbol(token: re.Match[str]) -> str:
    entity = token[2] or ("&plusmn;" if token[1] == "+/-" else f"&{token[1]};")
    return html.unescape(entity) if entity[1:] in html.entities.html5 else token[0]


def with_registry_ids(paper: Paper, listed: Iterable[str] = ()) -> Paper:
    """Add the trial that a paper reports. A review names the trials of others, and gets none."""
    if _REVIEW.search(" ".join([paper.title, *paper.publication_types])):
        return paper
    found = _REGISTRY.findall(" ; ".join([*listed, paper.title, paper.abstract]))
    paper.registry_ids = list(dict.fromkeys(number.replace(" ", "") for number in found))
    return paper


def flagged(status: IntegrityStatus, service: str, notice: str) -> Integrity:
    return Integrity(status=status, checked_on=now().date(), checked_with=[service], notice=notice)


def flag_in_title(title: str, service: str) -> Integrity:
    """Publishers mark a paper by a word before its title, sometimes before any index does."""
    found = re.match(r"\[?(retracted|withdrawn)(?: article)?\s*[:\]]", title, re.IGNORECASE)
    if not found:
        return Integrity()
    status: IntegrityStatus = "retracted" if found[1].lower() == "retracted" else "withdrawn"
    return flagged(status, service, f"The title is marked as {status}.")


def gravest(flags: Iterable[Integrity]) -> Integrity:
    """The worst news. Of equals, the first."""
    return max(flags, key=lambda flag: _SEVERITY.index(flag.status), default=Integrity())


def is_notice(paper: Paper) -> bool:
    """A retraction, correction or expression of concern is about a paper, and is not one."""
    return not _NOTICES.isdisjoint(paper.publication_types)


def without_notices(papers: list[Paper]) -> tuple[list[Paper], list[str]]:
    kept = [paper for paper in papers if not is_notice(paper)]
    count = len(papers) - len(kept)
    return kept, [f"Notices of retraction, correction or concern left out: {count}."] if count else []
