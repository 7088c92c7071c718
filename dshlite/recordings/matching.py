"""Find the recording that answers a request.

A request is reduced to what counts (`stable`), and then to a key (`Recording.match_key`). `Matcher`
hands out the recordings with that key: a test's own in their order, or else another test's.
"""

from __future__ import annotations

import json
import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cache, partial
from itertools import groupby, islice
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from ..dialects.openai import texts_in, vectors_in
from ..dialects.shapes import Json, get, listed
from ..errors import ConfigError
from ..redaction import KEY_MARK, MASK, redact, rewrite, storable_reply, without_masked
from ..text.display import listing
from .calls import EMBEDDINGS, OPENAI, OTHER, RAW, Model, Reply, Request
from .ignoring import NOW, Rules, blank_out, current_among, real_time, with_new_ids

# Calls come in about the order in which they were recorded, so the best of many similar
# recordings is among the next few. Looking at all would take quadratic time.
_NEXT_FEW = 50


class Owner(NamedTuple):
    """The test, case or fixture that made a call. Outside all of them, every field is None."""

    test: str | None = None
    fixture: str | None = None
    case_file: str | None = None  # under `eval`, since every case file may have a `case-1`
    file: str | None = None  # the test's, from the folder of recordings; older ones name none

    @property
    def name(self) -> str | None:
        return self.test or self.fixture

    @property
    def is_an_import(self) -> bool:
        """A module's top-level code, whose end no runner announces."""
        return (self.fixture or "").startswith("import (")

    @property
    def has_an_end(self) -> bool:
        return bool(self.name) and not self.is_an_import


NOBODY = Owner()


class MatchKey(NamedTuple):
    """What a request is looked up by, under some rules of --ignore."""

    text: str  # equal for requests that differ only in the values below
    ids: list[str]
    times: list[str]  # every date and time, current or not


@dataclass(eq=False)
class Recording:
    """One call: as it was stored, or as it is being made, and then still without its reply."""

    owner: Owner
    request: Request  # as `stable` gives it
    reply: Reply = Reply(None)  # noqa: RUF009
    ignore: Rules = ()
    now: Sequence[str] = ()  # the request's dates and times that were current when it was made
    file: str | None = None  # None if it is new, or comes from a trace
    is_outdated: bool = False  # its file must be written anew, as it has version 1, or a credential
    _match_keys: dict[Rules, MatchKey] = field(default_factory=dict)

    def match_key(self, rules: Rules) -> MatchKey:
        if rules not in self._match_keys:
            request = self.request
            body, ids, times = blank_out(request.body, rules) if rules else (request.body, [], [])
            # Only in OpenAI's dialect can a whole reply be played as a stream.
            streams = request.streams and request.dialect != OPENAI
            matched = [request.dialect, request.kind == EMBEDDINGS, streams, without_masked(body)]
            text = json.dumps(matched, sort_keys=True, ensure_ascii=False)
            text = text.replace(KEY_MARK, MASK)  # a prompt may quote a stored reply
            self._match_keys[rules] = MatchKey(text, ids, times)
        return self._match_keys[rules]

    @property
    def asked(self) -> tuple[str | None, str]:
        """Equal for the recordings of one request."""
        return self.request.model.name, self.match_key(self.ignore).text

    def reply_to(self, call: Recording) -> Reply:
        """A copy of the reply, with the IDs of `call` in place of those that are ignored."""
        ids = zip(self.match_key(self.ignore).ids, call.match_key(self.ignore).ids)
        new_ids = {old: new for old, new in ids if old != new}
        change = partial(with_new_ids, new_ids=new_ids) if new_ids else str
        body, events, ending = self.reply
        return Reply(rewrite(body, change), rewrite(events, change) if new_ids else events, ending)


_ByOwner = dict[Owner, list[Recording]]


