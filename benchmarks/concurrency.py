"""A three-hypothesis Claude run against loopback services: its time, its calls and its tokens.

The stand-in model takes 2 s a call and each source 0.5 s a request. Everything else is the real product.
Each run has empty caches, in a process that has already imported the SDK and loaded the ranking model.
"""

import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import deepcritical as dc
from tests.servers.claude import Call, ClaudeServer
from tests.servers.literature import LiteratureServer
from tests.servers.trials import trials

MODEL_SECONDS = 2.0
SOURCE_SECONDS = 0.5
TOPICS = {"zorbamide": "relapse", "quellazine": "migraine", "tervaxin": "fracture"}
QUESTION = "Does zorbamide reduce relapse?"
OTHERS = ["Quellazine reduces migraine", "Tervaxin reduces fracture"]
# Requests that must follow one another: search, fetch the records, follow citations, check for retractions.
SOURCE_STEPS = 4
SAME_STAGE = {"write_code": "write_section", "propose": "frame"}


@dataclass
class Measured:
    seconds: float
    cpu_seconds: float
    calls: list[Call]

    @property
    def chain(self) -> list[str]:
        """The calls that must follow one another. Those of one stage and turn could all run at once."""
        stages = [(SAME_STAGE.get(call.judgment, call.judgment), call.turn) for call in self.calls]
        return [stage for (stage, _), _ in groupby(stages)]


def measure(*, waits: bool = True, **options: object) -> Measured:
    papers = [paper for drug, outcome in TOPICS.items() for paper in trials(drug, outcome, 20)]
    with (
        tempfile.TemporaryDirectory() as folder,
        ClaudeServer(delay=MODEL_SECONDS * waits) as claude,
        LiteratureServer(papers, delay=SOURCE_SECONDS * waits) as literature,
    ):
        settings = claude.settings | literature.settings | {"home": Path(folder, "home")} | options
        started, cpu_started = time.perf_counter(), time.process_time()
        run = dc.research(QUESTION, hypotheses=OTHERS, out=Path(folder, "run"), **settings)
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    pooled = [inquiry.verdict.pooled.k for inquiry in run.state.inquiries]
    if run.state.status != "complete" or pooled != [20] * 3:
        raise SystemExit(f"The run did not do all its work: {pooled} studies pooled. {run.state.stop_reason}")
    return Measured(seconds, cpu_seconds, claude.calls)


def main() -> None:
    measure(waits=False)
    run, serial = measure(), measure(concurrency=1)
    path = len(run.chain) * MODEL_SECONDS + SOURCE_STEPS * SOURCE_SECONDS
    print(f"The run          {run.seconds:6.1f} s  with {run.cpu_seconds:.1f} s of computing")
    print(f"Concurrency 1    {serial.seconds:6.1f} s  {serial.seconds / run.seconds:.1f} times as long")
    print(f"Critical path    {path:6.1f} s  the run takes {run.seconds / path:.2f} times that")
    print(f"  ({', '.join(run.chain)} and {SOURCE_STEPS} requests, with no time for computing)")

    kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(call.judgment for call in run.calls).items())
    tokens = sum(call.input_tokens for call in run.calls)
    read = sum(call.usage["cache_read_input_tokens"] for call in run.calls) / tokens
    cacheable = sum(call.cacheable for call in run.calls) / tokens
    print(f"Model calls      {len(run.calls):6}    {kinds}")
    print(f"Input tokens     {tokens:6}    {cacheable:.0%} cacheable, {read:.0%} read from the cache")


if __name__ == "__main__":
    main()
