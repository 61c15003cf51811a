"""The connection to one MCP server, made again when it is lost."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.server import MCPServer
from mcp.types import CallToolResult, Tool

from deepcritical.tools.config import ServerEntry

CONNECT_SECONDS = 30.0
MAX_REPLY_BYTES = 128 * 2**20


class Link:
    """The client lives in a task of its own: its task groups must close where they opened, and a
    transport that fails would otherwise cancel whichever task had opened it."""

    def __init__(self, name: str, server: MCPServer | ServerEntry) -> None:
        self.name = name
        self.tools: list[Tool] = []
        self._server = server
        self._client: Client | None = None
        self._holder: asyncio.Task[None] | None = None
        self._release = asyncio.Event()
        self._mending = asyncio.Lock()

    @property
    def remote(self) -> bool:
        return isinstance(self._server, ServerEntry)

    async def open(self) -> Client:
        await self.close()
        ready = asyncio.Event()
        self._release = asyncio.Event()
        self._holder = holder = asyncio.create_task(self._hold(ready), name=f"mcp {self.name}")
        holder.add_done_callback(lambda _: ready.set())
        async with asyncio.timeout(CONNECT_SECONDS if self.remote else None):
            await ready.wait()
        if self._client is None:
            raise innermost(holder.exception() or ConnectionError("the connection closed"))
        return self._client

    async def close(self) -> None:
        if self._holder is None:
            return
        self._release.set()
        if self._client is None:
            self._holder.cancel()
        # A failure on the way out concerns a connection that nobody needs any more.
        await asyncio.shield(asyncio.gather(self._holder, return_exceptions=True))
        self._holder = None

    async def call(self, tool: str, arguments: dict[str, Any]) -> CallToolResult:
        """The connection is checked first, because a call may have effects and cannot be sent twice."""
        async with self._mending:
            client = self._client
            if client is None or (self.remote and not await _answers(client)):
                client = await self.open()
        return await client.call_tool(tool, arguments)

    async def _hold(self, ready: asyncio.Event) -> None:
        async with _connect(self._server) as client:
            self.tools = await _list_tools(client)
            self._client = client
            ready.set()
            try:
                await self._release.wait()
            finally:
                self._client = None


def innermost(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


async def _answers(client: Client) -> bool:
    try:
        await asyncio.wait_for(client.list_tools(), CONNECT_SECONDS)
    except TimeoutError:
        return True  # Busy, perhaps with another of our calls, which a new connection would lose.
    except Exception:
        return False
    return True


async def _list_tools(client: Client) -> list[Tool]:
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return tools


@asynccontextmanager
async def _connect(server: MCPServer | ServerEntry) -> AsyncIterator[Client]:
    async with AsyncExitStack() as stack:
        if isinstance(server, MCPServer):
            # In-process replies come straight from validated records.
            client = Client(server, cache=None, validate_tool_results=False)
        else:
            client = Client(await _transport(server, stack), cache=None)
        yield await stack.enter_async_context(client)


async def _transport(entry: ServerEntry, stack: AsyncExitStack) -> Any:
    if entry.command:
        command = StdioServerParameters(command=entry.command, args=entry.args, env=entry.env, cwd=entry.cwd)
        # A notebook's stderr is no file that a process could write to.
        return stdio_client(command, errlog=stack.enter_context(Path(os.devnull).open("w")))
    if entry.type == "sse":
        return sse_client(str(entry.url), headers=entry.headers)
    timeout = httpx2.Timeout(CONNECT_SECONDS, read=None)
    http = await stack.enter_async_context(httpx2.AsyncClient(headers=entry.headers, timeout=timeout))
    return streamable_http_client(
        str(entry.url), http_client=http, keep_open_on_network_error=True, max_sse_event_size=MAX_REPLY_BYTES
    )
