"""The models that a run needs. A missing setting is said at once, not as an error in each case."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ..errors import ConfigError
from ..llm.settings import setting
from ..text.display import listing


class Need(NamedTuple):
    reason: str
    urls: tuple[str, ...]  # variables of which any one will do, the usual one first
    models: tuple[str, ...]
    other_way: str


FOR_EMBEDDINGS = Need(
    "the scorer needs a model",
    urls=("DSH_BASE_URL", "DSH_EMBED_BASE_URL"),
    models=("DSH_EMBED_MODEL",),
    other_way="or choose another --scorer",
)


def for_answers(case_file: str) -> Need:
    return Need(
        f"{case_file} stores no answers, so the model must give them",
        urls=("DSH_BASE_URL",),
        models=("DSH_MODEL",),
        other_way="name your own function with --target, or add `answer`",
    )


def for_judging(fields: list[str]) -> Need:
    return Need(
        f"a judge is needed for {listing(fields)}",
        urls=("DSH_BASE_URL",),
        models=("DSH_MODEL", "DSH_JUDGE_MODEL"),
        other_way="or replay its verdicts with --offline",
    )


def require(needs: Iterable[Need], names_are_recorded: bool) -> None:
    """A replay takes the models' names from its record."""
    for need in needs:
        choices = [need.urls] if names_are_recorded else [need.urls, need.models]
        missing = [variables[0] for variables in choices if not any(map(setting, variables))]
        if missing:
            raise ConfigError(f"{need.reason}; set {' and '.join(missing)}, {need.other_way}")
