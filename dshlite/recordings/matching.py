"""One stored call, and the form of a request by which it is found."""

from __future__ import annotations

import json
import os
import re
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from ..dialects.shapes import Json, get, listed
from ..errors import ConfigError
from ..redaction import KEY_MARK, MASK, redact, without_masked
from ..text.display import listing
from .calls import EMBEDDINGS, HTTP, NOBODY, OPENAI, Model, Owner, Reply, Request, storable, unsplit
from .ignoring import NOW, Outline, Rules, current_among, outline, times_agree, with_own_ids

VERSION = 3


@dataclass(eq=False)
class Recording:
    owner: Owner
    request: Request  # as `stable` gives it
    reply: Reply
    ignore: Rules = ()
    now: Sequence[str] = ()  # the request's dates and times that were current when it was made
    file: str | None = None  # None if it is new, or comes from a trace
    version: int = VERSION
    is_outdated: bool = False  # its file must be written anew, as for a credential in it

    @cached_property
    def outline(self) -> Outline:
        return outline(self.request.body, self.ignore)

    @cached_property
    def call(self) -> tuple[str | None, str]:
        """Equal for the recordings of one request."""
        return self.request.model.name, key_of(self.request, self.outline.body)


def stable(request: Request) -> Request:
    """A copy without keys, files, the model's name, and what changes from run to run."""
    given = {name: value for name, value in storable(request).items() if value is not None}
    given.pop("model", None)
    return request._replace(body=without_volatile(redact(given)))


def key_of(request: Request, body: Json) -> str:
    """Equal for requests that one recording answers. `body` is the request's, or its outline."""
    # Only in OpenAI's dialect can a whole reply be played as a stream.
    streams = request.streams and request.dialect != OPENAI
    matched = [request.dialect, request.kind == EMBEDDINGS, streams, without_masked(body)]
    text = json.dumps(matched, sort_keys=True)
    return text.replace(KEY_MARK, MASK)  # a prompt may quote a stored reply


