"""Read a whole JSON Schema (draft 2020-12) once, and refuse whatever could not be enforced."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ....text.strict_json import MOST_NESTING
from .keywords import TYPE_NAMES, Node, Options
from .strings import STRING_FORMATS, ecma_pattern

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    # The URI of each enclosing `$id`, outermost first, and the pointer from it to here.
    Place = list[tuple[str, str]]

_ONE_SCHEMA = [
    "additionalProperties",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "propertyNames",
    "then",
]
_SCHEMA_LISTS = ["allOf", "anyOf", "oneOf", "prefixItems"]
_SCHEMA_MAPS = ["$defs", "definitions", "dependentSchemas", "patternProperties", "properties"]
_ANNOTATIONS = frozenset(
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
_CONTENT = ("format", "contentEncoding", "contentMediaType", "contentSchema")
_DIALECT = r"https?://json-schema\.org/(draft/20(19-09|20-12)/|draft-0[467]/)?schema#?"
_OTHER_VALIDATOR = "pass a validator that can, such as jsonschema.Draft202012Validator(schema)"
_OLD_SPELLINGS = {
    "additionalItems": "write prefixItems and items",
    "dependencies": "write dependentRequired or dependentSchemas",
    "nullable": 'add "null" to type',
}
_MOST_CACHED = 256
_cache: dict[str, Node] = {}


def prepared(schema: object) -> Node:
    """The schema, ready to apply. It is remembered by its content, since a dict may be changed."""
    try:
        key = repr(schema)
    except RecursionError:
        raise ValueError(f"the schema nests past the limit of {MOST_NESTING} levels") from None
    root = _cache.get(key)
    if root is None:
        root = _Reader(schema).root
        if len(_cache) >= _MOST_CACHED:
            _cache.clear()
        _cache[key] = root
    return root


def _is_number(value: Any) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool) and value - value == 0


def _is_names(value: Any) -> bool:
    return isinstance(value, (list, tuple)) and all(isinstance(name, str) for name in value)


def _is_types(value: Any) -> bool:
    names = [value] if isinstance(value, str) else value
    return _is_names(names) and bool(names) and set(names) <= set(TYPE_NAMES)


def _is_map(value: Any) -> bool:
    return isinstance(value, dict) and _is_names(list(value))


# What each keyword's value must be: the keywords, a description, and its test.
_SHAPES: list[tuple[list[str], str, Callable[[Any], bool]]] = [
    (["type"], f"one or a list of {', '.join(TYPE_NAMES)}", _is_types),
    (["enum"], "a list", lambda value: isinstance(value, (list, tuple))),
    (["const", *_ONE_SCHEMA], "anything", lambda value: True),
    (["required"], "a list of names", _is_names),
    (["uniqueItems"], "true or false", lambda value: isinstance(value, bool)),
    (["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"], "a number", _is_number),
    (["multipleOf"], "a number above 0", lambda value: _is_number(value) and value > 0),
    (
        [m + n for m in ("min", "max") for n in ("Length", "Items", "Properties", "Contains")],
        "a whole number, 0 or more",
        lambda value: _is_number(value) and value >= 0 and value % 1 == 0,
    ),
    (
        ["$anchor", "$dynamicAnchor", "$id", "$ref", "$schema", "format", "pattern"],
        "a string",
        lambda value: isinstance(value, str),
    ),
    (_SCHEMA_LISTS, "a list of schemas", lambda v: isinstance(v, (list, tuple)) and bool(v)),
    (_SCHEMA_MAPS, "a dict of schemas", _is_map),
    (
        ["dependentRequired"],
        "a dict of lists of names",
        lambda value: _is_map(value) and all(map(_is_names, value.values())),
    ),
]
_SHAPE_OF = {keyword: (shape, test) for keywords, shape, test in _SHAPES for keyword in keywords}


class _Reader:
    def __init__(self, schema: object) -> None:
        self._declares_draft = isinstance(schema, dict) and "/draft/" in str(schema.get("$schema"))
        self._by_uri: dict[str, Node] = {}
        self._references: list[tuple[Node, Place]] = []
        self.root = self._read(schema, [("", "")], 0)
        for node, place in self._references:
            node.keywords["$ref"] = self._resolve(node.keywords["$ref"], place)
        if self._references:
            _refuse_loops(list(self._by_uri.values()))

    def _read(self, schema: object, place: Place, depth: int) -> Node:
        if depth > MOST_NESTING:
            raise ValueError(f"the schema nests past the limit of {MOST_NESTING} levels")
        if isinstance(schema, bool):
            schema, node = {}, Node({} if schema else {"false": None})
        elif isinstance(schema, dict):
            if isinstance(schema.get("$id"), str):
                place = [*place, (_join(place[-1][0], schema["$id"]).rstrip("#"), "")]
            keywords = {
                keyword: self._argument(keyword, schema[keyword], place, depth)
                for keyword in schema
                if not self._is_annotation(keyword, schema)
            }
            node = Node(keywords)
        else:
            tuples = "; a schema for each position goes in prefixItems"
            hint = tuples if place[0][1].endswith("/items") else ""
            raise _fault(place, f"expected a schema (a dict or a bool), found {schema!r}{hint}")
        anchors = [(place[-1][0], schema[k]) for k in ("$anchor", "$dynamicAnchor") if k in schema]
        self._by_uri.update({f"{uri}#{fragment}": node for uri, fragment in place + anchors})
        if "$ref" in schema:
            self._references.append((node, place))
        return node

    def _is_annotation(self, keyword: object, schema: dict[Any, Any]) -> bool:
        if keyword in _CONTENT:
            # The drafts define these as notes. But whoever also gives a type, or names no draft,
            # means them as rules, and would take a pass for proof.
            return self._declares_draft and "type" not in schema
        return keyword in _ANNOTATIONS or str(keyword).startswith("x-")

    def _argument(self, keyword: str, value: Any, place: Place, depth: int) -> Any:
        if keyword not in _SHAPE_OF:
            raise _fault(place, f"cannot enforce the keyword {keyword!r}; {_remedy(keyword)}")
        shape, has_shape = _SHAPE_OF[keyword]
        if not has_shape(value):
            raise _fault(place, f"{keyword} is {shape}, not {value!r}")
        place = _down(place, keyword)
        if keyword in _ONE_SCHEMA:
            return self._read(value, place, depth + 1)
        if keyword in _SCHEMA_LISTS:
            return [self._read(s, _down(place, str(i)), depth + 1) for i, s in enumerate(value)]
        if keyword in _SCHEMA_MAPS:
            value = {k: self._read(s, _down(place, k), depth + 1) for k, s in value.items()}
        try:
            return _converted(keyword, value)
        except (ValueError, TypeError, RecursionError) as error:
            raise _fault(place, str(error)) from None

    def _resolve(self, reference: str, place: Place) -> Node:
        uri, _, fragment = reference.partition("#")
        if "%" in fragment:
            from urllib.parse import unquote

            fragment = unquote(fragment)
        target = self._by_uri.get(f"{_join(place[-1][0], uri)}#{fragment}")
        if target is None:
            raise _fault(
                place,
                f"$ref {reference!r} is not in this schema, and nothing is fetched; "
                "put what it names under $defs",
            )
        return target


def _converted(keyword: str, value: Any) -> Any:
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


def _remedy(keyword: object) -> str:
    from difflib import get_close_matches

    if keyword in _OLD_SPELLINGS:
        return _OLD_SPELLINGS[str(keyword)]
    if keyword in _CONTENT or str(keyword).startswith(("unevaluated", "$dynamic", "$recursive")):
        return _OTHER_VALIDATOR
    for near in get_close_matches(str(keyword), [*_SHAPE_OF, *_ANNOTATIONS], 1, 0.75):
        return f"did you mean {near!r}?"
    return "a field goes under 'properties', and a note of your own starts with 'x-'"


def _refuse_loops(nodes: list[Node]) -> None:
    from graphlib import CycleError, TopologicalSorter

    try:
        TopologicalSorter({node: node.applied_in_place() for node in nodes}).prepare()
    except CycleError:
        raise ValueError(
            "the schema has a $ref that leads back to itself; recur under properties or items"
        ) from None


def _join(base: str, reference: str) -> str:
    if not base or not reference:
        return reference or base
    from urllib.parse import urljoin

    return urljoin(base, reference)


def _down(place: Place, name: str) -> Place:
    step = name.replace("~", "~0").replace("/", "~1")
    return [(uri, f"{pointer}/{step}") for uri, pointer in place]


def _fault(place: Place, problem: str) -> ValueError:
    return ValueError(f"schema at #{place[0][1]}: {problem}")
