"""Check a JSON value against a JSON Schema, a pydantic model, or any object with `.validate()`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

from ..text.display import counted, visible
from ..text.strict_json import MOST_NESTING
from .result import Result, explain
from .schema_keywords import (
    ANNOTATIONS,
    CONTENT,
    ONE_SCHEMA,
    RULES,
    SCHEMA_LISTS,
    SCHEMA_MAPS,
    SHAPE_OF,
    TYPE_NAMES,
    Miss,
    Rule,
    converted,
    remedy,
    shown,
)

# Version 2's models and adapters, then version 1's. As JSON, a strict model takes a date's text.
_PYDANTIC_METHODS = ("model_validate_json", "validate_json", "parse_raw")
_REJECTIONS = ("ValidationError", "Invalid", "ValueError", "AssertionError")
_MOST_SHOWN = 5
_LONGEST_FAULT = 300


def check_schema(schema: object) -> None:
    """Raise `ValueError` if any part of a JSON Schema is malformed or cannot be enforced."""
    prepared(schema)


def fault_finder(schema: Any) -> Callable[[Any], list[str]]:
    """Return a function that describes how a parsed value breaks `schema`."""
    if isinstance(schema, (dict, bool)):
        return partial(faults_of, prepared(schema))
    for name in _PYDANTIC_METHODS:
        if hasattr(schema, name):
            return partial(_model_faults, getattr(schema, name))
    if callable(getattr(schema, "validate", None)):
        return partial(_validator_faults, schema.validate)
    remedy = "; parse it with json.loads" if isinstance(schema, str) else ""
    raise TypeError(
        "schema is a JSON Schema dict, a pydantic model or an object with .validate(), "
        f"not a {type(schema).__name__}{remedy}"
    )


def verdict(value: Any, faults: list[str]) -> Result:
    if not faults:
        return Result(True, value=value)
    lines = [visible(fault[:_LONGEST_FAULT]) for fault in faults[:_MOST_SHOWN]]
    count = ("more than " if len(faults) > len(lines) else "") + counted(len(lines), "fault")
    headline = "\n  ".join([f"expected JSON that fits the schema, found {count}", *lines])
    return Result(False, explain(headline, fix="give the model the schema, or correct the schema"))


def _model_faults(validate_json: Callable[[str], object], value: Any) -> list[str]:
    try:
        validate_json(json.dumps(value))
    except ValueError as error:
        if not hasattr(error, "errors"):
            raise
        return [f"{locate(fault['loc'])}: {fault['msg']}" for fault in error.errors()]
    return []


def _validator_faults(validate: Callable[[Any], object], value: Any) -> list[str]:
    """Validators reject by raising, by returning something false, or by returning their errors."""
    try:
        outcome = validate(value)
    except Exception as error:
        if not any(kind.__name__.endswith(_REJECTIONS) for kind in type(error).__mro__):
            raise  # the validator crashed, which says nothing of the answer
        message = getattr(error, "message", None) or str(error) or type(error).__name__
        return [f"{locate(getattr(error, 'absolute_path', ()))}: {message}"]
    if hasattr(outcome, "__await__"):
        if hasattr(outcome, "close"):
            outcome.close()  # or Python warns that it was never awaited
        raise TypeError("the schema's validate() is asynchronous; pass a synchronous validator")
    return [] if _is_acceptance(outcome, value) else [f"$: validate() returned {outcome!r}"]


def _is_acceptance(outcome: object, value: Any) -> bool:
    is_the_value_itself = outcome == value and outcome is not False
    if outcome is None or is_the_value_itself:
        return True
    if isinstance(outcome, tuple) and outcome:  # (is_valid, reason)
        outcome = outcome[0]
    is_errors = isinstance(outcome, (list, dict, str, Exception))
    return not outcome if is_errors else bool(outcome)


Keywords = dict[str, Any]
Path = tuple[Any, ...]  # the keys and indexes that lead from the root to a value

_MOST_FAULTS = 6
_SAME_VALUE = ("not", "if", "then", "else")


class Fault(NamedTuple):
    path: Path
    value: Any
    miss: Miss

    def __str__(self) -> str:
        found = self.miss.found or shown(self.value)
        return f"{locate(self.path)}: expected {self.miss.expected}, found {found}"


class Node:
    """One schema. In its `keywords`, each inner schema is a `Node` too."""

    def __init__(self, keywords: Keywords) -> None:
        self.keywords = keywords
        self.applicators = [
            apply for apply, names in _APPLICATORS.items() if not keywords.keys().isdisjoint(names)
        ]
        # For each type of value, the rules that concern it, with their arguments.
        self.rules: dict[type, list[tuple[Rule, Any]]] = {kind: [] for kind in TYPE_NAMES}
        for keyword, (kinds, rule) in RULES.items():
            if keyword in keywords:
                for kind in kinds:
                    self.rules[kind].append((rule, keywords[keyword]))

    @cached_property
    def parts(self) -> list[Node]:
        """This schema, and all that it takes in through `$ref` and `allOf`, each once."""
        parts, seen = [self], {self}
        for part in parts:
            for node in part._taken_in():
                if node not in seen:
                    seen.add(node)
                    parts.append(node)
        return parts

    def applied_in_place(self) -> list[Node]:
        """The schemas that this one applies to the same value, not to a part of it."""
        own = self.keywords
        return [
            *self._taken_in(),
            *(own[name] for name in _SAME_VALUE if name in own),
            *own.get("anyOf", ()),
            *own.get("oneOf", ()),
            *own.get("dependentSchemas", {}).values(),
        ]

    def _taken_in(self) -> list[Node]:
        referred = [self.keywords["$ref"]] if "$ref" in self.keywords else []
        return [*self.keywords.get("allOf", ()), *referred]


def faults_of(root: Node, value: Any) -> list[str]:
    """Describe the first few ways in which `value` breaks the schema."""
    try:
        faults = _Validation().faults(root, value, ())
    except RecursionError:
        raise ValueError(
            "the schema's anyOf, oneOf, not and if nest too deeply to check so deep a value; "
            "flatten them"
        ) from None
    return list(dict.fromkeys(map(str, faults)))


def locate(path: Iterable[Any]) -> str:
    """Write a path as `$.items[2].price`."""
    steps = (f".{step}" if str(step).isidentifier() else f"[{step!r}]" for step in path)
    return "$" + "".join(steps)


class _Validation:
    """The check of one value."""

    def __init__(self) -> None:
        # Choices that recur would otherwise judge one array or object exponentially often.
        self._known: dict[tuple[Node, int], list[Fault]] = {}

    def faults(self, node: Node, value: Any, path: Path) -> list[Fault]:
        is_container = isinstance(value, (dict, list))
        if is_container and (node, id(value)) in self._known:
            return self._known[node, id(value)]
        faults = []
        for part in node.parts:
            for rule, argument in part.rules[type(value)]:
                if miss := rule(argument, value):
                    faults.append(Fault(path, value, miss))
            for apply in part.applicators:
                faults += apply(self, part.keywords, value, path)
        del faults[_MOST_FAULTS:]
        if is_container:
            self._known[node, id(value)] = faults
        return faults


# Applicators ask for the verdicts of inner schemas. They use loops, since in some versions of
# Python a comprehension takes a frame of its own.


def _members_and_items(run: _Validation, own: Keywords, value: Any, path: Path) -> list[Fault]:
    faults: list[Fault] = []
    for node, part, place in _demands(own, value, path):
        faults += run.faults(node, part, place)
        if len(faults) >= _MOST_FAULTS:
            break
    return faults


def _contains(run: _Validation, own: Keywords, value: Any, path: Path) -> list[Fault]:
    if not isinstance(value, list):
        return []
    count = 0
    for index, item in enumerate(value):
        if not run.faults(own["contains"], item, (*path, index)):
            count += 1
    least, most = own.get("minContains", 1), own.get("maxContains", count)
    if least <= count <= most:
        return []
    words, limit = ("at least", least) if count < least else ("at most", most)
    expected = f"{words} {counted(int(limit), 'item')} to fit 'contains'"
    return [Fault(path, value, Miss(expected, found=str(count)))]


def _any_of(run: _Validation, own: Keywords, value: Any, path: Path) -> list[Fault]:
    outcomes = []
    for choice in own["anyOf"]:
        faults = run.faults(choice, value, path)
        if not faults:
            return []
        outcomes.append(faults)
    return _most_telling(outcomes, value, path)


def _one_of(run: _Validation, own: Keywords, value: Any, path: Path) -> list[Fault]:
    outcomes = []
    for choice in own["oneOf"]:
        outcomes.append(run.faults(choice, value, path))
    fitting = outcomes.count([])
    if fitting > 1:
        miss = Miss("exactly one choice of 'oneOf' to fit", found=f"that {fitting} do")
        return [Fault(path, value, miss)]
    return [] if fitting else _most_telling(outcomes, value, path)


def _not(run: _Validation, own: Keywords, value: Any, path: Path) -> list[Fault]:
    if run.faults(own["not"], value, path):
        return []
    return [Fault(path, value, Miss("anything but what 'not' describes"))]


def _condition(run: _Validation, own: Keywords, value: Any, path: Path) -> list[Fault]:
    branch = "else" if run.faults(own["if"], value, path) else "then"
    return run.faults(own[branch], value, path) if branch in own else []


_OF_MEMBERS = ("properties", "patternProperties", "additionalProperties", "propertyNames")
# Each applicator, and the keywords that call for it.
_APPLICATORS = {
    _members_and_items: (*_OF_MEMBERS, "dependentSchemas", "prefixItems", "items"),
    _contains: ("contains",),
    _any_of: ("anyOf",),
    _one_of: ("oneOf",),
    _not: ("not",),
    _condition: ("if",),
}


def _demands(own: Keywords, value: Any, path: Path) -> Iterator[tuple[Node, Any, Path]]:
    """Each schema that the members or items of `value` must fit, with the part and its path."""
    if isinstance(value, dict):
        for key, member in value.items():
            for node in _schemas_of_member(own, key):
                yield node, member, (*path, key)
            if "propertyNames" in own:
                yield own["propertyNames"], key, (*path, key)
        for key, node in own.get("dependentSchemas", {}).items():
            if key in value:
                yield node, value, path
    elif isinstance(value, list):
        prefix = own.get("prefixItems", ())
        for index, item in enumerate(value if "items" in own else value[: len(prefix)]):
            yield prefix[index] if index < len(prefix) else own["items"], item, (*path, index)


def _schemas_of_member(own: Keywords, key: str) -> list[Node]:
    named = own.get("properties", ())
    nodes = [named[key]] if key in named else []
    for pattern, node in own.get("patternProperties", ()):
        if pattern.search(key):
            nodes.append(node)
    if not nodes and "additionalProperties" in own:
        return [own["additionalProperties"]]
    return nodes


def _most_telling(outcomes: list[list[Fault]], value: Any, path: Path) -> list[Fault]:
    """The faults to report when no choice fits, given those of each."""

    def is_rejected_outright(faults: list[Fault]) -> bool:
        return faults[0].path == path and faults[0].miss.found is None

    if all(len(faults) == 1 and is_rejected_outright(faults) for faults in outcomes):
        expectations = dict.fromkeys(faults[0].miss.expected for faults in outcomes)
        return [Fault(path, value, Miss(" or ".join(expectations)))]
    # The choice that was meant is likely one of the right type, with the fewest faults.
    likely = [faults for faults in outcomes if not is_rejected_outright(faults)]
    return min(likely or outcomes, key=len)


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
