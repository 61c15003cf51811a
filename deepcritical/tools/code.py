"""The code server: cells for the verdict kernel, and model-written code for the sandbox."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from deepcritical import kernel
from deepcritical.errors import DeepCriticalError
from deepcritical.models import CodeBlock, CodeResult, InputFile
from deepcritical.settings import Settings


def server(settings: Settings, *, templates: bool = True) -> MCPServer:
    """Templates run with no sandbox, so a server that others can call must leave them out."""
    verdicts, sandbox = kernel.TemplateExecutor(settings), kernel.SandboxExecutor(settings)

    @asynccontextmanager
    async def lifespan(_: MCPServer) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await asyncio.shield(asyncio.gather(verdicts.close(), sandbox.close()))

    async def run_code(block: CodeBlock, files: Sequence[InputFile] = ()) -> CodeResult:
        """Run Python or bash in a new sandboxed kernel with no network, on read-only copies of the files."""
        return await _explained(sandbox.execute_code_blocks([block], files))

    async def sandbox_status() -> kernel.SandboxStatus:
        """The level of sandbox that passed its self-test, and whether code may run."""
        return await asyncio.to_thread(kernel.sandbox_status, settings)

    async def run_template(code: str, files: Sequence[InputFile] = ()) -> CodeResult:
        """Run one of DeepCritical's own cells in the verdict kernel."""
        return await _explained(
            verdicts.execute_code_blocks([CodeBlock(code=code, language="python")], files)
        )

    async def warm_kernel() -> CodeResult:
        """Start the verdict kernel and import what its cells use."""
        return await _explained(verdicts.warm())

    tools = MCPServer("code", lifespan=lifespan, log_level=None)
    tools.add_tool(run_code)
    tools.add_tool(sandbox_status)
    if templates:
        tools.add_tool(run_template)
        tools.add_tool(warm_kernel)
    return tools


async def _explained(execution: Awaitable[CodeResult]) -> CodeResult:
    try:
        return await execution
    except DeepCriticalError as error:
        raise ToolError(str(error)) from None
    except OSError as error:
        raise ToolError(f"The kernel could not start: {error.strerror}.") from None
