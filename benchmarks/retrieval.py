"""Retrieval from a library, on SciFact (Wadden et al. 2020) and MedEvidence (Polzak et al. 2025).

ndcg     nDCG@10 of Library.search on SciFact's claims.
recall   The share of a review's included studies that one search queues for reading, with all MedEvidence
         abstracts mixed into the trials library.
counted  The studies that a whole run on that library counts, though the review did not include them.

The ranking was tuned on SciFact's training claims and on the reviews with an even number.
"""

import argparse
import json
import math
import random
import time
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import deepcritical as dc
from benchmarks import labelled, medevidence
from deepcritical.agents.search import FETCHED_PER_READ
from deepcritical.library import RELEVANT, Library
from deepcritical.models import Hypothesis, SearchQuery
from deepcritical.reasoning.local.framing import frame
from deepcritical.settings import Settings


def ndcg(ranked: list[str], relevant: set[str]) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    found = sum(gain for gain, paper in zip(gains, ranked, strict=False) if paper in relevant)
    return found / sum(gains[: len(relevant)])


def scifact(data: Path, settings: Settings) -> None:
    library = Library(data / "scifact" / "corpus.jsonl", settings=settings)
    claims = labelled.records(data / "scifact" / "claims_dev.jsonl")
    started = time.process_time()
    scores = [
        ndcg([hit.paper_id for hit in library.search(claim["claim"])], set(map(str, claim["cited_doc_ids"])))
        for claim in claims
    ]
    seconds = (time.process_time() - started) / len(claims)
    print(
        f"SciFact dev, {len(claims)} claims: nDCG@10 {fmean(scores):.4f} (target 0.745), "
        f"{seconds:.2f} s CPU each"
    )


def mixed_library(data: Path, settings: Settings) -> tuple[list[dict], Settings]:
    """The questions of the odd reviews, and settings whose library holds every review's abstracts."""
    questions = labelled.records(data / "medevidence" / "questions.jsonl")
    sources = {pmid: source for question in questions for pmid, source in question["sources"].items()}
    records = [
        {"pmid": pmid, "title": each["title"], "abstract": each["content"]} for pmid, each in sources.items()
    ]
    file = settings.home / "medevidence.jsonl"
    file.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    odd = [question for question in questions if int(question["original_review"]) % 2]
    return odd, settings.replace(library=[file, data / "trials" / "abstracts.jsonl"])


def recall(questions: list[dict], settings: Settings) -> None:
    library = Library(settings=settings)
    included = found = queued = 0
    for question in questions:
        statement = medevidence.statement(question["question"])
        topic = Hypothesis(id="H1", statement=statement, protocol=frame(statement)).topic
        papers = library.find(SearchQuery(text=topic, limit=FETCHED_PER_READ * settings.max_papers))
        ranked = library.ranker.rank(topic, papers)[: settings.max_papers]
        chosen = {hit.paper_id for hit in ranked if hit.relevance_score >= RELEVANT}
        included += len(question["sources"])
        found += len(chosen & question["sources"].keys())
        queued += len(chosen)
    print(
        f"MedEvidence, {len(questions)} questions: recall {found / included:.3f} "
        f"({found} of {included}; aim 0.9), "
        f"{queued / len(questions):.1f} papers queued for each"
    )


def counted(questions: list[dict], settings: Settings) -> None:
    right = wrong = included = 0
    for question in questions:
        claim = medevidence.statement(question["question"])
        with TemporaryDirectory() as folder:
            state = dc.research(claim, hypotheses=[claim], out=Path(folder) / "run", settings=settings).state
        inquiry = state.inquiries[0]
        papers = {finding.id: finding.paper_id for finding in inquiry.findings}
        rows = inquiry.verdict.rows if inquiry.verdict else []
        used = {papers[row.finding_id] for row in rows if row.use in ("pooled", "counted")}
        right += len(used & question["sources"].keys())
        wrong += len(used - question["sources"].keys())
        included += len(question["sources"])
    print(
        f"MedEvidence, {len(questions)} whole runs: counted {right} of the {included} included studies, "
        f"and {wrong} others"
    )


def main() -> None:
    parser = labelled.parser(__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("--only", choices=["ndcg", "recall", "counted"])
    parser.add_argument(
        "--runs", type=int, default=12, help="how many questions get a whole run, drawn by seed"
    )
    arguments = parser.parse_args()
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        options = {"engine": "local", "local_profile": arguments.profile, "sources": [], "formats": ["json"]}
        settings = Settings(home=home, max_hypotheses=1, **options)
        if arguments.only in (None, "ndcg"):
            scifact(arguments.data, settings)
        questions, settings = mixed_library(arguments.data, settings)
        if arguments.only in (None, "recall"):
            recall(questions, settings)
        if arguments.only in (None, "counted"):
            counted(random.Random(0).sample(questions, min(arguments.runs, len(questions))), settings)


if __name__ == "__main__":
    main()
