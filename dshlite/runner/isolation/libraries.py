"""Tell the user's code, whose source is read, from libraries, which are known by name alone.

The app is the user's even when it is installed, as tox and `pip install .` leave it. That is any
package whose source lies in the project, and any that the tests or their helpers import, well-known
libraries aside. What only the app imports is a dependency.
"""

from __future__ import annotations

import ast
import linecache
import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from glob import glob
from importlib.util import find_spec, resolve_name
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, Union

Definition = Union[ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda]

# Tests import these directly, and they are nobody's app. One that is missing here is read, which
# can only make a test run alone.
_WELL_KNOWN = """
    agents aiohttp anthropic anyio asgiref attr attrs autogen azure boto3 botocore bs4 celery
    chromadb click cohere crewai ddt django dotenv dshlite dspy factory faker fastapi flask
    freezegun google groq haystack httpcore httpcore2 httpretty httpx httpx2 huggingface_hub
    hypothesis instructor jinja2 jsonschema langsmith litellm loguru mcp mistralai mock moto numpy
    ollama openai openpyxl opentelemetry pandas parameterized PIL playwright pyfakefs _pytest redis
    requests requests_mock responses respx rest_framework rich scipy sentence_transformers sklearn
    sqlalchemy starlette structlog tenacity testtools tiktoken time_machine torch transformers
    typing_extensions urllib3 vcr vertexai werkzeug yaml
"""
_FAMILIES = ("langchain", "langgraph", "llama_", "pydantic", "pytest")  # such as langchain_core
_TEST_CODE = r"(?<![a-z])(?:conftest|fixtures?|harness|helpers?|test(?:ing|s)?)(?![a-z])"
_USUAL_HELPERS = ("base", "common", "context", "shared", "support", "util", "utils")
_OUR_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep
_NEVER_THE_USERS = (_OUR_FOLDER, os.path.dirname(os.__file__) + os.sep, "<frozen", "frozen")
_PROCESS_CONTAINERS = ((os, "environ"), (sys, "argv"), (sys, "path"), (sys, "modules"))

_app_places: list[str] = []  # installed folders and files that are the user's all the same


def is_a(real: object, kinds: type | tuple[type, ...]) -> bool:
    """`isinstance`, without asking a lazy proxy for its class, which would wake it."""
    return issubclass(type(real), kinds)


@cache
def is_library(file: str) -> bool:
    if file.startswith(tuple(_app_places)):
        return False
    return file in ("", "built-in") or file.startswith(_NEVER_THE_USERS) or _is_installed(file)


def library_name(real: Any) -> str:
    """The dotted name of a library's module, class or function, or of an instance's class.

    It is empty for what is the user's own, and for Python's plain types.
    """
    kind = type(real)
    if issubclass(kind, ModuleType):
        return real.__name__ if is_library(_file_of(real)) else ""
    if kind is MethodType and type(real.__self__).__module__ == "random":
        return f"random.{real.__name__}"  # the module's functions are methods of a hidden object
    for module, name in _PROCESS_CONTAINERS:
        if real is getattr(module, name):
            return f"{module.__name__}.{name}"
    named = real if issubclass(kind, (type, FunctionType, BuiltinFunctionType)) else kind
    home = named.__module__
    if home == "builtins" or home not in sys.modules or not is_library(_file_of(sys.modules[home])):
        return ""
    public_home = "dshlite" if home.startswith("dshlite.") else home
    return f"{public_home}.{named.__qualname__}"


def places_of(module: str) -> list[str]:
    """The folders of a module's top-level package, or its file. It need not be loaded yet."""
    try:
        spec = find_spec(package_of(module))
    except (ImportError, ValueError):  # a stub that a test has put into sys.modules
        spec = None
    if spec is None:
        return []
    folders = [os.path.join(folder, "") for folder in spec.submodule_search_locations or ()]
    return folders or [spec.origin or ""]


def package_of(module: object) -> str:
    return str(module).partition(".")[0]


def _is_installed(file: str) -> bool:
    return "site-packages" in file or "dist-packages" in file


