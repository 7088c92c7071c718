"""Split English, Chinese and Markdown into sentences, and part its code from its prose."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from .folding import RECENT_TEXTS, compiled, is_cjk

_STOP = (
    r"([.!?…。！？｡؟।](?:[.!?…。！？]| \.(?!\w))*)"
    r"""([)"'”’»）」』】*_]*)"""
    r"(?: ?[\[【]\^?\d[\d, -]{0,20}[\]】])*"  # a citation belongs to the sentence before it
)
_ASIDE = (
    r"`[^`]*`|《[^《》]*》|\[[^\[\]]*\]\("  # code, a title, a link's text
    r"|\((?<=[^.!?。！？][ \w].)[^()（）]*[)）]"  # a parenthesis inside a sentence
    r"|（(?<=[^.!?。！？][ \w].)[^()（）]*[)）]"
)
_ITEM = r"(?<!\S)(?:[•⁃] ?)?(\d{1,3}|[a-z])(\.\)|[.)]) "
_MARKER = r"[\W_]*(?:(?:Step |Q)?\d[\d.]*|[A-Za-z]|[IVX]+|[ivx]+)|.*[：；] ?\d"
_NEXT_WORD = r"\s*[^\w\s]{0,4}\s?(\w{0,20})"
_WORD = r"[^\W_]"
_PLAIN_LAST_WORD = r" [A-Za-z][a-z]{3,}\Z"
_SENTENCE_OPENING = r"[A-Z][a-z]+,? [a-z]|Mrs?\. "
_AFTER_A_TIME = ("day", "Eastern", "Pacific", "Central")  # how a weekday or a zone ends
_FULL_WIDTH_STOPS = "。！？｡"
_REACH = 40  # how far back a rule looks, which keeps the time linear


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# English words that say whether a full stop ends a sentence. Something always follows these.
_LEADING = _words("""
    mr mrs ms mx messrs dr prof rev hon fr capt col gen lt sgt cpl maj adm cmdr gov sen rep pres
    supt mt mme mlle e.g i.e eg ie cf vs v viz approx ca esp incl excl attn a.k.a
""")
# Abbreviations before a number ("No. 5", "Jan. 3"), and often plain words otherwise ("No. Sorry").
_BEFORE_NUMBER = _words("""
    no nos n° nº nr p pp fig figs vol vols ch chap sec sect art para eq ref ver ed ex ext tel op rm
    apt ste est min max avg rs pt jan feb mar apr jun jul aug sep sept oct nov dec
""")
# These stand both inside a sentence and at its end.
_ANYWHERE = _words("""
    etc al co corp inc ltd llc plc bros jr sr esq phd st ave blvd rd hwy dept univ assn govt intl
    natl misc ft lb lbs oz tsp tbsp hr hrs mins yr yrs mo sq qty pcs pkg acct appt resp mon tue tues
    wed thu thur thurs fri jan feb apr jun jul aug sep sept oct nov dec calif
""")
# After an abbreviation, a capital on one of these marks a new sentence and not a name.
_OPENERS = _words("""
    a an the this that these those there here i you he she it we they my your his her its our their
    what when where which who why how and but or so yet if as at in on for to from with by after
    before while although though because since however also then now today still otherwise meanwhile
    therefore instead additionally finally unfortunately is are was were do does did can could would
    should have has had don let please thanks thank see call contact bring use try make check note
    each every all any some many most both no not yes one once
""")
# A single letter after one of these is a label ("plan B.") and not an initial.
_LABELLED = _words("""
    plan option vitamin grade type class section appendix choice is gate size
""")

# A fence begins its line. Models also open one at the end of a line of prose.
_OPENING = (
    r"(?m)(?:^(?P<margin>[ \t]*)|(?<=[:：.。]) ?(?=`{3,}[\w+#-]*\r?$))"
    r"(?P<fence>`{3,}|~{3,})(?![`~])(?P<info>[^`\n]*)$"
)
# They may close one straight after the code, or go on writing after it.
_INSIDE = (
    r"(?m)(?:^[ \t]*|(?<=[^\s`~]))(?P<fence>`{3,}|~{3,})(?:(?P<language>[a-z]+)\r?$|(?![!-~]))"
)


