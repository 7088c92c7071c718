"""The keywords of JSON Schema that test one value, with no help from another schema."""

from __future__ import annotations

import json
import operator
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from ...text.display import counted, listing
from ...text.strict_json import canonical
from .strings import STRING_FORMATS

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
