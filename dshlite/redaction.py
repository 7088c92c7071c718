"""Keep keys out of everything that dshlite writes or raises.

A secret is masked wherever it recurs, in stored answers too, so only real credentials count.
"""

from __future__ import annotations

import os
import re
from bisect import bisect_left, insort
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

MASK = "[redacted]"
# Stands for a key in a stored reply. A model may write "[redacted]" itself, but never this.
KEY_MARK = f"<secret {MASK}>"

# Anything shorter is a placeholder such as "x" or "EMPTY", and masking it would shred answers.
_SHORTEST_SECRET = 7
# What the docs of local servers and mocks give as a key, and answers hold as ordinary words.
_PLACEHOLDERS = (
    *("anything", "ignored", "litellm", "lm-studio", "not-needed", "not-used", "password"),
    *("placeholder", "required", "testing", "whatever"),
)
_SHORTEST_TOKEN = 20  # a shorter secret may be words, whose halves are ordinary text
# How an excerpt, pytest and unittest mark the end and the start of a text that they have cut.
_MARKS_AFTER_A_CUT = ("…", "...", "[")
_MARKS_BEFORE_A_CUT = ("…", "...", "chars]")

_OWN_KEY_VARIABLES = ("DSH_API_KEY", "DSH_EMBED_API_KEY")
_KEY_VARIABLE_ENDINGS = ("_API_KEY", "_AUTH_TOKEN", "_SECRET_ACCESS_KEY", "_SESSION_TOKEN")

_CREDENTIAL_NAME = (
    r"\b(?:auth|authentication|authorization|cookie|credentials?|jwt|pass|passphrase|passwd|pwd"
    r"|sig|signature)\b|(?:key|password|secret|token)\b"
)
_OTHER_KEY_NAME = (
    r"(?:cache|idempotency|partition|project|routing|shard|sort|tenant) key|max token"
    r"|portkey"  # a gateway, whose name is in all of its headers
)
_DESCRIBES_A_CREDENTIAL = r"\b(?:alias|email|method|name|provider|scheme|type|user|username)$"
_ISSUED_KEY = r"(?:sk-|gsk_|hf_|xai-|AIza)[\w-]{9,}"
_RANDOM_TOKEN = (
    r"(?<![^\W_])(?=[^\W_]*\d)(?=[^\W_]*[^\W\d_])[^\W_]{16}"  # letters and digits, unbroken
    r"|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
)
_PUBLIC_NAMES = ("accept", "agent", "content-type", "referer", "title", "version")
_SHORTEST_PRIVATE = 12
OWN_SERVER = "/dshlite-"  # starts the path of a FakeModel's or a gateway's URL

# What makes a presigned URL work, after its `?` or `&` as text, HTML or JSON writes that.
_URL_SIGNATURE = (
    r"(?i)((?:[?&]|&amp;|\\u0026)(?:(?:[\w-]{0,20}signature|sig)="
    r"|([\w-]{0,20}security-token=|(?:(?:access_)?token|api_?key)=(?=[\w%.+/-]{20})(?=\D{0,40}\d))))"
    r"[\w%+/=~-]{7,}(?:\.[\w-]{7,})*"
)
_MOST_SEARCHED_SINGLY = 64  # past that, it is quicker to look up each piece of the text


class _Secrets:
    """A set of secrets whose size does not slow a search, as an app may send a new one each time.

    It is only ever added to: a key stays secret after the client that held it is gone.
    """

    def __init__(self) -> None:
        self.all: set[str] = set()
        self.longest = 0
        self.sizes: dict[str, set[int]] = {}  # of the secrets that have these first characters
        self._in_order: list[str] = []

    def add(self, secret: str) -> None:
        self.all.add(secret)
        self.longest = max(self.longest, len(secret))
        self.sizes.setdefault(secret[:_SHORTEST_SECRET], set()).add(len(secret))
        insort(self._in_order, secret)

    def whole_in(self, text: str) -> Iterator[tuple[int, int]]:
        for start in self._starts_in(text):
            for size in tuple(self.sizes[text[start : start + _SHORTEST_SECRET]]):
                if start + size <= len(text) and text[start : start + size] in self.all:
                    yield start, start + size

    def cut_in(self, text: str, marks: Iterable[str]) -> Iterator[tuple[int, int]]:
        """The span of each first part of a long secret that one of `marks` follows."""
        for start in self._starts_in(text):
            for mark in marks:
                end = text.find(mark, start + _SHORTEST_SECRET, start + self.longest + len(mark))
                if end >= 0 and len(self.completed(text[start:end])) >= _SHORTEST_TOKEN:
                    yield start, end

    def completed(self, piece: str) -> str:
        """A longer secret that starts with `piece`, or else the empty string."""
        place = bisect_left(self._in_order, piece + "\0")
        following = "".join(self._in_order[place : place + 1])
        return following if following.startswith(piece) else ""

    def _starts_in(self, text: str) -> Iterator[int]:
        for beginning in _found_in(text, self.sizes):
            start = text.find(beginning)
            while start >= 0:
                yield start
                start = text.find(beginning, start + 1)


