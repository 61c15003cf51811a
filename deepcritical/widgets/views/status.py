"""How a run stands."""

from typing import Any

from deepcritical.manager import checklist
from deepcritical.models import BudgetStatus, ExecutionStatus, ResearchState
from deepcritical.report.wording import count, sentence, source
from deepcritical.run import Run
from deepcritical.settings import SAMPLE, Settings

Json = dict[str, Any]

LIMITS = {"max_rounds", "max_tokens", "max_dollars", "max_seconds"}
MOST_WARNINGS = 50


def phase(run: Run) -> str:
    if run.running:
        return "reviewing" if run.reviewing else "paused" if run.paused else "running"
    return "complete" if run.state.status == ExecutionStatus.COMPLETE else "partial"


def status(run: Run, activity: str) -> Json:
    state, settings, now = run.state, run.settings, phase(run)
    working = [task.agent_name for task in state.pending] or ["manager"] * (now == "running")
    if now == "paused" and state.pending:
        activity = "The round under way is finished first."
    return {
        "folder": str(run.folder),
        "question": state.question,
        "phase": now,
        "activity": activity if run.running else _tally(state, settings),
        "engine": f"Claude engine, {settings.model}" if settings.uses_claude else "Local engine",
        "stop_reason": sentence(state.stop_reason) or "The run was interrupted, or is under way elsewhere.",
        "warnings": _warnings(state),
        "agents": working,
        "meters": _meters(run.budget, state.stalls, settings),
        "limits": settings.model_dump(include=LIMITS),
        "checklist": checklist(state),
        "plan": list(state.plan),
        "findings": sum(len(inquiry.findings) for inquiry in state.inquiries),
        "edits": [edit.id for edit in state.edits],
    }


def _tally(state: ResearchState, settings: Settings) -> str:
    findings = count(sum(len(inquiry.findings) for inquiry in state.inquiries), "finding")
    only_sample = settings.library == [SAMPLE] and not settings.services
    return f"{findings} from the sample library, not a current search" if only_sample else findings


def _warnings(state: ResearchState) -> list[str]:
    failed = [
        result.error
        for result in list(state.agent_results.values())
        if result.error and result.error not in state.stop_reason
    ]
    unsearched = [
        f"{sentence(error)} Papers from {source(name)} are missing. “Search deeper” tries it again."
        for inquiry in state.inquiries
        for name, error in inquiry.failed_sources.items()
    ]
    return list(dict.fromkeys(failed + unsearched + state.warnings))[:MOST_WARNINGS]


def _meters(budget: BudgetStatus, stalls: int, settings: Settings) -> list[Json]:
    meters = (
        ("Round", budget.iterations, settings.max_rounds, str),
        ("Stalls", stalls, settings.max_stalls, str),
        ("Time", budget.time_elapsed_seconds, settings.max_seconds, _clock),
        ("Tokens", budget.tokens_used, settings.max_tokens, _rounded),
        ("Cost", budget.dollars_used, settings.max_dollars, "${:,.2f}".format),
    )
    return [
        {
            "label": label,
            "used": "Not known" if used is None else written(used),
            "limit": written(limit) if limit else "",
            "share": round(used / limit, 3) if used and limit else 0,
        }
        for label, used, limit, written in meters
    ]


def _clock(seconds: float) -> str:
    return f"{seconds // 60:.0f}:{int(seconds % 60):02}"


def _rounded(number: float) -> str:
    if number >= 999_500:
        return f"{number / 1e6:.3g}M"
    return f"{number / 1e3:.3g}k" if number >= 1000 else f"{number:.0f}"