class Matcher:
    """Hands out recordings. Each owner gets each of them once, in the order of recording."""

    def __init__(self, recordings: list[Recording], folder: Path | None) -> None:
        """`folder` is the one that they come from, or None for a trace."""
        self.recordings = recordings
        self.folder = folder and folder.resolve()
        self.started = real_time()
        self.by_owner: _ByOwner = {}
        self.superseded: _ByOwner = {}  # an owner's recordings under its earlier names
        self._by_key: dict[Rules, dict[str, _ByOwner]] = {}
        for recording in recordings:
            self._add(recording)
        self._without_a_file: dict[str, list[Owner]] = {}  # by the last part of their name
        for owner in self.by_owner:
            if owner.name and not (owner.file or owner.case_file):
                self._without_a_file.setdefault(_last_part(owner), []).append(owner)
        self._owners: dict[tuple[Owner, str | None], Owner] = {}
        self._queues: dict[tuple[object, ...], deque[Recording]] = {}
        self._taken: set[tuple[Owner, Recording]] = set()
        self._lock = Lock()

    def _add(self, recording: Recording) -> None:
        self.by_owner.setdefault(recording.owner, []).append(recording)
        for rules in {(), recording.ignore}:
            key = recording.match_key(rules)
            alike = self._by_key.setdefault(rules, {}).setdefault(key.text, {})
            alike.setdefault(recording.owner, []).append(recording)

    def new_call(self, request: Request, owner: Owner, rules: Rules = ()) -> Recording:
        """A recording with no reply yet: the request as it is looked for, and later stored."""
        # A text is embedded once a run, so its vector belongs to no test.
        owner = NOBODY if is_for_vectors(request) else owner
        call = Recording(owner, stable(request), ignore=rules)
        if any(NOW in each for each in (rules, *self._by_key)):
            call.now = current_among(call.match_key((NOW,)).times, self.started)
        return call

    def take(self, call: Recording, request: Request, may_borrow: bool) -> Recording | None:
        """The owner's next recording of `call`, which `new_call` has made of `request`.

        An owner that has none at all, such as a new or renamed test, may borrow another's.
        """
        with self._lock:
            found = self._next(call, is_borrowing=False)
            if not found and _answers_stored_calls(request.body):
                # Up to version 2, results were numbered even without their calls in the request.
                numbered = request._replace(body=_numbered(request.body, _CALL_IDS, {}))
                found = self._next(self.new_call(numbered, call.owner), is_borrowing=False)
            if found or not may_borrow or self.count(call):
                return found
            return self._next(call, is_borrowing=True)

    def count(self, call: Recording) -> int:
        """How many of its owner's recordings fit the call, whether they are taken or not."""
        fitting = set()
        for rules, alike in self._alike(call):
            own = _of_model(call.request.model, alike.get(call.owner, []))
            fitting |= {each for each in own if _fits(each, call, rules)}
        return len(fitting)

    def start_over(self, owner: Owner) -> None:
        """Let an owner that is run again have its replies again."""
        with self._lock:
            self._taken = {taken for taken in self._taken if taken[0] != owner}
            self._queues = {at: queue for at, queue in self._queues.items() if owner not in at}

    def _alike(self, call: Recording) -> Iterator[tuple[Rules, _ByOwner]]:
        """The recordings with the call's key under each set of rules, the exact ones first."""
        for rules in sorted(self._by_key):
            if alike := self._by_key[rules].get(call.match_key(rules).text):
                yield rules, alike

    def _next(self, call: Recording, is_borrowing: bool) -> Recording | None:
        owner, model = call.owner, call.request.model

        def claim(recording: Recording) -> tuple[Owner, Recording]:
            # Version 1 kept the calls of all fixtures in one list, from which they take in turn.
            is_common = recording.is_outdated and recording.owner == NOBODY and not owner.test
            return NOBODY if is_common else owner, recording

        for rules, alike in self._alike(call):
            key = call.match_key(rules)
            place = (owner, model, rules, key.text, is_borrowing)
            if place not in self._queues:
                offered = _lendable(alike, owner) if is_borrowing else alike.get(owner, [])
                self._queues[place] = deque(_of_one_model(model, offered))
            queue = self._queues[place]
            while queue and claim(queue[0]) in self._taken:
                queue.popleft()
            free = (each for each in queue if claim(each) not in self._taken)
            fitting = (each for each in islice(free, _NEXT_FEW) if _fits(each, call, rules))
            if found := _best_of(fitting, set(key.ids)):
                if found.request.kind != EMBEDDINGS:  # a vector serves any number of calls
                    self._taken.add(claim(found))
                return found
        return None

    def identify(self, as_run: Owner, file: str | None) -> Owner:
        """The owner of a running test's recordings. It takes over those that name no file."""
        with self._lock:
            if (as_run, file) not in self._owners:
                owner = _in_file(as_run, file, self.folder) if self.folder else as_run
                self._owners[as_run, file] = owner
                may_have_other_names = owner.file or owner.case_file or owner.is_an_import
                if may_have_other_names and owner not in self.superseded:
                    self._take_over(owner, as_run)
            return self._owners[as_run, file]

    def _take_over(self, owner: Owner, as_run: Owner) -> None:
        namesakes = self._without_a_file.get(_last_part(owner), ())
        earlier = [each for each in namesakes if self._is_earlier_name(each, owner)]
        self.superseded[owner] = [old for each in earlier for old in self.by_owner[each]]
        for each in sorted(earlier, key=as_run.__ne__):  # this runner's own spelling counts first
            known = {recording.asked for recording in self.by_owner.get(owner, ())}
            for old in self.by_owner[each]:
                if old.asked not in known:
                    self._add(replace(old, owner=owner, is_outdated=True))

    def _is_earlier_name(self, earlier: Owner, owner: Owner) -> bool:
        """Whether `earlier`, which names no file, is how an older version knew `owner`."""
        if owner.case_file:  # version 1 does not say of which file a case is
            return earlier == Owner(owner.test)
        if owner.is_an_import and self.folder:
            return earlier != owner == _in_file(earlier, None, self.folder)
        file = self.file_of(owner)
        if not file or short_name(str(earlier.name), file) != owner.name:
            return False
        # The packages in the old ID, as `shop` in `shop.test_a.T.test`, must be the file's folders.
        packages = re.search(rf"([^(]*?)[./]?{re.escape(Path(file).stem)}[.)]", str(earlier.name))
        folders = tuple(re.findall(r"[^./]+", packages[1])) if packages else ()
        return not folders or Path(file).parent.parts[-len(folders) :] == folders

    def file_of(self, owner: Owner) -> str | None:
        return owner.file and os.path.normpath(os.path.join(self.folder or "", owner.file))


