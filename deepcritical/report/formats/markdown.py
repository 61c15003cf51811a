"""Markdown, with each figure in a file of its own."""

import re
from urllib.parse import quote

from deepcritical.report import markup
from deepcritical.report.formats.blocks import SUFFIXES, Code, Document, Picture, Printout, Prose

INTERACTIVE_ONLY = "*This figure is interactive only. The notebook and the HTML report show it.*"


def render(document: Document, figures_folder: str) -> tuple[str, dict[str, bytes]]:
    """The text, and the content of each figure by its path."""
    parts, figures = [], dict[str, bytes]()
    for block in document.blocks:
        match block:
            case Prose():
                parts.append(block.markdown.strip())
            case Code():
                summary = markup.one_line(block.title).replace("&", "&amp;").replace("<", "&lt;") or "Python"
                code = _fenced(block.source, "python")
                parts.append(f"<details><summary>Code: {summary}</summary>\n\n{code}\n\n</details>")
            case Printout():
                parts.append(_fenced(block.text, "text"))
            case Picture(mime=""):
                parts += [INTERACTIVE_ONLY, block.caption]
            case Picture():
                path = f"{figures_folder}/figure-{len(figures) + 1}.{SUFFIXES[block.mime]}"
                figures[path] = block.data
                parts += [f"![{markup.escape(block.alt) or 'Figure'}]({quote(path)})", block.caption]
    return "\n\n".join(filter(None, parts)) + "\n", figures


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
