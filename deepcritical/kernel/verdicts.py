"""The verdict kernel, which runs the product's own cells and never a model's."""

import asyncio
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from deepcritical.errors import KernelError
from deepcritical.kernel.extractor import MarkdownCodeExtractor
from deepcritical.kernel.files import check_names, new_folder, place
from deepcritical.kernel.interpreters import ipykernel_command
from deepcritical.kernel.local import LocalKernel, environment
from deepcritical.kernel.outputs import Halt, Transcript
from deepcritical.models import CodeBlock, CodeResult, InputFile
from deepcritical.settings import Settings

# Where Python finds its packages, and matplotlib its list of fonts.
PLACES = (
    "HOME",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "XDG_CACHE_HOME",
    "MPLCONFIGDIR",
    "PYTHONUSERBASE",
)
# A short code_timeout is meant for a model's code, and must not cost a verdict.
LEAST_SECONDS = 120.0
# Freezing spares each later reset a walk over everything that was imported.
WARM = """
import gc, pandas, scipy.special, deepcritical.stats
gc.freeze()
"""
ENTER = "__import__('os').chdir({folder!r}); get_ipython().reset(new_session=False)"


class TemplateExecutor:
    """A `CodeExecutor` on one warm kernel. Calls take turns, each in a new namespace and folder."""

    name = "verdict kernel"
    code_extractor = MarkdownCodeExtractor()

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._kernel: LocalKernel | None = None
        self._turn = asyncio.Lock()

    async def warm(self) -> CodeResult:
        return await self.execute_code_blocks([CodeBlock(code=WARM, language="python")])

    async def execute_code_blocks(
        self, code_blocks: list[CodeBlock], files: Sequence[InputFile] = ()
    ) -> CodeResult:
        check_names(files)
        transcript = Transcript()
        async with self._turn:
            try:
                await self._run(code_blocks, files, transcript)
            except Halt as halt:
                transcript.halt(halt)
                await self.close()
            except (asyncio.CancelledError, KernelError):
                await self.close()
                raise
        return transcript.result(self.name)

    async def restart(self) -> None:
        async with self._turn:
            await self.close()

    async def close(self) -> None:
        """End the kernel. The next cell would start another."""
        kernel, self._kernel = self._kernel, None
        if kernel:
            await kernel.close()

    async def _run(self, blocks: list[CodeBlock], files: Sequence[InputFile], transcript: Transcript) -> None:
        kernel = await self._running()
        folder = Path(tempfile.mkdtemp(dir=kernel.folder / "work"))
        try:
            place(files, folder)
            await kernel.prepare(ENTER.format(folder=str(folder)))
            for block in blocks:
                if not transcript.failure:
                    await kernel.run(block.code, transcript, max(self._settings.code_timeout, LEAST_SECONDS))
        finally:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def _running(self) -> LocalKernel:
        if self._kernel is None or not self._kernel.alive:
            await self.close()
            folder = new_folder()
            env = environment(folder, *PLACES, "PYTHONPATH", "PYTHONPYCACHEPREFIX")
            self._kernel = LocalKernel(folder, ipykernel_command(sys.executable), env)
            await self._kernel.start()
        return self._kernel
