import pytest

from dshlite import FakeModel

FIVE = ["a1", "b2", "c3", "d4", "e5"]
CUT = {"choices": [{"message": {"content": "tea"}, "finish_reason": "length"}]}
# The answer, the checks, and the score and outcome that they give.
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
    ({"no": "response"}, {"forbidden_keywords": "x"}, None, "error"),
]


def test_scores_and_outcomes(project):
    rows = [{"answer": answer, **checks} for answer, checks, _, _ in SCORES]
    done = project.reported("eval", project.cases(*rows))
    found = [(detail["final_score"], detail["outcome"]) for detail in done.report["details"]]
    assert list(zip(rows, found)) == [(row, case[2:]) for row, case in zip(rows, SCORES)]
    first = done.details["case-1"]
    assert first["keyword_result"] == {"score": 80, "hits": FIVE[:4], "missing": ["e5"]}
    assert "Passed with a miss: case-1 (score 80): 1 of 5 keywords missing: 'e5'" in done.text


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
def test_what_passes_a_run(project, words, code):
    good = {"answer": "tea", "expected_keywords": "tea", "tags": "good"}
    file = project.cases(good, good, good, {"answer": "tea", "expected_keywords": "tea, milk"})
    assert project.dshlite("eval", file, *words.split()).code == code


def test_a_forbidden_word_fails_at_any_pass_score(project):
    file = project.cases({"answer": "tea", "forbidden_keywords": "tea"})
    assert project.dshlite("eval", file, "--pass-score", "0").code == 1


def test_the_scorer_and_threshold_apply_to_the_reference(project):
    project.write("mine.py", "def half(answer, expected): return 0.5")
    file = project.cases({"answer": "Paris", "reference": "Paris"})
    assert project.dshlite("eval", file, "--scorer", "mine:half").code == 1
    assert project.dshlite("eval", file, "--scorer", "mine:half", "--threshold", "0.5").code == 0


def test_an_error_is_neither_a_pass_nor_a_zero(project):
    project.write("app.py", "def reply(question, context): return {'a': 'fine'}[question]")
    rows = [{"question": question, "forbidden_keywords": "Error"} for question in "abc"]
    done = project.reported(
        "eval", project.cases(*rows), "--target", "app:reply", "--min-pass-rate", "0"
    )
    assert (done.code, done.report["errors"], done.report["avg_score"]) == (1, 2, 100)
    assert "1 of 3 scored" in done.text
    assert "KeyError: 'b'" in done.text


def test_an_async_target_shares_one_loop_and_its_calls_are_traced(project):
    project.write(
        "app.py",
        """
        import asyncio, dshlite
        loops = set()
        async def reply(question, context):
            loops.add(asyncio.get_running_loop())
            return f"{await dshlite.Client().acomplete(question)} {context} loops={len(loops)}"
        """,
    )
    rows = [
        {
            "case_id": word,
            "question": word,
            "context": "ctx",
            "answer": "stale",
            "allowed": [f"{word} ctx loops=1"],
        }
        for word in "abcdefgh"
    ]
    with FakeModel(lambda prompt: prompt) as fake:
        words = ("eval", project.cases(*rows), "--target", "app:reply", "--trace", "t.jsonl")
        assert project.dshlite(*words, DSH_BASE_URL=fake.url, DSH_MODEL="m").code == 0
    calls = project.records("t.jsonl", "call")
    assert sorted((call["test"], call["answer"]) for call in calls) == [(w, w) for w in "abcdefgh"]


def test_the_model_answers_only_a_file_without_answers_and_can_be_recorded(project):
    rows = [{"question": word, "context": "Policy", "expected_keywords": "tea"} for word in "xyz"]
    replies = {
        "x": ["tea", "tea"],
        "y": ["tea", "milk"],
        "z": {"content": "tea", "finish_reason": "length"},
    }
    with FakeModel({f"{key}": value for key, value in replies.items()}) as fake:
        settings = {"DSH_BASE_URL": fake.url, "DSH_MODEL": "m"}
        stored = project.cases(*({**row, "answer": ""} for row in rows), name="blank.jsonl")
        assert (project.dshlite("eval", stored, **settings).code, fake.requests) == (1, [])
        words = ("eval", project.cases(*rows), "--repeat", "2")
        live = project.reported(*words, "--record", "rec", **settings)
    assert fake.requests[0]["messages"][0] == {"role": "system", "content": "Policy"}
    for done in (live, project.reported(*words, "--offline", "rec")):
        results = [(d["outcome"], d["pass_rate"], d["final_score"]) for d in done.details.values()]
        assert results == [("passed", 100, 100), ("failed", 50, 50), ("failed", 0, 0)]
        assert "truncated" in done.text
    unset = project.dshlite(*words)
    assert (unset.code, "DSH_BASE_URL and DSH_MODEL" in unset.text) == (2, True)


@pytest.mark.parametrize("target", ["app", "nowhere:reply", "app:nothing", "app:TEXT", "app:bare"])
def test_a_bad_target_is_misuse(project, target):
    project.write("app.py", "TEXT = ''\ndef bare(): pass")
    done = project.dshlite(
        "eval", project.cases({"question": "q", "allowed": "a"}), "--target", target
    )
    assert (done.code, "--target" in done.text, "Traceback" in done.text) == (2, True, False)


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [("q, c=None", "ctx"), ("q, c=0.2", "0.2"), ("q, *, context=''", "ctx"), ("q, c", "ctx")],
)
def test_the_context_goes_only_where_there_is_a_place_for_it(project, parameters, expected):
    project.write("app.py", f"def reply({parameters}): return str([*locals().values()][1])")
    file = project.cases({"question": "q", "context": "ctx", "allowed": [expected]})
    assert project.dshlite("eval", file, "--target", "app:reply").code == 0


@pytest.mark.parametrize("other", ["other.json", "t.jsonl", "other.csv"])
def test_a_report_overwrites_no_case_file_or_trace(project, other):
    project.write("other.json", "[]")
    project.write("other.csv", "id")
    file = project.cases({"answer": "a", "allowed": "a"})
    project.dshlite("eval", file, "--trace", "t.jsonl")
    before = (project.folder / other).read_bytes()
    assert project.dshlite("eval", file, "--json", other).code == 2
    assert (project.folder / other).read_bytes() == before
