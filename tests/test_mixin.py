import enum
import io
import shutil
import unittest
from unittest import mock

import pytest

import dshlite
from dshlite import Answer, Client, SemanticAssertionsMixin
from tests.support import ROOT, Case, case, failure

EVERY_ASSERTION = {
    "assertEnum": lambda answer, **kw: case.assertEnum(answer, ["a"], **kw),
    "assertContainsAll": lambda answer, **kw: case.assertContainsAll(answer, ["a"], **kw),
    "assertNoneOf": lambda answer, **kw: case.assertNoneOf(answer, ["zebra"], **kw),
    "assertFormat": lambda answer, **kw: case.assertFormat(answer, "paragraph", **kw),
    "assertNotTruncated": case.assertNotTruncated,
    "assertSimilar": lambda answer, **kw: case.assertSimilar(answer, "a", 0, **kw),
    "assertLength": lambda answer, **kw: case.assertLength(answer, chars=100, **kw),
    "assertRefusal": case.assertRefusal,
    "assertNotRefusal": case.assertNotRefusal,
    "assertNoSensitiveData": case.assertNoSensitiveData,
    "assertGrounded": lambda answer, **kw: case.assertGrounded(answer, "a", **kw),
    "assertCites": lambda answer, **kw: case.assertCites(answer, ["1"], **kw),
    "assertToolCalls": lambda answer, **kw: case.assertToolCalls(answer, ["a"], **kw),
    "assertNotRepetitive": case.assertNotRepetitive,
    "assertPasses": lambda answer, **kw: case.assertPasses(answer, lambda text: True, **kw),
    "assertJudged": lambda answer, **kw: case.assertJudged(answer, "is polite", **kw),
}
each_assertion = pytest.mark.parametrize("assertion", EVERY_ASSERTION.values(), ids=EVERY_ASSERTION)


def test_the_mixin_adds_no_other_public_name():
    public = {name for name in vars(SemanticAssertionsMixin) if not name.startswith("_")}
    settings = {"llm", "second_opinion", "similarity_scorer", "similarity_threshold"}
    assert public == {*EVERY_ASSERTION, *settings}


@each_assertion
@pytest.mark.parametrize("answer", [None, "", " \n", "\u200b\ufeff", "\u3164", {"choices": []}])
def test_a_blank_answer_fails(assertion, answer):
    assert "expected an answer" in failure(assertion, answer)


@each_assertion
@pytest.mark.parametrize("answer", [mock.MagicMock(), mock.Mock(), {"城市": "西安"}, b"a", 3])
def test_what_is_no_answer_is_misuse(assertion, answer):
    with pytest.raises(TypeError, match="the answer is a"):
        assertion(answer)


@each_assertion
def test_a_cut_answer_fails_as_truncated_with_the_users_message(assertion):
    message = failure(assertion, Answer("a", finish_reason="length"), msg="my note")
    assert "truncated at the token limit" in message
    assert message.endswith(" : my note")


def test_a_cut_that_was_asked_for_is_checked_like_any_text():
    answer = Answer("Once upon", finish_reason="length", allow_truncated=True)
    case.assertContainsAll(answer, ["once"])
    assert "truncated" in failure(case.assertNotTruncated, answer)


def test_a_member_of_a_string_enum_is_its_value():
    label = enum.Enum("Label", {"GOOD": "fine"}, type=str).GOOD
    assert case.assertEnum(label, ["fine"]) == "fine"


def test_long_message_and_failure_exception_are_honoured():
    class Custom(Case):
        longMessage = False
        failureException = LookupError

    with pytest.raises(LookupError, match=r"^only this$"):
        Custom().assertEnum("b", ["a"], "only this")


def test_a_failure_shows_only_the_users_frames():
    class Failing(Case):
        def runTest(self):
            self.assertEnum("b", ["a"])

    result = unittest.TextTestRunner(io.StringIO()).run(Failing())
    assert result.failures[0][1].count('File "') == 1


class Base(unittest.TestCase):
    __test__ = False
    llm = "ours"
    similarity_threshold = 0.1


@pytest.mark.parametrize(
    "bases", [(SemanticAssertionsMixin, Base), (Base, SemanticAssertionsMixin)]
)
def test_a_suites_own_attributes_win_in_either_order(bases):
    test = type("Suite", bases, {})()
    assert (test.llm, test.similarity_threshold) == ("ours", 0.1)
    test.llm = "set up"
    assert test.llm == "set up"


def test_a_test_keeps_its_default_client():
    test = Case()
    assert isinstance(test.llm, Client)
    assert test.llm is test.llm


