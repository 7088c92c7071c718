"""See that two texts with much the same words disagree, which no overlap of words can show.

Each rule looks for one thing put in place of another. What only one text mentions is no conflict,
unless it is a negation or a limit. All three checks ask `find_conflict`. Similarity gives it whole
texts, while coverage and grounding first pick the clauses to compare from a `ClauseIndex`.

`found` are the words of the answer, and `wanted` those of the expected text or the context.
`ours` and the index `i` belong to the one, and `theirs` and `j` to the other.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import compress, count, groupby, product, takewhile
from operator import eq, is_not
from typing import NamedTuple

from ..text import lexicon, wordlists
from ..text.display import excerpt
from ..text.folding import clean, simplified
from ..text.lexicon import CONJUNCTIONS, END, FULL_WEIGHT, FUNCTION_WEIGHT, NUMBER, Choice, Word
from ..text.wordlists import ARTICLES, BOUNDS, COPULAS, LIMITS, NO, PERSONS, YES
from ..text.words import SENTENCE_ENDS, clauses, find_names, joined, length_in_words

Topic = dict[str, Word]  # what a clause is about: each term, and the word that has it
_Stance = tuple[Choice, Hashable, int]  # a question, an answer to it, and the word that gives it
_StanceReader = Callable[[list[Word], list[Word]], Iterator[_Stance]]  # of a text, beside another

_WHICH_FIGURE, _WHICH_NAME = Choice("figure", ""), Choice("name", "")
_MOOD_OF = {word: mood for mood, words in wordlists.MOODS.items() for word in words.split()}
_CLASHES = lexicon.sides_in(wordlists.CLASHES)
_SMALL_SIDES = lexicon.sides_in(wordlists.SMALL_WORDS)
_SMALL_WORDS = LIMITS.union(BOUNDS, _SMALL_SIDES)
_LIST_JOINTS = CONJUNCTIONS | {",", ";", "(", ")"}
_NUMBERED = ("version", "release", "section", "本")  # the last is that of 版本
_PART_JOINTS = ("and", "but", "while", "whereas", ";", ".", "。")
_BROADER = {lexicon.stem(kind): lexicon.stem(head) for kind, head in lexicon.KINDS.items()}

_REACH = 4  # words from a negation to what it denies
_DOUBLE_REACH = 2  # and to a negative word that it cancels
# The lengths, in words, up to which a substitute counts:
_SHORT = 10  # even if the texts differ in one more place
_SENTENCE = 21  # if it is the only difference
_LONG_SENTENCE = 36  # if it also follows an article or closes a clause
_REWORDING = 3  # words; fewer, such as "prison cell" for "hallway", are one substitute
_LONGEST_WORD = 24  # letters; a phrase of Thai has no spaces
# These keep the time linear.
_MOST_EXCHANGES = 20
_MOST_CANDIDATES = 40  # clauses kept for each term
_RAREST_TERMS = 3  # of a clause, by which its candidates are found
_LONGEST_GAP = 200  # characters of markup between two words


class Conflict(NamedTuple):
    """What kind of thing differs, and its index among the words of each text that has it."""

    kind: str
    ours: int | None
    theirs: int | None

    def moved_by(self, our_start: int, their_start: int) -> Conflict:
        """The same among all the words, if it was found among those from these places on."""
        ours = None if self.ours is None else self.ours + our_start
        return Conflict(self.kind, ours, None if self.theirs is None else self.theirs + their_start)


def find_conflict(found: list[Word], wanted: list[Word], *, whole: bool = False) -> Conflict | None:
    """The first way in which the words disagree. `whole` means that neither text may say more."""
    if found == wanted:
        return None
    start, tail = _shared_sentences(found, wanted) if whole else (0, 0)
    if start or tail:
        found, wanted = ([*words[start : len(words) - tail], END] for words in (found, wanted))
    conflict = (
        _other_stance(found, wanted, _figures)
        or _opposite_or_negation(found, wanted)
        or _other_stance(found, wanted, _names)
        or _other_stance(found, wanted, _moods)
        or _exchange(found, wanted, whole)
    )
    if whole and not conflict:
        conflict = _other_voice(found, wanted) or other_small_word(found, wanted)
    return conflict and conflict.moved_by(start, start)


def _shared_sentences(found: list[Word], wanted: list[Word]) -> tuple[int, int]:
    """How many words the sentences have with which both texts open, and with which both close."""
    start = _alike_up_to_a_stop(found, wanted)
    # Backwards, the last stop belongs to the sentence that differs.
    return start, max(_alike_up_to_a_stop(found[start:][::-1], wanted[start:][::-1]) - 1, 0)


def _alike_up_to_a_stop(ours: list[Word], theirs: list[Word]) -> int:
    alike = next(compress(count(), map(is_not, ours, theirs)), min(len(ours), len(theirs)))
    while alike and ours[alike - 1].text not in SENTENCE_ENDS:
        alike -= 1
    return alike


# Another stance. Many words answer a question: how much, which day, open or closed, can or must.


def _other_stance(found: list[Word], wanted: list[Word], read: _StanceReader) -> Conflict | None:
    """The texts answer one of the questions that `read` knows in different ways."""
    for kind, i, j in _rivals(found, wanted, read):
        return Conflict(figure_difference(found[i], wanted[j]) if read is _figures else kind, i, j)
    return None


def _rivals(
    found: list[Word], wanted: list[Word], read: _StanceReader
) -> Iterator[tuple[str, int, int]]:
    """For each question to which each text gives an answer that the other lacks, the two words."""
    our_stances = list(read(found, wanted))
    if not our_stances:
        return
    their_stances = list(read(wanted, found))
    their_surplus = _surplus(their_stances, our_stances)
    for choice, ours in _surplus(our_stances, their_stances).items() if their_surplus else ():
        theirs = their_surplus.get(choice)
        if pair := theirs and _in_one_place(choice.kind, found, ours, wanted, theirs):
            yield choice.kind, *pair


def _surplus(ours: list[_Stance], theirs: list[_Stance]) -> dict[Choice, list[int]]:
    """For each question, where we give an answer that they give less often, or never."""
    surplus: dict[Choice, list[int]] = {}
    counts = Counter([stance[:2] for stance in ours])
    counts.subtract([stance[:2] for stance in theirs])
    for choice, answer, index in ours:
        if counts[choice, answer] > 0:
            surplus.setdefault(choice, []).append(index)
    return surplus


def _in_one_place(
    kind: str, found: list[Word], ours: list[int], wanted: list[Word], theirs: list[int]
) -> tuple[int, int] | None:
    """Two words that stand in each other's place, if possible two that share a neighbour.

    Names must share one, and so must a word with many uses, such as "on", "one" or 上.
    """
    is_name = kind == "name"
    for step in (1, -1):
        neighbours = [(_neighbour(wanted, j, step), j) for j in theirs]
        beside = {word.key: j for word, j in neighbours if word.weight or is_name}
        for i in ours:
            if (key := _neighbour(found, i, step).key) in beside:
                return i, beside[key]
    if kind not in wordlists.CLASHES:  # two moods are known to be of one verb
        ours, theirs = _telling(found, ours), _telling(wanted, theirs)
    return (ours[0], theirs[0]) if ours and theirs and not is_name else None


def _neighbour(words: list[Word], index: int, step: int) -> Word:
    """The next word, or the figure that it leads to: "up 3%" is like "a fall of 3%"."""
    word = words[index + step]
    leads_on = step > 0 and word.weight == FUNCTION_WEIGHT and words[index + 2].is_figure
    return words[index + 2] if leads_on else word


def _telling(words: list[Word], indexes: list[int]) -> list[int]:
    return [i for i in indexes if words[i].weight >= FULL_WEIGHT and not words[i].is_character]


def _figures(words: list[Word], others: list[Word]) -> Iterator[_Stance]:
    """Numbers, IDs and links. A bare "4" is no rival to "4 days" or "GPT-4"."""
    ours = {index: word for index, word in enumerate(words) if word.is_figure}
    if not ours:
        return
    amounts = {word.amount for word in ours.values()}
    unmatched = [word for word in others if word.is_figure and word.amount not in amounts]
    bare = {part for word in unmatched for part in ([word.key] if word.unit else word.terms)}
    for index, word in ours.items():
        if word.unit or word.key not in bare:
            yield _WHICH_FIGURE, word.amount, index
    decimals = {index: word for index, word in ours.items() if "." in word.text and not word.unit}
    versions = _versions(words) | _versions(others) if decimals else ()
    for index, word in decimals.items():
        if word.key in versions:
            yield Choice("version", word.key), word.text, index


def _versions(words: list[Word]) -> set[str]:
    """The keys of the numbers whose last zero counts: 12.50 is 12.5, but Python 3.10 is not 3.1."""
    return {
        word.key
        for before, word in zip([END, *words], words)
        if word.kind == NUMBER and re.fullmatch(r"\d+\.\d*[1-9]0+", word.text)
        if word.text.endswith(".10")
        or before.base in _NUMBERED
        or before.text != before.text.lower()
    }


def figure_difference(one: Word, other: Word) -> str:
    """Name what differs between two figures."""
    if one.kind != NUMBER or other.kind != NUMBER:
        return lexicon.LINK if one.kind == lexicon.LINK else lexicon.ID
    if ":" in one.text + other.text and round(abs(one.value - other.value), 3) == 12:
        return "time"
    if one.value == other.value and one.unit != other.unit:
        return "unit or currency"
    return "sign" if one.value == -other.value else NUMBER


def _sides(words: list[Word], others: list[Word]) -> Iterator[_Stance]:
    """Opposites and known sets, such as the weekdays; and "lock" if either text has "unlock"."""
    prefixed = {word.unprefixed for word in words + others if word.unprefixed}
    for index, word in enumerate(words):
        if word.sides:
            yield from ((choice, side, index) for choice, side in word.sides.items())
    for index, word in enumerate(words if prefixed else []):
        if word.unprefixed or word.key in prefixed:
            for plain in prefixed.intersection((word.key, word.unprefixed)):
                yield Choice("prefix", plain), word.key, index


def _names(words: list[Word], others: list[Word]) -> Iterator[_Stance]:
    for index in find_names(words, unless_in={word.key for word in others}):
        yield _WHICH_NAME, words[index].key, index


def _moods(words: list[Word], others: list[Word]) -> Iterator[_Stance]:
    """The modality or tense of each word that could be a verb, and the word that shows it."""
    moods: dict[tuple[str, str], int] = {}
    helpers: list[int] = []
    for index, word in enumerate(words):
        if word.ends_clause:
            helpers = []
        elif word.base in _MOOD_OF or word.text.lower() in _MOOD_OF:
            helpers.append(index)
        elif word.weight >= FULL_WEIGHT and not word.is_figure and not word.text.endswith("ly"):
            for place in (*helpers, index):
                if mood := _mood(words, place, index):
                    moods.setdefault((word.key, mood), place)
                    break
            helpers = []
    for (verb, mood), place in moods.items():
        for choice, side in _CLASHES[mood]:
            yield Choice(choice.kind, (choice.sides, verb)), side, place


def _mood(words: list[Word], index: int, verb: int) -> str | None:
    """The mood that `words[index]` gives to `words[verb]`."""
    word, before, after = words[index], words[index - 1], words[index + 1]
    if index == verb:
        if word.ending == "ing":
            return "ongoing" if before.text in ("am", "is", "are") else None
        has_subject = before.base in PERSONS or before.base == "it" or before.weight >= FULL_WEIGHT
        return {"ed": "past", "s": "present"}.get(word.ending) if has_subject else None
    mood = _MOOD_OF.get(word.text.lower()) or _MOOD_OF[word.base]
    if mood in ("done", "ongoing") and word.text.isascii() and words[verb].ending != "ed":
        return None  # "has a warranty"
    if before.key == "not" or after.key == "not":
        return wordlists.NEGATED.get(word.base) or wordlists.NEGATED.get(mood, mood)
    return mood


# A negation.


def _opposite_or_negation(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """An opposite, a negation that only one text has, or one in each that the other has elsewhere.

    An opposite and a negation cancel: "not open" is "closed".
    """
    for yes, no in ((found, wanted), (wanted, found)):
        if yes[0].base in YES and no[0].base in NO and not no[1].weight:
            return Conflict("opposite", 0, 0)
    all_ours, all_theirs = find_negations(found), find_negations(wanted)
    ours, theirs = set(all_ours), set(all_theirs)  # those that no opposite cancels
    for kind, i, j in _rivals(found, wanted, _sides):
        our_not, their_not = _denial(found, i, all_ours), _denial(wanted, j, all_theirs)
        if kind not in ("opposite", "prefix") or bool(our_not) == bool(their_not):
            return Conflict(kind, i, j)
        ours -= our_not
        theirs -= their_not
    if len(ours) != len(theirs):
        extras = _extra(found, ours, wanted, theirs), _extra(wanted, theirs, found, ours)
        return Conflict("negation", *extras)
    moved = _affirmed(found, ours, wanted, theirs), _affirmed(wanted, theirs, found, ours)
    return None if None in moved else Conflict("negation", *moved)


def find_negations(words: list[Word]) -> set[int]:
    """The indexes of the words that deny something."""
    negations: set[int] = set()
    for index, word in enumerate(words):
        if word.negates and not _denies_nothing(words[index - 1], word, words[index + 1]):
            # "Did not fail" has two that cancel.
            earlier = word.key != "not" and _denial(words, index, negations, _DOUBLE_REACH)
            negations ^= earlier or {index}
    return negations


def _denies_nothing(before: Word, word: Word, after: Word) -> bool:
    if word.base == "nor" or (word.text, after.text) == ("No", "."):  # "neither … nor", "No. 5"
        return True
    if before.weight:  # 到了没? 是不是 and 有没有 ask a question
        asks = after.text == "?" or before.text[-1] in (after.text[:1], word.base[1:])
        return word.base in ("不", "没", "没有") and asks
    if word.base in ("no_problem", "没问题"):
        return not after.weight
    return word.base in ("no", "不", "нет") and after.text in (",", "!", "—")  # "No, it is closed"


def _denial(words: list[Word], index: int, negations: set[int], reach: int = _REACH) -> set[int]:
    """The negation that `words[index]` is, or stands under; an empty set if there is none."""
    for before in reversed(range(max(index - reach, 0), index + 1)):
        if words[before].ends_clause or before in negations:
            return negations & {before}
    return set()


def denied_by(words: list[Word], index: int) -> list[str]:
    """The keys of the words that the negation at `index` denies."""
    reached = takewhile(lambda word: not word.ends_clause, words[index : index + _REACH + 1])
    return [word.key for word in reached if word.weight > FUNCTION_WEIGHT and word.key != "not"]


def _extra(words: list[Word], ours: set[int], others: list[Word], theirs: set[int]) -> int | None:
    """If we have more negations, one of them: if possible, one that the other text lacks."""
    if len(ours) < len(theirs):
        return None
    denied = {key for index in theirs for key in denied_by(others, index)[:1]}
    return min(sorted(ours), key=lambda index: not denied.isdisjoint(denied_by(words, index)[:1]))


def _affirmed(
    words: list[Word], ours: set[int], others: list[Word], theirs: set[int]
) -> int | None:
    """One of our negations of a word that the other text has only in clauses without one."""
    affirmed: set[str] = set()
    denied: set[str] = set()
    for start, end in clauses(others) if ours else ():
        keys = affirmed if theirs.isdisjoint(range(start, end)) else denied
        keys.update(word.key for word in others[start:end])
    affirmed -= denied
    return next((i for i in sorted(ours) if affirmed.intersection(denied_by(words, i))), None)


# Two things that have changed places.


def _exchange(found: list[Word], wanted: list[Word], whole: bool) -> Conflict | None:
    """Two figures, two opposites or the ends of a route have changed places.

    In `whole` texts any two things count, unless the grammar turns their roles round.
    """
    for (first, their_first), (last, their_last) in _swapped_runs(found, wanted):
        one, between, other = found[first], found[first.stop : last.start], found[last]
        said = [word.base for word in between if word.base not in ARTICLES]
        is_list = said and said[0] in _LIST_JOINTS and said[-1] in _LIST_JOINTS
        # Without a word that stays between them, one has only moved: "brick wall", "wall of brick".
        # The 03/04 of a date is the exception.
        are_figures = one[-1].is_figure and other[0].is_figure
        are_figures = are_figures and one[-1].measure == other[0].measure  # not a rate and its year
        stays = _keys(between) & _keys(wanted[their_last.stop : their_first.start])
        if is_list or not (stays or (are_figures and not between)):
            continue
        are_alike = len(one + other) == 2 and (are_figures or one[0].sides.keys() & other[0].sides)
        is_route = found[first.start - 1].base in wordlists.ORIGIN_MARKS
        # "In Seattle in 1994" may come in either order.
        leads = {found[first.start - 1].base, found[last.start - 1].base}
        may_move = len(leads) == 1 and leads <= wordlists.PREPOSITIONS
        have_roles = whole and not may_move and _have_roles(one, between, other)
        have_roles = have_roles and _parts(found) != _parts(wanted)
        if are_alike or is_route or (have_roles and _voice(found) == _voice(wanted)):
            return Conflict("order", first.start, their_last.start)
    return None


def _swapped_runs(found: list[Word], wanted: list[Word]) -> list[tuple[list[slice], ...]]:
    """Pairs of shared runs of words that have changed places. A run has a slice of each text."""
    ours, theirs = _unique_words(found), _unique_words(wanted)
    shared = [key for key in ours if key in theirs]
    their_rank = {key: rank for rank, key in enumerate(sorted(shared, key=theirs.__getitem__))}
    runs = []
    for _, group in groupby(enumerate(shared), lambda ranked: their_rank[ranked[1]] - ranked[0]):
        keys = [key for _, key in group]
        runs.append([slice(index[keys[0]], index[keys[-1]] + 1) for index in (ours, theirs)])
    order = sorted(range(len(runs)), key=lambda number: runs[number][1].start)
    swaps = [(old, new) for old, new in enumerate(order) if old < new and order[new] == old]
    return [(runs[old], runs[new]) for old, new in swaps[:_MOST_EXCHANGES]]


def _unique_words(words: list[Word]) -> dict[str, int]:
    counts = Counter([word.key for word in words])
    return {word.key: i for i, word in enumerate(words) if word.weight and counts[word.key] == 1}


def _keys(words: list[Word]) -> set[str]:
    return {word.key for word in words if word.weight}


def _parts(words: list[Word]) -> set[tuple[str, ...]]:
    """The keys of each part that may stand anywhere, as both do in "A costs $5 and B costs $9"."""
    runs = groupby(words, lambda word: word.base in _PART_JOINTS)
    parts = {tuple(word.key for word in run if word.weight) for joins, run in runs if not joins}
    return parts - {()}


def _have_roles(one: list[Word], between: list[Word], other: list[Word]) -> bool:
    """Whether each of two runs names something whose place tells its part in the sentence."""
    is_equation = all(word.base in COPULAS for word in between if word.weight)
    # Two items may share a character that neither run has: the 教 of 基督教和犹太教.
    is_list = length_in_words(between) < 3 and any(word.base in CONJUNCTIONS for word in between)
    for run in (one, other):
        # A time, or a phrase that takes its preposition along, may stand anywhere.
        is_time = any(choice.kind == "time" for choice in run[0].sides)
        names = (word.base in PERSONS or word.weight >= FULL_WEIGHT for word in run)
        if is_time or run[0].base in wordlists.PREPOSITIONS or not any(names):
            return False
    return not (is_equation or is_list)


def _voice(words: list[Word]) -> tuple[int, bool]:
    """What turns roles round: each 被, "is paid" or "is cut by", and any "Ann's"."""
    said = [word for word in words if word.weight > FUNCTION_WEIGHT or word.base in ("be", "by")]
    passives = sum(word.base in wordlists.PASSIVE_MARKS for word in words)
    for helper, verb, after in zip(said, said[1:], [*said[2:], END]):
        passives += helper.base == "be" and (verb.ending == "ed" or after.base == "by")
    return passives, any(word.text.endswith("'s") for word in words)


def _other_voice(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """A passive keeps the order of an active: "Ann is paid by Bob" for "Ann pays Bob"."""
    if not any(word.base == "by" for word in found + wanted):
        return None
    ours, theirs = _verbs(found), _verbs(wanted)
    for (keys, is_passive), index in ours.items():
        if (keys, is_passive) not in theirs and (keys, not is_passive) in theirs:
            return Conflict("order", index, theirs[keys, not is_passive])
    return None


def _verbs(words: list[Word]) -> dict[tuple[Hashable, bool], int]:
    """Each word that is a passive or leads straight to an object, by its key and those by it."""
    content = [index for index, word in enumerate(words) if word.weight > FUNCTION_WEIGHT]
    verbs: dict[tuple[Hashable, bool], int] = {}
    for before, verb, after in zip(content, content[1:], content[2:]):
        is_passive = words[verb - 1].base == "be" and words[verb + 1].base == "by"
        if is_passive or after == verb + 1 or words[verb + 1].base in ARTICLES:
            verbs[(words[before].key, words[verb].key, words[after].key), is_passive] = verb
    return verbs


# A small word that changes much.


def other_small_word(found: list[Word], wanted: list[Word]) -> Conflict | None:
    """An "or" stands in place of an "and", or an "only" or an "at least" is left out.

    Such words have many uses, so they count only between the same two full words in both texts.
    """
    our_places, their_places = _small_words(found), _small_words(wanted)
    our_bases, their_bases = {word.base for word in found}, {word.base for word in wanted}
    for place, our_words in our_places.items():
        their_words = their_places.get(place, our_words)
        ours = [i for text, i in our_words.items() if text not in their_words]
        theirs = [j for text, j in their_words.items() if text not in our_words]
        if len(ours) == len(theirs) == 1:
            (i,), (j,) = ours, theirs
            sides = (_SMALL_SIDES.get(word.text.lower(), []) for word in (found[i], wanted[j]))
            for (choice, side), (their_choice, their_side) in product(*sides):
                is_result = choice.kind == "tense" and found[i + 1].ending == "ed"  # "was approved"
                if choice == their_choice and side != their_side and not is_result:
                    return Conflict(choice.kind, i, j)
        limits = _own_limit(found, ours, their_bases), _own_limit(wanted, theirs, our_bases)
        if limits != (None, None):
            return Conflict("limit", *limits)
    return None


def _small_words(words: list[Word]) -> dict[tuple[str, str], dict[str, int]]:
    """The small words with their indexes, under the keys of the two full words around them."""
    places: dict[tuple[str, str], dict[str, int]] = {}
    before = END
    between: dict[str, int] = {}
    for index, word in enumerate(words):
        if word is END or (word.weight >= FULL_WEIGHT and word.base not in _SMALL_WORDS):
            places.setdefault((before.key, word.key), {}).update(between)
            before, between = word, {}
        elif word.weight and word.base not in ARTICLES:
            between[word.text.lower()] = index
    return places


def _own_limit(words: list[Word], indexes: list[int], their_bases: set[str]) -> int | None:
    """One of `indexes` that sets a limit, where the other text sets none of its kind."""
    for index in indexes:
        word, before = words[index], words[index - 1]
        # "Only $5" sets no limit, and "over" sets one only before a number.
        if any(later.kind == NUMBER for later in words[index + 1 : index + 3]):
            is_limit, kin = word.base in BOUNDS, BOUNDS | wordlists.LOOSE_BOUNDS
        else:
            is_classifier = before.kind == NUMBER or before.base in wordlists.COUNTERS  # 一只猫
            is_limit, kin = word.base in LIMITS and not is_classifier, LIMITS
        if is_limit and kin.isdisjoint(their_bases):
            return index
    return None


# One word put in place of another.


class Gap(NamedTuple):
    """A run of words that the other text lacks."""

    words: list[Word]  # less the function words
    start: int
    end: int
    place: tuple[str, str]  # the keys of the words on either side


def other_word(
    found: list[Word], wanted: list[Word], *, may_say_more: bool = False
) -> Conflict | None:
    """The texts have different words at one place: "take aspirin" for "take ibuprofen".

    The two may be synonyms that no list holds. The longer a text is, and the more of it is
    reworded, the likelier that is, so the rule narrows as the texts grow.
    """
    theirs = find_gaps(wanted, found)
    ours = find_gaps(found, wanted) if theirs else []
    if not ours:
        return None
    length = max(length_in_words(wanted), 0 if may_say_more else length_in_words(found))
    if may_say_more:  # then words that stand in the place of none are no difference
        befores, afters = ({gap.place[side] for gap in theirs} for side in (0, 1))
        ours = [gap for gap in ours if gap.place[0] in befores or gap.place[1] in afters]
    if length <= _SENTENCE:  # a "Sure," or a "usually" is no sign of rewording
        ours, theirs = ([gap for gap in gaps if _is_particular(gap)] for gaps in (ours, theirs))
    differences = max(len(ours), len(theirs))
    is_one_sentence = not any(word.text in (".", "。") for word in found[:-2])
    for our, their in product(ours, theirs) if differences <= 2 else ():
        before, after = found[our.start - 1], found[our.end]
        if differences == 1 and length <= _SENTENCE:
            # X has one place in "X is the capital" and in "the capital is X".
            is_equated = before.base in COPULAS or after.base in COPULAS
            counts = is_equated or any(map(eq, our.place, their.place))
        elif our.place != their.place or length <= _SHORT:
            counts = our.place == their.place
        elif differences == 1 and length <= _LONG_SENTENCE and is_one_sentence:
            counts = before.base in ARTICLES or not after.weight
        else:  # a clause keeps its news for the end: "he complains about the food"
            are_last = not found[our.start + 1].weight and not wanted[their.start + 1].weight
            counts = are_last and before.base in wordlists.BEFORE_A_NOUN
        if counts and _names_a_thing(our, their) and _names_a_thing(their, our):
            return Conflict("word", our.start, their.start)
    return None


def find_gaps(words: list[Word], others: list[Word]) -> list[Gap]:
    """The runs of `words` that `others` lack. A word that is replaced throughout is one gap."""
    ours = ["", *[word.key for word in words if word.weight > FUNCTION_WEIGHT], ""]
    theirs = ["", *[word.key for word in others if word.weight > FUNCTION_WEIGHT], ""]
    their_counts = Counter(theirs)
    counted = Counter(ours).items() - their_counts.items()
    surplus = {key for key, times in counted if times > their_counts[key]}
    if not surplus:
        return []
    # Of a word that comes twice here and once there, the one with other neighbours is new.
    known = set(zip(theirs, theirs[1:], theirs[2:]))
    triples = enumerate(zip(ours, ours[1:], ours[2:]))
    places = [place for place, keys in triples if keys[1] in surplus and keys not in known]
    indexes = [index for index, word in enumerate(words) if word.weight > FUNCTION_WEIGHT]
    gaps = {}
    for _, group in groupby(enumerate(places), lambda ranked: ranked[1] - ranked[0]):
        run = [place for _, place in group]
        new = [words[indexes[place]] for place in run]
        between = ours[run[0]], ours[run[-1] + 2]
        gaps[_letters(new)] = Gap(new, indexes[run[0]], indexes[run[-1]] + 1, between)
    return list(gaps.values())


def _letters(words: list[Word]) -> str:
    return "".join([word.text for word in words]).lower()


def _is_particular(gap: Gap) -> bool:
    """A light word may stand for many: "get" for "collect"."""
    return any(word.weight >= FULL_WEIGHT or word.sides for word in gap.words)


def _names_a_thing(gap: Gap, other: Gap) -> bool:
    """Whether `gap` names one thing, and as far as we can tell not the one that `other` does."""
    ours, theirs = gap.words, other.words
    is_one_name = all(word.text[0].isupper() for word in ours)
    is_rewording = length_in_words(ours) >= _REWORDING and not is_one_name
    if is_rewording or len(ours[0].text) > _LONGEST_WORD or not _is_particular(gap):
        return False
    broader = _BROADER.get(ours[-1].key, "")  # a boy is a child, and so a person
    is_kind = len(theirs) == 1 and theirs[0].key in (broader, _BROADER.get(broader))
    is_compound = _letters(ours) == _letters(theirs)  # "check out", "checkout"
    # The other rules know figures, opposites and negations, and have found these to agree.
    for one, rival in product(ours, theirs):
        shared_kinds = [choice.kind for choice, _ in one.sides.items() & rival.sides.items()]
        if "opposite" in shared_kinds or (one.is_figure and rival.is_figure):
            return False
    deny_alike = any(word.negates for word in ours) == any(word.negates for word in theirs)
    return deny_alike and not (is_kind or is_compound)


# Finding the clause to compare with.


class Clause(NamedTuple):
    words: list[Word]  # with a pause at the end
    start: int  # among the words that it was cut from
    topic: Topic
    sentence: str


def split_clauses(
    words: list[Word], topic_of: Callable[[list[Word]], Topic], sentence: str = ""
) -> Iterator[Clause]:
    for start, end in clauses(words):
        clause = [*words[start:end], END]
        yield Clause(clause, start, topic_of(clause), sentence)


class ClauseIndex:
    """The clauses of a text, indexed by what they are about."""

    def __init__(self, stated: Iterable[Clause]) -> None:
        self._by_term: dict[str, list[Clause]] = {}
        for clause in stated:
            for term in clause.topic:
                self._by_term.setdefault(term, []).append(clause)

    def best_fits(self, topic: Topic) -> list[Clause]:
        """The clauses that speak of the most of `topic`; none if no clause has any of it."""
        holders = [self._by_term[term] for term in topic if term in self._by_term]
        rarest = sorted(holders, key=len)[:_RAREST_TERMS]
        candidates = {id(clause): clause for some in rarest for clause in some[:_MOST_CANDIDATES]}
        sizes = [len(spoken_of(topic, clause)) for clause in candidates.values()]
        most = max(sizes, default=0)
        return [clause for clause, size in zip(candidates.values(), sizes) if size == most]


def spoken_of(topic: Topic, clause: Clause) -> set[str]:
    """The terms of `topic` that `clause` has, or has a rival for: "is free" for "costs $5"."""
    shared = topic.keys() & clause.topic.keys()
    asking = [term for term, word in topic.items() if word.questions and term not in shared]
    if not asking:
        return shared
    rivals = [word for term, word in clause.topic.items() if word.questions and term not in topic]
    answered = {question for rival in rivals for question in rival.questions}
    return shared.union(term for term in asking if answered.intersection(topic[term].questions))


# Showing a conflict.


def describe_conflict(
    conflict: Conflict, text: str, found: list[Word], source: str, wanted: list[Word], label: str
) -> dict[str, str]:
    """The lines of a failure that name a conflict of the answer with `source`, and show both."""
    kind, ours, theirs = conflict
    texts = text_at(kind, found, ours, wanted), text_at(kind, wanted, theirs, found)
    one, other = (repr(text) if text else "none" for text in texts)
    if kind == "negation" and None not in (ours, theirs):
        other += " elsewhere"
    return {
        "conflict": f"{kind} ({label}: {other}, answer: {one})",
        label: _excerpt_at(source, wanted, theirs or 0),
        "answer": _excerpt_at(text, found, ours or 0),
    }


def text_at(kind: str, words: list[Word], index: int | None, others: list[Word]) -> str:
    """What a text has at a conflict. A name or a substitute may take several words."""
    if index is None:
        return ""
    for gap in find_gaps(words, others) if kind in ("name", "word") else []:
        if gap.start <= index < gap.end:
            return joined(words[gap.start : gap.end])
    return words[index].text


def _excerpt_at(text: str, words: list[Word], index: int) -> str:
    """Quote `text` about where `words[index]` stands."""
    text = clean(text)
    searched = simplified(text)
    start = end = 0
    for word in words[: index + 1]:
        opening = word.text.partition(" ")[0]
        found = searched.find(opening, end, end + len(opening) + _LONGEST_GAP)
        if found >= 0:
            start, end = found, found + len(opening)
    return excerpt(text, start, end)
