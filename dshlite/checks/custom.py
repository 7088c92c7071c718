"""Run any function as a check, behind the same gate as the built-in ones."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import CoroutineType
from typing import Any

from ..text.display import excerpt
from .result import Result, check, explain, read

__unittest = True
__tracebackhide__ = True


def name_of(function: Callable[..., Any]) -> str:
    """What the trace and the reports call a check."""
    if isinstance(function, partial):
        return name_of(function.func)
    return str(getattr(function, "__name__", type(function).__name__))


@check
def run_check(function: Callable[..., Any], answer: object, /, **arguments: Any) -> Result:
    """Call `function(answer, **arguments)`, and return its verdict as a `Result`."""
    if not callable(function) or isinstance(function, type):
        raise TypeError(f"the check is {function!r}; give a function that takes the answer")
    if _is_built_in(function):  # it passes the answer through `read` in its own way
        outcome = function(answer, **arguments)
        if not isinstance(outcome, Result):  # such as a scorer, which is no check
            raise _no_verdict(outcome, name_of(function))
        return outcome
    text = read(answer)
    try:
        outcome = function(text, **arguments)
    except AssertionError as error:
        return _failure(str(error) or f"{name_of(function)} failed an assert statement", text)
    return _as_result(outcome, function, text)


def _is_built_in(function: Callable[..., Any]) -> bool:
    return str(getattr(function, "__module__", "")).startswith("dshlite.")


def _as_result(outcome: object, function: Callable[..., Any], text: str) -> Result:
    if isinstance(outcome, bool):
        outcome = Result(outcome)
    if not isinstance(outcome, Result) or not isinstance(outcome.passed, bool):
        raise _no_verdict(outcome, name_of(function))
    if outcome.score is not None and not -1 <= outcome.score <= 1.000001:  # as a cosine may be
        raise ValueError(f"{name_of(function)} gave the score {outcome.score!r}; use 0 to 1")
    # Such as a list of faults and NumPy's number, which the trace and the reports cannot take.
    score = None if outcome.score is None else float(outcome.score)
    outcome = outcome._replace(message=str(outcome.message or ""), score=score)
    if outcome.passed or outcome.message:
        return outcome
    headline = f"the answer does not pass {name_of(function)}"
    return outcome._replace(message=_failure(headline, outcome.masked or text).message)


def _failure(headline: str, text: str) -> Result:
    return Result(False, explain(headline, answer=excerpt(text)))


def _no_verdict(outcome: object, name: str) -> TypeError:
    if isinstance(outcome, CoroutineType):
        outcome.close()
        return TypeError(f"the check {name} is async; write it as a plain function")
    if isinstance(outcome, Result):
        found = f"a Result whose `passed` is a {type(outcome.passed).__name__}"
    else:
        found = "None" if outcome is None else f"a {type(outcome).__name__}"
    return TypeError(
        f"the check {name} returned {found}; return True, False or a Result, "
        "and end a check that uses assert with `return True`"
    )
