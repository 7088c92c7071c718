"""Keep keys out of everything that dshlite writes or raises.

A secret is masked wherever it recurs, in stored answers too, so only real credentials count.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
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
_CUT_MARKS = (("…", "…"), ("...", "..."), ("[", "chars]"))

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

# Only ever added to: a key stays secret after the client that held it is gone.
_secrets: set[str] = set()
_secret_ends: set[str] = set()  # the first and last characters of each, which survive a cut


def keep_secret(secret: str) -> None:
    """Mask `secret` from now on, also in the escaped forms that URLs and JSON give it."""
    secret = secret.strip()
    if len(secret) < _SHORTEST_SECRET or secret in _secrets or secret in _PLACEHOLDERS:
        return
    from urllib.parse import quote

    escaped = repr(secret)[1:-1]
    in_url = quote(secret, safe="", errors="replace")
    for form in (in_url, escaped, escaped.replace('"', '\\"'), secret.replace("/", "\\/"), secret):
        _secret_ends.update(_ends_of(form))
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
        return [value, *(crumb for crumb in crumbs if _looks_like_a_key(crumb))]
    without_scheme = value.rpartition(" ")[2]
    return [without_scheme if len(without_scheme) >= _SHORTEST_SECRET else value]


def _looks_like_a_key(text: str) -> bool:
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
        if _looks_like_a_key(segment) and not f"/{segment}".startswith(OWN_SERVER):
            segments[index] = masked(segment)
    fields = []
    for field in query.split("&"):
        name, equals, value = field.partition("=") if "=" in field else ("", "", field)
        if is_credential(name, value) or _looks_like_a_key(value):
            value = masked(value)
        elif may_be_private(name, value):
            value = MASK
        fields.append(name + equals + value)
    path = "/".join([host, *segments])
    return str(redact(f"{scheme}{slashes}{login}{at}{path}{question_mark}{'&'.join(fields)}"))


def _is_no_host(text: str) -> bool:
    """Whether what stands for a URL is rather a key that was pasted into the wrong setting."""
    if _looks_like_a_key(text):
        return True
    is_address = "." in text or ":" in text or text == "localhost"
    return not is_address and len(text) >= _SHORTEST_SECRET


def holds_secret(text: str) -> bool:
    """Whether `text` may hold a key, whole or cut."""
    return any(map(text.__contains__, tuple(_secret_ends)))


def unfinished_secret(text: str) -> int:
    """How many of the last characters of `text` may be the start of a key."""
    longest = 0
    for secret in tuple(_secrets):
        start = text.find(secret[0], max(0, len(text) - len(secret) + 1))
        while start >= 0 and not secret.startswith(text[start:]):
            start = text.find(secret[0], start + 1)
        if start >= 0:
            longest = max(longest, len(text) - start)
    return longest


def find_secrets(text: str) -> Iterator[tuple[int, int]]:
    """The span of each whole key in `text`, and of each mark that a stored reply has for one."""
    for secret in (KEY_MARK, *(_longest_first() if holds_secret(text) else ())):
        start = text.find(secret)
        while start >= 0:
            yield start, start + len(secret)
            start = text.find(secret, start + len(secret))


def redact(value: Any, mask: str = MASK) -> Any:
    """Return a string, or a copy of JSON-like data, with `mask` in place of every known key."""
    if isinstance(value, str):
        if holds_secret(value):
            for secret in _longest_first():
                value = _without(secret, value, mask)
        return value
    if isinstance(value, dict):
        return {redact(name, mask): redact(item, mask) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [redact(item, mask) for item in value]
    return value


def _longest_first() -> list[str]:
    return sorted(_secrets, key=len, reverse=True)


def _ends_of(secret: str) -> tuple[str, str]:
    return secret[:_SHORTEST_SECRET], secret[-_SHORTEST_SECRET:]


def _without(secret: str, text: str, mask: str) -> str:
    text = text.replace(secret, mask)
    if len(secret) >= _SHORTEST_TOKEN and any(end in text for end in _ends_of(secret)):
        for size in reversed(range(_SHORTEST_SECRET, len(secret))):
            for after, before in _CUT_MARKS:
                text = text.replace(secret[:size] + after, MASK + after)
                text = text.replace(before + secret[-size:], before + MASK)
    return text
