"""Event counts and arm sizes on the PICO corpus, and the pooled mortality of four remdesivir reports.

Each abstract is asked about each of its labelled outcomes, with its first labelled intervention and control.
What survives grounding is scored once per abstract, label and value. An event count is right if that very
number is labelled for that arm in the quoted sentence; an arm size, if it is labelled for that arm anywhere.
"""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks import labelled
from deepcritical import nlp, stats
from deepcritical.errors import DeepCriticalError, ReasonerError
from deepcritical.manager import Allowance
from deepcritical.models import Finding, Hypothesis, Paper, Protocol, Reading, StudyRow
from deepcritical.nlp import numerals
from deepcritical.reasoning import grounding
from deepcritical.reasoning.local import extraction
from deepcritical.run.engines import make_reasoner, open_journal
from deepcritical.settings import Settings

Reader = Callable[[Hypothesis, Paper], Awaitable[Reading]]

SPLITS = {"test": slice(400, None), "train": slice(400)}
LABELS = {
    "events_treatment": "iv-bin-abs",
    "events_control": "cv-bin-abs",
    "total_treatment": "intervention-participants",
    "total_control": "control-participants",
    "n_treatment": "intervention-participants",
    "n_control": "control-participants",
}


@dataclass(frozen=True)
class Abstract:
    paper: Paper
    spans: list[dict]

    def texts(self, label: str) -> list[str]:
        spans = sorted(self.spans, key=lambda span: span["start"])
        return list(dict.fromkeys(span["text"] for span in spans if span["label"] == label))

    def hypotheses(self) -> Iterator[Hypothesis]:
        exposure, comparator = ([*self.texts(label), ""][0] for label in ("intervention", "control"))
        return (labelled.comparison(outcome, exposure, comparator) for outcome in self.texts("outcome"))

    def numbers(self, start: int = 0, end: int = 10**9) -> set[tuple[str, float]]:
        return {
            (span["label"], number.value)
            for span in self.spans
            if span["label"] in LABELS.values() and start <= span["start"] < end
            for number in numerals.find(span["text"])[:1]
        }

    @property
    def has_table(self) -> bool:
        """Whether events and sizes are labelled for both arms, as a pool needs."""
        return len({label for label, _ in self.numbers()}) == 4


def abstracts(data: Path, split: str) -> list[Abstract]:
    records = labelled.records(data / "pico" / "abstracts.jsonl")[SPLITS[split]]
    return [
        Abstract(Paper(id=record["pmid"], abstract=record["text"]), record["spans"]) for record in records
    ]


async def by_rule(hypothesis: Hypothesis, paper: Paper) -> Reading:
    found = extraction.extract(hypothesis.protocol, paper)
    fields = {name: value for name, value in vars(found).items() if name != "sentence"}
    return Reading(quote=found.sentence, **fields)


async def finding(read: Reader, hypothesis: Hypothesis, paper: Paper) -> Finding | None:
    try:
        return grounding.ground(await read(hypothesis, paper), hypothesis, paper)
    except (grounding.Ungrounded, ReasonerError):
        return None


async def marks(read: Reader, abstract: Abstract) -> dict[tuple[str, float], bool]:
    """Each distinct number that was extracted, and whether it was right every time."""
    result: dict[tuple[str, float], bool] = {}
    for hypothesis in abstract.hypotheses():
        found = await finding(read, hypothesis, abstract.paper)
        for name, number in found.numbers.items() if found else ():
            if name in LABELS:
                key = (LABELS[name], number.value)
                within = _sentence(abstract.paper, number.span.start) if name.startswith("events") else ()
                result[key] = result.get(key, True) and key in abstract.numbers(*within)
    return result


def _sentence(paper: Paper, offset: int) -> tuple[int, int]:
    return next((start, end) for start, end in nlp.sentences(paper.text) if offset < end)


async def pico(read: Reader, data: Path, split: str) -> None:
    scored = [(abstract, await marks(read, abstract)) for abstract in abstracts(data, split)]
    print(f"PICO {split}, {len(scored)} abstracts")
    every = [right for _, each in scored for right in each.values()]
    print(f"  precision   {sum(every) / max(len(every), 1):.3f} of {len(every)} numbers  (target 0.95)")
    for name, part in (
        ("a whole 2x2 table", [each for each in scored if each[0].has_table]),
        ("any label", scored),
    ):
        found, labels = sum(sum(each.values()) for _, each in part), sum(len(a.numbers()) for a, _ in part)
        print(
            f"  recall      {found / labels:.3f} of {labels} numbers in abstracts with {name}  (target 0.5)"
        )


async def remdesivir(read: Reader, data: Path) -> None:
    protocol = Protocol(
        exposure="remdesivir", outcome="mortality", time_point="28 days", direction="decrease"
    )
    hypothesis = Hypothesis(id="H1", statement="Remdesivir reduces 28-day mortality", protocol=protocol)
    print("Remdesivir and 28-day mortality")
    rows = []
    for path in sorted((data / "remdesivir" / "papers").glob("*.md")):
        found = await finding(read, hypothesis, Paper(id=path.stem, body=path.read_text(encoding="utf-8")))
        values = {name: number.value for name, number in found.numbers.items()} if found else {}
        print(f"  {path.stem}  {list(values.values()) or (found and found.left_out)}")
        if found and values:
            turns = found.model_dump(include={"measure", "inverted", "swapped"})
            rows.append(StudyRow(study=path.stem, **turns, **values))
    if rows:
        pool = stats.meta_analyse(rows)
        pooled = f"{pool.measure} {pool.headline.text(pool.measure)} from {pool.k} trials"
        print(f"  pooled   {pooled}  (Cochrane: RR 0.93 from 4)")


@asynccontextmanager
async def reader(settings: Settings) -> AsyncIterator[Reader]:
    """The local engine's numbers come from its rules alone, so its language models are not loaded."""
    if settings.engine == "local":
        yield by_rule
        return
    with tempfile.TemporaryDirectory() as folder:
        journal = open_journal(Path(folder), settings)
        async with aclosing(make_reasoner(settings, Allowance(settings), journal, lambda _: None)) as claude:
            yield claude.read


async def main() -> None:
    arguments = labelled.parser(__doc__, splits=list(SPLITS)).parse_args()
    async with reader(labelled.settings_from(arguments)) as read:
        await remdesivir(read, arguments.data)
        await pico(read, arguments.data, arguments.split)


if __name__ == "__main__":
    try:
        asyncio.run(main())
    except DeepCriticalError as error:
        raise SystemExit(str(error)) from None
