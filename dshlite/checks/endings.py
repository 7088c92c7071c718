"""Evidence of a cut in the way a text ends, for when no finish reason is known.

A missing full stop is not enough: labels, lists, tables, code, verse and signatures have none.
The rules ask instead whether the last line ends as the lines before it do.
"""

from __future__ import annotations

import re

from ..text.folding import is_cjk
from . import truncation_words as words
from .lines import CLOSERS, STOPS, Line, has_inner_stop, is_figure, is_sign_off, size

_PAIRS = dict(zip([*"(（[【《“「", "<<"], [*")）]】》”」", ">>"]))
_ANNOUNCEMENT = (
    r"[Hh]ere are (?:the |my )?(?:top )?(\w{1,6}) (?!or |to )"
    r"|(?:以下|下面)是?(\d\d?|[三四五六七八九十])[个条种点项](?!月)"
)
_LONGEST_PHRASE = 9  # in words; a longer line without a full stop is a sentence that lacks one
_LINES_COMPARED = 60
_WHOLE = ""  # a rule's verdict that the text is whole; None leaves it to the next rule


def soft_evidence(text: str) -> str | None:
    """Describe a likely cut, or return None."""
    raw = text.rstrip().splitlines()[-2 * _LINES_COMPARED :]
    lines = [Line(line, not above.strip()) for above, line in zip(["", *raw], raw) if line.strip()]
    for rule in _RULES:
        verdict = rule(lines[-1], lines[:-1])
        if verdict is not None:
            return verdict or None
    return "its last sentence has no end"


def _code(last: Line, earlier: list[Line]) -> str | None:
    """Code and markup follow none of the rules of prose."""
    if last.text.endswith(("```", "~~~", '"""', "$$", "\\]", "}", ">", ");")):
        return _WHOLE
    first = (earlier or [last])[0].text
    if first.startswith(words.CODE_OPENERS):
        text = "".join(line.text for line in [*earlier, last])
        is_open = sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))
        return "its code breaks off" if is_open or text[-1] in ":=+." else _WHOLE
    return None


def _table(last: Line, earlier: list[Line]) -> str | None:
    """A table's last row has as many cells as the row above, and is not its header."""
    above = earlier[-1].text if earlier and not last.opens_block else ""
    if above.count("|") < 2 or "|" not in last.text:
        return "a table ends at its header" if last.text[0] == "|" and not above else None
    if last.text.count("|") < above.count("|") or (above[-1] == "|") > (last.text[-1] == "|"):
        return "the last row of a table lacks cells"
    return _WHOLE if last.text.strip("|-: ") else "a table has no rows"


def _left_open(last: Line, earlier: list[Line]) -> str | None:
    """What the last line opens, it closes."""
    text = last.body
    if text[-1:] == '"':  # a model may close a curly quote with a straight one
        text += "”"
    for face in (":(", ":-(", ":'("):
        text = text.replace(face, "")
    for opener, closer in _PAIRS.items():
        if text.rfind(opener) > max(map(text.rfind, ")）]" if opener in "(（[" else [closer])):
            return f"{opener} is never closed"
    for mark in ('"', "**", "`"):
        in_all = last.text.count(mark) + sum(line.text.count(mark) for line in earlier)
        before = last.text.rpartition(mark)[0][-1:]
        opens = not (before.isascii() and (before.isalnum() or before in tuple(STOPS)))
        if mark != '"' and last.is_stopped:  # a stray one; a cut rarely lands on a stop
            continue
        if last.text.count(mark) % 2 and in_all % 2 and opens and before not in tuple(STOPS):
            return f"{mark} is never closed"
    return None


def _promise(last: Line, earlier: list[Line]) -> str | None:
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
    if last.text == "---" and sum(line.text == "---" for line in earlier) != 1:
        return "it ends in a rule that sets nothing off"
    if last.text.rpartition(" ")[2].lower() in ("e.g.", "i.e.", "mr.", "mrs.", "vs."):
        return "it ends in an abbreviation that leads on"
    return None


def _short_of_count(last: Line, earlier: list[Line]) -> str | None:
    """A list announced as "here are 5 tips:" runs to 5."""
    lines = [*earlier, last]
    labels = [int(line.label) for line in lines if line.label and line.label.isdigit()]
    found = labels and lines[0].is_lead_in and re.search(_ANNOUNCEMENT, lines[0].text[-200:])
    if not found or not last.kind or labels != list(range(1, len(labels) + 1)):
        return None
    number = found[1] or found[2]
    count = int(number) if number.isdigit() else words.COUNTS.get(number, 0)
    has_sublists = any(line.kind and not line.label for line in lines)
    if len(labels) < count and not has_sublists:
        return f"it announces {count} items and gives {len(labels)}"
    return None


