"""Projections of a run into the JSON that the page draws. None of them changes anything."""

from deepcritical.models import ResearchState
from deepcritical.run import Run
from deepcritical.widgets.views.analyses import analyses
from deepcritical.widgets.views.cards import card
from deepcritical.widgets.views.choices import form, listing
from deepcritical.widgets.views.evidence import evidence
from deepcritical.widgets.views.findings import source
from deepcritical.widgets.views.saved import summary
from deepcritical.widgets.views.status import Json, status

__all__ = ["Json", "form", "listing", "overview", "results", "source", "summary"]


def overview(run: Run | None, activity: str) -> Json:
    """Small enough to send several times a second, and to save."""
    if run is None:
        return {"run": None, "hypotheses": []}
    return {"run": status(run, activity), "hypotheses": [card(inquiry) for inquiry in run.state.inquiries]}


def results(state: ResearchState) -> Json:
    """What the Evidence and Analysis tabs hold."""
    subjects, charts = analyses(state)
    return {"evidence": evidence(state), "analyses": subjects, "charts": charts}
