"""Checks a run folder from its sources up: quotes, tables, verdicts, cells and documents."""

import asyncio
from pathlib import Path

import deepcritical
from deepcritical.models import ResearchState, ValidationResult
from deepcritical.report import evidence
from deepcritical.report.verification import cells, documents, records
from deepcritical.settings import Settings


async def verify(state: ResearchState, folder: Path, settings: Settings) -> ValidationResult:
    """Each error names its place. `metadata` counts what was checked. Nothing in the folder is changed."""
    findings = [finding for inquiry in state.inquiries for finding in inquiry.findings]
    checked = {
        "quotes": len(findings),
        "numbers": sum(len(finding.numbers) for finding in findings),
        "verdicts": sum(inquiry.verdict is not None for inquiry in state.inquiries),
    }
    result = ValidationResult(valid=False, errors=list(records.missing_papers(state)), metadata=checked)
    if result.errors:
        return result

    folder = Path(folder)
    result.errors += await asyncio.to_thread(records.check, state, folder)
    if saved := await asyncio.to_thread(documents.check, state, folder, result):
        await cells.rerun(saved.path.name, saved.notebook, folder, settings, result)
    result.metadata["references"] = len(evidence.cited_papers(state))
    versions = {inquiry.verdict.version for inquiry in state.inquiries if inquiry.verdict} - {""}
    if result.errors and (other := versions - {deepcritical.__version__}):
        result.warnings.append(
            f"DeepCritical {min(other)} made this run, and this is {deepcritical.__version__}. "
            "Verify it with that version to rule out a change in the program."
        )
    result.valid = not result.errors
    return result
