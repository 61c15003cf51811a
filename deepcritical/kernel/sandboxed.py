"""Runs model-written code. Each call has a kernel of its own, so nothing lasts from one to the next."""

import asyncio
import base64
import os
import shutil
import site
from collections.abc import Sequence
from pathlib import Path

from deepcritical.errors import InputError
from deepcritical.kernel.base import Kernel
from deepcritical.kernel.extractor import MarkdownCodeExtractor, language_of
from deepcritical.kernel.files import check_names, new_folder, place
from deepcritical.kernel.inert import inert
from deepcritical.kernel.interpreters import Interpreter, choose_interpreter
from deepcritical.kernel.local import LocalKernel, environment
from deepcritical.kernel.outputs import Halt, Transcript, refusal
from deepcritical.kernel.sandbox import LEVELS, NAMES, PACKAGE, Level, confine, sandbox_status
from deepcritical.kernel.scripts import GUEST, STILLS
from deepcritical.models import CodeBlock, CodeResult, InputFile
from deepcritical.settings import Settings

# Each helper becomes a module, which leaves the cell's namespace empty.
LOAD = "import sys; exec({source!r}, vars(sys.modules.setdefault({name!r}, type(sys)({name!r})))); del sys"
CHUNK = 2**20


class SandboxExecutor:
    """A `CodeExecutor` for code that nobody has read. Calls take turns, so that the memory cap is a total."""

    code_extractor = MarkdownCodeExtractor()

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._interpreter: Interpreter | None = None
        self._kernel: Kernel | None = None
        self._turn = asyncio.Lock()

    async def execute_code_blocks(
        self, code_blocks: list[CodeBlock], files: Sequence[InputFile] = ()
    ) -> CodeResult:
        """The blocks share one namespace and folder, and stop at the first that fails."""
        check_names(files)
        status = await asyncio.to_thread(sandbox_status, self._settings)
        if not status.allowed:
            return refusal("not allowed", status.message, NAMES[status.level])
        transcript = Transcript()
        async with self._turn:
            try:
                kernel = await self._start(status.level, files)
                for code in [_source(block, kernel.language) for block in code_blocks]:
                    if not transcript.failure:
                        await kernel.run(code, transcript, self._settings.code_timeout)
            except Halt as halt:
                transcript.halt(halt)
            finally:
                await self.close()
        transcript.outputs = await asyncio.to_thread(lambda: list(map(inert, transcript.outputs)))
        return transcript.result(NAMES[status.level])

    async def restart(self) -> None:
        """Every call starts a new kernel. After this, the next also looks up its kernelspec again."""
        async with self._turn:
            self._interpreter = None

    async def close(self) -> None:
        kernel, self._kernel = self._kernel, None
        if kernel:
            await kernel.close()

    async def _start(self, level: Level, files: Sequence[InputFile]) -> Kernel:
        if level == "gateway":
            from deepcritical.kernel.gateway import GatewayKernel

            self._kernel = GatewayKernel(self._settings)
        else:
            self._interpreter = self._interpreter or await choose_interpreter(self._settings)
            self._kernel = _local_kernel(self._interpreter, level, files, self._settings.code_memory_mb)
        kernel = self._kernel
        await kernel.start()
        if kernel.language == "python":
            await kernel.prepare(_helpers())
        if level == "gateway":
            await _carry(files, kernel, self._settings.code_memory_mb)
        return kernel


def _local_kernel(
    interpreter: Interpreter, level: Level, files: Sequence[InputFile], memory_mb: int
) -> Kernel:
    folder = new_folder()
    try:
        place(files, folder / "work", folder / "inputs" if level in LEVELS else None)
        command = confine(level, interpreter.command, folder, interpreter.needs, memory_mb)
        kernel = LocalKernel(folder, command, _environment(interpreter, level, folder), memory_mb)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    kernel.language = interpreter.language
    return kernel


def _environment(interpreter: Interpreter, level: Level, folder: Path) -> dict[str, str]:
    env = environment(folder, "APPDATA") | dict.fromkeys(("HOME", "USERPROFILE"), str(folder / "home"))
    env["PATH"] = os.pathsep.join([str(Path(interpreter.command[0]).parent), env.get("PATH", os.defpath)])
    env["PYTHONUSERBASE"] = site.getuserbase()
    env["PIP_NO_INDEX"] = "1"
    if level in LEVELS:
        # An editable install is found through its checkout, which the sandbox hides.
        (folder / "lib" / PACKAGE.name).symlink_to(PACKAGE)
        env["PYTHONPATH"] = str(folder / "lib")
    return env | interpreter.env


def _helpers() -> str:
    scripts = {"_guest": GUEST, "_stills": STILLS}
    loads = [LOAD.format(name=name, source=path.read_text("utf-8")) for name, path in scripts.items()]
    return "\n".join([*loads, "__import__('_stills').install(get_ipython())"])


def _guest(function: str, *arguments: object) -> str:
    return f"__import__('_guest').{function}(*{arguments!r})"


def _source(block: CodeBlock, kernel_language: str) -> str:
    language = language_of(block.language)
    if language == kernel_language:
        return block.code
    if (language, kernel_language) == ("bash", "python"):
        return _guest("bash", block.code)
    raise Halt("error", f"This kernel cannot run {language}. Write the code in {kernel_language}.")


async def _carry(files: Sequence[InputFile], kernel: Kernel, memory_mb: int) -> None:
    """A gateway has no API for files, so they travel as code, in pieces that fit its messages."""
    if kernel.language != "python":
        if files:
            raise InputError("Data files can be carried only to a Python kernel. Set kernel_name to one.")
        return
    await kernel.prepare(_guest("move_in", memory_mb * 2**20))
    for name, content in {file.name: file.content for file in files}.items():
        for start in range(0, len(content) or 1, CHUNK):
            chunk = base64.b64encode(content[start : start + CHUNK]).decode()
            await kernel.prepare(_guest("receive", name, chunk, start + CHUNK >= len(content)))
