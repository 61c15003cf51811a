import gc
import json
import socket
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import httpx
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcritical import nlp
from deepcritical.errors import InputError
from deepcritical.library import RELEVANT, Library, Ranker, files
from deepcritical.library.search import passages
from deepcritical.library.search.vectors import Vectors
from deepcritical.models import Paper, SearchQuery
from deepcritical.settings import Settings

FICTION = {
    "tea": (
        "Chamomile tea for insomnia: a made-up trial",
        "Adults drank chamomile tea. Their insomnia eased.",
    ),
    "knee": ("Walking after made-up knee surgery", "Patients walked daily. Tea was served. Pain fell."),
    "bees": ("Imaginary bees in winter", "Colonies clustered for warmth. Few adults died."),
}
FILLER = "The weather was recorded on each day of the study. " * 120


def write(file, *ids):
    records = [{"id": id_, "title": FICTION[id_][0], "abstract": FICTION[id_][1]} for id_ in ids]
    file.write_text("\n".join(map(json.dumps, records)))
    return file


@pytest.fixture
def embedded(monkeypatch):
    """Every text that the embedding model is asked for."""
    texts, embed = [], nlp.Embedder.embed
    monkeypatch.setattr(nlp.Embedder, "embed", lambda self, new: texts.extend(new) or embed(self, new))
    return texts


def test_search_finds_the_paper_and_embeds_only_candidates_and_only_once(tmp_path, embedded):
    file = write(tmp_path / "papers.jsonl", *FICTION)
    first, second = Library(file).search("chamomile tea and insomnia")
    assert (first.paper_id, first.content, first.metadata["section"]) == (
        "tea",
        FICTION["tea"][1],
        "Abstract",
    )
    assert first.relevance_score > RELEVANT > second.relevance_score
    assert len(embedded) == 3 and not any("bees" in text for text in embedded)
    embedded.clear()
    assert Library(file).search("chamomile tea and insomnia") == [first, second]
    assert embedded == ["chamomile tea and insomnia"]


def test_a_question_that_is_not_covered_leaves_nothing_relevant(tmp_path):
    library = Library(write(tmp_path / "papers.jsonl", *FICTION), "sample")
    assert (
        max(hit.relevance_score for hit in library.search("laser surgery for adults' cataracts")) < RELEVANT
    )


def test_a_long_text_answers_with_its_section_and_position(tmp_path):
    text = f"# A made-up report\n\n## Methods\n\n{FILLER}\n\n## Results\n\nGinger eased nausea.\n\n"
    (tmp_path / "report.md").write_text(text + "## References\n\nGinger and nausea. Ginger for nausea.")
    library = Library(tmp_path)
    (hit,) = library.search("ginger and nausea")
    assert (hit.content, hit.metadata["section"]) == ("Ginger eased nausea.", "Results")
    assert library.papers[0].text[hit.metadata["start"] : hit.metadata["end"]] == hit.content


@given(
    st.lists(st.sampled_from(["Tea helps. ", "\n\n", "word " * 400, "x" * 3000, "| a | 1 |\n"]), max_size=9)
)
def test_passages_are_short_and_lose_no_text(pieces):
    paper = Paper(id="1", title="Title", abstract="Short.", body="".join(pieces))
    cut = [paper.text[start:end] for start, end, _ in passages.split(paper)]
    assert max(map(len, cut)) <= passages.PASSAGE_LENGTH
    assert "".join("".join(cut).split()) == "".join((paper.abstract + paper.body).split())


def test_adding_or_changing_one_file_reads_one_file(tmp_path, monkeypatch):
    read, parse = [], files.parse
    monkeypatch.setattr(files, "parse", lambda data, name: read.append(name) or parse(data, name))
    write(tmp_path / "a.jsonl", "tea")
    Library(tmp_path)
    write(tmp_path / "b.jsonl", "knee")
    Library(tmp_path)
    write(tmp_path / "b.jsonl", "bees")
    assert [paper.id for paper in Library(tmp_path).find(SearchQuery(text="bees knee"))] == ["bees"]
    assert read == ["a.jsonl", "b.jsonl", "b.jsonl"]


