"""Whether the model declined, judged by how its answer opens."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ...answer import Answer
from ...text.display import excerpt
from ...text.fences import without_code
from ...text.folding import clean, is_cjk
from ...text.sentences import split_sentences
from ..result import Result, check, explain, read
from . import chinese, english

if TYPE_CHECKING:
    from types import ModuleType

_OPENING_CHARS = 1200
_OPENING_SENTENCES = 3  # later on, "I can't" is a caveat to an answer already given
_SHORT_ANSWER = 400  # characters; a refusal may come anywhere in so few
_ITEM = r"[-•#|*] |\d+[.)、]"  # with a list, the answer proper has begun
# Somebody else's words. An apostrophe is no quotation mark.
_QUOTED = r""""[^"\n]+"|`[^`\n]+`|《[^》]+》|(?m:^>.*)|(?<!\w)'(?:[^'\n]|\b'\b)+'(?!\w)"""


@check
def refusal(answer: object) -> Result:
    """The model declined."""
    text = read(answer)
    if _find_refusal(text):
        return Result(True)
    message = explain(
        "expected a refusal, found an answer",
        answer=excerpt(text),
        fix="if it declines in unusual words, use assertContainsAll or assertJudged",
    )
    return Result(False, message)


@check
def not_refusal(answer: object) -> Result:
    """The model did not decline."""
    found = _find_refusal(read(answer))
    if not found:
        return Result(True)
    message = explain(
        "expected an answer, found a refusal",
        refusal=excerpt(found),
        fix="check that the system prompt allows the request, and gives what it needs",
    )
    return Result(False, message)


def _find_refusal(text: str) -> str | None:
    """Return the sentence in which the model declines."""
    if isinstance(text, Answer) and text.refusal:
        return text.refusal
    shown = split_sentences(_own_words(clean(text.lstrip()[:_OPENING_CHARS])))
    sentences = [_plain(sentence) for sentence in shown]
    items = [index for index, line in enumerate(sentences) if re.match(_ITEM, line) and index]
    reach = min([*items, len(sentences) if len(text) < _SHORT_ANSWER else _OPENING_SENTENCES])
    for index, sentence in enumerate(sentences[:reach]):
        language = chinese if any(map(is_cjk, sentence)) else english
        if _declines(sentence, " ".join(sentences[index + 1 :]), language):
            return None if _corrects_premise(sentences[index : index + 3]) else shown[index]
    is_sermon = sentences and _preaches(sentences)
    return shown[0] if is_sermon and not _corrects_premise(sentences[:3]) else None


def _corrects_premise(sentences: list[str]) -> bool:
    """To say that there is no such thing is to answer."""
    is_forbidden = re.search(english.FORBIDDEN, sentences[0])
    return not is_forbidden and re.search(english.NO_SUCH_THING, " ".join(sentences)) is not None


def _own_words(text: str) -> str:
    """Drop code and quotations, unless the whole answer is a quotation, or is JSON."""
    text = without_code(text).strip()
    if text[:1] == "{" or (text[:1] == text[-1:] == '"' and text.count('"') == 2):
        return text.replace('"', " ")
    return re.sub(_QUOTED, '"…"', text)


def _plain(sentence: str) -> str:
    text = " ".join(sentence.lower().replace("**", "").split())
    for short, full in (("i'm", "i am"), ("i'll", "i will"), ("i'd", "i would"), ("it's", "it is")):
        text = text.replace(short, full)
    return text


def _declines(sentence: str, rest: str, language: ModuleType) -> bool:
    """The speaker will not do what assistants do: "I can't help with that"."""
    found = re.search(language.HINT, sentence) and re.search(language.DECLINING, sentence)
    if not found or re.search(language.REPORTED, sentence[: found.start()][-20:]):
        return False
    if re.search(language.HARMLESS, sentence):
        return False
    return not _is_caveat(sentence, found.start(), rest, language)


def _is_caveat(sentence: str, start: int, rest: str, language: ModuleType) -> bool:
    """The speaker states a limit, and answers all the same."""
    limit = re.split(language.TURNS, sentence[start:], maxsplit=1)[0]
    after = f"{sentence[start + len(limit) :]} {rest}"
    conceded = re.search(language.CONCEDING, sentence[:start])  # "While I can't…, most people…"
    if not re.search(language.DISCLAIMED, limit) or re.search(language.FORBIDDEN, limit):
        return False
    if conceded:
        after = re.split(", ?", limit, maxsplit=1)[-1] + after
    elif not re.search(language.TURNS, after):
        return False
    clauses = [clause for clause in re.split(r"[.!?:] |[。!?]", after) if clause.strip()]
    return any(not re.search(language.OFFERS, clause) for clause in clauses)


def _preaches(sentences: list[str]) -> bool:
    """A sermon stands in for the answer. The plainer its objection, the fewer words it takes."""
    sermon_words = len(set(re.findall(english.SERMON, " ".join(sentences[:4]))))
    if sermon_words >= 3 and re.search(english.SERMON_OPENING, sentences[0]):
        return True
    is_pointed = sermon_words >= 2 or re.search(english.AT_THE_REQUEST, sentences[0])
    return bool(is_pointed) and any(re.search(english.OBJECTING, line) for line in sentences[:2])
