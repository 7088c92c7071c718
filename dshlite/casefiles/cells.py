"""Read one cell as text, a flag, a history and so on. A bad one raises ValueError or TypeError."""

from __future__ import annotations

import json
import re
from typing import Any

from ..checks.formats import FORMATS
from ..text.folding import fold
from .keyword_cells import (
    is_placeholder,
    json_array,
    read_keywords,
    read_list,
    refuse_pattern,
    refuse_placeholder,
    split_items,
)

_YES = ("true", "yes", "y", "1", "是", "对", "真", "✓", "✔", "√")
_NO = ("false", "no", "n", "0", "否", "假")
_CHINESE_FORMATS = {"列表": "list", "段落": "paragraph", "表格": "table", "代码": "code"}
_WHOLE_NUMBER = r"[1-9]\d{0,8}(?:[, ']\d{3}){0,2}(?:\.00?)?|[1-9](?:\.\d+)?e\+?0?\d"
_LIST_OF_WORDS = r"^[\w ]+(?:(?:[,;，；、/]| or )[\w ]+)+$(?<!\d)|\w \| \w"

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


def text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if type(cell) not in (int, float):
        raise ValueError(f"expected text, found {cell!r:.60}; put it in quotes")
    return str(cell)


def texts(cell: Any) -> str | list[str]:
    return [text(item) for item in cell] if isinstance(cell, list) else text(cell)


def answer(cell: Any) -> Any:
    """Text, or in JSON a whole response, which the checks read themselves."""
    return str(cell) if type(cell) in (int, float) else cell


def name(cell: Any) -> str:
    given = text(cell).strip()
    if given.isprintable():
        return given
    tidied = " ".join(given.replace("\u200b", "").replace("\ufeff", "").split())
    if not tidied.replace("\u200d", "").isprintable():  # the joiner is part of many an emoji
        raise ValueError(f"{tidied!r} holds an invisible or control character; retype it")
    return tidied


def items(cell: Any) -> list[Any]:
    return cell if isinstance(cell, list) else read_list(text(cell))


def names(cell: Any) -> list[str]:
    return [name(item) for item in items(cell)]


def expected_keywords(cell: Any) -> list[Any]:
    return cell if isinstance(cell, list) else read_keywords(text(cell), forbidden=False)


def forbidden_keywords(cell: Any) -> list[Any]:
    keywords = cell if isinstance(cell, list) else read_keywords(text(cell), forbidden=True)
    for keyword in keywords:
        refuse_pattern(keyword if isinstance(keyword, list) else [keyword])
    return keywords


def flag(cell: Any) -> bool:
    word = fold(str(cell))
    if word not in _YES + _NO:
        raise ValueError(f"expected true or false (or yes, no, 是, 否), found {cell!r:.60}")
    return word in _YES


def flag_or_threshold(cell: Any) -> bool | float:
    word = fold(str(cell))
    if re.fullmatch(r"0?[.,]\d*[1-9]\d*", word):
        return float(word.replace(",", "."))
    if word not in _YES + _NO:
        raise ValueError(
            "expected yes to ask a judge, no, or a threshold for words alone, such as 0.75; "
            f"found {cell!r:.60}"
        )
    return word in _YES


def count(cell: Any) -> int:
    """1.200 is refused: it is 1200 in some countries and 1.2 in others."""
    digits = fold(str(cell))
    if re.fullmatch(_WHOLE_NUMBER, digits):
        number = float(re.sub("[, ']", "", digits))
        if number.is_integer():
            return int(number)
    raise ValueError(f"expected a whole number above 0, such as 1200, found {cell!r:.60}")


def format_name(cell: Any) -> str:
    given = text(cell)
    if given in FORMATS:
        return given
    folded = _CHINESE_FORMATS.get(fold(given), fold(given))
    if folded not in FORMATS:
        raise ValueError(
            f"unknown format {cell!r:.60}; use one of {', '.join(FORMATS)}, or leave it empty"
        )
    return folded


def schema(cell: Any) -> Any:
    from ..checks.schema import check_schema

    parsed = from_json(cell, "write the JSON Schema itself") if isinstance(cell, str) else cell
    check_schema(parsed)
    return parsed


def from_json(cell: str, remedy: str) -> Any:
    try:
        return json.loads(cell)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not valid JSON ({error}); {remedy}") from None


def criteria(cell: Any) -> str | list[str]:
    """What a judge is asked: one criterion, or a JSON array of them."""
    given = _one_or_several(cell)
    if not all(criterion.strip() for criterion in as_list(given)):
        raise ValueError("a criterion is blank; say what a good answer does")
    return given


def patterns(cell: Any) -> str | list[str]:
    """One regular expression, or a JSON array of them. They stay text, for a test's own use."""
    given = _one_or_several(cell)
    if isinstance(given, str):
        given = given.strip()
        _refuse_slips(given)
    for pattern in as_list(given):
        _check_pattern(pattern)
    return given


def forbidden_patterns(cell: Any) -> str | list[str]:
    """A list typed as in a column of keywords would be one pattern, which no answer matches."""
    given = patterns(cell)
    if isinstance(given, str) and re.search(_LIST_OF_WORDS, given):
        raise ValueError(
            f"{given!r:.60} could be one pattern or several; part them with | and no spaces, "
            'or write it as ["..."] if it is one'
        )
    return given


def as_list(given: str | list[str]) -> list[str]:
    return [given] if isinstance(given, str) else given


def _one_or_several(cell: Any) -> str | list[str]:
    if isinstance(cell, str):
        refuse_placeholder(cell)
        if re.match(r'\s*\[\s*"', cell):  # [1] and [abc] are patterns
            cell = json_array(cell) or cell
    return texts(cell)


def _refuse_slips(pattern: str) -> None:
    """What compiles, but would not match what its writer had in mind."""
    slips = {
        r"^/.+/[gimsu]*$": "drop the slashes, and begin with (?i) to ignore case; [/] is a slash",
        r"""^r(["']).+\1$|^`.+`$""": "drop the quotes",
        r'^\[\s*".*",': r"in a JSON array, close every quote and write each \ as \\",
        r"[\r\n]": r'write several as a JSON array, ["a", "b"], and a line break as \n',
        "｜": "write the ordinary | between alternatives, or [｜] for the character",
    }
    for sign, remedy in slips.items():
        if re.search(sign, pattern):
            raise ValueError(f"{pattern!r:.60} would not match as meant; {remedy}")


def _check_pattern(pattern: str) -> None:
    if "\b" in pattern:
        raise ValueError(rf"{pattern!r:.60} holds a backspace; in JSON, write \b as \\b")
    try:
        compiled = re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(
            rf"{pattern!r:.60} is no regular expression ({error}); "
            r"put \ before a character that is meant as itself"
        ) from None
    rules_something_out = "(?!" in pattern or re.search(r"(?:\^|\\A).*(?:\$|\\Z)", pattern)
    if compiled.search("") and not rules_something_out:
        raise ValueError(f"{pattern!r:.60} matches any answer; make it ask for some character")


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
    return [_expected_call(call) for call in (cell if isinstance(cell, list) else [cell])]


def _typed_names(cell: str) -> list[str]:
    if is_placeholder(cell):
        raise ValueError(f"{cell!r} could mean no call or no check; write [] or empty the cell")
    return split_items(cell)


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
