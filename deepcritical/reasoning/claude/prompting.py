"""Fill the prompt templates, with everything that others wrote fenced as data."""

import json
from functools import cache
from itertools import count
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic_core import to_jsonable_python

from deepcritical.models import digest


class Prompt(NamedTuple):
    system: str
    """The same in every call of its kind, so that the service can cache it."""
    user: str


def render(name: str, **values: object) -> Prompt:
    template = _templates().get_template(f"{name}.jinja")
    context = template.new_context(values)
    return Prompt(*("".join(template.blocks[part](context)).strip() for part in Prompt._fields))


def correction(fault: str) -> str:
    return _templates().get_template("correction.jinja").render(fault=fault)


def fence(value: object, name: str) -> str:
    """The value between tags that do not occur in it. Nothing is escaped, so quotes stay exact."""
    if not isinstance(value, str):
        plain = to_jsonable_python(value, fallback=str)  # Which raises for an undefined value.
        value = json.dumps(plain, ensure_ascii=False, separators=(",", ":"))
    text = value.encode(errors="replace").decode()
    marks = (digest(text, str(attempt))[:8] for attempt in count())
    tag = f"{name}-{next(mark for mark in marks if mark not in text)}"
    return f"<{tag}>\n{text}\n</{tag}>"


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("deepcritical.reasoning.claude", "prompts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(fence=fence, clip=clip)
    return environment