def digest(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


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


def short_name(name: str, file: str) -> str | None:
    """The ID of a test or fixture without the packages before its module, if it names that file."""
    stem = Path(file).stem
    module = rf"(?:{re.escape(stem)}\.)*{re.escape(stem)}|__main__"
    pattern = rf"(?:^|(?<=\())(?:[^()\[\]:]*?[./])??(?:{module})(?=[.)])"
    short, count = re.subn(pattern, lambda _: stem, name, count=1)
    return short if count else None


def in_file(owner: Owner, file: str | None, folder: Path) -> Owner:
    """The owner as the recordings in `folder` know it. `owner` has the runner's ID."""
    if owner.is_an_import:  # an app's file may lie anywhere, but a test module has two spellings
        return owner._replace(fixture=re.sub(r"\(.*\.(?=test[^.]*$)", "(", str(owner.fixture)))
    name = short_name(owner.name, file) if owner.name and file else None
    if not (name and file):
        return owner
    try:
        place = os.path.relpath(os.path.realpath(file), folder).replace(os.sep, "/")
    except ValueError:  # on another drive
        place = file
    return Owner(name if owner.test else None, None if owner.test else name, None, place)


def file_of(owner: Owner, folder: Path) -> str | None:
    return owner.file and os.path.normpath(os.path.join(folder, owner.file))


def is_earlier_name(earlier: Owner, owner: Owner, folder: Path) -> bool:
    """Whether `earlier`, which names no file, is one of the runners' IDs for `owner`."""
    if owner.is_an_import:
        return in_file(earlier, None, folder) == owner
    file = file_of(owner, folder)
    if not (file and earlier.name and short_name(earlier.name, file) == owner.name):
        return False
    packages = re.search(rf"([^(]*?)[./]?{re.escape(Path(file).stem)}[.)]", earlier.name)
    folders = tuple(re.findall(r"[^./]+", packages[1])) if packages else ()
    return not folders or Path(file).parent.parts[-len(folders) :] == folders


def last_part(name: str) -> str:
    """What all the spellings of an ID have in common."""
    return re.split(r"[./(]", name)[-1]


_UNMATCHED_FIELDS = (
    *("stream", "stream_options", "encoding_format"),  # they change only how the reply travels
    "prompt_cache_key",  # openai-agents makes one up for each run
    "prompt_cache_retention",
)

_PER_REPLY_FIELDS = frozenset(
    {"id", "call_id", "toolUseId", "responseId", "request_id", "previous_response_id"}
    | {"created", "created_at", "completed_at", "createTime", "metrics", "timings"}
    | {"usage", "usageMetadata", "prompt_eval_count", "eval_count", "avgLogprobs"}
    | {"system_fingerprint", "service_tier", "obfuscation", "prompt_cache_key", "x_groq"}
    | {"signature", "thoughtSignature", "encrypted_content"}
)
_ARGUMENT_FIELDS = ("arguments", "args", "input")  # an `id` in these is the model's own
_ARGUMENTS_AND_SCHEMAS = ("args", "properties", "json", "response")
_WIDEST_NUMBER = len("call_9999")  # so that call_10 comes after call_9

# Where the IDs of tool calls lie. Frameworks invent random ones if the service gives none.
# An `id` anywhere else, such as among a call's arguments, is data.
_ID = object()
_CALL_IDS: Json = {
    "messages": {
        "tool_call_id": _ID,
        "tool_calls": {"id": _ID},
        "content": {
            "id": _ID,
            "tool_use_id": _ID,
            "toolUse": {"toolUseId": _ID},
            "toolResult": {"toolUseId": _ID},
        },
    },
    "input": {"call_id": _ID},
    "contents": {"parts": {"functionCall": {"id": _ID}, "functionResponse": {"id": _ID}}},
}


def without_volatile(request: Json) -> Json:
    """A copy of `request` for matching, with its tool calls numbered in place of their IDs."""
    kept = {name: value for name, value in request.items() if name not in _UNMATCHED_FIELDS}
    plain: Json = _without_caching(kept)
    if not _answers_stored_calls(plain):
        plain = _numbered(plain, _CALL_IDS, {})
    for name in ("messages", "input", "contents"):
        if isinstance(plain.get(name), list):
            plain[name] = _in_call_order([_with_plain_parts(turn) for turn in plain[name]])
    return dict(_with_plain_parts(plain))


def _answers_stored_calls(request: Json) -> bool:
    """Whether the service holds the tool calls, so that only their IDs tell the results apart."""
    is_continued = request.get("previous_response_id") or request.get("conversation")
    return bool(is_continued) and any(map(_call_answered_by, listed(request, "input")))


def numbered_as_they_come(request: Json) -> Json | None:
    """Such a request with numbers for its IDs. None for any other."""
    return _numbered(request, _CALL_IDS, {}) if _answers_stored_calls(request) else None


def _without_caching(value: Any) -> Any:
    """Without the marks that say where a prompt may be cached. A tool's data has no such shape."""
    if isinstance(value, list):
        return [_without_caching(item) for item in value if not _is_a_cache_point(item)]
    if not isinstance(value, dict):
        return value
    return {
        name: item if name in _ARGUMENTS_AND_SCHEMAS else _without_caching(item)
        for name, item in value.items()
        if not (name == "cache_control" and (item is None or get(item, "type") == "ephemeral"))
    }


def _is_a_cache_point(block: Any) -> bool:
    return isinstance(block, dict) and block.keys() == {"cachePoint"}  # Bedrock's


def _with_plain_parts(turn: Any) -> Any:
    """A lone text block becomes its text, since an app makes it a block only to cache it."""
    if not isinstance(turn, dict):
        return turn
    plain = dict(turn)
    for name in ("content", "parts", "system"):
        parts = turn.get(name)
        if not isinstance(parts, list):
            continue
        is_one_text = len(parts) == 1 and parts == [{"type": "text", "text": get(parts[0], "text")}]
        plain[name] = parts[0]["text"] if is_one_text else _in_call_order(parts)
    return plain


def _in_call_order(items: list[Any]) -> list[Any]:
    """Tools that run at once end in any order, and each result says which call it answers."""
    ordered: list[Any] = []
    for _, neighbours in groupby(items, lambda item: bool(_call_answered_by(item))):
        ordered += sorted(neighbours, key=_call_answered_by)  # any others keep their order
    return ordered


def _call_answered_by(item: Any) -> str:
    """Empty for anything but a tool's result."""
    if not isinstance(item, dict):
        return ""
    is_an_output = str(item.get("type")).endswith("_output")
    names = [
        *(item.get(field) for field in ("tool_call_id", "tool_use_id", "tool_name")),
        is_an_output and item.get("call_id"),
        get(item, "toolResult", "toolUseId"),
        get(item, "functionResponse", "id") or get(item, "functionResponse", "name"),
    ]
    return next((str(name).rjust(_WIDEST_NUMBER) for name in names if name), "")


def same_reply(first: Json, second: Json) -> bool:
    """Whether two whole replies say the same, whatever their IDs, times and token counts."""
    return bool(_steady(first) == _steady(second))


def _steady(value: Any) -> Any:
    if isinstance(value, list):
        return [_steady(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: item if name in _ARGUMENT_FIELDS else _steady(item)
        for name, item in value.items()
        if name not in _PER_REPLY_FIELDS and not name.endswith("_duration")
    }


def _numbered(value: Any, places: Any, numbers: dict[str, str]) -> Any:
    if places is _ID:
        return numbers.setdefault(str(value), f"call_{len(numbers) + 1}")
    if places and isinstance(value, list):
        return [_numbered(item, places, numbers) for item in value]
    if places and isinstance(value, dict):
        return {name: _numbered(value[name], places.get(name), numbers) for name in sorted(value)}
    return value
