"""Find e-mail addresses, also those in a URL or written as "name [at] host [dot] com"."""

from __future__ import annotations

import re
from collections.abc import Iterator

_AT = r"(?:@|%40| ?[\[(]at[\])] ?)"
_DOT = r"(?:\.| ?[\[(]dot[\])] ?)"
_ADDRESS = rf"(?<![\w.%+-])[\w.%+-]+{_AT}(?:[A-Za-z0-9-]{{1,63}}{_DOT}){{1,8}}[A-Za-z]{{2,24}}"
_IMAGE_ENDINGS = (".png", ".jpg", ".jpeg", ".svg", ".gif", ".webp")  # logo@2x.png


def emails(text: str) -> Iterator[tuple[int, int]]:
    if "@" in text or "%40" in text or "[at]" in text or "(at)" in text:
        for address in re.finditer(_ADDRESS, text, re.ASCII):
            if _is_somebodys(address):
                yield address.span()


def _is_somebodys(address: re.Match[str]) -> bool:
    before = address.string[max(0, address.start() - 70) : address.start()]
    is_masked = re.search(r"[a-z0-9]\*{3,}$", before[-12:])
    is_login_in_url = re.search(r"://[\w.-]*:$", before)
    is_path = address[0].startswith("git@") or address[0].endswith(_IMAGE_ENDINGS)
    is_template = re.match(r"(?i)your[._-]?(?:e?mail|name)", address[0])
    return not (is_masked or is_login_in_url or is_path or is_template)
