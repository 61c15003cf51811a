"""How the cost of a library grows from 5,000 records to 50,000. The records are generated filler.

Each size is measured in a process of its own, in CPU seconds. Memory is what the open library adds.
"""

import json
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
import psutil

from deepcritical.library import Library, deduplicate
from deepcritical.settings import Settings

SIZES = (5_000, 50_000)
TARGETS = {"import (s)": 12, "reopen (s)": None, "memory (MB)": 12, "de-duplicate (s)": 12, "query (s)": 3}
VOCABULARY = 60_000

Result = TypeVar("Result")


def write_filler(file: Path, size: int) -> None:
    """Made-up words with the frequencies of real ones. Every tenth record repeats the one before it."""
    random = np.random.default_rng(0)
    syllables = [consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"]
    words = np.array(["".join(parts) for parts in random.choice(syllables, (VOCABULARY, 3))])
    shares = np.cumsum(1 / np.arange(20, VOCABULARY + 20))

    def phrase(length: int) -> str:
        return " ".join(words[shares.searchsorted(random.random(length) * shares[-1])]).capitalize()

    record: dict[str, object] = {}
    with file.open("w", encoding="utf-8") as lines:
        for number in range(size):
            if number % 10 != 9:
                record = {
                    "title": phrase(10),
                    "authors": [f"{phrase(1)}, {phrase(1)}" for _ in range(4)],
                    "year": int(random.integers(1990, 2025)),
                    "journal": phrase(2),
                    "volume": int(random.integers(1, 100)),
                    "pages": int(random.integers(1, 2000)),
                    "abstract": " ".join(f"{phrase(15)}." for _ in range(10)),
                }
            lines.write(json.dumps({"id": number} | record) + "\n")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def measure(file: Path) -> dict[str, float]:
    settings, process = Settings(home=file.with_suffix(""), threads=1), psutil.Process()
    before = process.memory_info().rss
    library, importing = timed(lambda: Library(file, settings=settings))
    memory = (process.memory_info().rss - before) / 2**20
    kept, merging = timed(lambda: deduplicate(library.papers))
    assert len(kept) == len(library.papers) * 9 // 10
    library.search(kept[0].title)  # loads the models
    queries = [timed(lambda paper=paper: library.search(paper.title))[1] for paper in kept[1:4]]
    reopening = timed(lambda: Library(file, settings=settings))[1]
    return dict(zip(TARGETS, (importing, reopening, memory, merging, median(queries)), strict=True))


def main() -> None:
    results = []
    with TemporaryDirectory() as folder:
        for size in SIZES:
            write_filler(file := Path(folder) / f"{size}.jsonl", size)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                results.append(pool.submit(measure, file).result())
    print(f"{'records':18}{SIZES[0]:>9,}{SIZES[1]:>9,}    ratio")
    for name, target in TARGETS.items():
        small, large = (result[name] for result in results)
        print(
            f"{name:18}{small:9.2f}{large:9.2f}{large / small:9.1f}"
            + (f"  (at most {target})" if target else "")
        )


if __name__ == "__main__":
    main()
