"""A case, and the rules by which a row that could never be checked is refused."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .. import checks
from ..answer import Answer
from ..casefiles.casefile import CaseFile
from ..casefiles.cells import as_list
from ..casefiles.columns import DESCRIBING_FIELDS, FIELDS, TOOL_FIELDS
from ..checks.keywords import parse_keywords
from ..errors import ConfigError
from ..text.display import listing
from .decisions import refuse_undecided_columns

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

    @property
    def asks_for_tools(self) -> bool:
        return not self.asks.keys().isdisjoint(TOOL_FIELDS)


class CaseReply(NamedTuple):
    """What a case got from the target, the file or the model."""

    answer: object
    calls: Sequence[Answer] = ()  # to a model, which the target made for it
    retrieved: list[str] | None = None  # the passages, if it is known what was retrieved

    def all_replies(self) -> list[Answer]:
        """Those that were captured, and one for the calls of tools that only the answer shows."""
        from ..dialects.objects import as_answer

        is_text = self.answer is None or type(self.answer) is str
        seen = {call.name for reply in self.calls for call in reply.tool_calls}
        made = () if is_text else as_answer(self.answer).tool_calls
        unseen = [call for call in made if call.name not in seen]
        return [*self.calls, Answer(tool_calls=unseen)] if unseen else list(self.calls)


def reply_in(returned: object) -> CaseReply:
    """Take `{"answer": …, "context": […]}` apart. Anything else is the answer itself."""
    if not (isinstance(returned, Mapping) and "answer" in returned):
        return CaseReply(returned)
    if "context" not in returned:  # or passages under another name would be passed over
        raise TypeError('the answer is a dict with no "context"; return its text, or add that key')
    context = () if returned["context"] is None else returned["context"]
    is_several = isinstance(context, (list, tuple))
    passages = map(_passage_in, context if is_several else [context])
    return CaseReply(returned["answer"], retrieved=[text for text in passages if text.strip()])


def _passage_in(document: object) -> str:
    from ..dialects.shapes import get

    for text in (document, get(document, "page_content"), get(document, "text")):
        if isinstance(text, str):
            return text
    raise TypeError(
        f"the context holds a {type(document).__name__}; "
        "give strings, or documents with `page_content` or `text`"
    )


def read_cases(file: CaseFile, has_target: bool, command: Sequence[str]) -> list[Case]:
    """`command` has the words that the user typed, for a refusal to add to."""
    cases = []
    fault = without_question = None  # in the first such row
    for position, (place, fields, others) in enumerate(file):
        case = _case_of(position, fields, others)
        try:
            _validate(case, may_retrieve=has_target or isinstance(case.answer, Mapping))
        except (ValueError, TypeError) as error:
            fault = fault or file.table.error(place, str(error))
        if not case.question:
            without_question = without_question or place
        cases.append(case)
    refuse_undecided_columns(file, has_target, command)  # the faults of rows may follow from those
    if fault:
        raise fault
    if without_question and (has_target or "answer" not in file.fields):
        raise file.table.error(without_question, "there is no question to ask; fill in `question`")
    return cases


def refuse_tool_calls_in_text(cases: Sequence[Case]) -> None:
    """For a run without a target, where only a stored response can show them."""
    for case in cases:
        if case.asks_for_tools and isinstance(case.answer, str):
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


def _validate(case: Case, may_retrieve: bool) -> None:
    """Raise now what a check would raise once the answer had been paid for."""
    asks = case.asks
    if not asks:
        others = listing([repr(name) for name in case.unchecked or ()])
        aside = f" ({others}: not a field)" if others else ""
        choices = ", ".join(field for field in FIELDS if field not in DESCRIBING_FIELDS)
        raise ValueError(
            f"this case has no checks{aside}, so it could never fail; fill in one of {choices}"
        )
    for field, value in asks.items():
        if field in ("expected_keywords", "forbidden_keywords", "expected_context"):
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
    if not may_retrieve and not "".join(case.passages).strip():
        for field in filter(asks.__contains__, ("grounded", "expected_context")):
            raise ValueError(
                f"`{field}` needs passages; fill in `context`, or name a --target that returns them"
            )
