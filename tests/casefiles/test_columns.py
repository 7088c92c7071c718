"""A column that looks like a check never ends in a green run; the new fields' cells."""

import json
import shlex

import pytest

from dshlite import ConfigError
from tests.casefiles.support import load, read_cell

LOOKALIKES = """
    __expected __expected2 __threshold __metric assert threshold
    expected_tools retrieval_context actual_output expected_outcome
    ground_truths reference_contexts reference_tool_calls reference_topics rubrics faithfulness
    answer_relevancy retrieved_contexts response target ideal label
    golden_answer Expected-Result expectedIntent expected_url must_not_exceed not_equals mustMention
    starts_with min_length max_words expected is_json acceptance_criteria key_points no_pii
    correct_date gold_id wanted 正确日期
    notcontain_any 关键词集 validator check_type format_type grading_prompt checklist chat_history rubic forbiden_pattern
    right_answer answers stop_words dont_say pass_if output_schema tools 标答 屏蔽词 通过条件
    预期结果 期望输出 正确答案 答案 评分规则 验收标准 检查点 校验规则 断言 得分点 答案要点
    必须包含 不得出现 字数限制 期望意图 期望结果说明 实际结果 模型回答 是否拒答 回答要求
"""
BOOKKEEPING = """
    owner priority module category difficulty language description created_at checked_by
    reference_url requirement_id target_audience status story minutes notes expected_output_note
    __description __metadata:topic additional_metadata verified last_checked evaluator ref
    python_version target_user is_correct 标注人 答案来源 答案类型 核心场景 评测维度 系统提示词
    优先级 模块 测试人 检查人 用例标题 前置条件 测试步骤 参考链接 问题类型 说明 期望结果备注
"""


def run_with(quick, column, cell="x"):
    row = {"question": "q", "answer": "a", "allowed": "a", column: cell}
    return quick.dshlite("eval", quick.cases(row))


def test_a_column_that_looks_like_a_check_is_refused(quick):
    runs = {column: run_with(quick, column) for column in LOOKALIKES.split()}
    assert [column for column, done in runs.items() if "is not a field" not in done.text] == []
    assert {done.code for done in runs.values()} == {2}
    assert "did you mean 'reference'" in runs["正确答案"].text
    assert "allowed is the exact answer" in runs["expected"].text


@pytest.mark.parametrize(
    ("column", "field"),
    [("Regex", "pattern"), ("expected_output", "reference"), ("标准答案", "reference")],
)
def test_a_column_that_plainly_means_a_field_is_read_as_it(quick, column, field):
    rows = [{"answer": answer, column: "Canberra"} for answer in ("It is Canberra.", "Sydney.")]
    done = quick.reported("eval", quick.cases(*rows))
    assert list(done.outcomes.values()) == ["passed", "failed"]
    assert done.report["notes"] == [f"{column!r} is read as {field}"]


def printed_command(done):
    (line,) = [line for line in done.text.splitlines() if " eval " in line]
    words = shlex.split(line)
    return words[words.index("eval") :]


def test_one_refusal_names_every_column_and_its_command_runs_once_it_is_edited(quick):
    quick.write("app.py", "def answer(question): return 'It is Canberra.'")
    row = {"query": "Capital?", "gold answer": "Canberra", "must_not_exceed": "5", "owner": "Mei"}
    file = quick.cases(row, {**row, "should_answer": "no"})
    done = quick.dshlite("eval", file, "--target", "app:answer")
    assert (done.code, "4 columns need a decision" in done.text) == (2, True)
    assert (
        "but not checked: 'owner'" in done.text and "should_refuse says the opposite" in done.text
    )
    words = printed_command(done)
    assert words[5::2] == [
        *("query=question", "gold answer=reference"),
        *("must_not_exceed=FIELD", "should_answer=FIELD"),
    ]
    assert quick.dshlite(*words).code == 2
    assert quick.dshlite(*[word.replace("=FIELD", "=note") for word in words]).code == 0


