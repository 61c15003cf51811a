"""Checks against the real services: `pytest -m live`."""

import pytest

from deepcritical import sources
from deepcritical.models import Paper, SearchQuery
from deepcritical.settings import Settings
from deepcritical.sources.searching import SOURCES

pytestmark = pytest.mark.live

QUERY = SearchQuery(text="", concepts=[["COVID-19", "SARS-CoV-2"], ["vaccine"]], limit=3)
RETRACTED = Paper(id="retracted", pmid="9500320", doi="10.1016/s0140-6736(97)11096-0")


@pytest.fixture(autouse=True)
def _only_when_asked_for(request):
    """Any other `-m` replaces the default that leaves these tests out."""
    if request.config.option.markexpr != "live":
        pytest.skip("run with `pytest -m live`")


@pytest.fixture
def client():
    return sources.Client(Settings(cache_days=0, year_from=2020, designs="randomised", humans_only=True))


async def test_every_service_answers():
    assert [probe.detail for probe in await sources.probe(Settings()) if not probe.ok] == []


@pytest.mark.parametrize("name", SOURCES)
async def test_a_filtered_search_finds_papers(client, name):
    async with client:
        result = await sources.search(client, name, QUERY)
    assert result.papers, result.record


async def test_a_known_retraction_is_found(client):
    async with client:
        [paper] = (await sources.check_retractions(client, [RETRACTED])).papers
    assert (paper.integrity.status, len(paper.integrity.checked_with)) == ("retracted", 3)


async def test_full_text_has_its_tables(client):
    async with client:
        [paper] = (await sources.fetch_full_text(client, [Paper(id="open", pmid="22416237")])).papers
    assert "| --- |" in paper.body


@pytest.mark.parametrize(
    "seed", [RETRACTED, Paper(id="by doi", doi=RETRACTED.doi)], ids=["PubMed", "OpenAlex"]
)
async def test_citations_are_followed(seed):
    async with sources.Client(Settings(cache_days=0)) as client:
        result = await sources.chase_citations(client, [seed], 3)
    assert len(result.papers) == 3, result.record


async def test_a_gene_has_a_whole_dossier():
    async with sources.Client(Settings(cache_days=0, sources="pubmed", gaf=[])) as client:
        dataset = await sources.gene_dossier(client, "CFTR")
    assert dataset.sources_used == ["UniProt", "QuickGO", "GTEx"], dataset.fusion_metadata