def test_damaged_caches_cost_no_answer(tmp_path):
    file, settings = write(tmp_path / "papers.jsonl", *FICTION), Settings()
    Library(file)
    (shelf,) = (settings.home / "library").iterdir()
    shelf.write_bytes(shelf.read_bytes()[:100])
    (settings.home / "chroma").mkdir()
    for name in ("stamp", "chroma.sqlite3"):
        (settings.home / "chroma" / name).write_text("torn" * 100)
    assert Library(file).search("bees")[0].paper_id == "bees"


def test_a_paper_in_two_files_is_found_once(tmp_path):
    library = Library(write(tmp_path / "a.jsonl", "bees"), write(tmp_path / "b.jsonl", "bees"))
    assert len(library.papers) == 2
    assert [hit.paper_id for hit in library.search("bees")] == ["bees"]


def test_a_score_does_not_depend_on_the_other_papers():
    papers = [Paper(id=id_, title=title, abstract=abstract) for id_, (title, abstract) in FICTION.items()]
    together = Ranker(Settings()).rank("knee pain", [*papers, Paper(id="empty")])
    (alone,) = Ranker(Settings()).rank("knee pain", papers[1:2])
    assert len(together) == 4 and together[0].paper_id == "knee"
    assert together[0].relevance_score == pytest.approx(alone.relevance_score, abs=1e-3)


def test_sheets_give_every_matching_study_for_one_embedding_each(embedded):
    found = Library("sample").find(SearchQuery(text="second-hand smoke and lung cancer", limit=1))
    assert len(found) == 37
    assert len(embedded) == 1 + 6
    assert not (Settings().home / "chroma").exists()


@pytest.mark.parametrize(("query", "k"), [(" ", 3), ("tea" * 500, 3), ("tea", 0)], ids=["empty", "long", "k"])
def test_a_bad_query_gets_a_message(query, k):
    with pytest.raises(InputError):
        Library("sample").search(query, k)


def test_two_processes_see_each_others_vectors(embedded):
    ours = Vectors(Settings()).of_passages(["ours"])
    script = (
        "from deepcritical.library.search.vectors import Vectors; from deepcritical.settings import Settings;"
        "print(Vectors(Settings()).of_passages(['ours', 'theirs']).tolist())"
    )
    theirs = json.loads(
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    )
    both = Vectors(Settings()).of_passages(["ours", "theirs"])
    assert embedded == ["ours"]
    np.testing.assert_allclose(both, theirs, atol=1e-6)
    np.testing.assert_allclose(both[:1], ours, atol=1e-6)


@pytest.fixture
def chroma(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sysconfig.get_path("scripts")) / "chroma", "run", "--path", tmp_path / "server"]
    with subprocess.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port)], stdout=subprocess.DEVNULL
    ) as server:
        try:
            for _ in range(600):
                try:
                    httpx.get(f"http://127.0.0.1:{port}/api/v2/heartbeat", trust_env=False)
                    break
                except httpx.TransportError:
                    time.sleep(0.1)
            yield server, f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def test_a_lab_shares_vectors_through_a_chroma_server(tmp_path, chroma, embedded):
    server, url = chroma
    file = write(tmp_path / "papers.jsonl", *FICTION)
    one, other = (Library(file, settings=Settings(chroma_url=url, home=tmp_path / name)) for name in "ab")
    assert one.search("bees") == other.search("bees")
    assert sum("Imaginary bees" in text for text in embedded) == 1
    assert not (tmp_path / "a" / "chroma").exists()
    server.kill()
    server.wait()
    with pytest.raises(InputError, match="chroma run"):
        one.search("knee")


def test_a_folder_that_is_no_longer_used_is_closed(tmp_path):
    for name in ("first", "second"):
        Vectors(Settings(home=tmp_path / name)).of_passages(["Imaginary bees in winter"])
    gc.collect()
    held = {
        Path(file.path).relative_to(tmp_path).parts[0]
        for file in psutil.Process().open_files()
        if str(tmp_path) in file.path
    }
    assert held == {"second"}
