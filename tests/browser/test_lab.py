"""The panel as people use it, in real JupyterLab."""

import json
import re
import threading
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.servers.claude import KEY, ClaudeServer
from tests.widgets import fiction
from tests.widgets.fiction import HOSTILE

pytestmark = pytest.mark.browser


class Panel:
    def __init__(self, notebook, arguments="", *, name="panel", fresh=True):
        code = f"import deepcritical as dc\n{name} = dc.panel({arguments})\n{name}"
        self.node = notebook.run(code, fresh=fresh).locator(".dc-panel")
        self.page, self.find, self.field = notebook.page, self.node.locator, self.node.get_by_label
        self.phase, self.estimate = self.find(".dc-phase"), self.find(".dc-estimate")
        self.rows, self.source = self.find(".dc-rows .dc-cells"), self.find(".dc-inspector:visible")

    def press(self, name):
        self.node.get_by_role("button", name=name, exact=True).click()

    def tab(self, name):
        self.node.get_by_role("tab", name=name).first.click()

    def click_point(self, trace, number):
        """Plotly takes clicks on a layer above its points, so the mouse goes to the point's place."""
        point = self.find(".dc-plot .trace:has(.point)").nth(trace).locator(".point").nth(number)
        point.hover(force=True)
        self.find(".dc-plot[data-pointing]").wait_for()
        point.click(force=True)

    def wait_until_complete(self):
        expect(self.phase).to_have_text(re.compile("Complete|Partial"))
        assert self.phase.text_content() == "Complete", self.find(".dc-status").inner_text()

    def download(self, label):
        with self.page.expect_download() as download:
            self.press(f"Download {label}")
        return download.value.path()


def stored(notebook, name, state):
    return repr(str(fiction.store(notebook.path.parent / "runs" / name, state)))


def saved_summary(notebook):
    return notebook.save().cells[0].outputs[-1].data["text/html"]


def test_a_question_is_answered_corrected_and_downloaded(notebook):
    panel = Panel(notebook)
    expect(panel.node).to_contain_text("No key is set")
    panel.press("Does warfarin prevent stroke in atrial fibrillation?")
    expect(panel.field("Sample library")).to_be_checked()
    expect(panel.field("PubMed")).not_to_be_checked()
    panel.field("Question", exact=True).fill("")
    panel.field("Question", exact=True).press_sequentially("Does BCG prevent tuberculosis?")
    panel.press("Start")

    expect(panel.find(".dc-card .dc-verdict")).to_have_text("Supported")
    panel.wait_until_complete()
    assert "0.49 (0.33 to 0.73)" in saved_summary(notebook)
    assert notebook.path.stat().st_size < 20_000
    panel.tab("Evidence")
    expect(panel.rows).to_have_count(13)

    panel.tab("Analysis")
    expect(panel.estimate).to_have_text("0.49")
    panel.click_point(-1, 1)
    expect(panel.source.locator("h3")).to_have_text("Ferguson & Simes 1949")
    expect(panel.source.locator("mark.dc-number")).to_have_text(["6", "306", "29", "303"])
    panel.source.get_by_label("Reason for excluding").fill("infants only")
    panel.press("Exclude study")
    expect(panel.estimate).to_have_text("0.52")
    expect(panel.find(".dc-plot")).not_to_contain_text("Ferguson")

    notebook.reload()
    expect(panel.estimate).to_have_text("0.52")
    for chart in ("Funnel", "Evidence map"):
        panel.tab(chart)
        expect(panel.find(".dc-plot")).to_have_attribute("aria-label", re.compile(chart))

    panel.tab("Report")
    expect(panel.node.frame_locator("iframe").locator("body")).to_contain_text("infants only")
    assert panel.download("PDF").read_bytes().startswith(b"%PDF")
    assert json.loads(panel.download("JSON").read_bytes())["verdicts"][0]["pooled"]["k"] == 12
    assert any(
        name.endswith("tables/H1.csv") for name in zipfile.ZipFile(panel.download("Whole run")).namelist()
    )

    panel.tab("Analysis")
    panel.press("Undo: Ferguson & Simes 1949 excluded: infants only")
    expect(panel.estimate).to_have_text("0.49")


