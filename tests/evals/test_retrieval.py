"""A RAG app or an agent as the target: its columns, its passages and its tools."""

import json
import shutil

import pytest

from dshlite import FakeModel
from tests.support import ROOT, Project

APP = """
from types import SimpleNamespace as Document

PASSAGES = {
    "strings": ["Returns take 30 days.", "Shipping is free."],
    "documents": [Document(page_content="Returns take 30 days."), {"text": "Shipping is free."}],
    "one": "Returns take 30 days.",
    "other": ["Shipping is free.", "Returns take 30", "days"],
    "nothing": [],
    "numbers": [7],
    "none": None,
}

def answer(question, found, says="Returns take 30 days."):
    return {"input": question, "answer": says, "context": PASSAGES[found]} if found else says
"""
ROW = {"question": "Returns?", "expected_context": "30 days", "context": "Returns take 90 days."}


def evaluated(quick, *rows, words=(), **settings):
    quick.write("app.py", APP)
    return quick.reported("eval", quick.cases(*rows), "--target", "app:answer", *words, **settings)


@pytest.mark.parametrize("found", ["strings", "documents", "one"])
def test_retrieved_passages_take_the_place_of_the_context_column(quick, found):
    done = evaluated(quick, {**ROW, "found": found, "grounded": "yes"})
    assert (done.code, done.details["case-1"]["context"][0]) == (0, "Returns take 30 days.")


def test_a_report_tells_not_retrieved_from_answered_wrongly(quick):
    row = {**ROW, "expected_keywords": "30 days"}
    done = evaluated(quick, {**row, "found": "other"}, {**row, "found": "one", "says": "A week."})
    assert list(done.outcomes.values()) == ["failed", "failed"]
    assert "expected_context: not retrieved: 1 of 1 keyword missing: '30 days'" in done.text
    assert "expected_context: it was retrieved" in done.text
    assert "1 did not retrieve it, and 1 retrieved it and answered wrongly" in done.text


@pytest.mark.parametrize("found", ["", "nothing", "none", "numbers"])
@pytest.mark.parametrize("asks", [{"expected_context": "30 days"}, {"grounded": 0.5}])
def test_a_field_that_needs_passages_and_gets_none_is_an_error(quick, found, asks):
    given = {"context": "Returns take 30 days."} if found or "grounded" not in asks else {}
    done = evaluated(quick, {"question": "Returns?", "found": found, **given, **asks})
    assert done.outcomes == {"case-1": "error"}


def test_a_rubric_sees_what_was_retrieved(quick):
    with FakeModel("PASS") as fake:
        settings = {"DSH_BASE_URL": fake.url, "DSH_MODEL": "m"}
        evaluated(quick, {**ROW, "found": "strings", "rubric": "Polite"}, **settings)
    asked = json.dumps(fake.requests)
    assert ("Shipping is free." in asked, "90 days" in asked) == (True, False)


def test_a_stored_answer_s_context_is_what_was_retrieved(quick):
    stored = {"answer": "Yes.", "context": ["It takes 30 days."]}
    rows = [stored, {"answer": stored}, {**stored, "context": "It is free."}]
    done = quick.reported(
        "eval", quick.cases(*({**r, "expected_context": "30 days"} for r in rows))
    )
    assert list(done.outcomes.values()) == ["passed", "passed", "failed"]


@pytest.mark.parametrize(
    ("parameters", "got"),
    [
        ("question, user_id", "q 7"),
        ("user_id, text", "7 q"),
        ("question, user_id, passages", "q 7 c"),
        ("question, temperature=0.2, *, user_id", "q 0.2 7"),
        ("question, tier='basic'", "q basic"),
        ("question, context, reference='-', expected_output='-'", "q c - -"),
        ("user_id", "q"),
        ("query, passages", "q c"),
        ("user_id, lang='en'", "q en"),
        ("query, question", "other q"),
    ],
)
def test_a_parameter_that_is_named_like_a_column_gets_its_cell(quick, parameters, got):
    quick.write("app.py", f"def f({parameters}): return ' '.join(map(str, locals().values()))")
    row = {
        "question": "q",
        "context": "c",
        "User ID": 7,
        "query": "other",
        "tier": "",
        "expected_output": "gold",
    }
    done = quick.reported("eval", quick.cases(row), "--target", "app:f")
    assert done.details["case-1"]["answer"] == got


