"""A case, and the rules by which a row that could never be checked is refused."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .. import checks
from ..answer import Answer
from ..casefiles.casefile import CaseFile
from ..casefiles.cells import as_list
from ..casefiles.columns import FIELDS, bounds_a_call
from ..checks.keywords import parse_keywords
from ..errors import ConfigError
from ..text.display import listing

_DESCRIBING_FIELDS = ("case_id", "question", "context", "history", "answer", "tags")
_OFF_IF_FALSE = ("no_sensitive_data", "grounded")  # whereas `should_refuse` then forbids a refusal


class Case(NamedTuple):
    id: str
    position: int  # in the file
    question: str
    context: str | list[str]
    history: Sequence[dict[str, Any]]
    answer: object  # the stored one
    tags: Sequence[str]
    unchecked: dict[str, Any] | None  # the columns that are no field
    asks: dict[str, Any]  # each field that checks the answer, with its value

    @property
    def passages(self) -> list[str]:
        return as_list(self.context) if self.context else []


class CaseReply(NamedTuple):
    """What a case got from the target, the file or the model."""

    answer: object
    calls: Sequence[Answer] = ()  # to a model, which the target made for it


def read_cases(file: CaseFile, has_target: bool) -> list[Case]:
    cases = []
    without_question = None  # the first such row
    for position, (place, fields, others) in enumerate(file):
        case = _case_of(position, fields, others)
        try:
            _validate(case)
        except (ValueError, TypeError) as error:
            raise file.table.error(place, str(error)) from None
        if not case.question:
            without_question = without_question or place
        cases.append(case)
    if "answer" in file.fields and not has_target:
        return cases  # nothing will be asked
    if without_question:
        raise file.table.error(without_question, "there is no question to ask; fill in `question`")
    for header, place in file.unchecked.items():
        if bounds_a_call(header):
            problem = "no field bounds a call's time or cost; --test-timeout bounds every case"
            raise file.no_field(place, header, problem)
    return cases


def refuse_tool_calls_in_text(cases: Sequence[Case]) -> None:
    """For a run without a target, where only a stored response can show them."""
    for case in cases:
        if "tool_calls" in case.asks and isinstance(case.answer, str):
            raise ConfigError(
                f"case {case.id!r} asks for tool calls, which text cannot show; name your agent "
                "with --target, or in a JSON file store the model's whole response as `answer`"
            )


def _case_of(position: int, fields: dict[str, Any], others: dict[str, Any]) -> Case:
    for field in _OFF_IF_FALSE:
        if fields.get(field) is False:
            del fields[field]
    return Case(
        fields.pop("case_id"),
        position,
        fields.pop("question", ""),
        fields.pop("context", ""),
        fields.pop("history", ()),
        fields.pop("answer", ""),
        fields.pop("tags", ()),
        others or None,
        {**fields},  # the rest, in a dict of no more than their size
    )


def _validate(case: Case) -> None:
    """Raise now what a check would raise once the answer had been paid for."""
    asks = case.asks
    if not asks:
        others = listing([repr(name) for name in case.unchecked or ()])
        aside = f" ({others}: not a field)" if others else ""
        choices = ", ".join(field for field in FIELDS if field not in _DESCRIBING_FIELDS)
        raise ValueError(
            f"this case has no checks{aside}, so it could never fail; fill in one of {choices}"
        )
    for field, value in asks.items():
        if field in ("expected_keywords", "forbidden_keywords"):
            for keyword in value:
                if not (type(keyword) is str and keyword[:1].isalnum()):  # a word is always sound
                    parse_keywords([keyword])
        elif field == "allowed":  # a check looks at its arguments before it looks at the answer
            checks.enum("", value)
        elif field == "reference":
            checks.similar("", value)
        elif field == "sources":
            checks.cites("", value)
    if "schema" in asks and (format := asks.get("required_format", "json")) != "json":
        raise ValueError(f"a schema describes JSON, but the format is {format}; drop one")
    if "grounded" in asks and not "".join(case.passages).strip():
        raise ValueError("`grounded` checks the answer against the context; fill in `context`")
