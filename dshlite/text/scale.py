"""Find the number of one text that a number of another rounds or converts."""

from __future__ import annotations

from bisect import bisect_left

from .word import NUMBER, Word
from .wordlists.units import IMPERIAL

_ABOUT = frozenset(("about", "around", "almost", "nearly", "roughly", "approximately", "some"))
_ABOUT_CHINESE = frozenset(("约", "大约", "大概", "近", "差不多", "左右"))
_MOST_ROUNDING = 0.05  # "about 100" is not 140
_CONVERSION_ERROR = 0.02


class Scale:
    """The numbers of a text, in order of size."""

    def __init__(self, words: list[Word]) -> None:
        self._numbers = {_position(word): word for word in words if word.kind == NUMBER}
        self._positions = sorted(self._numbers)

    def rounded_by(self, word: Word) -> Word | None:
        """The "$21,412,300" of which `word` is the "$21.4 million"."""
        measure, is_imperial, size = _position(word)
        margin = abs(size) * _rounding(word.value)
        return self._nearest(measure, is_imperial, size, margin)

    def converted_by(self, word: Word) -> Word | None:
        """The "5 km" of which `word` is the "3.1 miles"."""
        measure, is_imperial, size = _position(word)
        return self._nearest(measure, not is_imperial, size, abs(size) * _CONVERSION_ERROR)

    def _nearest(self, measure: str, is_imperial: bool, size: float, margin: float) -> Word | None:
        above = bisect_left(self._positions, (measure, is_imperial, size))
        near = [
            position
            for position in self._positions[max(above - 1, 0) : above + 1]
            if position[:2] == (measure, is_imperial) and abs(position[2] - size) <= margin
        ]
        if not near:
            return None
        return self._numbers[min(near, key=lambda position: abs(position[2] - size))]


def rounded_numbers(words: list[Word]) -> list[int]:
    """The indexes of the numbers that are said to be rough: "about US$5 million", 5万左右."""
    return [
        index for index, word in enumerate(words) if word.kind == NUMBER and _is_rough(words, index)
    ]


def unrounded(words: list[Word], exact: list[Word]) -> list[Word]:
    """`words`, with the exact number for each that rounds one."""
    rounded = rounded_numbers(words)
    if not rounded:
        return words
    scale = Scale(exact)
    words = list(words)
    for index in rounded:
        words[index] = scale.rounded_by(words[index]) or words[index]
    return words


def _is_rough(words: list[Word], index: int) -> bool:
    before, after = words[index - 1], words[index + 1]
    if before.text.isupper() or before.base in ("为", "是", "有"):  # about US$5, 约为5
        before = words[index - 2]
    return before.base in _ABOUT or before.base in _ABOUT_CHINESE or after.base == "左右"


def _position(word: Word) -> tuple[str, bool, float]:
    """What a number measures, whether in imperial units, and how much that is."""
    if not word.unit:
        return "", False, word.value
    if word.unit.measure == "fahrenheit":
        return "celsius", True, (word.value - 32) / 1.8
    return word.unit.measure, word.unit.name in IMPERIAL, word.value * word.unit.size


def _rounding(value: float) -> float:
    """The share of `value` by which rounding to its last digit may have moved it."""
    digits = f"{abs(value):.14e}".partition("e")[0].replace(".", "").rstrip("0")
    return min(0.5 / int(digits), _MOST_ROUNDING) if digits else 0.0
