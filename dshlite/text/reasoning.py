"""Tell a model's reasoning from its answer, when both arrive in one text."""

from __future__ import annotations

import re

# The mark that opens reasoning, and the one that closes it.
_CLOSER_OF = {
    "<think>": "</think>",  # DeepSeek, Qwen, GLM and most others
    "<thinking>": "</thinking>",  # Claude, Nova
    "<thought>": "</thought>",  # Gemini, EXAONE
    "<reasoning>": "</reasoning>",  # gpt-oss on Bedrock
    "<seed:think>": "</seed:think>",  # Seed
    "[THINK]": "[/THINK]",  # Mistral
    "◁think▷": "◁/think▷",  # Kimi
    "<|channel>thought": "<channel|>",  # Gemma
    "<|START_THINKING|>": "<|END_THINKING|>",  # Command
}
_TAG = r"<(?P<name>/?(?i:think|thinking|thought|reasoning|seed:think))(?: [^<>\n]{0,40})?>"
_MARK = "|".join([_TAG, *map(re.escape, [*_CLOSER_OF, *_CLOSER_OF.values()])])
_CODE_FENCE = r"(?ms:^[ \t]*```.*?^[ \t]*```)"
_JSON_STRING = r'"(?:[^"\\\n]|\\.)*"?'
_JSON_STRING_IN_PROSE = r'(?<=[\[{,:])\s*"(?:[^"\\\n]|\\.)*"(?=\s*[,:\]}])'
_QUOTES = ("``", '""', "''", "“”", "‘’", "「」")
_LONGEST_LOOK_AHEAD = 5000  # characters, which keeps the time linear

# gpt-oss writes on channels, of which only "final" is meant for the user.
_CHANNEL = "<|channel|>"
_CHANNEL_END = r"<\|(?:end|start|return|call)\|>"
# What is left of its marks when a server drops the special tokens.
_BARE_ANALYSIS = "analysis"
_CUT_ANALYSIS = "analysis[A-Z][a-z]* [a-z]"  # it never came to its final channel
_BARE_FINAL = "assistantfinal"


def split_reasoning(text: str, *, may_start_inside: bool = True) -> tuple[str | None, str]:
    """Return the reasoning in `text`, or None if there is none, and the rest.

    A block that is never closed runs to the end. Some chat templates open the block themselves,
    so all before a lone closing mark is reasoning too, unless `may_start_inside` is false.
    A mark in quotes, in a code fence or in a JSON string is the answer's own text.
    """
    if text.startswith(_BARE_ANALYSIS) and (_BARE_FINAL in text or re.match(_CUT_ANALYSIS, text)):
        ended = text if _BARE_FINAL in text else text + _BARE_FINAL
        reasoning, _, rest = ended.removeprefix(_BARE_ANALYSIS).rpartition(_BARE_FINAL)
        return reasoning.strip(), rest.lstrip()
    if "<" not in text and "[" not in text and "◁" not in text:
        return None, text
    if _CHANNEL in text and "<|message|>" in text and f"`{_CHANNEL}" not in text:
        return _split_channels(text)
    if not re.search(_MARK, text):
        return None, text
    return _split_blocks(text, may_start_inside)


def _split_channels(text: str) -> tuple[str | None, str]:
    opening, *messages = text.split(_CHANNEL)
    # The chat template may have opened the first channel.
    thoughts = [re.split(_CHANNEL_END, opening)[0].rpartition("<|message|>")[2]]
    said = []
    for message in messages:
        header, _, content = message.partition("<|message|>")
        content = re.split(_CHANNEL_END, content)[0]
        if header.strip().startswith("final"):
            said.append(content)
        else:
            thoughts.append(content)
    return _joined(thoughts) or None, _joined(said)


def _split_blocks(text: str, may_start_inside: bool) -> tuple[str | None, str]:
    thoughts: list[str] = []
    said: list[str] = []
    start = 0  # of the piece that is being read
    awaited = None  # the closing mark, while inside a block
    own_text = _without_data(text)
    end_of_text = len(text.rstrip())
    for found in re.finditer(_MARK, text):
        mark = f"<{found['name'].lower()}>" if found["name"] else found[0]
        if awaited:
            if mark != awaited or _around(found) == "``":
                continue
            thoughts.append(text[start : found.start()])
            awaited = None
        elif own_text[found.start()] == " " or _around(found) in _QUOTES:
            continue
        elif mark in _CLOSER_OF:
            if _is_mentioned(found) and not _is_closed_later(found, _CLOSER_OF[mark]):
                may_start_inside = False
                continue
            said.append(text[start : found.start()])
            awaited = _CLOSER_OF[mark]
        elif may_start_inside and not thoughts:
            thoughts.append(text[: found.start()])
        elif thoughts and found.end() < end_of_text and not _is_mentioned(found):
            thoughts.append(text[start : found.start()])  # the earlier closing mark was not the end
        else:
            continue
        start = found.end()
    if awaited:
        thoughts.append(text[start:])
    else:
        said.append(text[start:])
    if not thoughts:
        return None, text
    return _joined(thoughts), "\n".join(piece.lstrip() for piece in said if piece.strip())


def _without_data(text: str) -> str:
    """`text` with spaces in place of its code fences and of the strings of any JSON."""
    is_json = re.match(r'\s*(?:"[^"\n]*"\s*\Z|[\[{][\s\[{]*["\d])', text)
    data = _JSON_STRING if is_json else f"{_CODE_FENCE}|{_JSON_STRING_IN_PROSE}"
    return re.sub(data, lambda found: " " * len(found[0]), text)


def _around(mark: re.Match[str]) -> str:
    """The character before `mark` and the one after it."""
    text, start, end = mark.string, mark.start(), mark.end()
    return text[start - 1 : start] + text[end : end + 1]


def _is_mentioned(mark: re.Match[str]) -> bool:
    """Whether a mark is a word of a sentence, as in "the <think> tag"."""
    text, start, end = mark.string, mark.start(), mark.end()
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    if before.endswith(" "):
        return before[0].isalpha() and bool(re.match(r" \w|[,.]|\Z", after))
    return _around(mark).isalpha() and not _around(mark).isascii()  # Chinese has no spaces


def _is_closed_later(opener: re.Match[str], closer: str) -> bool:
    """Whether a block follows, and not more talk of its marks, as in "<think> and </think>"."""
    nearby = opener.string[opener.end() : opener.end() + _LONGEST_LOOK_AHEAD]
    inside, closed, after = nearby.partition(closer)
    talks_on = re.match(r" [a-z]|[,.，。]|标[签记]|之间|\Z", after)
    return bool(closed) and len(inside) > len(" and ") and not talks_on


def _joined(pieces: list[str]) -> str:
    return "\n".join(piece.strip() for piece in pieces if piece.strip())
