"""Helpers inside the Python kernel that runs a model's cell. Its source is sent to that kernel."""

import atexit
import base64
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


class ExitStatus(Exception):
    """A bash block failed."""

    def _render_traceback_(self) -> list[str]:
        return [f"bash exited with status {self}"]


def bash(code: str) -> None:
    command = ["bash", "-e", "-c", code]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    ) as process:
        sys.stdout.writelines(process.stdout or ())
    if process.returncode:
        raise ExitStatus(process.returncode)


def move_in(memory_bytes: int) -> None:
    """On a gateway: take a folder of our own, and the limits that a local kernel is started with."""
    folder = Path(tempfile.mkdtemp(prefix="dc-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.chdir(folder)
    with contextlib.suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"


def receive(name: str, chunk: str, last: bool) -> None:
    """On a gateway: add to an input file."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(base64.b64decode(chunk))
    if last:
        path.chmod(0o444)
