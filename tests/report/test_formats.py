import base64
import io
import re
import shutil
import subprocess
import sys

import pandas as pd
import pypdfium2
import pytest
import typst
from lxml import html
from nbconvert import get_exporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from deepcritical import charts, report
from tests.report import runs


def pdf_text(content):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)]


def convert(name, *cells):
    return get_exporter(f"deepcritical_{name}")().from_notebook_node(new_notebook(cells=list(cells)))


def shown(source, data):
    return new_code_cell(source, outputs=[new_output("display_data", data)])


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    state = runs.hostile()
    return report.publish(state, runs.save(state, tmp_path_factory.mktemp("run")), ["html", "md", "pdf"])


@pytest.fixture(scope="module")
def own_cells():
    from PIL import Image

    Image.new("RGB", (8, 8)).save(png := io.BytesIO(), "png")
    picture = new_markdown_cell("Before\n\n![A square](attachment:a.png)\n\n![Far](https://x.invalid/a.png)")
    picture.attachments = {"a.png": {"image/png": base64.b64encode(png.getvalue()).decode()}}
    table = pd.DataFrame({"dose": range(90), "β": ["<script>é"] * 90})
    return [
        new_markdown_cell(
            "# Mine\n\n1. one\n   - *two* `three`\n\n<div onclick='x()'><img src='//x.invalid'>Hi</div>"
        ),
        picture,
        shown("forest", charts.forest(runs.pooled().inquiries[0].verdict)._repr_mimebundle_()),
        shown("table", {"text/html": table.to_html() + "<script>x()</script>", "text/plain": "table"}),
        new_code_cell(
            "1/0", outputs=[new_output("error", ename="ZeroDivisionError", evalue="no", traceback=[])]
        ),
    ]


def test_hostile_text_stays_text_in_html(hostile):
    page = html.parse(hostile["html"])
    assert page.findtext(".//title") == page.find(".//h1").text_content() == runs.HOSTILE
    assert not any("alert(1)</" in script.text or script.text == "alert(1)" for script in page.iter("script"))
    assert not page.xpath("//*[contains(@href, 'x.invalid') or contains(@src, 'x.invalid')]")


def test_hostile_text_stays_text_in_the_panels_views():
    for view in (report.summary_html, report.body_html):
        part = html.fromstring(view(runs.hostile()))
        assert runs.HOSTILE in part.text_content()
        assert not part.xpath("//script | //*[contains(@href, 'x.invalid')]")


def test_hostile_text_stays_text_in_pdf_and_markdown(hostile):
    assert "".join(runs.HOSTILE.split()) in "".join(pdf_text(hostile["pdf"])[0].split())
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1$", "", hostile["md"].read_text("utf-8"))
    assert "<script" not in prose and not re.search(r"(?<!\\)[$`]", prose)


def test_markdown_has_a_file_for_each_figure(hostile):
    figures = re.findall(r"\]\((figures/[^)]+)\)", hostile["md"].read_text("utf-8"))
    assert len(figures) == 2
    assert all(
        (hostile["md"].parent / name).read_text("utf-8").rstrip().endswith("</svg>") for name in figures
    )


def test_the_pdf_has_page_numbers_and_only_vector_figures(hostile):
    pages = pdf_text(hostile["pdf"])
    assert f"2 of {len(pages)}" in pages[1]
    kinds = {part.type for page in pypdfium2.PdfDocument(hostile["pdf"]) for part in page.get_objects()}
    assert pypdfium2.raw.FPDF_PAGEOBJ_IMAGE not in kinds


def test_the_users_own_notebook_exports_as_html_with_nothing_fetched_or_run(own_cells):
    article = html.fromstring(convert("html", *own_cells)[0]).find(".//article")
    assert [source[:14] for source in article.xpath(".//@src")] == ["data:image/png", "data:image/svg"]
    assert [script.get("type") for script in article.iter("script")] == ["application/json"]
    assert not article.xpath(".//@onclick | .//details[@open]")
    assert len(article.xpath(".//tbody/tr")) == 90


def test_the_users_own_notebook_exports_as_markdown(own_cells):
    text, resources = convert("markdown", *own_cells)
    assert [name.rpartition(".")[2] for name in resources["outputs"]] == ["png", "svg"]
    assert "ZeroDivisionError" in text


def test_a_long_table_breaks_across_pages_with_its_header_greek_and_accents(own_cells):
    pages = [page for page in pdf_text(convert("pdf", *own_cells)[0]) if "<script>é" in page]
    assert len(pages) > 1
    assert all("β" in page for page in pages)


def test_a_cell_taller_than_a_page_loses_nothing():
    table = new_markdown_cell(f"| a | b |\n|---|---|\n| one | {'word ' * 3000}last |")
    pages = pdf_text(convert("pdf", table)[0])
    assert len(pages) > 1 and "last" in pages[-1]


def test_a_missing_font_is_named(monkeypatch):
    built_in = typst.Fonts(include_system_fonts=False)
    monkeypatch.setattr(typst, "Fonts", lambda: built_in)
    with pytest.warns(UserWarning, match="字漢.*Noto Sans CJK") as caught:
        convert("pdf", new_markdown_cell("漢字 and αβγ ≥ é"))
    assert len(caught) == 1


def test_the_exporters_load_without_the_rest_of_the_product():
    heavy = {"pydantic", "typst", "pandas"}
    code = f"import sys, deepcritical.report.exporters; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "[]"


@pytest.mark.browser
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser_plots_draw_and_a_citation_opens_its_quote_with_no_request(hostile):
    from playwright.sync_api import sync_playwright

    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page()
        seen = []
        page.on(
            "request", lambda request: request.url.startswith(("file:", "data:")) or seen.append(request.url)
        )
        page.on("pageerror", seen.append)
        page.on("dialog", seen.append)
        page.goto(hostile["html"].as_uri())
        page.wait_for_selector("figure.drawn .main-svg")
        page.click("a[data-quote]")
        assert runs.HOSTILE in page.inner_text("aside:popover-open")
        assert seen == []
