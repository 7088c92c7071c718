"""The one normaliser: two texts that a reader would call the same fold to the same string.

Deliberately kept: accents, punctuation and word order.
"""

from __future__ import annotations

import re
from functools import cache, lru_cache
from unicodedata import category, normalize

from .display import FILLERS

_LOOKALIKES = {
    **dict.fromkeys("‘’‚‛ʼ", "'"),
    **dict.fromkeys("“”„‟«»「」『』〝〞", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("™℠", " "),  # NFKC would glue "TM" to the name before it
    **dict.fromkeys(FILLERS, ""),
    # NFKC does the same, but is several times faster on a text that it need not change.
    **dict(zip("，：；！？（）", ",:;!?()")),
}
# NFKC would turn 10² into 102, ①2 into 12, and the two numbers of 1，200 into one.
_SEAM_MARKS = "²³¹⁰⁴-⁹¼-¾①-⑳"
_NUMBER_SEAMS = f"(?<=[0-9])(?=[{_SEAM_MARKS}])|(?<=[①-⑳])(?=[0-9])"
_COMMA_SEAM = "，(?<=[0-9].)(?=[0-9])"
_SPECIAL = f"[{''.join(_LOOKALIKES)}{_SEAM_MARKS}]"


def is_cjk(char: str) -> bool:
    """Whether `char` is Chinese or Japanese, which are written without spaces between words."""
    return "\u2e80" <= char <= "\u9fff" or "\U00020000" <= char <= "\U0003ffff"


def clean(text: str) -> str:
    """Even out width, quote style, hyphens and invisible characters. Case and spacing stay."""
    if text.isascii():
        return text
    special = set(re.findall(_SPECIAL, text))
    if not text.replace("\n", "").isprintable():
        for char in set(text):
            if category(char) == "Cf":
                text = text.replace(char, "")
    if "，" in special:
        text = re.sub(_COMMA_SEAM, ", ", text)
    if not special <= _LOOKALIKES.keys():
        text = re.sub(_NUMBER_SEAMS, " ", text)
    for char in special:
        text = text.replace(char, _LOOKALIKES.get(char, char))
    return normalize("NFKC", text)


def simplified(text: str) -> str:
    """Write the common traditional Chinese characters as simplified ones. No character moves."""
    if text.isascii() or not re.search("[\u4e00-\u9fff]", text):
        return text
    pattern, table = _traditional()
    return text.translate(table) if pattern.search(text) else text


@cache
def _traditional() -> tuple[re.Pattern[str], dict[int, int]]:
    from .traditional import PAIRS

    characters = "".join(PAIRS.split())
    return re.compile(f"[{characters[::2]}]"), str.maketrans(characters[::2], characters[1::2])


@lru_cache(maxsize=16)  # several checks read the same answer in a row
def fold(text: str) -> str:
    """`clean`, without case, and with one space between words and none around Chinese ones."""
    text = simplified(clean(text)).casefold()
    words = text.split()
    if len(words) < 2 or text.isascii() or (len(words) > 9 and max(text) < "\u2e80"):
        return " ".join(words)
    # "30 天" and "30天" are both usual; a space between two Chinese words does separate them.
    pieces = [words[0]]
    for word in words[1:]:
        pieces.append(" " + word if is_cjk(pieces[-1][-1]) == is_cjk(word[0]) else word)
    return "".join(pieces)


@lru_cache(maxsize=4)
def without_emphasis(text: str) -> str:
    """Hide Markdown's `**` and `_`, but not those of 3*10 or a_b. No character moves."""
    marks = r"(?<![0-9*])\*\*|\*\*(?![0-9*])|(?<![^\W_])[*_]|[*_](?![^\W_])"
    return re.sub(marks, lambda mark: "\u200b" * len(mark[0]), text)


def unfolded_index(text: str, index: int) -> int:
    """Find where in `text` the character at `fold(text)[index]` came from."""

    def is_reached(place: int) -> bool:
        return len(fold.__wrapped__(text[: place + 1])) > index

    shrinkage = len(text) - len(fold(text))
    if not shrinkage and text.isascii():
        return index
    # Folding mostly shortens a text, and by little, which narrows the search.
    low = 0 if index and is_reached(index - 1) else index
    high = index + shrinkage if shrinkage >= 0 and is_reached(index + shrinkage) else len(text)
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if is_reached(middle) else (middle + 1, high)
    return low
