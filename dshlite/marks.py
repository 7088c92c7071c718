"""Decorators for tests. They work under any runner."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import os
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    Marked = TypeVar("Marked")

_TAGS = "__dshlite_tags__"
_SERIAL = "__dshlite_serial__"


def tag(*names: str) -> Callable[[Marked], Marked]:
    """Label a test or a class, for `--tag` and `--exclude-tag`."""
    if not names or not all(isinstance(name, str) and name for name in names):
        raise TypeError('@tag takes one or more names, as in @tag("critical")')

    def mark(target: Marked) -> Marked:
        setattr(target, _TAGS, {*getattr(target, _TAGS, ()), *names})
        return target

    return mark


def serial(target: Marked) -> Marked:
    """Under `-j`, run this test, or each test of this class, alone on the main thread."""
    setattr(target, _SERIAL, True)
    return target


def repeat(n: int, min_pass: int | None = None) -> Callable[[Marked], Marked]:
    """Run a test `n` times, each with its own `setUp`. `min_pass` of them, or all, must pass."""
    from .repeating import repeated

    min_pass = n if min_pass is None else min_pass
    if type(n) is not int or type(min_pass) is not int or not 1 <= min_pass <= n:
        raise ValueError(
            f"@repeat needs whole numbers with 1 <= min_pass <= n, not n={n!r}, min_pass="
            f"{min_pass!r}; write @repeat(5, min_pass=4)"
        )

    def mark(target: Any) -> Any:
        if isinstance(target, type):
            raise TypeError("@repeat marks a test method, not a class")
        if hasattr(target, "each_row"):  # written above @cases
            target.each_row = repeated(target.each_row, n, min_pass)
            return target
        return repeated(target, n, min_pass)

    return mark


def cases(
    source: str | os.PathLike[str] | Iterable[Any], *, encoding: str = "utf-8"
) -> Callable[[Callable[..., Any]], Any]:
    """Make one test of each row of a case file or list. The method takes the row as an argument.

    A relative path is looked for beside the test's file, then in the current folder.
    """
    from .casefiles.row_tests import RowTests

    return lambda method: RowTests(method, source, encoding, _copy_marks)


def _copy_marks(source: object, test: Any, tags: Iterable[str]) -> None:
    """Give a row's test the marks written above @cases, and the row's own tags."""
    all_tags = {*getattr(source, _TAGS, ()), *getattr(test, _TAGS, ()), *tags}
    vars(test).update({**vars(source), _TAGS: all_tags})


def tags_of(test: Any) -> set[str]:
    marked = (*type(test).__mro__, _method(test))
    return {name for target in marked for name in getattr(target, _TAGS, ())}


def is_serial(test: Any) -> bool:
    return hasattr(test, _SERIAL) or hasattr(_method(test), _SERIAL)


def _method(test: Any) -> Any:
    return getattr(test, getattr(test, "_testMethodName", ""), None)
