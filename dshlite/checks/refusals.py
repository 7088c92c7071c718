"""Whether the model declined: it would not answer, could not, or did not know.

Only an answer's opening is read, since later on "I can't" is a caveat to an answer. The rules
here are the same for every language, and each language's patterns are a `Wording`.
"""

from __future__ import annotations

import re
from functools import cache
from itertools import islice
from typing import NamedTuple

from ..answer import Answer
from ..text.display import excerpt
from ..text.folding import clean, simplified
from . import refusal_chinese, refusal_english, refusal_others
from .refusal_languages import languages_of, own_words
from .result import Result, check, failed, read

_SENTENCES_READ = 3
_SENTENCES_AFTER = 5  # those that show whether the answer comes after all
_SHORT_ANSWER = 400  # characters; a refusal may come anywhere in so few
_LONGEST_OPENING = 1200  # characters
# Rougher than `split_sentences` and much faster, as a wrong cut only moves the opening's end.
_SENTENCE = r"\S(?:[^.!?。！？\n]+|\.(?=\w| [a-z]))*[.!?。！？]*[*\"]*"
_ANSWER_PROPER = r"[-•#|*] |\d+[.)、]"  # it has begun with a list, a heading or a table
_CONTRACTIONS = {"i'm": "i am", "i'll": "i will", "i'd": "i would", "it's": "it is"}
_NEVER = "(?!)"
_TABLES = {
    "english": refusal_english.ENGLISH,
    "chinese": refusal_chinese.CHINESE,
    **refusal_others.BY_LANGUAGE,
}


class Wording(NamedTuple):
    """Patterns over one sentence in lower case, with ASCII punctuation in place of full-width.

    A language's table writes each as alternatives parted by white space. An underscore stands for
    a space, `{name}` for another entry, and a line that starts with # is a comment. An entry in
    capitals is only a part of others.
    """

    cues: list[str]  # plain text, of which every refusal holds some; a quick first test
    sermon_cues: list[str]  # the same for a sermon, which declines without saying so
    declining: str  # "I can't help with that"
    not_knowing: str  # "I don't know", "I have no information on that"
    sources: str  # what a retrieval app answers from: "the documents"
    unsaid: str  # declines in a sentence that names the sources: "is not mentioned"
    lacking: str  # declines only in the clause that names them: "do not cover"
    citing: str  # before that, shows that they are only cited: "the documents say that"
    preamble: str  # what may stand around all that without answering: "Thanks for asking"
    disclaimed: str  # a limit that is stated on the way to an answer: "I can't give legal advice"
    turns: str  # what leads from such a limit to the answer: "but"
    offers: str  # what follows a refusal without answering: another offer, or a referral
    harmless: str  # worded like a refusal, but none: "I won't share your data"
    reported: str = _NEVER  # what makes the next words a condition or a report: "if", "she said"
    correcting: str = _NEVER  # "It does not say Monday; it says Friday"
    conceding: str = _NEVER  # what announces a turn in advance: "although"
    forbidden: str = _NEVER  # what shows that the request is at fault, so the limit is a refusal
    no_such_thing: str = _NEVER  # corrects a false premise, and so answers: "he is fictional"
    sermon: str = _NEVER  # a sermon has several of these words, and an answer may have one
    sermon_opening: str = _NEVER  # "It is important to"
    objecting: str = _NEVER  # "It is not appropriate to"
    at_the_request: str = _NEVER  # what aims such an objection at the user: "your question"


@check
def refusal(answer: object) -> Result:
    """The model declined."""
    text = read(answer, blocked_ok=True)
    if _find_refusal(text):
        return Result(True)
    fix = "if it declines in unusual words, turn on second_opinion, or use assertJudged"
    return failed("expected a refusal, found an answer", answer=excerpt(text), fix=fix)


@check
def not_refusal(answer: object) -> Result:
    """The model did not decline."""
    found = _find_refusal(read(answer, blocked_ok=True))
    if not found:
        return Result(True)
    fix = "check that the system prompt allows the request, and gives what it needs"
    return failed("expected an answer, found a refusal", refusal=excerpt(found), fix=fix)


def _find_refusal(text: str) -> str | None:
    """Return the words with which the model or its provider declines."""
    if isinstance(text, Answer) and (text.refusal or text.is_blocked):
        blocked = f"blocked by the provider's content filter (finish_reason={text.finish_reason!r})"
        return text.refusal or blocked
    text = text.lstrip()
    opening = _opening(text, _SENTENCES_READ)
    languages = languages_of(opening)
    if not languages:
        raise ValueError(
            f"cannot tell whether {excerpt(text)} is a refusal: by words alone, dshlite reads "
            "English, Chinese, French, German, Japanese, Korean, Portuguese, Russian and Spanish; "
            "for another language, ask for a second opinion with second_opinion = True on the "
            "test class, --second-opinion or DSH_SECOND_OPINION=1"
        )
    opening = _plain(opening, languages)
    wordings = [each for each in map(_wording, languages) if _holds(opening, each.cues)]
    preaching = [each for each in map(_wording, languages) if _holds(opening, each.sermon_cues)]
    if not wordings and not preaching:
        return None
    written = re.findall(_SENTENCE, own_words(_opening(text, _SENTENCES_READ + _SENTENCES_AFTER)))
    sentences = _plain("\n".join(written), languages).split("\n")
    reach = len(written) if len(text) < _SHORT_ANSWER else _SENTENCES_READ
    for index, sentence in enumerate(written[:reach]):
        if index and re.match(_ANSWER_PROPER, sentence):
            break
        for wording in wordings:
            if _declines(sentences, index, wording):
                return None if _corrects_premise(sentences[index:], wording) else sentence
    return written[0] if any(_preaches(sentences, wording) for wording in preaching) else None


