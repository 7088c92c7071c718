"""The path that every assertion takes: run its check, record the result, and raise a failure."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from enum import Enum
from functools import wraps
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any

from .answer import Answer
from .checks.result import Result, run_check
from .redaction import keep_environment_keys_secret, redact
from .trace import scope

__unittest = True
__tracebackhide__ = True

# The arguments that say what an assertion wants, which reports show beside the answer.
_EXPECTATIONS = ("expected", "keywords", "allowed", "format", "criterion", "sources")
_OTHER_DEMANDS = ("context", "including", "excluding")  # which have fields of their own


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
    asked = {key: arguments[key] for key in (*_EXPECTATIONS, *_OTHER_DEMANDS) if key in arguments}
    for key, value in asked.items():
        if isinstance(value, Iterator):  # both the check and the record read it
            asked[key] = list(value)
            arguments[key] = iter(asked[key])
    running = scope.current()
    if running:
        running.raise_if_unanswered()
    answer = _with_what_capture_knows(answer)
    if running and name == "assertNotTruncated":  # the others allow a label from `max_tokens=1`
        answer = _as_the_service_sent_it(answer, running)
    result = run_check(check, answer, **arguments)
    if not result.passed:
        keep_environment_keys_secret()  # the message quotes the answer, which may echo one
    if result.masked is not None:
        result = _with_leaks_masked(result, answer)
    if running:
        subtest = getattr(test, "_subtest", None)
        running.record(
            "check",
            name=name,
            subtest=subtest and subtest._subDescription(),
            **_outcome(result, answer),
            **_what_was_asked(asked),
        )
    if not result.passed:
        raise _failure(test, result.message, msg)
    return result.value


def run_to_its_end(method: Callable[[], object]) -> Callable[[], object]:
    """Guard a test method. unittest passes an `async def` or a generator without running it."""

    @wraps(method)
    def guarded() -> object:
        returned = method()
        if isinstance(returned, CoroutineType):
            returned.close()
            raise TypeError("nothing awaits this test; inherit unittest.IsolatedAsyncioTestCase")
        if isinstance(returned, (GeneratorType, AsyncGeneratorType)):
            raise TypeError("a test that holds `yield` never runs; use @cases or subTest")
        return returned

    return guarded


def _with_what_capture_knows(answer: object) -> object:
    """An app returns plain text, but a `capture()` block may have seen the service cut it."""
    block = sys.modules.get(f"{__package__}.capture.block")  # loaded if there has been one
    if block is None or type(answer) is not str:
        return answer
    reply = block.cut_reply(answer)
    return answer if reply is None else reply


def _as_the_service_sent_it(answer: object, running: scope.Scope) -> object:
    """With no block too, a test or its fixtures may have had this text in a reply that was cut."""
    for owner in (running, *running.fixtures) if type(answer) is str else ():
        if (reply := owner.cut_replies.get(str(answer).strip())) is not None:
            return reply
    return answer


def _with_leaks_masked(result: Result, answer: object) -> Result:
    """A user's check may mask a value in the answer, and still quote it in its message."""
    from .trace.sensitive import masked_values

    leaks = result.sensitive or masked_values(_text_of(answer) or "", result.masked or "")
    message = result.message
    for value in sorted(leaks, key=len, reverse=True):
        message = message.replace(value, f"[{leaks[value]}]")
    return result._replace(message=message, sensitive=leaks)


def _failure(test: Any, message: str, msg: Any) -> BaseException:
    if hasattr(test, "_formatMessage"):
        message = test._formatMessage(msg, message)
    elif msg is not None:  # a pytest class, which is no TestCase
        message = f"{message} : {msg}"
    failure: type[BaseException] = getattr(test, "failureException", AssertionError)
    return failure(redact(message))


def _outcome(result: Result, answer: object) -> dict[str, Any]:
    text = _text_of(answer)
    fields: dict[str, Any] = {
        "passed": result.passed,
        "score": result.score,
        "message": result.message,
        "answer": text if result.masked is None else result.masked,
        "masked": result.masked is not None,
        "hits": result.hits,
    }
    if result.masked is not None:
        from .trace.sensitive import fingerprints

        fields["sensitive"] = fingerprints(result.sensitive or {})
    if result.decided_by:
        fields["decided_by"] = result.decided_by
    if result.culprits is not None:
        fields["culprits"] = result.culprits
    if isinstance(text, Answer) and (text.steps or text.tool_calls) and result.masked is None:
        from .dialects.transcript import unseen_turns

        fields.update(unseen_turns(text))
    return fields


def _text_of(answer: object) -> str | None:
    if answer is None or isinstance(answer, str):
        return answer
    from .dialects.objects import as_answer

    return as_answer(answer)


def _what_was_asked(arguments: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in arguments.items():
        if value is None:
            continue
        shown = _shown(value)
        if name in _EXPECTATIONS:
            fields["expected"] = shown
        elif shown:
            fields[name] = shown if isinstance(shown, list) else [shown]
    return fields


def _shown(value: Any) -> str | list[str]:
    """An argument as text. Only containers that can be read twice are listed."""
    is_enum = isinstance(value, type) and issubclass(value, Enum)
    if is_enum or isinstance(value, (list, tuple, set, frozenset)):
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
