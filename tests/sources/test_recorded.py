"""Replies recorded from the real services, sent from loopback through the real client."""

import csv
import json
import re
from fnmatch import fnmatch

import pytest

from deepcritical import sources
from deepcritical.errors import SourceError
from deepcritical.models import Paper, SearchQuery
from deepcritical.sources import biorxiv, crossref, gtex, openalex, pubmed, quickgo, uniprot

WAKEFIELD = Paper(id="mine", pmid="9500320", doi="10.1016/s0140-6736(97)11096-0")
CLAIMED = []


def recordings(*patterns):
    """Names the recordings that a test reads, so that the last test can show that none is left out."""
    CLAIMED.extend(patterns)
    return pytest.mark.parametrize("bodies", [patterns], indirect=True, ids=[""])


@pytest.fixture(scope="module")
def statuses(shared):
    with (shared / "responses" / "INDEX.tsv").open(encoding="utf-8") as index:
        rows = list(csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE))
    return {
        row["file"]: int(row["http_status"][:3]) if row["http_status"][0].isdigit() else 200 for row in rows
    }


@pytest.fixture
def bodies(request, shared, statuses):
    """Each recording's body and status, by its file's name without the suffix."""
    names = [name for name in statuses if any(fnmatch(name, pattern) for pattern in request.param)]
    assert names
    paths = {shared / "responses" / name: statuses[name] for name in names}
    return {path.stem: (path.read_bytes(), status) for path, status in paths.items()}


async def search(replay, source, *replies, limit=100):
    replay.on("", *replies)
    return await replay.run(sources.search, source, SearchQuery(text="anything", limit=limit))


async def fetch(replay, reply):
    replay.on("pubmed", reply)
    pmids = re.findall(r"<(?:MedlineCitation|BookDocument)[^>]*>\s*<PMID[^>]*>(\d+)", reply[0].decode())
    papers = await replay.run(pubmed.fetch, pmids)
    assert [paper.pmid for paper in papers] == pmids
    return papers


@recordings("pubmed/esearch*", "pubmed/efetch_ml_nlp_50.xml")
async def test_pubmed_searches(replay, bodies):
    records = bodies.pop("efetch_ml_nlp_50")
    found = {name: await search(replay, "pubmed", reply, records) for name, reply in bodies.items()}
    for name, (body, _) in bodies.items():
        assert found[name].record.matched == int(re.search(rb"(?i)count\W+(\d+)", body)[1])
    assert found["esearch_empty_db_protein"].record.status == "ok"
    assert "p.E1317Q" in found["esearch_term_silently_dropped"].record.warnings[0]
    assert found["esearch_3_hits"].record.status == "failed", "records that were not asked for are no answer"
    papers = found["esearch_ml_nlp_50"].papers
    assert (len(papers), sum(bool(paper.abstract) for paper in papers)) == (50, 49)


@recordings("pubmed/efetch_[!e]*", "pubmed/efetch_erratum*", "pubmed/EXCERPT*")
async def test_pubmed_records(replay, bodies):
    files = {name: await fetch(replay, reply) for name, reply in bodies.items()}
    papers = {paper.pmid: paper for listed in files.values() for paper in listed}
    assert all(paper.title and paper.year for paper in papers.values())
    assert not any(re.search(r"</?(i|sub|sup|mml)\b", paper.text) for paper in papers.values())
    assert files["efetch_unknown_ids_empty_set"] == []
    assert len(papers["26430984"].authors) == 474
    assert papers["20301577"].authors[0].startswith("Napolitano"), "a book's editors are not its authors"
    assert len(papers["38534005"].abstract.splitlines()) == 7
    assert "h^-1" in papers["30108519"].abstract
    assert papers["151222"].year == 1978
    assert "pmid:35794888" in papers["36156117"].linked_ids
    assert "doi:10.1101/2023.05.24.542083" in papers["38289659"].linked_ids
    assert {pmid for pmid, paper in papers.items() if paper.integrity.struck} >= {"9500320", "21976771"}
    assert papers["35649368"].integrity.status == "unchecked", "an erratum is no retraction"
    assert sources.is_notice(papers["38962805"])
    kinds = [
        (one.integrity.struck, sources.is_notice(one)) for one in files["EXCERPT_retractions_and_notices"]
    ]
    assert sorted(kinds) == [(False, True)] * 2 + [(True, False)] * 3


