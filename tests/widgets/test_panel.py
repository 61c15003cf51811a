"""The widget, with a stand-in for the page at the other end of its messages."""

import io
import json
import queue
import time
import zipfile
from pathlib import Path

import pytest

import deepcritical as dc
from deepcritical.widgets import assets
from deepcritical.widgets.ticker import Ticker
from tests.servers.claude import KEY, ClaudeServer
from tests.widgets import fiction

RIS = b"TY  - JOUR\nTI  - A fictional paper on dragon pox\nER  - \n"


class Page:
    def __init__(self, *arguments, **options):
        self.panel = dc.panel(*arguments, **options)
        self.parts, self.heard, self._replies = {}, [], queue.Queue()
        self.panel.send = self._hear

    def _hear(self, message, buffers=None):
        self.heard.append(message)
        self.parts |= message.get("parts", {})
        if "id" in message:
            self._replies.put(message | {"buffers": buffers})

    def ask(self, command, *buffers, **args):
        self.panel._handle_custom_msg({"id": 1, "command": command, "args": args}, list(buffers))
        return self._replies.get(timeout=120)

    def upload(self, name, content, kind="library"):
        return self.ask("upload", memoryview(content), kind=kind, name=name, size=len(content), offset=0)

    def files(self, kind="library"):
        return self.panel._commands.form["files"][kind]


def eventually(check):
    deadline = time.monotonic() + 60
    while not check():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def page():
    return Page(fiction.store(Path("runs/fable"), fiction.state()))


def test_a_page_that_opens_is_sent_everything_each_time(page):
    for _ in range(2):
        page.parts = {}
        page.ask("hello")
        eventually(lambda: set(page.parts) == {"log", "evidence", "analyses", "charts"})


def test_an_edit_made_in_code_reaches_the_page(page):
    page.ask("hello")
    page.panel.run.edit("H1", "excluded", "open label", "F0")
    eventually(lambda: page.parts.get("evidence", {}).get("rows", [{}])[0].get("use") == "excluded")


def test_each_download_stands_alone(page):
    markdown = page.ask("download", format="md")
    assert markdown["value"] == "fable.md"
    assert b"](data:image/" in markdown["buffers"][0]
    assert b"](figures/" not in markdown["buffers"][0]
    assert page.ask("download", format="html")["buffers"][0].lower().startswith(b"<!doctype html")
    assert json.loads(page.ask("download", format="ipynb")["buffers"][0])["cells"]
    names = zipfile.ZipFile(io.BytesIO(page.ask("download", format="zip")["buffers"][0])).namelist()
    assert {"fable/state.json", "fable/report.ipynb", "fable/tables/H1.csv"} <= set(names)


def test_the_cell_to_take_away_gives_the_same_verdict(page):
    names = {}
    exec(page.ask("cell", hypothesis_id="H1")["value"], names)
    assert names["h1"].pooled == page.panel.run.state.inquiries[0].verdict.pooled


def test_reopening_a_run_joins_the_one_on_show(page):
    other = Page()
    (listed,) = other.ask("earlier_runs")["value"]
    other.ask("open", folder=listed["folder"])
    assert other.panel.run is page.panel.run


def test_a_typed_key_is_used_by_each_later_step_and_never_sent_back():
    with ClaudeServer() as claude:
        page = Page(anthropic_base_url=claude.settings["anthropic_base_url"], formats="json")
        page.ask("use_key", key=f" {KEY}\n")
        page.ask("hello")
        options = {"max_hypotheses": 1, "max_tokens": None}
        page.ask(
            "start",
            question="Does BCG prevent tuberculosis?",
            sources=["sample"],
            review=False,
            options=options,
        )
        first = page.panel.run.wait()
        assert "error" not in page.ask("search_deeper", hypothesis_id="H1")
        assert first.wait().state.inquiries[0].depth == 2
        page.ask("follow_up", question="Does BCG reduce tuberculosis?")
        assert page.panel.run is not first
        assert page.panel.run.wait().state.engine.name == "claude"
    eventually(lambda: page.panel.view["run"]["phase"] == "complete")
    assert page.panel.view["form"]["key"] == "typed"
    assert KEY not in json.dumps([page.panel.get_state(), page.heard], default=str)


@pytest.mark.parametrize(
    ("command", "args", "said"),
    [
        ("stop", {}, "has no run yet"),
        ("open", {"folder": "nowhere"}, "nowhere"),
        ("attach", {"kind": "library", "path": "nowhere.ris"}, "Check the path"),
        ("_given", {"options": {}}, "Run the panel's cell again"),
        ("start", {"question": "Why?", "sources": [], "review": False, "options": {}}, "nothing to search"),
        (
            "start",
            {"question": "Why?", "sources": [], "review": False, "options": {"max_tokens": 0}},
            "max_tokens",
        ),
    ],
)
def test_a_fault_is_a_sentence(command, args, said):
    assert said in Page().ask(command, **args)["error"]


def test_an_upload_arrives_in_pieces_and_stays_in_its_folder():
    page = Page()
    for offset in range(0, len(RIS), 16):
        piece = RIS[offset : offset + 16]
        page.ask("upload", piece, kind="library", name="../../mine.ris", size=len(RIS), offset=offset)
    (file,) = page.files()
    assert (file["name"], file["detail"]) == ("mine.ris", "1 record")
    assert Path(file["path"]).parent.parent == Path("runs/uploads")
    assert Path(file["path"]).read_bytes() == RIS
    page.ask("detach", kind="library", path=file["path"])
    assert not page.files()


def test_an_upload_that_cannot_be_used_is_refused_by_its_name():
    page = Page()
    assert page.upload("noise.xlsx", b"\0\1\2" * 50, "data")["error"].startswith("noise.xlsx")
    huge = page.ask("upload", b"x", kind="data", name="huge.csv", size=2**40, offset=0)
    assert "larger than 300 MB" in huge["error"]
    assert not page.files("data")
    assert not Path("runs").exists()


def test_a_burst_of_events_is_a_few_refreshes():
    events, seen = [], []
    ticker = Ticker(lambda: bool(seen.append(len(events))))
    for event in range(500):
        events.append(event)
        ticker.poke()
    eventually(lambda: seen[-1:] == [500])
    assert len(seen) < 50


def test_the_script_is_one_module_that_parses_no_html():
    script = assets.script()
    assert script.count("export default {") == 1
    assert 'from "./' not in script
    assert not [sink for sink in ("innerHTML", "insertAdjacentHTML", "document.write") if sink in script]
