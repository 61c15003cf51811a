"""Make a paper from a record's fields, whatever the exporting program calls them."""

import html
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from deepcritical.library.formats.names import split_authors
from deepcritical.library.identifiers import find_doi, find_pmid, find_registry_ids
from deepcritical.models import Integrity, Paper, digest

Fields = Mapping[str, list[str]]

# For each of our fields, the names that it goes by, in order of preference.
_NAMES = {
    "id": "id docid paperid recordid articleid key citationkey citekey uid eid corpusid",
    "title": "title articletitle documenttitle primarytitle itemtitle papertitle displayname studytitle "
    "brieftitle ti titel titre",
    "abstract": "abstract abstractnote abstracttext ab summary briefsummary notesabstract description",
    "body": "body fulltext text content contents",
    "authors": "authorfullnames af authors author authornames authorshipsauthordisplayname authorstring "
    "authorlist creators creator au firstauthor",
    "year": "year publicationyear pubyear publishedyear py issued date publicationdate pubdate published "
    "dateofpublication coverdate publishtime",
    "journal": "journal journaltitle sourcetitle publicationtitle containertitle journalbook journalname "
    "primarylocationsourcedisplayname secondarytitle booktitle venue publication so",
    "volume": "volume vl journalvolume",
    "issue": "issue number is journalissue",
    "pages": "pages page pagination",
    "first_page": "startpage pagestart firstpage bp artno articlenumber",
    "last_page": "endpage pageend lastpage ep",
    "doi": "doi di doilink itemdoi digitalobjectidentifier",
    "pmid": "pmid pubmedid idspmid medlinepmid pm",
    "pmcid": "pmcid pmc",
    "arxiv_id": "arxivid arxiv eprint",
    "url": "url link articleurl studyurl pdflink openurllink",
    "keywords": "keywords authorkeywords keyword manualtags meshterms tags de",
    "types": "publicationtypes documenttype itemtype publicationtype type entrytype dt",
    "registry": "registryids clinicaltrialnumbers nctnumber nctid trialregistration",
    "source": "citation source",
    "notes": "extra note notes",
}
_MEANINGS = {
    name: (meaning, rank) for meaning, names in _NAMES.items() for rank, name in enumerate(names.split())
}
_MARKUP = re.compile(
    r"</?(?:jats:[\w-]+|i|b|em|strong|su[bp]|inf|p|br|h[1-6]|span|div|italic|bold|scp?)"
    r"(?: [\w:-]+=[^<>]*)? ?/?>"
)
_BLOCK = re.compile(r"</?(?:jats:)?(?:p|br|h\d|div|title|sec)\b")
_NO_ABSTRACT = re.compile(r"\[?no abstract( is)?( available)?\.?\]?|n/?a|nan|none|null", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)(1[5-9]|20)\d\d(?!\d)|^(19|20)\d\d(?=\d{4}$)")
# "Journal. 2022 Mar;53(2):334-347" from PubMed, and "Journal (2014) 3:3 (152-160)" from Embase.
_CITATIONS = (
    re.compile(
        r"(?P<journal>[^.]+)\. (?P<year>\d{4})[^;.]*;(?P<volume>\w+)"
        r"(\((?P<issue>[^)]+)\))?(:(?P<pages>[\w-]+))?"
    ),
    re.compile(
        r"(?P<journal>.+?) \((?P<year>\d{4})\)( (?P<volume>\w+)(:(?P<issue>[\w-]+))?)?"
        r"[^(]*(\((?P<pages>[\w-]+)\))?"
    ),
)
_PREPRINT_SERVER = re.compile(r"rxiv|research square|ssrn|^preprints", re.IGNORECASE)
_PREPRINT_DOI = re.compile(r"10\.(1101/(20\d\d\.|\d{6}$)|48550/|21203/|2139/ssrn|20944/|3123[45]/|64898/)")
_RETRACTED = re.compile(r"retracted( article)?\s*:|\[retracted\]|\(retracted\)", re.IGNORECASE)


@dataclass
class Contents:
    """What was read from a file, and a sentence about each thing that was not."""

    papers: list[Paper] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def add(self, fields: Fields, where: str) -> None:
        if paper := make_paper(fields):
            self.papers.append(paper)
        else:
            self.problems.append(f"{where} has no title, text or identifier, and was left out.")


@lru_cache(maxsize=4096)
def meaning(name: str) -> tuple[str, int] | None:
    """Which of our fields a column or key is, and how far down the preferences."""
    return _MEANINGS.get(re.sub(r"[^a-z]", "", name.lower()))


