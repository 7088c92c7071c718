"""Fetch the vectors of texts, each once a run, and score two texts by them."""

from __future__ import annotations

import json
import math
import operator
import threading
from array import array
from collections.abc import Iterable, Sequence
from typing import Any, Optional, Union

from ..dialects.openai import vectors_in
from ..dialects.shapes import Json
from ..errors import ModelError
from ..recordings.calls import EMBEDDINGS
from ..redaction import keep_url_secrets, redact
from ..settings import number, setting
from . import session
from .endpoint import Settings, check_names
from .sending import send

__unittest = True
__tracebackhide__ = True

_BATCH_SIZE = 32  # the default limit of Hugging Face's server; OpenAI takes more
_SMALLEST_LIMIT = 10  # DashScope's
_MAY_MEAN_TOO_MANY = (400, 413, 422)
_SETTINGS = ("timeout", "max_retries", "max_concurrency", "headers", "verify", "cert")

# Each text's vector, or an event that the thread which is fetching it will set.
_Known = dict[str, Union["array[float]", threading.Event]]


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
        taken = {name: options.pop(name, None) for name in _SETTINGS}
        given = {name: value for name, value in taken.items() if value is not None}
        extra_body = dict(options.pop("extra_body", None) or {})
        check_names("Embeddings()", options)
        self._settings = Settings(base_url, model, api_key, is_for_embeddings=True, **given)
        self._params = dict(options, model=model, batch_size=batch_size, extra_body=extra_body)

    def embed(self, texts: Iterable[str]) -> list[list[float]]:
        """Return a vector for each text. Fetching many at once saves calls later."""
        return Embedder(self._settings, self._params).embed(texts)

    def __call__(self, answer: str, expected: str) -> float:
        from ..checks.similarity import cap_on_conflict  # it loads the word lists

        if not (any(map(str.isalnum, answer)) and any(map(str.isalnum, expected))):
            return 0.0
        return cap_on_conflict(_cosine(*self.embed([answer, expected])), answer, expected)

    def __repr__(self) -> str:
        url = self._settings.base_url
        given = {"base_url": url and keep_url_secrets(url), "model": self._settings.model}
        fields = ", ".join(f"{name}={value!r}" for name, value in given.items() if value)
        return f"Embeddings({redact(fields)})"


def _cosine(first: Sequence[float], second: Sequence[float]) -> float:
    norms = math.hypot(*first) * math.hypot(*second)
    if len(first) != len(second) or not norms:
        raise ModelError(
            "the embeddings cannot be compared: one is all zeros, or they differ in length\n"
            "  fix: check that DSH_EMBED_MODEL or model= names an embedding model"
        )
    # Rounded, so that equal texts reach a threshold of 1.
    return min(1.0, max(0.0, round(math.fsum(map(operator.mul, first, second)) / norms, 9)))


class Embedder:
    """Embeds with one service, model and set of parameters."""

    def __init__(self, settings: Settings, params: Json) -> None:
        params = {**params, **(params.get("extra_body") or {}), "extra_body": None}
        self._settings = settings
        self._batch_size = number("batch_size", params.pop("batch_size", None), _BATCH_SIZE)
        timeout = params.pop("timeout", None)
        self._timeout = None if timeout is None else number("timeout", timeout)
        self._params = {name: value for name, value in params.items() if value is not None}
        urls = settings.base_url, setting("DSH_EMBED_BASE_URL"), setting("DSH_BASE_URL")
        source = [next(filter(None, urls), None), settings.default_model(EMBEDDINGS).name]
        key = json.dumps([source, self._params], sort_keys=True)
        self._known: _Known = session.current().vectors.setdefault(key, {})

    def embed(self, texts: Iterable[str]) -> list[list[float]]:
        wanted = _checked(texts)
        while True:
            entries = [self._known.get(text) for text in wanted]
            vectors = [entry.tolist() for entry in entries if isinstance(entry, array)]
            if len(vectors) == len(wanted):
                return vectors
            self._fetch_unclaimed(wanted)
            for entry in map(self._known.get, wanted):
                if isinstance(entry, threading.Event):
                    entry.wait()

    def _fetch_unclaimed(self, texts: list[str]) -> None:
        done = threading.Event()
        mine = [text for text in dict.fromkeys(texts) if self._known.setdefault(text, done) is done]
        try:
            self._fetch(mine)
        finally:
            for text in mine:
                if self._known[text] is done:  # the call failed, so whoever waits tries for itself
                    del self._known[text]
            done.set()

    def _fetch(self, texts: list[str]) -> None:
        start = 0
        while batch := texts[start : start + self._batch_size]:
            request = self._settings.request(EMBEDDINGS, {**self._params, "input": batch})
            try:
                reply = send(request, self._settings.locate, self._timeout).reply
            except ModelError as error:
                if error.status not in _MAY_MEAN_TOO_MANY or len(batch) <= _SMALLEST_LIMIT:
                    raise
                self._batch_size = _SMALLEST_LIMIT
                continue
            for text, vector in zip(batch, vectors_in(reply.body, len(batch))):
                self._known[text] = array("d", vector)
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
