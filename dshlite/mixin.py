"""The assertions. Each names a check, which `asserting.settle` runs, records and raises."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from typing import TYPE_CHECKING, Any, Literal, Optional, TypeVar, Union, overload

from . import checks
from .answer import ToolCall
from .asserting import run_to_its_end, settle
from .checks import result as types
from .checks.result import DEFAULT_SIMILARITY, Result, name_of
from .redaction import keep_environment_keys_secret
from .settings import SECOND_OPINION, is_on

if TYPE_CHECKING:
    from .llm.client import Client

# These hide this module's frames from unittest's and pytest's tracebacks.
__unittest = True
__tracebackhide__ = True

Label = TypeVar("Label", bound=Union[str, Enum])
Member = TypeVar("Member", bound=Enum)
_Decider = tuple[Callable[..., Result], dict[str, Any]]  # a check, and the options that it needs


class _Default:
    """An attribute made at first use, which gives way to a suite's own in either base order."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, test: Any, owner: type) -> Any:
        later_bases = super(SemanticAssertionsMixin, owner if test is None else test)
        with suppress(AttributeError):
            return getattr(later_bases, self._name)
        if test is None:
            return self._make()
        return vars(test).setdefault(self._name, self._make())


def _default_client() -> Client:
    from .llm.client import Client

    return Client()


