"""The public, labelled sets for reading, as hypotheses and papers; and what their benchmarks share."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from deepcritical import nlp
from deepcritical.models import Hypothesis, Paper, Protocol
from deepcritical.reasoning.local.framing import frame
from deepcritical.settings import Settings

_STANCES = {"SUPPORT": "supports", "CONTRADICT": "contradicts"}
_DIRECTIONS = {
    "significantly increased": "increase",
    "no significant difference": "no_difference",
    "significantly decreased": "decrease",
}


@dataclass(frozen=True)
class Example:
    hypothesis: Hypothesis
    paper: Paper
    label: str
    evidence: tuple[str, ...] = ()

    def is_evidence(self, sentence: str) -> bool:
        """The sets split sentences in their own ways, so an overlap at either end counts."""
        return any(
            sentence[:50] in each or sentence[-50:] in each or each[:50] in sentence for each in self.evidence
        )


def parser(description: str | None, *, splits: Sequence[str] = ()) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    options.add_argument("--profile", choices=["full", "light"], default="full")
    if splits:
        options.add_argument("--engine", choices=["local", "claude"], default="local")
        options.add_argument("--split", choices=splits, default=splits[0])
    return options


def settings_from(arguments: argparse.Namespace) -> Settings:
    return Settings(engine=arguments.engine, local_profile=arguments.profile, sources=[])


def records(path: Path) -> list[dict]:
    if not path.is_file():
        raise SystemExit(f"{path} is missing. Give the folder of reference data with --data.")
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def scifact(data: Path, split: str) -> list[Example]:
    """Each claim with each abstract that it cites (Wadden et al. 2020)."""
    corpus = _corpus(data)
    examples = []
    for claim in records(data / "scifact" / f"claims_{split}.jsonl"):
        for cited in dict.fromkeys(claim["cited_doc_ids"]):
            rationales = claim["evidence"].get(str(cited), [])
            label = _STANCES[rationales[0]["label"]] if rationales else "neutral"
            evidence = tuple(
                corpus[cited]["abstract"][n].strip() for each in rationales for n in each["sentences"]
            )
            examples.append(Example(_claim(claim["claim"]), _paper(corpus[cited]), label, evidence))
    return examples


def scifact_near_misses(data: Path, split: str) -> list[Example]:
    """Each claim with one of its three best BM25 hits that it does not cite. Some are evidence even so."""
    papers = [_paper(record) for record in _corpus(data).values()]
    claims = records(data / "scifact" / f"claims_{split}.jsonl")
    rankings = nearest([claim["claim"] for claim in claims], papers)
    return [
        Example(
            _claim(claim["claim"]),
            [p for p in hits if int(p.id) not in claim["cited_doc_ids"]][n % 3],
            "neutral",
        )
        for n, (claim, hits) in enumerate(zip(claims, rankings, strict=True))
    ]


def evidence_inference(data: Path, split: str) -> list[Example]:
    """Each prompt as "the outcome is higher with A than with B" (DeYoung et al. 2020)."""
    return [
        Example(
            comparison(prompt["outcome"], prompt["intervention"], prompt["comparator"]),
            Paper(id=prompt["pmcid"], abstract=prompt["abstract"]),
            _DIRECTIONS[prompt["label"]],
            tuple(prompt["evidence"]),
        )
        for prompt in records(data / "evidence-inference" / "prompts.jsonl")
        if prompt["split"] == split
    ]


def comparison(outcome: str, exposure: str, comparator: str) -> Hypothesis:
    outcome, exposure, comparator = (" ".join(part.split()) for part in (outcome, exposure, comparator))
    protocol = Protocol(outcome=outcome, exposure=exposure, comparator=comparator, direction="increase")
    statement = f"{outcome} is higher with {exposure} than with {comparator}"
    return Hypothesis(id="H1", statement=statement, protocol=protocol)


def nearest(queries: Sequence[str], papers: Sequence[Paper]) -> list[list[Paper]]:
    """The ten best BM25 hits for each query."""
    import bm25s

    index = bm25s.BM25()
    index.index([nlp.stems(paper.text) for paper in papers], show_progress=False)
    scores = (index.get_scores(nlp.stems(query)) for query in queries)
    return [[papers[n] for n in (-each).argsort(kind="stable")[:10]] for each in scores]


def macro_f1(truth: Sequence[str], answers: Sequence[str]) -> float:
    pairs = list(zip(truth, answers, strict=True))
    scores = [
        2 * pairs.count((label, label)) / (truth.count(label) + answers.count(label)) for label in set(truth)
    ]
    return sum(scores) / len(scores)


def unlabelled_papers(data: Path) -> list[Paper]:
    """Abstracts to learn words from: all but those of the reported splits."""
    reported = {example.paper.id for example in scifact(data, "dev")}
    papers = [*map(_paper, _corpus(data).values()), *(e.paper for e in evidence_inference(data, "train"))]
    return list({paper.id: paper for paper in papers if paper.id not in reported}.values())


def _corpus(data: Path) -> dict[int, dict]:
    return {record["doc_id"]: record for record in records(data / "scifact" / "corpus.jsonl")}


def _paper(record: dict) -> Paper:
    abstract = " ".join(sentence.strip() for sentence in record["abstract"])
    return Paper(id=str(record["doc_id"]), title=record["title"], abstract=abstract)


def _claim(statement: str) -> Hypothesis:
    return Hypothesis(id="H1", statement=statement, protocol=frame(statement))
