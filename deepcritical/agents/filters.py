"""The user's filters, applied to whatever a source did not filter itself. What is unknown passes."""

from deepcritical.models import Finding, Paper
from deepcritical.settings import Settings


def outside_years(paper: Paper, settings: Settings) -> str:
    """Why the paper is filtered out, or an empty string."""
    if paper.year is None or (settings.year_from or 0) <= paper.year <= (settings.year_to or paper.year):
        return ""
    return "Published outside the years asked for."


def outside_scope(finding: Finding, settings: Settings) -> str:
    """Why the finding is filtered out, or an empty string. Design and species are known only once read."""
    if settings.designs and finding.design not in (*settings.designs, "unknown"):
        return "Not of a design asked for."
    if settings.humans_only and finding.species in ("animal", "cell"):
        return "Not in humans."
    return ""
