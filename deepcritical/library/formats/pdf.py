"""The text layer of a PDF, with the title, authors and abstract that its first page shows."""

import re
import threading
import unicodedata
from collections import Counter
from contextlib import closing
from itertools import groupby
from pathlib import PurePath
from statistics import median

import pypdfium2 as pdfium

from deepcritical.errors import InputError
from deepcritical.library import limits
from deepcritical.library.formats.documents import SECTIONS, check_length
from deepcritical.library.formats.fields import Contents

_pdfium = threading.Lock()  # PDFium may be used by one thread at a time.

_ACCENTS = {"´": "\u0301", "˜": "\u0303", "¨": "\u0308", "ˆ": "\u0302", "¸": "\u0327", "ˇ": "\u030c"}
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_ABSTRACT = re.compile(r"^(?:a ?b ?s ?t ?r ?a ?c ?t|summary)\b[.:—]?\s*", re.IGNORECASE | re.MULTILINE)
_AFTER_ABSTRACT = re.compile(
    r"^(?:(?:[1I]\.? +)?(?:introduction|background|main)$"
    r"|key ?words|index terms|subjects (?-i:[A-Z])|citation:|©)",
    re.IGNORECASE | re.MULTILINE,
)
_AFFILIATION = re.compile(
    r"^\d+ ?[A-Z]|@|\b(?:depart|universi|institut|faculty|school|hospital|cent(?:er|re)\b|college|laborator|"
    r"abstract|summary|received|division)",
    re.IGNORECASE,
)
_YEAR = r"((?:19|20)\d\d)\b"
_DATED = (rf"(?:©|copyright)\W{{0,5}}{_YEAR}", rf"published\D{{0,20}}(?:\d\d?\D{{1,12}})?{_YEAR}")
# A DOI may run on to the next line after one of its own separators.
_DOI = re.compile(r"doi\S{0,6}\s?10\.(?:\S|(?<=[./-])\n(?=(?-i:[a-z\d]){2}\S*\d))+", re.IGNORECASE)
_LONGEST_ABSTRACT = 5000


def read_pdf(data: bytes, name: str) -> Contents:
    try:
        with _pdfium, closing(pdfium.PdfDocument(data)) as document:
            if len(document) > limits.PDF_PAGES:
                raise InputError(f"{name} has more than {limits.PDF_PAGES:,} pages. Split it into parts.")
            pages = [_page_text(document, index) for index in range(len(document))]
            details = {key: _repair(value) for key, value in document.get_metadata_dict().items()}
            largest = _largest_lines(document) if pages and pages[0] else ""
    except pdfium.PdfiumError:
        raise InputError(f"{name} is a damaged or password-protected PDF. Save an open copy.") from None
    if not any(pages):
        raise InputError(f"{name} has no text layer, as if scanned. Run text recognition (OCR) on it first.")
    check_length(sum(map(len, pages)), name)
    contents = Contents()
    contents.add(_fields(_join_words(pages), details, largest, name), name)
    if blank := [str(number) for number, page in enumerate(pages, start=1) if not page]:
        contents.problems.append(
            f"{name} has no readable text on page {', '.join(blank)}. The rest was kept."
        )
    return contents


def _page_text(document: pdfium.PdfDocument, index: int) -> str:
    try:
        with closing(document[index]) as page, closing(page.get_textpage()) as layer:
            return _repair(layer.get_text_range())
    except pdfium.PdfiumError:
        return ""


def _repair(text: str) -> str:
    """Put back accents that were drawn beside their letters."""
    text = re.sub(
        r"([A-Za-zı])([´˜¨ˆ¸ˇ]) ?(?=[a-zı])", lambda m: m[1].replace("ı", "i") + _ACCENTS[m[2]], text
    )
    text = re.sub("[\x00-\x08\x0b-\x1f]", "", text.replace("\x02", "\ufffe").translate(_LIGATURES))
    return unicodedata.normalize("NFC", text).strip()


