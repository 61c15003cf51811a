"""Against the real Jupyter Kernel Gateway, on loopback."""

import asyncio
import hashlib
import socket
import subprocess
import sys
import time

import httpx
import pytest

from deepcritical.errors import KernelError

TOKEN = "fictional-token"
ABANDON = """
import asyncio
from deepcritical.kernel.gateway import GatewayKernel, Settings
async def main():
    kernel = GatewayKernel(Settings(**{}))
    await kernel.start()
    print(flush=True)
    await asyncio.sleep(60)
asyncio.run(main())
"""


def kernels(url):
    return httpx.get(f"{url}/api/kernels", headers={"Authorization": f"token {TOKEN}"}, timeout=30).json()


@pytest.fixture(scope="module")
def gateway():
    pytest.importorskip("kernel_gateway")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {"ip": "127.0.0.1", "port": port, "port_retries": 0, "auth_token": TOKEN}
    command = [sys.executable, "-m", "kernel_gateway", "--JupyterWebsocketPersonality.list_kernels=True"]
    command += [f"--KernelGatewayApp.{name}={value}" for name, value in options.items()]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(600):
                with socket.socket() as caller:
                    if caller.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield {"gateway_url": f"http://127.0.0.1:{port}", "gateway_token": TOKEN}
        finally:
            process.terminate()


async def test_files_are_carried_and_the_kernel_is_removed(gateway, run):
    content = bytes(range(256)) * 10_000
    code = "import hashlib; print(hashlib.sha256(open('data/é.bin', 'rb').read()).hexdigest())"
    files = {"data/é.bin": content, "empty": b""}
    result = await run(code, "$ ls", "import os; os._exit(1)", files=files, **gateway)
    assert result.output.splitlines()[:3] == [hashlib.sha256(content).hexdigest(), "data", "empty"]
    assert result.failure == "dead kernel"
    assert kernels(gateway["gateway_url"]) == []


async def test_cancelling_removes_the_kernel(gateway, run):
    task = asyncio.create_task(run("while True: pass", **gateway))
    while not task.done() and not kernels(gateway["gateway_url"]):
        await asyncio.sleep(0.05)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert kernels(gateway["gateway_url"]) == []


async def test_a_gateway_needs_its_token_and_consent(gateway, run):
    with pytest.raises(KernelError, match="gateway_token"):
        await run("1", **gateway | {"gateway_token": "wrong"})
    assert (await run("1", allow_unsandboxed=False, **gateway)).failure == "not allowed"


async def test_the_kernel_is_removed_when_its_run_is_killed(gateway):
    with subprocess.Popen([sys.executable, "-c", ABANDON.format(gateway)], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        before = kernels(gateway["gateway_url"])
        parent.kill()
    assert len(before) == 1
    async with asyncio.timeout(30):
        while kernels(gateway["gateway_url"]):
            await asyncio.sleep(0.1)
