"""Every paper here is fictional."""

import json
from pathlib import Path

import pytest

import deepcritical as dc

OFFLINE = {"sources": "none", "formats": "json"}
TITLES = ["Zorbamide for marsh fever", "Probiotics and marsh fever", "Quellazine against headache"]


@pytest.fixture
def papers():
    records = [{"title": title, "abstract": "Headaches were fewer at the stations."} for title in TITLES]
    Path("papers.jsonl").write_text("\n".join(map(json.dumps, records)))
    return "papers.jsonl"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Zorbamde for headahce", {"Zorbamde": "Zorbamide", "headahce": "headache"}),
        ("quelllazine", {"quelllazine": "quellazine"}),
        ("Zorbamide for headaches, without doubt", {}),
        ("prebiotics", {}),
        ("statins", {}),
        ("fevor", {}),
        ("ZORBAMDE", {}),
    ],
)
def test_only_a_slip_for_a_word_of_a_title_is_corrected(papers, text, expected):
    assert dc.Library(papers).corrections(text) == expected


def test_a_run_says_how_it_read_a_misspelt_question(papers):
    state = dc.research("Does zorbamde reduce headache?", library=papers, **OFFLINE).state
    assert state.question == "Does zorbamde reduce headache?"
    assert state.inquiries[0].hypothesis.statement == "Zorbamide reduces headache"
    assert "No paper in the library has “zorbamde”, so it was read as “zorbamide”." in state.warnings


def test_a_given_hypothesis_keeps_its_spelling(papers):
    run = dc.research("Zorbamde", hypotheses="Zorbamde reduces headache", library=papers, **OFFLINE)
    assert run.state.inquiries[0].hypothesis.statement == "Zorbamde reduces headache"
