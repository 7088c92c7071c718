"""Find the recording that answers a request."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..dialects.volatile import numbered_as_they_come
from ..errors import ConfigError
from ..text.display import listing
from .calls import EMBEDDINGS, HTTP, NOBODY, Model, Owner, Reply, Request, unsplit
from .ignoring import NOW, Outline, Rules, outline, times_agree, with_own_ids
from .now import current_among
from .owners import in_file, is_earlier_name, last_part
from .recording import Recording, key_of, stable

# Calls come in about the order in which they were recorded, so the best of many similar
# recordings is among the next few. Looking at all would take quadratic time.
_NEXT_FEW = 50

_ByOwner = dict[Owner, list[Recording]]


class Wanted:
    """A request that is looked for, with what each set of rules makes of it."""

    def __init__(self, request: Request, run_started: float) -> None:
        self.request = stable(request)
        self._numbered = numbered_as_they_come(request.body)
        self._run_started = run_started
        self._outlines: dict[Rules, Outline] = {}

    def with_numbered_results(self) -> Wanted | None:
        """Up to version 2, results were numbered even if their calls were not in the request."""
        if self._numbered is None:
            return None
        return Wanted(self.request._replace(body=self._numbered), self._run_started)

    def outline(self, rules: Rules) -> Outline:
        if rules not in self._outlines:
            self._outlines[rules] = outline(self.request.body, rules)
        return self._outlines[rules]

    @cached_property
    def now(self) -> list[str]:
        """Its dates and times that are current."""
        return current_among(self.outline((NOW,)).times, self._run_started)


class Match(NamedTuple):
    recording: Recording
    reply: Reply  # with the request's own IDs in it
    is_loose: bool  # the requests differ in something that is ignored


class Library:
    """Hands out recordings. Each owner gets each of them once, in the order of recording."""

    def __init__(self, recordings: Iterable[Recording], folder: Path | None = None) -> None:
        """`folder` is the one that they come from, or None for a trace."""
        self.recordings = list(recordings)
        self.folder = folder and folder.resolve()
        self._has_faults = any(recording.reply.ending for recording in self.recordings)
        self.by_owner: _ByOwner = {}
        self.superseded: _ByOwner = {}  # an owner's recordings under its earlier names
        self._without_a_file: dict[str, list[Owner]] = {}  # by the last part of their name
        self._owners: dict[tuple[Owner, str | None], Owner] = {}
        self._shelves: dict[tuple[Rules, str], _ByOwner] = {}
        for recording in self.recordings:
            self._shelve(recording)
        for owner in self.by_owner:
            if owner.name and not (owner.file or owner.case_file):
                self._without_a_file.setdefault(last_part(owner.name), []).append(owner)
        self._rule_sets = sorted({rules for rules, _ in self._shelves})  # the exact one first
        self._queues: dict[tuple[object, ...], deque[Recording]] = {}
        self._taken: set[tuple[Owner, Recording]] = set()
        self._lock = threading.Lock()

    def identify(self, as_run: Owner, file: str | None) -> Owner:
        """The owner of a running test's recordings. It takes over those that name no file."""
        with self._lock:
            if self.folder and (as_run, file) not in self._owners:
                owner = self._owners[as_run, file] = in_file(as_run, file, self.folder)
                if (owner.file or owner.is_an_import) and owner not in self.superseded:
                    self._take_over(owner, as_run, self.folder)
            return self._owners.get((as_run, file), as_run)

    def _take_over(self, owner: Owner, as_run: Owner, folder: Path) -> None:
        namesakes = self._without_a_file.get(last_part(str(owner.name)), ())
        earlier = [
            each for each in namesakes if each != owner and is_earlier_name(each, owner, folder)
        ]
        earlier.sort(key=lambda each: each != as_run)  # this runner's own spelling counts first
        self.superseded[owner] = [old for each in earlier for old in self.by_owner[each]]
        if owner.is_an_import and as_run in earlier:  # an import's short name is an earlier one too
            self._unshelve(owner)
        for each in earlier:
            known = {recording.call for recording in self.by_owner.get(owner, ())}
            for old in self.by_owner[each]:
                if old.call not in known:
                    self._shelve(replace(old, owner=owner, is_outdated=True))

    def take(self, wanted: Wanted, owner: Owner, *, may_borrow: bool = True) -> Match | None:
        """The owner's next reply. A new or renamed owner borrows those of the others."""
        with self._lock:
            match = self._take(wanted, owner, is_borrowing=False)
            if not match and (as_before := wanted.with_numbered_results()):
                match = self._take(as_before, owner, is_borrowing=False)
            if match or not may_borrow or self.count(wanted, owner):
                return match
            return self._take(wanted, owner, is_borrowing=True)

    def take_failed_batch(
        self, request: Request, owner: Owner, as_wanted: Callable[[Request], Wanted]
    ) -> tuple[Wanted, Match] | None:
        """Texts are embedded and stored one by one, but a batch of them fails as a whole."""
        if not (request.is_for_vectors and self._has_faults):
            return None
        wanted = as_wanted(unsplit(request))
        match = self.take(wanted, owner, may_borrow=False)
        return (wanted, match) if match else None

    def start_over(self, owner: Owner) -> None:
        """Let an owner that is run again have its replies again."""
        with self._lock:
            self._taken = {taken for taken in self._taken if taken[0] != owner}
            self._queues = {at: queue for at, queue in self._queues.items() if owner not in at}

    def tool_urls(self) -> set[str]:
        """Those of the requests that were recorded through --record-host."""
        return {each.request.body["url"] for each in self.recordings if each.request.kind == HTTP}

    def count(self, wanted: Wanted, owner: Owner | None = None) -> int:
        """How many recordings of this owner, or of any, answer the request."""
        fitting = set()
        for rules, _, shelf in self._shelves_of(wanted):
            for recording in _of_model(wanted.request.model, _flat(shelf, owner)):
                if _fits(recording, wanted, rules) and (owner or not recording.reply.ending):
                    fitting.add(recording)
        return len(fitting)

    def _shelve(self, recording: Recording) -> None:
        self.by_owner.setdefault(recording.owner, []).append(recording)
        bodies = {recording.ignore: recording.outline.body, (): recording.request.body}
        for rules, body in bodies.items():
            shelf = self._shelves.setdefault((rules, key_of(recording.request, body)), {})
            shelf.setdefault(recording.owner, []).append(recording)

    def _unshelve(self, owner: Owner) -> None:
        self.superseded[owner] += self.by_owner.pop(owner, [])
        for shelf in self._shelves.values():
            shelf.pop(owner, None)

    def _shelves_of(self, wanted: Wanted) -> Iterator[tuple[Rules, str, _ByOwner]]:
        for rules in self._rule_sets:
            key = key_of(wanted.request, wanted.outline(rules).body)
            if shelf := self._shelves.get((rules, key)):
                yield rules, key, shelf

    def _take(self, wanted: Wanted, owner: Owner, is_borrowing: bool) -> Match | None:
        model = wanted.request.model
        for rules, key, shelf in self._shelves_of(wanted):
            place = (rules, key, owner, model, is_borrowing)
            if place not in self._queues:
                found = _lendable(shelf, owner) if is_borrowing else _flat(shelf, owner)
                self._queues[place] = deque(_of_one_model(model, found))
            if recording := self._best_of(self._queues[place], wanted, rules, owner):
                if recording.request.kind != EMBEDDINGS:  # a vector serves any number of calls
                    self._taken.add((_taker(owner, recording), recording))
                return _match(recording, wanted, rules)
        return None

    def _best_of(
        self, queue: deque[Recording], wanted: Wanted, rules: Rules, owner: Owner
    ) -> Recording | None:
        def is_free(recording: Recording) -> bool:
            return (_taker(owner, recording), recording) not in self._taken

        while queue and not is_free(queue[0]):
            queue.popleft()
        free = islice(filter(is_free, queue), _NEXT_FEW)
        fitting = (recording for recording in free if _fits(recording, wanted, rules))
        ids = wanted.outline(rules).ids
        if not ids:
            return next(fitting, None)
        # An ID that is test data is the same again, and tells the recordings apart.
        return max(fitting, key=lambda each: len(set(ids) & set(each.outline.ids)), default=None)


