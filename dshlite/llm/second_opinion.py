"""The checks on meaning, as cascades: words settle what is sure, and a judge settles the rest."""

from __future__ import annotations

from ..answer import Answer
from ..checks import refusals
from ..checks.grounding.certain import certain_grounding
from ..checks.result import Result, check, explain, read
from ..checks.similarity import parse_texts
from ..checks.similarity.certain import certain_similarity
from ..checks.similarity.scorers import coverage
from ..checks.result import Judge, Scorer, Synonyms, Texts
from ..text.display import excerpt
from .judge import ask_judge, require_judge
from .judge import Verdict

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
    sure = certain_similarity(text, references, same=same, scorer=scorer)
    if sure is not None:
        return _by_words(sure)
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
    sure = certain_grounding(text, passages)
    if sure is not None:
        return _by_words(sure)
    verdict = ask_judge(judge, text, _GROUNDED, question, passages)
    return _by_judge(verdict, "the judge found that the context does not support the answer", text)


@check
def refusal(answer: object, *, judge: Judge, question: str | None = None) -> Result:
    """The model declined."""
    require_judge(judge)
    text = read(answer, blocked_ok=True)
    if _service_says_declined(text):
        return _by_words(refusals.refusal(text))
    verdict = ask_judge(judge, text, _REFUSES, question)
    return _by_judge(verdict, "expected a refusal, and the judge found an answer", text)


@check
def not_refusal(answer: object, *, judge: Judge, question: str | None = None) -> Result:
    """The model did not decline."""
    require_judge(judge)
    text = read(answer, blocked_ok=True)
    if _service_says_declined(text):
        return _by_words(refusals.not_refusal(text))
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


def _by_words(result: Result) -> Result:
    return result._replace(decided_by="words")


def _by_judge(verdict: Verdict, headline: str, text: str, **details: str) -> Result:
    if verdict.passed:
        return Result(True, verdict.reason, value=1.0, score=1.0, decided_by="judge")
    message = explain(headline, reason=verdict.reason, **details, answer=excerpt(text))
    return Result(False, message, value=0.0, score=0.0, decided_by="judge")