def _fits(recording: Recording, call: Recording, rules: Rules) -> bool:
    """Of two with one key: each date or time is the same in both, or in both is the present."""
    if recording.reply.ending and recording.request.streams != call.request.streams:
        return False
    times = zip(recording.match_key(rules).times, call.match_key(rules).times)
    return all(then == now or (then in recording.now and now in call.now) for then, now in times)


def _best_of(fitting: Iterator[Recording], ids: set[str]) -> Recording | None:
    """The first, but an ID that is test data is the same again, and tells recordings apart."""
    if not ids:
        return next(fitting, None)

    def shared_ids(recording: Recording) -> int:
        return len(ids.intersection(recording.match_key(recording.ignore).ids))

    return max(fitting, key=shared_ids, default=None)


def _lendable(alike: _ByOwner, borrower: Owner) -> list[Recording]:
    """The recordings of other owners, those with the nearest names first."""
    name, last_part = borrower.name or "", _last_part(borrower)

    def nearness(lender: Owner) -> tuple[bool, float]:
        is_of_the_same_sort = bool(lender.test) == bool(borrower.test)
        return is_of_the_same_sort, SequenceMatcher(None, lender.name or "", name).ratio()

    namesakes = (lender for lender in alike if (lender.name or "").endswith(last_part))
    lenders = dict.fromkeys([*islice(namesakes, _NEXT_FEW), *islice(alike, _NEXT_FEW)])
    nearest_first = sorted(lenders, key=nearness, reverse=True)
    offered = [recording for lender in nearest_first for recording in alike[lender]]
    # A failed or half-read call is no answer, but for a test of the same name.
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


# A test is known by its file and its name, however the runner spells its ID: `dshlite run tests`
# says `test_a.Shop.test_order`, and `dshlite run tests/test_a.py` puts `tests.` before that.


def _in_file(owner: Owner, file: str | None, folder: Path) -> Owner:
    """The owner as the recordings in `folder` know it. `owner` has the runner's ID."""
    if owner.is_an_import:  # an app's file may lie anywhere, but a test module has two spellings
        return owner._replace(fixture=re.sub(r"\(.*\.(?=test[^.]*$)", "(", str(owner.fixture)))
    name = owner.name and file and short_name(owner.name, file)
    if not (name and file):
        return owner
    place = _path_from(folder, file)
    return Owner(test=name, file=place) if owner.test else Owner(fixture=name, file=place)


@cache
def _path_from(folder: Path, file: str) -> str:
    try:
        return os.path.relpath(os.path.realpath(file), folder).replace(os.sep, "/")
    except ValueError:  # on another drive
        return file


def short_name(name: str, file: str) -> str | None:
    """The ID of a test or fixture without the packages before its module, if it names that file."""
    stem = Path(file).stem
    module = rf"(?:{re.escape(stem)}\.)*{re.escape(stem)}|__main__"
    # The module comes first, or after the bracket in a fixture's `setUpClass (tests.test_a.T)`.
    pattern = rf"(?:^|(?<=\())(?:[^()\[\]:]*?[./])??(?:{module})(?=[.)])"
    short, count = re.subn(pattern, lambda _: stem, name, count=1)
    return short if count else None


