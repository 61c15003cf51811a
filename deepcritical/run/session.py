"""Wire one stretch of a run: engine, tools, budget and journal, handed to the manager."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, suppress

from deepcritical import kernel, nlp, report
from deepcritical.agents import Workbench
from deepcritical.library import Library
from deepcritical.manager import Allowance, Controls, Manager
from deepcritical.models import AgentEvent, EventSink, ResearchState, ToolRequest
from deepcritical.run.engines import make_reasoner, open_journal
from deepcritical.run.folder import RunFolder
from deepcritical.settings import Settings
from deepcritical.tools import code, rag, search, viz
from deepcritical.tools.registry import Registry


async def conduct(
    state: ResearchState,
    folder: RunFolder,
    settings: Settings,
    library: Library | None,
    controls: Controls,
    emit: EventSink,
    save: Callable[[], None],
) -> None:
    journal = open_journal(folder.path, settings)
    # The journal knows of calls that a killed run made after it last stored its state.
    spent = {"tokens_used": journal.spent.tokens, "dollars_used": journal.spent.dollars}
    budget = Allowance(settings, state.budget.model_copy(update=spent))
    state.budget = budget.status(state.budget.iterations)
    servers = {
        "search": search.server(settings),
        "code": code.server(settings),
        "rag": rag.server(settings, library),
        "viz": viz.server(),
    }

    def say(message: str) -> None:
        emit(AgentEvent(type="progress", data={"message": message}))

    async with (
        aclosing(make_reasoner(settings, budget, journal, emit)) as reasoner,
        Registry(servers, settings) as tools,
    ):
        state.engine = reasoner.engine
        warming = asyncio.create_task(tools.call(ToolRequest(tool_name="warm_kernel")))
        if settings.uses_claude or settings.services:  # Such a run spends most of its time waiting.
            asyncio.get_running_loop().run_in_executor(None, report.warm_up)
        if state.data_files and reasoner.writes_code:
            say((await asyncio.to_thread(kernel.sandbox_status, settings)).message)
        bench = Workbench(settings, reasoner, tools, emit, folder.path)
        with nlp.progress(say):
            await Manager(state, bench, budget, controls, save).run()
        warming.cancel()
        with suppress(asyncio.CancelledError):
            await warming
        state.tool_outputs = tools.usage
        state.warnings = list(
            dict.fromkeys([*state.warnings, *tools.warnings, *filter(None, [journal.problem])])
        )
