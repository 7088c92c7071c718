"""What every check shares: its result, and the gate that keeps an unusable answer from passing.

`run_check` puts a user's own function behind the same gate. The types of the assertions' arguments
come last, in forms that Python 3.9 can evaluate.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial, wraps
from typing import Any, Literal, NamedTuple, NoReturn, Optional, Protocol, TypeVar, Union, cast

from ..answer import Answer, ToolCall, is_blank
from ..text.display import excerpt
from ..text.reasoning import split_reasoning

# Not `__unittest` too: it would cut a traceback short, before the line of a user's own check.
__tracebackhide__ = True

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
    culprits: Optional[list[str]] = None  # the tool calls or earlier replies that made a run fail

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


def failed(headline: str, **details: Optional[str]) -> Result:
    return Result(False, explain(headline, **details))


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
        from ..dialects.wire import raise_service_fault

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
    return text.raw if isinstance(text, Answer) and isinstance(text.raw, str) else text


def read_unchecked(answer: object) -> str:
    """The answer as `read` gives it, even if it is blank or cut."""
    if answer is None:
        _refuse("expected an answer, found None", fix="check that the call returns its text")
    if not (type(answer) is str or isinstance(answer, Answer)):
        from ..dialects.objects import as_answer  # most tests pass a string, and need not load this

        answer = as_answer(answer)
    if isinstance(answer, Answer) and (answer.raw is not None or answer.reasoning):
        return answer  # a service has set its reasoning aside
    reasoning, rest = split_reasoning(answer)
    if reasoning is None:
        return answer
    said = Answer(rest)
    vars(said).update(getattr(answer, "__dict__", {}), reasoning=reasoning, raw=answer)
    return said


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
    name = name_of(function)
    if str(getattr(function, "__module__", "")).startswith("dshlite."):
        outcome = function(answer, **arguments)  # it passes the answer through `read` its own way
        if not isinstance(outcome, Result):  # such as a scorer, which is no check
            raise _no_verdict(outcome, name)
        return outcome
    text = read(answer)
    try:
        outcome = function(text, **arguments)
    except AssertionError as error:
        return failed(str(error) or f"{name} failed an assert statement", answer=excerpt(text))
    result = Result(outcome) if isinstance(outcome, bool) else outcome
    if not isinstance(result, Result) or not isinstance(result.passed, bool):
        raise _no_verdict(outcome, name)
    if result.score is not None and not -1 <= result.score <= 1.000001:  # as a cosine may be
        raise ValueError(f"{name} gave the score {result.score!r}; use 0 to 1")
    # The trace and the reports cannot take a list of faults, or NumPy's number.
    message = str(result.message or "")
    score = None if result.score is None else float(result.score)
    if not (result.passed or message):
        message = explain(f"the answer does not pass {name}", answer=excerpt(result.masked or text))
    return result._replace(message=message, score=score)


def _no_verdict(outcome: object, name: str) -> TypeError:
    found = "None" if outcome is None else f"a {type(outcome).__name__}"
    if isinstance(outcome, Result):
        found += f" whose `passed` is a {type(outcome.passed).__name__}"
    return TypeError(
        f"the check {name} returned {found}; return True, False or a Result, "
        "and end a check that uses assert with `return True`"
    )


Item = TypeVar("Item", covariant=True)


class Several(Protocol[Item]):
    """A list, a tuple, a set or the like, but not a `str`, whose `__contains__` is narrower."""

    def __iter__(self) -> Iterator[Item]: ...

    def __contains__(self, value: object, /) -> bool: ...


class Judge(Protocol):
    """A `Client`, or anything else that answers a prompt."""

    def complete(self, prompt: str, /, *, system: str) -> object: ...


Keyword = Union[str, float, re.Pattern[str]]
Keywords = Union[Keyword, Iterable[Union[Keyword, Sequence[Keyword]]]]  # an inner one: any of these
Format = Union[Literal["json", "list", "table", "paragraph", "code"], re.Pattern[str]]
Texts = Union[str, Iterable[str]]
Scorer = Callable[[str, str], float]
Synonyms = Iterable[Several[str]]
Bounds = Union[int, tuple[Optional[int], Optional[int]]]  # a maximum, or (minimum, maximum)
Allowed = Union[str, re.Pattern[str], Iterable[Union[str, re.Pattern[str]]]]
Sources = Union[str, int, Iterable[Union[str, int]]]
ExpectedCall = Union[str, tuple[str, Mapping[str, Any]], ToolCall]
ExpectedCalls = Union[str, Iterable[ExpectedCall]]
