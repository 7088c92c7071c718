"""The one normaliser: two texts that a reader would call the same fold to the same string.

This module evens out characters. Other spellings of a number, a date or a time are in `forms`.
Deliberately kept: accents, punctuation and word order.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from unicodedata import category, normalize

from .display import FILLERS

Span = tuple[int, int]

# Several checks read one answer in a row, so the last few results are kept.
RECENT_TEXTS = 16

# Patterns are kept as text until their first use, so that a test pays only for what it calls.
compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)

_LOOKALIKES = {
    **dict.fromkeys("‘’‚‛ʼ", "'"),
    **dict.fromkeys("“”„‟«»「」『』〝〞", '"'),
    **dict.fromkeys("‐‑‒–−", "-"),
    **dict.fromkeys("™℠", " "),  # NFKC would glue "TM" to the name before it
    **dict.fromkeys(FILLERS, ""),
}
# NFKC does the same, but is several times faster on a text that it need not change.
_CHINESE_MARKS = tuple(zip("，：；！？（）…", [*",:;!?()", "..."]))
# NFKC would turn 10² into 102, ①2 into 12, and the two numbers of 1，200 into one.
_SMALL_FIGURES = "²³¹⁰⁴-⁹¼-¾①-⑳"
_BETWEEN_FIGURES = f"(?<=[0-9])(?=[{_SMALL_FIGURES}])|(?<=[①-⑳])(?=[0-9])"
_COMMA_BETWEEN_NUMBERS = "，(?<=[0-9].)(?=[0-9])"
_SPECIAL = f"[{''.join(_LOOKALIKES)}{_SMALL_FIGURES}]"

_LIST_NUMBER = r"(?m)^[ \t*#]*\d{1,4}(?:[.)](?= )|、)"
_JSON_ESCAPE = r"\\(?:[nrt]|u(?P<code>[0-9a-fA-F]{4}))"
_INVISIBLE = "\u200b"


def is_cjk(char: str) -> bool:
    """Whether `char` is Chinese or Japanese, which are written without spaces between words."""
    return "\u2e80" <= char <= "\u9fff" or "\U00020000" <= char <= "\U0003ffff"


def has_cjk(text: str) -> bool:
    if text.isascii():
        return False
    if is_cjk(text[len(text) // 2]):  # as it is in most Chinese texts
        return True
    # A class of CJK itself would take 2 ms to compile.
    return any(is_cjk(char[0]) for char in re.finditer(r"[^\0-\u2e7f]", text))


def clean(text: str) -> str:
    """Even out width, quote style, hyphens and invisible characters. Case and spacing stay."""
    return text if text.isascii() else _clean_unicode(text)


@lru_cache(maxsize=RECENT_TEXTS)
def _clean_unicode(text: str) -> str:
    text = text.replace(_INVISIBLE, "")  # by far the most common of its kind
    if not text.replace("\n", "").isprintable():
        for char in set(text):
            if category(char) == "Cf":
                text = text.replace(char, "")
    if "，" in text:
        text = re.sub(_COMMA_BETWEEN_NUMBERS, ", ", text)
    for mark, plain in _CHINESE_MARKS:
        text = text.replace(mark, plain)
    if special := set(re.findall(_SPECIAL, text)):
        has_small_figures = not special.issubset(_LOOKALIKES)
        if has_small_figures:
            text = re.sub(_BETWEEN_FIGURES, " ", text)
        for char in special.intersection(_LOOKALIKES):
            text = text.replace(char, _LOOKALIKES[char])
    return normalize("NFKC", text)


def simplified(text: str) -> str:
    """Write the common traditional Chinese characters as simplified ones. No character moves."""
    return _simplified_chinese(text) if has_cjk(text) else text


def _simplified_chinese(text: str) -> str:
    any_traditional, table = _traditional()
    return text.translate(table) if any_traditional.search(text) else text


@cache
def _traditional() -> tuple[re.Pattern[str], dict[int, int]]:
    from .traditional import BANKERS_NUMERALS, PAIRS  # a suite in English never loads it

    characters = "".join((PAIRS + BANKERS_NUMERALS).split())
    old, new = characters[::2], characters[1::2]
    return re.compile(f"[{old}]"), str.maketrans(old, new)


@lru_cache(maxsize=RECENT_TEXTS)
def fold(text: str) -> str:
    """`clean` and `simplified`, without case, and with one space between words."""
    text = clean(text).casefold()
    if not has_cjk(text):
        is_single_spaced = text.isprintable() and "  " not in text
        return text.strip() if is_single_spaced else " ".join(text.split())
    first, *words = _simplified_chinese(text).split()
    # "30 天" and "30天" are both usual; a space between two Chinese words does separate them.
    pieces = [first]
    for word in words:
        is_same_script = is_cjk(pieces[-1][-1]) == is_cjk(word[0])
        pieces.append(" " + word if is_same_script else word)
    return "".join(pieces)


def without_emphasis(text: str) -> str:
    """Make Markdown's `**` and `_` invisible, so that `fold` drops them. No character moves."""
    if "*" not in text and "_" not in text:
        return text
    return re.sub(r"[*_][*_]*", _hide_emphasis, text)


def _hide_emphasis(marks: re.Match[str]) -> str:
    """The marks inside a_b, 3*10 and 2**3 are no emphasis."""
    start, end = marks.span()
    neighbours = marks.string[start - 1 : start] + marks.string[end : end + 1]
    is_joint = neighbours.isalnum() if end - start == 1 else neighbours.isdigit()
    return marks[0] if is_joint and len(neighbours) == 2 else _INVISIBLE * (end - start)


def without_json_escapes(text: str) -> str:
    """Read JSON's escapes, such as \\n and \\u4fdd. Invisible padding keeps every place."""
    return re.sub(_JSON_ESCAPE, _unescape, text) if "\\" in text else text


def _unescape(escape: re.Match[str]) -> str:
    char = chr(int(escape["code"], 16)) if escape["code"] else "\n"
    return char.ljust(len(escape[0]), _INVISIBLE)


def without_list_numbers(text: str) -> str:
    """Put spaces in the place of the numbers of a list. No character moves."""
    return re.sub(_LIST_NUMBER, lambda number: " " * len(number[0]), text)


def unfolded_spans(text: str, spans: Iterable[Span]) -> list[Span]:
    """Find where in `text` the spans of `fold(text)` came from. They are in order, and apart.

    Folding moves characters, but any stretch of text keeps its `_ink`. So a place in the folded
    text belongs where the original has used as much ink.
    """
    folded = fold(text)
    cursor = _InkCursor(text)
    ink = read_to = 0
    found = []
    for start, end in spans:
        ink += _ink(folded[read_to:start])
        first = cursor.advance_to(ink + 1) - 1
        ink += _ink(folded[start:end])
        found.append((first, cursor.advance_to(ink)))
        read_to = end
    return found


def _ink(text: str) -> int:
    """How many letters, accents and marks `text` has once it is folded."""
    return len("".join(normalize("NFD", clean(text).casefold()).split()))


class _InkCursor:
    """Moves forward through a text, by strides, since a step for each character is slow."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._index = 0
        self._ink = 0

    def advance_to(self, ink: int) -> int:
        """Return the first index before which the text has that much ink."""
        stride = len(self._text)
        while self._ink < ink and self._index < len(self._text):
            stride = max(1, min(stride, ink - self._ink - 1))
            gain = _ink(self._text[self._index : self._index + stride])
            if stride > 1 and self._ink + gain >= ink:  # a character such as ß counts twice
                stride //= 2
            else:
                self._index += stride
                self._ink += gain
        return self._index
