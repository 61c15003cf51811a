"""Find a library's files, and tell each one's format from its content."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from deepcritical.errors import InputError
from deepcritical.library import limits
from deepcritical.library.decoding import decode, load
from deepcritical.library.formats import documents, records
from deepcritical.library.formats.fields import Contents
from deepcritical.library.tables.grids import OLD_OFFICE, ZIP, read_grids, text_grid
from deepcritical.models import Paper
from deepcritical.settings import SAMPLE

SAMPLE_FILE = Path(__file__).with_name("sample.csv")
SAMPLE_NOTE = "This is DeepCritical's sample library, not a current search."

_PROSE = ("", ".txt", ".text", ".md", ".markdown", ".rst", ".qmd", ".rmd")
_TABLES = (".csv", ".tsv", ".tab")
_JSON = re.compile(r'\s*(\[\s*)*\{\s*["}]|\s*\[\s*\]\s*$')


def parse(data: bytes, name: str) -> Contents:
    """Raises InputError if nothing in the file can be read."""
    if data.startswith((ZIP, OLD_OFFICE)):
        contents = _read_workbook(data, name)
    else:
        contents = _read_text(decode(data, name), name)
    if not contents.papers:
        raise InputError(" ".join([f"{name} holds no records that can be read.", *contents.problems[:2]]))
    return contents


def _read_workbook(data: bytes, name: str) -> Contents:
    contents = Contents()
    for grid in read_grids(data, name):
        try:
            sheet = records.read_grid(grid)
        except InputError as error:
            sheet = Contents(problems=[str(error)])
        contents.papers += sheet.papers
        contents.problems += sheet.problems
    return contents


def _read_text(text: str, name: str) -> Contents:
    head, suffix = text[:20_000], Path(name).suffix.lower()
    if not text.strip():
        raise InputError(f"{name} is empty. Export it again.")
    if _JSON.match(head) or (suffix in (".json", ".jsonl", ".ndjson") and head.lstrip()[:1] in "[{"):
        return records.read_json(text, name)
    if suffix in _TABLES or _is_table(head, name):
        return records.read_grid(text_grid(text, name))
    if suffix in _PROSE:
        return documents.read_text(text, name)
    raise InputError(f"{name} is in no format that can be read. Export it as RIS, BibTeX or CSV.")


def _is_table(head: str, name: str) -> bool:
    grid = text_grid(head, name)
    regular = len(grid.header) > 1 and len(grid.overlong) < len(grid.rows) and grid.delimiter != "|"
    terse = all(len(name) <= 60 for name in grid.header) and bool(grid.rows) and grid.row_numbers[0] <= 6
    return regular and terse and records.is_table_of_papers(grid)


def locate(path: str | Path) -> Path:
    located = SAMPLE_FILE if path == SAMPLE else Path(path).expanduser()
    if not str(path).strip() or not located.exists():
        raise InputError(f'There is no file or folder "{path}". Check the path, or use "{SAMPLE}".')
    return located


def walk(folder: Path, problems: list[str]) -> list[Path]:
    """A folder's files, in a fixed order. Hidden files and Office's lock files are passed over."""
    files = []
    for file in _descend(folder, 1, set(), problems):
        files.append(file)
        if len(files) > limits.FOLDER_FILES:
            raise InputError(
                f"{folder} holds more than {limits.FOLDER_FILES:,} files. Name a smaller folder."
            )
    return files


def _descend(folder: Path, depth: int, seen: set[Path], problems: list[str]) -> Iterator[Path]:
    if depth > limits.FOLDER_DEPTH:
        problems.append(f"{folder} is more than {limits.FOLDER_DEPTH} folders deep, and was left out.")
        return
    seen.add(folder.resolve())
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        problems.append(f"{folder} cannot be read: {error.strerror}.")
        return
    for entry in entries:
        if entry.name.startswith((".", "~$", "__")) or entry.name in ("Thumbs.db", "desktop.ini"):
            continue
        if entry.is_file():
            yield entry
        elif not entry.is_dir():
            problems.append(f"{entry} is a broken link or no ordinary file, and was left out.")
        elif entry.resolve() not in seen:
            yield from _descend(entry, depth + 1, seen, problems)


def make_ids_unique(files: Iterable[tuple[Path, list[Paper]]]) -> None:
    """The first holder of an id keeps it. A later one gets its file's name added."""
    taken: dict[str, int] = {}
    for file, papers in files:
        for paper in papers:
            if paper.id in taken:
                stem = paper.id = f"{paper.id}@{file.name}"
                while paper.id in taken:
                    taken[stem] += 1
                    paper.id = f"{stem}#{taken[stem]}"
            taken[paper.id] = 1


def read_file(file: Path) -> Contents:
    return parse(load(file), file.name)
