"""A case, and the rules by which a row that could never be checked is refused."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .. import checks
from ..casefiles.casefile import CaseFile
from ..casefiles.cells import as_list
from ..casefiles.fields import FIELDS
from ..casefiles.lookalikes import bounds_a_call
from ..checks.keywords import parse_keywords
from ..text.display import listing

_DESCRIBING_FIELDS = ("case_id", "question", "context", "history", "answer", "tags")
CHECK_FIELDS = tuple(field for field in FIELDS if field not in _DESCRIBING_FIELDS)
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


def read_cases(file: CaseFile, has_target: bool) -> Iterator[Case]:
    first_without_question = None
    for position, (place, fields, others) in enumerate(file):
        try:
            case = _case_of(position, fields, others)
        except (ValueError, TypeError) as error:
            raise file.table.error(place, str(error)) from None
        if not case.question and not first_without_question:
            first_without_question = place
        yield case
    if "answer" in file.fields and not has_target:
        return  # nothing will be asked
    if first_without_question:
        problem = "there is no question to ask; fill in `question`"
        raise file.table.error(first_without_question, problem)
    for header, place in file.unchecked.items():
        if bounds_a_call(header):
            problem = "no field bounds a call's time or cost; --test-timeout bounds every case"
            raise file.no_field(place, header, problem)


def _case_of(position: int, fields: dict[str, Any], others: dict[str, Any]) -> Case:
    for field in _OFF_IF_FALSE:
        if fields.get(field) is False:
            del fields[field]
    case = Case(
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
    _validate(case)
    return case


def _validate(case: Case) -> None:
    """Raise now what a check would raise once the answer had been paid for."""
    asks = case.asks
    if not asks:
        others = listing([repr(name) for name in case.unchecked or ()])
        aside = f" ({others}: not a field)" if others else ""
        raise ValueError(
            f"this case has no checks{aside}, so it could never fail; "
            f"fill in one of {', '.join(CHECK_FIELDS)}"
        )
    for field, value in asks.items():
        if field in ("expected_keywords", "forbidden_keywords"):
            _validate_keywords(value)
        elif field == "allowed":  # a check looks at its arguments before it looks at the answer
            checks.enum("", value)
        elif field == "reference":
            checks.similar("", value)
        elif field == "sources":
            checks.cites("", value)
        elif field == "schema" and asks.get("required_format", "json") != "json":
            format = asks["required_format"]
            raise ValueError(f"a schema describes JSON, but the format is {format}; drop one")
        elif field == "grounded" and not "".join(case.passages).strip():
            raise ValueError("`grounded` checks the answer against the context; fill in `context`")


def _validate_keywords(keywords: list[Any]) -> None:
    for keyword in keywords:
        if not (type(keyword) is str and keyword[:1].isalnum()):  # a word needs no second look
            parse_keywords([keyword])
