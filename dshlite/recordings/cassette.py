"""Answer calls from a folder of recordings or from a trace, never from the network."""

from __future__ import annotations

import json
import os
import re
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Optional

from ..errors import ConfigError
from ..redaction import copied, redact
from ..switches import option
from .calls import (
    EMBEDDINGS,
    LEFT,
    NOBODY,
    RAW,
    Owner,
    Reply,
    Request,
    joined,
    masked,
    split,
    split_with_reply,
    unsplit,
)
from .ignoring import NOW, UUID, UUID_PATTERN, Rules, names_a_day, parse_rules, real_time, united
from .matching import Library, Match, Recording, Wanted, file_of, key_of, same_reply, short_name
from .misses import Misses
from .storage import encode, file_name, read_calls, read_file, read_folder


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


Remark = Callable[[str, str], None]  # takes a note's level and its text

# Windows does not replace a file that another process, such as a virus scanner, has open.
_PAUSES_FOR_A_READER = (0.01, 0.05, 0.25, 1.0)
_TRIES_FOR_A_LOCK = 300


class Writer:
    """Writes a file for each owner, so that processes which share out the tests share no file."""

    def __init__(
        self,
        place: str | os.PathLike[str],
        case_file: str | None,
        ignore: Iterable[str],
        missing_only: bool,
        remark: Remark,
    ) -> None:
        self.roots: list[str] | None = None  # the folders and files of which every test is run
        self._case_file = case_file
        self._rules = parse_rules(ignore)
        self._folder = folder = Path(place)
        self._missing_only = missing_only
        self._remark = remark
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if not os.access(folder, os.W_OK):
                raise PermissionError(0, "the folder is read-only")
        except OSError as error:
            raise self._unwritable(error) from None
        # Recording everything again is the cure for a damaged file, so that must be able to start.
        on_damage = None if missing_only else lambda error: remark("warning", str(error))
        self.library = Library(read_folder(folder, case_file, on_damage), folder)
        self._ownerless: dict[Owner | str, list[Recording]] = {}  # by their file
        for recording in self.library.by_owner.get(NOBODY, ()):
            self._ownerless.setdefault(_place_of(recording), []).append(recording)
        self._drafts: dict[Owner | str, Draft] = {}
        self._is_holding = False  # a fixture has a new reply, which the tests after it may quote
        self._started = real_time()
        self._lock = threading.Lock()

    def begin(self, request: Request, owner: Owner) -> Played | None:
        """Note that a call starts. Return its recorded reply if that is to be used."""
        if _keeper(request, owner).name:
            with self._lock:
                draft = self._draft_of(owner)
                draft.calls_begun += 1
                draft.has_ended = False
        if not self._reuses(request, owner):
            return None
        if failed := self.library.take_failed_batch(request, owner, self._wanted):
            self._reuse(*failed, owner)
            return played(request, [failed])
        found = []
        for part in split(request):
            wanted = self._wanted(part)
            match = self.library.take(wanted, _keeper(part, owner))
            if match is None:
                return None
            found.append((wanted, match))
        for wanted, match in found:
            self._reuse(wanted, match, _keeper(wanted.request, owner))
        return played(request, found)

    def _reuses(self, request: Request, owner: Owner) -> bool:
        """A fixture keeps its replies unless every test that may quote them is recorded too."""
        if self._missing_only or not owner.fixture or request.is_for_vectors:
            return self._missing_only
        is_its_own = owner.file or owner.case_file
        if self.roots is not None and (is_its_own or self._runs_every_file(self.roots)):
            return False
        if owner in self.library.by_owner:
            kept = "the recorded replies of fixtures and imports were kept"
            self._remark(
                "note", f"{kept}, since tests that this process does not run may quote them"
            )
        return True

    def _runs_every_file(self, roots: list[str]) -> bool:
        tests = [
            owner for owner in list(self.library.by_owner) if owner.test and not owner.case_file
        ]
        files = {file_of(owner, self._folder.resolve()) or os.getcwd() for owner in tests}
        places = [Path(file) for file in files if os.path.exists(file)]
        return all(any(map(place.is_relative_to, roots)) for place in places)

    def share(self, owner: Owner) -> None:
        """Note that another process has made one of this owner's calls, and has stored it."""
        with self._lock:
            self._draft_of(owner).is_shared = True

    def keep_fault(
        self, request: Request, reply: Reply, owner: Owner, failure: Failure | None
    ) -> tuple[Rules, list[str]]:
        """Store a call that ended without a whole answer, as `keep` does any other."""
        rules, wanted = self.rules_of(owner), self._wanted(unsplit(request))
        new = _recording(wanted, masked(reply), owner, rules)
        self._add(new, self.library.take(wanted, owner, may_borrow=False), failure)
        return rules, list(new.now)

    def keep(self, request: Request, reply: Reply, owner: Owner) -> tuple[Rules, list[str]]:
        """Store a live call. Return its rules, and the dates and times that they ignore."""
        rules = self.rules_of(owner)
        now: list[str] = []
        for part, its_reply in split_with_reply(request, reply):
            wanted, keeper = self._wanted(part), _keeper(part, owner)
            self._suggest_rules(wanted, rules)
            match = self.library.take(wanted, keeper, may_borrow=False)
            new = _recording(wanted, its_reply, keeper, rules)
            now += new.now
            if not (match and self._missing_only):  # a batch of texts may be recorded in part
                self._add(new, match)
        return rules, now

    def end(self, owner: Owner, outcome: str) -> None:
        """Let an owner's new replies replace its old ones, unless it was cut short."""
        with self._lock:
            draft = self._drafts.get(owner)
            if draft and not draft.has_ended:  # each of its calls asks to be told
                draft.has_ended = True
                draft.has_passed = outcome == "passed"
                self._save(draft)

    def start_over(self, owner: Owner) -> None:
        with self._lock:
            if owner in self._drafts:
                self._drafts[owner].start_over()
        self.library.start_over(owner)

    def settle(self, ran_well: bool) -> None:
        """At the run's end, let a fixture's new replies replace its old, if the run was sound."""
        with self._lock:
            held = [draft for draft in self._drafts.values() if draft.is_held]
            is_sound = ran_well and all(draft.is_whole() for draft in held)
            for draft in held:
                draft.is_held = not is_sound
        if held and not is_sound:
            self._remark(
                "warning",
                "a fixture got a new reply, but not every test got to its end, so the old replies "
                "were kept; record again once the tests run through",
            )
        self.flush()

    def flush(self) -> None:
        with self._lock:
            for draft in list(self._drafts.values()):
                self._save(draft)

    def unused(self) -> list[Recording]:
        """The recordings that were left over by the owners that made calls and passed."""
        with self._lock:
            passed = [draft for draft in self._drafts.values() if draft.has_passed]
            return [recording for draft in passed for recording in draft.unused()]

    def prune(self, is_finished_with: Callable[[Recording], bool]) -> list[Recording]:
        """Delete and return the unused recordings of the owners that passed or are chosen."""
        deleted = []
        with self._lock:
            for owner, recordings in list(self.library.by_owner.items()):
                has_passed = owner in self._drafts and self._drafts[owner].has_passed
                if owner.name and (has_passed or is_finished_with(recordings[0])):
                    draft = self._draft_of(owner)
                    deleted += draft.unused()
                    draft.drop_unused()
                    self._save(draft)
        return deleted

    def _wanted(self, request: Request) -> Wanted:
        model = request.model._replace(must_match=request.model.name is not None)
        return Wanted(request._replace(model=model), self._started)

    def rules_of(self, owner: Owner) -> Rules:
        """With --missing-only, an owner's new calls ignore what its old ones do."""
        old = self.library.by_owner.get(owner, [])[:1] if self._missing_only and owner.name else []
        return united(self._rules, *(recording.ignore for recording in old))

    def _reuse(self, wanted: Wanted, match: Match, owner: Owner) -> None:
        old = match.recording
        rules = united(old.ignore, self._rules)
        is_own = old.owner == owner
        if is_own and rules == old.ignore:
            self._add(old, match._replace(reply=old.reply))
        else:  # it gains the rules; or a borrower gets a copy, as the lender's may be pruned
            new = _recording(wanted, match.reply, owner, rules)
            request = new.request._replace(model=old.request.model)
            self._add(replace(new, request=request), match if is_own else None)

    def _add(self, new: Recording, match: Match | None, failure: Failure | None = None) -> None:
        with self._lock:
            place = _place_of(match.recording if match else new)
            if new.request.is_for_vectors and place in self._drafts:
                return  # this run has stored that text already
            draft = self._draft_of(place)
            draft.add(new, match, failure)
            if new.owner.fixture and not self._is_holding:
                self._is_holding = draft.would_replace()
            draft.is_held = self._is_holding and isinstance(place, Owner)
            if draft.is_due():
                self._save(draft)

    def _draft_of(self, place: Owner | str) -> Draft:
        if place not in self._drafts:
            if isinstance(place, Owner):
                old = list(self.library.by_owner.get(place, ()))
                draft = Draft(old, self.library.superseded.get(place, []), place.has_an_end)
            else:
                draft = Draft(list(self._ownerless.get(place, ())), [], will_end=False)
            self._drafts[place] = draft
        return self._drafts[place]

    def _save(self, draft: Draft) -> None:
        contents = draft.contents()
        if contents != draft.saved or draft.is_outdated:
            try:
                self._write(draft, contents)
            except OSError as error:
                raise self._unwritable(error) from None
        draft.mark_saved(contents)

    def _write(self, draft: Draft, contents: list[Recording]) -> None:
        files = set()
        if contents:
            keeps_its_name = contents[0].owner == NOBODY and draft.files
            name = min(draft.files) if keeps_its_name else file_name(contents[0])
            self._write_beside_others(self._folder / name, draft, contents)
            files.add(name)
        for name in draft.files - files:  # version 1 had one for each request
            (self._folder / name).unlink(missing_ok=True)
        draft.files = files

    def _write_beside_others(self, path: Path, draft: Draft, contents: list[Recording]) -> None:
        """Another process may record the same test with other settings, at the same time."""
        with _turn_at(path):
            whole = contents
            if path.exists() and path.read_bytes() != draft.written:
                with suppress(ConfigError):  # recording again is the cure for a damaged file
                    whole = merged(contents, draft.saved, read_file(path, self._case_file))
            content = encode(whole)
            _replace_file(path, content)
        draft.written = content if whole == contents else None

    def _suggest_rules(self, wanted: Wanted, rules: Rules) -> None:
        if NOW not in rules and any(map(names_a_day, wanted.now)):
            self._suggest(NOW, "the current date or time")
        text = key_of(wanted.request, wanted.outline(rules).body)
        if UUID_PATTERN.search(text):
            self._suggest(UUID, "a UUID")

    def _suggest(self, rule: str, what: str) -> None:
        self._remark(
            "note",
            f"a recorded prompt holds {what}, and will not be found once that changes; if the "
            f"answer does not depend on it, record with {option('ignore', rule)}",
        )

    def _unwritable(self, error: OSError) -> ConfigError:
        return ConfigError(
            f"cannot record to {str(self._folder)!r}: {error.strerror}; "
            f"give {option('record')} a writable folder"
        )


