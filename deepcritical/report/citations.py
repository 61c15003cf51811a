"""Citations and the reference list, in a CSL style."""

import re
from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from string import ascii_lowercase
from types import SimpleNamespace
from typing import Any

from deepcritical.errors import InputError
from deepcritical.models import Paper
from deepcritical.report import markup
from deepcritical.report.references import credit, csl

STYLES = ("vancouver", "apa", "nature")
_LARGEST_STYLE = 2_000_000
_TAG = re.compile("\x02(/?[a-z]+)\x03")
_NUMBER = re.compile(r"^[\[(]?\d+[\]).]*")
_CLOSING_STOP = re.compile("([.?!](?:\x02/[a-z]+\x03)?)\\.(?!\\.)")


def _wrap(tag: str) -> Any:
    return lambda text: f"\x02{tag}\x03{text}\x02/{tag}\x03"


# Emphasis is marked with control characters, which no record keeps, so that the rest can be escaped.
_FORMATTER = SimpleNamespace(
    preformat=str,
    **dict.fromkeys(("Light", "Underline", "SmallCaps"), str),
    **dict.fromkeys(("Italic", "Oblique"), _wrap("i")),
    Bold=_wrap("b"),
    Superscript=_wrap("sup"),
    Subscript=_wrap("sub"),
)


def read_style(name: str) -> bytes:
    """One of our styles, or the user's file, checked by rendering a record with it."""
    if name.lower() in STYLES:
        return files(__package__).joinpath("styles", f"{name.lower()}.csl").read_bytes()
    path = Path(name).expanduser()
    advice = f"Use {', '.join(STYLES)}, or the path of a .csl file."
    if not path.is_file():
        raise InputError(f'There is no citation style "{name}". {advice}')
    if path.stat().st_size > _LARGEST_STYLE:
        raise InputError(f"{name} is over 2 MB, too large for a citation style. {advice}")
    style = path.read_bytes()
    if b"independent-parent" in style:
        raise InputError(f"{name} only points to a parent style. Download that parent and give its path.")
    Bibliography(style, [Paper(id="trial", title="Trial", authors=["Doe, J"], year=2000)])
    return style


