"""Split English, Chinese and Markdown into sentences."""

from __future__ import annotations

import re

from . import abbreviations
from .fences import fenced_blocks, without_code
from .folding import is_cjk

_STOP = re.compile(
    r"([.!?…。！？｡؟।](?:[.!?…。！？]| \.(?!\w))*)"
    r"""([)"'”’»）」』】*_]*)"""
    r"(?: ?[\[【]\^?\d[\d, -]{0,20}[\]】])*"  # a citation belongs to the sentence before it
)
_ASIDE = re.compile(
    r"`[^`]*`|《[^《》]*》|\[[^\[\]]*\]\("  # code, a title, a link's text
    r"|(?<=[^.!?。！？][ \w])[(（][^()（）]*[)）]"  # a parenthesis inside a sentence
)
_ITEM = re.compile(r"(?<!\S)(?:[•⁃] ?)?(\d{1,3}|[a-z])(\.\)|[.)]) ")
_MARKER = re.compile(r"[\W_]*(?:(?:Step |Q)?\d[\d.]*|[A-Za-z]|[IVX]+|[ivx]+)|.*[：；] ?\d")
_NEXT_WORD = re.compile(r"\s*[^\w\s]{0,4}\s?(\w{0,20})")
_WORD = re.compile(r"[^\W_]")
_LOST_SPACE = r" [A-Za-z][a-z]{3,}\0(?:[A-Z][a-z]+,? [a-z]|Mrs?\. )"  # "two inches.Cut the"
_FULL_WIDTH_STOPS = "。！？｡"
_REACH = 40  # how far back a rule looks, which keeps the time linear


def split_sentences(text: str) -> list[str]:
    """Return the sentences of `text`, each as it is written there.

    A heading, list item or table row is at least one sentence. A fenced code block holds none,
    unless the text has nothing else. Rules and emoji alone are no sentence.
    """
    lines = _unwrap(without_code(text)) or _unwrap("\n".join(b.code for b in fenced_blocks(text)))
    return [piece for line in lines for item in _items(line) for piece in _split_line(item)]


def _unwrap(text: str) -> list[str]:
    """Join lines that were broken inside a sentence, and drop those without a word."""
    groups: list[list[str]] = []
    previous = ""
    for line in map(str.strip, text.splitlines()):
        if not _WORD.search(line):
            line = ""
        elif previous and _runs_on(previous, line):
            groups[-1].append(line)
        else:
            groups.append([line])
        previous = line
    return ["\n".join(group) for group in groups]


def _runs_on(previous: str, line: str) -> bool:
    if previous[0] in "#|" or _ITEM.match(line):
        return False
    if previous[-1] in ",，、的の":
        return line[0].isalpha()
    return previous[-1].isalnum() and line[0].islower() and " " in previous


def _items(line: str) -> list[str]:
    """Split a list written on one line: "1) Wash 2) Dry"."""
    starts: list[int] = []
    wanted = None
    for item in _ITEM.finditer(line):
        label, style = item.groups()
        opens_a_list = item.start() == 0 or line[item.start() - 2 : item.start()] == ": "
        if (label, style) == wanted or (wanted is None and opens_a_list):
            starts.append(item.start())
            wanted = str(int(label) + 1) if label.isdigit() else chr(ord(label) + 1), style
    cuts = [0, *starts, len(line)] if len(starts) > 1 else [0, len(line)]
    return [line[start:end].strip() for start, end in zip(cuts, cuts[1:]) if end]


def _split_line(line: str) -> list[str]:
    if not _STOP.search(line, 0, len(line) - 1):
        return [line]
    # A stop inside an aside does not end the sentence around it.
    masked = _ASIDE.sub(lambda aside: "x" * len(aside[0]), line)
    cuts = [0]
    for stop in _STOP.finditer(masked):
        if stop.end() < len(line) and _ends_sentence(masked, cuts[-1], stop):
            cuts.append(stop.end())
    pieces = zip(cuts, [*cuts[1:], len(line)])
    starts = [0, *[start for start, end in pieces if _WORD.search(line, start, end)][1:]]
    return [line[start:end].strip() for start, end in zip(starts, [*starts[1:], len(line)])]


def _ends_sentence(line: str, start: int, stop: re.Match[str]) -> bool:
    marks, closers = stop.groups()
    before = line[max(start, stop.start() - _REACH) : stop.start()]
    following = line[stop.end()]
    if marks == "." and _MARKER.fullmatch(before):
        return False
    if marks[-1] in _FULL_WIDTH_STOPS or (is_cjk(following) and marks[-1] in "!?"):
        return not closers.strip("*_") or _ends_at_chinese_quote(before, marks, following)
    if not following.isspace():  # 3.14, example.com, or Chinese typed with an ASCII stop
        if marks != "." or is_cjk(following):
            return marks == "." and is_cjk(before[-1:])
        return bool(re.search(_LOST_SPACE, f"{before}\0{line[stop.end() : stop.end() + _REACH]}"))
    next_word = (_NEXT_WORD.match(line, stop.end()) or ("", ""))[1]
    last_word = (before.split() or [""])[-1].lstrip("(\"'“‘*_[")
    if closers.strip("*_") and next_word.islower():  # "Why?" she asked.
        return False
    if marks == ".":
        return _ends_at_full_stop(before, last_word, next_word)
    if marks[-1] in ".…":  # an ellipsis; a fourth dot is the full stop
        return next_word[:1].isupper() and (marks.count(".") > 3 or next_word != "I")
    return not (next_word.islower() and last_word.istitle() and " " in before.strip())  # Yahoo!


def _ends_at_chinese_quote(before: str, marks: str, following: str) -> bool:
    """他说：“好。” is a sentence, but “好吗？” goes on with 他问。"""
    if following in "，、；：的と。":
        return False
    return marks == "。" or following in " “「" or re.search("：[“「]", before) is not None


def _ends_at_full_stop(before: str, word: str, next_word: str) -> bool:
    lower = word.lower()
    if lower in abbreviations.LEADING and not (word == "ms" or word.isupper()):
        return False
    if lower in abbreviations.BEFORE_NUMBER and not next_word.istitle():
        return False
    is_letter = len(word) == 1 and word.isalpha() and not is_cjk(word)
    is_dotted = "." in word and all(len(p) < 3 and p.isalpha() for p in word.split("."))
    if not (is_letter or is_dotted or lower in abbreviations.ANYWHERE):
        return True
    if not next_word[:1].isupper():
        return False
    words = before.lower().split()
    if lower in ("a.m", "p.m"):  # "At 5 p.m." has no verb yet, and a zone or day may follow
        return len(words) > 3 and not (
            (next_word.isupper() and len(next_word) > 1)
            or next_word.endswith(("day", "Eastern", "Pacific", "Central"))
        )
    if lower == "etc" or (is_letter and len(words) > 1 and words[-2] in abbreviations.LABELLED):
        return True
    is_initial = is_letter and len(next_word) == 1 and next_word != "I"  # J. A. Smith
    return next_word.lower() in abbreviations.OPENERS and not is_initial
