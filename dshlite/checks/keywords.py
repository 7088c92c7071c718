"""Keywords that must, or must not, be in an answer."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ..answer import Answer
from ..redaction import KEY_MARK, keep_own_keys_secret, redact
from ..text.display import counted, excerpt, listing
from ..text.folding import Span, clean, fold, is_cjk, unfolded_spans, without_json_escapes
from ..text.search import Phrase, merged
from .result import Keywords, Result, check, explain, read

_MOST_EXPLAINED = 3
_FLAG_LETTERS = {re.A: "a", re.I: "i", re.M: "m", re.S: "s", re.X: "x"}

_SIGNS_OF_PATTERNS = frozenset("|｜*＊\\\b")
_PATTERN_SHAPES = (
    r"(?=.*(?:[\w%*]\| ?\w|\w \|\w))[^|<>]+(?:\|[^|<>]+)+|\w+(?: \| \w+)+",
    r"(?:\w[\w' -]*)?(?:[^\W\d_]{2}|[一-鿿])\.?\*",
    r"(?:\(\?i\))?(?:\\b|\x08).+(?:\\b|\x08)",
)

# To find what looks most like a missing keyword.
_LONGEST_KEYWORD = 100
_MOST_PLACES = 8  # that are tried for each end of a keyword
_LEAST_LIKENESS = 0.7
_REACH = 30  # how far a stretch may grow, to take in the whole of a word
_REST_OF_WORD = r"[a-zà-ɏ0-9]*(?:[-.,'/][a-zà-ɏ0-9]+)*"


class _Written(NamedTuple):
    """Something that the model wrote."""

    text: str
    source: str = ""  # what a message adds to place it
    culprit: str | None = None  # the earlier reply or the tool call that holds it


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


@check
def none_of(answer: object, keywords: Keywords | list[Keyword], *, exact: bool = False) -> Result:
    """No keyword is in any reply of the answer, or in its tool calls. The hits are `bad`."""
    forbidden = parse_keywords(keywords, exact)
    for keyword in forbidden:
        if pattern := keyword.likely_pattern:
            raise ValueError(
                f"the keyword {pattern!r} looks like a pattern, and as text it would never be "
                "found; list each word, pass re.compile(...), or pass exact=True for this very text"
            )
    found: dict[Keyword, _Written] = {}
    passages = _passages(answer)
    for passage in list(passages):
        if "\\" in passage.text:
            passages.append(passage._replace(text=clean(without_json_escapes(passage.text))))
    for passage in passages:
        for keyword in forbidden:
            may_be_masked = KEY_MARK in passage.text and _could_be_in_a_key(keyword)
            if may_be_masked or keyword.is_in(passage.text, is_forbidden=True):
                found.setdefault(keyword, passage)
    if not found:
        return Result(True, hits={"bad": []})
    hits = {"bad": [keyword.label for keyword in found]}
    culprits = [passage.culprit for passage in found.values() if passage.culprit]
    return Result(False, _describe_found(found, forbidden), hits=hits, culprits=culprits or None)


def meant_as_a_pattern(keywords: Iterable[Any]) -> str | None:
    """The first string that is "guarantee|promise", "guarant*" or a word between two \\b."""
    for keyword in keywords:
        has_a_sign = isinstance(keyword, str) and not _SIGNS_OF_PATTERNS.isdisjoint(keyword)
        if has_a_sign and re.fullmatch("|".join(_PATTERN_SHAPES), clean(keyword).strip()):
            return str(keyword)
    return None


def spans(text: str, labels: Iterable[Any]) -> list[Span]:
    """Where in `text` the keywords stand that a result's hits name, in order."""
    found: list[Span] = []
    for label in labels:
        listed = label if isinstance(label, list) else [label]
        options = [re.compile(one["pattern"]) if isinstance(one, dict) else one for one in listed]
        # One that is nowhere a whole word was found with exact=True.
        found += list(Keyword(options, False).spans(text)) or Keyword(options, True).spans(text)
    return merged(span for span in found if span[0] < span[1])


