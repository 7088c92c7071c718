"""Tell the user's code, which is read, from libraries, which are known by name alone."""

from __future__ import annotations

import os
import sys
from functools import cache
from importlib.util import find_spec
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

_DSHLITE_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep
_STANDARD_FOLDER = os.path.dirname(os.__file__) + os.sep
_BUILT_IN = ("<frozen", "frozen", "built-in")
_PROCESS_CONTAINERS = ((os, "environ"), (sys, "argv"), (sys, "path"), (sys, "modules"))

_app_places: list[str] = []  # installed folders and files that are the user's all the same


def is_installed(filename: str) -> bool:
    return "site-packages" in filename or "dist-packages" in filename


@cache
def is_library(filename: str | None) -> bool:
    if filename is None:
        return True
    if filename.startswith(tuple(_app_places)):
        return False
    is_standard = filename.startswith((_STANDARD_FOLDER, *_BUILT_IN))
    return is_standard or is_installed(filename) or filename.startswith(_DSHLITE_FOLDER)


def places_of(package: str) -> list[str]:
    """A top-level package's folders, or a module's file. It need not be loaded yet."""
    try:
        spec = find_spec(package)
    except (ImportError, ValueError):  # a stub that a test has put into sys.modules
        return []
    if spec is None:
        return []
    folders = [os.path.join(folder, "") for folder in spec.submodule_search_locations or ()]
    return folders or [spec.origin or "built-in"]


def count_as_app(place: str) -> None:
    """Read what lies in one of an installed package's places from now on."""
    _app_places.append(place)
    is_library.cache_clear()


def library_name(value: Any) -> str:
    """The dotted name of a library's module, class or function, or of an instance's class.

    It is empty for what is the user's own, and for Python's plain types.
    """
    kind = type(value)
    if issubclass(kind, ModuleType):
        return value.__name__ if is_library(file_of(value)) else ""
    if issubclass(kind, (type, FunctionType, BuiltinFunctionType)):
        return _qualified(value)
    if kind is MethodType and type(value.__self__).__module__ == "random":
        return f"random.{value.__name__}"  # the module's functions are methods of a hidden object
    for module, name in _PROCESS_CONTAINERS:
        if value is getattr(module, name):
            return f"{module.__name__}.{name}"
    return _qualified(kind)


def _qualified(class_or_function: Any) -> str:
    home = class_or_function.__module__
    if home == "builtins" or home not in sys.modules or not is_library(file_of(sys.modules[home])):
        return ""
    return f"{home}.{class_or_function.__qualname__}"


def file_of(module: Any) -> str | None:
    """A module's file, or the folder of a package that has none."""
    members = object.__getattribute__(module, "__dict__")  # a lazy module stays asleep
    file: str | None = members.get("__file__") or next(iter(members.get("__path__", ())), None)
    return file
