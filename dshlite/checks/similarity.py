"""An answer says what was expected, by some scorer's measure.

The two scorers that need no model are here. Each counts shared words, and then asks `conflicts.py`
whether the texts disagree in spite of them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import chain, groupby
from math import floor, fsum, isfinite, sqrt
from numbers import Real
from operator import attrgetter
from typing import NamedTuple

from ..text import lexicon
from ..text.amounts import NUMERALS, read_number
from ..text.display import excerpt
from ..text.folding import clean, simplified
from ..text.lexicon import (
    CACHED_WORDS,
    COMMON_WEIGHT,
    FULL_WEIGHT,
    FUNCTION_WEIGHT,
    NUMBER,
    Word,
    stem,
)
from ..text.wordlists import NO, YES
from ..text.words import (
    CHINESE_RUN,
    has_words,
    joined,
    read_words,
    rounded_numbers,
    unrounded,
    without_courtesies,
)
from . import conflicts
from .conflicts import Conflict, find_conflict
from .restatements import conflict_near_match, find_misstatement
from .result import DEFAULT_SIMILARITY, Result, Scorer, Synonyms, Texts, check, explain, read

_ASK_A_JUDGE = "get a second opinion with second_opinion = True"
_REWORD = f"if other wording will do, list several texts, use Embeddings(...) or {_ASK_A_JUDGE}"
_USE_COVERAGE = "the answer holds the expected words and more; if that is fine, use scorer=coverage"

_ROUNDING = 1e-6  # a cosine of single-precision vectors may miss 1 by this much
_RELATED = 0.45  # texts that score less have too little in common to be said to conflict
_CEILING = DEFAULT_SIMILARITY - 0.01  # the best score of texts that conflict
# A word put for another may be an unlisted synonym, so it costs a text only its pass.
_CLOSE = 0.7
_TRIGRAM_WEIGHT = 0.2
_SHARED_NEGATION_WEIGHT = 2.0  # to deny a thing is much of what a text says about it
_BEFORE_A_THING = ("a", "an", "the", "your", "our")
_KINDRED = 0.7  # the credit for a word of which the other text has only the root

# With a shorter answer or a longer expected text, nearly every clause would be read anyway.
_SHORTEST_ANSWER = 150  # characters
_MOST_WORDS = 40
_CLAUSE_END = r"[,.:;!?。、](?![0-9a-z])"
_IRREGULAR = frozenset(lexicon.IRREGULAR.values())
_DIGITS = "0123456789"
_FIRST_DIGITS = {numeral: f"{read_number((numeral,))[0]:e}"[0] for numeral in NUMERALS}

_EXAMPLE = 'such as same=[("shipped", "dispatched")]'
# Chinese has no spaces, so only a letter or digit of an alphabet makes a longer word.
_LETTER = "[0-9A-Za-zÀ-ɏͰ-ԯ]"
_ENDING = "(?:s|es|d|ed|ing)?"

_MOST_NAMED_RUNS = 10
_MOST_NAMED_WORDS = 10  # of one run
_MOST_NAMED_CHARACTERS = 60


class _Scored(NamedTuple):
    """A score, and what a failure is explained from. A user's own scorer gives only the score."""

    score: float
    found: list[Word]  # the words of the answer
    wanted: list[Word]  # and of the expected text
    conflict: Conflict | None = None
    texts: tuple[str, str] | None = None  # two sentences, if those words are only theirs
    terms: set[str] | None = None  # the vocabulary of `found`, if the scorer worked it out


@check
def similar(
    answer: object,
    expected: Texts,
    threshold: float | None = None,
    *,
    scorer: Scorer | None = None,
    same: Synonyms = (),
) -> Result:
    """The answer's score against `expected`, or the best of several, reaches the threshold.

    `same` lists groups of words that count as equal.
    """
    threshold = DEFAULT_SIMILARITY if threshold is None else parse_threshold(threshold)
    references = parse_texts(expected, "expected")
    scorer = parse_scorer(scorer)
    usual = parse_same(same)
    text = read(answer)
    scored = [_score(scorer, reworded(text, usual), reworded(one, usual)) for one in references]
    best, reference = max(zip(scored, references), key=lambda pair: pair[0].score)
    if best.score >= threshold or (best.score > 0 and best.score >= threshold - _ROUNDING):
        return Result(True, value=best.score, score=best.score)
    headline = f"similarity {shown(best.score)} is below the threshold {threshold:g}"
    if len(references) > 1:
        headline += f" for the best of {len(references)} expected texts"
    message = explain(headline, **_describe_failure(best, scorer, text, reference))
    return Result(False, message, value=best.score, score=best.score)


