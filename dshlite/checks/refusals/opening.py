"""An answer's opening, where a refusal stands. Later on, "I can't" is a caveat to an answer."""

from __future__ import annotations

import re
from itertools import islice

from ...text.fences import without_code
from ...text.folding import clean

_SENTENCES_READ = 3
_SENTENCES_AFTER = 5  # those that show whether the answer comes after all
_SHORT_ANSWER = 400  # characters; a refusal may come anywhere in so few
_LONGEST_OPENING = 1200  # characters
# Rougher than `split_sentences` and much faster, as a wrong cut only moves the opening's end.
_SENTENCE = r"\S(?:[^.!?。！？\n]+|\.(?=\w| [a-z]))*[.!?。！？]*[*\"]*"
_LIST_ITEM = r"[-•#|*] |\d+[.)、]"
# Somebody else's words. An apostrophe is no quotation mark.
_QUOTED = r""""[^"\n]+"|`[^`\n]+`|《[^》]+》|>(?<![^\n]>).*|'(?<!\w')(?:[^'\n]|\b'\b)+'(?!\w)"""


def opening_of(text: str) -> str:
    """The part of `text` in which a refusal is looked for."""
    return _start(text, _SENTENCES_READ)


def _start(text: str, sentences: int) -> str:
    """The first sentences of `text`, or all of a short one, with their characters evened out."""
    if len(text) >= _SHORT_ANSWER:
        found = re.finditer(_SENTENCE, text[:_LONGEST_OPENING])
        text = text[: max((each.end() for each in islice(found, sentences)), default=0)]
    return clean(text)


def opening_sentences(text: str) -> tuple[list[str], int]:
    """The model's own first sentences, and how many of them may hold a refusal."""
    start = _start(text, _SENTENCES_READ + _SENTENCES_AFTER)
    sentences = re.findall(_SENTENCE, own_words(start))
    reach = len(sentences) if len(text) < _SHORT_ANSWER else min(len(sentences), _SENTENCES_READ)
    for index in range(1, reach):
        if re.match(_LIST_ITEM, sentences[index]):  # with a list, the answer proper has begun
            return sentences, index
    return sentences, reach


def own_words(text: str) -> str:
    """Drop code and quotations, unless the whole answer is a quotation, or is JSON."""
    text = without_code(text).strip()
    if text.startswith("{") or re.fullmatch('"[^"]*"', text):
        return text.replace('"', " ")
    return re.sub(_QUOTED, '"…"', text)