def parse_keywords(keywords: Any, exact: bool = False) -> list[Keyword]:
    """Validate a list of keywords, or a single one. Those that are parsed already are kept."""
    if not isinstance(keywords, list):
        if isinstance(keywords, Mapping):
            raise TypeError("keywords is a mapping; pass a list of its keys or of its values")
        if isinstance(keywords, (str, bytes)) or not isinstance(keywords, Iterable):
            keywords = [keywords]
    parsed = []
    for given in keywords:
        if type(given) is str:
            parsed.append(_parse_string(given, exact))
        else:
            parsed.append(given if type(given) is Keyword else Keyword(given, exact))
    if not parsed:
        raise ValueError("keywords is empty, so the check could never fail; name at least one")
    return parsed


class Keyword:
    """A string, a number or a pattern, or several of which any will do."""

    # A case file may hold 100,000 of them.
    __slots__ = ("_matchers", "exact", "label", "likely_pattern", "options")

    def __init__(self, given: Any, exact: bool) -> None:
        is_several = isinstance(given, (tuple, list, set, frozenset))
        self.options = tuple(given) if is_several else (given,)
        if not self.options:
            raise ValueError("a tuple of keywords is empty; name at least one alternative")
        self.exact = exact
        self.likely_pattern = None if exact else meant_as_a_pattern(self.options)
        self._matchers = [_matcher(option, exact) for option in self.options]
        self.label: Any = [_label(option) for option in given] if is_several else _label(given)

    def is_in(self, text: str, *, is_forbidden: bool = False) -> bool:
        for matcher in self._matchers:
            if isinstance(matcher, Phrase):
                if matcher.is_in(text, is_forbidden=is_forbidden):
                    return True
            elif matcher.search(text):
                return True
        return False

    def spans(self, text: str) -> Iterator[Span]:
        """Every hit in `text`, with the ending that its word has there."""
        for matcher in self._matchers:
            if isinstance(matcher, Phrase):
                yield from matcher.spans(text)
            else:
                yield from (match.span() for match in matcher.finditer(text))

    def __str__(self) -> str:
        return " or ".join(
            f"/{option.pattern}/" if isinstance(option, re.Pattern) else repr(option)
            for option in self.options
        )


_parse_string = lru_cache(maxsize=256)(Keyword)  # the cases of a file share many keywords


def _matcher(option: object, exact: bool) -> Phrase | re.Pattern[str]:
    if isinstance(option, str):
        if exact and option:
            return re.compile(re.escape(option))
        phrase = Phrase(option)
        if not phrase.folded:
            raise ValueError(f"the keyword {option!r} is empty, so any answer holds it; remove it")
        return phrase
    if isinstance(option, (int, float)) and not isinstance(option, bool):
        return _matcher(str(option), exact)
    if isinstance(option, re.Pattern):
        if not option.pattern:
            raise ValueError("a keyword's pattern is empty, so any answer holds it; remove it")
        return option
    raise TypeError(
        f"a keyword is a string, a number, a compiled pattern or a tuple of these, not {option!r}"
    )


def _label(option: Any) -> Any:
    """The option as JSON can hold it, for the trace."""
    if not isinstance(option, re.Pattern):
        return option
    flags = "".join(letter for flag, letter in _FLAG_LETTERS.items() if option.flags & flag)
    return {"pattern": f"(?{flags}){option.pattern}" if flags else option.pattern}


def _passages(answer: object) -> list[_Written]:
    reply = read(answer)
    if not isinstance(reply, Answer):
        return [_Written(reply)]
    from .tool_calls import tool_arguments  # a plain string has none

    passages = [_Written(read(reply, whole=True)), _Written(reply.refusal or "", ", the refusal")]
    passages += [_Written(text, ", an earlier reply", text) for text in reply.earlier_texts()]
    calls = {id(call): str(call) for call in reply.tool_calls}
    for call, _, text in tool_arguments(reply):
        passages.append(_Written(text, f", an argument of {call.name!r}", calls[id(call)]))
    return [passage for passage in passages if passage.text]