class Bibliography:
    """The papers, in the order in which they are first cited, as a style prints them."""

    def __init__(self, style: bytes, papers: Sequence[Paper]) -> None:
        try:
            self._render(style, papers)
        except Exception as error:
            # citeproc-py has no error of its own: a style that it cannot follow fails anywhere.
            raise InputError(
                f"The citation style cannot be used ({type(error).__name__}: {error}). "
                f"Give a CSL 1.0 style with a bibliography, or one of {', '.join(STYLES)}."
            ) from error
        self._numbers = {paper.id: number for number, paper in enumerate(self.papers, 1)}
        self._tell_apart()

    def _render(self, xml: bytes, papers: Sequence[Paper]) -> None:
        import citeproc
        from citeproc.source.json import CiteProcJSON

        style = citeproc.CitationStylesStyle(BytesIO(xml), validate=False)
        self._layout = dict(style.root.citation.layout.attrib)
        # Each paper is rendered alone and joined by `cite`, so that each can be a link.
        style.root.citation.layout.attrib.clear()
        source = CiteProcJSON([_item(paper) | {"id": key} for key, paper in enumerate(papers)])
        processor = citeproc.CitationStylesBibliography(style, source, _FORMATTER)
        citations = [citeproc.Citation([citeproc.CitationItem(str(key))]) for key in range(len(papers))]
        for citation in citations:
            processor.register(citation)
        processor.sort()
        self.papers: list[Paper] = [papers[int(key)] for key in processor.keys]
        self._labels = {
            paper.id: str(processor.cite(citation, None))
            for paper, citation in zip(papers, citations, strict=True)
        }
        # Such a style sets the number in a column of its own, and so puts no space after it.
        numbered = style.root.bibliography.get("second-field-align")
        self._entries = {
            paper.id: _CLOSING_STOP.sub(r"\1", "".join(map(str, style.render_bibliography([item]))))
            for paper, item in zip(self.papers, processor.items, strict=True)
        }
        if numbered:
            self._entries = {id: _NUMBER.sub(r"\g<0> ", text, count=1) for id, text in self._entries.items()}

    def _tell_apart(self) -> None:
        """Wang 2020a and Wang 2020b, which citeproc-py leaves alike."""
        alike = defaultdict(list)
        for paper in self.papers:
            alike[self._labels[paper.id]].append(paper)
        for papers in (papers for papers in alike.values() if len(papers) > 1):
            for letter, paper in zip(ascii_lowercase, papers, strict=False):
                year, lettered = (
                    (str(paper.year), f"{paper.year}{letter}") if paper.year else ("n.d.", f"n.d.-{letter}")
                )
                for texts in (self._labels, self._entries):
                    texts[paper.id] = texts[paper.id].replace(year, lettered, 1)

    @property
    def raised(self) -> bool:
        return self._layout.get("vertical-align") == "sup"

    def cite(self, cited: Sequence[tuple[Paper, str]]) -> str:
        """One citation of several papers. Each link's title names the finding that it opens."""
        first = {paper.id: finding for paper, finding in reversed(cited)}
        links = [
            f"[{_markdown(self._labels[id])}](#ref-{self._numbers[id]}{_titled(first[id])})"
            for id in sorted(first, key=self._numbers.__getitem__)
        ]
        prefix, delimiter, suffix = (
            markup.escape_part(self._layout.get(part, "")) for part in ("prefix", "delimiter", "suffix")
        )
        text = f"{prefix}{(delimiter or ',').join(links)}{suffix}"
        return f"<sup>{text}</sup>" if self.raised else text

    def entry(self, paper: Paper) -> markup.Markdown:
        rendered = self._entries[paper.id].strip()
        text = _markdown(rendered)
        if paper.integrity.struck:
            text = f"~~{text}~~ **{paper.integrity.status.capitalize()}.**"
        elif paper.integrity.status == "concern":
            text += " **Expression of concern.**"
        if paper.preprint:
            text += " Preprint."
        if _from_a_sheet(paper):
            text += f" {markup.escape(credit(paper))}"
        elif not (paper.link or paper.authors or paper.journal):
            text += f" Record {markup.escape(paper.id)}."
        if paper.link:
            printed = paper.link in rendered or (paper.doi and paper.doi in rendered)
            text += f" {markup.link('Link' if printed else _address(paper), paper.link)}"
        return markup.Markdown(f'<a id="ref-{self._numbers[paper.id]}"></a>{text}')


def _titled(finding_id: str) -> str:
    return f' "Finding {finding_id}"' if finding_id.isalnum() else ""


def _address(paper: Paper) -> str:
    return f"PMID {paper.pmid}" if paper.pmid and not paper.doi else paper.link


def _from_a_sheet(paper: Paper) -> bool:
    """An extraction sheet gives only a name such as "Wang 2020", and says where its figures are from."""
    return bool(paper.rows) and not paper.authors and paper.source == "library"


def _item(paper: Paper) -> dict[str, Any]:
    item = {name: value for name, value in csl(paper).items() if name not in ("abstract", "note", "custom")}
    item = {"title": f"Untitled record {paper.id}"} | item
    if not paper.authors:
        item["title-short"] = paper.label
    if _from_a_sheet(paper):
        name = paper.title.removesuffix(f" {paper.year}").removesuffix(f" ({paper.year})")
        item["author"] = [{"literal": name}]
        del item["title"]
    return {name: _cleaned(value) for name, value in item.items()}


def _cleaned(value: Any) -> Any:
    if isinstance(value, list):
        return [_cleaned(part) for part in value]
    if isinstance(value, dict):
        return {name: _spaced(part) if name == "given" else _cleaned(part) for name, part in value.items()}
    return markup.one_line(value) if isinstance(value, str) else value


def _spaced(given: str) -> str:
    """Initials as indexes print them, "JK", would be taken for one name."""
    given = markup.one_line(given)
    return " ".join(given) if given.isupper() and given.isalpha() and len(given) <= 3 else given


def _markdown(rendered: str) -> str:
    parts = _TAG.split(rendered)
    return "".join(f"<{part}>" if odd % 2 else markup.escape_part(part) for odd, part in enumerate(parts))
