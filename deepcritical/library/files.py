"""Find a library's files, and tell each one's format from its content."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from deepcritical.errors import InputError
from deepcritical.library import limits
from deepcritical.library.decoding import decode, load
from deepcritical.library.formats import documents, records, tagged
from deepcritical.library.formats.fields import Contents
from deepcritical.library.tables.grids import OLD_OFFICE, ZIP, read_grids, text_grid
from deepcritical.models import Paper
from deepcritical.settings import SAMPLE

SAMPLE_FILE = Path(__file__).with_name("sample.csv")
SAMPLE_NOTE = "This is DeepCritical's sample library, not a current search."

_MARKDOWN = (".md", ".markdown", ".qmd", ".rmd")
_PROSE = ("", ".txt", ".text", ".rst")
_TABLES = (".csv", ".tsv", ".tab")
_JSON = re.compile(r'\s*(\[\s*)*\{\s*["}]|\s*\[\s*\]\s*$')
_XML = re.compile(r"\s*<(\?xml|!DOCTYPE (?!html)|(\w+:)?article[ >]|pmc-articleset|PubmedArticleSet|xml>)")
_BIBTEX = re.compile(r"^\s{0,20}@[A-Za-z]+ ?[{(][^=]{0,200}=", re.MULTILINE)

Read = TypeVar("Read")


def read_papers(*paths: str | Path) -> Contents:
    """Every record in some files and folders, with a sentence about each thing that could not be read."""
    found, problems = read_all(paths, lambda file: parse(load(file), file.name))
    return gather({file: (read.papers, read.problems) for file, read in found.items()}, problems)


def read_all(paths: Sequence[str | Path], read: Callable[[Path], Read]) -> tuple[dict[Path, Read], list[str]]:
    """A bad file costs only itself. Raises InputError if a path is missing, or nothing can be read."""
    found: dict[Path, Read] = {}
    problems: list[str] = []
    for path in [*map(_locate, paths)]:
        for file in _walk(path, problems) if path.is_dir() else [path]:
            try:
                if file.resolve() not in found:
                    found[file.resolve()] = read(file)
            except InputError as error:
                problems.append(str(error))
    if not found:
        empty = f"There are no files in {', '.join(map(str, paths)) or 'the library'}. Name some papers."
        raise InputError(" ".join(problems[:3]) or empty)
    return found, problems


def gather(found: dict[Path, tuple[list[Paper], list[str]]], problems: list[str]) -> Contents:
    """The files as one library, in which no two papers have the same id."""
    _make_ids_unique((file, papers) for file, (papers, _) in found.items())
    for paper in found.get(SAMPLE_FILE.resolve(), ([], []))[0]:
        paper.note += f" {SAMPLE_NOTE}"
    papers = [paper for papers, _ in found.values() for paper in papers]
    return Contents(papers, problems + [problem for _, noted in found.values() for problem in noted])


def parse(data: bytes, name: str) -> Contents:
    """Raises InputError if nothing in the file can be read."""
    if data.startswith((ZIP, OLD_OFFICE)):
        contents = _read_workbook(data, name)
    elif re.search(rb"%PDF-\d", data[:1024]):
        from deepcritical.library.formats.pdf import read_pdf

        contents = read_pdf(data, name)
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
    if _JSON.match(head) or suffix in (".json", ".jsonl", ".ndjson"):
        return records.read_json(text, name)
    if _XML.match(head):
        from deepcritical.library.formats.xml import read_xml

        return read_xml(text, name)
    if suffix in _MARKDOWN:  # It may quote a reference, or hold a table, without being either.
        return documents.read_text(text, name)
    if dialect := tagged.recognise(head):
        return tagged.read_tagged(text, name, dialect)
    if suffix == ".bib" or _BIBTEX.search(head, 0, 1000):
        from deepcritical.library.formats.bibtex import read_bibtex

        return read_bibtex(text, name)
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


def _locate(path: str | Path) -> Path:
    located = SAMPLE_FILE if path == SAMPLE else Path(path).expanduser()
    if not str(path).strip() or not located.exists():
        raise InputError(f'There is no file or folder "{path}". Check the path, or use "{SAMPLE}".')
    return located


def _walk(folder: Path, problems: list[str]) -> list[Path]:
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


def _make_ids_unique(files: Iterable[tuple[Path, list[Paper]]]) -> None:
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
