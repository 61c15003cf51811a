"""Fictional inputs."""

from deepcritical.models import (
    AgentTask,
    Hypothesis,
    Overview,
    Paper,
    Protocol,
    SearchQuery,
    SectionBrief,
    Standing,
    ToolResponse,
    ToolSpec,
)

QUESTION = "Does zorbamide reduce relapse?"
RESULT = "Relapse occurred in 12 of 150 given zorbamide and 30 of 148 given placebo (p<0.01)."
PAPER = Paper(id="P1", title="A fictional trial of zorbamide", abstract=f"We enrolled adults. {RESULT}")
HYPOTHESIS = Hypothesis(
    id="H1",
    statement="Zorbamide reduces relapse",
    protocol=Protocol(exposure="zorbamide", outcome="relapse", direction="decrease"),
)
OVERVIEW = Overview(
    question=QUESTION,
    round=2,
    max_rounds=15,
    stalls=0,
    hypotheses=[
        Standing(id=name, statement=HYPOTHESIS.statement, searches=1, relevant=2, waiting=2, findings=0)
        for name in ("H1", "H2")
    ],
    outstanding=[
        AgentTask(agent_name="search", query="Refine the search.", context={"hypothesis": "H1"}),
        AgentTask(agent_name="analysis", query="Analyse the table.", context={"file": "data/mine.csv"}),
    ],
)
SECTION = SectionBrief(
    title="Discussion",
    question=QUESTION,
    purpose="Weigh the evidence.",
    assembled="One fictional trial found fewer relapses with zorbamide than with placebo [@F1]. " * 3,
    findings={"F1": RESULT},
)


class Tools:
    def __init__(self, *names, before=None):
        schema = {"type": "object", "properties": {"query": SearchQuery.model_json_schema()}}
        self.specs = [
            ToolSpec(
                name=name, description="Search.", inputs={"query": "q"}, metadata={"input_schema": schema}
            )
            for name in names
        ]
        self.requests = []
        self.before = before

    async def call(self, request):
        self.requests.append(request)
        if self.before:
            await self.before()
        if request.tool_name not in {spec.name for spec in self.specs}:
            return ToolResponse(success=False, error="No such tool.")
        return ToolResponse(success=True, data={"retrieved": 1, "titles": [PAPER.title]})
