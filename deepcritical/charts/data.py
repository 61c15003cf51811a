"""Plots of the user's own table."""

from typing import TYPE_CHECKING

from deepcritical.charts import scales
from deepcritical.charts.chart import Chart, notice
from deepcritical.charts.marks import Areas, Axis, Labels, Lines, Mark, Panel, Points, box, short

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_POINTS = 1500
"""Of more rows, an even sample is drawn. Boxes and lines still come from all of them."""

_EMPTY = "No row has a value in both columns."


def _complete(frame: "DataFrame", columns: list[str]) -> "DataFrame":
    pair = frame[columns]
    return pair[~pair.isin([float("inf"), -float("inf")]).any(axis=1)].dropna()


def _name(level: object) -> str:
    return f"{level:g}" if isinstance(level, float) else str(level)


def groups(frame: "DataFrame", value: str, by: str) -> Chart:
    """Every observation, over its group's quartiles and median."""
    rows = _complete(frame, [value, by])
    title = f"{value} by {by}"
    if rows.empty:
        return notice(title, _EMPTY)
    split = list(rows.groupby(by, observed=True)[value])
    marks: list[Mark] = []
    for place, (_, values) in enumerate(split):
        low, median, high = values.quantile([0.25, 0.5, 0.75])
        shown = values.iloc[:: len(rows) // MAX_POINTS + 1].tolist()
        # Multiples of the golden ratio spread the points evenly, and the same way each time.
        spread = [place + 0.44 * ((0.5 + index * 0.618034) % 1 - 0.5) for index in range(len(shown))]
        marks += [
            Areas(paths=[box(low, high, place - 0.32, place + 0.32)], outline="rule"),
            Points(x=shown, y=spread, size=6, opacity=0.6),
            Lines(paths=[[(median, place - 0.32), (median, place + 0.32)]], width=2),
        ]
    y = Axis(start=len(split) - 0.5, end=-0.5)
    names = [
        (0.0, float(at), f"{short(_name(name), 24)}\nn = {len(v):,}") for at, (name, v) in enumerate(split)
    ]
    x = scales.linear(
        [rows[value].min(), rows[value].max()], f"{short(value, 50)} (box: quartiles and median)"
    )
    panels = [Panel(right=0.2, y=y, marks=[Labels(items=names)]), Panel(left=0.21, x=x, y=y, marks=marks)]
    medians = "; ".join(f"{_name(name)} {values.median():.4g}" for name, values in split)
    return Chart(title=title, alt=f"{title}. Medians: {medians}.", height=60 * len(split) + 60, panels=panels)


def scatter(frame: "DataFrame", x: str, y: str) -> Chart:
    """Every pair, with the least-squares line."""
    rows = _complete(frame, [x, y]).astype(float)
    title = f"{y} against {x}"
    if rows.empty:
        return notice(title, _EMPTY)
    shown = rows.iloc[:: len(rows) // MAX_POINTS + 1]
    marks: list[Mark] = [Points(x=shown[x].tolist(), y=shown[y].tolist(), size=6, opacity=0.6)]
    if rows[x].nunique() > 1:
        across, up = rows[x] - rows[x].mean(), rows[y] - rows[y].mean()
        slope = (across * up).sum() / (across**2).sum()
        line = [
            (end, rows[y].mean() + slope * (end - rows[x].mean())) for end in (rows[x].min(), rows[x].max())
        ]
        marks.append(Lines(paths=[line], width=1.5))
    axes = [scales.linear([rows[name].min(), rows[name].max()], short(name, 50)) for name in (x, y)]
    alt = f"{title}, for {len(rows):,} rows, with the least-squares line."
    return Chart(title=title, alt=alt, height=380, panels=[Panel(x=axes[0], y=axes[1], marks=marks)])


def shares(frame: "DataFrame", group: str, outcome: str) -> Chart:
    """For each group, the share of it that has each outcome."""
    rows = _complete(frame, [group, outcome])
    title = f"{outcome} by {group}"
    if rows.empty:
        return notice(title, _EMPTY)
    table = rows.value_counts().unstack(fill_value=0).sort_index().sort_index(axis=1)
    width = 0.78 / len(table.columns)
    tracks, bars, figures = [], [], []
    for row, counts in enumerate(table.to_numpy()):
        for place, count in enumerate(counts):
            left, share = 0.22 + width * place, count / counts.sum()
            tracks.append(box(left, left + 0.9 * width, row + 0.05, row + 0.35))
            bars.append(box(left, left + 0.9 * width * share, row + 0.05, row + 0.35))
            figures.append((left, row - 0.2, f"{share:.0%} ({count:,})" if width > 0.1 else f"{share:.0%}"))
    heads = [
        (0.22 + width * at, -0.85, short(_name(name), int(width * 95) + 1)) for at, name in enumerate(table)
    ]
    marks: list[Mark] = [
        Areas(paths=tracks),
        Areas(paths=bars, tone="accent"),
        Labels(items=[(0, -0.85, short(group, 22)), (0.22, -1.35, short(outcome, 70))], bold=True),
        Labels(items=[*heads, *((0, row, short(_name(name), 24)) for row, name in enumerate(table.index))]),
        Labels(items=figures, tone="muted"),
    ]
    panel = Panel(y=Axis(start=len(table) - 0.5, end=-1.7), marks=marks)
    alt = f"{title}: each outcome's share of each group, in {len(rows):,} rows."
    return Chart(title=title, alt=alt, height=38 * len(table) + 60, panels=[panel])
