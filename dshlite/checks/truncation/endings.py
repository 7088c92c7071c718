"""Evidence of a cut in the way a text ends, for when no finish reason is known.

A missing full stop is not enough: labels, lists, tables, code, verse and signatures have none.
The rules ask instead whether the last line ends as the lines before it do.
"""

from __future__ import annotations

import re

from ...text.folding import is_cjk
from . import words
from .lines import CLOSERS, STOPS, Line, has_inner_stop, is_figure, is_sign_off, size

_PAIRS = dict(zip([*"(（[【《“「", "<<"], [*")）]】》”」", ">>"]))
_ANNOUNCEMENT = (
    r"[Hh]ere are (?:the |my )?(?:top )?(\w{1,6}) (?!or |to )"
    r"|(?:以下|下面)是?(\d\d?|[三四五六七八九十])[个条种点项](?!月)"
)
_QUOTATION = r'(?:^|[:：。！？] ?)["“「《][^"“「《]+["”」》]$'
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
    above = "" if last.opens_block else earlier[-1].text
    if above.count("|") < 2 or "|" not in last.text:
        return "a table ends at its header" if last.text[0] == "|" else None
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
        opens = not (before.isascii() and before.isalnum()) and before not in tuple(STOPS)
        if mark != '"' and last.is_stopped:  # a stray one; a cut rarely lands on a stop
            continue
        if last.text.count(mark) % 2 and in_all % 2 and opens:
            return f"{mark} is never closed"
    return None


def _promise(last: Line, earlier: list[Line]) -> str | None:
    """A marker, a heading or a colon promises more."""
    if earlier and not last.body.strip("*`"):
        return "it ends in a marker"
    if earlier and last.label == "1":
        return "a list ends in its first item"
    if last.is_lead_in:  # unless it is a form, with blanks to fill in
        is_form = not last.opens_block and earlier[-1].is_lead_in
        return _WHOLE if is_form else "it ends in a colon"
    if earlier and last.is_heading and not last.is_stopped:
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
    found = last.label and re.search(_ANNOUNCEMENT, lines[0].text[-200:])
    if not found or not labels:
        return None
    number = found[1] or found[2]
    count = int(number) if number.isdigit() else words.COUNTS.get(number, 0)
    if max(*labels, len(labels)) < count:
        return f"it announces {count} items and gives {max(labels)}"
    return None


def _end_mark(last: Line, earlier: list[Line]) -> str | None:
    """A stop, emoji, link, tag or citation ends a text."""
    token = last.text.rsplit(None, 1)[-1]
    if last.is_stopped or not last.body or not any(map(str.isalnum, last.text)):
        return _WHOLE
    if any(sign in token[:-1] for sign in ("://", "www.", "@", "#")):
        return _WHOLE
    if token.endswith((":)", ":-)", ";)", ":D", ":(", "^_^", "^^", "]", "】")):
        return _WHOLE
    before_aside = re.split(r"[(（]", last.text)[-2:][0].rstrip(CLOSERS)
    if token[-1] in ")）" and (not before_aside or before_aside[-1] in STOPS):
        return _WHOLE
    return _WHOLE if re.search(_QUOTATION, last.body[-300:]) else None


def _dangling_word(last: Line, earlier: list[Line]) -> str | None:
    """Some words and signs need another after them."""
    text = last.field[1] or last.body
    token = text.rsplit(None, 1)[-1].replace("’", "'")
    if size(text) <= 1 and text[-1] != "/":  # a word on its own is a label
        return None
    if token in words.RARELY_LAST or text[-1] in "=/&—–-；" or token in "I+×$":
        return f"it ends in {token[-10:]!r}"
    word = next((word for word in words.RARELY_LAST_CHINESE if text.endswith(word)), None)
    if not word or text.endswith(words.ONLY_LOOK_UNFINISHED):
        return None
    # 红色的 and 这是免费的 are complete.
    is_predicate = word == "的" and (len(text) < 5 or "是" in text.rpartition("，")[2][-8:])
    return None if is_predicate else f"it ends in {word!r}"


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
        if is_sign_off(line.text):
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
        is_terse = places and all(size(earlier[i].body) <= 3 for i in places)
        is_choice = last.label in tuple("BCDE")
        is_whole = is_choice or (is_terse and size(last.body) <= 3)
        return _WHOLE if is_whole else "a list ends in its first item"
    if not places:
        return None
    siblings = [earlier[index] for index in places[-4:]]
    stopped = sum(line.is_punctuated for line in siblings)
    if is_figure(last.field[1]):
        return _WHOLE
    if 2 * stopped > len(siblings) or siblings[-1].is_stopped or has_inner_stop(last.body):
        return "the last item lacks the stop that the others have"
    if last.label and places[-1] < len(earlier) - 1:
        return "the last item lacks the lines that the others have"
    return _unlike(last, siblings, 0.55) if len(siblings) > 1 else _WHOLE


