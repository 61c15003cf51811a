"""The figures of a report: each chart, the cell that draws it again, and its caption."""

from collections.abc import Iterable
from dataclasses import dataclass

from deepcritical import charts
from deepcritical.models import Inquiry, ResearchState
from deepcritical.models.pooling import MEASURE_NAMES
from deepcritical.report import evidence, templating
from deepcritical.report.cells import variable

_FUNNEL_FROM = 10


@dataclass(frozen=True)
class Figure:
    id: str
    title: str
    caption: str
    code: str
    chart: charts.Chart


def every(state: ResearchState) -> list[Figure]:
    each = [figure for inquiry in state.inquiries for figure in flow(inquiry) + results(state, inquiry)]
    return each + overview(state) + gene(state)


def flow(inquiry: Inquiry) -> list[Figure]:
    if not inquiry.hits:
        return []
    caption = f"Flow of records for {inquiry.id}, after PRISMA 2020."
    code = _from_state(f"charts.flow(state.inquiry({inquiry.id!r}))")
    return [
        Figure(
            f"{variable(inquiry)}-flow",
            f"flow of records for {inquiry.id}",
            caption,
            code,
            charts.flow(inquiry),
        )
    ]


def results(state: ResearchState, inquiry: Inquiry) -> list[Figure]:
    verdict, name = inquiry.verdict, variable(inquiry)
    if not (verdict and verdict.analysis):
        return []
    measure = MEASURE_NAMES[verdict.analysis.measure]
    captions = {"forest": f"Forest plot for {inquiry.id}: each study's {measure} and its 95% interval."}
    if verdict.analysis.k >= _FUNNEL_FROM:
        captions["funnel"] = (
            f"Funnel plot for {inquiry.id}: each study's {measure} against its standard error. "
            "Asymmetry can have causes other than publication bias."
        )
    return [
        Figure(
            f"{name}-{kind}",
            f"{kind} plot for {inquiry.id}",
            caption,
            templating.python("figure", call=f"charts.{kind}({name})", loads_state=False),
            getattr(charts, kind)(verdict),
        )
        for kind, caption in captions.items()
    ]


def overview(state: ResearchState) -> list[Figure]:
    """A map adds something only where there are findings that a forest plot cannot show."""
    shown = evidence.everything(state)
    if len(shown) < 2 or (len(state.inquiries) == 1 and all(entry.numbers for entry in shown)):
        return []
    code = _from_state("charts.evidence_map(state)", [each for each in state.inquiries if each.verdict])
    caption = "Evidence map: the findings for and against each hypothesis."
    return [Figure("evidence-map", "evidence map", caption, code, charts.evidence_map(state))]


def gene(state: ResearchState) -> list[Figure]:
    if not state.gene or not (state.gene.annotations or state.gene.expression_data):
        return []
    caption = (
        f"Expression and annotations of {state.gene.symbol or state.gene.gene_id}, as far as they were found."
    )
    return [
        Figure(
            "gene-figure",
            "gene dossier",
            caption,
            _from_state("charts.gene(state.gene)"),
            charts.gene(state.gene),
        )
    ]


def _from_state(call: str, decided: Iterable[Inquiry] = ()) -> str:
    verdicts = {inquiry.id: variable(inquiry) for inquiry in decided}
    return templating.python("figure", call=call, loads_state=True, verdicts=verdicts)
