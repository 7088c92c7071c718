"""What one file of recordings should hold, given the calls that this run has made so far."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from ..dialects.volatile import same_reply
from .calls import EMBEDDINGS, LEFT, RAW
from .library import Match
from .recording import Recording

# A file is written anew after each call, until that would cost too much for one more call.
_SAVED_FOR_EACH_UNSAVED = 16


class Failure(NamedTuple):
    """What is known of a call that the service let down."""

    is_meant: bool  # the test allows errors
    is_mended: Callable[[], bool]  # a later call has got the answer


class _Call(NamedTuple):
    new: Recording
    old: Recording | None  # which the new one would replace
    says_the_same: bool
    failure: Failure | None


class Draft:
    """New calls are added at once, but they replace old ones only when their owner has ended.

    A conversation whose first turn was replaced, and whose second was not, could not be played.
    """

    def __init__(self, old: list[Recording], superseded: list[Recording], will_end: bool) -> None:
        self.old = old
        self.files = {each.file for each in (*old, *superseded) if each.file}  # that hold `saved`
        self.calls_begun = 0
        self.has_ended = False
        self.has_passed = False
        self.is_held = False  # it depends on a fixture whose new replies are not settled yet
        self.is_shared = False  # another process has made some of its calls
        self.saved = old
        self.is_outdated = bool(superseded) or any(each.is_outdated for each in old)
        self.written: bytes | None = None  # its file, as long as no other process has added to it
        self._will_end = will_end
        self._calls: list[_Call] = []
        self._calls_saved = 0

    def add(self, new: Recording, match: Match | None, failure: Failure | None = None) -> None:
        is_the_same = match is not None and _says_the_same(new, match)
        self._calls.append(_Call(new, match and match.recording, is_the_same, failure))

    def start_over(self) -> None:
        """Forget the calls of an attempt that the runner is about to repeat."""
        self._calls, self._calls_saved, self.calls_begun = [], 0, 0

    def is_due(self) -> bool:
        unsaved = len(self._calls) - self._calls_saved
        return unsaved * _SAVED_FOR_EACH_UNSAVED >= len(self.saved)

    def mark_saved(self, contents: list[Recording]) -> None:
        self.saved, self._calls_saved, self.is_outdated = contents, len(self._calls), False

    def unused(self) -> list[Recording]:
        """The old recordings that surely no call of this run has asked for."""
        if self.is_shared or self.is_held or self._was_let_down():  # then any of them may be needed
            return []
        used = {call.old for call in self._calls}
        return [recording for recording in self.old if recording not in used]

    def drop_unused(self) -> None:
        unused = set(self.unused())
        self.old = [recording for recording in self.old if recording not in unused]

    def contents(self) -> list[Recording]:
        """The old recordings in their order, with each new one after all the calls before it."""
        replacements = self._replacements() if self.is_whole() and not self.is_held else {}
        ends = {recording: index + 1 for index, recording in enumerate(self.old)}
        inserted_at: dict[int, list[Recording]] = {}
        place = 0
        for call in self._calls:
            if call.old:
                place = max(place, ends.get(call.old, 0))
            elif self.has_passed or not call.failure or call.failure.is_mended():
                inserted_at.setdefault(place, []).append(call.new)
        contents = inserted_at.get(0, [])
        for recording, end in ends.items():
            contents += [replacements.get(recording, recording), *inserted_at.get(end, ())]
        return contents

    def would_replace(self) -> bool:
        return bool(self._replacements())

    def is_whole(self) -> bool:
        """Whether the new calls can stand for the old ones."""
        answers = sum(not call.new.reply.ending for call in self._calls)
        had_more = answers < sum(not recording.reply.ending for recording in self.old)
        has_stopped_early = had_more and not self.has_passed
        is_over = not self._will_end or (self.has_ended and not has_stopped_early)
        return is_over and not self._was_let_down()

    def _was_let_down(self) -> bool:
        """Whether a call got no answer, although the test did not show that it wants none."""
        had_only_answers = bool(self.old) and not any(each.reply.ending for each in self.old)
        for *_, failure in self._calls:
            if failure and not failure.is_mended():
                would_lose_answers = had_only_answers and not failure.is_meant
                if would_lose_answers or not self.has_passed:
                    return True
        return self._will_end and len(self._calls) < self.calls_begun and not self.is_shared

    def _replacements(self) -> dict[Recording, Recording]:
        """A reply that says the same is left alone, so that its file does not change.

        Unless a new request follows it: that may quote the new reply's IDs or signatures.
        """
        replacements = {}
        precedes_a_new_request = False
        for new, old, says_the_same, _ in reversed(self._calls):
            if old is None:
                precedes_a_new_request = True
            elif precedes_a_new_request or not says_the_same:
                replacements[old] = new
        return replacements


def merged(
    ours: list[Recording], base: list[Recording], theirs: list[Recording]
) -> list[Recording]:
    """Our recordings, with what another process has stored since we saw the file hold `base`."""
    our_calls, base_calls, their_calls = map(_by_call, (ours, base, theirs))

    def replies(calls: dict[object, list[Recording]], call: object) -> list[object]:
        return [(recording.reply, recording.ignore) for recording in calls.get(call, ())]

    changed_by_them = {
        call
        for call in their_calls
        if replies(our_calls, call) == replies(base_calls, call) != replies(their_calls, call)
    }
    kept = [recording for recording in ours if recording.call not in changed_by_them]
    return kept + [recording for recording in theirs if recording.call in changed_by_them]


def _by_call(recordings: list[Recording]) -> dict[object, list[Recording]]:
    calls: dict[object, list[Recording]] = {}
    for recording in recordings:
        calls.setdefault(recording.call, []).append(recording)
    return calls


def _says_the_same(new: Recording, match: Match) -> bool:
    old = match.recording
    is_stored_alike = (
        new.ignore == old.ignore
        and new.request.model.is_default == old.request.model.is_default
        and (new.reply.events is None) == (old.reply.events is None)
        and new.reply.ending == old.reply.ending
    )
    if not is_stored_alike:
        return False
    if new.reply == match.reply:
        return True
    if new.reply.ending not in (None, LEFT) and not new.reply.events:
        return bool(new.reply.body["status"] == old.reply.body["status"])  # its words have IDs
    if new.request.dialect == RAW or new.reply.ending:
        # Any change may be data, but headers hold IDs and times.
        bodies = [{**reply.body, "headers": None} for reply in (new.reply, match.reply)]
        return bodies[0] == bodies[1] and new.reply.events == match.reply.events
    if new.request.kind == EMBEDDINGS or (not new.owner.test and _may_be_quoted(new)):
        return False
    return same_reply(new.reply.body, match.reply.body)


def _may_be_quoted(recording: Recording) -> bool:
    """Whether a test's request may name a fixture's reply, or hold its signatures."""
    body = recording.reply.body
    is_signed = re.search("signature|encrypted", json.dumps(body), re.IGNORECASE)
    return recording.request.dialect == "responses" or bool(is_signed)
