"""Each dialect's paths, streams and requests.

Most go over HTTP. The properties call the readers themselves, as they need thousands of inputs.
"""

import json
from copy import deepcopy

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from dshlite import ModelError, capture
from dshlite.answer import tokens_in
from dshlite.dialects import wire
from dshlite.recordings.matching import same_reply, without_volatile
from dshlite.redaction import has_token, rewrite
from tests.dialects.exchanges import CALL, EXCHANGES, TEXT, THOUGHT, captured
from tests.server import Wire, error, http, traced
from tests.support import case

each_dialect = pytest.mark.parametrize("dialect", EXCHANGES)


def answer_in(dialect, *pieces):
    return wire.answer_of(dialect, wire.assemble(dialect, wire.read_events(dialect, pieces)))


def stream_of(dialect):
    return wire.write_events(dialect, EXCHANGES[dialect].events)


def streamed(dialect, data):
    return captured(dialect, http(200, data, {"Content-Type": EXCHANGES[dialect].content_type}))


@each_dialect
def test_a_stream_gives_the_whole_answer(dialect):
    (answer,) = streamed(dialect, stream_of(dialect))
    assert (answer, answer.reasoning, tokens_in(answer.usage)) == (TEXT, THOUGHT, 7)
    case.assertToolCalls(answer, [("find", CALL)])
    case.assertToolCalls(answer.raw, [("find", CALL)])
    assert wire.STREAM_TYPES[dialect] == EXCHANGES[dialect].content_type


@each_dialect
def test_reading_leaves_the_events_as_they_were(dialect):
    events = deepcopy(EXCHANGES[dialect].events)
    wire.assemble(dialect, events)
    rewrite(events, str.upper)
    assert events == EXCHANGES[dialect].events


@given(st.sampled_from(list(EXCHANGES)), st.integers(1, 40))
def test_events_survive_however_the_bytes_are_split(dialect, size):
    data = stream_of(dialect)
    pieces = [data[start : start + size] for start in range(0, len(data), size)]
    assert list(wire.read_events(dialect, pieces)) == EXCHANGES[dialect].events


@given(st.sampled_from(list(EXCHANGES)), st.floats(0, 1))
def test_a_stream_that_stops_is_cut_unless_all_was_said(dialect, share):
    data = stream_of(dialect)
    answer = answer_in(dialect, data[: int(share * len(data))])
    assert TEXT.startswith(answer)
    if not answer.cut and not answer.is_blank:
        case.assertToolCalls(answer, [("find", CALL)])
        assert answer.finish_reason


