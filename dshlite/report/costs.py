"""Which models a run called, and what that cost. What is not known is never counted as free."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from math import floor, fsum, isfinite, log10
from typing import Any, NamedTuple

from ..answer import tokens_in
from ..dialects.shapes import get
from ..errors import ConfigError
from ..text.display import listing
from ..trace.records import Json
from .results import Spent

Prices = Mapping[str, Any]  # in the shape of LiteLLM's table, in dollars a token

_INPUT, _OUTPUT = "input_cost_per_token", "output_cost_per_token"
_CACHE_READ, _CACHE_WRITE = "cache_read_input_token_cost", "cache_creation_input_token_cost"
_SHAPE = f'write it as {{"MODEL": {{"{_INPUT}": 1e-06, "{_OUTPUT}": 4e-06}}}}'
# What each dialect calls the tokens of the prompt, and the part of those that was cached.
_PROMPT = ("prompt_tokens", "input_tokens", "promptTokenCount", "prompt_eval_count", "inputTokens")
_CACHED_PART = (
    ("prompt_tokens_details", "cached_tokens"),
    ("input_tokens_details", "cached_tokens"),
    ("cachedContentTokenCount",),
    ("prompt_cache_hit_tokens",),
)
# Anthropic and Bedrock count these beside the prompt's.
_READ_BESIDE = ("cache_read_input_tokens", "cacheReadInputTokens")
_WRITTEN_BESIDE = ("cache_creation_input_tokens", "cacheWriteInputTokens")


def read_prices(path: str) -> Prices:
    try:
        with open(path, encoding="utf-8-sig") as file:
            prices = json.load(file)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}; check --prices") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path} is not JSON in UTF-8 ({error}); {_SHAPE}") from None
    entries = prices.values() if isinstance(prices, dict) else ()
    if not any(_is_a_price(get(entry, _INPUT)) for entry in entries):
        raise ConfigError(f"{path} holds no price; {_SHAPE}")
    return dict(prices)


class Bill(NamedTuple):
    """That of the app's calls, or that of the judge's."""

    models: list[str]  # the most used first
    tokens: int
    seconds: float
    cost: float | None  # None if any part of it is unknown
    gaps: list[str]  # why it is

    @property
    def shown_cost(self) -> str:
        if self.cost is None:
            return "unknown"
        places = max(2, 2 - floor(log10(self.cost))) if self.cost else 2  # three figures at least
        return f"${self.cost:,.{places}f}"


def bills_of(calls: Iterable[Spent], prices: Prices) -> tuple[Bill, Bill | None]:
    """The app's, and the judge's if there was one."""
    to_models = [call for call in calls if call.kind != "http"]
    of_the_judge = [call for call in to_models if call.kind == "judge"]
    of_the_app = _bill([call for call in to_models if call.kind != "judge"], prices)
    return of_the_app, _bill(of_the_judge, prices) if of_the_judge else None


def _bill(calls: list[Spent], prices: Prices) -> Bill:
    chats = [call for call in calls if call.kind == "chat"] or calls
    models = [name for name, _ in Counter(call.model for call in chats).most_common() if name]
    charged = [call for call in calls if call.usage or not call.has_failed]
    costs, unpriced, uncounted = [], {}, {}
    for call in charged:
        name, counts = call.model or "a model with no name", _tokens_by_price(call)
        if counts is None:
            uncounted[name] = True
        elif (cost := _cost(counts, prices.get(name))) is None:
            unpriced[name] = True
        else:
            costs.append(cost)
    gaps = [] if charged else ["no model call was answered"]
    gaps += [f"there is no price for {listing(list(unpriced))}"] if unpriced else []
    gaps += [f"some calls to {listing(list(uncounted))} report no usage"] if uncounted else []
    tokens = sum(tokens_in(call.usage) for call in calls)
    seconds = fsum(call.seconds for call in calls)
    return Bill(models, tokens, seconds, None if gaps else fsum(costs), gaps)


def _tokens_by_price(call: Spent) -> dict[str, int] | None:
    """None if the service did not say. Reasoning is what the total has beyond the rest."""
    usage, total = call.usage, tokens_in(call.usage)
    prompt = total if call.kind == "embeddings" else _count(usage, [[name] for name in _PROMPT])
    cached = _count(usage, _CACHED_PART)
    read = written = 0
    if "prompt_tokens" not in usage:  # a proxy may give them in both ways
        read = _count(usage, [[name] for name in _READ_BESIDE])
        written = _count(usage, [[name] for name in _WRITTEN_BESIDE])
    if not prompt + read + written:
        return None
    output = max(total - prompt - read - written, 0)
    return {
        _INPUT: prompt - cached,
        _CACHE_READ: cached + read,
        _CACHE_WRITE: written,
        _OUTPUT: output,
    }


def _count(usage: Json, paths: Iterable[Iterable[str]]) -> int:
    counts = (get(usage, *path) for path in paths)
    return next((count for count in counts if isinstance(count, int) and count), 0)


def _cost(counts: dict[str, int], entry: object) -> float | None:
    """A cached token with no price of its own costs as much as any other of the prompt."""
    cost = 0.0
    for name, count in counts.items():
        price = get(entry, name)
        if price is None and name != _OUTPUT:
            price = get(entry, _INPUT)
        if count and not _is_a_price(price):
            return None
        cost += count and count * price
    return cost


def _is_a_price(value: Any) -> bool:
    return type(value) in (int, float) and isfinite(value) and value >= 0
