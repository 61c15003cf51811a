"""Fuse what is known of a gene into one dataset, with a score that explains itself. Pure functions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from deepcritical.models import FusedDataset, GOAnnotation, Paper, PubMedPaper

# The groups are the GO Consortium's. It gives them no numbers: the weights are this project's convention.
_GROUPS = {
    "EXP IDA IPI IMP IGI IEP": 1.0,
    "HTP HDA HMP HGI HEP": 0.8,
    "IBA IBD IKR IRD TAS IC": 0.6,
    "ISS ISO ISA ISM IGC RCA": 0.5,
    "NAS IEA": 0.3,
}
EVIDENCE_WEIGHTS = {code: weight for codes, weight in _GROUPS.items() for code in codes.split()}
_ENOUGH_TERMS = 10
_ENOUGH_PAPERS = 10


def fuse(
    gene_id: str,
    *,
    symbol: str = "",
    protein: str = "",
    function: str = "",
    annotations: Iterable[GOAnnotation] = (),
    expression: Mapping[str, Any] | None = None,
    papers: Sequence[Paper] = (),
    sources_used: Sequence[str] = (),
    failed: Mapping[str, str] | None = None,
    notes: Sequence[str] = (),
) -> FusedDataset:
    """One annotation for each term and polarity, under its best evidence, the best supported first."""
    dataset = FusedDataset(
        gene_id=gene_id,
        symbol=symbol or gene_id,
        protein=protein,
        function=function,
        annotations=_merged(annotations),
        expression_data=dict(expression or {}),
        sources_used=list(sources_used),
        fusion_metadata={"failed": dict(failed or {}), "notes": list(notes)},
    )
    return with_papers(dataset, papers)


def with_papers(dataset: FusedDataset, papers: Sequence[Paper]) -> FusedDataset:
    """A copy with these papers added, and scored again. Retracted and withdrawn papers are left out."""
    publications = {one.pmid or one.doi or one.title: one for one in dataset.publications}
    sources = list(dataset.sources_used)
    for paper in papers:
        key = paper.pmid or paper.doi or paper.title
        if paper.integrity.struck:
            publications.pop(key, None)
        else:
            publications.setdefault(key, PubMedPaper.from_paper(paper))
            sources.append(paper.source)
    changes = {"publications": list(publications.values()), "sources_used": list(dict.fromkeys(sources))}
    return _scored(dataset.model_copy(update=changes))


def _weight(annotation: GOAnnotation) -> float:
    return EVIDENCE_WEIGHTS.get(annotation.evidence_code, min(EVIDENCE_WEIGHTS.values()))


def _merged(annotations: Iterable[GOAnnotation]) -> list[GOAnnotation]:
    groups = defaultdict(list)
    for annotation in annotations:
        # ND records that a curator looked and found no data.
        if annotation.evidence_code != "ND":
            groups[annotation.go_id, annotation.negated].append(annotation)
    merged = []
    for group in groups.values():
        best = max(group, key=_weight)
        references = sorted({reference for one in group for reference in one.references})
        merged.append(best.model_copy(update={"confidence_score": _weight(best), "references": references}))
    return sorted(merged, key=lambda one: (one.negated, -_weight(one), -len(one.references), one.go_id))


def _scored(dataset: FusedDataset) -> FusedDataset:
    tissues, papers = len(dataset.expression_data.get("tissues", {})), len(dataset.publications)
    parts = {
        "Identity": (0.1, float(bool(dataset.protein)), dataset.protein or "the protein is not named"),
        "Annotations": (0.5, *_annotation_share(dataset.annotations)),
        "Expression": (0.2, float(bool(tissues)), f"tissues measured: {tissues}"),
        "Literature": (
            0.2,
            min(papers / _ENOUGH_PAPERS, 1),
            f"papers: {papers}, where {_ENOUGH_PAPERS} earn full marks",
        ),
    }
    points = {name: round(most * share, 2) for name, (most, share, _) in parts.items()}
    metadata = dataset.fusion_metadata
    explanation = [
        "The score, from 0 to 1, says how well the gene is documented here, not whether a claim is true.",
        *(f"{name}: {points[name]:.2f} of {most:.2f} ({why})." for name, (most, _, why) in parts.items()),
        *metadata.get("notes", []),
        *(
            f"{name} failed, so the score may be too low. {why}"
            for name, why in metadata.get("failed", {}).items()
        ),
    ]
    metadata = metadata | {"explanation": explanation, "points": points}
    score = round(sum(points.values()), 2)
    return dataset.model_copy(update={"quality_score": score, "fusion_metadata": metadata})


def _annotation_share(annotations: list[GOAnnotation]) -> tuple[float, str]:
    """A NOT annotation earns nothing, and takes away a term that is asserted on no better evidence."""
    denied = {one.go_id: _weight(one) for one in annotations if one.negated}
    weights = [
        _weight(one) for one in annotations if not one.negated and _weight(one) > denied.get(one.go_id, 0)
    ]
    mean = fmean(weights) if weights else 0
    why = f"GO terms: {len(weights)}, where {_ENOUGH_TERMS} earn full marks"
    why += f", times a mean evidence weight of {mean:.2f}"
    if denied:
        why += f"; terms marked NOT, which earn nothing: {len(denied)}"
    return mean * min(len(weights) / _ENOUGH_TERMS, 1), why
