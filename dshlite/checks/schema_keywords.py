"""The keywords of JSON Schema: what the argument of each must be, and the rules that it makes.

The keywords that hold inner schemas make no rule here. `schema.py` applies those.
"""

from __future__ import annotations

import json
import math
import operator
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from ..text.display import counted, listing
from ..text.strict_json import canonical

_KINDS: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}
_ANY = (dict, list, str, int, float, bool, type(None))
_LONGEST_SHOWN = 60

CONDITIONS = ("if", "then", "else", "not")
ONE_SCHEMA = (*CONDITIONS, "additionalProperties", "contains", "items", "propertyNames")
SCHEMA_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
SCHEMA_MAPS = ("$defs", "definitions", "dependentSchemas", "patternProperties", "properties")
ANNOTATIONS = (
    *("$comment", "default", "deprecated", "description", "discriminator", "example", "examples"),
    *("propertyOrdering", "readOnly", "title", "writeOnly"),
)
CONTENT = ("format", "contentEncoding", "contentMediaType", "contentSchema")
_DIALECT = r"https?://json-schema\.org/(draft/20(19-09|20-12)/|draft-0[467]/)?schema#?"
_OTHER_VALIDATOR = "pass a validator that can, such as jsonschema.Draft202012Validator(schema)"


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"


class SchemaRule(NamedTuple):
    """A test of one value, with no help from another schema."""

    expected: str
    holds: Callable[[Any], object]
    kinds: tuple[type, ...] = _ANY  # it lets values of any other type pass
    found: Callable[[Any], object] = shown  # what a failure says of the value


def rules_of(keyword: str, argument: Any) -> list[SchemaRule]:
    """The rules of one keyword. It is a `ValueError` if they could not be enforced."""
    if keyword not in _KEYWORDS:
        raise ValueError(
            f"cannot enforce the keyword {keyword!r}; spell it as draft 2020-12 does, put a field "
            f"under 'properties', start a note of your own with 'x-', or {_OTHER_VALIDATOR}"
        )
    shape, make_rules = _KEYWORDS[keyword]
    if not _SHAPES[shape](argument):
        raise ValueError(f"{keyword} is {shape}, not {argument!r}")
    if keyword == "$schema" and not re.fullmatch(_DIALECT, argument):
        raise ValueError(f"cannot enforce the dialect {argument!r}; {_OTHER_VALIDATOR}")
    return make_rules(argument) if make_rules else []


def _type(given: Any) -> list[SchemaRule]:
    names = [given] if isinstance(given, str) else list(given)
    kinds = {kind for name in names for kind in _KINDS[name]}

    def holds(value: Any) -> bool:
        return type(value) in kinds or (type(value) is float and int in kinds and value % 1 == 0)

    return [SchemaRule(" or ".join(names), holds)]


def _enum(values: list[Any]) -> list[SchemaRule]:
    spellings = set(map(canonical, values))
    expected = ("" if len(values) == 1 else "one of ") + listing(list(map(shown, values)))
    return [SchemaRule(expected, lambda value: canonical(value) in spellings)]


def _bound(words: str, limit: float) -> list[SchemaRule]:
    holds = _COMPARISONS[words]
    return [SchemaRule(f"{words} {limit}", lambda value: holds(value, limit), _KINDS["number"])]


def _size(words: str, unit: str, kind: type, limit: float) -> list[SchemaRule]:
    expected, holds = f"{words} {counted(int(limit), unit)}", _COMPARISONS[words]
    return [SchemaRule(expected, lambda value: holds(len(value), limit), (kind,), found=len)]


def _multiple_of(step: float) -> list[SchemaRule]:
    from fractions import Fraction  # it is slow to load, and few schemas need it

    def holds(value: float) -> bool:  # as written: in binary, 19.99 is no multiple of 0.01
        return not Fraction(str(value)) % Fraction(str(step))

    return [SchemaRule(f"a multiple of {step}", holds, _KINDS["number"])]


def _pattern(pattern: str) -> list[SchemaRule]:
    return [SchemaRule(f"a match of {pattern!r}", ecma_pattern(pattern).search, (str,))]


def _format(name: str) -> list[SchemaRule]:
    if name not in _FORMATS:
        known = ", ".join(_FORMATS)
        raise ValueError(f"cannot enforce the format {name!r}; use a pattern or one of {known}")
    return [SchemaRule(f"the format {name!r}", partial(_has_format, name), (str,))]


def _unique_items(is_wanted: bool) -> list[SchemaRule]:
    def holds(items: list[Any]) -> bool:
        return len(set(map(canonical, items))) == len(items)

    return [SchemaRule("unique items", holds, (list,))] if is_wanted else []


def _dependent_required(needs: dict[str, list[str]]) -> list[SchemaRule]:
    return [_key(name, beside=key) for key, names in needs.items() for name in names]


def _key(name: str, beside: str | None = None) -> SchemaRule:
    """An object has the key `name`, or at least does whenever it has the key `beside`."""

    def holds(value: dict[str, Any]) -> bool:
        return name in value or (beside is not None and beside not in value)

    def found(value: dict[str, Any]) -> str:
        return f"only {listing([repr(key[:40]) for key in value])}" if value else "no keys"

    return SchemaRule(f"the key {name!r}", holds, (dict,), found)


def _is_number(value: Any) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) and not isinstance(value, bool)


def _is_names(value: Any) -> bool:
    return isinstance(value, (list, tuple)) and all(isinstance(name, str) for name in value)


def _is_types(value: Any) -> bool:
    names = [value] if isinstance(value, str) else value
    return _is_names(names) and bool(names) and set(names) <= set(_KINDS)


