"""The levels of sandbox, the command that enters each, and the self-test that picks one."""

import functools
import json
import select
import shutil
import socket
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from deepcritical.kernel.files import new_folder, place
from deepcritical.kernel.interpreters import python_needs
from deepcritical.kernel.scripts import CONFINE, PROBE
from deepcritical.models import InputFile, Record
from deepcritical.settings import Settings

Level = Literal["bubblewrap", "landlock", "gateway", "none"]

LEVELS: tuple[Level, ...] = ("bubblewrap", "landlock")
NAMES: dict[Level, str] = {
    "bubblewrap": "sandbox (bubblewrap)",
    "landlock": "sandbox (Landlock and seccomp)",
    "gateway": "gateway kernel (isolation not checked)",
    "none": "kernel with no sandbox",
}
CONSENT = "set allow_unsandboxed (DEEPCRITICAL_ALLOW_UNSANDBOXED=true)"

PACKAGE = Path(__file__).parents[1]
# Not all of /usr or /etc: images keep applications in /usr/src, and secrets in /etc.
SYSTEM = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share"),
    *("/usr/local/bin", "/usr/local/lib", "/sys/devices/system/cpu"),
    *("/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime", "/etc/matplotlibrc", "/etc/R"),
)
# bubblewrap makes its own /dev and /proc.
LANDLOCK_READS = ("/dev/urandom", "/dev/zero", "/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat")
WRITABLE = ("work", "home", "tmp", "ipc")


class SandboxStatus(Record):
    level: Level
    allowed: bool
    """Whether model-written code may run."""
    message: str


def sandbox_status(settings: Settings) -> SandboxStatus:
    """Where model-written code would run. The self-test behind this runs once in a process."""
    if settings.gateway_url:
        return _without_sandbox("gateway", "A gateway's isolation cannot be checked from here", "", settings)
    if sys.platform != "linux":
        return _without_sandbox("none", "There is no sandbox on this system", "use Linux, or ", settings)
    faults = []
    for level in LEVELS:
        fault = (
            "it is not installed" if level == "bubblewrap" and not shutil.which("bwrap") else _fault(level)
        )
        if not fault:
            message = f"Model-written code runs in a {NAMES[level]}, which passed its self-test."
            return SandboxStatus(level=level, allowed=True, message=message)
        faults.append(f"{level}: {fault}")
    problem = f"No sandbox works here ({'; '.join(faults)})"
    return _without_sandbox("none", problem, "install bubblewrap and allow it user namespaces, or ", settings)


def confine(
    level: Level, command: Sequence[str], folder: Path, needs: Iterable[Path], memory_mb: int
) -> list[str]:
    """A command that runs `command` with only `folder` to work in and `needs` to read."""
    if sys.platform != "linux":
        return list(command)
    read = _readable([*map(Path, SYSTEM), *needs, PACKAGE, folder / "inputs", folder / "lib"])
    write = [str(folder / part) for part in WRITABLE]
    rules: dict[str, object] = {"bytes": memory_mb * 2**20}
    if level == "landlock":
        devices = [path for path in LANDLOCK_READS if Path(path).exists()]
        rules |= {"read": read + devices, "write": [*write, "/dev/null"]}
    elif level == "bubblewrap":
        command = [*_bubblewrap(folder, read, write), *command]
    return [sys.executable, "-I", "-S", str(CONFINE), json.dumps(rules), *command]


def breaches(level: Level) -> list[str]:
    """What a process at this level could do that it should not, to files and listeners made for the test."""
    folder, outside = new_folder(), new_folder()
    try:
        place([InputFile(name="input", content=b"given")], folder / "work", folder / "inputs")
        (outside / "canary").touch(0o600)
        with (
            socket.create_server(("127.0.0.1", 0)) as tcp,
            socket.socket(type=socket.SOCK_DGRAM) as udp,
            socket.create_server(str(outside / "socket"), family=socket.AF_UNIX),
        ):
            udp.bind(("127.0.0.1", 0))
            ports = [str(listener.getsockname()[1]) for listener in (tcp, udp)]
            probe = [sys.executable, "-I", "-S", str(PROBE), str(outside), "input", *ports]
            command = confine(level, probe, folder, python_needs(sys.executable), memory_mb=256)
            run = subprocess.run(command, cwd=folder / "work", capture_output=True, check=True, timeout=60)
            effects = {
                "send over UDP": select.select([udp], [], [], 0)[0],
                "change permissions outside": (outside / "canary").stat().st_mode & 0o077,
            }
        return [*json.loads(run.stdout), *(name for name, seen in effects.items() if seen)]
    finally:
        shutil.rmtree(folder)
        shutil.rmtree(outside)


@functools.cache
def _fault(level: Level) -> str:
    try:
        found = breaches(level)
    except subprocess.CalledProcessError as error:
        return str(error.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it does not start")
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"the self-test could not run ({type(error).__name__})"
    return f"code could still {', '.join(found)}" if found else ""


def _without_sandbox(level: Level, problem: str, remedy: str, settings: Settings) -> SandboxStatus:
    if settings.allow_unsandboxed:
        message = f"{problem}. Model-written code runs all the same, because allow_unsandboxed is set."
    else:
        message = f"{problem}, so model-written code is not run. To run it, {remedy}{CONSENT}."
    return SandboxStatus(level=level, allowed=settings.allow_unsandboxed, message=message)


def _readable(paths: Iterable[Path]) -> list[str]:
    """The outermost of the paths that exist, leaving out any that holds the user's home."""
    home = Path.home()
    found = {path for path in paths if path.is_absolute() and path.exists() and not home.is_relative_to(path)}
    return sorted(str(path) for path in found if found.isdisjoint(path.parents))


def _bubblewrap(folder: Path, read: list[str], write: list[str]) -> list[str]:
    scratch = str(folder / "tmp")
    return [
        shutil.which("bwrap") or "bwrap",
        *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        *("--proc", "/proc", "--dev", "/dev", "--bind", scratch, "/dev/shm", "--bind", scratch, "/tmp"),
        *(word for path in read for word in ("--ro-bind", path, path)),
        *(word for path in write for word in ("--bind", path, path)),
        # Both are held in memory, which no limit would count.
        *("--remount-ro", "/dev", "--remount-ro", "/"),
        *("--chdir", str(folder / "work"), "--"),
    ]
