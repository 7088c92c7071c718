"""The English endings that a keyword takes: "stop" is in "stopped", but "car" not in "cared"."""

from __future__ import annotations

_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_VOWELS = "aeiou"
_NO_PLURAL = ("hi", "it", "ye", "wa", "ha")  # "his", "its", "yes", "was" and "has" are other words
_TAKES_ES = ("s", "x", "z", "ch", "sh", "o")
_NO_PAST = ("fee", "see", "bee")  # "feed" and "seed" are other words


def endings_of(form: str) -> list[str]:
    """What may follow the last word of `form`."""
    word = _last_word(form)
    if len(word) < 3:
        return ["s"] if len(word) == 2 and word not in _NO_PLURAL else []
    endings = ["s", "es"] if word.endswith(_TAKES_ES) else ["s"]
    if word.endswith("e"):
        return [*endings, "ing"] if word in _NO_PAST else [*endings, "d", "ing"]
    may_double = word[-1] not in _VOWELS + "wxy" and word[-2] in _VOWELS and word[-3] not in _VOWELS
    if may_double:
        endings += [word[-1] + "ed", word[-1] + "ing"]
    must_double = may_double and set(word[:-2]).isdisjoint(_VOWELS)  # it has one syllable
    return endings if must_double else [*endings, "ed", "ing"]


def inflections(form: str) -> list[str]:
    """`form`, and its spellings that change the last letter: "policies", "charging"."""
    word = _last_word(form)
    if len(word) > 2 and word[-1] == "y" and word[-2] not in _VOWELS:
        return [form, form[:-1] + "ies", form[:-1] + "ied"]
    if len(word) > 2 and word[-1] == "e" and word[-2] != "e":
        return [form, form[:-1] + "ing"]
    return [form]


def stem_of(word: str) -> str:
    """How every inflection of `word` begins, its singular too."""
    if len(word) < 3 or word[-1] not in "esy":
        return word
    return word[:-2] if word.endswith("ches") else word[:-1]


def _last_word(form: str) -> str:
    return form[len(form.rstrip(_LETTERS)) :]
