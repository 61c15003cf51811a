"""Charts, each described once and drawn both as Plotly JSON and as static SVG."""

from deepcritical.charts.chart import PLOTLY_MIME, Chart, Figure
from deepcritical.charts.data import groups, scatter, shares
from deepcritical.charts.evidence import evidence_map, for_verdict, timeline
from deepcritical.charts.genes import gene
from deepcritical.charts.records import flow
from deepcritical.charts.studies import forest, funnel

__all__ = [
    "PLOTLY_MIME",
    "Chart",
    "Figure",
    "evidence_map",
    "flow",
    "for_verdict",
    "forest",
    "funnel",
    "gene",
    "groups",
    "scatter",
    "shares",
    "timeline",
]
