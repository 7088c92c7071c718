"""Keep a folder of recordings up to date with the calls of a run."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..errors import ConfigError
from ..switches import option
from .calls import NOBODY, Owner, Reply, Request, split, split_with_reply
from .drafts import Draft
from .files import encode, file_name, read_folder
from .ignoring import NOW, UUID, UUID_PATTERN, Rules, parse_rules, united
from .library import Library, Match, Wanted
from .now import names_a_day, real_time
from .play import Played, played
from .recording import Recording, key_of

Remark = Callable[[str, str], None]  # takes a note's level and its text

# Windows does not replace a file that another process, such as a virus scanner, has open.
_PAUSES_FOR_A_READER = (0.01, 0.05, 0.25, 1.0)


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
        self.library = Library(read_folder(folder, case_file, on_damage))
        self._old: dict[Owner | str, list[Recording]] = {}
        for recording in self.library.recordings:
            self._old.setdefault(_place_of(recording), []).append(recording)
        self._drafts: dict[Owner | str, Draft] = {}
        self._started = real_time()
        self._lock = threading.Lock()

    def begin(self, request: Request, owner: Owner) -> Played | None:
        """Note that a call starts. With --missing-only, return its reply if it is recorded."""
        if _keeper(request, owner).name:
            with self._lock:
                draft = self._draft_of(owner)
                draft.calls_begun += 1
                draft.lacks_a_reply, draft.has_ended = True, False
        if not self._missing_only:
            return None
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

    def keep(self, request: Request, reply: Reply, owner: Owner) -> tuple[Rules, list[str]]:
        """Store a live call. Return its rules, and the dates and times that they ignore."""
        rules = self._rules_of(owner)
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
        """Let an owner's new replies replace its old ones, unless the service let it down."""
        with self._lock:
            draft = self._drafts.get(owner)
            if draft and not draft.has_ended:  # each of its calls asks to be told
                draft.has_ended = True
                draft.may_replace = not draft.lacks_a_reply
                draft.has_passed = outcome == "passed"
                self._save(draft)

    def start_over(self, owner: Owner) -> None:
        with self._lock:
            if owner in self._drafts:
                self._drafts[owner].start_over()
        self.library.start_over(owner)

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
        """Delete and return the unused recordings of the chosen owners, and of passed fixtures."""
        deleted = []
        with self._lock:
            for owner, recordings in self._old.items():
                if not isinstance(owner, Owner):
                    continue
                draft = self._draft_of(owner)
                if (owner.fixture and draft.has_passed) or is_finished_with(recordings[0]):
                    deleted += draft.unused()
                    draft.drop_unused()
                    self._save(draft)
        return deleted

    def _wanted(self, request: Request) -> Wanted:
        model = request.model._replace(must_match=request.model.name is not None)
        return Wanted(request._replace(model=model), self._started)

    def _rules_of(self, owner: Owner) -> Rules:
        """With --missing-only, an owner's new calls ignore what its old ones do."""
        old = self._old.get(owner, [])[:1] if self._missing_only else []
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

    def _add(self, new: Recording, match: Match | None) -> None:
        with self._lock:
            place = _place_of(match.recording if match else new)
            if new.request.is_for_vectors and place in self._drafts:
                return  # this run has stored that text already
            draft = self._draft_of(place)
            draft.add(new, match)
            draft.lacks_a_reply = False
            if draft.is_due():
                self._save(draft)

    def _draft_of(self, place: Owner | str) -> Draft:
        if place not in self._drafts:
            will_end = isinstance(place, Owner) and not place.is_an_import
            self._drafts[place] = Draft(self._old.get(place, []), may_replace=not will_end)
        return self._drafts[place]

    def _save(self, draft: Draft) -> None:
        contents = draft.contents()
        if contents != draft.saved:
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
            _replace_file(self._folder / name, encode(contents))
            files.add(name)
        for name in draft.files - files:  # version 1 had one for each request
            (self._folder / name).unlink(missing_ok=True)
        draft.files = files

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
