"""The `same=` argument: words that the user declares equal."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...text.folding import clean, simplified
from ..types import Several, Synonyms

_EXAMPLE = 'such as same=[("shipped", "dispatched")]'
# Chinese has no spaces, so only a letter or digit of an alphabet makes a longer word.
_LETTER = "[0-9A-Za-zÀ-ɏͰ-ԯ]"
_ENDING = "(?:s|es|d|ed|ing)?"


def parse_same(same: Synonyms) -> dict[str, str]:
    """Validate `same`, and map each word or phrase in it to the first of its group."""
    if not isinstance(same, Iterable):
        raise TypeError(f"same is {same!r}; give a list of groups of words, {_EXAMPLE}")
    usual: dict[str, str] = {}
    for group in same:
        words = _parse_group(group)
        # Groups that share a word are one group.
        joined = {usual[word] for word in words if word in usual}
        words += [word for word, first in usual.items() if first in joined]
        usual.update(dict.fromkeys(words, words[0]))
    return usual


def _parse_group(group: Several[str]) -> list[str]:
    is_group = isinstance(group, Iterable) and not isinstance(group, str)
    words = list(group) if is_group else []
    if not is_group or not all(isinstance(word, str) for word in words):
        raise TypeError(f"same holds {group!r}; give a list of groups of words, {_EXAMPLE}")
    if len(words) < 2 or not all(word.strip() for word in words):
        raise ValueError(f"same holds {group!r}; each group needs two words or more, {_EXAMPLE}")
    return [_plain(word) for word in words]


def _plain(phrase: str) -> str:
    return " ".join(simplified(clean(phrase)).lower().split())


def reworded(text: str, usual: dict[str, str]) -> str:
    """Put the first word of its group for each declared word in `text`. Endings stay."""
    if not usual:
        return text
    phrases = sorted(usual, key=len, reverse=True)
    pattern = "|".join(f"({_whole(phrase)})" for phrase in phrases)

    def usual_word(match: re.Match[str]) -> str:
        return usual[phrases[match.groups().index(match[0])]]

    return re.sub(pattern, usual_word, simplified(clean(text)), flags=re.IGNORECASE)


def _whole(phrase: str) -> str:
    """A pattern for `phrase` where it is not part of a longer word."""
    before = f"(?<!{_LETTER})" if re.match(_LETTER, phrase[0]) else ""
    after = f"(?={_ENDING}(?!{_LETTER}))" if re.match(_LETTER, phrase[-1]) else ""
    return before + r"\s+".join(map(re.escape, phrase.split())) + after
