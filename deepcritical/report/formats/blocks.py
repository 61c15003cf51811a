"""Any notebook as prose, code, pictures and printouts."""

import base64
import mimetypes
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from deepcritical.models import VERDICT_MIME
from deepcritical.report import markup

Node = Mapping[str, Any]

KEY = "deepcritical"
"""Under which a report keeps its metadata, in the notebook and in each cell."""
PLOTLY_MIME = "application/vnd.plotly.v1+json"
SUFFIXES = {"image/svg+xml": "svg", "image/png": "png", "image/jpeg": "jpg", "image/gif": "gif"}

_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_IMAGE_OR_FENCE = re.compile(r"^```.*?^```|^!\[(?P<alt>[^\]\n]*)\]\((?P<url>[^)\s]+)\)$", re.M | re.S)
_CAPTION = re.compile(r"\*\*Figure \d+\.\*\*")


@dataclass(frozen=True)
class Prose:
    markdown: str


@dataclass(frozen=True)
class Code:
    source: str
    title: str
    """Empty for a cell of the user's own."""
    only_draws: bool = False


@dataclass(frozen=True)
class Picture:
    """A still image, an interactive plot, or both."""

    alt: str = ""
    mime: str = ""
    data: bytes = b""
    plotly: Node | None = None
    caption: str = ""


@dataclass(frozen=True)
class Printout:
    text: str


Block = Prose | Code | Picture | Printout


@dataclass(frozen=True)
class Document:
    title: str
    blocks: list[Block]
    quotes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each finding that is cited, its `study`, `quote` and `place`."""


def read(notebook: Node, name: str = "", folder: Path | None = None) -> Document:
    """`folder` holds the images that the notebook's Markdown refers to."""
    blocks: list[Block] = []
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            blocks += _code(cell)
        elif cell["cell_type"] == "markdown":
            if blocks and isinstance(blocks[-1], Picture) and _CAPTION.match(cell["source"]):
                blocks[-1] = replace(blocks[-1], caption=cell["source"])
            else:
                blocks += _markdown(cell, folder)
    ours = notebook["metadata"].get(KEY, {})
    title = notebook["metadata"].get("title") or name
    return Document(title, [*_warning(notebook), *blocks], ours.get("quotes", {}))


def displayed(cell: Node, mime: str) -> list[Any]:
    return [output["data"][mime] for output in cell.get("outputs", []) if mime in output.get("data", {})]


def moved(cell: Node) -> bool:
    """Whether a verdict cell was run again, and now says something other than the text around it."""
    published = cell["metadata"].get(KEY, {}).get("verdict")
    return bool(published) and any(
        verdict[name] != value
        for verdict in displayed(cell, VERDICT_MIME)
        for name, value in published.items()
    )


def _warning(notebook: Node) -> list[Prose]:
    titles = [cell["metadata"][KEY]["title"] for cell in notebook["cells"] if moved(cell)]
    return [
        Prose(
            f"> **{markup.escape(title)} has changed since the text was written.** The notebook was edited "
            "and run again. Its cells and figures show the new result; its text and tables may not."
        )
        for title in titles
    ]


def _markdown(cell: Node, folder: Path | None) -> Iterator[Block]:
    source, start = cell["source"], 0
    for match in _IMAGE_OR_FENCE.finditer(source):
        if match["url"] and (picture := _image(unquote(match["url"]), cell, folder)):
            yield Prose(source[start : match.start()])
            yield replace(picture, alt=match["alt"])
            start = match.end()
    yield Prose(source[start:])


def _image(url: str, cell: Node, folder: Path | None) -> Picture | None:
    if attached := cell.get("attachments", {}).get(url.removeprefix("attachment:")):
        return _picture(attached)
    mime = mimetypes.guess_type(url)[0]
    if folder and mime in SUFFIXES and (path := folder / url).is_file():
        return Picture(mime=mime, data=path.read_bytes())
    return None


def _code(cell: Node) -> Iterator[Block]:
    if cell["source"].strip():
        about = cell["metadata"].get(KEY, {})
        yield Code(cell["source"], about.get("title", ""), about.get("only_draws", False))
    yield from outputs(cell)


def outputs(cell: Node) -> Iterator[Block]:
    for output in cell["outputs"]:
        if output["output_type"] == "stream":
            yield Printout(_COLOURS.sub("", output["text"]).rstrip())
        elif output["output_type"] == "error":
            yield Printout(f"{output['ename']}: {output['evalue']}")
        else:
            yield from _display(output["data"])


def _display(bundle: Node) -> Iterator[Block]:
    if picture := _picture(bundle):
        yield picture
    elif VERDICT_MIME in bundle:
        outcome, _, rest = bundle["text/plain"].partition(" ")
        yield Prose(f"> **{markup.escape(outcome)}** {markup.escape(rest)}")
    elif "text/markdown" in bundle:
        yield Prose(bundle["text/markdown"])
    elif "<table" in bundle.get("text/html", ""):
        yield from _tables(bundle["text/html"])
    elif "text/plain" in bundle:
        yield Printout(_COLOURS.sub("", bundle["text/plain"]))


def _picture(bundle: Node) -> Picture | None:
    text = bundle.get("text/plain", "")
    alt = "" if text.startswith(("<", "Figure(")) else text
    for mime in SUFFIXES:
        if mime in bundle:
            is_text = bundle[mime].lstrip().startswith("<")
            data = bundle[mime].encode() if is_text else base64.b64decode(bundle[mime])
            return Picture(alt, mime, data, bundle.get(PLOTLY_MIME))
    return Picture(alt, plotly=bundle[PLOTLY_MIME]) if PLOTLY_MIME in bundle else None


def _tables(source: str) -> Iterator[Prose]:
    """Only the words of an HTML output are kept, so nothing in it can run or fetch."""
    from lxml import html

    page = html.fromstring(f"<div>{source}</div>")
    for element in page.iter("br"):
        element.text = "\n"
    for element in page.iter("table", "p"):
        if element.tag == "p":
            if next(element.iterancestors("table"), None) is None:
                yield Prose("<br>".join(map(markup.escape, element.text_content().strip().splitlines())))
        elif rows := [_row(row) for row in element.iter("tr")]:
            width = max(map(len, rows))
            rows.insert(1, ["---"] * width)
            yield Prose("\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows))


def _row(row: Any) -> list[str]:
    cells: list[str] = []
    for cell in row.iter("th", "td"):
        span = cell.get("colspan", "1")
        cells += [markup.escape(cell.text_content())] + [""] * (
            min(int(span), 50) - 1 if span.isdigit() else 0
        )
    return cells
