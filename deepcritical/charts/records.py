"""The flow of records from the searches to the verdict, after PRISMA 2020."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from deepcritical.charts.chart import Chart
from deepcritical.charts.marks import Areas, Axis, Labels, Lines, Mark, Panel, Points, box, short
from deepcritical.models import Inquiry

_LINE, _GAP = 16, 26
_MAIN, _SIDE = (0.002, 0.44), (0.54, 0.998)


@dataclass(frozen=True)
class Stage:
    """`count`, less what is `lost`, is the next stage's count."""

    name: str
    count: int
    parts: dict[str, int | str] = field(default_factory=dict)
    loss: str = ""
    lost: dict[str, int] = field(default_factory=dict)


def stages(inquiry: Inquiry) -> list[Stage]:
    hits = Counter(hit.status for hit in inquiry.hits.values())
    sources: Counter[str] = Counter()
    for search in inquiry.searches:
        sources[search.source] += search.retrieved
    if inquiry.duplicates < 0:
        sources["Carried over"] = -inquiry.duplicates
    parts: dict[str, int | str] = {**sources, **dict.fromkeys(inquiry.failed_sources, "failed")}
    unread = {"Off topic": hits["off topic"], "Ranked too low to be read": hits["unread"]}
    unread["Waiting when the run ended"] = hits["queued"]
    empty = {"No finding on the hypothesis": hits["no finding"], "Could not be read": hits["unreadable"]}
    empty["Quote not found in the source"] = hits["rejected"]
    read = len(inquiry.hits) - sum(unread.values())
    repeats = {"Duplicates": max(inquiry.duplicates, 0)}
    return [
        Stage("Records identified", sources.total(), parts, "Removed before screening", repeats),
        Stage("Records screened", len(inquiry.hits), {}, "Not read, by automatic ranking", unread),
        Stage("Reports read", read, {}, "Excluded by automatic reading", empty),
        *_findings(inquiry, hits["finding"]),
    ]


def _findings(inquiry: Inquiry, reports: int) -> list[Stage]:
    if not inquiry.verdict:
        return [Stage("Reports with a finding", reports)]
    rows = inquiry.verdict.rows
    uses = Counter(row.use for row in rows)
    by_user = sum(row.use == "excluded" and row.by_user for row in rows)
    aside = {"Context only": uses["context"], "Excluded by the rule": uses["excluded"] - by_user}
    aside["Excluded by the user"] = by_user
    used: dict[str, int | str] = {"Pooled": uses["pooled"], "Counted by their finding": uses["counted"]}
    if len(rows) == reports:
        first = [Stage("Reports with a finding", reports, {}, "Not counted", aside)]
    else:
        first = [
            Stage("Reports with a finding", reports),
            Stage("Findings in them", len(rows), {}, "Not counted", aside),
        ]
    return [*first, Stage("Findings behind the verdict", uses["pooled"] + uses["counted"], used)]


def _card(
    sides: tuple[float, float], top: float, head: str, count: int, lines: dict[str, int | str]
) -> list[Mark]:
    left, right = sides[0] + 0.016, sides[1] - 0.016
    rows = [(top + 16 + _LINE * place, *line) for place, line in enumerate(lines.items(), start=1)]
    outline = box(*sides, top, top + _depth(len(lines)))
    return [
        Areas(paths=[outline], tone="tint" if sides == _MAIN else "wash", outline="rule"),
        Labels(items=[(left, top + 16, head)], bold=True),
        Labels(items=[(right, top + 16, f"{count:,}")], bold=True, align="right"),
        Labels(items=[(left, y, short(name, 36)) for y, name, _ in rows]),
        Labels(items=[(right, y, n if isinstance(n, str) else f"{n:,}") for y, _, n in rows], align="right"),
    ]


def _depth(lines: int) -> float:
    return 32 + _LINE * lines


def flow(inquiry: Inquiry) -> Chart:
    steps, marks, spans, top = stages(inquiry), list[Mark](), [], 1.0
    for stage in steps:
        parts = {name: n for name, n in stage.parts.items() if n or stage is steps[0]}
        lost: dict[str, int | str] = {name: n for name, n in stage.lost.items() if n}
        marks += _card(_MAIN, top, stage.name, stage.count, parts)
        if lost:
            marks += _card(_SIDE, top, stage.loss, sum(stage.lost.values()), lost)
            marks.append(Lines(paths=[[(_MAIN[1], top + 16), (_SIDE[0] - 0.005, top + 16)]], tone="muted"))
            marks.append(Points(x=[_SIDE[0] - 0.006], y=[top + 16], symbol="right", size=7, tone="muted"))
        spans.append((top, top + _depth(len(parts))))
        top = max(spans[-1][1] + _GAP, top + _depth(len(lost)) + 10)
    middle = sum(_MAIN) / 2
    arrows = [[(middle, above[1]), (middle, below[0] - 4)] for above, below in pairwise(spans)]
    marks.append(Lines(paths=arrows, tone="muted"))
    marks.append(
        Points(x=[middle] * len(arrows), y=[tip[1] for _, tip in arrows], symbol="down", size=7, tone="muted")
    )
    alt = "Flow of records. " + " ".join(f"{stage.name}: {stage.count:,}." for stage in steps)
    end = spans[-1][1] + 2
    panel = Panel(y=Axis(start=end, end=0), marks=marks)
    return Chart(title="Flow of records", alt=alt, height=round(end) + 14, panels=[panel])
