"""What services really send, plain and streamed."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import FakeModel, ModelError, ToolCall, TruncatedError
from tests.server import STREAM_HEAD, Wire, completion, event, http, ok, slowly, then_close
from tests.support import SHARED, case, needs_shared

DONE = b"data: [DONE]\n\n"


def ask(reply, **options):
    with Wire(reply) as wire:
        return wire.client(max_retries=0).complete("hi", **options)


def capture(name):
    head, _, body = (SHARED / "captures" / f"{name}.http").read_bytes().partition(b"\r\n\r\n")
    if b"chunked" in head:  # captured without its framing; small chunks split its characters
        pieces = [body[start : start + 7] for start in range(0, len(body), 7)]
        body = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])
    return head + b"\r\n\r\n" + body


@pytest.mark.parametrize(
    ("reply", "text", "reasoning"),
    [
        (ok("A"), "A", None),
        (ok("A", None), "A", None),
        (ok([{"type": "thinking", "thinking": "T"}, {"type": "text", "text": "A"}]), "A", "T"),
        (ok("A", reasoning_content="T"), "A", "T"),
        (ok("A", reasoning="T"), "A", "T"),
        (ok("<think>T</think>\n\nA"), "A", "T"),
        (ok("T</think>A"), "A", "T"),
        (http(200, "\n\n\n" + json.dumps(completion("A"))), "A", None),
        (http(200, {**completion("A"), "usage": None, "error": None}), "A", None),
        (
            http(
                200,
                gzip.compress(ok("A").split(b"\r\n\r\n")[1], mtime=0),
                {"Content-Encoding": "gzip"},
            ),
            "A",
            None,
        ),
    ],
)
def test_an_answer_is_read_from_every_shape(reply, text, reasoning):
    answer = ask(reply)
    assert (answer, answer.reasoning, answer.usage) == (text, reasoning, {})


def test_a_refusal_is_an_answer():
    assert ask(ok(None, refusal="I can't.")).refusal == "I can't."


@pytest.mark.parametrize(
    "reply",
    [
        *(ok("Half", reason) for reason in ("length", "content_filter", "aborted", "new_reason")),
        ok(None),
        ok(" \n"),
        ok("<think>and so on"),
    ],
)
def test_an_empty_or_cut_answer_is_truncated(reply):
    with pytest.raises(TruncatedError):
        ask(reply)


def test_a_cut_answer_can_be_asked_for():
    with pytest.raises(TruncatedError) as caught:
        ask(ok("Once upon", "length"))
    assert caught.value.answer == "Once upon"
    assert str(caught.value) == (
        "the answer was truncated at the token limit (finish_reason='length')\n"
        "  fix: raise max_tokens or ask for a shorter answer; reasoning counts towards it\n"
        '  ends: "Once upon"'
    )
    case.assertContainsAll(ask(ok("Once upon", "length"), allow_truncated=True), "once")


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (http(200, {"choices": None}), "no choices"),
        (http(200, {"choices": []}), "no choices"),
        (http(200, {"choices": [None]}), "no choices"),
        (ok(5), "not text"),
        (ok("Half", "error"), "failed while answering"),
        (http(200, "\n\n"), "an empty body"),
        (http(200, "[" * 100_000), "without an answer"),
        (http(200, {"error": {"message": "queue timeout"}}), "queue timeout"),
        (http(200, "<html><title>Sign in</title></html>"), "an HTML page: Sign in"),
        (http(502, "<html><head><title>Bad Gateway</title>"), "502: an HTML page: Bad Gateway"),
        (http(500, "\x1b[2Jwiped"), r"\\x1b\[2Jwiped"),
        (http(422, {"detail": "field required"}), "422: field required"),
        (STREAM_HEAD + event(content="A") + b'data: {"error": "no memory"}\n\n' + DONE, "memory"),
        (STREAM_HEAD + b"data: not json\n\n", "malformed"),
        (STREAM_HEAD + b": keep-alive\n\n", "no choices"),
        (then_close(STREAM_HEAD + event(content="Half")), "stream ended before"),
        (then_close(STREAM_HEAD + event(content="A") + event(content="B")[:-9]), "ended before"),
        (then_close(ok()[:-3]), "connection was lost"),
        (then_close(b"not HTTP\r\n"), "connection was lost"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_reply_without_an_answer_is_an_error(reply, said):
    with pytest.raises(ModelError, match=said):
        ask(reply)


def test_a_body_over_the_limit_is_refused_and_not_fetched_again():
    reply = slowly([b"HTTP/1.1 200 OK\r\n\r\n", *[b" " * 2**20] * 40], 0)
    with Wire(reply) as wire, pytest.raises(ModelError, match=r"1 attempt: .* limit of 32 MB"):
        wire.client().complete("hi")


def test_a_stream_times_its_first_token_and_stops_at_done():
    filtered = b'data: {"choices": []}\n\ndata: {"choices": [{"index": 0}]}\r\n\r\n'
    opening = STREAM_HEAD + filtered + event(role="assistant", content="")
    pieces = [opening, event(content="A"), event("stop", content="B") + DONE, b"data: never read"]
    answer = ask(slowly(pieces, 0.1), stream=True)
    assert answer == "AB"
    assert 0.1 <= answer.time_to_first_token < answer.latency


@pytest.mark.parametrize("indexes", [(0, 1), (0, 0), (None, None)])
def test_streamed_tool_calls_are_joined_whatever_their_index(indexes):
    stream = STREAM_HEAD
    for name, index in zip("ab", indexes):
        start = {"index": index, "id": name, "function": {"name": name, "arguments": '{"x"'}}
        stream += event(tool_calls=[start])
        stream += event(tool_calls=[{"index": index, "function": {"arguments": ": 1}"}}])
    answer = ask(stream + event("tool_calls") + DONE, stream=True)
    assert answer.tool_calls == [ToolCall("a", {"x": 1}, "a"), ToolCall("b", {"x": 1}, "b")]


@given(st.text(), st.none() | st.text(), st.lists(st.sampled_from(["a", ("b", {"x": "é"})])))
def test_a_stream_gives_the_same_answer(content, reasoning, calls):
    with FakeModel(FakeModel.Reply(content, reasoning=reasoning, tool_calls=calls)) as fake:
        client = fake.client()
        plain, streamed = (client.complete("?", stream=s, allow_truncated=True) for s in (0, 1))
    assert streamed == plain
    for field in ("reasoning", "tool_calls", "finish_reason", "usage"):
        assert getattr(streamed, field) == getattr(plain, field)


@needs_shared
def test_captured_answers():
    plain, streamed = ask(capture("chat_normal")), ask(capture("chat_stream_usage"), stream=True)
    assert plain == streamed and plain.startswith("The capital of France is Paris.")
    assert plain.usage["total_tokens"] == streamed.usage["total_tokens"] == 81
    non_ascii = ask(capture("chat_stream_non_ascii"), stream=True)
    assert non_ascii.startswith("café") and "\u2028" in non_ascii and "\ufffd" not in non_ascii
    for name in ("chat_tool_call", "chat_tool_call_stream"):
        (call,) = ask(capture(name)).tool_calls
        assert (call.name, call.arguments) == ("weather", {"city": "Paris"})


@needs_shared
@pytest.mark.parametrize(
    ("name", "error", "said"),
    [
        ("chat_length", TruncatedError, "token limit"),
        ("chat_stream_length", TruncatedError, "token limit"),
        ("chat_tool_call_cut", TruncatedError, "token limit"),
        ("chat_bad_key", ModelError, "401: Invalid API Key"),
        ("chat_bad_request", ModelError, "400: 'messages' is required"),
        ("chat_context_overflow", ModelError, "exceeds the available context size"),
        ("chat_image_unsupported", ModelError, "image input is not supported"),
        ("embed_overflow", ModelError, "too large to process"),
    ],
)
def test_captured_faults(name, error, said):
    with pytest.raises(error, match=said):
        ask(capture(name))


@needs_shared
def test_captured_base64_embedding():
    with Wire(capture("embed_base64")) as wire:
        (vector,) = wire.client().embed(["text"])
    assert (len(vector), sum(x * x for x in vector)) == (384, pytest.approx(1, abs=1e-4))


@pytest.mark.parametrize(
    "fault",
    [
        b'event: error\ndata: {"message": "overloaded"}\n\n',
        b"data: overloaded\nevent: error\n\n",
        b'error: {"code": 500, "message": "overloaded"}\n\n',
        b'data: {"object": "error", "message": "overloaded"}\n\n',
        b'data: {"choices": [{"delta": {}, "error": {"message": "overloaded"}}]}\n\n',
        b'{"error": {"message": "overloaded"}}\n\n',
    ],
)
def test_an_error_of_any_form_spoils_a_stream_that_then_ends_well(fault):
    with pytest.raises(ModelError, match="overloaded"):
        ask(STREAM_HEAD + event(content="Half") + fault + DONE, stream=True)


def test_a_closing_stop_does_not_mend_a_cut_stream():
    with pytest.raises(TruncatedError, match="token limit"):
        ask(STREAM_HEAD + event("length", content="Half") + event("stop") + DONE, stream=True)


def test_a_byte_order_mark_does_not_cost_a_stream_its_first_words():
    body = b"\xef\xbb\xbf" + event(content="not ") + event("stop", content="allowed") + DONE
    assert ask(STREAM_HEAD + body, stream=True) == "not allowed"


def test_a_nameless_tool_call_is_no_answer():
    with pytest.raises(ModelError, match="a tool call has no name"):
        ask(ok(None, tool_calls=[{}]))
