"""Whether an answer loops, as a model does when its sampling degenerates."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from ..text.display import excerpt
from ..text.folding import is_cjk, without_list_numbers
from ..text.sentences import without_code
from .result import Result, check, failed, read

_TOKEN = r"[A-Za-z0-9]+|[^\W_]"
_LITERAL = r"(?i)true|false|null|none|nan|\b[XO]\b"
_LAUGHTER = ("ha", "la", "na")

_PARAGRAPH = 25  # words; anything shorter may be said twice
_WORDS_IN_A_CHARACTER = 0.6  # of Chinese
# The longer a stretch is, the fewer rounds make a loop. Each row gives the least words, the rounds
# of a loop, and the rounds if the answer holds nothing else.
_ROUNDS_OF_A_LOOP = [(80, 2, 2), (_PARAGRAPH, 3, 2), (8, 3, 3), (5, 4, 3), (2, 5, 4), (0, 6, 4)]
_ROUNDS_OF_LAUGHTER = 16
_ROUNDS_OF_A_VALUE = 100  # in data and code, as in [0, 0, 0]
_ROUNDS_OF_A_RECORD = 12
_SHORTEST_RECORD = 4  # tokens

_GRAM_WIDTHS = (3, 16)
_REACH_BACK = 200  # tokens

_SHORTEST = 24  # bytes of a sentence, so that a Chinese character counts for three
_ROUNDS_OF_A_SENTENCE = 4
_RECYCLED_SHARE = 0.6

_CHARACTER_RUN = r"(?s)(.{1,12}?)\1{15}"
_LONGEST_SCREAM = 40
_LONGEST_EMOJI_RUN = 50
_LONGEST_RULE = 200
_LONGEST_PADDING = 400  # of a table's cell


Loop = tuple[str, int, int]  # what comes round, how often, and where it starts


@check
def not_repetitive(answer: object) -> Result:
    """The answer does not loop: no word, line or paragraph comes round again and again.

    Tables, code and data may repeat far more than prose, and a refrain between verses is no loop.
    """
    text = read(answer)
    prose = without_code(text)
    loop = _back_to_back(text, prose) or _recycled_sentences(prose) or _character_run(text)
    if not loop:
        return Result(True)
    unit, rounds, start = loop
    return failed(
        f"the answer loops: {excerpt(unit)} comes {rounds:,} times",
        where=excerpt(text, start, start + len(unit) * 2),
        fix="raise the temperature or the repetition penalty, and check the stop sequences",
    )


def _back_to_back(text: str, prose: str) -> Loop | None:
    """The same words, or Chinese characters, several times in a row."""
    unnumbered = without_list_numbers(text)  # a looping list still counts upwards
    tokens = [sys.intern(token[0].lower()) for token in re.finditer(_TOKEN, unnumbered)]
    starts: list[int] = []  # most answers never need them
    for width in _GRAM_WIDTHS:
        for first, period, rounds in _runs(tokens, width):
            is_everything = len(tokens) <= (rounds + 1) * period
            if rounds < _rounds_of_a_loop(tokens[first : first + period], is_everything):
                continue
            starts = starts or [token.start() for token in re.finditer(_TOKEN, unnumbered)]
            start, last = starts[first], first + rounds * period - 1
            stretch = text[start : starts[last] + len(tokens[last])]
            may_repeat = prose[start] == " " or _is_data(stretch, rounds)  # in code, or in data
            least = _ROUNDS_OF_A_RECORD if period >= _SHORTEST_RECORD else _ROUNDS_OF_A_VALUE
            if rounds >= least or not may_repeat:
                last = first + period - 1
                return text[start : starts[last] + len(tokens[last])], rounds, start
    return None


def _rounds_of_a_loop(unit: list[str], is_everything: bool) -> int:
    if len(unit) == 1 and (is_cjk(unit[0]) or unit[0] in _LAUGHTER):
        return _ROUNDS_OF_LAUGHTER
    characters = sum(map(is_cjk, unit))
    words = len(unit) - characters + characters * _WORDS_IN_A_CHARACTER
    _, among_text, alone = next(row for row in _ROUNDS_OF_A_LOOP if words >= row[0])
    return alone if is_everything else among_text


def _runs(tokens: list[str], width: int) -> Iterator[tuple[int, int, int]]:
    """Find stretches that repeat: the first token of each, its period and its rounds.

    Inside one, some gram of `width` tokens was last seen exactly a period ago. Trying only those
    distances, and skipping what was compared, keeps the time linear.
    """
    last_seen: dict[tuple[str, ...], int] = {}
    compared_to = 0
    grams = zip(*(islice(tokens, shift, None) for shift in range(width)))
    for index, gram in enumerate(grams):
        period = index - last_seen.get(gram, index)
        last_seen[gram] = index
        if not period or index < compared_to:
            continue
        start, end = _echo_around(tokens, index, period)
        rounds = (end - start) // period + 1
        compared_to = end if rounds == 1 else max(index, end - period)
        if rounds >= (2 if period >= _PARAGRAPH else 3):
            yield start - period, period, rounds


def _echo_around(tokens: list[str], index: int, period: int) -> tuple[int, int]:
    """The stretch around `index` in which each token is the same as a period before."""
    start = end = index
    while end < len(tokens) and tokens[end] == tokens[end - period]:
        end += 1
    earliest = max(period, index - _REACH_BACK)
    while start > earliest and tokens[start - 1] == tokens[start - 1 - period]:
        start -= 1
    return start, end


def _is_data(stretch: str, rounds: int) -> bool:
    """Cells of one row, numbers, JSON values and drawings repeat by right; whole rows do not."""
    is_cells = stretch.count("|") >= rounds - 1 and stretch.count("\n") < rounds - 1
    is_values = stretch.count('",') + stretch.count("},") >= rounds - 1
    return is_cells or is_values or not any(map(str.isalpha, re.sub(_LITERAL, "", stretch)))


def _recycled_sentences(text: str) -> Loop | None:
    """A few sentences, shuffled, make up most of the answer."""
    pieces = []
    for line in without_list_numbers(text).splitlines():
        if "|" not in line and '":' not in line:  # tables and JSON repeat by right
            pieces += [piece.strip(" -*") for piece in re.split(r"[.!?] |[。！？]", line + " ")]
    counts = Counter(each for each in pieces if len(each.encode("utf-8", "replace")) >= _SHORTEST)
    recycled = sum(len(sentence) * (count - 1) for sentence, count in counts.items())
    if recycled <= _RECYCLED_SHARE * len(text):
        return None
    ((sentence, count),) = counts.most_common(1)
    return (sentence, count, text.find(sentence)) if count >= _ROUNDS_OF_A_SENTENCE else None


def _character_run(text: str) -> Loop | None:
    """A few characters without end, which make no words: "!!!!…", "abababab…"."""
    end = 0
    while run := re.compile(_CHARACTER_RUN).search(text, end):
        unit, end = run[1], run.end()
        while text.startswith(unit, end):  # in the pattern, each round would cost memory
            end += len(unit)
        rounds = (end - run.start()) // len(unit)
        if rounds > _longest_run_of(unit):
            return unit, rounds, run.start()
    return None


def _longest_run_of(unit: str) -> int:
    if unit.isalpha():
        return _LONGEST_SCREAM
    if unit in (" ", "-", " -"):
        return _LONGEST_PADDING
    is_box_drawing = "─" <= unit[0] <= "▟"
    return _LONGEST_RULE if unit.isascii() or is_box_drawing else _LONGEST_EMOJI_RUN