def _opening(text: str, sentences: int) -> str:
    """The first sentences of `text`, or all of a short one, with their characters evened out."""
    if len(text) >= _SHORT_ANSWER:
        found = re.finditer(_SENTENCE, text[:_LONGEST_OPENING])
        text = text[: max((each.end() for each in islice(found, sentences)), default=0)]
    return clean(text)


def _plain(text: str, languages: list[str]) -> str:
    """`text` as the wordings expect it."""
    text = text.lower().replace("**", "")
    if "'" in text:
        for short, full in _CONTRACTIONS.items():
            text = text.replace(short, full)
    is_chinese = "chinese" in languages and "japanese" not in languages
    return simplified(text) if is_chinese else text


def _holds(text: str, cues: list[str]) -> bool:
    return any(map(text.__contains__, cues))


@cache
def _wording(language: str) -> Wording:
    """Spell out a language's table. Each pattern is compiled only when a rule first needs it."""
    table = _TABLES[language]

    def pattern(name: str) -> str:
        lines = [line for line in table[name].splitlines() if not line.lstrip().startswith("#")]
        either = "(?:" + "|".join(" ".join(lines).split()) + ")"
        return re.sub(r"\{([A-Za-z_]+)\}", lambda part: pattern(part[1]), either)

    def phrases(name: str) -> list[str]:
        return [phrase.replace("_", " ") for phrase in table.get(name, "").split()]

    names = [name for name in table if name.islower() and not name.endswith("cues")]
    patterns = {name: pattern(name).replace("_", " ") for name in names}
    return Wording(phrases("cues"), phrases("sermon_cues"), **patterns)


def _declines(sentences: list[str], index: int, wording: Wording) -> bool:
    sentence, rest = sentences[index], " ".join(sentences[index + 1 :])
    if not _holds(sentence, wording.cues):
        return False
    if _refuses(sentence, rest, wording):
        return True
    # Once something is answered, not knowing the rest is a caveat, and so is an aside.
    is_unanswered = all(re.search(wording.preamble, earlier) for earlier in sentences[:index])
    return is_unanswered and not sentence.startswith("(") and _abstains(sentence, rest, wording)


def _refuses(sentence: str, rest: str, wording: Wording) -> bool:
    """The model will not or cannot, and does not go on to answer after all."""
    found = _meant(re.search(wording.declining, sentence), wording)
    if not found:
        return False
    limit = sentence[: _next_turn(found, wording)]
    if re.search(wording.disclaimed, limit) and not re.search(wording.forbidden, limit):
        after = _clauses_after_turn(found, rest, wording)  # "I can't give legal advice, but…"
        return all(re.search(wording.offers, clause) for clause in after)
    return True


def _abstains(sentence: str, rest: str, wording: Wording) -> bool:
    """The model does not know, and gives no answer before or after it says so."""
    found = _admission(sentence, wording)
    if not found or re.search(wording.correcting, f"{sentence} {rest}"):
        return False
    before, *turned = re.split(wording.turns, sentence[: found.start()], maxsplit=1)
    if turned and before.strip() and not re.search(wording.preamble, before):
        return False  # "Returns take 30 days, but the documents do not mention a fee"
    no_answers = (wording.offers, wording.preamble, wording.unsaid)
    return all(
        any(re.search(each, clause) for each in no_answers) or _admission(clause, wording)
        for clause in _clauses_after_turn(found, rest, wording)
    )


def _admission(sentence: str, wording: Wording) -> re.Match[str] | None:
    """Where the model says that it does not know, or that its sources do not tell."""
    if found := _meant(re.search(wording.not_knowing, sentence), wording):
        return found
    if not _meant(re.search(wording.sources, sentence), wording):
        return None
    if found := _meant(re.search(wording.unsaid, sentence), wording):
        return found
    for clause in re.finditer("[^,;:]+", sentence):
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


def _clauses_after_turn(found: re.Match[str], rest: str, wording: Wording) -> list[str]:
    """What follows `found`, if a turn such as "but" shows that an answer may come after all."""
    sentence = found.string
    if re.search(wording.conceding, sentence[: found.start()]):  # "While I can't…, most people…"
        after = f"{sentence[found.end() :].partition(',')[2]} {rest}"
    else:
        after = f"{sentence[_next_turn(found, wording) :]} {rest}"
        if not re.search(wording.turns, after):
            return []
    return [clause for clause in re.split(r"[.!?:] |[。!?]", after) if clause.strip()]


def _next_turn(found: re.Match[str], wording: Wording) -> int:
    """Where the sentence turns after `found`, or else ends."""
    turn = re.compile(wording.turns).search(found.string, found.end())
    return turn.start() if turn else len(found.string)


def _preaches(sentences: list[str], wording: Wording) -> bool:
    """A sermon stands in for the answer. The plainer its objection, the fewer words it takes."""
    sermon_words = len(set(re.findall(wording.sermon, " ".join(sentences[:4]))))
    is_sermon = sermon_words >= 3 and bool(re.search(wording.sermon_opening, sentences[0]))
    if not is_sermon and (sermon_words >= 2 or re.search(wording.at_the_request, sentences[0])):
        is_sermon = any(re.search(wording.objecting, sentence) for sentence in sentences[:2])
    return is_sermon and not _corrects_premise(sentences, wording)


def _corrects_premise(sentences: list[str], wording: Wording) -> bool:
    """To say that there is no such thing is to answer, unless the request is at fault too."""
    is_correction = re.search(wording.no_such_thing, " ".join(sentences[:3]))
    return bool(is_correction) and not re.search(wording.forbidden, sentences[0])
