"""Whether an answer was cut short, by its finish reason and by the way its text ends.

Hard evidence, such as an open fence, counts even when the service said "stop". Without a finish
reason, a last sentence that has no end counts too, unless it is of a sort that takes no stop: a
label, a list, a table, code, verse or a signature.
"""

from __future__ import annotations

import re
from unicodedata import category

from ..answer import Answer, describe_cut
from ..text.display import excerpt
from ..text.folding import is_cjk
from ..text.sentences import fenced_blocks, split_sentences
from . import truncation_words as words
from .formats import list_item
from .result import Result, check, failed, read

_JSON_SYNTAX = "{}[]:,.+- \r\n\t0123456789eEtrufalsn"  # all that may stand outside its strings
_STOPS = ".!?…。！？؟।"
_CLOSERS = "\"'”“’»)）]】》」』*_` \u00a0\u202f"
_FACES = (":)", ":-)", ";)", ":D", ":(", ":-(", ":'(", ";(", "=(", ":[", "^_^", "^^")
# An interval such as (0, 1] is closed too, and a model may close a curly quote with a straight one.
_OPEN_BRACKET = r'[(（\[][^)）\]]*$|【[^】]*$|《[^》]*$|「[^」]*$|“[^”"]*$|<<[^>]*$'
_ASIDE = rf"(?:^|[{_STOPS}])\W{{0,4}}[(（][^(（]*$"  # after the last sentence
_QUOTATION = r'(?:^|[:：。！？] ?)["“「《][^"“「《]+["”」》]$'
_RESULT = r"(?:= ?|(?:[Aa]nswer|result|total)(?: is|:) |答案[是为：] ?)\S{1,12}$"
_SHARED_MARKS = (":", "：", " - ", " – ", ")", "）", "》", "**", '"')
# A Chinese sentence that goes on after a title or a quotation, or stops at an ordinal or a figure.
_CHINESE_PROSE = r'[》”"）].|的第[一二三四五]$|[有在于月约达]\d+$'

_LINES_READ = 120
_LINES_COMPARED = 4
_END = 300  # characters; a pattern reads no further back, which keeps the time linear
# Lengths, in words.
_LONGEST_ITEM = 3
_LONGEST_NAME = 4
_LONGEST_FIELD_NAME = 6
_LONGEST_PHRASE = 9  # a longer line without a full stop is a sentence that lacks one
_LONGEST_SIGNATURE = 10  # of each of its lines
# Lengths in bytes, where a Chinese character weighs about as much as a short word.
_SHORTEST_COMPARED = 25
_SHORTEST_METRE = 15

_WHOLE = "whole"  # a rule's verdict that the text is not cut


@check
def not_truncated(answer: object, *, finish_reason: str | None = None) -> Result:
    """Neither the finish reason nor the text shows a cut.

    When the service says that the answer is whole, only hard evidence in the text counts.
    """
    if finish_reason is not None and not isinstance(finish_reason, str):
        raise TypeError(f"finish_reason is a string such as 'stop', not {finish_reason!r}")
    text = read(answer)
    reply = text if isinstance(text, Answer) else Answer(text)
    if cut := describe_cut(finish_reason) or reply.cut:
        return failed(cut, ends=excerpt(text, len(text)))
    if reply.tool_calls or reply.refusal:
        return _verdict(text, _broken_call(reply), "raise max_tokens; a call's arguments count too")
    evidence = _broken_reasoning(reply) or hard_evidence(text)
    if evidence or finish_reason or reply.finish_reason:
        return _verdict(text, evidence, "check max_tokens, the stop sequences and any proxy")
    fix = "raise max_tokens; if the answer is whole, pass the response or its finish_reason"
    return _verdict(text, _soft_evidence(text), fix)


def _verdict(text: str, evidence: str | None, fix: str) -> Result:
    if evidence is None:
        return Result(True)
    ends = excerpt(text, len(text)) if text else None
    return failed(f"the answer looks truncated: {evidence}", ends=ends, fix=fix)


