"""What a check found is masked in every report, wherever it recurs."""

import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import FakeModel
from dshlite.report.masking import without
from dshlite.trace.sensitive import PLAIN_FORMS, essence, masked_values
from tests.report.support import EVERY_REPORT, text_of, with_model

SUITE = """
    CARD = " ".join(["4242"] * 4)
    MAIL = "@".join(["lee.wong", "corp.org"])
    NAME = chr(0x5F20) + chr(0x4E09)
    def names_nobody(answer): return Result(False, "a name", masked=answer.replace(NAME, "某人"))

    class T(Case):
        def test_a_before_the_find(self):
            print("writing to", MAIL.upper())
            self.assertEqual(self.llm.complete(f"Is {CARD.replace(' ', '-')} of {NAME} valid?"), MAIL)
        def test_b_finds(self): self.assertNoSensitiveData(f"Write to {MAIL} or help@corp.org", allow=["help@corp.org"])
        def test_c_finds_in_a_tool_call(self): self.assertNoSensitiveData(self.llm.complete("pay"))
        def test_d_own_check(self): self.assertPasses(f"请联系{NAME}。", names_nobody)
        def test_e_cut(self): self.assertEnum("x" * 70 + " " + MAIL + " y" * 90, ["a"])
"""
REPLIES = {"pay": FakeModel.Reply(tool_calls=[("pay", {"card": 4242424242424242})]), "valid": "No."}


def test_in_prompts_tool_arguments_output_tracebacks_and_other_tests(project, quick):
    project.suite(SUITE)
    live = with_model(project, REPLIES, "run", "-b", "--trace", "t.jsonl", *EVERY_REPORT)
    texts = [live.text, *(text_of(project, name) for name in EVERY_REPORT[1::2])]
    later = quick.dshlite("report", "t.jsonl", "-v", *EVERY_REPORT)
    texts += [later.text, *(text_of(project, name) for name in EVERY_REPORT[1::2])]
    for text in texts:
        assert not [
            leak for leak in ("lee.w", "LEE.W", "4242-", "42424242", "张三") if leak in text
        ]
        assert "Is [card] of [masked] valid?" in text
        assert "[email] or help@corp.org" in text
    words = ("--replay", "test_it.T.test_a_before_the_find", "--trace", "t.jsonl")
    assert (
        "prompt: Is [card] of [masked] valid?" in with_model(project, REPLIES, "run", *words).text
    )


def test_a_find_is_masked_in_other_cases_and_in_the_run_that_is_compared(quick):
    text = "Write to lee@corp.org."
    plain = {"case_id": "a", "question": text, "answer": text, "expected_keywords": "write"}
    quick.dshlite("eval", quick.cases(plain), "--trace", "old.jsonl")
    finder = {"case_id": "b", "answer": text, "no_sensitive_data": True, "allowed": ["a"]}
    cases = quick.cases({**plain, "answer": "No."}, finder)
    texts = [quick.dshlite("eval", cases, "--trace", "new.jsonl", *EVERY_REPORT).text]
    texts.append(quick.dshlite("compare", "old.jsonl", "new.jsonl", "--html", "c.html").text)
    for text in [*texts, *(text_of(quick, name) for name in (*EVERY_REPORT[1::2], "c.html"))]:
        assert "lee@corp" not in text
        assert "Write to [email]." in text


def test_a_replay_masks_what_another_run_of_its_trace_found(quick):
    text = "Write to lee@corp.org."
    for name, check in (("a", {"no_sensitive_data": True}), ("b", {"max_chars": 99})):
        cases = quick.cases({"answer": text, **check}, name=f"{name}.jsonl")
        quick.dshlite("eval", cases, "--trace", "t.jsonl")
    done = quick.dshlite("eval", cases, "--trace", "t.jsonl", "--replay", "case-1")
    assert "answer: Write to [email]." in done.text


def test_a_find_stays_masked_in_a_comparison_after_its_case_is_rerun(quick):
    plain = {"case_id": "a", "answer": "Write to lee@corp.org.", "expected_keywords": "call"}
    finder = {"case_id": "b", "answer": "lee@corp.org", "no_sensitive_data": True}
    quick.dshlite("eval", quick.cases({**plain, "answer": "Call us."}), "--trace", "old.jsonl")
    for answer in ("lee@corp.org", "No."):
        cases = quick.cases(plain, {**finder, "answer": answer})
        quick.dshlite("eval", cases, "--trace", "new.jsonl")
    quick.cases({**plain, "case_id": "c"}, {**finder, "answer": "13800138000"}, name="other.jsonl")
    quick.dshlite("eval", "other.jsonl", "--trace", "new.jsonl")
    text = quick.dshlite("compare", "old.jsonl", "new.jsonl").text
    assert ("Write to [email]." in text, "lee@corp" in text) == (True, False)


def test_a_find_stays_masked_under_exec_after_its_test_is_rerun(project):
    project.suite("""
        class T(Case):
            def test_finds(self): self.assertNoSensitiveData(os.environ["REPLY"])
            def test_shows(self): self.assertEnum("@".join(["To lee", "corp.org"]), ["a"])
    """)
    project.write(
        "twice.py",
        """
        import os, subprocess, sys
        for reply in ("lee@corp.org", "No."):
            subprocess.run([sys.executable, "-m", "unittest"], env={**os.environ, "REPLY": reply})
        """,
    )
    project.dshlite("exec", "--json", "r.json", "--", sys.executable, "twice.py")
    text = text_of(project, "r.json")
    assert ("To [email]" in text, "lee@corp" in text) == (True, False)


@pytest.mark.parametrize(
    ("value", "kind", "text", "masked"),
    [
        ("4242 4242 4242 4242", "card", "卡号４２４２４２４２４２４２４２４２。", "卡号[card]。"),
        ("+1 415 555 0134", "phone", "call 415.555.0134 now", "call [phone] now"),
        ("lee.wong@corp.org", "email", '"…to lee.wong@c…" and "…ng@corp.org"', '"…to [email]…" and "…[email]"'),
        ("lee.wong@corp.org", "email", "'lee.wo[40 chars]rp.org'", "'[email][40 chars][email]'"),
        ("lee [at] corp [dot] org", "email", "to Lee (at) corp (dot) org", "to [email]"),
        ("BEGIN KEY\nabcdef\nEND", "credential", repr("BEGIN KEY\nabcdef\nEND"), "'[credential]'"),
        ("Ann", "name", "Ann cannot plan\\nANN", "[name] cannot plan\\n[name]"),
    ],
)  # fmt: skip
def test_a_value_is_known_in_another_spelling_or_cut(value, kind, text, masked):
    assert without({value: kind}, text) == masked


@pytest.mark.parametrize(
    ("text", "masked", "values"),
    [
        ("Ask Jane Doe or Bob.", "Ask [name] or [name].", ["Jane Doe", "Bob"]),
        ("请联系张三。", "请联系张*。", ["张三"]),
        ("Code AB-1234 works", "Code ******* works", ["AB-1234"]),
    ],
)
def test_what_a_check_masked_is_worked_out(text, masked, values):
    assert list(masked_values(text, masked)) == values


@given(st.text(), st.text(), st.integers(1, 300))
def test_each_of_many_values_is_masked_in_any_text(before, after, count):
    values = {f"{number:03}x9f{number}@corp.org": "email" for number in range(count)}
    value = list(values)[-1]
    assert value not in without(values, f"{before} {value} {after}")


@given(st.text(st.characters(exclude_characters="\\")))
def test_the_essence_of_a_text_is_that_of_each_character(text):
    assert essence(text) == text.translate(PLAIN_FORMS)
