"""Find what an answer cites: marks in brackets, footnotes, links and bare URLs."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ...text.fences import without_code
from ...text.folding import fold, is_cjk
from .words import ASIDES, SOURCE_LABELS, VARIABLES

if TYPE_CHECKING:
    from collections.abc import Iterator

_URL_PART = r"[^\s<>\"`()\[\]，。；：！？、（）【】“”]"
_URL = rf"(?i:https?://)(?:{_URL_PART}|\({_URL_PART}*\))+"
_MARKS = re.compile(
    r"`[^`\n]+`"
    r"|(?P<image>!)?[\[【［〔](?P<label>[^\[\]【】［］〔〕\n]{1,300})[\]】］〕]"
    r"(?:\]?\(<?(?P<target>(?:[^\s()<>\[]|\([^\s()]*\))+)>?(?: \"[^\"\n]*\")?\))?"
    r"|[(（](?P<aside>(?i:sources?|来源|出处)[:：][^()（）\[\]【】\n]{1,300})[)）]"
    rf"|(?P<url>{_URL})"
)
_LABELLED = re.compile(rf"(?:{SOURCE_LABELS})(?: ?: ?|[ #]+|(?<![a-z])(?=\d))(.+)")
_RANGE = re.compile(r"(\d{1,9}) ?[-~—] ?(\d{1,9})")
_PAGE = re.compile(r"(?:pp?\.|pages?|section|§) ?[\d. -]+|第[\d-]+[页节章]")
# Whatever the sources are, only a citation looks like one of these.
_CITATION_SHAPES = re.compile(
    r"(?!(?:19|20)\d\d$)\d+|\d{1,3} ?[-~—] ?\d+"  # a number or a range, but no year
    r"|[a-z][a-z_:#-]*\d[\w-]*"  # an ID: doc-3
    r"|\S+\.(?:pdf|md|txt|docx?|html?|csv|xlsx?|pptx?|json|com|org|net|gov|edu|cn)"
    r"|\D+ et al\b.*|[^\W\d]+(?: (?:&|and) [^\W\d]+)?, ?(?:19|20)\d\d[a-z]?"  # Lee, 2021
    r"|.*†.*"  # OpenAI's file search
)
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_'"
_NEAR = 40  # characters before a mark that may say what it is


class Sources:
    """The sources that may be cited, by a key that ignores how they are spelt."""

    def __init__(self, members: list[object]) -> None:
        self.by_key = {key_of(str(member)): member for member in reversed(members)}
        names = [key for key in self.by_key if not is_url(key)]
        self.has_urls = len(names) < len(self.by_key)
        self.has_words = any(not re.search(r"\d", name) for name in names)
        self.stems = {_stem(name) for name in names}

    def find(self, cited: str) -> str | None:
        """The key of the source that `cited` names, if any."""
        key = key_of(cited)
        if key in self.by_key:
            return key
        if is_url(key):  # it may point into a page, or run on into Chinese prose
            end = next((i for i, char in enumerate(key) if is_cjk(char)), len(key))
            forms = [key.partition("#")[0], key[:end] if key[end - 1] not in "/=-_" else key]
        else:
            labelled = _LABELLED.fullmatch(fold.__wrapped__(cited))
            forms = [labelled[1]] if labelled else []
        return next((key for key in map(key_of, forms) if key in self.by_key), None)


def is_url(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


def key_of(source: str) -> str:
    """`Doc 3`, `[doc-3]` and `doc3` are one source. The path of a URL keeps its case."""
    source = source.strip()
    if is_url(source):
        scheme, _, rest = source.partition("://")
        host, slash, path = rest.partition("/")
        return f"{scheme}://{host}".lower() + (slash + path).rstrip("/")
    return re.sub(
        r"(?<=[^\W\d_])[ _-](?=\d)", "", fold.__wrapped__(source).strip("[]【】《》^#\\ ")
    )


def citations(text: str, sources: Sources) -> Iterator[tuple[str, int]]:
    """Each thing that `text` cites, as written, and where. It may be none of `sources`."""
    prose = without_code(text)
    definitions = _definitions(prose)
    # A reference list's URLs cannot be judged against sources that have none.
    unjudged = set() if sources.has_urls else set(definitions.values())
    index_end, seen = -1, set()
    for mark in _MARKS.finditer(prose):
        if mark["url"]:
            found = [url for url in [_trimmed(mark["url"])] if url not in unjudged]
        elif mark["target"]:
            found = [] if mark["image"] else _in_link(mark["label"], mark["target"], sources)
        elif mark["aside"]:
            found = _in_brackets(mark["aside"], sources, True)
        elif not mark["label"]:
            continue  # inline code
        elif mark.start() == index_end or _is_index(mark):
            index_end = mark.end()
            continue
        else:
            context = (mark["label"], sources.has_words and _ends_claim(mark))
            if context in seen:
                continue
            seen.add(context)
            found = _in_brackets(context[0], sources, context[1])
        for cited in found:
            if definitions and not sources.find(cited):
                cited = definitions.get(key_of(cited), cited)
            yield cited, mark.start()


def _definitions(prose: str) -> dict[str, str]:
    """What each footnote or entry of a reference list stands for: its URL, or else its text."""
    entries = {}
    for label, rest in re.findall(r"(?m)^[ \t*-]*[\[【]([^\]】\n]{1,40})[\]】][:：]?(.+)", prose):
        url = re.search(_URL, rest)
        if url or label.startswith("^"):
            entries[key_of(label)] = _trimmed(url[0] if url else rest.strip())
    return entries


def _trimmed(url: str) -> str:
    return url.rstrip(".,;:!?'*。")


def _in_link(label: str, target: str, sources: Sources) -> list[str]:
    if sources.find(target):
        return [target]
    if target.startswith(("#", "mailto:", "tel:")):
        return _in_brackets(label, sources, False)
    if is_url(target) and (sources.has_urls or not sources.find(label)):
        return [target]
    return _in_brackets(label, sources, False) or [target]


def _in_brackets(label: str, sources: Sources, ends_claim: bool) -> list[str]:
    """The citations in one pair of brackets; none if it is prose."""
    label = label.strip("\\ ")
    if sources.find(label):
        return [label]
    folded = fold.__wrapped__(label)
    if re.fullmatch(ASIDES, folded):
        return []
    parts = [part.strip() for part in re.split(r"[,;，；、]| and ", label) if part.strip()]
    if len(parts) > 1 and parts[0] == "0" and not sources.find("0"):
        return []  # an interval or an array: [0, 1]
    if _CITATION_SHAPES.fullmatch(folded) and len(parts) > 1:
        return [label]
    named = ends_claim and len(folded.split()) <= 5 and any(map(str.isalpha, folded))
    if not (named or any(_is_citation(part, sources) for part in parts)):
        return []
    # One citation makes citations of its neighbours, which would otherwise hide an invention.
    parts = [part for part in parts if not _PAGE.fullmatch(fold.__wrapped__(part))]
    return [cited for part in parts for cited in _expanded(part, sources)]


def _is_citation(part: str, sources: Sources) -> bool:
    folded = fold.__wrapped__(part)
    if sources.find(part) or part.startswith("^") or is_url(part):
        return True
    labelled = _LABELLED.fullmatch(folded)
    if labelled and (":" in folded or len(labelled[1]) == 1 or re.search(r"\d", labelled[1])):
        return True
    if sources.has_words and re.fullmatch(r"[a-z]+(?:[_-][a-z]+)+", folded):
        return True  # a slug, among sources that are named
    like_a_source = _stem(key_of(part)) in sources.stems and not folded.isdigit()
    return like_a_source or bool(_CITATION_SHAPES.fullmatch(folded))


def _stem(key: str) -> str:
    return re.sub(r"\d+", "0", key)


def _expanded(part: str, sources: Sources) -> Iterator[str]:
    folded = fold.__wrapped__(part)
    labelled = _LABELLED.fullmatch(folded)
    span = _RANGE.fullmatch(labelled[1] if labelled else folded)
    if not span or int(span[1]) >= int(span[2]) or sources.find(part):
        yield part
        return
    for number in map(str, range(int(span[1]), int(span[2]) + 1)):
        yield number
        if number not in sources.by_key:  # one is enough to fail, and a range may be huge
            return


def _is_index(mark: re.Match[str]) -> bool:
    """Whether these brackets index a variable. "Paris[1]" is a citation, and "a[1]" is not."""
    before = mark.string[max(mark.start() - _NEAR, 0) : mark.start()]
    if not (mark[0][0] == "[" and before[-1:].isascii() and before[-1:].isalnum()):
        return False
    name = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    if mark["label"][0] == "^":
        return False
    subscript = re.fullmatch(r"0|-\d+|[a-z]|['\"].*|\d*:\d*", mark["label"])
    goes_on = re.compile(r" ?[=+*/]?= |\.[a-z_]+\(").match(mark.string, mark.end())
    variable = re.fullmatch(VARIABLES, name)
    return bool(subscript or goes_on or variable)


def _ends_claim(mark: re.Match[str]) -> bool:
    """Whether the brackets stand where a citation does: after words, at the end of a clause."""
    before = mark.string[max(mark.start() - _NEAR, 0) : mark.start()].rpartition("\n")[2].strip()
    ends = re.compile(r"(?m) ?(?:[.,;。，；\[【]|\r?$)").match(mark.string, mark.end())
    return bool(before.strip("-*") and (ends or before[-1] in ".。]】"))
