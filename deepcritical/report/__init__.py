"""From the state of a run to a report that can be sent, checked and rerun."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deepcritical.report.cells import verdict_cell
    from deepcritical.report.citations import read_style
    from deepcritical.report.drafting import draft
    from deepcritical.report.publishing import export, publish, warm_up
    from deepcritical.report.references import csl
    from deepcritical.report.schema import summary
    from deepcritical.report.study_tables import read_table
    from deepcritical.report.verification import verify
    from deepcritical.report.views import body_html, summary_html

__all__ = [
    "body_html",
    "csl",
    "draft",
    "export",
    "publish",
    "read_style",
    "read_table",
    "summary",
    "summary_html",
    "verdict_cell",
    "verify",
    "warm_up",
]

_MODULES = {
    "body_html": "views",
    "csl": "references",
    "draft": "drafting",
    "export": "publishing",
    "publish": "publishing",
    "read_style": "citations",
    "read_table": "study_tables",
    "summary": "schema",
    "summary_html": "views",
    "verdict_cell": "cells",
    "verify": "verification",
    "warm_up": "publishing",
}


def __getattr__(name: str) -> Any:
    """JupyterLab imports this package as it starts, for the exporters, so the rest loads when used."""
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
