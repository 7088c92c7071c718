"""What one file of recordings should hold, given the calls that this run has made so far."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

from ..dialects.volatile import same_reply
from .calls import EMBEDDINGS, RAW
from .library import Match
from .recording import Recording

# A file is written anew after each call, until that would cost too much for one more call.
_SAVED_FOR_EACH_UNSAVED = 16


class _Call(NamedTuple):
    new: Recording
    old: Recording | None  # which the new one would replace
    says_the_same: bool


class Draft:
    """New calls are added at once, but they replace old ones only when their owner has ended.

    A conversation whose first turn was replaced, and whose second was not, could not be played.
    """

    def __init__(self, old: list[Recording], may_replace: bool) -> None:
        self.old = old
        self.files = {recording.file for recording in old if recording.file}  # that hold `saved`
        self.may_replace = may_replace
        self.lacks_a_reply = False  # to the owner's latest call
        self.calls_begun = 0
        self.has_ended = False
        self.has_passed = False
        self.saved = [] if any(recording.exposes_a_credential for recording in old) else old
        self._calls: list[_Call] = []
        self._calls_saved = 0

    def add(self, new: Recording, match: Match | None) -> None:
        if match is None:
            self._calls.append(_Call(new, None, False))
        else:
            self._calls.append(_Call(new, match.recording, _says_the_same(new, match)))

    def start_over(self) -> None:
        """Forget the calls of an attempt that the runner is about to repeat."""
        self._calls, self._calls_saved, self.calls_begun = [], 0, 0

    def is_due(self) -> bool:
        unsaved = len(self._calls) - self._calls_saved
        return unsaved * _SAVED_FOR_EACH_UNSAVED >= len(self.saved)

    def mark_saved(self, contents: list[Recording]) -> None:
        self.saved, self._calls_saved = contents, len(self._calls)

    def unused(self) -> list[Recording]:
        """The old recordings that surely no call of this run has asked for."""
        if len(self._calls) < self.calls_begun:  # a call failed, and may have been any of them
            return []
        used = {call.old for call in self._calls}
        return [recording for recording in self.old if recording not in used]

    def drop_unused(self) -> None:
        unused = set(self.unused())
        self.old = [recording for recording in self.old if recording not in unused]

    def contents(self) -> list[Recording]:
        """The old recordings in their order, with each new one after all the calls before it."""
        replacements = self._replacements() if self.may_replace else {}
        ends = {recording: index + 1 for index, recording in enumerate(self.old)}
        inserted_at: dict[int, list[Recording]] = {}
        place = 0
        for call in self._calls:
            if call.old:
                place = max(place, ends.get(call.old, 0))
            else:
                inserted_at.setdefault(place, []).append(call.new)
        contents = inserted_at.get(0, [])
        for recording, end in ends.items():
            contents += [replacements.get(recording, recording), *inserted_at.get(end, ())]
        return contents

    def _replacements(self) -> dict[Recording, Recording]:
        """A reply that says the same is left alone, so that its file does not change.

        Unless a new request follows it: that may quote the new reply's IDs or signatures.
        """
        replacements = {}
        precedes_a_new_request = False
        for new, old, says_the_same in reversed(self._calls):
            if old is None:
                precedes_a_new_request = True
            elif precedes_a_new_request or not says_the_same:
                replacements[old] = new
        return replacements


def _says_the_same(new: Recording, match: Match) -> bool:
    old = match.recording
    is_stored_alike = (
        new.ignore == old.ignore
        and new.request.model.is_default == old.request.model.is_default
        and (new.reply.events is None) == (old.reply.events is None)
    )
    if not is_stored_alike:
        return False
    if new.reply == match.reply:
        return True
    if new.request.dialect == RAW:  # any change may be data, but headers hold IDs and times
        return {**new.reply.body, "headers": None} == {**match.reply.body, "headers": None}
    if new.request.kind == EMBEDDINGS or (not new.owner.test and _may_be_quoted(new)):
        return False
    return same_reply(new.reply.body, match.reply.body)


def _may_be_quoted(recording: Recording) -> bool:
    """Whether a test's request may name a fixture's reply, or hold its signatures."""
    body = recording.reply.body
    is_signed = re.search("signature|encrypted", json.dumps(body), re.IGNORECASE)
    return recording.request.dialect == "responses" or bool(is_signed)