def _end_mark(last: Line, earlier: list[Line]) -> str | None:
    """A stop, emoji, link, tag or citation ends a text."""
    token = last.text.rsplit(None, 1)[-1]
    if last.is_stopped or not last.body or not any(map(str.isalnum, last.text)):
        return _WHOLE
    if "://" in token or "@" in token or "www." in token or "#" in token[:-1]:
        return _WHOLE
    if token.endswith((":)", ":-)", ";)", ":D", ":(", "^_^", "^^", "]", "】")):
        return _WHOLE
    before_aside = re.split(r"[(（]", last.text)[-2:][0].rstrip(CLOSERS)
    if token[-1] in ")）" and (not before_aside or before_aside[-1] in STOPS):
        return _WHOLE
    if re.search(
        r'(?:^|[:：。！？] ?)["“「《][^"“「《]+["”」》]$', last.body[-300:]
    ):  # a quotation
        return _WHOLE
    return None


def _dangling_word(last: Line, earlier: list[Line]) -> str | None:
    """Some words and signs need another after them."""
    text = last.field[1] or last.body or last.text
    token = text.rsplit(None, 1)[-1].replace("’", "'")
    if size(text) <= 1 and text[-1] != "/":  # a word on its own is a label
        return None
    if token in words.RARELY_LAST or token == "I" or text[-1] in "=/&—–：；" or token in "+-×$":
        return f"it ends in {token[-10:]!r}"
    word = next((word for word in words.RARELY_LAST_CHINESE if text.endswith(word)), None)
    if not word or text.endswith(words.ONLY_LOOK_UNFINISHED):
        return None
    # 红色的 and 这是免费的 are complete.
    is_predicate = word == "的" and (len(text) < 5 or "是" in text.rpartition("，")[2][-8:])
    return None if is_predicate and not has_inner_stop(text) else f"it ends in {word!r}"


def _signature(last: Line, earlier: list[Line]) -> str | None:
    """A letter ends in a few short lines after its sign-off."""
    if not earlier or last.kind or size(last.text) > 10 or "，" in last.text[:-1]:
        return None
    if last.text.startswith(("—", "–", "--")) or last.text.endswith(words.SIGNERS_CHINESE):
        return _WHOLE
    if re.fullmatch(r".{2,9}年.{1,3}月.{1,3}日", last.text):
        return _WHOLE
    is_letter = len(earlier) > 3 and earlier[0].text.startswith(words.SALUTATIONS)
    if is_letter and size(last.text) <= 4 and (last.text.istitle() or is_cjk(last.text[-1])):
        return _WHOLE
    for line in [last, *reversed(earlier[-5:])]:
        thanks = line is not last and line.text.startswith(words.SIGN_OFFS_CHINESE)
        if thanks or is_sign_off(line.text):
            return _WHOLE
        if size(line.text) > 10:
            break
    return None


def _list_item(last: Line, earlier: list[Line]) -> str | None:
    """The last item of a list is built like the items before it."""
    if not last.kind:
        return None
    places = [index for index, line in enumerate(earlier) if line.kind == last.kind]
    if earlier and (earlier[-1].is_lead_in or earlier[-1].is_heading) and not earlier[-1].kind:
        is_terse = places and not last.label and all(size(earlier[i].body) <= 3 for i in places)
        is_choice = last.label in tuple("BCDE")
        is_whole = is_choice or (is_terse and size(last.body) <= 3)
        return _WHOLE if is_whole else "a list ends in its first item"
    if not places:
        return None
    siblings = [earlier[index] for index in places[-4:]]
    stopped = sum(line.is_punctuated for line in siblings)
    if last.field[1] and is_figure(last.field[1]):
        return _WHOLE
    if 2 * stopped > len(siblings) or siblings[-1].is_stopped or has_inner_stop(last.body):
        return "the last item lacks the stop that the others have"
    if last.label and places[-1] < len(earlier) - 1 and last.label not in "1aA":
        return "the last item lacks the lines that the others have"
    for mark in (":", "：", " - ", " – ", ")", "）", "》", "**", '"'):
        shared = len(siblings) > 1 and all(mark in line.body for line in siblings)
        if shared and mark not in last.body:
            return f"the last item lacks the {mark.strip()} that the others have"
    return _shorter(last, siblings, 0.55) if len(siblings) > 1 else _WHOLE


