"""Ask the user's own function for a case's answer."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from copy import deepcopy
from inspect import Parameter

from ..capture.block import collecting
from ..capture.cut_replies import cut_reply
from ..errors import ConfigError
from ..trace import scope
from .cases import Case
from .event_loops import EventLoops
from .gates import Reply
from .user_code import load_function

_BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_NAMED_INPUTS = ("context", "history")


class Target:
    """The user's function. It gets the question, and the context and history if it takes them."""

    def __init__(self, name: str, captures: bool) -> None:
        self._name = name
        self._captures = captures
        self._loops = EventLoops()
        self._function = load_function(name, "--target")
        try:
            signature = inspect.signature(self._function)
            self._by_position, self._by_name = _places_for_inputs(signature)
            signature.bind(*self._by_position, **dict.fromkeys(self._by_name))
        except (TypeError, ValueError):
            raise ConfigError(
                f"--target {name} must take (question) or (question, context), "
                "and may take `history`; give any other parameter a default"
            ) from None

    def require_history(self, cases: Iterable[Case]) -> None:
        """Without the earlier turns, a case would test another conversation."""
        needing = next((case for case in cases if case.history), None)
        if needing and "history" not in (*self._by_position, *self._by_name):
            raise ConfigError(
                f"case {needing.id!r} has a history, and --target {self._name} does not take one; "
                "give it a parameter named `history`, which gets a list of messages"
            )

    def why_alone(self) -> str | None:
        """Why its cases cannot run at once, if its code shows a reason."""
        from ..runner.isolation import why_not_beside_itself

        return why_not_beside_itself(self._function)

    def __call__(self, case: Case) -> Reply:
        # Copies, because a chat function often appends to what it is given.
        inputs: dict[str, object] = deepcopy(
            {"question": case.question, "context": case.context, "history": list(case.history)}
        )
        arguments = [inputs[name] for name in self._by_position]
        keywords = {name: inputs[name] for name in self._by_name}
        if not self._captures:
            return Reply(self._answer(arguments, keywords))
        with collecting(needs_every_call="tool_calls" in case.asks) as calls:
            answer = self._answer(arguments, keywords)
        if running := scope.current():
            running.raise_if_unanswered()
        cut = cut_reply(answer) if type(answer) is str else None
        return Reply(answer if cut is None else cut, calls)

    def _answer(self, arguments: list[object], keywords: dict[str, object]) -> object:
        self._loops.equip_this_thread()
        answer = self._function(*arguments, **keywords)
        return self._loops.wait_for(answer) if inspect.isawaitable(answer) else answer


def _places_for_inputs(signature: inspect.Signature) -> tuple[list[str], list[str]]:
    """The inputs to pass by position, in order, and those to pass by name."""
    parameters = signature.parameters
    unplaced = ["question"] if "context" in parameters else ["question", "context"]
    by_position = []
    for parameter in parameters.values():
        if parameter.kind is Parameter.VAR_POSITIONAL:
            by_position += unplaced
            unplaced = []
        elif parameter.kind not in _BY_POSITION:
            break
        elif parameter.name in _NAMED_INPUTS:
            by_position.append(parameter.name)
        elif "question" in unplaced or (unplaced and _has_no_setting(parameter)):
            by_position.append(unplaced.pop(0))
        else:
            break
    if "question" in unplaced:
        raise TypeError("there is no place for the question")
    by_name = [name for name in _NAMED_INPUTS if name in parameters and name not in by_position]
    return by_position, by_name


def _has_no_setting(parameter: Parameter) -> bool:
    """A parameter with a default of its own, such as temperature=0.2, is no place for a context."""
    return parameter.default in (Parameter.empty, None, "", (), [])
