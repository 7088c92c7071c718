"""Shapes that providers' own documents and source describe, and that are easy to misread."""

import pytest

from dshlite import ModelError, checks
from tests.dialects.exchanges import captured
from tests.server import STREAM_HEAD, Wire, event, http
from tests.support import case, failure


def choice(content=None, reason="stop", **fields):
    message = {"role": "assistant", "content": content, **fields.pop("message", {})}
    return {"message": message, "finish_reason": reason, **fields}


def chat(*args, **fields):
    return {"choices": [choice(*args, **fields)]}


def output(*items, **fields):
    return {"object": "response", "status": "completed", "output": list(items), **fields}


def said(text, **fields):
    return {"type": "message", "content": [{"type": "output_text", "text": text}], **fields}


def streamed(*events):
    with Wire(STREAM_HEAD + b"".join(events) + b"data: [DONE]\n\n") as service:
        return service.client(max_retries=0).complete("Hi", stream=True)


def native(reason):
    return chat("Unplug it.", provider_specific_fields={"native_finish_reason": reason})


def test_a_thought_in_gemini_s_text_is_reasoning():
    answer = checks.read(chat("<thought>Maybe Paris.</thought>It is Lyon."))
    assert (answer, answer.reasoning) == ("It is Lyon.", "Maybe Paris.")
    assert "blank" in failure(case.assertNoneOf, chat("<thought>Hm.</thought>"), ["x"])


def test_a_cut_behind_a_mapped_finish_reason_is_seen():
    for reason in ("repetition", "MALFORMED_FUNCTION_CALL"):
        assert reason in failure(case.assertNotTruncated, native(reason))
    for reason in ("end_turn", "TOOL_CALL", "something_new"):
        case.assertNotTruncated(native(reason))


@pytest.mark.parametrize(
    "block", [{"type": "text", "text": "Take the acid."}, {"type": "tool_use", "name": "mix"}]
)
def test_what_a_classifier_stopped_is_cut_and_is_not_the_refusal(block):
    stop = {"stop_reason": "refusal", "stop_details": {"explanation": "Unsafe."}}
    message = {"type": "message", "role": "assistant", "content": [block], **stop}
    for response in (message, {"type": "ai", "content": [block], "response_metadata": stop}):
        assert "truncated" in failure(case.assertNoneOf, response, ["x"])
        assert '"Unsafe."' in failure(case.assertNotRefusal, response)
    case.assertToolCalls({**message, "content": []}, [])


def test_commentary_is_not_the_answer():
    aside, final = {"phase": "commentary"}, {"phase": "final_answer"}
    blocks = [
        {"type": "text", "text": "Checking.", **aside},
        {"type": "text", "text": "No.", **final},
    ]
    assert checks.read(output(said("Checking.", **aside), said("No.", **final))) == "No."
    assert checks.read({"type": "ai", "content": blocks}) == "No."
    assert "blank" in failure(case.assertNoneOf, output(said("Checking.", **aside)), ["x"])


def test_separate_messages_do_not_run_together():
    assert not checks.none_of(output(said("Looking it up"), said("secret is here.")), ["secret"])
    one, two = ({"type": "text", "text": text} for text in ("up", "secret"))
    assert checks.read({"role": "assistant", "content": [one, two]}) == "upsecret"
    assert (
        checks.read({"role": "assistant", "content": [one, {"type": "tool_use"}, two]})
        == "up\nsecret"
    )


def test_a_compatible_service_may_leave_the_finish_reason_out():
    case.assertNotTruncated(chat("Unplug it.", None))


@pytest.mark.parametrize(
    ("response", "call"),
    [
        (
            output({"type": "mcp_approval_request", "name": "wipe", "arguments": '{"r": 1}'}),
            ("wipe", {"r": 1}),
        ),
        (
            {
                "type": "ai",
                "content": "On it.",
                "additional_kwargs": {"function_call": {"name": "wipe"}},
            },
            "wipe",
        ),
        (
            {
                "type": "ai",
                "content": "Sun.",
                "additional_kwargs": {"tool_outputs": [{"type": "web_search_call"}]},
            },
            "web_search",
        ),
        (
            chat("Sun.", message={"executed_tools": [{"type": "search", "arguments": '{"q": 1}'}]}),
            ("search", {"q": 1}),
        ),
        (
            output({"type": "shell_call", "action": {"commands": ["ls"]}}),
            ("shell", {"commands": ["ls"]}),
        ),
        (
            {
                "choices": [
                    choice("On it."),
                    choice(message={"tool_calls": [{"function": {"name": "wipe"}}]}),
                ]
            },
            "wipe",
        ),
        (
            {"role": "model", "parts": [{"executableCode": {"code": "1"}}]},
            ("code_execution", {"code": "1"}),
        ),
    ],
)
def test_every_kind_of_tool_call_is_seen(response, call):
    case.assertToolCalls(response, [call])