_secrets = _Secrets()
_reversed_secrets = _Secrets()  # in which a secret's end is found as its start is
_secret_ends: set[str] = set()  # the first and last characters of each, which survive a cut


def _found_in(text: str, ends: Collection[str]) -> list[str]:
    if len(ends) <= _MOST_SEARCHED_SINGLY:
        return [end for end in tuple(ends) if end in text]
    pieces = (text[start : start + _SHORTEST_SECRET] for start in range(len(text)))
    return list({piece for piece in pieces if piece in ends})


def keep_secret(secret: str) -> None:
    """Mask `secret` from now on, also in the escaped forms that URLs and JSON give it."""
    secret = secret.strip()
    is_a_placeholder = len(secret) < _SHORTEST_SECRET or secret in _PLACEHOLDERS or MASK in secret
    if is_a_placeholder or secret in _secrets.all:
        return
    from urllib.parse import quote

    escaped = repr(secret)[1:-1]
    in_url = quote(secret, safe="", errors="replace")
    forms = (in_url, escaped, escaped.replace('"', '\\"'), secret.replace("/", "\\/"), secret)
    for form in dict.fromkeys(forms):
        _secret_ends.update((form[:_SHORTEST_SECRET], form[-_SHORTEST_SECRET:]))
        _reversed_secrets.add(form[::-1])
        _secrets.add(form)


def keep_own_keys_secret() -> None:
    for variable in _OWN_KEY_VARIABLES:
        keep_secret(os.environ.get(variable, ""))


def keep_environment_keys_secret() -> None:
    """Mask dshlite's own keys, and those that an app's SDK would read."""
    for variable in list(os.environ):
        if variable.endswith(_KEY_VARIABLE_ENDINGS):
            keep_secret(os.environ.get(variable, ""))


def is_credential(name: str, value: str = "") -> bool:
    """Whether a header, a query parameter or a variable holds a credential."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower()
    names_a_credential = re.search(_CREDENTIAL_NAME, re.sub(_OTHER_KEY_NAME, "", words))
    if names_a_credential and not re.search(_DESCRIBES_A_CREDENTIAL, words):
        return True
    return value.startswith("Bearer ") or re.fullmatch(_ISSUED_KEY, value) is not None


def may_be_private(name: str, value: str) -> bool:
    """Whether a value is long enough to be a credential under a name that we do not know.

    It is hidden in URLs and in a service's errors, but stays in prompts and answers.
    """
    is_public = any(word in name.lower() for word in _PUBLIC_NAMES)
    return not is_public and len(value.rpartition(" ")[2]) >= _SHORTEST_PRIVATE


def keep_credentials_secret(fields: Mapping[str, str] | Iterable[tuple[str, str]]) -> None:
    """Mask the credentials among a request's headers or query parameters."""
    for name, value in fields.items() if isinstance(fields, Mapping) else fields:
        if is_credential(name, value):
            for secret in _secrets_in_field(name, value.strip()):
                keep_secret(secret)


def _secrets_in_field(name: str, value: str) -> list[str]:
    if value.startswith("AWS4-"):  # its signature is new for each request, and good for no other
        return re.findall(r"Credential=(\w+)", value)
    if name.lower() == "cookie":  # most cookies hold preferences, which are ordinary words
        crumbs = [crumb.partition("=")[2] for crumb in value.split(";")]
        return [value, *(crumb for crumb in crumbs if looks_like_a_key(crumb))]
    without_scheme = value.rpartition(" ")[2]
    return [without_scheme if len(without_scheme) >= _SHORTEST_SECRET else value]


