"""What the console shows while a run goes on."""

from __future__ import annotations

from time import monotonic
from typing import TYPE_CHECKING, TextIO

from ..text.display import visible
from ..trace.reader import FAILING
from .terminal import write

if TYPE_CHECKING:
    from ..trace.records import Json
    from .detail import Detail

_TERMINAL_PAUSE = 0.1  # seconds between two lines
_LOG_PAUSE = 10


class Progress:
    """A line that updates in place on a terminal. A log gets a line now and then."""

    def __init__(self, stream: TextIO, total: int) -> None:
        self._stream = stream
        self._total = total
        self._in_place = stream.isatty()
        self._pause = _TERMINAL_PAUSE if self._in_place else _LOG_PAUSE
        self._next_line_at = monotonic() + (0 if self._in_place else self._pause)
        self._done = 0
        self._failing = 0
        self._shown_width = 0

    def count(self, test: Json) -> None:
        self._done += test.get("stopped", 1)
        self._failing += test["outcome"] in FAILING
        if monotonic() < self._next_line_at:
            return
        self._next_line_at = monotonic() + self._pause
        line = f"{self._done:,} of {self._total:,} done, {self._failing:,} failing"
        if self._in_place:
            self._shown_width = len(line)
        write(self._stream, line + ("\r" if self._in_place else "\n"))

    def clear(self) -> None:
        if self._shown_width:
            write(self._stream, " " * self._shown_width + "\r")
            self._shown_width = 0


def test_line(test: Json) -> str:
    """What -v says of a test as it ends."""
    runs = f"{test['passes']} of {test['runs']} runs passed" if "runs" in test else None
    alone = f"ran alone: {test['serial']}" if test.get("serial") else None
    notes = [f"{test['duration']:.2f} s", test.get("reason"), runs, alone]
    return _line(test["id"], test["outcome"], notes)


def detail_line(detail: Detail) -> str:
    """What -v says of a test or case once the run is over, when its score is known."""
    score = None if detail.shown_score is None else f"score {detail.shown_score:g}"
    reason = detail.record().get("reason") if detail.outcome == "skipped" else None
    notes = [score, f"{detail.duration:.2f} s", reason, detail.runs_passed]
    return _line(detail.key, detail.outcome, notes)


def _line(name: str, outcome: str, notes: list[str | None]) -> str:
    shown = outcome.upper() if outcome in FAILING else outcome
    return visible(f"{name} ... {shown.replace('_', ' ')} ({'; '.join(filter(None, notes))})")