@lru_cache(maxsize=RECENT_TEXTS)
def split_sentences(text: str) -> list[str]:
    """Return the sentences of `text`, each as it is written there.

    A heading, list item or table row is at least one sentence. A fenced code block holds none,
    unless the text has nothing else. Rules and emoji alone are no sentence. The list is shared.
    """
    lines = _unwrap(without_code(text))
    if not lines:
        lines = _unwrap("\n".join(block.code for block in fenced_blocks(text)))
    items = [item for line in lines for item in _items(line)]
    return [sentence for item in items for sentence in _split_line(item)]


def _unwrap(text: str) -> list[str]:
    """Join lines that were broken inside a sentence, and drop those without a word."""
    groups: list[list[str]] = []
    previous = ""
    for line in map(str.strip, text.splitlines()):
        if not compiled(_WORD).search(line):
            line = ""
        elif previous and _runs_on(previous, line):
            groups[-1].append(line)
        else:
            groups.append([line])
        previous = line
    return ["\n".join(group) for group in groups]


def _runs_on(previous: str, line: str) -> bool:
    if previous[0] in "#|" or compiled(_ITEM).match(line):
        return False
    if previous[-1] in ",，、的の":
        return line[0].isalpha()
    return previous[-1].isalnum() and line[0].islower() and " " in previous


def _items(line: str) -> list[str]:
    """Split a list written on one line: "1) Wash 2) Dry"."""
    # A list opens the line, or follows a colon.
    if ": " not in line and not compiled(_ITEM).match(line):
        return [line]
    starts: list[int] = []
    wanted = None
    for item in compiled(_ITEM).finditer(line):
        label, style = item.groups()
        opens_a_list = item.start() == 0 or line[item.start() - 2 : item.start()] == ": "
        if (label, style) == wanted or (wanted is None and opens_a_list):
            starts.append(item.start())
            next_label = str(int(label) + 1) if label.isdigit() else chr(ord(label) + 1)
            wanted = next_label, style
    return _cut(line, [start for start in starts if start]) if len(starts) > 1 else [line]


def _cut(line: str, places: list[int]) -> list[str]:
    return [line[start:end].strip() for start, end in zip([0, *places], [*places, len(line)])]


def _split_line(line: str) -> list[str]:
    if not compiled(_STOP).search(line, 0, len(line) - 1):
        return [line]
    # A stop inside an aside does not end the sentence around it.
    masked = compiled(_ASIDE).sub(lambda aside: "x" * len(aside[0]), line)
    cuts = [0]
    for stop in compiled(_STOP).finditer(masked):
        if stop.end() < len(line) and _ends_sentence(masked, cuts[-1], stop):
            cuts.append(stop.end())
    # A piece without a word, such as an emoji, stays with its neighbour.
    pieces = zip(cuts, [*cuts[1:], len(line)])
    starts = [start for start, end in pieces if compiled(_WORD).search(line, start, end)]
    return _cut(line, starts[1:])


def _ends_sentence(line: str, start: int, stop: re.Match[str]) -> bool:
    marks = stop[1]
    closes_a_quote = bool(stop[2].strip("*_"))
    before = line[max(start, stop.start() - _REACH) : stop.start()]
    after = line[stop.end() : stop.end() + _REACH]
    if marks == "." and compiled(_MARKER).fullmatch(before):
        return False
    if marks[-1] in _FULL_WIDTH_STOPS or (marks[-1] in "!?" and is_cjk(after[0])):
        return not closes_a_quote or _ends_at_chinese_quote(before, marks, after[0])
    if not after[0].isspace():
        return marks == "." and _ends_without_a_space(before, after)
    next_word = _next_word(after)
    if closes_a_quote and next_word.islower():  # "Why?" she asked.
        return False
    last_word = "".join(before.split()[-1:]).lstrip("(\"'“‘*_[")
    if marks == ".":
        return _ends_at_full_stop(before, last_word, next_word)
    if marks[-1] in ".…":
        has_full_stop = marks.count(".") > 3  # an ellipsis, and a fourth dot
        return next_word[:1].isupper() and (has_full_stop or next_word != "I")
    is_part_of_a_name = last_word.istitle() and " " in before.strip()  # "She joined Yahoo! in May"
    return not (is_part_of_a_name and next_word.islower())


