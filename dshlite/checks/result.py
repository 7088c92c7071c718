"""What every check shares: its result, and the gate that keeps an unusable answer from passing."""

from __future__ import annotations

from functools import wraps
from typing import TYPE_CHECKING

from ..answer import Answer, describe_cut, is_blank
from ..text.display import excerpt

if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Check = TypeVar("Check", bound="Callable[..., Result]")

DEFAULT_SIMILARITY = 0.75


class Result:
    """A check's verdict; true if it passed."""

    __slots__ = ("hits", "masked", "message", "passed", "score", "value")

    def __init__(
        self,
        passed: bool,
        message: str = "",
        *,
        value: Any = None,
        score: float | None = None,
        hits: dict[str, list[Any]] | None = None,
        masked: str | None = None,
    ) -> None:
        self.passed = passed
        self.message = message  # of a failure: expected, found, where, and the likely remedy
        self.value = value  # what the assertion returns
        self.score = score  # 0 to 1, from checks that grade
        self.hits = hits  # the "good" or "bad" keywords that were found, for reports to mark
        self.masked = masked  # the answer as reports may show it, if it holds sensitive data

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        detail = f"value={self.value!r}" if self.passed else repr(self.message)
        return f"Result({self.passed}, {detail})"


def explain(headline: str, **details: str | None) -> str:
    """Lay out a failure: the headline, then an indented `name: text` line for each detail."""
    return "\n  ".join([headline, *(f"{name}: {text}" for name, text in details.items() if text)])


class _Unusable(Exception):
    """The answer fails every check, whatever it asks for."""


def check(function: Check) -> Check:
    """Mark a check. It validates its arguments, then gets its answer through `read`."""

    @wraps(function)
    def gated(*args: Any, **kwargs: Any) -> Result:
        try:
            return function(*args, **kwargs)
        except _Unusable as fault:
            return Result(False, str(fault))

    return gated  # type: ignore[return-value]


def read(answer: object) -> str:
    """Return a plain string as it is and a response as an `Answer`; fail a blank or cut one."""
    if answer is None:
        raise _Unusable(
            explain("expected an answer, found None", fix="check that the call returns its text")
        )
    if type(answer) is str:
        text, blank = answer, is_blank(answer)
    else:
        text = reply = answer if isinstance(answer, Answer) else _from_response(answer)
        cut = None if reply.allow_truncated else describe_cut(reply.finish_reason)
        if cut:
            raise _Unusable(explain(cut, ends=excerpt(reply, len(reply))))
        blank = reply.is_blank
    if blank:
        raise _Unusable(
            explain(
                f"expected an answer, found empty or blank text: {excerpt(text)}",
                fix="check the prompt and the token limit, and that the call returns its text",
            )
        )
    return text


def _from_response(response: object) -> Answer:
    from ..dialects.objects import as_answer

    return as_answer(response)
