import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcritical import jats
from deepcritical.errors import InputError

FRONT = """<front><journal-meta><journal-title-group><journal-title>Fictional Trials</journal-title>
</journal-title-group></journal-meta><article-meta>
<article-id pub-id-type="doi">10.5555/ZORB</article-id><article-id pub-id-type="pmc">70</article-id>
<title-group><article-title><italic>Zorba</italic> for fever</article-title></title-group>
<contrib-group><contrib contrib-type="editor"><name><surname>Editor</surname></name></contrib>
<contrib contrib-type="author"><name><surname>Example</surname><given-names>Ada</given-names></name></contrib>
<contrib><collab>Zorb Group<contrib-group><contrib><name><surname>Member</surname></name></contrib>
</contrib-group></collab></contrib></contrib-group>
<pub-date><year>2021</year></pub-date><fpage>3</fpage><lpage>9</lpage>
<abstract abstract-type="teaser"><p>Read on.</p></abstract>
<abstract><sec><title>Results:</title><p>Fever fell.</p></sec></abstract></article-meta></front>"""
REFERENCES = '<back><ref-list><ref><pub-id pub-id-type="pmid">99</pub-id></ref></ref-list></back>'


def article(body, prolog="", rest=""):
    return f"{prolog}<article>{FRONT}<body>{body}</body>{REFERENCES}{rest}</article>"


def body_of(*parts, **named):
    return jats.parse(article(*parts, **named).encode(), "library")[0].body


def test_the_record_is_the_articles_own():
    [paper] = jats.parse(article("").encode(), "library")
    assert (paper.id, paper.pmid, paper.pmcid) == ("doi:10.5555/zorb", "", "PMC70")
    assert (paper.title, paper.abstract) == ("Zorba for fever", "Results: Fever fell.")
    assert (paper.authors, paper.year, paper.pages) == (["Example, Ada", "Zorb Group"], 2021, "3-9")


def test_sections_become_headings():
    body = "<p>One.</p><sec><title>A</title><sec><title>B</title><p>Two.</p></sec></sec>"
    assert body_of(body) == "One.\n\n# A\n\n## B\n\nTwo."


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("10<sup>5</sup> of CO<sub>2</sub>", "10^5 of CO2"),
        ('in 12<sup><xref ref-type="bibr">3</xref></sup>', "in 12[3]"),
        ('in 12<xref ref-type="bibr"><sup>3</sup></xref>', "in 12[3]"),
        ('[<xref ref-type="bibr">3</xref>, <xref ref-type="bibr">4</xref>]', "[3, 4]"),
        ("<math>\n <msup><mi>I</mi><mn>2</mn></msup>\n <mo>=</mo>\n <mn>0</mn>\n</math>", "I^2=0"),
    ],
)
def test_raised_text_never_joins_a_number(markup, text):
    assert body_of(f"<p>{markup}</p>") == text


def test_a_table_has_one_header_and_its_cells_in_their_columns():
    table = """<table-wrap><label>Table 1</label><caption><p>Fevers</p></caption><table>
        <thead><tr><th rowspan="2">Day</th><th colspan="2">Zorba</th></tr>
        <tr><th>n</th><th>N</th></tr></thead>
        <tbody><tr><td rowspan="2">7</td><td>3|4</td><td rowspan="2">40</td></tr><tr><td>5</td></tr></tbody>
        </table></table-wrap>"""
    rows = (
        "Table 1. Fevers\n\n| Day | Zorba n | Zorba N |\n| --- | --- | --- |\n| 7 | 3¦4 | 40 |\n| 7 | 5 |  |"
    )
    assert body_of(f"<p>See {table}this.</p>") == f"See this.\n\n{rows}"
    assert body_of("<p>See.</p>", rest=f"<floats-group>{table}</floats-group>").endswith(rows)


@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 9999)), min_size=1, max_size=4),
        min_size=1,
        max_size=4,
    )
)
def test_any_spans_give_a_rectangle(rows):
    cells = ["".join(f'<td colspan="{c}" rowspan="{r}">x</td>' for c, r in row) for row in rows]
    table = body_of(f"<table-wrap><table><tr>{'</tr><tr>'.join(cells)}</tr></table></table-wrap>")
    assert len({line.count("|") for line in table.splitlines()}) == 1


def test_named_characters_are_read_and_declared_entities_are_not_expanded(tmp_path):
    (private := tmp_path / "private.txt").write_text("private")
    prolog = f'\n<!DOCTYPE article SYSTEM "jats.dtd" [<!ENTITY file SYSTEM "{private.as_uri()}">]>'
    assert body_of("<p>3&plusmn;1 &file;</p>", prolog) == "3±1 &file;"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_set_is_read_in_any_encoding_and_namespace(encoding):
    xml = f'<pmc-articleset xmlns="urn:example">{article("<p>é</p>") * 2}</pmc-articleset>'
    assert [paper.body for paper in jats.parse(xml.encode(encoding), "library")] == ["é", "é"]


@pytest.mark.parametrize("xml", [b"", b"<article>", b"<html/>", b"<article>" + b"<sec>" * 5000], ids="echd")
def test_what_is_not_jats_is_refused_by_name(xml):
    with pytest.raises(InputError, match=r"mine\.xml"):
        jats.parse(xml, "mine.xml")
