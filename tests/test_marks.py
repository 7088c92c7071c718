import re

import pytest

from dshlite import cases, repeat, tag


def test_repeat_counts_passes_and_gives_each_run_its_own_fixtures(project):
    project.suite("""
        events = []
        class T(Case):
            answers = iter("aab" "aab" "aab")
            def setUp(self):
                events.append("up")
                self.addCleanup(events.append, "clean")
            def tearDown(self): events.append("down")
            @repeat(3, min_pass=2)
            def test_a_enough(self): self.assertEnum(next(self.answers), ["a"])
            @repeat(3)
            def test_b_too_few(self): self.assertEnum(next(self.answers), ["a"])
            @repeat(3, min_pass=2)
            def test_c_subtests(self):
                with self.subTest("label"): self.assertEnum(next(self.answers), ["a"])
            @repeat(3, min_pass=1)
            def test_d_subtests_never_pass(self):
                with self.subTest("label"): self.fail("no")
            def test_e_fixtures(self): self.assertEqual(events, ["up", "down", "clean"] * 12 + ["up"])
            @repeat(3, min_pass=1)
            def test_f_error(self): raise ModelError("down")
            @repeat(3, min_pass=2)
            def test_g_skips_too_late(self):
                self.runs = getattr(self, "runs", 0) + 1
                self.fail("no") if self.runs < 3 else self.skipTest("quota")
            @repeat(2)
            def test_h_skips_after_a_subtest_failed(self):
                with self.subTest("label"): self.fail("no")
                self.skipTest("quota")
        class Async(SemanticAssertionsMixin, unittest.IsolatedAsyncioTestCase):
            async def asyncSetUp(self): self.fresh = [1]
            @repeat(3)
            async def test_async(self): self.fresh.pop()
            @repeat(2)
            async def test_async_fails(self): self.fail("no")
    """)
    done = project.reported("run")
    assert list(done.outcomes.values()) == [
        *("passed", "failed"),
        *("passed", "failed", "passed", "failed", "passed", "error", "failed", "failed"),
    ], done
    assert done.details["test_it.T.test_a_enough"]["pass_rate"] == 66.67
    assert "passed 2 of 3 runs, and needs 3" in done.text
    assert "Passed with a miss: test_it.T.test_a_enough (2 of 3 runs)" in done.text


@pytest.mark.parametrize("runner", [("-m", "unittest"), ("-m", "pytest"), ("-m", "dshlite", "run")])
def test_cases_makes_a_test_of_each_row_under_any_runner(project, runner):
    project.write(
        "rows.csv", "\ufeffID;回答;期望关键词;note\r\nok;退款已到账;退款;x\r\nbad;你好;退款;\r\n"
    )
    project.suite("""
        class T(Case):
            @cases("rows.csv")
            def test_file(self, case):
                self.assertEqual(case["id"], case.case_id)
                self.assertContainsAll(case.answer, case["expected_keywords"])
    """)
    done = project.python(*runner, "-v")
    assert done.code == 1
    assert "test_file_ok" in done.text
    assert "1 of 1 keyword missing: '退款'" in done.text


def test_marks_reach_every_row_from_above_or_below(project):
    project.suite("""
        class T(Case):
            @tag("above")
            @repeat(2)
            @cases([{"case_id": "a b"}, {"case_id": "a-b", "tags": ["row"]}])
            @tag("below")
            def test_x(self, row): self.assertTrue(row.case_id)
            @cases(["yes", "no"])
            def test_plain(self, word): self.assertEqual(word, "yes")
    """)
    rows = {"test_x_a_b": "passed", "test_x_a_b_": "passed"}
    assert project.reported("run", "--tag", "above").outcomes == rows
    assert project.reported("run", "--tag", "below").outcomes == rows
    assert project.reported("run", "--tag", "row").details["test_it.T.test_x_a_b_"]["runs"] == 2
    plain = project.reported("run", "--exclude-tag", "above").outcomes
    assert plain == {"test_plain_1": "passed", "test_plain_2": "failed"}


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: tag(),
        lambda: tag(lambda self: None),
        lambda: repeat(0),
        lambda: repeat(3, min_pass=0),
        lambda: repeat(3, min_pass=4),
        lambda: repeat(3, min_pass=0.8),
        lambda: repeat(3)(dict),
        lambda: cases([])(lambda self, row: None),
        lambda: cases("no-such-file.csv")(lambda self, row: None),
    ],
)
def test_a_mark_that_would_test_nothing_is_misuse(misuse):
    with pytest.raises((TypeError, ValueError)):
        misuse()


def test_marks_work_under_pytest_with_no_setting(project):
    project.suite("""
        import pytest
        events = []
        @tag("critical")
        class Base(Case): pass
        class Inherits(Base):
            def test_by_class(self): pass
            @tag("slow")
            def test_left_out(self): pass
        class TestPlain(SemanticAssertionsMixin):
            def setup_method(self): self.fresh = [1]
            @tag("critical", "skip", "two words")
            def test_a_tag_is_only_a_label(self): self.assertEnum("a", ["b"])
            @tag("critical")
            @repeat(3)
            def test_repeated(self, tmp_path): self.fresh.pop()
            @cases([{"case_id": "row", "tags": ["critical"]}, {"case_id": "other"}])
            def test_rows(self, case, tmp_path): assert case.case_id == "row"
        answers = iter("abab")
        @tag("critical")
        @repeat(2, min_pass=1)
        def test_function_passes_enough():
            if next(answers) == "b": pytest.fail("no")
        @tag("critical")
        @repeat(2)
        def test_function_does_not(): assert next(answers) == "a"
    """)
    words = ["-m", "critical and not slow", "-v", "-W", "error", "--strict-markers"]
    done = project.python("-m", "pytest", *words)
    assert dict(re.findall(r"::(test_\w+) ([A-Z]+)", done.text)) == {
        "test_by_class": "PASSED",
        "test_a_tag_is_only_a_label": "FAILED",
        "test_repeated": "PASSED",
        "test_rows_row": "PASSED",
        "test_function_passes_enough": "PASSED",
        "test_function_does_not": "FAILED",
    }, done
    assert "passed 1 of 2 runs, and needs 2" in done.text


def test_cases_on_a_plain_function_is_refused_since_it_would_never_run():
    with pytest.raises(TypeError, match="move it into a class"):
        cases([1])(test_marks_work_under_pytest_with_no_setting)
