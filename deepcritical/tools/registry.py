"""One list of tools over many MCP servers: discovery, routing, time limits and checked replies."""

import asyncio
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from mcp.server import MCPServer
from mcp.types import CallToolResult, TextContent, Tool

from deepcritical import models
from deepcritical.models import (
    DataValidator,
    ExecutionResult,
    Record,
    ToolRequest,
    ToolResponse,
    ToolSpec,
    digest,
    is_tool_response,
)
from deepcritical.settings import Settings
from deepcritical.tools.config import read_servers
from deepcritical.tools.gate import Gate
from deepcritical.tools.links import Link, innermost

# Verdicts are computed here, whichever server stands in for "code".
ALWAYS_LOCAL = frozenset({"run_template", "warm_kernel"})
# The longest tool name that Claude accepts.
MAX_NAME = 64


@dataclass(frozen=True)
class Route:
    spec: ToolSpec
    link: Link
    tool: str
    """The name on its server."""
    reply: type[Record] | None


class Registry:
    """The `ToolCaller` of a run. Servers connect on entry, and close on exit."""

    def __init__(self, servers: Mapping[str, MCPServer], settings: Settings) -> None:
        entries = read_servers(settings.mcp_config) if settings.mcp_config else {}
        self.usage: dict[str, dict[str, float]] = {}
        self.warnings: list[str] = []
        self._settings = settings
        self._built_in = [Link(name, server) for name, server in servers.items()]
        self._users = [Link(name, entry) for name, entry in entries.items()]
        self._routes: dict[str, Route] = {}
        self._gate = Gate(settings.concurrency)

    async def __aenter__(self) -> Self:
        try:
            for link in self._built_in:
                await link.open()
            await asyncio.gather(*map(self._reach, self._users))
            for link in self._built_in + self._users:
                for tool in link.tools:
                    self._add(link, tool)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.shield(asyncio.gather(*(link.close() for link in self._built_in + self._users)))

    @property
    def specs(self) -> list[ToolSpec]:
        return [route.spec for route in self._routes.values()]

    async def call(self, request: ToolRequest) -> ExecutionResult:
        """A failure is a result with an `error_type`. Only cancellation is raised."""
        route = self._routes.get(request.tool_name)
        if route is None:
            return _failure("unknown tool", f"There is no tool {request.tool_name!r}.")
        started = time.perf_counter()
        result = await self._send(route, request)
        result.execution_time = time.perf_counter() - started
        result.metadata |= {"tool": request.tool_name, "server": route.link.name}
        result.error = result.error and self._without_keys(result.error)
        usage = self.usage.setdefault(request.tool_name, {"calls": 0, "failures": 0, "seconds": 0.0})
        usage["calls"] += 1
        usage["failures"] += not result.success
        usage["seconds"] += result.execution_time
        return result

    async def _send(self, route: Route, request: ToolRequest) -> ExecutionResult:
        seconds = request.timeout or self._settings.max_seconds
        deadline = asyncio.timeout(seconds)
        try:
            async with deadline, self._gate.place(request.priority):
                reply = await route.link.call(route.tool, request.parameters)
        except Exception as error:
            if deadline.expired():
                return _failure("timeout", f"{request.tool_name} gave no answer within {seconds:g} s.")
            return _failure("server error", f'The tool server "{route.link.name}" failed: {_cause(error)}.')
        return _read(reply, route)

    async def _reach(self, link: Link) -> None:
        try:
            await link.open()
        except Exception as error:
            await link.close()
            stands_in = any(link.name == own.name for own in self._built_in)
            effect = "the built-in one is used" if stands_in else "its tools are left out"
            self.warnings.append(
                self._without_keys(
                    f'The tool server "{link.name}" could not be reached ({_cause(error)}), so {effect}. '
                    f"Check that it runs, and its entry and token in {self._settings.mcp_config}."
                )
            )

    def _add(self, link: Link, tool: Tool) -> None:
        if link.remote and not self._stands_in(link, tool):
            name = _qualified(link.name, tool.name)
            self._routes[name] = Route(_spec(name, link, tool, external=True), link, tool.name, None)
        elif not (link.remote and tool.name in ALWAYS_LOCAL):
            replaced = self._routes.get(tool.name)
            reply = replaced.reply if replaced else _record(tool)
            self._routes[tool.name] = Route(_spec(tool.name, link, tool), link, tool.name, reply)

    def _stands_in(self, link: Link, tool: Tool) -> bool:
        """Whether this is a built-in server's tool, served elsewhere. Anyone may name a server "search"."""
        if taken := self._routes.get(tool.name):
            return taken.link.name == link.name
        return any(link.name == own.name for own in self._built_in) and _record(tool) is not None

    def _without_keys(self, text: str) -> str:
        for secret in self._settings.secrets.values():
            if value := secret.get_secret_value():
                text = text.replace(value, "***")
        return text


def _read(reply: CallToolResult, route: Route) -> ExecutionResult:
    text = "\n".join(part.text for part in reply.content if isinstance(part, TextContent))
    if reply.is_error:
        reason = text.removeprefix(f"Error executing tool {route.tool}: ")
        return _failure("tool error", reason or f"{route.spec.name} failed.")
    data: Any = text if reply.structured_content is None else reply.structured_content
    # Some servers report failure inside their data, in the shape of a `ToolResponse`.
    wrapped = route.reply is None and is_tool_response(data)
    if wrapped:
        data = {key: value for key, value in data.items() if key in ToolResponse.model_fields}
    expected = ToolResponse if wrapped else route.reply if route.link.remote else None
    if expected and not (check := DataValidator().validate(data, expected)).valid:
        faults = "; ".join(check.errors[:3])
        return _failure("invalid reply", f"{route.spec.name} gave no valid {expected.__name__}. {faults}.")
    if not wrapped:
        return ExecutionResult(success=True, data=data)
    result = ExecutionResult.model_validate(data)
    return result if result.success else _failure("tool error", result.error or f"{route.spec.name} failed.")


def _failure(kind: str, message: str) -> ExecutionResult:
    return ExecutionResult(success=False, error=message, error_type=kind)


def _cause(error: BaseException) -> str:
    error = innermost(error)
    # A URL may carry a key.
    return (
        re.sub(r"https?://\S+", "its URL", str(error).partition("\n")[0]).rstrip(".") or type(error).__name__
    )


def _record(tool: Tool) -> type[Record] | None:
    """The record that a tool says it returns, if that is one of ours."""
    found = getattr(models, str((tool.output_schema or {}).get("title")), None)
    return found if isinstance(found, type) and issubclass(found, Record) else None


def _qualified(server: str, tool: str) -> str:
    name = f"{server}__{tool}"
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if plain == name and len(name) <= MAX_NAME:
        return name
    return f"{plain[: MAX_NAME - 7]}_{digest(name)[:6]}"


def _spec(name: str, link: Link, tool: Tool, *, external: bool = False) -> ToolSpec:
    return ToolSpec(
        name=name,
        description=tool.description or "",
        category=link.name,
        inputs=_fields(tool.input_schema),
        outputs=_fields(tool.output_schema or {}) or {"result": "string"},
        metadata={"input_schema": tool.input_schema, "external": external},
    )


def _fields(schema: dict[str, Any]) -> dict[str, str]:
    """Each property of a JSON schema, with the name of its type."""
    properties = schema.get("properties")
    return {name: _type(field) for name, field in properties.items()} if isinstance(properties, dict) else {}


def _type(field: object) -> str:
    named = (field.get("type") or field.get("$ref")) if isinstance(field, dict) else None
    return named.rpartition("/")[2] if isinstance(named, str) else "any"
