"""Paging, full text, retractions and citations, on fictional papers."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from deepcritical import sources
from deepcritical.models import Integrity, Paper, SearchQuery, now
from tests.servers import literature_replies as replies

QUERY = SearchQuery(text="zorbamycin", limit=3)
PAPER = Paper(id="mine", doi="10.5555/zorb", pmid="7", title="Zorbamycin for fever", year=2020)
ONLY_DOI = Paper(id="mine", doi="10.5555/zorb")


def numbered(*numbers, **fields):
    return [Paper(id=str(n), pmid=str(n), **({"title": f"Fictional {n}"} | fields)) for n in numbers]


def pubmed_set(*papers):
    return f"<PubmedArticleSet>{''.join(map(replies.pubmed, papers))}</PubmedArticleSet>"


def hits(*pmids):
    return {"esearchresult": {"count": str(len(pmids)), "idlist": pmids}}


def europepmc_page(papers, cursor):
    return {
        "hitCount": 9,
        "nextCursorMark": cursor,
        "resultList": {"result": list(map(replies.europepmc, papers))},
    }


def openalex_page(papers):
    return {"meta": {"count": len(papers)}, "results": list(map(replies.openalex, papers))}


async def test_pubmed_keeps_the_order_asked_and_counts_what_is_missing_or_a_notice(replay):
    notice = numbered(4, publication_types=["Retraction of Publication"])
    replay.on("pubmed/esearch", hits("2", "1", "3", "4"))
    replay.on("pubmed/efetch", pubmed_set(*numbered(1, 2, 99), *notice))
    result = await replay.run(sources.search, "pubmed", SearchQuery(text="zorbamycin"))
    assert [paper.pmid for paper in result.papers] == ["2", "1"]
    assert [warning[-2:] for warning in result.record.warnings] == ["1.", "1."]
    assert replay.requests[0].params["sort"] == "relevance"


@pytest.mark.parametrize(("title", "ids"), [("A trial", ["NCT99999999"]), ("A meta-analysis", [])])
async def test_only_a_primary_report_takes_the_registry_number_that_it_prints(replay, title, ids):
    replay.on("europepmc", europepmc_page(numbered(1, title=title, abstract="(NCT 99999999)."), ""))
    assert (await replay.run(sources.search, "europepmc", QUERY)).papers[0].registry_ids == ids


async def test_records_that_never_came_are_a_failure_and_are_asked_for_again(replay):
    replay.on("pubmed/esearch", hits("1"))
    replay.on("pubmed/efetch", pubmed_set(), pubmed_set(*numbered(1)))
    results = [await replay.run(sources.search, "pubmed", QUERY, cache_days=7) for _ in range(2)]
    assert [result.record.status for result in results] == ["failed", "ok"]


async def test_half_a_character_does_not_make_a_result_unsavable(replay):
    page = europepmc_page(numbered(1), "")
    page["resultList"]["result"][0]["title"] = "Fever \U0001f912 \ud83d"
    replay.on("europepmc", page)
    assert "Fever \U0001f912 ?" in (await replay.run(sources.search, "europepmc", QUERY)).model_dump_json()


async def test_pages_before_a_failure_are_kept(replay):
    replay.on("europepmc", europepmc_page(numbered(1), "a+b/="), {"version": "6.9"})
    result = await replay.run(sources.search, "europepmc", QUERY)
    assert (result.record.status, result.record.retrieved) == ("ok", 1)
    assert "stopped early" in result.record.warnings[0]
    assert replay.requests[1].params["cursorMark"] == "a+b/="


async def test_a_long_query_is_posted(replay):
    replay.on("europepmc/searchPOST", europepmc_page(numbered(1), ""))
    query = SearchQuery(text="", concepts=[[f"zorbamycin{n}" for n in range(100)]])
    assert (await replay.run(sources.search, "europepmc", query)).papers
    assert "?" not in replay.requests[0].url


async def test_one_unreadable_record_costs_only_itself(replay):
    page = openalex_page(numbered(1, 2))
    page["results"][0]["authorships"] = 3
    replay.on("openalex", page)
    result = await replay.run(sources.search, "openalex", QUERY)
    assert [paper.pmid for paper in result.papers] == ["2"]
    assert result.record.warnings == ["Records that could not be read: 1."]


async def test_arxiv_asks_again_after_an_empty_or_short_page(replay):
    papers = [Paper(id=str(n), arxiv_id=f"9901.0000{n}", title="Fictional") for n in range(3)]
    replay.on("arxiv", replies.arxiv(papers[:2], 3), replies.arxiv([], 3), replies.arxiv(papers[2:], 3))
    result = await replay.run(sources.search, "arxiv", QUERY, http_retries=1)
    assert len(result.papers) == 3
    assert [request.params["start"] for request in replay.requests] == ["0", "2", "2"]


JUNK = st.sampled_from([None, 3, "", "x", [], [None], {}, {"a": None}, True])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.sampled_from(["openalex", "europepmc"]), st.data())
async def test_a_field_of_the_wrong_type_never_escapes_as_an_exception(replay, source, data):
    record = getattr(replies, source)(PAPER)
    record[data.draw(st.sampled_from(sorted(record)))] = data.draw(JUNK)
    page = {"meta": {"count": 1}, "results": [record], "hitCount": 1, "resultList": {"result": [record]}}
    replay.on(source, json.dumps(page))
    result = await replay.run(sources.search, source, QUERY)
    assert bool(result.papers) == (result.record.status == "ok")


async def checked(replay, paper, **options):
    batch = await replay.run(sources.check_retractions, [paper], **options)
    return batch.papers[0], batch.warnings


async def test_a_paper_that_no_service_answered_for_stays_unchecked(replay):
    replay.on("", ("Down.", 503))
    paper, warnings = await checked(replay, PAPER)
    assert paper.integrity == Integrity()
    assert len(warnings) == 3


async def test_a_paper_without_identifiers_is_not_sent_anywhere(replay):
    paper, warnings = await checked(replay, Paper(id="mine", title="Unpublished"))
    assert (paper.integrity.status, warnings, replay.requests) == ("unchecked", [], [])


async def test_clear_is_dated_and_names_only_the_services_that_answered(replay):
    replay.on("pubmed", pubmed_set(PAPER))
    replay.on("crossref", ("Down.", 503))
    paper, warnings = await checked(replay, PAPER)
    assert paper.integrity == Integrity(status="clear", checked_on=now().date(), checked_with=["PubMed"])
    assert "Crossref" in warnings[0]


@pytest.mark.parametrize("status", ["retracted", "withdrawn", "concern"])
async def test_one_flag_outweighs_the_silence_of_others(replay, status):
    replay.on("pubmed/esearch", hits("7"))
    replay.on("pubmed/efetch", pubmed_set(PAPER))
    flagged = PAPER.model_copy(update={"integrity": Integrity(status=status)})
    replay.on("crossref", {"message": replies.crossref(flagged)})
    paper, _ = await checked(replay, ONLY_DOI)
    assert (paper.integrity.status, paper.integrity.checked_with) == (status, ["PubMed", "Crossref"])


async def test_a_known_retraction_is_never_cleared(replay):
    replay.on("pubmed", pubmed_set(PAPER))
    paper, _ = await checked(replay, PAPER.model_copy(update={"integrity": Integrity(status="retracted")}))
    assert paper.integrity.struck


async def test_a_notice_is_not_a_retracted_paper(replay):
    replay.on("pubmed", hits())
    replay.on("openalex", replies.openalex(ONLY_DOI) | {"is_retracted": True})
    update = {"update-to": [{"type": "retraction", "DOI": "10.5555/other"}]}
    replay.on("crossref", {"message": replies.crossref(ONLY_DOI) | update})
    paper, _ = await checked(replay, ONLY_DOI)
    assert sources.is_notice(paper)
    assert not paper.integrity.struck


async def test_a_withdrawn_preprint_is_found_on_either_server(replay):
    preprint = Paper(id="mine", doi="10.64898/2099.01.01.000001", integrity=Integrity(status="withdrawn"))
    replay.on("biorxiv/details/biorxiv", {"messages": [{"status": "no posts found"}], "collection": []})
    replay.on(
        "biorxiv/details/medrxiv", {"messages": [{"status": "ok"}], "collection": [replies.biorxiv(preprint)]}
    )
    paper, _ = await checked(replay, Paper(id="mine", doi=preprint.doi))
    assert (paper.integrity.status, paper.integrity.checked_with) == ("withdrawn", ["bioRxiv"])


async def test_full_text_comes_from_europe_pmc_when_pmc_withholds_it(replay):
    full = PAPER.model_copy(update={"body": "Fever fell.", "pmcid": "PMC70"})
    replay.on("europepmc/search", europepmc_page([full], ""))
    replay.on("pubmed", "<pmc-articleset><article><!-- Restricted. --><front/></article></pmc-articleset>")
    replay.on("europepmc/PMC70/fullTextXML", replies.article(full))
    batch = await replay.run(sources.fetch_full_text, [PAPER])
    assert (batch.papers[0].body, batch.warnings) == ("Fever fell.", [])


@pytest.mark.parametrize(
    ("reply", "failures"), [(replies.article(*numbered(8, body="Other.")), 0), ("<a", 1)]
)
async def test_another_paper_or_a_failure_leaves_the_paper_as_it_was(replay, reply, failures):
    paper = PAPER.model_copy(update={"pmcid": "PMC70"})
    replay.on("pubmed", reply)
    batch = await replay.run(sources.fetch_full_text, [paper])
    assert (batch.papers, len(batch.warnings)) == ([paper], failures)


async def test_citations_come_from_openalex_when_pubmed_fails_nearest_first_and_within_the_years(replay):
    replay.on("pubmed", ("Down.", 500))
    replay.on("openalex/works/", replies.openalex(PAPER))
    near = numbered(3, title="Fever after zorbamycin")
    replay.on(
        "openalex/works", openalex_page([*numbered(1), PAPER]), openalex_page(numbered(2, year=1990) + near)
    )
    result = await replay.run(sources.chase_citations, [PAPER], 5, year_from=2000)
    assert [paper.pmid for paper in result.papers] == ["3", "1"]
    assert "PubMed" in result.record.warnings[0]


async def test_failed_citation_chasing_is_not_an_empty_result(replay):
    replay.on("", ("Down.", 500))
    assert (await replay.run(sources.chase_citations, [PAPER], 5)).record.status == "failed"
