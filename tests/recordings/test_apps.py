"""Recordings of an app's own calls, in every dialect, from a folder and from a trace."""

import json
import shutil
import uuid

import pytest
import requests

import dshlite
from dshlite.dialects.wire import read_events, write_events
from dshlite.llm.session import session
from tests.recordings.support import files, unfinished, write_trace
from tests.recordings.test_files import RELEASED
from tests.server import KEY, Wire, http, ok, traced
from tests.support import case, failure


def openai(pieces):
    choices = [{"index": 0, "delta": {"content": piece}} for piece in pieces]
    choices.append({"index": 0, "delta": {}, "finish_reason": "stop"})
    return [*({"id": "c1", "choices": [choice]} for choice in choices), "[DONE]"]


def responses(pieces):
    message = {"type": "message", "content": [{"type": "output_text", "text": "".join(pieces)}]}
    whole = {"object": "response", "status": "completed", "output": [message]}
    deltas = [{"type": "response.output_text.delta", "delta": piece} for piece in pieces]
    return [*deltas, {"type": "response.completed", "response": whole}]


def anthropic(pieces):
    deltas = [{"type": "text_delta", "text": piece} for piece in pieces]
    return [
        {"type": "message_start", "message": {"type": "message", "role": "assistant"}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
        {"type": "message_stop"},
    ]


def gemini(pieces):
    candidates = [{"content": {"parts": [{"text": piece}]}} for piece in pieces]
    return [{"candidates": [each]} for each in (*candidates, {"finishReason": "STOP"})]


def ollama(pieces):
    lines = [{"message": {"role": "assistant", "content": p}, "done": False} for p in pieces]
    return [*lines, {"message": {"content": ""}, "done": True, "done_reason": "stop"}]


def bedrock(pieces):
    deltas = [{"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": p}}} for p in pieces]
    return [*deltas, {"messageStop": {"stopReason": "end_turn"}}]


