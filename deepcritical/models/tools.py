"""The registry's listing, calls and results."""

from typing import Any, Self

from pydantic import Field, model_validator

from deepcritical.models.base import Record


class ToolSpec(Record):
    """`category` is the server's name; `metadata["input_schema"]` is the full JSON schema."""

    name: str
    description: str
    category: str = "general"
    inputs: dict[str, str] = Field(default_factory=dict)
    outputs: dict[str, str] = Field(default_factory=dict)
    metadata: dict[str, Any] = Field(default_factory=dict)
    version: str = "1.0.0"
    author: str | None = None
    license: str | None = None

    @model_validator(mode="after")
    def _takes_or_gives(self) -> Self:
        if not self.inputs and not self.outputs:
            raise ValueError("a tool needs inputs or outputs")
        return self


class ToolRequest(Record):
    tool_name: str
    parameters: dict[str, Any] = Field(default_factory=dict)
    metadata: dict[str, Any] = Field(default_factory=dict)
    timeout: float | None = None
    priority: int = 0


class ToolResponse(Record):
    success: bool
    data: Any = None
    metadata: dict[str, Any] = Field(default_factory=dict)
    citations: list[dict[str, Any]] = Field(default_factory=list)
    execution_time: float = 0.0
    error: str | None = None


class ExecutionResult(ToolResponse):
    """A response as the registry gives it, with the kind of failure."""

    error_type: str | None = None
