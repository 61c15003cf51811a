"""Checks on tool replies and reports, and errors as data."""

import traceback
from datetime import datetime
from typing import Any, Self, TypeGuard

from pydantic import BaseModel, Field, ValidationError

from deepcritical.errors import DeepCriticalError
from deepcritical.models.base import Record, now


class ValidationResult(Record):
    valid: bool
    errors: list[str] = Field(default_factory=list)
    warnings: list[str] = Field(default_factory=list)
    metadata: dict[str, Any] = Field(default_factory=dict)


class ErrorInfo(Record):
    error_type: str
    message: str
    details: dict[str, Any] | None = None
    stack_trace: str | None = None
    timestamp: datetime = Field(default_factory=now)
    context: dict[str, Any] | None = None

    @classmethod
    def from_exception(cls, error: BaseException, **context: Any) -> Self:
        """Our own errors explain themselves. Any other is a bug, and keeps its trace."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        kind = type(error).__name__
        if isinstance(error, DeepCriticalError):
            return cls(error_type=kind, message=str(error), context=context or None)
        trace = "".join(traceback.format_exception(error))
        return cls(error_type=kind, message=f"{kind}: {error}", stack_trace=trace, context=context or None)


class DataValidator:
    """Says what is wrong with a value, field by field, without raising."""

    def validate(self, value: object, schema: type[BaseModel]) -> ValidationResult:
        try:
            schema.model_validate(value.model_dump() if isinstance(value, BaseModel) else value)
        except ValidationError as error:
            return ValidationResult(valid=False, errors=explain(error))
        return ValidationResult(valid=True)


def explain(error: ValidationError) -> list[str]:
    """Each fault as "field: problem". The offending value is left out, since it may be a key."""
    return [
        f"{'.'.join(map(str, fault['loc'])) or 'value'}: {fault['msg'].removeprefix('Value error, ')}"
        for fault in error.errors()
    ]


def is_agent_result(value: object) -> TypeGuard[dict[str, Any]]:
    """Whether plain data has the shape of an `AgentResult`."""
    return isinstance(value, dict) and isinstance(value.get("success"), bool)


def is_tool_response(value: object) -> TypeGuard[dict[str, Any]]:
    """Whether plain data has the shape of a `ToolResponse`."""
    return is_agent_result(value) and "data" in value
