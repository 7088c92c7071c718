"""Another modality or tense of the same verb: "can" for "must", "will ship" for "has shipped"."""

from __future__ import annotations

from collections.abc import Iterator

from ....text.word import FULL_WEIGHT, WORD, Word
from ....text.wordlists.moods import CLASHES, MOODS, NEGATED
from ..comparison import Conflict

_MOOD_OF = {word: mood for mood, words in MOODS.items() for word in words.split()}
_TENSES = {"ed": "past", "s": "present"}
_SUBJECTS = ("i", "we", "you", "he", "she", "it", "they")


def other_mood(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """The texts have a verb in moods that clash, and neither has it in the other's mood too."""
    ours, theirs = _moods(found), _moods(wanted)
    for verb, our_moods in ours.items():
        their_moods = theirs.get(verb, {})
        if our_moods.keys().isdisjoint(their_moods):
            for (one, other), kind in CLASHES.items():
                for our_mood, their_mood in ((one, other), (other, one)):
                    if our_mood in our_moods and their_mood in their_moods:
                        return Conflict(kind, our_moods[our_mood], their_moods[their_mood])
    return None


def _moods(words: list[Word]) -> dict[str, dict[str, int]]:
    """For the key of each verb, its moods and the index of a word that shows each."""
    moods: dict[str, dict[str, int]] = {}
    for start, verb in _verb_phrases(words):
        for index in range(start, verb + 1):
            mood = _mood(words, index, verb)
            if mood:
                moods.setdefault(words[verb].key, {}).setdefault(mood, index)
                break
    return moods


def _verb_phrases(words: list[Word]) -> Iterator[tuple[int, int]]:
    """For each word that could be a verb, where the light words before it start, and its index."""
    start = 0
    for index, word in enumerate(words):
        is_helper = word.base in _MOOD_OF or word.text.endswith("ly")
        if word.ends_clause:
            start = index + 1
        elif word.weight >= FULL_WEIGHT and word.kind == WORD and not is_helper:
            yield start, index
            start = index + 1


def _mood(words: list[Word], index: int, verb: int) -> str | None:
    """The mood that `words[index]` gives to `words[verb]`."""
    word, before, after = words[index], words[index - 1], words[index + 1]
    if index == verb:
        if word.ending == "ing":
            return "ongoing" if before.text in ("am", "is", "are") else None
        has_subject = before.base in _SUBJECTS or before.weight >= FULL_WEIGHT
        return _TENSES.get(word.ending) if has_subject else None
    mood = _MOOD_OF.get(word.text.lower()) or _MOOD_OF.get(word.base)
    if not mood:
        return None
    if mood in ("done", "ongoing") and word.text.isascii() and words[verb].ending != "ed":
        return None  # "has a warranty"
    if before.key == "not" or after.key == "not":
        return NEGATED.get(word.base) or NEGATED.get(mood, mood)
    return mood
