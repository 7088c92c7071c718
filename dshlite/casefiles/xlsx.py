"""The rows of a workbook's sheet, as its reader sees them. This module needs openpyxl."""

from __future__ import annotations

import posixpath
import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import islice
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import from_excel
from openpyxl.utils.escape import unescape

from ..errors import ConfigError
from ..text.dates import MONTHS
from ..text.display import listing
from ..text.folding import fold
from .columns import MOST_TITLE_ROWS, IsField, Rows, column_names, header_fit, is_filled, no_rows

_MOST_UNPACKED_BYTES = 1_000_000_000
_MOST_COLUMNS = 1000
# The date formats that a file gives by number alone. Those that follow the reader's locale are
# written as ISO dates. The others are those of a Chinese Excel, which openpyxl does not know.
_BUILT_IN_DATES = {
    14: "yyyy-mm-dd",
    22: "yyyy-mm-dd h:mm",
    30: "m-d-yy",
    31: "yyyy年m月d日",
    32: "h时mm分",
    33: "h时mm分ss秒",
    **dict.fromkeys((27, 36, 50, 52, 57), "yyyy年m月"),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), "m月d日"),
    **dict.fromkeys((34, 55), "上午/下午h时mm分"),
    **dict.fromkeys((35, 56), "上午/下午h时mm分ss秒"),
}
_SYSTEM_DATES = ("[$-f800]", "[$-x-sysdate]")  # these follow the reader's locale too
# A format code is made of these: "text", \c, [colour or currency], _c and *c (padding), and so on.
_TOKEN = (
    r'(?i)"[^"]*"|\\.|\[[^\]]*\]|[_*].|general|am/pm|上午/下午|e[+-]0+'
    r"|y+|m+|d+|h+|s+|a{3,4}|."
)
_DATE_CODE = r"[abdeghmnsy0]|\[(?:dbnum|s+\])"  # how a token begins that is no literal in a date
_DIGIT_PLACES = ("0", "#", "?")
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_DAY_ZERO = datetime(1899, 12, 30)
_KEPT_DIGITS = 15  # by a spreadsheet
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)  # as spreadsheets round, at any size

Grid = dict[int, list[str]]  # the rows that hold something, by their number


class Merge(NamedTuple):
    """A range of merged cells. Columns and rows count from 1."""

    left: int
    top: int
    right: int
    bottom: int


class Unreadable(str):
    """The best that can be shown of a cell. In a field, it is refused with `why`."""

    why: str


def read_sheet(path: str, name: str | None, is_field: IsField) -> tuple[str, list[str], Rows]:
    """The name of the sheet that is read, those of the sheets passed over, and the rows."""
    with _opened(path) as (archive, sheets):
        if name is None:
            name, others = _choose_sheet(path, sheets, is_field)
        else:
            name, others = _find_sheet(path, list(sheets), name), []
        grid = dict(_filled_rows(sheets[name]))
        merges, uncomputed = _merges_and_uncomputed(archive, name)
    source = f"{path}, sheet {name!r}"
    if uncomputed:
        raise ConfigError(
            f"{source}: {uncomputed[0]} is a formula with no stored value; open the workbook "
            "in a spreadsheet program and save it, or paste the values"
        )
    return name, others, _rows(grid, merges, source, is_field)


@contextmanager
def _opened(path: str) -> Iterator[tuple[ZipFile, dict[str, Any]]]:
    """The workbook's files, and its sheets by their title."""
    try:
        with ZipFile(path) as archive, warnings.catch_warnings():
            if sum(part.file_size for part in archive.infolist()) > _MOST_UNPACKED_BYTES:
                raise ConfigError(f"{path} unpacks to over 1 GB; split it into several files")
            warnings.simplefilter("ignore")  # about styles and drop-down lists, which go unread
            with closing(load_workbook(path, read_only=True, data_only=True)) as book:
                if not book.worksheets:
                    raise ValueError("no sheet is found, as in a Strict Open XML file")
                yield archive, {sheet.title: sheet for sheet in book.worksheets}
    except ConfigError:
        raise
    except Exception as error:  # a damaged file raises nearly anything
        raise ConfigError(
            f"{path} cannot be read as a workbook ({error}); open it, remove any password, "
            "and save as an ordinary Excel Workbook (.xlsx), or save as CSV UTF-8"
        ) from None


def _find_sheet(path: str, titles: list[str], name: str) -> str:
    matches = [name] if name in titles else [t for t in titles if fold(t) == fold(name)]
    if len(matches) != 1:
        raise ConfigError(f"{path} has no sheet {name!r}; its sheets are {_quoted(titles)}")
    return matches[0]