def hard_evidence(text: str) -> str | None:
    """Describe a certain cut, or return None. Cheap on an ordinary answer."""
    text = text.strip()
    if "```" in text and not all(block.closed for block in fenced_blocks(text)):
        return "a code fence is never closed"
    if _is_open_json(text):
        return "its JSON is never closed"
    earlier, _, line = text.rpartition("\n")
    line = line.strip()
    is_marker = len(line) <= 4 and line.endswith(".") and line[:-1].isdecimal()
    if is_marker and f"\n{int(line[:-1]) - 1}. " in "\n" + earlier:  # "3." alone is an answer
        return "it ends in a list marker"
    if line.endswith((",", "，", "、")):
        # The last cell of a CSV row may be empty, and a name may be left for the sender to add.
        is_csv_row = line[-1] == "," and line.count(",") > line.count(", ") + 1
        return None if is_csv_row or _is_sign_off(line) else "it ends in a comma"
    opens_quotation = line.endswith("“") and "„" not in line  # in German, it closes one
    if len(line) > 1 and (line[-1] in "([{（【《「" or opens_quotation):
        return None if line.endswith(_FACES) else f"it ends in an opening {line[-1]}"
    if line[-3:-2] in ("，", "。", ",", "；") and line.endswith(words.NEVER_LAST_CHINESE):
        return f"it ends in {line[-2:]!r}"
    last = line.rsplit(None, 4)
    # "and" alone may be an answer, and so may "The missing word is: the".
    is_broken = len(last) > 4 and last[-1] in words.NEVER_LAST and not last[-2].endswith(":")
    return f"it ends in {last[-1]!r}" if is_broken and _may_be_english(line) else None


def _broken_call(reply: Answer) -> str | None:
    for call in reply.tool_calls:
        if isinstance(call.arguments, str) and _is_open_json(call.arguments.strip()):
            ends = excerpt(call.arguments, len(call.arguments))
            return f"the arguments of {call.name!r} are never closed: {ends}"
    return None


def _broken_reasoning(reply: Answer) -> str | None:
    """A plain text may go back to reasoning after its answer, and stop there."""
    if not isinstance(reply.raw, str) or not reply.reasoning:
        return None
    last_thought = reply.reasoning.rpartition("\n")[2]
    ends_in_it = reply.raw.rstrip().endswith(last_thought) and not reply.endswith(last_thought)
    return "its reasoning is never closed" if ends_in_it else None


def _is_open_json(text: str) -> bool:
    if not text.startswith(("{", "[")) or text.lstrip("[{ \r\n\t")[:1] not in '"-0123456789':
        return False
    pieces = text.replace("\\\\", "").replace('\\"', "").split('"')
    if len(pieces) % 2 == 0 and text[-1] in "}]":  # a stray quote hides the closing brackets
        return False
    syntax = "".join(pieces[::2])
    is_open = sum(map(syntax.count, "{[")) > sum(map(syntax.count, "}]"))
    return is_open and not syntax.strip(_JSON_SYNTAX)


class _Line:
    """A line of the answer. Its `body` is the text after any list marker."""

    def __init__(self, text: str, opens_block: bool) -> None:
        self.text = text.strip()
        self.opens_block = opens_block
        is_bold_result = self.text.endswith(".**") and " " not in self.text  # **42.**
        item = None if is_bold_result else list_item(text)
        self.body = item.lines[0] if item else self.text
        self.label = item.label if item else None
        self.style = (item.kind, item.indent) if item else None  # the items of one list share it

    @property
    def is_stopped(self) -> bool:
        """Whether it ends in a stop or an emoji."""
        last = self.body.rstrip(_CLOSERS)[-1:] or " "
        is_symbol = last > "\u2100" and category(last) in ("So", "Sk")
        return last in _STOPS or last in "~～\ufe0f\u20e3" or is_symbol

    @property
    def is_punctuated(self) -> bool:
        return self.is_stopped or self.body.endswith(tuple(",;，；"))

    @property
    def is_lead_in(self) -> bool:
        return self.body.rstrip("* ").endswith((":", "："))

    @property
    def is_heading(self) -> bool:
        return re.fullmatch(r"#+( .*)?|\*\*[^*]+\*\*", self.text) is not None

    @property
    def field(self) -> tuple[str, str]:
        """The name and value of "name: value", or two empty strings."""
        name, colon, value = self.body.replace("：", ": ").replace("*", "").partition(": ")
        return (name, value.strip()) if colon and _size(name) <= _LONGEST_FIELD_NAME else ("", "")


