import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcritical.errors import InputError
from deepcritical.library import limits, read_papers
from deepcritical.library.files import parse
from deepcritical.library.formats.names import split_authors

TITLE = "Moon tea for sleepy otters"
ABSTRACT = "Tea woke 5% of otters (p<0.05). It cost $3."
RIS = f"""TY  - JOUR
TI  - Moon tea for
sleepy otters
AU  - Öst, Ana
AU  - Bo Lind
PY  - 2021///
DO  - https://doi.org/10.5555/TEA.1
AB  - {ABSTRACT}
ER  -
"""
CSL = {
    "title": "Moon tea for <i>sleepy</i> otters",
    "author": [{"family": "Öst", "given": "Ana"}, {"family": "Lind", "given": "Bo"}],
    "issued": {"date-parts": [[2021, 3]]},
    "DOI": "10.5555/tea.1",
    "abstract": ABSTRACT,
}
DOI = "10.5555/tea.1"
ESCAPED = ABSTRACT.replace("<", "&lt;")
MEDLINE = f"""PMID- 7
DP  - 2021 Mar
TI  - Moon tea for
      sleepy otters
LID - S1 [pii]
LID - {DOI} [doi]
AB  - {ABSTRACT}
FAU - Öst, Ana
AU  - Öst A
FAU - Lind, Bo
"""
BIBTEX = r"""@ARTICLE{Author = {{\"O}st, Ana and Bo Lind}, title = {{Moon} tea for \emph{sleepy} otters},
year = 2021, doi = {10.5555/tea.1}, abstract = {Tea woke 5% of otters (p$<$0.05). It cost \$3.}}"""
ENDNOTE_XML = f"""<?xml version='1.0' encoding='latin-1'?><xml><records><record><contributors><authors>
<author><style>Öst, Ana</style></author><author>Lind, Bo</author></authors></contributors>
<titles><title>{TITLE}</title></titles><dates><year>2021</year></dates><abstract>{ESCAPED}</abstract>
<electronic-resource-num>{DOI}</electronic-resource-num></record></records></xml>"""
PUBMED_XML = f"""<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7</PMID><Article>
<PubDate><Year>2021</Year></PubDate><ArticleTitle>{TITLE}</ArticleTitle>
<ELocationID EIdType='doi'>{DOI}</ELocationID><Abstract><AbstractText>{ESCAPED}</AbstractText></Abstract>
<AuthorList><Author><LastName>Öst</LastName><ForeName>Ana</ForeName></Author>
<Author><LastName>Lind</LastName><ForeName>Bo</ForeName></Author></AuthorList>
</Article></MedlineCitation></PubmedArticle></PubmedArticleSet>"""
JATS = f"""<article><front><article-meta><article-id pub-id-type='doi'>{DOI}</article-id>
<title-group><article-title>{TITLE}</article-title></title-group><contrib-group>
<contrib contrib-type='author'><name><surname>Öst</surname><given-names>Ana</given-names></name></contrib>
<contrib contrib-type='author'><name><surname>Lind</surname><given-names>Bo</given-names></name></contrib>
</contrib-group><pub-date><year>2021</year></pub-date><abstract><p>{ESCAPED}</p></abstract>
</article-meta></front></article>"""
TEMPLATES = {
    "web of science": "FN A\nVR 1.0\nPT J\nAF {0}\n   {1}\nTI {2}\nPY {3}\nDI {4}\nAB {5}\nER\n\nEF",
    "web of science, tabs": "PT\tAU\tTI\tPY\tDI\tAB\nJ\t{}; {}\t{}\t{}\t{}\t{}",
    "endnote": "%0 Journal Article\n%A {}\n%A {}\n%T {}\n%D {}\n%R {}\n%X {}",
    "refworks": "RT Journal Article\nA1 {}\nA1 {}\nT1 {}\nYR {}\nDO {}\nAB {}",
    "cochrane": "Record #1 of 1\nID: CN-1\nAU: {}\nAU: {}\nTI: {}\nYR: {}\nDOI: {}\nAB: {}",
    "csv": 'Authors;Article Title;Publication Year;DOI;Abstract\n"{}; {}";{};{};{};{}',
    "markdown": "---\nauthor: ['{}', '{}']\ntitle: {}\ndate: {}-03-04\ndoi: {}\nabstract: {}\n---\nText.",
}
EXPORTS = {
    kind: template.format("Öst, Ana", "Lind, Bo", TITLE, 2021, DOI, ABSTRACT)
    for kind, template in TEMPLATES.items()
} | {
    "ris": RIS,
    "medline": MEDLINE,
    "bibtex": BIBTEX,
    "csl": json.dumps([CSL]),
    "wrapped json": json.dumps({"items": [CSL]}, indent=1),
    "endnote xml": ENDNOTE_XML,
    "pubmed xml": PUBMED_XML,
    "jats": JATS,
}


