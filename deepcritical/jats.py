"""Read JATS, the XML of journal articles, into papers whose tables are pipe tables."""

import html
import re
from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

from deepcritical.errors import InputError
from deepcritical.models import Paper, digest

Element: TypeAlias = etree._Element

_FLOATS = ("table-wrap", "fig")
_SILENT = {*_FLOATS, "annotation", "annotation-xml", "object-id", "supplementary-material", "ref-list"}
_SPACED = {"p", "title", "label", "break", "list-item", "def", "term", "disp-formula", "fn", "td", "th"}
_PARAGRAPHS = {"p", "disp-formula", "preformat", "def-item", "verse-group"}
_HREF = "{http://www.w3.org/1999/xlink}href"
_MARK = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*|[a-z]")
_MAX_COLUMNS = 100
_TYPES = {
    "review-article": "Review",
    "systematic-review": "Systematic Review",
    "case-report": "Case Reports",
    "correction": "Published Erratum",
    "retraction": "Retraction Notice",
    "expression-of-concern": "Expression of Concern",
    "editorial": "Editorial",
    "letter": "Letter",
    "protocol": "Protocol",
    "preprint": "Preprint",
}


def parse(xml: bytes, source: str) -> list[Paper]:
    """The papers of an `article` or a `pmc-articleset`. `source` becomes each one's `source`."""
    try:
        root = read_xml(xml)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{source} is not well-formed XML ({error.msg}). Download it again.") from None
    # Some publishers put every element in a namespace of their own.
    for element in root.iter(etree.Element):
        element.tag = _name(element)
    if root.tag not in ("article", "pmc-articleset"):
        raise InputError(f"{source} holds <{_name(root)}>, not a JATS <article>. Export the article as JATS.")
    articles = [root] if root.tag == "article" else root.findall("article")
    return [_paper(article, source) for article in articles]


def read_xml(xml: bytes) -> Element:
    """Parse without fetching a DTD or expanding an entity."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    return etree.fromstring(xml.lstrip(), parser)


def text_of(element: Element | None) -> str:
    """An element's text on one line. Exponents and citation marks stay apart from the numbers before them."""
    return "" if element is None else " ".join(_inner(element).split())


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _inner(element: Element) -> str:
    return (element.text or "") + "".join(_inline(child) + (child.tail or "") for child in element)


def _inline(element: Element) -> str:
    if isinstance(element, etree._Entity):
        return html.unescape(element.text)
    name = _name(element)
    if name in _SILENT:
        return ""
    if name == "alternatives" and (maths := element.find("{*}math")) is not None:
        return _inline(maths)
    if name in ("msup", "mfrac"):
        return ("^" if name == "msup" else "/").join(text_of(part) for part in element)
    if name == "tex-math":
        return _inner(element).rpartition("\\begin{document}")[2].replace("\\end{document}", "")
    text = _inner(element)
    if name == "math":
        # MathML is often indented, and the white space between its tokens means nothing.
        return re.sub(r"\s*\n\s*", "", text)
    if name in ("sup", "xref"):
        return _raised(element, text)
    return f" {text} " if name in _SPACED else text


def _raised(element: Element, text: str) -> str:
    if element.tag == "sup":
        is_exponent = re.match(r"[-−–+]?\w", text.strip()) and text not in ("st", "nd", "rd", "th")
        return f"^{text.strip()}" if is_exponent else text
    mark = text.strip().lstrip("^")
    if element.get("ref-type") not in ("bibr", "fn", "table-fn") or not _MARK.fullmatch(mark):
        return text
    previous, parent = element.getprevious(), element.getparent()
    before = previous.tail if previous is not None else parent.text if parent is not None else ""
    in_brackets = re.search(r"[\[(][\s\d,–-]*$", before or "") or (
        previous is not None and previous.tag == "xref" and re.fullmatch(r"[\s,;–-]+", before or "")
    )
    return mark if in_brackets else f"[{mark}]"


def _paper(article: Element, source: str) -> Paper:
    def meta(path: str) -> str:
        return text_of(article.find(f"front/article-meta/{path}"))

    def identifier(*kinds: str) -> str:
        return next(filter(None, (meta(f"article-id[@pub-id-type='{kind}']") for kind in kinds)), "")

    title, pmid, doi = meta("title-group/article-title"), identifier("pmid"), identifier("doi").lower()
    pmc = identifier("pmcid", "pmc").removeprefix("PMC")
    abstract, body = _abstract(article), _body(article)
    years = [text_of(year) for year in article.iterfind("front/article-meta/pub-date/year")]
    years = years or [meta("history/date/year")]
    journal = text_of(article.find("front/journal-meta//journal-title"))
    kind = _TYPES.get(article.get("article-type", ""))
    is_open = _is_open(article)
    return Paper(
        id=f"pmid:{pmid}" if pmid else f"doi:{doi}" if doi else f"jats:{digest(title, abstract, body)}",
        source=source,
        title=": ".join(filter(None, (title, meta("title-group/subtitle")))),
        authors=_authors(article),
        year=min((int(year) for year in years if re.fullmatch(r"\d{4}", year)), default=None),
        journal=journal,
        volume=meta("volume"),
        issue=meta("issue"),
        pages="-".join(dict.fromkeys(filter(None, (meta("fpage"), meta("lpage"))))) or meta("elocation-id"),
        doi=doi,
        pmid=pmid,
        pmcid=f"PMC{pmc}" if pmc else "",
        abstract=abstract,
        body=body,
        keywords=[text_of(word) for word in article.iterfind("front/article-meta/kwd-group/kwd")],
        publication_types=[kind] if kind else [],
        preprint=kind == "Preprint" or journal.lower() in ("biorxiv", "medrxiv"),
        open_access=is_open,
    )


