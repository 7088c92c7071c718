"""One exchange in each dialect: the model thinks, says a sentence and calls a tool."""

from typing import NamedTuple

import requests

import dshlite
from tests.server import Wire

THOUGHT, PIECES, ARGUMENTS = "Hm.", ["Order A-", "1042 去成都."], ['{"id": "A-', '1042"}']
TEXT, CALL = "".join(PIECES), {"id": "A-1042"}


class Exchange(NamedTuple):
    path: str
    request: dict  # a system prompt, a question with an image, a call of "find" and its result
    events: list
    content_type: str = "text/event-stream"


def _openai():
    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return {"id": "c", "object": "chat.completion.chunk", "model": "m", "choices": [choice]}

    call = {"id": "t", "type": "function", "function": {"name": "find", "arguments": ""}}
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Where?"}, {"type": "image_url"}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "t", "content": "Here."},
    ]
    events = [
        chunk({"role": "assistant", "reasoning_content": THOUGHT}),
        *(chunk({"content": piece}) for piece in PIECES),
        chunk({"tool_calls": [{**call, "index": 0}]}),
        *(chunk({"tool_calls": [{"index": 0, "function": {"arguments": a}}]}) for a in ARGUMENTS),
        chunk({}, "tool_calls"),
        {**chunk({}), "choices": [], "usage": {"prompt_tokens": 3, "completion_tokens": 4}},
        "[DONE]",
    ]
    return Exchange(
        "/v1/chat/completions", {"model": "m", "stream": True, "messages": messages}, events
    )


def _responses():
    def event(kind, index=0, **fields):
        return {"type": f"response.{kind}", "output_index": index, **fields}

    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": THOUGHT}]}
    message = {"type": "message", "role": "assistant", "content": []}
    call = {"type": "function_call", "call_id": "t", "name": "find", "arguments": ""}
    said = {**message, "content": [{"type": "output_text", "text": TEXT}]}
    output = [thought, said, {**call, "arguments": "".join(ARGUMENTS)}]
    response = {"id": "r", "object": "response", "status": "in_progress", "output": []}
    whole = {**response, "status": "completed", "output": output, "usage": {"total_tokens": 7}}
    events = [
        event("created", response=response),
        event("output_item.added", item=thought),
        event("output_item.added", 1, item=message),
        event("content_part.added", 1, content_index=0, part={"type": "output_text", "text": ""}),
        *(event("output_text.delta", 1, content_index=0, delta=piece) for piece in PIECES),
        event("output_item.added", 2, item=call),
        *(event("function_call_arguments.delta", 2, delta=piece) for piece in ARGUMENTS),
        event("completed", response=whole),
    ]
    items = [
        {
            "role": "user",
            "content": [{"type": "input_text", "text": "Where?"}, {"type": "input_image"}],
        },
        call,
        {"type": "function_call_output", "call_id": "t", "output": "Here."},
    ]
    request = {"model": "m", "stream": True, "instructions": "Be brief.", "input": items}
    return Exchange("/v1/responses", request, events)


def _anthropic():
    def block(index, start, *deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}

    use = {"type": "tool_use", "id": "t", "name": "find", "input": {}}
    message = {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "content": [],
        "stop_reason": None,
    }
    events = [
        {"type": "message_start", "message": {**message, "usage": {"input_tokens": 3}}},
        {"type": "ping"},
        *block(
            0, {"type": "thinking", "thinking": ""}, {"type": "thinking_delta", "thinking": THOUGHT}
        ),
        *block(
            1, {"type": "text", "text": ""}, *({"type": "text_delta", "text": p} for p in PIECES)
        ),
        *block(2, use, *({"type": "input_json_delta", "partial_json": a} for a in ARGUMENTS)),
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use"},
            "usage": {"input_tokens": None, "output_tokens": 4},
        },
        {"type": "message_stop"},
    ]
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "Where?"}, {"type": "image"}]},
        {"role": "assistant", "content": [use]},
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "t", "content": "Here."}],
        },
    ]
    request = {"model": "m", "stream": True, "system": "Be brief.", "messages": messages}
    return Exchange("/v1/messages?beta=true", request, events)


def _gemini():
    def chunk(part, **fields):
        return {"candidates": [{"content": {"role": "model", "parts": [part]}, **fields}]}

    last = chunk({"functionCall": {"name": "find", "args": CALL}}, finishReason="STOP")
    events = [
        chunk({"text": THOUGHT, "thought": True}),
        *(chunk({"text": piece}) for piece in PIECES),
        {**last, "usageMetadata": {"totalTokenCount": 7}},
    ]
    contents = [
        {"role": "user", "parts": [{"text": "Where?"}, {"inlineData": {"mimeType": "image/png"}}]},
        {"role": "model", "parts": [{"functionCall": {"id": "t", "name": "find"}}]},
        {
            "role": "user",
            "parts": [{"functionResponse": {"id": "t", "name": "find", "response": "Here."}}],
        },
    ]
    request = {"systemInstruction": {"parts": [{"text": "Be brief."}]}, "contents": contents}
    return Exchange("/v1beta/models/m:streamGenerateContent?alt=sse", request, events)


def _ollama():
    def chunk(**message):
        return {"message": {"role": "assistant", "content": "", **message}, "done": False}

    events = [
        chunk(thinking=THOUGHT),
        *(chunk(content=piece) for piece in PIECES),
        chunk(tool_calls=[{"function": {"name": "find", "arguments": CALL}}]),
        {**chunk(), "done": True, "done_reason": "stop", "prompt_eval_count": 3, "eval_count": 4},
    ]
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Where?", "images": ["AAAA"]},
        {"role": "assistant", "tool_calls": [{"id": "t", "function": {"name": "find"}}]},
        {"role": "tool", "tool_name": "find", "content": "Here."},
    ]
    return Exchange(
        "/api/chat", {"model": "m", "messages": messages}, events, "application/x-ndjson"
    )


def _bedrock():
    def delta(index, **piece):
        return {"contentBlockDelta": {"contentBlockIndex": index, "delta": piece}}

    use = {"toolUse": {"toolUseId": "t", "name": "find"}}
    events = [
        {"messageStart": {"role": "assistant"}},
        delta(0, reasoningContent={"text": THOUGHT}),
        *(delta(1, text=piece) for piece in PIECES),
        {"contentBlockStart": {"contentBlockIndex": 2, "start": use}},
        *(delta(2, toolUse={"input": piece}) for piece in ARGUMENTS),
        {"messageStop": {"stopReason": "tool_use"}},
        {"metadata": {"usage": {"inputTokens": 3, "outputTokens": 4, "totalTokens": 7}}},
    ]
    messages = [
        {"role": "user", "content": [{"text": "Where?"}, {"image": {"format": "png"}}]},
        {"role": "assistant", "content": [use]},
        {
            "role": "user",
            "content": [{"toolResult": {"toolUseId": "t", "content": [{"text": "Here."}]}}],
        },
    ]
    request = {"system": [{"text": "Be brief."}], "messages": messages}
    return Exchange(
        "/model/m/converse-stream", request, events, "application/vnd.amazon.eventstream"
    )


EXCHANGES = {
    "openai": _openai(),
    "responses": _responses(),
    "anthropic": _anthropic(),
    "gemini": _gemini(),
    "ollama": _ollama(),
    "bedrock": _bedrock(),
}


def captured(dialect, reply, **changes):
    """The calls that `capture()` sees when an app makes the dialect's request and gets `reply`."""
    path, request, *_ = EXCHANGES[dialect]
    with Wire(reply) as service, dshlite.capture() as calls:
        requests.post(service.origin + path, json={**request, **changes})
    return calls
