import csv
import json
import shutil
from pathlib import Path

import jsonschema
import nbformat
import pytest
from lxml import html
from nbclient import NotebookClient

import deepcritical as dc
from deepcritical import report, stats
from deepcritical.errors import InputError
from deepcritical.models import VERDICT_MIME, Edit, FusedDataset, GOAnnotation, ResearchState
from deepcritical.report.schema import Report
from tests.report import runs

SCHEMA = Path(__file__).parents[2] / "docs" / "report.schema.json"
SECTIONS = [
    "Executive summary",
    "Introduction",
    "Methods",
    "Results",
    "Discussion",
    "Future directions",
    "References",
]


def publish(state, folder, *formats):
    return report.publish(state, runs.save(state, folder), formats)


def text_of(state, folder):
    return publish(state, folder, "md")["md"].read_text(encoding="utf-8")


def exclude(state, index=0):
    first = state.inquiries[0]
    edit = Edit(hypothesis_id="H1", finding_id=first.findings[index].id, field="excluded", value="Wrong dose")
    state.edits.append(edit)
    return runs.decide(state)


def add_note(path):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_markdown_cell("A note of my own"))
    nbformat.write(notebook, path)
    return path.read_bytes()


@pytest.mark.parametrize("run", [runs.pooled, runs.qualitative, runs.empty, runs.partial, runs.begin])
def test_every_run_gets_the_summary_table_and_then_all_sections(run, tmp_path):
    paths = publish(run(), tmp_path, "md")
    headings = [line[3:] for line in paths["md"].read_text("utf-8").splitlines() if line.startswith("## ")]
    assert headings[:8] == ["Summary of findings", *SECTIONS]
    nbformat.validate(json.loads(paths["ipynb"].read_bytes()))
    jsonschema.validate(json.loads(paths["json"].read_bytes()), json.loads(SCHEMA.read_bytes()))


def test_the_published_schema_is_that_of_the_model():
    assert json.loads(SCHEMA.read_bytes()) == Report.model_json_schema(mode="serialization")


def test_report_json_gives_the_verdict_and_resolves_each_finding():
    summary = report.summary(runs.pooled())
    [verdict] = summary["verdicts"]
    assert (summary["status"], summary["engine"], verdict["verdict"]) == ("complete", "local", "supported")
    assert verdict["pooled"]["k"] == len(runs.TRIALS)
    assert [each["paper_id"] for each in verdict["findings"]] == [
        each["id"] for each in summary["references"]
    ]


def test_an_uncovered_question_cites_nothing(tmp_path):
    summary = report.summary(runs.empty())
    assert summary["references"] == summary["verdicts"][0]["findings"] == []
    assert "Moss" not in text_of(runs.empty(), tmp_path)


def test_not_searched_failed_and_nothing_found_are_three_statements(tmp_path):
    unsearched, failed, fruitless = (runs.inquiry(f"H{number}") for number in (1, 2, 3))
    unsearched.searches = []
    failed.searches[0].status = "failed"
    state = runs.decide(runs.begin(unsearched, failed, fruitless))
    reasons = [verdict["reason"] for verdict in report.summary(state)["verdicts"]]
    for reason, words in zip(reasons, ("not searched", "Every search failed", "was found"), strict=True):
        assert words in reason and f"| {reason} |" in text_of(state, tmp_path)


def test_a_paper_that_could_not_be_read_and_a_passing_failure_are_named(tmp_path):
    state = runs.pooled()
    [first] = state.inquiries
    runs.hit(state, first, runs.paper("Lost", "Text."), "unreadable")
    first.hits["lost"].reason = "The connection dropped."
    first.searches.append(first.searches[0].model_copy(update={"status": "failed", "error": "HTTP 502"}))
    text = text_of(state, tmp_path)
    assert "| H1 | Lost 2030 | The connection dropped. |" in text
    assert "One search of PubMed failed, though another was answered: HTTP 502." in text


def test_a_partial_run_says_why_and_gives_no_verdict_that_it_lacks(tmp_path):
    text = text_of(runs.partial(), tmp_path)
    assert "**Partial report.** The time limit was reached." in text
    assert "| H2. Zorbex causes hiccups | Not decided |" in text
    assert [each["decided"] for each in report.summary(runs.partial())["verdicts"]] == [True, False]


