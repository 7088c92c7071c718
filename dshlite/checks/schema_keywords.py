"""The keywords that a schema may have, and what the value of each must be."""

from __future__ import annotations

import json
import math
import operator
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from ..text.display import counted, listing
from ..text.strict_json import canonical

_SPACES = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_NOT_SPACES = (
    r"\x00-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e"
    r"\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff"
)
_ESCAPE = r"\\u\{[0-9a-fA-F]+\}|\\c[A-Za-z]|\\k<\w+>|\\."
# Python's spelling of what ECMA-262 means, outside a character class and inside one.
_OUTSIDE = {
    "$": r"\Z",
    ".": r"[^\n\r\u2028\u2029]",
    r"\s": f"[{_SPACES}]",
    r"\S": f"[^{_SPACES}]",
    "(?<": "(?P<",
    "[]": "(?!)",
    "[^]": "(?s:.)",
}
_INSIDE = {r"\s": _SPACES, r"\S": _NOT_SPACES, **{char: "\\" + char for char in "[&|~"}}


def ecma_pattern(pattern: str) -> re.Pattern[str]:
    """Compile with ECMA-262's meaning: `$` is the very end, and `\\d` and `\\w` are ASCII."""
    tokens = rf"(?s){_ESCAPE}|\[(?:\\.|[^\]\\])*\]|\(\?<(?![=!])|[$.]"
    try:
        return re.compile(re.sub(tokens, _outside_class, pattern), re.ASCII)
    except (re.error, OverflowError) as error:
        raise ValueError(
            f"cannot enforce the pattern {pattern!r}: {getattr(error, 'msg', error)}; "
            "correct it, and write a Unicode property as ranges"
        ) from None


def _outside_class(token: re.Match[str]) -> str:
    if token[0] in _OUTSIDE:
        return _OUTSIDE[token[0]]
    if token[0].startswith("["):
        return "[" + re.sub(rf"{_ESCAPE}|[\[&|~]", _inside_class, token[0][1:])
    return _escape(token[0])


def _inside_class(token: re.Match[str]) -> str:
    return _INSIDE.get(token[0]) or _escape(token[0])


def _escape(escape: str) -> str:
    if escape.startswith(r"\u{"):
        return rf"\U{int(escape[3:-1], 16):08x}"
    if escape.startswith(r"\k<"):
        return f"(?P={escape[3:-1]})"
    is_control_letter = len(escape) == 3  # \cJ is a line feed
    return rf"\x{ord(escape[2]) % 32:02x}" if is_control_letter else escape


def _matches(pattern: str) -> Callable[[str], object]:
    return lambda text: re.fullmatch(pattern, text, re.ASCII | re.IGNORECASE)


def _is_date(text: str) -> object:
    from datetime import date

    return re.fullmatch(r"\d{4}-\d\d-\d\d", text, re.ASCII) and _parses(date.fromisoformat, text)


def _is_address(text: str, kind: str) -> bool:
    import ipaddress

    return "%" not in text and _parses(getattr(ipaddress, kind), text)


def _parses(parse: Callable[[str], object], text: str) -> bool:
    try:
        parse(text)
    except ValueError:
        return False
    return True


_HOURS = r"(?:[01]\d|2[0-3]):[0-5]\d"
_LABEL = r"[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?"
_HOST = rf"(?=.{{1,253}}\Z){_LABEL}(?:\.{_LABEL})*"
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_is_time = _matches(rf"{_HOURS}:(?:[0-5]\d|60)(?:\.\d+)?(?:Z|[+-]{_HOURS})")

