"""Which languages an answer may be in, by its script and its commonest words."""

from __future__ import annotations

import re

from . import unread
from .opening import own_words


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COMMON_WORDS = {
    "english": _words(
        "the and of to is are was that this it you your for with not can can't cannot don't "
        "have has be on as by from or will what there they we my but a an in at were had she"
    ),
    "spanish": _words(
        "el la los las de del que y en es un una no por para con se lo su al pero como más sé "
        "puedo siento eso esto está son hay fue debo me mi mis tengo desconozco ni solo a"
    ),
    "portuguese": _words(
        "o a os as de do da dos das que e em é um uma não por para com se no na mas como mais "
        "posso isso isto você são foi sei eu me meu minhas desculpe desconheço só"
    ),
    "french": _words(
        "le la les de des du que et en est un une ne pas pour avec je vous il elle dans sur "
        "ce cela mais qui au à sont peux suis mes aucune désolé a ou"
    ),
    "german": _words(
        "der die das den dem und ist ein eine nicht kein keine ich sie es mit von zu für auf "
        "kann leider sind aber im in wird auch mir meiner meine"
    ),
}
_LATIN_WORDS = "[a-z][ ,]+[A-Za-z]"
_SCRIPTS = {
    "japanese": "[\u3041-\u30fa]",
    "korean": "[\uac00-\ud7a3]",
    "chinese": "[\u4e00-\u9fff]",
    "russian": "[а-яё]",
}

_PLAIN_EVIDENCE = 3  # common words, after which a language needs no second look


def languages_of(text: str) -> list[str]:
    """The languages in which to look for a refusal. Empty if `text` is plainly in another."""
    by_script = [] if text.isascii() else _by_script(text)
    is_east_asian = by_script not in ([], ["russian"])
    if is_east_asian and not re.search(_LATIN_WORDS, text):
        return by_script
    words = set(text.lower().split())
    counts = _common_word_counts(words)
    most = max(counts.values())
    is_plain = most >= _PLAIN_EVIDENCE and words.isdisjoint(unread.WORDS)
    if not (is_east_asian or is_plain) and _is_unread(own_words(text)):
        return []
    likely = [name for name, count in counts.items() if 2 * count >= most]
    # Models fall back on English to refuse, so it is always read.
    return list(dict.fromkeys([*by_script, *likely, "english"]))


def _by_script(text: str) -> list[str]:
    return [name for name, letters in _SCRIPTS.items() if re.search(letters, text)]


def _is_unread(text: str) -> bool:
    words = unread.words_but_names(text)
    return unread.is_unread(text, words, readable=max(_common_word_counts(set(words)).values()))


def _common_word_counts(words: set[str]) -> dict[str, int]:
    return {name: len(words & common) for name, common in _COMMON_WORDS.items()}
