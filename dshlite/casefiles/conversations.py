"""Read the cells that describe a conversation: its earlier turns, and the tools to be called."""

from __future__ import annotations

import re
from typing import Any

from .cells import from_json
from .keyword_cells import is_placeholder
from .lists import split_items

_SPEAKERS = {
    "user": ("user", "human", "customer", "q", "用户", "客户", "顾客", "问"),
    "assistant": ("assistant", "ai", "bot", "agent", "a", "助手", "客服", "机器人", "模型", "答"),
    "system": ("system", "系统"),
}
_ROLE_OF = {name: role for role, names in _SPEAKERS.items() for name in names}
_TURN = rf"(?im)^[ \t]*({'|'.join(_ROLE_OF)})[ \t]*[:：]"
_TURN_INSIDE_A_LINE = r"(?i)\S[ \t]*(?:\bassistant|助手|客服)[:：]"
_HISTORY_FORMS = (
    "write lines that begin `user:` and `assistant:`, "
    'or a JSON list such as [{"role": "user", "content": "Hi"}]'
)
_CALL_FORMS = (
    'write the tools\' names, or a JSON list such as [{"name": "find", "arguments": {"id": 7}}]; '
    "[] means that none is called"
)


def history(cell: Any) -> list[dict[str, Any]]:
    """The earlier turns as chat messages."""
    if isinstance(cell, str):
        if not cell.lstrip().startswith("["):
            return _typed_turns(cell)
        cell = from_json(cell, _HISTORY_FORMS)
    if not isinstance(cell, list):
        raise ValueError(f"expected turns, found {cell!r:.60}; {_HISTORY_FORMS}")
    return [_message(turn) for turn in cell]


def _typed_turns(cell: str) -> list[dict[str, Any]]:
    """A turn runs on until a line names the next speaker."""
    before, *parts = re.split(_TURN, cell.replace("\r\n", "\n"))
    if before.strip():
        raise ValueError(f"{before.strip()!r:.60} has no speaker; {_HISTORY_FORMS}")
    speakers, contents = parts[::2], parts[1::2]
    if len(speakers) == 1 and re.search(_TURN_INSIDE_A_LINE, contents[0]):
        raise ValueError(f"{cell!r:.60} has several turns on one line; give each its own line")
    return [
        _message({"role": speaker, "content": content.strip()})
        for speaker, content in zip(speakers, contents)
    ]


def _message(turn: Any) -> dict[str, Any]:
    if not isinstance(turn, dict) or not (turn.get("content") or turn.get("tool_calls")):
        raise ValueError(f"{turn!r:.60} is no message with content; {_HISTORY_FORMS}")
    role = str(turn.get("role")).lower()
    if role not in (*_ROLE_OF, "developer", "tool"):
        raise ValueError(f"{turn!r:.60} has no known role; {_HISTORY_FORMS}")
    return {**turn, "role": _ROLE_OF.get(role, role)}


def tool_calls(cell: Any) -> list[Any]:
    """The expected calls as `assertToolCalls` takes them: names, or (name, arguments)."""
    if isinstance(cell, str):
        is_json = cell.lstrip().startswith(("[", "{"))
        cell = from_json(cell, _CALL_FORMS) if is_json else _typed_names(cell)
    is_one_call = not isinstance(cell, list) or _is_name_and_arguments(cell)
    return [_expected_call(call) for call in ([cell] if is_one_call else cell)]


def _typed_names(cell: str) -> list[str]:
    if is_placeholder(cell):
        raise ValueError(f"{cell!r} could mean no call or no check; write [] or empty the cell")
    return split_items(cell)


def _is_name_and_arguments(call: Any) -> bool:
    if not isinstance(call, list) or [type(part) for part in call] != [str, dict]:
        return False
    return not _is_call_object(call[1])  # ["find", {"name": "refund"}] is two calls


def _is_call_object(call: dict[str, Any]) -> bool:
    return "name" in call and call.keys() <= {"name", "arguments", "args"} and len(call) < 3


def _expected_call(call: Any) -> str | tuple[str, dict[str, Any]]:
    name, arguments = call, None
    if isinstance(call, list) and len(call) == 2:
        name, arguments = call
    elif isinstance(call, dict) and _is_call_object(call):
        name, arguments = call["name"], call.get("arguments", call.get("args"))
    is_name = isinstance(name, str) and re.fullmatch(r"[\w.:-]+", name)
    if not is_name or not isinstance(arguments, (dict, type(None))):
        raise ValueError(f"{call!r:.60} is no tool call; {_CALL_FORMS}")
    return (name, arguments) if arguments else name
