"""Fetch the vectors of texts, each once a run."""

from __future__ import annotations

import json
import threading
from array import array
from collections.abc import Iterable
from typing import Union

from ..dialects.embeddings import vectors_in
from ..dialects.shapes import Json
from ..errors import ModelError
from ..recordings.calls import EMBEDDINGS
from . import session
from .connection import Connection
from .sending import send
from .settings import number, setting

__unittest = True
__tracebackhide__ = True

BATCH_SIZE = 32  # the default limit of Hugging Face's server; OpenAI takes more
_SMALLEST_LIMIT = 10  # DashScope's
_MAY_MEAN_TOO_MANY = (400, 413, 422)

# Each text's vector, or an event that the thread which is fetching it will set.
_Known = dict[str, Union["array[float]", threading.Event]]


class Embedder:
    """Embeds with one service, model and set of parameters."""

    def __init__(self, connection: Connection, params: Json) -> None:
        params = {**params, **(params.get("extra_body") or {}), "extra_body": None}
        self._connection = connection
        self._batch_size = number("batch_size", params.pop("batch_size", None), BATCH_SIZE)
        timeout = params.pop("timeout", None)
        self._timeout = None if timeout is None else number("timeout", timeout)
        self._params = {name: value for name, value in params.items() if value is not None}
        urls = connection.options.base_url, setting("DSH_EMBED_BASE_URL"), setting("DSH_BASE_URL")
        source = [next(filter(None, urls), None), connection.default_model(EMBEDDINGS).name]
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
            request = self._connection.request(EMBEDDINGS, {**self._params, "input": batch})
            try:
                reply = send(request, self._connection.locate, self._timeout).reply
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