def bag_of_words(answer: str, expected: str) -> float:
    """The cosine of the two texts' words, from 0 to 1; below 0.75 if the texts conflict.

    A word counts once however often it comes, and a function word hardly counts.
    """
    return _compare_bags(answer, expected).score


def coverage(answer: str, expected: str) -> float:
    """The share of `expected` that `answer` holds, from 0 to 1, however much more it says.

    It is below 0.75 if the part of the answer that restates `expected` conflicts with it.
    """
    return _compare_coverage(answer, expected).score


def cap_on_conflict(score: float, answer: str, expected: str) -> float:
    """Keep `score` below the default threshold if the texts conflict; 0 if either has no words.

    This serves a scorer that knows synonyms, so one ordinary word put for another is left to it.
    """
    return _compare_whole(score, *unrounded(_claims(answer), _claims(expected))).score


def _score(scorer: Scorer, answer: str, expected: str) -> _Scored:
    if scorer is bag_of_words:
        return _compare_bags(answer, expected)
    if scorer is coverage:
        return _compare_coverage(answer, expected)
    score: object = scorer(answer, expected)
    if not isinstance(score, (float, Real)):  # NumPy's numbers are Real
        raise TypeError(f"the scorer returned {score!r}; it must return a float from 0 to 1")
    value = float(score)
    if not isfinite(value) or value > 1 + _ROUNDING:
        raise ValueError(f"the scorer returned {score!r}; scale its result to a number up to 1")
    if getattr(scorer, "checks_conflicts", False) is not True:
        return _Scored(value, [], [])
    found, wanted = unrounded(_claims(answer), _claims(expected))
    return _Scored(value, found, wanted, _compare_whole(value, found, wanted).conflict)


@lru_cache(maxsize=8)  # many answers are compared with one expected text
def _claims(text: str) -> list[Word]:
    """The words of `text` less its courtesies, unless it has nothing else."""
    words = read_words(text)
    claimed = without_courtesies(words)
    return claimed if has_words(claimed) else words


def _capped(score: float, floor: float = _RELATED) -> float:
    """Press the scores from `floor` up under the default threshold, and keep their order."""
    if score <= floor:
        return score
    shortfall = max(1 - score, 0) / (1 - floor)
    return _CEILING - (_CEILING - floor) * shortfall


# The bag of words.


def _compare_bags(answer: str, expected: str) -> _Scored:
    found, wanted = unrounded(_claims(answer), _claims(expected))
    ours, theirs = _bag(found), _bag(wanted)
    if "not" in ours and "not" in theirs:
        ours["not"] = theirs["not"] = _SHARED_NEGATION_WEIGHT
    shared = fsum([min(weight, theirs[term]) for term, weight in ours.items() if term in theirs])
    cosine = shared and min(shared / sqrt(fsum(ours.values()) * fsum(theirs.values())), 1.0)
    scored = _compare_whole(cosine, found, wanted)
    if scored.conflict or cosine <= _RELATED:
        return scored
    conflict = conflicts.other_word(found, wanted)
    return _Scored(_capped(cosine, floor=_CLOSE) if conflict else cosine, found, wanted, conflict)


def _compare_whole(score: float, found: list[Word], wanted: list[Word]) -> _Scored:
    """Look for a conflict anywhere in two texts that have been given `score`."""
    if not has_words(found) or not has_words(wanted):
        return _Scored(0.0, found, wanted)
    conflict = find_conflict(found, wanted, whole=True) if score > _RELATED else None
    return _Scored(_capped(score) if conflict else score, found, wanted, conflict)


def _bag(words: list[Word]) -> dict[str, float]:
    """The terms of `words`, with their weights."""
    terms: dict[str, float] = {}
    for word in dict.fromkeys(words):
        terms.update(_with_trigrams(word) if word.is_spelt else word.terms)
    return terms


@lru_cache(maxsize=CACHED_WORDS)
def _with_trigrams(word: Word) -> dict[str, float]:
    """Kindred words share these, and by them a long word, likely a rare one, counts for more."""
    padded = f"<{next(iter(word.terms))}>"
    trigrams = ["#" + padded[start : start + 3] for start in range(len(padded) - 2)]
    return word.terms | dict.fromkeys(trigrams, _TRIGRAM_WEIGHT)


