"""The library and data files that the form holds: uploaded in pieces, or named by their path."""

import hashlib
import re
import tempfile
from pathlib import Path, PureWindowsPath
from typing import Literal

from deepcritical import library
from deepcritical.errors import InputError
from deepcritical.library.limits import FILE_BYTES, MEGABYTE
from deepcritical.report.wording import count

Kind = Literal["library", "data"]


class Attachments:
    """Uploads stay in `folder`, because a run reads its library again when it resumes."""

    def __init__(self, folder: Path, libraries: list[str]) -> None:
        self._folder = folder
        self._arriving: dict[tuple[Kind, str], bytearray] = {}
        self.files: dict[Kind, dict[str, str]] = {"library": dict.fromkeys(libraries, ""), "data": {}}
        """For each path, what it was found to hold."""

    def receive(self, kind: Kind, name: str, size: int, offset: int, piece: bytes) -> None:
        if size > FILE_BYTES:
            raise InputError(
                f"{name} is larger than {FILE_BYTES // MEGABYTE} MB. Split it into smaller files."
            )
        content = self._arriving.pop((kind, name), bytearray())
        if offset > len(content):
            raise InputError(f"Part of {name} did not arrive. Upload it again.")
        content[offset:] = piece
        if len(content) < size:
            self._arriving[kind, name] = content
        else:
            self._keep(kind, _plain_name(name), content)

    def attach(self, kind: Kind, path: str) -> None:
        found = Path(path.strip().strip("\"'")).expanduser()
        if not found.exists():
            raise InputError(
                f'There is no "{found}" where the kernel runs. Check the path, or upload the file.'
            )
        self.files[kind] = self.files[kind] | {str(found): _describe(kind, found)}

    def detach(self, kind: Kind, path: str) -> None:
        self.files[kind] = {other: detail for other, detail in self.files[kind].items() if other != path}

    def _keep(self, kind: Kind, name: str, content: bytearray) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            trial = Path(scratch, name)
            trial.write_bytes(content)
            try:
                detail = _describe(kind, trial)
            except InputError as error:
                raise InputError(str(error).replace(str(trial), name)) from None
        path = self._folder / hashlib.sha256(content).hexdigest()[:12] / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        self.files[kind] = self.files[kind] | {str(path): detail}


def _describe(kind: Kind, path: Path) -> str:
    if kind == "data":
        return count(len(library.read_table(path)), "row")
    contents = library.read_papers(path)
    problems = f", {count(len(contents.problems), 'problem')}" if contents.problems else ""
    return count(len(contents.papers), "record") + problems


def _plain_name(name: str) -> str:
    """The browser's name for a file, with no folder and nothing that a file system refuses."""
    return re.sub(r'[\x00-\x1f<>:"|?*]', "_", PureWindowsPath(name).name).strip(". ")[-120:] or "upload"
