"""Vectors for texts, each fetched once a run, and the scorer that compares them."""

from __future__ import annotations

import json
import math
import operator
import threading
from array import array
from collections.abc import Iterable, Sequence
from typing import Any

from ..checks.similarity.conflicts import cap_on_conflict
from ..dialects.openai_stream import Json
from ..errors import ModelError
from . import session
from .client import Client
from .http.endpoint import Options
from .settings import number, setting

__unittest = True
__tracebackhide__ = True

BATCH_SIZE = 32  # the default limit of Hugging Face's server; OpenAI takes more


class Embeddings:
    """A scorer for `assertSimilar`: the cosine of two texts' embeddings, from 0 to 1.

    What is not given here is read from DSH_EMBED_* variables. `options` are `Client`'s settings.
    """

    checks_conflicts = True

    def __init__(
        self,
        base_url: str | None = None,
        model: str | None = None,
        api_key: str | None = None,
        *,
        batch_size: int = BATCH_SIZE,
        **options: Any,
    ) -> None:
        self._client = _EmbeddingsClient(base_url, model, api_key, **options)
        self._params = {"model": model, "batch_size": batch_size}
        self._params.update(self._client._params, **self._client._extra_body)

    def embed(self, texts: Iterable[str]) -> list[list[float]]:
        """Return a vector for each text. Fetching many at once saves calls later."""
        return self._client.embed(texts, **self._params)

    def __call__(self, answer: str, expected: str) -> float:
        if not all(any(map(str.isalnum, text)) for text in (answer, expected)):
            return 0.0
        return cap_on_conflict(_cosine(*self.embed([answer, expected])), answer, expected)

    def __repr__(self) -> str:
        return repr(self._client).replace("Client", "Embeddings", 1)


class _EmbeddingsClient(Client):
    """Its key and headers were given for embeddings, so they go wherever those do."""

    def _options_for(self, route: str) -> Options:
        return self._options


def embed(client: Client, texts: Iterable[str], params: Json) -> list[list[float]]:
    wanted = _checked(texts)
    size = number("batch_size", params.pop("batch_size", BATCH_SIZE), BATCH_SIZE)
    timeout = params.pop("timeout", None)
    params.update(params.pop("extra_body", None) or {})
    params = {name: value for name, value in params.items() if value is not None}
    service = client._options.base_url or setting("DSH_EMBED_BASE_URL") or setting("DSH_BASE_URL")
    source = json.dumps([service, client._default_model("embeddings"), params], sort_keys=True)
    run = session.current()
    # Each text has its vector, or an event that the thread fetching it will set.
    known = run.vectors.setdefault(source, {})
    while missing := [text for text in dict.fromkeys(wanted) if type(known.get(text)) is not array]:
        fetched = threading.Event()
        mine = [text for text in missing if known.setdefault(text, fetched) is fetched]
        try:
            for start in range(0, len(mine), size):
                batch = mine[start : start + size]
                rows = client._call("embeddings", {**params, "input": batch}, timeout).response
                known.update(zip(batch, (array("d", row["embedding"]) for row in rows["data"])))
        finally:
            for text in mine:
                if known[text] is fetched:  # the call failed, so whoever waits tries for itself
                    del known[text]
            fetched.set()
        for entry in map(known.get, missing):
            if isinstance(entry, threading.Event):
                entry.wait()
    return [known[text].tolist() for text in wanted]


def _checked(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, (str, bytes)) or not isinstance(texts, Iterable):
        raise TypeError("embed() takes a list of texts; for one text, pass [text]")
    texts = list(texts)
    for at, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"texts[{at}] is a {type(text).__name__}, not a str")
        if not text.strip():
            raise ValueError(f"texts[{at}] is blank, and a blank text has no embedding")
    return list(map(str.__str__, texts))


def _cosine(first: Sequence[float], second: Sequence[float]) -> float:
    norms = math.hypot(*first) * math.hypot(*second)
    if len(first) != len(second) or not norms:
        raise ModelError(
            "the embeddings cannot be compared: one is all zeros, or they differ in length\n"
            "  fix: check that DSH_EMBED_MODEL or model= names an embedding model"
        )
    # Rounded, so that equal texts reach a threshold of 1.
    return min(1.0, max(0.0, round(math.fsum(map(operator.mul, first, second)) / norms, 9)))
