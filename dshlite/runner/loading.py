"""Load tests from folders, files and dotted names, with unittest's own loader."""

from __future__ import annotations

import os
import sys
import unittest
from importlib import import_module
from typing import TYPE_CHECKING

from ..errors import ConfigError

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

DEFAULT_PATTERN = "test*.py"
_FailedTest = vars(unittest.loader)["_FailedTest"]


def load_tests(
    tests: Sequence[str],
    start: str | None = None,
    pattern: str = DEFAULT_PATTERN,
    top: str | None = None,
    keywords: Sequence[str] = (),
) -> unittest.TestSuite:
    """`start`, `pattern`, `top` and `keywords` are unittest's -s, -p, -t and -k."""
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())  # as `python -m unittest` has it

    def loader() -> unittest.TestLoader:
        fresh = unittest.TestLoader()  # a used one remembers its top-level folder
        if keywords:
            fresh.testNamePatterns = [word if "*" in word else f"*{word}*" for word in keywords]
        return fresh

    suite = unittest.TestSuite()
    if start or not tests:
        suite.addTest(_discover(loader(), start or ".", pattern, top))
    for name in tests:
        if os.path.isdir(name):
            sys.path.append(os.path.abspath(name))  # for the helpers that lie beside the tests
            suite.addTest(_discover(loader(), name, pattern, top or _import_root(name)))
        elif os.path.isfile(name):
            suite.addTest(_load_file(loader(), name, top))
        else:
            suite.addTest(_load_name(loader(), name))
    return suite


def each_test(suite: Any) -> Iterator[Any]:
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            yield from each_test(test)
        else:
            yield test


def is_import_failure(test: object) -> bool:
    return isinstance(test, _FailedTest)


def refuse_django_database_tests(suite: unittest.TestSuite) -> None:
    """Only Django's runner swaps in a test database. Anywhere else they flush the real one."""
    django = sys.modules.get("django.test")
    for test in each_test(suite) if django else ():
        if isinstance(test, vars(django)["SimpleTestCase"]) and test.databases:
            raise ConfigError(
                f"{test.id()} is a Django database test, and outside Django's runner it would "
                "empty your real database. Nothing was run. Use:\n"
                "  DSH_TRACE=trace.jsonl python manage.py test\n"
                "  dshlite report trace.jsonl"
            )


def _discover(
    loader: unittest.TestLoader, start: str, pattern: str, top: str | None
) -> unittest.TestSuite:
    try:
        return loader.discover(start, pattern, top)
    except (ImportError, AssertionError, TypeError) as error:
        raise ConfigError(
            f"cannot look for tests in {start}: {error}\n"
            "  fix: check the path; below the top-level folder each needs an __init__.py, "
            "and so do folders that hold files of the same name"
        ) from None


def _import_root(folder: str) -> str:
    """The folder from which the package that `folder` is part of can be imported."""
    folder = os.path.abspath(folder)
    while os.path.isfile(os.path.join(folder, "__init__.py")) and folder != os.getcwd():
        folder = os.path.dirname(folder)
    return folder


def _load_file(loader: unittest.TestLoader, path: str, top: str | None) -> unittest.TestSuite:
    if not path.lower().endswith(".py"):
        raise ConfigError(f"{path} is not a Python file; to score a case file, use `dshlite eval`")
    file = os.path.abspath(path)
    folder = os.path.dirname(file)
    below = file.startswith(os.path.join(os.getcwd(), "")) and "." not in os.path.relpath(file)[:-3]
    root = os.path.abspath(top or (os.getcwd() if below else _import_root(folder)))
    if root not in sys.path:
        sys.path.insert(0, root)
    sys.path.append(folder)
    name = os.path.relpath(file, root)[:-3].replace(os.sep, ".")
    try:
        module = import_module(name)
    except (Exception, SystemExit) as error:
        return unittest.TestSuite([_FailedTest(name, error)])
    if not os.path.samefile(getattr(module, "__file__", None) or folder, file):
        raise ConfigError(f"{path} cannot be imported: {module!r} has its name; rename the file")
    return loader.loadTestsFromModule(module)


def _load_name(loader: unittest.TestLoader, name: str) -> unittest.TestSuite:
    missing = ConfigError(
        f"{name} is no folder, file, module, class or test here; check the name, "
        "and that you are in the project's top folder"
    )
    if not all(part.replace("-", "_").isidentifier() for part in name.split(".")):
        raise missing
    try:
        suite = loader.loadTestsFromName(name)
    except (Exception, SystemExit) as error:
        return unittest.TestSuite([_FailedTest(name, error)])
    # The loader turns a name that is not there into a failing test, like a broken module.
    for test in each_test(suite):
        if is_import_failure(test) and _is_missing(name, test._exception):
            raise missing
    return suite


def _is_missing(name: str, error: BaseException) -> bool:
    parts = name.split(".")
    if isinstance(error, AttributeError):
        return any(f"has no attribute {part!r}" in str(error) for part in parts)
    modules = (".".join(parts[:depth]) for depth in range(1, len(parts) + 1))
    return any(f"No module named {module!r}" in str(error) for module in modules)
