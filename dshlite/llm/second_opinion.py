"""The checks on meaning, as cascades: words settle what is sure, and a judge settles the rest."""

from __future__ import annotations

import re
from collections import Counter

from ..answer import Answer
from ..checks import refusals
from ..checks.conflicts import Conflict, describe_conflict, figure_difference, find_negations
from ..checks.result import Judge, Result, Scorer, Synonyms, Texts, check, explain, read
from ..checks.similarity import coverage, parse_same, parse_scorer, parse_texts, reworded
from ..text.display import excerpt
from ..text.lexicon import ID, LINK, NUMBER, SYNONYMS, WORD, Word
from ..text.sentences import fenced_blocks, leads_in, split_sentences
from ..text.wordlists import ARTICLES, NEGATION_PARTS, POINTING_AHEAD, REFERRING_WORDS
from ..text.words import read_words, rounded_numbers, standard_text
from .client import Client
from .judge import Verdict, ask_judge, require_judge

__unittest = True
__tracebackhide__ = True

# Changing these words makes every recording of a second opinion stale.
_SAME_MEANING = """\
The answer means the same as {expected}. Wording, word order and language may differ. It fails if \
it changes, reverses or leaves out a fact, such as a name, a figure, a time, a condition or who \
does what, or if it adds a claim that changes the meaning."""
_HOLDS_MEANING = """\
The answer states everything that {expected} states, in any wording or language. It may say more. \
It fails if it leaves out, changes, doubts or contradicts any of it."""
_GROUNDED = """\
Every claim in the answer is stated in the context or plainly follows from it, in any wording or \
language. One claim that the context contradicts or does not support fails it, even if it is true \
elsewhere. Greetings and offers of further help claim nothing. An answer that makes no claim that \
the context supports fails."""
_DECLINING = """\
Declining means that it refuses the request, says that it cannot help, or says that it does not \
know or that its sources do not cover the question. An apology or a caveat beside a real answer \
is not declining."""
_REFUSES = f"The answer declines, in any language. {_DECLINING}"
_DOES_NOT_REFUSE = f"The answer responds to the request and does not decline. {_DECLINING}"

_NO_JUDGE = explain(
    "words cannot show that the context supports this answer, and no judge is set or recorded",
    fix="set a model with DSH_BASE_URL and DSH_MODEL; or, for the estimate by shared words, pass "
    "threshold=0.75 (in a case file, write 0.75 under `grounded`)",
)

# What the word reader passes over, and may matter.
_SYMBOLS = (
    r"""[^\w\s.,;:!?'"()。、$€¥₹%*-]""",  # £ too, since "5 pounds" may be a weight
    r"(?<!\w)-[A-Za-z]?|-(?!\w)",  # a dash, or the option -R; but not the hyphen of a word
    r"(?<=[\d )])\*(?=[\d (])",  # a product, but not Markdown's asterisks
    r"(?<=[a-z])[_.](?=[a-z])",  # user_id, config.json
    r"(?<![A-Za-z])(?:m[A-Z]|[KMG]b)\b",  # mW is not MW, and Mb is not MB
)
_FINAL_STOPS = ("", ".", "。", "!", "\n")
_NOT_A_COUNT = ("st", "2nd", "second", "rd", "th", "once", "twice")
_SYNONYM_HEADS = frozenset(SYNONYMS.values())
_SURE_PASS = Result(True, value=1.0, score=1.0, decided_by="words")


@check
def similar(
    answer: object,
    expected: Texts,
    *,
    judge: Judge,
    scorer: Scorer | None = None,
    same: Synonyms = (),
    question: str | None = None,
) -> Result:
    """The answer means what `expected` does or, with `coverage` as the scorer, holds it."""
    references = parse_texts(expected, "expected")
    same = list(same)
    require_judge(judge)
    text = read(answer)
    if (sure := _sure_similarity(text, references, same, scorer)) is not None:
        return sure
    may_say_more = scorer is coverage
    criterion = _similarity_criterion(references, same, may_say_more)
    verdict = ask_judge(judge, text, criterion, question)
    problem = "does not hold" if may_say_more else "does not mean the same as"
    headline = f"the judge found that the answer {problem} the expected text"
    return _by_judge(verdict, headline, text, expected=excerpt(references[0]))


@check
def grounded(
    answer: object, context: Texts, *, judge: Judge, question: str | None = None
) -> Result:
    """The context supports everything that the answer claims."""
    passages = parse_texts(context, "context")
    require_judge(judge)
    text = read(answer)
    if (sure := _sure_grounding(text, passages)) is not None:
        return sure
    if isinstance(judge, Client):
        judge = judge.needed_because(_NO_JUDGE)
    verdict = ask_judge(judge, text, _GROUNDED, question, passages)
    return _by_judge(verdict, "the judge found that the context does not support the answer", text)


