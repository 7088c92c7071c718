"""Whether an answer loops, as a model does when its sampling degenerates."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ..text.display import excerpt
from ..text.fences import without_code
from ..text.folding import is_cjk
from .result import Result, check, explain, read

if TYPE_CHECKING:
    from collections.abc import Iterator

    Loop = tuple[int, int, int]  # first token, tokens in one round, rounds

_NUMBERING = r"(?m)^[ \t*#]*\d{1,4}(?:[.)] |、)"  # a looping list still counts upwards
_TOKEN = r"[A-Za-z0-9]+|[^\W_]"
_PARAGRAPH = 25  # words; anything shorter may be said twice
_LONGEST_SYMBOL_RUN = 200  # rules and padding are shorter
_LONGEST_LETTER_RUN = 40  # a scream is shorter


@check
def not_repetitive(answer: object) -> Result:
    """The answer does not loop: no word, line or paragraph comes round again and again.

    Tables, code and data may repeat far more than prose, and a refrain between verses is no loop.
    """
    text = read(answer)
    prose = without_code(text)
    found = _back_to_back(text, prose) or _recycled_sentences(prose) or _character_run(text)
    if not found:
        return Result(True)
    unit, times, start = found
    message = explain(
        f"the answer loops: {excerpt(unit)} comes {times:,} times",
        where=excerpt(text, start, start + len(unit) * 2),
        fix="raise the temperature or the repetition penalty, and check the stop sequences",
    )
    return Result(False, message)


def _back_to_back(text: str, prose: str) -> tuple[str, int, int] | None:
    """The same words several times in a row; the longer they are, the fewer rounds it takes."""
    unnumbered = re.sub(_NUMBERING, lambda marker: " " * len(marker[0]), text)
    spans = [token.span() for token in re.finditer(_TOKEN, unnumbered)]
    tokens = [text[start:end].lower() for start, end in spans]
    for first, period, rounds in _runs(tokens):
        is_everything = len(tokens) <= (rounds + 1) * period
        if rounds < _rounds_of_a_loop(tokens[first : first + period], is_everything):
            continue
        start, end = spans[first][0], spans[first + period - 1][1]
        stretch = text[start : spans[first + rounds * period - 1][1]]
        is_data = prose[start] == " " or _is_data(stretch, rounds)
        if not is_data or rounds >= (100 if period < 4 else 12):
            return text[start:end], rounds, start
    return None


def _rounds_of_a_loop(unit: list[str], is_everything: bool) -> int:
    words = len(unit) - sum(is_cjk(token[0]) for token in unit) * 0.4
    if len(unit) == 1 and (is_cjk(unit[0][0]) or unit[0] in ("ha", "la", "na")):
        return 16  # laughter and singing
    if words >= _PARAGRAPH:
        return 2 if is_everything or words >= 80 else 3
    if words >= 5:
        return 3 if is_everything or words >= 8 else 4
    return 4 if is_everything else 5 if words >= 2 else 6


def _runs(tokens: list[str]) -> Iterator[Loop]:
    """Find stretches that repeat with a fixed period.

    Inside one, some short or long run of tokens was last seen exactly a period ago.
    Trying only those distances, and skipping what was compared, keeps the time linear.
    """
    for width in (3, 16):
        last_seen: dict[tuple[str, ...], int] = {}
        compared_to = 0
        for index, gram in enumerate(zip(*(tokens[shift:] for shift in range(width)))):
            period = index - last_seen.get(gram, index)
            last_seen[gram] = index
            if not period or index < compared_to:
                continue
            start = end = index
            while end < len(tokens) and tokens[end] == tokens[end - period]:
                end += 1
            floor = max(period, index - 200)
            while start > floor and tokens[start - 1] == tokens[start - 1 - period]:
                start -= 1
            compared_to = end if end - start < period else max(index, end - period)
            if end - start >= (period if period >= _PARAGRAPH else 2 * period):
                yield start - period, period, (end - start) // period + 1


def _is_data(stretch: str, rounds: int) -> bool:
    """Cells of one row, numbers, JSON values and drawings repeat by right; whole rows do not."""
    is_cells = stretch.count("|") >= rounds - 1 and stretch.count("\n") < rounds - 1
    is_values = stretch.count('",') + stretch.count("},") >= rounds - 1
    literals = re.sub(r"(?i)true|false|null|none|nan|\b[XO]\b", "", stretch)
    return is_cells or is_values or not any(map(str.isalpha, literals))


def _recycled_sentences(text: str) -> tuple[str, int, int] | None:
    """A few sentences, shuffled, make up most of the answer."""
    counts: dict[str, int] = {}
    for line in re.sub(_NUMBERING, "", text).splitlines():
        if "|" not in line and '":' not in line:
            for sentence in re.split(r"[.!?] |[。！？]", line + " "):
                sentence = sentence.strip(" -*")
                if len(sentence.encode("utf-8", "replace")) >= 24:
                    counts[sentence] = counts.get(sentence, 0) + 1
    most = max(counts, key=counts.__getitem__, default=None)
    recycled = sum(len(sentence) * (count - 1) for sentence, count in counts.items())
    if most and counts[most] >= 4 and recycled > 0.6 * len(text):
        return most, counts[most], text.find(most)
    return None


def _character_run(text: str) -> tuple[str, int, int] | None:
    """A few characters without end, which make no words: "!!!!…", "abababab…"."""
    for run in re.finditer(r"(?s)(.{1,12}?)\1{15,}", text):
        unit = run[1]
        rounds = len(run[0]) // len(unit)
        if unit.isalpha():
            most = _LONGEST_LETTER_RUN
        else:
            most = _LONGEST_SYMBOL_RUN if unit.isascii() or "─" <= unit[0] <= "▟" else 50
        if rounds > most * (2 if unit in " -" else 1):  # tables are padded with these
            return unit, rounds, run.start()
    return None