def _field(last: Line, earlier: list[Line]) -> str | None:
    """A closing "Answer: B" or "Total: $30" takes no stop."""
    name, value = last.field
    if not value or has_inner_stop(value):
        return None
    noun = name.lower().rpartition(" ")[2]
    is_known = noun in words.FIELDS or noun.endswith(words.FIELDS_CHINESE)
    return _WHOLE if is_figure(value) or (is_known and size(value) <= 2 * _LONGEST_PHRASE) else None


def _unpunctuated_lines(last: Line, earlier: list[Line]) -> str | None:
    """Verse, names and fields stand one to a line, without stops."""
    block: list[Line] = []
    for line, below in zip(reversed(earlier[-4:]), [last, *reversed(earlier)]):
        is_tag = re.fullmatch(r"[(\[（【].*[)\]）】]|\W+", line.text)  # (Chorus), or a rule
        if below.opens_block or line.kind or line.is_lead_in or line.is_heading or is_tag:
            break
        block.append(line)
    if len(earlier) > 2 and earlier[-1].kind and earlier[-3].kind and not earlier[-2].kind:
        block = [earlier[-2]]  # each item of a list has one line under it
    if not block or has_inner_stop(last.body) or any(line.is_punctuated for line in block):
        return None
    return _unlike(last, block, 0.3 if last.field[1] else 0.7)


def _unlike(last: Line, others: list[Line], least_share: float) -> str:
    """Lines of one sort share marks, and are alike in length: in classical Chinese verse, equal."""
    for mark in (":", "：", " - ", " – ", ")", "）", "》", "**", '"'):
        if len(others) > 1 and all(mark in line.body for line in others) and mark not in last.body:
            return f"the last line lacks the {mark.strip()} that the others have"
    length, *lengths = (len(line.body.encode("utf-8", "replace")) for line in (last, *others))
    is_even = len(others) > 1 and min(lengths) == max(lengths) >= 15
    is_metre = is_even and is_cjk(last.body[-1]) and not last.kind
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
    openers = words.CLAUSE_OPENERS if len(parts) == 2 else ("here are ", "here is the ")
    if text.lower().startswith(openers):
        return None
    is_title = 2 * sum(word.istitle() for word in text.split()) > size(text)
    return _WHOLE if size(text) <= _LONGEST_PHRASE * (1.5 if is_title else 1) else None


def _is_chinese_phrase(text: str) -> bool:
    """Labels, titles, slogans and chat drop their stop; prose that quotes or defines does not."""
    clauses = re.split("[，,]", text)
    if text.endswith(words.CLOSING_CHINESE):
        return size(text) <= 2 * _LONGEST_PHRASE
    if size(text) > 2 and any(part.startswith(words.CLAUSE_OPENERS_CHINESE) for part in clauses):
        return False
    if re.search(r'[》”"）].|的第[一二三四五]$|[有在于月约达]\d+$', text[2:]):
        return False
    if any(word in text for word in "您请已哦与") or text[-3:-2] == "的":  # chat, or a noun phrase
        return size(text) <= 9
    if len(clauses) > 1:  # a slogan opens with four characters, or has two even halves
        return size(text) <= (7 if len(clauses[0]) in (4, len(clauses[1])) else 4)
    return size(text) <= (5 if "是" in text else 6)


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
