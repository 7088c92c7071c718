"""Where a case's answer comes from: the user's function, the file, or the model."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..errors import ConfigError
from ..llm.settings import setting
from .case import Case
from .gates import Reply

Ask = Callable[[Case], Reply]


def stored_answer(case: Case) -> Reply:
    return Reply(case.answer)


def source_of_answers(
    cases: Sequence[Case], target: str | None, *, are_stored: bool, captures: bool
) -> Ask:
    """Refuse, before any case runs, a source that cannot give what the cases ask for."""
    if target:
        from .target import Target

        function = Target(target, captures)
        function.require_history(cases)
        return function
    for case in cases:
        if "tool_calls" in case.asks and isinstance(case.answer, str):
            raise ConfigError(
                f"case {case.id!r} asks for tool calls, which text cannot show; name your agent "
                "with --target, or in a JSON file store the model's whole response as `answer`"
            )
    return stored_answer if are_stored else _model()


def _model() -> Ask:
    from ..llm.client import Client

    client = Client()

    def ask(case: Case) -> Reply:
        messages = [*case.history, {"role": "user", "content": case.question}]
        return Reply(client.complete(messages, system="\n\n".join(case.passages) or None))

    return ask


def missing_settings(*choices: Sequence[str]) -> str:
    """Name what is not set. Each choice holds variables of which any will do, the usual first."""
    return " and ".join(names[0] for names in choices if not any(map(setting, names)))
