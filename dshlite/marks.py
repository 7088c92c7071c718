"""Decorators for tests. They work under any runner."""

from __future__ import annotations

import os
import sys
import unittest
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any, TypeVar

from .trace import scope

__unittest = True
__tracebackhide__ = True

Marked = TypeVar("Marked")

_TAGS, _SERIAL = "__dshlite_tags__", "__dshlite_serial__"  # where marks are kept
_DJANGOS_TAGS = "tags"  # where `manage.py test --tag` looks


def tag(*names: str) -> Callable[[Marked], Marked]:
    """Label a test or a class, for `--tag`, `--exclude-tag` and pytest's `-m`."""
    if not names or not all(isinstance(name, str) and name for name in names):
        raise TypeError('@tag takes one or more names, as in @tag("critical")')

    def mark(target: Marked) -> Marked:
        _add_tags(target, names)
        return target

    return mark


def serial(target: Marked) -> Marked:
    """Under `-j`, run this test, or each test of this class, alone on the main thread.

    `--shard` keeps a class that is so marked in one shard.
    """
    setattr(target, _SERIAL, True)
    return target


def repeat(n: int, min_pass: int | None = None) -> Callable[[Marked], Marked]:
    """Run a test `n` times, each with its own `setUp`. `min_pass` of them, or all, must pass."""
    needed = n if min_pass is None else min_pass
    if type(n) is not int or type(needed) is not int or not 1 <= needed <= n:
        raise ValueError(
            f"@repeat needs whole numbers with 1 <= min_pass <= n, not n={n!r}, min_pass="
            f"{needed!r}; write @repeat(5, min_pass=4)"
        )

    def mark(target: Any) -> Any:
        if isinstance(target, type):
            raise TypeError("@repeat marks a test method, not a class")
        if hasattr(target, "each_row"):  # written above @cases
            target.each_row = _repeated(target.each_row, n, needed)
            return target
        return _repeated(target, n, needed)

    return mark


