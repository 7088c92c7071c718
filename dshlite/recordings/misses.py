"""Say why no recording answers a request, by comparing it with the nearest one."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice, zip_longest
from typing import Any

from ..checks.result import explain
from ..dialects.shapes import Json
from ..errors import ModelError
from ..redaction import rewrite
from ..settings import has_flags, option
from ..text.display import counted, excerpt, visible
from .calls import EMBEDDINGS, OPENAI, Request
from .ignoring import NOW, UUID, current_among, with_new_ids
from .matching import Matcher, Recording

_NOT_RECORDED = "offline, and this request was not recorded"
_MOST_DIFFERENCES = 4
_MOST_CANDIDATES = 100  # every test may miss, and comparing each with all would take too long
_ABSENT = object()


def error_for(call: Recording, matcher: Matcher) -> ModelError:
    """The error of a miss. Those with one reason have the same `cause`."""
    if has_flags():
        options = f"{option('record', 'DIR')} {option('missing-only')} {option('prune')}"
    else:
        options = f"{option('record', 'DIR')} and {option('missing-only', '1')}"
    fix = f"if the change is meant, record it with {options}"
    if times := matcher.count(call):
        recorded = f"recorded {counted(times, 'time')} but is now made {times + 1}"
        headline = f"offline, and this request was {recorded}"
        return ModelError(explain(headline, fix=fix), cause=headline)
    nearest = _nearest(call, matcher.by_owner.get(call.owner, []))
    nearest = nearest or _nearest(call, matcher.recordings)
    if nearest is None:
        message = explain(_NOT_RECORDED, nearest="none of its kind", fix=fix)
        return ModelError(message, cause=message)
    differences = list(islice(_differences(*_compared(nearest, call), ""), _MOST_DIFFERENCES))
    # A miss is known by having a cause, also if the nearest is the same request, and has failed.
    cause = "; ".join(_change(*difference) for difference in differences) or _NOT_RECORDED
    if rules := _rules_that_would_match(nearest, call, matcher.started):
        flags = " ".join(option("ignore", rule) for rule in rules)
        cause = fix = f"if that cannot change the answer, record again with {flags}"
    source = visible(nearest.file or f"a call of {nearest.owner.name or 'a fixture'}")
    shown = {f"{path} differs": _shown(then, now) for path, then, now in differences}
    return ModelError(explain(_NOT_RECORDED, nearest=source, **shown, fix=fix), cause=cause)


def _nearest(call: Recording, recordings: list[Recording]) -> Recording | None:
    def sort_of(recording: Recording) -> tuple[str, bool]:
        return recording.request.dialect, recording.request.kind == EMBEDDINGS

    words, sort = _words_of(call), sort_of(call)
    candidates = islice((each for each in recordings if sort_of(each) == sort), _MOST_CANDIDATES)
    return min(candidates, key=lambda each: len(words ^ _words_of(each)), default=None)


@lru_cache(maxsize=10 * _MOST_CANDIDATES)
def _words_of(recording: Recording) -> set[str]:
    """Words, and for scripts without spaces, each pair of neighbouring characters."""
    text = recording.match_key(()).text
    return {*re.findall("[0-9A-Za-z]+", text), *re.findall(r"(?=([^\x00-\x7f].))", text)}


def _compared(nearest: Recording, call: Recording) -> tuple[Json, Json]:
    """The two bodies, with what else counts, and alike in what the recording ignores."""

    def whole(request: Request) -> Json:
        model = {"model": request.model.name} if call.request.model.must_match else {}
        stream = {"stream": request.streams} if request.dialect != OPENAI else {}
        return {**model, **stream, **request.body}

    then, now = nearest.match_key(nearest.ignore), call.match_key(nearest.ignore)
    as_recorded = dict(zip(now.ids, then.ids))
    for old, new in zip(then.times, now.times):
        if old in nearest.now and new in call.now:
            as_recorded[new] = old
    recorded, current = whole(nearest.request), whole(call.request)
    rest = rewrite(current, partial(with_new_ids, new_ids=as_recorded))
    return recorded, current if rest == recorded else rest


def _rules_that_would_match(nearest: Recording, call: Recording, started: float) -> list[str]:
    """The fewest of `now` and `uuid` that would explain the whole difference."""

    def would_match(added: list[str]) -> bool:
        rules = tuple(sorted({*nearest.ignore, *added}))
        then, now = nearest.match_key(rules), call.match_key(rules)
        changed_times = {new for old, new in zip(then.times, now.times) if old != new}
        return then.text == now.text and changed_times == set(current_among(changed_times, started))

    choices = [[], [NOW], [UUID], [NOW, UUID]]
    return next(filter(would_match, choices)) if would_match([NOW, UUID]) else []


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
    pairs = zip_longest(then, now) if isinstance(then, str) and isinstance(now, str) else ()
    start = next((index for index, (old, new) in enumerate(pairs) if old != new), 0)

    def quoted(value: Any) -> str:
        if isinstance(value, str):
            return excerpt(value, start)
        if value is _ABSENT:
            return "absent"
        return excerpt(json.dumps(value, ensure_ascii=False))[1:-1]

    return f"recorded {quoted(then)}, now {quoted(now)}"


def _change(path: str, then: Any, now: Any) -> str:
    """A difference without its surroundings, which vary from test to test."""
    place = re.sub(r"\[\d+\]", "[]", path)
    if not (isinstance(then, str) and isinstance(now, str)):
        return f"{place}: {_shown(then, now)}"
    old, new = (Counter(re.findall(r"[0-9A-Za-z]+|.", text, re.DOTALL)) for text in (then, now))
    return f"{place}: {sorted(old - new)} became {sorted(new - old)}"
