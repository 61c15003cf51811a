"""From the state of a run to a report that can be sent, checked and rerun."""

from deepcritical.report.cells import verdict_cell
from deepcritical.report.references import csl
from deepcritical.report.schema import summary

__all__ = ["csl", "summary", "verdict_cell"]
