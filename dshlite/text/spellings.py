"""The other ways to write what stands around a keyword's numbers: units, currencies and ranges."""

from __future__ import annotations

import re

_GAP_BEFORE_UNIT = r"(?<![a-z0-9])(?<![a-z]-)([0-9]+) ?(?=[a-z])(?![ai]\b)"
_PLURAL_UNIT = r"([0-9] (?:[a-z]+ )??[a-z]{3,}?)(?:(?<=ch)es|(?<!s)s)\b"  # "30 business days"
_RANGE_MARKS = ("-", " - ", " to ", "~", "到", "至")
_NUMBER = r"[0-9]+(?:\.[0-9]+)?"

# Each row is one amount, with # for its number. Short forms with two senses, such as "m", are
# left out, and "pound" is not "£", since it is a weight too.
_AMOUNTS = [
    ("$#", "# dollar", "# us dollar", "usd #", "# usd", "#美元"),
    ("€#", "#€", "# €", "# euro", "eur #", "# eur", "#欧元"),
    ("£#", "gbp #", "# gbp", "#英镑"),
    ("¥#", "# yuan", "rmb #", "# rmb", "cny #", "#元"),
    ("₹#", "# rupee", "rs #", "rs. #", "inr #"),
    ("# kg", "# kilogram", "#公斤", "#千克"),
    ("# mg", "# milligram", "#毫克"),
    ("# ml", "# millilitre", "# milliliter", "#毫升"),
    ("# km", "# kilometre", "# kilometer", "#公里", "#千米"),
    ("# cm", "# centimetre", "# centimeter", "#厘米"),
    ("# hour", "# hr", "# hrs", "#小时", "#个小时"),
    ("# minute", "# min", "#分钟"),
]


def spellings_of(keyword: str) -> list[str]:
    """Each way to write a folded keyword whose numbers are in digits."""
    spaced = re.sub(_GAP_BEFORE_UNIT, r"\1 ", keyword)
    singular = re.sub(_PLURAL_UNIT, r"\1", spaced)  # as in "a 30-day window"
    amounts = [spaced, singular, *_other_amounts(singular)]
    ranges = [each for amount in amounts for each in _ranges(amount)]
    joined = [re.sub(_GAP_BEFORE_UNIT, r"\1", spelling) for spelling in ranges]
    return list(dict.fromkeys([*ranges, *joined]))


def _other_amounts(keyword: str) -> list[str]:
    """Only a keyword that is one amount, and nothing else, changes its unit's spelling."""
    shape = re.sub(_NUMBER, "#", keyword, count=1)
    number = re.search(_NUMBER, keyword)
    for shapes in _AMOUNTS:
        if number and shape in shapes:
            return [other.replace("#", number[0]) for other in shapes]
    return []


def _ranges(keyword: str) -> list[str]:
    between_numbers = f"(?<=[0-9])(?:{'|'.join(_RANGE_MARKS)})(?=[0-9])"
    return [re.sub(between_numbers, mark, keyword) for mark in _RANGE_MARKS]
