"""Check one claim against one text, without a run."""

import tempfile
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

from deepcritical.errors import InputError
from deepcritical.manager import Allowance
from deepcritical.models import Finding, Hypothesis, Paper, clean_question, digest
from deepcritical.reasoning import grounding
from deepcritical.run import inputs
from deepcritical.run.blocking import wait_for
from deepcritical.run.engines import make_reasoner, open_journal
from deepcritical.settings import Settings

MAX_TEXT_LENGTH = 1_000_000


def check(claim: str, text: str, *, settings: Settings | None = None, **options: Any) -> Finding:
    """What the text says of the claim, with the sentence that says it. The quote is empty if none does."""
    claim = clean_question(claim, "claim")
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(
            f"The text has {len(text):,} characters. Check at most {MAX_TEXT_LENGTH:,} at a time."
        )
    if not text.strip():
        raise InputError("The text is empty. Give the abstract or passage to check the claim against.")
    paper = Paper(id=digest(text), source="text", abstract=text.encode(errors="replace").decode())
    with tempfile.TemporaryDirectory() as folder:
        return wait_for(_check(claim, paper, inputs.configure(settings, options), Path(folder)))


async def _check(claim: str, paper: Paper, settings: Settings, folder: Path) -> Finding:
    journal = open_journal(folder, settings)
    async with aclosing(make_reasoner(settings, Allowance(settings), journal, lambda _: None)) as reasoner:
        if claim.endswith("?"):
            claim = (await reasoner.parse(claim)).claim or claim
        hypothesis = Hypothesis(**dict(await reasoner.frame(claim)) | {"id": "H1", "statement": claim})
        reading = await reasoner.read(hypothesis, paper)
    with suppress(grounding.Ungrounded):
        return grounding.ground(reading, hypothesis, paper)
    left_out = "The proposed quote failed its check against the text." if reading.quote else ""
    return Finding(
        id="",
        hypothesis_id="H1",
        paper_id=paper.id,
        quote="",
        span=None,
        directness="indirect",
        left_out=left_out,
    )
