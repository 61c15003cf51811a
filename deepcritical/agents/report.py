"""The report agent: checked prose, figures that are known to draw, and perhaps one of the model's own."""

import asyncio

from deepcritical import charts, report
from deepcritical.agents.base import Agent
from deepcritical.errors import ToolCallError
from deepcritical.models import AgentResult, AgentTask, AgentType, ResearchState, Update
from deepcritical.report import figures, wording


class ReportAgent(Agent):
    type = AgentType.REPORT
    allowed_tools = ("draw_chart", "run_code")

    async def run(self, task: AgentTask, state: ResearchState) -> AgentResult:
        self.say("Writing the report.")
        draft, warnings = await asyncio.gather(
            report.draft(state, self.reasoner.write_section), self._draw_figures(state)
        )
        summary = f"Wrote the report, with {wording.count(len(draft.references), 'reference')}."
        return self.done(summary, Update(draft=draft, warnings=warnings))

    async def _draw_figures(self, state: ResearchState) -> list[str]:
        """Say which figures cannot be drawn, since the report will go without them."""
        warnings = []
        for figure in figures.every(state) if self.tools.has("draw_chart") else []:
            try:
                await self.tools.ask("draw_chart", charts.Figure, chart=figure.chart)
            except ToolCallError as error:
                warnings.append(f"The {figure.title} could not be drawn. {error}")
        return warnings
