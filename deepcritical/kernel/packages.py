"""The user's extra packages, in an environment of the kernel's own."""

import asyncio
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from deepcritical.errors import InputError
from deepcritical.models import digest

PYTHON = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
# The new environment sees the packages of the Python that made it, behind its own.
CREATE = """
import pathlib, sys, venv
venv.create(sys.argv[1], symlinks=sys.platform != "win32")
inherited = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
lines = [f"import site; site.addsitedir({path!a})" for path in inherited]
own = next(pathlib.Path(sys.argv[1]).glob("**/site-packages"))
(own / "inherited.pth").write_text("\\n".join(lines))
"""
INSTALL = ("-m", "pip", "install", "--disable-pip-version-check", "--no-warn-conflicts", "--no-input")
ENSURE_PIP = "import importlib.util as u, ensurepip; u.find_spec('pip') or ensurepip.bootstrap()"


async def with_packages(python: str, packages: Sequence[str], home: Path) -> str:
    """The Python of an environment that adds `packages` to those of `python`. It is built once."""
    if options := [package for package in packages if package.startswith("-")]:
        raise InputError(
            f'"{options[0]}" in kernel_packages is an option. List packages, like lifelines==0.30.'
        )
    target = home.absolute() / "kernels" / digest(python, sys.version, *sorted(packages))
    if not (target / PYTHON).exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix="draft-", dir=target.parent))
        try:
            await _run(python, "-c", CREATE, str(draft))
            await _run(str(draft / PYTHON), "-c", ENSURE_PIP)
            await _run(str(draft / PYTHON), *INSTALL, *packages)
            # The rename is atomic, so an environment is whole or absent. Another run may have been first.
            if not (target / PYTHON).exists():
                shutil.rmtree(target, ignore_errors=True)
                draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return str(target / PYTHON)


async def _run(*command: str) -> None:
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=log)
        try:
            while process.poll() is None:
                await asyncio.sleep(0.05)
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            log.seek(0)
            reason = log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise InputError(f"kernel_packages could not be installed. {reason}. Correct the list.")
