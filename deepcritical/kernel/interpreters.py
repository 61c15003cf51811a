"""Which program runs a model's code, and the files that it needs to read."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from deepcritical.errors import InputError, KernelError
from deepcritical.kernel.extractor import language_of
from deepcritical.kernel.packages import with_packages
from deepcritical.settings import Settings

SECRET = re.compile("KEY|TOKEN|SECRET|PASSW|CREDENTIAL", re.IGNORECASE)
WHERE = "import json, sys; print(json.dumps([[sys.prefix, sys.base_prefix], sys.path]))"


@dataclass(frozen=True)
class Interpreter:
    command: list[str]
    needs: list[Path]
    language: str = "python"
    env: dict[str, str] = field(default_factory=dict)


def ipykernel_command(python: str) -> list[str]:
    return [python, "-m", "ipykernel_launcher", "-f", "{connection_file}", "--HistoryManager.enabled=False"]


async def choose_interpreter(settings: Settings) -> Interpreter:
    """This Python, or the kernelspec that `kernel_name` names, with `kernel_packages` added."""
    chosen = await asyncio.to_thread(_kernelspec, settings.kernel_name) if settings.kernel_name else None
    chosen = chosen or Interpreter(ipykernel_command(sys.executable), [])
    program, *arguments = chosen.command
    is_python = Path(program).name.lower().startswith("python")
    if settings.kernel_packages and not is_python:
        raise InputError(
            f'kernel_packages cannot be added to the kernel "{settings.kernel_name}", which does not start '
            "with python. Install them in that kernel, and unset kernel_packages."
        )
    needs = chosen.needs + installation(program)
    if settings.kernel_packages:
        program = await with_packages(program, settings.kernel_packages, settings.home)
    if is_python:
        needs += await asyncio.to_thread(python_needs, program)
    return Interpreter([program, *arguments], needs, chosen.language, chosen.env)


def python_needs(python: str) -> list[Path]:
    """Its installation and its packages. Not the rest of `sys.path`, where a checkout may hold keys."""
    prefixes, search_path = [sys.prefix, sys.base_prefix], sys.path
    if python != sys.executable:
        try:
            answer = subprocess.run([python, "-E", "-c", WHERE], capture_output=True, check=True, timeout=60)
            prefixes, search_path = json.loads(answer.stdout.splitlines()[-1])
        except (OSError, subprocess.SubprocessError, ValueError, IndexError):
            raise KernelError(f"{python} does not run. Repair that kernel, or unset kernel_name.") from None
    packages = [Path(path) for path in search_path if Path(path).name in ("site-packages", "dist-packages")]
    return [*installation(python), *(part for prefix in prefixes for part in _parts(Path(prefix))), *packages]


def installation(program: str) -> list[Path]:
    """A program, each link on the way to it, and the libraries beside them."""
    path = Path(program)
    needs = [path, *(_parts(path.parent.parent) if path.parent.name == "bin" else ())]
    if path.is_symlink():
        needs += installation(os.path.normpath(path.parent / path.readlink()))
    return needs


def _parts(prefix: Path) -> Iterator[Path]:
    """Never the prefix itself: `python -m venv .` makes the project's folder one."""
    return (prefix / part for part in ("bin", "lib", "lib64", "pyvenv.cfg"))


def _kernelspec(name: str) -> Interpreter:
    from jupyter_client.kernelspec import KernelSpecManager, NoSuchKernel

    manager = KernelSpecManager()
    try:
        spec = manager.get_kernel_spec(name)
    except (NoSuchKernel, ValueError):
        installed = ", ".join(sorted(manager.find_kernel_specs()))
        raise InputError(f'There is no kernel "{name}". Set kernel_name to one of: {installed}.') from None
    program, *arguments = [part.replace("{resource_dir}", spec.resource_dir) for part in spec.argv] or [""]
    # As in Jupyter, a bare "python" is the one that is running.
    ours = program in ("python", "python3", f"python3.{sys.version_info.minor}")
    found = sys.executable if ours else shutil.which(program)
    if found is None:
        raise InputError(f'The kernel "{name}" starts {program!r}, which is missing. Install it again.')
    harmless = {key: value for key, value in os.environ.items() if not SECRET.search(key)}
    env = {
        key: Template(value).safe_substitute(harmless)
        for key, value in spec.env.items()
        if not SECRET.search(key)
    }
    return Interpreter([found, *arguments], [Path(spec.resource_dir)], language_of(spec.language), env)
