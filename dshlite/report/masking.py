"""Mask the sensitive values that checks found, wherever they recur and however they are spaced."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar, cast

from ..trace.records import Fingerprint
from ..trace.sensitive import (
    ESCAPED_SPACE,
    PLAIN_FORMS,
    checksum,
    essence,
    fingerprints,
)

_Data = TypeVar("_Data")

# How an excerpt, pytest and unittest mark where they have cut a text.
_CUT = re.compile(r"…|\.\.\.|\[\d+ chars\]")
_SHORTEST_PIECE = 5  # of a value that was cut
_LONGEST_PIECE = 200
_SHORTEST_INSIDE_A_WORD = 8  # "Ann" is not masked in "cannot"
_SMALLEST_NUMBER = 1_000_000
_FEW_STARTS = 200


class _Hit(NamedTuple):
    start: int
    end: int
    kind: str


class _Index:
    """Finds values by their fingerprints, in the essence of a text."""

    def __init__(self, values: Iterable[Fingerprint]) -> None:
        # The kind of each value, by its start, its length and its checksum.
        self._kinds: dict[str, dict[int, dict[int, str]]] = {}
        for value in values:
            by_length = self._kinds.setdefault(value["start"], {})
            by_length.setdefault(value["length"], {})[value["checksum"]] = value["kind"]
        self._start_sizes = set(map(len, self._kinds))

    def find(self, plain: str, offset: int = 0) -> Iterator[_Hit]:
        for start in self._starts_to_try(plain):
            at = plain.find(start)
            while at >= 0:
                for length, kinds in self._kinds[start].items():
                    if at + length > len(plain):
                        continue
                    if kind := kinds.get(checksum(plain[at : at + length])):
                        yield _Hit(offset + at, offset + at + length, kind)
                at = plain.find(start, at + 1)

    def _starts_to_try(self, plain: str) -> Iterable[str]:
        """With many values, it is quicker to look the text up than to search it for each."""
        if len(self._kinds) <= _FEW_STARTS:
            return self._kinds
        present = {plain[at : at + size] for size in self._start_sizes for at in range(len(plain))}
        return present & self._kinds.keys()


class Masker:
    def __init__(self, found: Collection[Fingerprint]) -> None:
        # An address begins like any word, so it is looked for only around an @.
        addresses = [value for value in found if value.get("has_at")]
        self._addresses = _Index(addresses)
        self._longest_address = max((value["length"] for value in addresses), default=0)
        self._others = _Index(value for value in found if not value.get("has_at"))

    def finds_any(self, text: str) -> bool:
        return any(self._whole_values(essence(text)))

    def mask(self, data: _Data, beside: Iterable[str] = ()) -> _Data:
        """Copy JSON-like `data`, with "[kind]" in place of each value.

        A piece of a value that was cut is masked if the whole is in `data` or `beside` it.
        """
        plain = essence("".join([*_strings(data), *beside]))
        values = {plain[hit.start : hit.end]: hit.kind for hit in self._whole_values(plain)}
        if not values:
            return data
        # A run may have found thousands of values, and only these need be looked for again.
        of_these, pieces = Masker(fingerprints(values)), _Pieces(values)
        return cast(_Data, _with_strings(data, lambda text: of_these._mask_text(text, pieces)))

    def _mask_text(self, text: str, pieces: _Pieces) -> str:
        plain = essence(text)
        hits = [*self._whole_values(plain), *pieces.at_cuts(text, plain)]
        if not hits:
            return text
        places = _places(text)
        parts = []
        done = 0
        for hit in sorted(hits, key=lambda hit: (hit.start, -hit.end)):
            start, end = places[hit.start], places[hit.end - 1] + 1
            if hit.end - hit.start < _SHORTEST_INSIDE_A_WORD and _splits_a_word(text, start, end):
                continue
            if start >= done:
                parts += [text[done:start], f"[{hit.kind}]"]
            done = max(done, end)
        return "".join(parts) + text[done:]

    def _whole_values(self, plain: str) -> Iterator[_Hit]:
        yield from self._others.find(plain)
        for sign in re.finditer("@", plain):
            start = max(sign.end() - self._longest_address, 0)
            yield from self._addresses.find(
                plain[start : sign.end() + self._longest_address], start
            )


def without(values: Mapping[str, str], data: _Data) -> _Data:
    """Copy `data` with these values masked, each by its kind, whole or cut."""
    return Masker(fingerprints(values)).mask(data, beside=values)


class _Pieces:
    """The heads and the tails of some values, which is what a cut leaves of one."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._heads: dict[str, str] = {}
        self._tails: dict[str, str] = {}
        for value, kind in values.items():
            for size in range(_SHORTEST_PIECE, min(len(value), _LONGEST_PIECE)):
                self._heads[value[:size]] = self._tails[value[-size:]] = kind

    def at_cuts(self, text: str, plain: str) -> Iterator[_Hit]:
        """The pieces that touch a cut, as spans in `plain`, the essence of `text`."""
        done = after = 0
        for cut in _CUT.finditer(text):
            before = after + len(essence(text[done : cut.start()]))
            done, after = cut.end(), before + len(essence(cut[0]))
            for size in range(_SHORTEST_PIECE, _LONGEST_PIECE):
                if size <= before and (kind := self._heads.get(plain[before - size : before])):
                    yield _Hit(before - size, before, kind)
                if size <= len(plain) - after and (
                    kind := self._tails.get(plain[after : after + size])
                ):
                    yield _Hit(after, after + size, kind)


def _places(text: str) -> list[int]:
    """Where in `text` each character of its essence stands."""
    blanked = ESCAPED_SPACE.sub("  ", text)
    return [at for at, char in enumerate(blanked) if PLAIN_FORMS[ord(char)]]


def _splits_a_word(text: str, start: int, end: int) -> bool:
    around = ESCAPED_SPACE.sub("  ", text[max(start - 2, 0) : start + 1])[-2:] if start else ""
    edges = (around, text[end - 1 : end + 1])
    return any(len(edge) == 2 and edge.isascii() and edge.isalnum() for edge in edges)


def _strings(data: object) -> list[str]:
    strings: list[str] = []

    def collect(text: str) -> str:
        strings.append(text)
        return text

    _with_strings(data, collect)
    return strings


def _with_strings(data: Any, change: Callable[[str], str]) -> Any:
    """Copy `data`, changing whatever a value could hide in."""
    if isinstance(data, str):
        return change(data)
    if isinstance(data, int) and data >= _SMALLEST_NUMBER:  # a card number in a tool's arguments
        text = change(str(data))
        return data if text == str(data) else text
    if isinstance(data, dict):
        return {
            name if name.isidentifier() else change(name): _with_strings(item, change)
            for name, item in data.items()
        }
    if isinstance(data, (list, tuple)):
        items = [_with_strings(item, change) for item in data]
        return data._make(items) if hasattr(data, "_make") else type(data)(items)
    return data
