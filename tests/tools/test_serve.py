import json
import os
import socket
import subprocess
import sys
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path

import httpx
import pytest
from mcp import Client, StdioServerParameters

from deepcritical.errors import InputError
from deepcritical.models import ToolRequest
from deepcritical.settings import Settings
from deepcritical.tools import Registry, code
from deepcritical.tools.serve import serve

SERVE = "from deepcritical.tools.serve import Settings, serve; serve({!r}, Settings(), {}, {})"


@contextmanager
def served(port=0, **variables):
    command = [sys.executable, "-c", SERVE.format("code", True, port)]
    env = os.environ | {"DEEPCRITICAL_ALLOW_UNSANDBOXED": "true"} | variables
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield [process.stderr.readline().split()[-1] for _ in range(2)]
        finally:
            process.terminate()


async def test_a_served_server_needs_its_token_and_stands_in_across_a_restart():
    block = {"language": "python", "code": "6 * 7"}
    status = ToolRequest(tool_name="sandbox_status")
    async with AsyncExitStack() as stack:
        with served() as (url, token):
            for headers in ({}, {"Authorization": "Bearer wrong"}):
                assert httpx.post(url, headers=headers, timeout=60).status_code == 401
            entries = {
                "code": {"url": url, "headers": {"Authorization": f"Bearer {token}"}},
                "bare": {"url": url},
            }
            Path("mcp.json").write_text(json.dumps({"mcpServers": entries}))
            settings = Settings(mcp_config="mcp.json")
            tools = await stack.enter_async_context(Registry({"code": code.server(settings)}, settings))
            ran = await tools.call(ToolRequest(tool_name="run_code", parameters={"block": block}))
        down = await tools.call(status)
        with served(httpx.URL(url).port, DEEPCRITICAL_MCP_TOKEN=token) as (_, shown):
            back = await tools.call(status)
    assert url.startswith("http://127.0.0.1:") and shown != token
    assert ran.data["output"] == "42\n"
    assert (down.error_type, back.success) == ("server error", True)
    assert len(tools.warnings) == 1 and '"bare"' in tools.warnings[0]


@pytest.mark.parametrize(
    ("name", "listed"),
    [("code", "run_code"), ("search", "search_pubmed"), ("rag", "rank_papers"), ("viz", "draw_chart")],
)
async def test_each_server_speaks_stdio_and_none_runs_templates(name, listed):
    arguments = ["-c", SERVE.format(name, False, None)]
    env = {"DEEPCRITICAL_HOME": os.environ["DEEPCRITICAL_HOME"]}
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=env)) as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
    assert listed in names and "run_template" not in names


def test_a_bad_name_or_port_is_explained():
    with pytest.raises(InputError, match="search, code, rag, viz"):
        serve("other", Settings())
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="in use"):
        serve("code", Settings(), http=True, port=taken.getsockname()[1])
