"""`@cases`: one test method for each row."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from inspect import iscoroutinefunction, signature, unwrap
from typing import Any

from .casefile import CaseFile
from .columns import FIELDS, field_of

__unittest = True
__tracebackhide__ = True


class Row(dict[str, Any]):
    """A case as its test gets it: `case["question"]` and `case.question` are the same."""

    def __missing__(self, name: str) -> Any:
        field = field_of(name)
        if field and field in self:
            return self[field]
        raise KeyError(f"this case has no {name!r}, only {', '.join(map(repr, self))}")

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None


class RowTests:
    """Stands in the class body for the method, and replaces itself with the tests."""

    # Its own attributes are slots, so that `__dict__` holds only the marks written above @cases.
    __slots__ = ("__dict__", "_copy_marks", "_rows", "each_row")

    def __init__(
        self,
        method: Callable[..., Any],
        source: Any,
        encoding: str,
        copy_marks: Callable[..., None],
        sheet: str | None = None,
    ) -> None:
        self.each_row = method
        self._copy_marks = copy_marks
        if isinstance(source, (str, os.PathLike)):
            path = _find(os.fspath(source), method)
            self._rows = list(_file_rows(CaseFile(path, encoding, sheet, own_checks=True)))
        elif isinstance(source, Iterable) and not isinstance(source, Mapping):
            self._rows = [Row(row) if isinstance(row, Mapping) else row for row in source]
        else:
            raise TypeError(f"@cases takes a file's path or a list of rows, not {source!r:.60}")
        if not self._rows:
            raise ValueError("@cases has no rows, so nothing would be tested; give at least one")

    def __set_name__(self, owner: type, name: str) -> None:
        delattr(owner, name)
        digits = len(str(len(self._rows)))
        without_row = _signature_without_row(self.each_row)
        for number, row in enumerate(self._rows, 1):
            known = row if isinstance(row, Row) else {}
            label = str(known.get("case_id") or f"{number:0{digits}}")
            test_name = name + "_" + re.sub(r"\W", "_", label)
            while test_name in vars(owner):  # two IDs that differ only in punctuation
                test_name += "_"
            test = _test_of(self.each_row, row)
            test.__name__ = test_name
            test.__qualname__ = f"{owner.__qualname__}.{test_name}"
            test.__signature__ = without_row
            tags = known.get("tags") or ()
            self._copy_marks(self, test, [tags] if isinstance(tags, str) else tags)
            setattr(owner, test_name, test)

    def __call__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("another decorator hides @cases; write @cases above the others")


def _find(path: str, method: Callable[..., Any]) -> str:
    beside = os.path.join(os.path.dirname(unwrap(method).__code__.co_filename), path)
    return beside if os.path.exists(beside) else path


def _file_rows(file: CaseFile) -> Iterator[Row]:
    rows = list(file)  # only then is it known which fields the file has
    for _, fields, others in rows:
        blanks = {field: FIELDS[field].blank() for field in sorted(file.fields)}
        yield Row({**blanks, **fields, **others})


def _signature_without_row(method: Callable[..., Any]) -> object:
    """pytest would take the row's parameter for a fixture."""
    whole = signature(method)
    parameters = list(whole.parameters.values())
    return whole.replace(parameters=parameters[:1] + parameters[2:])


def _test_of(method: Callable[..., Any], row: Any) -> Any:
    @wraps(method)
    def test(case: Any, **fixtures: Any) -> Any:
        return method(case, row, **fixtures)

    @wraps(method)
    async def async_test(case: Any, **fixtures: Any) -> Any:
        return await method(case, row, **fixtures)

    return async_test if iscoroutinefunction(method) else test
