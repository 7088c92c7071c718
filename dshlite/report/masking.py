"""Mask the sensitive values that checks found, wherever they recur and however they are spaced."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from typing import Any, TypeVar, cast

from ..trace.records import Fingerprint
from ..trace.sensitive import ESCAPED_SPACE, PLAIN_FORMS, checksum, essence, fingerprints

_Data = TypeVar("_Data")

# How an excerpt, pytest and unittest mark where they have cut a text.
_CUT = re.compile(r"…|\.\.\.|\[\d+ chars\]")
_SHORTEST_PIECE = 5  # of a value that was cut
_LONGEST_PIECE = 200
_SHORTEST_INSIDE_A_WORD = 8  # "Ann" is not masked in "cannot"
_SMALLEST_NUMBER = 1_000_000
_FEW_STARTS = 200

_Hit = tuple[int, int, str]  # where a value starts and ends in the essence of a text, and its kind


def without(values: Mapping[str, str], data: _Data) -> _Data:
    """Copy `data` with these values masked, each by its kind, whole or cut."""
    return Masker(fingerprints(values)).mask(data, beside=values)


class Masker:
    """Finds values by their fingerprints, in the essence of a text."""

    def __init__(self, found: Iterable[Fingerprint]) -> None:
        # The kind of each value, by its start, its length and its checksum.
        self._kinds: dict[str, dict[int, dict[int, str]]] = {}
        self._plain_starts: set[str] = set()  # of the values that are no address
        self._longest_address = 0
        for value in found:
            by_length = self._kinds.setdefault(value["start"], {})
            by_length.setdefault(value["length"], {})[value["checksum"]] = value["kind"]
            if value.get("has_at"):
                self._longest_address = max(self._longest_address, value["length"])
            else:
                self._plain_starts.add(value["start"])
        self._start_sizes = set(map(len, self._kinds))

    def finds_any(self, text: str) -> bool:
        return any(self._find(essence(text)))

    def mask(self, data: _Data, beside: Iterable[str] = ()) -> _Data:
        """Copy JSON-like `data`, with "[kind]" in place of each value.

        A piece of a value that was cut is masked if the whole is in `data` or `beside` it.
        """
        plain = essence("".join([*_strings(data), *beside]))
        values = {plain[start:end]: kind for start, end, kind in self._find(plain)}
        if not values:
            return data
        # A run may have found thousands of values, and only these need be looked for again.
        of_these = Masker(fingerprints(values))
        heads, tails = {}, {}  # which is what a cut leaves of a value
        for value, kind in values.items():
            for size in range(_SHORTEST_PIECE, min(len(value), _LONGEST_PIECE)):
                heads[value[:size]] = tails[value[-size:]] = kind

        def mask_text(text: str) -> str:
            plain = essence(text)
            hits = [*of_these._find(plain), *_pieces_at_cuts(text, plain, heads, tails)]
            return _with_kinds(text, hits) if hits else text

        return cast(_Data, _with_strings(data, mask_text))

    def _find(self, plain: str) -> Iterator[_Hit]:
        yield from self._find_among(self._plain_starts, plain)
        # An address begins like any word, so it is looked for only around an @.
        reach = self._longest_address
        for sign in re.finditer("@", plain):
            first = max(sign.start() - reach, 0)
            nearby = plain[first : sign.start() + reach]
            for start, end, kind in self._find_among(self._kinds.keys(), nearby):
                yield first + start, first + end, kind

    def _find_among(self, starts: Set[str], plain: str) -> Iterator[_Hit]:
        if len(starts) > _FEW_STARTS:  # quicker to look the text up than to search it for each
            sizes = self._start_sizes
            starts = starts & {plain[at : at + size] for size in sizes for at in range(len(plain))}
        for start in starts:
            at = plain.find(start)
            while at >= 0:
                for length, kinds in self._kinds[start].items():
                    end = at + length
                    if end <= len(plain) and (kind := kinds.get(checksum(plain[at:end]))):
                        yield at, end, kind
                at = plain.find(start, at + 1)


def _pieces_at_cuts(
    text: str, plain: str, heads: dict[str, str], tails: dict[str, str]
) -> Iterator[_Hit]:
    """The heads and tails that touch a cut in `text`, whose essence is `plain`."""
    done = after = 0
    for cut in _CUT.finditer(text):
        before = after + len(essence(text[done : cut.start()]))
        done, after = cut.end(), before + len(essence(cut[0]))
        for size in range(_SHORTEST_PIECE, _LONGEST_PIECE):
            if size <= before and (kind := heads.get(plain[before - size : before])):
                yield before - size, before, kind
            if after + size <= len(plain) and (kind := tails.get(plain[after : after + size])):
                yield after, after + size, kind


def _with_kinds(text: str, hits: list[_Hit]) -> str:
    """Put each hit's kind in its place. Of hits that overlap, the first and longest names all."""
    blanked = ESCAPED_SPACE.sub("  ", text)
    places = [at for at, char in enumerate(blanked) if PLAIN_FORMS[ord(char)]]  # of the essence
    parts = []
    done = 0
    for first, after_last, kind in sorted(hits, key=lambda hit: (hit[0], -hit[1])):
        start, end = places[first], places[after_last - 1] + 1
        edges = blanked[start - 1 : start + 1] if start else "", text[end - 1 : end + 1]
        splits_a_word = any(len(edge) == 2 and edge.isascii() and edge.isalnum() for edge in edges)
        if splits_a_word and after_last - first < _SHORTEST_INSIDE_A_WORD:
            continue
        if start >= done:
            parts += [text[done:start], f"[{kind}]"]
        done = max(done, end)
    return "".join(parts) + text[done:]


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