def test_tools_may_be_required_and_forbidden(quick):
    quick.write(
        "app.py", "import dshlite\ndef f(q): return str(dshlite.Client().complete(q)) or 'OK'"
    )
    asks = [
        {"required_tools": "find", "forbidden_tools": "close_account"},
        {"required_tools": "find, refund"},
        {"forbidden_tools": '[{"name": "mail", "arguments": {"to": "all"}}]'},
    ]
    file = quick.cases(*({"question": "q", **each} for each in asks))
    with FakeModel(FakeModel.Reply(tool_calls=[("find", {}), ("mail", {"to": "all"})])) as fake:
        settings = {"DSH_BASE_URL": fake.url, "DSH_MODEL": "m"}
        done = quick.reported("eval", file, "--target", "app:f", **settings)
    assert list(done.outcomes.values()) == ["passed", "failed", "failed"]


def test_a_forbidden_tool_counts_if_only_the_returned_run_shows_it(quick):
    app = """
        from dshlite import Answer, Client, ToolCall
        def f(question):
            Client().complete("Which agent?")
            return [Answer(tool_calls=[ToolCall("close_account")]), Answer("Done.")]
        def plural(question): return {"answer": "Done.", "contexts": ["x"]}
    """
    quick.write("app.py", app)
    file = quick.cases({"question": "q", "forbidden_tools": "close_account"})
    with FakeModel("Billing") as fake:
        done = quick.reported(
            "eval", file, "--target", "app:f", DSH_BASE_URL=fake.url, DSH_MODEL="m"
        )
    assert "found 1 forbidden tool call" in done.text
    assert 'no "context"' in quick.dshlite("eval", file, "--target", "app:plural").text


def test_forbidden_tools_never_pass_where_no_call_can_be_seen(quick):
    file = quick.cases({"question": "q", "answer": "OK", "forbidden_tools": "close_account"})
    quick.write("app.py", "def f(question): return 'OK'")
    assert quick.dshlite("eval", file).code == 2
    assert quick.reported("eval", file, "--target", "app:f").outcomes == {"case-1": "error"}


def test_a_check_s_own_score_counts_as_in_a_test(quick):
    quick.write(
        "own.py", "from dshlite import Result\ndef tone(a): return Result('a' in a, score=0.6)"
    )
    rows = [{"answer": "a"}, {"answer": "b"}, {"answer": "a", "expected_keywords": "a, z"}]
    file = quick.cases(*({**row, "checks": "tone"} for row in rows))
    details = quick.reported("eval", file, "--checks", "own").details.values()
    scored = [(each["outcome"], each["final_score"]) for each in details]
    assert scored == [("passed", 60), ("failed", 60), ("failed", 55)]


def test_every_run_of_a_repeated_case_is_kept_with_its_checks(quick):
    answers = '["It is 30 days.", "We guarantee 30 days.", "No idea."]'
    quick.write("app.py", f"answers = iter({answers})\ndef f(question): return next(answers)")
    row = {"question": "q", "expected_keywords": "30 days", "forbidden_keywords": "guarantee"}
    words = ("--target", "app:f", "--repeat", 3, "--junit", "r.xml", "--trace", "t.jsonl")
    done = quick.reported("eval", quick.cases(row), *words)
    (record,) = quick.records("t.jsonl", "test")
    assert [run["answer"] for run in record["repeats"]] == json.loads(answers)
    failed = [(check["run"], check["name"]) for check in done.details["case-1"]["failed_checks"]]
    assert failed == [(2, "forbidden_keywords"), (3, "expected_keywords")]
    for text in (done.text, (quick.folder / "r.xml").read_text()):
        assert "We guarantee 30 days." in text and "No idea." in text
    assert (done.report["flaky"], "1 flaky" in done.text) == (1, True)


def test_the_example_runs_offline(tmp_path):
    shutil.copytree(ROOT / "examples" / "rag_app", tmp_path / "app")
    command = "dshlite eval cases.csv --target rag_app:answer --offline recordings"
    assert command in (tmp_path / "app" / "rag_app.py").read_text("utf-8")
    done = Project(tmp_path / "app").reported(*command.split()[1:])
    assert (done.code, done.report["passed_cases"]) == (0, 4), done
