"""Validate the arguments that similarity and grounding share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Real

from ..types import Scorer
from .scorers import bag_of_words

ROUNDING = 1e-6  # a cosine of single-precision vectors may miss 1 by this much


def as_number(value: object) -> float | None:
    """The value of any real number, NumPy's included; None for anything else."""
    return float(value) if isinstance(value, (float, int, Real)) else None


def parse_threshold(threshold: object, default: float) -> float:
    if threshold is None:
        return default
    value = as_number(threshold)
    if value is None or isinstance(threshold, bool):
        hint = "; pass a message as msg=" if isinstance(threshold, str) else ""
        raise TypeError(f"threshold is {threshold!r}; give a number from 0 to 1{hint}")
    if not 0 <= value <= 1:
        hint = f", such as {value / 100:g}" if 1 < value <= 100 else ""
        raise ValueError(f"threshold is {threshold!r}; give a number from 0 to 1{hint}")
    return value


def parse_texts(texts: object, name: str) -> list[str]:
    """Validate a text, or a list of them, and leave out the blank ones."""
    if isinstance(texts, (str, bytes, Mapping)) or not isinstance(texts, Iterable):
        texts = [texts]
    listed = []
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(
                f"{name} is a string or a list of strings, not {type(text).__name__}; pass the text"
            )
        if text.strip():
            listed.append(text)
    if not listed:
        raise ValueError(f"{name} is empty, so there is nothing to compare the answer with")
    return listed


def parse_scorer(scorer: Scorer | None) -> Scorer:
    if scorer is None:
        return bag_of_words
    if not callable(scorer) or isinstance(scorer, type):
        raise TypeError(
            f"scorer is {scorer!r}; give a function (answer, expected) -> float, "
            "such as dshlite.coverage or Embeddings(...)"
        )
    return scorer
