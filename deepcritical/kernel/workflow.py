"""The loop that has code written, runs it, and has it repaired."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from deepcritical.errors import KernelError, ReasonerError, ToolCallError
from deepcritical.kernel.extractor import MarkdownCodeExtractor
from deepcritical.kernel.outputs import STOPPED, refusal
from deepcritical.models import (
    AgentRunResponse,
    ChatMessage,
    CodeBlock,
    CodeExecutionWorkflowState,
    CodeResult,
    ExecutionStatus,
    Role,
    TextContent,
)

Write = Callable[[CodeBlock | None, CodeResult | None], Awaitable[str]]
Execute = Callable[[CodeBlock], Awaitable[CodeResult]]

NO_CODE = "The reply held no fenced block of {language} code."
ADVICE = {
    "error": "Correct the line that the traceback names.",
    "timeout": "Do less work: fewer iterations, or vectorised code.",
    "memory": "Hold less in memory at once.",
    "dead kernel": "Avoid the call that ended the process.",
    "not allowed": "No repair can help: the user must allow the code to run.",
}


async def solve(
    query: str,
    write: Write,
    execute: Execute,
    *,
    language: str | None = None,
    repairs: int = 3,
    timeout: float = 60.0,
) -> tuple[CodeExecutionWorkflowState, CodeResult | None]:
    """The record of all attempts, and the result of the last one, which is None if nothing was written.

    `write` is given nothing at first, and then the attempt that failed. `language` insists on one.
    `timeout` is for the record: it is `execute` that keeps to it.
    """
    state = CodeExecutionWorkflowState(
        user_query=query,
        code_type=language,
        force_code_type=language is not None,
        enable_improvement=repairs > 0,
        max_improvement_attempts=repairs,
        timeout=timeout,
        status=ExecutionStatus.RUNNING,
    )
    started = time.perf_counter()
    result = None
    try:
        while result is None or _worth_repairing(state, result):
            block = await _write(state, write, result)
            result = await _execute(state, execute, block)
            _record(state, block, result)
    except (ReasonerError, ToolCallError, KernelError) as error:
        state.errors.append(str(error))
        state.execution_error = str(error)
    _finish(state, time.perf_counter() - started)
    return state, result


def _worth_repairing(state: CodeExecutionWorkflowState, result: CodeResult) -> bool:
    left = state.enable_improvement and state.improvement_attempts < state.max_improvement_attempts
    return left and not state.execution_success and result.failure != "not allowed"


async def _write(state: CodeExecutionWorkflowState, write: Write, failed: CodeResult | None) -> CodeBlock:
    started = time.perf_counter()
    block = _one_block(
        await write(state.code_block, failed), state.code_type if state.force_code_type else None
    )
    if failed is None:
        state.generated_code = block.code
        state.generation_time = time.perf_counter() - started
    else:
        state.improved_code = block.code
        state.improvement_attempts += 1
        state.improvement_time += time.perf_counter() - started
    return block


def _one_block(message: str, language: str | None) -> CodeBlock:
    """A cell has one language. Beside Python, a bash block is advice such as `pip install`."""
    blocks = MarkdownCodeExtractor().extract_code_blocks(message)
    language = language or next((b.language for b in blocks if b.language != "bash"), None)
    language = language or ("bash" if blocks else "python")
    return CodeBlock(code="\n\n".join(b.code for b in blocks if b.language == language), language=language)


async def _execute(state: CodeExecutionWorkflowState, execute: Execute, block: CodeBlock) -> CodeResult:
    """A kernel that cannot be reached is no fault of the code, which is tried again as it is."""
    if not block.code:
        return refusal("error", NO_CODE.format(language=block.language), "")
    started = time.perf_counter()
    try:
        for _ in range(state.max_retries - 1):
            with suppress(ToolCallError, KernelError):
                return await execute(block)
        return await execute(block)
    finally:
        state.execution_time += time.perf_counter() - started


def _record(state: CodeExecutionWorkflowState, block: CodeBlock, result: CodeResult) -> None:
    state.code_block = block
    state.detected_code_type = block.language
    state.execution_success = result.exit_code == 0
    state.execution_exit_code = result.exit_code
    state.execution_executor = result.executor
    state.execution_output = result.output
    state.execution_error = None
    if state.execution_success:
        return
    error, kind = _error(result), result.failure or "error"
    state.execution_error = error
    state.errors.append(error)
    state.error_analysis = {"failure": kind, "error": error, "advice": ADVICE[kind]}
    state.improvement_history.append({"code": block.code, "language": block.language, "error": error})


def _error(result: CodeResult) -> str:
    for output in reversed(result.outputs):
        if output["output_type"] == "error":
            return str(
                output["evalue"] if output["ename"] == STOPPED else f"{output['ename']}: {output['evalue']}"
            )
    return result.output.strip().rpartition("\n")[2] or f"Exit code {result.exit_code}"


def _finish(state: CodeExecutionWorkflowState, seconds: float) -> None:
    state.total_time = seconds
    state.status = ExecutionStatus.COMPLETE if state.execution_success else ExecutionStatus.FAILED
    turns = ((Role.USER, state.user_query), (Role.TOOL, state.execution_output))
    state.final_response = AgentRunResponse(
        messages=[ChatMessage(role=role, contents=[TextContent(text=text)]) for role, text in turns if text],
        success=state.execution_success,
        error=state.execution_error,
        execution_time=seconds,
    )
