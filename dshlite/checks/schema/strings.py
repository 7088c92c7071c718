"""What JSON Schema asks of strings: ECMA-262 patterns, and named formats."""

from __future__ import annotations

import re
from collections.abc import Callable

_SPACES = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_NOT_SPACES = (
    r"\x00-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e"
    r"\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff"
)
_ESCAPE = r"\\u\{[0-9a-fA-F]+\}|\\c[A-Za-z]|\\k<\w+>|\\."
# Python's spelling of what ECMA-262 means, outside a character class and inside one.
_OUTSIDE = {
    "$": r"\Z",
    ".": r"[^\n\r\u2028\u2029]",
    r"\s": f"[{_SPACES}]",
    r"\S": f"[^{_SPACES}]",
    "(?<": "(?P<",
    "[]": "(?!)",
    "[^]": "(?s:.)",
}
_INSIDE = {r"\s": _SPACES, r"\S": _NOT_SPACES, **{char: "\\" + char for char in "[&|~"}}


def ecma_pattern(pattern: str) -> re.Pattern[str]:
    """Compile with ECMA-262's meaning: `$` is the very end, and `\\d` and `\\w` are ASCII."""
    tokens = rf"(?s){_ESCAPE}|\[(?:\\.|[^\]\\])*\]|\(\?<(?![=!])|[$.]"
    try:
        return re.compile(re.sub(tokens, _outside_class, pattern), re.ASCII)
    except (re.error, OverflowError) as error:
        raise ValueError(
            f"cannot enforce the pattern {pattern!r}: {getattr(error, 'msg', error)}; "
            "correct it, and write a Unicode property as ranges"
        ) from None


def _outside_class(token: re.Match[str]) -> str:
    if token[0] in _OUTSIDE:
        return _OUTSIDE[token[0]]
    if token[0].startswith("["):
        return "[" + re.sub(rf"{_ESCAPE}|[\[&|~]", _inside_class, token[0][1:])
    return _escape(token[0])


def _inside_class(token: re.Match[str]) -> str:
    return _INSIDE.get(token[0]) or _escape(token[0])


def _escape(escape: str) -> str:
    if escape.startswith(r"\u{"):
        return rf"\U{int(escape[3:-1], 16):08x}"
    if escape.startswith(r"\k<"):
        return f"(?P={escape[3:-1]})"
    is_control_letter = len(escape) == 3  # \cJ is a line feed
    return rf"\x{ord(escape[2]) % 32:02x}" if is_control_letter else escape


def _matches(pattern: str) -> Callable[[str], object]:
    return lambda text: re.fullmatch(pattern, text, re.ASCII | re.IGNORECASE)


def _is_date(text: str) -> object:
    from datetime import date

    return re.fullmatch(r"\d{4}-\d\d-\d\d", text, re.ASCII) and _parses(date.fromisoformat, text)


def _is_address(text: str, kind: str) -> bool:
    import ipaddress

    return "%" not in text and _parses(getattr(ipaddress, kind), text)


def _parses(parse: Callable[[str], object], text: str) -> bool:
    try:
        parse(text)
    except ValueError:
        return False
    return True


_HOURS = r"(?:[01]\d|2[0-3]):[0-5]\d"
_LABEL = r"[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?"
_HOST = rf"(?=.{{1,253}}\Z){_LABEL}(?:\.{_LABEL})*"
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_is_time = _matches(rf"{_HOURS}:(?:[0-5]\d|60)(?:\.\d+)?(?:Z|[+-]{_HOURS})")

STRING_FORMATS: dict[str, Callable[[str], object]] = {
    "date": _is_date,
    "time": _is_time,
    "date-time": lambda text: _is_date(text[:10]) and text[10:11] in "Tt" and _is_time(text[11:]),
    "duration": _matches(
        r"P(?:\d+W|(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+S)?)?)"
    ),
    "email": _matches(rf"{_ATOM}(?:\.{_ATOM})*@{_HOST}"),
    "hostname": _matches(_HOST),
    "ipv4": lambda text: _is_address(text, "IPv4Address"),
    "ipv6": lambda text: _is_address(text, "IPv6Address"),
    "uri": _matches(r"[a-z][a-z\d+.-]*:(?:[\w.~:/?#\[\]@!$&'()*+,;=-]|%[\da-f]{2})*"),
    "uuid": _matches(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"),
}
