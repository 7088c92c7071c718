"""Rules about what a text begins and does not finish: code, a table, a bracket, a list."""

from __future__ import annotations

import re

from . import words
from .lines import FACES, STOPS, WHOLE, Line, is_foreign, size

# An interval such as (0, 1] is closed too, so any round or square bracket closes another.
_CLOSERS_OF = {
    **dict.fromkeys("(（[", (")", "）", "]")),
    "【": ("】",),
    "《": ("》",),
    "「": ("」",),
    "“": ("”",),
    "<<": (">>",),
}
_ANNOUNCEMENT = (
    r"[Hh]ere are (?:the |my )?(?:top )?(\w{1,6}) (?!or |to )"
    r"|(?:以下|下面)是?(\d\d?|[三四五六七八九十])[个条种点项](?!月)"
)


def code(last: Line, earlier: list[Line]) -> str | None:
    """Code and markup follow none of the rules of prose."""
    if last.text.endswith(("```", "~~~", '"""', "$$", "\\]", "}", ">", ");")):
        return WHOLE
    text = "".join(line.text for line in [*earlier, last])
    if not text.startswith(words.CODE_OPENERS):
        return None
    has_open_bracket = sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))
    return "its code breaks off" if has_open_bracket or text[-1] in ":=+." else WHOLE


def table(last: Line, earlier: list[Line]) -> str | None:
    """A table's last row has as many cells as the row above, and is not its header."""
    above = "" if last.opens_block else earlier[-1].text
    if above.count("|") < 2 or "|" not in last.text:
        return "a table ends at its header" if last.text.startswith("|") else None
    lacks_cells = last.text.count("|") < above.count("|")
    lacks_border = above.endswith("|") and not last.text.endswith("|")
    if lacks_cells or lacks_border:
        return "the last row of a table lacks cells"
    return WHOLE if last.text.strip("|-: ") else "a table has no rows"


def left_open(last: Line, earlier: list[Line]) -> str | None:
    """What the last line opens, it closes."""
    text = re.sub("„[^“]*“", "", last.body)  # German closes a quotation with “
    if text.endswith('"'):  # a model may close a curly quote with a straight one
        text += "”"
    for face in FACES:
        text = text.replace(face, "")
    for opener, closers in _CLOSERS_OF.items():
        if text.rfind(opener) > max(map(text.rfind, closers)):
            return f"{opener} is never closed"
    # After a stop, a lone ** or ` is a stray one: a cut rarely lands there.
    for mark in ('"',) if last.is_stopped else ('"', "**", "`"):
        if _is_unpaired(mark, last, earlier):
            return f"{mark} is never closed"
    return None


def _is_unpaired(mark: str, last: Line, earlier: list[Line]) -> bool:
    """Whether the last line opens a span with `mark`, which is also its closing mark."""
    in_last_line = last.text.count(mark)
    in_all = in_last_line + sum(line.text.count(mark) for line in earlier)
    if in_last_line % 2 == 0 or in_all % 2 == 0:
        return False
    before = last.text.rpartition(mark)[0]
    return not re.fullmatch(f"[A-Za-z0-9{STOPS}]", before[-1:])  # as in 27", it opens nothing


def lead_in(last: Line, earlier: list[Line]) -> str | None:
    """A marker, a heading or a colon promises more."""
    if last.is_lead_in:
        is_form = not last.opens_block and earlier[-1].is_lead_in  # with blanks to fill in
        return WHOLE if is_form else "it ends in a colon"
    if last.text.rpartition(" ")[2].lower() in words.LEADING_ABBREVIATIONS:
        return "it ends in an abbreviation that leads on"
    if not earlier:
        return None
    if not last.body.strip("*`"):
        return "it ends in a marker"
    if last.label == "1":
        return "a list ends in its first item"
    if last.is_heading and not last.is_stopped:
        # Unless bold lines serve as headings in this text, a last one is its result.
        is_real_heading = last.text[0] == "#" or any(line.is_heading for line in earlier[1:])
        return "it ends in a heading" if is_real_heading else WHOLE
    if last.text == "---" and sum(line.text == "---" for line in earlier) != 1:
        return "it ends in a rule that sets nothing off"
    return None


def short_of_count(last: Line, earlier: list[Line]) -> str | None:
    """A list announced as "here are 5 tips:" runs to 5."""
    if not (earlier and last.label and last.label.isdigit()):
        return None
    announcement = re.search(_ANNOUNCEMENT, earlier[0].text[-200:])
    if not announcement:
        return None
    number = announcement[1] or announcement[2]
    count = int(number) if number.isdecimal() else words.COUNTS.get(number, 0)
    labels = [int(line.label) for line in [*earlier, last] if line.label and line.label.isdigit()]
    given = max(*labels, len(labels))  # some lists number every item 1
    return f"it announces {count} items and gives {given}" if given < count else None


def dangling_word(last: Line, earlier: list[Line]) -> str | None:
    """Some words and signs need another after them."""
    text = last.field.value or last.body
    is_label = size(text) <= 1
    if is_label and not text.endswith("/"):
        return None
    token = text.rsplit(None, 1)[-1].replace("’", "'")
    is_english_link = token in words.RARELY_LAST and not is_foreign(text)
    if is_english_link or text[-1] in "=/&—–-；" or token in ("I", "+", "×", "$"):
        return f"it ends in {token[-10:]!r}"
    word = next((word for word in words.RARELY_LAST_CHINESE if text.endswith(word)), None)
    if not word or text.endswith(words.ONLY_LOOK_UNFINISHED):
        return None
    # 红色的 and 这是免费的 are complete.
    is_predicate = word == "的" and (len(text) < 5 or "是" in text.rpartition("，")[2][-8:])
    return None if is_predicate else f"it ends in {word!r}"
