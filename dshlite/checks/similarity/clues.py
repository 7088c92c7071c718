"""Find the clauses of a long answer that may hold a word of a short expected text.

To search for a few letters of each word is far quicker than to read every word of the answer.
A clue that leads to some other word costs only time, since its clause is then read properly.
"""

from __future__ import annotations

import re
from functools import cache, lru_cache

from ...text import tables
from ...text.folding import clean, simplified
from ...text.lexicon import CACHED_WORDS, COMMON_WEIGHT, ROOT_LETTERS, head_of
from ...text.numbers import NUMERALS, read_number
from ...text.scale import rounded_numbers
from ...text.stems import stem
from ...text.word import FULL_WEIGHT, NUMBER, Word
from .comparison import claims
from .conflicts.sides import NO, YES

# With a shorter answer or a longer expected text, nearly every clause would be read anyway.
_SHORTEST_ANSWER = 150  # characters
_MOST_WORDS = 40
_CLAUSE_END = r"[,.:;!?。、](?![0-9a-z])"
_IRREGULAR = frozenset(tables.IRREGULAR.values())
_MARKUP = "#>*_\"' "
_DIGITS = "0123456789"
_LEAST_COUNT, _MOST_COUNT = 0.1, 10_000  # nobody gives 30 days in seconds


def relevant_clauses(answer: str, expected: str) -> str:
    """The clauses with a clue to a full word of `expected`, and an opening yes or no."""
    clues = _clues(expected) if len(answer) >= _SHORTEST_ANSWER else None
    if not clues:
        return answer
    text = simplified(clean(answer))
    lines = re.sub(_CLAUSE_END, "\n", text.casefold()) + "\n"  # a clause on each
    if len(lines) != len(text) + 1:  # a letter such as ß has moved the rest
        return answer
    ends: dict[int, int] = {}  # of each clause to keep, by its start
    if lines.lstrip(_MARKUP).startswith(YES + NO):
        ends[0] = lines.index("\n") + 1
    for clue in filter(lines.__contains__, clues):
        place = lines.find(clue)
        while place >= 0:
            start, end = lines.rfind("\n", 0, place) + 1, lines.index("\n", place) + 1
            ends[start] = end
            place = lines.find(clue, end)
    return " ".join([text[start : ends[start]] for start in sorted(ends)])


@lru_cache(maxsize=8)
def _clues(expected: str) -> set[str] | None:
    """None if every clause must be read, as it must to find what "about 30" stands for."""
    wanted = claims(expected)
    if len(wanted) > _MOST_WORDS or rounded_numbers(wanted):
        return None
    return {clue for word in wanted if word.weight >= FULL_WEIGHT for clue in _clues_to(word)}


@lru_cache(maxsize=CACHED_WORDS)
def _clues_to(word: Word) -> set[str]:
    """Any way to write `word`, or a word that earns it some credit, holds one of these."""
    if word.kind == NUMBER:
        return _clues_to_number(word)
    if word.is_figure:
        return set(word.terms)
    clues = {_clue(word.base)}
    telling_terms = {term for term, weight in word.terms.items() if weight > COMMON_WEIGHT}
    for opening in map(_opening, telling_terms - {"not"}):
        clues |= {opening, *_listed_spellings().get(opening, ())}
    if any(choice.kind == "month" for choice, _ in word.sides):  # 2026-09-14, 九月
        clues |= {*_DIGITS, "月"}
    return clues


def _clues_to_number(number: Word) -> set[str]:
    """In any spelling, a number has a figure or a numeral that opens with its first digit."""
    if ":" in number.text:  # 21:00 is "nine pm" too
        return {*_DIGITS, *NUMERALS}
    counts, clues = [number.value], set()
    for spelling, unit in tables.UNITS.items():
        if number.unit and unit.measure == number.measure:
            count = round(number.value * number.unit.size / unit.size, 9)
            if _LEAST_COUNT <= abs(count) < _MOST_COUNT and count == round(count, 3):
                counts.append(count)
            if count == 1:  # "a week"
                clues.add(_clue(spelling))
    # 29.6 may be "about 30".
    digits = {f"{abs(count):.{places}e}"[0] for count in counts for places in (0, 9)}
    return clues.union(digits, *(_numerals().get(digit, ()) for digit in digits))


@cache
def _numerals() -> dict[str, set[str]]:
    """The words for numbers, under their first digit."""
    numerals: dict[str, set[str]] = {}
    for numeral in NUMERALS:
        value, _ = read_number((numeral,))
        numerals.setdefault(f"{value:e}"[0], set()).add(numeral)
    return numerals


@cache
def _listed_spellings() -> dict[str, set[str]]:
    """The clues to the words that are read as another, under each opening of that other."""
    spellings: dict[str, set[str]] = {}
    for entry in (*tables.IRREGULAR, *tables.SYNONYMS, *tables.NEAR_SYNONYMS, *tables.NEGATIVES):
        head = head_of(tables.IRREGULAR.get(entry, entry))
        # A Chinese word earns credit by each of its characters.
        for term in head if tables.is_unspaced(head) else [stem(head)]:
            spellings.setdefault(_opening(term), set()).add(_clue(entry))
    return spellings


def _opening(term: str) -> str:
    """What the words with this stem, and their kindred, open with: "tr" for "try" and "tries"."""
    return term[:ROOT_LETTERS].casefold().rstrip("yz") or term


def _clue(entry: str) -> str:
    """What every form of a listed word or phrase holds."""
    words = entry.casefold().split("_")
    regular = [word for word in words if word not in _IRREGULAR]  # "sell out" may be "sold out"
    word = max(regular or words, key=len)
    opening = _opening(stem(word))
    return opening if word.startswith(opening) else word
