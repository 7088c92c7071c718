"""A workbook as people keep it gives the cases that its reader sees."""

import datetime
import zipfile
from pathlib import Path

import pytest

from dshlite import ConfigError
from tests.casefiles.support import rows_of
from tests.support import Project

openpyxl = pytest.importorskip("openpyxl")

HEADER = ["ID", "Answer", "Forbidden keywords"]
FILES = ("cases.xlsx", "cases.csv")
DAY = datetime.datetime(2026, 9, 4, 15, 7, 9)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(quick, book, *edits):
    """`edits` change the sheet's XML into what only a spreadsheet program would write."""
    path = quick.folder / "cases.xlsx"
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for old, new in edits:
        assert any(old in part for part in parts.values())
        parts = {name: part.replace(old, new) for name, part in parts.items()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return path


def test_titles_margins_headings_and_merged_cells(quick):
    rows = [
        [None, "Refund cases, March"],
        [],
        [None, "ID", "Answer", "Checks"],
        [None, None, None, "Forbidden keywords", "Max chars"],
        [None, "Returns"],
        [None, 1, "a", "promise", 20],
        [None, 2.0, "b_x000D_\nc"],
        [],
        [None, 3, "A tall row", "never"],
    ]
    book = workbook(Cases=rows)
    for cells in ("B1:E1", "B3:B4", "C3:C4", "D3:E3", "B5:E5", "D6:D7", "B9:B10", "C9:C10"):
        book.active.merge_cells(cells)
    book.active["C9000"].number_format = "@"
    assert [list(row.values()) for row in rows_of(saved(quick, book))] == [
        ["a", "1", ["promise"], 20],
        ["b\nc", "2", ["promise"], None],
        ["A tall row", "3", ["never"], None],
    ]


SHOWN = [
    (30.0, "General", "30"),
    (0.1 + 0.2, "General", "0.3"),
    (13800138000, "General", "13800138000"),
    (0.00001, "General", "0.00001"),
    (True, "General", "TRUE"),
    (42, "@", "42"),
    (0.15, "0%", "15%"),
    (0.1255, "0.0%", "12.6%"),
    (2.5, "0", "3"),
    (2500, "#,##0", "2,500"),
    (4.5, '"$"#,##0.00', "$4.50"),
    (-4.5, '"$"#,##0.00', "-$4.50"),
    (-1234, "#,##0_);[Red](#,##0)", "(1,234)"),
    (99, "[$¥-804]#,##0.00", "¥99.00"),
    (9.9, r"#,##0.00\ [$€-407]", "9.90 €"),
    (1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$1,234.50"),
    (30, '0" days"', "30 days"),
    (7, 'General"天"', "7天"),
    (7, "00000", "00007"),
    (5551234, "000-0000", "555-1234"),
    (2500000, '0.0,,"M"', "2.5M"),
    (12345, "0.00E+00", "1.23E+04"),
    (DAY, "mm-dd-yy", "2026-09-04"),  # the built-in date, which each locale shows in its own way
    (DAY, "yyyy-mm-dd hh:mm:ss", "2026-09-04 15:07:09"),
    (DAY, "dd/mm/yyyy", "04/09/2026"),
    (DAY, "[$-409]dddd, mmmm d, yyyy;@", "Friday, September 4, 2026"),
    (DAY, "d-mmm-yy", "4-Sep-26"),
    (DAY, 'yyyy"年"m"月"d"日"', "2026年9月4日"),
    (DAY.time(), "h:mm AM/PM", "3:07 PM"),
    (datetime.time(8, 30), "hh:mm", "08:30"),
    (datetime.timedelta(hours=36, minutes=5), "[h]:mm", "36:05"),
]


def test_numbers_and_dates_are_read_as_shown(quick):
    book = workbook(Cases=[["answer"], *([value] for value, _, _ in SHOWN)])
    for row, (_, code, _) in enumerate(SHOWN, 2):
        book.active.cell(row, 1).number_format = code
    answers = {row.case_id: row.answer for row in rows_of(saved(quick, book))}
    assert list(answers.values()) == [shown for _, _, shown in SHOWN]


def test_a_chinese_excels_own_date_format(quick):
    book = workbook(Cases=[["回答"], [46269]])
    book.active["A2"].number_format = "0.00"
    (row,) = rows_of(saved(quick, book, (b'numFmtId="2"', b'numFmtId="31"')))
    assert row.answer == "2026年9月4日"


def test_a_formula_is_read_by_its_stored_value(quick):
    book = workbook(Cases=[HEADER, [1, "=6*7", '=""']])
    with pytest.raises(ConfigError, match="'Cases': B2 is a formula with no stored value"):
        rows_of(saved(quick, book))
    with zipfile.ZipFile(quick.folder / "cases.xlsx") as archive:
        xml = archive.read("xl/worksheets/sheet1.xml")
    no_value = xml[xml.index(b"<f>6*7") : xml.index(b"</c>", xml.index(b"<f>6*7"))]
    stored = [(no_value, b"<f>6*7</f><v>42</v>"), (b'<c r="C2">', b'<c r="C2" t="str">')]
    (row,) = rows_of(saved(quick, book, *stored))
    assert (row.answer, row.forbidden_keywords) == ("42", [])
    with pytest.raises(ConfigError, match="B2 is a formula with no stored value"):
        rows_of(saved(quick, book, (no_value, b"<f>6*7</f><v>0</v>"), stored[1]))  # XlsxWriter's


def test_a_column_that_is_no_field_may_hold_an_error_or_a_fraction(quick):
    book = workbook(Cases=[[*HEADER, "Score", "Weight"], [1, "a", "x", "#DIV/0!", 0.5]])
    book.active["E2"].number_format = "# ?/?"
    (row,) = rows_of(saved(quick, book))
    assert (row.Score, row.Weight) == ("#DIV/0!", "0.5")


def test_a_workbook_that_libreoffice_saved_gives_the_cases_of_its_csv():
    folder = Path(__file__).with_name("saved_by_libreoffice")
    in_workbook, in_csv = ([dict(row) for row in rows_of(folder / name)] for name in FILES)
    in_csv[8]["answer"] = "2026-09-14"  # the system's long date, which follows the reader's locale
    assert in_workbook == in_csv


def test_a_number_with_an_empty_format_is_the_number(quick):
    book = workbook(Cases=[HEADER, [1, 42.5, "x"]])
    book.active["B2"].number_format = "0.000"
    (row,) = rows_of(saved(quick, book, (b'formatCode="0.000"', b'formatCode=""')))
    assert row.answer == "42.5"


def test_a_strict_open_xml_file_is_named_as_such(quick):
    strict = [
        (
            b"schemas.openxmlformats.org/spreadsheetml/2006/main",
            b"purl.oclc.org/ooxml/spreadsheetml/main",
        ),
        (
            b"schemas.openxmlformats.org/officeDocument/2006/relationships",
            b"purl.oclc.org/ooxml/officeDocument/relationships",
        ),
    ]
    with pytest.raises(ConfigError, match="ordinary Excel Workbook"):
        rows_of(saved(quick, workbook(Cases=[HEADER, [1, "a", "x"]]), *strict))


def test_what_cannot_be_read_is_refused(quick):
    with pytest.raises(ConfigError, match="C2 shows the error #REF!"):
        rows_of(saved(quick, workbook(Cases=[HEADER, [1, "a", "#REF!"]])))
    for code in ("# ?/?", "d.m.y", "mm:ss.00", "h:mm A/P"):
        book = workbook(Cases=[HEADER, [1, "a", 2.5001]])
        book.active["C2"].number_format = code
        with pytest.raises(ConfigError, match="format the cell as text"):
            rows_of(saved(quick, book))
    book = workbook(Cases=[HEADER, [1, "a", "promise", "guarantee"]])
    book.active.merge_cells("C1:D1")
    with pytest.raises(ConfigError, match="two columns are called 'Forbidden keywords'"):
        rows_of(saved(quick, book))
    with pytest.raises(ConfigError, match="cannot be read as a workbook"):
        rows_of(quick.folder / quick.write("text.xlsx", "id,answer"))


def test_a_wrongly_stated_size_drops_no_case(quick):
    book = workbook(Cases=[HEADER, [1, "a", "x"], [2, "b", "x"]])
    assert len(rows_of(saved(quick, book, (b'ref="A1:C3"', b'ref="A1:C2"')))) == 2


def test_the_sheet_is_chosen_only_if_one_could_be_meant(quick):
    legend = [["How to fill this in"], ["answer", "What the model said"]]
    book = workbook(
        Legend=legend, Refunds=[HEADER, [1, "a", "x"]], Old=[HEADER, [1, "x", "x"]], E=[]
    )
    saved(quick, book)
    done = quick.dshlite("eval", "cases.xlsx")
    assert (done.code, "'Refunds', 'Old'; name one with --sheet" in done.text) == (2, True)
    assert quick.dshlite("eval", "cases.xlsx", "--sheet", "refunds").code == 0
    done = quick.dshlite("eval", "cases.xlsx", "--sheet", "Old")
    assert (done.code, "--sheet Old" in done.text) == (1, True)
    assert "its sheets are 'Legend'" in quick.dshlite("eval", "cases.xlsx", "--sheet", "New").text
    assert rows_of(quick.folder / "cases.xlsx", sheet="Old")[0].answer == "x"
    book["Old"].sheet_state = "hidden"
    saved(quick, book)
    done = quick.dshlite("eval", "cases.xlsx")
    assert (done.code, "not read: 'Legend'" in done.text) == (0, True)


def test_calibrate_reads_a_workbook(quick):
    pairs = [["A", "B", "Label"], ["tea", "tea", True], ["tea", "rain", False]]
    saved(quick, workbook(Pairs=pairs, More=pairs))
    assert quick.dshlite("calibrate", "cases.xlsx", "--sheet", "More").code == 0


def test_without_openpyxl_the_error_gives_both_ways(tmp_path):
    project = Project(tmp_path)
    saved(project, workbook(Cases=[HEADER]))
    project.write("openpyxl.py", "raise ModuleNotFoundError('openpyxl')")
    done = project.dshlite("eval", "cases.xlsx")
    assert done.code == 2
    assert all(way in done.text for way in ("pip install openpyxl", "dshlite[xlsx]", "CSV"))
