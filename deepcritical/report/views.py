"""The report as HTML to set into a notebook or the panel. It holds no script."""

from markupsafe import Markup

from deepcritical.models import ExecutionStatus, ResearchState
from deepcritical.report import methods, tables, templating


def summary_html(state: ResearchState) -> str:
    """The question and its verdicts."""
    return templating.html(
        "summary",
        state=state,
        rows=list(zip(state.inquiries, tables.summary_of_findings(state), strict=True)),
        partial=state.status in (ExecutionStatus.PARTIAL, ExecutionStatus.FAILED),
        sample=methods.used_sample(state),
        style=Markup(templating.asset("body.css")),
    )


def body_html(state: ResearchState) -> str:
    """The whole report, with still figures."""
    from deepcritical.report import notebook, publishing
    from deepcritical.report.formats import blocks, html

    return html.fragment(blocks.read(notebook.build(state, publishing.style(state))))
