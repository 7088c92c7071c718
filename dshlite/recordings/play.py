"""Answer calls from a folder of recordings or from a trace, never from the network."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..dialects.pieces import copied
from ..errors import ConfigError
from ..switches import option
from .calls import Owner, Reply, Request, joined, split
from .files import read_folder
from .ignoring import NOW, Rules, united
from .library import Library, Match, Wanted
from .misses import Misses
from .now import real_time
from .traces import read_calls


class Played(NamedTuple):
    """What the recordings gave for one call."""

    request: Request  # with the model that was recorded
    reply: Reply
    is_loose: bool
    ignore: Rules
    now: Sequence[str]


class Player:
    def __init__(self, path: str | os.PathLike[str], case_file: str | None) -> None:
        place = Path(path)
        if not place.exists():
            raise ConfigError(
                f"cannot run offline: {str(place)!r} does not exist; give {option('offline')} "
                f"a folder that {option('record')} wrote, or a trace"
            )
        read = read_folder if place.is_dir() else read_calls
        self.library = Library(read(place, case_file), place if place.is_dir() else None)
        self._started = real_time()

    def play(self, request: Request, owner: Owner) -> Played:
        """The recorded reply to `request`. Raises `ModelError` if there is none."""
        if failed := self.library.take_failed_batch(request, owner, self._wanted):
            return played(request, [failed])
        found = []
        for part in split(request):
            wanted = self._wanted(part)
            match = self.library.take(wanted, owner)
            if match is None:
                raise self._misses.error(wanted, owner)
            found.append((wanted, match))
        return played(request, found)

    def _wanted(self, request: Request) -> Wanted:
        return Wanted(request, self._started)

    @cached_property
    def _misses(self) -> Misses:
        return Misses(self.library)


def played(request: Request, found: list[tuple[Wanted, Match]]) -> Played:
    """Put together the matches of a request's parts."""
    matches = [match for _, match in found]
    if matches:  # an app may ask to embed no text at all
        request = request.with_model(matches[0].recording.request.model.name)
    reply = joined(request, [match.reply for match in matches])
    own_copy = reply._replace(body=copied(reply.body))  # a test may change its answer's `raw`
    rules = united(*(match.recording.ignore for match in matches))
    now = [time for wanted, _ in found for time in wanted.now] if NOW in rules else []
    return Played(request, own_copy, any(match.is_loose for match in matches), rules, now)