def looks_like_a_key(text: str) -> bool:
    return bool(re.match(_ISSUED_KEY, text) or re.search(_RANDOM_TOKEN, text, re.ASCII))


def keep_url_secrets(url: str) -> str:
    """Mask the credentials in a URL's login, path and query, and return it without them."""
    from urllib.parse import unquote

    def masked(secret: str) -> str:
        keep_secret(secret)
        keep_secret(unquote(secret))
        return MASK

    address, question_mark, query = url.partition("?")
    scheme, slashes, address = address.partition("://") if "://" in address else ("", "", address)
    login, at, address = address.rpartition("@")
    if login:
        login = masked(login.partition(":")[2] or login)
    host, *segments = address.split("/")
    if not scheme and not login and _is_no_host(host):
        host = masked(host)
    for index, segment in enumerate(segments):
        if looks_like_a_key(segment) and not f"/{segment}".startswith(OWN_SERVER):
            segments[index] = masked(segment)
    fields = []
    for field in query.split("&"):
        name, equals, value = field.partition("=") if "=" in field else ("", "", field)
        if is_credential(name, value) or looks_like_a_key(value):
            value = masked(value)
        elif may_be_private(name, value):
            value = MASK
        fields.append(name + equals + value)
    path = "/".join([host, *segments])
    return str(redact(f"{scheme}{slashes}{login}{at}{path}{question_mark}{'&'.join(fields)}"))


def _is_no_host(text: str) -> bool:
    """Whether what stands for a URL is rather a key that was pasted into the wrong setting."""
    if looks_like_a_key(text):
        return True
    is_address = "." in text or ":" in text or text == "localhost"
    return not is_address and len(text) >= _SHORTEST_SECRET


def holds_secret(text: str) -> bool:
    """Whether `text` may hold a key, whole or cut, or a URL's signature."""
    is_signed = _may_hold_a_query(text) and re.search(_URL_SIGNATURE, text)
    return bool(is_signed or _found_in(text, _secret_ends))


def _may_hold_a_query(text: str) -> bool:
    return "=" in text and "?" in text


def unfinished_secret(text: str) -> int:
    """How many of the last characters of `text` may be the start of a key."""
    sizes = range(min(len(text), _secrets.longest), 0, -1)
    return next((size for size in sizes if _secrets.completed(text[-size:])), 0)


def find_secrets(text: str) -> Iterator[tuple[int, int]]:
    """The span of each whole key in `text`, and of each mark that a stored reply has for one."""
    start = text.find(KEY_MARK)
    while start >= 0:
        yield start, start + len(KEY_MARK)
        start = text.find(KEY_MARK, start + 1)
    yield from _secrets.whole_in(text)


def redact(value: Any, mask: str = MASK) -> Any:
    """Return a string, or a copy of JSON-like data, with `mask` in place of every known key."""
    if isinstance(value, str):
        return _without_secrets(value, mask) if holds_secret(value) else value
    if isinstance(value, dict):
        return {redact(name, mask): redact(item, mask) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [redact(item, mask) for item in value]
    return value


def _without_secrets(text: str, mask: str) -> str:
    text = _replaced(text, _secrets.whole_in(text), mask)
    text = _replaced(text, _secrets.cut_in(text, _MARKS_AFTER_A_CUT), MASK)
    backwards, marks = text[::-1], [mark[::-1] for mark in _MARKS_BEFORE_A_CUT]
    text = _replaced(backwards, _reversed_secrets.cut_in(backwards, marks), MASK[::-1])[::-1]
    return without_signature(text, mask)


def without_signature(text: str, mask: str = MASK) -> str:
    """A token in a URL gets `mask`, as a key does. A mere signature is no leak, and gets `MASK`."""
    if not _may_hold_a_query(text):
        return text
    return re.sub(_URL_SIGNATURE, lambda found: found[1] + (mask if found[2] else MASK), text)


def _replaced(text: str, spans: Iterable[tuple[int, int]], mask: str) -> str:
    """Spans that overlap get one mask."""
    parts, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            parts += [text[done:start], mask]
        done = max(done, end)
    return "".join([*parts, text[done:]])
