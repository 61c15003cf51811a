"""Finds the fenced code in a model's Markdown."""

from collections.abc import Iterator
from typing import Any

import mistune

from deepcritical.models import CodeBlock, ImageContent, TextContent

LANGUAGES = {
    **dict.fromkeys(("python", "python3", "py", "ipython"), "python"),
    **dict.fromkeys(("bash", "sh", "shell"), "bash"),
    "r": "r",
    "julia": "julia",
}


def language_of(name: str) -> str:
    return LANGUAGES.get(name.lower(), name.lower())


class MarkdownCodeExtractor:
    """Skips fences of data or output. A bare fence is Python, unless another names its language."""

    def extract_code_blocks(self, message: str | list[TextContent | ImageContent] | None) -> list[CodeBlock]:
        if not isinstance(message, str):
            message = "\n".join(part.text for part in message or [] if isinstance(part, TextContent))
        tokens, _ = mistune.create_markdown(renderer=None).parse(message)
        fences = [(label, code) for label, code in _fences(tokens) if code.strip()]
        named = [
            CodeBlock(code=code, language=LANGUAGES[label]) for label, code in fences if label in LANGUAGES
        ]
        return named or [CodeBlock(code=code, language="python") for label, code in fences if not label]


def _fences(tokens: Any) -> Iterator[tuple[str, str]]:
    for token in tokens:
        if token["type"] == "block_code" and token.get("style") == "fenced":
            words = token.get("attrs", {}).get("info", "").lower().split()
            yield words[0].strip("{}.") if words else "", token["raw"].rstrip("\n")
        yield from _fences(token.get("children", ()))
