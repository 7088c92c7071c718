"""The one normaliser: two texts that a reader would call the same fold to the same string.

`fold` evens out characters, and deliberately keeps accents, punctuation and word order.
`Rewritten` then gives a number, a date, a time or a contraction its one standard spelling.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from unicodedata import category, normalize

from .display import FILLERS

Span = tuple[int, int]
Rewrite = tuple[int, int, str]  # the start and end of a stretch of text, and its standard spelling
Finder = Callable[[str], Iterable[Rewrite]]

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
_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_LONGEST_WORD = 12
_JOINS_A_DIGIT = r"(?:[A-Za-z0-9.]|(?<![0-9])-|[0-9],)\Z"

_IRREGULAR_VERBS = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}  # before "n't"
_VERBS = {"ll": "will", "re": "are", "ve": "have", "m": "am", "s": "is", "d": "would"}
# After any other word, 's is most likely a possessive.
_SUBJECTS = ("it", "he", "she", "that", "there", "here", "what", "who", "where", "how")
# "It's been" is "it has been", and "I'd better" is "I had better".
_PERFECT_VERBS = {"s": "has", "d": "had"}
_BEFORE_PERFECT = r"(?i) (?:not |already |never |just )?(?:been|got|had|better)\b"
# The words that may be missing from a text which has them contracted.
CONTRACTED_WORDS = frozenset(
    ["not", *_IRREGULAR_VERBS.values(), *_VERBS.values(), *_PERFECT_VERBS.values()]
)


@lru_cache(maxsize=RECENT_TEXTS)
def fold(text: str) -> str:
    """`clean` and `simplified`, without case, and with one space between words."""
    text = clean(text).casefold()
    if not has_cjk(text):
        is_single_spaced = text.isprintable() and "  " not in text
        return text.strip() if is_single_spaced else " ".join(text.split())
    first, *words = simplified(text).split()
    # "30 天" and "30天" are both usual; a space between two Chinese words does separate them.
    pieces = [first]
    for word in words:
        is_same_script = is_cjk(pieces[-1][-1]) == is_cjk(word[0])
        pieces.append(" " + word if is_same_script else word)
    return "".join(pieces)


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
    if not has_cjk(text):
        return text
    any_traditional, table = _traditional()
    return text.translate(table) if any_traditional.search(text) else text


@cache
def _traditional() -> tuple[re.Pattern[str], dict[int, int]]:
    from .traditional import BANKERS_NUMERALS, PAIRS  # a suite in English never loads it

    characters = "".join((PAIRS + BANKERS_NUMERALS).split())
    old, new = characters[::2], characters[1::2]
    return re.compile(f"[{old}]"), str.maketrans(old, new)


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
    found = []
    read_to = place = owed = 0
    for start, end in spans:
        first, owed = _spend_ink(text, place, owed + _ink(folded[read_to:start]) + 1)
        place, owed = _spend_ink(text, first, owed + _ink(folded[start:end]) - 1)
        found.append((first - 1, place))
        read_to = end
    return found


def _ink(text: str) -> int:
    """How many letters, accents and marks `text` has once it is folded."""
    return len("".join(normalize("NFD", clean(text).casefold()).split()))


def _spend_ink(text: str, index: int, owed: int) -> tuple[int, int]:
    """Go on from `index` until that much ink is used. Return the place, and what is still owed.

    It moves by strides, since a step for each character is slow.
    """
    stride = len(text)
    while owed > 0 and index < len(text):
        stride = max(1, min(stride, owed - 1))
        gain = _ink(text[index : index + stride])
        if stride > 1 and gain >= owed:  # a character such as ß counts twice
            stride //= 2
        else:
            index, owed = index + stride, owed - gain
    return index, owed


class Rewritten:
    """A text with what `finders` find in it respelt. Of two that overlap, the earlier wins."""

    def __init__(self, original: str, finders: Iterable[Finder]) -> None:
        self.rewrites: list[Rewrite] = []
        self._starts: list[int] = []  # of each rewrite, in the new text
        pieces = [""]
        read_to = size = 0
        found: list[Rewrite] = []
        for find in finders:
            found += find(original)
        for start, end, standard in sorted(found, key=lambda rewrite: (rewrite[0], -rewrite[1])):
            if start < read_to:
                continue
            kept = original[read_to:start]
            # Chinese needs no spaces, but its standard spelling may: "1.三天" is not 1.3天.
            if not original[start].isascii() and re.search(_JOINS_A_DIGIT, pieces[-1] + kept[-2:]):
                standard = " " + standard
            if not original[end - 1].isascii() and re.match("[A-Za-z0-9]", original[end : end + 1]):
                standard += " "
            self.rewrites.append((start, end, standard))
            self._starts.append(size + len(kept))
            pieces += [kept, standard]
            size += len(kept) + len(standard)
            read_to = end
        self.text = "".join(pieces) + original[read_to:]

    def source(self, index: int) -> tuple[int, int, str]:
        """The span of the original that gave the character at `index` of the new text.

        Inside a rewrite that is all of it, and the rest of its standard spelling comes third.
        """
        number = bisect_right(self._starts, index) - 1
        if number < 0:
            return index, index + 1, ""
        start, end, standard = self.rewrites[number]
        offset = index - self._starts[number]
        if offset < len(standard):
            return start, end, standard[offset + 1 :]
        place = end + offset - len(standard)
        return place, place + 1, ""

    def is_inside_a_rewrite(self, place: int) -> bool:
        """Whether a place in the original lies between the two ends of a rewrite."""
        number = bisect_left(self.rewrites, (place,)) - 1
        return number >= 0 and place < self.rewrites[number][1]


def find_contractions(text: str) -> Iterator[Rewrite]:
    """English contractions, written in full: "don't" is "do not", and "we'll" is "we will"."""
    for ending in re.finditer(r"'(?i:t|ll|re|ve|m|s|d)(?![A-Za-z])", text):
        word = word_before(text, ending.start())
        if in_full := word and _in_full(word, ending):
            yield ending.start() - len(word), ending.end(), in_full
    if "annot" in text:  # looking for it is ten times quicker than the pattern
        for cannot in re.finditer(r"\b([Cc]an)not\b", text):
            yield *cannot.span(), f"{cannot[1]} not"


def _in_full(word: str, ending: re.Match[str]) -> str | None:
    letters = ending[0][1:].lower()
    if letters == "t":
        verb = word[:-1]
        is_negation = word[-1] in "nN"
        return f"{_IRREGULAR_VERBS.get(verb.lower(), verb)} not" if is_negation else None
    if letters == "s" and word.lower() not in _SUBJECTS:
        return None
    if letters in _PERFECT_VERBS and compiled(_BEFORE_PERFECT).match(ending.string, ending.end()):
        return f"{word} {_PERFECT_VERBS[letters]}"
    return f"{word} {_VERBS[letters]}"


def word_before(text: str, end: int) -> str:
    """The English letters that end at `end`.

    A pattern that opens with a rare character is found far sooner than one that opens with a
    word, so the finders start from a digit or a mark, and look back.
    """
    before = text[max(0, end - _LONGEST_WORD) : end]
    return before[len(before.rstrip(_LETTERS)) :]