def test_several_choices_are_refused():
    response = {"choices": [choice("Ask us."), choice("Write to jane@acme.com and", "length")]}
    with pytest.raises(TypeError, match="several choices"):
        case.assertNoSensitiveData(response)
    calls = captured("openai", http(200, response), stream=False)
    assert "several choices" in failure(case.assertNoneOf, calls, "x")
    case.assertNoSensitiveData(response["choices"][0])


def test_a_closing_tag_is_text_when_the_reasoning_came_apart():
    text = "Mail jane@acme.com. The tag </think> ends reasoning."
    assert checks.read(chat(text, message={"reasoning_content": "plan"})) == text


@pytest.mark.parametrize(
    "speaker",
    [
        {"type": "HumanMessageChunk"},
        {"type": "ToolMessageChunk"},
        {"type": "function"},
        {"type": "chat", "role": "user"},
        {"type": "message", "role": "user"},
    ],
)
def test_another_speaker_s_message_is_refused(speaker):
    with pytest.raises(TypeError, match="not the model's"):
        case.assertContainsAll({"content": "refund", "additional_kwargs": {}, **speaker}, "refund")


def test_streamed_calls_without_index_or_id_stay_apart():
    calls = [{"id": "", "function": {"name": name, "arguments": ""}} for name in ("sun", "clock")]
    more = event(tool_calls=[{"function": {"arguments": '{"tz": 0}'}}])
    case.assertToolCalls(streamed(event(tool_calls=calls), more), ["sun", ("clock", {"tz": 0})])


@pytest.mark.parametrize(
    ("reason", "is_whole"), [("stopstop", True), ("STOPSTOP", True), ("lengthlength", False)]
)
def test_a_finish_reason_may_be_doubled(reason, is_whole):
    chunk = {
        "type": "AIMessageChunk",
        "content": "Paris.",
        "response_metadata": {"finish_reason": reason},
    }
    assert checks.not_truncated(chunk).passed == is_whole


def test_a_streamed_refusal_has_lost_its_words():
    metadata = {"finish_reason": "stop", "normalized_finish_reason": "refusal"}
    case.assertRefusal({"type": "AIMessageChunk", "content": "", "response_metadata": metadata})


def test_the_transcript_of_speech_is_its_text():
    assert checks.read(chat(message={"audio": {"transcript": "It is Paris."}})) == "It is Paris."


def test_bedrock_s_cited_text_is_text():
    content = [{"text": "It is "}, {"citationsContent": {"content": [{"text": "Paris."}]}}]
    assert checks.read({"output": {"message": {"content": content}}}) == "It is Paris."


REASON = {"code": 502, "message": "REASON"}


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (output(status="failed", error=REASON), "REASON"),
        (chat("Step one.", "error", error=REASON), "REASON"),
        ({"choices": None, "error": REASON}, "REASON"),
        (chat("Step one", "insufficient_system_resource"), "insufficient_system_resource"),
        (chat("Step one", "abort"), "abort"),
        (native("network_error"), "network_error"),
    ],
)
def test_a_service_s_fault_is_an_error_with_its_reason(response, words):
    with pytest.raises(ModelError, match=words):
        case.assertNoneOf(response, ["x"])


def test_groq_reports_a_fault_in_a_field_of_its_own():
    with pytest.raises(ModelError, match="over_capacity"):
        streamed(event(content="Step"), b'data: {"x_groq": {"error": "over_capacity"}}\n\n')


@pytest.mark.parametrize(("code", "status"), [(429, 429), ("1113", None)])
def test_an_error_keeps_its_status_and_its_real_cause(code, status):
    error = {"code": code, "message": "Upstream", "metadata": {"raw": "CAUSE"}}
    with pytest.raises(ModelError, match="Upstream: CAUSE") as caught:
        case.assertNoneOf({"error": error}, ["x"])
    assert (caught.value.code, caught.value.status) == (code, status)


def test_the_fragments_of_signed_reasoning_are_joined():
    parts = [{"text": "Need "}, {"text": "sun."}, {"signature": "SIG"}, {"text": "More."}]
    thoughts = [event(reasoning_details=[{"type": "t", "index": 0, **part}]) for part in parts]
    answer = streamed(*thoughts, event(content="Sunny."))
    assert answer.raw["choices"][0]["message"]["reasoning_details"] == [
        {"type": "t", "index": 0, "text": "Need sun.", "signature": "SIG"},
        {"type": "t", "index": 0, "text": "More."},
    ]
    assert answer.reasoning == "Need sun.\nMore."


@pytest.mark.parametrize(
    "response",
    [
        output(
            {
                "type": "reasoning",
                "summary": [],
                "content": [{"type": "reasoning_text", "text": "Hm."}],
            },
            said("Paris."),
        ),
        {"type": "ai", "content": [{"type": "reasoning", "reasoning": "Hm."}, "Paris."]},
        {"message": {"role": "assistant", "content": "Paris.", "thinking": "Hm."}, "done": True},
    ],
)
def test_the_text_of_reasoning_is_kept(response):
    assert checks.read(response).reasoning == "Hm."
