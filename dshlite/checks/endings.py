"""Evidence of a cut in the way a text ends, for when no finish reason is known.

A missing full stop is not enough: labels, lists, tables, code, verse and signatures have none.
The rules ask instead whether the last line ends as the lines before it do.
"""

from __future__ import annotations

import re
from unicodedata import category

from ..text.folding import is_cjk
from . import truncation_words as words
from .truncation import is_sign_off

_STOPS = ".!?…。！？؟।"
_CLOSERS = "\"'”’»)）]】》」』*_` "
_PAIRS = ("()", "（）", "[]", "【】", "《》", "“”", "「」")
_MARKER = re.compile(
    r"(\s*)(?:\*\*|#+ )?(?:([-*•+])(?: |$)|(\d{1,3}|[A-Za-z])(?:[.)](?: |$)|、|\.(?=[^\x00-\x7f])))"
)
_LONGEST_PHRASE = 10  # in words; a longer line without a full stop is a sentence that lacks one
_LINES_COMPARED = 60
_WHOLE = ""  # a rule's verdict that the text is whole; None leaves it to the next rule


class _Line:
    """A line of the answer, taken apart."""

    __slots__ = ("body", "kind", "label", "opens_block", "text")

    def __init__(self, text: str, opens_block: bool) -> None:
        marker = _MARKER.match(text)
        self.text = text.strip()
        self.opens_block = opens_block
        self.body = text[marker.end() :].strip() if marker else self.text
        self.label = marker[3] if marker else None
        # Items of one list share their indent and their sort of marker.
        self.kind = (len(marker[1]), marker[2] or marker[3].isdigit()) if marker else None

    @property
    def is_stopped(self) -> bool:
        last = self.body.rstrip(_CLOSERS)[-1:]
        return bool(last) and (last in _STOPS or _is_emoji(last))

    @property
    def is_punctuated(self) -> bool:
        return self.is_stopped or self.body.endswith(tuple(",;，；"))

    @property
    def is_lead_in(self) -> bool:
        return self.body.rstrip("* ").endswith((":", "："))

    @property
    def is_heading(self) -> bool:
        is_bold = self.text.startswith("**") and self.text.find("**", 2) == len(self.text) - 2
        return is_bold or (self.text[0] == "#" and self.text.lstrip("#")[:1] in " ")

    @property
    def field(self) -> tuple[str, str]:
        """The name and value of "name: value", or two empty strings."""
        name, colon, value = self.body.replace("：", ": ").replace("*", "").partition(": ")
        return (name, value.strip()) if colon and _size(name) <= 6 else ("", "")


def soft_evidence(text: str) -> str | None:
    """Describe a likely cut, or return None."""
    raw = text.rstrip().splitlines()[-2 * _LINES_COMPARED :]
    lines = [_Line(line, not above.strip()) for above, line in zip(["", *raw], raw) if line.strip()]
    for rule in _RULES:
        verdict = rule(lines[-1], lines[:-1])
        if verdict is not None:
            return verdict or None
    return "its last sentence has no end"


def _size(text: str) -> float:
    """The length in words, where a Chinese word has about two characters."""
    return (
        len(text.split())
        if text.isascii()
        else len(text.split()) - 1 + max(sum(map(is_cjk, text)) / 2, 1)
    )


def _is_emoji(char: str) -> bool:
    return char in "~～\ufe0f\u20e3" or (char > "\u2100" and category(char) in ("So", "Sk"))


def _has_inner_stop(text: str) -> bool:
    return re.search(r"[。！？]|[a-z]{3}[)\"]?[.!?]\"? ", text) is not None


def _code(last: _Line, earlier: list[_Line]) -> str | None:
    """Code and markup follow none of the rules of prose."""
    if last.text.endswith(("```", "~~~", '"""', "$$", "\\]", "}", ">", ");")):
        return _WHOLE
    first = (earlier or [last])[0].text
    if first.startswith(words.CODE_OPENERS):
        text = "".join(line.text for line in [*earlier, last])
        is_open = sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))
        return "its code breaks off" if is_open or text[-1] in ":=+." else _WHOLE
    return None


