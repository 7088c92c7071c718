"""Split a text into words."""

from __future__ import annotations

import re

from .folding import fold


def words(text: str) -> list[str]:
    return re.findall(r"[a-z]+(?:'t)?|\d+(?:\.\d+)?|\w", fold(text))
