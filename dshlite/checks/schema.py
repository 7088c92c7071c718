"""Check a JSON value against a JSON Schema, a pydantic model, or any object with `.validate()`.

A JSON Schema (draft 2020-12) is read whole before it is applied, so that whatever could not be
enforced is refused, whichever parts the value would reach.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from ..text.display import counted, visible
from ..text.strict_json import MOST_NESTING
from . import schema_keywords as keywords
from .result import Result, failed
from .schema_keywords import SchemaRule, shown

Path = tuple[Any, ...]  # the keys and indexes that lead from the root to a value
Place = list[tuple[str, str]]  # the URI of each enclosing `$id`, and the pointer from it to here

# Version 2's models and adapters, then version 1's. As JSON, a strict model takes a date's text.
_PYDANTIC_METHODS = ("model_validate_json", "validate_json", "parse_raw")
_REJECTIONS = ("ValidationError", "Invalid", "ValueError", "AssertionError")
_MOST_SHOWN = 5
_LONGEST_FAULT = 300
_MOST_CACHED = 256
_cache: dict[str, _Schema] = {}


def fault_finder(schema: Any) -> Callable[[Any], list[str]]:
    """Return a function that describes the first few ways in which a value breaks `schema`."""
    if isinstance(schema, (dict, bool)):
        return partial(_schema_faults, check_schema(schema))
    for name in _PYDANTIC_METHODS:
        if hasattr(schema, name):
            return partial(_model_faults, getattr(schema, name))
    if callable(getattr(schema, "validate", None)):
        return partial(_validator_faults, schema.validate)
    raise TypeError(
        "schema is a JSON Schema dict, as from json.loads, a pydantic model or an object with "
        f".validate(), not a {type(schema).__name__}"
    )


def verdict(value: Any, faults: list[str]) -> Result:
    if not faults:
        return Result(True, value=value)
    lines = [visible(fault[:_LONGEST_FAULT]) for fault in faults[:_MOST_SHOWN]]
    count = ("more than " if len(faults) > len(lines) else "") + counted(len(lines), "fault")
    headline = "\n  ".join([f"expected JSON that fits the schema, found {count}", *lines])
    return failed(headline, fix="give the model the schema, or correct the schema")


def check_schema(schema: object) -> _Schema:
    """Read a JSON Schema. It is a `ValueError` if any part is malformed or cannot be enforced."""
    try:
        content = repr(schema)  # a dict may be changed between two uses
        root = _cache.get(content) or _SchemaReader(schema).root
    except RecursionError:
        raise ValueError(f"the schema nests past the limit of {MOST_NESTING} levels") from None
    if len(_cache) >= _MOST_CACHED:
        _cache.clear()
    _cache[content] = root
    return root


def _model_faults(validate_json: Callable[[str], object], value: Any) -> list[str]:
    try:
        validate_json(json.dumps(value))
    except ValueError as error:
        if not hasattr(error, "errors"):
            raise
        return [f"{_located(fault['loc'])}: {fault['msg']}" for fault in error.errors()]
    return []


def _validator_faults(validate: Callable[[Any], object], value: Any) -> list[str]:
    """Validators reject by raising, by returning something false, or by returning their errors."""
    try:
        outcome = validate(value)
    except Exception as error:
        if not any(kind.__name__.endswith(_REJECTIONS) for kind in type(error).__mro__):
            raise  # the validator crashed, which says nothing of the answer
        message = getattr(error, "message", None) or str(error) or type(error).__name__
        return [f"{_located(getattr(error, 'absolute_path', ()))}: {message}"]
    if hasattr(outcome, "__await__"):
        raise TypeError("the schema's validate() is asynchronous; pass a synchronous validator")
    if outcome is None or (outcome == value and outcome is not False):
        return []
    said = outcome[0] if isinstance(outcome, tuple) and outcome else outcome  # (is_valid, reason)
    is_valid = not said if isinstance(said, (list, dict, str, Exception)) else said
    return [] if is_valid else [f"$: validate() returned {outcome!r}"]


def _schema_faults(root: _Schema, value: Any) -> list[str]:
    try:
        return list(dict.fromkeys(map(str, _Validation().faults(root, value, ()))))
    except RecursionError:
        raise ValueError(
            "the schema's anyOf, oneOf, not and if nest too deeply to check so deep a value; "
            "flatten them"
        ) from None


def _located(path: Iterable[Any]) -> str:
    """Write a path as `$.items[2].price`."""
    return "$" + "".join(f".{step}" if str(step).isidentifier() else f"[{step!r}]" for step in path)


class _Schema:
    """One schema, ready to apply."""

    def __init__(self) -> None:
        self.rules: list[SchemaRule] = []
        self.inner: dict[str, Any] = {}  # each keyword's schema, or its list or dict of them
        self.patterns: dict[str, re.Pattern[str]] = {}  # the keys of `patternProperties`
        self.taken_in: list[_Schema] = []  # through `allOf` and `$ref`
        self.contains: tuple[float, float] = (1, float("inf"))  # the least and the most items

    @cached_property
    def parts(self) -> list[_Schema]:
        """This schema and all that it takes in, each once. A loop spares the stack."""
        parts, seen = [self], {self}
        for part in parts:
            parts += [schema for schema in dict.fromkeys(part.taken_in) if schema not in seen]
            seen.update(part.taken_in)
        return parts

    @cached_property
    def has_branches(self) -> bool:
        return not self.inner.keys().isdisjoint(("anyOf", "oneOf", "not", "if"))

    def applied_in_place(self) -> Iterator[_Schema]:
        """The schemas that this one applies to the same value, not to a part of it."""
        yield from (self.inner[name] for name in keywords.CONDITIONS if name in self.inner)
        yield from (*self.taken_in, *self.inner.get("anyOf", ()), *self.inner.get("oneOf", ()))
        yield from self.inner.get("dependentSchemas", {}).values()


class _SchemaReader:
    """Turns a whole JSON Schema into its `root`, with every reference resolved."""

    def __init__(self, schema: object) -> None:
        self._declares_draft = isinstance(schema, dict) and "/draft/" in str(schema.get("$schema"))
        self._by_uri: dict[str, _Schema] = {}
        self._references: list[tuple[_Schema, str, Place]] = []
        self.root = self._read(schema, [("", "")], 0)
        if self._references:
            self._resolve_references()

    def _read(self, source: object, place: Place, depth: int) -> _Schema:
        if depth > MOST_NESTING:
            raise RecursionError  # `check_schema` names the limit
        schema = _Schema()
        if source is False:
            schema.rules.append(SchemaRule("no such key or item", lambda value: False))
        source = {} if isinstance(source, bool) else source
        if not isinstance(source, dict):
            raise _refusal(place, f"expected a schema (a dict or a bool), found {source!r}")
        if isinstance(source.get("$id"), str):
            from urllib.parse import urljoin  # it is slow to load, and few schemas need it

            place = [*place, (urljoin(place[-1][0], source["$id"]).rstrip("#"), "")]
        for keyword, argument in source.items():
            if not self._is_annotation(keyword, source):
                self._add(schema, keyword, argument, place, depth + 1)
        schema.taken_in += schema.inner.pop("allOf", ())
        schema.contains = source.get("minContains", 1), source.get("maxContains", float("inf"))
        base = place[-1][0]
        anchors = [(base, source[name]) for name in ("$anchor", "$dynamicAnchor") if name in source]
        self._by_uri.update({f"{uri}#{fragment}": schema for uri, fragment in place + anchors})
        return schema

    def _is_annotation(self, keyword: object, source: dict[Any, Any]) -> bool:
        if keyword in keywords.CONTENT:
            # The drafts define these as notes. But whoever also gives a type, or names no draft,
            # means them as rules, and would take a pass for proof.
            return self._declares_draft and "type" not in source
        return keyword in keywords.ANNOTATIONS or str(keyword).startswith("x-")

    def _add(self, schema: _Schema, keyword: str, argument: Any, place: Place, depth: int) -> None:
        def read(source: object, *steps: object) -> _Schema:
            return self._read(source, _down(place, keyword, *steps), depth)

        try:
            schema.rules += keywords.rules_of(keyword, argument)
            if keyword == "patternProperties":
                schema.patterns = {source: keywords.ecma_pattern(source) for source in argument}
        except (ValueError, TypeError) as error:
            raise _refusal(place, str(error)) from None
        if keyword in keywords.ONE_SCHEMA:
            schema.inner[keyword] = read(argument)
        elif keyword in keywords.SCHEMA_LISTS:
            schema.inner[keyword] = [read(each, index) for index, each in enumerate(argument)]
        elif keyword in keywords.SCHEMA_MAPS:
            schema.inner[keyword] = {name: read(each, name) for name, each in argument.items()}
        elif keyword == "$ref":
            self._references.append((schema, argument, place))

    def _resolve_references(self) -> None:
        from urllib.parse import unquote, urljoin

        for schema, reference, place in self._references:
            uri, _, fragment = reference.partition("#")
            target = self._by_uri.get(f"{urljoin(place[-1][0], uri)}#{unquote(fragment)}")
            if target is None:
                problem = f"$ref {reference!r} is not in this schema, and nothing is fetched"
                raise _refusal(place, f"{problem}; put what it names under $defs")
            schema.taken_in.append(target)
        try:
            graph = {schema: schema.applied_in_place() for schema in self._by_uri.values()}
            TopologicalSorter(graph).prepare()
        except CycleError:
            raise ValueError(
                "the schema has a $ref that leads back to itself; recur under properties or items"
            ) from None


def _down(place: Place, *steps: object) -> Place:
    path = "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)
    return [(uri, pointer + path) for uri, pointer in place]


def _refusal(place: Place, problem: str) -> ValueError:
    return ValueError(f"schema at #{place[0][1]}: {problem}")


class _Breach(NamedTuple):
    """A value that is not as expected. It is put into words only if it is reported."""

    path: Path
    value: Any
    expected: str
    found: Callable[[Any], object] = shown

    def __str__(self) -> str:
        return f"{_located(self.path)}: expected {self.expected}, found {self.found(self.value)}"


class _Validation:
    """The check of one value, by recursion.

    A value nests at most 100 levels, and each step takes at most two frames, so the stack has room
    for four steps at every level. In some versions of Python a comprehension would take a third.
    """

    def __init__(self) -> None:
        # Choices that recur would otherwise judge one array or object exponentially often.
        self._known: dict[tuple[_Schema, int], list[_Breach]] = {}

    def faults(self, schema: _Schema, value: Any, path: Path) -> list[_Breach]:
        is_container = isinstance(value, (dict, list))
        if is_container and (schema, id(value)) in self._known:
            return self._known[schema, id(value)]
        faults = []
        for part in schema.parts:
            for expected, holds, kinds, found in part.rules:
                if type(value) in kinds and not holds(value):
                    faults.append(_Breach(path, value, expected, found))
            if is_container and part.inner:
                faults += self._of_members(part, value, path)
            if part.has_branches:
                faults += self._of_choices(part.inner, value, path)
                faults += self._of_conditions(part.inner, value, path)
        del faults[_MOST_SHOWN + 1 :]
        if is_container:
            self._known[schema, id(value)] = faults
        return faults

    def _of_members(self, schema: _Schema, value: Any, path: Path) -> list[_Breach]:
        faults: list[_Breach] = []
        for inner, member, place in _demands(schema, value, path):
            faults += self.faults(inner, member, place)
            if len(faults) > _MOST_SHOWN:
                break
        if "contains" in schema.inner and isinstance(value, list):
            count, (least, most) = 0, schema.contains
            for index, item in enumerate(value):
                count += not self.faults(schema.inner["contains"], item, (*path, index))
            if not least <= count <= most:
                words, limit = ("at least", least) if count < least else ("at most", most)
                expected = f"{words} {counted(int(limit), 'item')} to fit 'contains'"
                faults.append(_Breach(path, value, expected, lambda value: count))
        return faults

    def _of_choices(self, inner: dict[str, Any], value: Any, path: Path) -> list[_Breach]:
        faults = []
        for keyword in ("anyOf", "oneOf"):
            outcomes = []
            for choice in inner.get(keyword, ()):
                outcomes.append(self.faults(choice, value, path))
                if keyword == "anyOf" and not outcomes[-1]:
                    break
            if outcomes.count([]) > 1:
                faults.append(_Breach(path, value, "only one choice of 'oneOf' to fit"))
            elif outcomes and all(outcomes):
                faults += _most_telling(outcomes, value, path)
        return faults

    def _of_conditions(self, inner: dict[str, Any], value: Any, path: Path) -> list[_Breach]:
        if "not" in inner and not self.faults(inner["not"], value, path):
            return [_Breach(path, value, "anything but what 'not' describes")]
        if "if" not in inner:
            return []
        branch = "else" if self.faults(inner["if"], value, path) else "then"
        return self.faults(inner[branch], value, path) if branch in inner else []


def _demands(schema: _Schema, value: Any, path: Path) -> Iterator[tuple[_Schema, Any, Path]]:
    """Each schema that the items or members of `value` must fit, with the part and its path."""
    inner = schema.inner
    if isinstance(value, list):
        prefix = inner.get("prefixItems", ())
        for index, item in enumerate(value if "items" in inner else value[: len(prefix)]):
            yield prefix[index] if index < len(prefix) else inner["items"], item, (*path, index)
        return
    named = inner.get("properties", {})
    for key, member in value.items():
        demands = [named[key]] if key in named else []
        for source in schema.patterns:
            if schema.patterns[source].search(key):
                demands.append(inner["patternProperties"][source])
        if not demands and "additionalProperties" in inner:
            demands = [inner["additionalProperties"]]
        for demand in demands:
            yield demand, member, (*path, key)
        if "propertyNames" in inner:
            yield inner["propertyNames"], key, (*path, key)
    for key in inner.get("dependentSchemas", ()):
        if key in value:
            yield inner["dependentSchemas"][key], value, path


def _most_telling(outcomes: list[list[_Breach]], value: Any, path: Path) -> list[_Breach]:
    """The faults to report when no choice fits, given those of each."""
    # The choice that was meant is likely one that does not reject the value outright.
    likely = [each for each in outcomes if each[0].path != path or each[0].found is not shown]
    if likely or max(map(len, outcomes)) > 1:
        return min(likely or outcomes, key=len)
    expectations = dict.fromkeys(faults[0].expected for faults in outcomes)
    return [_Breach(path, value, " or ".join(expectations))]
