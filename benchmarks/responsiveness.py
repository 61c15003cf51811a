"""How long a user waits: for an import, for a sample question, and for the same question again.

Each figure is the median of fresh processes, against a yardstick that is measured in the same way.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COLD_KERNEL = """
from jupyter_client.manager import start_new_kernel
manager, client = start_new_kernel()
client.execute_interactive("import pandas, plotly.express")
manager.shutdown_kernel(now=True)
"""
TWICE = """
import sys, time
import deepcritical as dc
question = "Does internet-based therapy reduce depression?"
for _ in range(2):
    started = time.perf_counter()
    dc.research(question, library=sys.argv[1], sources="none", engine="local")
    print(time.perf_counter() - started)
"""


def python(*arguments: str) -> tuple[float, str]:
    """Seconds and output of a process with empty caches. The models are already downloaded."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        variables = os.environ | {"DEEPCRITICAL_HOME": folder}
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            env=variables,
            capture_output=True,
            text=True,
            check=True,
        )
        return time.perf_counter() - started, done.stdout


def median(repeats: int, *arguments: str) -> float:
    return statistics.median(python(*arguments)[0] for _ in range(repeats))


def compare(name: str, seconds: float, yardstick: str, against: float) -> None:
    print(
        f"{name:<26}{seconds:6.2f} s   {seconds / against:5.2f} times {yardstick} ({against:.2f} s)",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    library = parser.parse_args().data.absolute() / "trials" / "abstracts.jsonl"

    imports = median(5, "-c", "import pydantic, ipywidgets")
    compare("import deepcritical", median(5, "-c", "import deepcritical"), "pydantic and ipywidgets", imports)
    compare(
        "deepcritical --help", median(5, "-m", "deepcritical", "--help"), "pydantic and ipywidgets", imports
    )
    question = ["ask", "Does BCG prevent tuberculosis?", "--library", "sample", "--engine", "local"]
    compare(
        "One sample question",
        median(3, "-m", "deepcritical", *question),
        "a cold kernel",
        median(3, "-c", COLD_KERNEL),
    )
    first, again = map(float, python("-c", TWICE, str(library))[1].split())
    compare("A question on abstracts", first, "the same question again", again)


if __name__ == "__main__":
    main()