def test_a_run_is_reviewed_paused_reloaded_stopped_and_resumed(notebook):
    reading, may_answer = threading.Event(), threading.Event()

    def slow_reader(_):
        reading.set()
        may_answer.wait(600)

    papers = [fiction.trial(number, pooled=True)[0] for number in range(3, 7)]
    records = "".join(
        f"TY  - JOUR\nTI  - {paper.title}\nAU  - {paper.authors[0]}\nAB  - {paper.abstract}\nER  - \n"
        for paper in papers
    )
    with ClaudeServer(read=slow_reader) as claude:
        address = claude.settings["anthropic_base_url"]
        panel = Panel(notebook, f"sources='none', max_hypotheses=1, anthropic_base_url={address!r}")
        panel.field("Anthropic API key").first.fill(KEY)
        panel.page.keyboard.press("Enter")
        expect(panel.node).to_contain_text("Claude will run")
        upload = {"name": "fables.ris", "mimeType": "text/plain", "buffer": records.encode()}
        panel.find("input[data-kind=library]").set_input_files(upload)
        expect(panel.find(".dc-files").first).to_contain_text("4 records")
        panel.field("Let me review").check()
        panel.field("Question", exact=True).fill("Does fablimab prevent sneezing?")
        panel.press("Start")

        panel.find(".dc-review input").fill("Fablimab reduces relapse")
        panel.press("Approve and search")
        expect(panel.find(".dc-agents [aria-current=true]")).to_have_text("Analysis")
        assert reading.wait(120)
        expect(panel.find(".dc-log [data-kind=delta]").first).not_to_be_empty()
        panel.field("Note to the manager").fill("Mind the dragons")
        panel.press("Send")
        expect(panel.find(".dc-log")).to_contain_text("Mind the dragons")
        panel.press("Pause")
        expect(panel.phase).to_have_text("Paused")
        panel.press("Resume")
        expect(panel.phase).to_have_text("Running")

        # Another cell runs, and while it holds the kernel the panel's clock still moves.
        busy = "import pathlib, time\nprint(6 * 7)\nwhile not pathlib.Path('done').exists(): time.sleep(0.05)"
        expect(notebook.run(busy).locator(".jp-OutputArea")).to_contain_text("42")
        clock = panel.find(".dc-meter", has_text="Time")
        expect(clock).not_to_have_text(clock.text_content())
        (notebook.path.parent / "done").touch()

        notebook.reload()
        expect(panel.find(".dc-log")).to_contain_text("Mind the dragons")
        panel.press("Stop")
        expect(panel.phase).to_have_text("Partial")
        panel.press("Resume")
        expect(panel.phase).to_have_text("Running")
        may_answer.set()
        panel.wait_until_complete()

    expect(panel.find(".dc-card h3")).to_have_text("Fablimab reduces relapse")
    expect(panel.find(".dc-card .dc-verdict")).to_have_text("Supported")
    state = notebook.run("import ipywidgets\nprint('sk-ant' in str(ipywidgets.Widget.get_manager_state()))")
    expect(state.locator(".jp-OutputArea")).to_have_text("False")
    notebook.save()
    assert KEY not in notebook.page.content()
    files = filter(Path.is_file, notebook.path.parent.rglob("*"))
    assert not [path for path in files if KEY.encode() in path.read_bytes()]


