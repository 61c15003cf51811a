"""Requests and replies as the Messages API has them, and their transcript."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from deepcritical.errors import ReasonerError
from deepcritical.models import ChatMessage, Content, ImageContent, Role, TextContent

Json = dict[str, Any]


class Unavailable(ReasonerError):
    """A call failed in a way that may pass. `wait` is how long the service asked us to wait."""

    def __init__(self, reason: str, wait: float | None = None, *, unreachable: bool = False) -> None:
        super().__init__(reason)
        self.wait = wait
        self.unreachable = unreachable


class TooLong(ReasonerError):
    def __init__(self) -> None:
        super().__init__("The text does not fit the model's context window.")


@dataclass(frozen=True)
class Reply:
    """A raw reply. With no `stop_reason`, it broke off."""

    raw: Json

    @property
    def blocks(self) -> list[Json]:
        return self.raw.get("content") or []

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.blocks if block["type"] == "text")

    @property
    def tool_calls(self) -> list[Json]:
        return [block for block in self.blocks if block["type"] == "tool_use"]

    @property
    def stop_reason(self) -> str | None:
        return self.raw.get("stop_reason")


def text_block(text: str, *, cache: bool = False) -> Json:
    """With `cache`, the service keeps the prompt up to here for later calls."""
    return {"type": "text", "text": text} | ({"cache_control": {"type": "ephemeral"}} if cache else {})


def image_blocks(images: list[ImageContent]) -> list[Json]:
    """The images that the API takes. Only inline ones: it is never sent to fetch an address."""
    media = {f"data:image/{kind};base64": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp")}
    return [
        {"type": "image", "source": {"type": "base64", "media_type": media[head], "data": data}}
        for head, _, data in ("".join(image.url.split()).partition(",") for image in images)
        if head in media and len(data) <= 5_000_000
    ]


def fingerprint(request: Json) -> str:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()


def transcript(request: Json, reply: Reply) -> list[ChatMessage]:
    turns: list[Json] = [
        {"role": "system", "content": request["system"]},
        *request["messages"],
        {"role": "assistant", "content": reply.blocks},
    ]
    return [
        ChatMessage(
            role=Role.TOOL if any(b["type"] == "tool_result" for b in turn["content"]) else turn["role"],
            contents=[content for block in turn["content"] if (content := _content(block))],
        )
        for turn in turns
    ]


def _content(block: Json) -> Content | None:
    match block:
        case {"type": "text", "text": text} | {"type": "tool_result", "content": text}:
            return TextContent(text=text)
        case {"type": "tool_use", "name": name, "input": arguments}:
            return TextContent(text=f"{name}({json.dumps(arguments, ensure_ascii=False)})")
        case {"type": "image", "source": {"media_type": media, "data": data}}:
            return ImageContent(url=f"data:{media};base64,{data}")
    return None
