"""One word put in place of another, in a text so short that each of its words matters."""

from __future__ import annotations

from collections import Counter
from difflib import SequenceMatcher

from ....text.word import FULL_WEIGHT, FUNCTION_WEIGHT, WORD, Word
from .rivals import Conflict

SHORT = 12
LONG = 20
GAP = 3


def other_word(found: list[Word], wanted: list[Word]) -> Conflict | None:
    ours = [i for i, w in enumerate(found) if w.weight > FUNCTION_WEIGHT]
    theirs = [i for i, w in enumerate(wanted) if w.weight > FUNCTION_WEIGHT]
    size = lambda ws: sum(0.6 if len(w.text) == 1 else 1 for w in ws if w.weight > FUNCTION_WEIGHT)
    length = max(size(found), size(wanted))
    if length > LONG:
        return None
    a, b = [found[i].key for i in ours], [wanted[j].key for j in theirs]
    ca, cb = Counter(a), Counter(b)
    ops = [op for op in SequenceMatcher(None, a, b, autojunk=False).get_opcodes() if op[0] != "equal"]
    if length > SHORT and (len(ops) > 1 or sum(w.text in (".", "。") for w in found[:-2])):
        return None
    for tag, i1, i2, j1, j2 in ops:
        x = [i for i in ours[i1:i2] if ca[found[i].key] > cb[found[i].key] and _says(found[i])]
        y = [j for j in theirs[j1:j2] if cb[wanted[j].key] > ca[wanted[j].key] and _says(wanted[j])]
        if x and y and max(size([found[i] for i in x]), size([wanted[j] for j in y])) <= GAP:
            return Conflict("word", x[0], y[0])
    return None


def _says(word):
    return word.weight >= FULL_WEIGHT
