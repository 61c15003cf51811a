import csv
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepcritical.errors import InputError
from deepcritical.library import describe_columns, is_study_table, limits, read_study_table, read_table
from deepcritical.library.tables.figures import Figures
from deepcritical.library.tables.grids import text_grid

CLEAN = """study,events_treatment,total_treatment,events_control,total_control,dose
Åberg 2001,4,1230,11,139,2.5
Müller 2003,6,306,29,303,10
Ødegård 2009,0,231,11,220,0.25
"""
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
COUNTS = ("events_treatment", "total_treatment", "events_control", "total_control")


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def counts(row):
    return [getattr(row, name) for name in COUNTS]


def test_a_study_table_gives_rows_with_moderators(saved):
    first, _, last = read_study_table(saved(CLEAN))
    assert (first.study, first.year, counts(first)) == ("Åberg 2001", 2001, [4, 1230, 11, 139])
    assert last.moderators == {"dose": 0.25}


@pytest.mark.parametrize(
    "content",
    [
        GERMAN,
        GERMAN.replace("1230", "1.230"),
        GERMAN.replace("1230", "1 230").encode("cp1252"),
        "sep=;\n" + GERMAN,
        CLEAN.replace("1230", '"1,230"'),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.replace("\n", "\r"),
        "Table 2. Fictional trials, by year\nExported today,by hand\n\n" + CLEAN,
        "Fictional trials,,,,,\n,,,,,\n" + CLEAN.replace("\n", "\n,,,,,\n"),
        CLEAN.replace("events_treatment", "Events Treatment").replace("study", "STUDY"),
        CLEAN.replace(",", " , ").replace("\n", ",\n"),
        CLEAN + "Total,10,1767,51,662,\n\nSource: made up\n",
        workbook(notes=[["About"]], data=[["Trials"], [], *csv.reader(io.StringIO(CLEAN))]),
    ],
    ids=lambda content: str(len(content)),
)
def test_how_a_file_was_saved_changes_nothing(saved, content):
    expected = read_study_table(saved(CLEAN, "clean.csv"))
    assert read_study_table(saved(content)) == expected
    assert read_study_table(read_table(saved(content))) == expected


@pytest.mark.parametrize(
    "table",
    [
        "Trial,Deaths (treated),N (treated),Deaths (placebo),N (placebo)\nA,4,50,9,60",
        "studlab,event.e,n.e,event.c,n.c\nA,4,50,9,60",
        "study,ai,n1i,ci,n2i\nA,4,50,9,60",
        "study,ai,bi,ci,di\nA,4,46,9,51",
        "study,tpos,tneg,cpos,cneg\nA,4,46,9,51",
        "Study,Events 1,Total 1,Events 2,Total 2\nA,4,50,9,60",
        "Study,controlEvents,controlTotal,interventionEvents,interventionTotal\nA,9,60,4,50",
        "Study,No. of events aspirin,Total aspirin,No. of events placebo,Total placebo\nA,4,50,9,60",
        ",Experimental,,Control,\nStudy,Events,Total,Events,Total\nA,4,50,9,60",
        "Study,Treatment n/N,Control n/N\nA,4/50 (8%),9/60",
    ],
)
def test_ordinary_column_names(saved, table):
    (row,) = read_study_table(saved(table))
    assert (row.study, counts(row)) == ("A", [4, 50, 9, 60])
    assert is_study_table(read_table(saved(table)))


@pytest.mark.parametrize(
    "table",
    [
        "Study,Hazard ratio,Lower 95% CI,Upper 95% CI\nA,0.8,0.6,1.1",
        "Study,HR,95% CI\nA,0·8,0.6–1.1",
        "Study,HR (95% CI)\nA,0.8 (0.6 to 1.1)",
        "Study,effect,lcl,ucl,measure\nA,0.8,0.6,1.1,hazard ratio",
    ],
)
def test_ratios_with_intervals(saved, table):
    (row,) = read_study_table(saved(table))
    assert (row.measure, row.estimate, row.ci_lower, row.ci_upper) == ("HR", 0.8, 0.6, 1.1)


