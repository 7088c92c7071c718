"""An answer says only what its context says, as far as words can show.

Three things fail it, in this order: a detail that the context lacks, a clause that conflicts with
the one it restates, and a sentence of which the context holds too few words.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import dropwhile, groupby
from typing import NamedTuple

from ..text import lexicon, wordlists
from ..text.display import counted, excerpt, listing
from ..text.folding import clean, compiled, is_cjk
from ..text.lexicon import CONJUNCTIONS, FRAMING_WORDS, FULL_WEIGHT, FUNCTION_WEIGHT, NUMBER, Word
from ..text.sentences import leads_in, split_sentences
from ..text.wordlists import ABSOLUTES, BOUNDLESS, CONDITIONS, LIMITS
from ..text.wordlists.chinese import SURNAMES
from ..text.words import (
    Scale,
    find_names,
    joined,
    length_in_words,
    read_words,
    rounded_numbers,
    without_courtesies,
)
from . import conflicts, similarity
from .conflicts import Clause, ClauseIndex, Conflict, Topic, split_clauses, spoken_of
from .result import Result, Texts, check, explain, read
from .similarity import chinese_pairs, name_words, parse_texts, parse_threshold

# What points at a source, or at the answer's own parts, claims nothing.
_REFERENCES = (
    r"[\[【]\^?(?:[a-z]{1,10}[-_: ]?)?\d{1,3}(?:[-, ]{1,2}\d{1,3}){0,9}[\]】]",  # [1], [doc-3]
    r"\b(?:passage|source|document|doc|context|step|option|method)s? #?\d\d?\b"
    r"(?:(?:,? and |, ?| & |-)\d\d?\b){0,9}",  # passages 1 and 2
    r"(?:资料|文档|段落|来源|步骤) ?\d\d?|第 ?\d\d? ?[段步]",
    r"^[\W_]{0,6}\d\d?[.)、](?!\d)",  # a list item's number
    r"(?<=[:;]) ?\d\)",  # also in a list on one line
    r"\b(?:in|within) \d{2,3} words\b",
    r'\bquestion:? "[^"]{1,200}"',
    # Nor does what the sources are said to leave out.
    r"\b(?:passage|context|document|source)s? (?:provided )?do(?:es)?(?: not|n't) [^,;:]{1,200}",
    r"(?:资料|文档|文中|上下文)[中里]?并?(?:未|没有?)(?:提|说明)[^,;:]{1,100}",
)
_REFERENCE = "(?i)" + "|".join(_REFERENCES)
_SIGN_OF_ONE = r"""[\d"未没]|n[o']t"""  # each has one of these, which are quicker to look for
_QUOTATION = r'(?<![0-9A-Za-z])"([^"\s][^"\n]{0,999})"'  # not the inches of 27"
_MOST_ITEMS = 20  # "Here are 5 tips:"
_LARGEST_CASUAL_NUMBER = 10  # "two reasons"
_LONGEST_DETAIL = 80  # characters that a message shows

_SAME_CLAUSE = 0.8  # the share of a clause's words that the one it restates holds
_SAME_SENTENCE = 0.6  # and of its sentence's, or the two may be about different things
_BEFORE_A_NEGATION = 3  # words that must be the same, for it to deny the same thing
_SMALL_WORDS = ABSOLUTES | CONDITIONS | CONJUNCTIONS
_RESTRICTIONS = LIMITS | wordlists.BOUNDS | CONDITIONS
_FREE = (lexicon.look_up("free").key, "免费")  # a price too
# These keep the time linear.
_LONGEST_CLAUSE = 60  # words
_MOST_AMOUNTS = 50  # of one measure

# A sentence is granted some supported words, so that a new word or two cannot sink it. The answer
# as a whole is granted only one, and only if it is short and not wholly new.
_SENTENCE_ALLOWANCE = 4
_SHORT_ANSWER = 10  # words
_ENOUGH_FOR_A_GRANT = 2  # supported words
_LONG_SENTENCE = 5  # words; a shorter one may well bring together what the context has far apart
_LOOSE = 0.5  # the credit for a word that the context has, but apparently about something else
_PART = 0.25  # and for a Chinese character that it has only as part of another word
_LINKING = 0.1  # of a word, is what the lack of a linking word costs
_NEAR = 3  # full words from one to another that keeps it company


@check
def grounded(answer: object, context: Texts, threshold: float) -> Result:
    """The answer's numbers, IDs, links, names and quotations are in `context`, no clause
    contradicts the one it restates, and each sentence's words mostly are there.

    The score is the share of the worst sentence's words that are; 0 if another rule fails.
    This is only an estimate, and passes many unsupported claims. A usual `threshold` is 0.75.
    """
    threshold = parse_threshold(threshold)
    passages = parse_texts(context, "context")
    text = read(answer)
    source = _Passages(passages)
    claims = {sentence: source.read_claim(sentence) for sentence in split_sentences(text)}
    if fault := _describe_invented(text, claims, source) or _describe_contradicted(claims, source):
        return Result(False, fault, value=0.0, score=0.0)
    score, weakest, absent = _least_support(text, claims, source)
    if score >= threshold:
        return Result(True, value=score, score=score)
    if absent:
        fix = "if it only rewords the context, lower the threshold; or drop it, to ask a judge"
    else:
        fix = "the answer has no word to look for; check a yes, a no or a refusal another way"
    headline = f"support {similarity.shown(score)} is below the threshold {threshold:g}"
    message = explain(headline, answer=excerpt(weakest), unsupported=name_words(absent), fix=fix)
    return Result(False, message, value=score, score=score)


class _Passages:
    """The words of the context, with indexes that are each made when a rule first needs one."""

    def __init__(self, passages: list[str]) -> None:
        self._words = [word for passage in passages for word in read_words(passage)]
        self.terms = similarity.vocabulary(self._words)
        self.texts = dict.fromkeys(one for text in passages for one in split_sentences(text))

    @cached_property
    def sentences(self) -> dict[str, list[Word]]:
        return {sentence: read_words(sentence) for sentence in self.texts}

    @cached_property
    def chinese_pairs(self) -> set[tuple[str, str]]:
        return chinese_pairs(self._words)

    @cached_property
    def runs(self) -> set[tuple[str, str, str]]:
        keys = [word.key for word in self._words if word.weight]
        return set(zip(keys, keys[1:], keys[2:]))

    @cached_property
    def near(self) -> set[tuple[str, str]]:
        roots = [word.root for word in self._words if word.weight >= FULL_WEIGHT]
        return set().union(*(zip(roots, roots[gap:]) for gap in range(1, _NEAR + 1)))

    @cached_property
    def counted_nouns(self) -> set[str]:
        """The "warranty" of "a 2-year warranty"."""
        pairs = zip(self._words, self._words[1:])
        return {noun.key for word, noun in pairs if word.measure and _needs_support(noun)}

    @cached_property
    def _amounts(self) -> set[tuple[str, str]]:
        return {word.amount for word in self._words if word.kind == NUMBER}

    @cached_property
    def _scale(self) -> Scale:
        return Scale(self._words)

    def read_claim(self, sentence: str) -> list[Word]:
        """What a sentence claims, with the context's own figure for a rounded or converted one."""
        words = list(without_courtesies(read_words(_without_references(sentence))))
        new = [i for i, word in enumerate(words) if word.kind == NUMBER and not self.has_fact(word)]
        rounded = set(rounded_numbers(words)) if new else ()
        for index in new:
            word = words[index]
            exact = self._scale.rounded_by(word) if index in rounded else None
            words[index] = exact or self._scale.converted_by(word) or word
        return words

    def has_fact(self, word: Word) -> bool:
        """A number is there in its unit, in an equal one, or with none on either side."""
        if word.kind == NUMBER:
            is_there = word.amount in self._amounts or (word.key, "") in self._amounts
            return is_there or (not word.unit and word.key in self.terms)
        return word.key in self.terms

    def credit(self, word: Word) -> float:
        """How much of `word`, or of a kindred one, is there: from 0 to 1."""
        if word.is_figure:
            return self.has_fact(word)
        if word.key in self.terms:
            return 1
        if is_cjk(word.key[0]):
            return similarity.held(word, self.terms)
        return not self.terms.isdisjoint((word.key, word.root, word.unprefixed))

    def lacks(self, word: Word) -> bool:
        """The word says something in particular, and nothing of it is there."""
        return _needs_support(word) and not _is_linking(word) and not self.credit(word)


def _without_references(text: str) -> str:
    text = clean(text)
    return compiled(_REFERENCE).sub(" ", text) if compiled(_SIGN_OF_ONE).search(text) else text


def _needs_support(word: Word) -> bool:
    return word.weight >= FULL_WEIGHT and word.base not in FRAMING_WORDS


def _is_linking(word: Word) -> bool:
    """Whether any explanation might have `word`: "depend", "mainly", 例如, or a count."""
    is_everyday = word.base in lexicon.EVERYDAY_WORDS and not word.is_character
    is_count = word.kind == NUMBER and not word.unit
    is_adverb = word.text.endswith("ly") and not word.sides  # "monthly" is a fact
    return word.base in lexicon.LINKING_WORDS or is_adverb or is_everyday or is_count


# Details that the answer makes up.


def _describe_invented(text: str, claims: dict[str, list[Word]], source: _Passages) -> str | None:
    invented: dict[str, str] = {}  # each detail, and the sentence that holds it
    for sentence, words in claims.items():
        unsure = [word for word in words if word.unit or word.key not in source.terms]
        lacking = [word for word in unsure if _is_fact(word) and not source.has_fact(word)]
        counts = _own_counts(sentence, words) if lacking else ()
        details = [word.text for word in lacking if word.unit or word.value not in counts]
        if not leads_in(sentence):  # which repeats the names of the question
            details += [*_invented_names(words, source), *_words_for_amounts(words, source)]
        invented.update(dict.fromkeys(details, sentence))
    for quotation in (
        re.findall(_QUOTATION, _without_references(text)) if '"' in clean(text) else ()
    ):
        keys = [word.key for word in read_words(quotation) if word.weight]
        if not source.runs.issuperset(zip(keys, keys[1:], keys[2:])):  # two words are only a term
            invented[quotation] = text
    if not invented:
        return None
    first, sentence = next(iter(invented.items()))
    start = max(clean(sentence).find(first.partition(" ")[0]), 0)
    listed = listing([repr(detail[:_LONGEST_DETAIL]) for detail in invented])
    return explain(
        f"{counted(len(invented), 'detail')} not in the context: {listed}",
        answer=excerpt(clean(sentence), start, start + len(first)),
        fix="if it comes from the question or is worked out, add it to the context",
    )


def _is_fact(word: Word) -> bool:
    if word.kind == NUMBER:  # "two reasons" and "a day" are the answer's own way of speaking
        has_digits = any(map(str.isdecimal, word.text))
        return has_digits or word.value > (1 if word.unit else _LARGEST_CASUAL_NUMBER)
    is_date = word.sides and any(choice.kind in ("weekday", "month") for choice in word.sides)
    is_written_so = not word.text.islower() and word.text != "May"  # unlike "march" and "May I"
    return word.is_figure or word.base in BOUNDLESS or bool(is_date and is_written_so)


def _own_counts(sentence: str, words: list[Word]) -> range:
    """The numbers by which a sentence may count its own list: "3 sizes: S, M and L"."""
    if leads_in(sentence):
        return range(1, _MOST_ITEMS + 1)
    listed = dropwhile(lambda word: word.text != ":", words)
    runs = groupby(listed, lambda word: word.ends_clause or word.base in CONJUNCTIONS)
    items = sum(not is_joint for is_joint, _ in runs)
    return range(max(items, 2), items + 1)


def _invented_names(words: list[Word], source: _Passages) -> Iterator[str]:
    """The names in mid-sentence of which no part is there."""
    for index in find_names(words, unless_in=source.terms):
        word = words[index]
        parts = [part for part in words[max(index - 1, 0) : index + 2] if part.text[:1].isupper()]
        is_sure = word.base in SURNAMES if len(word.text) == 1 else words[index - 1].weight > 0
        if is_sure and not any(map(source.credit, parts)):
            yield word.text


def _words_for_amounts(words: list[Word], source: _Passages) -> Iterator[str]:
    """A new word where the context has an amount: "extended warranty" for "2-year warranty"."""
    for index, noun in enumerate([] if any(word.measure for word in words) else words):
        if noun.key in source.counted_nouns:
            start = index - (2 if words[index - 1].is_character else 1)
            if start >= 0 and any(map(source.lacks, words[start:index])):
                yield joined(words[start : index + 1])


# Clauses that copy one of the context, and change what it says. A context says more than its
# answer, and in other words, so this is far stricter about what is compared than a scorer is.


def _describe_contradicted(claims: dict[str, list[Word]], source: _Passages) -> str | None:
    reworded = {
        sentence: words for sentence, words in claims.items() if sentence not in source.texts
    }
    if not reworded:
        return None
    stated, amounts = _StatedClauses(source), _amounts_by_measure(source)
    for sentence, words in reworded.items():
        if found := stated.contradicted_by(words) or _misplaced(words, amounts, source):
            conflict, original = found
            texts = sentence, words, original, source.sentences[original]
            details = conflicts.describe_conflict(conflict, *texts, "context")
            return explain("the answer contradicts the context", **details)
    return None


class _StatedClauses:
    """What the context states, clause by clause."""

    def __init__(self, source: _Passages) -> None:
        self._source = source
        stated: list[Clause] = []
        for sentence, words in source.sentences.items():
            stated += _statements(words, sentence)
        self._index = ClauseIndex(stated)
        self._copies = set(map(_wording, stated))
        self._subject_of = cache(lambda sentence: _topic(source.sentences[sentence]))

    def contradicted_by(self, words: list[Word]) -> tuple[Conflict, str] | None:
        """The first conflict of an answer's sentence with one that it restates, and that one."""
        subject = _topic(words)
        for clause in _statements(words):
            is_copy = _wording(clause) in self._copies
            if originals := not is_copy and self._index.best_fits(clause.topic):
                sentence = originals[0].sentence
                shared = subject.keys() & self._subject_of(sentence).keys()
                has_same_subject = len(shared) >= _SAME_SENTENCE * len(subject)
                conflict = _conflict_with_all(clause, originals) if has_same_subject else None
                whole = self._source.sentences[sentence]
                if conflict := conflict or _change_in_copy(words, whole, self._source):
                    return conflict, sentence
        return None


def _wording(clause: Clause) -> str:
    return " ".join([word.text for word in clause.words])


def _statements(words: list[Word], sentence: str = "") -> Iterator[Clause]:
    """The clauses of a sentence that are neither a condition nor a question."""
    for clause in split_clauses(words, _topic, sentence):
        size = len(clause.words) - 1
        is_condition = words[clause.start - 1].key in CONDITIONS
        is_question = words[clause.start + size].text == "?"
        if 0 < size <= _LONGEST_CLAUSE and not (is_condition or is_question):
            yield clause


def _topic(words: list[Word]) -> Topic:
    """What some words are about: their keys, less negations and numbers."""
    return {
        word.unprefixed or word.key: word
        for word in words
        if word.weight > FUNCTION_WEIGHT and word.kind != NUMBER
        if word.base not in FRAMING_WORDS and word.key != "not"
    }


def _conflict_with_all(clause: Clause, originals: list[Clause]) -> Conflict | None:
    """If one of them agrees, the context says this too, whatever it says elsewhere."""
    size = len(clause.topic)  # it must have nearly all its words but one from them
    if len(spoken_of(clause.topic, originals[0])) < max(min(size, 2), _SAME_CLAUSE * (size - 1)):
        return None
    for original in reversed(originals):
        conflict = conflicts.find_conflict(clause.words, original.words)
        if not conflict or not _is_in_place(conflict, clause, original):
            return None
    return conflict and conflict.moved_by(clause.start, original.start)


def _is_in_place(conflict: Conflict, clause: Clause, original: Clause) -> bool:
    """Whether two words follow the same word, and also lead to the same one or to the end."""
    if conflict.ours is None or conflict.theirs is None:
        return _denies_the_same(conflict, clause, original)
    our_before, our_after = _neighbours(clause.words, conflict.ours)
    their_before, their_after = _neighbours(original.words, conflict.theirs)
    closes_clause = bool(our_before) and not our_after
    return our_before == their_before and (our_after == their_after or closes_clause)


def _neighbours(words: list[Word], index: int) -> tuple[list[str], list[str]]:
    """The key of the nearest word on either side that is more than grammar, if there is one."""
    before, after = (
        [word.key for word in side if word.weight > FUNCTION_WEIGHT and word.base not in LIMITS]
        for side in (words[:index], words[index + 1 :])
    )
    return before[-1:], after[:1]


def _denies_the_same(conflict: Conflict, clause: Clause, original: Clause) -> bool:
    """Whether the clause without the negation has the words around it."""
    ours, theirs = set(clause.topic), set(original.topic)
    if ours - theirs and theirs - ours:
        return False
    negated, plain = (original, clause) if conflict.ours is None else (clause, original)
    index = conflict.ours or conflict.theirs or 0
    before = negated.words[max(index - _BEFORE_A_NEGATION, 0) : index]
    around = set(_topic(before)).union(conflicts.denied_by(negated.words, index)[:1])
    return around <= set(plain.topic).union(word.key for word in plain.words)


def _change_in_copy(words: list[Word], original: list[Word], source: _Passages) -> Conflict | None:
    """What a sentence changes when it is otherwise a copy of `original`."""
    if max(len(words), len(original)) > _LONGEST_CLAUSE:
        return None
    topic = _topic([word for word in words if word.base not in _SMALL_WORDS])
    if topic.keys() - _topic(original):
        return _substitute(words, original, source)
    conflict = conflicts.other_small_word(words, original)
    if conflict and conflict.kind in ("conjunction", "condition"):  # "we" may well become "you"
        return conflict
    # The answer has "all orders" for the context's "orders over $50".
    absolutes, limits = _indexes(words, ABSOLUTES), _indexes(original, _RESTRICTIONS)
    is_shared = _indexes(original, ABSOLUTES) or _indexes(words, _RESTRICTIONS)
    is_lifted = absolutes and limits and not is_shared
    return Conflict("limit", absolutes[0], limits[0]) if is_lifted else None


def _substitute(words: list[Word], original: list[Word], source: _Passages) -> Conflict | None:
    """One word has given way to another, which the context has nowhere."""
    new = conflicts.find_gaps(words, original)
    if len(new) != 1 or not all(map(source.lacks, new[0].words)):
        return None
    sizes = [length_in_words(gap.words) for gap in conflicts.find_gaps(original, words)]
    is_one_for_one = len(sizes) == 1 and abs(length_in_words(new[0].words) - sizes[0]) < 1
    return conflicts.other_word(words, original) if is_one_for_one else None


def _indexes(words: list[Word], bases: frozenset[str]) -> list[int]:
    return [index for index, word in enumerate(words) if word.base in bases]


class _GivenAmount(NamedTuple):
    word: Word
    place: int  # among the words of its sentence
    sentence: str
    subjects: set[str]


def _amounts_by_measure(source: _Passages) -> dict[str, list[_GivenAmount]]:
    amounts: dict[str, list[_GivenAmount]] = {}
    previous: list[Word] = []
    for sentence, words in source.sentences.items():
        measured = [
            (at, word) for at, word in enumerate(words) if word.measure or word.key in _FREE
        ]
        if measured:
            refers_back = _indexes(words, wordlists.REFERRING_WORDS)  # "It costs $5."
            subjects = {word.key for word in (words + previous if refers_back else words)}
        for place, word in measured:
            given = _GivenAmount(word, place, sentence, subjects)
            amounts.setdefault(_measure(word), []).append(given)
        previous = words
    return {measure: given for measure, given in amounts.items() if len(given) <= _MOST_AMOUNTS}


def _misplaced(
    words: list[Word], amounts: dict[str, list[_GivenAmount]], source: _Passages
) -> tuple[Conflict, str] | None:
    """An amount that the context has, but for something else.

    "Refunds take 30 days" is wrong if returns have 30 days and refunds have 7.
    """
    if not any(word.measure or word.key in _FREE for word in words):
        return None
    named = [word.key for word in words if _needs_support(word) and word.kind != NUMBER]
    subject = source.terms.intersection(named).difference(_FREE)
    for index, word in enumerate(words if subject else []):
        given = [one for one in amounts.get(_measure(word), []) if subject <= one.subjects]
        if given and all(one.word.amount != word.amount for one in given):
            return Conflict("amount", index, given[0].place), given[0].sentence
    return None


def _measure(word: Word) -> str:
    return "money" if word.key in _FREE or word.measure in wordlists.CURRENCIES else word.measure


# How much of the answer's wording the context holds.


def _least_support(
    text: str, claims: dict[str, list[Word]], source: _Passages
) -> tuple[float, str, list[list[Word]]]:
    """The score of the worst sentence, or of the whole answer; its text; and the words it lacks."""
    supports = []
    all_held = all_words = 0.0
    all_absent = []
    for sentence, words in claims.items():
        credits = _credits(words, source, is_copied=sentence in source.texts)
        lacking = {word: credit for word, credit in credits.items() if credit < 1}
        have = total = length_in_words([word for word in credits if word not in lacking])
        for word, credit in lacking.items():
            size = length_in_words([word])
            have += size * credit
            total += size * (credit + (1 - credit) * (_LINKING if _is_linking(word) else 1))
        runs = groupby(words, lacking.__contains__) if lacking else ()
        absent = [list(run) for lacks, run in runs if lacks]
        if not leads_in(sentence):
            score = (have + _SENTENCE_ALLOWANCE) / (total + _SENTENCE_ALLOWANCE)
            supports.append((score, sentence, absent))
        all_held, all_words = all_held + have, all_words + total
        all_absent += absent
    grant = all_held >= _ENOUGH_FOR_A_GRANT and all_words < _SHORT_ANSWER
    supports.append((all_held and (all_held + grant) / (all_words + grant), text, all_absent))
    return min(supports, key=lambda support: support[0])


def _credits(words: list[Word], source: _Passages, is_copied: bool) -> dict[Word, float]:
    """How much the context holds of each word that needs support."""
    full = [word for word in words if _needs_support(word)]
    if is_copied:  # so each word keeps the company that it has there
        return {word: source.credit(word) for word in full}
    apart = set(full) if length_in_words(full) >= _LONG_SENTENCE else set()
    for one, other in [*zip(full, full[1:]), *zip(full, full[2:])] if apart else ():
        if (one.root, other.root) in source.near or (other.root, one.root) in source.near:
            apart -= {one, other}
    pairs = chinese_pairs(words)
    parts = similarity.strays(pairs, source.chinese_pairs) if pairs else set()
    credits = {}
    for word in full:
        doubt = _LOOSE if word in apart else 1
        credits[word] = source.credit(word) * (doubt if parts.isdisjoint(word.terms) else _PART)
    return credits
