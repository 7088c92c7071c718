"""Keep keys out of everything that dshlite writes or raises.

A secret is masked wherever it recurs, in stored answers too, so only real credentials count.
"""

from __future__ import annotations

import os
import re
from bisect import bisect_left, insort
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar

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


def mask_fields(body: Any, is_readable: bool, holder: str = "") -> Any:
    """A copy with a mask for each credential, which is also masked wherever it recurs.

    In a body that is not `is_readable` any field may be data, so only sure names count.
    """
    if isinstance(body, (list, tuple)):
        return [mask_fields(item, is_readable, holder) for item in body]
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
            copy[name] = mask_fields(value, is_readable, str(name).lower())
    return copy


def without_masked(body: Any) -> Any:
    """A masked body without its credentials, so that a run which has none still matches."""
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


T = TypeVar("T")

# The fields whose text a stream sends in pieces, in any dialect.
_STREAMED = frozenset(
    {"content", "text", "delta", "refusal", "transcript"}
    | {"reasoning", "reasoning_content", "thinking"}
    | {"arguments", "partial_json", "input"}
)
# The fields that say which text a piece belongs to.
_POSITIONS = (
    "index",
    "output_index",
    "content_index",
    "summary_index",
    "contentBlockIndex",
    "thought",
)


class _String:
    """A string inside JSON: `holder[key]`."""

    def __init__(self, holder: Any, key: Any, place: tuple[object, ...]) -> None:
        self.holder, self.key = holder, key
        self.place = place  # equal for the pieces of one text

    @property
    def text(self) -> str:
        return str(self.holder[self.key])


def rewrite(reply: T, change: Callable[[str], str]) -> T:
    """A copy of a body, or of a stream's list of events, with `change` applied to each text."""
    copy = [copied(reply)]
    streamed: dict[tuple[object, ...], list[_String]] = {}
    is_stream = isinstance(reply, list)
    for string in _strings_of_stream(copy[0]) if is_stream else _strings(copy, ()):
        if is_stream and string.key in _STREAMED:
            streamed.setdefault(string.place, []).append(string)
        else:
            string.holder[string.key] = change(string.text)
    for pieces in streamed.values():
        _rewrite_pieces(pieces, change)
    changed: T = copy[0]
    return changed


def has_token(event: Any) -> bool:
    """Whether this event of a stream brings some of what the model wrote."""
    return any(string.key in _STREAMED and string.text for string in _strings(event, ()))


def _rewrite_pieces(pieces: list[_String], change: Callable[[str], str]) -> None:
    """Change the whole text, and cut it again where it was cut before."""
    changed = change("".join(piece.text for piece in pieces))
    filled = [piece for piece in pieces if piece.text]
    start = 0
    for piece in filled:
        end = len(changed) if piece is filled[-1] else start + len(piece.text)
        piece.holder[piece.key] = changed[start:end]
        start = end


def _strings_of_stream(events: list[Any]) -> Iterator[_String]:
    for event in events:
        if isinstance(event, dict):
            yield from _strings(event, (str(event.get("type")),))


def _strings(value: Any, place: tuple[object, ...]) -> Iterator[_String]:
    if isinstance(value, dict):
        place = (*place, *(str(value[name]) for name in _POSITIONS if value.get(name)))
        members = [(key, (*place, key)) for key in value]
    elif isinstance(value, list):
        members = [(index, place) for index in range(len(value))]
    else:
        return
    for key, inner_place in members:
        if isinstance(value[key], str):
            yield _String(value, key, inner_place)
        else:
            yield from _strings(value[key], inner_place)


def copied(value: Any) -> Any:
    """`deepcopy` for JSON data, at a fraction of its cost."""
    if isinstance(value, dict):
        return {name: copied(item) for name, item in value.items()}
    return [copied(item) for item in value] if isinstance(value, list) else value
