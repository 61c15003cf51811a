"""The Analysis tab: each hypothesis, each of the user's tables, and the gene dossier."""

import base64
import math
import re
from collections.abc import Iterator
from pathlib import Path

from deepcritical import charts
from deepcritical.models import Cell, DataAnalysis, Edit, FusedDataset, Inquiry, ResearchState, Verdict
from deepcritical.models.pooling import MEASURE_NAMES, RATIOS
from deepcritical.models.verdicts import VERDICT_MIME
from deepcritical.report.wording import count
from deepcritical.widgets.views.findings import label
from deepcritical.widgets.views.status import Json

MOST_CHARACTERS = 20_000
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")

Named = dict[str, charts.Chart]


def analyses(state: ResearchState) -> tuple[list[Json], Json]:
    """The subjects, and by key the charts that they name."""
    decided = [(inquiry, inquiry.verdict) for inquiry in state.inquiries if inquiry.verdict]
    drawn: Json = {"map": _chart("Evidence map", charts.evidence_map(state))} if decided else {}
    subjects = [(_hypothesis(state, *pair), _verdict_charts(*pair)) for pair in decided]
    subjects += [(_own_table(analysis), {}) for analysis in state.data_analyses]
    if state.gene:
        subjects.append((_gene(state.gene), {"Gene": charts.gene(state.gene)}))
    for subject, named in subjects:
        own = {f"{subject['id']} {name}": _chart(name, chart) for name, chart in named.items()}
        subject["charts"] = list(own)
        if "studies" in subject:
            subject["charts"].insert(len(own) - 1, "map")
        drawn |= own
    return [subject for subject, _ in subjects], drawn


def _chart(name: str, chart: charts.Chart) -> Json:
    return {"name": name, "alt": chart.alt, "light": chart.plotly(False), "dark": chart.plotly(True)}


def _verdict_charts(inquiry: Inquiry, verdict: Verdict) -> Named:
    named: Named = {}
    if verdict.analysis:
        named = {"Forest": charts.forest(verdict), "Funnel": charts.funnel(verdict)}
    if verdict.rows:
        named["Over time"] = charts.timeline(verdict)
    return named | {"Selection": charts.flow(inquiry)}


def _hypothesis(state: ResearchState, inquiry: Inquiry, verdict: Verdict) -> Json:
    studies = {row.finding_id: row.study for row in verdict.rows}
    notes = {
        "Why this certainty": verdict.certainty_reasons,
        "What would change it": [verdict.would_change] if verdict.would_change else [],
        "Bear in mind": verdict.caveats + inquiry.gaps,
    }
    return {
        "id": inquiry.id,
        "label": f"{inquiry.id} {inquiry.hypothesis.statement}",
        "figures": list(_figures(verdict)),
        "delta": _delta(verdict),
        "notes": [[title, items] for title, items in notes.items() if items],
        "studies": [
            [row.finding_id, row.study + " (excluded)" * (row.use == "excluded")] for row in verdict.rows
        ],
        "edits": [{"id": edit.id, "text": _edit(edit, studies)} for edit in state.edits_of(inquiry)],
        "cells": [_cell(cell) | {"outdated": _outdated(cell, verdict)} for cell in inquiry.cells],
    }


def _outdated(cell: Cell, verdict: Verdict) -> bool:
    """An edit decides again without the kernel, so the cell that ran may have printed another verdict."""
    now = verdict.model_dump(include={"verdict", "certainty", "reason"})
    return any(shown | now != shown for shown in cell.result.data(VERDICT_MIME))


def _figures(verdict: Verdict) -> Iterator[list[str]]:
    analysis, findings = verdict.analysis, f"of {count(len(verdict.rows), 'finding')}"
    if not (verdict.pooled and analysis):
        yield [
            "Studies counted",
            str(sum(row.use in ("pooled", "counted") for row in verdict.rows)),
            findings,
        ]
        return
    yield ["Studies pooled", str(analysis.k), findings]
    if analysis.k > 1:
        fit = analysis.models["REML"]
        yield ["Heterogeneity", f"I² {fit.I2:.0f}%", f"τ² {fit.tau2:.2g}"]


