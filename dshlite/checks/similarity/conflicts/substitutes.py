"""One word put in place of another: "take aspirin" for "take ibuprofen".

The two may be synonyms that no list holds. The longer a text is, and the more of it is reworded,
the likelier that is, so the rule narrows as the texts grow.
"""

from __future__ import annotations

from collections import Counter
from itertools import groupby, product
from typing import NamedTuple

from ....text.phrases import joined
from ....text.tables import GENERAL_WORDS
from ....text.word import END, FULL_WEIGHT, FUNCTION_WEIGHT, Word
from ....text.wordlists.roles import BEFORE_A_NOUN, COPULAS
from ....text.words import length_in_words
from ..comparison import Conflict
from .names import abbreviates

_SHORT = 12  # words; in a text this short, every substitute counts
_ONE_SENTENCE = 21  # and up to this length, a substitute that is the only difference
_MOST_DIFFERENCES = 2  # in a longer text, where only a noun that closes its clause counts
_REWORDING = 3  # words; fewer, such as "prison cell" for "hallway", are one substitute
_LONGEST_WORD = 24  # letters


class Gap(NamedTuple):
    """A run of words that the other text lacks, between two that it has."""

    words: list[Word]  # less the function words
    start: int
    end: int
    before: Word
    after: Word

    @property
    def particulars(self) -> list[Word]:
        """A light or general word may stand for many: "get" for "collect", "animal" for "dog"."""
        return [
            word
            for word in self.words
            if (word.weight >= FULL_WEIGHT or word.sides) and word.base not in GENERAL_WORDS
        ]


def other_word(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """Aligned by the words that they share, the texts have different words at one place."""
    ours, theirs = find_gaps(found, wanted), find_gaps(wanted, found)
    differences = max(_count_distinct(ours), _count_distinct(theirs))
    length = max(length_in_words(found), length_in_words(wanted))
    if length > _ONE_SENTENCE:
        if differences > _MOST_DIFFERENCES:
            return None
        ours, theirs = _final_nouns(found, ours), _final_nouns(wanted, theirs)
    elif length > _SHORT and differences > 1:
        return None
    for our, their in product(ours, theirs):
        are_equated = _is_equated(found, our) and _is_equated(wanted, their)
        if (_share_a_neighbour(our, their) or are_equated) and _are_rivals(our, their):
            texts = joined(found[our.start : our.end]), joined(wanted[their.start : their.end])
            return Conflict("word", our.start, their.start, texts)
    return None


def find_gaps(words: list[Word], others: list[Word]) -> list[Gap]:
    """The runs of `words` that `others` lack. A word that has only moved is in none."""
    indexes = [index for index, word in enumerate(words) if word.weight > FUNCTION_WEIGHT]
    content = [*(words[index] for index in indexes), END]
    is_new = _are_new(_content_keys(words), _content_keys(others))
    gaps = []
    for lacks, group in groupby(range(len(indexes)), is_new.__getitem__):
        if lacks:
            places = list(group)
            first, last = places[0], places[-1]
            run = content[first : last + 1]
            before, after = content[first - 1], content[last + 1]
            gaps.append(Gap(run, indexes[first], indexes[last] + 1, before, after))
    return gaps


def _are_rivals(our: Gap, their: Gap) -> bool:
    """Whether each gap names one thing, and as far as we can tell not the same one."""
    ours, theirs = our.particulars, their.particulars
    if not ours or not theirs or _is_rewording(our) or _is_rewording(their):
        return False
    is_compound = _letters(our) == _letters(their)  # "check out", "checkout"
    return not (is_compound or abbreviates(ours[0], theirs[0]) or _is_settled(our, their))


def _is_settled(our: Gap, their: Gap) -> bool:
    """Whether the other rules know these words, and so have already found them to agree."""
    gaps = our.words, their.words
    have_figures = all(any(word.is_figure for word in words) for words in gaps)
    one_is_negated = sum(any(word.negates for word in words) for words in gaps) == 1
    our_sides, their_sides = ({side for word in words for side in word.sides} for words in gaps)
    take_one_side = any(choice.kind == "opposite" for choice, _ in our_sides & their_sides)
    return have_figures or one_is_negated or take_one_side


def _content_keys(words: list[Word]) -> list[str]:
    return [word.key for word in words if word.weight > FUNCTION_WEIGHT]


def _are_new(keys: list[str], others: list[str]) -> list[bool]:
    """Of a key that comes twice here and once there, the one in other company is the new one."""
    surplus = Counter(keys) - Counter(others)
    their_places = set(_with_neighbours(others))
    return [
        key in surplus and place not in their_places
        for key, place in zip(keys, _with_neighbours(keys))
    ]


def _with_neighbours(keys: list[str]) -> list[tuple[str, str, str]]:
    return list(zip(["", *keys], keys, [*keys[1:], ""]))


def _count_distinct(gaps: list[Gap]) -> int:
    return len({_letters(gap) for gap in gaps})


def _letters(gap: Gap) -> str:
    return "".join(word.text for word in gap.words).lower()


def _final_nouns(words: list[Word], gaps: list[Gap]) -> list[Gap]:
    """The first few gaps that close a clause, where its news is: "he minds the food"."""
    final = [
        gap
        for gap in gaps
        if words[gap.start - 1].base in BEFORE_A_NOUN and not words[gap.start + 1].weight
    ]
    return final[:_MOST_DIFFERENCES]


def _share_a_neighbour(our: Gap, their: Gap) -> bool:
    return our.before.key == their.before.key or our.after.key == their.after.key


def _is_equated(words: list[Word], gap: Gap) -> bool:
    """X has one place in "X is the capital" and in "the capital is X"."""
    opens = gap.before is END and words[gap.end].base in COPULAS
    closes = gap.after is END and words[gap.start - 1].base in COPULAS
    return opens or closes


def _is_rewording(gap: Gap) -> bool:
    is_one_name = all(word.text[0].isupper() for word in gap.words)
    is_unspaced_phrase = len(gap.words[0].text) > _LONGEST_WORD  # as in Thai
    return is_unspaced_phrase or (length_in_words(gap.words) >= _REWORDING and not is_one_name)
