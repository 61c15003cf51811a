"""Gives each Plotly figure of a model's cell a PNG twin, for exports that run no JavaScript.

Its source is sent to the cell's kernel, so the drawing is within the sandbox and its limits.
"""

import base64
import io
import os
import re
from typing import Any

PLOTLY = "application/vnd.plotly.v1+json"
Json = dict[str, Any]


def install(shell: Any) -> None:
    os.environ["PLOTLY_RENDERER"] = "plotly_mimetype"
    shell.display_pub.register_hook(add_still)


def add_still(message: Json) -> Json:
    data = message["content"].get("data", {})
    if PLOTLY in data and not {"image/png", "image/svg+xml"} & data.keys():
        layout = data[PLOTLY].get("layout", {})
        data["text/plain"] = f"Figure: {title(layout) or 'untitled'}"
        try:
            data["image/png"] = draw(data[PLOTLY]["data"], layout)
        except Exception:  # A twin is drawn whole or not at all, and never fails the cell.
            data["text/plain"] += " (interactive only: open the notebook to see it)"
    return message


def draw(traces: list[Json], layout: Json) -> str:
    import matplotlib
    from matplotlib.figure import Figure

    traces = [trace for trace in traces if trace.get("visible", True) is True]
    # A group keeps its colour in every facet, since only one of them has the legend.
    groups = [trace.get("legendgroup") or number for number, trace in enumerate(traces)]
    colours = {group: f"C{number}" for number, group in enumerate(dict.fromkeys(groups))}
    traces = [trace | {"colour": colours[group]} for trace, group in zip(traces, groups, strict=True)]
    panels: dict[tuple[str, str], list[Json]] = {}
    for trace in traces:
        panels.setdefault((trace.get("xaxis", "x")[1:], trace.get("yaxis", "y")[1:]), []).append(trace)
    columns = min(len(panels), 2)
    rows = -(-len(panels) // columns)
    with matplotlib.rc_context({"text.parse_math": False, "axes.formatter.use_mathtext": False}):
        figure = Figure(figsize=(7.5, 1 + 3.4 * rows), layout="constrained")
        figure.suptitle(title(layout))
        for number, ((x, y), members) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(rows, columns, number)
            panel(axes, members, layout)
            decorate(axes, layout, x, y)
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=120, metadata={"Software": None})
    return base64.b64encode(image.getvalue()).decode()


def panel(axes: Any, traces: list[Json], layout: Json) -> None:
    kinds: dict[str, list[Json]] = {}
    for trace in traces:
        kinds.setdefault(trace.get("type", "scatter"), []).append(trace)
    for kind, members in kinds.items():
        PAINTERS[kind](axes, members, layout)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(frameon=False)


def decorate(axes: Any, layout: Json, x: str, y: str) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    for letter, number in (("x", x), ("y", y)):
        axis, own = layout.get(f"{letter}axis{number}", {}), getattr(axes, f"{letter}axis")
        own.set_label_text(title(axis))
        if axis.get("type") == "log":
            axes.set(**{f"{letter}scale": "log"})
            own.set_major_formatter("{x:g}")
            own.set_minor_formatter("")
        if "tickvals" in axis and "ticktext" in axis:
            own.set_ticks(values(axis["tickvals"]), [plain(text) for text in axis["ticktext"]])
        if axis.get("autorange") == "reversed":
            own.set_inverted(True)
    for shape in layout.get("shapes", []):
        across, up = shape.get("xref", "x"), shape.get("yref", "y")
        style = {"color": "grey", "linestyle": "--", "linewidth": 1}
        if shape.get("type") != "line":
            continue
        if (across, up) == (f"x{x}", f"y{y}"):
            axes.plot([shape["x0"], shape["x1"]], [shape["y0"], shape["y1"]], **style)
        elif across == f"x{x}":
            axes.axvline(shape["x0"], **style)
        elif up == f"y{y}":
            axes.axhline(shape["y0"], **style)
    for note in layout.get("annotations", []):
        if (note.get("xref", "x"), note.get("yref", "y")) == (f"x{x}", f"y{y}"):
            axes.annotate(plain(note.get("text", "")), (note["x"], note["y"]), fontsize=8)
        elif heads(note, layout.get(f"xaxis{x}", {}), layout.get(f"yaxis{y}", {})):
            axes.set_title(plain(note.get("text", "")), fontsize=10)


def heads(note: Json, across: Json, up: Json) -> bool:
    """Whether an annotation is the title of this subplot or facet."""
    (left, right), (bottom, top) = across.get("domain", (0, 1)), up.get("domain", (0, 1))
    spots = (((left + right) / 2, top), (right, (bottom + top) / 2))
    on_paper = note.get("xref") == note.get("yref") == "paper"
    return on_paper and any(abs(note.get("x", 9) - x) + abs(note.get("y", 9) - y) < 0.01 for x, y in spots)


