"""Where a client's calls go, and which key may go with them."""

from __future__ import annotations

import os
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, Union
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from ..dialects.shapes import Json
from ..errors import ConfigError
from ..recordings.calls import EMBEDDINGS, Model, Request
from ..redaction import (
    MASK,
    OWN_SERVER,
    is_credential,
    keep_credentials_secret,
    keep_own_keys_secret,
    keep_secret,
    keep_url_secrets,
    may_be_private,
)
from ..switches import ca_bundle, number, setting

__tracebackhide__ = True  # pytest would print these functions' arguments, keys among them

File = Union[str, os.PathLike[str]]
CHAT_PATH, EMBEDDINGS_PATH = "/chat/completions", "/embeddings"
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class Options(NamedTuple):
    """A client's settings as given in code. None leaves one to the environment."""

    base_url: str | None
    api_key: str | None
    timeout: float | None
    max_retries: int | None
    max_concurrency: int | None
    headers: Mapping[str, str]
    verify: bool | File | None
    cert: File | tuple[File, File] | None

    def __repr__(self) -> str:
        return "Options(...)"

    def keep_secrets(self) -> None:
        keep_secret(self.api_key or "")
        keep_url_secrets(self.base_url or "")
        keep_credentials_secret(self.headers)


class Endpoint:
    """One route of one service, with the environment's settings filled in."""

    def __init__(self, options: Options, route: str) -> None:
        keep_own_keys_secret()
        parts = _split(*_base_url(options, route))
        base = parts.path.rstrip("/").removesuffix(CHAT_PATH).removesuffix(EMBEDDINGS_PATH)
        self.shown = keep_url_secrets(parts._replace(path=base + route, fragment="").geturl())
        host = parts.netloc.rpartition("@")[2]
        self.url = SplitResult(parts.scheme, host, base + route, parts.query, "").geturl()
        self.is_own = parts.hostname == "127.0.0.1" and base.startswith(OWN_SERVER)
        self.variables = "DSH_" if route == CHAT_PATH else "DSH_EMBED_"

        key, self.key_note = _key(options, route, parts)
        self.headers = _headers(key, parts, options.headers)
        credentials = [value for name, value in self.headers.items() if is_credential(name, value)]
        self.account = (_origin(parts), base, parts.query, *credentials)
        fields = [*options.headers.items(), *parse_qsl(parts.query)]
        self._private = [value for name, value in fields if may_be_private(name, value)]

        self.verify = _trusted_authorities(options.verify)
        files = options.cert if isinstance(options.cert, (tuple, list)) else [options.cert]
        self.cert = tuple(os.fspath(file) for file in files if file)
        self.timeout = number("timeout", options.timeout, 30)
        self.max_retries = number("max_retries", options.max_retries, 2)
        self._cap: int | None = number("max_concurrency", options.max_concurrency)

    def most_in_flight(self, threads: int | None) -> int:
        limits = [limit for limit in (self._cap, threads) if limit]
        return min(limits, default=4)

    def hide_private(self, error: str) -> str:
        """Mask the long header and query values that a service's error may echo."""
        for value in self._private:
            error = error.replace(value.strip().rpartition(" ")[2], MASK)
        return error


def _trusted_authorities(verify: bool | File | None) -> bool | str:
    """A CA file or folder, True for certifi's, or False to verify nothing."""
    if isinstance(verify, (str, os.PathLike)):
        return os.fspath(verify)
    if verify is None or verify:
        return ca_bundle() or True
    return False


def _base_url(options: Options, route: str) -> tuple[str, str]:
    if options.base_url is not None:
        return options.base_url.strip(), "base_url"
    variables = ["DSH_BASE_URL"] if route == CHAT_PATH else ["DSH_EMBED_BASE_URL", "DSH_BASE_URL"]
    for variable in variables:
        if url := setting(variable):
            return url, variable
    raise ConfigError(
        f"no service is set: set {variables[0]} (such as https://api.deepseek.com or "
        "http://localhost:11434/v1), or pass base_url="
    )


