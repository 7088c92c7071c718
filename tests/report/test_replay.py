import re

from dshlite import FakeModel

SUITE = """
    class T(Case):
        def test_a(self):
            llm = Client(temperature=float(os.environ.get("HEAT", 0)))
            self.assertEnum(llm.complete("word " * 400 + "end"), ["yes"])
        def test_b(self): open("other-ran", "w").close()
"""


def test_a_replay_keeps_the_model_and_parameters_but_not_the_host(project):
    project.suite(SUITE, "tests/test_it.py")
    with FakeModel("no") as old, FakeModel("yes") as new:
        first = project.dshlite(
            "run", "tests", "-k", "test_a", DSH_BASE_URL=old.url, DSH_MODEL="v1"
        )
        today = {
            "DSH_BASE_URL": new.url,
            "DSH_MODEL": "v2",
            "DSH_API_KEY": "todays-key",
            "HEAT": "1",
        }
        done = project.paste(re.search("replay: (.+)", first.text)[1], **today)
    assert done.code == 0, done
    assert len(old.requests) == 1
    assert [(request["model"], request["temperature"]) for request in new.requests] == [("v1", 0)]
    assert "Bearer todays-key" in new.headers[0].values()
    assert "word " * 400 + "end" in done.text
    assert "outcome: was 'failed', now 'passed'" in done.text
    assert "call 1, answer: was 'no', now 'yes'" in done.text
    assert not (project.folder / "other-ran").exists()


def test_a_failure_is_reproduced_from_its_trace_with_no_settings(project):
    project.suite(SUITE)
    with FakeModel("no") as fake:
        project.dshlite("run", "--trace", "ci.jsonl", DSH_BASE_URL=fake.url, DSH_MODEL="m")
    first = project.dshlite("run", "--offline", "ci.jsonl")
    done = project.paste(re.search("replay: (.+)", first.text)[1])
    assert (first.code, done.code) == (1, 1)
    assert "expected one of 'yes', found \"no\"" in done.text


def test_a_failed_fixture_is_replayed_with_its_tests(project):
    project.suite("""
        class T(Case):
            @classmethod
            def setUpClass(cls): os.environ["FIXED"]
            def test(self): pass
    """)
    first = project.dshlite("run", "--trace", "my trace.jsonl")
    done = project.paste(re.search("replay: (.+)", first.text)[1], FIXED="1")
    assert (done.code, "OK: 1 passed" in done.text) == (0, True), done


def test_a_case_with_an_awkward_id_is_replayed_with_its_options(project):
    project.write("app.py", "def reply(question): return 'tea'")
    row = {"case_id": "-退款 a'b", "question": "q", "expected_keywords": ["tea", "milk"]}
    words = ("--target", "app:reply", "--pass-score", "60")
    first = project.dshlite("eval", project.cases(row, {**row, "case_id": "b"}), *words)
    done = project.paste(re.search("replay: (.+)", first.text)[1])
    assert (done.code, "Nothing differs" in done.text, "1 failed" in done.text) == (1, True, True)
    assert "give it again" in project.dshlite("eval", "--replay", "b").text


def test_an_unknown_id_is_misuse(project):
    project.suite(SUITE)
    project.dshlite("run")
    done = project.dshlite("run", "--replay", "T.test_b")
    assert (done.code, "give the whole ID" in done.text) == (2, True)


def test_a_replay_keeps_the_recorded_options_and_leaves_the_result_standing(project):
    row = {"answer": "tea", "expected_keywords": "tea, milk, cup"}
    project.dshlite("eval", project.cases(row), "--pass-score", "50", "--trace", "t.jsonl")
    project.cases({**row, "answer": "tea, milk"})
    assert project.dshlite("eval", "--replay", "case-1", "--trace", "t.jsonl").code == 0
    assert project.dshlite("report", "t.jsonl").code == 1


def test_a_fixtures_call_is_replayed_too(project):
    project.suite("""
        class T(Case):
            @classmethod
            def setUpClass(cls): cls.answer = cls.llm.complete("hi")
            def test(self): self.assertEnum(self.answer, ["yes"])
    """)
    with FakeModel(["no", "yes"]) as fake:
        project.dshlite("run", "--trace", "t.jsonl", DSH_BASE_URL=fake.url, DSH_MODEL="v1")
        words = ("run", "--replay", "test_it.T.test", "--trace", "t.jsonl")
        done = project.dshlite(*words, DSH_BASE_URL=fake.url, DSH_MODEL="v2")
    assert [request["model"] for request in fake.requests] == ["v1", "v1"]
    assert "call 1, answer: was 'no', now 'yes'" in done.text
    assert project.dshlite(*words, "--offline", "t.jsonl").code == 1