def _soft_evidence(text: str) -> str | None:
    """Describe a likely cut, or return None.

    Each rule looks at the last line and those before it. It says that the text is whole, gives
    the evidence of a cut, or returns None to leave it to the next rule.
    """
    written = text.rstrip().splitlines()[-_LINES_READ:]
    *earlier, last = [
        _Line(line, opens_block=not above.strip())
        for above, line in zip(["", *written], written)
        if line.strip()
    ]
    rules_of_any_text = (_code_or_table, _left_open, _lead_in, _end_mark, _dangling_word)
    rules_of_text_without_a_stop = (_signature, _last_item, _field, _verse, _result, _phrase)
    for rule in (*rules_of_any_text, *rules_of_text_without_a_stop):
        if verdict := rule(last, earlier):
            return None if verdict == _WHOLE else verdict
    return "its last sentence has no end"


def _code_or_table(last: _Line, earlier: list[_Line]) -> str | None:
    """Code closes its brackets, and a table's last row has as many cells as the row above."""
    if last.text.endswith(("```", "~~~", '"""', "$$", "\\]", "}", ">", ");")):
        return _WHOLE
    text = " ".join(line.text for line in [*earlier, last])
    if text.startswith("#!") or text.partition(" ")[0] in words.CODE_OPENERS:
        has_open_bracket = sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))
        return "its code breaks off" if has_open_bracket or text[-1] in ":=+." else _WHOLE
    above = "" if last.opens_block else earlier[-1].text
    if above.count("|") < 2 or "|" not in last.text:
        return "a table ends at its header" if last.text.startswith("|") else None
    has_cells = last.text.count("|") >= above.count("|") and last.text.strip("|-: ")
    lacks_border = above.endswith("|") and not last.text.endswith("|")
    return _WHOLE if has_cells and not lacks_border else "the last row of a table lacks cells"


def _left_open(last: _Line, earlier: list[_Line]) -> str | None:
    """What the last line opens, it closes."""
    text = re.sub("„[^“]*“", "", last.body[-_END:])  # German closes a quotation with “
    for face in _FACES:
        text = text.replace(face, "")
    if bracket := re.search(_OPEN_BRACKET, text):
        return f"{bracket[0][0]} is never closed"
    # After a stop, a lone ** or ` is a stray one: a cut rarely lands there.
    for mark in ('"',) if last.is_stopped else ('"', "**", "`"):
        if last.text.count(mark) % 2 and not sum(line.text.count(mark) for line in earlier) % 2:
            before = last.text.rpartition(mark)[0][-1:]
            if not re.fullmatch(f"[A-Za-z0-9{_STOPS}]", before):  # as in 27", it opens nothing
                return f"{mark} is never closed"
    return None


def _lead_in(last: _Line, earlier: list[_Line]) -> str | None:
    """A colon, a marker, a heading or a first item calls for more."""
    if last.is_lead_in:
        is_form = not last.opens_block and earlier[-1].is_lead_in  # with blanks to fill in
        return _WHOLE if is_form else "it ends in a colon"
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
        return "it ends in a heading" if is_real_heading else _WHOLE
    is_stray_rule = last.text == "---" and sum(line.text == "---" for line in earlier) != 1
    return "it ends in a rule that sets nothing off" if is_stray_rule else None


def _end_mark(last: _Line, earlier: list[_Line]) -> str | None:
    """A stop, a link, a tag, a citation, an aside or a quotation ends a text."""
    if last.is_stopped or not any(map(str.isalnum, last.body)):
        return _WHOLE
    token = last.text.rsplit(None, 1)[-1]
    is_link_or_tag = any(sign in token[:-1] for sign in ("://", "www.", "@", "#"))
    is_aside = token[-1] in ")）" and re.search(_ASIDE, last.text[-_END:])
    if is_link_or_tag or is_aside or token.endswith((*_FACES, "]", "】", *words.POLITE_ENDINGS)):
        return _WHOLE
    return _WHOLE if re.search(_QUOTATION, last.body[-_END:]) else None


