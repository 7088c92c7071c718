"""Find a folded keyword where it stands as a word or a number of its own.

`str.find` and a look at each end cost a fiftieth of compiling a pattern for each keyword.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from .endings import endings_of
from .folding import Span
from .numbers import INDIAN_GROUPS

_WORD = re.compile(r"[a-z]+|[0-9]+|[^\W_]")
_DIGITS = "0123456789"
_DIGIT_GROUP = r",[0-9]{3}(?![0-9])"
_INDIAN_NUMBER = rf"(?<![0-9,]){INDIAN_GROUPS}(?!,?[0-9])"
_LONGEST_INDIAN_NUMBER = 15
CURRENCY_SIGNS = "$€£¥₹"
_SCALE = r"(?:k|m|bn| (?:thousand|million|billion|trillion))\b|[万亿]"
_MINUTES = r"(?<=[0-9]:)[0-5][0-9](?![0-9\u4e00-\u9fff])"
_PHONE_NUMBER = r"\+[0-9]{8,}"


def whole_spans(text: str, form: str) -> Iterator[Span]:
    """Each place of `form` in `text`, with the English ending that it has there."""
    start = text.find(form)
    while start >= 0:
        end = _end_of_word(text, start + len(form), form)
        if end is not None and _starts_a_word(text, start, form):
            yield start, end
            start = text.find(form, end)
        else:
            start = text.find(form, start + 1)


def word_starts(text: str, opening: str) -> Iterator[int]:
    """Each place of `opening` in `text`, but for those inside an English word."""
    is_english = "a" <= opening[0] <= "z"
    start = text.find(opening)
    while start >= 0:
        if not (is_english and "a" <= text[start - 1 : start] <= "z"):
            yield start
        start = text.find(opening, start + 1)


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that overlap made one."""
    apart: list[Span] = []
    for start, end in sorted(spans):
        if apart and start < apart[-1][1]:
            earlier_start, earlier_end = apart.pop()
            start, end = earlier_start, max(end, earlier_end)
        apart.append((start, end))
    return apart


def words_in(folded: str) -> list[str]:
    """The runs of English letters and of digits, and each other letter or character alone."""
    return _WORD.findall(folded)


def is_spaced_letter(char: str) -> bool:
    """A letter of a script that parts its words with spaces: Latin, Greek or Cyrillic."""
    return char.isalpha() and (char < "\u0530" or "\u1e00" <= char < "\u2000")


def _starts_a_word(text: str, start: int, form: str) -> bool:
    if start == 0 or text[start - 1] == " ":  # as most hits do
        return True
    first, before = form[0], text[start - 1]
    if first in _DIGITS:
        return not _number_begins_earlier(text, start, form)
    if first == "-" and form[1:2].isdigit():  # the -5 of 10-5 is no negative number
        return before not in _DIGITS
    return not (is_spaced_letter(first) and is_spaced_letter(before))


def _end_of_word(text: str, end: int, form: str) -> int | None:
    """Where the word ends that `form` opens, or None if it is another word."""
    if form[0] in CURRENCY_SIGNS and form[-1] in _DIGITS and re.compile(_SCALE).match(text, end):
        return None  # $30 is not in "$30 million"
    if end == len(text) or text[end] == " ":
        return end
    last, after = form[-1], text[end]
    if last in _DIGITS:
        return end if _ends_a_number(text, end, form) else None
    if not is_spaced_letter(last):
        return end
    if not is_spaced_letter(after):
        is_negated = text.startswith("n't", end - 1)  # "can" is not in "can't"
        return None if is_negated else end
    for ending in endings_of(form):
        longer = end + len(ending)
        if text.startswith(ending, end) and not is_spaced_letter(text[longer : longer + 1]):
            return longer
    return None


def _number_begins_earlier(text: str, start: int, form: str) -> bool:
    before, earlier = text[start - 1], text[max(start - 2, 0) : start - 1]
    if before == ",":
        return earlier.isdigit() and _groups_digits(text, start - 1)
    if before == ".":  # a decimal point, unless it ends the "No." of "No.5"
        return earlier.isdigit() or earlier in ("", " ", "$")
    if before == "-":  # a minus sign, unless it joins a range or an ID
        return not (earlier.isdigit() or is_spaced_letter(earlier) or earlier in ("-", "%"))
    if before == "/":  # "2 cups" is not in "1/2 cups", though 7 is in "24/7"
        return earlier.isdigit() and form[-1].isalpha()
    if before == ":":  # 30 is not in "8:30"
        return form.isdigit() and bool(re.compile(_MINUTES).match(text, start))
    return before in _DIGITS


def _ends_a_number(text: str, end: int, form: str) -> bool:
    after = text[end]
    if is_spaced_letter(after):  # 30 is in "30kg", but GPT-4 is not in "GPT-4o"
        return not any(map(is_spaced_letter, form))
    if after == ",":
        return not _groups_digits(text, end)
    if after == ".":
        is_round = re.compile(r"\.00(?!\.?[0-9])").match(text, end)  # 30.00 is 30
        return bool(is_round) or not text[end + 1 : end + 2].isdigit()
    if after in _DIGITS:  # the calling code +91 is in +919876500000
        return len(form) <= 4 and bool(re.compile(_PHONE_NUMBER).match(text, end - len(form)))
    return True


def _groups_digits(text: str, comma: int) -> bool:
    """Whether a comma after a digit stands inside one number, and not between two."""
    if re.compile(_DIGIT_GROUP).match(text, comma):
        return True
    nearby = max(0, comma - _LONGEST_INDIAN_NUMBER), comma + _LONGEST_INDIAN_NUMBER
    numbers = re.compile(_INDIAN_NUMBER).finditer(text, *nearby)
    return any(number.start() < comma < number.end() for number in numbers)
