"""Kill a Claude run at seeded moments, resume it, and compare it with one that was left alone."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import deepcritical as dc
from deepcritical.run.folder import JOURNAL, STATE
from tests.servers.claude import ClaudeServer
from tests.servers.literature import LiteratureServer
from tests.servers.trials import trials

QUESTION, OTHER = "Does zorbamide reduce relapse?", "Quellazine reduces migraine"
PAPERS = trials("zorbamide", "relapse", 4) + trials("quellazine", "migraine", 2, harmful=True)


class Outcome(NamedTuple):
    verdicts: list[tuple[object, ...]]
    steps: int
    """Lines in the log and the journal."""
    repeated: int
    """Calls that were in the journal when the run was killed, and were made again."""
    lost: int
    """Replies that the server had sent but the run had not yet stored."""
    killed: bool


def attempt(step: int | None, lag: float = 0.0) -> Outcome:
    """Run the command, kill it `lag` seconds after it has taken `step` steps, and resume it."""
    with (
        tempfile.TemporaryDirectory() as temporary,
        ClaudeServer(delay=0.02) as claude,
        LiteratureServer(PAPERS) as pubmed,
    ):
        folder = Path(temporary, "run")
        settings = (
            claude.settings
            | pubmed.settings
            | {"sources": "pubmed", "formats": "json", "home": f"{temporary}/home"}
        )
        variables = os.environ | {
            f"DEEPCRITICAL_{name.upper()}": str(value) for name, value in settings.items()
        }
        command = [
            sys.executable,
            "-m",
            "deepcritical",
            "ask",
            QUESTION,
            "--hypothesis",
            OTHER,
            "--out",
            str(folder),
        ]
        with subprocess.Popen([*command, "--quiet"], env=variables, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and (
                step is None or not (folder / STATE).exists() or _steps(folder) < step
            ):
                time.sleep(0.002)
            time.sleep(lag)
            killed = process.poll() is None
            process.kill()
        journalled = _keys(folder)
        # Another home has no cache of replies, so only the run's own journal can prevent a repeat.
        run = dc.open_run(folder, **settings | {"home": f"{temporary}/elsewhere"}).resume().wait()
        repeated = sum(count - 1 for key, count in _keys(folder).items() if key in journalled)
        answered = sum(call.completed for call in claude.calls)
        verdicts = [
            (i.hypothesis.statement, i.verdict and (i.verdict.verdict, i.verdict.pooled))
            for i in run.state.inquiries
        ]
        if run.state.status != "complete" or not (folder / "report.json").exists():
            verdicts.append(("unfinished", run.state.stop_reason))
        return Outcome(verdicts, _steps(folder), repeated, answered - _keys(folder).total(), killed)


def _lines(path: Path) -> list[bytes]:
    return path.read_bytes().split(b"\n")[:-1] if path.exists() else []


def _steps(folder: Path) -> int:
    return len(_lines(folder / "events.jsonl")) + len(_lines(folder / JOURNAL))


def _keys(folder: Path) -> Counter[bytes]:
    return Counter(line.split(b",", 1)[0] for line in _lines(folder / JOURNAL))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    alone, draw = attempt(None), random.Random(1)
    outcomes = [
        attempt(draw.randrange(alone.steps), draw.uniform(0, 0.03)) for _ in range(parser.parse_args().kills)
    ]
    print(f"Killed before the end       {sum(o.killed for o in outcomes)} of {len(outcomes)}")
    print(f"Same verdicts after resume  {sum(o.verdicts == alone.verdicts for o in outcomes)}")
    print(f"Journalled calls repeated   {sum(o.repeated for o in outcomes)}")
    print(f"Replies lost in transit     {sum(o.lost for o in outcomes)}")


if __name__ == "__main__":
    main()