@recordings("pubmed/efetch_update_of_preprints*")
async def test_a_cited_papers_doi_is_never_taken(replay, bodies):
    [(body, status)] = bodies.values()
    body = re.sub(rb"<(ArticleId|ELocationID)[^>]*>10\.7554/eLife\.88808</\1>", b"", body)
    assert b'IdType="doi"' in body
    assert (await fetch(replay, (body, status)))[0].doi == ""


@recordings("pubmed/error*", "pubmed/efetch_error*")
async def test_pubmed_errors(replay, bodies):
    listed = {"esearchresult": {"count": "1", "idlist": ["1"]}}
    errors = {
        name: (await search(replay, "pubmed", listed, one)).record.error for name, one in bodies.items()
    }
    assert "HTTP 414" in errors["error_414_uri_too_long"]
    assert "limiting requests" in errors["error_rate_limit"]
    assert "reported an error" in errors["efetch_error_in_http_200"]


@recordings("pmc/*", "europepmc/fulltext*", "europepmc/error_not_open_access.xml")
async def test_full_texts(replay, bodies):
    replay.on("pubmed", "<pmc-articleset/>")
    replay.on("europepmc", bodies.pop("error_not_open_access"))
    closed = await replay.run(sources.fetch_full_text, [Paper(id="mine", pmcid="PMC1")])
    assert (closed.papers[0].body, closed.warnings) == ("", [])
    for name, reply in bodies.items():
        replay.on("pubmed", reply if name.startswith("efetch") else "<pmc-articleset/>")
        replay.on("europepmc", reply)
        asked = Paper(id="mine", pmcid=(re.findall(r"PMC\d+", name) or ["PMC8435807"])[0])
        [paper] = (await replay.run(sources.fetch_full_text, [asked])).papers
        assert paper.body
        assert paper.body.count("| --- |\n") == len(re.findall(rb"<table[ >]", reply[0]))
        assert paper.open_access == ("manuscript" not in name) == (not paper.note)


@recordings("arxiv/*")
async def test_arxiv(replay, bodies):
    refusal = bodies.pop("error_400_bad_id")
    for reply in (refusal, refusal[0]):
        result = await search(replay, "arxiv", reply)
        assert (result.papers, "abc" in result.record.error) == ([], True)
    found = {}
    for name, reply in bodies.items():
        entries = reply[0].count(b"<entry>")
        result = await search(replay, "arxiv", reply, limit=entries or 1)
        assert (result.record.status, len(result.papers)) == ("ok", entries)
        found[name] = result.papers
    assert found["title_is_zero"][0].title == "0"
    assert found["old_style_id_versioned"][0].arxiv_id == "quant-ph/0201082"
    first = found["search_100"][0]
    assert (first.doi, first.linked_ids) == (
        "10.48550/arxiv.2202.12139",
        ["doi:10.1109/icstw55395.2022.00035"],
    )
    assert (
        len((await search(replay, "arxiv", bodies["search_page1"], bodies["search_page2"], limit=20)).papers)
        == 20
    )
    replay.on("", bodies["two_ids_one_missing"])
    asked = [Paper(id=number, arxiv_id=number) for number in ("0808.05394", "1707.08567")]
    checked = (await replay.run(sources.check_retractions, asked)).papers
    assert [paper.integrity.status for paper in checked] == ["unchecked", "clear"]


