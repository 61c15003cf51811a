import base64
import io
import json

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcritical.kernel.inert import PLOTLY, inert
from deepcritical.kernel.outputs import MAX_TEXT, Transcript, tidy
from deepcritical.kernel.scripts import stills

JSON = st.recursive(
    st.none() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["data", "layout", "type", "x"]), inner),
    max_leaves=6,
)
MIMES = st.sampled_from(["text/plain", "text/html", "image/png", "image/svg+xml", PLOTLY, "text/markdown"])


def kept(mime, value):
    return inert({"output_type": "display_data", "data": {mime: value}, "metadata": {}})["data"].get(mime)


def svg(inside):
    return f'<svg xmlns="http://www.w3.org/2000/svg">{inside}</svg>'


@pytest.mark.parametrize(
    ("mime", "value"),
    [
        ("application/javascript", "run()"),
        ("text/markdown", "![](https://example.org/a.png)"),
        ("text/html", "<script>run()</script>"),
        ("image/png", '"><script>run()</script>'),
        ("image/svg+xml", svg("<script>run()</script>")),
        ("image/svg+xml", svg('<rect onload="run()"/>')),
        ("image/svg+xml", svg('<use href="https://example.org/a.svg"/>')),
        ("image/svg+xml", svg('<rect style="fill: url(https://example.org)"/>')),
        ("image/svg+xml", svg("<style>p {display: none}</style>")),
        ("image/svg+xml", '<!DOCTYPE svg [<!ENTITY e "text">]>' + svg("<text>&e;</text>")),
        (PLOTLY, {"data": [{"type": "scattermap"}]}),
    ],
)
def test_active_output_is_dropped(mime, value):
    assert kept(mime, value) is None


def test_a_table_keeps_only_its_text():
    cell = '<td colspan="2"><img src="a">1 &lt; 2<script>run()</script></td>'
    table = f'<table onclick="run()"><tr>{cell}</tr></table>'
    assert kept("text/html", table) == '<table><tr><td colspan="2">1 &lt; 2</td></tr></table>'


def test_a_plotly_figure_loses_its_links_and_pictures():
    layout = {"images": [{"source": "a.png"}], "title": {"text": "<b>p < 1</b><a href='b'>"}}
    figure = kept(PLOTLY, {"data": [{"x": [1]}], "layout": layout, "config": {"plotlyServerURL": "c"}})
    assert figure == {"data": [{"x": [1]}], "layout": {"title": {"text": "<b>p < 1</b>&lt;a href='b'>"}}}


def test_a_matplotlib_svg_is_kept():
    from matplotlib.figure import Figure

    figure, text = Figure(), io.StringIO()
    figure.add_subplot().plot([1, 2])
    figure.savefig(text, format="svg")
    assert "<path" in kept("image/svg+xml", text.getvalue())


@given(
    st.sampled_from(["display_data", "execute_result", "stream", "error"]), st.dictionaries(MIMES, JSON), JSON
)
def test_any_message_gives_valid_outputs(kind, data, other):
    transcript = Transcript()
    content = dict.fromkeys(("metadata", "text", "ename", "evalue", "traceback"), other)
    transcript.add({"msg_type": kind, "content": content | {"data": data, "name": "stdout"}})
    transcript.outputs = [inert(output) for output in transcript.outputs]
    for output in transcript.result("test").outputs:
        nbformat.validate(output, ref="output", version=4)


def test_long_text_keeps_both_ends_and_no_terminal_codes():
    text = tidy("\x1b[31mfirst\x07" + "." * 10**6 + "last")
    assert text.startswith("first.") and text.endswith(".last") and len(text) <= MAX_TEXT


@pytest.mark.parametrize(
    ("kind", "options", "drawn"),
    [
        ("scatter", {"x": "dose", "y": "score", "error_y": "dose", "facet_col": "arm", "log_x": True}, True),
        ("bar", {"x": "dose", "y": "score", "color": "arm"}, True),
        ("box", {"x": "arm", "y": "score"}, True),
        ("histogram", {"x": "score", "color": "arm"}, True),
        ("bar", {"x": "arm", "y": "score"}, False),
        ("pie", {"names": "arm"}, False),
    ],
)
def test_a_plotly_figure_gets_a_true_still_or_a_note(kind, options, drawn):
    import plotly.express as px

    table = {"arm": ["a", "a", "b", "b"], "dose": [1, 2, 1, 2], "score": [1.5, 2.0, 3.0, 4.5]}
    figure = json.loads(getattr(px, kind)(table, title="Scores", **options).to_json())
    data = stills.add_still({"content": {"data": {PLOTLY: figure}}})["content"]["data"]
    assert ("image/png" in data, "interactive only" not in data["text/plain"]) == (drawn, drawn)


async def test_figures_leave_the_sandbox_with_a_picture(run):
    result = await run(
        "import plotly.graph_objects as go; go.Figure(go.Bar(x=['a', 'b'], y=[1, 2]))",
        "import matplotlib.pyplot as plt; plt.plot([1, 2]); plt.show()",
        "display({'application/javascript': 'run()'}, raw=True)",
    )
    assert [base64.b64decode(image)[1:4] for image in result.data("image/png")] == [b"PNG", b"PNG"]
    assert result.data(PLOTLY)[0]["data"][0]["y"] == [1, 2]
    assert not result.data("application/javascript")