def _table(last: _Line, earlier: list[_Line]) -> str | None:
    """A table's last row has as many cells as the row above, and is not its header."""
    above = earlier[-1].text if earlier and not last.opens_block else ""
    if above.count("|") < 2 or "|" not in last.text:
        return "a table ends at its header" if last.text[0] == "|" and not above else None
    if last.text.count("|") < above.count("|") or (above[-1] == "|") > (last.text[-1] == "|"):
        return "the last row of a table lacks cells"
    return _WHOLE if last.text.strip("|-: ") else "a table has no rows"


def _left_open(last: _Line, earlier: list[_Line]) -> str | None:
    """What the last line opens, it closes."""
    text = last.body
    for face in (":(", ":-(", ":'("):
        text = text.replace(face, "")
    for opener, closer in _PAIRS:
        if text.rfind(opener) > max(map(text.rfind, ")）]" if opener in "(（[" else closer)):
            return f"{opener} is never closed"
    for mark in ('"', "**", "`"):
        in_all = last.text.count(mark) + sum(line.text.count(mark) for line in earlier)
        before = last.text.rpartition(mark)[0][-1:]
        opens = not (before.isascii() and (before.isalnum() or before in tuple(_STOPS)))
        if last.text.count(mark) % 2 and in_all % 2 and opens and before not in tuple(_STOPS):
            return f"{mark} is never closed"
    return None


def _promise(last: _Line, earlier: list[_Line]) -> str | None:
    """A marker, a heading or a colon promises more."""
    if last.kind and not last.body.strip("*") and earlier:
        return "it ends in a list marker"
    if last.is_lead_in:  # unless it is a form, with blanks to fill in
        is_form = (
            earlier
            and earlier[-1].is_lead_in
            and earlier[-1].kind == last.kind
            and not last.opens_block
        )
        return _WHOLE if is_form else "it ends in a colon"
    if earlier and last.is_heading and not last.is_stopped and not last.field[1]:
        if last.text[0] == "#" or any(line.is_heading for line in earlier[1:]):
            return "it ends in a heading"
        return _WHOLE
    if last.label == "1" and earlier and earlier[-1].is_lead_in:
        return "a list ends at its first item"
    if last.text.rpartition(" ")[2].lower() in ("e.g.", "i.e.", "mr.", "mrs.", "vs."):
        return "it ends in an abbreviation that leads on"
    return None


def _end_mark(last: _Line, earlier: list[_Line]) -> str | None:
    """A stop, emoji, link, tag or citation ends a text."""
    token = last.text.rsplit(None, 1)[-1]
    if last.is_stopped or not any(map(str.isalnum, last.text)):
        return _WHOLE
    if "://" in token or "@" in token or "www." in token or "#" in token[:-1]:
        return _WHOLE
    if token.endswith((":)", ":-)", ";)", ":D", ":(", "^_^", "^^", "]", "】")):
        return _WHOLE
    before_aside = re.split(r"[(（]", last.text)[-2:][0].rstrip(_CLOSERS)
    if token[-1] in ")）" and (not before_aside or before_aside[-1] in _STOPS):
        return _WHOLE
    return None


def _dangling_word(last: _Line, earlier: list[_Line]) -> str | None:
    """Some words and signs need another after them."""
    text = last.field[1] or last.body
    token = text.rsplit(None, 1)[-1].replace("’", "'")
    if _size(text) <= 1:  # a word on its own is a label
        return None
    if token in words.RARELY_LAST or token == "I" or text[-1] in "=/&—–：；" or token in "+-×$":
        return f"it ends in {token[-10:]!r}"
    if not text.endswith(words.ONLY_LOOK_UNFINISHED):
        for word in words.RARELY_LAST_CHINESE:
            if text.endswith(word) and not (
                word == "的"
                and text.rfind("是") > text.rfind("，")
                and not earlier
                and "。" not in text
            ):
                return f"it ends in {word!r}"
    return None


