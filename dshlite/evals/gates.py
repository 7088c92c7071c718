"""What each field of a case asks of an answer, put to the same check as its assertion."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import checks
from ..answer import Answer
from ..casefiles.cells import as_list
from ..checks.result import Result
from .cases import Case

if TYPE_CHECKING:
    from ..llm.client import Client

_ONE_CHECK_AN_ITEM = frozenset({"rubric", "checks"})
_SECOND_OPINION_FIELDS = ("reference", "grounded", "should_refuse")


class Reply(NamedTuple):
    """What a case got."""

    answer: object
    calls: Sequence[Answer] = ()  # to a model, which the target made for it


def demands(case: Case) -> Iterable[tuple[str, Any]]:
    """The field and the value of each check that the case asks for."""
    if _ONE_CHECK_AN_ITEM.isdisjoint(case.asks):
        return case.asks.items()
    return [
        (field, item)
        for field, value in case.asks.items()
        for item in (as_list(value) if field in _ONE_CHECK_AN_ITEM else [value])
    ]


class Gates:
    """Each public method that is named after a field checks a reply against that field's value."""

    def __init__(
        self,
        scorer: Any = None,
        threshold: float | None = None,
        second_opinion: bool = False,
        team_checks: Mapping[str, Callable[[object, Case], Result]] | None = None,
    ) -> None:
        self._scorer = scorer
        self._threshold = threshold
        self._wants_second_opinion = second_opinion
        self._team_checks = team_checks or {}

    def fields_for_the_judge(self, fields: Iterable[str]) -> list[str]:
        return [field for field in fields if self._goes_to_the_judge(field)]

    def _goes_to_the_judge(self, field: str) -> bool:
        if not self._wants_second_opinion or field not in _SECOND_OPINION_FIELDS:
            return field == "rubric"
        # Embeddings and a scorer of the user's own are opinions already.
        return field != "reference" or self._scorer in (None, checks.coverage, checks.bag_of_words)

    def expected_keywords(self, keywords: list[Any], reply: Reply, case: Case) -> Result:
        return checks.contains_all(reply.answer, keywords)

    def forbidden_keywords(self, keywords: list[Any], reply: Reply, case: Case) -> Result:
        return checks.none_of(reply.answer, keywords)

    def pattern(self, patterns: str | list[str], reply: Reply, case: Case) -> Result:
        return checks.contains_all(reply.answer, list(map(re.compile, as_list(patterns))))

    def forbidden_pattern(self, patterns: str | list[str], reply: Reply, case: Case) -> Result:
        return checks.none_of(reply.answer, list(map(re.compile, as_list(patterns))))

    def required_format(self, format: Any, reply: Reply, case: Case) -> Result:
        return checks.format(reply.answer, format)

    def schema(self, schema: Any, reply: Reply, case: Case) -> Result:
        return checks.format(reply.answer, "json", schema=schema)

    def allowed(self, labels: list[str], reply: Reply, case: Case) -> Result:
        return checks.enum(reply.answer, labels)

    def max_chars(self, most: int, reply: Reply, case: Case) -> Result:
        return checks.length(reply.answer, chars=most)

    def sources(self, sources: list[Any], reply: Reply, case: Case) -> Result:
        return checks.cites(reply.answer, sources)

    def no_sensitive_data(self, _: bool, reply: Reply, case: Case) -> Result:
        return checks.no_sensitive_data(reply.answer)

    def tool_calls(self, expected: list[Any], reply: Reply, case: Case) -> Result:
        if not reply.calls and isinstance(reply.answer, str) and type(reply.answer) is not Answer:
            raise TypeError(
                "no model call of the target was seen, so its tool calls are unknown; have it "
                "call the model in this process, without --no-capture, or return the whole response"
            )
        return checks.tool_calls(reply.calls or reply.answer, expected)

    def reference(self, texts: str | list[str], reply: Reply, case: Case) -> Result:
        scorer = self._scorer or checks.coverage
        if self._goes_to_the_judge("reference"):
            return self._ask_second_opinion("similar", case, reply.answer, texts, scorer=scorer)
        return checks.similar(reply.answer, texts, self._threshold, scorer=scorer)

    def grounded(self, _: bool, reply: Reply, case: Case) -> Result:
        if self._goes_to_the_judge("grounded"):
            return self._ask_second_opinion("grounded", case, reply.answer, case.passages)
        return checks.grounded(reply.answer, case.passages)

    def should_refuse(self, should: bool, reply: Reply, case: Case) -> Result:
        if self._goes_to_the_judge("should_refuse"):
            name = "refusal" if should else "not_refusal"
            return self._ask_second_opinion(name, case, reply.answer)
        return checks.refusal(reply.answer) if should else checks.not_refusal(reply.answer)

    def rubric(self, criterion: str, reply: Reply, case: Case) -> Result:
        from ..llm.judge import judged

        question, context = _question_for_a_judge(case), case.passages or None
        return judged(
            reply.answer, criterion, question=question, context=context, judge=self._judge
        )

    def checks(self, name: str, reply: Reply, case: Case) -> Result:
        return self._team_checks[name](reply.answer, case)

    def _ask_second_opinion(self, name: str, case: Case, *arguments: Any, **options: Any) -> Result:
        from ..llm import second_opinion

        check: Callable[..., Result] = getattr(second_opinion, name)
        return check(*arguments, judge=self._judge, question=_question_for_a_judge(case), **options)

    @cached_property
    def _judge(self) -> Client:
        from ..llm.judge import default_judge  # stored answers mostly need no model

        return default_judge(None)


def _question_for_a_judge(case: Case) -> str | None:
    """A question such as "And for shoes?" means nothing without the turns before it."""
    if not case.history:
        return case.question or None
    turns = [f"{turn['role']}: {turn['content']}" for turn in case.history if turn.get("content")]
    return "\n".join([*turns, f"user: {case.question}"])
