"""Writes a report into its run folder, and never over the user's own work."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import get_args
from uuid import uuid4

from deepcritical.errors import InputError
from deepcritical.models import ResearchState, digest
from deepcritical.report import citations, evidence, notebook, references
from deepcritical.report.cells import table_file
from deepcritical.report.formats.blocks import KEY, moved
from deepcritical.report.notebook import Notebook
from deepcritical.report.schema import summary
from deepcritical.settings import Format

STYLE_COPY = "citation-style.csl"
FIGURES = "figures"


@dataclass(frozen=True)
class Edition:
    """The notebook that stands for the run as it is now."""

    path: Path
    notebook: Notebook
    edited: bool = False


def publish(state: ResearchState, folder: Path, formats: Iterable[str]) -> dict[str, Path]:
    """Write the notebook, report.json, the tables and references, and each format that is asked for.

    A format that the folder holds already is written again, so that none goes out of date.
    """
    asked = [_known(name) for name in formats]
    folder = Path(folder)
    edition = _save_notebook(state, folder)
    papers = evidence.cited_papers(state)
    _write(folder / "references.bib", references.bibtex(papers))
    _write(folder / "references.ris", references.ris(papers))
    report = json.dumps(summary(state), indent=2, ensure_ascii=False)
    paths = {"ipynb": edition.path, "json": _write(folder / "report.json", f"{report}\n")}
    for name in get_args(Format):
        if name not in paths and (name in asked or (folder / f"report.{name}").exists()):
            text, figures = convert(edition.notebook, name, folder)
            paths[name] = _write(folder / f"report.{name}", text)
            if name == "md":
                _replace_figures(folder, figures)
    return paths


def export(state: ResearchState, folder: Path, format: str) -> Path:
    """One format, made from the notebook as the user has edited it."""
    return publish(state, folder, [format])[_known(format)]


def warm_up() -> None:
    """Import what `publish` needs. That takes longer than publishing, so a run does it while it waits."""
    for module in (
        "nbconvert",
        "citeproc",
        "pandas",
        "matplotlib.figure",
        "deepcritical.report.formats.html",
    ):
        import_module(module)


def convert(source: Notebook, format: str, folder: Path) -> tuple[str | bytes, dict[str, bytes]]:
    """The notebook through our nbconvert exporter, with any files that belong to it."""
    import nbformat

    from deepcritical.report import exporters

    kinds: dict[str, Callable[..., exporters.ReportExporter]] = {
        "html": exporters.HTMLReportExporter,
        "md": exporters.MarkdownReportExporter,
        "pdf": exporters.PDFReportExporter,
    }
    exporter = kinds[format](default_preprocessors=["nbconvert.preprocessors.TagRemovePreprocessor"])
    given = {"metadata": {"name": "report", "path": str(folder)}, "output_files_dir": FIGURES}
    text, resources = exporter.from_notebook_node(nbformat.from_dict(source), given)
    return text, resources.get("outputs", {})


def style(state: ResearchState, folder: Path | None = None) -> bytes:
    """The run's citation style. The folder's copy serves once the user's file is out of reach."""
    try:
        return citations.read_style(state.config.get("citation_style", citations.STYLES[0]))
    except InputError:
        if folder and (folder / STYLE_COPY).is_file():
            return citations.read_style(str(folder / STYLE_COPY))
        if folder:
            raise
        return citations.read_style(citations.STYLES[0])


def fresh_notebook(state: ResearchState, folder: Path) -> Notebook:
    fresh = notebook.build(state, style(state, folder))
    tables = [table_file(state, inquiry) for inquiry in state.inquiries]
    fresh["metadata"][KEY] |= {
        "digest": _digest(fresh),
        "tables": {table.name: digest(table.content.hex()) for table in tables},
    }
    return fresh


def edition(fresh: Notebook, folder: Path) -> Edition:
    """report.ipynb, or report-2.ipynb and so on if the user edited that and the run has changed since."""
    for number in count(1):
        path = folder / ("report.ipynb" if number == 1 else f"report-{number}.ipynb")
        if not path.exists():
            break
        saved = read_notebook(path)
        published = saved["metadata"].get(KEY, {}).get("digest")
        if published == _digest(saved) and not any(map(moved, saved["cells"])):
            break
        if published == fresh["metadata"][KEY]["digest"]:
            return Edition(path, saved, edited=True)
    return Edition(path, fresh)


def notebooks(folder: Path) -> list[Path]:
    """Those that were published here, and not the user's copies of them."""
    return [path for path in folder.glob("report*.ipynb") if re.fullmatch(r"report(-\d+)?", path.stem)]


def read_notebook(path: Path) -> Notebook:
    import nbformat

    try:
        saved: Notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise InputError(f"{path} is not a notebook. Repair it, or move it away to get a new one.") from error
    return saved


def _save_notebook(state: ResearchState, folder: Path) -> Edition:
    import nbformat

    current = edition(fresh_notebook(state, folder), folder)
    if state.config.get("citation_style", citations.STYLES[0]).lower() not in citations.STYLES:
        _write(folder / STYLE_COPY, style(state, folder))
    _save_tables(state, folder)
    if not current.edited:
        _write(current.path, nbformat.writes(nbformat.from_dict(current.notebook)) + "\n")
    return current


def _save_tables(state: ResearchState, folder: Path) -> None:
    """A table that the user changed stays, until the run has a newer one. Then it is kept beside that."""
    published = {
        entry
        for path in notebooks(folder)
        for entry in read_notebook(path)["metadata"].get(KEY, {}).get("tables", {}).items()
    }
    for table in (table_file(state, inquiry) for inquiry in state.inquiries):
        path = folder / table.name
        saved = digest(path.read_bytes().hex()) if path.exists() else None
        if saved and saved != digest(table.content.hex()) and (table.name, saved) not in published:
            if (table.name, digest(table.content.hex())) in published:
                continue
            path.replace(path.with_stem(f"{path.stem}-edited-{saved[:6]}"))
        _write(path, table.content)


def _replace_figures(folder: Path, figures: dict[str, bytes]) -> None:
    written = {_write(folder / name, content) for name, content in figures.items()}
    for stale in set((folder / FIGURES).glob("figure-[0-9]*.*")) - written:
        stale.unlink()


def _digest(source: Notebook) -> str:
    """Of what a person writes. JupyterLab may add an empty cell, and changes metadata by itself."""
    return digest(*(cell["source"] for cell in source["cells"] if cell["source"].strip()))


def _known(format: str) -> str:
    name = {"markdown": "md", "notebook": "ipynb"}.get(format.lower(), format.lower().lstrip("."))
    if name not in get_args(Format):
        raise InputError(f'There is no format "{format}". Choose from {", ".join(get_args(Format))}.')
    return name


def _write(path: Path, content: str | bytes) -> Path:
    """All or nothing. An unchanged file is left alone, so that JupyterLab sees no conflict."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return path
    partial = path.with_name(f".{uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise InputError(
            f"{path} could not be written: {error.strerror}. Close it in other programs and try again."
        ) from error
    return path
