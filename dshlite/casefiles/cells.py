"""Read one cell as text, a flag, a count and so on. A bad one raises ValueError or TypeError."""

from __future__ import annotations

import json
import re
from typing import Any

from ..checks.formats import FORMATS
from ..text.folding import fold
from .keyword_cells import read_keywords, refuse_placeholder
from .lists import json_array, read_list

_YES = ("true", "yes", "y", "1", "是", "对", "真", "✓", "✔", "√")
_NO = ("false", "no", "n", "0", "否", "假")
_CHINESE_FORMATS = {"列表": "list", "段落": "paragraph", "表格": "table", "代码": "code"}
_WHOLE_NUMBER = r"[1-9]\d{0,8}(?:[, ']\d{3}){0,2}(?:\.00?)?|[1-9](?:\.\d+)?e\+?0?\d"
_LIST_OF_WORDS = r"^[\w ]+(?:(?:[,;，；、/]| or )[\w ]+)+$(?<!\d)|\w \| \w"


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
    return cell if isinstance(cell, list) else read_keywords(text(cell), forbidden=True)


def flag(cell: Any) -> bool:
    word = fold(str(cell))
    if word not in _YES + _NO:
        raise ValueError(f"expected true or false (or yes, no, 是, 否), found {cell!r:.60}")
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
