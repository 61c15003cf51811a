"""Claude runs against loopback services that drop, stall, rate-limit and garble a fifth of their replies."""

import argparse
import html
import json
import tempfile
from collections import Counter
from pathlib import Path

import deepcritical as dc
from deepcritical.reasoning.claude import caller
from tests.servers.claude import ClaudeServer
from tests.servers.literature import LiteratureServer
from tests.servers.trials import trials

FAULT_RATE = 0.2
PAPERS = trials("zorbamide", "relapse", 4)


def attempt(seed: int) -> Counter[str]:
    """Odd seeds allow no retry, so that faults reach the report instead of being absorbed."""
    retries = {"http_retries": 0, "model_retries": 0} if seed % 2 else {}
    with (
        tempfile.TemporaryDirectory() as folder,
        ClaudeServer(fault_rate=FAULT_RATE, seed=seed, stall=0.05) as claude,
        LiteratureServer(PAPERS, fault_rate=FAULT_RATE, seed=seed) as literature,
    ):
        settings = claude.settings | literature.settings | retries | {"home": Path(folder, "home")}
        run = dc.research(
            "Does zorbamide reduce relapse?",
            out=Path(folder, "run"),
            formats="md",
            http_timeout=0.5,
            **settings,
        )
        text = _letters((run.folder / "report.md").read_text(encoding="utf-8"))
        failures, verified = _failures(run), run.verify()
        unnamed = [failure for failure in failures if _letters(failure) not in text]
        bugs = [error.message for error in run.state.errors if error.stack_trace]
        for problem in [*verified.errors, *unnamed, *bugs]:
            print(f"seed {seed}: {problem}", flush=True)
        verdicts = json.loads((run.folder / "report.json").read_text(encoding="utf-8"))["verdicts"]
    return Counter(
        {
            "runs": 1,
            "complete": run.state.status == "complete",
            "pass verify": verified.valid,
            "had a lasting failure": bool(failures),
            "name every lasting failure": bool(failures) and not unnamed,
            "met an unexpected error": bool(bugs),
            "gave the wrong verdict": any(verdict["verdict"] == "refuted" for verdict in verdicts),
        }
    )


def _failures(run: dc.Run) -> list[str]:
    state = run.state
    failures = [state.stop_reason, *state.warnings, *(error.message for error in state.errors)]
    for inquiry in state.inquiries:
        failures += [search.error for search in inquiry.searches]
        failures += [inquiry.hits[id].reason for id in inquiry.papers_with("unreadable")]
    return [failure for failure in failures if failure]


def _letters(text: str) -> str:
    """Markdown escapes punctuation, so only letters and digits are compared."""
    return "".join(filter(str.isalnum, html.unescape(text)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    caller.FIRST_WAIT = 0.001  # Back-off is not what is measured.
    totals: Counter[str] = Counter()
    for seed in range(1, runs + 1):
        totals.update(attempt(seed))
        if seed == runs or seed % 20 == 0:
            print(f"After {seed:3} runs: {dict(totals)}", flush=True)


if __name__ == "__main__":
    main()