def _choose_sheet(path: str, sheets: dict[str, Any], is_field: IsField) -> tuple[str, list[str]]:
    """The one visible sheet with a header, and the others, such as a cover or a legend."""
    known_names = {}
    for title, sheet in sheets.items():
        top = [row for _, row in islice(_filled_rows(sheet), MOST_TITLE_ROWS)]
        if top and sheet.sheet_state == "visible":
            known_names[title] = max(header_fit(row, 0, is_field).known_names for row in top)
    if not known_names:
        raise no_rows(path)
    candidates = [title for title, known in known_names.items() if known > 1] or list(known_names)
    if len(candidates) > 1:
        raise ConfigError(
            f"{path} has several sheets that could be meant: {_quoted(candidates)}; "
            "name one with --sheet, or with sheet= in @cases"
        )
    return candidates[0], [title for title in known_names if title not in candidates]


def _quoted(titles: list[str]) -> str:
    return listing([repr(title) for title in titles], most=50)


def _filled_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # some writers state too few, which would drop cases
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = [_shown(cell) for cell in cells[:_MOST_COLUMNS]]
        while row and not row[-1]:
            row.pop()
        if is_filled(row):
            yield number, row


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return _unreadable(cell, f"shows the error {value}; mend its formula")
    if isinstance(value, str):
        return str(unescape(value)).replace("\r\n", "\n")
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    date_code = _BUILT_IN_DATES.get(cell.style_array.numFmtId)
    code = cell.number_format or "General"
    if code.lower().startswith(_SYSTEM_DATES):
        date_code = "yyyy-mm-dd"
    try:
        if not isinstance(value, (int, float)):
            return _show_moment(value, date_code or code)
        if date_code:
            return _show_moment(from_excel(value, cell.parent.parent.epoch), date_code)
        return _show_number(value, code)
    except (ValueError, ArithmeticError):
        problem = f"has the number format {code!r}, which cannot be followed"
        return _unreadable(cell, f"{problem}; format the cell as text and retype it")


def _unreadable(cell: Any, problem: str) -> Unreadable:
    shown = Unreadable(cell.value)
    shown.why = f"{cell.coordinate} {problem}"
    return shown


def _rows(grid: Grid, merges: list[Merge], source: str, is_field: IsField) -> Rows:
    if not grid:
        raise no_rows(source)
    _fill_merged(grid, merges, is_field)
    numbers = sorted(grid)
    top = max(numbers[:MOST_TITLE_ROWS], key=lambda n: header_fit(grid[n], n, is_field))
    header = grid[top]
    headings = _section_headings(grid, merges, width=sum(map(bool, header)))
    body = [n for n in numbers if n > top and n not in headings and grid[n] != header]
    names = _names_by_column(header, [grid[number] for number in body], source)
    for number in body:
        cells = grid.pop(number)
        row = {name: cells[at] if at < len(cells) else "" for at, name in names.items()}
        for name, cell in row.items():
            if isinstance(cell, Unreadable):
                if is_field(name):
                    raise ConfigError(f"{source}, row {number}: {name}: {cell.why}")
                row[name] = str(cell)
        yield f"row {number}", row


def _fill_merged(grid: Grid, merges: list[Merge], is_field: IsField) -> None:
    """A merged cell holds for each of its rows, and a merged header for each of its columns."""
    for merge in merges:
        first_row = grid.get(merge.top, [])
        value = first_row[merge.left - 1] if merge.left <= len(first_row) else ""
        if not value:
            continue
        is_header = merge.top <= MOST_TITLE_ROWS and is_field(value)
        right = min(merge.right, _MOST_COLUMNS) if is_header else merge.left
        # A row with nothing of its own is only the lower part of a tall one, and is not in `grid`.
        for number in filter(grid.__contains__, range(merge.top, merge.bottom + 1)):
            row = grid[number]
            row += [""] * (right - len(row))
            row[merge.left - 1 : right] = [value] * (right - merge.left + 1)


