"""What forty runs in one process, as in one notebook, leave behind."""

import gc
import tempfile
import threading
from pathlib import Path

import psutil

import deepcritical as dc
from tests.servers.claude import ClaudeServer
from tests.servers.literature import LiteratureServer
from tests.servers.trials import trials


def research(number: int, folder: Path) -> None:
    """Each run has a drug of its own, so that no cache answers for it."""
    drug = "zorb" + "".join(chr(ord("a") + int(digit)) for digit in str(number)) + "mide"
    with ClaudeServer() as claude, LiteratureServer(trials(drug, "relapse", 4)) as literature:
        settings = claude.settings | literature.settings | {"home": folder / "home", "runs_dir": folder}
        run = dc.research(f"Does {drug} reduce relapse?", **settings)
    if run.verdicts.verdict["H1"] != "supported":
        raise SystemExit(f"Run {number} did not do its work. {run.state.stop_reason}")


def main() -> None:
    process = psutil.Process()
    with tempfile.TemporaryDirectory() as folder:
        for number in range(1, 41):
            research(number, Path(folder))
            if number % 10 == 0:
                gc.collect()
                kernels, megabytes = len(process.children(recursive=True)), process.memory_info().rss / 1e6
                threads = threading.active_count()
                print(f"After {number:2} runs: {kernels} kernels, {threads} threads, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
