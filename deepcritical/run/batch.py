"""Research a list of questions into one table. Running it again finishes whatever is left."""

import csv
import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from deepcritical.errors import InputError
from deepcritical.models import clean_question, digest
from deepcritical.run.entry import finish, open_run, start
from deepcritical.run.folder import STATE, slug, write_atomically
from deepcritical.run.handle import Run

SUMMARY = "summary.csv"
MOST_QUESTIONS = 1000
_COLUMNS = "question status hypothesis verdict certainty measure k estimate ci_lower ci_upper reason folder"


def read_questions(path: Path) -> list[str]:
    """One question a line, without `#` comments, or the "question" column of a table."""
    from deepcritical.library import read_table
    from deepcritical.library.decoding import decode, load

    if not path.is_file():
        raise InputError(f'The file "{path}" does not exist. Check the path.')
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        table = read_table(path)
        columns = [column for column in table if str(column).strip().lower() in ("question", "questions")]
        if not columns:
            raise InputError(f'{path.name} has no column "question". Add one, or use a text file.')
        lines = [str(text) for text in table[columns[0]].dropna()]
    else:
        lines = decode(load(path), path.name).splitlines()
    questions = {
        clean_question(line, f"question on line {number} of {path.name}"): None
        for number, line in enumerate(lines, 1)
        if line.strip() and not line.lstrip().startswith("#")
    }
    if not 0 < len(questions) <= MOST_QUESTIONS:
        raise InputError(f"{path.name} holds {len(questions):,} questions. Give 1 to {MOST_QUESTIONS:,}.")
    return list(questions)


def run_batch(questions: list[str], out: Path, watch: Callable[[Run], object], **options: Any) -> Path:
    """The runs share this process's caches, models and rate limits. The table is rewritten after each."""
    rows: list[dict[str, Any]] = []
    for question in questions:
        folder = out / f"{slug(question)}-{digest(question)[:6]}"
        known = (folder / STATE).exists()
        run = open_run(folder, **options).resume() if known else start(question, out=folder, **options)
        watch(run)
        try:
            finish(run)
        finally:
            rows += _rows(run)
            write_atomically(out / SUMMARY, _as_csv(rows))
    return out / SUMMARY


def _rows(run: Run) -> Iterator[dict[str, Any]]:
    state = run.state
    about = {"question": state.question, "status": state.status.value, "folder": run.folder.name}
    for inquiry in state.inquiries:
        verdict = inquiry.verdict
        decided = dict(verdict) | dict(verdict.pooled or {}) if verdict else {"reason": state.stop_reason}
        yield about | {"hypothesis": inquiry.hypothesis.statement} | decided
    if not state.inquiries:
        yield about | {"reason": state.stop_reason or "No testable hypothesis was found."}


def _as_csv(rows: list[dict[str, Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS.split(), extrasaction="ignore")
    writer.writeheader()
    writer.writerows({name: _inert(value) for name, value in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value
