"""The magic, the starter notebook and the tour."""

from pathlib import Path

import nbformat
import pytest
from IPython.core.error import UsageError

from deepcritical.widgets import lab, magics

TOUR = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def test_the_magic_passes_its_flags_on(monkeypatch):
    monkeypatch.setattr(magics, "start", lambda question, **options: (question, options))
    line = r'--library C:\refs\a.ris --library "my #1.bib" --hypothesis "X works" --max-rounds 7 --review'
    assert magics.research(line, "Why?") == (
        "Why?",
        {
            "library": [r"C:\refs\a.ris", "my #1.bib"],
            "hypotheses": ["X works"],
            "max_rounds": "7",
            "review": True,
        },
    )


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("--library nowhere.ris", "does not exist"),
        ("--libary sample", "unrecognized"),
        ('--hypothesis "open', "not closed"),
        ("Why?", "on the next line"),
        ("--review --wait", "Leave out --wait"),
    ],
)
def test_the_magic_refuses_in_a_sentence(line, said):
    with pytest.raises(UsageError, match=said):
        magics.research(line, "Does BCG prevent tuberculosis?")


def test_the_starter_is_copied_and_never_overwritten(tmp_path):
    starter = lab.place_starter(tmp_path)
    assert "dc.panel()" in nbformat.read(starter, as_version=4).cells[1].source
    starter.write_text("my work")
    assert lab.place_starter(tmp_path).read_text() == "my work"


@pytest.mark.parametrize("path", TOUR, ids=lambda path: path.stem)
def test_a_tour_notebook_checks_outputs_and_saves_no_widget(path):
    notebook = nbformat.read(path, as_version=4)
    checked = [cell for cell in notebook.cells if "nbval-check-output" in cell.metadata.get("tags", [])]
    assert checked
    assert all(cell.outputs for cell in checked)
    assert "widgets" not in notebook.metadata
    assert "widget-view" not in path.read_text(encoding="utf-8")
