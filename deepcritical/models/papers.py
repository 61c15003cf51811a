"""Papers, the studies they report, and passages retrieved from them."""

import re
from datetime import date as Date
from typing import Any, Literal

from pydantic import Field

from deepcritical.models.base import Record, digest
from deepcritical.models.vocabulary import Design, Measure, NumberName, Species

IntegrityStatus = Literal["unchecked", "clear", "concern", "retracted", "withdrawn"]


class Integrity(Record):
    """What is known of retractions. Unchecked is not clean."""

    status: IntegrityStatus = "unchecked"
    checked_on: Date | None = None
    checked_with: list[str] = Field(default_factory=list)
    notice: str = ""

    @property
    def struck(self) -> bool:
        return self.status in ("retracted", "withdrawn")


class Comparison(Record):
    """What a study compared, in its own words."""

    population: str = ""
    intervention: str = ""
    comparator: str = ""
    outcome: str = ""
    time_point: str = ""


class Span(Record):
    """A stretch of a stored source, found there character for character."""

    source: str
    """`Paper.text_hash` of the text that the offsets point into."""
    start: int
    end: int
    text: str
    place: str = ""
    """The section or table cell, for people."""


class Number(Record):
    value: float
    span: Span


class SheetRow(Comparison):
    """Results that arrive as data: a row of an extraction sheet, or an outcome posted in a registry."""

    design: Design = "unknown"
    species: Species = "human"
    measure: Measure | None = None
    quote: Span
    numbers: dict[NumberName, Number] = Field(default_factory=dict)


class Paper(Record):
    """One retrieved record. References are made from these, never by a model."""

    id: str
    """The file's own id where it has one, else such as `pmid:123`, `doi:10.1/x` or a hash of the text."""
    source: str = "library"
    title: str = ""
    authors: list[str] = Field(default_factory=list)
    """Each as "Family, Given", or a group's name."""
    year: int | None = None
    journal: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    doi: str = ""
    """Bare and lower case."""
    pmid: str = ""
    pmcid: str = ""
    arxiv_id: str = ""
    url: str = ""
    abstract: str = ""
    body: str = ""
    """Full text, where there is any: paragraphs, `#` headings and pipe tables, one row a line."""
    keywords: list[str] = Field(default_factory=list)
    publication_types: list[str] = Field(default_factory=list)
    preprint: bool = False
    open_access: bool = False
    registry_ids: list[str] = Field(default_factory=list)
    linked_ids: list[str] = Field(default_factory=list)
    """Other reports of the same study, as `doi:...` or `pmid:...`."""
    merged_ids: list[str] = Field(default_factory=list)
    """The ids of all the duplicates that were merged into this record."""
    integrity: Integrity = Field(default_factory=Integrity)
    rows: list[SheetRow] = Field(default_factory=list)
    note: str = ""
    """A credit or caution that a report must pass on."""

    @property
    def text(self) -> str:
        """The one text that quotes point into."""
        return "\n\n".join(part for part in (self.title, self.abstract, self.body) if part)

    @property
    def text_hash(self) -> str:
        return digest(self.text)

    @property
    def label(self) -> str:
        """A short name for tables and plots, such as "Wang 2020"."""
        if self.authors:
            return f"{self.authors[0].split(',')[0]} {self.year or ''}".strip()
        # PubMed puts a translated title in brackets.
        name = re.sub(r"^\[(.+)\]\.?$", r"\1", self.title) or self.id
        return name if len(name) <= 40 else name[:40].rsplit(" ", 1)[0][:39].rstrip(" ,:;") + "…"

    @property
    def link(self) -> str:
        """A web address that is safe to put in a link, or an empty string."""
        if self.doi:
            return f"https://doi.org/{self.doi}"
        if self.pmid:
            return f"https://pubmed.ncbi.nlm.nih.gov/{self.pmid}/"
        return self.url if self.url.startswith(("https://", "http://")) else ""

    @property
    def citation(self) -> "Citation":
        date = str(self.year) if self.year else None
        return Citation(title=self.title, url=self.link, date=date, authors=self.authors)

    def span(self, start: int, end: int, place: str = "") -> Span:
        return Span(source=self.text_hash, start=start, end=end, text=self.text[start:end], place=place)


class Study(Record):
    """The papers that report one study. It counts once."""

    id: str
    paper_ids: list[str]


class Citation(Record):
    title: str
    url: str
    date: str | None = None
    authors: list[str] = Field(default_factory=list)


class Evidence(Record):
    """A retrieved passage. `metadata` holds `paper_id`, `section`, `start` and `end`."""

    citation: Citation
    content: str
    relevance_score: float = Field(ge=0.0, le=1.0)
    metadata: dict[str, Any] = Field(default_factory=dict)

    @property
    def paper_id(self) -> str:
        return str(self.metadata["paper_id"])
