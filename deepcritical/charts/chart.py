"""A chart, described once and drawn twice."""

from typing import Any

from deepcritical.charts import interactive, static
from deepcritical.charts.marks import Drawing, Labels, Panel
from deepcritical.models import Record

PLOTLY_MIME = "application/vnd.plotly.v1+json"


class Chart(Drawing):
    def plotly(self, dark: bool = False) -> dict[str, Any]:
        """Plain JSON for plotly.js. A point's `customdata` is the id of its finding."""
        return interactive.figure(self, dark)

    def svg(self) -> str:
        """The same chart always gives the same text."""
        return static.svg(self)

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        # A notebook cannot tell its theme, so the figure brings its own paper.
        figure = self.plotly()
        figure["layout"]["paper_bgcolor"] = "white"
        return {PLOTLY_MIME: figure, "image/svg+xml": self.svg(), "text/plain": self.alt}


class Figure(Record):
    """A drawn chart."""

    title: str
    bundle: dict[str, Any]
    """By MIME type: Plotly JSON, SVG and text."""

    @classmethod
    def of(cls, chart: Chart) -> "Figure":
        return cls(title=chart.title, bundle=chart._repr_mimebundle_())


def notice(title: str, message: str) -> Chart:
    """What stands in for a chart that has nothing to show."""
    text = Labels(items=[(0.5, 0.5, message)], align="center", tone="muted")
    return Chart(title=title, alt=message, height=64, panels=[Panel(marks=[text])])
