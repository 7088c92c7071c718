"""Answer calls from a folder of recordings or from a trace, never from the network."""

from __future__ import annotations

import copy
import json
import operator
import os
import re
import threading
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..checks.result import explain
from ..dialects.openai_stream import Json
from ..errors import ConfigError, ModelError
from ..llm.bodies import embedding_rows
from ..text.display import counted, excerpt, listing, visible
from .write import FILE_NAME, VERSION, digest, exchanges, stable_requests

if TYPE_CHECKING:
    from ..llm.call import Call

_RECORD_AGAIN = "if the change is meant, record again with --record or DSH_RECORD"
_MOST_DIFFERENCES = 4
_ABSENT = object()


class _Entry:
    """The replies that one test got to one request."""

    def __init__(self, source: str, record: Json, request: Json, replies: list[Json]) -> None:
        self.source = source
        self.test = record.get("test")
        self.default_model = bool(record.get("default_model"))
        self.request = request
        self.model = request.get("model")
        self.replies = replies

    @cached_property
    def words(self) -> set[str]:
        return _words(self.request)


class Player:
    def __init__(self, place: str | os.PathLike[str]) -> None:
        path = Path(place)
        if not path.exists():
            raise ConfigError(
                f"cannot run offline: {str(path)!r} does not exist; give --offline or DSH_OFFLINE "
                "a folder that --record wrote, or a trace"
            )
        self._entries: dict[str, list[_Entry]] = {}
        for entry in _read_folder(path) if path.is_dir() else _read_trace(path):
            self._entries.setdefault(_key(entry.request), []).append(entry)
        self._played: Counter[tuple[str | None, str, Any]] = Counter()
        self._lock = threading.Lock()

    def reply(self, call: Call, test: str | None) -> tuple[Json, Any]:
        """The recorded response to `call`, and the model that gave it."""
        requests = stable_requests(call.kind, call.request)
        found = [self._find(request, test, call.any_model) for request in requests]
        model = found[0][0].model
        if call.kind == "embeddings":
            rows = embedding_rows([entries[0].replies[0]["embedding"] for entries in found])
            return {"object": "list", "model": model, "data": rows}, model
        replies = [reply for entry in found[0] for reply in entry.replies]
        with self._lock:
            cursor = (test, _key(requests[0]), model)
            turn = self._played[cursor]
            self._played[cursor] += 1
        if turn >= len(replies):
            headline = (
                f"offline, and this request was recorded {counted(len(replies), 'time')} "
                f"but is now made {turn + 1}"
            )
            raise ModelError(explain(headline, recording=found[0][0].source, fix=_RECORD_AGAIN))
        head = {"id": "recorded", "object": "chat.completion", "created": 0, "model": model}
        return {**head, **copy.deepcopy(replies[turn])}, model

    def _find(self, request: Json, test: str | None, any_model: bool) -> list[_Entry]:
        """The test's own entry; for a new or renamed test the others', the most alike first."""
        entries = self._entries.get(_key(request), [])
        if any_model:
            entries = [entry for entry in entries if entry.default_model] or entries
        else:
            entries = [entry for entry in entries if entry.model == request["model"]]
        if not entries:
            raise self._not_recorded(request, test, any_model)
        entries = [entry for entry in entries if entry.test == test] or _by_name(entries, test)
        entries = [entry for entry in entries if entry.model == request["model"]] or entries
        models = sorted({repr(entry.model) for entry in entries})
        if len(models) > 1:
            raise ConfigError(
                f"offline, and this request was recorded with several models: {listing(models)}; "
                "set DSH_MODEL, DSH_JUDGE_MODEL or DSH_EMBED_MODEL to one of them"
            )
        return entries

    def _not_recorded(self, request: Json, test: str | None, any_model: bool) -> ModelError:
        headline = "offline, and this request was not recorded"
        everything = (entry for entries in self._entries.values() for entry in entries)
        alike = [each for each in everything if ("input" in each.request) == ("input" in request)]
        if not alike:
            return ModelError(explain(headline, nearest="none of its kind", fix=_RECORD_AGAIN))
        words = _words(request)
        nearest = max(
            alike,
            key=lambda entry: (
                len(words & entry.words) / len(words | entry.words) + 0.2 * (entry.test == test)
            ),
        )
        now = {**request, "model": nearest.model} if any_model else request
        lines = islice(_differences(nearest.request, now, ""), _MOST_DIFFERENCES)
        return ModelError(
            explain(headline, nearest=nearest.source, **dict(lines), fix=_RECORD_AGAIN)
        )


