import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from xml.etree import ElementTree

import pandas as pd
import plotly.graph_objects
import pytest
from mcp import Client

from deepcritical import charts, models, stats
from deepcritical.charts.records import stages
from deepcritical.tools import viz

ODD = "<b>$x_$</b> & 研究\x07"


def decided(k, **fields):
    rows = [
        models.StudyRow(
            study=ODD if n == 0 else f"Fictional {n}",
            finding_id=f"F{n}",
            year=2000 + n % 9,
            stance="supports",
            events_treatment=n % 7,
            total_treatment=50 + 9 * n,
            events_control=5 + n % 11,
            total_control=50 + 9 * n,
        ).model_copy(update=fields)
        for n in range(k)
    ]
    return stats.decide(rows, models.Protocol(direction="decrease"))


def inquiry():
    evidence = models.Evidence(citation=models.Citation(title="", url=""), content="", relevance_score=0)
    statuses = ["finding"] * 3 + ["off topic", "unread", "queued", "no finding", "rejected", "unreadable"]
    return models.Inquiry(
        hypothesis=models.Hypothesis(id="H1", statement=ODD),
        searches=[models.SearchRecord(source=ODD, query="", retrieved=11)],
        hits={str(n): models.Hit(evidence=evidence, status=status) for n, status in enumerate(statuses)},
        verdict=decided(3),
    )


DATA = pd.DataFrame({ODD: list("aabb"), "x": [1, 2, 3, None], "y": [2.0, 2.0, 2.0, 2.0]})
CHARTS = {
    "forest of one": lambda: charts.forest(decided(1)),
    "forest of sixty": lambda: charts.forest(decided(60).analysis),
    "forest of none": lambda: charts.forest(decided(0)),
    "funnel": lambda: charts.funnel(decided(12)),
    "cumulative": lambda: charts.timeline(decided(12)),
    "stances": lambda: charts.timeline(decided(12, events_control=None, design="review")),
    "map": lambda: charts.evidence_map(models.ResearchState(question="q", inquiries=[inquiry()])),
    "flow": lambda: charts.flow(inquiry()),
    "gene": lambda: charts.gene(models.FusedDataset(gene_id="G", expression_data={"tissues": {ODD: 0}})),
    "groups": lambda: charts.groups(DATA, "x", ODD),
    "scatter": lambda: charts.scatter(DATA, "x", "y"),
    "shares": lambda: charts.shares(DATA, ODD, "x"),
}


@pytest.mark.parametrize("name", CHARTS)
def test_both_drawings_are_valid_and_labels_stay_text(name):
    chart = CHARTS[name]()
    figure = chart.plotly(dark=True)
    plotly.graph_objects.Figure(figure["data"], figure["layout"])
    text = json.dumps(figure, allow_nan=False)
    assert "<b>" not in text
    assert "$" not in text
    assert not any(element.tag.endswith("}b") for element in ElementTree.fromstring(chart.svg()).iter())
    assert charts.Chart.model_validate_json(chart.model_dump_json()) == chart


def test_the_forest_prints_the_verdicts_numbers_and_links_each_study():
    verdict = decided(4)
    chart = charts.forest(verdict)
    printed = list(ElementTree.fromstring(chart.svg()).itertext())
    assert verdict.analysis.headline.text("RR") in printed
    assert ODD.replace("\x07", " ") in printed
    assert [trace["customdata"] for trace in chart.plotly()["data"] if "customdata" in trace] == [
        ["F0", "F1", "F2", "F3"]
    ]


def test_the_svg_is_the_same_from_any_thread():
    chart = charts.funnel(decided(6))
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(charts.Chart.svg, [chart] * 4))) == 1


def test_the_flow_adds_up():
    steps = stages(inquiry())
    assert [stage.count for stage in steps] == [11, 9, 6, 3, 3]
    assert all(above.count - sum(above.lost.values()) == below.count for above, below in pairwise(steps))


async def test_the_server_draws_a_chart():
    chart = charts.forest(decided(2))
    async with Client(viz.server()) as client:
        reply = await client.call_tool("draw_chart", {"chart": chart.model_dump(mode="json")})
    assert reply.structured_content["bundle"]["image/svg+xml"] == chart.svg()