def by_meaning(record: Iterable[tuple[str, list[str]]]) -> dict[str, list[str]]:
    known = [(found, values) for name, values in record if any(values) and (found := meaning(name))]
    return {name: values for (name, _), values in sorted(known, key=lambda item: -item[0][1])}


def make_paper(fields: Fields) -> Paper | None:
    """None if there is nothing to know the record by."""
    first = {
        name: " ".join(values[0].split()) for name, values in fields.items() if values and name != "body"
    }
    text = _cited(first.get("source", "")) | {name: value for name, value in first.items() if value}
    links = [link for link in fields.get("url", []) if link]
    notes = " ".join(fields.get("notes", []))
    abstract = plain(" ".join(fields.get("abstract", [])))
    paper = Paper(
        id=text.get("id", ""),
        title=plain(text.get("title", "")),
        authors=split_authors(fields.get("authors", [])),
        year=next((int(year[0]) for date in _dates(fields, text) if (year := _YEAR.search(date))), None),
        journal=plain(text.get("journal", "")),
        volume=text.get("volume", ""),
        issue=text.get("issue", ""),
        pages=_pages(text),
        doi=_doi(fields, links, notes),
        pmid=_pmid(fields, links, notes),
        pmcid=_group(r"(PMC\d+)", text.get("pmcid", "").upper()),
        arxiv_id=_group(r"(\d{4}\.\d{4,5}|[a-z-]+/\d{7})(?:v\d+)?$", text.get("arxiv_id", "")),
        url=next((link.split()[0] for link in links if link.startswith(("http://", "https://"))), ""),
        abstract="" if _NO_ABSTRACT.fullmatch(abstract) else abstract,
        body="\n\n".join(fields.get("body", [])).strip(),
        keywords=_items(fields.get("keywords", [])),
        publication_types=_items(fields.get("types", [])),
        registry_ids=find_registry_ids(" ".join(fields.get("registry", []))),
        linked_ids=fields.get("linked", []),
    )
    if not (paper.text or paper.doi or paper.pmid or (paper.authors and paper.journal)):
        return None
    own = paper.id or paper.pmid or (paper.doi and f"doi:{paper.doi}")
    paper.id = own or digest(paper.text, *paper.authors, paper.journal, paper.pages)
    return _with_status(paper)


def plain(text: str) -> str:
    """Without the HTML that databases leave in titles and abstracts. A bare "<" is kept."""
    if "<" in text:
        text = _MARKUP.sub(lambda tag: " " if _BLOCK.match(tag[0]) else "", text)
    if "&" in text:
        text = re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text)
    return " ".join(text.split())


def _with_status(paper: Paper) -> Paper:
    types = {kind.lower() for kind in paper.publication_types}
    paper.preprint = bool(
        "preprint" in types or _PREPRINT_SERVER.search(paper.journal) or _PREPRINT_DOI.match(paper.doi)
    )
    if types & {"retracted publication", "retracted"} or _RETRACTED.match(paper.title):
        paper.integrity = Integrity(status="retracted", notice="The library's record marks it as retracted.")
    return paper


def _cited(source: str) -> dict[str, str]:
    found = next((found for pattern in _CITATIONS if (found := pattern.match(source[:400]))), None)
    return {name: value for name, value in found.groupdict().items() if value} if found else {}


def _dates(fields: Fields, text: dict[str, str]) -> list[str]:
    return [*fields.get("year", []), text.get("year", "")]


def _pages(text: dict[str, str]) -> str:
    ends = dict.fromkeys(text[name] for name in ("first_page", "last_page") if name in text)
    pages = re.sub(r" ?[-–—]+ ?", "-", text.get("pages") or "-".join(ends))
    return pages if re.search(r"\d|^[ivxlc-]+$", pages) else ""


def _doi(fields: Fields, links: list[str], notes: str) -> str:
    places = [*fields.get("doi", []), *(link for link in links if "doi.org/" in link or "=doi:" in link)]
    places += [*fields.get("source", []), _group(r"(?:^|\n)DOI: (\S+)", notes)]
    return next(filter(None, map(find_doi, places)), "")


def _pmid(fields: Fields, links: list[str], notes: str) -> str:
    places = [*fields.get("pmid", []), *(link for link in links if "ncbi.nlm.nih.gov" in link)]
    return next(filter(None, map(find_pmid, [*places, _group(r"(?:^|\n)PMID: ?(\d+)", notes)])), "")


def _group(pattern: str, text: str) -> str:
    return found[1] if (found := re.search(pattern, text)) else ""


def _items(values: list[str]) -> list[str]:
    items = (" ".join(item.split()) for value in values for item in re.split(r"[;\n|]", value))
    return list(dict.fromkeys(filter(None, items)))
