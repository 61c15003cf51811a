"""The manager's loop. The reasoner proposes each step; `progress` decides whether it counted."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeVar

from deepcritical.agents import AGENTS, Workbench, side_by_side
from deepcritical.errors import BudgetExceeded, ModelError, ReasonerError
from deepcritical.manager.budget import Allowance
from deepcritical.manager.controls import Controls
from deepcritical.manager.progress import achievements, admissible, outstanding, overview
from deepcritical.manager.updates import apply, settle
from deepcritical.models import (
    AgentEvent,
    AgentResult,
    AgentSelectionPlan,
    AgentTask,
    AgentType,
    ErrorInfo,
    ExecutionHistoryEntry,
    ExecutionStatus,
    IterationData,
    KnowledgeGapOutput,
    Overview,
    ResearchState,
    Update,
)

T = TypeVar("T")
POLL_SECONDS = 0.1
STOPPED = "You stopped the run."


class Manager:
    """`save` stores the state. It is called between rounds, where a killed run can pick up again."""

    def __init__(
        self,
        state: ResearchState,
        bench: Workbench,
        budget: Allowance,
        controls: Controls,
        save: Callable[[], None],
    ) -> None:
        self.state = state
        self._settings, self._reasoner, self._emit = bench.settings, bench.reasoner, bench.emit
        self._budget, self._controls, self._save = budget, controls, save
        self._agents = {agent.type.value: agent(replace(bench, offer=self._accept)) for agent in AGENTS}

    async def run(self) -> None:
        """Work until the research is done or something ends it. Either way there is a report."""
        self.state.stop_reason = await self._supervise(self._research())
        await self._synthesise()

    async def _research(self) -> str:
        """Gives the reason for ending early, if there is one."""
        state = self.state
        while not self._is_done():
            await self._wait_for_user()
            if not state.pending:
                if limit := self._limit_reached():
                    return limit if outstanding(state) else ""
                if not state.plan:
                    await self._plan()
                if not await self._select():
                    break
            before = achievements(state)
            await self._execute()
            progressed = bool(achievements(state) - before)
            if not progressed and not outstanding(state):
                break
            await self._assess()
            if not progressed:
                self._stall()
            self._save()
        return ""

    def _is_done(self) -> bool:
        state, rounds = self.state, self.state.conversation.iterations
        wishes = state.pending or state.review or (rounds and rounds[-1].knowledge_gaps)
        return not outstanding(state) and not wishes

    def _limit_reached(self) -> str:
        if self.state.stalls >= self._settings.max_stalls:
            cause = next((result.error for result in self.state.agent_results.values() if result.error), "")
            return f"The run stalled {self.state.stalls} times. {cause}".strip()
        if self.state.budget.iterations >= self._settings.max_rounds:
            return (
                f"The run reached its limit of {self._settings.max_rounds} rounds. Resume it to go further."
            )
        return ""

    async def _plan(self) -> None:
        required = [task.query for task in outstanding(self.state)]
        self.state.plan = await self._ask(self._reasoner.plan, required) or required
        self._say("plan", f"Plan: {'; '.join(step.rstrip('.') for step in self.state.plan)}.")

    async def _select(self) -> bool:
        """Choose the next round's tasks. A reasoner that offers none cannot skip what is required."""
        self._budget.check()
        choice = await self._ask(self._reasoner.select, AgentSelectionPlan())
        required = outstanding(self.state)
        # After a stall the reasoner's own choices no longer go before the work that is required.
        keys = {task.key for task in required}
        first = [*(task for task in choice.tasks if task.key in keys), *required] if self.state.stalls else []
        tasks = admissible([*first, *choice.tasks], self.state) or required
        if tasks:
            self.state.pending = tasks
            self.state.budget = self._budget.status(self.state.budget.iterations + 1)
            self._say(
                "round", f"Round {self.state.budget.iterations}: {', '.join(task.key for task in tasks)}."
            )
            self._save()
        return bool(tasks)

    async def _execute(self) -> None:
        tasks, view = self.state.pending, self.state.model_copy()
        lines = await side_by_side(self._perform(task, view) for task in tasks)
        ledger = self.state.conversation.iterations
        decided = [
            f"{inquiry.id} {inquiry.verdict.verdict}" for inquiry in self.state.inquiries if inquiry.verdict
        ]
        ledger.append(
            IterationData(
                iteration=len(ledger) + 1,
                observations="\n".join(lines),
                tool_calls=[task.model_dump() for task in tasks],
                findings=", ".join(decided) or None,
            )
        )
        self.state.pending = []

    async def _perform(self, task: AgentTask, view: ResearchState) -> str:
        """Run one task and apply its result. A fault costs this task alone, unless no task could succeed."""
        self._say(
            "task_started", f"{task.hypothesis_id}: {task.query}".removeprefix(": "), agent=task.agent_name
        )
        started = time.monotonic()
        try:
            result = await self._agents[task.agent_name].run(task, view)
        except (BudgetExceeded, ModelError):
            raise
        except Exception as error:
            fault = self._record(error, task=task.key)
            result = AgentResult(success=False, error=fault.message, agent_type=AgentType(task.agent_name))
        if isinstance(result.data, Update):
            self._accept(result.data)
        summary = " ".join((result.error or (result.metadata or {})["summary"]).split())
        seconds = time.monotonic() - started
        stored = result.model_copy(update={"data": summary, "execution_time": seconds})
        self.state.agent_results = dict(sorted((self.state.agent_results | {task.key: stored}).items()))
        self.state.execution_history.add_entry(
            ExecutionHistoryEntry(
                entry_type=task.agent_name,
                name=task.key,
                iteration=self.state.budget.iterations,
                success=result.success,
                execution_time=seconds,
                summary=summary,
            )
        )
        self._say("task_complete" if result.success else "task_failed", summary, agent=task.agent_name)
        return f"{task.key}{'' if result.success else ' failed'}: {summary}"

    def _accept(self, update: Update) -> None:
        for warning in [warning for warning in update.warnings if warning not in self.state.warnings]:
            self._say("warning", warning)
        apply(self.state, update)
        if self.state.edits:
            settle(self.state)
        self._say("findings", "")

    async def _assess(self) -> None:
        assessment = await self._ask(self._reasoner.assess, KnowledgeGapOutput(research_complete=True))
        gaps = [] if assessment.research_complete else assessment.outstanding_gaps
        entry = self.state.conversation.iterations[-1]
        entry.knowledge_gaps, entry.thoughts = gaps, assessment.thoughts or None
        left = gaps or [task.key for task in outstanding(self.state)]
        self._say(
            "assessment", f"Still open: {'; '.join(left).rstrip('.')}." if left else "Nothing is left open."
        )

    def _stall(self) -> None:
        self.state.stalls += 1
        self.state.plan = []
        self._say("stall", f"No progress in that round (stall {self.state.stalls}), so the plan is reset.")

    async def _synthesise(self) -> None:
        state = self.state
        settle(state)
        state.pending = [AgentTask(agent_name=AgentType.REPORT, query="Write the report.")]
        # After Stop or a failed engine, code assembles the report without asking a model for anything.
        if not self._controls.stopped and not any(e.error_type == ModelError.__name__ for e in state.errors):
            await self._supervise(self._perform(state.pending[0], state), closing=True)
        state.pending = []
        state.status = ExecutionStatus.PARTIAL if state.stop_reason else ExecutionStatus.COMPLETE

    async def _supervise(self, work: Awaitable[str], *, closing: bool = False) -> str:
        """Run the work while watching the clock and the Stop button, and say what ended it."""
        task = asyncio.ensure_future(work)
        try:
            while not self._controls.stopped:
                if (await asyncio.wait([task], timeout=POLL_SECONDS))[0]:
                    return task.result()
                self.state.budget = self._budget.status(self.state.budget.iterations)
                if not self._budget.seconds_left(closing):
                    self._budget.check()
            return STOPPED
        except BudgetExceeded as limit:
            return str(limit) if outstanding(self.state) else ""
        except Exception as error:
            return self._record(error).message
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)
            self.state.budget = self._budget.status(self.state.budget.iterations)

    async def _wait_for_user(self) -> None:
        state, controls = self.state, self._controls
        if state.review and state.parsed:
            await self._hold("review", "Review the hypotheses, then approve them.", lambda: state.review)
        if controls.paused:
            await self._hold("paused", "Paused.", lambda: controls.paused)

    async def _hold(self, why: str, message: str, holds: Callable[[], bool]) -> None:
        self.state.status = ExecutionStatus.PAUSED
        self._say(why, message)
        with self._budget.paused():
            while holds():
                await asyncio.sleep(POLL_SECONDS)
        self.state.status = ExecutionStatus.RUNNING
        self._say("resumed", "Going on.")

    async def _ask(self, judge: Callable[[Overview], Awaitable[T]], otherwise: T) -> T:
        """One of the manager's own judgments. Where it fails, the required tasks still go ahead."""
        try:
            return await judge(overview(self.state))
        except ReasonerError as error:
            warning = f"A planning step failed, and the run went on with the required tasks. {error}"
            self._accept(Update(warnings=[warning]))
            return otherwise

    def _record(self, error: Exception, **context: Any) -> ErrorInfo:
        fault = ErrorInfo.from_exception(error, **context)
        self.state.errors = [*self.state.errors, fault]
        return fault

    def _say(self, type: str, message: str, agent: str = "manager") -> None:
        self._emit(AgentEvent(type=type, data={"message": message, "agent": agent}))
