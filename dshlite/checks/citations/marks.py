"""Find what an answer cites: marks in brackets, footnotes, links and bare URLs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...text.fences import without_code
from .brackets import cited_in
from .sources import KnownSources, is_url, key_of
from .words import VARIABLES

_URL_PART = r"[^\s<>\"`()\[\]，。；：！？、（）【】“”]"
_URL = rf"(?i:https?://)(?:{_URL_PART}|\({_URL_PART}*\))+"
_MARKS = re.compile(
    r"`[^`\n]+`"
    r"|(?P<image>!)?[\[【［〔](?P<label>[^\[\]【】［］〔〕\n]{1,300})[\]】］〕]"
    r"(?:\]?\(<?(?P<target>(?:[^\s()<>\[]|\([^\s()]*\))+)>?(?: \"[^\"\n]*\")?\))?"
    r"|[(（](?P<aside>(?i:sources?|来源|出处)(?:[:：]|(?=[ \d,]+[)）]))"  # (Source: faq)
    r"[^()（）\[\]【】\n]{1,300})[)）]"
    rf"|(?P<url>{_URL})"
)
_DEFINITION = r"(?m)^[ \t*-]*[\[【]([^\]】\n]{1,40})[\]】][:：]?(.+)"
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_SUBSCRIPT = r"0|-\d+|[a-z]|['\"].*|\d*:\d*"
_CODE_AFTER = re.compile(r" ?[=+*/]?= |\.[a-z_]+\(")
_END_OF_CLAUSE = re.compile(r"(?m) ?(?:[.,;。，；\[【]|\r?$)")
_NEAR = 40  # characters before a mark that may say what it is


def citations(text: str, sources: KnownSources) -> dict[str, int]:
    """Each thing that `text` cites, as written, and where first. It may be none of `sources`."""
    prose = without_code(text)
    definitions = _definitions(prose)
    # A reference list's URLs cannot be judged against sources that have none.
    unjudged = set() if sources.has_urls else set(definitions.values())
    places: dict[str, int] = {}
    for mark in _marks_outside_code(prose):
        if mark["url"] and _trimmed(mark["url"]) in unjudged:
            continue
        for cited in _cited_by(mark, sources):
            if not sources.find(cited):
                cited = definitions.get(key_of(cited), cited)
            places.setdefault(cited, mark.start())
    return places


def _marks_outside_code(prose: str) -> Iterator[re.Match[str]]:
    end_of_index = None
    for mark in _MARKS.finditer(prose):
        is_in_brackets = mark["label"] and not mark["target"]
        if is_in_brackets and (mark.start() == end_of_index or _is_index(mark)):
            end_of_index = mark.end()  # the [7] of grid[1][7] is an index too
        elif not mark[0].startswith("`"):
            yield mark


def _cited_by(mark: re.Match[str], sources: KnownSources) -> list[str]:
    if mark["url"]:
        return [_trimmed(mark["url"])]
    if mark["aside"]:
        return cited_in(mark["aside"], sources, may_be_a_name=True)
    if mark["target"]:
        return [] if mark["image"] else _cited_by_link(mark["label"], mark["target"], sources)
    return cited_in(mark["label"], sources, may_be_a_name=sources.has_words and _ends_claim(mark))


def _cited_by_link(label: str, target: str, sources: KnownSources) -> list[str]:
    if sources.find(target):
        return [target]
    if target.startswith(("#", "mailto:", "tel:")):
        return cited_in(label, sources)
    if is_url(target) and (sources.has_urls or not sources.find(label)):
        return [target]
    return cited_in(label, sources) or [target]


def _definitions(prose: str) -> dict[str, str]:
    """What each footnote or entry of a reference list stands for: its URL, or else its text."""
    entries = {}
    for label, rest in re.findall(_DEFINITION, prose):
        url = re.search(_URL, rest)
        if url or label.startswith("^"):
            entries[key_of(label)] = _trimmed(url[0] if url else rest.strip())
    return entries


def _trimmed(url: str) -> str:
    return url.rstrip(".,;:!?'*。")


def _text_before(mark: re.Match[str]) -> str:
    return mark.string[max(mark.start() - _NEAR, 0) : mark.start()]


def _is_index(mark: re.Match[str]) -> bool:
    """Whether these brackets index a variable. "Paris[1]" is a citation, and "a[1]" is not."""
    before = _text_before(mark)
    name = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    if not name[-1:].isalnum() or not mark[0].startswith("[") or mark["label"].startswith("^"):
        return False
    is_possessive = before.endswith("'" + name)  # the s of "Ann's[1]" is no variable
    return bool(
        re.fullmatch(_SUBSCRIPT, mark["label"])
        or _CODE_AFTER.match(mark.string, mark.end())
        or (re.fullmatch(VARIABLES, name) and not is_possessive)
    )


def _ends_claim(mark: re.Match[str]) -> bool:
    """Whether the brackets stand where a citation does: after words, at the end of a clause."""
    line = _text_before(mark).rpartition("\n")[2].strip()
    if not line.strip("-*"):
        return False
    return line[-1] in ".。]】" or _END_OF_CLAUSE.match(mark.string, mark.end()) is not None