def points(axes: Any, traces: list[Json], layout: Json) -> None:
    for trace in traces:
        x, y = coordinates(trace)
        mode = trace.get("mode", "lines+markers")
        if trace.get("fill") == "toself":
            axes.fill(x, y, alpha=0.25, **key(trace))
            continue
        axes.errorbar(
            x,
            y,
            **errors(trace),
            marker="o" if "markers" in mode else "",
            markersize=4,
            linestyle="-" if "lines" in mode else "",
            drawstyle={"hv": "steps-post", "vh": "steps-pre"}.get(
                trace.get("line", {}).get("shape"), "default"
            ),
            **key(trace),
        )


def bars(axes: Any, traces: list[Json], layout: Json) -> None:
    """Side by side, even where Plotly stacks them."""
    flat = traces[0].get("orientation") == "h"
    pairs = [coordinates(trace)[:: -1 if flat else 1] for trace in traces]
    names = list(dict.fromkeys(name for places, _ in pairs for name in places))
    shared = sum(len(places) for places, _ in pairs) > len(names)
    width = 0.8 / len(traces) if shared else 0.8
    for number, (trace, (places, heights)) in enumerate(zip(traces, pairs, strict=True)):
        if len(set(places)) < len(places):
            raise ValueError("Plotly adds up bars in one place, and matplotlib would hide them")
        shift = (number + 0.5) * width - 0.4 if shared else 0
        centres = [names.index(place) + shift for place in places]
        (axes.barh if flat else axes.bar)(centres, heights, width, **errors(trace), **key(trace))
    (axes.yaxis if flat else axes.xaxis).set_ticks(range(len(names)), map(plain, names))


def histograms(axes: Any, traces: list[Json], layout: Json) -> None:
    if any("y" in trace or trace.get("histnorm") or "cumulative" in trace for trace in traces):
        raise ValueError("only plain counts are drawn")
    samples = [present(values(trace["x"])) for trace in traces]
    keys = {name: [key(trace)[name] for trace in traces] for name in ("label", "color")}
    axes.hist(samples, bins=traces[0].get("nbinsx") or 20, **keys)


def boxes(axes: Any, traces: list[Json], layout: Json) -> None:
    """Violins too."""
    flat = traces[0].get("orientation") == "h" or "y" not in traces[0]
    measure, group = "xy" if flat else "yx"
    samples: dict[str, list[Any]] = {}
    for number, trace in enumerate(traces):
        numbers, name = values(trace[measure]), trace.get("name", f"trace {number}")
        groups = values(trace[group]) if group in trace else [name] * len(numbers)
        for place, value in zip(groups, numbers, strict=True):
            box = f"{place}\n{name}" if len(traces) > 1 and str(place) != name else place
            samples.setdefault(plain(box), []).append(value)
    orientation = "horizontal" if flat else "vertical"
    axes.boxplot(list(map(present, samples.values())), tick_labels=list(samples), orientation=orientation)


def heatmaps(axes: Any, traces: list[Json], layout: Json) -> None:
    (trace,) = traces
    axes.figure.colorbar(axes.imshow(values(trace["z"]), origin="lower", aspect="auto"))
    for letter in trace.keys() & {"x", "y"}:
        names = values(trace[letter])
        getattr(axes, f"{letter}axis").set_ticks(range(len(names)), map(plain, names))


PAINTERS = {
    "scatter": points,
    "scattergl": points,
    "bar": bars,
    "histogram": histograms,
    "box": boxes,
    "violin": boxes,
    "heatmap": heatmaps,
}


def values(array: Any) -> list[Any]:
    """Plotly keeps NumPy arrays as base64."""
    import numpy

    if not isinstance(array, dict):
        return [float("nan") if value is None else value for value in array]
    numbers = numpy.frombuffer(base64.b64decode(array["bdata"]), dtype=array["dtype"])
    return list(numbers.reshape([int(size) for size in str(array.get("shape", -1)).split(",")]).tolist())


def coordinates(trace: Json) -> tuple[list[Any], list[Any]]:
    x, y = values(trace.get("x", [])), values(trace.get("y", []))
    return x or list(range(len(y))), y or list(range(len(x)))


def errors(trace: Json) -> Json:
    found = {}
    for letter in "xy":
        if "array" in (error := trace.get(f"error_{letter}", {})):
            found[f"{letter}err"] = [values(error.get("arrayminus", error["array"])), values(error["array"])]
    return found


def present(sample: list[Any]) -> list[Any]:
    return [value for value in sample if value == value]  # NaN alone differs from itself.


def key(trace: Json) -> Json:
    """How the legend shows a trace."""
    label = plain(trace.get("name", "")) if trace.get("showlegend", True) else ""
    return {"label": label, "color": trace["colour"]}


def title(part: Json) -> str:
    text = part.get("title", "")
    return plain(text.get("text", "") if isinstance(text, dict) else text)


def plain(text: object) -> str:
    return re.sub(r"</?[a-z][^<>]*>", "", str(text).replace("<br>", "\n"))
