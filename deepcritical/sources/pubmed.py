"""PubMed and PubMed Central, through NCBI's E-utilities."""

import re
from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial

from deepcritical import jats
from deepcritical.jats import Element, read_xml, text_of
from deepcritical.models import Design, Integrity, Paper, SearchQuery
from deepcritical.models.papers import IntegrityStatus
from deepcritical.settings import Settings
from deepcritical.sources import queries, records
from deepcritical.sources.client import Client, Service, Transient, read_json
from deepcritical.sources.records import Page

NAME = "PubMed"

_BATCH = 200
# Indexing lags by months, so each design is found by its words too.
_DESIGNS: dict[Design, str] = {
    "randomised": '"randomized controlled trial"[pt] OR random*[tiab]',
    "quasi-randomised": '"controlled clinical trial"[pt] OR quasi[tiab]',
    "non-randomised": '"clinical trial"[pt] OR nonrandomized[tiab] OR "non-randomised"[tiab]',
    "cohort": '"cohort studies"[mh] OR cohort[tiab]',
    "case-control": '"case-control studies"[mh] OR "case-control"[tiab]',
    "cross-sectional": '"cross-sectional studies"[mh] OR "cross-sectional"[tiab]',
    "case-series": '"case reports"[pt] OR "case series"[tiab]',
    "review": 'review[pt] OR "systematic review"[pt] OR "meta-analysis"[pt]',
    "protocol": '"clinical trial protocol"[pt] OR protocol[ti]',
}
# NLM renames publication types, but keeps their identifiers.
_TYPES = {
    "D016440": records.RETRACTION_NOTICE,
    "D016425": records.ERRATUM,
    "D016441": "Retracted Publication",
}
_FLAGS: dict[str, tuple[IntegrityStatus, str]] = {
    "RetractionIn": ("retracted", "Retraction"),
    "RetractedandRepublishedIn": ("retracted", "Retracted and republished"),
    "PartialRetractionIn": ("concern", "Partial retraction"),
    "ExpressionOfConcernIn": ("concern", "Expression of concern"),
}
_SAME_STUDY = re.compile(r"Update(Of|In)|\w*[Rr]epublished(In|From)")


def service(settings: Settings) -> Service:
    key = settings.ncbi_api_key.get_secret_value().strip() if settings.ncbi_api_key else ""
    email = {"email": settings.contact_email.strip()} if settings.contact_email else {}
    return Service(
        NAME,
        settings.pubmed_url,
        interval=0.11 if key else 0.36,
        identity={"tool": "deepcritical", **email},
        key=key,
        key_field="api_key",
        form_paths={path: path for path in ("esearch.fcgi", "efetch.fcgi", "elink.fcgi")},
        advice={400: "Check NCBI_API_KEY."} if key else {429: "A free NCBI_API_KEY raises the limit."},
    )


def write(query: SearchQuery, settings: Settings) -> queries.Written:
    # Quotes and field tags would switch off the expansion to MeSH headings.
    term = queries.boolean(query, lambda words: f"({words})" if " " in words else words)
    designs, warnings = queries.design_filter(
        settings, {design: f"({clause})" for design, clause in _DESIGNS.items()}, NAME
    )
    if designs:
        term += f" AND {designs}"
    if span := queries.years(settings):
        term += f" AND {span[0]}:{span[1]}[dp]"
    if settings.humans_only:
        # Asking for humans[mh] would lose every paper that is not indexed yet.
        term += " NOT (animals[mh] NOT humans[mh])"
    return queries.Written({"term": term}, warnings)


async def pages(client: Client, written: queries.Written, limit: int) -> AsyncIterator[Page]:
    pmids, found = await _search(client, written.params["term"], limit)
    yield found
    for start in range(0, len(pmids), _BATCH):
        wanted = pmids[start : start + _BATCH]
        page = await _fetch(client, wanted, partial(_read_listed, wanted), today=False)
        if missing := len(wanted) - len(page.papers):
            page.warnings.append(f"Records that PubMed listed but did not send: {missing}.")
        yield page


async def fetch(client: Client, pmids: Sequence[str], today: bool = False) -> list[Paper]:
    """Unknown PMIDs are left out."""
    papers: list[Paper] = []
    for start in range(0, len(pmids), _BATCH):
        batch = pmids[start : start + _BATCH]
        papers += (await _fetch(client, batch, partial(_read_records, batch), today)).papers
    return papers


