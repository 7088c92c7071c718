"""One word put in place of another: "take aspirin" for "take ibuprofen".

The two may be synonyms that no list holds. The longer a text is, and the more of it is reworded,
the likelier that is, so the rule narrows as the texts grow.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from ....text.phrases import joined
from ....text.stems import stem
from ....text.tables import KINDS
from ....text.word import Choice, Word
from ....text.wordlists.roles import ARTICLES, BEFORE_A_NOUN, COPULAS
from ....text.words import length_in_words
from ..comparison import Conflict
from .alignment import Gap, find_gaps
from .names import abbreviates

# The lengths, in words, up to which a substitute counts:
_SHORT = 10  # even if the texts differ in one more place
_SENTENCE = 21  # if it is the only difference
_LONG_SENTENCE = 36  # if it also follows an article or closes a clause
# In any longer text, only a noun that closes its clause counts.

_MOST_DIFFERENCES = 2
_REWORDING = 3  # words; fewer, such as "prison cell" for "hallway", are one substitute
_LONGEST_WORD = 24  # letters
_BROADER = {stem(kind): stem(head) for kind, head in KINDS.items()}


def other_word(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """Aligned by the words that they share, the texts have different words at one place."""
    for our, their in _candidates(found, wanted):
        if _are_rivals(our, their):
            texts = joined(found[our.start : our.end]), joined(wanted[their.start : their.end])
            return Conflict("word", our.start, their.start, texts)
    return None


def _candidates(found: list[Word], wanted: list[Word]) -> Iterator[tuple[Gap, Gap]]:
    """The gaps that stand at one place, as far as texts of this length can be held to that."""
    length = max(length_in_words(found), length_in_words(wanted))
    ours, theirs = _distinct(find_gaps(found, wanted)), _distinct(find_gaps(wanted, found))
    if length <= _SENTENCE:  # a "Sure," or a "usually" is no sign of rewording
        ours, theirs = ([gap for gap in gaps if gap.particulars] for gaps in (ours, theirs))
    differences = max(len(ours), len(theirs))
    if differences > _MOST_DIFFERENCES:
        return
    for our, their in product(ours, theirs):
        same_before = our.before.key == their.before.key
        same_after = our.after.key == their.after.key
        if differences == 1 and length <= _SENTENCE:
            are_equated = _is_equated(found, our) and _is_equated(wanted, their)
            counts = same_before or same_after or are_equated
        elif not (same_before and same_after):
            counts = False
        elif length <= _SHORT:
            counts = True
        elif differences == 1 and length <= _LONG_SENTENCE and _is_one_sentence(found):
            counts = found[our.start - 1].base in ARTICLES or not found[our.end].weight
        else:
            counts = _is_final_noun(found, our) and _is_final_noun(wanted, their)
        if counts:
            yield our, their


def _are_rivals(our: Gap, their: Gap) -> bool:
    """Whether each gap names one thing, and as far as we can tell not the same one."""
    ours, theirs = our.particulars, their.particulars
    if not ours or not theirs or _is_rewording(our) or _is_rewording(their):
        return False
    is_compound = _letters(our) == _letters(their)  # "check out", "checkout"
    is_broader = _is_kind_of(our, their) or _is_kind_of(their, our)
    is_abbreviation = abbreviates(ours[0], theirs[0])
    return not (is_compound or is_broader or is_abbreviation or _is_settled(our, their))


def _is_kind_of(gap: Gap, other: Gap) -> bool:
    """A boy is a child, and so a person."""
    broader = _BROADER.get(gap.words[-1].key, "")
    return len(other.words) == 1 and other.words[0].key in (broader, _BROADER.get(broader))


def _is_settled(our: Gap, their: Gap) -> bool:
    """Whether the other rules know these words, and so have already found them to agree."""
    both_have_figures = _has_figure(our) and _has_figure(their)
    only_one_negates = _negates(our) != _negates(their)
    take_one_side = any(choice.kind == "opposite" for choice, _ in _sides(our) & _sides(their))
    return both_have_figures or only_one_negates or take_one_side


def _has_figure(gap: Gap) -> bool:
    return any(word.is_figure for word in gap.words)


def _negates(gap: Gap) -> bool:
    return any(word.negates for word in gap.words)


def _sides(gap: Gap) -> set[tuple[Choice, int]]:
    return {side for word in gap.words for side in word.sides}


def _distinct(gaps: list[Gap]) -> list[Gap]:
    """A word that is replaced throughout is one difference."""
    return list({_letters(gap): gap for gap in gaps}.values())


def _letters(gap: Gap) -> str:
    return "".join(word.text for word in gap.words).lower()


def _is_one_sentence(words: list[Word]) -> bool:
    return not any(word.text in (".", "。") for word in words[:-2])


def _is_final_noun(words: list[Word], gap: Gap) -> bool:
    """A clause keeps its news for the end: "he complains about the food"."""
    return words[gap.start - 1].base in BEFORE_A_NOUN and not words[gap.start + 1].weight


def _is_equated(words: list[Word], gap: Gap) -> bool:
    """X has one place in "X is the capital" and in "the capital is X"."""
    return words[gap.end].base in COPULAS or words[gap.start - 1].base in COPULAS


def _is_rewording(gap: Gap) -> bool:
    is_one_name = all(word.text[0].isupper() for word in gap.words)
    is_unspaced_phrase = len(gap.words[0].text) > _LONGEST_WORD  # as in Thai
    return is_unspaced_phrase or (length_in_words(gap.words) >= _REWORDING and not is_one_name)
