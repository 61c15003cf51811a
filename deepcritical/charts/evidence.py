"""Charts of findings by their stance: the evidence map, and evidence over time."""

import math
import textwrap
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product

from deepcritical.charts import scales, studies
from deepcritical.charts.chart import Chart, notice
from deepcritical.charts.marks import Axis, Labels, Lines, Mark, Panel, Points, Symbol, Tone, short
from deepcritical.models import Design, Inquiry, MetaAnalysis, ResearchState, RowUse, Stance, Verdict

_LOOKS: dict[Stance, tuple[Symbol, Tone, str]] = {
    "supports": ("up", "accent", "Supports"),
    "contradicts": ("down", "counter", "Contradicts"),
    "neutral": ("circle", "muted", "Neutral or imprecise"),
}
_COLUMNS: dict[str, tuple[Design, ...]] = {
    "Trials": ("randomised", "quasi-randomised"),
    "Observational": ("non-randomised", "cohort", "case-control", "cross-sectional", "case-series"),
    "Lab or model": ("laboratory", "computational"),
    "Reviews": ("review",),
    "Not stated": ("unknown", "protocol"),
}
_LABELS = 0.3
"""The share of the map's width that the hypotheses take."""
_STEP = 13
_MOST_LINES = 8

Placed = tuple[float, float, RowUse]


def _findings(placed: Sequence[Placed]) -> list[Mark]:
    """Shape and colour both give the stance. A finding that did not count is hollow."""
    marks: list[Mark] = []
    for (stance, (symbol, tone, name)), hollow in product(_LOOKS.items(), (False, True)):
        chosen = [
            (x, y, row) for x, y, row in placed if (row.stance, row.use == "context") == (stance, hollow)
        ]
        if chosen:
            named = any(isinstance(mark, Points) and mark.name == name for mark in marks)
            points = Points(
                x=[x for x, _, _ in chosen],
                y=[y for _, y, _ in chosen],
                symbol=symbol,
                tone=tone,
                size=8 if stance == "neutral" else 9,
                hollow=hollow,
                name="" if named else name,
                hover=[f"{short(row.study, 60)}\n{name}; {row.design}; {row.use}" for _, _, row in chosen],
                ids=[row.finding_id for _, _, row in chosen],
            )
            marks.append(points)
    if any(row.use == "context" for _, _, row in placed):
        # Plotly leaves a trace without points out of the legend, so this one lies far outside the axes.
        marks.append(
            Points(x=[-1e4], y=[-1e4], symbol="square", tone="ink", hollow=True, name="Hollow: not counted")
        )
    return marks


def _shown(verdict: Verdict | None) -> list[RowUse]:
    rows = [row for row in verdict.rows if row.use != "excluded"] if verdict else []
    return sorted(rows, key=lambda row: (list(_LOOKS).index(row.stance), row.use == "context"))


def _counts(rows: Sequence[RowUse]) -> str:
    stances = Counter(row.stance for row in rows)
    return f"{stances['supports']} for, {stances['contradicts']} against, {stances['neutral']} neutral"


def evidence_map(state: ResearchState) -> Chart:
    """One mark for each finding, by hypothesis and design."""
    found = [(inquiry, _shown(inquiry.verdict)) for inquiry in state.inquiries]
    designs = {row.design for _, rows in found for row in rows}
    columns = {name: members for name, members in _COLUMNS.items() if designs & set(members)}
    if not columns:
        return notice("Evidence map", "There are no findings to map.")
    width = (1 - _LABELS) / len(columns)
    heads = [(_LABELS + width * place, 10.0, name) for place, name in enumerate(columns)]
    marks: list[Mark] = [Labels(items=[(0, 10, "Hypothesis"), *heads], bold=True)]
    placed: list[Placed] = []
    top = 24.0
    for inquiry, rows in found:
        labels, depth = _hypothesis(inquiry, rows, top)
        marks += [Lines(paths=[[(0, top), (1, top)]], tone="rule"), *labels]
        for place, members in enumerate(columns.values()):
            cell = [row for row in rows if row.design in members]
            across = max(int(width * 0.88 * 52), math.ceil(len(cell) / _MOST_LINES))
            for index, row in enumerate(cell):
                x = _LABELS + width * (place + 0.88 * (index % across + 0.4) / across)
                placed.append((x, top + 16 + _STEP * (index // across), row))
            depth = max(depth, 20 + _STEP * math.ceil(len(cell) / across))
        top += depth
    alt = "Evidence map. " + " ".join(f"{inquiry.id}: {_counts(rows)}." for inquiry, rows in found)
    panel = Panel(y=Axis(start=top, end=0), marks=marks + _findings(placed))
    return Chart(title="Evidence map", alt=alt, height=round(top) + 38, panels=[panel])


def _hypothesis(inquiry: Inquiry, rows: Sequence[RowUse], top: float) -> tuple[list[Mark], float]:
    lines = textwrap.wrap(f"{inquiry.id}. {inquiry.hypothesis.statement}", 34, max_lines=3, placeholder="…")
    verdict = inquiry.verdict.verdict.capitalize() if inquiry.verdict else "No verdict"
    below = top + 16 + 15 * len(lines)
    return [
        Labels(items=[(0, top + 16 + 15 * place, line) for place, line in enumerate(lines)]),
        Labels(items=[(0, below, verdict)], bold=True),
        Labels(items=[(0, below + 15, _counts(rows))], tone="muted"),
    ], below + 30 - top


def timeline(result: Verdict | MetaAnalysis) -> Chart:
    """The cumulative estimate where there is one, and otherwise each finding's stance by year."""
    analysis = studies.analysis_of(result)
    if analysis and len(analysis.cumulative) > 1:
        return studies.cumulative(result, analysis)
    rows = _shown(result) if isinstance(result, Verdict) else []
    stacks: dict[int, list[RowUse]] = defaultdict(list)
    for row in rows:
        if row.year:
            stacks[row.year].append(row)
    if not stacks:
        return notice("Evidence over time", "There are too few dated studies to show the evidence over time.")
    placed: list[Placed] = [
        (year, at + 1, row) for year, stack in stacks.items() for at, row in enumerate(stack)
    ]
    undated = f" ({len(rows) - len(placed)} undated not shown)" if len(placed) < len(rows) else ""
    x = scales.linear([min(stacks) - 1, max(stacks) + 1], f"Year{undated}", whole=True)
    y = scales.linear([0, max(4, *map(len, stacks.values()))], "Findings", whole=True, pad=0.08)
    y.start, y.ticks = 0, [tick for tick in y.ticks if tick[0] >= 0]
    alt = f"Findings by year, {min(stacks)} to {max(stacks)}: {_counts([row for _, _, row in placed])}."
    return Chart(
        title="Evidence over time", alt=alt, height=260, panels=[Panel(x=x, y=y, marks=_findings(placed))]
    )


def for_verdict(verdict: Verdict) -> list[Chart]:
    """The charts that have something to show of this verdict."""
    analysis = verdict.analysis
    charts = [studies.forest(verdict)] if analysis else []
    if analysis and analysis.k >= 5:
        charts.append(studies.funnel(verdict))
    if len({row.year for row in _shown(verdict) if row.year}) > 1:
        charts.append(timeline(verdict))
    return charts