def _recording(wanted: Wanted, reply: Reply, owner: Owner, rules: Rules) -> Recording:
    return Recording(owner, wanted.request, reply, rules, wanted.now if NOW in rules else ())


@contextmanager
def _turn_at(path: Path) -> Iterator[None]:
    """Wait for any other writer of this file. A lock that outlasts that was left by a kill."""
    lock = path.with_name(f".{path.stem}.lock")
    for _ in range(_TRIES_FOR_A_LOCK):
        with suppress(FileExistsError):
            lock.touch(exist_ok=False)
            break
        time.sleep(0.01)
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)


def _replace_file(path: Path, content: bytes) -> None:
    """Write in one step, so that a kill leaves the old file or the new one."""
    unfinished = path.with_suffix(f".{os.getpid()}.tmp")
    try:
        unfinished.write_bytes(content)
        for pause in _PAUSES_FOR_A_READER:
            with suppress(PermissionError):
                unfinished.replace(path)
                return
            time.sleep(pause)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _keeper(request: Request, owner: Owner) -> Owner:
    """A text is embedded once a run, so its vector belongs to no test."""
    return NOBODY if request.is_for_vectors else owner


def _place_of(recording: Recording) -> Owner | str:
    """What the recordings of one file have in common: their owner, or else that file's name."""
    return recording.owner if recording.owner.name else recording.file or file_name(recording)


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


