"""What every check shares: its result, and the gate that keeps an unusable answer from passing."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, NoReturn, Optional, TypeVar, cast

from ..answer import Answer, is_blank
from ..text.display import excerpt
from ..text.reasoning import split_reasoning

DEFAULT_SIMILARITY = 0.75


class Result(NamedTuple):
    """A check's verdict. It is true if the check passed."""

    passed: bool
    message: str = ""  # of a failure: what was expected, what was found, and the likely remedy
    value: Any = None  # what the assertion returns
    score: Optional[float] = None  # 0 to 1, from checks that grade
    hits: Optional[dict[str, list[Any]]] = None  # the "good" or "bad" keywords, to be marked
    masked: Optional[str] = None  # the answer as reports may show it, if it holds sensitive data
    sensitive: Optional[dict[str, str]] = None  # each such value with its kind, to be masked
    decided_by: Optional[str] = None  # "words" or "judge", when a second opinion was asked for

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        detail = f"value={self.value!r}" if self.passed else repr(self.message)
        return f"Result({self.passed}, {detail})"


Check = TypeVar("Check", bound=Callable[..., Result])


def explain(headline: str, **details: Optional[str]) -> str:
    """Lay out a failure: the headline, then an indented `name: text` line for each detail."""
    lines = [f"{name}: {text}" for name, text in details.items() if text]
    return "\n  ".join([headline, *lines])


class _UnusableAnswer(AssertionError):
    """The answer fails every check, whatever the check asks for."""


def check(function: Check) -> Check:
    """Mark a check, so that an answer which `read` refuses gives a failed `Result`."""

    @wraps(function)
    def gated(*args: Any, **kwargs: Any) -> Result:
        try:
            return function(*args, **kwargs)
        except _UnusableAnswer as fault:
            return Result(False, str(fault))

    return cast(Check, gated)


def read(answer: object, *, whole: bool = False, blocked_ok: bool = False) -> str:
    """Return the text to check, as an `Answer` if more than the text is known.

    A blank or cut answer fails the check. Reasoning is left out, but `whole` keeps it in a plain
    string, where the app's user would see it. `blocked_ok` lets through an answer that the
    provider's filter stopped.
    """
    if type(answer) is str and split_reasoning(answer)[0] is None:
        if is_blank(answer):
            _refuse_blank(answer)
        return answer
    text = cast(Answer, read_unchecked(answer))  # more than the text is known
    if text.cut:
        from ..dialects.faults import raise_service_fault

        raise_service_fault(text.raw)  # a service that broke down has given no answer to judge
    if blocked_ok and text.is_blocked:
        return text
    if text.cut and not text.allow_truncated:
        _refuse(text.cut, ends=text and excerpt(text, len(text)))
    if text.is_blank:
        _refuse_blank(text)
    return as_the_user_sees_it(text) if whole else text


def as_the_user_sees_it(text: str) -> str:
    """A plain string with its reasoning back in it, since no service has taken that out."""
    if isinstance(text, Answer) and isinstance(text.raw, str):
        return text.raw
    return text


def read_unchecked(answer: object) -> str:
    """The answer as `read` gives it, even if it is blank or cut."""
    if answer is None:
        _refuse("expected an answer, found None", fix="check that the call returns its text")
    return _without_reasoning(answer if type(answer) is str else _as_answer(answer))


def _as_answer(response: object) -> Answer:
    if isinstance(response, Answer):
        return response
    from ..dialects.objects import as_answer  # most tests pass a string, and need not load this

    return as_answer(response)


def _without_reasoning(text: str) -> str:
    """Set a plain text's reasoning aside. The result keeps the text as it came in `raw`."""
    is_from_a_service = isinstance(text, Answer) and (text.raw is not None or text.reasoning)
    if is_from_a_service:
        return text
    reasoning, rest = split_reasoning(text)
    if reasoning is None:
        return text
    answer = Answer(rest)
    vars(answer).update(getattr(text, "__dict__", {}), reasoning=reasoning, raw=text)
    return answer


def _refuse_blank(text: str) -> NoReturn:
    if isinstance(text, Answer) and text.reasoning:
        _refuse(
            "expected an answer, found reasoning and then blank text",
            reasoning=excerpt(text.reasoning, len(text.reasoning)),
            fix="if the reply was truncated, raise the token limit; reasoning counts towards it",
        )
    _refuse(
        f"expected an answer, found empty or blank text: {excerpt(text)}",
        fix="check the prompt and the token limit, and that the call returns its text",
    )


def _refuse(headline: str, **details: str) -> NoReturn:
    raise _UnusableAnswer(explain(headline, **details))