def _next_word(after: str) -> str:
    word = compiled(_NEXT_WORD).match(after)
    return word[1] if word else ""


def _ends_without_a_space(before: str, after: str) -> bool:
    """3.14 and example.com go on. Chinese with ASCII stops, and "inches.Cut the", do not."""
    if is_cjk(after[0]):
        return is_cjk(before[-1:])
    return bool(re.match(_SENTENCE_OPENING, after) and re.search(_PLAIN_LAST_WORD, before))


def _ends_at_chinese_quote(before: str, marks: str, following: str) -> bool:
    """他说：“好。” is a sentence, but “好吗？” goes on with 他问。"""
    if following in "，、；：的と。":
        return False
    return marks == "。" or following in " “「" or re.search("：[“「]", before) is not None


def _ends_at_full_stop(before: str, word: str, next_word: str) -> bool:
    lower = word.lower()
    is_unit_or_acronym = word == "ms" or word.isupper()
    if lower in _LEADING and not is_unit_or_acronym:
        return False
    if lower in _BEFORE_NUMBER and not next_word.istitle():
        return False
    is_dotted = "." in word and all(len(part) < 3 and part.isalpha() for part in word.split("."))
    if _is_letter(word) or is_dotted or lower in _ANYWHERE:
        return next_word[:1].isupper() and _ends_at_abbreviation(before, lower, next_word)
    return True


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isalpha() and not is_cjk(word)


def _ends_at_abbreviation(before: str, word: str, next_word: str) -> bool:
    """Whether the capital after an abbreviation opens a sentence, and not a name."""
    words = before.lower().split()
    if word in ("a.m", "p.m"):
        has_no_verb_yet = len(words) <= 3  # "At 5 p.m."
        is_zone = len(next_word) > 1 and next_word.isupper()
        return not (has_no_verb_yet or is_zone or next_word.endswith(_AFTER_A_TIME))
    if word == "etc":
        return True
    if _is_letter(word):
        if len(words) > 1 and words[-2] in _LABELLED:  # "plan B."
            return True
        if len(next_word) == 1 and next_word != "I":  # "J. A. Smith"
            return False
    return next_word.lower() in _OPENERS


class CodeBlock(NamedTuple):
    """A fenced block. `start` and `end` are its place in the text, fences included."""

    language: str
    code: str
    start: int
    end: int
    closed: bool


@lru_cache(maxsize=4)  # several checks read one answer in a row
def fenced_blocks(text: str) -> list[CodeBlock]:
    """The fenced blocks of `text`, in a shared list. One that is never closed runs to the end."""
    if "```" not in text and "~~~" not in text:
        return []
    blocks = []
    end = 0
    while opening := compiled(_OPENING).search(text, end):
        closing = _closing(text, opening.end(), opening["fence"])
        code_end, end = closing.span() if closing else (len(text), len(text))
        lines = text[opening.end() : code_end].rstrip().split("\n")[1:]
        code = "\n".join(line.removeprefix(opening["margin"] or "") for line in lines)
        info = opening["info"].lower().split()
        language = info[0] if info else ""
        blocks.append(CodeBlock(language, code, opening.start(), end, closed=closing is not None))
    return blocks


def without_code(text: str) -> str:
    """Put spaces in the place of fenced blocks, so that the prose keeps its positions."""
    pieces, position = [], 0
    for block in fenced_blocks(text):
        pieces += [text[position : block.start], " " * (block.end - block.start)]
        position = block.end
    return "".join([*pieces, text[position:]])


def _closing(text: str, start: int, fence: str) -> re.Match[str] | None:
    """Models nest fences of one length, so one that names a language opens an inner block."""
    depth = 0
    for mark in compiled(_INSIDE).finditer(text, start):
        if mark["fence"].startswith(fence):
            depth += 1 if mark["language"] else -1
            if depth < 0:
                return mark
    return None


def leads_in(sentence: str) -> bool:
    """A heading, or the line before a list, only names the subject."""
    return sentence.rstrip("*_").endswith((":", "：")) or sentence.startswith("#")
