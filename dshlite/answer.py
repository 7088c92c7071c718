"""What a model said: its text, and what the service reported with it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .redaction import redact
from .text.display import FILLERS

# Finish reasons of dshlite's own making, each with what it means and the remedy.
ENDED_EARLY, SEVERAL_CHOICES, NO_REPLY = "stream_ended_early", "several_choices", "no_reply"
_OWN_REASONS = {
    ENDED_EARLY: "the answer was truncated: the stream ended before the service had finished\n"
    "  fix: read the stream to its end, and check any proxy between you and the service",
    SEVERAL_CHOICES: "the response holds several choices, and an assertion checks one\n"
    "  fix: pass each choice in turn, or ask the model for one",
    NO_REPLY: "expected an answer, found an empty run, with no reply from a model\n"
    "  fix: check that the app's call was made, and was not cached, mocked or refused",
}
# Services keep inventing reasons for a cut, so any reason that is not listed as whole is one.
_WHOLE_REASONS = frozenset(
    {"stop", "tool_calls", "function_call"}  # OpenAI and compatible services
    | {"end_turn", "stop_sequence", "tool_use"}  # Anthropic, Bedrock
    | {"completed", "complete", "eos", "eos_token", "tool_call"}  # Responses, Cohere, TGI
)
_TOKEN_LIMIT_REASONS = frozenset({"length", "max_tokens", "max_output_tokens", "model_length"})
_BREAKDOWN_REASONS = frozenset(
    {"repetition", "too_many_tool_calls", "unexpected_tool_call", "missing_thought_signature"}
    | {"malformed_function_call", "malformed_response", "malformed_model_output"}
    | {"malformed_tool_use", "model_context_window_exceeded", "pause_turn"}
)
_FILTER_REASONS = frozenset(
    {"content_filter", "sensitive"}  # OpenAI, Zhipu
    | {"refusal"}  # Anthropic, when a classifier steps in
    | {"guardrail_intervened", "content_filtered"}  # Bedrock
    | {"safety", "recitation", "blocklist", "prohibited_content", "spii", "model_armor"}  # Gemini
    | {"image_safety", "image_prohibited_content", "image_recitation", "prompt_blocked"}
)


class ToolCall:
    """One call of a tool. `arguments` is a dict, or the model's text if that is no JSON object."""

    # Not a dataclass: every test loads this, and on some Pythons that import alone costs more
    # than the rest of dshlite's start-up.
    __slots__ = ("arguments", "id", "name")

    def __init__(self, name: str, arguments: Any = None, id: str | None = None) -> None:
        self.name = name
        self.arguments = {} if arguments is None else arguments
        self.id = id

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ToolCall):
            return NotImplemented
        return (self.name, self.arguments, self.id) == (other.name, other.arguments, other.id)

    def __repr__(self) -> str:
        return f"ToolCall({self.name!r}, {self.arguments!r})"

    def __str__(self) -> str:
        """As the reports show it."""
        import json

        is_text = isinstance(self.arguments, str)
        given = (
            self.arguments
            if is_text
            else json.dumps(self.arguments, ensure_ascii=False, default=str)
        )
        return f"{self.name}({given})"


class Answer(str):
    """A model's answer. It is a `str`, so it goes wherever text does."""

    finish_reason: str | None
    usage: dict[str, Any]  # as the service gave it; empty if it gave none
    latency: float | None  # seconds
    time_to_first_token: float | None  # seconds; streams only
    reasoning: str | None
    refusal: str | None
    tool_calls: list[ToolCall]
    request: dict[str, Any] | None  # the body that was sent, if dshlite saw the call
    raw: Any
    allow_truncated: bool
    choices: Sequence[Answer] = ()  # only if the response held several, as with n=2
    # Of a run: the model's replies, and between them the other messages as they were given. Of one
    # reply: what the model said about its progress.
    steps: Sequence[Any] = ()
    dialect: str | None = None  # that of `request`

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
        request: dict[str, Any] | None = None,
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
        self.request = request
        self.raw = raw
        self.allow_truncated = allow_truncated
        return self

    @property
    def is_blank(self) -> bool:
        """Whether the reply holds nothing at all: no text, tool call or refusal."""
        return is_blank(self) and not self.tool_calls and is_blank(self.refusal or "")

    @property
    def is_blocked(self) -> bool:
        """Whether the provider's content filter stopped the prompt or the answer."""
        return (self.finish_reason or "").lower() in _FILTER_REASONS

    @property
    def cut(self) -> str | None:
        """How the service cut this answer short, with the remedy; None if it did not."""
        is_only_a_refusal = self.finish_reason == "refusal" and not self and not self.tool_calls
        return None if is_only_a_refusal else describe_cut(self.finish_reason)

    def earlier_texts(self) -> list[str]:
        """What else the model said on the way, which a user of the app may have seen too."""
        texts: list[str | None] = []
        for step in self.steps:
            if isinstance(step, Answer):
                texts += [*step.earlier_texts(), str(step), step.refusal]
        return [text for text in dict.fromkeys(texts) if text and text not in (self, self.refusal)]

    def __repr__(self) -> str:
        """The text keeps a key that a model echoed, for assertions to see; its repr does not."""
        return str(redact(super().__repr__()))


def is_blank(text: str) -> bool:
    """Whether `text` shows nothing: it is empty, or only white space and invisible characters."""
    for char in text:
        if char.isprintable() and not char.isspace() and char not in FILLERS:
            return False
    return True


# What each dialect calls its total, and the counts that add up to it where there is none.
_TOTALS = ("total_tokens", "totalTokenCount", "total_token_count", "totalTokens")
_COUNTS = (
    *("prompt_tokens", "completion_tokens", "input_tokens", "output_tokens"),  # OpenAI
    *("cache_creation_input_tokens", "cache_read_input_tokens"),  # Anthropic
    *("promptTokenCount", "candidatesTokenCount", "thoughtsTokenCount"),  # Gemini
    *("prompt_eval_count", "eval_count"),  # Ollama
    *("inputTokens", "outputTokens"),  # Bedrock
)


def tokens_in(usage: Mapping[str, Any]) -> int:
    """The tokens that a call used in all, whichever dialect reported them."""
    counts = {name: count for name, count in usage.items() if isinstance(count, int)}
    for name in _TOTALS:
        if counts.get(name):
            return counts[name]
    return sum(counts.get(name, 0) for name in _COUNTS)


def is_known_cut(finish_reason: str) -> bool:
    """Whether this reason surely means a cut, for a field in which unknown reasons are common."""
    return finish_reason.lower() in _TOKEN_LIMIT_REASONS | _FILTER_REASONS | _BREAKDOWN_REASONS


def describe_cut(finish_reason: str | None) -> str | None:
    """Say how an answer with this finish reason was cut, or return None if it was not."""
    reason = (finish_reason or "").lower()
    if not reason or reason in _WHOLE_REASONS:
        return None
    if reason in _OWN_REASONS:
        return _OWN_REASONS[reason]
    if reason in _TOKEN_LIMIT_REASONS:
        cause = "at the token limit"
        fix = "raise max_tokens or ask for a shorter answer; reasoning counts towards it"
    elif reason in _FILTER_REASONS:
        cause = "by the service's content filter"
        fix = "reword the prompt; if the block is what you expect, use assertRefusal"
    else:
        cause = "by the service"
        fix = "see what that reason means for this service, and run the test again"
    return f"the answer was truncated {cause} (finish_reason={finish_reason!r})\n  fix: {fix}"
