"""Keep a folder of recordings up to date with the calls of a run."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ..errors import ConfigError
from ..switches import option
from .calls import NOBODY, Owner, Reply, Request, masked, split, split_with_reply, unsplit
from .drafts import Draft, Failure, merged
from .files import encode, file_name, read_file, read_folder
from .ignoring import NOW, UUID, UUID_PATTERN, Rules, parse_rules, united
from .library import Library, Match, Wanted
from .now import names_a_day, real_time
from .owners import file_of
from .play import Played, played
from .recording import Recording, key_of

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