STRING_FORMATS: dict[str, Callable[[str], object]] = {
    "date": _is_date,
    "time": _is_time,
    "date-time": lambda text: _is_date(text[:10]) and text[10:11] in "Tt" and _is_time(text[11:]),
    "duration": _matches(
        r"P(?:\d+W|(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+S)?)?)"
    ),
    "email": _matches(rf"{_ATOM}(?:\.{_ATOM})*@{_HOST}"),
    "hostname": _matches(_HOST),
    "ipv4": lambda text: _is_address(text, "IPv4Address"),
    "ipv6": lambda text: _is_address(text, "IPv6Address"),
    "uri": _matches(r"[a-z][a-z\d+.-]*:(?:[\w.~:/?#\[\]@!$&'()*+,;=-]|%[\da-f]{2})*"),
    "uuid": _matches(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"),
}


TYPE_NAMES: dict[type, str] = {
    dict: "object",
    list: "array",
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    type(None): "null",
}
_ANY = tuple(TYPE_NAMES)
_NUMBERS = (int, float)
_LONGEST_SHOWN = 60


class Miss(NamedTuple):
    """How a value breaks a rule."""

    expected: str
    found: str | None = None  # where the value itself would say less


Rule = Callable[[Any, Any], "Miss | None"]  # takes the keyword's argument, and the value
Comparison = Callable[[Any, Any], bool]


class Options:
    """The values that `enum` or `const` allows."""

    def __init__(self, values: list[Any]) -> None:
        self.spellings = set(map(canonical, values))
        names = listing([shown(value) for value in values])
        self.description = names if len(values) == 1 else f"one of {names}"


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"


def _type(names: tuple[str, ...], value: Any) -> Miss | None:
    name = TYPE_NAMES[type(value)]
    if name in names or (name == "integer" and "number" in names):
        return None
    if name == "number" and "integer" in names and value.is_integer():
        return None
    return Miss(" or ".join(names))


def _enum(options: Options, value: Any) -> Miss | None:
    return None if canonical(value) in options.spellings else Miss(options.description)


def _bound(holds: Comparison, words: str, limit: float, value: float) -> Miss | None:
    return None if holds(value, limit) else Miss(f"{words} {limit}")


def _size(holds: Comparison, words: str, unit: str, limit: float, value: Any) -> Miss | None:
    if holds(len(value), limit):
        return None
    return Miss(f"{words} {counted(int(limit), unit)}", found=str(len(value)))


def _multiple_of(step: float, value: float) -> Miss | None:
    from fractions import Fraction  # it is slow to load, and few schemas need it

    # Both are read as they were written: in binary, 19.99 is no multiple of 0.01.
    remainder = Fraction(str(value)) % Fraction(str(step))
    return Miss(f"a multiple of {step}") if remainder else None


def _pattern(pattern: tuple[str, re.Pattern[str]], value: str) -> Miss | None:
    source, compiled = pattern
    return None if compiled.search(value) else Miss(f"a match of {source!r}")


def _format(name: str, value: str) -> Miss | None:
    return None if STRING_FORMATS[name](value) else Miss(f"the format {name!r}")


def _unique_items(is_wanted: bool, value: list[Any]) -> Miss | None:
    if not is_wanted:
        return None
    seen: dict[str, int] = {}
    for index, item in enumerate(value):
        first = seen.setdefault(canonical(item), index)
        if first != index:
            return Miss("unique items", found=f"that [{index}] repeats [{first}]")
    return None


def _required(names: Iterable[str], value: dict[str, Any]) -> Miss | None:
    missing = [repr(name) for name in names if name not in value]
    if not missing:
        return None
    noun = "key" if len(missing) == 1 else "keys"
    present = listing([repr(key[:40]) for key in value])
    return Miss(f"the {noun} {listing(missing)}", found=f"only {present}" if value else "no keys")


def _dependent_required(needs: dict[str, tuple[str, ...]], value: dict[str, Any]) -> Miss | None:
    return _required([name for key in needs if key in value for name in needs[key]], value)


# Each keyword, the types of value that it concerns, and its rule.
RULES: dict[str, tuple[tuple[type, ...], Rule]] = {
    "false": (_ANY, lambda _, value: Miss("no such key or item")),  # the schema `false`
    "type": (_ANY, _type),
    "enum": (_ANY, _enum),
    "const": (_ANY, _enum),
    "minimum": (_NUMBERS, partial(_bound, operator.ge, "at least")),
    "maximum": (_NUMBERS, partial(_bound, operator.le, "at most")),
    "exclusiveMinimum": (_NUMBERS, partial(_bound, operator.gt, "more than")),
    "exclusiveMaximum": (_NUMBERS, partial(_bound, operator.lt, "less than")),
    "multipleOf": (_NUMBERS, _multiple_of),
    "minLength": ((str,), partial(_size, operator.ge, "at least", "character")),
    "maxLength": ((str,), partial(_size, operator.le, "at most", "character")),
    "pattern": ((str,), _pattern),
    "format": ((str,), _format),
    "minItems": ((list,), partial(_size, operator.ge, "at least", "item")),
    "maxItems": ((list,), partial(_size, operator.le, "at most", "item")),
    "uniqueItems": ((list,), _unique_items),
    "minProperties": ((dict,), partial(_size, operator.ge, "at least", "key")),
    "maxProperties": ((dict,), partial(_size, operator.le, "at most", "key")),
    "required": ((dict,), _required),
    "dependentRequired": ((dict,), _dependent_required),
}


ONE_SCHEMA = [
    "additionalProperties",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "propertyNames",
    "then",
]
SCHEMA_LISTS = ["allOf", "anyOf", "oneOf", "prefixItems"]
SCHEMA_MAPS = ["$defs", "definitions", "dependentSchemas", "patternProperties", "properties"]
ANNOTATIONS = frozenset(
    [
        "$comment",
        "default",
        "deprecated",
        "description",
        "discriminator",
        "example",
        "examples",
        "propertyOrdering",
        "readOnly",
        "title",
        "writeOnly",
    ]
)
CONTENT = ("format", "contentEncoding", "contentMediaType", "contentSchema")
_DIALECT = r"https?://json-schema\.org/(draft/20(19-09|20-12)/|draft-0[467]/)?schema#?"
_OTHER_VALIDATOR = "pass a validator that can, such as jsonschema.Draft202012Validator(schema)"
_OLD_SPELLINGS = {
    "additionalItems": "write prefixItems and items",
    "dependencies": "write dependentRequired or dependentSchemas",
    "nullable": 'add "null" to type',
}


def _is_number(value: Any) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) and not isinstance(value, bool)


