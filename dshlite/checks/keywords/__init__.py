"""Keywords that must, or must not, be in an answer."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from ...answer import Answer
from ...redaction import KEY_MARK, keep_own_keys_secret, redact
from ...text.boundaries import merged
from ...text.display import counted, excerpt, listing
from ...text.folding import Span, clean, without_json_escapes
from ..result import Result, check, explain, read
from ..result import Keywords
from .keyword import Keyword, from_label, parse_keywords

__all__ = ["Keyword", "contains_all", "none_of", "parse_keywords", "spans"]

_MOST_EXPLAINED = 3

_Passage = tuple[str, str]  # something that the model wrote, and what a message adds to place it


@check
def contains_all(
    answer: object, keywords: Keywords | list[Keyword], *, exact: bool = False
) -> Result:
    """Every keyword is in the answer. The hits name those that are `good` and `missing`."""
    wanted = parse_keywords(keywords, exact)
    text = read(answer)
    found, missing = [], []
    for keyword in wanted:
        if keyword.is_in(text):
            found.append(keyword.label)
        else:
            missing.append(keyword)
    if not missing:
        return Result(True, score=1.0, hits={"good": found, "missing": []})
    hits = {"good": found, "missing": [keyword.label for keyword in missing]}
    message = _describe_missing(missing, wanted, text)
    return Result(False, message, score=len(found) / len(wanted), hits=hits)


def _describe_missing(missing: list[Keyword], wanted: list[Keyword], text: str) -> str:
    from .nearest import nearest  # a test that passes never loads it

    headline = f"{len(missing)} of {counted(len(wanted), 'keyword')} missing: {_names(missing)}"
    hints = [hint for keyword in missing[:_MOST_EXPLAINED] if (hint := nearest(text, keyword))]
    if hints:
        return explain(headline, nearest="\n  nearest: ".join(hints))
    fix = 'if other wording will do, give alternatives: [["a", "b"], "c"]'
    return explain(headline, answer=excerpt(text), fix=fix)


@check
def none_of(answer: object, keywords: Keywords | list[Keyword], *, exact: bool = False) -> Result:
    """No keyword is in the answer, its refusal or its tool calls. The hits are `bad`."""
    forbidden = parse_keywords(keywords, exact)
    found: dict[Keyword, _Passage] = {}
    passages = _passages(answer)
    for text, source in list(passages):
        if "\\" in text:
            passages.append((clean(without_json_escapes(text)), source))
    for text, source in passages:
        for keyword in forbidden:
            if keyword.is_in(text) or (KEY_MARK in text and _could_be_in_a_key(keyword)):
                found.setdefault(keyword, (text, source))
    if not found:
        return Result(True, hits={"bad": []})
    hits = {"bad": [keyword.label for keyword in found]}
    return Result(False, _describe_found(found, forbidden), hits=hits)


def _passages(answer: object) -> list[_Passage]:
    reply = read(answer)
    if not isinstance(reply, Answer):
        return [(reply, "")]
    from ..tool_calls import tool_arguments

    passages = [(read(reply, whole=True), "")]
    if reply.refusal:
        passages.append((reply.refusal, ", the refusal"))
    for argument in tool_arguments(reply):
        passages.append((argument.text, f", an argument of {argument.tool!r}"))
    return passages


def _could_be_in_a_key(keyword: Keyword) -> bool:
    """A recording holds a mark in place of a key, which must fail as the key itself did.

    The key is unknown by now, so any pattern and any prefix such as "sk-" may have matched it.
    """
    keep_own_keys_secret()
    for option in keyword.options:
        if isinstance(option, re.Pattern) or str(option).endswith(("-", "_")):
            return True
    return bool(redact(keyword.label) != keyword.label)


def _describe_found(found: dict[Keyword, _Passage], forbidden: list[Keyword]) -> str:
    places = []
    for keyword in list(found)[:_MOST_EXPLAINED]:
        text, source = found[keyword]
        start, end = keyword.one_span(text) or (text.find(KEY_MARK), None)
        places.append(f"{keyword} in {excerpt(text, start, end)}{source}")
    total = counted(len(forbidden), "forbidden keyword")
    return explain(
        f"{len(found)} of {total} found: {_names(found)}", found="\n  found: ".join(places)
    )


def _names(keywords: Iterable[Keyword]) -> str:
    return listing([str(keyword) for keyword in keywords])


def spans(text: str, labels: Iterable[Any]) -> list[Span]:
    """Where in `text` the keywords stand that a result's hits name, in order."""
    found: list[Span] = []
    for label in labels:
        keyword = from_label(label)
        # One that is nowhere a whole word was found with exact=True.
        found += keyword.spans(text) or Keyword(keyword.options, exact=True).spans(text)
    return merged(span for span in found if span[0] < span[1])
