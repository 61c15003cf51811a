"""The stored transcript of what a model was asked and what it answered."""

from enum import StrEnum
from typing import Any

from deepcritical.models.base import Record


class Role(StrEnum):
    SYSTEM = "system"
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"


class TextContent(Record):
    text: str


class ImageContent(Record):
    url: str
    alt_text: str | None = None


Content = TextContent | ImageContent


class ChatMessage(Record):
    role: Role
    contents: list[Content]
    metadata: dict[str, Any] | None = None


class AgentRunResponse(Record):
    """One exchange. In the journal, `data` is the model's raw reply."""

    messages: list[ChatMessage]
    data: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None
    success: bool = True
    error: str | None = None
    execution_time: float = 0.0