def _key(request: Json) -> str:
    """Without the model, whose name an offline run need not know."""
    return digest({**request, "model": None})


def _read_folder(folder: Path) -> Iterator[_Entry]:
    for path in sorted(path for path in folder.iterdir() if FILE_NAME.fullmatch(path.name)):
        try:
            record = json.loads(path.read_bytes())
            if record["version"] != VERSION:
                raise ValueError(f"its version is {record['version']!r}, not {VERSION}")
            field = "embedding" if record["kind"] == "embeddings" else "choices"
            if not record["replies"] or not all(reply[field] for reply in record["replies"]):
                raise ValueError("a reply is missing")
            yield _Entry(visible(path.name), record, dict(record["request"]), record["replies"])
        except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
            raise ConfigError(
                f"cannot read the recording {str(path)!r} ({type(error).__name__}: {error}); "
                "delete it and record again"
            ) from None


def _read_trace(path: Path) -> list[_Entry]:
    from ..trace.reader import read_trace

    entries: dict[str, tuple[Any, _Entry]] = {}
    replays = set()
    for record in read_trace(path):
        if record.get("replay") and record["type"] == "run" and entries:
            replays.add(record["run"])  # it looked into the record, and does not replace it
        answered = record["type"] == "call" and record.get("response") and not record.get("error")
        if not answered or record["run"] in replays:
            continue
        for request, reply in exchanges(record["kind"], record["request"], record["response"]):
            name = digest([record.get("test"), request])
            if name not in entries or entries[name][0] != record.get("run"):  # the last run counts
                source = f"a call of {visible(record.get('test') or 'a fixture')}"
                entries[name] = record.get("run"), _Entry(source, record, request, [])
            entries[name][1].replies.append(reply)
    return [entry for _, entry in entries.values()]


def _by_name(entries: list[_Entry], test: str | None) -> list[_Entry]:
    def pairs(name: str | None) -> set[tuple[str, str]]:
        return set(zip(name or "", (name or "")[1:]))

    own = pairs(test)
    return sorted(entries, key=lambda entry: (len(own ^ pairs(entry.test)), entry.test or ""))


def _words(request: Json) -> set[str]:
    return set(re.findall(r"[0-9A-Za-z]+|[^\x00-\x7f]", json.dumps(request, ensure_ascii=False)))


def _differences(then: Any, now: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(then, dict) and isinstance(now, dict):
        for name in {**then, **now}:
            inner = f"{path}.{visible(str(name))}".lstrip(".")
            yield from _differences(then.get(name, _ABSENT), now.get(name, _ABSENT), inner)
    elif isinstance(then, list) and isinstance(now, list):
        for at, pair in enumerate(zip_longest(then, now, fillvalue=_ABSENT)):
            yield from _differences(*pair, f"{path}[{at}]")
    elif then != now or type(then) is not type(now):
        both_text = isinstance(then, str) and isinstance(now, str)
        at = sum(takewhile(bool, map(operator.eq, then, now))) if both_text else 0
        yield f"{path} differs", f"recorded {_shown(then, at)}, now {_shown(now, at)}"


def _shown(value: Any, at: int) -> str:
    if value is _ABSENT:
        return "absent"
    if isinstance(value, str):
        return excerpt(value, at)
    return excerpt(json.dumps(value, ensure_ascii=False))[1:-1]
