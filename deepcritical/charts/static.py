"""A drawing as SVG, through matplotlib."""

import html
import io
import re
import threading
import warnings
from typing import TYPE_CHECKING, Any

from deepcritical.charts.marks import LIGHT, TEXT_SIZE, Areas, Drawing, Labels, Lines, Mark, Panel, Points
from deepcritical.models import digest

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH = 720

_POINTS = 0.75
"""In one pixel."""
_SYMBOLS = {"circle": "o", "square": "s", "diamond": "D", "up": "^", "down": "v", "left": "<", "right": ">"}
_NOT_XML = re.compile("[\x00-\x09\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_FONTS = re.compile(r"'DejaVu Sans'(, '[^']+'|, sans-serif)*")
# Matplotlib keeps its settings and its font cache for the whole process.
_DRAWING = threading.Lock()
_KEPT = 64
_latest: dict[str, str] = {}


def svg(drawing: Drawing) -> str:
    """A report, its exports and the panel all ask for the same charts, so the latest are kept."""
    key = digest(repr(drawing))
    drawn = _latest.get(key) or _render(drawing, key)
    with _DRAWING:
        _latest[key] = drawn
        if len(_latest) > _KEPT:
            del _latest[next(iter(_latest))]
    return drawn


def _render(drawing: Drawing, salt: str) -> str:
    import matplotlib

    style: dict[Any, Any] = {
        "svg.fonttype": "none",
        # Ids must differ between charts that share a page, and not between runs.
        "svg.hashsalt": salt,
        "text.usetex": False,
        "text.parse_math": False,
        "font.family": "DejaVu Sans",
        "font.size": TEXT_SIZE * _POINTS,
        "figure.autolayout": False,
        "figure.constrained_layout.use": False,
        "savefig.bbox": "standard",
    }
    text = io.StringIO()
    with _DRAWING, matplotlib.rc_context(style), warnings.catch_warnings():
        # The viewer's fonts draw the text, so a glyph that matplotlib lacks does no harm.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        _figure(drawing).savefig(text, format="svg", facecolor="white", metadata=metadata)
    opening, _, body = text.getvalue().partition("<svg ")[2].partition(">")
    body = _FONTS.sub("Arial, Helvetica, 'Liberation Sans', 'DejaVu Sans', sans-serif", body)
    return f'<svg role="img" {opening}>\n <title>{html.escape(_text(drawing.alt))}</title>{body}'


def _text(text: str) -> str:
    return _NOT_XML.sub(" ", text)


def _figure(drawing: Drawing) -> "Figure":
    from matplotlib.figure import Figure

    figure = Figure(figsize=(WIDTH / 96, drawing.height / 96))
    margin = drawing.margins
    left, width = margin["l"] / WIDTH, 1 - (margin["l"] + margin["r"]) / WIDTH
    bottom, top = margin["b"] / drawing.height, 1 - margin["t"] / drawing.height
    for panel in drawing.panels:
        place = (left + width * panel.left, bottom, width * (panel.right - panel.left), top - bottom)
        axes = figure.add_axes(place, facecolor="none")
        _frame(axes, panel)
        for order, mark in enumerate(panel.marks):
            _draw(axes, mark, order)
    if drawing.has_legend:
        figure.legend(loc="upper right", ncols=6, frameon=False, handletextpad=0.1, labelcolor=LIGHT["ink"])
    return figure


def _frame(axes: "Axes", panel: Panel) -> None:
    axes.set(xlim=(panel.x.start, panel.x.end), ylim=(panel.y.start, panel.y.end))
    axes.grid(False)
    axes.spines[["top", "right"]].set_visible(False)
    for drawn, axis, side in ((axes.xaxis, panel.x, "bottom"), (axes.yaxis, panel.y, "left")):
        axes.spines[side].set(visible=bool(axis.ticks), color=LIGHT["muted"], linewidth=0.7)
        drawn.set_visible(bool(axis.ticks))
        if axis.ticks:
            drawn.set_ticks([place for place, _ in axis.ticks], [_text(label) for _, label in axis.ticks])
            drawn.set_tick_params(color=LIGHT["muted"], labelcolor=LIGHT["ink"], width=0.7, length=3)
            drawn.set_label_text(_text(axis.label), color=LIGHT["ink"])


def _draw(axes: "Axes", mark: Mark, order: int) -> None:
    from matplotlib.collections import LineCollection, PolyCollection

    colour = LIGHT[mark.tone]
    shared: dict[str, Any] = {"zorder": 3 + order, "clip_on": isinstance(mark, Areas | Lines)}
    if isinstance(mark, Points):
        sizes = mark.size if isinstance(mark.size, list) else [mark.size]
        axes.scatter(
            mark.x,
            mark.y,
            s=[(size * _POINTS) ** 2 for size in sizes],
            marker=_SYMBOLS[mark.symbol],
            facecolors="none" if mark.hollow else colour,
            edgecolors=colour,
            linewidths=0.9 * mark.hollow,
            alpha=mark.opacity,
            label=_text(mark.name),
            **shared,
        )
    elif isinstance(mark, Labels):
        weight = "bold" if mark.bold else "normal"
        for x, y, text in mark.items:
            axes.text(x, y, _text(text), ha=mark.align, va="center", color=colour, weight=weight, **shared)
    elif isinstance(mark, Lines):
        dashes = (0, (4, 3)) if mark.dashed else "solid"
        width = mark.width * _POINTS
        axes.add_collection(
            LineCollection(mark.paths, colors=colour, lw=width, linestyles=[dashes], **shared)
        )
    else:
        edge = LIGHT[mark.outline] if mark.outline else "none"
        axes.add_collection(PolyCollection(mark.paths, facecolors=colour, edgecolors=edge, lw=0.7, **shared))
