"""Keep keys out of everything that dshlite writes or raises.

A key becomes known from the environment, a header, a URL, or the name of its field in a body.
From then on `redact` masks it wherever it recurs, in stored answers too, so only real credentials
count. `storable` gives a request as it may be stored, and `storable_reply` a reply.

Every run imports this, so it stays light.
"""

from __future__ import annotations

import os
import re
from bisect import bisect_left, insort
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any, TypeVar

T = TypeVar("T")

MASK = "[redacted]"
# Stands for a key in a stored reply. A model may write "[redacted]" itself, but never this.
KEY_MARK = f"<secret {MASK}>"
OWN_SERVER = "/dshlite-"  # starts the path of a FakeModel's or a gateway's URL


# Masking the keys that are known

# Anything shorter is a placeholder such as "x" or "EMPTY", and masking it would shred answers.
_SHORTEST_SECRET = 7
_SHORTEST_TOKEN = 20  # a shorter secret may be words, whose halves are ordinary text
_MOST_SEARCHED_SINGLY = 64  # past that, it is quicker to look up each piece of the text
# How an excerpt, pytest and unittest mark the end and the start of a text that they have cut.
_MARKS_AFTER_A_CUT = ("…", "...", "[")
_MARKS_BEFORE_A_CUT = ("…", "...", "chars]")
# What makes a presigned URL work, after its `?` or `&` as text, HTML or JSON writes that.
_URL_SIGNATURE = (
    r"(?i)((?:[?&]|&amp;|\\u0026)(?:(?:[\w-]{0,20}signature|sig)="
    r"|([\w-]{0,20}security-token=|(?:(?:access_)?token|api_?key)=(?=[\w%.+/-]{20})(?=\D{0,40}\d))))"
    r"[\w%+/=~-]{7,}(?:\.[\w-]{7,})*"
)
_END_OF_ITS_NAME = r"=(?<=(?i:sig|ure|ken|key)=)"  # far quicker to look for


