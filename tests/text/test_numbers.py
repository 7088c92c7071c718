import re

import pytest

from dshlite.text.amounts import parse_digits, read_number


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("1,200.50", 1200.5), ("1.200,50", 1200.5), ("1,24,500", 124500), ("0.5", 0.5)],
        *[("007", None), ("1.2.3", None), ("1,20,0", None), ("1" * 16, None), ("x", None)],
    ],
)
def test_digits_are_an_amount_or_not(text, value):
    assert parse_digits(text) == value


# A ¦ stands where the number ends.
@pytest.mark.parametrize(
    ("marked", "value"),
    [
        ("half a¦ day", 0.5),
        ("半¦年", 0.5),
        ("¦point five", 0),
        ("hundred¦", 100),
        ("2 crore¦", 2 * 10**7),
        ("thirtieth¦", 30),
        ("million¦ million", 10**6),
        ("twenty¦ and five", 20),
        ("twenty¦ thirty", 20),
        ("twenty¦ 5", 20),
        ("20¦ five", 20),
        ("ten¦ five", 10),
        ("一百十¦", 110),
        ("一万五¦", 15000),
        ("1万25¦", 10025),
        ("三点五万¦", 35000),
        ("三¦点五十", 3),
        ("五¦ 一百", 5),
    ],
)
def test_a_number_is_read_as_far_as_it_goes(marked, value):
    number, rest = (re.findall(r"[a-z]+|\d+|\S", part) for part in marked.split("¦"))
    assert read_number((*number, *rest)) == (value, len(number))
