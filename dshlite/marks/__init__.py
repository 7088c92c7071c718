"""Decorators for tests. They work under any runner."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

from .attributes import SERIAL, TAGS, is_serial, tags_of

__all__ = ["cases", "is_serial", "repeat", "serial", "tag", "tags_of"]

Marked = TypeVar("Marked")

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
    setattr(target, SERIAL, True)
    return target


def repeat(n: int, min_pass: int | None = None) -> Callable[[Marked], Marked]:
    """Run a test `n` times, each with its own `setUp`. `min_pass` of them, or all, must pass."""
    from .repeating import repeated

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
            target.each_row = repeated(target.each_row, n, needed)
            return target
        return repeated(target, n, needed)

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
    from ..casefiles.row_tests import RowTests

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
    own_tags = [*getattr(test, TAGS, ()), *tags]
    vars(test).update(vars(source))
    _add_tags(test, own_tags)


def _add_tags(target: object, names: Collection[str]) -> None:
    is_under_django = "django.test.runner" in sys.modules
    for attribute in (TAGS, _DJANGOS_TAGS) if is_under_django else (TAGS,):
        setattr(target, attribute, {*getattr(target, attribute, ()), *names})
