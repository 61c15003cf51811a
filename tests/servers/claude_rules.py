"""What the real Messages API rejects, from its documentation and the SDK's types."""

import re
from typing import get_args

from anthropic.types import Model

MODELS = set(get_args(get_args(Model)[0]))
FIELDS = {"model", "max_tokens", "messages", "system", "tools", "tool_choice", "output_config", "stream"}
FIELDS |= {"thinking", "cache_control", "metadata", "stop_sequences", "service_tier"}
KEYWORDS = {"type", "properties", "required", "additionalProperties", "items", "minItems", "enum", "const"}
KEYWORDS |= {"anyOf", "allOf", "$ref", "$defs", "title", "description", "default", "format", "pattern"}


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def prompt_blocks(body):
    """In the order in which the service caches them."""
    turns = [block for message in body["messages"] for block in blocks(message["content"])]
    return [*body.get("tools", []), *blocks(body.get("system", [])), *turns]


def objections(body):
    """Each reason for a 400."""
    yield from (f"{name}: Extra inputs are not permitted" for name in sorted(set(body) - FIELDS))
    if not 1 <= body.get("max_tokens", 0) <= 128_000:
        yield "max_tokens: out of range"
    if body.get("tool_choice", {}).get("type") in ("any", "tool"):
        yield "tool_choice: forced tool use is not supported for this model"
    if body.get("thinking", {}).get("type", "adaptive") != "adaptive":
        yield "thinking: only adaptive thinking is supported for this model"
    output = body.get("output_config", {})
    if "effort" in output and body["model"].startswith("claude-haiku-4"):
        yield "output_config.effort: not supported for this model"
    if "format" in output:
        yield from _schema(output["format"]["schema"])
    yield from _tools(body.get("tools", []))
    yield from _conversation(body["messages"])
    if sum("cache_control" in block for block in [body, *prompt_blocks(body)]) > 4:
        yield "A maximum of 4 blocks with cache_control may be provided"
    if any(block.get("type") == "text" and not block["text"].strip() for block in prompt_blocks(body)):
        yield "text content blocks must be non-empty"


def _tools(tools):
    if len({tool["name"] for tool in tools}) < len(tools):
        yield "tools: names must be unique"
    for tool in tools:
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", tool["name"]):
            yield "tools.name: does not match the pattern"
        if tool["input_schema"].get("type") != "object":
            yield "tools.input_schema.type: must be object"
        if tool.get("strict"):
            yield from _schema(tool["input_schema"])


def _conversation(messages):
    if not messages or messages[-1]["role"] != "user":
        yield "messages: prefill is not supported; the conversation must end with a user message"
    asked = []
    for message in messages:
        content = blocks(message["content"])
        answered = [block["tool_use_id"] for block in content if block["type"] == "tool_result"]
        if sorted(answered) != sorted(asked) or any(
            b["type"] != "tool_result" for b in content[: len(asked)]
        ):
            yield "messages: each tool_use needs its tool_result at the start of the next message"
        asked = [block["id"] for block in content if block["type"] == "tool_use"]
        if asked and not content[0].get("signature"):
            yield "messages: thinking blocks must be passed back unchanged"
        if any("parsed_output" in block for block in content):
            yield "messages.content.parsed_output: Extra inputs are not permitted"


def _schema(root):
    nodes = list(_nodes(root))
    for node in nodes:
        yield from (f"schema: {keyword} is not supported" for keyword in sorted(set(node) - KEYWORDS))
        if node.get("type") == "object" and node.get("additionalProperties") is not False:
            yield "schema: additionalProperties must be false"
        if node.get("minItems", 0) > 1:
            yield "schema: minItems above 1 is not supported"
        if "anyOf" in node and "type" in node:
            yield "schema: anyOf cannot stand beside type"
    for name, definition in root.get("$defs", {}).items():
        if any(node.get("$ref") == f"#/$defs/{name}" for node in _nodes(definition)):
            yield "schema: recursive schemas are not supported"
    if sum("anyOf" in node for node in nodes) > 16:
        yield "schema: too many parameters with union types"
    if sum(len(node.get("properties", {})) - len(node.get("required", [])) for node in nodes) > 24:
        yield "schema: too many optional parameters"


def _nodes(schema):
    yield schema
    named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    items = [schema["items"]] if "items" in schema else []
    for child in [*named, *items, *schema.get("anyOf", []), *schema.get("allOf", [])]:
        yield from _nodes(child)