def _could_be_in_a_key(keyword: Keyword) -> bool:
    """A recording holds a mark in place of a key, which must fail as the key itself did.

    The key is unknown by now, so any pattern and any prefix such as "sk-" may have matched it.
    """
    keep_own_keys_secret()
    for option in keyword.options:
        if isinstance(option, re.Pattern) or str(option).endswith(("-", "_")):
            return True
    return bool(redact(keyword.label) != keyword.label)


def _describe_found(found: dict[Keyword, _Written], forbidden: list[Keyword]) -> str:
    places = []
    for keyword in list(found)[:_MOST_EXPLAINED]:
        text, source, _ = found[keyword]
        start, end = next(keyword.spans(text), (text.find(KEY_MARK), None))
        places.append(f"{keyword} in {excerpt(text, start, end)}{source}")
    total = counted(len(forbidden), "forbidden keyword")
    return explain(
        f"{len(found)} of {total} found: {_names(found)}", found="\n  found: ".join(places)
    )


def _describe_missing(missing: list[Keyword], wanted: list[Keyword], text: str) -> str:
    headline = f"{len(missing)} of {counted(len(wanted), 'keyword')} missing: {_names(missing)}"
    hints = [hint for keyword in missing[:_MOST_EXPLAINED] if (hint := _nearest(text, keyword))]
    if hints:
        return explain(headline, nearest="\n  nearest: ".join(hints))
    fix = 'if other wording will do, give alternatives: [["a", "b"], "c"]'
    return explain(headline, answer=excerpt(text), fix=fix)


def _names(keywords: Iterable[Keyword]) -> str:
    return listing([str(keyword) for keyword in keywords])


def _nearest(text: str, keyword: Keyword) -> str | None:
    """Quote the part of `text` that looks most like a keyword which is not there."""
    folded = fold(text)
    for option in keyword.options:
        form = "" if isinstance(option, re.Pattern) else fold(str(option))
        if span := 0 < len(form) <= _LONGEST_KEYWORD and _most_alike(folded, form):
            ((start, end),) = unfolded_spans(text, [span])
            hint = f"{text[start:end]!r} in {excerpt(text, start, end)}"
            remedy = "\n  fix: keywords match whole words and numbers; see exact=True"
            return hint + remedy if form in folded and not keyword.exact else hint
    return None


def _most_alike(folded: str, form: str) -> Span | None:
    """The words that hold `form`, or else those that have most of its characters."""
    if (start := folded.find(form)) >= 0:
        return _whole_words(folded, start, start + len(form))
    best, best_likeness = None, _LEAST_LIKENESS
    for start in _likely_starts(folded, form):
        first, last = _whole_words(folded, start, start + len(form))
        shared = sum(min(form.count(char), folded.count(char, first, last)) for char in set(form))
        likeness = 2 * shared / (len(form) + last - first)
        if likeness > best_likeness:
            best, best_likeness = (first, last), likeness
    return best


def _likely_starts(folded: str, form: str) -> Iterator[int]:
    """A near miss keeps one half of the keyword, and `str.find` gets there quickly."""
    half = max(2, len(form) // 2)
    for offset in (0, len(form) - half):
        place = -1
        for _ in range(_MOST_PLACES):
            place = folded.find(form[offset : offset + half], place + 1)
            if place < 0:
                break
            yield max(0, place - offset)


def _whole_words(folded: str, start: int, end: int) -> Span:
    """Widen a stretch to the ends of its words. A word that it barely touches is dropped."""
    stretch = folded[start:end]
    if len(stretch) > 3 and " " in stretch[:2]:
        start += stretch.index(" ") + 1
    if len(stretch) > 3 and " " in stretch[-2:]:
        end -= len(stretch) - stretch.rindex(" ")
    end = min(end, len(folded))
    if not is_cjk(folded[start]):
        start -= _length_of_word(folded[max(0, start - _REACH) : start][::-1])
    if not is_cjk(folded[end - 1]):
        end += _length_of_word(folded[end : end + _REACH])
    return start, end


def _length_of_word(text: str) -> int:
    word = re.match(_REST_OF_WORD, text)
    return word.end() if word else 0
