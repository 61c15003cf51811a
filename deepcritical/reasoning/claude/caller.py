"""One judgment, from the journal or from Claude: within the budget, with a bounded number of attempts."""

import asyncio
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Generic, TypeVar
from uuid import uuid4

from pydantic import ValidationError

from deepcritical.errors import ModelError, ReasonerError
from deepcritical.models import AgentEvent, AgentRunResponse, Budget, EventSink, Journal, explain
from deepcritical.reasoning.claude import costs
from deepcritical.reasoning.claude.narration import Narrator
from deepcritical.reasoning.claude.prompting import correction
from deepcritical.reasoning.claude.wire import (
    Json,
    Reply,
    TooLong,
    Unavailable,
    fingerprint,
    text_block,
    transcript,
)
from deepcritical.settings import ModelRole, Settings

if TYPE_CHECKING:
    from deepcritical.reasoning.claude.api import Api

T = TypeVar("T")

FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0
MORE_ROOM = 3

# Steering is easy and frequent. What the verdict or the report rests on gets more thought.
_EFFORT = {"manager": "low", "search": "low"}
_WITHOUT_EFFORT = ("claude-haiku-4", "claude-sonnet-4-5")


class Unusable(ValueError):
    """A reply that was paid for and cannot be used. The message is a clause that says why."""


@dataclass(frozen=True)
class Question(Generic[T]):
    judgment: str
    role: ModelRole
    system: str
    messages: list[Json]
    interpret: Callable[[Reply], T]
    """Raises `Unusable` or `ValidationError`."""
    room: int
    """Tokens for the reply, thinking included."""
    schema: Json | None = None
    tools: list[Json] = field(default_factory=list)
    share: bool = False
    """Later runs may reuse the answer."""
    closing: bool = False

    def answer(self, reply: Reply) -> T:
        if reply.stop_reason == "refusal":
            category = (reply.raw.get("stop_details") or {}).get("category") or "unstated"
            raise ReasonerError(
                f"Claude declined to answer (category: {category}), which harmless research can trigger. "
                f'Another model for "{self.role}" in role_models may answer.'
            )
        if reply.stop_reason == "model_context_window_exceeded":
            raise TooLong
        if reply.stop_reason == "max_tokens":
            raise Unusable("it was cut off at the length limit")
        if reply.stop_reason == "schema_enforcement_failed":
            raise Unusable("it did not follow the schema")
        try:
            return self.interpret(reply)
        except ValidationError as error:
            raise Unusable("; ".join(explain(error)[:3])) from None

    def accepts(self, reply: Reply) -> bool:
        try:
            self.answer(reply)
        except (Unusable, ReasonerError):
            return False
        return True

    def corrected(self, fault: str, *, cut_off: bool) -> "Question[T]":
        """A different request, so that the journal keeps both replies and a resumed run asks neither."""
        *earlier, last = self.messages
        last = last | {"content": [*last["content"], text_block(correction(fault))]}
        return replace(self, messages=[*earlier, last], room=self.room * (MORE_ROOM if cut_off else 1))


class Caller:
    def __init__(self, settings: Settings, budget: Budget, journal: Journal, emit: EventSink) -> None:
        self._settings = settings
        self._budget = budget
        self._journal = journal
        self._emit = emit
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._opening = asyncio.Lock()
        self._api: Api | None = None
        self._has_answered = False

    async def ask(self, question: Question[T]) -> T:
        _, answer = await self.converse(question)
        return answer

    async def converse(self, question: Question[T]) -> tuple[Question[T], T]:
        """The question as it was last put, and its answer. An unusable reply is sent back once."""
        reply = await self._reply(question)
        try:
            return question, question.answer(reply)
        except Unusable as fault:
            question = question.corrected(str(fault), cut_off=reply.stop_reason == "max_tokens")
        try:
            return question, question.answer(await self._reply(question))
        except Unusable as fault:
            raise ReasonerError(f"Claude's answer could not be used, twice: {fault}.") from None

    def say(self, message: str) -> None:
        self._emit(AgentEvent(type="progress", data={"agent": "claude", "message": message}))

    async def aclose(self) -> None:
        if self._api:
            await self._api.aclose()

    async def _reply(self, question: Question[T]) -> Reply:
        request = self._request(question)
        key = fingerprint(request)
        failures = 0
        while (exchange := self._journal.recall(key)) is None:
            try:
                return await self._send(question, request, key)
            except Unavailable as error:
                failures += 1
                await self._back_off(error, failures)
        return Reply(exchange.data or {})

    def _request(self, question: Question[T]) -> Json:
        model = self._settings.model_for(question.role)
        output: Json = {}
        if not model.startswith(_WITHOUT_EFFORT):
            output["effort"] = _EFFORT.get(question.role, "medium")
        if question.schema:
            output["format"] = {"type": "json_schema", "schema": question.schema}
        request = {
            "model": model,
            "max_tokens": question.room,
            "system": [text_block(question.system, cache=True)],
            "messages": question.messages,
            "tools": question.tools,
            "output_config": output,
            # In a conversation, each turn reads the one before it from the cache.
            "cache_control": {"type": "ephemeral"} if question.tools else None,
        }
        return {name: value for name, value in request.items() if value}

    async def _send(self, question: Question[T], request: Json, key: str) -> Reply:
        price = costs.price_of(request["model"], self._settings)
        narrator = Narrator(self._emit, question.role, uuid4().hex[:8], structured=bool(question.schema))

        def settle(reply: Reply) -> None:
            self._has_answered = True
            cost = costs.charge(reply, price)
            self._budget.spend(*cost)
            whole = reply.stop_reason is not None
            exchange = AgentRunResponse(
                messages=transcript(request, reply),
                data=reply.raw,
                metadata={"judgment": question.judgment, "model": request["model"], **cost._asdict()},
                success=whole and question.accepts(reply),
                error=None if whole else "The reply broke off.",
                execution_time=time.monotonic() - started,
            )
            # Half a reply is no answer, but it was paid for.
            name = key if whole else f"{key}:broken"
            self._journal.record(name, exchange, share=question.share and exchange.success)

        async with (
            self._slots,
            self._budget.reserve(*costs.ceiling(request, price), closing=question.closing),
        ):
            api = await self._open()
            started = time.monotonic()
            reply = await api.send(request, narrator.hear, settle)
        narrator.finish()
        return reply

    async def _back_off(self, error: Unavailable, failures: int) -> None:
        if failures > self._settings.model_retries:
            if error.unreachable and not self._has_answered:
                raise ModelError(
                    f"Claude {error}. Check the network and ANTHROPIC_BASE_URL, or choose the local engine."
                ) from None
            raise ReasonerError(f"Claude {error} (attempts: {failures}).") from None
        backoff = FIRST_WAIT * 2 ** (failures - 1) * random.uniform(0.75, 1.25)
        wait = min(backoff if error.wait is None else error.wait, LONGEST_WAIT)
        self.say(f"Claude {error}. Trying again in {wait:.1f} s.")
        await asyncio.sleep(wait)

    async def _open(self) -> "Api":
        def load() -> "Api":
            from deepcritical.reasoning.claude.api import Api

            return Api(self._settings)

        async with self._opening:
            # The SDK takes seconds to import, and Stop must work meanwhile.
            self._api = self._api or await asyncio.to_thread(load)
        return self._api