# Coverage.


def _compare_coverage(answer: str, expected: str) -> _Scored:
    relevant = _relevant_clauses(answer, expected)
    scored = _cover(read_words(relevant), _claims(expected))
    # The light words of other clauses may decide a near miss, and a conflict is shown among them.
    if _RELATED < scored.score < DEFAULT_SIMILARITY and relevant != answer:
        scored = _cover(read_words(answer), _claims(expected))
    if scored.conflict or scored.score <= _CLOSE:
        return scored
    misstated = find_misstatement(answer, expected)
    if not misstated:
        return scored
    conflict, said, statement = misstated
    texts = said.sentence, statement.sentence
    return _Scored(
        _capped(scored.score, floor=_CLOSE), said.words, statement.words, conflict, texts
    )


def _cover(found: list[Word], wanted: list[Word]) -> _Scored:
    found, wanted = unrounded(found, _without_middle_name(wanted, found))
    terms = vocabulary(found)
    share = _share_covered(found, wanted, terms)
    conflict = conflict_near_match(found, wanted) if share > _RELATED else None
    return _Scored(_capped(share) if conflict else share, found, wanted, conflict, terms=terms)


def _without_middle_name(wanted: list[Word], found: list[Word]) -> list[Word]:
    """If only "Wilhelm Conrad Röntgen" is expected, "Wilhelm Röntgen" will do.

    A thing, unlike a person, has an article: "the Business Plan" is no "Business Plus Plan".
    """
    name = wanted[:-1]
    if len(name) != 3 or not all(word.is_spelt and word.text.istitle() for word in name):
        return wanted
    for index, (first, last) in enumerate(zip(found, found[1:])):
        is_a_thing = found[index - 1].base in _BEFORE_A_THING or last.base in lexicon.KNOWN
        if (first.text, last.text) == (name[0].text, name[2].text) and not is_a_thing:
            return [name[0], *wanted[2:]]
    return wanted


def _share_covered(found: list[Word], wanted: list[Word], terms: set[str]) -> float:
    """The share of `wanted`, by weight, that is among `found`. A missing figure weighs most."""
    # A Chinese character counts half where the answer has it only in other company.
    pairs = chinese_pairs(wanted)
    text = _keys_in_a_row(found) if pairs else ""
    sure_terms = terms - strays(pairs, zip(text, text[1:])) if pairs else terms
    have = lack = 0.0
    for word in {word.key: word for word in wanted if word.weight}.values():
        part = held(word, terms)
        if part and pairs:
            part = (part + held(word, sure_terms)) / 2
        have += word.weight * part
        lack += word.weight * (1 - part) * (lexicon.NUMBER_WEIGHT if word.is_figure else 1)
    return have / (have + lack) if have else 0.0


def vocabulary(words: Iterable[Word]) -> set[str]:
    """The keys, roots and terms of `words`."""
    distinct = set(words)
    terms = {word.key for word in distinct}
    terms.update([word.root for word in distinct])
    terms.update(chain.from_iterable(map(attrgetter("terms"), distinct)))
    return terms


def held(word: Word, terms: set[str]) -> float:
    """How much of `word` is among `terms`, from 0 to 1."""
    if word.key in terms:
        return 1.0
    if terms.isdisjoint(word.terms):
        return _KINDRED if word.root in terms else 0.0
    part = sum(weight for term, weight in word.terms.items() if term in terms)
    return part / sum(word.terms.values())


def chinese_pairs(words: list[Word]) -> set[tuple[str, str]]:
    """The Chinese characters that stand side by side, function words aside."""
    text = _keys_in_a_row(words)
    runs = [] if text.isascii() else re.findall(CHINESE_RUN, text)
    return {pair for run in runs for pair in zip(run, run[1:])}


def _keys_in_a_row(words: list[Word]) -> str:
    return "".join([word.key for word in words if word.weight != FUNCTION_WEIGHT])


def strays(pairs: set[tuple[str, str]], others: Iterable[tuple[str, str]]) -> set[str]:
    """The characters of `pairs` that are in no pair of `others`: 南京 and 北方 are not 北京."""
    return set().union(*pairs).difference(*pairs.intersection(others))


