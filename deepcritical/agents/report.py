"""The report agent: checked prose, figures that are known to draw, and perhaps one of the model's own."""

import asyncio
from contextlib import suppress

from deepcritical import charts, kernel, library, report, stats
from deepcritical.agents.base import Agent, side_by_side
from deepcritical.errors import BudgetExceeded, ReasonerError, ToolCallError
from deepcritical.models import (
    AgentResult,
    AgentTask,
    AgentType,
    Cell,
    CodeBlock,
    CodeBrief,
    CodeResult,
    Inquiry,
    ResearchState,
    Update,
)
from deepcritical.report import cells, figures, wording

FEWEST_STUDIES = 3
"""For a figure of the model's own."""
PICTURES = ("image/png", "image/svg+xml", charts.PLOTLY_MIME)


class ReportAgent(Agent):
    type = AgentType.REPORT
    allowed_tools = ("draw_chart", "run_code", "sandbox_status")

    async def run(self, task: AgentTask, state: ResearchState) -> AgentResult:
        self.say("Writing the report.")
        writing = asyncio.ensure_future(report.draft(state, self.reasoner.write_section))
        trying = asyncio.ensure_future(self._try_figures(state))
        drawing = asyncio.ensure_future(self._extra_figure(state))
        await side_by_side([writing, trying, drawing])
        draft = writing.result().model_copy(update={"figures": drawing.result()})
        summary = f"Wrote the report, with {wording.count(len(draft.references), 'reference')}."
        return self.done(summary, Update(draft=draft, warnings=trying.result()))

    async def _try_figures(self, state: ResearchState) -> list[str]:
        """Say which figures cannot be drawn, since the report will go without them."""
        warnings = []
        for figure in await asyncio.to_thread(figures.every, state):
            try:
                await self.tools.ask("draw_chart", charts.Figure, chart=figure.chart)
            except ToolCallError as error:
                warnings.append(f"The {figure.title} could not be drawn. {error}")
        return warnings

    async def _extra_figure(self, state: ResearchState) -> list[Cell]:
        """One figure of the largest study table, if the model has one to offer and it draws."""
        inquiry = max(state.inquiries, key=_studies, default=None)
        if not inquiry or _studies(inquiry) < FEWEST_STUDIES or state.edits or state.stop_reason:
            return []
        with suppress(BudgetExceeded, ToolCallError):
            if (
                self.reasoner.writes_code
                and (await self.tools.ask("sandbox_status", kernel.SandboxStatus)).allowed
            ):
                return await self._draw(state, inquiry)
        return []

    async def _draw(self, state: ResearchState, inquiry: Inquiry) -> list[Cell]:
        table = cells.table_file(state, inquiry)
        brief = CodeBrief(
            purpose="figure",
            question=inquiry.hypothesis.statement,
            file=table.name,
            rows=len(inquiry.findings),
            columns=library.describe_columns(stats.to_frame(state.study_table(inquiry))),
            packages=self.settings.kernel_packages,
        )

        async def write(failed: CodeBlock | None, result: CodeResult | None) -> str:
            if failed and not failed.code:
                raise ReasonerError("The model has no figure to add.")
            repair = {"failed": failed, "error": result.output if result else ""}
            return await self.reasoner.write_code(brief.model_copy(update=repair))

        async def execute(block: CodeBlock) -> CodeResult:
            return await self.tools.ask("run_code", CodeResult, block=block, files=[table])

        workflow, result = await kernel.solve(brief.question, write, execute, language="python", repairs=1)
        if not (
            result and workflow.code_block and workflow.execution_success and any(map(result.data, PICTURES))
        ):
            return []
        title, block = "A further figure", workflow.code_block
        return [
            Cell(
                title=title, block=block, result=result, author="model", files=[table.name], workflow=workflow
            )
        ]


def _studies(inquiry: Inquiry) -> int:
    return sum(row.use in ("pooled", "counted") for row in inquiry.verdict.rows) if inquiry.verdict else 0