@recordings("biorxiv/*")
async def test_biorxiv(replay, bodies):
    async def look_up(details, pubs="pubs_not_found", holding=""):
        rows = [row for row in json.loads(bodies[details][0])["collection"] if holding in row["abstract"]]
        replay.on("biorxiv/details", bodies[details])
        replay.on("biorxiv/pubs", bodies[pubs])
        return await replay.run(
            biorxiv.look_up, Paper(id="mine", doi=rows[0]["doi"] if rows else "10.1101/000001")
        )

    assert await look_up("details_not_found") is None
    assert (await look_up("details_unpublished_unicode")).linked_ids == []
    assert (await look_up("details_published")).linked_ids == ["doi:10.1091/mbc.e25-09-0454"]
    assert "Molecular Biology" in (await look_up("details_published", "pubs_found")).note
    withdrawn = await look_up("details_withdrawn_two_versions")
    assert (withdrawn.integrity.status, "version 2" in withdrawn.note) == ("withdrawn", True)
    for listing in ("details_interval_biorxiv", "details_interval_medrxiv"):
        assert not re.search(r"\{\S+\}|[OC]_LI", (await look_up(listing, holding="{")).abstract)
    replay.on("biorxiv/details", b"")
    with pytest.raises(SourceError, match="empty reply"):
        await replay.run(biorxiv.look_up, withdrawn)


@recordings("europepmc/search*", "europepmc/error_in_http_200.json")
async def test_europe_pmc(replay, bodies):
    assert (
        "reported an error"
        in (await search(replay, "europepmc", bodies.pop("error_in_http_200"))).record.error
    )
    found = {name: await search(replay, "europepmc", reply) for name, reply in bodies.items()}
    for name, result in found.items():
        sent = len(json.loads(bodies[name][0])["resultList"]["result"])
        notices = sum(int(warning.split()[-1][:-1]) for warning in result.record.warnings)
        assert (result.record.status, len(result.papers) + notices) == ("ok", sent)
    preprint, paper = found["search_core_markup_same_doi_twice"].papers
    assert (preprint.doi, preprint.preprint, paper.preprint) == (paper.doi, True, False)
    assert "< 0.001" in paper.abstract
    assert not re.search(r"</?(i|h4|sup)>|&lt;", preprint.text + paper.text)
    assert found["search_core_retracted_9500320"].papers[0].integrity.struck
    assert found["search_lite_by_pmid"].papers[0].label == "Lee 2010"
    preprints = (await search(replay, "biorxiv", bodies["search_core_preprints"])).papers
    assert [len(paper.linked_ids) for paper in preprints].count(1) == 2
    pages = bodies["search_lite_cursor_page1"], bodies["search_lite_cursor_page2"]
    assert len((await search(replay, "europepmc", *pages, limit=200)).papers) > 190


@recordings("clinicaltrials/*")
async def test_clinicaltrials(replay, bodies):
    found = {}
    for name, (body, _) in bodies.items():
        page = b'{"studies": [%s]}' % body if name.startswith("study") else body
        found[name] = (await search(replay, "clinicaltrials", page)).papers
        assert len(found[name]) == body.count(b'"protocolSection"')
    for name, [paper] in ((name, papers) for name, papers in found.items() if name.startswith("study")):
        assert (
            bool(paper.body) == name.startswith("study_results") == (paper.publication_types != ["Protocol"])
        )
        assert "\\" not in paper.text
    [paper] = found["study_results_with_analyses_NCT02210780"]
    assert (paper.body.count("; comparing"), "p <0.0001" in paper.body) == (7, True)
    harm = paper.rows[-1]
    assert (harm.comparator, harm.numbers["events_treatment"].value) == ("Placebo qw", 3)
    pages = bodies["search_page1"], {"studies": []}, bodies["search_page2"]
    result = await search(replay, "clinicaltrials", *pages, limit=10)
    assert len(result.papers) == 10 < result.record.matched


@recordings("openalex/*")
async def test_openalex(replay, bodies):
    replay.on("", bodies.pop("work_404"))
    assert await replay.run(openalex.look_up, WAKEFIELD) is None
    for name, count in (("search_50", 50), ("search_title_filter", 2)):
        assert len((await search(replay, "openalex", bodies.pop(name), limit=50)).papers) == count
    for name, reply in bodies.items():
        replay.on("", reply)
        work = json.loads(reply[0])
        paper = await replay.run(openalex.look_up, Paper(id="mine", doi=work["doi"].split("/", 3)[3]))
        words = sum(map(len, (work.get("abstract_inverted_index") or {}).values()))
        assert len(paper.abstract.split()) == words
        assert (paper.integrity.struck, paper.preprint) == ("retracted" in name, "preprint" in name)


