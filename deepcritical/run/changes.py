"""What an update changed: new studies, new retractions, verdicts that moved."""

from deepcritical.models import Inquiry, ResearchState


def changes(before: ResearchState, after: ResearchState) -> list[str]:
    earlier = {inquiry.id: inquiry for inquiry in before.inquiries}
    lines = [
        f"{paper.label} is now marked: {paper.integrity.status}."
        for paper_id, paper in after.papers.items()
        if paper.integrity.status in ("retracted", "withdrawn", "concern")
        and paper_id in before.papers
        and paper.integrity.status != before.papers[paper_id].integrity.status
    ]
    for inquiry in after.inquiries:
        old = earlier.get(inquiry.id, Inquiry(hypothesis=inquiry.hypothesis))
        known = {finding.paper_id for finding in old.findings}
        new = dict.fromkeys(
            after.papers[f.paper_id].label for f in inquiry.findings if f.paper_id not in known
        )
        if new:
            lines.append(f"New studies for {inquiry.id}: {', '.join(new)}.")
        if _stands(old) != _stands(inquiry):
            lines.append(f"{inquiry.id} moved from {_stands(old)} to {_stands(inquiry)}.")
    if after.stop_reason:
        return [*lines, "The update did not finish, so there may be more."]
    return lines or ["No new study, no new retraction, and no verdict moved."]


def _stands(inquiry: Inquiry) -> str:
    if (verdict := inquiry.verdict) is None:
        return "undecided"
    pooled = f", {verdict.pooled.measure} {verdict.pooled.estimate:.2f}" if verdict.pooled else ""
    return f"{verdict.verdict} ({verdict.certainty} certainty{pooled})"
