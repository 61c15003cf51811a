import asyncio
import base64
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import nbformat
import psutil
import pytest

from deepcritical.kernel import sandbox
from deepcritical.models import ToolRequest
from deepcritical.settings import Settings
from deepcritical.tools import Registry, code

ABANDON = """
import asyncio
from deepcritical import kernel, models, settings
block = models.CodeBlock(code="open('begun', 'w')\\nwhile True: pass", language="python")
options = settings.Settings(allow_unsandboxed=True)
async def main():
    executors = kernel.TemplateExecutor(options), kernel.SandboxExecutor(options)
    await asyncio.gather(*(executor.execute_code_blocks([block]) for executor in executors))
asyncio.run(main())
"""


def registry():
    return Registry({"code": code.server(Settings())}, Settings())


async def template(tools, source, text="", timeout=None):
    files = [{"name": "tables/H1.csv", "content": base64.b64encode(text.encode()).decode()}]
    parameters = {"code": source, "files": files}
    return await tools.call(ToolRequest(tool_name="run_template", parameters=parameters, timeout=timeout))


async def test_templates_share_a_warm_kernel_and_nothing_else(monkeypatch, tmp_path):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "fictional-key")
    monkeypatch.setattr(sandbox, "LEVELS", ())
    deep = tmp_path / ("too-long-for-a-socket" * 5)
    deep.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    source = "print('seen' in dir()); seen = 1; display({'application/x+json': {'a': 1}}, raw=True)\n"
    async with registry() as tools:
        assert (await tools.call(ToolRequest(tool_name="warm_kernel"))).data["exit_code"] == 0
        cells = [template(tools, source + "open('tables/H1.csv').read()", text) for text in "abc"]
        replies = await asyncio.gather(*cells)
        inside = await template(
            tools, "import os, sys; 'pandas' in sys.modules, 'fictional' in str(os.environ)"
        )
    for text, reply in zip("abc", replies, strict=True):
        assert reply.data["output"] == f"False\n'{text}'\n"
        assert reply.data["outputs"][1]["data"] == {"application/x+json": {"a": 1}}
        for output in reply.data["outputs"]:
            nbformat.validate(output, ref="output", version=4)
    assert inside.data["output"] == "(True, False)\n"


@pytest.mark.skipif(sys.platform == "win32", reason="counts file descriptors")
async def test_a_run_outlasts_its_kernels_and_leaves_nothing():
    me = psutil.Process()
    before = me.num_fds(), set(me.children()), set(threading.enumerate())
    async with registry() as tools:
        assert (await template(tools, "import os; os._exit(1)")).data["failure"] == "dead kernel"
        assert (await template(tools, "1 / 0")).data["failure"] == "error"
        assert (await template(tools, "while True: pass", timeout=0.3)).error_type == "timeout"
        folder = (await template(tools, "import os; print(*os.getcwd())")).data["output"].replace(" ", "")
    await asyncio.get_running_loop().shutdown_default_executor()
    assert me.num_fds() <= before[0]
    assert set(me.children()) <= before[1] and set(threading.enumerate()) <= before[2]
    assert "dc-" in folder and not Path(folder).parents[1].exists()


async def test_kernels_end_when_their_parent_is_killed():
    with tempfile.TemporaryDirectory() as temp:
        with subprocess.Popen([sys.executable, "-c", ABANDON], env=os.environ | {"TMPDIR": temp}) as parent:
            try:
                async with asyncio.timeout(60):
                    while len(list(Path(temp).glob("*/work/**/begun"))) < 2:
                        await asyncio.sleep(0.1)
                family = psutil.Process(parent.pid).children(recursive=True)
            finally:
                parent.kill()
        _, left = psutil.wait_procs(family, timeout=5)
        assert len(family) >= 4
        assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)
        assert not list(Path(temp).iterdir())
