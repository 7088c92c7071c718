"""A dialogue whose later steps build on the model's earlier answers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..answer import Answer
from ..dialects.openai_stream import Json
from .messages import Images, Prompt, assistant_message, build_messages, text

if TYPE_CHECKING:
    from .client import Client

__unittest = True
__tracebackhide__ = True


class Conversation:
    """`messages` is the dialogue so far. A turn that raises leaves it as it was."""

    def __init__(self, client: Client, system: str | None, options: Json) -> None:
        self.messages: list[Json] = [{"role": "system", "content": system}] if system else []
        self._client = client
        self._options = options

    def send(
        self,
        prompt: Prompt | None = None,
        *,
        tool_results: Mapping[str, Any] | Sequence[Any] | None = None,
        images: Images = None,
        **options: Any,
    ) -> Answer:
        """Add a turn and return the answer. `options` are those of `Client.complete`.

        `tool_results` answers the last tool calls: a list in their order, or a dict by id or name.
        """
        turn = [] if tool_results is None else self._tool_messages(tool_results)
        if prompt is not None or images or not turn:
            turn += build_messages("" if prompt is None else prompt, images=images)
        answer = self._client.complete([*self.messages, *turn], **{**self._options, **options})
        self.messages += [*turn, assistant_message(answer)]
        return answer

    def _tool_messages(self, results: Mapping[str, Any] | Sequence[Any]) -> list[Json]:
        calls = self.messages[-1].get("tool_calls", ()) if self.messages else ()
        names = [call["function"]["name"] for call in calls]
        if isinstance(results, Mapping):
            keys = [call.get("id") for call in calls]
            keys = [key if key in results else name for key, name in zip(keys, names)]
            results = [results[key] for key in keys] if set(keys) == set(results) else ()
        if not calls or isinstance(results, str) or len(results) != len(calls):
            raise ValueError(
                "tool_results needs one result for each tool call of the last answer, as a list or "
                f"a dict by id or name; it called {', '.join(names) or 'no tool'}"
            )
        return [
            {"role": "tool", "tool_call_id": call.get("id"), "content": text(result)}
            for call, result in zip(calls, results)
        ]
