import pytest
from lxml import etree

from deepcritical import library, report
from deepcritical.errors import InputError
from deepcritical.models import Integrity, Paper
from deepcritical.report import references
from deepcritical.report.citations import STYLES, Bibliography, read_style

FIRST = Paper(
    id="Z/1",
    title="Does zorbex work?",
    authors=["Zola, Ann Beth", "Müller, CD"],
    year=2030,
    journal="J Invent",
    volume="7",
    issue="2",
    pages="101-109",
    doi="10.5555/a_(1)",
    pmid="22",
    abstract="Zorbex cut fever by 50% & cost $3.",
)
SECOND = Paper(id="z/1", title="Zorbex again", authors=["The Fever and Chills Group"], year=2029, pmid="1")
OWN_STYLE = """<style xmlns="http://purl.org/net/xbiblio/csl" version="1.0" class="in-text">
<citation><layout prefix="{" suffix="}" delimiter="/"><text variable="citation-number"/></layout></citation>
<bibliography second-field-align="flush">
<layout><text variable="citation-number"/><text variable="title" text-case="uppercase"/>
</layout></bibliography></style>"""


def bibliography(style, *papers):
    return Bibliography(read_style(style), papers)


@pytest.mark.parametrize(
    ("style", "citation", "entry"),
    [
        (
            "vancouver",
            r'\[[1](#ref-1 "Finding F1"),[2](#ref-2)\]',
            r"1\. Zola AB, Müller CD. Does zorbex work? J Invent. 2030;7(2):101–109.",
        ),
        (
            "Nature",
            '<sup>[1](#ref-1 "Finding F1"),[2](#ref-2)</sup>',
            r"1\. Zola, A. B. & Müller, C. D. Does zorbex work? <i>J Invent</i> <b>7</b>, 101–109 (2030).",
        ),
        (
            "apa",
            '([The Fever and Chills Group, 2029](#ref-1); [Zola & Müller, 2030](#ref-2 "Finding F1"))',
            "Zola, A. B., & Müller, C. D. (2030). Does zorbex work? <i>J Invent</i>, <i>7</i>(2), 101–109.",
        ),
    ],
)
def test_each_style_prints_citations_and_entries(style, citation, entry):
    cited = bibliography(style, FIRST, SECOND)
    assert cited.cite([(SECOND, ""), (FIRST, "F1")]) == citation
    assert f"</a>{entry} [" in cited.entry(FIRST)
    assert cited.entry(FIRST).endswith("(https://doi.org/10.5555/a_%281%29)")


@pytest.mark.parametrize("style", STYLES)
def test_our_styles_are_valid_csl_and_take_a_bare_record(style):
    import citeproc

    etree.RelaxNG(etree.parse(citeproc.SCHEMA_PATH)).assertValid(etree.fromstring(read_style(style)))
    bare = Paper(id="17")
    assert "Untitled record 17" in bibliography(style, bare).entry(bare)


def test_two_papers_of_one_author_and_year_are_told_apart():
    twin = FIRST.model_copy(update={"id": "twin"})
    cited = bibliography("apa", FIRST, twin)
    assert "2030a" in cited.cite([(FIRST, "")])
    assert "(2030b)" in cited.entry(twin)


def test_a_retracted_paper_is_struck_out():
    retracted = FIRST.model_copy(update={"integrity": Integrity(status="retracted")})
    assert "109.~~ **Retracted.**" in bibliography("vancouver", retracted).entry(retracted)


def test_the_users_own_style_is_followed(tmp_path):
    (path := tmp_path / "mine.csl").write_text(OWN_STYLE)
    cited = bibliography(str(path), FIRST, SECOND)
    assert cited.cite([(FIRST, ""), (SECOND, "")]) == "{[1](#ref-1)/[2](#ref-2)}"
    assert "2 ZORBEX AGAIN" in cited.entry(SECOND)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no citation style"),
        ("not XML", "cannot be used"),
        ("<style/>", "cannot be used"),
        ('<link rel="independent-parent"/>', "parent style"),
    ],
)
def test_an_unusable_style_is_refused_with_advice(tmp_path, content, message):
    path = tmp_path / "mine.csl"
    if content:
        path.write_text(content)
    with pytest.raises(InputError, match=message):
        read_style(str(path))


def test_csl_json_leaves_out_what_the_record_lacks():
    assert report.csl(SECOND.model_copy(update={"merged_ids": ["a", "b"]})) == {
        "id": "z/1",
        "type": "article-journal",
        "title": "Zorbex again",
        "author": [{"literal": "The Fever and Chills Group"}],
        "issued": {"date-parts": [[2029]]},
        "PMID": "1",
        "URL": "https://pubmed.ncbi.nlm.nih.gov/1/",
        "custom": {"merged_ids": ["a", "b"]},
    }


@pytest.mark.parametrize(("name", "write"), [("a.bib", references.bibtex), ("a.ris", references.ris)])
def test_reference_files_read_back(tmp_path, name, write):
    odd = FIRST.model_copy(
        update={"id": "odd", "title": "50% of $5 {sic & #1_a ~ ^ \\input } β ER  - @misc{x,"}
    )
    papers = [FIRST, SECOND, odd]
    (tmp_path / name).write_bytes(write(papers).encode())
    contents = library.read_papers(tmp_path / name)
    fields = {"authors", "year", "journal", "volume", "issue", "pages", "doi", "pmid", "abstract"}
    assert not contents.problems
    assert [paper.title for paper in contents.papers] == [" ".join(paper.title.split()) for paper in papers]
    assert [p.model_dump(include=fields) for p in contents.papers] == [
        p.model_dump(include=fields) for p in papers
    ]
