"""Has a reasoner write each section, and keeps only the sentences that pass the checks."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from deepcritical.errors import BudgetExceeded, ReasonerError
from deepcritical.models import ReportDraft, ReportSection, ResearchState, SectionBrief
from deepcritical.report import checking, evidence, sections, wording
from deepcritical.report.sections import Section

Writer = Callable[[SectionBrief], Awaitable[str]]


async def draft(state: ResearchState, write: Writer) -> ReportDraft:
    """Every section, written side by side."""
    written = await asyncio.gather(*(_write(section, state, write) for section in sections.outline(state)))
    references = [paper.citation for paper in evidence.cited_papers(state)]
    return ReportDraft(title=state.question, sections=written, references=references)


async def _write(section: Section, state: ResearchState, write: Writer) -> ReportSection:
    # With no finding to write from, a model could only pad.
    if section.from_log or not section.brief.findings:
        return section.assembled()
    try:
        text = await write(section.brief)
    except (ReasonerError, BudgetExceeded) as error:
        reason = wording.sentence(str(error))
        return section.assembled(
            f"Code assembled this section, because the model could not write it. {reason}"
        )
    if text == section.brief.assembled:
        return section.assembled()

    checked = checking.check(text, section, state)
    if checked.faults:
        with suppress(ReasonerError, BudgetExceeded):
            again = await write(section.brief.model_copy(update={"rejected": text, "faults": checked.faults}))
            checked = checking.check(again, section, state)
    if not checked.text:
        return section.assembled(
            "Code assembled this section, because nothing that the model wrote passed the checks."
        )
    removed = len(checked.faults)
    note = f"{wording.count(removed, 'sentence')} that failed the checks {wording.was(removed)} removed."
    return section.written(checked.text, note if removed else "")