def redact(value: Any, mask: str = MASK) -> Any:
    """Return a string, or a copy of JSON-like data, with `mask` in place of every known key."""
    if isinstance(value, str):
        return _without_secrets(value, mask) if holds_secret(value) else value
    if isinstance(value, dict):
        return {redact(name, mask): redact(item, mask) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [redact(item, mask) for item in value]
    return value


def holds_secret(text: str) -> bool:
    """Whether `text` may hold a key, whole or cut, or a URL's signature."""
    is_signed = "=" in text and "?" in text and re.search(_END_OF_ITS_NAME, text)
    is_signed = is_signed and re.search(_URL_SIGNATURE, text)
    return bool(is_signed or (_secret_ends and _found_in(text, _secret_ends)))


def find_secrets(text: str) -> Iterator[tuple[int, int]]:
    """The span of each whole key in `text`, and of each mark that a stored reply has for one."""
    yield from ((start, start + len(KEY_MARK)) for start in _starts_of(KEY_MARK, text))
    yield from _secrets.whole_in(text)


def unfinished_secret(text: str) -> int:
    """How many of the last characters of `text` may be the start of a key."""
    sizes = range(min(len(text), _secrets.longest), 0, -1)
    return next((size for size in sizes if _secrets.completed(text[-size:])), 0)


def _without_secrets(text: str, mask: str) -> str:
    text = _replaced(text, _secrets.whole_in(text), mask)
    text = _replaced(text, _secrets.cut_in(text, _MARKS_AFTER_A_CUT), MASK)
    backwards, marks = text[::-1], [mark[::-1] for mark in _MARKS_BEFORE_A_CUT]
    text = _replaced(backwards, _reversed_secrets.cut_in(backwards, marks), MASK[::-1])[::-1]
    return without_signature(text, mask)


def without_signature(text: str, mask: str = MASK) -> str:
    """A token in a URL gets `mask`, as a key does. A mere signature is no leak, and gets `MASK`."""
    if "=" not in text or "?" not in text:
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


class _Secrets:
    """A set of secrets whose size does not slow a search, as an app may send a new one each time.

    It is only ever added to: a key stays secret after the client that held it is gone.
    """

    def __init__(self) -> None:
        self.all: set[str] = set()
        self.longest = 0
        self._sizes: dict[str, set[int]] = {}  # of the secrets that have these first characters
        self._in_order: list[str] = []

    def add(self, secret: str) -> None:
        self.longest = max(self.longest, len(secret))
        self._sizes.setdefault(secret[:_SHORTEST_SECRET], set()).add(len(secret))
        insort(self._in_order, secret)
        self.all.add(secret)  # last, since a thread that finds it here takes it as known

    def whole_in(self, text: str) -> Iterator[tuple[int, int]]:
        for start in self._starts_in(text):
            for size in tuple(self._sizes[text[start : start + _SHORTEST_SECRET]]):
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
        for beginning in _found_in(text, self._sizes):
            yield from _starts_of(beginning, text)


_secrets = _Secrets()
_reversed_secrets = _Secrets()  # in which a secret's end is found as its start is
_secret_ends: set[str] = set()  # the first and last characters of each, which survive a cut


def _found_in(text: str, ends: Collection[str]) -> list[str]:
    if len(ends) <= _MOST_SEARCHED_SINGLY:
        return [end for end in tuple(ends) if end in text]
    pieces = (text[start : start + _SHORTEST_SECRET] for start in range(len(text)))
    return list({piece for piece in pieces if piece in ends})


def _starts_of(part: str, text: str) -> Iterator[int]:
    start = -1
    while (start := text.find(part, start + 1)) >= 0:
        yield start


# Learning keys: from the environment, from headers and from URLs

# What the docs of local servers and mocks give as a key, and answers hold as ordinary words.
_PLACEHOLDERS = (
    *("anything", "ignored", "litellm", "lm-studio", "not-needed", "not-used", "password"),
    *("placeholder", "required", "testing", "whatever"),
)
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
_KEY_OF_ANY_SHAPE = r"[\w:.+=-]{16,}"
_PUBLIC_NAMES = ("accept", "agent", "content-type", "referer", "title", "version")
_SHORTEST_PRIVATE = 12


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
    for variable in ("DSH_API_KEY", "DSH_EMBED_API_KEY"):
        keep_secret(os.environ.get(variable, ""))


def keep_environment_keys_secret() -> None:
    """Mask dshlite's own keys, and those that an app's SDK would read."""
    for variable in list(os.environ):
        if variable.endswith(_KEY_VARIABLE_ENDINGS):
            keep_secret(os.environ.get(variable, ""))


def keep_variables_in_it_secret(request: str) -> None:
    """A tool may take its key in its path or under any name, so the key is told by its source."""
    for variable, value in list(os.environ.items()):
        is_a_webhook = "WEBHOOK" in variable and "://" in value  # whose path ends with its key
        key = value.rstrip("/").rpartition("/")[2] if is_a_webhook else value
        is_sent = (is_a_webhook or is_credential(variable)) and key in request
        if is_sent and re.fullmatch(_KEY_OF_ANY_SHAPE, key):
            keep_secret(key)


def is_credential(name: str, value: str = "") -> bool:
    """Whether a header, a query parameter or a variable holds a credential."""
    is_a_key = value.startswith("Bearer ") or re.fullmatch(_ISSUED_KEY, value) is not None
    return is_a_key or _names_a_credential(name)


@lru_cache(maxsize=1024)
def _names_a_credential(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower()
    is_named_so = re.search(_CREDENTIAL_NAME, re.sub(_OTHER_KEY_NAME, "", words))
    return bool(is_named_so) and not re.search(_DESCRIBES_A_CREDENTIAL, words)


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


def mask_url_secrets(url: str) -> str:
    """Mask the credentials in a URL's login, path and query, and return it without them."""
    address, question_mark, query = url.partition("?")
    scheme, slashes, address = address.partition("://") if "://" in address else ("", "", address)
    login, at, address = address.rpartition("@")
    if login:
        login = _masked_in_url(login.partition(":")[2] or login)
    host, *segments = address.split("/")
    is_a_mere_word = len(host) >= _SHORTEST_SECRET and not re.search(r"[.:]|^localhost$", host)
    if not (scheme or login) and (is_a_mere_word or looks_like_a_key(host)):  # in the wrong setting
        host = _masked_in_url(host)
    path = "/".join([host, *map(_shown_segment, segments)])
    query = "&".join(map(_shown_query_field, query.split("&")))
    return str(redact(f"{scheme}{slashes}{login}{at}{path}{question_mark}{query}"))


def _shown_segment(segment: str) -> str:
    is_a_key = looks_like_a_key(segment) and not f"/{segment}".startswith(OWN_SERVER)
    return _masked_in_url(segment) if is_a_key else segment


def _shown_query_field(field: str) -> str:
    name, equals, value = field.partition("=") if "=" in field else ("", "", field)
    if is_credential(name, value) or looks_like_a_key(value):
        return name + equals + _masked_in_url(value)
    return name + equals + MASK if may_be_private(name, value) else field


def _masked_in_url(secret: str) -> str:
    from urllib.parse import unquote

    keep_secret(secret)
    keep_secret(unquote(secret))
    return MASK


# A request, whose credentials are known by the names of their fields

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
_FILE_FIELDS = ("data", "bytes", "images", "file_data")  # where the dialects put bare base64
_SHORTEST_FILE = 256


def storable(body: dict[str, Any], is_readable: bool) -> dict[str, Any]:
    """A request's body without its files, and with its fields of credentials masked.

    A key in a prompt is left to `redact`, which `matching.stable` and the trace's `encode` call.
    """
    return dict(mask_fields(_without_files(body), is_readable))


def _without_files(value: Any, field: str = "") -> Any:
    """A copy with a digest for each inline file, and without any link's signing."""
    if isinstance(value, dict):
        return {name: _without_files(item, name) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_without_files(item, field) for item in value]
    if not isinstance(value, str):
        return value
    if value.startswith("data:") and ";base64," in value[:100]:
        return f"{value.partition(';base64,')[0]};{_digest_of_file(value)}"
    may_be_file = field in _FILE_FIELDS and len(value) >= _SHORTEST_FILE
    if may_be_file and re.fullmatch(r"[\w+/=-]+", value, re.ASCII):
        return _digest_of_file(value)
    return without_signing(value)


def _digest_of_file(text: str) -> str:
    from hashlib import sha256

    return f"sha256,{sha256(text.encode('utf-8', 'replace')).hexdigest()[:32]}"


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
        is_a_filters_key = name == "key" and "value" in body and isinstance(value, str)
        if is_a_filters_key or _is_data(str(name), value, is_readable):
            copy[name] = value
        elif isinstance(value, str):
            copy[name] = _masked_text(str(name), value, is_readable, holder)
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


def _masked_text(name: str, value: str, is_readable: bool, holder: str) -> str:
    if _is_surely_a_credential(name, value, holder):
        secret = re.sub(r"(?i)^(?:bearer|basic|token) ", "", value)
        if re.fullmatch(_TOKEN, secret) or not re.fullmatch(r"[^\W\d_]+(?: \S+)*", secret):
            keep_secret(secret)  # but not plain words, which an answer may have too
        return value if MASK in value else MASK
    if not is_readable:
        return re.sub(r"^(\w{2,20}://[^/:@\s]*:)[^/@\s]+@", rf"\1{MASK}@", value)
    if holder == "headers" or _names_a_credential(name):
        if looks_like_a_key(value):  # any other may be words that an answer has too
            keep_secret(value.rpartition(" ")[2])
        return MASK
    return mask_url_secrets(value) if re.fullmatch(_URL, value) else value


def _is_surely_a_credential(name: str, value: str, holder: str) -> bool:
    if _is_a_sure_name(name) or (holder in _HOLDERS and is_credential(name, value)):
        return True
    if holder == "query" and name.lower() in _NAMES_IN_A_QUERY:
        return re.fullmatch(_TOKEN, value) is not None
    return name.lower() in _NAMES_IF_RANDOM and looks_like_a_key(value)


@lru_cache(maxsize=1024)
def _is_a_sure_name(name: str) -> bool:
    return re.search(_SURE_NAME, name.lower()) is not None


# A reply, in which a stream may have split a key into pieces

# The fields whose text a stream sends in pieces, in any dialect.
_STREAMED = frozenset(
    {"content", "text", "delta", "refusal", "transcript"}
    | {"reasoning", "reasoning_content", "thinking"}
    | {"arguments", "partial_json", "input"}
)
# The fields that say which text a piece belongs to.
_POSITIONS = (
    *("index", "output_index", "content_index", "summary_index"),
    *("contentBlockIndex", "thought"),  # Bedrock's and Gemini's
)


def storable_reply(reply: Any) -> Any:
    """A `Reply` as it may be stored, with a mark for each key on which a leak check still fails."""
    marked = partial(redact, mask=KEY_MARK)
    return reply._replace(body=rewrite(reply.body, marked), events=rewrite(reply.events, marked))


def rewrite(reply: T, change: Callable[[str], str]) -> T:
    """A copy of a body, or of a stream's list of events, with `change` applied to each text."""
    copy: T = _with_texts_changed(reply, str if isinstance(reply, list) else change)
    texts: dict[object, list[tuple[Any, Any]]] = {}
    for event in copy if isinstance(copy, list) else ():
        kind = str(event.get("type")) if isinstance(event, dict) else None
        for holder, key, place in _strings(event, (kind,)):
            text = place if key in _STREAMED else (id(holder), key)
            texts.setdefault(text, []).append((holder, key))
    for pieces in texts.values():  # change the whole text, and cut it where it was cut before
        changed, start = change("".join(holder[key] for holder, key in pieces)), 0
        for number, (holder, key) in enumerate(pieces, 1):
            end = start + len(holder[key]) if number < len(pieces) else len(changed)
            holder[key], start = changed[start:end], end
    return copy


def has_token(event: Any) -> bool:
    """Whether this event of a stream brings some of what the model wrote."""
    return any(key in _STREAMED for _, key, _ in _strings(event, ()))


def _with_texts_changed(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: _with_texts_changed(item, change) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_texts_changed(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _strings(holder: Any, place: tuple[object, ...]) -> Iterator[tuple[Any, Any, object]]:
    """Each `holder[key]` that is a text, with a place that is equal for the pieces of one."""
    if isinstance(holder, dict):
        place = (*place, *(str(holder[name]) for name in _POSITIONS if holder.get(name)))
        members = [(key, (*place, key)) for key in holder]
    elif isinstance(holder, list):
        members = [(index, place) for index in range(len(holder))]
    else:
        return
    for key, inner_place in members:
        if not isinstance(holder[key], str):
            yield from _strings(holder[key], inner_place)
        elif holder[key]:
            yield holder, key, inner_place
