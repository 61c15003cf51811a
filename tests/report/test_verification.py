import shutil

import nbformat
import pytest

from deepcritical import report
from deepcritical.models import VERDICT_MIME, Edit, ResearchState
from deepcritical.report.verification import cells
from deepcritical.settings import Settings
from tests.report import runs


def publish(state, folder, formats=()):
    report.publish(state, runs.save(state, folder), formats)
    return folder


async def verify(folder):
    state = ResearchState.model_validate_json((folder / "state.json").read_bytes())
    return await report.verify(state, folder, Settings())


def alter(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode(), 1))


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    return publish(runs.pooled(), tmp_path_factory.mktemp("run"), ["md", "html"])


@pytest.fixture
def no_kernel(monkeypatch):
    """Starting a kernel takes seconds, so only the tests of the cells do."""

    async def skip(*_):
        pass

    monkeypatch.setattr(cells, "rerun", skip)


@pytest.mark.parametrize(
    "run", [runs.pooled, runs.qualitative, runs.empty, runs.partial, runs.hostile, runs.begin]
)
async def test_an_untouched_run_passes(run, tmp_path, no_kernel):
    result = await verify(publish(run(), tmp_path, ["md", "html"]))
    assert (result.valid, result.errors, result.warnings) == (True, [], [])


@pytest.mark.parametrize(
    ("name", "old", "new", "place"),
    [
        (
            "state.json",
            '"quote":"Glimmer fever struck 12',
            '"quote":"Glimmer fever struck 11',
            "(Abara 2026): the quote",
        ),
        ("state.json", '"value":12.0', '"value":11.0', "(Abara 2026): events_treatment is 11"),
        (
            "state.json",
            '"verdict":"supported"',
            '"verdict":"refuted"',
            "state.json, the verdict on H1: verdict",
        ),
        ("state.json", '"paper_id":"abara","quote"', '"paper_id":"nobody","quote"', "it cites nobody"),
        ("tables/H1.csv", ",12,200", ",13,200", "tables/H1.csv, row 2 (Abara 2026): events_treatment"),
        ("report.json", '"supported"', '"refuted"', "report.json: verdicts[0].verdict"),
        ("report.json", '"k": 5', '"k": 6', "report.json: verdicts[0].pooled.k"),
        (
            "report.json",
            '"quote": "Glimmer',
            '"quote": "Shimmer',
            "report.json: verdicts[0].findings[0].quote",
        ),
        ("report.json", '"id": "abara"', '"id": "other"', "report.json: references[0].id"),
        ("report.ipynb", "**Supported**", "**Proven**", "report.ipynb, cell summary"),
        ("report.ipynb", "5 studies", "6 studies", "report.ipynb, cell summary"),
        (
            "report.ipynb",
            "> “Glimmer fever struck",
            "> “Glimmer fever spared",
            "report.ipynb, cell h1-quotes",
        ),
        ("report.ipynb", '"quote": "Glimmer', '"quote": "Shimmer', "report.ipynb: quotes.F"),
        ("report.ipynb", 'id=\\"ref-2\\"', 'id=\\"ref-x\\"', "a citation leads to ref-2"),
        ("report.md", "12/200", "11/200", "report.md, line"),
        ("report.html", ">Supported<", ">Refuted<", "report.html"),
    ],
)
async def test_an_alteration_is_found_and_its_place_named(
    name, old, new, place, published, tmp_path, no_kernel
):
    shutil.copytree(published, tmp_path, dirs_exist_ok=True)
    for export in {"report.md", "report.html"} - {name}:
        (tmp_path / export).unlink()
    alter(tmp_path / name, old, new)
    result = await verify(tmp_path)
    assert not result.valid
    assert any(place in error for error in result.errors), result.errors


async def test_a_changed_or_missing_source_is_named(tmp_path, no_kernel):
    state = runs.pooled()
    changed, gone = (f"sources/{state.papers[id].text_hash}.txt" for id in ("abara", "dahl"))
    alter(publish(state, tmp_path) / changed, "fictional", "factional")
    (tmp_path / gone).unlink()
    first, second = (await verify(tmp_path)).errors
    assert f"{changed} has been changed" in first and f"{gone} is missing" in second


async def test_the_users_own_words_are_a_warning_and_not_an_error(tmp_path, no_kernel):
    alter(publish(state := runs.pooled(), tmp_path) / "report.ipynb", "## Discussion", "## Discussion, by me")
    report.publish(state, tmp_path, ["md", "html"])
    result = await verify(tmp_path)
    assert result.valid, result.errors
    assert "cell discussion has been edited" in result.warnings[0]


async def test_a_run_with_a_stored_edit_passes_with_its_cells_rerun(tmp_path):
    state = runs.pooled()
    publish(state, tmp_path)
    finding = state.inquiries[0].findings[0]
    state.edits = [Edit(hypothesis_id="H1", finding_id=finding.id, field="events_treatment", value=14.0)]
    result = await verify(publish(runs.decide(state), tmp_path))
    assert result.valid, result.errors
    assert result.metadata["cells"] == 3


async def test_an_output_that_its_cell_does_not_give_is_found(tmp_path):
    notebook = nbformat.read(path := publish(runs.pooled(), tmp_path) / "report.ipynb", 4)
    by_id = {cell.id: cell for cell in notebook.cells}
    by_id["h1-verdict"].outputs[0].data[VERDICT_MIME]["pooled"]["estimate"] = 0.1
    by_id["h1-forest"].source += f"\nopen({str(tmp_path / 'escaped')!r}, 'w')"
    nbformat.write(notebook, path)
    errors = (await verify(tmp_path)).errors
    assert any("cell h1-verdict" in error and "pooled.estimate" in error for error in errors), errors
    assert any("cell h1-forest" in error for error in errors), errors
    assert not (tmp_path / "escaped").exists()
