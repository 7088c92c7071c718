"""Read what an answer claims, which leaves out its citations, its courtesies and its headings."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...text.courtesies import without_courtesies
from ...text.folding import clean
from ...text.sentences import split_sentences
from ...text.word import Word
from ...text.words import read_words
from .context import Context

# What points at a source, or at the answer's own parts, claims nothing.
_REFERENCES = (
    r"[\[【]\^?(?:[a-z]{1,10}[-_: ]?)?\d{1,3}(?:[-, ]{1,2}\d{1,3}){0,9}[\]】]",  # [1], [doc-3]
    r"\b(?:passage|source|document|doc|context|step|option|method)s? #?\d\d?\b"
    r"(?:(?:,? and |, ?| & |-)\d\d?\b){0,9}",  # passages 1 and 2
    r"(?:资料|文档|段落|来源|步骤) ?\d\d?|第 ?\d\d? ?[段步]",
    r"^[\W_]{0,6}\d\d?[.)、](?!\d)",  # a list item's number
    r"(?<=[:;]) ?\d\)",  # also in a list on one line
    r"\b(?:in|within) \d{2,3} words\b",
    r'\bquestion:? "[^"]{1,200}"',
    # Nor does what the sources are said to leave out.
    r"\b(?:passage|context|document|source)s? (?:provided )?do(?:es)?(?: not|n't) [^,;:]{1,200}",
    r"(?:资料|文档|文中|上下文)[中里]?并?(?:未|没有?)(?:提|说明)[^,;:]{1,100}",
)
_REFERENCE = re.compile("|".join(_REFERENCES), re.IGNORECASE)


class Claim(NamedTuple):
    """A sentence of the answer."""

    sentence: str
    words: list[Word]

    @property
    def leads_in(self) -> bool:
        """A heading, or the line before a list, only names the subject."""
        return self.sentence.rstrip("*_").endswith((":", "：")) or self.sentence.startswith("#")


def read_claims(text: str, context: Context) -> list[Claim]:
    claims = []
    for sentence in dict.fromkeys(split_sentences(text)):
        words = without_courtesies(read_words(without_references(sentence)))
        claims.append(Claim(sentence, context.with_own_figures(words)))
    return claims


def without_references(text: str) -> str:
    return _REFERENCE.sub(" ", clean(text))
