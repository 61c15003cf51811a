"""Text as Markdown that renders as that same text: in JupyterLab, on GitHub and in our exporters."""

import re
from urllib.parse import quote

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SPECIAL = re.compile(
    r"""
      @@                                 # JupyterLab's stand-in for a formula
    | [\\$<`*_\[\]|~\#@]
    | &(?=\S)                            # an entity
    | :(?=//) | (?<=[wW]{3})\.           # an address, which would become a link
    | !$                                 # before a citation, an image
    | ^[->+=] | (?<=\d)[.)](?=\ |$)      # a list or a block quote, if it opens a line
    """,
    re.VERBOSE,
)
# MathJax reads the rendered page, where a backslash no longer protects anything. It does not look
# for a formula across elements. JupyterLab leaves a whole cell blank if it renders as "@@0@@".
_REPLACEMENTS = {
    "@@": r"<span>\@</span><span>\@</span>",
    "$": r"<span>\$</span>",
    "\\": r"<span>\\</span>",
    "<": "&lt;",
    "&": "&amp;",
}

CITED = re.compile("\x02(\\w+)\x03")
"""Holds a citation's place until the references are numbered. Escaped text never has these characters."""


class Markdown(str):
    """Markdown that our own code wrote. Templates pass it through, and escape everything else."""

    __slots__ = ()


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def escape(value: object) -> Markdown:
    if isinstance(value, Markdown):
        return value
    return Markdown(_SPECIAL.sub(_escaped, one_line("" if value is None else str(value))))


def escape_part(value: object) -> str:
    """As `escape`, for a stretch of a sentence, which keeps the space at either end."""
    if isinstance(value, Markdown) or not isinstance(value, str):
        return escape(value)
    if not value.strip():
        return value[:1] and " "
    return f"{' ' * value[0].isspace()}{escape(value)}{' ' * value[-1].isspace()}"


def cite(key: str) -> Markdown:
    return Markdown(f"\x02{key}\x03")


def link(text: str, address: str) -> Markdown:
    return Markdown(f"[{escape(text)}]({quote(address, safe=':/?=&#%+,;')})")


def _escaped(match: re.Match[str]) -> str:
    character = match.group()
    if character in ".)" and match.string[match.start() - 1].isdigit():
        opens_a_list = match.start() < 10 and match.string[: match.start()].isdigit()
        return "\\" * opens_a_list + character
    return _REPLACEMENTS.get(character, f"\\{character}")
