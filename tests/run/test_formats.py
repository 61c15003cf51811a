"""A folder stored by an earlier release opens whole. Each format has one here, which is never regenerated."""

import json
import shutil
from pathlib import Path

import deepcritical as dc


def holds(opened, stored):
    """Whether all that was stored is still there. A later release may add fields."""
    if isinstance(stored, dict):
        return all(key in opened and holds(opened[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(opened) == len(stored) and all(map(holds, opened, stored))
    return opened == stored


def test_format_1_opens_whole_and_can_be_edited(tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "run")
    stored = json.loads((folder / "state.json").read_text(encoding="utf-8"))
    run = dc.open_run(folder)
    assert holds(run.state.model_dump(mode="json"), stored)
    assert len(run.events) == len((folder / "events.jsonl").read_bytes().splitlines())
    assert run.verdicts.k["H1"] == 5

    run.undo(run.state.edits[0].id)
    assert list(run.verdicts.loc["H1", ["verdict", "k"]]) == ["supported", 6]
