import csv
from collections import Counter

from deepcritical.library import read_papers
from deepcritical.library.files import parse

SHEET = """Study;Intervention;Comparator;Outcome;Design;Events (drug);N (drug);Events (sham);N (sham)
Öst 2021;moon tea;water;insomnia;RCT;4;50;9;60
Öst 2021;moon tea;water;hiccups;RCT;1;50;1;60
Lind 2019;moon tea;water;insomnia;cohort;70;50;9;60
Ek 2018;moon tea;water;insomnia;cohort;;50;9;60
"""


def test_a_study_becomes_one_paper_whose_rows_point_into_its_text():
    contents = parse(SHEET.encode(), "mine.csv")
    (paper,) = contents.papers
    assert (paper.label, paper.note, paper.authors) == ("Öst 2021", "Figures from mine.csv.", [])
    first, second = paper.rows
    assert first.quote.text == "Insomnia: 4 of 50 with moon tea, against 9 of 60 with water."
    assert (second.outcome, second.design) == ("hiccups", "randomised")
    assert second.numbers["total_control"].span.place == 'row 3, column "N (sham)"'
    assert 'row 4, column "Events (drug)"' in contents.problems[0]
    assert "row 5 (Ek 2018) has no complete set" in contents.problems[1]


def test_a_sheet_that_no_question_could_find_says_so():
    assert '"intervention" and "outcome"' in parse(b"study,events,total\nA,1,5", "bare.csv").problems[0]


def test_every_number_of_the_sample_is_where_its_span_says():
    contents = read_papers("sample")
    assert not contents.problems
    assert sorted(Counter(paper.note for paper in contents.papers).values()) == [6, 13, 16, 33, 37]
    for paper in contents.papers:
        assert "not a current search" in paper.note and not paper.abstract
        for number in paper.rows[0].numbers.values():
            assert float(paper.text[number.span.start : number.span.end]) == number.value
            assert number.span.source == paper.text_hash


def test_the_sample_holds_the_published_figures(shared):
    sample = {paper.label: paper.rows[0] for paper in read_papers("sample").papers}
    for name in ("bcg", "axfors2021", "egger2001", "hart1999", "hackshaw1998"):
        with (shared / "meta-analysis" / f"{name}.csv").open(encoding="utf-8") as file:
            for published in csv.DictReader(file):
                row = sample.pop(published["study"])
                assert len(row.numbers) >= 3
                assert all(number.value == float(published[key]) for key, number in row.numbers.items())
                assert (row.design == "quasi-randomised") == (
                    published.get("allocation", "random") != "random"
                )
    assert not sample
