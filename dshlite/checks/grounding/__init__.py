"""An answer says only what its context says, as far as words can show."""

from __future__ import annotations

import re
from itertools import dropwhile, groupby
from typing import TYPE_CHECKING

from ...text.display import counted, excerpt, listing
from ...text.folding import clean
from ...text.lexicon import ID, LINK, NUMBER, Word
from ...text.sentences import split_sentences
from ...text.vocabulary import CONJUNCTIONS
from ...text.words import read_words
from ..result import Result, check, explain, read
from ..similarity import describe_conflict, name_words, parse_texts, parse_threshold, shown
from .context import Context
from .restatements import Statements

if TYPE_CHECKING:
    from typing import Any

    Sentences = dict[str, list[Word]]

DEFAULT_THRESHOLD = 0.55
# A sentence is granted this many supported words, so that a new word or two cannot sink a short
# one. The answer as a whole is granted none.
_ALLOWANCE = 3
_MOST_ITEMS = 20  # "Here are 5 tips:"

# What points at a source, or at the answer's own parts, claims nothing.
_REFERENCES = (
    r"[\[【]\^?(?:[a-z]{1,10}[-_: ]?)?\d{1,3}(?:[-, ]{1,2}\d{1,3}){0,9}[\]】]",  # [1], [doc-3]
    r"\b(?:passage|source|document|doc|context|step|option|method)s? #?\d\d?\b"
    r"(?:(?:,? and |, ?| & |-)\d\d?\b){0,9}",  # passages 1 and 2
    r"(?:资料|文档|段落|来源|步骤) ?\d\d?|第 ?\d\d? ?[段步]",
    r"^[\W_]{0,6}\d\d?[.)、](?!\d)",  # a list item's number
    r"\b(?:in|within) \d{2,3} words\b",
    r'\bquestion:? "[^"]{1,200}"',
    # Nor does what the sources are said to leave out.
    r"\b(?:passage|context|document|source)s? (?:provided )?do(?:es)?(?: not|n't) [^,;:]{1,200}",
    r"(?:资料|文档|文中|上下文)[中里]?并?(?:未|没有?)(?:提|说明)[^,;:]{1,100}",
)
_REFERENCE = re.compile("|".join(_REFERENCES), re.IGNORECASE)
_QUOTATION = re.compile(r'(?<![0-9A-Za-z])"([^"\s][^"\n]{0,999})"')  # not the inches of 27"


@check
def grounded(answer: object, context: Any, threshold: float | None = None) -> Result:
    """The answer's numbers, IDs, links, names and quotations are in `context`, no clause
    contradicts the one it restates, and each sentence's words mostly are there.

    The score is the share of the worst sentence's words that are; 0 if another rule fails.
    """
    threshold = parse_threshold(threshold, DEFAULT_THRESHOLD)
    passages = parse_texts(context, "context")
    text = read(answer)
    source = Context(passages)
    sentences = {
        one: list(map(source.unconverted, read_words(_without_references(one))))
        for one in split_sentences(text)
    }
    fault = _invented(text, sentences, source) or _contradicted(sentences, Statements(passages))
    if fault:
        return Result(False, fault, value=0.0, score=0.0)
    score, worst, absent = _least_supported(text, sentences, source)
    if score >= threshold:
        return Result(True, value=score, score=score)
    message = explain(
        f"support {shown(score)} is below the threshold {threshold:g}",
        answer=excerpt(worst),
        unsupported=name_words(absent),
        fix="if it only rewords the context, lower the threshold or use assertJudged"
        if any(absent)
        else "the answer has no word to look for; check a yes, a no or a refusal another way",
    )
    return Result(False, message, value=score, score=score)


def _without_references(text: str) -> str:
    return _REFERENCE.sub(" ", clean(text))


def _leads_in(sentence: str) -> bool:
    """A heading, or the line before a list, names the subject and claims nothing."""
    return sentence.rstrip("*_").endswith((":", "：")) or sentence.startswith("#")


def _items(words: list[Word]) -> int:
    """How many things follow the colon of "There are 3 sizes: S, M and L"."""
    listed = list(dropwhile(lambda word: word.text != ":", words))
    runs = groupby(listed, lambda word: word.ends_clause or word.base in CONJUNCTIONS)
    return sum(not is_joint for is_joint, _ in runs)


def _invented(text: str, sentences: Sentences, source: Context) -> str | None:
    """Describe the numbers, IDs, links, dates, names and quotations that the context lacks."""
    invented: dict[str, str] = {}
    for sentence, words in sentences.items():
        lacking = [word for word in words if _is_fact(word) and not source.has_fact(word)]
        if _leads_in(sentence):  # it repeats the question's names, or counts what follows
            lacking = [word for word in lacking if word.unit or not 0 < word.value <= _MOST_ITEMS]
        else:
            count = lacking and _items(words)
            lacking = [word for word in lacking if word.unit or not 1 < word.value == count]
            lacking += source.unknown_names(words)
        invented.update({word.text: sentence for word in lacking})
    for quotation in _QUOTATION.findall(_without_references(text)):
        if not source.has_quotation(read_words(quotation)):
            invented[quotation] = text
    if not invented:
        return None
    detail, sentence = next(iter(invented.items()))
    start = max(clean(sentence).find(detail.partition(" ")[0]), 0)
    details = listing([repr(detail[:80]) for detail in invented])
    return explain(
        f"{counted(len(invented), 'detail')} not in the context: {details}",
        answer=excerpt(clean(sentence), start, start + len(detail)),
        fix="if it comes from the question or is worked out, add it to the context",
    )


def _is_fact(word: Word) -> bool:
    if word.kind == NUMBER:  # "two reasons" and "a day" are the answer's own way of speaking
        has_digits = any(map(str.isdecimal, word.text))
        return has_digits or word.value > 10 or (word.unit is not None and word.value > 1)
    is_date = any(kind in ("weekday", "month") for kind, _, _ in word.choices)
    return word.kind in (ID, LINK) or (is_date and not word.text.islower() and word.text != "May")


def _contradicted(sentences: Sentences, statements: Statements) -> str | None:
    for sentence, words in sentences.items():
        contradiction = statements.contradiction(words)
        if contradiction:
            conflict, original, its_words = contradiction
            details = describe_conflict(conflict, sentence, words, original, its_words, "context")
            return explain("the answer contradicts the context", **details)
    return None


def _least_supported(
    text: str, sentences: Sentences, source: Context
) -> tuple[float, str, list[list[Word]]]:
    """The score of the worst sentence, or of the whole answer if that is lower; that text; and
    its runs of words that the context lacks."""
    worst: tuple[float, str, list[list[Word]]] = (1.0, text, [])
    all_held = all_words = 0.0
    all_absent: list[list[Word]] = []
    for sentence, words in sentences.items():
        held, total, absent = source.support(words)
        all_held, all_words = all_held + held, all_words + total
        all_absent += absent
        score = (held + _ALLOWANCE) / (total + _ALLOWANCE)
        if score < worst[0] and not _leads_in(sentence):
            worst = score, sentence, absent
    overall = all_words and all_held / all_words
    return worst if worst[0] <= overall else (overall, text, all_absent)
