import asyncio

import pytest
from mcp import Client

from deepcritical.models import FusedDataset, GOAnnotation, Paper, PaperBatch, SearchResult
from deepcritical.settings import Settings
from deepcritical.sources import probe
from deepcritical.tools import search
from tests.servers.literature import FAULTS, LiteratureServer

EVERY_SOURCE = ["pubmed", "biorxiv", "arxiv", "europepmc", "clinicaltrials", "openalex"]
QUERY = {"text": "zorbamycin and fever", "concepts": [["zorbamycin"], ["fever", "pyrexia"]]}
TITLE = "Zorbamycin for fevers"
PAPERS = [
    Paper(
        id="trial",
        pmid="1",
        doi="10.5555/trial",
        title=TITLE,
        authors=["Example, Ada"],
        year=2020,
        abstract="Fever fell (p < 0.01).",
        body="# Results\n\n| Arm | Fevers |\n| --- | --- |\n| Zorbamycin | 3/40 |",
        registry_ids=["NCT99999999"],
    ),
    Paper(id="other", pmid="2", title="Zorbamycin for itch", year=2015),
    Paper(id="preprint", title=TITLE, preprint=True, year=2019, linked_ids=["doi:10.5555/trial"]),
    Paper(id="model", title="A model of pyrexia under zorbamycin", arxiv_id="9901.00001", year=2021),
    Paper(id="entry", source="clinicaltrials", title=TITLE, registry_ids=["NCT99999999"]),
]
GENE = FusedDataset(
    gene_id="X00001",
    symbol="ZRB1",
    protein="Zorbin",
    annotations=[
        GOAnnotation(gene_id="X00001", go_id="GO:9000001", go_term="zorbing", evidence_code="IDA", aspect="P")
    ],
    expression_data={"tissues": {"Lung": 2.5}},
)


@pytest.fixture
def literature():
    with LiteratureServer(PAPERS, genes=[GENE], citations={"trial": ["other"]}) as server:
        yield server


def connect(literature, **options):
    options = {"sources": EVERY_SOURCE, "cache_days": 0, "http_timeout": 2} | options
    return Client(search.server(Settings(**literature.settings, **options)))


async def call(tools, name, model=SearchResult, **arguments):
    result = await tools.call_tool(name, arguments)
    assert not result.is_error, result.content
    return model.model_validate(result.structured_content)


async def test_each_service_finds_only_what_matches(literature):
    async with connect(literature) as tools:
        found = {name: await call(tools, f"search_{name}", query=QUERY) for name in EVERY_SOURCE}
    counts = {name: len(result.papers) for name, result in found.items()}
    assert counts == dict.fromkeys(EVERY_SOURCE, 1) | {"europepmc": 2, "openalex": 2}
    assert all(paper.source == name for name, result in found.items() for paper in result.papers)


async def test_a_found_paper_gains_its_text_its_flag_and_its_neighbours(literature):
    async with connect(literature) as tools:
        papers = [one.model_dump() for one in (await call(tools, "search_pubmed", query=QUERY)).papers]
        [full] = (await call(tools, "fetch_full_text", PaperBatch, papers=papers)).papers
        [before] = (await call(tools, "check_retractions", PaperBatch, papers=papers)).papers
        literature.retract("trial")
        [after] = (await call(tools, "check_retractions", PaperBatch, papers=papers)).papers
        chased = await call(tools, "chase_citations", papers=papers, limit=5)
    assert full.body == PAPERS[0].body
    assert (before.integrity.status, after.integrity.status) == ("clear", "retracted")
    assert [paper.pmid for paper in chased.papers] == ["2"]


async def test_a_preprint_a_paper_and_a_registration_point_at_each_other(literature):
    async with connect(literature) as tools:
        found = [
            await call(tools, f"search_{n}", query=QUERY) for n in ("biorxiv", "pubmed", "clinicaltrials")
        ]
        papers = [result.papers[0].model_dump() for result in found]
        preprint, paper, entry = (await call(tools, "check_retractions", PaperBatch, papers=papers)).papers
    assert preprint.linked_ids == [f"doi:{paper.doi}"]
    assert paper.registry_ids == entry.registry_ids == ["NCT99999999"]


@pytest.mark.parametrize("fault", [*FAULTS, "error"])
async def test_a_broken_source_costs_only_its_own_results(literature, fault):
    literature.broken["arxiv"] = fault
    async with connect(literature, http_timeout=1, http_retries=0) as tools:
        broken, working = await asyncio.gather(
            call(tools, "search_arxiv", query=QUERY), call(tools, "search_pubmed", query=QUERY)
        )
    assert (broken.record.status, broken.record.offline) == ("failed", False)
    assert "arXiv" in broken.record.error
    assert len(working.papers) == 1


async def test_passing_faults_are_retried(literature):
    literature.seed, literature.fault_rate = 1, 0.3
    literature.faults = ("drop", "rate-limit", "garble")
    async with connect(literature, http_retries=6) as tools:
        found = await asyncio.gather(*(call(tools, f"search_{name}", query=QUERY) for name in EVERY_SOURCE))
    assert any(request.fault for request in literature.requests)
    assert all(result.papers for result in found)


async def test_filters_come_from_the_settings(literature):
    async with connect(literature, year_to=2016) as tools:
        found = await call(tools, "search_pubmed", query={"text": "zorbamycin"})
    assert [paper.year for paper in found.papers] == [2015]


async def test_a_gene_has_a_dossier_and_a_word_has_none(literature):
    async with connect(literature) as tools:
        dossier = await call(tools, "gene_dossier", FusedDataset, symbol="zrb1")
        refused = await tools.call_tool("gene_dossier", {"symbol": "BCG"})
    assert dossier.sources_used == ["UniProt", "QuickGO", "GTEx"]
    assert refused.is_error
    assert "BCG is not a gene" in refused.content[0].text


@pytest.mark.parametrize(("gaf", "names"), [([], []), (["genes.gaf"], ["gene_dossier"])])
async def test_without_services_only_offline_tools_are_listed(literature, gaf, names):
    async with connect(literature, sources="none", gaf=gaf) as tools:
        assert [tool.name for tool in (await tools.list_tools()).tools] == names


async def test_the_probe_names_the_service_that_fails(literature):
    literature.broken["crossref"] = "error"
    probes = await probe(Settings(**literature.settings))
    assert len(probes) == len(literature.settings)
    assert [one.detail for one in probes if not one.ok] == ["Crossref answered HTTP 500."]
