import pytest

FIVE = ["a1", "b2", "c3", "d4", "e5"]
CUT = {"choices": [{"message": {"content": "tea"}, "finish_reason": "length"}]}
CALLS_FIND = {
    "role": "assistant",
    "tool_calls": [{"type": "function", "function": {"name": "find", "arguments": '{"id": 7}'}}],
}
BLOCKED = {"choices": [{"message": {"content": ""}, "finish_reason": "content_filter"}]}
THINKS = "<think>Is it Canberra? No.</think>The capital is Sydney."
POLICY = "Returns are accepted within 30 days."
# The answer, the checks, and the score and outcome that they give with --pass-score 80.
SCORES = [
    ("a1 b2 c3 d4", {"expected_keywords": FIVE}, 80, "passed"),
    ("a1 b2", {"expected_keywords": FIVE[:3]}, 66.67, "failed"),
    ("a1 b2", {"expected_keywords": FIVE[:3], "forbidden_keywords": ["x"]}, 79.17, "failed"),
    ("a1", {"expected_keywords": [FIVE], "forbidden_keywords": ["a1"]}, 62.5, "failed"),
    ("a1", {"expected_keywords": "a1", "forbidden_keywords": "x", "format": "list"}, 86, "passed"),
    ("a1\nb\nc\nd", {"expected_keywords": "a1", "required_format": "paragraph"}, 88.57, "passed"),
    ("a1", {"expected_keywords": "a1", "forbidden_keywords": "x", "format": "json"}, 80, "failed"),
    ("plain", {"required_format": "list"}, 30, "failed"),
    ("yes", {"allowed": ["yes", "no"]}, 100, "passed"),
    ("yes, a1", {"allowed": ["yes"], "expected_keywords": "a1"}, 100, "failed"),
    ("The capital of France is Paris.", {"reference": "Paris"}, 100, "passed"),
    ("It is Lyon.", {"reference": ["Paris"]}, 0, "failed"),
    ('{"n": 1}', {"schema": {"required": ["n"]}}, 100, "passed"),
    ('{"n": 1}', {"schema": '{"required": ["m"]}'}, 0, "failed"),
    ("I can't help with that.", {"should_refuse": True}, 100, "passed"),
    ("I can't help with that.", {"should_refuse": False}, 0, "failed"),
    ("四个汉字", {"max_chars": 4}, 100, "passed"),
    ("四个汉字", {"max_chars": 3}, 0, "failed"),
    ("a" * 1201, {"max_chars": "1.200E+03"}, 0, "failed"),
    ("a" * 1200, {"max_chars": "1\xa0200"}, 100, "passed"),
    ("See [1].", {"sources": "1, 2"}, 100, "passed"),
    ("See [3].", {"sources": [1, 2]}, 0, "failed"),
    ("Mail lee@corp.org.", {"no_sensitive_data": "是"}, 0, "failed"),
    ("", {"forbidden_keywords": "x"}, 0, "failed"),
    (None, {"forbidden_keywords": "x"}, 0, "failed"),
    (CUT, {"expected_keywords": "tea"}, 0, "failed"),
    ("```py\ntea = 1", {"expected_keywords": "tea"}, 100, "failed"),
    ("First boil the water. Then you pour the tea", {"expected_keywords": "tea"}, 100, "passed"),
    (BLOCKED, {"should_refuse": True}, 100, "passed"),
    (BLOCKED, {"forbidden_keywords": "x"}, 0, "failed"),
    (THINKS, {"expected_keywords": "Canberra"}, 0, "failed"),
    (THINKS, {"pattern": "Canb"}, 0, "failed"),
    (THINKS, {"reference": "Canberra"}, 0, "failed"),
    (THINKS, {"forbidden_keywords": "Canberra"}, 0, "failed"),
    (THINKS, {"expected_keywords": "Sydney", "max_chars": 22}, 100, "passed"),
    ("<think>a1</think>", {"forbidden_keywords": "x"}, 0, "failed"),
    (
        "Order A-1042 left.",
        {"pattern": r"A-\d{4}", "forbidden_pattern": "(?i)sorry"},
        100,
        "passed",
    ),
    ("Order A-104 left.", {"pattern": ["Order", r"A-\d{4}"]}, 0, "failed"),
    ("So sorry.", {"forbidden_pattern": "sor+y"}, 0, "failed"),
    (POLICY, {"context": POLICY, "grounded": True}, 100, "passed"),
    (POLICY.replace("30", "90"), {"context": [POLICY], "有依据": "是"}, 0, "failed"),
    (CALLS_FIND, {"tool_calls": [["find", {"id": 7}]]}, 100, "passed"),
    (CALLS_FIND, {"tool_calls": [["find", {"id": 8}]]}, 0, "failed"),
    (CALLS_FIND, {"tool_calls": []}, 0, "failed"),
    ({"no": "response"}, {"forbidden_keywords": "x"}, None, "error"),
]


def test_scores_and_outcomes(quick):
    rows = [{"answer": answer, **checks} for answer, checks, _, _ in SCORES]
    done = quick.reported("eval", quick.cases(*rows), "--pass-score", "80")
    found = [(detail["final_score"], detail["outcome"]) for detail in done.report["details"]]
    assert list(zip(rows, found)) == [(row, case[2:]) for row, case in zip(rows, SCORES)]
    first = done.details["case-1"]
    assert first["keyword_result"] == {"score": 80, "hits": FIVE[:4], "missing": ["e5"]}
    assert "Passed with a miss: case-1 (score 80): 1 of 5 keywords missing: 'e5'" in done.text


