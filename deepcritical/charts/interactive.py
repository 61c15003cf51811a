"""A drawing as Plotly JSON."""

import html
from typing import Any

from deepcritical.charts.marks import DARK, LIGHT, TEXT_SIZE, Areas, Axis, Drawing, Labels, Mark, Points, Tone

Json = dict[str, Any]

_FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"
_ANCHORS = {"left": "middle right", "center": "middle center", "right": "middle left"}
_CLEAR = "rgba(0,0,0,0)"


def figure(drawing: Drawing, dark: bool) -> Json:
    colours = DARK if dark else LIGHT
    layout: Json = {
        "height": drawing.height,
        "margin": drawing.margins,
        "font": {"family": _FONT, "size": TEXT_SIZE + 1, "color": colours["ink"]},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": colours["wash"], "font": {"color": colours["ink"]}, "align": "left"},
        "dragmode": False,
        "showlegend": drawing.has_legend,
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
    }
    traces = []
    for place, panel in enumerate(drawing.panels):
        n = str(place + 1) if place else ""
        layout[f"xaxis{n}"] = _axis(panel.x, colours) | {
            "domain": [panel.left, panel.right],
            "anchor": f"y{n}",
        }
        layout[f"yaxis{n}"] = _axis(panel.y, colours) | {"anchor": f"x{n}"}
        shared = {
            "type": "scatter",
            "xaxis": f"x{n}",
            "yaxis": f"y{n}",
            "showlegend": False,
            "hoverinfo": "skip",
        }
        traces += [shared | _trace(mark, colours) for mark in panel.marks]
    return {"data": traces, "layout": layout, "config": {"displayModeBar": False}}


def _text(text: str) -> str:
    """Plotly reads some HTML tags, and hands what lies between dollar signs to MathJax."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("\n", "<br>")


def _axis(axis: Axis, colours: dict[Tone, str]) -> Json:
    return {
        "range": [axis.start, axis.end],
        "visible": bool(axis.ticks),
        "fixedrange": True,
        "tickvals": [place for place, _ in axis.ticks],
        "ticktext": [_text(label) for _, label in axis.ticks],
        "title": {"text": _text(axis.label), "font": {"size": TEXT_SIZE + 1}, "standoff": 6},
        "ticks": "outside",
        "ticklen": 4,
        "tickangle": 0,
        "tickcolor": colours["muted"],
        "linecolor": colours["muted"],
        "showline": True,
        "showgrid": False,
        "zeroline": False,
    }


def _trace(mark: Mark, colours: dict[Tone, str]) -> Json:
    colour = colours[mark.tone]
    if isinstance(mark, Points):
        return _points(mark, colour)
    if isinstance(mark, Labels):
        return {
            "mode": "text",
            "x": [x for x, _, _ in mark.items],
            "y": [y for _, y, _ in mark.items],
            "text": [_text(text) for _, _, text in mark.items],
            "textposition": _ANCHORS[mark.align],
            "textfont": {"color": colour, "weight": 600 if mark.bold else 400},
            "cliponaxis": False,
        }
    closed = isinstance(mark, Areas)
    corners = [corner for path in mark.paths for corner in (*path, *path[:closed], (None, None))]
    trace: Json = {"mode": "lines", "x": [x for x, _ in corners], "y": [y for _, y in corners]}
    if isinstance(mark, Areas):
        line = {"color": colours[mark.outline or mark.tone], "width": 1 if mark.outline else 0}
        return trace | {"fill": "toself", "fillcolor": colour, "line": line}
    return trace | {
        "line": {"color": colour, "width": mark.width, "dash": "4px,3px" if mark.dashed else "solid"}
    }


def _points(mark: Points, colour: str) -> Json:
    symbol = mark.symbol if mark.symbol in ("circle", "square", "diamond") else f"triangle-{mark.symbol}"
    return {
        "mode": "markers",
        "x": mark.x,
        "y": mark.y,
        "marker": {
            "symbol": symbol + "-open" * mark.hollow,
            "size": mark.size,
            "color": colour,
            "opacity": mark.opacity,
            "line": {"width": 1.3 * mark.hollow, "color": colour},
        },
        "name": _text(mark.name),
        "showlegend": bool(mark.name),
        "hovertext": [_text(text) for text in mark.hover],
        "hoverinfo": "text" if mark.hover else "skip",
        "cliponaxis": False,
    } | ({"customdata": mark.ids} if mark.ids else {})
