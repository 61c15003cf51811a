"""What is done and what is left, judged by code, so that a model can neither finish early nor loop."""

from collections.abc import Iterable
from typing import Literal

from deepcritical.models import (
    AgentTask,
    AgentType,
    ExecutionStatus,
    Inquiry,
    Overview,
    ResearchState,
    Standing,
)

THIN = 3
"""A search with fewer relevant papers than this is refined."""
REQUIRED_PASSES = 2
"""After this many, a thin search is an honest result."""

StepStatus = Literal["done", "active", "todo"]


def outstanding(state: ResearchState) -> list[AgentTask]:
    """The tasks that stand between the run and a complete report."""
    analysed = {analysis.file for analysis in state.data_analyses}
    tasks = [
        AgentTask(agent_name=AgentType.ANALYSIS, query=f"Analyse {file}.", context={"file": file})
        for file in state.data_files
        if file not in analysed
    ]
    tested = {inquiry.hypothesis.statement for inquiry in state.inquiries}
    if state.parsed is None or not tested.issuperset(state.given):
        return [AgentTask(agent_name=AgentType.HYPOTHESIS, query="Form testable hypotheses."), *tasks]
    return [task for inquiry in state.inquiries if (task := _next_for(inquiry))] + tasks


def _next_for(inquiry: Inquiry) -> AgentTask | None:
    def task(agent: AgentType, query: str) -> AgentTask:
        return AgentTask(agent_name=agent, query=query, context={"hypothesis": inquiry.id})

    if inquiry.passes == 0:
        return task(AgentType.SEARCH, "Search for evidence on either side.")
    if inquiry.verdict is None and inquiry.passes < REQUIRED_PASSES and len(inquiry.relevant) < THIN:
        found = len(inquiry.relevant)
        return task(AgentType.SEARCH, f"Too few relevant papers ({found}). Broaden the query.")
    if inquiry.verdict is None or inquiry.papers_with("queued"):
        return task(AgentType.ANALYSIS, "Read the papers and decide.")
    return None


def admissible(tasks: Iterable[AgentTask], state: ResearchState) -> list[AgentTask]:
    """The tasks that can run side by side now: known agents, known subjects, one task for each subject."""
    searched = {inquiry.id: inquiry.passes > 0 for inquiry in state.inquiries}
    chosen: dict[str, AgentTask] = {}
    for task in tasks:
        file = task.context.get("file")
        if task.agent_name == AgentType.HYPOTHESIS:
            chosen.setdefault("hypotheses", task.model_copy(update={"context": {}}))
        elif task.hypothesis_id in searched:
            may_analyse = task.agent_name == AgentType.ANALYSIS and searched[task.hypothesis_id]
            if task.agent_name == AgentType.SEARCH or may_analyse:
                chosen.setdefault(task.hypothesis_id, task)
        elif task.agent_name == AgentType.ANALYSIS and file in state.data_files:
            chosen.setdefault(str(file), task)
    return list(chosen.values())


def achievements(state: ResearchState) -> set[tuple[str, ...]]:
    """Everything that counts as progress. A round that adds nothing to this is a stall."""
    done: set[tuple[str, ...]] = {("analysed", analysis.file) for analysis in state.data_analyses}
    if state.parsed:
        done.add(("parsed",))
    for inquiry in state.inquiries:
        done.add(("searched", inquiry.id, str(min(inquiry.passes, REQUIRED_PASSES))))
        done |= {
            (hit.status, inquiry.id, id) for id, hit in inquiry.hits.items() if hit.status != "off topic"
        }
        if inquiry.verdict:
            done.add(("decided", inquiry.id))
    return done


def overview(state: ResearchState) -> Overview:
    last = state.conversation.iterations[-1] if state.conversation.iterations else None
    return Overview(
        question=state.question,
        round=state.budget.iterations,
        max_rounds=state.budget.iterations_limit,
        stalls=state.stalls,
        plan=state.plan,
        hypotheses=[_standing(inquiry) for inquiry in state.inquiries],
        outstanding=outstanding(state),
        last_round=(last.observations or "").splitlines() if last else [],
        gaps=last.knowledge_gaps if last else [],
        notes=state.notes[-5:],
    )


def _standing(inquiry: Inquiry) -> Standing:
    verdict = inquiry.verdict
    return Standing(
        id=inquiry.id,
        statement=inquiry.hypothesis.statement,
        searches=inquiry.passes,
        relevant=len(inquiry.relevant),
        waiting=len(inquiry.papers_with("queued")),
        unread=len(inquiry.papers_with("unread")),
        findings=len(inquiry.findings),
        failed_sources=sorted(inquiry.failed_sources),
        verdict=f"{verdict.verdict} ({verdict.basis}, {verdict.certainty} certainty)" if verdict else "",
    )


def checklist(state: ResearchState) -> list[tuple[str, StepStatus]]:
    """The steps of the run for people, each ticked by the state itself."""
    active = {task.key for task in state.pending} if state.status == ExecutionStatus.RUNNING else set()
    left = {task.key for task in outstanding(state)}
    analysed = {analysis.file for analysis in state.data_analyses}
    steps = [("hypothesis", "Form hypotheses", "hypothesis" not in left)]
    for inquiry in state.inquiries:
        search, analysis = f"search {inquiry.id}", f"analysis {inquiry.id}"
        steps.append((search, f"Search for {inquiry.id}", search not in left))
        steps.append((analysis, f"Read and decide {inquiry.id}", not left & {search, analysis}))
    steps += [(f"analysis {file}", f"Analyse {file}", file in analysed) for file in state.data_files]
    steps.append(
        ("report", "Write the report", state.status in (ExecutionStatus.COMPLETE, ExecutionStatus.PARTIAL))
    )
    return [(label, "active" if key in active else "done" if done else "todo") for key, label, done in steps]
