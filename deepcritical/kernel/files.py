"""A kernel's temporary folder, and the copies of a cell's inputs."""

import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath

from deepcritical.errors import InputError
from deepcritical.models import InputFile

# A socket's path has room for 103 bytes on macOS and 107 on Linux.
LONGEST_TEMP = 70
PARTS = ("work", "inputs", "home", "tmp", "ipc", "lib")


def new_folder() -> Path:
    """A private folder whose path is short enough for the kernel's sockets."""
    base = Path(tempfile.gettempdir()).resolve()
    if sys.platform != "win32" and len(os.fsencode(base)) > LONGEST_TEMP:
        base = Path("/tmp").resolve()
    folder = Path(tempfile.mkdtemp(prefix="dc-", dir=base))
    for part in PARTS:
        (folder / part).mkdir()
    return folder


def check_names(files: Sequence[InputFile]) -> None:
    for file in files:
        # Windows has the stricter reading: both slashes, and drives.
        path = PureWindowsPath(file.name)
        if path.anchor or not path.parts or ".." in path.parts or "\0" in file.name:
            raise InputError(f"{file.name!r} is outside the cell's folder. Name it like data/trial.csv.")


def place(files: Sequence[InputFile], work: Path, originals: Path | None = None) -> None:
    """Copy files into `work`. With `originals`, which a sandbox keeps read-only, `work` has links."""
    for name, content in {PurePosixPath(file.name): file.content for file in files}.items():
        copy, seen = (originals or work) / name, work / name
        try:
            for path in (copy, seen):
                path.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
            if originals:
                seen.symlink_to(copy)
        except OSError as error:
            raise InputError(f"Cannot give {name} to the kernel: {error.strerror}.") from None


def size(folder: Path) -> int:
    """The bytes of all files in a folder, each counted as at least one block."""
    total = 0
    for parent, folders, names in os.walk(folder):
        for name in folders + names:
            with suppress(OSError):
                total += max(Path(parent, name).lstat().st_size, 4096)
    return total
