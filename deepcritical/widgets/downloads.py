"""Each download as one file that works on its own."""

import base64
import io
import mimetypes
import re
import zipfile
from pathlib import Path
from typing import Literal

from deepcritical.run import Run
from deepcritical.settings import Format

_FIGURE = re.compile(r"\]\((figures/figure-\d+\.\w+)\)")


def download(run: Run, format: Format | Literal["zip"]) -> tuple[str, bytes]:
    """A file name and its content. "zip" is the whole folder, which is what reruns and verifies."""
    if format == "zip":
        run.export("ipynb")
        return f"{run.folder.name}.zip", _zipped(run.folder)
    path = run.export(format)
    return f"{run.folder.name}{path.suffix}", _with_figures(path) if format == "md" else path.read_bytes()


def _with_figures(markdown: Path) -> bytes:
    def embed(link: re.Match[str]) -> str:
        figure = markdown.parent / link[1]
        if not figure.is_file():
            return link[0]
        content = base64.b64encode(figure.read_bytes()).decode()
        return f"](data:{mimetypes.guess_type(figure)[0]};base64,{content})"

    return _FIGURE.sub(embed, markdown.read_text(encoding="utf-8")).encode()


def _zipped(folder: Path) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(folder)
            hidden = any(part.startswith(".") for part in name.parts)
            if path.is_file() and not path.is_symlink() and not hidden:
                archive.write(path, folder.name / name)
    return packed.getvalue()
