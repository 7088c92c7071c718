"""A loopback service that speaks every dialect, written apart from dshlite's own readers.

It answers "Echo: WORD" to a prompt that holds <<WORD>>, and cuts the answer if WORD starts "cut".
"""

import base64
import gzip
import json
import re
import struct
import zlib
from functools import partial

from tests.server import Wire, http, then_close

JSON, SSE = "application/json", "text/event-stream"


def sse(*events, typed=False):
    heads = [f"event: {event['type']}\n" if typed else "" for event in events]
    return [f"{head}data: {json.dumps(event)}\n\n".encode() for head, event in zip(heads, events)]


def openai_chat(parts, is_cut, streams):
    head = {"id": "c1", "created": 1, "model": "m", "object": "chat.completion"}
    end = {"index": 0, "finish_reason": "length" if is_cut else "stop"}
    usage = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}
    if not streams:
        message = {"role": "assistant", "content": "".join(parts)}
        return {**head, "choices": [{**end, "message": message}], "usage": usage}
    head["object"] = "chat.completion.chunk"
    choices = [{"index": 0, "delta": {"role": "assistant", "content": part}} for part in parts]
    events = [{**head, "choices": [choice]} for choice in [*choices, {**end, "delta": {}}]]
    return SSE, [*sse(*events, {**head, "choices": [], "usage": usage}), b"data: [DONE]\n\n"]


def responses(parts, is_cut, streams):
    text = {"type": "output_text", "text": "".join(parts), "annotations": []}
    item = {"type": "message", "id": "m1", "role": "assistant", "status": "completed"}
    usage = {"input_tokens": 7, "output_tokens": 3, "total_tokens": 10}
    usage["input_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    whole = {"id": "r1", "object": "response", "created_at": 1, "model": "m", "usage": usage}
    whole.update(output=[{**item, "content": [text]}], status="completed", tools=[])
    if is_cut:
        whole.update(status="incomplete", incomplete_details={"reason": "max_output_tokens"})
    if not streams:
        return whole
    place = {"item_id": "m1", "output_index": 0, "content_index": 0}
    return SSE, sse(
        {"type": "response.created", "response": {**whole, "output": [], "status": "in_progress"}},
        *({"type": "response.output_text.delta", "delta": part, **place} for part in parts),
        {"type": f"response.{whole['status']}", "response": whole},
        typed=True,
    )


def anthropic(parts, is_cut, streams):
    reason = "max_tokens" if is_cut else "end_turn"
    usage = {"input_tokens": 7, "output_tokens": 3}
    head = {"id": "a1", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    if not streams:
        content = [{"type": "text", "text": "".join(parts)}]
        return {**head, "content": content, "stop_reason": reason}
    deltas = [{"type": "text_delta", "text": part} for part in parts]
    return SSE, sse(
        {"type": "message_start", "message": {**head, "content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 3}},
        {"type": "message_stop"},
        typed=True,
    )


def gemini(parts, is_cut, streams):
    def reply(text, **end):
        return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, **end}]}

    reason = "MAX_TOKENS" if is_cut else "STOP"
    last = reply(parts[-1] if streams else "".join(parts), finishReason=reason)
    last["usageMetadata"] = {"promptTokenCount": 7, "totalTokenCount": 10}
    return (SSE, sse(*map(reply, parts[:-1]), last)) if streams else last


def ollama(parts, is_cut, streams):
    def reply(text, **end):
        return {"model": "m", "message": {"role": "assistant", "content": text}, **end}

    end = {"done_reason": "length" if is_cut else "stop", "prompt_eval_count": 7, "eval_count": 3}
    if not streams:
        return reply("".join(parts), done=True, **end)
    lines = [*(reply(part, done=False) for part in parts), reply("", done=True, **end)]
    return "application/x-ndjson", [json.dumps(line).encode() + b"\n" for line in lines]


def bedrock(parts, is_cut, streams):
    end = {"stopReason": "max_tokens" if is_cut else "end_turn"}
    counts = {"usage": {"inputTokens": 7, "outputTokens": 3, "totalTokens": 10}}
    if not streams:
        message = {"role": "assistant", "content": [{"text": "".join(parts)}]}
        return {"output": {"message": message}, **end, **counts}
    deltas = [{"contentBlockIndex": 0, "delta": {"text": part}} for part in parts]
    return "application/vnd.amazon.eventstream", [
        aws_frame("messageStart", {"role": "assistant"}),
        *(aws_frame("contentBlockDelta", delta) for delta in deltas),
        aws_frame("messageStop", end),
        aws_frame("metadata", counts),
    ]


def aws_frame(kind, payload):
    fields = {":event-type": kind, ":content-type": JSON, ":message-type": "event"}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + struct.pack(">BH", 7, len(value)) + value.encode()
        for name, value in fields.items()
    )
    data = json.dumps(payload).encode()
    frame = struct.pack(">II", 16 + len(headers) + len(data), len(headers))
    frame += struct.pack(">I", zlib.crc32(frame)) + headers + data
    return frame + struct.pack(">I", zlib.crc32(frame))


def embeddings(request):
    vector = [0.5, 0.25]
    if request.get("encoding_format") == "base64":
        vector = base64.b64encode(struct.pack("<2f", *vector)).decode()
    count = 1 if isinstance(request["input"], str) else len(request["input"])
    rows = [{"object": "embedding", "index": at, "embedding": vector} for at in range(count)]
    return {"object": "list", "model": "m", "data": rows, "usage": {"total_tokens": 2}}


DIALECTS = {
    "/chat/completions": openai_chat,
    "/responses": responses,
    "/messages": anthropic,
    "enerateContent": gemini,
    "/api/chat": ollama,
    "/converse": bedrock,
}


def reply_to(path, body):
    """A JSON body, or a stream's content type and pieces."""
    if path.endswith("/embeddings"):
        return embeddings(json.loads(body))
    dialect = next((speak for mark, speak in DIALECTS.items() if mark in path), None)
    words = re.findall(r"<<(.*?)>>", body.decode("utf-8", "replace"))
    if not (dialect and words):
        return {"other": True}
    streams = "stream" in path or json.loads(body).get("stream")
    return dialect(["Echo: ", words[-1]], words[-1].startswith("cut"), streams)


class Service(Wire):
    def __init__(self, tls=None):
        super().__init__(tls=tls)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = self.origin
        self.chat_url = f"{self.url}/v1/chat/completions"
        self.raw_replies = []  # each answers one request, whatever that is
        self.before_reply = self.after_first_piece = lambda: None

    def next_reply(self, request):
        self.before_reply()
        if self.raw_replies:
            return then_close(self.raw_replies.pop(0))
        reply = reply_to(request.path, request.data)
        if not isinstance(reply, dict):
            return partial(self._stream, *reply)
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            packed = gzip.compress(json.dumps(reply).encode())
            return http(200, packed, {"Content-Encoding": "gzip"})
        return http(200, reply)

    def _stream(self, content_type, pieces, handler):
        handler.send_response(200)
        handler.send_header("Content-Type", content_type)
        handler.send_header("Transfer-Encoding", "chunked")
        handler.end_headers()
        for at, piece in enumerate([*pieces, b""]):
            handler.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))
            if at == 0:
                self.after_first_piece()
        handler.close_connection = False
