"""Where a case's answer comes from: the user's function, the file, or the model."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from ..errors import ConfigError
from .cases import Case
from .gates import Reply

Ask = Callable[[Case], Reply]


def stored_answer(case: Case) -> Reply:
    return Reply(case.answer)


def source_of_answers(
    cases: Iterable[Case], fields: Collection[str], target: str | None, captures: bool
) -> Ask:
    """Refuse, before any case runs, a source that cannot give what the cases ask for.

    `fields` are those that the file has.
    """
    if target:
        from .target import Target

        function = Target(target, captures)
        if "history" in fields:
            function.require_history(cases)
        return function
    if "tool_calls" in fields:
        _require_stored_responses(cases)
    return stored_answer if "answer" in fields else _model()


def _require_stored_responses(cases: Iterable[Case]) -> None:
    for case in cases:
        if "tool_calls" in case.asks and isinstance(case.answer, str):
            raise ConfigError(
                f"case {case.id!r} asks for tool calls, which text cannot show; name your agent "
                "with --target, or in a JSON file store the model's whole response as `answer`"
            )


def _model() -> Ask:
    from ..llm.client import Client

    client = Client()

    def ask(case: Case) -> Reply:
        messages = [*case.history, {"role": "user", "content": case.question}]
        return Reply(client.complete(messages, system="\n\n".join(case.passages) or None))

    return ask