@pytest.mark.parametrize("right", ["answer", "ref_answer", "Answers", "正确答案"])
def test_beside_a_target_the_right_answers_are_pointed_to_reference(quick, right):
    quick.write("app.py", "def answer(question): return 'It is Sydney.'")
    file = quick.cases({"Question": "Capital?", right: "Canberra", "page": 3})
    words = printed_command(quick.dshlite("eval", file, "--target", "app:answer"))
    assert words[4:] == ["--column", f"{right}=reference"]
    done = quick.reported(*words, "--trace", "t.jsonl")
    assert done.outcomes == {"case-1": "failed"}
    assert f"{right}=reference" in done.details["case-1"]["replay"]
    assert quick.dshlite("eval", "--replay", "case-1", "--trace", "t.jsonl", *words[2:4]).code == 1


@pytest.mark.parametrize(
    ("column", "suggested"),
    [
        *(("must_not_call", "forbidden_tools"), ("banned_words", "forbidden_keywords")),
        *(("forbidden_actions", "FIELD"), ("must_not_exceed", "FIELD"), ("choices", "FIELD")),
        *(("必不可少的关键词", "FIELD"), ("do_not_omit_terms", "FIELD"), ("messages", "history")),
        *(("faithfulness", "FIELD"), ("expected_source", "FIELD"), ("response", "FIELD")),
    ],
)
def test_no_field_is_suggested_under_which_a_check_could_not_fail(quick, column, suggested):
    assert printed_command(run_with(quick, column))[-1] == f"{column}={suggested}"


def test_faulty_cells_and_twin_columns_join_the_one_refusal(quick):
    row = {"answer": "a", "format": "pdf", "history": "new", "reference": "a", "ground_truth": "b"}
    done = quick.dshlite("eval", quick.cases(row))
    assert all(text in done.text for text in ("unknown format", "no speaker", "both reference"))
    notes = [f"--column={name}=note" for name in ("format", "history", "ground_truth")]
    assert quick.dshlite("eval", "cases.jsonl", *notes).code == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--column", "gild=reference"], "its columns are 'answer', 'gold'"),
        (["--column", "gold=referense"], "write THEIRS=FIELD"),
        (["--column", "gold"], "write THEIRS=FIELD"),
        (["--column", "gold=note", "--column", "Gold=reference"], "given twice"),
        (["--column", "gold=note"], "no checks"),
        (["--sheet", "a", "--sheet", "b"], "--sheet is given twice"),
    ],
)
def test_a_faulty_choice_is_refused(quick, words, message):
    done = quick.dshlite("eval", quick.cases({"answer": "a", "gold": "a"}), *words)
    assert (done.code, message in done.text) == (2, True), done


def test_a_chosen_column_shows_where_the_header_is(quick):
    file = quick.write("a.csv", "Our tests,,\nOut,Want,Who\nIt is red.,blue,Mei\n")
    done = quick.reported(
        "eval", file, "--column", "out=回答", "--column", "Want=expected_keywords"
    )
    assert done.outcomes == {"case-1": "failed"}


def test_criteria_need_a_judge(quick):
    done = run_with(quick, "criteria")
    assert (done.code, "a judge is needed for rubric" in done.text) == (2, True)


def test_a_bound_on_the_call_is_refused_only_if_a_call_is_made(quick):
    stored = run_with(quick, "max_latency_ms", 800)
    assert (stored.code, "kept but unchecked: 'max_latency_ms'" in stored.text) == (0, True)
    quick.write("app.py", "def answer(question): return 'a'")
    asked = quick.dshlite("eval", "cases.jsonl", "--target", "app:answer")
    assert (asked.code, "'max_latency_ms' is not a field" in asked.text) == (2, True)


def test_a_column_that_asks_nothing_is_kept(quick):
    assert [column for column in BOOKKEEPING.split() if run_with(quick, column).code] == []
    assert run_with(quick, "expected_output", None).code == 0


def test_keywords_that_run_on_into_columns_without_a_name_are_refused(quick):
    with pytest.raises(ConfigError, match="more of the keywords on its left"):
        load(quick, "a.csv", "answer,forbidden_keywords,,\na,promise,,guarantee\n")


