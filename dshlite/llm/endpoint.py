"""A client's settings, and what follows from them: the model, the URL, and the key that may go.

`Settings` holds what was given in code. An `Endpoint` adds the environment, at the first call.
"""

from __future__ import annotations

import os
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import lru_cache
from typing import Union
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from .. import redaction
from ..dialects.shapes import Json
from ..errors import ConfigError, NoJudgeError
from ..recordings.calls import EMBEDDINGS, Model, Request
from ..settings import ca_bundle, number, setting

__tracebackhide__ = True  # pytest would print these functions' arguments, keys among them

File = Union[str, os.PathLike[str]]
CHAT_PATH, EMBEDDINGS_PATH = "/chat/completions", "/embeddings"

_NUMBERS = ("timeout", "max_retries", "max_concurrency")
CONNECTION_OPTIONS = (*_NUMBERS, "headers", "verify", "cert")
_OF_CLIENT = ("base_url", "api_key", *CONNECTION_OPTIONS)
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


@dataclass(repr=False)
class Settings:
    """The arguments of `Client`. None leaves one to the environment."""

    base_url: str | None = None
    model: str | None = None
    api_key: str | None = None
    timeout: float | None = None
    max_retries: int | None = None
    max_concurrency: int | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    verify: bool | File | None = None
    cert: File | tuple[File, File] | None = None
    is_default_judge: bool = False
    is_for_embeddings: bool = False  # so its key and headers go wherever embeddings do
    if_unset: str | None = None  # the message for a judge that the user has not asked for

    def __post_init__(self) -> None:
        for name in ("base_url", "model", "api_key"):
            if not isinstance(value := getattr(self, name), (str, type(None))):
                raise TypeError(f"{name} must be a str, not {type(value).__name__}")
        if not isinstance(self.headers, Mapping) or not all(
            isinstance(text, str) for text in (*self.headers, *self.headers.values())
        ):
            raise TypeError("headers must be a dict of str to str")
        for name in _NUMBERS:
            if getattr(self, name) is not None:
                number(name, getattr(self, name))
        redaction.keep_secret(self.api_key or "")
        redaction.mask_url_secrets(self.base_url or "")
        redaction.keep_credentials_secret(self.headers)
        self._endpoints: dict[str, Endpoint] = {}

    def __str__(self) -> str:
        """The arguments that a `repr` may show."""
        url = self.base_url and redaction.mask_url_secrets(self.base_url)
        given = {"base_url": url, "model": self.model}
        shown = ", ".join(f"{name}={value!r}" for name, value in given.items() if value)
        return str(redaction.redact(shown))

    def request(self, kind: str, body: Json) -> Request:
        """The request with this body, and with the default model unless the body names one."""
        model = Model(body["model"]) if body.get("model") else self.default_model(kind)
        whole = {"model": None, **body}
        return Request(kind, whole, model, streams=bool(body.get("stream"))).with_model(model.name)

    def default_model(self, kind: str) -> Model:
        if kind == EMBEDDINGS:
            if self.base_url and self.model:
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
        """Where `request` goes. Raises `ConfigError` if no service or no model is set."""
        if self.if_unset and not (
            request.model.name and (self.base_url or setting("DSH_BASE_URL"))
        ):
            raise NoJudgeError(self.if_unset)
        path = EMBEDDINGS_PATH if request.kind == EMBEDDINGS else CHAT_PATH
        if path not in self._endpoints:
            self._endpoints[path] = Endpoint(self._for_path(path), path)
        found = self._endpoints[path]
        if not request.model.name:
            raise ConfigError(f"no model is set: set {found.prefix}MODEL, or pass model=")
        return found

    def _for_path(self, path: str) -> Settings:
        """The chat service's credentials do not go to another one that serves embeddings."""
        if path == CHAT_PATH or self.is_for_embeddings or self.base_url:
            return self
        is_apart = setting("DSH_EMBED_BASE_URL") not in (None, setting("DSH_BASE_URL"))
        return replace(self, api_key=None, headers={}) if is_apart else self