@pytest.mark.parametrize(
    ("dialect", "event"),
    [
        ("openai", {"error": {"message": "Busy"}}),
        ("openai", {"object": "error", "message": "Busy"}),
        ("responses", {"type": "error", "message": "Busy"}),
        ("responses", {"type": "response.failed", "response": {"error": {"message": "Busy"}}}),
        ("anthropic", {"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}),
        ("gemini", {"error": {"code": 503, "message": "Busy"}}),
        ("ollama", {"error": "Busy"}),
        ("bedrock", {"throttlingException": {"message": "Busy"}}),
    ],
)
def test_an_error_in_a_stream_is_found(dialect, event):
    events = [*EXCHANGES[dialect].events[:3], event]
    with pytest.raises(ModelError, match="Busy"):
        streamed(dialect, wire.write_events(dialect, events))


@pytest.mark.parametrize(
    ("dialect", "data"),
    [
        ("openai", b"data: [1]\n\n"),
        ("openai", b'data: {"choices": [1]}\n\n'),
        ("ollama", b"<html>\n"),
        ("bedrock", b"<html>a proxy's page</html>"),
    ],
)
def test_a_malformed_stream_is_an_error(dialect, data):
    with pytest.raises(ModelError):
        streamed(dialect, data)


def test_gemini_s_stream_may_be_one_json_array():
    (answer,) = captured("gemini", http(200, EXCHANGES["gemini"].events))
    assert (answer, answer.usage) == (TEXT, {"totalTokenCount": 7})
    with pytest.raises(ModelError, match="Busy"):
        captured("gemini", http(200, [{"error": {"code": 503, "message": "Busy"}}]))


@each_dialect
def test_text_is_replaced_across_a_stream_s_pieces(dialect):
    events = rewrite(EXCHANGES[dialect].events, lambda text: text.replace("A-1042", "ZZ-7"))
    answer = answer_in(dialect, wire.write_events(dialect, events))
    assert (answer, answer.reasoning) == (TEXT.replace("A-1042", "ZZ-7"), THOUGHT)
    case.assertToolCalls(answer, [("find", {"id": "ZZ-7"})])
    assert "1042" not in json.dumps(events)
    assert rewrite(EXCHANGES[dialect].events, str) == EXCHANGES[dialect].events


def test_the_first_token_is_not_the_stream_s_opening():
    events = EXCHANGES["anthropic"].events
    assert [has_token(event) for event in events[:4]] == [False, False, False, True]


@each_dialect
def test_a_request_is_read_as_neutral_turns(dialect):
    turns = wire.turns_of(dialect, EXCHANGES[dialect].request)
    assert [(t.role, t.text, [call.name for call in t.tool_calls], t.tool) for t in turns] == [
        ("system", "Be brief.", [], None),
        ("user", "Where?\n[image]", [], None),
        ("assistant", "", ["find"], None),
        ("tool", "Here.", [], "find"),
    ]


@pytest.mark.parametrize(
    ("dialect", "request_"),
    [
        ("openai", {"input": ["a"]}),
        ("openai", {"input": "a"}),
        ("responses", {"input": "a"}),
        ("ollama", {"prompt": "a"}),
        ("gemini", {"requests": [{"content": {"parts": [{"text": "a"}]}}]}),
        ("gemini", {"instances": [{"content": "a"}]}),
    ],
)
def test_a_bare_text_is_a_user_s_turn(dialect, request_):
    assert [turn[:2] for turn in wire.turns_of(dialect, request_)] == [("user", "a")]


FIELDS = st.sampled_from(
    [
        "messages",
        "input",
        "contents",
        "content",
        "parts",
        "role",
        "type",
        "text",
        "tool_calls",
        "function",
        "name",
        "id",
        "system",
        "executed_tools",
        "toolUse",
        "toolResult",
        "functionCall",
    ]
)
JSON = st.recursive(
    st.sampled_from([None, 1, "", "tool", "text", "tool_use"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELDS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(FIELDS, JSON, max_size=3))
def test_any_request_can_be_shown(request_):
    for dialect in EXCHANGES:
        assert all(isinstance(turn.text, str) for turn in wire.turns_of(dialect, request_))


@each_dialect
def test_requests_match_whatever_their_calls_ids(dialect):
    request = EXCHANGES[dialect].request
    other = json.loads(json.dumps(request).replace('"t"', '"random"'))
    assert other != request
    assert without_volatile({**other, "prompt_cache_key": "k"}) == without_volatile(request)


@each_dialect
def test_a_reply_is_the_same_but_for_its_ids(dialect):
    body = wire.assemble(dialect, EXCHANGES[dialect].events)
    assert same_reply(body, json.loads(json.dumps(body).replace('"t"', '"random"')))
    assert not same_reply(body, rewrite(body, lambda text: text.replace("成都", "西安")))
    other_order = json.dumps(body).replace('"A-1042', '"B-1')
    assert not same_reply(body, json.loads(other_order))


def traced_as(path, body):
    """The dialect, kind and model of each call that the trace holds after this request."""
    content = {"data": b"no JSON"} if body is None else {"json": body}
    with Wire(error(400)) as service, traced() as records, capture(allow_errors=True):
        requests.post(service.origin + path, **content)
    calls = [record for record in records if record["type"] == "call"]
    return [(call["dialect"], call["kind"], call["model"]) for call in calls]


@each_dialect
def test_a_streamed_call_is_recognised(dialect):
    path, request, *_ = EXCHANGES[dialect]
    assert traced_as(path, request) == [(dialect, "chat", "m")]
    assert wire.recognise("POST", path, request).streams


CHAT, INPUT = {"model": "m", "messages": []}, {"model": "m", "input": "a"}
VERTEX = "/v1/projects/p/locations/l/publishers"


@pytest.mark.parametrize(
    ("path", "body", "route"),
    [
        ("/openai/deployments/d/chat/completions?api-version=1", {}, ("openai", "chat", "d")),
        ("/openai/deployments/d/embeddings", {"input": "a"}, ("openai", "embeddings", "d")),
        ("/v1/embeddings", INPUT, ("openai", "embeddings", "m")),
        ("/api/chat", {**CHAT, "stream": False}, ("ollama", "chat", "m")),
        ("/api/embed", INPUT, ("ollama", "embeddings", "m")),
        ("/v1/models/m:batchEmbedContents", {}, ("gemini", "embeddings", "m")),
        (
            f"{VERTEX}/google/models/text-embedding-5:predict",
            {},
            ("gemini", "embeddings", "text-embedding-5"),
        ),
        (
            f"{VERTEX}/anthropic/models/m:rawPredict",
            {"anthropic_version": "v"},
            ("anthropic", "chat", "m"),
        ),
        ("/model/arn%3Aaws%2Fm/converse", {}, ("bedrock", "chat", "arn:aws/m")),
        ("/model/m/invoke", {"anthropic_version": "v"}, ("anthropic", "chat", "m")),
        (
            f"{VERTEX}/anthropic/models/count-tokens:rawPredict",
            {**CHAT, "anthropic_version": "v"},
            ("raw", "other", "m"),
        ),
        ("/any/path", CHAT, ("raw", "other", "m")),
        ("/model/m/invoke", None, ("raw", "other", None)),
        ("/api/generate", {"model": "m"}, ("raw", "other", "m")),
        ("/v1/models/imagen-4:predict", {}, ("raw", "other", None)),
        ("/v1/models/gemini-3:countTokens", {}, ("raw", "other", None)),
        ("/v1/embeddings", {"input": "tea"}, ("openai", "embeddings", None)),
        ("/v1/completions", {"prompt": "Once"}, ("raw", "other", None)),
        ("/v1/responses", {"model": {}, "previous_response_id": "r"}, ("responses", "chat", None)),
        ("/v1beta/models/imagen:predict", {}, ("raw", "other", None)),
        ("/v1/completions", {"model": "m"}, ("raw", "other", "m")),
        ("/v1/images/generations", {}, ("raw", "other", None)),
        ("/v1/audio/transcriptions", None, ("raw", "other", None)),
        ("/v1/chat/completions", None, ("raw", "other", None)),
        ("/v1/embeddings", None, ("raw", "other", None)),
    ],
)
def test_other_model_calls_are_recognised(path, body, route):
    assert traced_as(path, body) == [route]
    assert not wire.recognise("POST", path, body).streams


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/messages", {"to": "+15550100", "messages": ["Hello"]}),
        ("/v1/messages", None),
        ("/surveys/7/responses", {"input": "Yes"}),
        ("/api/chat", {"room": 1, "messages": []}),
        ("/v1/models/churn:predict", {"instances": []}),
        ("/orders", {"car": {"model": "m"}}),
    ],
)
def test_other_traffic_is_no_model_call(path, body):
    assert traced_as(path, body) == []


def test_a_dialect_s_name_never_loads_another_module():
    with pytest.raises(ValueError, match="dialects"):
        wire.answer_of("objects", {})
