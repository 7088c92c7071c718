"""The keywords that a schema may have, and what the value of each must be."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

from .rules import TYPE_NAMES, Options
from .strings import STRING_FORMATS, ecma_pattern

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
