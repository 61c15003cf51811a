"""Charts of a meta-analysis: the forest plot, the funnel plot and the cumulative estimate."""

import math
from collections.abc import Sequence

from deepcritical.charts import scales
from deepcritical.charts.chart import Chart, notice
from deepcritical.charts.marks import Areas, Axis, Labels, Lines, Mark, Panel, Points, box, short
from deepcritical.models import Effect, Measure, MetaAnalysis, Verdict
from deepcritical.models.pooling import MEASURE_NAMES, RATIOS, analysed, printed, readable

MAX_STUDIES = 100
"""A forest plot of more shows those with the most weight."""

_ROW = 19
_NO_NUMBERS = "No study has numbers that can be pooled."


def analysis_of(result: Verdict | MetaAnalysis) -> MetaAnalysis | None:
    return result.analysis if isinstance(result, Verdict) else result


def _delta(result: Verdict | MetaAnalysis, measure: Measure) -> float:
    return abs(analysed(measure, result.delta)) if isinstance(result, Verdict) and result.delta else 0.0


def _summary(analysis: MetaAnalysis) -> str:
    estimate = f"{MEASURE_NAMES[analysis.measure]} {analysis.headline.text(analysis.measure)}"
    return f"one study: {estimate}" if analysis.k == 1 else f"{analysis.k} studies: pooled {estimate}"


def _hover(effects: Sequence[Effect], measure: Measure) -> list[str]:
    return [f"{short(e.study, 60)}\n{e.point.text(measure)}, weight {e.weight:.1f}%" for e in effects]


def forest(result: Verdict | MetaAnalysis) -> Chart:
    if not (analysis := analysis_of(result)):
        return notice("Forest plot", _NO_NUMBERS)
    heaviest = sorted(range(analysis.k), key=lambda place: -analysis.effects[place].weight)[:MAX_STUDIES]
    shown = [analysis.effects[place] for place in sorted(heaviest)]
    shown.sort(key=lambda effect: effect.year or math.inf)
    delta = _delta(result, analysis.measure)
    totals, notes = _totals(analysis, len(shown)), _notes(analysis, len(shown), delta)
    last = totals[-1][0] if totals else len(shown) - 1
    rows = Axis(start=last + 0.9 + len(notes), end=-2)
    notes_at = [(0.0, last + 1.2 + line, note) for line, note in enumerate(notes)]
    left = 0.42 if any(effect.treatment for effect in shown) else 0.3
    left += 0.05 * any(len(effect.treatment) > 13 for effect in shown)
    text = Panel(
        y=rows, marks=[*_columns(analysis, shown, totals, left), Labels(items=notes_at, tone="muted")]
    )
    plot = _forest_panel(analysis, shown, delta, rows)
    plot.left, plot.right = left + 0.015, 0.745
    height = round(_ROW * (rows.start - rows.end)) + 54
    return Chart(
        title="Forest plot", alt=f"Forest plot of {_summary(analysis)}.", height=height, panels=[text, plot]
    )


def _totals(analysis: MetaAnalysis, shown: int) -> list[tuple[float, str, str]]:
    """The rows under the studies: their place, name and figures."""
    measure = analysis.measure
    totals = [("Random effects", analysis.headline.text(measure))]
    totals += [("Common effect", analysis.cross_check.text(measure))]
    if analysis.prediction:
        totals.append(("Prediction interval", f"({analysis.prediction.limits(measure)})"))
    return [(shown + 0.5 + line, *total) for line, total in enumerate(totals)] if analysis.k > 1 else []


def _notes(analysis: MetaAnalysis, shown: int, delta: float) -> list[str]:
    fit = analysis.models["REML"]
    notes = [f"τ² = {fit.tau2:.2g}, I² = {fit.I2:.0f}%, {analysis.k} studies"] if analysis.k > 1 else []
    if shown < analysis.k:
        notes.append(f"The {shown} with the most weight are shown")
    if delta:
        limits = " to ".join(printed(readable(analysis.measure, side * delta)) for side in (-1, 1))
        notes.append(f"Shaded: too small to matter, {limits}")
    return notes