def _signature(last: _Line, earlier: list[_Line]) -> str | None:
    """A letter ends in a few short lines after its sign-off."""
    if not earlier or last.kind or _size(last.text) > 9 or "，" in last.text[:-1]:
        return None
    if last.text.startswith(("—", "–", "--")) or is_sign_off(last.text):
        return _WHOLE
    if last.text.endswith(words.SIGNERS_CHINESE) or re.fullmatch(
        r".{2,9}年.{1,3}月.{1,3}日", last.text
    ):
        return _WHOLE
    for line in reversed(earlier[-5:]):
        if is_sign_off(line.text) or any(
            word in line.text[:30] for word in words.SIGN_OFFS_CHINESE
        ):
            return _WHOLE
        if _size(line.text) > 9:
            break
    return None


def _list_item(last: _Line, earlier: list[_Line]) -> str | None:
    """The last item of a list is built like the items before it."""
    if not last.kind:
        return None
    places = [index for index, line in enumerate(earlier) if line.kind == last.kind]
    if not places:
        return "a list ends at its first item" if last.label == "1" and earlier else None
    siblings = [earlier[index] for index in places[-4:]]
    if 2 * sum(line.is_punctuated for line in siblings) > len(siblings) or _has_inner_stop(
        last.body
    ):
        return "the last item lacks the stop that the others have"
    if last.label and places[-1] < len(earlier) - 1 and last.label not in "1aA":
        return "the last item lacks the lines that the others have"
    for mark in (":", "：", " - ", " – ", ")", "）", "》", "**", '"'):
        if (
            len(siblings) > 1
            and mark not in last.body
            and all(mark in line.body for line in siblings)
        ):
            return f"the last item lacks the {mark.strip()} that the others have"
    return _shorter(last, siblings)


def _field(last: _Line, earlier: list[_Line]) -> str | None:
    """A closing "Answer: B" or "Total: $30" takes no stop."""
    name, value = last.field
    if not value or _has_inner_stop(value):
        return None
    is_known = name.lower().rpartition(" ")[2] in words.FIELDS or name.endswith(
        words.FIELDS_CHINESE
    )
    is_figure = _size(value) <= 3 and any(map(str.isdigit, value))
    return _WHOLE if is_figure or (is_known and _size(value) <= 2 * _LONGEST_PHRASE) else None


def _unpunctuated_lines(last: _Line, earlier: list[_Line]) -> str | None:
    """Verse, names and fields stand one to a line, without stops."""
    block: list[_Line] = []
    for line, below in zip(reversed(earlier[-4:]), [last, *reversed(earlier)]):
        if below.opens_block or line.is_lead_in or line.is_heading:
            break
        block.append(line)
    if not block or _has_inner_stop(last.body) or any(line.is_punctuated for line in block):
        return None
    return _shorter(last, block)


def _shorter(last: _Line, others: list[_Line]) -> str:
    sizes = [_size(line.body) for line in others]
    if len(sizes) > 1 and min(sizes) >= 3.5 and _size(last.body) < 0.6 * min(sizes):
        return "the last line is much shorter than those before it"
    return _WHOLE


def _result(last: _Line, earlier: list[_Line]) -> str | None:
    """A worked answer may end in its result: "x = 4", "the answer is **42**"."""
    found = re.search(r"(?:= ?|(?:answer|result|total) is |答案[是为] ?)\S{1,12}$", last.text[-40:])
    return _WHOLE if found else None


def _phrase(last: _Line, earlier: list[_Line]) -> str | None:
    """An answer of one short line is a label, a name, a title or a list of such."""
    text = last.body
    if _has_inner_stop(text):
        return None
    if earlier and not (len(earlier) == 1 and earlier[0].is_lead_in and text[-1] in _CLOSERS):
        return None
    if text[0] in "\"“《'「*" and text[-1] in _CLOSERS:
        return _WHOLE
    parts = re.split(r"[,;、]", text)
    if len(parts) > 2 and max(map(_size, parts[1:])) <= 3 and _size(parts[0]) <= 5:
        return _WHOLE
    is_title = text.isascii() and all(word[0].isupper() for word in text.split() if len(word) > 4)
    return _WHOLE if is_title or _size(text) <= _LONGEST_PHRASE else None


# In order: the first rule with a verdict decides.
_RULES = (
    _code,
    _table,
    _left_open,
    _promise,
    _end_mark,
    _dangling_word,
    _signature,
    _field,
    _list_item,
    _unpunctuated_lines,
    _result,
    _phrase,
)
