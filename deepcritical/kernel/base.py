"""What local and remote kernels share: send a cell, and follow it to its end within limits."""

import time
from abc import ABC, abstractmethod

from deepcritical.errors import KernelError
from deepcritical.kernel.outputs import Halt, Message, Transcript

START_SECONDS = 120.0
TICK = 0.2


class Kernel(ABC):
    language = "python"

    @abstractmethod
    async def start(self) -> None:
        """Return once the kernel answers, or raise `KernelError`. Either way, `close` must follow."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def send(self, code: str) -> str:
        """Ask for code to be run, and return the id of the request."""

    @abstractmethod
    async def receive(self, seconds: float) -> Message | None:
        """The next message that the kernel broadcasts, if one comes in time."""

    @abstractmethod
    async def check(self) -> None:
        """Raise `Halt` if the kernel has died or passed a limit."""

    async def run(self, code: str, transcript: Transcript, seconds: float) -> None:
        """Add a cell's outputs to the transcript as they come, so that a `Halt` loses none."""
        request = await self.send(code)
        started = checked = time.monotonic()
        while (now := time.monotonic()) < started + seconds:
            if now > checked + TICK:
                await self.check()
                checked = now
            message = await self.receive(TICK)
            if message is None or message["parent_header"].get("msg_id") != request:
                continue
            if message["content"] == {"execution_state": "idle"}:
                return
            transcript.add(message)
        raise Halt("timeout", f"The cell was stopped after {seconds:g} s (the code_timeout setting).")

    async def prepare(self, code: str) -> None:
        """Run code of our own, whose failure is not the cell's fault."""
        transcript = Transcript()
        try:
            await self.run(code, transcript, START_SECONDS)
        except Halt as halt:
            transcript.halt(halt)
        if transcript.failure:
            error = transcript.outputs[-1]
            raise KernelError(
                f"The kernel could not be prepared: {error.get('evalue') or transcript.failure}"
            )
