"""De-duplication of two real search exports (Rathbone et al. 2015, as edited for bib-dedupe).

The rules were tuned on the stroke set. The measure is F1 on the records removed.
"""

import csv
import time
from pathlib import Path

from deepcritical.library import deduplicate, read_papers

DATA = Path(__file__).parents[2] / "shared" / "data" / "dedupe"
BIB_DEDUPE = {"stroke": 0.997, "respiratory": 0.967}


def score(folder: Path) -> dict[str, float]:
    with (folder / "merged_record_ids.csv").open(encoding="utf-8", newline="") as file:
        truth = [row["merged_ids"].split(";") for row in csv.DictReader(file)]
    publication = {record: cluster[0] for cluster in truth for record in cluster}
    papers = read_papers(folder / "records_pre_merged.csv").papers
    started = time.process_time()
    kept = deduplicate(papers)
    seconds = time.process_time() - started
    # A record that merges n publications wrongly removes n - 1 of them.
    false = sum(
        len({publication.get(id_, id_) for id_ in paper.merged_ids}) - 1 for paper in kept if paper.merged_ids
    )
    right = len(papers) - len(kept) - false
    missed = sum(len(cluster) - 1 for cluster in truth) - right
    f1 = 2 * right / (2 * right + false + missed)
    return {"records": len(papers), "false": false, "missed": missed, "f1": f1, "seconds": seconds}


def main() -> None:
    for name, peer in BIB_DEDUPE.items():
        result = score(DATA / name)
        print(
            f"{name}: F1 {result['f1']:.4f} (bib-dedupe {peer}), {result['false']} false merges, "
            f"{result['missed']} missed, {result['records']} records in {result['seconds']:.2f} s"
        )


if __name__ == "__main__":
    main()
