"""The path that every assertion takes: run its check, record the result, and raise a failure."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import Any

from .checks.custom import run_check
from .checks.result import Result
from .trace import scope

__unittest = True
__tracebackhide__ = True

# The arguments that say what an assertion wants, which reports show beside the answer.
_EXPECTATIONS = ("expected", "keywords", "allowed", "format", "criterion", "sources")


def settle(
    test: object,
    name: str,
    check: Callable[..., Any],
    answer: object,
    msg: Any,
    /,
    **arguments: Any,
) -> Any:
    """Return the check's value if `answer` passes it, or raise the test's failure."""
    for shown in arguments.keys() & {*_EXPECTATIONS, "context"}:
        if isinstance(arguments[shown], Iterator):  # both the check and the record read it
            arguments[shown] = list(arguments[shown])
    answer = _with_what_capture_knows(answer)
    result = run_check(check, answer, **arguments)
    running = scope.current()
    if running:
        subtest = getattr(test, "_subtest", None)
        running.record(
            "check",
            name=name,
            subtest=subtest and subtest._subDescription(),
            **_outcome(result, answer),
            **_what_was_asked(arguments),
        )
    if not result.passed:
        raise _failure(test, result.message, msg)
    return result.value


def _with_what_capture_knows(answer: object) -> object:
    """An app returns plain text, but a `capture()` block may have seen the service cut it."""
    cut_replies = sys.modules.get(f"{__package__}.capture.cut_replies")  # loaded by such a block
    if cut_replies is None or type(answer) is not str:
        return answer
    reply = cut_replies.cut_reply(answer)
    return answer if reply is None else reply


def _failure(test: Any, message: str, msg: Any) -> BaseException:
    from .redaction import redact

    if hasattr(test, "_formatMessage"):
        message = test._formatMessage(msg, message)
    elif msg is not None:  # a pytest class, which is no TestCase
        message = f"{message} : {msg}"
    failure: type[BaseException] = getattr(test, "failureException", AssertionError)
    return failure(redact(message))


def _outcome(result: Result, answer: object) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "passed": result.passed,
        "score": result.score,
        "message": result.message,
        "answer": _text_of(answer) if result.masked is None else result.masked,
        "masked": result.masked is not None,
        "hits": result.hits,
    }
    if result.masked is not None:
        from .trace.sensitive import fingerprints, masked_values

        found = result.sensitive or masked_values(_text_of(answer) or "", result.masked)
        fields["sensitive"] = fingerprints(found)
    if result.decided_by:
        fields["decided_by"] = result.decided_by
    return fields


def _text_of(answer: object) -> str | None:
    if answer is None or isinstance(answer, str):
        return answer
    from .dialects.objects import as_answer

    return as_answer(answer)


def _what_was_asked(arguments: dict[str, Any]) -> dict[str, Any]:
    fields = {}
    for name in _EXPECTATIONS:
        if name in arguments:
            fields["expected"] = _shown(arguments[name])
    if arguments.get("context") is not None:
        context = _shown(arguments["context"])
        fields["context"] = context if isinstance(context, list) else [context]
    return fields


def _shown(value: object) -> str | list[str]:
    """An argument as text. Only containers that can be read twice are listed."""
    is_enum = isinstance(value, type) and issubclass(value, Enum)
    if is_enum or isinstance(value, (list, tuple, set, frozenset)):
        assert isinstance(value, Iterable)
        return [_shown_item(item) for item in value]
    return _shown_item(value)


def _shown_item(item: object) -> str:
    if isinstance(item, Enum):
        return item.value if isinstance(item.value, str) else item.name
    if isinstance(item, re.Pattern):
        return f"/{item.pattern}/"
    if isinstance(item, (list, tuple)) and all(isinstance(part, str) for part in item):
        return " or ".join(item)
    return str(item)
