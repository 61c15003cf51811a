"""Code, its results, and the generate, run, repair loop."""

from typing import Any, Literal, Protocol

from pydantic import Field

from deepcritical.models.base import ExecutionStatus, Record
from deepcritical.models.messages import AgentRunResponse, ImageContent, TextContent


class CodeBlock(Record):
    code: str
    language: str


class InputFile(Record):
    """A file that a cell reads, under a path relative to the run folder."""

    name: str
    content: bytes


class CodeResult(Record):
    exit_code: int
    output: str
    outputs: list[dict[str, Any]] = Field(default_factory=list)
    """Notebook outputs, with their MIME bundles."""
    failure: Literal["error", "timeout", "memory", "dead kernel", "not allowed"] | None = None
    executor: str = ""
    """Where it ran, with the level of sandbox."""

    def data(self, mime: str) -> list[Any]:
        """Whatever the cell displayed as this MIME type."""
        return [output["data"][mime] for output in self.outputs if mime in output.get("data", {})]


class CodeExtractor(Protocol):
    def extract_code_blocks(
        self, message: str | list[TextContent | ImageContent] | None
    ) -> list[CodeBlock]: ...


class CodeExecutor(Protocol):
    @property
    def code_extractor(self) -> CodeExtractor: ...

    async def execute_code_blocks(self, code_blocks: list[CodeBlock]) -> CodeResult: ...

    async def restart(self) -> None: ...


class CodeExecutionWorkflowState(Record):
    user_query: str
    code_type: str | None = None
    force_code_type: bool = False
    detected_code_type: str | None = None
    generated_code: str | None = None
    improved_code: str | None = None
    code_block: CodeBlock | None = None
    execution_success: bool = False
    execution_output: str | None = None
    execution_error: str | None = None
    execution_exit_code: int = 0
    execution_executor: str | None = None
    enable_improvement: bool = True
    error_analysis: dict[str, Any] | None = None
    improvement_attempts: int = 0
    max_improvement_attempts: int = 3
    improvement_history: list[dict[str, Any]] = Field(default_factory=list)
    """Each failed attempt, as `code`, `language` and `error`."""
    max_retries: int = 3
    timeout: float = 60.0
    use_docker: bool = False
    use_jupyter: bool = True
    jupyter_config: dict[str, Any] = Field(default_factory=dict)
    generation_time: float = 0.0
    execution_time: float = 0.0
    improvement_time: float = 0.0
    total_time: float = 0.0
    errors: list[str] = Field(default_factory=list)
    status: ExecutionStatus = ExecutionStatus.PENDING
    final_response: AgentRunResponse | None = None


class Cell(Record):
    """A self-contained cell that ran, as the report and the panel show it."""

    title: str
    block: CodeBlock
    result: CodeResult
    author: Literal["template", "model"] = "template"
    """A model's cells run only in the sandbox."""
    files: list[str] = Field(default_factory=list)
    workflow: CodeExecutionWorkflowState | None = None
