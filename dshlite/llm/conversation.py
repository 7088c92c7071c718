"""A dialogue whose later steps build on the model's earlier answers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Optional, Union

from ..answer import Answer
from ..dialects.openai import calls_of
from ..dialects.shapes import Json
from .messages import Images, Prompt, as_string, assistant_message, build_messages

__unittest = True
__tracebackhide__ = True

ToolResults = Union[Mapping[str, Any], Sequence[Any]]


class Conversation:
    """`messages` is the dialogue so far. A turn that raises leaves it as it was."""

    def __init__(self, complete: Callable[..., Answer], system: Optional[str]) -> None:
        self.messages: list[Json] = [{"role": "system", "content": system}] if system else []
        self._complete = complete

    def send(
        self,
        prompt: Optional[Prompt] = None,
        *,
        tool_results: Optional[ToolResults] = None,
        images: Images = None,
        **options: Any,
    ) -> Answer:
        """Add a turn and return the answer. `options` are those of `Client.complete`.

        `tool_results` answers the last tool calls: a list in their order, or a dict by id or name.
        """
        turn = [] if tool_results is None else self._tool_messages(tool_results)
        if prompt is not None or images or not turn:
            turn += build_messages("" if prompt is None else prompt, images=images)
        so_far = [*self.messages, *turn]
        answer = self._complete(so_far, **options)
        self.messages += [*turn, assistant_message(answer, place=len(so_far))]
        return answer

    def _tool_messages(self, results: ToolResults) -> list[Json]:
        calls = calls_of(self.messages[-1]) if self.messages else []
        if isinstance(results, Mapping):
            keys = [str(call.id) if call.id in results else call.name for call in calls]
            results = [results[key] for key in keys] if set(keys) == set(results) else ()
        if not calls or isinstance(results, str) or len(results) != len(calls):
            called = ", ".join(call.name for call in calls) or "no tool"
            raise ValueError(
                "tool_results needs one result for each tool call of the last answer, as a list or "
                f"a dict by id or name; it called {called}"
            )
        return [
            {"role": "tool", "tool_call_id": call.id, "content": as_string(result)}
            for call, result in zip(calls, results)
        ]
