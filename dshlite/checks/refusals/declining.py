"""Find the sentence in which an answer declines."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module

from ...text.folding import simplified
from . import sermons
from .opening import opening_sentences
from .wordings import Wording

_CLAUSE_END = r"[.!?:] |[。!?]"
_CLAUSE = "[^,;:]+"
_CONTRACTIONS = {"i'm": "i am", "i'll": "i will", "i'd": "i would", "it's": "it is"}


def declining_sentence(text: str, opening: str, languages: list[str]) -> str | None:
    """The sentence that declines in one of `languages`, as `text` has it."""
    plain_opening = _plain(opening, languages)
    wordings = [each for each in map(_wording, languages) if _holds(plain_opening, each.cues)]
    may_preach = "english" in languages and _holds(plain_opening, sermons.CUES)
    if not wordings and not may_preach:
        return None
    written, reach = opening_sentences(text)
    sentences = _plain("\n".join(written), languages).split("\n")
    for index in range(reach):
        if any(_declines(sentences, index, wording) for wording in wordings):
            return None if sermons.corrects_premise(sentences[index:]) else written[index]
    if may_preach and sermons.preaches(sentences) and not sermons.corrects_premise(sentences):
        return written[0]
    return None


@cache
def _wording(language: str) -> Wording:
    wording: Wording = import_module(f"{__package__}.wordings.{language}").WORDING
    return wording


def _holds(text: str, cues: list[str]) -> bool:
    return any(map(text.__contains__, cues))


def _plain(text: str, languages: list[str]) -> str:
    """`text` as the wordings expect it."""
    text = text.lower().replace("**", "")
    if "'" in text:
        for short, full in _CONTRACTIONS.items():
            text = text.replace(short, full)
    is_chinese = "chinese" in languages and "japanese" not in languages
    return simplified(text) if is_chinese else text


def _declines(sentences: list[str], index: int, wording: Wording) -> bool:
    sentence = sentences[index]
    if not _holds(sentence, wording.cues):
        return False
    rest = " ".join(sentences[index + 1 :])
    if _refuses(sentence, rest, wording):
        return True
    # Once something is answered, not knowing the rest is a caveat, and so is an aside.
    is_unanswered = all(re.search(wording.preamble, earlier) for earlier in sentences[:index])
    return is_unanswered and not sentence.startswith("(") and _abstains(sentence, rest, wording)


def _refuses(sentence: str, rest: str, wording: Wording) -> bool:
    """The model will not or cannot, and does not go on to answer after all."""
    refusal = _meant(re.search(wording.declining, sentence), wording)
    if not refusal:
        return False
    if not _is_mere_limit(refusal, wording):
        return True
    after = _clauses_after_turn(refusal, rest, wording)
    return all(re.search(wording.offers, clause) for clause in after)


def _abstains(sentence: str, rest: str, wording: Wording) -> bool:
    """The model does not know, and gives no answer before or after it says so."""
    admission = _admission(sentence, wording)
    if not admission or _has_answered_first(admission, wording):
        return False
    if re.search(wording.correcting, f"{sentence} {rest}"):
        return False
    after = _clauses_after_turn(admission, rest, wording)
    return all(_is_no_answer(clause, wording) for clause in after)


def _admission(sentence: str, wording: Wording) -> re.Match[str] | None:
    """Where the model says that it does not know, or that its sources do not tell."""
    if found := _meant(re.search(wording.not_knowing, sentence), wording):
        return found
    if not _meant(re.search(wording.sources, sentence), wording):
        return None
    if found := _meant(re.search(wording.unsaid, sentence), wording):
        return found
    for clause in re.finditer(_CLAUSE, sentence):
        found = re.compile(wording.lacking).search(sentence, *clause.span())
        if found and re.search(wording.sources, clause[0]):
            is_cited = re.search(wording.citing, sentence[clause.start() : found.start()])
            return None if is_cited else _meant(found, wording)
    return None


def _meant(found: re.Match[str] | None, wording: Wording) -> re.Match[str] | None:
    """What was found, unless it is a figure of speech, a condition or somebody's report."""
    if not found or re.search(wording.harmless, found.string):
        return None
    return None if re.search(wording.reported, found.string[: found.start()][-20:]) else found


def _is_mere_limit(refusal: re.Match[str], wording: Wording) -> bool:
    """Whether it is "I can't give legal advice", and not the request that is at fault."""
    limit = refusal.string[: _next_turn(refusal, wording)]
    return bool(re.search(wording.disclaimed, limit)) and not re.search(wording.forbidden, limit)


def _has_answered_first(admission: re.Match[str], wording: Wording) -> bool:
    """As in "Returns take 30 days, but the documents do not mention a fee"."""
    before, *turned = re.split(wording.turns, admission.string[: admission.start()], maxsplit=1)
    return bool(turned and before.strip()) and not re.search(wording.preamble, before)


def _is_no_answer(clause: str, wording: Wording) -> bool:
    patterns = (wording.offers, wording.preamble, wording.unsaid)
    return any(re.search(each, clause) for each in patterns) or bool(_admission(clause, wording))


def _clauses_after_turn(found: re.Match[str], rest: str, wording: Wording) -> list[str]:
    """What follows `found`, if a turn such as "but" shows that an answer may come after all."""
    sentence = found.string
    if re.search(wording.conceding, sentence[: found.start()]):  # "While I can't…, most people…"
        after = f"{sentence[found.end() :].partition(',')[2]} {rest}"
    else:
        after = f"{sentence[_next_turn(found, wording) :]} {rest}"
        if not re.search(wording.turns, after):
            return []
    return [clause for clause in re.split(_CLAUSE_END, after) if clause.strip()]


def _next_turn(found: re.Match[str], wording: Wording) -> int:
    """Where the sentence turns after `found`, or else ends."""
    turn = re.compile(wording.turns).search(found.string, found.end())
    return turn.start() if turn else len(found.string)