def test_means_correlations_and_proportions(saved):
    (row,) = read_study_table(
        saved("Study,Mean (SD) active,N active,Mean (SD) sham,N sham\nA,−2.5 (1.5),20,1 ± 2,21")
    )
    assert (row.mean_treatment, row.sd_treatment, row.sd_control, row.n_control) == (-2.5, 1.5, 2, 21)
    (row,) = read_study_table(saved("Author,Year,Correlation,Sample size,Design\nAho,1999,.3,80,prospective"))
    assert (row.study, row.r, row.n, row.design) == ("Aho 1999", 0.3, 80, "cohort")
    (row,) = read_study_table(saved("study,events,total\nA,3,10"))
    assert (row.events, row.total) == (3, 10)


@pytest.mark.parametrize(
    ("cell", "fault"),
    [("400", "more events than"), ("-1", "negative"), ("2.5", "whole"), ("six", "not a number")],
)
def test_an_impossible_cell_is_named_by_row_and_column(saved, cell, fault):
    path = saved("A title\n\n" + CLEAN.replace("2003,6", f"2003,{cell}"))
    for table in (path, read_table(path)):
        with pytest.raises(InputError, match=f'row 5, column "events_treatment".*{fault}'):
            read_study_table(table)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("study,OR,lower,upper\nA,2,0.5,1.5", "outside its interval"),
        ("study,events A,n A,events B,n B\nx,1,5,2,5", "which of"),
        ("study,events,total,events,total\nx,1,5,2,5", 'need "treatment" or "control"'),
        ("study,events_t,deaths_t,n_t,events_c,n_c\nx,1,1,5,2,5", '"events_t", "deaths_t" could each be'),
        ("study,RR,OR,lower,upper\nx,1,1,0.5,2", "could each be estimate"),
        ("study,events_treatment,total_treatment,events_control\nx,1,5,2", "It needs"),
        ("study\tMD\tlower\tupper\nx\t1,500\t1\t2000", "could be 1500 or 1.500"),
        ("study,events,total\nSmith, Jones,1,5", "row 2 has more cells"),
        ("study,events,total\n", "no rows"),
        ("", "empty"),
    ],
)
def test_a_doubtful_table_gets_a_message_not_a_guess(saved, table, message):
    with pytest.raises(InputError, match=message):
        read_study_table(saved(table))


def test_any_other_table_is_described(saved):
    frame = read_table(saved("id;Arm;weight\na;Drug;71,5\nb;drug;\nc;Placebo;80\nd;Placebo;n/a\n"))
    assert not is_study_table(frame)
    assert frame["weight"].dropna().tolist() == [71.5, 80]
    described = [(column.kind, column.missing, column.distinct) for column in describe_columns(frame)]
    assert described == [("text", 0, 4), ("category", 0, 2), ("number", 2, 2)]


def test_a_frame_made_by_hand():
    frame = pd.DataFrame({"r": [0.125, None], "n": [1200, 30]}, index=pd.Index(["A", "B"], name="study"))
    assert [(row.study, row.r) for row in read_study_table(frame)] == [("A", 0.125), ("B", None)]


def test_other_scripts_in_their_own_encodings(saved):
    text = "имя,группа\nИванов Сергей,контрольная группа\nПетрова Мария,лечение препаратом\n"
    assert read_table(saved(text.encode("cp1251")))["имя"].tolist() == ["Иванов Сергей", "Петрова Мария"]


def test_limits(saved, monkeypatch):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 5000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    monkeypatch.setattr(limits, "TABLE_CELLS", 10)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_table(saved(packed.getvalue()))
    with pytest.raises(InputError, match="more than 10 cells"):
        read_table(saved(CLEAN))


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=8), st.booleans())
def test_numbers_survive_either_convention(cents, continental):
    cells = [f"{value / 100:,.2f}" for value in cents]
    if continental:
        cells = [cell.translate(str.maketrans(",.", ".,")) for cell in cells]
    grid = text_grid("case;value\n" + "".join(f"x;{cell}\n" for cell in cells), "table.csv")
    assert Figures(grid).column(1) == [value / 100 for value in cents]


@pytest.mark.parametrize("cells", [["Tea", "Milk, warm, at night"], ["Milk; warm", "Tea", "Cocoa"]])
def test_one_column_of_text_keeps_its_unquoted_delimiters(cells):
    grid = text_grid("\n".join(["drink", *cells]), "drinks.csv")
    assert (grid.header, grid.column(0)) == (["drink"], cells)