def test_a_class_sets_its_scorer_as_a_function_or_a_method():
    class WithFunction(Case):
        similarity_scorer = dshlite.coverage

    class WithMethod(Case):
        def similarity_scorer(self, answer, expected):
            return 0.9

    assert WithFunction().assertSimilar("Everyone knows the capital is Paris.", "Paris") == 1
    assert WithMethod().assertSimilar("tea", "coffee") == 0.9


def test_every_exported_name_loads():
    for package in (dshlite, dshlite.checks):
        assert all(getattr(package, name) and name in dir(package) for name in package.__all__)
    assert not hasattr(dshlite, "Clinet")


def test_a_copied_folder_asserts_on_a_bare_python_with_no_socket_or_file(project):
    shutil.copytree(ROOT / "dshlite", project.folder / "dshlite")
    project.write(
        "bare.py",
        """
        import sys, unittest
        def forbid(event, args):
            writes = event == "open" and isinstance(args[1], str) and set(args[1]) & set("wax+")
            assert not (writes or event.startswith("socket")), event
        sys.addaudithook(forbid)
        from dshlite import SemanticAssertionsMixin
        class Case(SemanticAssertionsMixin, unittest.TestCase): pass
        case, text = Case(), "Order 7 shipped today [1]."
        case.assertEnum(text, [text]); case.assertContainsAll(text, "ship")
        case.assertNoneOf(text, "late"); case.assertFormat("[1]", "json", schema={"type": "array"})
        case.assertSimilar(text, text); case.assertGrounded(text, text, 0.75)
        case.assertCites(text, [1])
        case.assertNotTruncated(text); case.assertLength(text, sentences=1)
        case.assertNotRefusal(text); case.assertNoSensitiveData(text)
        case.assertNotRepetitive(text); case.assertPasses(text, str.isascii)
        print([m for m in sys.modules if m.startswith(("requests", "dshlite.runner", "dshlite.llm"))])
        """,
    )
    done = project.python("-S", "-B", "bare.py", PYTHONPATH="")
    assert (done.code, done.text) == (0, "[]\n")


def test_a_model_call_without_requests_says_what_to_install(project):
    call = "import dshlite; dshlite.FakeModel('a').start().client().complete('hi')"
    assert "pip install requests" in project.python("-S", "-c", call).text


def test_a_blank_refusal_is_still_nothing():
    assert "blank" in failure(case.assertNoneOf, Answer("", refusal=" "), ["x"])


def test_an_answers_repr_hides_an_echoed_key():
    with dshlite.FakeModel("It is sk-echoed-4711.") as fake:
        answer = fake.client(api_key="sk-echoed-4711").complete("hi")
    assert (answer, repr(answer)) == ("It is sk-echoed-4711.", "'It is [redacted].'")


def test_a_test_whose_body_would_never_run_is_an_error():
    class Plain(SemanticAssertionsMixin, unittest.TestCase):
        async def test_async(self):
            pass

        def test_generator(self):
            yield

        @dshlite.repeat(2)
        def test_repeated_generator(self):
            yield

    class Awaited(Plain, unittest.IsolatedAsyncioTestCase):
        pass

    def errors_of(test):
        return "".join(text for _, text in test.run(unittest.TestResult()).errors)

    assert "IsolatedAsyncioTestCase" in errors_of(Plain("test_async"))
    assert "`yield` never runs" in errors_of(Plain("test_generator"))
    assert "`yield` never runs" in errors_of(Plain("test_repeated_generator"))
    assert errors_of(Awaited("test_async")) == ""


def test_a_checks_record_holds_what_was_asked_for(project):
    project.suite("""
        import enum, re
        class T(Case):
            def test(self):
                colour = enum.Enum("Colour", {"RED": "red"})
                self.assertContainsAll("It is red.", iter([("red", "pink"), re.compile("is")]))
                self.assertEnum({"role": "assistant", "content": "red"}, colour)
                self.assertGrounded("It is red.", "It is red.")
    """)
    project.dshlite("run", "--trace", "t.jsonl")
    records = project.records("t.jsonl", "check")
    assert [(r["answer"], r.get("expected"), r.get("context")) for r in records] == [
        ("It is red.", ["red or pink", "/is/"], None),
        ("red", ["red"], None),
        ("It is red.", None, ["It is red."]),
    ]


def test_a_scorer_may_give_any_low_score():
    message = failure(case.assertSimilar, "tea", "coffee", scorer=lambda answer, expected: -3.0)
    assert "below the threshold" in message