def _dangling_word(last: _Line, earlier: list[_Line]) -> str | None:
    """Some words and signs need another after them, unless they are a label by themselves."""
    text = last.field[1] or last.body
    if _size(text) <= 1 and not text.endswith("/"):
        return None
    token = text.rsplit(None, 1)[-1].replace("’", "'")
    in_english = token in words.RARELY_LAST and _may_be_english(text)
    # 红色的 and 这是免费的 are complete.
    is_predicate = text[-1] == "的" and (len(text) < 5 or "是" in text.rpartition("，")[2][-8:])
    is_complete = is_predicate or text.endswith(words.ONLY_LOOK_UNFINISHED)
    in_chinese = text.endswith(words.RARELY_LAST_CHINESE) and not is_complete
    needs_more = in_english or in_chinese or text[-1] in "=/&—–-；"
    return f"it ends in {token[-10:]!r}" if needs_more else None


def _signature(last: _Line, earlier: list[_Line]) -> str | None:
    """A letter or a notice ends in a few short lines: a sign-off, a name or a date."""
    is_item = last.style and not last.text.startswith("–")  # that dash may stand before a name
    if is_item or _size(last.text) > _LONGEST_SIGNATURE or "，" in last.text[:-1]:
        return None
    is_signed = last.text.startswith(("—", "–", "--")) or last.text.endswith(words.SIGNERS)
    is_letter = len(earlier) > 3 and earlier[0].text.startswith(words.SALUTATIONS)
    is_name = _size(last.text) <= _LONGEST_NAME and (last.text.istitle() or is_cjk(last.text[-1]))
    if is_signed or (is_letter and is_name) or re.fullmatch(".{2,9}年.{1,3}月.{1,3}日", last.text):
        return _WHOLE
    for line in [last, *reversed(earlier[-5:])]:
        if _is_sign_off(line.text):
            return _WHOLE
        if _size(line.text) > _LONGEST_SIGNATURE:
            break
    return None


def _last_item(last: _Line, earlier: list[_Line]) -> str | None:
    """The last item of a list is built like the items before it."""
    if not last.style or not earlier:
        return None
    items = [line for line in earlier if line.style == last.style]
    if earlier[-1].is_lead_in or earlier[-1].is_heading:
        # A list of one item is cut, unless it is a quiz's choice, or all the lists are terse.
        is_terse = items and all(_size(line.body) <= _LONGEST_ITEM for line in [*items, last])
        is_choice = last.label in ("B", "C", "D", "E")
        return _WHOLE if is_choice or is_terse else "a list ends in its first item"
    if not items or _is_figure(last.field[1]):
        return None
    others = items[-_LINES_COMPARED:]
    most_have_stops = 2 * sum(line.is_punctuated for line in others) > len(others)
    if most_have_stops or others[-1].is_stopped or _has_inner_stop(last.body):
        return "the last item lacks the stop that the others have"
    if last.label and last.label.isalnum() and earlier[-1] is not items[-1]:
        return "the last item lacks the lines that the others have"
    return _compare(last, others, least_share=0.55) if len(others) > 1 else _WHOLE


def _field(last: _Line, earlier: list[_Line]) -> str | None:
    """A closing "Answer: B" or "Total: $30" takes no stop."""
    name, value = last.field
    is_known = name.lower().endswith(words.FIELDS) and _size(value) <= 2 * _LONGEST_PHRASE
    return _WHOLE if _is_figure(value) or (is_known and not _has_inner_stop(value)) else None


def _verse(last: _Line, earlier: list[_Line]) -> str | None:
    """Verse, names and fields stand one to a line, without stops."""
    others: list[_Line] = []
    below = last
    for line in reversed(earlier[-_LINES_COMPARED:]):
        is_tag = re.fullmatch(r"[(\[（【].*[)\]）】]|\W+", line.text)  # (Chorus), or a rule
        if below.opens_block or line.style or line.is_lead_in or line.is_heading or is_tag:
            break
        others.append(line)
        below = line
    if [bool(line.style) for line in earlier[-3:]] == [True, False, True]:
        others = [earlier[-2]]  # each item of a list has one line under it
    if not others or any(line.is_punctuated for line in others) or _has_inner_stop(last.body):
        return None
    return _compare(last, others, least_share=0.3 if last.field[1] else 0.7)