def _is_map(value: Any) -> bool:
    return isinstance(value, dict) and _is_names(list(value))


_COMPARISONS = {
    "at least": operator.ge,
    "at most": operator.le,
    "more than": operator.gt,
    "less than": operator.lt,
}
_TYPES = f"one or a list of {', '.join(_KINDS)}"
_COUNT = "a whole number, 0 or more"
# What an argument may have to be, in the words of the error, with its test.
_SHAPES: dict[str, Callable[[Any], object]] = {
    "anything": lambda value: True,
    "true or false": lambda value: isinstance(value, bool),
    "a string": lambda value: isinstance(value, str),
    "a number": _is_number,
    "a number above 0": lambda value: _is_number(value) and value > 0,
    _COUNT: lambda value: _is_number(value) and value >= 0 and value % 1 == 0,
    _TYPES: _is_types,
    "a list": lambda value: isinstance(value, (list, tuple)),
    "a list of names": _is_names,
    "a list of schemas": lambda value: isinstance(value, (list, tuple)) and value,
    "a dict of schemas": _is_map,
    "a dict of lists of names": lambda keys: _is_map(keys) and all(map(_is_names, keys.values())),
}
# Each keyword, the shape of its argument, and what makes rules of that.
_KEYWORDS: dict[str, tuple[str, Callable[[Any], list[SchemaRule]] | None]] = {
    "type": (_TYPES, _type),
    "enum": ("a list", _enum),
    "const": ("anything", lambda value: _enum([value])),
    "minimum": ("a number", partial(_bound, "at least")),
    "maximum": ("a number", partial(_bound, "at most")),
    "exclusiveMinimum": ("a number", partial(_bound, "more than")),
    "exclusiveMaximum": ("a number", partial(_bound, "less than")),
    "multipleOf": ("a number above 0", _multiple_of),
    "minLength": (_COUNT, partial(_size, "at least", "character", str)),
    "maxLength": (_COUNT, partial(_size, "at most", "character", str)),
    "pattern": ("a string", _pattern),
    "format": ("a string", _format),
    "minItems": (_COUNT, partial(_size, "at least", "item", list)),
    "maxItems": (_COUNT, partial(_size, "at most", "item", list)),
    "uniqueItems": ("true or false", _unique_items),
    "minProperties": (_COUNT, partial(_size, "at least", "key", dict)),
    "maxProperties": (_COUNT, partial(_size, "at most", "key", dict)),
    "required": ("a list of names", lambda names: list(map(_key, names))),
    "dependentRequired": ("a dict of lists of names", _dependent_required),
    **dict.fromkeys(["minContains", "maxContains"], (_COUNT, None)),
    **dict.fromkeys(["$anchor", "$dynamicAnchor", "$id", "$ref", "$schema"], ("a string", None)),
    **dict.fromkeys(ONE_SCHEMA, ("anything", None)),
    **dict.fromkeys(SCHEMA_LISTS, ("a list of schemas", None)),
    **dict.fromkeys(SCHEMA_MAPS, ("a dict of schemas", None)),
}

_DATE = r"\d{4}-\d\d-\d\d"
_HOURS = r"(?:[01]\d|2[0-3]):[0-5]\d"
_TIME = rf"{_HOURS}:(?:[0-5]\d|60)(?:\.\d+)?(?:Z|[+-]{_HOURS})"
_LABEL = r"[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?"
_HOST = rf"(?=.{{1,253}}\Z){_LABEL}(?:\.{_LABEL})*"
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_FORMATS = {
    "date": _DATE,
    "time": _TIME,
    "date-time": f"{_DATE}T{_TIME}",
    "duration": r"P(?:\d+W|(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+S)?)?)",
    "email": rf"{_ATOM}(?:\.{_ATOM})*@{_HOST}",
    "hostname": _HOST,
    "ipv4": r"[\d.]+",
    "ipv6": r"[\da-f.]*:[\da-f.:]+",
    "uri": r"[a-z][a-z\d+.-]*:(?:[\w.~:/?#\[\]@!$&'()*+,;=-]|%[\da-f]{2})*",
    "uuid": r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}",
}


def _has_format(name: str, text: str) -> bool:
    """The text matches the format's pattern, and a date or an address exists too."""
    try:
        if name.startswith("date"):
            from datetime import date

            date.fromisoformat(text[:10])
        elif name.startswith("ip"):
            from ipaddress import ip_address

            ip_address(text)
    except ValueError:
        return False
    return re.fullmatch(_FORMATS[name], text, re.ASCII | re.IGNORECASE) is not None


_SPACES = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_NOT_SPACES = (
    r"\x00-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e"
    r"\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff"
)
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
    tokens = r"(?s)\\.|\[(?:\\.|[^\]\\])*\]|\(\?<(?![=!])|[$.]"
    try:
        return re.compile(re.sub(tokens, _in_python, pattern), re.ASCII)
    except (re.error, OverflowError) as error:
        raise ValueError(
            f"cannot enforce the pattern {pattern!r}: {getattr(error, 'msg', error)}; "
            "correct it, and write a Unicode property or escape as the characters themselves"
        ) from None


def _in_python(found: re.Match[str]) -> str:
    """Spell an escape, a whole character class or a sign of its own as Python does."""
    token = found[0]
    if token in _OUTSIDE or not token.startswith("["):
        return _OUTSIDE.get(token, token)
    parts = re.findall(r"(?s)\\?.", token[1:])
    return "[" + "".join(_INSIDE.get(part, part) for part in parts)
