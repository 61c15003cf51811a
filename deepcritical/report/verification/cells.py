"""Runs the report's cells again in the sandbox, and compares what they show with what was saved."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from deepcritical import kernel
from deepcritical.errors import KernelError
from deepcritical.kernel.inert import inert
from deepcritical.models import CodeBlock, InputFile, ValidationResult
from deepcritical.report.formats.blocks import KEY, PLOTLY_MIME, Node
from deepcritical.report.notebook import Notebook
from deepcritical.report.verification.comparing import differences
from deepcritical.settings import Settings

_NEXT = "The next cell begins."
_LEAST_SECONDS = 120.0
_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


async def rerun(
    name: str, notebook: Notebook, folder: Path, settings: Settings, result: ValidationResult
) -> None:
    """A folder may come from anyone, so even cells that look like ours never run outside the sandbox."""
    cells = [cell for cell in notebook["cells"] if KEY in cell["metadata"] and cell["id"] != "sandbox"]
    files = await asyncio.to_thread(_inputs, folder)
    # Figures use the verdicts decided above them. Every other cell stands alone.
    together = [cell for cell in cells if "author" not in cell["metadata"][KEY]]
    groups = [together, *([cell] for cell in cells if cell not in together)]
    result.metadata["cells"] = 0
    for group in filter(None, groups):
        try:
            shown = await _run(group, files, settings)
        except KernelError as error:
            result.warnings.append(f"Not run again: {', '.join(cell['id'] for cell in group)}. {error}")
            continue
        result.metadata["cells"] += len(shown)
        for cell, outputs in zip(group, shown, strict=False):
            result.errors += (f"{name}, cell {cell['id']}: {fault}." for fault in _compare(cell, outputs))


def _inputs(folder: Path) -> list[InputFile]:
    paths = [folder / "state.json", *folder.glob("tables/*"), *folder.glob("data/*")]
    return [
        InputFile(name=path.relative_to(folder).as_posix(), content=path.read_bytes())
        for path in paths
        if path.is_file() and path.resolve().is_relative_to(folder.resolve())
    ]


async def _run(cells: Sequence[Node], files: list[InputFile], settings: Settings) -> list[list[Node]]:
    """The outputs of each cell, up to the first that fails."""
    if not cells[0]["source"].startswith("%%sandboxed"):
        # Our own cells need the Python that DeepCritical is installed in.
        seconds = max(settings.code_timeout, _LEAST_SECONDS)
        settings = settings.model_copy(
            update={"gateway_url": None, "kernel_name": None, "code_timeout": seconds}
        )
    between = CodeBlock(code=f"display({{'text/plain': {_NEXT!r}}}, raw=True)", language="python")
    blocks = [block for cell in cells for block in (between, _block(cell["source"]))][1:]
    ran = await kernel.SandboxExecutor(settings).execute_code_blocks(blocks, files)
    if ran.failure == "not allowed":
        raise KernelError(ran.output.strip())
    shown: list[list[Node]] = [[]]
    for output in ran.outputs:
        if output.get("data") == {"text/plain": _NEXT}:
            shown.append([])
        else:
            shown[-1].append(output)
    return shown


def _block(source: str) -> CodeBlock:
    magic = re.match(r"%%sandboxed(?: --language[ =](\w+))?.*\n", source)
    if not magic:
        return CodeBlock(code=source, language="python")
    return CodeBlock(code=source[magic.end() :], language=magic[1] or "python")


def _compare(cell: Node, outputs: list[Node]) -> Iterator[str]:
    saved, again = (_content(each) for each in (cell["outputs"], outputs))
    if again["errors"] and not saved["errors"]:
        error = next(output for output in outputs if output["output_type"] == "error")
        yield f"it fails when it is run again, with {error['ename']}: {error['evalue']}"
    elif cell["outputs"]:
        for difference in islice(differences(saved, again), 3):
            yield f"running it again gives another output. The saved {difference}"


def _content(outputs: list[Node]) -> dict[str, Any]:
    """What should not depend on the machine. Images do, through its fonts, and so do warnings."""
    bundles = [inert(dict(output))["data"] for output in outputs if "data" in output]
    printed = "".join(output["text"] for output in outputs if output.get("name") == "stdout")
    texts = [printed, *(bundle.get("text/plain", "") for bundle in bundles)]
    return {
        "text": _ADDRESS.sub("", "\n".join(filter(None, texts))),
        "tables": [bundle["text/html"] for bundle in bundles if "text/html" in bundle],
        "plots": [bundle[PLOTLY_MIME]["data"] for bundle in bundles if PLOTLY_MIME in bundle],
        "errors": [output["ename"] for output in outputs if output["output_type"] == "error"],
    }
