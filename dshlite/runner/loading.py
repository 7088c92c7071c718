"""Load tests with unittest's own loader, and choose which of them run."""

from __future__ import annotations

import os
import sys
import unittest
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from types import FunctionType
from typing import Any, TypedDict
from unittest.util import strclass
from zlib import crc32

from ..errors import ConfigError
from ..marks import is_serial, tags_of
from ..mixin import SemanticAssertionsMixin
from ..trace.file import FAILING, read_trace
from .entry import file_of_module

DEFAULT_PATTERN = "test*.py"
# Each kind of fixture, and the method by which a suite runs it.
FIXTURE_STEPS = {
    "setUpModule": "_handleModuleFixture",
    "setUpClass": "_handleClassSetUp",
    "tearDownClass": "_tearDownPreviousClass",
    "tearDownModule": "_handleModuleTearDown",
}
_FailedTest = vars(unittest.loader)["_FailedTest"]  # stands for a module that did not import
_MIXER = 0x9E3779B1  # Knuth's multiplicative hash


class Sources(TypedDict):
    """Where the tests are."""

    tests: list[str]  # folders, files and dotted names
    start: str | None  # unittest's -s
    pattern: str  # its -p
    top: str | None  # its -t


def load_tests(sources: Sources, keywords: Sequence[str]) -> tuple[unittest.TestSuite, Inventory]:
    """`keywords` are unittest's -k."""
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())  # as `python -m unittest` has it
    pattern, top = sources["pattern"], sources["top"]
    suite, inventory = unittest.TestSuite(), Inventory()
    if sources["start"] or not sources["tests"]:
        loader = _Loader(keywords, inventory)
        suite.addTest(_discover(loader, sources["start"] or ".", pattern, top))
    for name in sources["tests"]:
        loader = _Loader(keywords, inventory)
        if os.path.isdir(name):
            sys.path.append(os.path.abspath(name))  # for the helpers that lie beside the tests
            suite.addTest(_discover(loader, name, pattern, top or _import_root(name)))
        elif os.path.isfile(name):
            suite.addTest(_load_file(loader, name, top))
        else:
            suite.addTest(_load_name(loader, name))
    return suite, inventory


class _Loader(unittest.TestLoader):
    """A loader remembers its top-level folder, so each serves one source of tests."""

    def __init__(self, keywords: Sequence[str], inventory: Inventory) -> None:
        super().__init__()
        self._inventory = inventory
        if keywords:
            self.testNamePatterns = [word if "*" in word else f"*{word}*" for word in keywords]

    def loadTestsFromModule(self, module: Any, *args: Any, **kwargs: Any) -> unittest.TestSuite:
        self._inventory.modules.add(module.__name__)
        return super().loadTestsFromModule(module, *args, **kwargs)

    def getTestCaseNames(self, testCaseClass: type[unittest.TestCase]) -> Sequence[str]:
        self._inventory.classes.add(testCaseClass)
        return super().getTestCaseNames(testCaseClass)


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
    root = os.path.abspath(top or (os.getcwd() if _has_dotted_name(file) else _import_root(folder)))
    if root not in sys.path:
        sys.path.insert(0, root)
    sys.path.append(folder)
    name = os.path.splitext(os.path.relpath(file, root))[0].replace(os.sep, ".")
    try:
        module = import_module(name)
    except (Exception, SystemExit) as error:
        return unittest.TestSuite([_FailedTest(name, error)])
    if not os.path.samefile(getattr(module, "__file__", None) or folder, file):
        raise ConfigError(f"{path} cannot be imported: {module!r} has its name; rename the file")
    return loader.loadTestsFromModule(module)


def _has_dotted_name(file: str) -> bool:
    """Whether the file can be imported from the current folder, as unittest would do."""
    is_below = file.startswith(os.path.join(os.getcwd(), ""))
    return is_below and "." not in os.path.splitext(os.path.relpath(file))[0]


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
    if isinstance(error, AttributeError):
        return any(f"has no attribute {part!r}" in str(error) for part in name.split("."))
    return any(f"No module named {module!r}" in str(error) for module in _enclosing_names(name))


# What was loaded


def each_test(suite: Any) -> Iterator[Any]:
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            yield from each_test(test)
        else:
            yield test


