"""`%%sandboxed`: a cell of a report that a model wrote runs in the sandbox, not in the reader's kernel."""

import asyncio
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from IPython.core.error import UsageError
from IPython.core.magic import no_var_expand
from IPython.display import publish_display_data

from deepcritical.errors import DeepCriticalError, InputError
from deepcritical.kernel.sandboxed import SandboxExecutor
from deepcritical.models import CodeBlock, CodeResult, InputFile
from deepcritical.settings import Settings

USAGE = "%%sandboxed [--language bash] [FILE ...]"


class SandboxedCellError(Exception):
    """Shows the traceback from the sandbox in place of this module's."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


# IPython would otherwise evaluate "{...}" in a file's name, outside the sandbox.
@no_var_expand
def sandboxed(line: str, cell: str) -> None:
    """Run this cell in a sandbox, on read-only copies of the files named.

    %%sandboxed [--language bash] [FILE ...]
    """
    try:
        language, names = _arguments(line)
        result = _run(CodeBlock(code=cell, language=language), [_read(name) for name in names])
    except DeepCriticalError as error:
        raise UsageError(str(error)) from None
    if result.failure == "not allowed":
        # Not an error, so that "Run All" goes on to the cells that need no sandbox.
        print(result.output, end="", file=sys.stderr)
    else:
        _show(result)


def _arguments(line: str) -> tuple[str, list[str]]:
    try:
        words = shlex.split(line)
    except ValueError:
        raise InputError(f"A quotation mark is not closed. Write {USAGE}.") from None
    match words:
        case ["--language", language, *names]:
            return language, names
        case [first, *names] if first.startswith("--language="):
            return first.partition("=")[2], names
    return "python", words


def _read(name: str) -> InputFile:
    if not Path(name).resolve().is_relative_to(Path.cwd().resolve()):
        raise InputError(f"{name} is outside the notebook's folder. Copy it there.")
    try:
        return InputFile(name=name, content=Path(name).read_bytes())
    except OSError as error:
        raise InputError(
            f"Cannot read {name}: {error.strerror}. Open the notebook in its run folder."
        ) from None


def _run(block: CodeBlock, files: list[InputFile]) -> CodeResult:
    """On a thread, because the reader's kernel is already running an event loop on this one."""
    executor = SandboxExecutor(Settings())
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(executor.execute_code_blocks([block], files))
        try:
            return thread.submit(loop.run_until_complete, task).result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)
            raise


def _show(result: CodeResult) -> None:
    for output in result.outputs:
        if output["output_type"] == "error":
            raise SandboxedCellError("\n".join(output["traceback"]))
        if output["output_type"] == "stream":
            print(output["text"], end="", file=getattr(sys, output["name"]), flush=True)
        else:
            publish_display_data(output["data"])
