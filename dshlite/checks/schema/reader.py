"""Read a whole JSON Schema (draft 2020-12) once, and refuse whatever could not be enforced."""

from __future__ import annotations

from typing import Any

from ...text.strict_json import MOST_NESTING
from .validation import Node
from .vocabulary import (
    ANNOTATIONS,
    CONTENT,
    ONE_SCHEMA,
    SCHEMA_LISTS,
    SCHEMA_MAPS,
    SHAPE_OF,
    converted,
    remedy,
)

# The URI of each enclosing `$id`, outermost first, and the pointer from it to here.
Place = list[tuple[str, str]]

_TOO_DEEP = f"the schema nests past the limit of {MOST_NESTING} levels"
_MOST_CACHED = 256
_cache: dict[str, Node] = {}


def prepared(schema: object) -> Node:
    """The schema, ready to apply. It is remembered by its content, since a dict may be changed."""
    try:
        key = repr(schema)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    root = _cache.get(key)
    if root is None:
        root = _Reader(schema).root
        if len(_cache) >= _MOST_CACHED:
            _cache.clear()
        _cache[key] = root
    return root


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
            raise ValueError(_TOO_DEEP)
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
            problem = f"expected a schema (a dict or a bool), found {schema!r}"
            if place[0][1].endswith("/items"):
                problem += "; a schema for each position goes in prefixItems"
            raise _fault(place, problem)
        base = place[-1][0]
        anchors = [(base, schema[name]) for name in ("$anchor", "$dynamicAnchor") if name in schema]
        self._by_uri.update({f"{uri}#{fragment}": node for uri, fragment in place + anchors})
        if "$ref" in schema:
            self._references.append((node, place))
        return node

    def _is_annotation(self, keyword: object, schema: dict[Any, Any]) -> bool:
        if keyword in CONTENT:
            # The drafts define these as notes. But whoever also gives a type, or names no draft,
            # means them as rules, and would take a pass for proof.
            return self._declares_draft and "type" not in schema
        return keyword in ANNOTATIONS or str(keyword).startswith("x-")

    def _argument(self, keyword: str, value: Any, place: Place, depth: int) -> Any:
        if keyword not in SHAPE_OF:
            raise _fault(place, f"cannot enforce the keyword {keyword!r}; {remedy(keyword)}")
        shape, has_shape = SHAPE_OF[keyword]
        if not has_shape(value):
            raise _fault(place, f"{keyword} is {shape}, not {value!r}")
        place = _down(place, keyword)
        if keyword in ONE_SCHEMA:
            return self._read(value, place, depth + 1)
        if keyword in SCHEMA_LISTS:
            return [
                self._read(inner, _down(place, str(index)), depth + 1)
                for index, inner in enumerate(value)
            ]
        if keyword in SCHEMA_MAPS:
            value = {
                name: self._read(inner, _down(place, name), depth + 1)
                for name, inner in value.items()
            }
        try:
            return converted(keyword, value)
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


def _refuse_loops(nodes: list[Node]) -> None:
    from graphlib import CycleError, TopologicalSorter

    try:
        TopologicalSorter({node: node.applied_in_place() for node in nodes}).prepare()
    except CycleError:
        raise ValueError(
            "the schema has a $ref that leads back to itself; recur under properties or items"
        ) from None


def _join(base: str, reference: str) -> str:
    if not base or not reference:  # as in most schemas, which then need not load urllib
        return reference or base
    from urllib.parse import urljoin

    return urljoin(base, reference)


def _down(place: Place, name: str) -> Place:
    step = name.replace("~", "~0").replace("/", "~1")
    return [(uri, f"{pointer}/{step}") for uri, pointer in place]


def _fault(place: Place, problem: str) -> ValueError:
    return ValueError(f"schema at #{place[0][1]}: {problem}")