def _taker(owner: Owner, recording: Recording) -> Owner:
    """Version 1 kept the calls of all fixtures in one list, from which they take in turn."""
    is_common = recording.version == 1 and recording.owner == NOBODY and not owner.test
    return NOBODY if is_common else owner


def _flat(shelf: _ByOwner, owner: Owner | None) -> list[Recording]:
    if owner is not None:
        return shelf.get(owner, [])
    return [recording for recordings in shelf.values() for recording in recordings]


def _lendable(shelf: _ByOwner, borrower: Owner) -> list[Recording]:
    """The recordings of the other owners, those with the nearest names first."""
    name = borrower.name or ""

    def pairs(text: str) -> set[tuple[str, str]]:
        return set(zip(text, text[1:]))

    def is_namesake(lender: Owner) -> bool:
        return last_part(lender.name or "") == last_part(name)

    def distance(lender: Owner) -> tuple[bool, bool, int, str]:
        is_of_another_sort = bool(lender.test) != bool(borrower.test)
        theirs = lender.name or ""
        return is_of_another_sort, theirs != name, len(pairs(name) ^ pairs(theirs)), theirs

    namesakes = islice(filter(is_namesake, shelf), _NEXT_FEW)  # as after a file has been moved
    lenders = dict.fromkeys([*namesakes, *islice(shelf, _NEXT_FEW)])
    offered = [each for lender in sorted(lenders, key=distance) for each in shelf[lender]]
    # A failed or half-read call is no answer for another test.
    return [each for each in offered if not each.reply.ending or each.owner.name == name]


def _of_model(model: Model, recordings: list[Recording]) -> list[Recording]:
    if not model.must_match:
        recordings = [each for each in recordings if each.request.model.is_default] or recordings
    same = [each for each in recordings if each.request.model.name == model.name]
    return same if same or model.must_match else recordings


def _of_one_model(model: Model, recordings: list[Recording]) -> list[Recording]:
    recordings = _of_model(model, recordings)
    names = sorted({repr(recording.request.model.name) for recording in recordings})
    if len(names) > 1:
        raise ConfigError(
            f"offline, and this request was recorded with several models: {listing(names)}; "
            "set DSH_MODEL, DSH_JUDGE_MODEL or DSH_EMBED_MODEL to one of them"
        )
    return recordings


def _fits(recording: Recording, wanted: Wanted, rules: Rules) -> bool:
    if recording.reply.ending and recording.request.streams != wanted.request.streams:
        return False
    if NOW not in rules:
        return True
    return times_agree(recording.outline, recording.now, wanted.outline(rules), wanted.now)


def _match(recording: Recording, wanted: Wanted, rules: Rules) -> Match:
    if not rules:
        return Match(recording, recording.reply, is_loose=False)
    reply = with_own_ids(recording.reply, recording.outline.ids, wanted.outline(rules).ids)
    return Match(recording, reply, is_loose=True)