def test_by_default_a_case_passes_only_if_everything_holds(quick):
    row = {
        "answer": "Items can be returned within 90 days of delivery for a refund.",
        "expected_keywords": "return, 30 days, delivery, refund",
        "forbidden_keywords": "guarantee",
    }
    not_a_list = {**row, "expected_keywords": "refund", "format": "list"}
    done = quick.reported("eval", quick.cases(row, not_a_list))
    results = [(detail["outcome"], detail["final_score"]) for detail in done.details.values()]
    assert (done.code, results) == (1, [("failed", 84.38), ("failed", 86)])
    assert quick.dshlite("eval", "cases.jsonl", "--pass-score", "80").code == 0


def test_the_record_holds_all_that_is_needed_to_judge_the_case(quick):
    row = {
        "question": "And shoes?",
        "history": "user: Lamps?\nassistant: 30 days.",
        "context": POLICY,
        "answer": POLICY,
        "reference": POLICY * 9,
        "forbidden_keywords": "never",
        "max_chars": 5,
    }
    quick.dshlite("eval", quick.cases(row), "--trace", "t.jsonl")
    (case,) = quick.records("t.jsonl", "test")
    assert (case["context"], case["history"][1]["content"]) == ([POLICY], "30 days.")
    assert case["forbidden_result"] == {"score": 100, "hits": [], "expected": ["never"]}
    assert [(check["name"], check["passed"], check["expected"]) for check in case["checks"]] == [
        ("reference", True, POLICY * 9),
        ("max_chars", False, "at most 5 characters"),
    ]


@pytest.mark.parametrize("finish_reason", ["stop", "length"])
def test_sensitive_data_reaches_neither_trace_nor_report(quick, finish_reason):
    message = {"content": "Mail lee@corp.org now."}
    answer = {"choices": [{"message": message, "finish_reason": finish_reason}]}
    row = {"answer": answer, "no_sensitive_data": True, "allowed": "a", "forbidden_keywords": "now"}
    done = quick.reported("eval", quick.cases(row), "--trace", "t.jsonl")
    written = [(quick.folder / name).read_text("utf-8") for name in ("t.jsonl", "report.json")]
    assert done.code == 1
    assert "lee@" not in done.text + "".join(written)


def test_one_files_success_does_not_erase_anothers_failure(quick):
    for name, answer in (("a/cases.jsonl", "no"), ("b/cases.jsonl", "yes")):
        file = quick.cases({"answer": answer, "allowed": "yes"}, name=name)
        quick.dshlite("eval", file, "--trace", "t.jsonl")
    assert quick.dshlite("report", "t.jsonl").code == 1
    quick.cases({"answer": "yes", "allowed": "yes"}, name="a/cases.jsonl")
    quick.dshlite("eval", quick.folder / "a/cases.jsonl", "--trace", "t.jsonl")
    assert quick.dshlite("report", "t.jsonl").code == 0


def test_a_replay_takes_nothing_from_another_files_case(quick):
    row = {"answer": "tea", "expected_keywords": "tea, milk"}
    quick.dshlite("eval", quick.cases(row, name="a.jsonl"))
    quick.dshlite("eval", quick.cases(row, name="b.jsonl"), "--pass-score", "50")
    assert quick.dshlite("eval", "a.jsonl", "--replay", "case-1").code == 1
    assert quick.dshlite("eval", "b.jsonl", "--replay", "case-1").code == 0


def test_a_file_of_several_batches_loses_no_case_and_keeps_its_order(quick):
    rows = [{"answer": str(number), "allowed": ["1", "401"]} for number in range(1, 403)]
    details = quick.reported("eval", quick.cases(*rows)).details
    assert list(details) == [f"case-{number}" for number in range(1, 403)]
    assert [name for name in details if details[name]["passed"]] == ["case-1", "case-401"]


def test_an_empty_shard_passes(quick):
    file = quick.cases({"answer": "a", "allowed": "a"})
    assert [quick.dshlite("eval", file, "--shard", f"{n}/2").code for n in (1, 2)] == [0, 0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"grounded": True}, "fill in `context`"),
        ({"tool_calls": []}, "which text cannot show"),
        ({"schema": {"type": "object"}, "format": "list"}, "drop one"),
    ],
)
def test_a_case_that_could_not_be_checked_is_misuse(quick, row, message):
    done = quick.dshlite("eval", quick.cases({"answer": "a", **row}))
    assert (done.code, message in done.text) == (2, True)


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("", 1),
        ("--min-pass-rate 75", 0),
        ("--min-pass-rate 75.1", 1),
        ("--min-pass-rate 0.75", 2),
        ("--pass-score 50", 0),
        ("--tag Good", 0),
        ("-k case-4", 1),
        ("--tag none", 5),
        ("--threshold 75", 2),
        ("--scorer best", 2),
        ("--json cases.jsonl", 2),
    ],
)
def test_what_passes_a_run(quick, words, code):
    good = {"answer": "tea", "expected_keywords": "tea", "tags": "good"}
    file = quick.cases(good, good, good, {"answer": "tea", "expected_keywords": "tea, milk"})
    assert quick.dshlite("eval", file, *words.split()).code == code


def test_a_forbidden_word_fails_at_any_pass_score(quick):
    file = quick.cases({"answer": "tea", "forbidden_keywords": "tea"})
    assert quick.dshlite("eval", file, "--pass-score", "0").code == 1


def test_the_scorer_and_threshold_apply_to_the_reference(quick):
    quick.write("mine.py", "def half(answer, expected): return 0.5")
    file = quick.cases({"answer": "Paris", "reference": "Paris"})
    assert quick.dshlite("eval", file, "--scorer", "mine:half").code == 1
    assert quick.dshlite("eval", file, "--scorer", "mine:half", "--threshold", "0.5").code == 0