def _largest_lines(document: pdfium.PdfDocument) -> str:
    """The first page's run of three words or more in the largest type."""
    with closing(document[0]) as page, closing(page.get_textpage()) as layer:
        lines: list[tuple[str, list[float]]] = [("", [])]
        for index in range(min(layer.count_chars(), 10_000)):
            character = layer.get_text_range(index, 1)
            lines[-1] = (lines[-1][0] + character, lines[-1][1])
            if character == "\n":
                lines.append(("", []))
            elif character.isalpha():
                _, bottom, _, top = layer.get_charbox(index, loose=True)
                lines[-1][1].append(top - bottom)
    sized = [(round(median(heights)), text) for text, heights in lines if heights]
    runs = [(size, " ".join(text for _, text in run)) for size, run in groupby(sized, lambda line: line[0])]
    titles = [run for run in runs if 3 <= len(run[1].split()) <= 60]
    return _repair(max(titles, key=lambda run: run[0])[1]).replace("\ufffe", "-") if titles else ""


def _join_words(pages: list[str]) -> list[str]:
    """A word broken at a line's end loses its hyphen, unless the paper hyphenates it elsewhere."""
    compounds = set(re.findall(r"\b\w{1,30}-\w+", " ".join(pages).lower()))

    def join(word: re.Match[str]) -> str:
        hyphenated = f"{word[1]}-{word[2]}"
        return (
            hyphenated if hyphenated.lower() in compounds or not word[2][:1].islower() else word[1] + word[2]
        )

    return [re.sub(r"\b(\w{0,30})\ufffe(\w*)", join, page).replace("\ufffe", "") for page in pages]


def _fields(pages: list[str], details: dict[str, str], largest: str, name: str) -> dict[str, list[str]]:
    front = pages[0]
    stated = details.get("Title", "").replace("---", "—")
    title = stated if len(stated.split()) > 2 and _after(stated, front) else largest
    text = "\n".join(_without_running_heads(pages))
    abstract, body = _split_abstract(text)
    years = [found[1] for pattern in _DATED if (found := re.search(pattern, front, re.IGNORECASE))]
    return {
        "id": [PurePath(name).stem],
        "title": [title],
        "authors": _authors(_after(title, front)) or [details.get("Author", "")],
        "year": years + re.findall(rf"\b{_YEAR}", details.get("Subject", "")),
        "doi": [details.get("Subject", ""), *(doi.replace("\n", "") for doi in _DOI.findall(front))],
        "abstract": [abstract],
        "body": [_paragraphs(body)],
    }


def _after(title: str, page: str) -> str:
    """What follows the title on the page, however its lines are broken."""
    found = re.search(r"\W*".join(re.findall(r"\w+", title)[:60]) + r"[?.!)]?", page, re.IGNORECASE)
    return page[found.end() :] if found and title else ""


def _authors(below_title: str) -> list[str]:
    lines = []
    for line in below_title.strip().split("\n")[:25]:
        if _AFFILIATION.search(line) or len(re.findall(r"\b[a-z]{4,}", line)) > 1:
            break
        lines.append(line)
    parts = (part.strip() for part in re.split(r"[\d*†‡§¶,;·•&]+|\band\b", " ".join(lines)))
    return [part for part in parts if 2 <= len(part.split()) <= 5 and part[0].isupper()]


def _without_running_heads(pages: list[str]) -> list[str]:
    def shape(line: str) -> str:
        return re.sub(r"\d+", "0", line.strip())

    split = [page.split("\n") for page in pages]
    edges = Counter(found for lines in split for found in {*map(shape, lines[:2] + lines[-2:])})
    heads = {found for found, count in edges.items() if count >= max(3, len(pages) / 3)}
    return [
        "\n".join(
            line for at, line in enumerate(lines) if 2 <= at < len(lines) - 2 or shape(line) not in heads
        )
        for lines in split
    ]


def _split_abstract(text: str) -> tuple[str, str]:
    opening = _ABSTRACT.search(text, 0, 2 * _LONGEST_ABSTRACT)
    # A structured abstract may itself begin with the line "Background".
    closing_line = opening and _AFTER_ABSTRACT.search(
        text, opening.end() + 50, opening.end() + _LONGEST_ABSTRACT
    )
    if not (opening and closing_line):
        return "", text
    return text[opening.end() : closing_line.start()], text[closing_line.start() :]


def _paragraphs(text: str) -> str:
    """Lines joined into paragraphs, and the usual section names made headings."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    full = median(map(len, lines)) if lines else 0
    pieces = []
    for line in lines:
        if SECTIONS.fullmatch(line) and not line[0].islower():
            pieces.append(f"\n\n## {line.capitalize() if line.isupper() else line}\n\n")
        else:
            pieces.append(line + ("\n\n" if line[-1] in ".?!" and len(line) < 0.8 * full else " "))
    return re.sub(r" ?\n{2,}", "\n\n", "".join(pieces))
