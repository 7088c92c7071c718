import re
from unicodedata import east_asian_width
from xml.etree import ElementTree

import pytest

from tests.report.support import (
    EVERY_REPORT,
    NASTY,
    details_in,
    ended,
    note,
    run,
    text_of,
    write_trace,
)
from tests.support import posix_only


def width(text):
    return sum(2 if east_asian_width(char) == "W" else 1 for char in text)


def check(test, passed=False, **fields):
    return {
        "type": "check",
        "test": test,
        "name": "assertSimilar",
        "passed": passed,
        "message": "too far",
        **fields,
    }


def call(test, **fields):
    return {"type": "call", "test": test, "kind": "chat", "usage": {"total_tokens": 7}, **fields}


def problem(message, exception="AssertionError", **fields):
    outcome = "failed" if exception == "AssertionError" else "error"
    return {
        "outcome": outcome,
        "exception": exception,
        "message": message,
        "traceback": message,
        **fields,
    }


def test_the_table_lines_up_also_in_chinese(quick):
    tests = [ended("m.Plain.a"), ended("m.Plain.b", "skipped"), ended("m.售后分类.a", "failed")]
    done = quick.reported("report", write_trace(quick, run(call("m.Plain.a"), *tests)))
    table = done.text.split("\n\n")[-2].splitlines()
    assert [row.split()[0] for row in table] == ["Passed", "m.Plain", "m.售后分类", "Total"]
    assert (len(set(map(width, table))), len(set(map(len, table)))) == (1, 2)
    figures = ("total_cases", "passed_cases", "pass_rate", "failures", "skips", "calls", "tokens")
    assert [done.report[name] for name in figures] == [3, 1, 50, 1, 1, 1, 7]


@pytest.mark.parametrize(("threads", "is_told"), [(None, True), (2, False)])
def test_a_run_that_mostly_waited_says_so_unless_it_had_threads(quick, threads, is_told):
    trace = write_trace(quick, run(call("a", latency=0.9), ended("a"), threads=threads))
    assert ("90% of the time went to waiting" in quick.dshlite("report", trace).text) is is_told


def test_a_spent_budget_fails_the_run_even_if_the_tests_shrug_it_off(quick):
    trace = write_trace(quick, run(call("a"), ended("a"), call("b", over_budget=True), ended("b")))
    done = quick.reported("report", trace)
    assert (done.code, done.report["calls"]) == (1, 1)
    assert "left out calls of 1 test: b" in done.text


def test_tests_that_catch_their_own_failure_hide_no_miss(quick):
    caught = [record for n in range(12) for record in (check(f"a{n}"), ended(f"a{n}"))]
    trace = write_trace(quick, run(*caught, check("z"), ended("z", runs=3, passes=2)))
    misses = re.findall(".*with a miss.*", quick.dshlite("report", trace).text)
    assert misses == ["Passed with a miss: z (2 of 3 runs): too far"]


def test_a_warning_stands_by_the_verdict_and_in_every_report(quick):
    remarks = [note("warning", "no call was seen"), note("note", "prompts are stored")]
    trace = write_trace(quick, run(*remarks, *remarks, ended("a")))
    done = quick.dshlite("report", trace, "-q", *EVERY_REPORT)
    assert done.text == "Note: prompts are stored.\nWARNING: no call was seen.\nOK: 1 passed\n"
    assert all("no call was seen" in text_of(quick, name) for name in EVERY_REPORT[1::2])


def test_a_fault_fails_the_run_also_in_junit(quick):
    trace = write_trace(quick, run(ended("a"), note("fault", "two tests wrote one file")))
    assert quick.dshlite("report", trace, "--junit", "r.xml").code == 1
    error = ElementTree.parse(quick.folder / "r.xml").find(".//error")
    assert error.get("message") == "two tests wrote one file"


def test_one_cause_of_many_errors_is_told_once(quick):
    def missed(name, cause):
        miss = problem(f"no recording for {name}", "ModelError", cause=cause)
        return ended(name, "error", problems=[miss, miss])

    tests = [*(missed(f"t{n}", "a new word") for n in range(60)), missed("other", "a new model")]
    text = quick.dshlite("report", write_trace(quick, run(*tests))).text
    assert re.findall("no recording for (.*)", text) == ["t0", "other"]
    assert "The same error in 59 more: t1, t2" in text


