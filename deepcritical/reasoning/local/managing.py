"""The local engine as manager: do what is required, and send a poor result back once more."""

from deepcritical.models import AgentSelectionPlan, AgentTask, AgentType, KnowledgeGapOutput, Overview

MOST_SEARCHES = 2
ENOUGH_FINDINGS = 3


def plan(overview: Overview) -> list[str]:
    steps = [] if overview.hypotheses else ["Form testable hypotheses"]
    steps += [
        "Search for evidence on either side",
        "Read the papers and check each quote",
        "Decide by the rule",
    ]
    if overview.stalls:
        steps.insert(0, "Try the step that failed again, and go on with whatever answers")
    return [*steps, "Write the report"]


def select(overview: Overview) -> AgentSelectionPlan:
    return AgentSelectionPlan(tasks=[*overview.outstanding, *_follow_ups(overview)])


def assess(overview: Overview) -> KnowledgeGapOutput:
    gaps = [f"{task.key}: {task.query}" for task in select(overview).tasks]
    return KnowledgeGapOutput(research_complete=not gaps, outstanding_gaps=gaps)


def _follow_ups(overview: Overview) -> list[AgentTask]:
    """Search on where papers were relevant but few held a finding. What the findings say plays no part."""
    busy = {task.hypothesis_id for task in overview.outstanding}
    return [
        AgentTask(
            agent_name=AgentType.SEARCH,
            query=f"Too few findings ({standing.findings}). Broaden the query and read the next best.",
            context={"hypothesis": standing.id},
        )
        for standing in overview.hypotheses
        if standing.id not in busy
        and standing.findings < ENOUGH_FINDINGS
        and standing.unread
        and standing.searches < MOST_SEARCHES
    ]
