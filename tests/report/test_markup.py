import json

import pytest
import typst
from hypothesis import example, given
from hypothesis import strategies as st
from lxml import html

from deepcritical.report import markup
from deepcritical.report.formats import html as page
from deepcritical.report.formats import typesetting
from deepcritical.report.formats.blocks import Document, Prose

PIECES = [
    *"\\$<>`*_[]()|~#@&;:!-+=.\"' \n{}1é",
    "&amp;",
    "&copy",
    "www.",
    "http://",
    "<b>",
    "1. ",
    "---",
    "a",
]
awkward = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip)


def rendered(markdown):
    return html.fromstring(page.fragment(Document("", [Prose(markdown)]))).find(".//article")


@pytest.mark.parametrize(
    ("layout", "tag"),
    [("{}", "p"), ("## {}", "h2"), ("- {}", "li"), ("> {}", "p"), ("| a |\n|---|\n| {} |", "td")],
)
@given(text=awkward)
@example(text="\\| a \\")
@example(text="1. `a` | $b$ <i>")
def test_text_renders_as_itself_wherever_it_stands(layout, tag, text):
    [element] = rendered(layout.format(markup.escape(text))).iter(tag)
    assert element.text_content() == " ".join(text.split())
    assert {child.tag for child in element} <= {"span"}


@given(awkward)
def test_mathjax_finds_no_delimiter_in_one_stretch_of_text(text):
    for stretch in rendered(markup.escape(text)).itertext():
        assert len(stretch) == 1 or not set(stretch) & set("$\\")


def test_nothing_renders_as_jupyterlabs_stand_in_for_a_formula():
    assert not any("@@" in stretch for stretch in rendered(markup.escape("@@0@@ @@@1@@@")).itertext())


def test_an_exclamation_mark_does_not_turn_a_citation_into_an_image():
    assert rendered(markup.escape("Look!") + "[1](#ref-1)").text_content().strip() == "Look!1"


def test_plain_prose_stays_readable():
    text = "Risk fell by 51% (RR 0.49, 95% CI 0.33-0.73; p > 0.05) in 1994. R & D agreed!?"
    assert markup.escape(text) == text


@given(awkward)
def test_typst_reads_a_literal_as_the_text_itself(text):
    source = f"#metadata({typesetting.literal(text)}) <text>".encode()
    assert (
        json.loads(typst.query(source, "<text>", field="value", one=True, ignore_system_fonts=True)) == text
    )
