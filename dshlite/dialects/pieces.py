"""Change the text of a reply, also where a stream has split it into pieces."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from .shapes import Event

Reply = TypeVar("Reply")

# The fields whose text a stream sends in pieces, in any dialect.
_STREAMED = frozenset(
    {"content", "text", "delta", "refusal", "transcript"}
    | {"reasoning", "reasoning_content", "thinking"}
    | {"arguments", "partial_json", "input"}
)
# The fields that say which text a piece belongs to.
_POSITIONS = (
    "index",
    "output_index",
    "content_index",
    "summary_index",
    "contentBlockIndex",
    "thought",
)


class _String(NamedTuple):
    """A string inside JSON: `holder[key]`."""

    holder: Any
    key: Any
    place: tuple[object, ...]  # equal for the pieces of one text

    @property
    def text(self) -> str:
        return str(self.holder[self.key])


def rewrite(reply: Reply, change: Callable[[str], str]) -> Reply:
    """A copy of a body, or of a stream's list of events, with `change` applied to each text."""
    copy = [copied(reply)]
    streamed: dict[tuple[object, ...], list[_String]] = {}
    is_stream = isinstance(reply, list)
    for string in _strings_of_stream(copy[0]) if is_stream else _strings(copy, ()):
        if is_stream and string.key in _STREAMED:
            streamed.setdefault(string.place, []).append(string)
        else:
            string.holder[string.key] = change(string.text)
    for pieces in streamed.values():
        _rewrite_pieces(pieces, change)
    changed: Reply = copy[0]
    return changed


def has_token(event: Event) -> bool:
    """Whether this event of a stream brings some of what the model wrote."""
    return any(string.key in _STREAMED and string.text for string in _strings(event, ()))


def _rewrite_pieces(pieces: list[_String], change: Callable[[str], str]) -> None:
    """Change the whole text, and cut it again where it was cut before."""
    changed = change("".join(piece.text for piece in pieces))
    filled = [piece for piece in pieces if piece.text]
    start = 0
    for piece in filled:
        end = len(changed) if piece is filled[-1] else start + len(piece.text)
        piece.holder[piece.key] = changed[start:end]
        start = end


def _strings_of_stream(events: list[Event]) -> Iterator[_String]:
    for event in events:
        if isinstance(event, dict):
            yield from _strings(event, (str(event.get("type")),))


def _strings(value: Any, place: tuple[object, ...]) -> Iterator[_String]:
    if isinstance(value, dict):
        place = (*place, *(str(value[name]) for name in _POSITIONS if value.get(name)))
        members = [(key, (*place, key)) for key in value]
    elif isinstance(value, list):
        members = [(index, place) for index in range(len(value))]
    else:
        return
    for key, inner_place in members:
        if isinstance(value[key], str):
            yield _String(value, key, inner_place)
        else:
            yield from _strings(value[key], inner_place)


def copied(value: Any) -> Any:
    """`deepcopy` for JSON data, at a fraction of its cost."""
    if isinstance(value, dict):
        return {name: copied(item) for name, item in value.items()}
    return [copied(item) for item in value] if isinstance(value, list) else value