def _section_headings(grid: Grid, merges: list[Merge], width: int) -> set[int]:
    """The rows that are one cell, merged across most of the table."""
    wide = (merge.top for merge in merges if merge.right - merge.left >= max(width // 2, 1))
    return {number for number in wide if len(set(grid.get(number, ())) - {""}) == 1}


def _names_by_column(header: list[str], body: list[list[str]], source: str) -> dict[int, str]:
    """An empty column is left out if it has no name of its own, as in a margin."""
    used = {column for cells in body for column, cell in enumerate(cells) if cell.strip()}
    width = max(len(header), max(used, default=0) + 1)
    titles = header + [""] * (width - len(header))
    for column, title in enumerate(titles):
        if column not in used and title in titles[:column]:
            titles[column] = ""
    names = column_names(titles, source)
    return {at: name for at, name in enumerate(names) if at in used or titles[at].strip()}


def _merges_and_uncomputed(archive: ZipFile, title: str) -> tuple[list[Merge], list[str]]:
    """The sheet's merged ranges, and the cells, such as "B2", whose formula has no value."""
    book_part = _linked_part(archive, "", "Type", "officeDocument")
    book = fromstring(archive.read(book_part))
    sheet = next(it for it in book.iterfind("{*}sheets/{*}sheet") if it.get("name") == title)
    link = next(value for name, value in sheet.items() if name.endswith("}id"))
    is_from_a_script = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    merges, uncomputed = [], []
    with archive.open(_linked_part(archive, book_part, "Id", link)) as xml:
        for _, element in iterparse(xml):
            if element.tag.endswith("}mergeCell"):
                merges.append(Merge(*range_boundaries(element.attrib["ref"])))
            elif element.tag.endswith("}row"):
                cells = element.iterfind("{*}c/{*}f/..")
                uncomputed += [c.attrib["r"] for c in cells if _lacks_value(c, is_from_a_script)]
                element.clear()
    return merges, uncomputed


def _linked_part(archive: ZipFile, part: str, attribute: str, value: str) -> str:
    """A workbook is a zip of parts, each of which has a list of its links to others."""
    folder, name = posixpath.split(part)
    links = fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    link = next(it for it in links if it.attrib[attribute].rpartition("/")[2] == value)
    return posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/")


def _lacks_value(formula_cell: Element, is_from_a_script: bool) -> bool:
    """A script cannot compute a formula: openpyxl stores nothing, and XlsxWriter stores 0."""
    if formula_cell.get("t") in ("str", "inlineStr"):  # text, which may well be empty
        return False
    value = formula_cell.findtext("{*}v")
    return not value or (value == "0" and is_from_a_script)


def _show_number(value: float, code: str) -> str:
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


def _show_moment(value: date | time | timedelta, code: str) -> str:
    """Raise ValueError for a format that cannot be followed, as for a part of a second."""
    if isinstance(value, timedelta):
        value = _DAY_ZERO + value
    elif isinstance(value, time):
        value = datetime.combine(_DAY_ZERO, value)
    elif not isinstance(value, datetime):
        value = datetime.combine(value, time())
    moment = value + timedelta(seconds=0.5)  # to show the nearest second
    tokens = _sections(code)[0]
    codes = [token.lower() for token in tokens]
    parts = _parts(moment, has_half_days="am/pm" in codes or "上午/下午" in codes)
    if not value.microsecond:
        parts["0"] = "0"  # as in ss.0
    for index in _places_of_minutes(codes):
        codes[index] = codes[index].replace("m", "n")
    if any(re.match(_DATE_CODE, each) and each not in parts for each in codes):
        raise ValueError(code)
    return "".join(parts.get(each) or _literal(token) for each, token in zip(codes, tokens)).strip()


def _places_of_minutes(codes: list[str]) -> list[int]:
    """`m` is the month, except after an hour or before a second."""
    units = [(index, code.lstrip("[")[:1]) for index, code in enumerate(codes)]
    units = [(index, unit) for index, unit in units if unit in ("y", "m", "d", "h", "s")]
    letters = "".join(unit for _, unit in units)
    return [units[found.start()][0] for found in re.finditer("(?<=h)m|m(?=s)", letters)]


def _parts(moment: datetime, has_half_days: bool) -> dict[str, str]:
    """What each code of a date shows. Here `n` stands for minutes."""
    hour = (moment.hour % 12 or 12) if has_half_days else moment.hour
    month, weekday = MONTHS[moment.month - 1], _WEEKDAYS.split()[moment.weekday()]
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
    numbers = (moment.month, moment.day, hour, moment.minute, moment.second)
    for letter, number in zip("mdhns", numbers):
        parts[letter], parts[letter * 2] = str(number), f"{number:02}"
    for letter, unit in (("h", timedelta(hours=1)), ("n", timedelta(minutes=1))):
        elapsed = (moment - _DAY_ZERO) // unit  # as in [h]:mm, which goes past 24 hours
        parts[f"[{letter}]"], parts[f"[{letter * 2}]"] = str(elapsed), f"{elapsed:02}"
    return parts