async def look_up(client: Client, papers: Sequence[Paper]) -> dict[str, Paper]:
    """Today's record of each paper that PubMed has, by the paper's id."""
    pmids = [paper.pmid for paper in papers if paper.pmid.isdecimal()]
    if dois := [paper.doi for paper in papers if paper.doi and not paper.pmid and '"' not in paper.doi]:
        pmids += (await _search(client, " OR ".join(f'"{doi}"[doi]' for doi in dois), 2 * len(dois)))[0]
    found = await fetch(client, list(dict.fromkeys(pmids)), today=True)
    known = {key: record for record in found for key in (record.pmid, record.doi) if key}
    return {paper.id: known[key] for paper in papers if (key := paper.pmid or paper.doi) in known}


async def neighbours(client: Client, pmids: Sequence[str], most: int) -> list[Paper]:
    """Up to `most` papers that these cite, and as many that cite them."""
    linked: list[str] = []
    for name in ("pubmed_pubmed_refs", "pubmed_pubmed_citedin"):
        params = {"dbfrom": "pubmed", "db": "pubmed", "retmode": "json", "linkname": name}
        params["id"] = ",".join(pmids)
        linked += (await client.get(service(client.settings), "elink.fcgi", params, _read_links))[:most]
    return await fetch(client, list(dict.fromkeys(linked)))


async def full_text(client: Client, pmcid: str) -> list[Paper]:
    """A restricted article arrives without a body."""
    params = {"db": "pmc", "retmode": "xml", "id": pmcid.removeprefix("PMC")}
    return await client.get(service(client.settings), "efetch.fcgi", params, _read_full_text)


async def _fetch(client: Client, pmids: Sequence[str], read: Callable[[bytes], Page], today: bool) -> Page:
    params = {"db": "pubmed", "retmode": "xml", "id": ",".join(pmids)}
    return await client.get(service(client.settings), "efetch.fcgi", params, read, today=today)


async def _search(client: Client, term: str, limit: int) -> tuple[list[str], Page]:
    params = {"db": "pubmed", "term": term, "retmode": "json", "retmax": str(limit), "sort": "relevance"}
    pmids, page = await client.get(service(client.settings), "esearch.fcgi", params, _read_search)
    return pmids[:limit], page


def _read_search(body: bytes) -> tuple[list[str], Page]:
    # XML is the default, and what comes back when `retmode` is lost on the way.
    if body.lstrip().startswith(b"<"):
        root = _checked(read_xml(body))
        count, pmids = root.findtext("Count", ""), [text_of(pmid) for pmid in root.iterfind("IdList/Id")]
        dropped = [text_of(phrase) for phrase in root.iter("PhraseNotFound", "QuotedPhraseNotFound")]
    else:
        reply = read_json(body)
        _raise_for(reply.get("error") or reply["esearchresult"].get("ERROR"))
        found = reply["esearchresult"]
        count, pmids = found["count"], [str(int(pmid)) for pmid in found["idlist"]]
        dropped = found.get("errorlist", {}).get("phrasesnotfound", [])
        dropped += found.get("warninglist", {}).get("quotedphrasesnotfound", [])
    page = Page(matched=int(count))
    if page.matched and not pmids:
        raise ValueError("hits without their PMIDs")
    if dropped:
        page.warnings.append(f"PubMed did not find {', '.join(dropped)}, and searched for the rest alone.")
    return pmids, page


def _read_links(body: bytes) -> list[str]:
    reply = read_json(body)
    _raise_for(reply.get("error") or reply.get("ERROR"))
    lists = [links for linkset in reply["linksets"] for links in linkset.get("linksetdbs", [])]
    return [str(int(pmid)) for links in lists for pmid in links.get("links", [])]


def _read_full_text(body: bytes) -> list[Paper]:
    _checked(read_xml(body))
    return jats.parse(body, "pubmed")


def _read_listed(pmids: Sequence[str], body: bytes) -> Page:
    page = _read_records(pmids, body)
    if not page.papers:
        raise Transient(f"PubMed listed {len(pmids)} records and then sent none of them.")
    return page


def _read_records(pmids: Sequence[str], body: bytes) -> Page:
    """The records that were asked for and no others, in that order."""
    root = _checked(read_xml(body))
    if root.tag != "PubmedArticleSet":
        raise ValueError("not a set of articles")
    page = Page.of(root.iterchildren("PubmedArticle", "PubmedBookArticle"), _paper)
    sent = {paper.pmid: paper for paper in page.papers}
    page.papers = [sent[pmid] for pmid in pmids if pmid in sent]
    return page


