"""Analyse one of the user's own tables. The result stands beside the literature's, never in it."""

import asyncio

from deepcritical import kernel, library
from deepcritical.agents.base import Agent
from deepcritical.errors import InputError, ReasonerError
from deepcritical.models import Cell, CodeBlock, CodeBrief, CodeResult, DataAnalysis, ImageContent

POOL = "import deepcritical as dc\n\ndc.pool({file!r})"


async def analyse_file(agent: Agent, file: str, question: str) -> DataAnalysis:
    """A study table is pooled. For any other, the reasoner writes the code and repairs it."""
    files = [agent.bench.file(file)]
    table = await asyncio.to_thread(library.read_table, agent.bench.folder / file)

    async def run_template(block: CodeBlock) -> CodeResult:
        return await agent.tools.ask("run_template", CodeResult, code=block.code, files=files)

    async def run_sandboxed(block: CodeBlock) -> CodeResult:
        return await agent.tools.ask("run_code", CodeResult, block=block, files=files)

    if library.is_study_table(table):
        block = CodeBlock(code=POOL.format(file=file), language="python")
        return _outcome(Cell(title="Pooling", block=block, result=await run_template(block), files=[file]))

    brief = CodeBrief(
        purpose="analysis",
        question=question,
        file=file,
        rows=len(table),
        columns=library.describe_columns(table),
        packages=agent.settings.kernel_packages,
    )

    async def write(failed: CodeBlock | None, result: CodeResult | None) -> str:
        if result is None:
            return await agent.reasoner.write_code(brief)
        figures = [ImageContent(url=f"data:image/png;base64,{png}") for png in result.data("image/png")]
        repair = {"failed": failed, "error": result.output, "figures": figures}
        return await agent.reasoner.write_code(brief.model_copy(update=repair))

    by_model = agent.reasoner.writes_code
    try:
        workflow, result = await kernel.solve(question, write, run_sandboxed if by_model else run_template)
    except (InputError, ReasonerError) as error:
        return DataAnalysis(file=file, error=str(error))
    if result is None or workflow.code_block is None:
        return DataAnalysis(file=file, error="No analysis of this table answers the question.")
    author = "model" if by_model else "template"
    return _outcome(
        Cell(
            title="The analysis",
            block=workflow.code_block,
            result=result,
            author=author,
            files=[file],
            workflow=workflow,
        )
    )


def _outcome(cell: Cell) -> DataAnalysis:
    last_line = cell.result.output.strip().rsplit("\n", 1)[-1]
    return DataAnalysis(file=cell.files[0], cells=[cell], error=last_line if cell.result.exit_code else "")
