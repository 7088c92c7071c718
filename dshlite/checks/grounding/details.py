"""Find the numbers, IDs, links, dates, names and quotations that an answer makes up."""

from __future__ import annotations

import re
from itertools import dropwhile, groupby

from ...text.display import counted, excerpt, listing
from ...text.folding import clean, is_cjk
from ...text.names import find_names
from ...text.phrases import joined
from ...text.tables import CONJUNCTIONS
from ...text.word import FULL_WEIGHT, ID, LINK, NUMBER, Word
from ...text.wordlists.chinese import SURNAMES
from ...text.wordlists.small_words import BOUNDLESS
from ...text.words import read_words
from ..result import explain
from .claims import Claim, without_references
from .context import Context

_QUOTATION = re.compile(r'(?<![0-9A-Za-z])"([^"\s][^"\n]{0,999})"')  # not the inches of 27"
_MOST_ITEMS = 20  # "Here are 5 tips:"
_LARGEST_CASUAL_NUMBER = 10  # "two reasons"
_LONGEST_LABEL = 3  # words
_LONGEST_DETAIL = 80  # characters that a message shows


def describe_invented(text: str, claims: list[Claim], context: Context) -> str | None:
    """The failure of an answer with details that its context lacks."""
    invented: dict[str, str] = {}  # each detail, and the sentence that holds it
    for claim in claims:
        details = [word.text for word in _invented_figures(claim, context)]
        if not claim.leads_in:  # which repeats the names of the question
            details += [word.text for word in _invented_names(claim.words, context)]
            details += _words_for_amounts(claim.words, context)
        invented.update(dict.fromkeys(details, claim.sentence))
    for quotation in _QUOTATION.findall(without_references(text)):
        if not context.has_quotation(read_words(quotation)):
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


def _invented_figures(claim: Claim, context: Context) -> list[Word]:
    lacking = [word for word in claim.words if _is_fact(word) and not context.has_fact(word)]
    counts = _own_counts(claim) if lacking else ()
    return [word for word in lacking if word.unit or word.value not in counts]


def _is_fact(word: Word) -> bool:
    if word.kind == NUMBER:  # "two reasons" and "a day" are the answer's own way of speaking
        has_digits = any(map(str.isdecimal, word.text))
        is_measured = word.unit is not None and word.value > 1
        return has_digits or is_measured or word.value > _LARGEST_CASUAL_NUMBER
    if word.base in BOUNDLESS:
        return True
    is_date = any(choice.kind in ("weekday", "month") for choice, _ in word.sides)
    return word.kind in (ID, LINK) or (is_date and not word.text.islower() and word.text != "May")


def _own_counts(claim: Claim) -> range:
    """The numbers by which a sentence may count its own list: "3 sizes: S, M and L"."""
    if claim.leads_in:
        return range(1, _MOST_ITEMS + 1)
    listed = dropwhile(lambda word: word.text != ":", claim.words)
    runs = groupby(listed, lambda word: word.ends_clause or word.base in CONJUNCTIONS)
    items = sum(not is_joint for is_joint, _ in runs)
    return range(max(items, 2), items + 1)


def _invented_names(words: list[Word], context: Context) -> list[Word]:
    """The names in mid-sentence of which no part is there. "Pain Relief:" is a label."""
    invented = []
    for index in find_names(words, unless_in=context.terms):
        word = words[index]
        parts = [part for part in words[max(index - 1, 0) : index + 2] if part.text[:1].isupper()]
        is_label = any(later.text == ":" for later in words[index : index + _LONGEST_LABEL + 1])
        is_sure = word.base in SURNAMES if len(word.text) == 1 else words[index - 1].weight > 0
        is_known = any(map(context.has_word, parts))
        if is_sure and not (is_known or is_label):
            invented.append(word)
    return invented


def _is_head(noun: Word, following: Word) -> bool:
    """In "television advert", what stands before "television" describes the advert."""
    return is_cjk(noun.text[0]) or following.weight < FULL_WEIGHT


def _words_for_amounts(words: list[Word], context: Context) -> list[str]:
    """A new word where the context has an amount: "lifetime warranty" for "2-year warranty"."""
    if any(word.measure for word in words):
        return []
    phrases = []
    for index, noun in enumerate(words):
        if noun.key in context.counted_nouns and _is_head(noun, words[index + 1]):
            start = index - (2 if words[index - 1].is_character else 1)
            if start >= 0 and any(map(context.lacks, words[start:index])):
                phrases.append(joined(words[start : index + 1]))
    return phrases
