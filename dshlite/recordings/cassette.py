"""A run's recordings: play a call from them, and keep a folder up to date with the live calls.

`matching` finds a request's recording, `storage` reads and writes the files, `misses` says why
none was found, and `pruning` decides whose unused recordings may go.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from ..dialects.openai import embeddings_body
from ..dialects.shapes import Json
from ..errors import ConfigError
from ..redaction import redact
from ..settings import option
from .calls import EMBEDDINGS, HTTP, LEFT, RAW, Reply, Request
from .ignoring import NOW, TIME, UUID, UUID_PATTERN, Rules, current_among, parse_rules
from .matching import (
    NOBODY,
    Matcher,
    Owner,
    Recording,
    as_stored,
    is_for_vectors,
    same_reply,
    split,
    unsplit,
)
from .storage import file_name, read_folder, read_traced_calls, write_file

# A file is written anew after each call, until that would cost too much for one more call.
_SAVED_FOR_EACH_UNSAVED = 16

_Match = tuple[Recording, Recording]  # a call, and the recording that answers it


class Cassette:
    """A folder of recordings, or offline also a trace. Requests come with a `storable` body.

    Each owner has a file of its own, so that processes which share out the tests share no file.
    """

    def __init__(
        self,
        place: str,
        *,
        records: bool,
        missing_only: bool,
        ignore: Iterable[str],
        case_file: str | None,
        advise: Callable[[str, str], None],  # takes a note's level and its text
    ) -> None:
        self.path = Path(place)
        self.records = records  # or else the run is offline
        self.case_file = case_file
        self._missing_only = missing_only
        self._rules = parse_rules(ignore if records else ())
        self._advise = advise
        recordings = self._read_to_record() if records else self._read_to_play()
        self.matcher = Matcher(recordings, self.path if self.path.is_dir() else None)
        self._ownerless: dict[Owner | str, list[Recording]] = {}  # by their file
        for recording in self.matcher.by_owner.get(NOBODY, ()) if records else ():
            self._ownerless.setdefault(_place_of(recording), []).append(recording)
        self._drafts: dict[Owner | str, _Draft] = {}
        self._is_holding = False  # a fixture has a new reply, which the tests after it may quote
        self._lock = Lock()

    def _read_to_play(self) -> list[Recording]:
        if not self.path.exists():
            raise ConfigError(
                f"cannot run offline: {str(self.path)!r} does not exist; give {option('offline')} "
                f"a folder that {option('record')} wrote, or a trace"
            )
        return read_folder(self.path) if self.path.is_dir() else read_traced_calls(self.path)

    def _read_to_record(self) -> list[Recording]:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if not os.access(self.path, os.W_OK):
                raise PermissionError(0, "the folder is read-only")
        except OSError as error:
            raise self._unwritable(error) from None
        # Recording everything again is the cure for a damaged file, so that must be able to start.
        warn = None if self._missing_only else lambda text: self._advise("warning", text)
        return read_folder(self.path, warn)

    def owner_of(self, name: str | None, file: str | None, is_a_test: bool = True) -> Owner:
        """Whose recordings the test, case or fixture with this ID uses."""
        test, fixture = (redact(name), None) if is_a_test else (None, redact(name))
        return self.matcher.identify(Owner(test, fixture, self.case_file), file) if name else NOBODY

    def recorded_urls(self) -> set[str]:
        """Those of the requests that were recorded through --record-host."""
        requests = (recording.request for recording in self.matcher.recordings)
        return {request.body["url"] for request in requests if request.kind == HTTP}

    def new_call(self, request: Request, owner: Owner) -> Recording:
        """A request as it is looked for, and as it would be stored."""
        if self.records:  # then a model that the environment names must match too
            model = request.model._replace(must_match=request.model.name is not None)
            request = request._replace(model=model)
        # With --missing-only, an owner's new calls ignore what its old ones do.
        old = self._missing_only and owner.name and self.matcher.by_owner.get(owner)
        return self.matcher.new_call(request, owner, self._rules_with(old[0].ignore if old else ()))

    def _rules_with(self, rules: Rules) -> Rules:
        return tuple(sorted({*self._rules, *rules}))

    # Playing

    def play(
        self, request: Request, owner: Owner, roots: list[str] | None
    ) -> tuple[str | None, Reply, Json] | None:
        """The recorded model and reply, and facts for the trace; None if the call is to go out.

        Offline, a miss raises. `roots` are the folders and files of which every test is run.
        """
        if self.records and owner.name and not is_for_vectors(request):
            with self._lock:
                self._draft_of(owner).begin_call()
        may_play = not self.records or self._reuses(request, owner, roots)
        matches = self._matches(request, owner) if may_play else None
        if matches is None:
            return None
        if self.records:
            for call, found in matches:
                self._reuse(call, found)
        return _played(request, matches)

    def _matches(self, request: Request, owner: Owner) -> list[_Match] | None:
        """One for each part of the request. While recording, None if any part has none."""
        if is_for_vectors(request):  # the whole batch may have failed
            call = self.new_call(unsplit(request), owner)
            if failed := self.matcher.take(call, request, may_borrow=False):
                return [(call, failed)]
        matches = []
        for part in split(request):
            call = self.new_call(part, owner)
            if found := self.matcher.take(call, part, may_borrow=True):
                matches.append((call, found))
            elif self.records:
                return None
            else:
                from .misses import error_for

                raise error_for(call, self.matcher)
        return matches

    def _reuses(self, request: Request, owner: Owner, roots: list[str] | None) -> bool:
        """A fixture keeps its replies unless every test that may quote them is recorded too."""
        if self._missing_only or not owner.fixture or is_for_vectors(request):
            return self._missing_only
        if roots is not None and (owner.file or owner.case_file or self._runs_every_file(roots)):
            return False
        if owner in self.matcher.by_owner:
            self._advise(
                "note",
                "the recorded replies of fixtures and imports were kept, since tests that this "
                "process does not run may quote them",
            )
        return True

    def _runs_every_file(self, roots: list[str]) -> bool:
        tests = [each for each in list(self.matcher.by_owner) if each.test and not each.case_file]
        files = {Path(self.matcher.file_of(test) or os.getcwd()) for test in tests}
        return all(any(map(file.is_relative_to, roots)) for file in files if file.exists())

    def _reuse(self, call: Recording, old: Recording) -> None:
        rules, is_own = self._rules_with(old.ignore), old.owner == call.owner
        if is_own and rules == old.ignore:
            self._add(_NewCall(old, old, says_the_same=True))
        else:  # it gains the rules; or a borrower gets a copy, as the lender's may be pruned
            request = call.request._replace(model=old.request.model)
            new = replace(call, request=request, reply=old.reply_to(call), ignore=rules)
            self._add(_NewCall(new, old if is_own else None, says_the_same=False))

    # Recording

    def keep(
        self,
        request: Request,
        reply: Reply,
        owner: Owner,
        is_mended: Callable[[], bool],
        is_meant: bool,
    ) -> Json:
        """Store a live call, and return facts for the trace.

        A call that failed stays only if its test passes, or if `is_mended` says that a later call
        got the answer. Unless that is so or the failure `is_meant`, it replaces no good reply.
        """
        stored = []
        for part, its_reply in as_stored(request, reply):
            new = self.new_call(part, owner)
            new.reply = its_reply
            stored.append(new)
            if not reply.ending:
                self._suggest_rules(new)
            old = self.matcher.take(new, part, may_borrow=False)
            if not (old and self._missing_only):  # a batch of texts may be recorded in part
                is_the_same = old is not None and _says_the_same(new, old)
                self._add(_NewCall(new, old, is_the_same, is_mended, is_meant))
        return _facts(stored)

    def _suggest_rules(self, new: Recording) -> None:
        unignored = new.match_key(new.ignore).text
        # A year or a month will not be another one tomorrow.
        days = [found[0] for found in re.finditer(TIME, unignored) if not found["period"]]
        for rule, value, is_in_it in (
            (NOW, "the current date or time", days and current_among(days, self.matcher.started)),
            (UUID, "a UUID", re.search(UUID_PATTERN, unignored)),
        ):
            if is_in_it:
                self._advise(
                    "note",
                    f"a recorded prompt holds {value}, and will not be found once that changes; "
                    f"if the answer does not depend on it, record with {option('ignore', rule)}",
                )

    def _add(self, call: _NewCall) -> None:
        with self._lock:
            place = _place_of(call.old or call.new)
            if is_for_vectors(call.new.request) and place in self._drafts:
                return  # this run has stored that text already
            draft = self._draft_of(place)
            draft.calls.append(call)
            if call.new.owner.fixture and not self._is_holding:
                self._is_holding = bool(draft.replacements())
            draft.is_held = self._is_holding and isinstance(place, Owner)
            if draft.is_due():
                self._save(draft)

    def share(self, owner: Owner) -> None:
        """Note that another process has made one of this owner's calls, and has stored it."""
        with self._lock:
            if self.records:
                self._draft_of(owner).is_shared = True

    def end(self, owner: Owner, outcome: str) -> None:
        """Let an owner's new replies replace its old ones, unless it was cut short."""
        with self._lock:
            draft = self._drafts.get(owner)
            if draft and not draft.has_ended:  # each of its calls asks to be told
                draft.has_ended, draft.has_passed = True, outcome == "passed"
                self._save(draft)

    def start_over(self, owner: Owner) -> None:
        """Forget an attempt that the runner is about to repeat."""
        with self._lock:
            if draft := self._drafts.get(owner):
                draft.calls, draft.calls_begun, draft.calls_saved = [], 0, 0
        self.matcher.start_over(owner)

    def settle(self, ran_well: bool) -> None:
        """At the run's end, let a fixture's new replies replace its old, if the run was sound.

        Not sooner, since a test's recording may quote the fixture's old reply.
        """
        with self._lock:
            held = [draft for draft in self._drafts.values() if draft.is_held]
            is_sound = ran_well and all(draft.is_whole() for draft in held)
            for draft in held:
                draft.is_held = not is_sound
        if held and not is_sound:
            self._advise(
                "warning",
                "a fixture got a new reply, but not every test got to its end, so the old replies "
                "were kept; record again once the tests run through",
            )
        self.save()

    def save(self) -> None:
        with self._lock:
            for draft in self._drafts.values():
                self._save(draft)

    def unused(self, also_of: Iterable[Owner] = (), *, delete: bool = False) -> list[Recording]:
        """What was left over by the owners that made calls and passed, and by those given."""
        unused: list[Recording] = []
        with self._lock:
            passed = [place for place, draft in self._drafts.items() if draft.has_passed]
            for draft in map(self._draft_of, dict.fromkeys([*passed, *also_of])):
                left_over = draft.unused()
                unused += left_over
                if delete:
                    draft.old = [each for each in draft.old if each not in left_over]
                    self._save(draft)
        return unused

    def _draft_of(self, place: Owner | str) -> _Draft:
        if place not in self._drafts:
            if isinstance(place, Owner):
                old = list(self.matcher.by_owner.get(place, ()))
                superseded = self.matcher.superseded.get(place, [])
                self._drafts[place] = _Draft(old, superseded, place.has_an_end)
            else:
                self._drafts[place] = _Draft(self._ownerless.get(place, []), [], will_end=False)
        return self._drafts[place]

    def _save(self, draft: _Draft) -> None:
        try:
            draft.save(self.path)
        except OSError as error:
            raise self._unwritable(error) from None

    def _unwritable(self, error: OSError) -> ConfigError:
        return ConfigError(
            f"cannot record to {str(self.path)!r}: {error.strerror}; "
            f"give {option('record')} a writable folder"
        )