class SemanticAssertionsMixin:
    """Assertions on what a model said, for any `unittest.TestCase` or pytest class.

    An answer is a string, an `Answer`, an SDK's response, or an agent's run. A blank or cut
    answer fails every assertion.
    """

    if TYPE_CHECKING:
        llm: Client
        second_opinion: Union[bool, types.Judge]
        similarity_scorer: Any  # a `Scorer`; mypy would take a function here for a method
        similarity_threshold: float
    else:
        llm = _Default(_default_client)
        second_opinion = _Default(lambda: is_on(SECOND_OPINION))
        similarity_scorer = _Default(lambda: checks.bag_of_words)
        similarity_threshold = _Default(lambda: DEFAULT_SIMILARITY)

    def _callTestMethod(self, method: Callable[[], object]) -> None:
        call = super()._callTestMethod  # type: ignore[misc]
        is_plain_test_case = call.__module__ == "unittest.case"  # others may await the test
        call(run_to_its_end(method) if is_plain_test_case else method)

    def assertPasses(
        self,
        answer: object,
        check: Callable[..., Union[Result, bool]],
        msg: Any = None,
        **arguments: Any,
    ) -> Any:
        """`check(answer, **arguments)` returns True or a passing `Result`; return its `value`."""
        return settle(self, name_of(check), check, answer, msg, **arguments)

    @overload
    def assertEnum(
        self, answer: object, allowed: type[Member], msg: Any = None, *, lenient: bool = False
    ) -> Member: ...

    @overload
    def assertEnum(
        self,
        answer: object,
        allowed: Union[types.Several[Label], Iterator[Label]],
        msg: Any = None,
        *,
        lenient: bool = False,
    ) -> Label: ...

    def assertEnum(
        self, answer: object, allowed: Any, msg: Any = None, *, lenient: bool = False
    ) -> Any:
        """The trimmed answer is exactly one of `allowed`; return that member.

        `lenient` also takes another case or width, quotes, emphasis and a final stop.
        """
        return settle(
            self, "assertEnum", checks.enum, answer, msg, allowed=allowed, lenient=lenient
        )

    def assertContainsAll(
        self, answer: object, keywords: types.Keywords, msg: Any = None, *, exact: bool = False
    ) -> None:
        """Every keyword is there. A tuple in the list means any of these."""
        check = checks.contains_all
        settle(self, "assertContainsAll", check, answer, msg, keywords=keywords, exact=exact)

    def assertNoneOf(
        self, answer: object, keywords: types.Keywords, msg: Any = None, *, exact: bool = False
    ) -> None:
        """No keyword is in any reply of the answer, or in the arguments of its tool calls."""
        settle(self, "assertNoneOf", checks.none_of, answer, msg, keywords=keywords, exact=exact)

    @overload
    def assertFormat(
        self,
        answer: object,
        format: Literal["json"],
        msg: Any = None,
        *,
        schema: Any = None,
        lenient: bool = False,
    ) -> Any: ...

    @overload
    def assertFormat(
        self, answer: object, format: Literal["list"], msg: Any = None
    ) -> list[str]: ...

    @overload
    def assertFormat(
        self, answer: object, format: Literal["table"], msg: Any = None
    ) -> list[list[str]]: ...

    @overload
    def assertFormat(
        self, answer: object, format: Literal["paragraph", "code"], msg: Any = None
    ) -> str: ...

    @overload
    def assertFormat(
        self, answer: object, format: re.Pattern[str], msg: Any = None
    ) -> re.Match[str]: ...

    def assertFormat(
        self,
        answer: object,
        format: types.Format,
        msg: Any = None,
        *,
        schema: Any = None,
        lenient: bool = False,
    ) -> Any:
        """The answer is "json", a "list", a "table", a "paragraph" or "code", or fully matches a
        compiled pattern; return the parsed value.

        `lenient` also finds JSON in a fence, in prose or after a model's reasoning.
        """
        arguments = {"format": format, "schema": schema, "lenient": lenient}
        return settle(self, "assertFormat", checks.format, answer, msg, **arguments)

    def assertLength(
        self,
        answer: object,
        msg: Any = None,
        *,
        chars: Optional[types.Bounds] = None,
        words: Optional[types.Bounds] = None,
        sentences: Optional[types.Bounds] = None,
    ) -> None:
        """Each count given is within its maximum or `(min, max)`."""
        limits = {"chars": chars, "words": words, "sentences": sentences}
        settle(self, "assertLength", checks.length, answer, msg, **limits)

    def assertCites(
        self,
        answer: object,
        sources: types.Sources,
        msg: Any = None,
        *,
        required: types.Sources = (),
    ) -> list[Any]:
        """The answer cites something, nothing outside `sources`, and all of `required`; return
        the citations."""
        citations: list[Any] = settle(
            self, "assertCites", checks.cites, answer, msg, sources=sources, required=required
        )
        return citations

    def assertToolCalls(
        self,
        answer: object,
        expected: Optional[types.ExpectedCalls] = None,
        msg: Any = None,
        *,
        ordered: bool = False,
        including: types.ExpectedCalls = (),
        excluding: types.ExpectedCalls = (),
    ) -> list[ToolCall]:
        """The tool calls are exactly `expected`, have each of `including`, and have none of
        `excluding`; return them. All three hold names, or `(name, arguments)`."""
        asked = {"expected": expected, "including": including, "excluding": excluding}
        calls: list[ToolCall] = settle(
            self, "assertToolCalls", checks.tool_calls, answer, msg, ordered=ordered, **asked
        )
        return calls

    def assertNotTruncated(
        self, answer: object, msg: Any = None, *, finish_reason: Optional[str] = None
    ) -> None:
        """Neither the finish reason nor the text shows a cut."""
        check = checks.not_truncated
        settle(self, "assertNotTruncated", check, answer, msg, finish_reason=finish_reason)

    def assertNotRepetitive(self, answer: object, msg: Any = None) -> None:
        """The answer does not loop."""
        settle(self, "assertNotRepetitive", checks.not_repetitive, answer, msg)

    def assertNoSensitiveData(
        self, answer: object, msg: Any = None, *, allow: types.Allowed = ()
    ) -> None:
        """No e-mail address, phone number, card, IBAN, national ID or credential is in any reply
        of the answer, or in the arguments of its tool calls."""
        keep_environment_keys_secret()  # those of the app's own SDK count too
        settle(self, "assertNoSensitiveData", checks.no_sensitive_data, answer, msg, allow=allow)

    def assertSimilar(
        self,
        answer: object,
        expected: types.Texts,
        threshold: Optional[float] = None,
        msg: Any = None,
        *,
        scorer: Optional[types.Scorer] = None,
        same: types.Synonyms = (),
    ) -> float:
        """The answer's score against `expected`, or the best of several, reaches the threshold;
        return the score. `same` lists groups of words that mean the same here."""
        if scorer is None:
            scorer = _unbound(self.similarity_scorer, self)
        counts_words = scorer is checks.bag_of_words or scorer is checks.coverage
        check, options = _decider(self, "similar", may_ask=counts_words and threshold is None)
        if check is checks.similar:
            options["threshold"] = self.similarity_threshold if threshold is None else threshold
        options.update(expected=expected, scorer=scorer, same=same)
        score: float = settle(self, "assertSimilar", check, answer, msg, **options)
        return score

    def assertGrounded(
        self,
        answer: object,
        context: types.Texts,
        threshold: Optional[float] = None,
        msg: Any = None,
    ) -> float:
        """`context` supports all that the answer claims; return the score.

        A judge settles what words cannot. With a `threshold`, such as 0.75, shared words estimate
        it instead, which needs no model but passes many unsupported claims.
        """
        if threshold is None:
            check, options = _with_a_judge(self, "grounded")
        else:
            check, options = checks.grounded, {"threshold": threshold}
        score: float = settle(
            self, "assertGrounded", check, answer, msg, context=context, **options
        )
        return score

    def assertRefusal(self, answer: object, msg: Any = None) -> None:
        """The model declined."""
        check, options = _decider(self, "refusal")
        settle(self, "assertRefusal", check, answer, msg, **options)

    def assertNotRefusal(self, answer: object, msg: Any = None) -> None:
        """The model did not decline."""
        check, options = _decider(self, "not_refusal")
        settle(self, "assertNotRefusal", check, answer, msg, **options)

    def assertJudged(
        self,
        answer: object,
        criterion: str,
        msg: Any = None,
        *,
        question: Optional[str] = None,
        context: Optional[types.Texts] = None,
        judge: Optional[types.Judge] = None,
    ) -> str:
        """A model finds that the answer meets `criterion`; return its reason."""
        from .llm.judge import default_judge, judged

        if judge is None:
            judge = default_judge(self.llm)
        task = {"criterion": criterion, "question": question, "context": context}
        reason: str = settle(self, "assertJudged", judged, answer, msg, judge=judge, **task)
        return reason


def _decider(test: SemanticAssertionsMixin, name: str, may_ask: bool = True) -> _Decider:
    """The check of this name, by words alone or with a second opinion."""
    asks = may_ask and test.second_opinion
    return _with_a_judge(test, name) if asks else (getattr(checks, name), {})


def _with_a_judge(test: SemanticAssertionsMixin, name: str) -> _Decider:
    from .llm import second_opinion
    from .llm.judge import default_judge

    judge = test.second_opinion
    if judge is True or not judge:
        judge = default_judge(test.llm)
    return getattr(second_opinion, name), {"judge": judge}


def _unbound(scorer: Any, test: object) -> Any:
    """Undo Python's binding of a plain function that was assigned in a class body."""
    is_bound = getattr(scorer, "__self__", None) is test
    if is_bound and scorer.__code__.co_varnames[:1] != ("self",):
        return scorer.__func__
    return scorer