Test = tuple[str, Optional[str]]  # its ID, and its file unless it is a case


class Finished(NamedTuple):
    """What a run that reached its end knows of its tests."""

    passed: Collection[Test]
    loaded: Collection[Test]  # selected or not
    whole_files: Collection[str] = ()  # all of whose tests are among those
    is_pytests: bool = False  # no other runner knows whether a test function is gone


class Pruning:
    """Those of the tests that have passed, and of those that are gone from the loaded files."""

    def __init__(self, run: Finished, library: Library, case_file: str | None) -> None:
        self._folder = library.folder
        self._case_file = case_file
        self._is_pytests = run.is_pytests
        self._passed = {
            library.identify(Owner(redact(test), None, case_file), file)
            for test, file in run.passed
        }
        self._whole_files = set(map(os.path.realpath, run.whole_files))
        self._present: set[Test] = set()
        for test, file in run.loaded:
            name = redact((file and short_name(test, file)) or test)
            file = file and os.path.realpath(file)
            self._present.add((name, file))
            if file:
                self._present.add((name.rpartition(".")[0], file))  # its class

    def is_finished_with(self, recording: Recording) -> bool:
        owner = recording.owner
        if owner in self._passed:
            return True
        if self._case_file:
            # Version 1 does not say whether a name is a case's, nor of which file.
            is_a_case = owner.test and owner.case_file == self._case_file and recording.version > 1
            return bool(is_a_case) and (owner.test, None) not in self._present
        of_a_class = re.fullmatch(r"(?:setUp|tearDown)Class \((.*)\)", owner.fixture or "")
        name = of_a_class[1] if of_a_class else owner.test
        if name is None or ("::" in name and not self._is_pytests):
            return False
        file = self._folder and file_of(owner, self._folder)
        return file in self._whole_files and (name, file) not in self._present