def _is_names(value: Any) -> bool:
    return isinstance(value, (list, tuple)) and all(isinstance(name, str) for name in value)


def _is_types(value: Any) -> bool:
    names = [value] if isinstance(value, str) else value
    return _is_names(names) and bool(names) and set(names) <= set(TYPE_NAMES.values())


def _is_map(value: Any) -> bool:
    return isinstance(value, dict) and _is_names(list(value))


# What each keyword's value must be: the keywords, a description, and its test.
_SHAPES: list[tuple[list[str], str, Callable[[Any], bool]]] = [
    (["type"], f"one or a list of {', '.join(TYPE_NAMES.values())}", _is_types),
    (["enum"], "a list", lambda value: isinstance(value, (list, tuple))),
    (["const", *ONE_SCHEMA], "anything", lambda value: True),
    (["required"], "a list of names", _is_names),
    (["uniqueItems"], "true or false", lambda value: isinstance(value, bool)),
    (["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"], "a number", _is_number),
    (["multipleOf"], "a number above 0", lambda value: _is_number(value) and value > 0),
    (
        [
            end + size
            for end in ("min", "max")
            for size in ("Length", "Items", "Properties", "Contains")
        ],
        "a whole number, 0 or more",
        lambda value: _is_number(value) and value >= 0 and value % 1 == 0,
    ),
    (
        ["$anchor", "$dynamicAnchor", "$id", "$ref", "$schema", "format", "pattern"],
        "a string",
        lambda value: isinstance(value, str),
    ),
    (
        SCHEMA_LISTS,
        "a list of schemas",
        lambda value: isinstance(value, (list, tuple)) and bool(value),
    ),
    (SCHEMA_MAPS, "a dict of schemas", _is_map),
    (
        ["dependentRequired"],
        "a dict of lists of names",
        lambda value: _is_map(value) and all(map(_is_names, value.values())),
    ),
]
SHAPE_OF = {keyword: (shape, test) for keywords, shape, test in _SHAPES for keyword in keywords}


def converted(keyword: str, value: Any) -> Any:
    """A copy of a keyword's value, in the form that is quick to apply."""
    if keyword == "$schema" and not re.fullmatch(_DIALECT, value):
        raise ValueError(f"cannot enforce the dialect {value!r}; {_OTHER_VALIDATOR}")
    if keyword == "format" and value not in STRING_FORMATS:
        raise ValueError(
            f"cannot enforce the format {value!r}; use a pattern or one of "
            + ", ".join(STRING_FORMATS)
        )
    if keyword in ("enum", "const"):
        return Options(value if keyword == "enum" else [value])
    if keyword == "pattern":
        return value, ecma_pattern(value)
    if keyword == "patternProperties":
        return [(ecma_pattern(pattern), node) for pattern, node in value.items()]
    if keyword == "dependentRequired":
        return {name: tuple(names) for name, names in value.items()}
    if keyword in ("type", "required"):
        return (value,) if isinstance(value, str) else tuple(value)
    return value


def remedy(keyword: object) -> str:
    """What to do about a keyword that cannot be enforced."""
    from difflib import get_close_matches

    if keyword in _OLD_SPELLINGS:
        return _OLD_SPELLINGS[str(keyword)]
    if keyword in CONTENT or str(keyword).startswith(("unevaluated", "$dynamic", "$recursive")):
        return _OTHER_VALIDATOR
    for near in get_close_matches(str(keyword), [*SHAPE_OF, *ANNOTATIONS], 1, 0.75):
        return f"did you mean {near!r}?"
    return "a field goes under 'properties', and a note of your own starts with 'x-'"
