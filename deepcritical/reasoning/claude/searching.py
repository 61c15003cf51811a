"""The search agent's conversation: Claude calls tools, sees what they found, and may try again."""

import asyncio
import json
import re
from dataclasses import replace

from pydantic_core import to_jsonable_python

from deepcritical.errors import ReasonerError
from deepcritical.models import SearchBrief, ToolCaller, ToolRequest, ToolResponse, ToolSpec
from deepcritical.reasoning.claude.caller import Caller, Question, Unusable
from deepcritical.reasoning.claude.prompting import clip, fence, render
from deepcritical.reasoning.claude.wire import Json, Reply, text_block

MOST_TURNS = 3
MOST_CALLS_IN_A_TURN = 12
LONGEST_RESULT = 6_000


async def search(caller: Caller, brief: SearchBrief, tools: ToolCaller) -> None:
    specs = {_api_name(spec): spec for spec in sorted(tools.specs, key=lambda spec: spec.name)}
    if not specs:
        return
    prompt = render("search", brief=brief, turns=MOST_TURNS)
    question = Question(
        judgment="search",
        role="search",
        system=prompt.system,
        messages=[{"role": "user", "content": [text_block(prompt.user)]}],
        interpret=_searching,
        room=2_500,
        tools=[_definition(name, spec) for name, spec in specs.items()],
    )
    question, reply = await caller.converse(question)
    for turn in range(1, MOST_TURNS + 1):
        calls = reply.tool_calls
        responses = await asyncio.gather(
            *(_run(call, place, specs, tools) for place, call in enumerate(calls))
        )
        if not calls or turn == MOST_TURNS or _is_plenty(responses, brief):
            return
        results = list(map(_result, calls, responses))
        # The reply goes back whole: the service checks its thinking blocks against the turns before.
        turns = [{"role": "assistant", "content": reply.blocks}, {"role": "user", "content": results}]
        try:
            question, reply = await caller.converse(
                replace(question, messages=[*question.messages, *turns], interpret=lambda reply: reply)
            )
        except ReasonerError as error:
            caller.say(f"The search keeps what it has found so far. {error}")
            return


def _searching(reply: Reply) -> Reply:
    if not reply.tool_calls:
        raise Unusable("it called no search tool")
    return reply


def _api_name(spec: ToolSpec) -> str:
    """MCP allows names that the Messages API does not."""
    return re.sub(r"[^a-zA-Z0-9_-]", "_", spec.name)[:64]


def _definition(name: str, spec: ToolSpec) -> Json:
    schema = spec.metadata.get("input_schema") or {}
    return {"name": name, "description": spec.description, "input_schema": schema | {"type": "object"}}


async def _run(call: Json, place: int, specs: dict[str, ToolSpec], tools: ToolCaller) -> ToolResponse:
    if place >= MOST_CALLS_IN_A_TURN:
        return ToolResponse(success=False, error=f"Only {MOST_CALLS_IN_A_TURN} calls run in one turn.")
    name = specs[call["name"]].name if call["name"] in specs else call["name"]
    return await tools.call(ToolRequest(tool_name=name, parameters=call["input"]))


def _is_plenty(responses: list[ToolResponse], brief: SearchBrief) -> bool:
    """A full haul needs no call to say so. The ranking judges it next, and the manager can send it back."""
    counts = [r.data.get("retrieved") if isinstance(r.data, dict) else None for r in responses]
    searches = [count for count in counts if isinstance(count, int)]
    return len(searches) == len(responses) and 2 * sum(searches) >= brief.limit


def _result(call: Json, response: ToolResponse) -> Json:
    said = response.data if response.success else response.error
    text = said if isinstance(said, str) else json.dumps(to_jsonable_python(said), ensure_ascii=False)
    return {
        "type": "tool_result",
        "tool_use_id": call["id"],
        "content": fence(clip(text, LONGEST_RESULT), "result"),
        "is_error": not response.success,
    }