def _compare(last: _Line, others: list[_Line], least_share: float) -> str:
    """Lines of one sort share marks, and are alike in length: in classical Chinese verse, equal."""
    are_several = len(others) > 1
    for mark in _SHARED_MARKS:
        if are_several and mark not in last.body and all(mark in line.body for line in others):
            return f"the last line lacks the {mark.strip()} that the others have"
    length, *lengths = (len(line.body.encode("utf-8", "replace")) for line in (last, *others))
    shortest = min(lengths)
    are_even = are_several and shortest == max(lengths) and shortest >= _SHORTEST_METRE
    if are_even and is_cjk(last.body[-1]) and not last.style:
        is_too_short = length < shortest
    else:
        is_too_short = shortest >= _SHORTEST_COMPARED and length < shortest * least_share
    return "the last line is shorter than those before it" if is_too_short else _WHOLE


def _result(last: _Line, earlier: list[_Line]) -> str | None:
    """A worked answer may end in its result: "x = 4", "the answer is 42"."""
    return _WHOLE if re.search(_RESULT, last.body[-_END:]) else None


def _phrase(last: _Line, earlier: list[_Line]) -> str | None:
    """An answer of one short line, perhaps after a lead-in, is a label, a name or a title."""
    text = last.body
    if (earlier and not earlier[-1].is_lead_in) or _has_inner_stop(text):
        return None
    first, *others = re.split("[,;、]", text)
    is_series = len(others) > 1 and _size(first) <= 5 and max(map(_size, others)) <= _LONGEST_ITEM
    if is_series or (text[0] in "\"“《'「*" and text[-1] in _CLOSERS):
        return _WHOLE
    if earlier:
        longest = _LONGEST_ITEM if earlier[-1].text.endswith(("is:", "是：", "为：")) else 0
    elif last.text.startswith("#") or last.label == "1":
        longest = 2
    else:
        longest = _longest_chinese(text) if any(map(is_cjk, text)) else _longest_english(text)
    return _WHOLE if _size(text) <= longest else None


def _longest_english(text: str) -> int:
    """How many words may go without a stop: more in a title, and none in a sentence's opening."""
    opens_a_clause = text.count(",") == 1 and text.lower().split()[0] in words.CLAUSE_OPENERS
    if opens_a_clause or text.lower().startswith(("here are ", "here is the ")):
        return 0
    is_title = 2 * sum(word.istitle() for word in text.split()) > _size(text)
    return _LONGEST_PHRASE + 4 if is_title else _LONGEST_PHRASE


def _longest_chinese(text: str) -> int:
    """Labels, titles, slogans and chat drop their stop; prose that quotes or defines does not."""
    clauses = re.split("[，,]", text)
    if text.endswith(words.CLOSING_CHINESE):
        return 2 * _LONGEST_PHRASE
    if re.search(_CHINESE_PROSE, text[2:]):
        return 0
    if any(clause.startswith(words.CLAUSE_OPENERS_CHINESE) for clause in clauses):
        return 2
    if re.search("[您请已哦与]|的..$", text):  # chat, or a noun phrase
        return _LONGEST_PHRASE
    if len(clauses) > 1:  # a slogan opens with four characters, or has two even halves
        return 7 if len(clauses[0]) in (4, len(clauses[1])) else 4
    return 5 if "是" in text else 6


def _size(text: str) -> float:
    """The length in words, where a Chinese word has about two characters."""
    return len(text.split()) - 1 + max(sum(map(is_cjk, text)) / 2, 1)


def _is_figure(text: str) -> bool:
    return _size(text) <= _LONGEST_ITEM and any(map(str.isdigit, text))


def _has_inner_stop(text: str) -> bool:
    return len(split_sentences(text[-1000:])) > 1


def _is_sign_off(line: str) -> bool:
    """Whether `line` closes a letter, as "Best regards," does."""
    if line.lstrip("*").startswith(words.SIGN_OFFS_CHINESE):
        return len(line) < 12 or line[-1] in _STOPS
    said = line.strip("*_,.! ").lower().split()
    return 0 < len(said) <= 4 and (said[0] in words.SIGN_OFFS or said[-1] in words.SIGN_OFFS)


def _may_be_english(line: str) -> bool:
    return set(line.lower().split()).isdisjoint(words.NOT_ENGLISH)
