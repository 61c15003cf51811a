import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from deepcritical.cli import main

BCG = "Does BCG prevent tuberculosis?"
TABLE = (
    "study,events_treatment,total_treatment,events_control,total_control\nA,5,100,10,100\nB,7,120,16,118\n"
)


def test_the_demo_prints_its_verdicts_and_writes_its_reports(capsys):
    assert main(["demo", "--out", "out"]) == 0
    printed = capsys.readouterr().out
    for line in (
        "supported, RR 0.49 (0.33-0.73)",
        "refuted, RR 1.06 (0.96-1.18)",
        "inconclusive, RR 0.51",
        "The models disagree",
        "supported, OR 1.24",
        "these data alone do not establish cause",
    ):
        assert line in printed
    for suffix in ("ipynb", "json", "html", "md"):
        assert len(list(Path("out").glob(f"*/report.{suffix}"))) == 5


def test_ask_verify_and_export(capsys):
    assert main(["ask", BCG, "--library", "sample", "--out", "run", "--json", "--formats", "json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out) == json.loads(Path("run/report.json").read_text(encoding="utf-8"))
    assert "Round 1" in printed.err
    assert main(["export", "run", "--format", "md"]) == 0
    assert Path("run/report.md").exists()
    assert main(["verify", "run"]) == 0
    source = next(Path("run/sources").iterdir())
    source.write_text("Something else.")
    assert main(["verify", "run"]) == 1
    assert source.name in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", " "], "empty"),
        (["ask", "x" * 1001], "1,001 characters"),
        (["ask", BCG, "--library", "absent.ris"], "absent.ris"),
        (["ask", BCG, "--library", "sample", "--data", "absent.csv"], "absent.csv"),
        (["ask", BCG, "--sources", "none"], "nothing to search"),
        (["ask", BCG, "--sources", "scholar"], "pubmed"),
        (["ask", BCG, "--library", "sample", "--engine", "claude"], "ANTHROPIC_API_KEY"),
        (["pool", "absent.csv"], "absent.csv"),
        (["refs", "absent.ris"], "absent.ris"),
        (["batch", "absent.txt"], "absent.txt"),
        (["resume", "."], "not a run folder"),
    ],
)
def test_bad_input_gets_one_message_and_exit_2(arguments, cause, capsys):
    assert main(arguments) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert cause in printed.err
    assert not list(Path().iterdir())


def test_pool_prints_every_model(capsys):
    Path("table.csv").write_text(TABLE)
    assert main(["pool", "table.csv", "--measure", "or", "--json"]) == 0
    pooled = json.loads(capsys.readouterr().out)
    assert (pooled["k"], pooled["measure"], set(pooled["models"])) == (
        2,
        "OR",
        {"common", "DL", "REML", "PM"},
    )


def test_refs_merges_duplicates(capsys):
    record = "TY  - JOUR\nID  - {}\nTI  - A fictional trial of zorbamide\nDO  - 10.5555/z\nER  - \n"
    Path("two.ris").write_text(record.format("a") + record.format("b"))
    assert main(["refs", "two.ris", "--dedupe", "--json"]) == 0
    [merged] = json.loads(capsys.readouterr().out)
    assert merged["custom"]["merged_ids"] == ["a", "b"]


def test_a_batch_makes_one_table_and_repeats_no_finished_run():
    Path("questions.txt").write_text(f"# Mine\r\n{BCG}\r\n\r\n=1+1 prevents gout\r\n", encoding="utf-8-sig")
    command = ["batch", "questions.txt", "--library", "sample", "--formats", "json", "--out", "out"]
    assert main(command) == 0
    logs = [log.read_bytes() for log in Path("out").glob("*/events.jsonl")]
    assert main(command) == 0
    assert [log.read_bytes() for log in Path("out").glob("*/events.jsonl")] == logs
    with Path("out/summary.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["question"], row["verdict"]) for row in csv.DictReader(file)]
    assert rows == [(BCG, "supported"), ("'=1+1 prevents gout", "inconclusive")]


def test_doctor_reports_sandbox_models_and_exporters(capsys):
    assert main(["doctor", "--sources", "none"]) == 0
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("ANTHROPIC_API_KEY", "Sandbox", "MiniLM", "deepcritical_pdf"))


def test_help_loads_nothing_heavy():
    code = "import sys, deepcritical.cli.arguments as a; a.build().format_help(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pydantic", "numpy", "pandas", "anthropic", "mcp"} & set(loaded.split())