def test_reports_say_who_decided_and_which_match_was_loose(quick):
    records = [
        call("a", loose=True, recorded=True),
        check("a", True, decided_by="words"),
        check("a", decided_by="judge"),
        ended("a", "failed", problems=[problem("too far")]),
    ]
    done = quick.dshlite("report", write_trace(quick, run(*records)), *EVERY_REPORT)
    assert "words decided 1 check and the judge decided 1" in done.text
    assert "1 call matched a recording loosely" in done.text
    assert all("decided by: judge" in text for text in (done.text, text_of(quick, "r.xml")))
    detail = details_in(quick)["a"]
    assert [check["decided_by"] for check in detail["checks"]] == ["words", "judge"]
    assert (detail["failed_checks"][0]["decided_by"], detail["loose_calls"]) == ("judge", 1)


@pytest.mark.parametrize(
    ("dialect", "request_body", "response"),
    [
        (
            "anthropic",
            {"system": "Be brief.", "messages": [{"role": "user", "content": [{"type": "text", "text": "Hi"}]}]},
            {"content": [{"type": "tool_use", "id": "1", "name": "find", "input": {"id": 7}}]},
        ),
        (
            "gemini",
            {"systemInstruction": {"parts": [{"text": "Be brief."}]}, "contents": [{"role": "user", "parts": [{"text": "Hi"}]}]},
            {"candidates": [{"content": {"parts": [{"functionCall": {"name": "find", "args": {"id": 7}}}]}}]},
        ),
        (
            "responses",
            {"instructions": "Be brief.", "input": "Hi"},
            {"output": [{"type": "function_call", "name": "find", "arguments": '{"id":7}'}]},
        ),
        (
            "ollama",
            {"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]},
            {"message": {"tool_calls": [{"function": {"name": "find", "arguments": {"id": 7}}}]}},
        ),
        (
            "bedrock",
            {"system": [{"text": "Be brief."}], "messages": [{"role": "user", "content": [{"text": "Hi"}]}]},
            {"output": {"message": {"content": [{"toolUse": {"name": "find", "input": {"id": 7}}}]}}},
        ),
    ],
)  # fmt: skip
def test_a_call_reads_the_same_in_every_dialect(quick, dialect, request_body, response):
    exchange = call("a", dialect=dialect, request=request_body, response=response)
    trace = write_trace(quick, run(exchange, ended("a", "failed", problems=[problem("no")])))
    shown = '  prompt: [system] Be brief.\n        | [user] Hi\n  answer: find({"id": 7})\n'
    assert shown in quick.dshlite("report", trace).text


@posix_only
def test_a_terminal_sees_progress(project):
    project.suite("class T(Case):\n def test(self): pass")
    command = "import pty, sys; pty.spawn([sys.executable, '-m', 'dshlite', 'run'])"
    assert "1 of 1 done" in project.python("-c", command).text


@pytest.fixture
def nasty_cases(quick):
    return quick.cases(
        {"case_id": "<b>'$(x)", "question": NASTY, "answer": NASTY, "forbidden_keywords": "refund"},
        {"case_id": 'a,"outcome":', "answer": "退款已到账", "expected_keywords": "退款"},
        {"case_id": "odd", "answer": {"a": 1}, "expected_keywords": "a"},
    )


def test_the_console_and_junit_keep_text_as_text(quick, nasty_cases):
    done = quick.dshlite("eval", nasty_cases, "--junit", "out/junit.xml")
    assert not re.search(r"[\0\x1b]|^\s*::|done, ", done.text, re.MULTILINE)
    suite = ElementTree.parse(quick.folder / "out/junit.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [[child.tag for child in test] for test in suite] == [["failure"], [], ["error"]]
    assert suite[0].get("name") == "<b>'$(x)"
    assert '"document.title=1">]]>&amp;\\x00\\x1b[31m' in suite[0][0].text


def test_a_report_from_the_trace_is_the_report_of_the_run(quick, nasty_cases):
    live = quick.reported("eval", nasty_cases, "--trace", "t.jsonl")
    later = quick.reported("report", "t.jsonl")
    assert {**later.report, "generate_time": 0} == {**live.report, "generate_time": 0}
    assert later.code == live.code == 1
    assert not {"type", "id", "run", "index", "at"} & set(live.details['a,"outcome":'])


def test_an_error_heads_the_failure_that_it_caused(quick):
    problems = [problem("found 'Sorry'"), problem("not recorded", "ModelError")]
    trace = write_trace(quick, run(ended("a", "error", problems=problems)))
    quick.dshlite("report", trace, "--junit", "r.xml")
    error = ElementTree.parse(quick.folder / "r.xml").find(".//error")
    assert error.attrib == {"message": "not recorded", "type": "ModelError"}
