"""Check a JSON value against a JSON Schema, a pydantic model, or any object with `.validate()`."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from ...text.display import counted, visible
from ..result import Result, explain
from .reader import prepared
from .validation import faults_of, locate

# Version 2's models and adapters, then version 1's. As JSON, a strict model takes a date's text.
_PYDANTIC_METHODS = ("model_validate_json", "validate_json", "parse_raw")
_REJECTIONS = ("ValidationError", "Invalid", "ValueError", "AssertionError")
_MOST_SHOWN = 5
_LONGEST_FAULT = 300


def check_schema(schema: object) -> None:
    """Raise `ValueError` if any part of a JSON Schema is malformed or cannot be enforced."""
    prepared(schema)


def fault_finder(schema: Any) -> Callable[[Any], list[str]]:
    """Return a function that describes how a parsed value breaks `schema`."""
    if isinstance(schema, (dict, bool)):
        return partial(faults_of, prepared(schema))
    for name in _PYDANTIC_METHODS:
        if hasattr(schema, name):
            return partial(_model_faults, getattr(schema, name))
    if callable(getattr(schema, "validate", None)):
        return partial(_validator_faults, schema.validate)
    remedy = "; parse it with json.loads" if isinstance(schema, str) else ""
    raise TypeError(
        "schema is a JSON Schema dict, a pydantic model or an object with .validate(), "
        f"not a {type(schema).__name__}{remedy}"
    )


def verdict(value: Any, faults: list[str]) -> Result:
    if not faults:
        return Result(True, value=value)
    lines = [visible(fault[:_LONGEST_FAULT]) for fault in faults[:_MOST_SHOWN]]
    count = ("more than " if len(faults) > len(lines) else "") + counted(len(lines), "fault")
    headline = "\n  ".join([f"expected JSON that fits the schema, found {count}", *lines])
    return Result(False, explain(headline, fix="give the model the schema, or correct the schema"))


def _model_faults(validate_json: Callable[[str], object], value: Any) -> list[str]:
    try:
        validate_json(json.dumps(value))
    except ValueError as error:
        if not hasattr(error, "errors"):
            raise
        return [f"{locate(fault['loc'])}: {fault['msg']}" for fault in error.errors()]
    return []


def _validator_faults(validate: Callable[[Any], object], value: Any) -> list[str]:
    """Validators reject by raising, by returning something false, or by returning their errors."""
    try:
        outcome = validate(value)
    except Exception as error:
        if not any(kind.__name__.endswith(_REJECTIONS) for kind in type(error).__mro__):
            raise  # the validator crashed, which says nothing of the answer
        message = getattr(error, "message", None) or str(error) or type(error).__name__
        return [f"{locate(getattr(error, 'absolute_path', ()))}: {message}"]
    if hasattr(outcome, "__await__"):
        if hasattr(outcome, "close"):
            outcome.close()  # or Python warns that it was never awaited
        raise TypeError("the schema's validate() is asynchronous; pass a synchronous validator")
    return [] if _is_acceptance(outcome, value) else [f"$: validate() returned {outcome!r}"]


def _is_acceptance(outcome: object, value: Any) -> bool:
    is_the_value_itself = outcome == value and outcome is not False
    if outcome is None or is_the_value_itself:
        return True
    if isinstance(outcome, tuple) and outcome:  # (is_valid, reason)
        outcome = outcome[0]
    is_errors = isinstance(outcome, (list, dict, str, Exception))
    return not outcome if is_errors else bool(outcome)
