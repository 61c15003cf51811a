"""A paper or a gene, as each service would send it."""

from xml.sax.saxutils import escape

from deepcritical.models import digest

ASPECTS = {"P": "biological_process", "F": "molecular_function", "C": "cellular_component"}
UPDATES = {"retracted": "retraction", "withdrawn": "withdrawal", "concern": "expression_of_concern"}


def tag(name, text, attributes=""):
    return f"<{name} {attributes}>{escape(str(text))}</{name}>" if text else ""


def tags(name, texts):
    return "".join(tag(name, text) for text in texts)


def names(paper):
    return [(family, given) for family, _, given in (author.partition(", ") for author in paper.authors)]


def linked(paper, kind):
    return [link.partition(":")[2] for link in paper.linked_ids if link.startswith(f"{kind}:")]


def pubmed(paper):
    flag = {"concern": "ExpressionOfConcernIn"}.get(paper.integrity.status, "RetractionIn")
    links = [(flag, "A fictional notice.", "")] if paper.integrity.status in UPDATES else []
    links += [("UpdateOf", f"doi: {doi}", "") for doi in linked(paper, "doi")]
    links += [("UpdateOf", "", pmid) for pmid in linked(paper, "pmid")]
    comments = "".join(
        f'<CommentsCorrections RefType="{kind}">'
        f"{tag('RefSource', text)}{tag('PMID', pmid)}</CommentsCorrections>"
        for kind, text, pmid in links
    )
    authors = "".join(f"<Author>{tag('LastName', f)}{tag('ForeName', g)}</Author>" for f, g in names(paper))
    return f"""<PubmedArticle><MedlineCitation>{tag("PMID", paper.pmid)}<Article>
        <Journal>{tag("Title", paper.journal)}<JournalIssue>{tag("Volume", paper.volume)}
        {tag("Issue", paper.issue)}<PubDate>{tag("Year", paper.year)}</PubDate></JournalIssue></Journal>
        {tag("ArticleTitle", paper.title)}<Pagination>{tag("MedlinePgn", paper.pages)}</Pagination>
        <Abstract>{tags("AbstractText", paper.abstract.splitlines())}</Abstract>
        <AuthorList>{authors}</AuthorList>
        <DataBankList><DataBank>{tags("AccessionNumber", paper.registry_ids)}</DataBank></DataBankList>
        <PublicationTypeList>{tags("PublicationType", paper.publication_types)}</PublicationTypeList>
        </Article><CommentsCorrectionsList>{comments}</CommentsCorrectionsList>
        <KeywordList>{tags("Keyword", paper.keywords)}</KeywordList></MedlineCitation>
        <PubmedData><ArticleIdList>{tag("ArticleId", paper.doi, 'IdType="doi"')}
        {tag("ArticleId", paper.pmcid, 'IdType="pmc"')}</ArticleIdList></PubmedData></PubmedArticle>"""


def article(paper):
    body = "".join(_block(block) for block in paper.body.split("\n\n"))
    return f"""<article><front><article-meta>{tag("article-id", paper.pmid, 'pub-id-type="pmid"')}
        <permissions><license>Creative Commons</license></permissions></article-meta></front>
        <body>{body}</body></article>"""


def _block(block):
    if block.startswith("|"):
        rows = [line.strip("|").split("|") for line in block.splitlines() if line.strip("|-: ")]
        cells = "".join(f"<tr>{tags('td', [cell or ' ' for cell in row])}</tr>" for row in rows)
        return f"<table-wrap><table>{cells}</table></table-wrap>"
    return tag("title", block.lstrip("# ")) if block.startswith("#") else tag("p", block)


def arxiv(papers, total):
    entries = "".join(
        f"""<entry><id>http://arxiv.org/abs/{paper.arxiv_id}v1</id>{tag("title", paper.title)}
        {tag("summary", paper.abstract)}{tag("published", paper.year)}{tags("doi", linked(paper, "doi"))}
        {tag("comment", paper.integrity.struck and "This paper has been withdrawn.")}
        {"".join(f"<author>{tag('name', f'{g} {f}')}</author>" for f, g in names(paper))}</entry>"""
        for paper in papers
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><totalResults>{total}</totalResults>{entries}</feed>'


def europepmc(paper):
    return {
        "source": "PPR" if paper.preprint else "MED",
        "id": paper.pmid or digest(paper.id),
        "pmid": paper.pmid,
        "pmcid": paper.pmcid,
        "doi": paper.doi,
        "title": paper.title,
        "abstractText": paper.abstract,
        "pubYear": str(paper.year),
        "authorList": {"author": [{"lastName": f, "firstName": g} for f, g in names(paper)]},
        "journalInfo": {"journal": {"title": paper.journal}},
        "pubTypeList": {"pubType": paper.publication_types},
    }


def biorxiv(paper):
    return {
        "doi": paper.doi,
        "title": paper.title,
        "version": "1",
        "date": f"{paper.year}-01-01",
        "type": "withdrawn" if paper.integrity.struck else "new results",
        "published": next(iter(linked(paper, "doi")), "NA"),
    }


def trial(paper):
    return {
        "protocolSection": {
            "identificationModule": {"nctId": paper.registry_ids[0], "briefTitle": paper.title},
            "descriptionModule": {"briefSummary": paper.abstract},
            "statusModule": {"startDateStruct": {"date": str(paper.year)}},
        }
    }


def openalex(paper):
    index = {}
    for position, word in enumerate(paper.abstract.split()):
        index.setdefault(word, []).append(position)
    return {
        "id": f"https://openalex.org/W{int(digest(paper.id), 16)}",
        "doi": f"https://doi.org/{paper.doi}" if paper.doi else None,
        "ids": {"pmid": paper.pmid},
        "display_name": paper.title,
        "type": "preprint" if paper.preprint else "article",
        "publication_year": paper.year,
        "is_retracted": paper.integrity.status == "retracted",
        "authorships": [{"author": {"display_name": f"{g} {f}"}} for f, g in names(paper)],
        "abstract_inverted_index": index or None,
    }


def crossref(paper):
    update = UPDATES.get(paper.integrity.status)
    notices = [{"type": update, "DOI": "10.5555/notice"}] if update else []
    return {"DOI": paper.doi, "title": [paper.title], "updated-by": notices}


def uniprot(gene):
    return {
        "primaryAccession": gene.gene_id,
        "genes": [{"geneName": {"value": gene.symbol}}],
        "proteinDescription": {"recommendedName": {"fullName": {"value": gene.protein}}},
        "comments": [{"commentType": "FUNCTION", "texts": [{"value": gene.function}]}],
    }


def quickgo(annotation):
    return {
        "geneProductId": f"UniProtKB:{annotation.gene_id}",
        "goId": annotation.go_id,
        "goName": annotation.go_term,
        "goEvidence": annotation.evidence_code,
        "goAspect": ASPECTS[annotation.aspect],
        "qualifier": annotation.qualifier or "NOT|enables" * annotation.negated,
    }
