"""English contractions, written in full: "don't" is "do not", and "we'll" is "we will"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .rewrite import Rewrite, word_before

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

_ENDING = r"'(?i:t|ll|re|ve|m|s|d)(?![A-Za-z])"


def find_contractions(text: str) -> Iterator[Rewrite]:
    for ending in re.finditer(_ENDING, text):
        word = word_before(text, ending.start())
        in_full = word and _in_full(word, ending)
        if in_full:
            yield Rewrite(ending.start() - len(word), ending.end(), in_full)
    if "annot" in text:  # looking for it is ten times quicker than the pattern
        for cannot in re.finditer(r"\b([Cc]an)not\b", text):
            yield Rewrite(*cannot.span(), f"{cannot[1]} not")


def _in_full(word: str, ending: re.Match[str]) -> str | None:
    letters = ending[0][1:].lower()
    if letters == "t":
        verb = word[:-1]
        is_negation = word[-1] in "nN"
        return f"{_IRREGULAR_VERBS.get(verb.lower(), verb)} not" if is_negation else None
    if letters == "s" and word.lower() not in _SUBJECTS:
        return None
    if letters in _PERFECT_VERBS and re.compile(_BEFORE_PERFECT).match(ending.string, ending.end()):
        return f"{word} {_PERFECT_VERBS[letters]}"
    return f"{word} {_VERBS[letters]}"
