"""What all the calls of one run share. Every run imports this, so it stays light."""

from __future__ import annotations

import sys
from _thread import allocate_lock
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..errors import ConfigError
from .settings import setting

if TYPE_CHECKING:
    import os
    from collections.abc import Iterable, Iterator
    from typing import Any

    from ..recordings.play import Player
    from ..recordings.write import Recorder

    Place = str | os.PathLike[str] | None


class Session:
    def __init__(
        self,
        record: Place,
        offline: Place,
        threads: int | None = None,
        token_budget: int | None = None,
        replay: Iterable[dict[str, Any]] = (),
    ) -> None:
        if record and offline:
            raise ConfigError(
                "a run cannot both record and be offline; drop --record or --offline "
                "(DSH_RECORD or DSH_OFFLINE)"
            )
        self.places = (record, offline)
        self.threads = threads
        self.token_budget = token_budget
        self.tokens_spent = 0
        self.replay = list(replay)
        self.vectors: dict[Any, Any] = {}  # so that each text is embedded once a run
        self.lock = allocate_lock()
        self.recorder: Recorder | None = None
        self.player: Player | None = None
        if record:
            from ..recordings import write as recording

            self.recorder = recording.Recorder(record)
        if offline:
            from ..recordings import play as playback

            self.player = playback.Player(offline)


_entered: list[Session] = []
_implicit = Session(None, None)
_implicit_lock = allocate_lock()


def current() -> Session:
    """The run's session; outside one, what DSH_RECORD and DSH_OFFLINE ask for."""
    global _implicit
    for entered in _entered[-1:]:
        return entered
    places = _places_in_environment()
    with _implicit_lock:
        if _implicit.places != places:
            _implicit = Session(*places)
        return _implicit


@contextmanager
def session(
    *,
    threads: int | None = None,
    token_budget: int | None = None,
    record: Place = None,
    offline: Place = None,
    replay: Iterable[dict[str, Any]] = (),
) -> Iterator[Session]:
    """Apply a run's options to every call in the block, on any thread.

    `replay` is one test's call records, whose models and parameters then override the clients'.
    """
    if not record and not offline:
        record, offline = _places_in_environment()
    entered = Session(record, offline, threads, token_budget, replay)
    _entered.append(entered)
    try:
        yield entered
    finally:
        _entered.remove(entered)
        transport = sys.modules.get(f"{__package__}.http.transport")
        if hasattr(transport, "close_connections"):  # loaded only if the run used the network
            transport.close_connections()  # type: ignore[union-attr]


def _places_in_environment() -> tuple[str | None, str | None]:
    return setting("DSH_RECORD"), setting("DSH_OFFLINE")