def _field(last: Line, earlier: list[Line]) -> str | None:
    """A closing "Answer: B" or "Total: $30" takes no stop."""
    name, value = last.field
    if not value or has_inner_stop(value):
        return None
    is_known = name.lower().rpartition(" ")[2] in words.FIELDS or name.endswith(
        words.FIELDS_CHINESE
    )
    return _WHOLE if is_figure(value) or (is_known and size(value) <= 2 * _LONGEST_PHRASE) else None


def _unpunctuated_lines(last: Line, earlier: list[Line]) -> str | None:
    """Verse, names and fields stand one to a line, without stops."""
    block: list[Line] = []
    for line, below in zip(reversed(earlier[-4:]), [last, *reversed(earlier)]):
        is_tag = line.text[0] in "([（【" and line.text[-1] in ")]）】"  # (Chorus)
        is_tag = is_tag or not any(map(str.isalnum, line.text))  # or a fence, or a rule
        if below.opens_block or line.is_lead_in or line.is_heading or is_tag:
            break
        block.append(line)
    if not block and last.is_indented and len(earlier) > 2 and earlier[-2].is_indented:
        block = [earlier[-2]]  # each item of a list has one line under it
    if not block or has_inner_stop(last.body) or any(line.is_punctuated for line in block):
        return None
    return _shorter(last, block, 0.3 if last.field[1] or block[0].field[1] else 0.7)


def _shorter(last: Line, others: list[Line], least_share: float) -> str:
    """Lines of one sort are alike in length, and in classical Chinese verse equal."""
    length, *lengths = (len(line.body.encode("utf-8", "replace")) for line in (last, *others))
    is_metre = len(others) > 1 and min(lengths) == max(lengths) >= 15 and is_cjk(last.body[-1])
    if (is_metre or min(lengths) > 24) and length < min(lengths) * (1 if is_metre else least_share):
        return "the last line is shorter than those before it"
    return _WHOLE


def _result(last: Line, earlier: list[Line]) -> str | None:
    """A worked answer may end in its result: "x = 4", "the answer is 42"."""
    found = re.search(
        r"(?:= ?|(?:[Aa]nswer|result|total)(?: is|:) |答案[是为：] ?)\S{1,12}$", last.text[-40:]
    )
    return _WHOLE if found else None


def _phrase(last: Line, earlier: list[Line]) -> str | None:
    """An answer of one short line is a label, a name, a title or a list of such."""
    text = last.body
    if has_inner_stop(text) or (earlier and not earlier[-1].is_lead_in):
        return None
    if text[0] in "\"“《'「*" and text[-1] in CLOSERS:
        return _WHOLE
    parts = re.split(r"[,;、]", text)
    if len(parts) > 2 and max(map(size, parts[1:])) <= 3 and size(parts[0]) <= 5:
        return _WHOLE
    if len(earlier) == 1 and earlier[0].text.endswith(("is:", "是：", "为：")) and size(text) <= 3:
        return _WHOLE
    if earlier or (size(text) > 2 and (last.label == "1" or last.text[0] == "#")):
        return None
    if any(map(is_cjk, text)):
        return _WHOLE if _is_chinese_phrase(text) else None
    is_clause = len(parts) == 2 and size(parts[1]) < 4
    if text.lower().startswith(
        words.CLAUSE_OPENERS if is_clause else ("here are ", "here is the ")
    ):
        return None
    is_title = 2 * sum(word.istitle() for word in text.split()) > size(text) and "," not in text
    is_chat = text.startswith(("Your ", "Thank", "Please "))
    return _WHOLE if size(text) <= _LONGEST_PHRASE * (1.5 if is_title or is_chat else 1) else None


def _is_chinese_phrase(text: str) -> bool:
    """Labels, titles, slogans and chat drop their stop; prose that quotes or defines does not."""
    clauses = re.split("[，,]", text)
    if text.endswith(words.CLOSING_CHINESE):
        return size(text) <= 2 * _LONGEST_PHRASE
    if clauses[-1].startswith(words.CLAUSE_OPENERS_CHINESE) and size(text) > 2:
        return False
    if re.search(r'[》”"）].|的第[一二三四五]$|[，,].{1,3}$', text[2:]) and size(text) > 3:
        return False
    if any(word in text for word in "您请已") or text[-3:-2] == "的":  # chat, or a noun phrase
        return size(text) <= 9
    return size(text) <= (5 if "是" in text else 7 if len(clauses) > 1 else 6)


# In order: the first rule with a verdict decides.
_RULES = (
    _code,
    _table,
    _left_open,
    _promise,
    _short_of_count,
    _end_mark,
    _dangling_word,
    _signature,
    _list_item,
    _field,
    _unpunctuated_lines,
    _result,
    _phrase,
)
