"""The scorer that compares two texts by their embeddings."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, Optional

from ..errors import ModelError
from .client import Client
from .vectors import BATCH_SIZE

__unittest = True
__tracebackhide__ = True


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
        batch_size: int = BATCH_SIZE,
        **options: Any,
    ) -> None:
        self._client = _EmbeddingsClient(base_url, model, api_key, **options)
        self._params = {"model": model, "batch_size": batch_size}

    def embed(self, texts: Iterable[str]) -> list[list[float]]:
        """Return a vector for each text. Fetching many at once saves calls later."""
        return self._client.embed(texts, **self._params)

    def __call__(self, answer: str, expected: str) -> float:
        from ..checks.similarity import cap_on_conflict  # it loads the word lists

        if not (_has_words(answer) and _has_words(expected)):
            return 0.0
        return cap_on_conflict(_cosine(*self.embed([answer, expected])), answer, expected)

    def __repr__(self) -> str:
        return repr(self._client).replace("Client", "Embeddings", 1)


class _EmbeddingsClient(Client):
    """A client whose key, headers and parameters were all given for embeddings."""

    def __init__(self, *settings: Any, **options: Any) -> None:
        super().__init__(*settings, **options)
        self._connection.is_for_embeddings = True

    def embed(self, texts: Iterable[str], **params: Any) -> list[list[float]]:
        return super().embed(texts, **{**params, **self._params}, extra_body=self._extra_body)


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _cosine(first: Sequence[float], second: Sequence[float]) -> float:
    norms = math.hypot(*first) * math.hypot(*second)
    if len(first) != len(second) or not norms:
        raise ModelError(
            "the embeddings cannot be compared: one is all zeros, or they differ in length\n"
            "  fix: check that DSH_EMBED_MODEL or model= names an embedding model"
        )
    # Rounded, so that equal texts reach a threshold of 1.
    return min(1.0, max(0.0, round(math.fsum(map(operator.mul, first, second)) / norms, 9)))