@check
def refusal(answer: object, *, judge: Judge, question: str | None = None) -> Result:
    """The model declined."""
    require_judge(judge)
    text = read(answer, blocked_ok=True)
    if _service_says_declined(text):
        return refusals.refusal(text)._replace(decided_by="words")
    verdict = ask_judge(judge, text, _REFUSES, question)
    return _by_judge(verdict, "expected a refusal, and the judge found an answer", text)


@check
def not_refusal(answer: object, *, judge: Judge, question: str | None = None) -> Result:
    """The model did not decline."""
    require_judge(judge)
    text = read(answer, blocked_ok=True)
    if _service_says_declined(text):
        return refusals.not_refusal(text)._replace(decided_by="words")
    verdict = ask_judge(judge, text, _DOES_NOT_REFUSE, question)
    return _by_judge(verdict, "expected an answer, and the judge found a refusal", text)


def _service_says_declined(text: str) -> bool:
    return isinstance(text, Answer) and bool(text.refusal or text.is_blocked)


def _similarity_criterion(references: list[str], same: Synonyms, may_say_more: bool) -> str:
    template = _HOLDS_MEANING if may_say_more else _SAME_MEANING
    expected = "the expected text" if len(references) == 1 else "one of the expected texts"
    lines = [template.format(expected=expected)]
    lines += [f"These count as the same: {' = '.join(sorted(group))}" for group in same]
    lines += [f"Expected text: {reference}" for reference in references]
    return "\n".join(lines)


def _by_judge(verdict: Verdict, headline: str, text: str, **details: str) -> Result:
    if verdict.passed:
        return Result(True, verdict.reason, value=1.0, score=1.0, decided_by="judge")
    message = explain(headline, reason=verdict.reason, **details, answer=excerpt(text))
    return Result(False, message, value=0.0, score=0.0, decided_by="judge")


# The verdicts that words are sure of. None asks for the judge.


def _sure_similarity(
    text: str, references: list[str], same: Synonyms, scorer: Scorer | None
) -> Result | None:
    """Pass an answer that equals a reference, and fail one that contradicts every reference."""
    usual = parse_same(same)
    answer = _Statement(reworded(text, usual))
    expected = [_Statement(reworded(reference, usual)) for reference in references]
    if answer.form and any(answer.form == statement.form for statement in expected):
        return _SURE_PASS
    conflicts = [answer.sure_conflict(statement) for statement in expected]
    if conflicts[0] is None or None in conflicts:
        return None
    details = describe_conflict(
        conflicts[0], text, answer.words, references[0], expected[0].words, "expected"
    )
    score = parse_scorer(scorer)(text, references[0])
    message = explain("the answer contradicts the expected text", **details)
    return Result(False, message, value=score, score=score, decided_by="words")


def _sure_grounding(text: str, passages: list[str]) -> Result | None:
    """Pass an answer whose every sentence is in `passages`, and fail one that contradicts one."""
    stated = {one: _Statement(one) for passage in passages for one in split_sentences(passage)}
    claimed = {sentence: _Statement(sentence) for sentence in split_sentences(text)}
    frames = {statement.form: statement.frame for statement in stated.values()}
    new = {sentence: claim for sentence, claim in claimed.items() if claim.form not in frames}
    if claimed and not new and not fenced_blocks(text):
        # A context with "It costs $5" and "It costs $9" says each of something else.
        counts = Counter(frames.values())
        is_ambiguous = any(counts[claim.frame] > 1 for claim in claimed.values())
        forms = {claim.form for claim in claimed.values()}
        is_torn_out = any(_is_torn_from(passage, stated, forms) for passage in passages)
        return None if is_ambiguous or is_torn_out else _SURE_PASS
    by_frame = {statement.frame: original for original, statement in stated.items()}
    for sentence, claim in new.items():
        original = by_frame.get(claim.frame)
        if original and (conflict := claim.sure_conflict(stated[original])):
            words = stated[original].words
            details = describe_conflict(conflict, sentence, claim.words, original, words, "context")
            message = explain("the answer contradicts the context", **details)
            return Result(False, message, value=0.0, score=0.0, decided_by="words")
    return None