def _place_of(recording: Recording) -> Owner | str:
    """What the recordings of one file have in common: their owner, or else that file's name."""
    owner = recording.owner
    return owner if owner.name else recording.file or file_name(recording)


def _played(request: Request, matches: list[_Match]) -> tuple[str | None, Reply, Json]:
    # There is no match if an app asks to embed no text at all.
    model = (matches[0][1].request if matches else request).model.name
    replies = [found.reply_to(call) for call, found in matches]
    if is_for_vectors(request) and not any(reply.ending for reply in replies):
        vectors = [reply.body["embedding"] for reply in replies]
        replies = [Reply(embeddings_body(vectors, request.with_model(model).body))]
    ruled = [(call, found) for call, found in matches if found.ignore]
    is_loose = any(call.match_key(()).text != found.match_key(()).text for call, found in ruled)
    facts = _facts([replace(call, ignore=found.ignore) for call, found in ruled])
    return model, replies[0], {"loose": is_loose, **facts}


def _facts(recordings: list[Recording]) -> Json:
    """What a trace needs in order to be played with the same rules."""
    rules = sorted({rule for recording in recordings for rule in recording.ignore})
    now = [time for recording in recordings for time in recording.now]
    return {"ignore": tuple(rules), "now": now if NOW in rules else []}