def _file_of(module: object) -> str:
    """A module's file, or the folder of a package that has none."""
    members = object.__getattribute__(module, "__dict__") if module else {}  # a lazy one sleeps on
    return str(members.get("__file__") or next(iter(members.get("__path__", ())), ""))


# The installed app


class AppFinder:
    def __init__(self) -> None:
        self.places_found = 0
        self._searched: set[str] = set()  # modules
        self._counted: set[str] = set()  # packages
        for marker in (*glob("*/__init__.py"), *glob("src/*/__init__.py")):
            self._count(os.path.basename(os.path.dirname(marker)))

    def look_from(self, test_class: type) -> None:
        """Count as the app what the class's module, its bases' and their helpers import."""
        self._count(package_of(test_class.__module__))  # the tests may be installed too
        for base in test_class.__mro__:
            if not is_library(_file_of(sys.modules.get(base.__module__))):
                self._look_in(base.__module__)

    def count_package_of(self, function: object) -> None:
        module = str(getattr(function, "__module__", None) or type(function).__module__)
        if not _is_well_known(module):
            self._count(package_of(module))
            if not _is_installed(_file_of(sys.modules.get(module))):  # a wrapper around the app
                self._look_in(module)

    def _look_in(self, module: str) -> None:
        if module in self._searched or module not in sys.modules:
            return
        self._searched.add(module)
        for name in _modules_used_by(sys.modules[module]):
            if _is_test_helper(name):
                self._look_in(name)
            elif not _is_well_known(name):
                self._count(package_of(name))

    def _count(self, package: str) -> None:
        if package.isidentifier() and package not in self._counted:
            self._counted.add(package)
            for place in filter(_is_installed, places_of(package)):
                _app_places.append(place)
                is_library.cache_clear()
                self.places_found += 1


def _is_well_known(module: str) -> bool:
    return package_of(module) in _WELL_KNOWN.split() or module.startswith(_FAMILIES)


def _is_test_helper(module: str) -> bool:
    file = _file_of(sys.modules.get(module))
    if is_library(file) or _is_installed(file):
        return False
    folder_and_file = file.removeprefix(os.getcwd()).split(os.sep)[-2:]
    names = " ".join([module, *folder_and_file]).lower()
    return module in _USUAL_HELPERS or bool(re.search(_TEST_CODE, names))


def _modules_used_by(module: ModuleType) -> Iterator[str]:
    """What it imports, and the homes of its members, through whatever passed them on."""
    for node in _nodes_in(_file_of(module)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (module.__package__ or not node.level):
            source = imported_from(node, module.__package__)
            yield source
            yield from (f"{source}.{alias.name}" for alias in node.names)  # these may be modules
    for member in list(vars(module).values()):
        if is_a(member, ModuleType):
            yield object.__getattribute__(member, "__name__")  # a lazy module stays asleep
        elif is_a(member, (type, FunctionType)):
            yield str(member.__module__)


# Source code


def definitions(code: CodeType) -> list[Definition]:
    """The source of a function. Lambdas that share a line cannot be told apart, so all count."""
    return _definitions_in(code.co_filename).get((code.co_firstlineno, code.co_name), [])


def imported_from(statement: ast.ImportFrom, package: str | None) -> str:
    """The full name of the module after `from`, for a statement in a module of `package`."""
    return resolve_name("." * statement.level + (statement.module or ""), package)


@cache
def _definitions_in(file: str) -> dict[tuple[int, str], list[Definition]]:
    """By first line and name. To Python, a function starts at its first decorator."""
    found: dict[tuple[int, str], list[Definition]] = {}
    for node in _nodes_in(file):
        if isinstance(node, ast.Lambda):
            found.setdefault((node.lineno, "<lambda>"), []).append(node)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            first = node.decorator_list[0] if node.decorator_list else node
            found[first.lineno, node.name] = [node]
    return found


@cache
def _nodes_in(file: str) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse("".join(linecache.getlines(file)))))
    except (SyntaxError, ValueError):  # the file has changed since it was imported
        return []
