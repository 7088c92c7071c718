"""Work out what a name in the user's code stands for, without running any of that code."""

from __future__ import annotations

import ast
import linecache
import os
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache
from inspect import getattr_static
from itertools import islice
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any, Union

UNKNOWN: Any = object()
Definition = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda]

_BUILT_IN = ("<frozen", "frozen", "built-in")
_OUR_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_LIBRARY_FOLDERS = (os.path.dirname(os.__file__) + os.sep, _OUR_FOLDER + os.sep, *_BUILT_IN)
_PLAIN_DATA = (str, int, float, bool, type(None), dict, list, tuple)
_MOST_ITEMS = 50
_PROCESS_CONTAINERS = ((os, "environ"), (sys, "argv"), (sys, "path"), (sys, "modules"))


class Ref:
    """What an expression stands for, as far as can be seen."""

    def __init__(
        self,
        value: Any = UNKNOWN,
        *,
        shared: bool = False,
        path: str = "",
        key: Hashable = None,
        kind: type | None = None,
        items: Sequence[Ref] = (),
    ) -> None:
        self.value = value
        self.shared = shared  # it exists outside any one test
        self.path = path or _path_of(value)  # the dotted name by which a library offers it
        self.key = key if value is UNKNOWN else id(value)  # equal for the same shared object
        self.kind = kind  # the class of an instance that the test has yet to make
        self.attributes: dict[str, Ref] = {}  # what the test will store on that instance
        self.receiver: Ref | None = None  # of a method
        self.method = ""
        self.items = list(items)  # of a container that the test makes
        self.when_called: Callable[[Sequence[Ref], Mapping[str, Ref]], Ref] | None = None

    def item(self) -> Ref:
        """Any one item of this container."""
        return most_telling(self.items) if self.items else self.part("[]")

    def store(self, name: str | None, ref: Ref) -> None:
        """Keep `ref` as an attribute, or with no name as an item, of the test's own object."""
        if name is not None:
            self.attributes[name] = most_telling([ref, self.attributes.get(name, ref)])
        elif ref.shared:
            self.items.append(ref)

    def contents(self) -> list[Ref]:
        """The first objects in a container that exists already, such as a list of patchers."""
        if type(self.value) not in (dict, list, tuple, set) or self.path:
            return []
        values = self.value.values() if type(self.value) is dict else self.value
        first = list(islice(values, _MOST_ITEMS))
        return [shared(value) for value in first if type(value) not in _PLAIN_DATA]

    def part(self, name: str) -> Ref:
        """An item or an attribute whose value cannot be seen."""
        if not self.shared:
            return Ref()
        return Ref(shared=True, path=self.path and f"{self.path}.{name}", key=(self.key, name))

    def attribute(self, name: str, after: type | None = None) -> Ref:
        """`after` starts the search past that base class, as `super()` does."""
        if name in self.attributes and after is None:
            return self.attributes[name]
        if name == "__class__":
            return self.type()
        found = self._find(name, after)
        receiver = self
        if type(found) in (staticmethod, classmethod):
            owner = self if is_a(self.value, type) else self.type()
            found, receiver = found.__func__, owner if type(found) is classmethod else _UNBOUND
        elif is_a(self.value, (type, ModuleType)) or self._holds(name):
            receiver = _UNBOUND
        if found is UNKNOWN:
            ref = self.part(name)
        else:
            ref = shared(found, self.path and f"{self.path}.{name}")
        if ref.receiver is None and receiver is not _UNBOUND:
            ref.receiver, ref.method = receiver, name
        return ref

    def type(self) -> Ref:
        if self.kind is None and self.value is UNKNOWN:
            return Ref(shared=True)
        return shared(self.kind or type(self.value))

    def names(self) -> list[str]:
        """The library names of this thing, and of its classes."""
        value = self.value
        if is_a(value, (FunctionType, BuiltinFunctionType, ModuleType)):
            return [self.path, _path_of(value)]
        kind = value if is_a(value, type) else type(value)
        return [self.path, *map(_path_of, kind.__mro__)]

    def _holds(self, name: str) -> bool:
        """Whether the instance has `name` itself, so that a function there is no method."""
        return self.value is not UNKNOWN and not any(
            name in vars(base) for base in type(self.value).__mro__
        )

    def _find(self, name: str, after: Any) -> Any:
        holder = self.kind or self.value
        if holder is UNKNOWN:
            return UNKNOWN
        if after is not None:
            bases = (holder if is_a(holder, type) else type(holder)).__mro__
            later = bases[bases.index(after) + 1 :] if after in bases else ()
            return next((vars(base)[name] for base in later if name in vars(base)), UNKNOWN)
        found = getattr_static(holder, name, UNKNOWN)
        if type(found) is MemberDescriptorType:  # a slot, which is safe to read
            return UNKNOWN if is_a(holder, type) else getattr(holder, name, UNKNOWN)
        return found


