"""Searches, as asked and as logged."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from deepcritical.models.base import Record, now
from deepcritical.models.papers import Evidence, Paper


class SearchQuery(Record):
    """A query that belongs to no service. Each source writes it in its own syntax."""

    text: str
    """The topic in plain words, without the direction that the hypothesis predicts."""
    concepts: list[list[str]] = Field(default_factory=list)
    """A paper must match every concept. Each concept is a list of synonyms, of which one is enough."""
    limit: int = Field(default=50, ge=1, le=500)


class SearchRecord(Record):
    """One line of the search appendix."""

    source: str
    query: str
    """Exactly as sent."""
    status: Literal["ok", "failed"] = "ok"
    matched: int | None = None
    """How many records the source says it has, where it says."""
    retrieved: int = 0
    error: str = ""
    offline: bool = False
    """It failed because no connection could be made."""
    warnings: list[str] = Field(default_factory=list)
    searched_at: datetime = Field(default_factory=now)


class SearchResult(Record):
    record: SearchRecord
    papers: list[Paper] = Field(default_factory=list)


class PaperBatch(Record):
    """Papers after a look-up, with what could not be looked up."""

    papers: list[Paper]
    warnings: list[str] = Field(default_factory=list)


class Spelling(Record):
    """Words as they were typed, and as they were probably meant."""

    corrections: dict[str, str]


class Ranking(Record):
    """The best passage of each paper, best first."""

    evidence: list[Evidence]
