"""Apply a prepared JSON Schema to a value, by recursion.

A value nests at most 100 levels. `$ref` and `allOf` are followed in a loop, and each other step
takes at most two frames, so the stack has room for four such steps at every level.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from ...text.display import counted
from .rules import RULES, TYPE_NAMES, Miss, Rule, shown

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
