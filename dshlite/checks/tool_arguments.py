"""The text that a model passed to its tools, where a forbidden word or a leak may hide."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..answer import Answer


class Argument(NamedTuple):
    tool: str
    name: str  # of the innermost field that holds it
    text: str


def tool_arguments(answer: str) -> list[Argument]:
    """Every string and number in the answer's tool calls, however deep."""
    if not isinstance(answer, Answer):
        return []
    return [
        Argument(call.name, name, text)
        for call in answer.tool_calls
        for name, text in _leaves("", call.arguments)
    ]


def _leaves(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for field, inner in value.items():
            yield from _leaves(str(field), inner)
    elif isinstance(value, (list, tuple)):
        for inner in value:
            yield from _leaves(name, inner)
    elif isinstance(value, float) and value.is_integer():  # Google's SDKs give all numbers so
        yield name, str(int(value))
    elif value is not None and not isinstance(value, bool):
        yield name, str(value)