def _relevant_clauses(answer: str, expected: str) -> str:
    """The clauses of a long answer that may hold a word of `expected`, and an opening yes or no.

    To search for a few letters of each word is far quicker than to read every word of the answer.
    Letters that lead to some other word cost only time, since their clause is then read properly.
    """
    fragments = _fragments(expected) if len(answer) >= _SHORTEST_ANSWER else None
    if not fragments:
        return answer
    text = simplified(clean(answer))
    lines = re.sub(_CLAUSE_END, "\n", text.casefold()) + "\n"  # a clause on each
    if len(lines) != len(text) + 1:  # a letter such as ß has moved the rest
        return answer
    ends: dict[int, int] = {}  # of each clause to keep, by its start
    if lines.lstrip("#>*_\"' ").startswith(YES + NO):
        ends[0] = lines.index("\n") + 1
    for fragment in filter(lines.__contains__, fragments):
        end = 0
        while (place := lines.find(fragment, end)) >= 0:
            end = ends[lines.rfind("\n", 0, place) + 1] = lines.index("\n", place) + 1
    return " ".join([text[start : ends[start]] for start in sorted(ends)])


@lru_cache(maxsize=8)
def _fragments(expected: str) -> set[str]:
    """Nothing if every clause must be read, as it must to find what "about 30" stands for."""
    wanted = _claims(expected)
    if len(wanted) > _MOST_WORDS or rounded_numbers(wanted):
        return set()
    return set().union(*[_fragments_of(word) for word in wanted if word.weight >= FULL_WEIGHT])


@lru_cache(maxsize=CACHED_WORDS)
def _fragments_of(word: Word) -> set[str]:
    """Any way to write `word`, or a word that earns it some credit, holds one of these."""
    if word.kind == NUMBER:
        return _fragments_of_number(word)
    if word.is_figure:
        return set(word.terms)
    fragments = {_fragment(word.base)}
    for term, weight in word.terms.items():
        if weight > COMMON_WEIGHT and term != "not":
            fragments |= {_opening(term), *_other_spellings().get(_opening(term), ())}
    if any(choice.kind == "month" for choice in word.sides):  # 2026-09-14, 九月
        fragments |= {*_DIGITS, "月"}
    return fragments


def _fragments_of_number(number: Word) -> set[str]:
    """In any spelling, a number has a figure or a numeral that opens with its first digit."""
    if ":" in number.text:  # 21:00 is "nine pm" too
        return {*_DIGITS, *NUMERALS}
    counts, fragments = [number.value], set()
    for spelling, unit in lexicon.UNITS.items():
        if number.unit and unit.measure == number.measure:
            count = round(number.value * number.unit.size / unit.size, 9)
            if 0.1 <= abs(count) < 10_000 and count == round(count, 3):  # not 30 days in seconds
                counts.append(count)
            if count == 1:  # "a week"
                fragments.add(_fragment(spelling))
    # 29.6 may be "about 30".
    digits = {f"{abs(count):.{places}e}"[0] for count in counts for places in (0, 9)}
    return fragments | digits | {word for word, digit in _FIRST_DIGITS.items() if digit in digits}


@cache
def _other_spellings() -> dict[str, set[str]]:
    """The fragments of the words that are read as another, under each opening of that other."""
    spellings: dict[str, set[str]] = {}
    for entry in lexicon.READ_AS_ANOTHER:
        head = lexicon.head_of(lexicon.IRREGULAR.get(entry, entry))
        # A Chinese word earns credit by each of its characters.
        for term in head if lexicon.is_unspaced(head) else [stem(head)]:
            spellings.setdefault(_opening(term), set()).add(_fragment(entry))
    return spellings


def _opening(term: str) -> str:
    """What the words with this stem, and their kindred, open with: "tr" for "try" and "tries"."""
    return term[: lexicon.ROOT_LETTERS].casefold().rstrip("yz") or term


def _fragment(entry: str) -> str:
    """What every form of a listed word or phrase holds."""
    words = entry.casefold().split("_")
    regular = [word for word in words if word not in _IRREGULAR]  # "sell out" may be "sold out"
    word = max(regular or words, key=len)
    opening = _opening(stem(word))
    return opening if word.startswith(opening) else word


# The arguments.


def parse_threshold(threshold: object) -> float:
    problem = f"threshold is {threshold!r}; give a number from 0 to 1"
    if not isinstance(threshold, (float, Real)) or isinstance(threshold, bool):
        raise TypeError(
            problem + ("; pass a message as msg=" if isinstance(threshold, str) else "")
        )
    value = float(threshold)
    if not 0 <= value <= 1:
        raise ValueError(problem + (f", such as {value / 100:g}" if 1 < value <= 100 else ""))
    return value


