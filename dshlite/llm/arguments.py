"""Catch a mistaken argument before it travels to the service as a request parameter."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache

from .http.endpoint import Options
from .settings import number

__tracebackhide__ = True  # pytest would print these functions' arguments, keys among them

_OF_CLIENT = Options._fields
_OF_CALL = ("system", "images", "allow_truncated")
_OF_BOTH = ("model", "extra_body", "tools", "stream")
# What other libraries call the same settings.
_OTHER_NAMES = {
    "base_url": ("url", "api_base", "api_url", "endpoint", "azure_endpoint", "host"),
    "api_key": ("key", "token", "api_token", "openai_api_key"),
    "model": ("model_name", "model_id"),
    "timeout": ("request_timeout", "timeout_seconds"),
    "max_retries": ("retries", "num_retries", "retry"),
    "max_concurrency": ("concurrency",),
    "headers": ("default_headers", "extra_headers"),
    "verify": ("ca_bundle", "verify_ssl", "ssl_verify"),
    "system": ("system_prompt",),
}
_COMMON_PARAMETERS = ("temperature", "max_tokens", "top_p", "seed", "stop", "response_format")


def check_names(where: str, names: Iterable[str]) -> None:
    for name in names:
        if name in _OF_BOTH or name in _COMMON_PARAMETERS:
            continue
        if name in _OF_CLIENT or name in _OF_CALL:
            home = "Client()" if name in _OF_CLIENT else "complete()"
            raise TypeError(f"{where} does not take {name!r}; pass it to {home}")
        if meant := _near_miss(name):
            raise TypeError(
                f"{where} has no argument {name!r}; did you mean {meant!r}? "
                "If it is a parameter of your service, put it in extra_body="
            )


def check_types(options: Options, model: object) -> None:
    texts = {"base_url": options.base_url, "model": model, "api_key": options.api_key}
    for name, value in texts.items():
        if value is not None and not isinstance(value, str):
            raise TypeError(f"{name} must be a str, not {type(value).__name__}")
    headers = options.headers
    if not isinstance(headers, Mapping) or not all(
        isinstance(text, str) for header in headers.items() for text in header
    ):
        raise TypeError("headers must be a dict of str to str")
    for name in ("timeout", "max_retries", "max_concurrency"):
        if getattr(options, name) is not None:
            number(name, getattr(options, name))


@lru_cache
def _near_miss(name: str) -> str | None:
    from difflib import get_close_matches

    others = [ours for ours, theirs in _OTHER_NAMES.items() if name.lower() in theirs]
    close = get_close_matches(name.lower(), [*_OF_CLIENT, *_OF_CALL, *_OF_BOTH], 1, 0.78)
    return next(iter(others + close), None)