def cases(
    source: str | os.PathLike[str] | Iterable[Any],
    *,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> Callable[[Callable[..., Any]], Any]:
    """Make one test of each row of a case file or list. The method takes the row as an argument.

    A relative path is looked for beside the test's file, then in the current folder.
    `sheet` chooses among the sheets of a workbook.
    """
    from .casefiles.row_tests import RowTests

    def mark(method: Callable[..., Any]) -> Any:
        name = getattr(method, "__qualname__", "")
        if name.startswith("test") and "." not in name:  # pytest would pass over it in silence
            raise TypeError(
                f"@cases marks a method, and {name} is a plain function; move it into a class, "
                "or use pytest.mark.parametrize"
            )
        return RowTests(method, source, encoding, _copy_marks, sheet)

    return mark


def _copy_marks(source: object, test: Any, tags: Iterable[str]) -> None:
    """Give a row's test the marks written above @cases, and the row's own tags."""
    own_tags = [*getattr(test, _TAGS, ()), *tags]
    vars(test).update(vars(source))
    _add_tags(test, own_tags)


def _add_tags(target: object, names: Collection[str]) -> None:
    is_under_django = "django.test.runner" in sys.modules
    for attribute in (_TAGS, _DJANGOS_TAGS) if is_under_django else (_TAGS,):
        setattr(target, attribute, {*getattr(target, attribute, ()), *names})


# Reading marks back


def tags_of(test: Any) -> set[str]:
    """The tags of a unittest test."""
    return _tags_on(type(test), _method(test))


def tags_of_item(item: Any) -> set[str]:
    """The tags of a test that pytest has collected."""
    return _tags_on(getattr(item, "cls", None), getattr(item, "function", None))


def _tags_on(kind: type | None, function: object) -> set[str]:
    """The tags of a test's function, and of its class and that class's bases."""
    tags = set(getattr(function, _TAGS, ()))
    if kind and hasattr(kind, _TAGS):
        for base in kind.__mro__:
            tags.update(getattr(base, _TAGS, ()))
    return tags


def is_serial(test_or_class: Any) -> bool:
    return hasattr(test_or_class, _SERIAL) or hasattr(_method(test_or_class), _SERIAL)


def _method(test: Any) -> Any:
    return getattr(test, getattr(test, "_testMethodName", None) or "", None)


# Repeating


def _repeated(method: Callable[..., Any], runs: int, min_pass: int) -> Callable[..., Any]:
    """`method` may also be a test of pytest's, whose fixtures arrive as keywords."""
    from inspect import isasyncgenfunction, isawaitable, iscoroutinefunction, isgeneratorfunction

    if isgeneratorfunction(method) or isasyncgenfunction(method):
        return method  # its body never runs, and a wrapper would keep the runner from seeing that

    @wraps(method)
    def repeat_test(*args: Any, **kwargs: Any) -> None:
        test = args[0] if args else None
        if hasattr(test, "asyncSetUp"):  # a plain method cannot await it, and must not skip it
            raise TypeError("in an async test class, a test under @repeat must be `async def`")
        repeats = _Repeats(test, runs, min_pass)
        for steps in _steps_before_each_run(test, method, runs):
            for step in steps:
                step()
            with repeats.one_run():
                method(*args, **kwargs)
        repeats.settle()

    @wraps(method)
    async def repeat_async_test(*args: Any, **kwargs: Any) -> None:
        test = args[0] if args else None
        repeats = _Repeats(test, runs, min_pass)
        for steps in _steps_before_each_run(test, method, runs):
            for step in steps:
                if isawaitable(pending := step()):
                    await pending
            with repeats.one_run():
                await method(*args, **kwargs)
        repeats.settle()

    return repeat_async_test if iscoroutinefunction(method) else repeat_test


def _steps_before_each_run(test: Any, method: object, runs: int) -> Iterator[Iterable[Any]]:
    yield ()  # the runner itself sets up the first run, and tears down the last
    is_unittests = isinstance(test, unittest.TestCase)
    for _ in range(runs - 1):
        yield _unittest_steps(test) if is_unittests else _pytest_steps(test, method)


def _unittest_steps(test: Any) -> Iterator[Callable[[], Any]]:
    if hasattr(test, "asyncTearDown"):
        yield test.asyncTearDown
    yield test.tearDown
    while test._cleanups:
        function, args, kwargs = test._cleanups.pop()
        yield partial(function, *args, **kwargs)
    yield test.setUp
    if hasattr(test, "asyncSetUp"):
        yield test.asyncSetUp


def _pytest_steps(test: Any, method: object) -> Iterator[Callable[[], Any]]:
    from inspect import signature

    for name in ("teardown_method", "setup_method"):
        if hasattr(test, name):
            step = getattr(test, name)
            yield partial(step, method) if signature(step).parameters else step


class _Repeats:
    """Only a failure counts against a run. An error is no verdict, and ends the test at once."""

    def __init__(self, test: Any, runs: int, min_pass: int) -> None:
        self._test = test
        self._runs = runs
        self._min_pass = min_pass
        self._failures: dict[int, BaseException] = {}  # the first of each run that has one
        self._run = self._passes = 0
        self._failure_class: type[Exception] = getattr(test, "failureException", AssertionError)
        self._failure_classes: list[type[BaseException]] = [self._failure_class, AssertionError]
        self._skip_classes: list[type[BaseException]] = [unittest.SkipTest]
        pytest: Any = sys.modules.get("pytest")
        if pytest:
            self._failure_classes.append(pytest.fail.Exception)
            self._skip_classes += [pytest.skip.Exception, pytest.xfail.Exception]

    @contextmanager
    def one_run(self) -> Iterator[None]:
        self._run += 1
        has_subtests = isinstance(self._test, unittest.TestCase)
        if has_subtests:
            vars(self._test)["subTest"] = self._subtest
        try:
            with self._counting():
                yield
        except tuple(self._skip_classes):
            if len(self._failures) <= self._runs - self._min_pass:
                raise
            return  # a skip must not hide that too many runs have failed already
        finally:
            if has_subtests:
                del vars(self._test)["subTest"]
        if running := scope.current():
            running.hidden.end_round()
        if self._run not in self._failures:
            self._passes += 1

    @contextmanager
    def _subtest(self, *args: Any, **params: Any) -> Iterator[None]:
        """A failure in the real `subTest` would fail the whole test, and not just one run."""
        with type(self._test).subTest(self._test, *args, **params), self._counting():
            yield

    @contextmanager
    def _counting(self) -> Iterator[None]:
        try:
            yield
        except tuple(self._skip_classes):  # pytest's xfail is also one of its failures
            raise
        except tuple(self._failure_classes) as failure:
            self._failures.setdefault(self._run, failure)

    def settle(self) -> None:
        if running := scope.current():
            running.facts.update(runs=self._runs, passes=self._passes)
        if self._passes < self._min_pass:
            first = next(iter(self._failures.values()))
            raise self._failure_class(
                f"passed {self._passes} of {self._runs} runs, and needs {self._min_pass}; "
                f"the first failure:\n{first}"
            ).with_traceback(first.__traceback__)
