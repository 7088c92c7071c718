"""Fetch the vectors of texts, each once a run, and score two texts by them."""

from __future__ import annotations

import json
import math
import operator
import threading
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Optional

from ..dialects.openai import vectors_in
from ..dialects.shapes import Json
from ..errors import ModelError
from ..recordings.calls import EMBEDDINGS
from ..settings import number, setting
from . import session
from .endpoint import CONNECTION_OPTIONS, Settings, check_names
from .sending import send

__unittest = True
__tracebackhide__ = True

_BATCH_SIZE = 32  # the default limit of Hugging Face's server; OpenAI takes more
_SMALLEST_LIMIT = 10  # DashScope's
_MAY_MEAN_TOO_MANY = (400, 413, 422)


class Embeddings:
    """A scorer for `assertSimilar`: the cosine of two texts' embeddings, from 0 to 1.

    What is not given here is read from DSH_EMBED_* variables. `options` are `Client`'s settings.
    """

    checks_conflicts = True

    def __init__(
        self,
        base_url: Optional[str] = None,
        model: Optional[str] = None,
        api_key: Optional[str] = None,
        *,
        batch_size: int = _BATCH_SIZE,
        **options: Any,
    ) -> None:
        taken = {name: options.pop(name, None) for name in CONNECTION_OPTIONS}
        given = {name: value for name, value in taken.items() if value is not None}
        extra_body = dict(options.pop("extra_body", None) or {})
        check_names("Embeddings()", options)
        self._settings = Settings(base_url, model, api_key, is_for_embeddings=True, **given)
        self._params = dict(options, model=model, batch_size=batch_size, extra_body=extra_body)

    def embed(self, texts: Iterable[str]) -> list[list[float]]:
        """Return a vector for each text. Fetching many at once saves calls later."""
        return embed(texts, self._settings, self._params)

    def __call__(self, answer: str, expected: str) -> float:
        from ..checks.similarity import cap_on_conflict  # it loads the word lists

        if not (any(map(str.isalnum, answer)) and any(map(str.isalnum, expected))):
            return 0.0
        return cap_on_conflict(_cosine(*self.embed([answer, expected])), answer, expected)

    def __repr__(self) -> str:
        return f"Embeddings({self._settings})"


def _cosine(first: Sequence[float], second: Sequence[float]) -> float:
    norms = math.hypot(*first) * math.hypot(*second)
    if len(first) != len(second) or not norms:
        raise ModelError(
            "the embeddings cannot be compared: one is all zeros, or they differ in length\n"
            "  fix: check that DSH_EMBED_MODEL or model= names an embedding model"
        )
    # Rounded, so that equal texts reach a threshold of 1.
    return min(1.0, max(0.0, round(math.fsum(map(operator.mul, first, second)) / norms, 9)))


def embed(texts: Iterable[str], settings: Settings, params: Json) -> list[list[float]]:
    """Return a vector for each text, and fetch those that no thread of the run has asked for."""
    wanted = _checked(texts)
    params = {**params, **(params.get("extra_body") or {}), "extra_body": None}
    params = {name: value for name, value in params.items() if value is not None}
    batch_size = number("batch_size", params.pop("batch_size", None), _BATCH_SIZE)
    timeout = number("timeout", params.pop("timeout")) if "timeout" in params else None
    url = settings.base_url or setting("DSH_EMBED_BASE_URL") or setting("DSH_BASE_URL")
    source = json.dumps([url, settings.default_model(EMBEDDINGS).name, params], sort_keys=True)
    # Each text's vector, or an event that the thread which is fetching it will set.
    known = session.current().vectors.setdefault(source, {})
    while missing := [text for text in wanted if not isinstance(known.get(text), array)]:
        done = threading.Event()
        mine = [text for text in dict.fromkeys(missing) if known.setdefault(text, done) is done]
        try:
            for text, vector in _fetched(mine, settings, params, batch_size, timeout):
                known[text] = array("d", vector)
        finally:
            for text in mine:
                if known[text] is done:  # the call failed, so whoever waits tries for itself
                    del known[text]
            done.set()
        for entry in map(known.get, missing):
            if isinstance(entry, threading.Event):
                entry.wait()
    return [known[text].tolist() for text in wanted]


def _fetched(
    texts: list[str], settings: Settings, params: Json, batch_size: int, timeout: float | None
) -> Iterator[tuple[str, list[float]]]:
    start = 0
    while batch := texts[start : start + batch_size]:
        request = settings.request(EMBEDDINGS, {**params, "input": batch})
        try:
            reply = send(request, settings.locate, timeout).reply
        except ModelError as error:
            if error.status not in _MAY_MEAN_TOO_MANY or len(batch) <= _SMALLEST_LIMIT:
                raise
            batch_size = _SMALLEST_LIMIT
        else:
            yield from zip(batch, vectors_in(reply.body, len(batch)))
            start += len(batch)


def _checked(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, (str, bytes)) or not isinstance(texts, Iterable):
        raise TypeError("embed() takes a list of texts; for one text, pass [text]")
    texts = list(texts)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"texts[{index}] is a {type(text).__name__}, not a str")
        if not text.strip():
            raise ValueError(f"texts[{index}] is blank, and a blank text has no embedding")
    return [str.__str__(text) for text in texts]  # plain, also if it was an Answer or an Enum
