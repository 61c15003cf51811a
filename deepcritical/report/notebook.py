"""The report as a notebook. Its outputs come from the functions that its cells call, with no kernel."""

from typing import Any

import deepcritical
from deepcritical.models import VERDICT_MIME, ExecutionStatus, Inquiry, ReportSection, ResearchState
from deepcritical.report import evidence, figures, methods, sections, tables
from deepcritical.report.cells import table_name, variable, verdict_code
from deepcritical.report.composing import Composer, result
from deepcritical.report.evidence import Entry
from deepcritical.report.formats.blocks import KEY

Notebook = dict[str, Any]


def build(state: ResearchState, style: bytes) -> Notebook:
    """The same state and style always give the same notebook."""
    found = evidence.everything(state)
    whole = {evidence.key(paper): paper for paper in evidence.cited_papers(state)}
    report = Composer(whole | {entry.id: entry.paper for entry in found})
    text = sections.current(state)

    _opening(report, state, text)
    _methods(report, state, text[sections.METHODS])
    _results(report, state, text)
    report.text("discussion", "section", section=text["Discussion"])
    report.text("future-directions", "section", section=text["Future directions"])
    report.text("references", "references", bibliography=report.resolve_citations(style))
    report.text("searches", "searches", rows=list(tables.searches(state)))

    metadata = {
        "title": state.question,
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
        KEY: {"version": deepcritical.__version__, "quotes": {entry.id: _quote(entry) for entry in found}},
    }
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": report.cells}


def _quote(entry: Entry) -> dict[str, str]:
    span = entry.finding.span
    return {"study": entry.name, "quote": entry.finding.quote, "place": span.place if span else ""}


def _opening(report: Composer, state: ResearchState, text: dict[str, ReportSection]) -> None:
    report.text(
        "title",
        "title",
        state=state,
        version=deepcritical.__version__,
        searched=max((record.searched_at for _, record in methods.searches(state)), default=None),
        partial=state.status != ExecutionStatus.COMPLETE,
        sample=methods.used_sample(state),
    )
    report.text("summary", "summary", state=state, rows=list(tables.summary_of_findings(state)))
    report.text("executive-summary", "section", section=text["Executive summary"])
    report.text("introduction", "section", section=text["Introduction"])


def _methods(report: Composer, state: ResearchState, narrative: ReportSection) -> None:
    report.text("methods", "methods", section=narrative, rows=tables.protocols(state))
    report.text(
        "selection",
        "selection",
        set_aside=list(tables.set_aside(state)),
        lost=tables.lost(state),
        edits=list(tables.edits(state)),
    )
    for inquiry in state.inquiries:
        for figure in figures.flow(inquiry):
            report.figure(figure)
    report.text("limits", "limits", limits=methods.limits(state))


def _results(report: Composer, state: ResearchState, text: dict[str, ReportSection]) -> None:
    report.markdown("results", "## Results" if state.inquiries else "## Results\n\nNo hypothesis was tested.")
    for inquiry in state.inquiries:
        _hypothesis(report, state, inquiry, text[sections.results_title(inquiry)])
    for figure in figures.overview(state):
        report.markdown("overview", "### The evidence at a glance")
        report.figure(figure)
    for number, analysis in enumerate(state.data_analyses, 1):
        report.text(f"data-{number}", "data", analysis=analysis)
        for index, cell in enumerate(analysis.cells, 1):
            report.ran(f"data-{number}-cell-{index}", cell)
    if state.gene:
        report.text("gene", "gene", gene=state.gene, rows=tables.annotations(state))
    for figure in figures.gene(state):
        report.figure(figure)


def _hypothesis(report: Composer, state: ResearchState, inquiry: Inquiry, prose: ReportSection) -> None:
    name, verdict = variable(inquiry), inquiry.verdict
    report.text(f"{name}-results", "results", heading=tables.named(inquiry), section=prose)
    if verdict:
        report.code(
            f"{name}-verdict",
            f"The verdict on {inquiry.id}",
            verdict_code(state, inquiry),
            [result(verdict)],
            verdict=verdict.model_dump(include={"verdict", "certainty", "reason"}),
        )
    for figure in figures.results(state, inquiry):
        report.figure(figure)
    extra = [cell for cell in sections.extra_figures(state) if table_name(inquiry) in cell.files]
    others = [cell for cell in inquiry.cells if not cell.result.data(VERDICT_MIME)]
    for index, cell in enumerate(others + extra, 1):
        report.ran(f"{name}-cell-{index}", cell)

    found = evidence.entries(state, inquiry)
    report.text(
        f"{name}-studies",
        "studies",
        inquiry=inquiry,
        found=found,
        studies=tables.studies(inquiry, found),
        left_out=tables.left_out(found),
    )
    report.text(
        f"{name}-quotes", "quotes", groups=evidence.quotes(found), study=tables.study, gaps=inquiry.gaps
    )