def _delta(verdict: Verdict) -> Json | None:
    """The control for the smallest effect that matters, with a range that suits the measure."""
    if not (verdict.pooled and verdict.delta):
        return None
    pooled, value = verdict.pooled, float(f"{verdict.delta:.4g}")
    if pooled.measure in RATIOS:
        step, low, high = (0.01, 0.2, 0.99) if value < 1 else (0.01, 1.01, 3.0)
    else:
        reach = max(abs(pooled.ci_lower), abs(pooled.ci_upper), value)
        step = low = 10.0 ** (math.floor(math.log10(reach)) - 2)
        high = min(reach * 1.5, 0.99) if pooled.measure in ("RD", "ZCOR", "PLO") else reach * 1.5
    origin = "This is the default, so set your own." if verdict.delta_is_default else ""
    hint = f"As a {MEASURE_NAMES[pooled.measure]}. {origin}".replace("a odds", "an odds").strip()
    return {"value": value, "min": min(low, value), "max": max(high, value), "step": step, "hint": hint}


def _edit(edit: Edit, studies: dict[str, str]) -> str:
    study = studies.get(edit.finding_id, "A study that is no longer here")
    value = f"{edit.value:.10g}" if isinstance(edit.value, float) else edit.value or "nothing"
    if edit.field == "delta":
        return f"Smallest effect that matters {f'set to {value}' if edit.value else 'reset'}"
    if edit.field == "excluded":
        return f"{study} excluded: {edit.reason or value}" if edit.value else f"{study} included again"
    return f"{study}: {label(edit.field)} set to {value}"


def _own_table(analysis: DataAnalysis) -> Json:
    apart = "This analysis stands beside the literature, and no verdict rests on it."
    return {
        "id": analysis.file,
        "label": Path(analysis.file).name,
        "notes": [[f"Your data: {Path(analysis.file).name}", list(filter(None, [analysis.error, apart]))]],
        "cells": [_cell(cell) | {"open": True} for cell in analysis.cells],
    }


def _gene(gene: FusedDataset) -> Json:
    notes = {
        gene.protein or gene.symbol: [gene.function] if gene.function else [],
        f"Quality of the dossier: {gene.quality_score:.2f}": gene.fusion_metadata.get("explanation", []),
    }
    return {
        "id": "gene",
        "label": f"Gene {gene.symbol}",
        "notes": [list(note) for note in notes.items() if note[1]],
    }


def _cell(cell: Cell) -> Json:
    history = cell.workflow.improvement_history if cell.workflow else []
    outputs = [_output(output) for output in cell.result.outputs] or [{"text": _plain(cell.result.output)}]
    return {
        "title": cell.title,
        "by": "Written by a model" if cell.author == "model" else "From a template",
        "code": cell.block.code,
        "outputs": [output for output in outputs if any(output.values())],
        "repairs": [
            {name: _plain(attempt.get(name, "")) for name in ("code", "error")} for attempt in history
        ],
        "failure": cell.result.failure,
    }


def _output(output: Json) -> Json:
    """Text or a picture. Whatever HTML a cell displayed is never passed on."""
    data = output.get("data", {})
    text = _plain(output.get("text") or output.get("traceback") or data.get("text/plain", ""))
    if svg := data.get("image/svg+xml"):
        return {
            "text": text,
            "image": f"data:image/svg+xml;base64,{base64.b64encode(''.join(svg).encode()).decode()}",
        }
    if png := data.get("image/png"):
        return {"text": text, "image": f"data:image/png;base64,{png}"}
    return {"text": text}


def _plain(text: str | list[str]) -> str:
    return _COLOUR_CODE.sub("", text if isinstance(text, str) else "\n".join(text))[:MOST_CHARACTERS]