def _split(url: str, source: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        is_plain = url.isprintable() and " " not in url
        if is_plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    except ValueError:  # a port that is no number, or an unclosed IPv6 address
        pass
    shown = keep_url_secrets(url)
    raise ConfigError(f"{source} must be a URL that starts with http:// or https://, not {shown!r}")


def _origin(parts: SplitResult) -> tuple[str, str | None, int]:
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _key(options: Options, route: str, target: SplitResult) -> tuple[str, str]:
    """The key to send, and what to tell a user whom the service refuses."""
    if options.api_key is not None:
        key = options.api_key.strip()
        return key, "check the api_key argument" if key else "no key was sent; pass api_key="
    prefixes = ["DSH_"] if route == CHAT_PATH else ["DSH_EMBED_", "DSH_"]
    note = f"no key was sent; set {prefixes[0]}API_KEY or pass api_key="
    for prefix in prefixes:
        key, home = setting(f"{prefix}API_KEY") or "", setting(f"{prefix}BASE_URL")
        if not key:
            continue
        if home:
            belongs_here = _origin(_split(home, f"{prefix}BASE_URL")) == _origin(target)
        else:  # the key is for a service named in code, or for the one that both routes use
            belongs_here = options.base_url is not None or prefix == prefixes[0]
        if belongs_here:
            return key, f"check {prefix}API_KEY"
        remedy = "pass api_key=" if route == CHAT_PATH else "set DSH_EMBED_API_KEY or pass api_key="
        note = (
            f"{prefix}API_KEY was held back, as it goes only to the host of {prefix}BASE_URL; "
            f"{remedy} for this one"
        )
    return "", note


def _headers(key: str, target: SplitResult, extra: Mapping[str, str]) -> dict[str, str]:
    headers = {"Content-Type": "application/json", "User-Agent": "dshlite"}
    if key:
        headers["Authorization"] = f"Bearer {key}"
        if "/openai/deployments/" in target.path:  # Azure's older URLs
            headers["api-key"] = key
    elif target.username:
        login = f"{unquote(target.username)}:{unquote(target.password or '')}"
        token = b64encode(login.encode()).decode()
        keep_secret(token)
        headers["Authorization"] = f"Basic {token}"
    replaced = {name.lower() for name in extra}
    headers = {name: value for name, value in headers.items() if name.lower() not in replaced}
    headers.update((name, value.strip()) for name, value in extra.items())
    for name, value in headers.items():
        if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
            culprit = f"the header {name!r}" if name in extra else "the API key"
            raise ConfigError(
                f"{culprit} holds a line break or another character that HTTP does not allow; "
                "copy it again"
            )
    return headers


@dataclass(repr=False)
class Connection:
    options: Options
    model: str | None
    is_default_judge: bool = False
    is_for_embeddings: bool = False  # so its key and headers go wherever embeddings do
    _endpoints: dict[str, Endpoint] = field(default_factory=dict)

    def request(self, kind: str, body: Json) -> Request:
        """The request with this body, and with the default model unless the body names one."""
        model = Model(body["model"]) if body.get("model") else self.default_model(kind)
        whole = {"model": None, **body}
        return Request(kind, whole, model, streams=bool(body.get("stream"))).with_model(model.name)

    def default_model(self, kind: str) -> Model:
        if kind == EMBEDDINGS:
            if self.options.base_url and self.model:
                return Model(self.model)
            return self._named_by("DSH_EMBED_MODEL", otherwise=self.model)
        usual = self.model or setting("DSH_MODEL")
        if self.is_default_judge:
            return self._named_by("DSH_JUDGE_MODEL", otherwise=usual)
        return Model(usual, is_default=not self.model, must_match=bool(usual))

    def _named_by(self, variable: str, otherwise: str | None) -> Model:
        """If the variable is unset, it may still have been set when the call was recorded."""
        if name := setting(variable):
            return Model(name, is_default=name != self.model)
        return Model(otherwise, is_default=True, must_match=False)

    def locate(self, request: Request) -> Endpoint:
        route = EMBEDDINGS_PATH if request.kind == EMBEDDINGS else CHAT_PATH
        if route not in self._endpoints:
            self._endpoints[route] = Endpoint(self._options_for(route), route)
        found = self._endpoints[route]
        if not request.model.name:
            raise ConfigError(f"no model is set: set {found.variables}MODEL, or pass model=")
        return found

    def _options_for(self, route: str) -> Options:
        """The chat service's credentials do not go to another one that serves embeddings."""
        if route == CHAT_PATH or self.is_for_embeddings or self.options.base_url:
            return self.options
        is_apart = setting("DSH_EMBED_BASE_URL") not in (None, setting("DSH_BASE_URL"))
        return self.options._replace(api_key=None, headers={}) if is_apart else self.options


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
