"""One paper to a file: plain text and Markdown."""

import re
from pathlib import PurePath

from deepcritical.errors import InputError
from deepcritical.library import limits
from deepcritical.library.formats.fields import Contents, by_meaning, make_paper
from deepcritical.library.tables.grids import cell_text

SECTIONS = re.compile(
    r"(?:\d\.? )?(abstract|summary|key points|introduction|background|(materials? and )?methods?|results?|"
    r"findings|discussion|conclusions?|references|acknowledge?ments?)",
    re.IGNORECASE,
)
_FRONT_MATTER = re.compile(r"---\n(.{1,10000}?)\n(?:---|\.\.\.)\n", re.DOTALL)
_LONGEST_TITLE = 300


def read_text(text: str, name: str) -> Contents:
    check_length(len(text), name)
    fields, text = _front_matter("\n".join(map(str.rstrip, text.strip().split("\n"))) + "\n")
    first, _, rest = text.strip().partition("\n")
    if "title" not in fields and _is_title(first, rest):
        title = re.sub(r"^(#+|title:)\s*", "", first.strip(), flags=re.IGNORECASE)
        fields["title"], text = [title], re.sub(r"^=+\n", "", rest)
    paper = make_paper({"id": [PurePath(name).stem]} | fields | {"body": [text]})
    return Contents([paper] if paper else [])


def check_length(characters: int, name: str) -> None:
    if characters > limits.DOCUMENT_CHARACTERS:
        raise InputError(
            f"{name} has more than {limits.DOCUMENT_CHARACTERS:,} characters. Split it into parts."
        )


def _is_title(line: str, rest: str) -> bool:
    """A heading or a short first line, unless it names a section or its sentence runs on."""
    words = line.strip("#: ")
    if not rest.strip() or len(line) > _LONGEST_TITLE or SECTIONS.fullmatch(words) or " #" in words:
        return False
    return line.startswith("#") or rest.startswith(("\n", "=")) or not (rest[0].islower() or ". " in line)


def _front_matter(text: str) -> tuple[dict[str, list[str]], str]:
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    import yaml

    try:
        header = yaml.safe_load(found[1])
    except (yaml.YAMLError, ValueError, RecursionError):
        header = None
    if not isinstance(header, dict):
        return {}, text
    lists = ((str(key), value if isinstance(value, list) else [value]) for key, value in header.items())
    flat = ((key, [cell_text(v) for v in values if not isinstance(v, list | dict)]) for key, values in lists)
    return by_meaning(flat), text[found.end() :]
