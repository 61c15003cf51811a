"""Ends a kernel and removes its folder when the run ends, however the run ends.

The orders come as one line of JSON on standard input. The system closes that pipe when the parent
dies, even by SIGKILL. To stop the kernel sooner, the parent sends one more byte.
"""

import contextlib
import io
import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any


def main() -> None:
    parent = os.getppid()
    orders = json.loads(io.FileIO(0, closefd=False).readline())  # Unbuffered: the rest is for `listen`.
    over = threading.Event()
    threading.Thread(target=listen, args=[over], daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    kernel = None
    try:
        if "command" in orders:
            kernel = start(orders)
        # A fork of the parent would hold the pipe open, so the parent is watched as well.
        while not over.wait(0.05) and os.getppid() == parent and not (kernel and kernel.poll() is not None):
            pass
    finally:
        if kernel:
            kill(kernel)
        if "folder" in orders:
            remove(Path(orders["folder"]))
        if "url" in orders:
            delete(orders["url"], orders["headers"])


def listen(over: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)
    over.set()


def start(orders: dict[str, Any]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        orders["command"],
        cwd=orders["cwd"],
        env=orders["env"],
        stdin=subprocess.DEVNULL,
        start_new_session=True,
    )


def kill(kernel: subprocess.Popen[bytes]) -> None:
    """The kernel and whatever it has started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(kernel.pid)], capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(kernel.pid, signal.SIGKILL)
    kernel.wait()


def remove(folder: Path) -> None:
    """A dying process may still write, and a cell may have left files that are read-only."""
    for _ in range(20):
        shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            return
        for parent, folders, files in os.walk(folder):
            for path in (Path(parent, name) for name in folders + files):
                with contextlib.suppress(OSError):
                    if not path.is_symlink():
                        path.chmod(stat.S_IRWXU)
        time.sleep(0.05)


def delete(url: str, headers: dict[str, str]) -> None:
    """A kernel on a gateway."""
    from urllib.request import Request, urlopen

    with contextlib.suppress(OSError):
        urlopen(Request(url, headers=headers, method="DELETE"), timeout=10).close()


if __name__ == "__main__":
    main()