def test_markup_stays_text(notebook):
    state = fiction.state(question=f"Does {HOSTILE} work?")
    state.inquiries[0].hypothesis.statement = HOSTILE
    state.papers["unread"].title = state.papers["unread"].abstract = HOSTILE
    state.papers["trial-0"].authors = [HOSTILE]
    state.inquiries[0].verdict.analysis.effects[0].study = HOSTILE
    state.warnings = [HOSTILE]
    panel = Panel(notebook, stored(notebook, "hostile", state))
    expect(panel.find(".dc-title")).to_contain_text(HOSTILE)
    expect(panel.find(".dc-card h3")).to_have_text(HOSTILE)
    panel.tab("Evidence")
    expect(panel.rows.first).to_contain_text(HOSTILE)
    panel.field("Show").select_option("Unread hits")
    panel.rows.first.click()
    expect(panel.source.locator(".dc-source")).to_contain_text(HOSTILE)
    panel.tab("Analysis")
    expect(panel.find(".dc-plot")).to_contain_text("<img src=x")
    panel.tab("Report")
    expect(panel.node.frame_locator("iframe").locator("h1")).to_contain_text("<script>")
    assert notebook.page.locator(".jp-OutputArea :is(img[src=x], script)").count() == 0
    assert notebook.page.evaluate("window.hacked") is None


def test_two_panels_keep_apart_and_a_fault_is_a_sentence(notebook):
    first = Panel(notebook, stored(notebook, "first", fiction.state(5)))
    stored(notebook, "second", fiction.state(8, "Is this the second run?"))
    second = Panel(notebook, "library='sample'", name="other", fresh=False)
    second.press("Start")
    expect(second.node.get_by_role("alert")).to_contain_text("The question is empty. Write one such as")
    expect(first.node.get_by_role("alert")).to_be_empty()

    second.press("Earlier runs")
    second.node.get_by_role("button", name="Is this the second run?").click()
    expect(second.find(".dc-title")).to_have_text("Is this the second run?")
    for panel in (first, second):
        panel.tab("Analysis")
    second.field("Smallest effect that matters", exact=True).fill("0.5")
    second.page.keyboard.press("Enter")
    expect(second.find(".dc-plot")).to_contain_text("too small to matter, 0.50 to 2.00")
    expect(first.find(".dc-plot")).to_contain_text("too small to matter, 0.90 to 1.11")

    second.field("Open a study").select_option("F0")
    events = second.source.get_by_label("Events in treatment")
    events.fill("999")
    events.press("Enter")
    expect(second.node.get_by_role("alert")).to_contain_text("With that change to Fable0")
    expect(events).to_have_value("11")


def test_two_thousand_rows_by_keyboard_in_a_narrow_dark_window(notebook):
    panel = Panel(notebook, stored(notebook, "large", fiction.state(2000)))
    notebook.page.set_viewport_size({"width": 900, "height": 800})
    notebook.theme("Dark")
    expect(panel.node).to_have_attribute("data-theme", "dark")
    keys = notebook.page.keyboard
    panel.node.get_by_role("tab", name="Hypotheses").focus()
    keys.press("ArrowRight")
    expect(panel.find(".dc-toolbar")).to_contain_text("2,000 rows")
    expect(panel.rows.nth(1)).to_contain_text("Preprint")
    expect(panel.rows.nth(2)).to_contain_text("Retracted")
    assert panel.rows.count() < 30

    for key in ("Tab", "Tab", "Tab", "End", "ArrowUp"):
        keys.press(key)
    expect(panel.source.locator("h3")).to_contain_text("Fictional trial 1998 ")
    expect(panel.source.locator("mark")).to_contain_text("Relapse occurred in")
    expect(panel.source.get_by_role("link")).to_have_attribute("href", "https://doi.org/10.5555/fable.1998")
    assert panel.node.evaluate("node => node.scrollWidth <= node.clientWidth")

    panel.press("Study")
    panel.press("Study")
    expect(panel.rows.first).to_contain_text("Fable1999")
    panel.field("Filter the evidence").fill("retracted")
    expect(panel.rows).to_contain_text(["Fable2 "])
    expect(panel.rows).to_have_count(1)


def test_a_saved_notebook_is_readable_without_its_kernel(notebook):
    panel = Panel(notebook, stored(notebook, "saved", fiction.state()))
    summary = notebook.page.locator(".dc-saved")
    expect(panel.phase).to_have_text("Complete")
    expect(summary).to_be_hidden()
    notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    notebook.reload()
    expect(summary).to_be_visible()
    expect(summary).to_contain_text("Supported")