def test_results_and_methods_keep_unlike_things_apart(tmp_path):
    state = exclude(runs.qualitative(), 1)
    text = text_of(state, tmp_path)
    parts = {part.partition("\n")[0]: part for part in reversed(text.split("\n#### "))}
    assert "more common among users" in parts["Quotes against"]
    assert "mice" in parts["Animal and cell studies"] and "mice" not in parts["Quotes for"]
    assert "~~“Zorbex abolished glimmer fever altogether.”~~" in parts["Retracted or excluded"]
    machine, user = text.split("Exclusions by the program")[1].split("### Limits")[0].split("by the user.")
    assert "retracted" in machine and "Wrong dose" not in machine and "Wrong dose" in user
    for fact in (
        "(exploratory)",
        "arXiv failed: HTTP 503",
        "all:zorbex",
        "not known to be clear",
        "could not be told apart",
    ):
        assert fact in text
    assert "jove" not in [each["paper_id"] for each in report.summary(state)["verdicts"][0]["findings"]]


def test_references_are_numbered_as_they_are_first_cited(tmp_path):
    page = html.parse(publish(runs.qualitative(), tmp_path, "html")["html"])
    cited = list(dict.fromkeys(page.xpath("//article//a[starts-with(@href, '#ref-')]/@href")))
    assert cited == [f"#{id}" for id in page.xpath("//a[starts-with(@id, 'ref-')]/@id")]
    assert len(cited) == len(report.summary(runs.qualitative())["references"])


def test_a_gene_and_an_update_get_their_sections(tmp_path):
    state = runs.pooled()
    term = GOAnnotation(
        gene_id="X0", go_id="GO:0", go_term="glimmering", evidence_code="IDA", aspect="P", negated=True
    )
    state.gene = FusedDataset(gene_id="X0", symbol="GLM1", protein="Glimmerin", annotations=[term])
    state.changes = ["One new study"]
    text = text_of(state, tmp_path)
    for fact in ("### Gene dossier: GLM1", "NOT glimmering", "charts.gene(", "- One new study."):
        assert fact in text


def test_run_all_reproduces_the_outputs_after_a_move_and_follows_the_table(tmp_path):
    state = exclude(runs.hostile())
    state.inquiries.append(second := (other := runs.pooled()).inquiries[0])
    second.hypothesis.id = "H2"
    state.papers |= other.papers
    publish(state, tmp_path / "before")
    folder = shutil.move(tmp_path / "before", tmp_path / "after")
    published, rerun = (nbformat.read(folder / "report.ipynb", 4) for _ in range(2))
    [again] = [nbformat.v4.new_code_cell(cell.source) for cell in rerun.cells if cell.id == "h2-verdict"]
    change = "path = Path('tables/H2.csv'); path.write_bytes(path.read_bytes().replace(b',40,', b',400,'))"
    rerun.cells += [nbformat.v4.new_code_cell(change), again]

    NotebookClient(rerun, resources={"metadata": {"path": folder}}).execute()

    for before, after in zip(published.cells, rerun.cells, strict=False):
        assert [each.data for each in before.get("outputs", [])] == [
            each.data for each in after.get("outputs", [])
        ]
    assert again.outputs[0].data[VERDICT_MIME]["verdict"] != second.verdict.verdict


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "cp1252"), ("\t", "utf-16")])
def test_the_study_table_reads_back_as_a_spreadsheet_saves_it(delimiter, encoding, tmp_path):
    publish(state := runs.pooled(), tmp_path)
    path = tmp_path / "tables" / "H1.csv"
    typed = path.read_text("utf-8-sig").replace("events_control", "Events control").replace(",rand", ", Rand")
    path.write_text(f"{typed}Total,\n".replace(",", delimiter), encoding)
    assert stats.from_frame(report.read_table(path)) == state.study_table(state.inquiries[0])


def test_no_cell_of_the_study_table_is_a_formula(tmp_path):
    publish(runs.hostile(), tmp_path)
    with (tmp_path / "tables" / "H1.csv").open(encoding="utf-8-sig", newline="") as table:
        cells = [cell for row in csv.reader(table) for cell in row]
    assert "'=Abara 2030" in cells
    assert not any(cell.startswith(("=", "+", "@")) for cell in cells)


