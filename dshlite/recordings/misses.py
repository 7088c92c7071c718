"""Say why no recording answers a request, by comparing it with the nearest one."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice, zip_longest
from typing import Any

from ..checks.result import explain
from ..dialects.shapes import Json
from ..errors import ModelError
from ..redaction import rewrite
from ..switches import has_flags, option
from ..text.display import counted, excerpt, visible
from .calls import EMBEDDINGS, OPENAI, Owner, Request
from .ignoring import NOW, UUID, UUID_PATTERN, outline, united, with_new_ids
from .matching import Library, Recording, Wanted

_NOT_RECORDED = "offline, and this request was not recorded"
_MOST_DIFFERENCES = 4
_MOST_CANDIDATES = 10
_MOST_HOLDERS = 50  # a word that more recordings hold tells little, and costs much to follow
_OWN_BONUS = 0.2  # added to the likeness, from 0 to 1, of the owner's own recordings
_ABSENT = object()


class Misses:
    """Makes each miss's error. Those of one cause have the same `cause`."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._words = {each: _words_of(each.request.body) for each in library.recordings}
        # By sort of request: the recordings that hold a word, that an owner made, or all of them.
        self._index: dict[tuple[object, ...], list[Recording]] = {}
        for recording, words in self._words.items():
            for heading in (*words, recording.owner, None):
                self._index.setdefault((_sort_of(recording.request), heading), []).append(recording)

    def error(self, wanted: Wanted, owner: Owner) -> ModelError:
        if times := self._library.count(wanted, owner) or self._library.count(wanted):
            headline = (
                f"offline, and this request was recorded {counted(times, 'time')} "
                f"but is now made {times + 1}"
            )
            return ModelError(explain(headline, fix=_record_again()), cause=headline)
        nearest = self._nearest(wanted.request, owner)
        if nearest is None:
            message = explain(_NOT_RECORDED, nearest="none of its kind", fix=_record_again())
            return ModelError(message, cause=message)
        then, now = _compared(nearest, wanted)
        differences = list(islice(_differences(then, now, ""), _MOST_DIFFERENCES))
        shown = {f"{path} differs": _shown(old, new) for path, old, new in differences}
        if rules := _rules_that_would_match(nearest, wanted):
            flags = " ".join(option("ignore", rule) for rule in rules)
            cause = fix = f"if that cannot change the answer, record again with {flags}"
        else:
            fix = _record_again()
            cause = "; ".join(_change(*difference) for difference in differences)
        message = explain(_NOT_RECORDED, nearest=_source_of(nearest), **shown, fix=fix)
        return ModelError(message, cause=cause)

    def _nearest(self, request: Request, owner: Owner) -> Recording | None:
        def under(heading: object) -> list[Recording]:
            return self._index.get((_sort_of(request), heading), [])

        def likeness(recording: Recording) -> float:
            theirs = self._words[recording]
            bonus = _OWN_BONUS if recording.owner == owner else 0
            return len(words & theirs) / (len(words | theirs) or 1) + bonus

        words = _words_of(request.body)
        rare_words_shared: Counter[Recording] = Counter()
        for word in sorted(words):
            if len(under(word)) <= _MOST_HOLDERS:
                rare_words_shared.update(under(word))
        candidates = [
            *under(owner)[:_MOST_CANDIDATES],
            *(recording for recording, _ in rare_words_shared.most_common(_MOST_CANDIDATES)),
            *under(None)[:1],
        ]
        return max(candidates, key=likeness, default=None)


def _record_again() -> str:
    if has_flags():
        options = f"{option('record')}, {option('missing-only')} and {option('prune')}"
    else:
        options = f"{option('record')} and {option('missing-only', '1')}"
    return f"if the change is meant, record it with {options}"


def _sort_of(request: Request) -> tuple[str, bool]:
    return request.dialect, request.kind == EMBEDDINGS


def _words_of(body: Json) -> set[str]:
    """Words, and for scripts without spaces, each pair of neighbouring characters."""
    text = json.dumps(body, ensure_ascii=False)
    return {*re.findall("[0-9A-Za-z]+", text), *re.findall(r"(?=([^\x00-\x7f].))", text)}


def _source_of(recording: Recording) -> str:
    return visible(recording.file or f"a call of {recording.owner.name or 'a fixture'}")


def _compared(nearest: Recording, wanted: Wanted) -> tuple[Json, Json]:
    """The two bodies, with what else counts, and alike in what the recording ignores."""

    def whole(request: Request) -> Json:
        model = {"model": request.model.name} if wanted.request.model.must_match else {}
        stream = {"stream": request.streams} if request.dialect != OPENAI else {}
        return {**model, **stream, **request.body}

    then, now = nearest.outline, wanted.outline(nearest.ignore)
    as_recorded = dict(zip(now.ids, then.ids))
    for old, new in zip(then.times, now.times):
        if old in nearest.now and new in wanted.now:
            as_recorded[new] = old
    recorded, current = whole(nearest.request), whole(wanted.request)
    rest = rewrite(current, partial(with_new_ids, new_ids=as_recorded))
    return recorded, current if rest == recorded else rest


def _rules_that_would_match(nearest: Recording, wanted: Wanted) -> list[str]:
    text = json.dumps(wanted.request.body)
    possible = {NOW: bool(wanted.now), UUID: bool(UUID_PATTERN.search(text))}
    then, now = nearest.request.body, wanted.request.body
    for new_rules in ([NOW], [UUID], [NOW, UUID]):
        if then == now or not all(possible[rule] for rule in new_rules):
            continue
        rules = united(nearest.ignore, new_rules)
        recorded, current = outline(then, rules), wanted.outline(rules)
        changed_times = [new for old, new in zip(recorded.times, current.times) if old != new]
        is_explained = recorded.body == current.body and set(changed_times) <= set(wanted.now)
        if is_explained and rules != nearest.ignore:
            return new_rules
    return []


def _differences(then: Any, now: Any, path: str) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(then, dict) and isinstance(now, dict):
        for name in sorted({*then, *now}, key=str):
            inner = f"{path}.{visible(str(name))}".lstrip(".")
            yield from _differences(then.get(name, _ABSENT), now.get(name, _ABSENT), inner)
    elif isinstance(then, list) and isinstance(now, list):
        for index, (old, new) in enumerate(zip_longest(then, now, fillvalue=_ABSENT)):
            yield from _differences(old, new, f"{path}[{index}]")
    elif then != now or type(then) is not type(now):
        yield path, then, now


def _shown(then: Any, now: Any) -> str:
    start = 0
    if isinstance(then, str) and isinstance(now, str):
        unlike = (index for index, (old, new) in enumerate(zip_longest(then, now)) if old != new)
        start = next(unlike, 0)
    return f"recorded {_quoted(then, start)}, now {_quoted(now, start)}"


def _quoted(value: Any, start: int = 0) -> str:
    if value is _ABSENT:
        return "absent"
    if isinstance(value, str):
        return excerpt(value, start)
    return excerpt(json.dumps(value, ensure_ascii=False))[1:-1]


def _change(path: str, then: Any, now: Any) -> str:
    """A difference without its surroundings, which vary from test to test."""
    place = re.sub(r"\[\d+\]", "[]", path)
    if not (isinstance(then, str) and isinstance(now, str)):
        return f"{place}: {_shown(then, now)}"
    old, new = (Counter(re.findall(r"[0-9A-Za-z]+|.", text, re.DOTALL)) for text in (then, now))
    return f"{place}: {sorted(old - new)} became {sorted(new - old)}"
