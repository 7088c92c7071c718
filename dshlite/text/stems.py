"""Take the endings off English words."""

from __future__ import annotations

from .tables import CLAUSE_OPENERS, FUNCTION_WORDS, IRREGULAR, KNOWN, NEGATIONS
from .wordlists.english import IRREGULAR_PLURALS

_INFLECTIONS = ("s", "ed", "ing")
_NO_PLURAL = ("ss", "us", "is")
_UNINFLECTED = FUNCTION_WORDS | NEGATIONS | CLAUSE_OPENERS  # "mass" is no plural of "mas"
# Each ending, and what it may have taken the place of.
_ENDINGS = (
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ied", "y"),
    ("ed", "e"),
    ("ed", ""),
    ("ing", "e"),
    ("ing", ""),
)
_SUFFIXES = ("ation", "ment", "ness", "able", "ion", "ate", "ful", "ly", "er", "al")
_AMERICAN = {"our": "or", "is": "iz", "ys": "yz"}  # colour, organise, analyse


def dictionary_form(text: str) -> str:
    """The form under which the word lists hold `text`; otherwise it is only folded."""
    if text in KNOWN and text not in IRREGULAR:  # "May" and "US" are not "may" and "us"
        return text
    word = _without_apostrophe(text.casefold())
    if word in IRREGULAR:
        return IRREGULAR[word]
    if word in KNOWN:
        return word
    for ending, restored in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) > 2:
            base = word.removesuffix(ending) + restored
            for form in (base, _undoubled(base)):
                if form in KNOWN and form not in _UNINFLECTED:
                    return form
    return word


def _without_apostrophe(word: str) -> str:
    """The "customer" of "customer's", and the "hôtel" of "l'hôtel"."""
    left, apostrophe, right = word.partition("'")
    if not apostrophe:
        return word
    is_clitic = right in ("s", "d", "t")
    return left if is_clitic and left else right


def ending_of(text: str) -> str:
    """The inflection of `text`, or of the first word of a phrase: "s", "ed", "ing" or none."""
    word = text.casefold().partition(" ")[0]
    if word in IRREGULAR_PLURALS:
        return "s"
    if word.endswith(_INFLECTIONS) and not word.endswith(_NO_PLURAL):
        return next(filter(word.endswith, _INFLECTIONS))
    return "ed" if word in IRREGULAR else ""


def stem(word: str) -> str:
    """Cut the endings off, so that "returns", "returned" and "returning" are one word."""
    if len(word) < 4 or not word.isascii():
        return word
    if word.endswith(("ies", "ied", "ier", "ily")):
        word = word[:-3] + "y"
    elif word.endswith("s") and not word.endswith(_NO_PLURAL):
        word = word[:-1]
    word = _without(word, ("ing", "ed"), shortest=3)
    word = _without(word, _SUFFIXES, shortest=4)
    word = _without(word, ("e", "y"), shortest=3)
    if len(word) > 4 and word.endswith(("our", "is", "ys")):
        british = next(filter(word.endswith, _AMERICAN))
        word = word.removesuffix(british) + _AMERICAN[british]
    return _undoubled(word) if len(word) > 3 else word


def _without(word: str, endings: tuple[str, ...], shortest: int) -> str:
    """`word` without the first of `endings` that it has, unless too little would be left."""
    if not word.endswith(endings):
        return word
    rest = word.removesuffix(next(filter(word.endswith, endings)))
    return rest if len(rest) >= shortest else word


def _undoubled(word: str) -> str:
    return word[:-1] if word[-1] == word[-2] else word
