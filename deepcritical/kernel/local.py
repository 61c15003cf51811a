"""A kernel on this machine, spoken to through jupyter-client."""

import asyncio
import os
import secrets
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty

import psutil
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.connect import KernelConnectionInfo, write_connection_file

from deepcritical.errors import KernelError
from deepcritical.kernel import files
from deepcritical.kernel.base import START_SECONDS, TICK, Kernel
from deepcritical.kernel.lifeline import Lifeline
from deepcritical.kernel.outputs import Halt, Message, tidy

# Variables are passed by name, never filtered by name: a key can be called anything.
INHERITED = ("PATH", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "SYSTEMROOT", "WINDIR", "PATHEXT", "COMSPEC")


def environment(folder: Path, *also: str) -> dict[str, str]:
    """The variables that every kernel gets, and those of this process that are named."""
    inherited = {name: os.environ[name] for name in (*INHERITED, *also) if name in os.environ}
    return {
        **inherited,
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(folder / "tmp")),
        **dict.fromkeys(("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"), str(folder / "home")),
        # Each thread of these libraries reserves memory, which counts against the cap.
        **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
        "MALLOC_ARENA_MAX": "2",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
    }


class LocalKernel(Kernel):
    """Owns `folder`, and removes it on closing. `command` names its `{connection_file}`."""

    def __init__(
        self, folder: Path, command: Sequence[str], env: Mapping[str, str], memory_mb: int | None = None
    ) -> None:
        self.folder = folder
        self._memory_mb = memory_mb
        file, connection = _write_connection(folder / "ipc")
        command = [part.replace("{connection_file}", file) for part in command]
        self._lifeline = Lifeline(command=command, cwd=folder / "work", env=env, folder=folder)
        self._client = AsyncKernelClient()
        self._client.load_connection_info(connection)

    @property
    def alive(self) -> bool:
        return self._lifeline.alive

    async def start(self) -> None:
        self._client.start_channels(stdin=False, hb=False, control=False)
        deadline = time.monotonic() + START_SECONDS
        while self.alive and time.monotonic() < deadline:
            # A broadcast that is sent before we have subscribed is lost, so ask until one is heard.
            self._client.kernel_info()
            if await self.receive(TICK):
                return
        reason = tidy(self._lifeline.last_words) or "it gave no answer"
        raise KernelError(f"The kernel did not start: {reason}")

    async def close(self) -> None:
        # `stop_channels` would first open the channels that were never used.
        self._client.shell_channel.close()
        self._client.iopub_channel.close()
        self._client.context.destroy(linger=0)
        await self._lifeline.cut()

    async def send(self, code: str) -> str:
        while await self._client.shell_channel.msg_ready():
            await self._client.get_shell_msg()
        return str(self._client.execute(code, store_history=False, allow_stdin=False, stop_on_error=False))

    async def receive(self, seconds: float) -> Message | None:
        try:
            message: Message = await self._client.get_iopub_msg(timeout=seconds)
        except Empty:
            return None
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise Halt("dead kernel", "The kernel sent a message that could not be read.") from None
        return message

    async def check(self) -> None:
        if not self.alive:
            raise Halt("dead kernel", "The kernel died while it ran the cell.")
        if self._memory_mb is None:
            return
        # The system's limits are per process and per file. These are the totals.
        cap = f"more than {self._memory_mb} MB"
        if await asyncio.to_thread(_memory, self._lifeline.pid) > self._memory_mb * 2**20:
            raise Halt("memory", f"The cell was stopped: it used {cap} (the code_memory_mb setting).")
        if await asyncio.to_thread(files.size, self.folder) > self._memory_mb * 2**20:
            raise Halt("memory", f"The cell was stopped: its files took {cap} (the code_memory_mb setting).")


def _write_connection(folder: Path) -> tuple[str, KernelConnectionInfo]:
    """Unix sockets need no network and no other user can reach them. Windows has loopback TCP."""
    transport, address = ("tcp", "127.0.0.1") if sys.platform == "win32" else ("ipc", str(folder / "k"))
    key = secrets.token_hex(32).encode()
    return write_connection_file(str(folder / "kernel.json"), ip=address, transport=transport, key=key)


def _memory(keeper: int) -> int:
    """The bytes that a kernel and its children hold."""
    total = 0
    with suppress(psutil.Error):
        for process in psutil.Process(keeper).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                try:
                    usage = process.memory_full_info()
                    # Forked workers share most of their pages, and only PSS counts those once.
                    total += getattr(usage, "pss", usage.rss)
                except psutil.AccessDenied:
                    total += process.memory_info().rss
    return total
