import csv
import io
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import ConfigError
from tests.casefiles.support import load, rows_of

CLEAN = [
    {"case_id": "1", "answer": "退款 2,500 元", "expected_keywords": ["退款", "2,500"]},
    {"case_id": "2", "answer": 'a; "b"\nc', "expected_keywords": ["a"]},
]
BODY = '1,"退款 2,500 元","退款,2,500"\n2,"a; ""b""\nc",a\n'
CSV = "case_id,answer,expected_keywords\n" + BODY
JSON_LINES = "".join(json.dumps(row) + "\n" for row in CLEAN)


def with_separator(separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(csv.reader(io.StringIO(CSV)))
    return text.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", CSV.replace("\n", "\r").rstrip()),
        ("a.csv", with_separator(";")),
        ("a.csv", "sep=;\n" + with_separator(";")),
        ("a.tsv", with_separator("\t")),
        ("a.csv", "Refund cases, March\n,,\n\n" + CSV + ",,\n \n"),
        ("a.csv", "问题\nCase ID, ANSWER ,Expected-Keywords\n" + BODY),
        ("a.csv", "id,answer,expected_keywords,\n" + BODY),
        ("a.csv", "编号,回答,期望关键词\n" + BODY),
        ("a.json", "\ufeff" + json.dumps(CLEAN, indent=2)),
        (
            "a.json",
            json.dumps({"cases": [{**row, "case_id": int(row["case_id"])} for row in CLEAN]}),
        ),
        ("a.jsonl", "\ufeff" + JSON_LINES.replace("\n", "\r\n\r\n")),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_cases(quick, name, content):
    assert load(quick, name, content) == CLEAN


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_another_encoding_must_be_named(quick, encoding):
    with pytest.raises(ConfigError, match="--encoding"):
        load(quick, "a.csv", CSV.encode(encoding))
    assert load(quick, "a.csv", CSV.encode(encoding), encoding=encoding) == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.csv",
            "answer,forbiden_keywords\na,b",
            "'forbiden_keywords' is not a field; did you mean 'forbidden_keywords'",
        ),
        ("a.csv", "回答,期望关键词,禁用词\na,a,b", "did you mean 'forbidden_keywords'"),
        ("a.csv", "answer,allowed,Keywords\na,a,b", "did you mean 'expected_keywords'"),
        ("a.csv", "answer,allowed,max_chars (optional)\na,a,1", "did you mean 'max_chars'"),
        (
            "a.csv",
            "id,answer,allowed\n1,a,a\n\n1,b,b",
            "row 4: the ID '1' is already used in row 2",
        ),
        ("a.csv", "answer,allowed\nhi,hello,extra", "row 2: it has 3 cells and the header has 2"),
        ("a.csv", "answer,allowed,tags\na,a,\nb,b", "row 3: it has 2 cells and the header has 3"),
        ("a.csv", 'answer,allowed\na,a\nb,"b\nc,c', "row 3: a quote is never closed"),
        ("a.csv", "answer,allowed,allowed\na,a,b", "two columns are called 'allowed'"),
        ("a.csv", "answer,回答,allowed\na,a,b", "are both answer"),
        ("a.csv", "answer,allowed\na,a\nb,", "row 3: this case has no checks"),
        ("a.csv", "answer,checks,禁止词\na,[],[ ]", "this case has no checks"),
        ("a.csv", "answer,no_sensitive_data\na,no", "this case has no checks"),
        ("a.tsv", "answer\t禁止词\na\t['a, b']", "does not close it"),
        ("a.csv", "answer,禁止词\na,保证 退款", "one keyword or several"),
        ("a.tsv", 'answer\tallowed\n"Hi\ta\nb\tc\n27" wide\td', "row 2: a quote is never"),
        ("a.csv", "answer,allowed,Excluded keywords\na,a,b", "did you mean 'forbidden_keywords'"),
        ("a.csv", "answer,allowed,不能包含\na,a,b", "did you mean 'forbidden_keywords'"),
        ("a.csv", "answer,禁止词\na,、", "separators and nothing"),
        ("a.csv", "answer,禁止词\na,无", "could mean no keyword"),
        ("a.csv", "answer,format\na,xml", "unknown format 'xml'"),
        ("a.csv", "answer,max_chars\na,1.200", "expected a whole number"),
        ("a.csv", "answer,should_refuse\na,maybe", "expected true or false"),
        ("a.csv", "allowed\na", "row 2: there is no question"),
        ("a.csv", "answer,allowed\n", "holds no cases"),
        ("a.csv", "", "is empty"),
        ("a.csv", "id,answer,max_chars\n1,a,9\nTotal,,9", "row 3: this is a row of totals"),
        ("a.xls", "", "save as .xlsx"),
        (
            "a.json",
            '[{"answer": "Hello", "asserts": [{"equals": "Hola"}]}]',
            "'asserts' is not a field",
        ),
        (
            "a.json",
            '[{"answer": "a", "expected_keywords": [""]}]',
            "row 1: the keyword '' is empty",
        ),
        ("a.json", '[{"answer": "a", "schema": {"requierd": ["a"]}}]', "requierd"),
        ("a.json", '[{"allowed": "a", "allowed": "b"}]', "'allowed' is given twice"),
        ("a.json", '[{"answer": "a", "owner": "qa"}]', "no checks\n  'owner'"),
        ("a.json", '[{"answer": "a", "allowed": "a"},]', "line 1, column 3"),
        ("a.json", '[{"answer": "a", "allowed": "a"}] []', "holds one list"),
        ("a.csv", "answer,禁止词,\na,b,c", "more of the keywords on its left"),
        ("a.json", '["a"]', "row 1: expected an object"),
        ("a.json", "[" * 100_000, "a.json"),
        ("a.json", JSON_LINES, "a .jsonl file one object a line"),
        ("a.jsonl", JSON_LINES + "{oops}", "line 3, column 2: not valid JSON"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_file_is_refused_with_its_place_and_the_fix(quick, name, content, message):
    done = quick.dshlite("eval", quick.write(name, content.encode()))
    assert (done.code, name in done.text, message in done.text) == (2, True, True), done


def test_other_columns_are_kept_and_named(quick):
    file = quick.write("a.csv", "answer,allowed,Notes,备注,owner\na,a,from March,,qa")
    done = quick.reported("eval", file)
    assert done.details["case-1"]["unchecked"] == {"Notes": "from March", "备注": "", "owner": "qa"}
    assert "kept but unchecked: 'Notes', 'owner'" in done.text
    assert "kept but unchecked" in quick.dshlite("report", ".dshlite/*.jsonl").text


def test_a_column_about_a_field_is_not_a_misspelling_of_it(quick):
    file = quick.write("a.csv", "问题,回答,允许值,问题类型,回答人,Keyword notes\nq,a,a,b,c,d")
    assert quick.dshlite("eval", file).code == 0


cell = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r\0"), min_size=1)


@given(st.lists(cell.map("x{}".format), min_size=1, max_size=9), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(answers, separator):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.csv")
        with open(path, "w", encoding="utf-8-sig", newline="") as file:
            rows = [("answer", "allowed"), *((answer, "a") for answer in answers)]
            csv.writer(file, delimiter=separator).writerows(rows)
        assert [row.answer for row in rows_of(path)] == answers


@pytest.mark.parametrize("indent", [None, 2])
def test_a_large_json_file_is_read_whole_and_in_order(quick, indent):
    answers = ["x" * size for size in (10, 700_000, *range(1, 1200), 300_000, 5)]
    text = json.dumps([{"answer": answer} for answer in answers], indent=indent)
    assert [row.answer for row in load(quick, "a.json", text)] == answers
    with pytest.raises(ConfigError, match="not valid JSON"):
        load(quick, "a.json", text[:-1])
