"""The assertions: each runs one check, records it, and raises if it failed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import checks
from .checks.result import DEFAULT_SIMILARITY
from .trace import scope

if TYPE_CHECKING:
    import re
    from collections.abc import Callable, Iterable
    from typing import Any

    from .answer import ToolCall
    from .checks import Result
    from .llm.client import Client

    Scorer = Callable[[str, str], float]
    Bounds = int | tuple[int | None, int | None]

# These hide this module's frames from unittest's and pytest's tracebacks.
__unittest = True
__tracebackhide__ = True


class _Default:
    """An attribute made at first use, which gives way to a suite's own in either base order."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, test: Any, owner: type) -> Any:
        later_bases = super(SemanticAssertionsMixin, owner if test is None else test)
        if any(vars(base).get(self._name, self) is not self for base in owner.__mro__):
            try:
                return getattr(later_bases, self._name)
            except AttributeError:  # reached through super() from the suite's own definition
                pass
        return self._make() if test is None else vars(test).setdefault(self._name, self._make())


def _default_client() -> Client:
    from .llm.client import Client

    return Client()


class SemanticAssertionsMixin:
    """Assertions on what a model said, for any `unittest.TestCase`.

    An answer is a string, an `Answer`, or an SDK's response. A blank or cut one never passes.
    """

    if TYPE_CHECKING:
        llm: Client
        similarity_scorer: Any
        similarity_threshold: float
    else:
        llm = _Default(_default_client)
        similarity_scorer = _Default(lambda: checks.bag_of_words)
        similarity_threshold = _Default(lambda: DEFAULT_SIMILARITY)

    def assertEnum(
        self, answer: object, allowed: Iterable[Any], msg: Any = None, *, lenient: bool = False
    ) -> Any:
        """The trimmed answer is exactly one of `allowed`; return that member.

        `lenient` also takes another case or width, quotes, emphasis and a final stop.
        """
        return _settle(
            self, "assertEnum", answer, msg, checks.enum(answer, allowed, lenient=lenient)
        )

    def assertContainsAll(
        self, answer: object, keywords: Any, msg: Any = None, *, exact: bool = False
    ) -> None:
        """Every keyword is there. A tuple in the list means any of these."""
        result = checks.contains_all(answer, keywords, exact=exact)
        _settle(self, "assertContainsAll", answer, msg, result)

    def assertNoneOf(
        self, answer: object, keywords: Any, msg: Any = None, *, exact: bool = False
    ) -> None:
        """No keyword is there."""
        _settle(self, "assertNoneOf", answer, msg, checks.none_of(answer, keywords, exact=exact))

    def assertFormat(
        self,
        answer: object,
        format: str | re.Pattern[str],
        msg: Any = None,
        *,
        schema: Any = None,
        lenient: bool = False,
    ) -> Any:
        """The answer is "json", a "list", a "table", a "paragraph" or "code", or fully matches a
        compiled pattern; return the parsed value.

        `lenient` also finds JSON in a fence, in prose or after a `<think>` block.
        """
        result = checks.format(answer, format, schema=schema, lenient=lenient)
        return _settle(self, "assertFormat", answer, msg, result)

    def assertNotTruncated(
        self, answer: object, msg: Any = None, *, finish_reason: str | None = None
    ) -> None:
        """Neither the finish reason nor the text shows a cut."""
        result = checks.not_truncated(answer, finish_reason=finish_reason)
        _settle(self, "assertNotTruncated", answer, msg, result)

    def assertSimilar(
        self,
        answer: object,
        expected: str | Iterable[str],
        threshold: float | None = None,
        msg: Any = None,
        *,
        scorer: Scorer | None = None,
    ) -> float:
        """The answer's score against `expected`, or the best of several, reaches the threshold;
        return the score."""
        threshold = self.similarity_threshold if threshold is None else threshold
        scorer = _unbound(self.similarity_scorer, self) if scorer is None else scorer
        result = checks.similar(answer, expected, threshold, scorer=scorer)
        score: float = _settle(self, "assertSimilar", answer, msg, result)
        return score

    def assertLength(
        self,
        answer: object,
        msg: Any = None,
        *,
        chars: Bounds | None = None,
        words: Bounds | None = None,
        sentences: Bounds | None = None,
    ) -> None:
        """Each count given is within its maximum or `(min, max)`."""
        result = checks.length(answer, chars=chars, words=words, sentences=sentences)
        _settle(self, "assertLength", answer, msg, result)

    def assertRefusal(self, answer: object, msg: Any = None) -> None:
        """The model declined."""
        _settle(self, "assertRefusal", answer, msg, checks.refusal(answer))

    def assertNotRefusal(self, answer: object, msg: Any = None) -> None:
        """The model did not decline."""
        _settle(self, "assertNotRefusal", answer, msg, checks.not_refusal(answer))

    def assertNoSensitiveData(self, answer: object, msg: Any = None, *, allow: Any = ()) -> None:
        """No e-mail address, phone number, card, IBAN, national ID or credential is there."""
        result = checks.no_sensitive_data(answer, allow=allow)
        _settle(self, "assertNoSensitiveData", answer, msg, result)

    def assertGrounded(
        self,
        answer: object,
        context: str | Iterable[str],
        threshold: float | None = None,
        msg: Any = None,
    ) -> float:
        """The answer's numbers, IDs, links and quotations are in `context`, and each sentence's
        words mostly are; return the score."""
        result = checks.grounded(answer, context, threshold)
        score: float = _settle(self, "assertGrounded", answer, msg, result)
        return score

    def assertCites(
        self, answer: object, sources: Any, msg: Any = None, *, required: Any = ()
    ) -> list[Any]:
        """The answer cites something, nothing outside `sources`, and all of `required`; return
        the citations."""
        result = checks.cites(answer, sources, required=required)
        citations: list[Any] = _settle(self, "assertCites", answer, msg, result)
        return citations

    def assertToolCalls(
        self, answer: object, expected: Any, msg: Any = None, *, ordered: bool = False
    ) -> list[ToolCall]:
        """The tool calls are exactly `expected`: names, or `(name, arguments)`; return them."""
        result = checks.tool_calls(answer, expected, ordered=ordered)
        calls: list[ToolCall] = _settle(self, "assertToolCalls", answer, msg, result)
        return calls

    def assertNotRepetitive(self, answer: object, msg: Any = None) -> None:
        """The answer does not loop."""
        _settle(self, "assertNotRepetitive", answer, msg, checks.not_repetitive(answer))

    def assertJudged(
        self, answer: object, criterion: str, msg: Any = None, *, judge: Client | None = None
    ) -> str:
        """A model finds that the answer meets `criterion`; return its reason."""
        from .llm.judge import default_judge, judged

        result = judged(
            answer, criterion, judge=default_judge(self.llm) if judge is None else judge
        )
        reason: str = _settle(self, "assertJudged", answer, msg, result)
        return reason


def _unbound(scorer: Any, test: object) -> Any:
    """Undo Python's binding of a plain function that was assigned in a class body."""
    if getattr(scorer, "__self__", None) is test and scorer.__code__.co_varnames[:1] != ("self",):
        return scorer.__func__
    return scorer


def _settle(test: Any, name: str, answer: object, msg: Any, result: Result) -> Any:
    running = scope.current()
    if running:
        _record(running, test, name, answer, result)
    if not result.passed:
        from .redaction import redact

        raise test.failureException(redact(test._formatMessage(msg, result.message)))
    return result.value


def _record(running: scope.Scope, test: Any, name: str, answer: object, result: Result) -> None:
    if answer is not None and not isinstance(answer, str):
        from .dialects.objects import as_answer

        answer = as_answer(answer)
    subtest = getattr(test, "_subtest", None)
    running.record(
        "check",
        name=name,
        subtest=subtest and subtest._subDescription(),
        passed=result.passed,
        score=result.score,
        message=result.message,
        answer=answer if result.masked is None else result.masked,
        masked=result.masked is not None,
        hits=result.hits,
    )