def _columns(
    analysis: MetaAnalysis, shown: Sequence[Effect], totals: Sequence[tuple[float, str, str]], left: float
) -> list[Mark]:
    measure = analysis.measure
    arms = [("Treatment", left - (0.15 if left > 0.45 else 0.105), [effect.treatment for effect in shown])]
    arms += [("Control", left, [effect.control for effect in shown])]
    if measure == "PLO":
        arms = [("Events", left, arms[0][2])]
    name = {"ZCOR": "r", "PLO": "Proportion"}.get(measure, measure)
    columns = [
        *(column for column in arms if any(column[2])),
        (f"{name} (95% CI)", 0.93, [effect.point.text(measure) for effect in shown]),
        ("Weight", 1.0, [f"{effect.weight:.1f}%" for effect in shown]),
    ]
    room = 22 if left > 0.45 else 27 if left > 0.4 else 35
    names = [(0.0, float(row), short(effect.study, room)) for row, effect in enumerate(shown)]
    cells = [(x, float(row), cell) for _, x, column in columns for row, cell in enumerate(column) if cell]
    rules = [-0.7, *([len(shown) - 0.25] if totals else [])]
    return [
        Lines(paths=[[(0, y), (1, y)] for y in rules], tone="rule"),
        Labels(items=[(0, -1.3, "Study"), *((0, y, label) for y, label, _ in totals[:1])], bold=True),
        Labels(items=[*names, *((0, y, label) for y, label, _ in totals[1:])]),
        Labels(
            items=[*((x, -1.3, head) for head, x, _ in columns), *((0.93, y, t) for y, _, t in totals[:1])],
            align="right",
            bold=True,
        ),
        Labels(items=[*cells, *((0.93, y, figures) for y, _, figures in totals[1:])], align="right"),
    ]


def _forest_axis(analysis: MetaAnalysis, shown: Sequence[Effect], delta: float) -> Axis:
    """It holds every estimate. The intervals of slight studies end in arrows, not to squash the rest."""
    weighty = [effect for effect in shown if effect.weight > 50 / analysis.k]
    reach = [limit for effect in weighty for limit in (effect.ci_lower, effect.ci_upper)]
    summaries = [interval for interval in (analysis.headline, analysis.prediction) if interval]
    reach += [limit for interval in summaries for limit in (interval.ci_lower, interval.ci_upper)]
    reach += [effect.yi for effect in shown] + ([] if analysis.measure == "PLO" else [-delta, delta])
    return scales.effects(analysis.measure, reach)


def _forest_panel(analysis: MetaAnalysis, shown: Sequence[Effect], delta: float, rows: Axis) -> Panel:
    axis = _forest_axis(analysis, shown, delta)
    marks: list[Mark] = [Areas(paths=[box(-delta, delta, -0.7, rows.start)], tone="tint")] if delta else []
    if analysis.measure != "PLO":
        marks.append(Lines(paths=[[(0, -0.7), (0, rows.start)]], tone="muted"))
    spans = [(max(effect.ci_lower, axis.start), min(effect.ci_upper, axis.end)) for effect in shown]
    marks.append(Lines(paths=[[(low, row), (high, row)] for row, (low, high) in enumerate(spans)]))
    for side, edge in enumerate((axis.start, axis.end)):
        if cut := [float(row) for row, span in enumerate(spans) if span[side] == edge]:
            marks.append(
                Points(x=[edge] * len(cut), y=cut, symbol="right" if side else "left", size=6, tone="ink")
            )
    if analysis.k > 1:
        marks += _diamonds(analysis, len(shown) + 0.5)
    most = max(effect.weight for effect in shown)
    squares = Points(
        x=[effect.yi for effect in shown],
        y=list(range(len(shown))),
        symbol="square",
        size=[max(4, 12 * math.sqrt(effect.weight / most)) for effect in shown],
        hover=_hover(shown, analysis.measure),
        ids=[effect.finding_id for effect in shown],
    )
    return Panel(x=axis, y=rows, marks=[*marks, squares])