def is_a(value: object, kinds: type | tuple[type, ...]) -> bool:
    """`isinstance`, without asking a lazy proxy for its class, which would wake it."""
    return issubclass(type(value), kinds)


def shared(value: Any, path: str = "") -> Ref:
    """An object that exists before the test does. A bound method keeps its object."""
    if is_a(value, (MethodType, BuiltinFunctionType)) and not is_a(value.__self__, _NO_RECEIVER):
        method = Ref(getattr(value, "__func__", value), shared=True, path=path or _path_of(value))
        method.receiver = Ref(value.__self__, shared=True)
        method.method = getattr(value, "__name__", "")
        return method
    return Ref(value, shared=True, path=path)


def most_telling(refs: Sequence[Ref]) -> Ref:
    """Of the things that an expression could be, the one most likely to affect another test."""

    def rank(ref: Ref) -> tuple[bool, ...]:
        can_change = ref.shared and type(ref.value) not in (str, int, float, bool, type(None))
        return can_change, any(item.shared for item in ref.items), ref.kind is not None

    return max(refs, key=rank)


def imported(name: str) -> Ref:
    return shared(sys.modules[name]) if name in sys.modules else Ref(shared=True, path=name)


def is_library(filename: str | None) -> bool:
    return (
        filename is None
        or filename.startswith(_LIBRARY_FOLDERS)
        or "site-packages" in filename
        or "dist-packages" in filename
    )


def closure_of(function: FunctionType) -> dict[str, Any]:
    values = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        try:
            values[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            values[name] = UNKNOWN
    return values


def definitions(code: CodeType) -> list[Definition]:
    """The source of a function. Lambdas that share a line cannot be told apart."""
    return _definitions_in(code.co_filename).get((code.co_firstlineno, code.co_name), [])


@cache
def _definitions_in(filename: str) -> dict[tuple[int, str], list[Definition]]:
    found: dict[tuple[int, str], list[Definition]] = {}
    try:
        tree = ast.parse("".join(linecache.getlines(filename)))
    except (SyntaxError, ValueError):
        return found
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            found.setdefault((node.lineno, "<lambda>"), []).append(node)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            first = node.decorator_list[0] if node.decorator_list else node
            found.setdefault((first.lineno, node.name), []).append(node)
    return found


def _path_of(value: Any) -> str:
    """The dotted name of a library's module, class or function, or of an instance's class."""
    if value is UNKNOWN:
        return ""
    for module, name in _PROCESS_CONTAINERS:
        if value is getattr(module, name):
            return f"{module.__name__}.{name}"
    if is_a(value, ModuleType):
        return value.__name__ if is_library(_file_of(value)) else ""
    if is_a(value, MethodType) and type(value.__self__).__module__ == "random":
        return f"random.{value.__name__}"
    named = value if is_a(value, (type, FunctionType, BuiltinFunctionType)) else type(value)
    home = named.__module__
    if home in (None, "builtins") or home not in sys.modules:
        return ""
    return f"{home}.{named.__qualname__}" if is_library(_file_of(sys.modules[home])) else ""


def _file_of(module: Any) -> str | None:
    members = object.__getattribute__(module, "__dict__")  # a lazy module stays asleep
    file: str | None = members.get("__file__") or next(iter(members.get("__path__", ())), None)
    return file


_UNBOUND = Ref()
_NO_RECEIVER = (ModuleType, type(None))
