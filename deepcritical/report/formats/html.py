"""HTML in one file, which asks nothing of the network."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape, unescape
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_args

import mistune
from markupsafe import Markup

from deepcritical.models import Outcome
from deepcritical.report import templating
from deepcritical.report.formats.blocks import Block, Code, Document, Picture, Printout, Prose

_HARMLESS = re.compile(r"<(/?(?:span|sup|sub|small|b|i|em|strong|u|s|br|kbd|code))(?:\s[^>]*|/)?>", re.I)
_ANCHOR = re.compile(r'<a id="[\w-]+">|</a>')
_CAPTION = re.compile(r"<strong>Table \w+\.</strong>")


def render(document: Document) -> str:
    """The whole page, with Plotly itself if there is a plot."""
    renderer = _Renderer(document.quotes)
    parts = [_part(block, renderer) for block in document.blocks]
    plotted = any(isinstance(block, Picture) and block.plotly for block in document.blocks)
    return templating.html(
        "page",
        document=document,
        parts=parts,
        contents=renderer.contents,
        interactive=True,
        style=Markup(templating.asset("page.css") + templating.asset("body.css")),
        script=Markup(templating.asset("page.js")),
        plotly=Markup(_plotly_js()) if plotted else "",
    )


def fragment(document: Document) -> str:
    """The article alone, with still figures and no script, to be set into another page."""
    renderer = _Renderer(document.quotes)
    parts = [_part(block, renderer) for block in document.blocks]
    return templating.html(
        "fragment", parts=parts, interactive=False, style=Markup(templating.asset("body.css"))
    )


@dataclass(frozen=True)
class _Part:
    kind: str
    block: Block
    html: Markup
    image: str = ""


def _part(block: Block, renderer: "_Renderer") -> _Part:
    match block:
        case Prose():
            return _Part("prose", block, renderer.convert(block.markdown))
        case Code():
            return _Part("code", block, _highlighted(block.source))
        case Printout():
            return _Part("printout", block, Markup())
        case Picture():
            # As an image, an SVG can neither run a script nor fetch anything.
            image = block.mime and f"data:{block.mime};base64,{base64.b64encode(block.data).decode()}"
            return _Part("picture", block, renderer.convert(block.caption), image)


def _highlighted(source: str) -> Markup:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    return Markup(highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)))


def _plotly_js() -> str:
    """Read from the package's folder, since importing Plotly is slow."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")


class _Renderer(mistune.HTMLRenderer):
    def __init__(self, quotes: Mapping[str, Mapping[str, str]]) -> None:
        super().__init__(escape=False)
        self._quotes = quotes
        self._parse = mistune.create_markdown(renderer=self, plugins=["table", "strikethrough"])
        self.contents: list[tuple[int, str, str]] = []

    def convert(self, markdown: str) -> Markup:
        page = str(self._parse(markdown))
        return Markup(
            page.replace("<table>", '<div class="table"><table>').replace("</table>", "</table></div>")
        )

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        words = unescape(re.sub("<[^>]*>", "", text))
        anchor = re.sub(r"\W+", "-", words.lower()).strip("-")[:60] or "section"
        if any(anchor == taken for _, taken, _ in self.contents):
            anchor += f"-{len(self.contents)}"
        self.contents.append((level, anchor, words))
        return f'<h{level} id="{anchor}">{text}</h{level}>\n'

    def paragraph(self, text: str) -> str:
        kind = "caption" if _CAPTION.match(text) else "reference" if text.startswith('<a id="ref-') else ""
        return f'<p class="{kind}">{text}</p>\n' if kind else super().paragraph(text)

    def strong(self, text: str) -> str:
        if text.lower() in get_args(Outcome):
            return f'<strong class="verdict {text.lower()}">{text}</strong>'
        return super().strong(text)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        finding = (title or "").removeprefix("Finding ")
        if finding not in self._quotes:
            return super().link(text, url, title)
        quote = escape(self._quotes[finding]["quote"])
        return f'<a href="{self.safe_url(url)}" data-quote="{escape(finding)}" title="{quote}">{text}</a>'

    def image(self, text: str, url: str, title: str | None = None) -> str:
        """An image from elsewhere becomes a link to it."""
        return super().link(text or "Image", url, title)

    def inline_html(self, html: str) -> str:
        if harmless := _HARMLESS.fullmatch(html):
            return f"<{harmless[1]}>"
        return html if _ANCHOR.fullmatch(html) else escape(html)

    def block_html(self, html: str) -> str:
        from nbconvert.filters.strings import clean_html

        return str(clean_html(html))