def _diamonds(analysis: MetaAnalysis, row: float) -> list[Mark]:
    random, common = (
        [(fit.ci_lower, y), (fit.estimate, y - 0.34), (fit.ci_upper, y), (fit.estimate, y + 0.34)]
        for fit, y in ((analysis.headline, row), (analysis.cross_check, row + 1))
    )
    centre = analysis.headline.estimate
    marks: list[Mark] = [
        Lines(paths=[[(centre, -0.7), (centre, row)]], tone="accent", dashed=True),
        Areas(paths=[random], tone="accent"),
        Areas(paths=[common], tone="wash", outline="ink"),
    ]
    if new := analysis.prediction:
        marks.append(
            Lines(paths=[[(new.ci_lower, row + 2), (new.ci_upper, row + 2)]], tone="counter", width=3)
        )
    return marks


def funnel(result: Verdict | MetaAnalysis) -> Chart:
    if not (analysis := analysis_of(result)):
        return notice("Funnel plot", _NO_NUMBERS)
    effects, centre = analysis.effects, analysis.models["common"].estimate
    errors = [math.sqrt(effect.vi) for effect in effects]
    y = scales.linear([0, max(errors)], "Standard error", pad=0.06)
    y.start, y.end = y.end, 0
    corners = [(centre, 0), (centre - 1.96 * y.start, y.start), (centre + 1.96 * y.start, y.start)]
    marks: list[Mark] = [
        Areas(paths=[corners], outline="rule"),
        Lines(paths=[[(centre, 0), (centre, y.start)]], tone="muted", dashed=True),
        Points(
            x=[effect.yi for effect in effects],
            y=errors,
            opacity=0.85,
            name="Study",
            hover=_hover(effects, analysis.measure),
            ids=[effect.finding_id for effect in effects],
        ),
    ]
    reach = [effect.yi for effect in effects] + [x for x, _ in corners]
    test = "Asymmetry is not tested below ten studies"
    if analysis.k >= 10 and analysis.egger:
        test = "Egger's p " + ("< 0.001" if analysis.egger.p < 0.001 else f"= {analysis.egger.p:.2g}")
        if (fill := analysis.trim_and_fill["common"]).filled_yi:
            filled = [math.sqrt(variance) for variance in fill.filled_vi]
            name = "Imputed by trim-and-fill"
            marks.append(Points(x=fill.filled_yi, y=filled, hollow=True, tone="counter", name=name))
            reach += fill.filled_yi
    x = scales.effects(analysis.measure, reach)
    note = f"{test}\nShaded: 95% region of a common effect"
    marks.append(Labels(items=[(x.start + (x.end - x.start) / 80, y.start * 0.06, note)], tone="muted"))
    alt = f"Funnel plot of {_summary(analysis)}. {test}."
    return Chart(title="Funnel plot", alt=alt, height=380, panels=[Panel(x=x, y=y, marks=marks)])


def cumulative(result: Verdict | MetaAnalysis, analysis: MetaAnalysis) -> Chart:
    """The pooled estimate as it stood at the end of each year."""
    steps, measure, delta = analysis.cumulative, analysis.measure, _delta(result, analysis.measure)
    x = scales.linear([step.year for step in steps], "Year", whole=True)
    reach = [step.estimate for step in steps] + ([] if measure == "PLO" else [-delta, delta])
    y = scales.effects(
        measure, reach + [end for s in steps[len(steps) // 3 :] for end in (s.ci_lower, s.ci_upper)]
    )
    y.label = f"Pooled {MEASURE_NAMES[measure]} to date" + " (log scale)" * (measure in RATIOS)
    marks: list[Mark] = [Areas(paths=[box(x.start, x.end, -delta, delta)], tone="tint")] if delta else []
    if measure != "PLO":
        marks.append(Lines(paths=[[(x.start, 0), (x.end, 0)]], tone="muted"))
    marks += [
        Lines(paths=[[(step.year, step.ci_lower), (step.year, step.ci_upper)] for step in steps]),
        Lines(paths=[[(step.year, step.estimate) for step in steps]], tone="accent", width=1.5),
        Points(
            x=[step.year for step in steps],
            y=[step.estimate for step in steps],
            name="All studies up to that year, with 95% CI",
            hover=[f"To {step.year}, k = {step.k}\n{step.text(measure)}" for step in steps],
        ),
    ]
    first, last = (f"{step.text(measure)} in {step.year}" for step in (steps[0], steps[-1]))
    alt = f"The cumulative {MEASURE_NAMES[measure]}, from {first} to {last}."
    return Chart(title="Evidence over time", alt=alt, panels=[Panel(x=x, y=y, marks=marks)])
