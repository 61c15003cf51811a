"""Ties a kernel's life to this process, through the keeper script."""

import asyncio
import json
import subprocess
import sys
import tempfile
from contextlib import suppress

from deepcritical.kernel.scripts import KEEPER


class Lifeline:
    """`orders` are a `command` with its `cwd`, `env` and `folder`, or a kernel's `url` and `headers`."""

    def __init__(self, **orders: object) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `cut`)
        self._keeper = subprocess.Popen(
            [sys.executable, "-I", "-S", str(KEEPER)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=self._log,
            # Ctrl-C is for the run, which still needs its kernel for the partial report.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.pid = self._keeper.pid
        assert self._keeper.stdin
        self._pipe = self._keeper.stdin
        self._pipe.write(json.dumps(orders, default=str).encode() + b"\n")
        self._pipe.flush()

    @property
    def alive(self) -> bool:
        return self._keeper.poll() is None

    @property
    def last_words(self) -> str:
        """The last line that the kernel wrote to its stderr."""
        self._log.seek(max(0, self._log.seek(0, 2) - 500))
        return self._log.read().decode(errors="replace").strip().rpartition("\n")[2]

    async def cut(self) -> None:
        """The kernel ends even if this call is cancelled."""
        with suppress(OSError):
            self._pipe.write(b"\n")
        with suppress(OSError):
            self._pipe.close()
        self._log.close()
        await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, self._keeper.wait))
