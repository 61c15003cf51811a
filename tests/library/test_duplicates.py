import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import dedupe
from deepcritical.library import deduplicate, link_studies, read_papers
from deepcritical.models import Integrity, Paper

TITLE = "Moon tea for paediatric insomnia in men: a randomised trial, part I"
ORIGINAL = Paper(
    id="a",
    title=TITLE,
    authors=["Öst, Ana", "Lind, Bo"],
    year=2021,
    journal="Journal of Made-up Things",
    volume="7",
    pages="110-118",
)


def variant(id_="b", **changes):
    return ORIGINAL.model_copy(update={"id": id_, **changes})


def studies(*papers):
    return [study.paper_ids for study in link_studies(papers)]


@pytest.mark.parametrize(
    "changes",
    [
        {"title": TITLE.upper() + ". [Swedish]", "authors": ["Ost, A."]},
        {"title": TITLE.replace("paed", "ped").replace("ised", "ized"), "pages": ""},
        {"title": "Moon tea for paediatric insomnia", "pages": "110-8"},
        {"journal": "J Made Up Things", "volume": "", "pages": "", "year": 2020},
        {"authors": []},
    ],
)
def test_one_publication_as_two_databases_give_it(changes):
    (merged,) = deduplicate([ORIGINAL, variant(**changes)])
    assert (merged.id, merged.merged_ids, merged.title) == ("a", ["a", "b"], TITLE)


@pytest.mark.parametrize(
    "changes",
    [
        {"title": TITLE + "I", "pages": ""},
        {"title": TITLE.replace("men", "women"), "pages": ""},
        {"title": f"Erratum: {TITLE}", "pages": ""},
        {"journal": "Otter Congress Abstracts", "volume": "", "pages": ""},
        {"volume": "8"},
        {"pages": "S12"},
        {"authors": ["Ek, Cy"], "pages": ""},
        {"preprint": True},
    ],
)
def test_near_misses_stay_apart(changes):
    assert len(deduplicate([ORIGINAL, variant(**changes)])) == 2


def test_identifiers_merge_and_part():
    assert len(deduplicate([variant("a", pmid="1"), Paper(id="b", pmid="1", title="Månte")])) == 1
    assert len(deduplicate([variant("a", doi="10.5555/1"), variant(doi="10.5555/2")])) == 2
    supplement = [Paper(id=title, title=title, doi="10.5555/1") for title in ("Moon tea", "Otter naps")]
    assert len(deduplicate(supplement)) == 2


def test_a_sparse_record_does_not_bridge_two_publications():
    assert len(deduplicate([variant("a", pmid="1"), variant("b"), variant("c", pmid="2")])) == 2


def test_a_merged_record_gains_what_it_lacked_and_the_graver_notice():
    other = variant(abstract="It works.", doi="10.5555/1", integrity=Integrity(status="retracted"))
    (merged,) = deduplicate([ORIGINAL, other])
    assert (merged.abstract, merged.doi, merged.integrity.struck) == ("It works.", "10.5555/1", True)
    assert not ORIGINAL.abstract


@given(
    st.lists(
        st.tuples(st.sampled_from(["", "1", "2"]), st.sampled_from(["", "7", "8"]), st.booleans()), max_size=8
    )
)
def test_no_record_is_lost_and_no_two_pmids_merge(rows):
    papers = [
        variant(str(at), pmid=pmid, volume=volume, preprint=early)
        for at, (pmid, volume, early) in enumerate(rows)
    ]
    clusters = [paper.merged_ids or [paper.id] for paper in deduplicate(papers)]
    assert sorted(id_ for ids in clusters for id_ in ids) == [paper.id for paper in papers]
    assert all(len({rows[int(id_)][0] for id_ in ids} - {""}) <= 1 for ids in clusters)


@pytest.mark.parametrize("name", dedupe.BIB_DEDUPE)
def test_real_searches(shared, name):
    result = dedupe.score(shared / "dedupe" / name)
    assert result["false"] == 0
    assert round(result["f1"], 3) >= dedupe.BIB_DEDUPE[name]


def test_a_preprint_its_paper_and_its_registry_entry_are_one_study():
    preprint = variant("preprint", preprint=True, title=TITLE.upper(), year=2020)
    paper = variant("paper", abstract="Registered as NCT 00000001 and ISRCTN00000002.", pmid="5")
    entry = Paper(id="entry", registry_ids=["NCT00000001"])
    follow_up = Paper(id="later", linked_ids=["pmid:5"])
    other = variant("other", title="Otter naps in winter")
    assert studies(preprint, other, paper, entry, follow_up) == [
        ["preprint", "paper", "entry", "later"],
        ["other"],
    ]


def test_papers_that_cite_trials_do_not_join_or_chain_them():
    one, two = (Paper(id=name, registry_ids=[name]) for name in ("NCT00000001", "NCT00000002"))
    both = Paper(id="both", abstract="We compare NCT00000001 with NCT00000002.")
    review = Paper(id="review", title="Moon tea: a systematic review", abstract="We found NCT00000001.")
    assert len(studies(one, two, both, review)) == 4


def test_rows_of_a_sheet_stay_separate_comparisons():
    papers = read_papers("sample").papers
    assert len(deduplicate(papers + papers)) == len(link_studies(papers)) == len(papers)
    report = Paper(id="report", registry_ids=["NCT04381936"])
    assert ["recovery", "report"] in studies(*papers, report)
