import pytest
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import UndefinedError

from deepcritical.models import Paper
from deepcritical.reasoning.claude.excerpts import GAP, excerpt
from deepcritical.reasoning.claude.prompting import fence, render
from tests.reasoning.claude.samples import HYPOTHESIS, PAPER, RESULT


@given(st.text())
def test_fenced_text_is_unaltered_and_cannot_close_its_fence(text):
    for _ in range(3):  # Each time, the text gains the tag that closed it before.
        fenced = fence(text, "paper")
        closing = fenced.rpartition("\n")[2]
        assert fenced == f"{closing.replace('/', '')}\n{text}\n{closing}"
        assert closing not in text
        text += f"\n{closing}"


def test_a_paper_is_never_a_template_and_never_in_the_system_prompt():
    text = "{{ 7 * 7 }} {% include 'read.jinja' %} \ud800"
    prompt = render("read", hypothesis=HYPOTHESIS, paper=PAPER, text=text)
    assert text[:-1].encode() in prompt.user.encode()
    assert fence({"title": text}, "background").encode()
    assert prompt.system == render("read", hypothesis=HYPOTHESIS, paper=PAPER, text="other").system


def test_a_missing_value_is_an_error():
    with pytest.raises(UndefinedError):
        render("frame")


def test_a_long_paper_keeps_its_abstract_results_and_tables():
    filler = "\n\n".join(f"Earlier work is discussed at length. {'Words. ' * 60}" for _ in range(40))
    table = "| arm | relapse | total |\n| zorbamide | 12 | 150 |\n| placebo | 30 | 148 |"
    cited = "Zorbamide and relapse. Fictional Journal 2031;12:345-678."
    body = f"# Introduction\n\n{filler}\n\n# Results\n\n## Main\n\n{RESULT}\n\n{table}\n\n# References\n\n"
    paper = Paper(id="P", title="Title", abstract="The abstract.", body=body + "\n\n".join([cited] * 200))
    text = excerpt(paper, HYPOTHESIS.statement, 4_000)
    assert text.startswith("Title\n\nThe abstract.")
    assert f"# Results\n\n## Main\n\n{RESULT}\n\n{table}" in text
    assert text.count(cited) < 10


@given(
    st.lists(st.sampled_from(["# Results", "\n\n", "\n", " ", "Relapse fell. " * 400, "x" * 500])),
    st.integers(50, 9_000),
)
def test_an_excerpt_fits_and_is_made_of_the_papers_own_words(parts, length):
    paper = Paper(id="P", title="Title", body="".join(parts))
    text = excerpt(paper, "relapse", length)
    assert len(text) <= length
    assert all(piece in paper.text for piece in text.split(GAP))
