"""What every record shares: strict fields, YAML, stable ids and one clock."""

import hashlib
from datetime import UTC, datetime
from enum import StrEnum
from typing import Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """A typed record that round-trips through JSON and YAML."""

    model_config = ConfigDict(
        extra="forbid",
        defer_build=True,
        use_attribute_docstrings=True,
        ser_json_bytes="base64",
        val_json_bytes="base64",
        ser_json_inf_nan="constants",
    )

    def to_yaml(self) -> str:
        import yaml

        return yaml.safe_dump(self.model_dump(mode="json"), allow_unicode=True, sort_keys=False)

    @classmethod
    def from_yaml(cls, text: str) -> Self:
        import json

        import yaml

        return cls.model_validate_json(json.dumps(yaml.safe_load(text), default=str))


class ExecutionStatus(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    PAUSED = "paused"
    COMPLETE = "complete"
    PARTIAL = "partial"
    FAILED = "failed"


def digest(*parts: str) -> str:
    """Sixteen hex digits that depend on the given texts alone."""
    return hashlib.sha256("\x1f".join(parts).encode(errors="replace")).hexdigest()[:16]


def now() -> datetime:
    return datetime.now(UTC)
