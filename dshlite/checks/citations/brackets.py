"""Tell what one pair of brackets cites, if it is a citation at all."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...text.folding import fold
from .sources import KnownSources, after_label, is_url
from .words import ASIDES

_SEPARATOR = r"[,;，；、]| and "
_RANGE = r"(\d{1,9}) ?[-~—] ?(\d{1,9})"
_PAGE = r"(?:pp?\.|pages?|section|§) ?[\d. -]+|第[\d-]+[页节章]"
_SLUG = r"[a-z]+(?:[_-][a-z]+)+"
# Whatever the sources are, only a citation looks like one of these.
_CITATION_SHAPES = re.compile(
    r"(?!(?:19|20)\d\d$)\d+|\d{1,3} ?[-~—] ?\d+"  # a number or a range, but no year
    r"|[a-z][a-z_:#-]*\d[\w-]*"  # an ID: doc-3
    r"|\S+\.(?:pdf|md|txt|docx?|html?|csv|xlsx?|pptx?|json|com|org|net|gov|edu|cn)"
    r"|\D+ et al\b.*|[^\W\d]+(?: (?:&|and) [^\W\d]+)?, ?(?:19|20)\d\d[a-z]?"  # Lee, 2021
    r"|.*†.*"  # OpenAI's file search
)
_LONGEST_NAME = 5  # words


def cited_in(label: str, sources: KnownSources, *, may_be_a_name: bool = False) -> list[str]:
    """The citations in `label`, or none if it is prose.

    A few plain words are taken for a source's name only where the caller allows it.
    """
    label = label.strip("\\ ")
    if sources.find(label):
        return [label]
    folded = fold(label)
    if re.fullmatch(ASIDES, folded):
        return []
    parts = [part.strip() for part in re.split(_SEPARATOR, label) if part.strip()]
    if len(parts) > 1:
        if parts[0] == "0" and not sources.find("0"):  # an interval or an array: [0, 1]
            return []
        if _CITATION_SHAPES.fullmatch(folded):  # [Lee, 2021]
            return [label]
    is_short = len(folded.split()) <= _LONGEST_NAME
    is_name = may_be_a_name and is_short and any(map(str.isalpha, folded))
    # One citation makes citations of its neighbours, which would otherwise hide an invention.
    if not (is_name or any(_is_citation(part, sources) for part in parts)):
        return []
    parts = [part for part in parts if not re.fullmatch(_PAGE, fold(part))]
    return [cited for part in parts for cited in _expanded(part, sources)]


def _is_citation(part: str, sources: KnownSources) -> bool:
    if sources.find(part) or sources.resemble(part) or part.startswith("^") or is_url(part):
        return True
    folded = fold(part)
    name = after_label(part)
    if name and (":" in folded or len(name) == 1 or re.search(r"\d", name)):
        return True  # "Source: blog", "Source B" and "Source 12", but not "source code"
    if sources.has_words and re.fullmatch(_SLUG, folded):
        return True
    return _CITATION_SHAPES.fullmatch(folded) is not None


def _expanded(part: str, sources: KnownSources) -> Iterator[str]:
    """Each number of a range such as 1-3, or else the part itself."""
    ends = re.fullmatch(_RANGE, after_label(part) or fold(part))
    if not ends or int(ends[1]) >= int(ends[2]) or sources.find(part):
        yield part
        return
    for number in map(str, range(int(ends[1]), int(ends[2]) + 1)):
        yield number
        if number not in sources.by_key:  # one is enough to fail, and a range may be huge
            return