def test_a_test_of_your_own_may_use_any_column(quick):
    (row,) = load(quick, "a.csv", "\ufeffprompt,expected,regex\r\n你好,问候,(\r\n")
    assert (row.prompt, row.expected, row.regex) == ("你好", "问候", "(")
    own = {"history": "new in May", "pattern": "*.py", "grounded": "partly", "source": "a"}
    own |= {"content": "b", "patterns": "c", "check": "d", "ground_truth": "e"}
    (row,) = load(quick, "a.json", json.dumps([own]))
    assert row == {**own, "case_id": "case-1"}
    with pytest.raises(ConfigError, match="did you mean 'forbidden_keywords'"):
        read_cell(quick, "forbiden_keywords", "a")


TURNS = [{"role": "user", "content": "Hi\nOrder: 7"}, {"role": "assistant", "content": "Hello"}]


@pytest.mark.parametrize(
    ("field", "cell", "value"),
    [
        ("history", TURNS, TURNS),
        ("history", "User: Hi\r\nOrder: 7\r\n\r\nassistant:Hello\n", TURNS),
        ("对话历史", "用户：Hi\nOrder: 7\n客服：Hello", TURNS),
        ("history", '[{"role": "user", "content": "Hi"}]', [{"role": "user", "content": "Hi"}]),
        ("正则", r" A-\d{4}, \w ", r"A-\d{4}, \w"),
        ("pattern", "[1]", "[1]"),
        ("pattern", r"^\d*$", r"^\d*$"),
        ("禁止正则", '["a|b", "c"]', ["a|b", "c"]),
        ("禁止正则", '["Sorry, but"]', ["Sorry, but"]),
        ("禁止正则", "24/7", "24/7"),
        ("评分标准", "Polite, and brief", "Polite, and brief"),
        ("tool_calls", "find, refund", ["find", "refund"]),
        ("tool_calls", [], []),
        ("工具调用", "[]", []),
        ("tool_calls", '[["find", {"id": 7}], "mail"]', [("find", {"id": 7}), "mail"]),
        ("tool_calls", '{"name": "find", "arguments": {"id": 7}}', [("find", {"id": 7})]),
        ("tool_calls", ["find", {"name": "mail"}], ["find", "mail"]),
    ],
)
def test_a_cell_is_read(quick, field, cell, value):
    assert read_cell(quick, field, cell) == value


@pytest.mark.parametrize(
    ("field", "cell", "message"),
    [
        ("history", "Hi there\nassistant: Hello", "has no speaker"),
        ("history", "user: Hi assistant: Hello", "several turns on one line"),
        ("history", '[{"role": "user", "content": "Hi"}', "not valid JSON"),
        ("history", ["Hi"], "no message"),
        ("history", [{"from": "me", "content": "Hi"}], "no known role"),
        ("pattern", "(a", "no regular expression"),
        ("pattern", "refund|", "matches any answer"),
        ("pattern", r"\d*", "matches any answer"),
        ("forbidden_pattern", "/guarant(ee|y)/i", "drop the slashes"),
        ("forbidden_pattern", "r'guarant'", "drop the quotes"),
        ("forbidden_pattern", "\bguarantee\b", "backspace"),
        ("forbidden_pattern", "guarantee\npromise", "JSON array"),
        ("forbidden_pattern", r'["\d+", "a"]', "JSON array"),
        ("forbidden_pattern", "保证｜承诺", "the ordinary |"),
        ("forbidden_pattern", "guarantee, promise", "one pattern or several"),
        ("forbidden_pattern", "guarantee | promise", "one pattern or several"),
        ("forbidden_pattern", "保证、承诺", "one pattern or several"),
        ("rubric", "N/A", "empty the cell"),
        ("tool_calls", "none", "write []"),
        ("tool_calls", "find(id=7)", "no tool call"),
        ("tool_calls", '["find", {"id": 7}]', "no tool call"),
        ("tool_calls", [{"name": "find", "input": {"id": 7}}], "no tool call"),
        ("grounded", "75", "such as 0.75"),
    ],
)
def test_a_faulty_cell_is_refused(quick, field, cell, message):
    done = run_with(quick, field, cell)
    assert (done.code, message in done.text) == (2, True), done
