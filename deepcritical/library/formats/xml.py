"""XML: JATS articles, and the exports of EndNote and PubMed."""

from lxml import etree

from deepcritical import jats
from deepcritical.errors import InputError
from deepcritical.library import limits
from deepcritical.library.formats.fields import Contents

_ENDNOTE = {
    "id": "rec-number",
    "title": "titles/title",
    "abstract": "abstract",
    "authors": "contributors/authors/author",
    "year": "dates/year",
    "journal": "titles/secondary-title | periodical/full-title",
    "volume": "volume",
    "issue": "number",
    "pages": "pages",
    "doi": "electronic-resource-num",
    "url": "urls//url",
    "keywords": "keywords/keyword",
    "types": "work-type",
}
_PUBMED = {
    "pmid": "*/PMID",
    "title": "*/ArticleTitle | */Article/ArticleTitle",
    "abstract": "*/Abstract/AbstractText | */Article/Abstract/AbstractText",
    "authors": "*/AuthorList/Author | */Article/AuthorList/Author",
    "year": ".//PubDate/Year | .//PubDate/MedlineDate",
    "journal": ".//Journal/Title",
    "volume": ".//JournalIssue/Volume",
    "issue": ".//JournalIssue/Issue",
    "pages": ".//MedlinePgn",
    "doi": "*/ArticleIdList/ArticleId[@IdType='doi'] | .//ELocationID[@EIdType='doi']",
    "pmcid": "*/ArticleIdList/ArticleId[@IdType='pmc']",
    "keywords": ".//DescriptorName | .//Keyword",
    "types": ".//PublicationType",
    "registry": ".//AccessionNumber",
}
_EXPORTS = {"records/record | record": _ENDNOTE, "PubmedArticle | PubmedBookArticle": _PUBMED}


def read_xml(text: str, name: str) -> Contents:
    # The text is decoded already, so the encoding that it declares no longer holds.
    data = (text.partition("?>")[2] if text.lstrip().startswith("<?xml ") else text).encode()
    try:
        root = jats.read_xml(data)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name} is not well-formed XML ({error.msg}). Export it again.") from None
    if root.xpath("boolean(" + "/".join("*" * limits.NESTING) + ")"):
        raise InputError(f"{name} is nested more than {limits.NESTING} deep. Export it again as RIS or JATS.")
    for path, fields in _EXPORTS.items():
        if records := _select(root, path):
            contents = Contents()
            for number, record in enumerate(records, start=1):
                values = {key: [*map(_text, _select(record, at))] for key, at in fields.items()}
                contents.add(values, f"{name}, record {number}")
            return contents
    return Contents([paper.model_copy(update={"source": "library"}) for paper in jats.parse(data, name)])


def _select(element: jats.Element, path: str) -> list[jats.Element]:
    return list(element.xpath(path))


def _text(element: jats.Element) -> str:
    if element.tag == "Author":
        family, given = element.findtext("LastName"), element.findtext("ForeName", "")
        return f"{family}, {given}" if family else f"{{{jats.text_of(element.find('CollectiveName'))}}}"
    label = element.get("Label")
    return f"{label}: {jats.text_of(element)}" if label else jats.text_of(element)