def read(text, name="export.txt"):
    return parse(text.encode(), name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("kind", EXPORTS)
def test_each_format_is_known_by_its_content(kind, encoding):
    contents = parse(EXPORTS[kind].replace("\n", "\r\n").encode(encoding), "export.txt")
    (paper,) = contents.papers
    assert (paper.title, paper.abstract, paper.year, paper.doi) == (TITLE, ABSTRACT, 2021, "10.5555/tea.1")
    assert (paper.authors, contents.problems) == (["Öst, Ana", "Lind, Bo"], [])


def test_real_exports_give_their_true_counts(shared):
    with (shared / "references" / "INDEX.tsv").open(encoding="utf-8") as file:
        index = [row for row in csv.DictReader(file, delimiter="\t") if not row["file"].startswith("gaf")]
    assert len(index) > 30
    for row in index:
        contents = read_papers(shared / "references" / row["file"])
        assert (len(contents.papers), contents.problems) == (int(row["records"]), []), row["file"]
        assert all(paper.title for paper in contents.papers), row["file"]
        assert any(paper.authors and paper.year for paper in contents.papers), row["file"]
        if row["file"].startswith("pdf"):
            (paper,) = contents.papers
            assert f"doi:{paper.doi};" in row["special"]
            assert 60 < len(paper.title) < 200
            assert len(paper.abstract) > 1000 and len(paper.authors) >= 5 and "## Results" in paper.body


@pytest.mark.parametrize(
    ("text", "kept", "problem"),
    [
        (RIS + "TY  - JOUR\nER  -\n" + RIS, 2, "record at line 10 has no title"),
        (RIS.replace("ER  -\n", "") * 2, 2, "cut short"),
        ('{"title": "One"}\n{"title": \n{"title": "Three"}', 2, "line 2 is not valid JSON"),
        ('[{"title": "One"}, 7]', 1, "record 2 is not a record"),
        ('[{"title": "One"}, {"title": "Tw', 1, "from there on"),
        ('[{"title": "One"}, {"title": ' + "[" * 60 + '"x"' + "]" * 60 + "}]", 1, "nested more than 50"),
        (
            "@book{a, title={One}}\n@book{b, title={Tw\n@book{a, title={Three}}",
            2,
            "line 2 is not valid BibTeX",
        ),
        ("title,year\nOne,2001\nTwo, too,2002\nThree,2003\n", 2, "row 3 has more cells"),
    ],
    ids=range(8),
)
def test_a_bad_record_is_reported_and_the_rest_kept(text, kept, problem):
    contents = read(text)
    assert len(contents.papers) == kept
    assert len(contents.problems) == 1 and problem in contents.problems[0]


def test_latex_becomes_the_characters_it_stands_for():
    title = r"Garc\'{\i}a, {\o}l, {\textbraceleft}x{\textasciicircum}2{\textbraceright}"
    title += r" and $\beta$ cost $5 or $6, ~9%"
    (paper,) = read("@misc{key, title = {" + title + "}}").papers
    assert paper.title == "García, øl, {x^2} and β cost $5 or $6, ~9%"


def test_json_lines_keep_their_own_ids():
    (paper,) = read('{"doc_id": 41, "title": "T", "abstract": ["One.", "Two."], "structured": false}').papers
    assert (paper.id, paper.abstract) == ("41", "One. Two.")


def test_a_record_marked_as_retracted_stays_so():
    (paper,) = read("PMID- 7\nTI  - Moon tea\nPT  - Retracted Publication\nUOF - Server. PMID: 6\n").papers
    assert (paper.integrity.struck, paper.linked_ids) == (True, ["pmid:6"])


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("# Moon tea\nIt works.", "Moon tea"),
        ("# Abstract\nIt works.", ""),
        ("Otters, we found,\nlike tea.", ""),
    ],
)
def test_a_text_file_has_a_title_only_if_it_shows_one(text, title):
    (paper,) = read(text, "note.txt").papers
    assert (paper.id, paper.title) == ("note", title)
    assert paper.body.endswith(text.split("\n")[1])


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("Öst AB, de Lind C.", ["Öst, AB", "de Lind, C."]),
        ("Öst, A., Lind, B.", ["Öst, A.", "Lind, B."]),
        ("Ana Öst, Bo van Lind and Cy Ek", ["Öst, Ana", "van Lind, Bo", "Ek, Cy"]),
        ("A. B. Öst; Otter Study Group; et al.", ["Öst, A. B.", "Otter Study Group"]),
        ("van Lind, Bo Erik", ["van Lind, Bo Erik"]),
    ],
)
def test_lists_of_authors(written, names):
    assert split_authors([written]) == names


