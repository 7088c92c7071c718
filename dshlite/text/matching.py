"""Find a keyword in a text, both already folded. A regex per keyword would cost 50 times more."""

from __future__ import annotations

import re
from functools import lru_cache

_VOWELS = "aeiou"
_DIGITS = "0123456789"
_LONG_NUMBER = r"(?<![0-9a-z.,-])[1-9](?:[0-9]{3,17}|[0-9]{0,2}(?:,[0-9]{3})+)(?![0-9])"
_CHINESE_POWERS = "十百千万亿"
_CHINESE_NUMERALS = "零〇一二两三四五六七八九" + _CHINESE_POWERS
_CHINESE_MEASURES = "个天日号月年周次元块件人位名岁倍折条张台份家层页秒分小点米公斤"


def find(text: str, keyword: str) -> int:
    """Return where `keyword` stands in `text` as a word or number of its own, or -1."""
    start = _find_form(text, keyword)
    if start < 0:
        for form in _other_forms(keyword):
            start = _find_form(text, form)
            if start >= 0:
                break
    return start


def _find_form(text: str, form: str) -> int:
    start = text.find(form)
    while start >= 0:
        end = start + len(form)
        if (start == 0 or text[start - 1] == " " or _starts_cleanly(text, start, form)) and (
            text[end : end + 1] in " " or _ends_cleanly(text, end, form)
        ):
            return start
        start = text.find(form, start + 1)
    return -1


def _is_spaced_letter(char: str) -> bool:
    """A letter of a script that parts its words with spaces: Latin, Greek or Cyrillic."""
    return char.isalpha() and (char < "\u0530" or "\u1e00" <= char < "\u2000")


def _starts_cleanly(text: str, start: int, form: str) -> bool:
    first, before = form[0], text[start - 1]
    if first in _DIGITS:
        return not _number_begins_earlier(text, start)
    if first in _CHINESE_NUMERALS:
        return not (_is_chinese_amount(form) and _numerals_join(before, first))
    if first == "-" and form[1:2].isdigit():  # the -5 of 10-5 is no negative number
        return before not in _DIGITS
    return not (_is_spaced_letter(first) and _is_spaced_letter(before))


def _ends_cleanly(text: str, end: int, form: str) -> bool:
    last, after = form[-1], text[end]
    if last in _DIGITS:
        if _is_spaced_letter(after):  # 30 is in "30kg", but GPT-4 is not in "GPT-4o"
            return not any(map(_is_spaced_letter, form))
        return not _number_goes_on(text, end)
    if last in _CHINESE_NUMERALS:
        return bool(form.strip(_CHINESE_NUMERALS)) or not _numerals_join(last, after)
    if not _is_spaced_letter(last):
        return True
    if not _is_spaced_letter(after):
        return not (last == "n" and text.startswith("'t", end))  # "can" is not in "can't"
    return any(
        text.startswith(ending, end)
        and not _is_spaced_letter(text[end + len(ending) : end + len(ending) + 1])
        for ending in _endings(form)
    )


def _number_begins_earlier(text: str, start: int) -> bool:
    before, earlier = text[start - 1], text[max(start - 2, 0) : start - 1]
    if before == ",":
        return earlier.isdigit() and _is_digit_group(text, start)
    if before == ".":  # a decimal point, unless it ends the "No." of "No.5"
        return earlier.isdigit() or earlier in " $"
    if before == "-":  # a minus sign, unless it joins a range or an ID
        return not (earlier.isdigit() or _is_spaced_letter(earlier) or earlier in ("-", "%"))
    return before in _DIGITS


def _number_goes_on(text: str, end: int) -> bool:
    if text[end] == ",":
        return _is_digit_group(text, end + 1)
    if text.startswith(".00", end) and not text[end + 3 : end + 5].lstrip(".")[:1].isdigit():
        return False  # 30.00 is 30
    return text[end + 1 : end + 2].isdigit() if text[end] == "." else text[end] in _DIGITS


def _is_digit_group(text: str, start: int) -> bool:
    """Whether exactly three digits start here, as after a thousands separator."""
    group = text[start : start + 4]
    return len(group) - len(group.lstrip(_DIGITS)) == 3


def _is_chinese_amount(form: str) -> bool:
    """三天 is an amount; 百度 and 一定 only begin with a numeral."""
    return form.lstrip(_CHINESE_NUMERALS)[:1] in _CHINESE_MEASURES


def _numerals_join(left: str, right: str) -> bool:
    both_numerals = left in _CHINESE_NUMERALS and right in _CHINESE_NUMERALS
    return both_numerals and (left in _CHINESE_POWERS + "零" or right in _CHINESE_POWERS)


def _last_word(form: str) -> str:
    return form[len(form.rstrip("abcdefghijklmnopqrstuvwxyz")) :]


def _endings(form: str) -> list[str]:
    """The English endings that `form` takes as it is spelt, so that "car" is not in "cared"."""
    word = _last_word(form)
    if len(word) < 3:  # "IDs" and "TVs", but not "as", "is" or "his"
        return ["s"] if len(word) == 2 and word not in ("hi", "it", "ye", "wa", "ha") else []
    endings = ["s", "es"] if word.endswith(("s", "x", "z", "ch", "sh", "o")) else ["s"]
    if word.endswith("e"):
        return [*endings, "ing"] if word in ("fee", "see", "bee") else [*endings, "d", "ing"]
    if word[-1] not in _VOWELS + "wxy" and word[-2] in _VOWELS and word[-3] not in _VOWELS:
        endings += [word[-1] + "ed", word[-1] + "ing"]
        if not any(letter in _VOWELS for letter in word[:-2]):  # one syllable must double
            return endings
    return [*endings, "ed", "ing"]


@lru_cache(maxsize=4096)
def _other_forms(keyword: str) -> tuple[str, ...]:
    """Spellings that do not begin with the keyword itself: "policies", "charging", "2,500"."""
    last, forms = keyword[-1], []
    if last == "y" and len(_last_word(keyword)) > 2 and keyword[-2] not in _VOWELS:
        forms += [keyword[:-1] + "ies", keyword[:-1] + "ied"]
    if last == "e" and len(_last_word(keyword)) > 2 and keyword[-2] != "e":
        forms.append(keyword[:-1] + "ing")
    if not set(_DIGITS).isdisjoint(keyword):
        forms += [re.sub(_LONG_NUMBER, _regrouped, keyword), re.sub(r"(?<=\d)%", " %", keyword)]
        forms.append(keyword.replace(" %", "%"))
    return tuple(form for form in forms if form != keyword)


def _regrouped(number: re.Match[str]) -> str:
    return number[0].replace(",", "") if "," in number[0] else f"{int(number[0]):,}"
