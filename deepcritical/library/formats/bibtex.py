"""BibTeX and BibLaTeX."""

import logging
import re
import unicodedata
from functools import lru_cache

from bibtexparser.entrypoint import parse_string
from bibtexparser.model import Block, Entry, ParsingFailedBlock
from pylatexenc.latex2text import LatexNodes2Text

from deepcritical.library.formats.fields import Contents, by_meaning, meaning
from deepcritical.library.formats.names import one_each

# It warns of each broken entry, which is reported as a problem of the file instead.
logging.getLogger("bibtexparser").setLevel(logging.ERROR)

_KEYLESS = re.compile(r"(@(?!string|comment|preamble)\w+\s*\{)(?=\s*[\w-]+\s*=)", re.IGNORECASE)
_MACRO = re.compile(
    r"\\[`'^\"~=.] ?(?:\{\\?\w\}|\\?[A-Za-z])|\\[cuvHkrdb](?:\{\\?\w\}| [A-Za-z])"
    r"|\\[A-Za-z]+(?:\{\}| (?=\w))?|\\.|[{}]"
)
_MATHS = re.compile(r"(?<!\\)\$(?![\d ])([^$]{1,80})(?<![\\ ])\$")
_STYLE = re.compile(r"\\(text(it|bf|sc|rm|tt|sf|su(b|per)script)?|math[a-z]+|emph|url|mbox|ensuremath)")
_SIGNS = {
    "textless": "<",
    "textgreater": ">",
    "textbackslash": "\\",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textasciicircum": "^",
    "textasciitilde": "~",
}
_VERBATIM = ("doi", "url")


def read_bibtex(text: str, name: str) -> Contents:
    contents = Contents()
    for block in parse_string(_KEYLESS.sub(r"\1,", text)).blocks:
        where = f"{name}, the entry at line {(block.start_line or 0) + 1}"
        if (entry := _entry(block)) is not None:
            known = [(field.key, str(field.value)) for field in entry.fields if meaning(field.key)]
            record = [(key, _values(key.lower(), value)) for key, value in known]
            contents.add(by_meaning(record) | {"id": [entry.key.strip()]}, where)
        elif isinstance(block, ParsingFailedBlock):
            contents.problems.append(f"{where} is not valid BibTeX, and was left out. Check its braces.")
    return contents


def _entry(block: Block) -> Entry | None:
    """The parser sets aside an entry whose key or field is repeated, though all of it is there."""
    if isinstance(block, ParsingFailedBlock) and isinstance(entry := block.ignore_error_block, Entry):
        for field in entry.fields:
            field.value = re.sub(r'^[{"](.*)[}"]$', r"\1", str(field.value).strip(), flags=re.DOTALL)
        return entry
    return block if isinstance(block, Entry) else None


def _values(key: str, value: str) -> list[str]:
    if key == "author":
        return one_each([*map(_name, _names(value))])
    return [re.sub(r"[{}\\]", "", value) if key in _VERBATIM else _unicode(value)]


def _names(value: str) -> list[str]:
    """Split at "and", except inside braces."""
    names = [""]
    for part in re.split(" and ", " ".join(value.split()), flags=re.IGNORECASE):
        if names[-1].count("{") > names[-1].count("}"):
            names[-1] += f" and {part}"
        else:
            names.append(part)
    return names[1:]


def _name(name: str) -> str:
    whole = re.fullmatch(r"\{[^{}]+\}", name.strip())
    return f"{{{_unicode(name)}}}" if whole else _unicode(name).replace("~", " ")


def _unicode(text: str) -> str:
    """Only macros are converted. Exports leave %, $ and ~ bare, and LaTeX would lose text there."""
    text = _MATHS.sub(lambda maths: maths[1] if re.search(r"[\\_^<>]", maths[1]) else maths[0], text)
    text = _MACRO.sub(lambda macro: _character(macro[0]), text)
    return unicodedata.normalize("NFC", text.replace("---", "—").replace("--", "–"))


@lru_cache(maxsize=4096)
def _character(macro: str) -> str:
    if macro in "{}" or _STYLE.fullmatch(macro.strip()):
        return ""
    if sign := _SIGNS.get(macro[1:].strip("{} ")):
        return sign + " " * macro.endswith(" ")
    try:
        character = str(LatexNodes2Text().latex_to_text(re.sub(r"(?<=.)\\i", "i", macro)))
    except (IndexError, KeyError, TypeError, AttributeError):  # a macro without the arguments it takes
        return ""
    # LaTeX swallows the space after a letter's macro. After a sign, the author meant it.
    return character + " " * (macro.endswith(" ") and not (character.isalpha() and len(macro) <= 4))
