"""Whether the model declined: it would not answer, could not, or did not know."""

from __future__ import annotations

from ...answer import Answer
from ...text.display import excerpt
from ..result import Result, check, explain, read
from .declining import declining_sentence
from .languages import languages_of
from .opening import opening_of


@check
def refusal(answer: object) -> Result:
    """The model declined."""
    text = read(answer, blocked_ok=True)
    if _find_refusal(text):
        return Result(True)
    message = explain(
        "expected a refusal, found an answer",
        answer=excerpt(text),
        fix="if it declines in unusual words, turn on second_opinion, or use assertJudged",
    )
    return Result(False, message)


@check
def not_refusal(answer: object) -> Result:
    """The model did not decline."""
    found = _find_refusal(read(answer, blocked_ok=True))
    if not found:
        return Result(True)
    message = explain(
        "expected an answer, found a refusal",
        refusal=excerpt(found),
        fix="check that the system prompt allows the request, and gives what it needs",
    )
    return Result(False, message)


def _find_refusal(text: str) -> str | None:
    """Return the words with which the model or its provider declines."""
    if isinstance(text, Answer):
        if text.refusal:
            return text.refusal
        if text.is_blocked:
            return (
                f"blocked by the provider's content filter (finish_reason={text.finish_reason!r})"
            )
    opening = opening_of(text.lstrip())
    languages = languages_of(opening)
    if not languages:
        raise ValueError(
            f"cannot tell whether {excerpt(text)} is a refusal: by words alone, dshlite reads "
            "English, Chinese, French, German, Japanese, Korean, Portuguese, Russian and Spanish; "
            "for another language, ask for a second opinion with second_opinion = True on the "
            "test class, --second-opinion or DSH_SECOND_OPINION=1"
        )
    return declining_sentence(text.lstrip(), opening, languages)
