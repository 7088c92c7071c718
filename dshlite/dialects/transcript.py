"""An agent's run as the turns of a conversation, with what its tools returned."""

from __future__ import annotations

from itertools import takewhile

from ..answer import Answer
from . import bedrock, gemini, shapes
from .objects import other_speaker
from .shapes import Json, Turn, as_text, get, has, listed
from .wire import turns_of, with_tool_names


def unseen_turns(run: Answer) -> Json:
    """The field `turns` of a record, unless the trace has the run's calls, which show them."""
    replies = [step for step in run.steps if isinstance(step, Answer)]
    if any(reply.dialect for reply in (run, *replies)):
        return {}
    turns = turns_of_run(run)
    if not any(turn.tool_calls for turn in turns) and run.tool_calls:  # it is one reply
        turns.append(Turn("assistant", run, run.tool_calls))
    return {"turns": [_stored(turn) for turn in turns]} if len(turns) > 1 or run.tool_calls else {}


def _stored(turn: Turn) -> Json:
    calls = [{"name": call.name, "arguments": call.arguments} for call in turn.tool_calls]
    parts = {"role": turn.role, "text": str(turn.text), "tool": turn.tool, "tool_calls": calls}
    return {name: part for name, part in parts.items() if part}


def turns_of_run(run: Answer) -> list[Turn]:
    """What was said, called and returned, in order, with each result under its tool's name."""
    turns: list[Turn] = []
    for step in run.steps:
        if not isinstance(step, Answer):
            turns += _turns_of_another(step)
        elif any(isinstance(inner, Answer) and inner.tool_calls for inner in step.steps):
            turns += turns_of_run(step)  # one of several runs in a list
        else:
            turns += [result for result in _results_sent(step, turns) if result not in turns]
            said = "\n".join(filter(None, [*step.earlier_texts(), step or step.refusal]))
            turns.append(Turn("assistant", said, step.tool_calls))
    return [turn for turn in with_tool_names(turns) if turn.role != "system"]


def _results_sent(reply: Answer, earlier: list[Turn]) -> list[Turn]:
    """`capture()` sees a tool's result only in the request that brings it to the model."""
    is_shown = earlier and earlier[-1].role == "tool"
    if is_shown or not (reply.dialect and reply.request):
        return []
    sent = reversed(turns_of(reply.dialect, reply.request))
    latest = takewhile(lambda turn: turn.role != "assistant", sent)
    return [turn for turn in latest if turn.role == "tool"][::-1]


def _turns_of_another(message: object) -> list[Turn]:
    """A message that the model did not write. Some of a user's hold the results of tools."""
    speaker = other_speaker(message) or "user"
    if speaker == "request":
        return [_pydantic_turn(part) for part in listed(message, "parts")]
    if has(message, "parts"):
        return gemini.turns({"contents": [message]})
    message = get(message, "data") or message  # from LangChain's message_to_dict
    content = get(message, "content")
    if speaker in ("tool", "function"):
        result = content or get(message, "output")
        text = shapes.shown(result) or as_text(result)
        text = f"error: {text}" if get(message, "status") == "error" else text
        tool = get(message, "name") or get(message, "tool_name")
        call_id = get(message, "tool_call_id") or get(message, "call_id")
        return [Turn("tool", text, (), tool, call_id)]
    if bedrock.has_its_blocks(message):
        return bedrock.turns({"messages": [message]})
    return shapes.turns_in("user" if speaker in ("user", "human") else "system", content)


def _pydantic_turn(part: object) -> Turn:
    text, tool = as_text(get(part, "content")), get(part, "tool_name")
    kind = get(part, "part_kind")
    if tool:
        return Turn("tool", f"error: {text}" if kind == "retry-prompt" else text, (), tool)
    return Turn("system" if kind == "system-prompt" else "user", text)