class _NewCall(NamedTuple):
    new: Recording
    old: Recording | None  # which the new one would replace
    says_the_same: bool
    is_mended: Callable[[], bool] = lambda: True  # it has its answer, or a later call has
    is_meant: bool = False  # its test allows errors


class _Draft:
    """What one file should hold, given the calls that this run has made so far.

    New calls are added at once, but they replace old ones only when their owner has ended: a
    conversation whose first turn was replaced, and whose second was not, could not be played.
    """

    def __init__(self, old: list[Recording], superseded: list[Recording], will_end: bool) -> None:
        self.old = old
        self.calls: list[_NewCall] = []
        self.calls_begun = self.calls_saved = 0
        self.has_ended = self.has_passed = False
        self.is_held = False  # it depends on a fixture whose new replies are not settled yet
        self.is_shared = False  # another process has made some of its calls
        self._will_end = will_end
        self._saved = old
        self._files = {each.file for each in (*old, *superseded) if each.file}  # that hold those
        self._is_outdated = bool(superseded) or any(each.is_outdated for each in old)
        self._written: bytes | None = None

    def begin_call(self) -> None:
        self.calls_begun += 1
        self.has_ended = False

    def is_due(self) -> bool:
        return (len(self.calls) - self.calls_saved) * _SAVED_FOR_EACH_UNSAVED >= len(self._saved)

    def save(self, folder: Path) -> None:
        """Write the one file, and then delete any older ones that held its recordings."""
        contents = self._contents()
        if contents != self._saved or self._is_outdated:
            files = set()
            if contents:
                keeps_its_name = contents[0].owner == NOBODY and self._files
                name = min(self._files) if keeps_its_name else file_name(contents[0])
                self._written = write_file(folder / name, contents, self._saved, self._written)
                files.add(name)
            for name in self._files - files:
                (folder / name).unlink(missing_ok=True)
            self._files, self._saved, self._is_outdated = files, contents, False
        self.calls_saved = len(self.calls)

    def _contents(self) -> list[Recording]:
        """The old recordings in their order, with each new one after all the calls before it."""
        replacements = self.replacements() if self.is_whole() and not self.is_held else {}
        ends = {recording: index + 1 for index, recording in enumerate(self.old)}
        inserted_at: dict[int, list[Recording]] = {}
        place = 0
        for call in self.calls:
            if call.old:
                place = max(place, ends.get(call.old, 0))
            elif self.has_passed or call.is_mended():
                inserted_at.setdefault(place, []).append(call.new)
        contents = inserted_at.get(0, [])
        for recording, end in ends.items():
            contents += [replacements.get(recording, recording), *inserted_at.get(end, ())]
        return contents

    def replacements(self) -> dict[Recording, Recording]:
        """A reply that says the same is left alone, so that its file does not change.

        Unless a new request follows it: that may quote the new reply's IDs or signatures.
        """
        replacements = {}
        precedes_a_new_request = False
        for call in reversed(self.calls):
            if call.old is None:
                precedes_a_new_request = True
            elif precedes_a_new_request or not call.says_the_same:
                replacements[call.old] = call.new
        return replacements

    def is_whole(self) -> bool:
        """Whether the new calls can stand for the old ones."""
        answers = sum(not call.new.reply.ending for call in self.calls)
        had_more = answers < sum(not recording.reply.ending for recording in self.old)
        has_stopped_early = had_more and not self.has_passed
        is_over = not self._will_end or (self.has_ended and not has_stopped_early)
        return is_over and not self._was_let_down()

    def _was_let_down(self) -> bool:
        """Whether a call got no answer, although the test did not show that it wants none."""
        had_only_answers = bool(self.old) and not any(each.reply.ending for each in self.old)
        for call in self.calls:
            would_lose_answers = had_only_answers and not call.is_meant
            if (would_lose_answers or not self.has_passed) and not call.is_mended():
                return True
        return self._will_end and len(self.calls) < self.calls_begun and not self.is_shared

    def unused(self) -> set[Recording]:
        """The old recordings that surely no call of this run has asked for."""
        may_need_any = self.is_shared or self.is_held or self._was_let_down()
        return set() if may_need_any else set(self.old) - {call.old for call in self.calls}


def _says_the_same(new: Recording, old: Recording) -> bool:
    def form(recording: Recording) -> tuple[object, ...]:
        _, events, ending = recording.reply
        return recording.ignore, recording.request.model.is_default, events is None, ending

    if form(new) != form(old):
        return False
    now, then = new.reply, old.reply_to(new)
    if now.ending not in (None, LEFT) and not now.events:
        return bool(now.body["status"] == then.body["status"])  # an error's words have IDs
    if now.ending or new.request.dialect == RAW:
        # Any change may be data, but headers hold IDs and times.
        is_the_same_body = {**now.body, "headers": None} == {**then.body, "headers": None}
        return is_the_same_body and now.events == then.events
    if new.request.kind == EMBEDDINGS or (not new.owner.test and _may_be_quoted(new)):
        return now == then
    return same_reply(now.body, then.body)


def _may_be_quoted(recording: Recording) -> bool:
    """Whether a test's request may name a fixture's reply, or hold its signatures."""
    is_signed = re.search("(?i)signature|encrypted", json.dumps(recording.reply.body))
    return recording.request.dialect == "responses" or bool(is_signed)