def test_export_keeps_an_edited_notebook_and_exports_from_it(tmp_path):
    state = runs.pooled()
    edited = add_note(publish(state, tmp_path)["ipynb"])
    assert "A note of my own" in report.export(state, tmp_path, "md").read_text("utf-8")
    assert report.export(state, tmp_path, "ipynb").read_bytes() == edited


def test_when_the_run_moves_on_an_edited_notebook_stays_and_a_new_one_stands_beside_it(tmp_path):
    state = runs.pooled()
    edited = add_note(publish(state, tmp_path, "md")["ipynb"])
    paths = publish(exclude(state), tmp_path)
    assert (tmp_path / "report.ipynb").read_bytes() == edited
    assert paths["ipynb"].name == "report-2.ipynb"
    assert "Wrong dose" in paths["md"].read_text("utf-8")


def test_an_untouched_notebook_is_brought_up_to_date(tmp_path):
    state = runs.pooled()
    publish(state, tmp_path)
    path = publish(exclude(state), tmp_path)["ipynb"]
    assert path.name == "report.ipynb" and "Wrong dose" in path.read_text("utf-8")


def test_an_edited_table_is_never_lost(tmp_path):
    state = runs.pooled()
    publish(state, tmp_path)
    table = tmp_path / "tables" / "H1.csv"
    table.write_bytes(mine := table.read_bytes().replace(b",40,900", b",41,900"))
    report.export(state, tmp_path, "json")
    assert table.read_bytes() == mine

    state.inquiries[0].findings.pop(0)
    publish(runs.decide(state), tmp_path)
    assert b"Abara" not in table.read_bytes()
    assert [path.read_bytes() for path in table.parent.glob("H1-edited-*.csv")] == [mine]


def test_a_rerun_that_changed_the_verdict_is_flagged_in_exports(tmp_path):
    state = runs.pooled()
    notebook = nbformat.read(path := publish(state, tmp_path)["ipynb"], 4)
    [cell] = [cell for cell in notebook.cells if cell.id == "h1-verdict"]
    cell.outputs[0].data[VERDICT_MIME]["verdict"] = "inconclusive"
    nbformat.write(notebook, path)
    assert "has changed since the text was written" in report.export(state, tmp_path, "md").read_text("utf-8")


def test_the_users_style_travels_with_the_folder(tmp_path):
    (style := tmp_path / "mine.csl").write_bytes(report.read_style("apa"))
    state = runs.pooled()
    state.config["citation_style"] = str(style)
    publish(state, tmp_path / "run")
    style.unlink()
    assert "Abara, A. B., & Lund, C. D. (2026)" in report.export(state, tmp_path / "run", "md").read_text(
        "utf-8"
    )


def test_a_state_read_back_from_disk_gives_the_same_notebook(tmp_path):
    state = exclude(runs.qualitative())
    first = publish(state, tmp_path / "a")["ipynb"].read_bytes()
    assert (
        publish(ResearchState.model_validate_json(state.model_dump_json()), tmp_path / "b")[
            "ipynb"
        ].read_bytes()
        == first
    )


def test_an_unknown_format_and_a_broken_notebook_are_refused_with_nothing_lost(tmp_path):
    with pytest.raises(InputError, match="Choose from ipynb"):
        report.export(runs.empty(), tmp_path, "docx")
    (tmp_path / "report.ipynb").write_text("{ half saved")
    with pytest.raises(InputError, match="not a notebook"):
        report.export(runs.empty(), tmp_path, "md")
    assert (tmp_path / "report.ipynb").read_text() == "{ half saved"


def test_the_text_gives_the_common_effect_that_the_rule_and_the_forest_plot_use(tmp_path):
    run = dc.research("Does BCG prevent tuberculosis?", library="sample", sources=[], runs_dir=tmp_path)
    # Sparse counts make it Mantel–Haenszel. Inverse variance gives 0.65 (0.60 to 0.70).
    assert "A common-effect model gives 0.64 (0.59 to 0.69)." in run.export("md").read_text("utf-8")
