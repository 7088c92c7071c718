"""Leave out thanks, apologies and offers of more help, which claim nothing."""

from __future__ import annotations

from itertools import groupby

from .lexicon import head_of
from .stems import stem
from .tables import COURTESY_CUES, COURTESY_WORDS
from .word import FUNCTION_WEIGHT, Word
from .words import clauses

_SENTENCE_ENDS = (".", "!", "?", "。", "\n")
_POLITE_KEYS = frozenset(stem(head_of(entry)) for entry in COURTESY_CUES | COURTESY_WORDS)


def without_courtesies(words: list[Word]) -> list[Word]:
    """`words`, less each run of clauses that has a courtesy's cue and only polite words."""
    if not _has_cue(words):
        return words
    kept: list[Word] = []
    for sentence in _sentences(words):
        for is_polite, run in groupby(sentence, _is_polite):
            run_words = [word for clause in run for word in clause]
            if is_polite and _has_cue(run_words):
                kept.append(run_words[-1])  # the pause after it
            else:
                kept += run_words
    return kept


def _sentences(words: list[Word]) -> list[list[list[Word]]]:
    """The clauses of each sentence, each with the pause or conjunction that ends it."""
    sentences: list[list[list[Word]]] = [[]]
    for start, end in clauses(words):
        sentences[-1].append(words[start : end + 1])
        if words[end].text in _SENTENCE_ENDS:
            sentences.append([])
    return sentences


def _has_cue(words: list[Word]) -> bool:
    return not COURTESY_CUES.isdisjoint([word.base for word in words])


def _is_polite(clause: list[Word]) -> bool:
    return all(_is_polite_word(word) for word in clause)


def _is_polite_word(word: Word) -> bool:
    if word.negates:
        return False
    return word.weight <= FUNCTION_WEIGHT or word.ends_clause or word.key in _POLITE_KEYS