def _checked(root: Element) -> Element:
    _raise_for(root.findtext("ERROR"))
    return root


def _raise_for(error: str | None) -> None:
    """Outages arrive as HTTP 200."""
    if error:
        raise Transient(f"PubMed reported an error: {' '.join(error.split())[:200].rstrip('.')}.")


def _paper(record: Element) -> Paper:
    # Paths are exact: a search of descendants finds the identifiers of cited papers too.
    def first(*paths: str) -> str:
        return next(filter(None, (text_of(record.find(path)) for path in paths)), "")

    def each(*paths: str) -> list[str]:
        return [text_of(element) for path in paths for element in record.iterfind(path)]

    at = "BookDocument" if record.tag == "PubmedBookArticle" else "MedlineCitation/Article"
    pmid = str(int(first("MedlineCitation/PMID", "BookDocument/PMID")))
    title = first(f"{at}/ArticleTitle", f"{at}/VernacularTitle", f"{at}/Book/BookTitle")
    issue = f"{at}/Journal/JournalIssue"
    types = [_TYPES.get(kind.get("UI", ""), text_of(kind)) for kind in record.iter("PublicationType")]
    links = record.findall("MedlineCitation/CommentsCorrectionsList/CommentsCorrections")
    doi = first("*/ArticleIdList/ArticleId[@IdType='doi']", f"{at}/ELocationID[@EIdType='doi']")
    paper = Paper(
        id=f"pmid:{pmid}",
        source="pubmed",
        title=re.sub(r"^\[(.*)\]\.?$", r"\1", title),
        authors=_authors(record, at),
        year=records.year_in(
            first(f"{issue}/PubDate/Year", f"{issue}/PubDate/MedlineDate")
            or first(f"{at}/ContributionDate/Year", f"{at}/Book/PubDate/Year")
        ),
        journal=first(f"{at}/Journal/Title", f"{at}/Book/BookTitle"),
        volume=first(f"{issue}/Volume"),
        issue=first(f"{issue}/Issue"),
        pages=first(f"{at}/Pagination/MedlinePgn"),
        doi=records.bare_doi(doi),
        pmid=pmid,
        pmcid=first("PubmedData/ArticleIdList/ArticleId[@IdType='pmc']"),
        url=f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
        abstract=_abstract(record, at),
        keywords=each("*/MeshHeadingList/MeshHeading/DescriptorName", "*/KeywordList/Keyword"),
        publication_types=types,
        preprint="Preprint" in types,
        linked_ids=_same_study(links),
        integrity=_integrity(links, types, title),
    )
    return records.with_registry_ids(paper, each(f"{at}/DataBankList/DataBank//AccessionNumber"))


def _authors(record: Element, at: str) -> list[str]:
    lists = record.findall(f"{at}/AuthorList") or record.findall(f"{at}/Book/AuthorList")
    names = []
    for author in (author for authors in lists for author in authors if author.get("ValidYN") != "N"):
        given = text_of(author.find("ForeName")) or text_of(author.find("Initials"))
        person = ", ".join(filter(None, (text_of(author.find("LastName")), given)))
        names.append(person or text_of(author.find("CollectiveName")))
    return [name for name in names if name]


def _abstract(record: Element, at: str) -> str:
    sections = record.findall(f"{at}/Abstract/AbstractText") or record.findall(
        "MedlineCitation/OtherAbstract[@Language='eng']/AbstractText"
    )
    labelled = [(section.get("Label"), text) for section in sections if (text := text_of(section))]
    return "\n".join(
        text if label in (None, "UNLABELLED") else f"{label}: {text}" for label, text in labelled
    )


def _same_study(links: list[Element]) -> list[str]:
    ids = []
    for link in links:
        if _SAME_STUDY.fullmatch(link.get("RefType", "")):
            pmid, doi = text_of(link.find("PMID")), records.bare_doi(link.findtext("RefSource"))
            ids += [f"{kind}:{value}" for kind, value in (("pmid", pmid), ("doi", doi)) if value]
    return list(dict.fromkeys(ids))


def _integrity(links: list[Element], types: list[str], title: str) -> Integrity:
    flags = [
        records.flagged(status, NAME, f"{words}: {text_of(link.find('RefSource'))}")
        for kind, (status, words) in _FLAGS.items()
        for link in links
        if link.get("RefType") == kind
    ]
    if "Retracted Publication" in types:
        flags.append(records.flagged("retracted", NAME, "PubMed lists it as retracted."))
    return records.gravest([*flags, records.flag_in_title(title, NAME)])
