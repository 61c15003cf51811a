"""PDF, typeset by Typst, which comes from pip with its own fonts."""

import unicodedata
import warnings
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import typst

from deepcritical.errors import InputError
from deepcritical.report import markup, templating
from deepcritical.report.formats.blocks import SUFFIXES, Code, Document, Picture, Printout, Prose
from deepcritical.report.formats.markdown import INTERACTIVE_ONLY
from deepcritical.report.formats.typesetting import literal, typeset

_FONTS = dict.fromkeys(("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC", "FULLWIDTH"), "Noto Sans CJK")


def render(document: Document) -> bytes:
    with TemporaryDirectory() as name:
        folder = Path(name)
        body = _body(document, folder)
        fonts = typst.Fonts()
        for warning in _missing_fonts(body, fonts):
            warnings.warn(warning, stacklevel=2)
            body += f"\n\n#note[{typeset(markup.escape(warning))}]"
        main = folder / "main.typ"
        main.write_text(
            f"{templating.asset('paper.typ')}\n#show: paper.with({literal(document.title)})\n\n{body}",
            encoding="utf-8",
        )
        try:
            return typst.compile(main, root=folder, font_paths=fonts)
        except typst.TypstError as error:
            raise InputError(
                f"The PDF could not be typeset: {error.message}. Export as HTML instead."
            ) from error


def _body(document: Document, folder: Path) -> str:
    """A report's analysis cells go to an appendix. The user's cells stay where they are."""
    parts, appendix = [], []
    for number, block in enumerate(document.blocks):
        match block:
            case Prose():
                parts.append(typeset(block.markdown))
            case Code(title=""):
                parts.append(_listing(block.source))
            case Code(only_draws=False):
                appendix += [f"#heading(level: 4)[#{literal(block.title)}]", _listing(block.source)]
            case Printout():
                parts.append(f"#raw(block: true, {literal(block.text)})")
            case Picture(mime=""):
                parts += [typeset(INTERACTIVE_ONLY), typeset(block.caption)]
            case Picture():
                file = f"figure-{number}.{SUFFIXES[block.mime]}"
                (folder / file).write_bytes(block.data)
                parts.append(f"#picture({literal(file)}, {literal(block.alt)})[{typeset(block.caption)}]")
    if appendix:
        parts += ["#heading(level: 2)[Appendix: code]", *appendix]
    return "\n\n".join(parts)


def _listing(source: str) -> str:
    return f'#raw(block: true, lang: "python", {literal(source)})'


def _missing_fonts(text: str, fonts: typst.Fonts) -> list[str]:
    """Typst prints a box without a word, unless it is asked for PDF/A. So each script is tried that way."""
    characters = defaultdict[str, str](str)
    for character in sorted(set(text)):
        if ord(character) > 0x24F and unicodedata.category(character)[0] in "LNPS":
            characters[_font_for(character)] += character
    return [
        f"No installed font has all of the characters {found[:12]}, so the PDF shows boxes for some. "
        f"Install the font {font} and export again."
        for font, found in characters.items()
        if not _printable(found, fonts)
    ]


def _font_for(character: str) -> str:
    script = unicodedata.name(character, "UNNAMED").split()[0]
    if script in _FONTS:
        return _FONTS[script]
    if character.isalpha():
        return f"Noto Sans {script.title()}"
    return "Noto Emoji" if ord(character) >= 0x1F000 else "Noto Sans Symbols"


def _printable(characters: str, fonts: typst.Fonts) -> bool:
    try:
        typst.compile(f"#{literal(characters)}".encode(), font_paths=fonts, pdf_standards="a-2b")
    except typst.TypstError:
        return False
    return True