SSE = "text/event-stream"
DIALECTS = {
    "openai": (openai, "/chat/completions", SSE),
    "responses": (responses, "/responses", SSE),
    "anthropic": (anthropic, "/messages", SSE),
    "gemini": (gemini, "/models/m:streamGenerateContent?alt=sse", SSE),
    "ollama": (ollama, "/api/chat", "application/x-ndjson"),
    "bedrock": (bedrock, "/model/m/converse-stream", "application/vnd.amazon.eventstream"),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_new_ids_and_the_mark_of_a_key_cross_a_streams_pieces(dialect, tmp_path):
    events_of, path, content_type = DIALECTS[dialect]

    def in_pieces(text):
        return events_of([text[start : start + 5] for start in range(0, len(text), 5)])

    def echo(request):
        stream = write_events(dialect, in_pieces(request.body["input"]))
        return http(200, stream, {"Content-Type": content_type})

    def app(url, text):
        body = {"model": "m", "messages": [], "input": text, "stream": True}
        with dshlite.capture() as calls:
            reply = requests.post(url + path, json=body, headers={"x-api-key": KEY})
        return calls[0], list(read_events(dialect, [reply.content]))

    recording = session(record=tmp_path / "folder", ignore=["uuid"])
    with Wire(respond=echo) as wire, recording, traced() as records:
        app(wire.url, f"Ticket {uuid.uuid4()} is open.")
        app(wire.url, f"Use {KEY} now.")
    trace = write_trace(tmp_path / "trace", records)
    assert KEY[8:13] not in f"{files(tmp_path / 'folder')} {trace.read_text()}"
    for source in (tmp_path / "folder", trace):
        with session(offline=source), traced():
            text = f"Ticket {uuid.uuid4()} is open."
            assert app(wire.url, text) == (text, in_pieces(text))
            assert "found" in failure(
                case.assertNoSensitiveData, app(wire.url, f"Use {KEY} now.")[0]
            )


def post(url, prompt="hi", **fields):
    body = {"model": "apps", "messages": [{"role": "user", "content": prompt}], **fields}
    with dshlite.capture():
        return requests.post(f"{url}/chat/completions", json=body)


def test_a_stream_is_stored_an_event_a_line_under_its_text(tmp_path):
    stream = http(200, write_events("openai", openai(["你", "好"])), {"Content-Type": SSE})
    with Wire(stream) as wire, session(record=tmp_path), traced():
        post(wire.url, stream=True)
    (text,) = files(tmp_path).values()
    lines = [line.strip() for line in text.splitlines()]
    start = lines.index('"text": "你好",')
    assert lines[start + 1 : start + 6] == [
        *('"in_every_event": {', '"id": "c1"', "},", '"events": ['),
        '{"choices": [{"index": 0, "delta": {"content": "你"}}]},',
    ]
    with session(offline=tmp_path), traced():
        assert post(wire.url).json()["choices"][0]["message"]["content"] == "你好"


def test_a_call_that_the_last_release_recorded_through_the_gateway_plays_without_it(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    for source in ("recordings", "run.jsonl"):
        with Wire(ok()) as wire, session(offline=tmp_path / source), traced("shop.test_app"):
            assert '"Hello"' in post(wire.url, "Greet me.", stream=True, user=None).text
        assert wire.requests == []


def test_an_apps_calls_count_against_the_budget():
    reply = http(200, {**json.loads(ok().split(b"\r\n\r\n")[1]), "usage": {"total_tokens": 60}})
    with Wire(reply) as wire, session(token_budget=100), unfinished("a.test") as running:
        assert [post(wire.url).status_code for _ in range(3)] == [200, 200, 400]
    assert len(wire.requests) == 2 and "token budget" in str(running.hidden_errors)


def test_an_apps_call_is_traced_with_a_note_and_without_its_files():
    image = {"type": "image", "source": {"type": "base64", "data": "iVBO" * 5000}}
    with Wire(ok()) as wire, session(trace="run.jsonl"), traced() as records:
        post(wire.url, [image])
        post(wire.url)
    note, call, _ = records
    assert "--no-capture" in note["text"] and len(str(call)) < 1500
    assert (call["captured"], call["dialect"], call["model"]) == (True, "openai", "apps")
    assert call["path"].endswith("/v1/chat/completions")


def test_the_note_that_prompts_are_stored_comes_only_for_a_place_of_the_users_choice(quick):
    with Wire(ok()) as wire:
        quick.suite(f"""
            from tests.recordings.test_apps import post
            class App(Case):
                def test(self): post({wire.url!r})
        """)
        runs = [[], ["--trace", "run.jsonl"], ["--record", "rec"], ["--offline", "rec"]]
        texts = [quick.dshlite("run", *options).text for options in runs]
    assert [text.count("answers are stored") for text in texts] == [0, 1, 1, 0]


def test_with_no_capture_a_block_sees_the_call_and_the_trace_does_not(quick):
    with Wire(ok()) as wire:
        quick.suite(f"""
            from tests.recordings.test_apps import post
            class App(Case):
                def test(self):
                    with capture() as calls:
                        post({wire.url!r}, "my" + "secret")
                    self.assertEqual(calls, ["OK"])
        """)
        done = quick.dshlite("run", "--no-capture", "--trace", "run.jsonl")
    assert done.code == 0 and "stored" not in done.text, done
    assert "mysecret" not in (quick.folder / "run.jsonl").read_text()


def test_a_damaged_recording_is_an_error_that_an_app_cannot_swallow(tmp_path, monkeypatch):
    (tmp_path / f"a-{'0' * 16}.json").write_text("<<<<<<< HEAD")
    monkeypatch.setenv("DSH_OFFLINE", str(tmp_path))
    with Wire(ok()) as wire, unfinished("a.test") as running:
        assert post(wire.url).status_code == 400
    assert wire.requests == [] and "is damaged" in str(running.hidden_errors)
