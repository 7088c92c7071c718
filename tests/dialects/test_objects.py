"""SDK responses through the assertions: as dicts, as look-alike objects and as the real classes."""

from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest

from dshlite import checks
from tests.support import case, failure

TEXT, ARGUMENTS, HALF = '{"city": "成都"}', '{"id": 7}', '{"id": 7, "note": "ur'


def chat(reason="stop", **message):
    choice = {"index": 0, "finish_reason": reason, "message": {"role": "assistant", **message}}
    body = {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
    return "openai.types.chat", "ChatCompletion", body


def chat_call(arguments):
    function = {"name": "find", "arguments": arguments}
    return chat("tool_calls", tool_calls=[{"id": "1", "type": "function", "function": function}])


def responses(*output, **fields):
    body = {"id": "r", "object": "response", "created_at": 1, "model": "m", "status": "completed"}
    body.update(parallel_tool_calls=True, tool_choice="auto", tools=[], output=[*output], **fields)
    return "openai.types.responses", "Response", body


def said(part):
    return {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "status": "completed",
        "content": [part],
    }


def function_call(arguments):
    return {"type": "function_call", "call_id": "1", "name": "find", "arguments": arguments}


def anthropic(*content, reason="end_turn"):
    body = {"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_reason": reason}
    body.update(content=[*content], usage={"input_tokens": 1, "output_tokens": 2})
    return "anthropic.types", "Message", body


def langchain(content="", **fields):
    return "langchain_core.messages", "AIMessage", {"type": "ai", "content": content, **fields}


def langchain_chunk(arguments):
    body = {"type": "AIMessageChunk", "content": "", "chunk_position": "last"}
    body["tool_call_chunks"] = [{"name": "find", "args": arguments, "id": "1", "index": 0}]
    return "langchain_core.messages", "AIMessageChunk", body


PART = {"type": "text", "text": TEXT}
OUTPUT = said({"type": "output_text", "text": TEXT, "annotations": []})
SUMMARY = {"id": "t", "type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]}
USE = {"type": "tool_use", "id": "1", "name": "find", "input": {"id": 7}}
CALL = {"name": "find", "args": {"id": 7}, "id": "1"}
AT_LIMIT = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}


def look_alike(value):
    if isinstance(value, list):
        return [look_alike(item) for item in value]
    if not isinstance(value, dict):
        return value
    plain = ("input", "args")
    return SimpleNamespace(**{k: v if k in plain else look_alike(v) for k, v in value.items()})


@pytest.fixture(params=["dict", "look-alike", "real", "dumped"])
def build(request):
    def build(shape):
        module, name, body = shape
        if request.param in ("dict", "look-alike"):
            return body if request.param == "dict" else look_alike(body)
        real = getattr(pytest.importorskip(module), name).model_validate(body)
        return real if request.param == "real" else real.model_dump()

    return build


@pytest.mark.parametrize(
    "shape",
    [
        chat(content=TEXT, reasoning_content="Hm."),
        chat(content=f"<think>Hm.</think>\n\n{TEXT}"),
        chat(content=f"Hm.</think>{TEXT}"),
        responses(SUMMARY, OUTPUT),
        anthropic({"type": "thinking", "thinking": "Hm.", "signature": "s"}, PART),
        langchain(TEXT, additional_kwargs={"reasoning_content": "Hm."}),
        langchain([SUMMARY, PART], response_metadata={"status": "completed"}),
    ],
)
def test_reasoning_is_kept_out_of_the_text(build, shape):
    assert case.assertFormat(build(shape), "json") == {"city": "成都"}
    assert checks.read(build(shape)).reasoning == "Hm."


def test_a_tag_in_a_json_string_is_not_reasoning(build):
    assert case.assertFormat(build(chat(content='["a</think>b"]')), "json") == ["a</think>b"]


@pytest.mark.parametrize(
    "shape",
    [
        chat("length", content=TEXT),
        chat("content_filter", content=TEXT),
        responses(OUTPUT, **AT_LIMIT),
        responses(OUTPUT, status="failed"),
        anthropic(PART, reason="max_tokens"),
        anthropic(PART, reason="pause_turn"),
        langchain(TEXT, response_metadata={"finish_reason": "length"}),
        langchain(TEXT, response_metadata={"stop_reason": "max_tokens"}),
        langchain(TEXT, response_metadata={"stopReason": "max_tokens"}),
        langchain([PART], response_metadata=AT_LIMIT),
    ],
)
def test_a_cut_answer_fails_though_its_text_is_whole(build, shape):
    assert "truncated" in failure(case.assertFormat, build(shape), "json")


@pytest.mark.parametrize(
    "shape",
    [
        chat_call(ARGUMENTS),
        chat("function_call", function_call={"name": "find", "arguments": ARGUMENTS}),
        responses(SUMMARY, function_call(ARGUMENTS)),
        anthropic(USE, reason="tool_use"),
        langchain(tool_calls=[CALL]),
        langchain([USE], tool_calls=[CALL]),
        langchain([function_call(ARGUMENTS)], tool_calls=[CALL]),
        langchain_chunk(ARGUMENTS),
    ],
)
def test_a_tool_call_is_seen_once(build, shape):
    (call,) = case.assertToolCalls(build(shape), [("find", {"id": 7})])
    assert call.arguments == {"id": 7}


@pytest.mark.parametrize(
    "shape",
    [
        chat_call(HALF),
        chat_call('{"id": NaN}'),
        chat_call("[7]"),
        responses(function_call(HALF)),
        langchain(invalid_tool_calls=[{**CALL, "args": HALF, "error": "bad"}]),
        langchain(invalid_tool_calls=[{**CALL, "args": None, "error": "bad"}]),
        langchain_chunk(HALF),
    ],
)
def test_broken_arguments_never_pass(build, shape):
    assert "a JSON object" in failure(case.assertToolCalls, build(shape), ["find"])


SEARCH = {"id": "1", "type": "web_search_call", "status": "completed"}
CUSTOM = {"name": "sql", "input": "SELECT 1"}


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        (chat_call(""), "find"),
        (chat(tool_calls=[{"id": "1", "type": "custom", "custom": CUSTOM}]), "sql"),
        (
            responses({"type": "custom_tool_call", "call_id": "1", **CUSTOM}),
            ("sql", {"input": "SELECT 1"}),
        ),
        (responses({**SEARCH, "action": {"type": "search", "query": "q"}}, OUTPUT), "web_search"),
        (anthropic({**USE, "type": "server_tool_use", "name": "web_search"}, PART), "web_search"),
    ],
)
def test_built_in_and_free_text_tools_count(build, shape, expected):
    assert len(case.assertToolCalls(build(shape), [expected])) == 1


