"""The gene dossier."""

from typing import Any, Self

from pydantic import Field

from deepcritical.models.base import Record
from deepcritical.models.papers import Paper


class GOAnnotation(Record):
    gene_id: str
    go_id: str
    go_term: str
    evidence_code: str
    aspect: str
    source: str = "GO"
    confidence_score: float | None = None
    qualifier: str = ""
    negated: bool = False
    """The annotation says that the gene does NOT do this."""
    references: list[str] = Field(default_factory=list)
    """Where the evidence is published, such as `PMID:123`."""


class PubMedPaper(Record):
    pmid: str
    title: str
    abstract: str | None = None
    authors: list[str] = Field(default_factory=list)
    journal: str | None = None
    publication_date: str | None = None
    doi: str | None = None
    keywords: list[str] = Field(default_factory=list)
    relevance_score: float | None = None

    @classmethod
    def from_paper(cls, paper: Paper, relevance_score: float | None = None) -> Self:
        return cls(
            pmid=paper.pmid,
            title=paper.title,
            abstract=paper.abstract or None,
            authors=paper.authors,
            journal=paper.journal or None,
            publication_date=paper.citation.date,
            doi=paper.doi or None,
            keywords=paper.keywords,
            relevance_score=relevance_score,
        )


class FusedDataset(Record):
    gene_id: str
    symbol: str = ""
    protein: str = ""
    function: str = ""
    annotations: list[GOAnnotation] = Field(default_factory=list)
    publications: list[PubMedPaper] = Field(default_factory=list)
    expression_data: dict[str, Any] = Field(default_factory=dict)
    """`unit`, `dataset`, and `tissues`, which maps each tissue to its median."""
    quality_score: float = 0.0
    sources_used: list[str] = Field(default_factory=list)
    fusion_metadata: dict[str, Any] = Field(default_factory=dict)
    """`explanation`: the score's reasons as sentences, which include `notes` and `failed` (each failed
    source's error). `points`: what each part of the score earned."""