class Endpoint:
    """One path of one service, with the environment's settings filled in."""

    def __init__(self, settings: Settings, path: str) -> None:
        redaction.keep_own_keys_secret()
        prefixes = ["DSH_"] if path == CHAT_PATH else ["DSH_EMBED_", "DSH_"]
        self.prefix = prefixes[0]  # of the variables that a remedy names

        parts = _base_url(settings, prefixes)
        base = parts.path.rstrip("/").removesuffix(CHAT_PATH).removesuffix(EMBEDDINGS_PATH)
        parts = parts._replace(path=base + path, fragment="")
        self.shown = redaction.mask_url_secrets(parts.geturl())
        self.url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        self.is_own = parts.hostname == "127.0.0.1" and base.startswith(redaction.OWN_SERVER)

        key, self.key_note = _key(settings, prefixes, parts)
        self.headers = _headers(key, parts, settings.headers)
        credentials = [pair[1] for pair in self.headers.items() if redaction.is_credential(*pair)]
        self.account = (_origin(parts), base, parts.query, *credentials)
        fields = [*settings.headers.items(), *parse_qsl(parts.query)]
        self._private = [value for name, value in fields if redaction.may_be_private(name, value)]

        self.verify = _trusted_authorities(settings.verify)
        files = settings.cert if isinstance(settings.cert, (tuple, list)) else [settings.cert]
        self.cert = tuple(os.fspath(file) for file in files if file)
        self.timeout = number("timeout", settings.timeout, 30)
        self.max_retries = number("max_retries", settings.max_retries, 2)
        self.max_concurrency = number("max_concurrency", settings.max_concurrency)

    def hide_private(self, error: str) -> str:
        """Mask the long header and query values that a service's error may echo."""
        for value in self._private:
            error = error.replace(value.strip().rpartition(" ")[2], redaction.MASK)
        return error


def _base_url(settings: Settings, prefixes: list[str]) -> SplitResult:
    if settings.base_url is not None:
        return _split(settings.base_url.strip(), "base_url")
    for prefix in prefixes:
        if url := setting(f"{prefix}BASE_URL"):
            return _split(url, f"{prefix}BASE_URL")
    raise ConfigError(
        f"no service is set: set {prefixes[0]}BASE_URL (such as https://api.deepseek.com or "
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
    shown = redaction.mask_url_secrets(url)
    raise ConfigError(f"{source} must be a URL that starts with http:// or https://, not {shown!r}")


def _origin(parts: SplitResult) -> tuple[str, str | None, int]:
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _key(settings: Settings, prefixes: list[str], target: SplitResult) -> tuple[str, str]:
    """The key that may go to `target`, and what to tell a user whom the service refuses."""
    if settings.api_key is not None:
        key = settings.api_key.strip()
        return key, "check the api_key argument" if key else "no key was sent; pass api_key="
    note = f"no key was sent; set {prefixes[0]}API_KEY or pass api_key="
    for prefix in prefixes:
        key, home = setting(f"{prefix}API_KEY") or "", setting(f"{prefix}BASE_URL")
        if not key:
            continue
        if home:
            belongs_here = _origin(_split(home, f"{prefix}BASE_URL")) == _origin(target)
        else:  # the key is for a service named in code, or for the one that both paths use
            belongs_here = settings.base_url is not None or prefix == prefixes[0]
        if belongs_here:
            return key, f"check {prefix}API_KEY"
        remedy = "" if prefix == prefixes[0] else f"set {prefixes[0]}API_KEY or "
        note = (
            f"{prefix}API_KEY was held back, as it goes only to the host of {prefix}BASE_URL; "
            f"{remedy}pass api_key= for this one"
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
        redaction.keep_secret(token)
        headers["Authorization"] = f"Basic {token}"
    replaced = {name.lower() for name in extra}
    headers = {name: value for name, value in headers.items() if name.lower() not in replaced}
    headers.update((name, value.strip()) for name, value in extra.items())
    for name, value in headers.items():
        is_a_name = re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII)
        if not (is_a_name and value.isascii() and value.isprintable()):
            culprit = f"the header {name!r}" if name in extra else "the API key"
            problem = "a line break or another character that HTTP does not allow"
            raise ConfigError(f"{culprit} holds {problem}; copy it again")
    return headers


def _trusted_authorities(verify: bool | File | None) -> bool | str:
    """A CA file or folder, True for certifi's, or False to verify nothing."""
    if isinstance(verify, (str, os.PathLike)):
        return os.fspath(verify)
    return (ca_bundle() or True) if verify is None or verify else False


def check_names(where: str, names: Iterable[str]) -> None:
    """Catch a mistaken argument before it travels to the service as a request parameter."""
    for name in names:
        if name in _OF_CLIENT or name in _OF_CALL:
            home = "Client()" if name in _OF_CLIENT else "complete()"
            raise TypeError(f"{where} does not take {name!r}; pass it to {home}")
        if name not in _OF_BOTH and (meant := _near_miss(name.lower())):
            raise TypeError(
                f"{where} has no argument {name!r}; did you mean {meant!r}? "
                "If it is a parameter of your service, put it in extra_body="
            )


@lru_cache
def _near_miss(name: str) -> str | None:
    others = [ours for ours, theirs in _OTHER_NAMES.items() if name in theirs]
    close = get_close_matches(name, _OF_CLIENT + _OF_CALL + _OF_BOTH, 1, 0.78)
    return next(iter(others + close), None)
