"""From a kernel's messages to a cell's notebook outputs and its result."""

import json
import re
from typing import Any, Literal

from deepcritical.models import CodeResult

Message = dict[str, Any]
Output = dict[str, Any]
Failure = Literal["error", "timeout", "memory", "dead kernel", "not allowed"]

STOPPED = "CellStopped"
MAX_TEXT = 20_000
MAX_BYTES = 20 * 2**20
MAX_OUTPUTS = 200
# Colours, control characters and lone surrogates, which no terminal or file should be handed.
UNPRINTABLE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# The kernel's own folder and process id, which would make two runs of one cell differ.
TEMPORARY = re.compile(r"/[^\s'\"]{0,80}/dc-\w{8}/(?:work/|inputs/|tmp/ipykernel_\d+/)?")
EXIT_CODES: dict[Failure, int] = {"timeout": 124, "not allowed": 126, "memory": 137, "dead kernel": 137}


class Halt(Exception):
    """A cell cannot go on, and its kernel must not be used again."""

    def __init__(self, failure: Failure, reason: str) -> None:
        super().__init__(reason)
        self.failure: Failure = failure


class Transcript:
    """What a cell has shown so far. It trusts no message to be well formed."""

    def __init__(self) -> None:
        self.outputs: list[Output] = []
        self.failure: Failure | None = None
        self.exit_code = 0
        self._bytes = 0

    def add(self, message: Message) -> None:
        content = message["content"]
        self._bytes += len(json.dumps(content, default=str))
        if self._bytes > MAX_BYTES or len(self.outputs) > MAX_OUTPUTS:
            limit = f"{MAX_BYTES // 2**20} MB or {MAX_OUTPUTS} outputs"
            raise Halt("error", f"The cell was stopped: it showed more than {limit}. Show a summary.")
        match message["msg_type"], content:
            case "stream", {"name": "stdout" | "stderr" as name, "text": str(text)}:
                self._write(name, text)
            case "display_data" | "execute_result" as kind, {"data": dict(data)}:
                metadata = content.get("metadata") or {}
                count = {"execution_count": None} if kind == "execute_result" else {}
                self.outputs.append({"output_type": kind, "data": data, "metadata": metadata} | count)
            case "clear_output", _:
                self.outputs.clear()
            case "error", {"ename": "SystemExit", "evalue": "" | "0" | "None"}:
                pass
            case "error", {"ename": str(name), "evalue": str(value), "traceback": list(lines)}:
                self._raised(name, value, "\n".join(map(str, lines)))

    def halt(self, halt: Halt) -> None:
        self._raised(STOPPED, str(halt), str(halt))
        self.failure, self.exit_code = halt.failure, EXIT_CODES.get(halt.failure, 1)

    def result(self, executor: str) -> CodeResult:
        outputs = [o | {"text": tidy(o["text"])} if "text" in o else o for o in self.outputs]
        return CodeResult(
            exit_code=self.exit_code,
            output=tidy("".join(map(_text, outputs))),
            outputs=outputs,
            failure=self.failure,
            executor=executor,
        )

    def _write(self, stream: str, text: str) -> None:
        if self.outputs and self.outputs[-1].get("name") == stream:
            self.outputs[-1]["text"] += text
        else:
            self.outputs.append({"output_type": "stream", "name": stream, "text": text})

    def _raised(self, name: str, value: str, trace: str) -> None:
        lines = tidy(trace or f"{name}: {value}").splitlines()
        self.outputs.append(
            {"output_type": "error", "ename": tidy(name), "evalue": tidy(value), "traceback": lines}
        )
        self.failure = "memory" if name.endswith("MemoryError") else "error"
        exits = name in ("SystemExit", "ExitStatus") and re.fullmatch(r"[1-9][0-9]{0,2}", value)
        self.exit_code = int(value) if exits else 1


def refusal(failure: Failure, reason: str, executor: str) -> CodeResult:
    """The result of a cell that never ran."""
    transcript = Transcript()
    transcript.halt(Halt(failure, reason))
    return transcript.result(executor)


def tidy(text: str) -> str:
    """Printable text of bounded length. The end is kept too, since that is where an error is."""
    if len(text) > MAX_TEXT:
        half = MAX_TEXT // 2 - 50
        text = f"{text[:half]}\n[{len(text) - 2 * half:,} characters left out]\n{text[-half:]}"
    return TEMPORARY.sub("", UNPRINTABLE.sub("", text))


def _text(output: Output) -> str:
    if output["output_type"] == "stream":
        return str(output["text"])
    text = "\n".join(output["traceback"]) if "traceback" in output else output["data"].get("text/plain")
    return f"{text}\n" if text else ""
