"""What a model's cell may show: nothing that runs, links or fetches when a report is opened."""

import base64
import html
import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import lxml.html
from lxml import etree

from deepcritical.kernel.outputs import UNPRINTABLE, Output, tidy

PLOTLY = "application/vnd.plotly.v1+json"

# Maps and images are missing: they fetch tiles, outlines or pictures.
TRACES = re.compile(
    "bar|barpolar|box|contour|funnel|heatmap|histogram(2d(contour)?)?|icicle|indicator|parcats|parcoords|pie"
    "|sankey|scatter(3d|gl|polar|ternary)?|splom|sunburst|surface|table|treemap|violin|waterfall"
)
FETCHING_KEYS = re.compile(r"images|updatemenus|sliders|(geo|map|mapbox)\d*|__proto__")
# Plotly reads a little HTML in any text, including links and styles.
ACTIVE_TAG = re.compile(r"<(?!/?(?:b|i|em|br|sub|sup|extra) ?/?>)(?=[/!a-z])", re.IGNORECASE)
SVG_TAGS = re.compile(
    "svg|g|defs|use|path|rect|circle|ellipse|line|polyline|polygon|text|tspan|title|desc|clipPath|style"
)
# CSS can spell "url" with escapes, and has other functions that fetch.
FETCHING_STYLE = re.compile(r"url\((?!#)|image-set|image\(|src\(|[@\\<]", re.IGNORECASE)
MATPLOTLIB_STYLE = "*{stroke-linejoin: round; stroke-linecap: butt}"
TABLE_TAGS = frozenset({"table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"})
MAX_TABLE = 200_000


def inert(output: Output) -> Output:
    """The output with only the MIME types that could be made safe."""
    if "data" not in output:
        return output
    data = {}
    for mime, clean in CLEANERS.items():
        if mime in output["data"]:
            with suppress(
                ValueError, TypeError, LookupError, AttributeError, RecursionError, etree.LxmlError
            ):
                data[mime] = clean(output["data"][mime])
    return output | {
        "data": data or {"text/plain": "[An output was left out: it could be active.]"},
        "metadata": {},
    }


def _png(encoded: str) -> str:
    image = base64.b64decode(encoded)
    if not image.startswith(b"\x89PNG\r\n\x1a\n"):
        raise ValueError("not a PNG")
    return base64.b64encode(image).decode()


def _figure(figure: dict[str, Any]) -> dict[str, Any]:
    if not all(TRACES.fullmatch(trace.get("type", "scatter")) for trace in figure["data"]):
        raise ValueError("a trace that could fetch")
    return {"data": _plain(list(figure["data"])), "layout": _plain(dict(figure.get("layout", {})))}


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items() if not FETCHING_KEYS.fullmatch(key)}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, str):
        return ACTIVE_TAG.sub("&lt;", UNPRINTABLE.sub("", value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _svg(text: str) -> str:
    """A drawing of plain shapes and text passes, and any other is dropped whole."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(text.encode(), parser)
    etree.strip_elements(root, "{*}metadata")
    for element in root.iter():
        tag = etree.QName(element).localname
        # Where an export inlines the drawing, a style sheet would apply to the whole report.
        if not SVG_TAGS.fullmatch(tag) or (
            tag == "style" and "".join(element.itertext()) != MATPLOTLIB_STYLE
        ):
            raise ValueError("not a plain shape")
        for key, value in element.items():
            name = etree.QName(key).localname.lower()
            links = name in ("href", "base") and not value.startswith("#")
            if links or name.startswith("on") or FETCHING_STYLE.search(value):
                raise ValueError("an attribute that could run or fetch")
    if etree.QName(root).localname != "svg":
        raise ValueError("not a drawing")
    root.attrib.pop("style", None)
    return etree.tostring(root, encoding="unicode")


def _tables(text: str) -> str:
    """The tables in some HTML, written anew from their text alone."""
    page = lxml.html.document_fromstring(text)
    etree.strip_elements(page, "script", "style", with_tail=False)
    tables = "".join(_table_part(table) for table in page.iterfind(".//table"))
    if not 0 < len(tables) <= MAX_TABLE:
        raise ValueError("no table of a size to show")
    return tables


def _table_part(element: Any) -> str:
    if element.tag in ("caption", "th", "td"):
        # Jupyter typesets what stands between dollar signs, and TeX has links.
        words = html.escape(tidy(" ".join(element.text_content().split())))
        inside = words.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
    else:
        inside = "".join(_table_part(child) for child in element if child.tag in TABLE_TAGS)
    spans = "".join(
        f' {name}="{element.get(name)}"'
        for name in ("colspan", "rowspan")
        if re.fullmatch("[0-9]{1,3}", element.get(name, ""))
    )
    return f"<{element.tag}{spans}>{inside}</{element.tag}>"


CLEANERS: dict[str, Callable[[Any], Any]] = {
    "text/plain": tidy,
    "text/html": _tables,
    "image/png": _png,
    "image/svg+xml": _svg,
    PLOTLY: _figure,
}