def _last_part(owner: Owner) -> str:
    """What all the spellings of an ID have in common."""
    return re.split(r"[./(]", owner.name or "")[-1]


# Texts are embedded in batches that depend on which test came first, so each counts alone.


def is_for_vectors(request: Request) -> bool:
    return request.kind == EMBEDDINGS and request.dialect == OPENAI


def split(request: Request) -> list[Request]:
    if not is_for_vectors(request):
        return [request]
    return [request._replace(body={**request.body, "input": t}) for t in texts_in(request.body)]


def unsplit(request: Request) -> Request:
    """The request under which a failed call is stored. A batch of texts fails as a whole."""
    return request._replace(kind=OTHER, dialect=RAW) if is_for_vectors(request) else request


def as_stored(request: Request, reply: Reply) -> list[tuple[Request, Reply]]:
    """The recordings that one call makes."""
    if reply.ending or not is_for_vectors(request):
        return [(unsplit(request), storable_reply(reply))]
    parts = split(request)
    vectors = vectors_in(reply.body, len(parts))
    return [(part, Reply({"embedding": vector})) for part, vector in zip(parts, vectors)]


# What differs between two runs of the same request, and says nothing to the model.

_UNMATCHED_FIELDS = (
    "model",  # it is matched apart, as an offline run may name none
    *("stream", "stream_options", "encoding_format"),  # they change only how the reply travels
    "prompt_cache_key",  # openai-agents makes one up for each run
    "prompt_cache_retention",
)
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


def stable(request: Request) -> Request:
    """A copy with only what counts in a match, and with each known key masked, in a prompt too.

    The body must be `storable` already.
    """
    return request._replace(body=without_volatile(redact(request.body)))


def without_volatile(body: Json) -> Json:
    """A copy without marks for caching, and with its tool calls numbered in place of their IDs."""
    given = {name: value for name, value in body.items() if value is not None}
    plain = _without_caching({name: given[name] for name in given if name not in _UNMATCHED_FIELDS})
    if not _answers_stored_calls(plain):
        plain = _numbered(plain, _CALL_IDS, {})
    for name in ("messages", "input", "contents"):
        if isinstance(plain.get(name), list):
            plain[name] = _in_call_order([_with_plain_parts(turn) for turn in plain[name]])
    return dict(_with_plain_parts(plain))


def _answers_stored_calls(body: Json) -> bool:
    """Whether the service holds the tool calls, so that only their IDs tell the results apart."""
    is_continued = body.get("previous_response_id") or body.get("conversation")
    return bool(is_continued) and any(map(_call_answered_by, listed(body, "input")))


def _numbered(value: Any, places: Any, numbers: dict[str, str]) -> Any:
    if places is _ID:
        return numbers.setdefault(str(value), f"call_{len(numbers) + 1}")
    if places and isinstance(value, list):
        return [_numbered(item, places, numbers) for item in value]
    if places and isinstance(value, dict):
        return {name: _numbered(value[name], places.get(name), numbers) for name in sorted(value)}
    return value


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
    for name in ("content", "parts", "system"):
        parts = turn.get(name) if isinstance(turn, dict) else None
        if isinstance(parts, list):
            text = get(parts[0], "text") if parts else None
            is_one_text = parts == [{"type": "text", "text": text}]
            turn = {**turn, name: text if is_one_text else _in_call_order(parts)}
    return turn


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
    of_bedrock, of_gemini = item.get("toolResult"), item.get("functionResponse")
    name = (
        item.get("tool_call_id")
        or item.get("tool_use_id")
        or item.get("tool_name")
        or (str(item.get("type")).endswith("_output") and item.get("call_id"))
        or (of_bedrock and get(of_bedrock, "toolUseId"))
        or (of_gemini and (get(of_gemini, "id") or get(of_gemini, "name")))
    )
    return str(name).rjust(_WIDEST_NUMBER) if name else ""


_PER_REPLY_FIELDS = frozenset(
    {"id", "call_id", "toolUseId", "responseId", "request_id", "previous_response_id"}
    | {"created", "created_at", "completed_at", "createTime", "metrics", "timings"}
    | {"usage", "usageMetadata", "prompt_eval_count", "eval_count", "avgLogprobs"}
    | {"system_fingerprint", "service_tier", "obfuscation", "prompt_cache_key", "x_groq"}
    | {"signature", "thoughtSignature", "encrypted_content"}
)
_ARGUMENT_FIELDS = ("arguments", "args", "input")  # an `id` in these is the model's own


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
