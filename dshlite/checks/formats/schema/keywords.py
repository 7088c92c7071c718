"""Apply a prepared JSON Schema to a value.

A rule tests one value. An applicator needs the verdicts of other schemas: it yields each request
to `faults_of`, which keeps the stack, so no depth of schema or value can exhaust Python's own.
"""

from __future__ import annotations

import json
import operator
from functools import partial
from typing import TYPE_CHECKING

from ....text.display import counted, listing
from ....text.strict_json import canonical
from .strings import STRING_FORMATS

if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterable, Iterator
    from typing import Any

    Path = tuple[Any, ...]  # () for the root, else (the parent's path, a key or an index)
    Fault = tuple[Path, str, Any]  # where, what was expected, and the value or a `_Found`
    Request = tuple["Node", Any, Path]
    Steps = Generator[Request, list[Fault], list[Fault]]

TYPE_NAMES = ("object", "array", "string", "integer", "number", "boolean", "null")
_ANY: tuple[type, ...] = (dict, list, str, int, float, bool, type(None))
_NUMBERS = (int, float)
_TYPE_OF = dict(zip(_ANY, TYPE_NAMES))
_MOST_FAULTS = 6


class _Found(str):
    """A description of what was found, where the value itself would say less."""


class Node:
    """One schema, with the rules and applicators that concern each type of value."""

    def __init__(self, keywords: dict[str, Any]) -> None:
        self.keywords = keywords
        self.rules: dict[type, list[tuple[Callable[..., Any], Any]]] = {kind: [] for kind in _ANY}
        for keyword, (kinds, rule) in _RULES.items():
            for kind in kinds if keyword in keywords else ():
                self.rules[kind].append((rule, keywords[keyword]))
        self.applicators: dict[type, list[Callable[..., Steps]]] = {kind: [] for kind in _ANY}
        for names, kinds, applicator in _APPLICATORS:
            for kind in () if keywords.keys().isdisjoint(names) else kinds:
                self.applicators[kind].append(applicator)

    def applied_in_place(self) -> list[Node]:
        """The schemas that this one applies to the same value, not to a part of it."""
        own = self.keywords
        nodes = [own[name] for name in ("$ref", "not", "if", "then", "else") if name in own]
        nodes += [node for name in ("allOf", "anyOf", "oneOf") for node in own.get(name, ())]
        return [*nodes, *own.get("dependentSchemas", {}).values()]


def faults_of(root: Node, value: Any) -> list[str]:
    """Describe the first few ways in which `value` breaks the schema."""
    # Branches that recur would otherwise judge one value an exponential number of times.
    known: dict[tuple[Node, int], list[Fault]] = {}
    stack: list[tuple[Steps, tuple[Node, int] | None]] = [(_all_of([(root, value, ())]), None)]
    reply: Any = None
    while stack:
        try:
            node, value, path = stack[-1][0].send(reply)
        except StopIteration as done:
            reply, key = done.value[:_MOST_FAULTS], stack.pop()[1]
            if key:
                known[key] = reply
            continue
        reply = []
        for rule, argument in node.rules[type(value)]:
            for expected, found in rule(argument, value) or ():
                reply.append((path, expected, found))
        if node.applicators[type(value)]:
            key = (node, id(value)) if isinstance(value, (dict, list)) else None
            if key and key in known:
                reply = known[key]
            else:
                stack.append((_apply(node, value, path, reply), key))
                reply = None
    return list(dict.fromkeys(map(_describe, reply)))


def locate(steps: Iterable[Any]) -> str:
    """Write a path as `$.items[2].price`."""
    return "$" + "".join(f".{s}" if str(s).isidentifier() else f"[{s!r}]" for s in steps)


def _steps(path: Path) -> list[Any]:
    return [*_steps(path[0]), path[1]] if path else []


def _describe(fault: Fault) -> str:
    path, expected, found = fault
    shown = found if isinstance(found, _Found) else _shown(found)
    return f"{locate(_steps(path))}: expected {expected}, found {shown}"


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 60 else text[:60] + "…"


# Rules: each returns its (expected, found) pairs, or nothing.


def _type(names: tuple[str, ...], value: Any) -> Any:
    name = _TYPE_OF[type(value)]
    if name in names or (name == "integer" and "number" in names):
        return None
    if name == "number" and "integer" in names and value.is_integer():
        return None
    return [(" or ".join(names), value)]


def _enum(options: Options, value: Any) -> Any:
    return canonical(value) not in options.spellings and [(options.description, value)]


class Options:
    """The values that `enum` or `const` allows."""

    def __init__(self, values: list[Any]) -> None:
        self.spellings = set(map(canonical, values))
        self.description = "one of " * (len(values) != 1) + listing(list(map(_shown, values)))


def _bound(holds: Callable[[Any, Any], bool], words: str, limit: Any, value: Any) -> Any:
    return not holds(value, limit) and [(f"{words} {limit}", value)]


def _size(holds: Callable[[Any, Any], bool], words: str, unit: str, limit: Any, value: Any) -> Any:
    if holds(len(value), limit):
        return None
    return [(f"{words} {counted(int(limit), unit)}", _Found(len(value)))]


def _multiple_of(step: Any, value: Any) -> Any:
    if type(step) is not int or type(value) is not int:
        from decimal import Decimal  # as written: in binary, 19.99 is no multiple of 0.01

        (a, b), (c, d) = (Decimal(str(number)).as_integer_ratio() for number in (value, step))
        return a * d % (b * c) and [(f"a multiple of {step}", value)]
    return value % step and [(f"a multiple of {step}", value)]