def is_import_failure(test: object) -> bool:
    return isinstance(test, _FailedTest)


def _enclosing_names(dotted_name: str) -> list[str]:
    """For `shop.Cart.test_total`: `shop`, `shop.Cart` and the name itself."""
    parts = dotted_name.split(".")
    return [".".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


def refuse_django_database_tests(suite: unittest.TestSuite) -> None:
    """Only Django's runner swaps in a test database. Anywhere else they flush the real one."""
    django: Any = sys.modules.get("django.test")
    if django is None:
        return
    for test in each_test(suite):
        if isinstance(test, django.SimpleTestCase) and test.databases:
            raise ConfigError(
                f"{test.id()} is a Django database test, and outside Django's runner it would "
                "empty your real database. Nothing was run. Use:\n"
                "  DSH_TRACE=trace.jsonl python manage.py test\n"
                "  dshlite report trace.jsonl"
            )


class Inventory:
    """All that was found in the files that were loaded, also what -k then left out."""

    def __init__(self) -> None:
        self.modules: set[str] = set()  # those that were searched whole
        self.classes: set[type[unittest.TestCase]] = set()

    def tests(self, suite: unittest.TestSuite) -> set[tuple[str, str | None]]:
        """The ID and the file of each test."""
        names_in = unittest.TestLoader().getTestCaseNames
        found = [(f"{strclass(k)}.{name}", k) for k in self.classes for name in names_in(k)]
        found += [(test.id(), type(test)) for test in each_test(suite) if hasattr(test, "id")]
        return {(test_id, file_of_module(kind.__module__)) for test_id, kind in found}

    def whole_files(self) -> list[str]:
        return list(filter(None, map(file_of_module, self.modules)))

    def overlooked(self, suite: unittest.TestSuite) -> dict[str, list[str]]:
        """The tests that only pytest would run, by their file."""
        wrapped = [getattr(test, "_testFunc", None) for test in each_test(suite)]
        methods = [member for kind in self.classes for member in vars(kind).values()]
        in_use = set(map(id, [*wrapped, *methods]))
        found = {}
        for module in filter(None, map(sys.modules.get, sorted(self.modules))):
            names = [
                name
                for name, member in vars(module).items()
                if _is_for_pytest(name, member)
                and member.__module__ == module.__name__
                and id(member) not in in_use
            ]
            if names:
                found[module.__file__ or module.__name__] = names
        return found


def _is_for_pytest(name: str, member: Any) -> bool:
    if type(member) is FunctionType:
        is_a_fixture = hasattr(member, "_pytestfixturefunction")
        is_named_so = name.startswith("test") and not name[4:5].islower() and name != "test_suite"
        is_a_test = is_named_so and not is_a_fixture
    elif issubclass(type(member), type):
        is_meant = name.startswith("Test") or issubclass(member, SemanticAssertionsMixin)
        is_a_test = is_meant and _has_tests(member) and not _leads_to_a_test_case(member)
    else:
        return False
    return is_a_test and getattr(member, "__test__", True)


def _has_tests(kind: type) -> bool:
    """A helper may be called `TestData`, and then no runner finds anything in it."""
    names = [name for name in dir(kind) if name.lower().startswith("test")]
    return any(callable(getattr(kind, name, None)) for name in names)


def _leads_to_a_test_case(kind: type) -> bool:
    heirs: list[type] = type.__subclasses__(kind)
    return issubclass(kind, unittest.TestCase) or any(map(_leads_to_a_test_case, heirs))


class Plan:
    """The tests that a run means to run, and each one's place in the whole suite."""

    def __init__(self, places: Mapping[str, int]) -> None:
        self.places = places  # by test ID

    @classmethod
    def of(cls, tests: Iterable[Any]) -> Plan:
        return cls({test.id(): place for place, test in enumerate(tests) if hasattr(test, "id")})

    def narrowed_to(self, tests: Iterable[Any]) -> Plan:
        """The plan of some of the tests. They keep their places, so that shards merge in order."""
        return Plan({test_id: self.places[test_id] for test_id in Plan.of(tests).places})

    @cached_property
    def places_in(self) -> dict[str, list[int]]:
        """By class, and by module."""
        found: dict[str, list[int]] = {}
        for test_id, place in self.places.items():
            for name in _enclosing_names(test_id)[-3:-1]:
                found.setdefault(name, []).append(place)
        return found


def fixture_due(step: str, previous: type | None, following: type) -> str | None:
    """The class or module whose fixture runs at this step between two tests, if it has one."""
    kind = following if step.startswith("setUp") else previous
    if kind is None or previous is following:
        return None
    if step.endswith("Class"):
        return strclass(kind) if has_class_fixtures(kind) else None
    if previous is not None and previous.__module__ == following.__module__:
        return None
    return kind.__module__ if has_module_fixtures(kind.__module__) else None


def has_class_fixtures(kind: type) -> bool:
    if getattr(kind, "_class_cleanups", None):
        return True
    own_bases = (vars(base) for base in kind.__mro__ if base is not unittest.TestCase)
    return any("setUpClass" in members or "tearDownClass" in members for members in own_bases)


def has_module_fixtures(name: str) -> bool:
    module, cleanups = sys.modules.get(name), vars(unittest.case)["_module_cleanups"]
    return bool(cleanups) or hasattr(module, "setUpModule") or hasattr(module, "tearDownModule")


# Choosing among them


def keep_tagged(suite: Any, wanted: Collection[str], unwanted: Collection[str]) -> None:
    _keep(suite, lambda test: tags_match(tags_of(test), wanted, unwanted))


def tags_match(tags: Iterable[str], wanted: Collection[str], unwanted: Collection[str]) -> bool:
    from ..text.folding import fold

    own = set(map(fold, tags))
    is_wanted = not wanted or not own.isdisjoint(map(fold, wanted))
    return is_wanted and own.isdisjoint(map(fold, unwanted))


def keep_shard(suite: Any, shard: tuple[int, int]) -> None:
    """A class that is marked @serial goes to one shard, whole."""

    def name_of(test: Any) -> str:
        test_id: str = test.id()
        return test_id.rpartition(".")[0] if is_serial(type(test)) else test_id

    _keep(suite, lambda test: in_shard(name_of(test), shard))


def in_shard(name: str, shard: tuple[int, int]) -> bool:
    """By name alone, so that adding or editing a test moves no other."""
    number, count = shard
    # A CRC is linear, so by itself it would deal names that differ in one digit unevenly.
    mixed = crc32(name.encode("utf-8", "replace")) * _MIXER % 2**32
    return mixed * count // 2**32 == number - 1


def keep_last_failed(suite: Any, traces_newest_first: list[str]) -> None:
    """Keep the tests that failed in the latest run to reach them, or whose fixture did."""
    runs: dict[str, int] = {}  # each with its number, the oldest first
    latest: dict[str, tuple[int, bool]] = {}  # by test, class or module: the run, and if it failed
    for path in reversed(traces_newest_first):
        for record in read_trace(path):
            if record["type"] == "test":
                run = runs.setdefault(record["run"], len(runs))
                name = record.get("covers") or record["id"]
                if latest.get(name) != (run, True):  # a skip must not hide a failed tear-down
                    latest[name] = run, record["outcome"] in FAILING

    def failed_last(test: Any) -> bool:
        results = [latest[name] for name in _enclosing_names(test.id()) if name in latest]
        last_run = max((run for run, _ in results), default=None)
        return (last_run, True) in results

    _keep(suite, failed_last)


def keep_replayed(suite: Any, replayed: str) -> None:
    """Keep the test with this ID; for a fixture or an import, the tests behind it."""
    covered = replayed.removesuffix(")").partition(" (")[2]
    name = covered or replayed.removeprefix(f"{strclass(_FailedTest)}.")
    _keep(suite, lambda test: test.id() == replayed or name in _enclosing_names(test.id()))


def _keep(suite: Any, is_wanted: Callable[[Any], bool]) -> None:
    """Drop the other tests in place, since a suite from `load_tests` may have its own `run`.

    A module that does not import may hold any test, so its error stays.
    """
    kept = []
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            _keep(test, is_wanted)
            kept.append(test)
        elif is_import_failure(test) or is_wanted(test):
            kept.append(test)
    suite._tests = kept