@pytest.mark.parametrize(
    "shape",
    [
        chat(refusal="No."),
        responses(said({"type": "refusal", "refusal": "No."})),
        langchain(additional_kwargs={"refusal": "No."}),
    ],
)
def test_a_refusal_is_an_answer(build, shape):
    assert case.assertToolCalls(build(shape), []) == []
    assert checks.read(build(shape)).refusal == "No."


@pytest.mark.parametrize(
    "shape", [chat(), chat(content="<think>Hm"), responses(SUMMARY), anthropic(), langchain()]
)
def test_a_response_with_no_text_is_blank(build, shape):
    assert "blank" in failure(case.assertNoneOf, build(shape), ["secret"])


def test_a_stored_langchain_message_is_read():
    assert case.assertEnum({"type": "ai", "data": langchain("yes")[2]}, ["yes"]) == "yes"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (MagicMock(), "mock"),
        (chat(content=MagicMock())[2], "mock"),
        ({"城市": "西安"}, "json.dumps"),
        (b"yes", "bytes"),
        ({"choices": [{"delta": {"content": "ye"}}]}, "chunk"),
        ({"type": "human", "content": "yes", "response_metadata": {}}, "human message"),
    ],
)
def test_what_is_no_answer_is_an_error(answer, words):
    with pytest.raises(TypeError, match=words):
        case.assertNoneOf(answer, ["secret"])