def _pattern(pattern: Any, value: str) -> Any:
    source, compiled = pattern
    return not compiled.search(value) and [(f"a match of {source!r}", value)]


def _format(name: str, value: str) -> Any:
    return not STRING_FORMATS[name](value) and [(f"the format {name!r}", value)]


def _unique_items(wanted: bool, value: list[Any]) -> Any:
    seen: dict[str, int] = {}
    for index, item in enumerate(value if wanted and len(value) > 1 else ()):
        first = seen.setdefault(canonical(item), index)
        if first != index:
            return [("unique items", _Found(f"that [{index}] repeats [{first}]"))]
    return None


def _required(names: tuple[str, ...], value: dict[str, Any]) -> Any:
    missing = [repr(name) for name in names if name not in value]
    if not missing:
        return None
    found = "only " + listing([repr(key[:40]) for key in value]) if value else "no keys"
    return [(f"the key{'s' * (len(missing) > 1)} {listing(missing)}", _Found(found))]


def _dependent_required(needs: dict[str, tuple[str, ...]], value: dict[str, Any]) -> Any:
    return _required(tuple(name for key in needs if key in value for name in needs[key]), value)


_RULES: dict[str, tuple[tuple[type, ...], Callable[..., Any]]] = {
    "false": (_ANY, lambda _, value: [("no such key or item", value)]),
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


# Applicators: each yields requests, is sent their faults, and returns its own.


def _apply(node: Node, value: Any, path: Path, faults: list[Fault]) -> Steps:
    for applicator in node.applicators[type(value)]:
        faults += yield from applicator(node.keywords, value, path)
    return faults


def _all_of(requests: Iterable[Request]) -> Steps:
    faults: list[Fault] = []
    for request in requests:
        faults += yield request
        if len(faults) >= _MOST_FAULTS:
            break
    return faults


def _same_value(own: dict[str, Any], value: Any, path: Path) -> Steps:
    nodes = [*own.get("allOf", ()), *([own["$ref"]] if "$ref" in own else ())]
    if type(value) is dict:
        nodes += [node for key, node in own.get("dependentSchemas", {}).items() if key in value]
    return _all_of([(node, value, path) for node in nodes])


def _members(own: dict[str, Any], value: dict[str, Any], path: Path) -> Iterator[Request]:
    named, patterns = own.get("properties", {}), own.get("patternProperties", ())
    for key, member in value.items():
        nodes = [named[key]] if key in named else []
        if patterns:
            nodes += [node for pattern, node in patterns if pattern.search(key)]
        if not nodes and "additionalProperties" in own:
            nodes = [own["additionalProperties"]]
        for node in nodes:
            yield node, member, (path, key)
        if "propertyNames" in own:
            yield own["propertyNames"], key, (path, key)


def _items(own: dict[str, Any], value: list[Any], path: Path) -> Iterator[Request]:
    prefix, rest = own.get("prefixItems", ()), own.get("items")
    for index, item in enumerate(value if rest else value[: len(prefix)]):
        yield (prefix[index] if index < len(prefix) else own["items"]), item, (path, index)


def _contains(own: dict[str, Any], value: list[Any], path: Path) -> Steps:
    count = 0
    for index, item in enumerate(value):
        count += not (yield own["contains"], item, (path, index))
    least, most = own.get("minContains", 1), own.get("maxContains", count)
    if count >= least and count <= most:
        return []
    words, limit = ("at least", least) if count < least else ("at most", most)
    return [(path, f"{words} {counted(int(limit), 'item')} to fit 'contains'", _Found(count))]


def _choice(keyword: str, own: dict[str, Any], value: Any, path: Path) -> Steps:
    misses = []
    for node in own[keyword]:
        faults = yield node, value, path
        if faults:
            misses.append(faults)
        elif keyword == "anyOf":
            return []
    fits = len(own[keyword]) - len(misses)
    if fits:
        several = _Found(f"that {fits} do")
        return [] if fits == 1 else [(path, "exactly one choice of 'oneOf' to fit", several)]
    if all(
        len(faults) == 1 and faults[0][0] is path and faults[0][2] is value for faults in misses
    ):
        return [(path, " or ".join(dict.fromkeys(faults[0][1] for faults in misses)), value)]
    # The choice that was meant is likely the one of the right type with the fewest faults.
    return min(
        misses, key=lambda faults: (faults[0][0] is path and faults[0][2] is value, len(faults))
    )


def _not(own: dict[str, Any], value: Any, path: Path) -> Steps:
    faults = yield own["not"], value, path
    return [] if faults else [(path, "anything but what 'not' describes", value)]


def _condition(own: dict[str, Any], value: Any, path: Path) -> Steps:
    branch = own.get("else" if (yield own["if"], value, path) else "then")
    return (yield branch, value, path) if branch else []


_APPLICATORS: list[tuple[list[str], tuple[type, ...], Callable[..., Steps]]] = [
    (["$ref", "allOf", "dependentSchemas"], _ANY, _same_value),
    (
        ["properties", "patternProperties", "additionalProperties", "propertyNames"],
        (dict,),
        lambda *arguments: _all_of(_members(*arguments)),
    ),
    (["prefixItems", "items"], (list,), lambda *arguments: _all_of(_items(*arguments))),
    (["contains"], (list,), _contains),
    (["anyOf"], _ANY, partial(_choice, "anyOf")),
    (["oneOf"], _ANY, partial(_choice, "oneOf")),
    (["not"], _ANY, _not),
    (["if"], _ANY, _condition),
]