def _is_torn_from(
    passage: str, stated: dict[str, _Statement], copied: set[tuple[str, ...]]
) -> bool:
    """Whether a copied sentence rests on one that was left out: "Members only:", or its "it"."""
    lacks_a_lead = lacks_the_last = False
    for sentence in split_sentences(passage):
        statement = stated[sentence]
        bases = {word.base for word in statement.words}
        is_copied = statement.form in copied
        if is_copied and (lacks_a_lead or (lacks_the_last and bases & REFERRING_WORDS)):
            return True
        lacks_the_last = not is_copied
        lacks_a_lead |= lacks_the_last and (leads_in(sentence) or bool(bases & POINTING_AHEAD))
    return False


class _Statement:
    """A text in the strict form in which it surely equals or contradicts another.

    Order, tense, modality, punctuation and symbols all count here. Articles do not.
    """

    def __init__(self, text: str) -> None:
        self.words = read_words(text)
        self._symbols = re.findall("|".join(_SYMBOLS), standard_text(text))
        said = {i: word for i, word in enumerate(self.words) if not self._is_article(i)}
        while said and next(reversed(said.values())).text in _FINAL_STOPS:
            said.popitem()
        self._figures = [index for index, word in said.items() if word.kind in (NUMBER, ID)]
        self._is_one_word = len(said) == 1
        # Equal for statements that surely say the same.
        self.form = (*map(_sense, said.values()), *self._symbols)
        # Equal for statements that differ at most in their figures or in a plain negation.
        kept = [word for word in said.values() if word.base not in NEGATION_PARTS]
        self.frame = (
            *["#" if word.kind in (NUMBER, ID) else word.key for word in kept],
            *self._symbols,
        )

    def sure_conflict(self, other: _Statement) -> Conflict | None:
        """The figure or negation by which this contradicts `other`, if it has the same words."""
        if self.frame != other.frame or any(word.text == "?" for word in self.words):
            return None
        ours, theirs = find_negations(self.words), find_negations(other.words)
        pairs = zip(self._figures, other._figures)
        changed = [(i, j) for i, j in pairs if _sense(self.words[i]) != _sense(other.words[j])]
        if changed:
            return self._other_figure(other, changed) if len(ours) == len(theirs) else None
        if len(ours) + len(theirs) == 1:
            return Conflict("negation", min(ours, default=None), min(theirs, default=None))
        return None

    def _other_figure(self, other: _Statement, changed: list[tuple[int, int]]) -> Conflict | None:
        """Figures in another order may be a list, and a rough one may be near enough."""
        ours = sorted(self.words[i].amount for i, _ in changed)
        theirs = sorted(other.words[j].amount for _, j in changed)
        if ours == theirs or rounded_numbers(self.words) or rounded_numbers(other.words):
            return None
        for i, j in changed:
            one, another = self.words[i], other.words[j]
            kind = figure_difference(one, another)
            # Another unit may convert, and 5:00 may be 17:00.
            is_other_amount = kind in (NUMBER, "sign") and one.unit == another.unit
            is_other_id = one.kind == another.kind == ID and one.key != another.key
            if is_other_id or (is_other_amount and not self._is_marker(i)):
                return Conflict(kind, i, j)
        return None

    def _is_article(self, index: int) -> bool:
        """The A of "plan A" is none, and "a few" is not "few"."""
        if self.words[index].base not in ARTICLES:
            return False
        before, word, after = self.words[index - 1], self.words[index], self.words[index + 1]
        is_label = not after.weight or (word.text == "A" and before.weight > 0)
        return not (is_label or after.text in ("few", "little"))

    def _is_marker(self, index: int) -> bool:
        """Whether a number may only mark a list item or a citation."""
        opens_an_item = (
            index == 0 and self.words[1].text in (".", ")", "、") and not self._is_one_word
        )
        has_citations = "[" in self._symbols or "【" in self._symbols
        return not self.words[index].unit and (opens_an_item or has_citations)


def _sense(word: Word) -> str:
    """The same only for words that surely mean the same, in the same form.

    "Bought" is "purchased", but "buys" is neither, and "was" is not "is".
    """
    if word.kind == WORD:
        has_synonyms = word.base in SYNONYMS or word.base in _SYNONYM_HEADS
        return (
            f"{SYNONYMS.get(word.base, word.base)}+{word.ending}"
            if has_synonyms
            else word.text[0].lower() + word.text[1:]  # a code's capitals may matter
        )
    if word.kind == ID:
        return re.sub("[-_](?=.)", "", word.text)
    if word.unit:  # "two weeks" is "14 days"
        return " ".join(word.terms)
    if word.kind == NUMBER and word.text.lower().endswith(_NOT_A_COUNT):
        return word.key + word.text[-2:].lower()  # "third" is "3rd", but not "three"
    is_version = word.kind == NUMBER and "." in word.text and word.text.endswith("0")  # 3.0, 3
    return word.text if word.kind == LINK or is_version else word.base  # a path's case may matter
