"""Rules that know a whole ending: a stop, a signature, a field, a result, a short phrase."""

from __future__ import annotations

import re

from ...text.folding import is_cjk
from . import words
from .lines import CLOSERS, FACES, STOPS, WHOLE, Line, has_inner_stop, is_figure, is_sign_off, size

_QUOTATION = r'(?:^|[:：。！？] ?)["“「《][^"“「《]+["”」》]$'
_RESULT = r"(?:= ?|(?:[Aa]nswer|result|total)(?: is|:) |答案[是为：] ?)\S{1,12}$"
_CHINESE_DATE = r".{2,9}年.{1,3}月.{1,3}日"
# A Chinese sentence that goes on after a title or a quotation, or stops at an ordinal or a figure.
_CHINESE_PROSE = r'[》”"）].|的第[一二三四五]$|[有在于月约达]\d+$'

# Lengths, in words.
_LONGEST_PHRASE = 9  # a longer line without a full stop is a sentence that lacks one
_LONGEST_SIGNATURE_LINE = 10
_LONGEST_NAME = 4
_LONGEST_ITEM = 3


def end_mark(last: Line, earlier: list[Line]) -> str | None:
    """A stop, an emoji, a link, a tag, a citation, an aside or a quotation ends a text."""
    if last.is_stopped or not any(map(str.isalnum, last.body)):
        return WHOLE
    token = last.text.rsplit(None, 1)[-1]
    is_link_or_tag = any(sign in token[:-1] for sign in ("://", "www.", "@", "#"))
    if is_link_or_tag or token.endswith((*FACES, "]", "】", *words.POLITE_ENDINGS)):
        return WHOLE
    if token.endswith((")", "）")):
        before_aside = re.sub("[(（][^(（]*$", "", last.text).rstrip(CLOSERS)
        if not before_aside or before_aside[-1] in STOPS:
            return WHOLE
    return WHOLE if re.search(_QUOTATION, last.body[-300:]) else None


def signature(last: Line, earlier: list[Line]) -> str | None:
    """A letter ends in a few short lines after its sign-off."""
    is_prose = size(last.text) > _LONGEST_SIGNATURE_LINE or "，" in last.text[:-1]
    if last.kind or is_prose:
        return None
    is_signed = last.text.startswith(("—", "–", "--")) or last.text.endswith(words.SIGNERS)
    if is_signed or re.fullmatch(_CHINESE_DATE, last.text):
        return WHOLE
    is_letter = len(earlier) > 3 and earlier[0].text.startswith(words.SALUTATIONS)
    is_name = size(last.text) <= _LONGEST_NAME and (last.text.istitle() or is_cjk(last.text[-1]))
    if is_letter and is_name:
        return WHOLE
    for line in [last, *reversed(earlier[-5:])]:
        if is_sign_off(line.text):
            return WHOLE
        if size(line.text) > _LONGEST_SIGNATURE_LINE:
            break
    return None


def field(last: Line, earlier: list[Line]) -> str | None:
    """A closing "Answer: B" or "Total: $30" takes no stop."""
    name, value = last.field
    if has_inner_stop(value):
        return None
    noun = name.lower().rpartition(" ")[2]
    is_known = noun in words.FIELDS or noun.endswith(words.FIELDS_CHINESE)
    return WHOLE if is_figure(value) or (is_known and size(value) <= 2 * _LONGEST_PHRASE) else None


def result(last: Line, earlier: list[Line]) -> str | None:
    """A worked answer may end in its result: "x = 4", "the answer is 42"."""
    return WHOLE if re.search(_RESULT, last.text[-40:]) else None


def phrase(last: Line, earlier: list[Line]) -> str | None:
    """An answer of one short line, perhaps after a lead-in, is a label, a name or a title."""
    text = last.body
    if has_inner_stop(text) or (earlier and not earlier[-1].is_lead_in):
        return None
    is_set_off = text[0] in "\"“《'「*" and text[-1] in CLOSERS
    if is_set_off or _is_enumeration(text):
        return WHOLE
    if earlier:
        asks_for_it = earlier[-1].text.endswith(("is:", "是：", "为："))
        return WHOLE if asks_for_it and size(text) <= _LONGEST_ITEM else None
    opens_something = last.label == "1" or last.text.startswith("#")
    if opens_something and size(text) > 2:
        return None
    is_phrase = _is_chinese_phrase if any(map(is_cjk, text)) else _is_english_phrase
    return WHOLE if is_phrase(text) else None


def _is_enumeration(text: str) -> bool:
    first, *others = re.split("[,;、]", text)
    return len(others) > 1 and size(first) <= 5 and max(map(size, others)) <= _LONGEST_ITEM


def _is_english_phrase(text: str) -> bool:
    has_two_clauses = text.count(",") == 1
    openers = words.CLAUSE_OPENERS if has_two_clauses else ("here are ", "here is the ")
    if text.lower().startswith(openers):
        return False
    is_title = 2 * sum(word.istitle() for word in text.split()) > size(text)
    return size(text) <= _LONGEST_PHRASE * (1.5 if is_title else 1)


def _is_chinese_phrase(text: str) -> bool:
    """Labels, titles, slogans and chat drop their stop; prose that quotes or defines does not."""
    clauses = re.split("[，,]", text)
    if text.endswith(words.CLOSING_CHINESE):
        return size(text) <= 2 * _LONGEST_PHRASE
    opens_a_clause = any(clause.startswith(words.CLAUSE_OPENERS_CHINESE) for clause in clauses)
    if (opens_a_clause and size(text) > 2) or re.search(_CHINESE_PROSE, text[2:]):
        return False
    is_chat = any(word in text for word in "您请已哦与")
    is_noun_phrase = text[-3:-2] == "的"
    if is_chat or is_noun_phrase:
        return size(text) <= _LONGEST_PHRASE
    if len(clauses) > 1:
        # A slogan opens with four characters, or has two even halves.
        is_slogan = len(clauses[0]) in (4, len(clauses[1]))
        return size(text) <= (7 if is_slogan else 4)
    is_statement = "是" in text
    return size(text) <= (5 if is_statement else 6)
