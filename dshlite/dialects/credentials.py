"""Find the credentials in a body: by a field's name, or as the signing of a URL."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from ..redaction import MASK, is_credential, keep_secret, keep_url_secrets, looks_like_a_key

# What is said to a model or by it. A name such as `issue_key` means nothing there.
_CONVERSATION = frozenset({"messages", "contents", "arguments"})
_PROMPTS = _CONVERSATION | {
    *("input", "content", "system", "systemInstruction", "instructions", "prediction"),
    *("prompt", "promptVariables", "documents", "instances", "requests", "input_examples"),
}
_SURE_NAME = (
    r"(?:^(?:x-|proxy-)?authorization|password|passwd|passphrase|secret|connection.?string"
    r"|(?:api|access|secret|private|subscription).?key(?:string)?"
    r"|(?:access|refresh|\bid|auth|authorization|bearer|api|session|security).?token)$"
)
_NAMES_IF_RANDOM = ("token", "jwt")  # a tokeniser's `token` is a word
_NAMES_IN_A_QUERY = ("key", "token", "ak", "appid", "sig", "signature")
_TOKEN = r"[\w+=-]{12,}"  # as opposed to a word, a path or a sentence
_JWT = r"\s*eyJ[\w-]+\.[\w-]+\.[\w-]+\s*"
_HOLDERS = ("headers", "auth", "authentication", "credentials")
# A field in a text that is not parsed: JSON in a stream, XML, or a form.
_FIELD_IN_TEXT = r'"([\w-]{1,40})": ?"([^"]+)"|<(\w{1,40})>([^<]+)|(?:^|&)(\w{1,40})=([^&\s]+)'

_URL = r"https?://[^\s\"'<>()]+"
_HAS_A_SIGNATURE = r"(?i)(?:signature|[?&;6]sig)="
# The fields that come with a signature, and are new whenever the URL is signed again.
_SIGNING_FIELD = (
    r"(?i)((?:[?&]|&amp;|\\u0026)(?:(?:x-amz|x-goog|x-oss|x-tos)-(?:credential|date|expires)"
    r"|q-(?:ak|sign-time|key-time)|\w{0,20}access(?:key)?id|key-pair-id|expires|policy"
    r"|s[et]|sk(?:[et]|oid|tid))=)[\w%+/=~:;-]+"
)


def masked(body: Any, is_readable: bool, holder: str = "") -> Any:
    """A copy with a mask for each credential, which is also masked wherever it recurs.

    In a body that is not `is_readable` any field may be data, so only sure names count.
    """
    if isinstance(body, (list, tuple)):
        return [masked(item, is_readable, holder) for item in body]
    if not isinstance(body, dict):
        return body
    is_readable = is_readable or body.get("type") == "mcp"  # its `headers` are credentials anywhere
    copy = {}
    for name, value in body.items():
        if _is_data(str(name), value, is_readable):
            copy[name] = value
        elif isinstance(value, str):
            is_a_filters_key = name == "key" and "value" in body
            copy[name] = value if is_a_filters_key else _text(str(name), value, is_readable, holder)
        elif value is None and _is_a_sure_name(str(name)):  # its variable is unset, as in CI
            copy[name] = MASK
        else:
            copy[name] = masked(value, is_readable, str(name).lower())
    return copy


def without_masked(body: Any) -> Any:
    """A `masked` body without its credentials, so that a run which has none still matches."""
    if isinstance(body, list):
        return [without_masked(item) for item in body]
    if not isinstance(body, dict):
        return body
    kept = {}
    for name, value in body.items():
        rest = value if _is_data(str(name), value, is_readable=False) else without_masked(value)
        if rest != MASK and (rest or name not in _HOLDERS):
            kept[name] = rest
    return kept


def keep_those_in_text_secret(text: str) -> None:
    if re.fullmatch(_JWT, text):
        keep_secret(text)
    for found in re.finditer(_FIELD_IN_TEXT, text):
        name, value = filter(None, found.groups())
        if _is_surely_a_credential(name, value, holder=""):
            keep_secret(value)


def without_signing(text: str) -> str:
    """Mask the date and the key's ID in each presigned URL. `redact` masks the signature."""

    def unsigned(url: re.Match[str]) -> str:
        is_signed = re.search(_HAS_A_SIGNATURE, url[0])
        return re.sub(_SIGNING_FIELD, rf"\1{MASK}", url[0]) if is_signed else url[0]

    return re.sub(_URL, unsigned, text) if "://" in text and "=" in text else text


def _is_data(name: str, value: Any, is_readable: bool) -> bool:
    if name in (_PROMPTS if is_readable else _CONVERSATION):
        return True
    return isinstance(value, dict) and ("properties" in value or name.lower().endswith("schema"))


def _text(name: str, value: str, is_readable: bool, holder: str) -> str:
    if _is_surely_a_credential(name, value, holder):
        secret = re.sub(r"(?i)^(?:bearer|basic|token) ", "", value)
        if re.fullmatch(_TOKEN, secret) or not re.fullmatch(r"[^\W\d_]+(?: \S+)*", secret):
            keep_secret(secret)  # but not plain words, which an answer may have too
        return value if MASK in value else MASK
    if not is_readable:
        return re.sub(r"^(\w{2,20}://[^/:@\s]*:)[^/@\s]+@", rf"\1{MASK}@", value)
    if holder == "headers" or _is_named_like_one(name):
        if looks_like_a_key(value):  # any other may be words that an answer has too
            keep_secret(value.rpartition(" ")[2])
        return MASK
    return keep_url_secrets(value) if re.fullmatch(_URL, value) else value


def _is_surely_a_credential(name: str, value: str, holder: str) -> bool:
    if _is_a_sure_name(name) or (holder in _HOLDERS and is_credential(name, value)):
        return True
    if holder == "query" and name.lower() in _NAMES_IN_A_QUERY:
        return re.fullmatch(_TOKEN, value) is not None
    return name.lower() in _NAMES_IF_RANDOM and looks_like_a_key(value)


@lru_cache(maxsize=1024)
def _is_a_sure_name(name: str) -> bool:
    return re.search(_SURE_NAME, name.lower()) is not None


_is_named_like_one = lru_cache(maxsize=1024)(is_credential)