def test_a_lone_author_with_a_long_name_stays_one_person():
    for text in ("TY  - JOUR\nTI  - T\nAU  - {}\nER  -", '{{"title": "T", "authors": ["{}"]}}'):
        assert read(text.format("Vega Ruiz, Ana Luz")).papers[0].authors == ["Vega Ruiz, Ana Luz"]


def pdf(*pages):
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    file = io.BytesIO()
    with PdfPages(file) as document:
        for lines in pages:
            figure = Figure()
            for at, (size, line) in enumerate(lines):
                figure.text(0.05, 0.9 - at / 10, line, size=size)
            document.savefig(figure)
    return file.getvalue()


def test_a_pdf_with_a_page_that_has_no_text():
    front = [
        (8, "Journal of Made-up Things"),
        (18, TITLE),
        (10, "Ana Ost, Bo Lind"),
        (8, "Abstract"),
        (8, ABSTRACT),
    ]
    contents = parse(pdf(front, []), "paper.pdf")
    assert (contents.papers[0].title, contents.papers[0].authors) == (TITLE, ["Ost, Ana", "Lind, Bo"])
    assert "page 2" in contents.problems[0]
    with pytest.raises(InputError, match="OCR"):
        parse(pdf([]), "scan.pdf")


def test_a_folder_keeps_what_it_can_and_ids_stay_unique(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FOLDER_DEPTH", 2)
    (tmp_path / "sub" / "deep").mkdir(parents=True)
    for name in ("a.jsonl", "sub/b.jsonl", "sub/deep/c.jsonl", ".hidden.jsonl"):
        (tmp_path / name).write_text('{"id": 1, "title": "One"}\n{"id": 1, "title": "Two"}')
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    (tmp_path / "photo.png").write_bytes(bytes(range(256)))
    contents = read_papers(tmp_path, tmp_path / "a.jsonl")
    assert [paper.id for paper in contents.papers] == ["1", "1@a.jsonl", "1@b.jsonl", "1@b.jsonl#2"]
    for problem, cause in zip(contents.problems, ["folders deep", "damaged", "photo.png"], strict=True):
        assert cause in problem


def test_what_cannot_be_read_at_all_gets_one_message(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no file or folder"):
        read_papers(tmp_path / "missing.ris")
    with pytest.raises(InputError, match="no files"):
        read_papers(tmp_path)
    with pytest.raises(InputError, match="nested more than"):
        read("<article>" + "<p>" * 60 + "</p>" * 60 + "</article>")
    (tmp_path / "big.ris").write_text(RIS)
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(InputError, match="larger than"):
        read_papers(tmp_path / "big.ris")


@given(
    st.sampled_from(list(EXPORTS.values())), st.integers(0, 400), st.integers(0, 60), st.binary(max_size=6)
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(text, at, lost, inserted):
    data = text.encode()
    try:
        papers = parse(data[:at] + inserted + data[at + lost :], "export.txt").papers
    except InputError as error:
        assert "export.txt" in str(error)
    else:
        assert all(paper.id and paper.model_dump_json() for paper in papers)
