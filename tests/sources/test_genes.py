import csv
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcritical import sources
from deepcritical.errors import InputError, SourceError
from deepcritical.models import FusedDataset, GOAnnotation, Integrity, Paper
from deepcritical.sources.fusion import EVIDENCE_WEIGHTS
from tests.servers import literature_replies as replies

GENE = FusedDataset(gene_id="X00001", symbol="ZRB1", protein="Zorbin")


def line(term, evidence="IDA", relation="enables", symbol="ZRB1", taxon=9606):
    columns = [
        "UniProtKB",
        "X00001",
        symbol,
        relation,
        f"GO:900000{term}",
        "PMID:1|PMID:2",
        evidence,
        "",
        "F",
    ]
    return "\t".join([*columns, 'Zorbin "5"', "", "protein", f"taxon:{taxon}", "20990101", "Nobody"])


TEXT = "\n".join(
    ["!gaf-version: 2.2", line(1), line(1, "IEA"), line(2, relation="NOT|enables"), line(3, "ND")]
)


def annotation(term, evidence="IDA", negated=False):
    names = {"gene_id": "X00001", "go_id": f"GO:{term:07}", "go_term": "zorbing", "aspect": "P"}
    return GOAnnotation(**names, evidence_code=evidence, negated=negated)


def score(*annotations):
    return sources.fuse("X00001", annotations=annotations).quality_score


@pytest.fixture
def gaf(tmp_path):
    path = tmp_path / "genes.gaf"
    path.write_text(TEXT)
    return path


def test_every_reference_file_gives_its_true_count(shared):
    with (shared / "references" / "INDEX.tsv").open(encoding="utf-8") as index:
        counts = {row[0]: row[1] for row in csv.reader(index, delimiter="\t", quoting=csv.QUOTE_NONE)}
    files = {f"gaf/{path.name}": sources.read_gaf(path) for path in (shared / "references" / "gaf").iterdir()}
    assert {name: str(len(file.annotations)) for name, file in files.items()} == {n: counts[n] for n in files}
    assert sum(one.negated for one in files["gaf/mouse_2.2_six_genes.gaf"].annotations) == 24
    assert not any(file.problems for file in files.values())


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress(TEXT.encode()),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\tZRB1\t", '\t"ZRB1"\t').encode(),
    ],
    ids=["gzip", "utf-16", "windows", "old mac", "quoted"],
)
def test_a_file_reads_the_same_however_it_was_saved(gaf, saved):
    clean = sources.read_gaf(gaf, "zrb1")
    gaf.write_bytes(saved)
    assert sources.read_gaf(gaf, "zrb1") == clean
    assert len(clean.annotations) == 4


def test_a_bad_line_is_reported_and_the_rest_kept(gaf):
    gaf.write_text(f"{line(1)}\ncut short\n{line(2)}")
    found = sources.read_gaf(gaf)
    assert len(found.annotations) == 2
    assert "from line 2" in found.problems[0]


@pytest.mark.parametrize("saved", [b"", b"a,b\n1,2", gzip.compress(TEXT.encode())[:40], None], ids="ectm")
def test_what_is_no_gaf_file_is_refused_by_name(gaf, saved):
    gaf.unlink() if saved is None else gaf.write_bytes(saved)
    with pytest.raises(InputError, match=r"genes\.gaf"):
        sources.read_gaf(gaf)


def test_better_evidence_scores_more_and_repeats_add_nothing():
    assert score(annotation(1)) > score(annotation(1, "IEA")) > score(annotation(1, "ND")) == 0
    assert score(annotation(1), annotation(1), annotation(1, "IEA")) == score(annotation(1))


def test_not_earns_nothing_and_cancels_weaker_evidence():
    assert score(annotation(1, negated=True)) == score(annotation(1, "IEA"), annotation(1, negated=True)) == 0
    assert score(annotation(1), annotation(1, "IBA", negated=True)) == score(annotation(1))


@given(st.lists(st.tuples(st.integers(1, 30), st.sampled_from(sorted(EVIDENCE_WEIGHTS)), st.booleans())))
def test_the_score_is_the_sum_of_its_explained_parts_in_any_order(rows):
    annotations = [annotation(*row) for row in rows]
    dataset = sources.fuse("X00001", protein="Zorbin", annotations=annotations)
    assert dataset.quality_score == pytest.approx(sum(dataset.fusion_metadata["points"].values()))
    assert 0 <= score(*annotations) == score(*reversed(annotations)) <= 0.5


def test_papers_count_once_and_retracted_ones_never():
    bare = sources.fuse("X00001")
    papers = [Paper(id="a", pmid="1"), Paper(id="b", pmid="2", integrity=Integrity(status="retracted"))]
    dataset = sources.with_papers(sources.with_papers(bare, papers), papers)
    assert [paper.pmid for paper in dataset.publications] == ["1"]
    assert (bare.quality_score, dataset.quality_score) == (0, 0.02)


async def test_a_gaf_file_alone_makes_a_dossier_offline(replay, gaf):
    dataset = await replay.run(sources.gene_dossier, "ZRB1", sources="none", gaf=gaf)
    assert [(one.go_id[-1], one.negated) for one in dataset.annotations] == [("1", False), ("2", True)]
    assert (dataset.sources_used, replay.requests) == (["genes.gaf"], [])


async def test_a_mouse_gene_is_not_given_human_data(replay, gaf):
    gaf.write_text(f"{line(1)}\n{line(2, symbol='Zrb1', taxon=10090)}")
    dataset = await replay.run(sources.gene_dossier, "Zrb1", gaf=gaf)
    assert [one.go_id for one in dataset.annotations] == ["GO:9000002"]
    assert {request.service for request in replay.requests} == {"quickgo"}


async def test_a_failing_service_is_named_in_the_explanation(replay):
    replay.on("uniprot", {"results": [replies.uniprot(GENE)]})
    replay.on("quickgo", ("Down.", 500))
    replay.on("gtex/reference", {"data": [{"geneSymbol": "ZRB1", "gencodeId": "ENSG0.1"}]})
    replay.on("gtex/expression", {"data": []})
    dataset = await replay.run(sources.gene_dossier, "ZRB1")
    assert list(dataset.fusion_metadata["failed"]) == ["QuickGO", "GTEx"]
    assert "QuickGO failed" in " ".join(dataset.fusion_metadata["explanation"])


async def test_a_primary_name_beats_a_synonym(replay):
    other = {
        "primaryAccession": "X00002",
        "genes": [{"geneName": {"value": "QUX"}, "synonyms": [{"value": "ZRB1"}]}],
    }
    replay.on("uniprot", {"results": [other, replies.uniprot(GENE)]}, {"results": [other]})
    assert [(await replay.run(sources.gene_dossier, "ZRB1")).symbol for _ in range(2)] == ["ZRB1", "QUX"]


async def test_no_gene_and_no_answer_are_different_errors(replay):
    replay.on("uniprot", {"results": []}, ("Down.", 500))
    with pytest.raises(InputError, match="not a gene in"):
        await replay.run(sources.gene_dossier, "ZRB1")
    with pytest.raises(SourceError, match="could not be looked up"):
        await replay.run(sources.gene_dossier, "ZRB1")
    with pytest.raises(InputError, match="not a gene symbol"):
        await replay.run(sources.gene_dossier, 'x" OR *')