@recordings("crossref/*")
async def test_crossref(replay, bodies):
    async def look_up(name, doi=None):
        replay.on("", bodies[name])
        doi = doi or json.loads(bodies[name][0])["message"]["DOI"]
        return await replay.run(crossref.look_up, Paper(id="mine", doi=doi))

    flag = (await look_up("work_retracted_9500320")).integrity
    assert (flag.status, "2010-02-06" in flag.notice) == ("retracted", True)
    for name in ("work_corrected", "work_updates_itself"):
        paper = await look_up(name)
        assert (paper.integrity.status, sources.is_notice(paper)) == ("unchecked", False)
    assert (await look_up("work_preprint")).linked_ids == ["doi:10.1016/j.xgen.2025.100814"]
    for name in ("work_404_arxiv_doi", "error_404_bad_cursor", "work_corrected"):
        assert await look_up(name, "10.5555/other") is None
    failures = {
        "error_400_validation": "400: ",
        "error_504": r"504\.$",
        "search_wrong_top_hit": "not be read",
    }
    for name, message in failures.items():
        with pytest.raises(SourceError, match=message):
            await look_up(name, "10.5555/other")
    replay.on("", bodies["search_empty"])
    assert await replay.run(crossref.count_works) == 0


@recordings("quickgo/*", "uniprot/search_BRAF.json", "gtex/reference_gene_unknown.json")
async def test_a_dossier(replay, bodies):
    replay.on("uniprot", bodies["search_BRAF"])
    replay.on("quickgo/annotation", bodies["annotation_search_BRAF"])
    replay.on("quickgo/ontology", bodies["terms"])
    replay.on("gtex", bodies["reference_gene_unknown"])
    dataset = await replay.run(sources.gene_dossier, "BRAF1")
    assert (dataset.gene_id, dataset.symbol, dataset.expression_data) == ("P15056", "BRAF", {})
    assert [one.go_id for one in dataset.annotations if one.negated] == ["GO:0031267"]
    assert not any(one.go_term.startswith("GO:") for one in dataset.annotations)
    assert "Only 20 of QuickGO's 279" in " ".join(dataset.fusion_metadata["explanation"])
    assert len((await replay.run(quickgo.annotations, "P15056"))[0]) == 20


@recordings("uniprot/entry*", "uniprot/*.tsv", "uniprot/DOCS*")
async def test_uniprot(replay, bodies):
    replay.on("", b'{"results": [%s]}' % bodies.pop("entry_P15056")[0])
    assert (await replay.run(uniprot.resolve, "braf")).accession == "P15056"
    # A listing of every species, which was not asked for, must not pass for an answer.
    for name, reply in bodies.items():
        replay.on("", reply)
        with pytest.raises(SourceError, match="invalidQueryField" if "error" in name else "not be read"):
            await replay.run(uniprot.resolve, "FUBP3")


@recordings("gtex/*CFTR*", "gtex/error*", "gtex/gene_search*")
async def test_gtex(replay, bodies):
    replay.on("", bodies["reference_gene_CFTR"], bodies["median_expression_CFTR_v8"])
    tissues = (await replay.run(gtex.expression, "CFTR"))["tissues"]
    assert (len(tissues), next(iter(tissues)), min(tissues.values())) == (54, "Pancreas", 0)
    assert replay.requests[1].params == {"gencodeId": "ENSG00000001626.14", "datasetId": "gtex_v8"}
    replay.on("", bodies["gene_search_page_of_1"])
    assert await replay.run(gtex.expression, "CRP") == {}, "a pseudogene is not the gene"
    for status in (400, 422):
        replay.on("", bodies[f"error_{status}"])
        with pytest.raises(SourceError, match=rf"HTTP {status}: \w"):
            await replay.run(gtex.expression, "CRP")


def test_every_recording_is_read_by_a_test(statuses):
    assert [name for name in statuses if not any(fnmatch(name, pattern) for pattern in CLAIMED)] == []