def parse_texts(texts: object, name: str) -> list[str]:
    """Validate a text, or a list of them, and leave out the blank ones."""
    if isinstance(texts, (str, bytes, Mapping)) or not isinstance(texts, Iterable):
        texts = [texts]
    listed = []
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(
                f"{name} is a string or a list of strings, not {type(text).__name__}; pass the text"
            )
        if text.strip():
            listed.append(text)
    if not listed:
        raise ValueError(f"{name} is empty, so there is nothing to compare the answer with")
    return listed


def parse_scorer(scorer: Scorer | None) -> Scorer:
    if scorer is None:
        return bag_of_words
    if not callable(scorer) or isinstance(scorer, type):
        raise TypeError(
            f"scorer is {scorer!r}; give a function (answer, expected) -> float, "
            "such as dshlite.coverage or Embeddings(...)"
        )
    return scorer


def parse_same(same: Synonyms) -> dict[str, str]:
    """Validate `same`, and map each word or phrase in it to the first of its group."""
    if not isinstance(same, Iterable):
        raise TypeError(f"same is {same!r}; give a list of groups of words, {_EXAMPLE}")
    usual: dict[str, str] = {}
    for group in same:
        is_group = isinstance(group, Iterable) and not isinstance(group, str)
        words = list(group) if is_group else []
        if not is_group or not all(isinstance(word, str) for word in words):
            raise TypeError(f"same holds {group!r}; give a list of groups of words, {_EXAMPLE}")
        words = [" ".join(simplified(clean(word)).lower().split()) for word in words]
        if len(words) < 2 or not all(words):
            raise ValueError(
                f"same holds {group!r}; each group needs two words or more, {_EXAMPLE}"
            )
        # Groups that share a word are one group.
        firsts = {usual[word] for word in words if word in usual}
        words += [word for word, first in usual.items() if first in firsts]
        usual.update(dict.fromkeys(words, words[0]))
    return usual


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


# The failure.


def _describe_failure(scored: _Scored, scorer: Scorer, text: str, expected: str) -> dict[str, str]:
    """The lines under a failure's headline."""
    found, wanted, conflict = scored.found, scored.wanted, scored.conflict
    if conflict:
        text, expected = scored.texts or (text, expected)
        details = conflicts.describe_conflict(conflict, text, found, expected, wanted, "expected")
        # Most conflicts are plain faults, but these may be harmless.
        if conflict.kind in ("order", "conjunction", "limit"):
            details["fix"] = (
                f"if the {conflict.kind} makes no difference, list both texts; or {_ASK_A_JUDGE}"
            )
        elif conflict.kind in ("word", "name"):
            ours = conflicts.text_at(conflict.kind, found, conflict.ours, wanted)
            theirs = conflicts.text_at(conflict.kind, wanted, conflict.theirs, found)
            details["fix"] = (
                f"if they mean the same, pass same=[{(theirs, ours)}]; or {_ASK_A_JUDGE}"
            )
        return details
    details = {"expected": excerpt(expected), "answer": excerpt(text)}
    if found and not (has_words(wanted) and any(map(str.isalnum, text))):
        details["fix"] = "a text with no words scores 0; use assertEqual for symbols"
    elif scorer is bag_of_words or scorer is coverage:
        terms = scored.terms or vocabulary(found)
        runs = groupby(wanted, lambda word: word.weight >= FULL_WEIGHT and held(word, terms) < 0.5)
        details["missing"] = name_words(run for is_missing, run in runs if is_missing)
        details["fix"] = _REWORD
        if scorer is bag_of_words and coverage(text, expected) >= DEFAULT_SIMILARITY:
            details["fix"] = _USE_COVERAGE
    return details


def shown(score: float) -> str:
    """Rounded down, so that a failing 0.749 does not read as 0.75."""
    return f"{floor(score * 100 + _ROUNDING) / 100:.2f}"


def name_words(runs: Iterable[Iterable[Word]]) -> str:
    """List the first few runs of words as they were written."""
    texts: dict[str, None] = {}
    for run in runs:
        if len(texts) == _MOST_NAMED_RUNS:
            return f"{', '.join(texts)} and more"
        texts[repr(joined(list(run)[:_MOST_NAMED_WORDS])[:_MOST_NAMED_CHARACTERS])] = None
    return ", ".join(texts)
