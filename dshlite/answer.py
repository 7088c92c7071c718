"""What a model said: its text, and what the service reported with it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .text.display import FILLERS

if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# Services keep inventing reasons for a cut, so only the reasons for a whole answer are listed.
WHOLE_REASONS = frozenset(
    {"stop", "tool_calls", "function_call"}  # OpenAI and compatible services
    | {"end_turn", "stop_sequence", "tool_use", "refusal"}  # Anthropic
    | {"completed", "complete", "eos", "eos_token"}  # OpenAI Responses, Cohere, TGI
)
_TOKEN_LIMIT_REASONS = frozenset({"length", "max_tokens", "max_output_tokens"})


class ToolCall:
    """One call of a tool. `arguments` is a dict, or the model's text if that is no JSON object."""

    __slots__ = ("arguments", "id", "name")

    def __init__(self, name: str, arguments: Any = None, id: str | None = None) -> None:
        self.name = name
        self.arguments = {} if arguments is None else arguments
        self.id = id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ToolCall) and all(
            getattr(self, field) == getattr(other, field) for field in self.__slots__
        )

    def __repr__(self) -> str:
        return f"ToolCall({self.name!r}, {self.arguments!r})"


class Answer(str):
    """A model's answer. It is a `str`, so it goes wherever text does."""

    finish_reason: str | None
    usage: dict[str, Any]  # as the service gave it; empty if it gave none
    latency: float | None  # seconds
    time_to_first_token: float | None  # seconds; streams only
    reasoning: str | None
    refusal: str | None
    tool_calls: list[ToolCall]
    raw: Any
    allow_truncated: bool

    def __new__(
        cls,
        text: str = "",
        *,
        finish_reason: str | None = None,
        usage: dict[str, Any] | None = None,
        latency: float | None = None,
        time_to_first_token: float | None = None,
        reasoning: str | None = None,
        refusal: str | None = None,
        tool_calls: Sequence[ToolCall] = (),
        raw: Any = None,
        allow_truncated: bool = False,
    ) -> Answer:
        if not isinstance(text, str):
            raise TypeError(f"an Answer is made from a str, not {type(text).__name__}")
        self = super().__new__(cls, text)
        self.finish_reason = finish_reason
        self.usage = usage or {}
        self.latency = latency
        self.time_to_first_token = time_to_first_token
        self.reasoning = reasoning
        self.refusal = refusal
        self.tool_calls = list(tool_calls)
        self.raw = raw
        self.allow_truncated = allow_truncated
        return self

    @property
    def is_blank(self) -> bool:
        """Whether the reply holds nothing at all: no text, tool call or refusal."""
        return is_blank(self) and not self.tool_calls and is_blank(self.refusal or "")

    def __repr__(self) -> str:
        """The text keeps a key that a model echoed, for assertions to see; its repr does not."""
        from .redaction import redact

        return str(redact(super().__repr__()))


def is_blank(text: str) -> bool:
    """Whether `text` shows nothing: it is empty, or only white space and invisible characters."""
    for char in text:
        if char.isprintable() and not char.isspace() and char not in FILLERS:
            return False
    return True


def tokens_in(usage: dict[str, Any]) -> int:
    counts = {name: count for name, count in usage.items() if isinstance(count, int)}
    parts = counts.get("prompt_tokens", 0) + counts.get("completion_tokens", 0)
    return counts.get("total_tokens") or parts


def describe_cut(finish_reason: str | None) -> str | None:
    """Say how an answer with this finish reason was cut, or return None if it was not."""
    if not finish_reason or finish_reason.lower() in WHOLE_REASONS:
        return None
    if finish_reason.lower() in _TOKEN_LIMIT_REASONS:
        return (
            f"the answer was truncated at the token limit (finish_reason={finish_reason!r})\n"
            "  fix: raise max_tokens or ask for a shorter answer; reasoning counts towards it"
        )
    return (
        f"the answer was truncated by the service (finish_reason={finish_reason!r})\n"
        "  fix: see what that reason means for this service, and run the test again"
    )