def _authors(article: Element) -> list[str]:
    names = []
    for author in article.iterfind("front/article-meta/contrib-group/contrib"):
        if author.get("contrib-type", "author") != "author":
            continue
        if (group := author.find("collab")) is not None:
            etree.strip_elements(group, "contrib-group", "xref", with_tail=False)
            names.append(text_of(group))
        else:
            parts = (text_of(author.find(".//surname")), text_of(author.find(".//given-names")))
            names.append(", ".join(filter(None, parts)) or text_of(author.find("string-name")))
    return [name for name in names if name]


def _is_open(article: Element) -> bool:
    licences = article.iterfind("front/article-meta/permissions/license")
    terms = " ".join(f"{licence.get(_HREF, '')} {text_of(licence)}" for licence in licences)
    return bool(re.search(r"creative ?commons|public domain|\bCC[ -]?(BY|0)", terms, re.IGNORECASE))


def _abstract(article: Element) -> str:
    """The main abstract, not a teaser or a lay summary, with a line for each section."""
    abstracts = article.findall("front/article-meta/abstract")
    if not abstracts:
        return ""
    main = min(abstracts, key=lambda abstract: abstract.get("abstract-type") not in (None, "structured"))
    lines, heading = [], ""
    for block in _blocks(main, 1):
        if block.startswith("#"):
            heading = block.lstrip("# ").rstrip(":.")
        else:
            lines.append(f"{heading}: {block}" if heading and heading.lower() != "abstract" else block)
            heading = ""
    return "\n".join(lines) or text_of(main)


def _body(article: Element) -> str:
    body = article.find("body")
    if body is None:
        return ""
    blocks = list(_blocks(body, 0))
    # Manuscripts keep their tables after the references.
    floats = [*article.iterfind("floats-group"), *article.iterfind("back//table-wrap")]
    if floating := [block for element in floats for block in _block(element, 1)]:
        blocks += ["# Tables and figures", *floating]
    return "\n\n".join(blocks)


def _blocks(parent: Element, depth: int) -> Iterator[str]:
    for child in parent.iterchildren(etree.Element):
        if child.tag != "title":
            yield from filter(None, _block(child, depth))
        elif title := text_of(child):
            yield f"{'#' * min(max(depth, 1), 6)} {title}"


def _block(element: Element, depth: int) -> Iterator[str]:
    if element.tag in _FLOATS:
        yield from filter(None, _float(element))
    elif element.tag in _PARAGRAPHS:
        yield text_of(element)
        for inner in element.iter(*_FLOATS):
            yield from _block(inner, depth)
    elif element.tag not in _SILENT:
        yield from _blocks(element, depth + (element.tag in ("sec", "boxed-text")))


def _float(element: Element) -> Iterator[str]:
    label, caption = text_of(element.find("label")).rstrip(".:"), text_of(element.find("caption"))
    yield ". ".join(filter(None, (label, caption)))
    for table in element.iter("table"):
        yield _table(table)
    yield text_of(element.find("table-wrap-foot"))


def _table(table: Element) -> str:
    """Stacked headers become one, so that each column names its arm and its measure."""
    head = _grid(table.findall("thead/tr"), repeat=True)
    rows = _grid([*table.iterfind("tr"), *table.iterfind("tbody/tr"), *table.iterfind("tfoot/tr")], False)
    width = max(map(len, head + rows), default=0)
    if not width:
        return ""
    head, rows = ([row + [""] * (width - len(row)) for row in part] for part in (head, rows))
    if head:
        rows.insert(0, [" ".join(dict.fromkeys(filter(None, cells))) for cells in zip(*head, strict=True)])
    rows.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _grid(rows: list[Element], repeat: bool) -> list[list[str]]:
    """Cells in their true columns. In the body only a row's label is repeated: a number is printed once."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        left = 0
        for cell in row.iterchildren("td", "th"):
            while left in grid[top]:
                left += 1
            if left >= _MAX_COLUMNS:
                break
            text = text_of(cell).replace("|", "¦")
            is_label = left == 0 and len(text) < 200
            columns = range(left, min(left + _extent(cell, "colspan"), _MAX_COLUMNS))
            for line in grid[top : top + _extent(cell, "rowspan")]:
                for column in columns:
                    shown = repeat or (column == left and (line is grid[top] or is_label))
                    line[column] = text if shown else ""
    return [[line.get(column, "") for column in range(max(line) + 1)] for line in grid if line]


def _extent(cell: Element, attribute: str) -> int:
    value = cell.get(attribute, "")
    return max(int(value), 1) if re.fullmatch(r"\d{1,4}", value) else 1
