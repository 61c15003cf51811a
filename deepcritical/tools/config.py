"""The user's own MCP servers, from the usual `mcpServers` JSON."""

import json
import os
import re
from pathlib import Path
from typing import Any, Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, model_validator

from deepcritical.errors import InputError
from deepcritical.models import explain

VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
EXAMPLE = '{"mcpServers": {"NAME": {"command": "..."}}}'


class ServerEntry(BaseModel):
    """A command to start, or a URL to call. Keys that other MCP clients add are ignored."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = Field(default={}, repr=False)
    cwd: str | None = None
    url: str | None = Field(default=None, validation_alias=AliasChoices("url", "serverUrl"))
    headers: dict[str, str] = Field(default={}, repr=False)
    type: str | None = None

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('give either "command" or "url"')
        if self.url and not self.url.startswith(("http://", "https://")):
            raise ValueError('"url" must start with http:// or https://')
        return self


def read_servers(path: Path) -> dict[str, ServerEntry]:
    """The enabled servers of a file, with `${VARIABLE}` and `${VARIABLE:-default}` filled in."""
    try:
        document = json.loads(path.expanduser().read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Correct or unset mcp_config.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
    entries = document.get("mcpServers", document.get("servers")) if isinstance(document, dict) else None
    if not isinstance(entries, dict) or not all(isinstance(entry, dict) for entry in entries.values()):
        raise InputError(f"{path} lists no servers. Write it as {EXAMPLE}.")
    return {name: _entry(name, entry, path) for name, entry in entries.items() if not entry.get("disabled")}


def _entry(name: str, entry: dict[str, Any], path: Path) -> ServerEntry:
    try:
        return ServerEntry.model_validate(_expand(entry))
    except ValidationError as error:
        raise InputError(
            f'The server "{name}" in {path} is not valid. {"; ".join(explain(error))}.'
        ) from None
    except KeyError as error:
        raise InputError(f'The server "{name}" in {path} needs the variable {error}. Set it.') from None


def _expand(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _expand(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_expand(item) for item in value]
    return VARIABLE.sub(_variable, value) if isinstance(value, str) else value


def _variable(match: re.Match[str]) -> str:
    name, default = match.groups()
    return os.environ[name] if default is None else os.environ.get(name) or default
