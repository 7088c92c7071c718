"""A line of an answer, taken apart so that its end can be compared with its neighbours'."""

from __future__ import annotations

import re
from typing import NamedTuple
from unicodedata import category

from ...text.folding import is_cjk
from ...text.sentences import split_sentences
from .words import NOT_ENGLISH, SIGN_OFFS, SIGN_OFFS_CHINESE

WHOLE = "whole"  # a rule's verdict that the text is not cut

STOPS = ".!?…。！？؟।"
CLOSERS = "\"'”“’»)）]】》」』*_` \u00a0\u202f"
FACES = (":)", ":-)", ";)", ":D", ":(", ":-(", ":'(", ";(", "=(", ":[", "^_^", "^^")
_LONGEST_FIELD_NAME = 6  # words
_LONGEST_SIGN_OFF = 4  # words
_MARKER = (
    r"(\s*)(?:\*\*|#+ )?"
    r"(?:([-*•+])(?: |$)"
    r"|(\d{1,3}|[A-Za-z一二三四五六七八九十])(?:[.)](?: |$)|、|\.(?=[^\x00-\x7f])))"
)


class Field(NamedTuple):
    name: str
    value: str


class Line:
    """A line of the answer. Its `body` is the text after any list marker, such as the `label` 3."""

    __slots__ = ("body", "kind", "label", "opens_block", "text")

    def __init__(self, text: str, opens_block: bool) -> None:
        marker = re.match(_MARKER, text)
        self.text = text.strip()
        self.opens_block = opens_block
        self.body = text[marker.end() :].strip() if marker else self.text
        self.label = marker[3] if marker else None
        # Items of one list share their indent and their sort of marker.
        self.kind = (len(marker[1]), marker[2] or marker[3].isdigit()) if marker else None

    @property
    def is_stopped(self) -> bool:
        last = self.body.rstrip(CLOSERS)[-1:] or " "
        return last in STOPS or _is_emoji(last)

    @property
    def is_punctuated(self) -> bool:
        return self.is_stopped or self.body.endswith(tuple(",;，；"))

    @property
    def is_lead_in(self) -> bool:
        return self.body.rstrip("* ").endswith((":", "："))

    @property
    def is_heading(self) -> bool:
        is_bold = self.text.startswith("**") and self.text.find("**", 2) == len(self.text) - 2
        return is_bold or bool(re.match("#+( |$)", self.text))

    @property
    def field(self) -> Field:
        """The name and value of "name: value", or two empty strings."""
        name, colon, value = self.body.replace("：", ": ").replace("*", "").partition(": ")
        is_field = colon and size(name) <= _LONGEST_FIELD_NAME
        return Field(name, value.strip()) if is_field else Field("", "")


def size(text: str) -> float:
    """The length in words, where a Chinese word has about two characters."""
    return len(text.split()) - 1 + max(sum(map(is_cjk, text)) / 2, 1)


def _is_emoji(char: str) -> bool:
    return char in "~～\ufe0f\u20e3" or (char > "\u2100" and category(char) in ("So", "Sk"))


def has_inner_stop(text: str) -> bool:
    return len(split_sentences(text[-1000:])) > 1


def is_figure(text: str) -> bool:
    return size(text) <= 3 and any(map(str.isdigit, text))


def is_sign_off(line: str) -> bool:
    """Whether `line` closes a letter, as "Best regards," does."""
    if line.lstrip("*").startswith(SIGN_OFFS_CHINESE):
        return len(line) < 12 or line[-1] in STOPS
    words = line.strip("*_,.! ").lower().split()
    return len(words) <= _LONGEST_SIGN_OFF and not SIGN_OFFS.isdisjoint(words[:1] + words[-1:])


def is_foreign(line: str) -> bool:
    """Whether `line` is in a language in which "an", "or" or "was" may end a sentence."""
    return not NOT_ENGLISH.isdisjoint(line.lower().split())
