import re
from pathlib import Path

import pytest

from deepcritical import InputError, Settings


def test_arguments_beat_variables_which_beat_dotenv_and_toml(monkeypatch):
    Path("deepcritical.toml").write_text("max_rounds = 5\nmax_papers = 5\nmax_stalls = 5\nconcurrency = 5")
    Path(".env").write_text("DEEPCRITICAL_MAX_PAPERS=6\nDEEPCRITICAL_MAX_STALLS=6\nUNRELATED=1")
    monkeypatch.setenv("DEEPCRITICAL_MAX_STALLS", "7")
    monkeypatch.setenv("DEEPCRITICAL_CONCURRENCY", "7")
    settings = Settings(concurrency=8)
    assert (settings.max_rounds, settings.max_papers, settings.max_stalls, settings.concurrency) == (
        5,
        6,
        7,
        8,
    )


@pytest.mark.parametrize("name", ["deepcritical.toml", ".env"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_read_as_windows_saves_them(name, encoding):
    line = "max_rounds = 7" if name.endswith("toml") else "DEEPCRITICAL_MAX_ROUNDS=7"
    Path(name).write_text(f"{line}\r\n", encoding=encoding, newline="")
    assert Settings().max_rounds == 7


@pytest.mark.parametrize(
    ("options", "services"),
    [
        ({}, ["pubmed", "biorxiv", "arxiv"]),
        ({"library": "sample"}, []),
        ({"library": ["sample", "mine.ris"]}, ["pubmed", "biorxiv", "arxiv"]),
        ({"sources": "none"}, []),
        ({"sources": "PubMed, medrxiv,biorxiv"}, ["pubmed", "biorxiv"]),
    ],
)
def test_which_services_are_searched(options, services):
    assert Settings(**options).services == services


def test_a_key_selects_claude_and_is_never_shown(monkeypatch):
    assert not Settings().uses_claude
    monkeypatch.setenv("ANTHROPIC_API_KEY", "hunter2")
    settings = Settings(model="anthropic:claude-opus-5-6")
    assert settings.uses_claude
    assert settings.model_for("manager") == "claude-opus-5-6"
    assert "hunter2" not in repr(settings) + settings.model_dump_json()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_round": 3}, 'Did you mean "max_rounds"'),
        ({"max_hypotheses": 11}, "max_hypotheses"),
        ({"sources": "scholar"}, "pubmed"),
        ({"year_from": 2020, "year_to": 2010}, "year_from is after"),
    ],
)
def test_a_bad_setting_names_itself(options, message):
    with pytest.raises(InputError, match=message):
        Settings(**options)


def test_broken_toml_is_named():
    Path("deepcritical.toml").write_text("max_rounds = ")
    with pytest.raises(InputError, match="not valid TOML"):
        Settings()


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[1] / "docs" / "configuration.md").read_text(encoding="utf-8")
    assert set(Settings.model_fields) <= set(re.findall(r"`(\w+)`", manual))
