"""Find the app under test when it is installed, as tox and `pip install .` leave it.

The app is any installed package whose source lies in the project, and any that the tests or their
helpers import, well-known libraries aside. What only the app imports is a dependency, and is not
read.
"""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Iterator
from types import FunctionType, ModuleType

from . import hazards
from .libraries import count_as_app, file_of, is_installed, is_library, places_of
from .references import is_a
from .sources import imported_from, imports_in

# Tests import these directly, and they are nobody's app. One that is missing here is read, which
# can only make a test run alone.
_WELL_KNOWN = """
    agents aiohttp anthropic anyio attr attrs autogen azure boto3 botocore bs4 celery chromadb click
    cohere crewai ddt dotenv dshlite dspy factory faker fastapi flask google groq haystack httpcore
    httpcore2 httpx httpx2 huggingface_hub hypothesis instructor jinja2 jsonschema langsmith litellm
    loguru mcp mistralai ollama openai openpyxl opentelemetry pandas parameterized PIL redis
    requests rest_framework rich scipy sentence_transformers sklearn sqlalchemy starlette structlog
    tenacity testtools tiktoken transformers typing_extensions urllib3 vertexai yaml
"""
_LIBRARIES = {*_WELL_KNOWN.split(), *(name.partition(".")[0] for name in hazards.BY_NAME)}
_FAMILIES = ("langchain", "langgraph", "llama_", "pydantic", "pytest")  # such as langchain_core
_TEST_CODE = r"(?<![a-z])(?:conftest|fixtures?|harness|helpers?|test(?:ing|s)?)(?![a-z])"
_USUAL_HELPERS = ("base", "common", "context", "shared", "support", "util", "utils")
_SOURCE_FOLDERS = (".", "src")


class AppFinder:
    def __init__(self) -> None:
        self.packages_found = 0
        self._seen_modules: set[str] = set()
        self._seen_packages: set[str] = set()
        for package in _packages_of_the_project():
            self._count(package)

    def look_from(self, test_class: type) -> None:
        """Count as the app what the class's module, its bases' and their helpers import."""
        self._look_in(test_class.__module__)
        for base in test_class.__mro__:
            if not is_library(_file(base.__module__)):
                self._look_in(base.__module__)

    def count_package_of(self, function: object) -> None:
        module = str(getattr(function, "__module__", None) or type(function).__module__)
        if not _is_well_known(module.partition(".")[0]):
            self._count(module.partition(".")[0])
            if _file(module) and not is_installed(str(_file(module))):  # a wrapper around the app
                self._look_in(module)

    def _look_in(self, module: str) -> None:
        if module in self._seen_modules:
            return
        self._seen_modules.add(module)
        for name in (*_imported_by(module), *_homes_of_members(module)):
            package = name.partition(".")[0]
            if _is_test_helper(name):
                self._look_in(name)
            elif not _is_well_known(package):
                self._count(package)

    def _count(self, package: str) -> None:
        if package in self._seen_packages:
            return
        self._seen_packages.add(package)
        for place in filter(is_installed, places_of(package)):
            count_as_app(place)
            self.packages_found += 1


def _packages_of_the_project() -> Iterator[str]:
    for folder in filter(os.path.isdir, _SOURCE_FOLDERS):
        for name in filter(str.isidentifier, os.listdir(folder)):
            if os.path.isfile(os.path.join(folder, name, "__init__.py")):
                yield name


def _is_well_known(package: str) -> bool:
    return package in _LIBRARIES or package.startswith(_FAMILIES)


def _file(module: str) -> str | None:
    return file_of(sys.modules[module]) if sys.modules.get(module) else None


def _imported_by(module: str) -> Iterator[str]:
    """Dotted names. What follows `from x import` may be a module or not, so it is given too."""
    file = _file(module)
    for statement in imports_in(file) if file else ():
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif not statement.level or sys.modules[module].__package__:
            source = imported_from(statement, sys.modules[module].__package__)
            yield source
            yield from (f"{source}.{alias.name}" for alias in statement.names)


def _homes_of_members(module: str) -> Iterator[str]:
    """Where its modules, classes and functions come from, through whatever passed them on."""
    for member in list(getattr(sys.modules.get(module), "__dict__", {}).values()):
        if is_a(member, ModuleType):
            yield object.__getattribute__(member, "__name__")  # a lazy module stays asleep
        elif is_a(member, (type, FunctionType)):
            yield str(member.__module__)


def _is_test_helper(module: str) -> bool:
    file = _file(module)
    if file is None or is_library(file) or is_installed(file):
        return False
    if module in _USUAL_HELPERS:
        return True
    in_the_project = file.removeprefix(os.getcwd())
    folder_and_file = in_the_project.lower().split(os.sep)[-2:]
    return any(re.search(_TEST_CODE, name) for name in (module.lower(), *folder_and_file))
