"""Write a workbook's number, date or time as the spreadsheet shows it."""

from __future__ import annotations

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

# A format code is made of these: "text", \c, [colour or currency], _c and *c (padding), and so on.
_TOKEN = (
    r'(?i)"[^"]*"|\\.|\[[^\]]*\]|[_*].|general|am/pm|上午/下午|e[+-]0+'
    r"|y+|m+|d+|h+|s+|a{3,4}|."
)
_DIGIT_PLACES = ("0", "#", "?")
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_KEPT_DIGITS = 15  # by a spreadsheet
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)  # as spreadsheets round, at any size


def show_number(value: float, code: str) -> str:
    """Raise ValueError for a format that cannot be followed, such as a fraction."""
    number = Decimal(value if isinstance(value, int) else f"{value:.{_KEPT_DIGITS}g}")
    sections = _sections(code)
    sign = "-" if number < 0 else ""
    tokens = sections[0]
    if number < 0 and len(sections) > 1:  # the second section has a sign of its own
        sign, tokens = "", sections[1]
    elif number == 0 and len(sections) > 2:
        tokens = sections[2]
    if "/" in tokens or re.search(r"\[(?:[<>=]|DBNum)", code):
        raise ValueError(code)
    return sign + _show_magnitude(abs(number), tokens).strip()


def _sections(code: str) -> list[list[str]]:
    """The tokens for positive numbers, then those for negative ones and for zero, if given."""
    sections: list[list[str]] = [[]]
    for token in re.findall(_TOKEN, code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token[0] == '"':
        return token[1:-1]
    if token.startswith("[$"):  # a currency and its locale, as in [$€-407]
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":
        return ""
    return token.removeprefix("\\")


def _show_magnitude(number: Decimal, tokens: list[str]) -> str:
    places = [index for index, token in enumerate(tokens) if token in _DIGIT_PLACES]
    if not places:
        plain = f"{number:f}"
        return "".join(plain if t.lower() in ("general", "@") else _literal(t) for t in tokens)
    start, end = places[0], places[-1] + 1
    if tokens[start - 1 : start] == ["."]:
        start -= 1
    number *= 100 ** tokens.count("%")
    while tokens[end : end + 1] == [","]:  # each shows the number in thousands
        number /= 1000
        tokens = tokens[:end] + tokens[end + 1 :]
    before, digits, after = tokens[:start], tokens[start:end], tokens[end:]
    exponent = ""
    if after and after[0].lower().startswith(("e+", "e-")):
        power = number.adjusted() if number else 0
        number, exponent, after = number.scaleb(-power), f"E{power:+03}", after[1:]
    shown = _show_digits(number, digits) + exponent
    return "".join([*map(_literal, before), shown, *map(_literal, after)])


def _show_digits(number: Decimal, tokens: list[str]) -> str:
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole_tokens, decimal_tokens = tokens[:point], tokens[point + 1 :]
    rounded = _EXACT.quantize(number, Decimal(10) ** -len(decimal_tokens))
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").rjust(whole_tokens.count("0"), "0")
    decimals = decimals.rstrip("0").ljust(decimal_tokens.count("0"), "0")
    if "," in whole_tokens:
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole)
    else:
        whole = _spread(whole, whole_tokens)
    return f"{whole}.{decimals}" if decimals else whole


def _spread(digits: str, tokens: list[str]) -> str:
    """Fill a format such as 000-0000 from the right."""
    shown = ""
    for token in reversed(tokens):
        if token in _DIGIT_PLACES:
            digits, shown = digits[:-1], digits[-1:] + shown
        else:
            shown = _literal(token) + shown
    return digits + shown


def show_moment(value: date | time | timedelta, code: str) -> str:
    tokens = _sections(code)[0]
    moment, elapsed = _as_datetime(value)
    codes = [token.lower() for token in tokens]
    parts = _parts(moment, elapsed, has_half_days="am/pm" in codes or "上午/下午" in codes)
    for index in _places_of_minutes(codes):
        codes[index] += " (minutes)"
    return "".join(parts.get(code) or _literal(token) for code, token in zip(codes, tokens)).strip()


def _as_datetime(value: date | time | timedelta) -> tuple[datetime, timedelta]:
    """The moment, and the time since day zero, which a format such as [h]:mm shows."""
    day_zero = datetime(1899, 12, 30)
    if isinstance(value, timedelta):
        moment = day_zero + value
    elif isinstance(value, time):
        moment = datetime.combine(day_zero, value)
    else:
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    moment = (moment + timedelta(seconds=0.5)).replace(microsecond=0)
    return moment, moment - day_zero


def _places_of_minutes(codes: list[str]) -> list[int]:
    """`m` is the month, except after an hour or before a second."""
    units = [(index, code.strip("[]")[:1]) for index, code in enumerate(codes)]
    units = [(index, unit) for index, unit in units if unit in ("y", "m", "d", "h", "s")]
    letters = "".join(unit for _, unit in units)
    return [units[found.start()][0] for found in re.finditer("(?<=h)m|m(?=s)", letters)]


def _parts(moment: datetime, elapsed: timedelta, has_half_days: bool) -> dict[str, str]:
    hour = (moment.hour % 12 or 12) if has_half_days else moment.hour
    month, weekday = _MONTHS.split()[moment.month - 1], _WEEKDAYS.split()[moment.weekday()]
    chinese_weekday = "一二三四五六日"[moment.weekday()]
    parts = {
        "yyyy": str(moment.year),
        "yy": f"{moment.year % 100:02}",
        "mmmm": month,
        "mmm": month[:3],
        "dddd": weekday,
        "ddd": weekday[:3],
        "aaaa": f"星期{chinese_weekday}",
        "aaa": chinese_weekday,
        "am/pm": "AM" if moment.hour < 12 else "PM",
        "上午/下午": "上午" if moment.hour < 12 else "下午",
    }
    numbers = {
        "m{}": moment.month,
        "d{}": moment.day,
        "h{}": hour,
        "m{} (minutes)": moment.minute,
        "s{}": moment.second,
        "[h{}]": elapsed // timedelta(hours=1),
        "[m{}] (minutes)": elapsed // timedelta(minutes=1),
    }
    for code, number in numbers.items():
        letter = code.lstrip("[")[0]
        parts[code.format("")] = str(number)
        parts[code.format(letter)] = f"{number:02}"  # a doubled letter asks for two digits
    return parts
