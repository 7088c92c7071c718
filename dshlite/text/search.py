"""Find a keyword in an answer, as whole words and numbers, in any spelling that is the same.

`str.find` and a look at each end cost a fiftieth of compiling a pattern for each keyword.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from .amounts import CURRENCY_SIGNS, INDIAN_GROUPS, NUMERALS, POWER_AFTER, find_numbers
from .compounds import LONGEST_COMPOUND, find_compounds, find_signs
from .dates import find_dates, find_times
from .folding import (
    CONTRACTED_WORDS,
    RECENT_TEXTS,
    Finder,
    Rewritten,
    Span,
    compiled,
    find_contractions,
    fold,
    unfolded_spans,
    without_emphasis,
    word_before,
)
from .markers import without_markers

_WORD = r"[a-z]+|[0-9]+|[^\W_]"
_ONE_WORD = r"(?!non)[^\W\d]+"
_NEGATIONS = ("not", "cannot")  # these may be contracted
# By itself, a one is as often a pronoun or an article, so it matches only its own spelling.
_LONE_ONES = ("1", "one", "一")
_LONGEST_REWRITES = 80  # characters by which another wording may be longer than the keyword
_HYPHEN_BEFORE_WORD = r"-(?<=[a-z0-9%].)(?<!\bun-)(?=[a-z])"
_FREE_DIGIT = r"[0-9](?<![a-z0-9].)(?<![a-z]-.)"
_CODE = r"[a-z]-?[0-9]+$"
_CODE_IN_CAPITALS = r"([A-Z]{2,})-?([0-9]+)"
_NEGATING_PREFIXES = ("non-", "non ", "un-", "non-**")
# Where a name may have a space, a hyphen or neither: "XR 500", "non-refundable".
_JOINT = (
    r"(?<=[a-z])-?(?=[0-9])|(?<=[a-z]{2}) (?=[0-9])|(?<=[0-9])(?=[a-z]{2})|(?<=\bnon) ?(?=[a-z]{4})"
)

_GAP_BEFORE_UNIT = r"(?<![a-z0-9])(?<![a-z]-)([0-9]+) ?(?=[a-z])(?![ai]\b)"
_PLURAL_UNIT = r"([0-9] (?:[a-z]+ )??[a-z]{3,}?)(?:(?<=ch)es|(?<!s)s)\b"  # "30 business days"
_RANGE_MARKS = ("-", " - ", " to ", "~", "到", "至")
_NUMBER = r"[0-9]+(?:\.[0-9]+)?"
# Each row is one amount, with # for its number. Short forms with two senses, such as "m", are
# left out, and "pound" is not "£", since it is a weight too.
_AMOUNTS = [
    ("$#", "us$#", "# dollar", "# us dollar", "usd #", "# usd", "#美元"),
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

_DIGITS = "0123456789"
_DIGIT_GROUP = r",[0-9]{3}(?![0-9])"
_INDIAN_NUMBER = rf"(?<![0-9,]){INDIAN_GROUPS}(?!,?[0-9])"
_LONGEST_INDIAN_NUMBER = 15
_SCALE = rf"{POWER_AFTER}|k(?![a-z])|[百千]?万(?!圣)|[十百千]?亿"
_SCALE_OF_MONEY = rf"{_SCALE}|(?:[mb]|mm| mil)(?![a-z])"  # "30m" alone may be metres
_MINUTES = r"(?<=[0-9]:)[0-5][0-9](?![0-9\u4e00-\u9fff])"
_PHONE_NUMBER = r"\+[0-9]{8,}"

_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_VOWELS = "aeiou"
_NO_PLURAL = ("hi", "it", "ye", "wa", "ha")  # "his", "its", "yes", "was" and "has" are other words
# Without its s, each of these is another word.
_NOT_PLURALS = """news goods windows https means arms customs premises glasses savings earnings odds
series lens economics politics electronics does ours yours hers sometimes besides rights securities
terms fines pros cons"""
_TAKES_ES = ("s", "x", "z", "ch", "sh", "o")
_NO_PAST = ("fee", "see", "bee")  # "feed" and "seed" are other words


class Phrase:
    """A keyword that matches as whole words and numbers."""

    __slots__ = (
        "_code",
        "_has_numerals",
        "_is_a_name",
        "_is_a_number",
        "_is_an_amount",
        "_singulars",
        "folded",
    )

    def __init__(self, keyword: str) -> None:
        self.folded = folded = fold(keyword)
        words = compiled(_WORD).findall(folded)
        self._has_numerals = not NUMERALS.isdisjoint(words)
        self._is_an_amount = self._has_numerals or _opens_an_amount(folded)
        # "[2]" and "2." mean the marker itself.
        is_a_marker = folded.startswith(("[", "【", "(")) or folded.endswith((".", ")", "、"))
        self._is_a_number = self._is_an_amount and not is_a_marker and all(map(_is_a_figure, words))
        is_plural = keyword.rstrip().endswith("s")  # the S of "HTTPS" is no ending
        self._singulars = tuple(map(Phrase, _singulars(folded))) if is_plural else ()
        self._is_a_name = is_plural and not keyword.split()[-1].islower()
        self._code = compiled(_CODE_IN_CAPITALS).fullmatch(keyword)

    def is_in(self, text: str, *, is_forbidden: bool) -> bool:
        """Where there are two readings, the one that fails counts.

        "Teams" may be a name or a plural, and "save 20" the code SAVE20 or plain words.
        """
        if self._code and not is_forbidden:
            text = _without_plain_words(text, *self._code.groups())
        if self._is_in(text):
            return True
        if not self._singulars or (self._is_a_name and not is_forbidden):
            return False
        return any(one._is_in(text) for one in self._singulars)

    def spans(self, text: str) -> Iterator[Span]:
        """Every hit, as a span of `text` itself. They are in no order, and may overlap."""
        text = without_markers(text) if self._is_a_number else text
        # A keyword may hold Markdown's marks, or be split by them: "a **full** refund".
        yield from unfolded_spans(text, self._as_written(fold(text), self.folded))
        plain = without_emphasis(text)
        yield from unfolded_spans(plain, merged(self._in_any_form(fold(plain))))
        for singular in self._singulars:
            yield from singular.spans(text)

    def _is_in(self, text: str) -> bool:
        # 2 is not in an answer merely because that has an item 2, or cites [2].
        text = without_markers(text) if self._is_a_number else text
        folded = fold(text)
        if self.folded in folded and any(self._as_written(folded, self.folded)):
            return True
        for stem in _forms_of(self.folded).stems:  # these rule most texts out quickly
            if not _has_stem(folded, stem):
                return False
        return any(self._in_any_form(fold(without_emphasis(text))))

    def _as_written(self, folded: str, form: str) -> Iterator[Span]:
        spans = _whole_spans(folded, form, self._is_an_amount)
        if not self._has_numerals:
            return spans
        forms = _forms_of(self.folded)
        return (span for span in spans if not forms.cuts_a_number(folded, span[0]))

    def _in_any_form(self, folded: str) -> Iterator[Span]:
        for form in _inflections(self.folded):
            yield from self._as_written(folded, form)
        yield from _forms_of(self.folded).spans(folded)


def _without_plain_words(text: str, word: str, number: str) -> str:
    """`text`, less the "save" of each "save 20", for the code SAVE20."""
    # The number stays out of the pattern, so that a file of order IDs compiles only one.
    plain = rf"(?:{word.lower()}|{word.title()})[*\s]+"
    return re.sub(plain, lambda hit: " " if text.startswith(number, hit.end()) else hit[0], text)


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that overlap made one."""
    apart: list[Span] = []
    for start, end in sorted(spans):
        if apart and start < apart[-1][1]:
            earlier_start, earlier_end = apart.pop()
            start, end = earlier_start, max(end, earlier_end)
        apart.append((start, end))
    return apart


class _EqualForms:
    """The standard spellings of a folded keyword, to find in the standard spelling of a text.

    So "30 days" is in "a thirty-day window". Only the kinds of form that the keyword has are
    rewritten, so 21 is never found in "9 pm".
    """

    def __init__(self, keyword: str) -> None:
        self._keyword = keyword
        self._forms: list[str] = []
        words = compiled(_WORD).findall(keyword)
        is_one_word = re.fullmatch(_ONE_WORD, keyword) and keyword not in _NEGATIONS
        if not is_one_word or not NUMERALS.isdisjoint(words):
            self._is_an_amount = _opens_an_amount(keyword) or not NUMERALS.isdisjoint(words)
            self._finders = _finders_for(keyword, words, self._is_an_amount)
            standard, text = _standard(keyword, self._finders)
            self._forms = [form for one in _spellings_of(text) for form in _inflections(one)]
            words = _words_outside(standard, keyword)
        # What every form of the keyword holds.
        stems = map(_stem, words)
        self.stems = [stem for stem in stems if all(_has_stem(one, stem) for one in self._forms)]

    def spans(self, folded: str) -> Iterator[Span]:
        for offset, limit in self._stretches(folded) if self._forms else ():
            for start, end in self._spans_in(folded[offset:limit]):
                may_be_cut = start == 0 and offset > 0  # a stretch can begin inside a word
                if not may_be_cut:
                    yield offset + start, offset + end

    def _stretches(self, folded: str) -> list[Span]:
        """Where the keyword could be: rewriting is slow, so only the text near a stem is read."""
        if not self.stems:
            return [(0, len(folded))]
        reach = len(self._keyword) + _LONGEST_REWRITES
        places = _word_starts(folded, max(self.stems, key=len))
        return merged((max(0, place - reach), place + reach) for place in places)

    def _spans_in(self, folded: str) -> Iterator[Span]:
        standard, text = _standard(folded, self._finders)
        for form in self._forms:
            for first, after in _whole_spans(text, form, self._is_an_amount):
                start, _, _ = standard.source(first)
                _, end, left_over = standard.source(after - 1)
                # "We can" is not in "we can't", nor the code SAVE20 in "save 20%".
                is_a_share = text.startswith("%", after) and re.search(_CODE, self._keyword)
                if left_over != " not" and not is_a_share:
                    yield start, end

    def cuts_a_number(self, folded: str, start: int) -> bool:
        """Whether the keyword's own spelling is here only a part, as "thirty" of "thirty-one"."""
        edges = {edge for number in _numbers_in(self._keyword).rewrites for edge in number[:2]}
        outer_edges = [edge for edge in (0, len(self._keyword)) if edge in edges]
        return any(_numbers_in(folded).is_inside_a_rewrite(start + edge) for edge in outer_edges)


_forms_of = lru_cache(maxsize=1024)(_EqualForms)


@lru_cache(maxsize=RECENT_TEXTS)
def _standard(folded: str, finders: tuple[Finder, ...]) -> tuple[Rewritten, str]:
    """The rewritten text, and the same with spaces for hyphens, which moves no character."""
    standard = Rewritten(folded, finders)
    return standard, re.sub(_HYPHEN_BEFORE_WORD, " ", standard.text)


def _numbers_in(folded: str) -> Rewritten:
    return _standard(folded, (find_numbers,))[0]


def _finders_for(keyword: str, words: list[str], is_an_amount: bool) -> tuple[Finder, ...]:
    finders: list[Finder] = []
    if is_an_amount and keyword not in _LONE_ONES and any(map(_is_a_figure, words)):
        is_compound = any(find_compounds(keyword))
        has_a_time = is_compound or any(find_times(keyword))
        finders += [find_dates] if any(find_dates(keyword)) else []
        finders += [find_times] if has_a_time else []
        finders += [find_compounds, find_signs]
        finders += [find_numbers] if is_compound or any(find_numbers(keyword)) else []
    if not CONTRACTED_WORDS.isdisjoint(words) or any(find_contractions(keyword)):
        finders.append(find_contractions)
    return tuple(finders)


def _words_outside(standard: Rewritten, keyword: str) -> list[str]:
    """The keyword's words and characters that no rewrite touches, or could have made."""
    for start, end, _ in reversed(standard.rewrites):
        keyword = f"{keyword[:start]} {keyword[end:]}"
    return [word for word in compiled(_WORD).findall(keyword) if word not in CONTRACTED_WORDS]


def _spellings_of(keyword: str) -> list[str]:
    """Each way to write a name or an amount, for a keyword whose numbers are in digits."""
    names = [compiled(_JOINT).sub(joint, keyword) for joint in ("", "-", " ")]
    # The A of "A-1042" would be an article in "a 1042 bill".
    names = [name for name in names if not compiled(r"\b[ai] [0-9]").search(name)]
    amounts = _spellings_of_amounts(keyword) if _opens_an_amount(keyword) else []
    return list(dict.fromkeys([keyword, *amounts, *names]))


def _spellings_of_amounts(keyword: str) -> list[str]:
    """Each way to write its unit, currency or range."""
    spaced = re.sub(_GAP_BEFORE_UNIT, r"\1 ", keyword)
    singular = re.sub(_PLURAL_UNIT, r"\1", spaced)  # as in "a 30-day window"
    amounts = [spaced, singular, *_other_amounts(singular)]
    between_numbers = f"(?<=[0-9])(?:{'|'.join(_RANGE_MARKS)})(?=[0-9])"
    ranges = [re.sub(between_numbers, mark, one) for one in amounts for mark in _RANGE_MARKS]
    joined = [re.sub(_GAP_BEFORE_UNIT, r"\1", spelling) for spelling in ranges]
    return [*ranges, *joined]


def _other_amounts(keyword: str) -> list[str]:
    """Only a keyword that is one amount, and nothing else, changes its unit's spelling."""
    shape = re.sub(_NUMBER, "#", keyword, count=1)
    number = re.search(_NUMBER, keyword)
    for shapes in _AMOUNTS:
        if number and shape in shapes:
            return [other.replace("#", number[0]) for other in shapes]
    return []


def _whole_spans(text: str, form: str, is_an_amount: bool) -> Iterator[Span]:
    """Each place of `form` in `text`, with the English ending that it has there."""
    start = text.find(form)
    while start >= 0:
        end = _end_of_word(text, start + len(form), form)
        is_whole = end and _starts_a_word(text, start, form)
        if end and is_whole and not (is_an_amount and _cuts_a_compound(text, start, end)):
            yield start, end
            start = text.find(form, end)
        else:
            start = text.find(form, start + 1)


def _cuts_a_compound(text: str, start: int, end: int) -> bool:
    """Whether a hit has only part of an amount, as "5 degrees" has of "minus 5 degrees"."""
    offset = max(start - LONGEST_COMPOUND, 0)
    near = text[offset : end + LONGEST_COMPOUND]
    compounds = [*find_compounds(near), *find_signs(near)]
    edges = start - offset, end - offset
    return any(first < edge < after for first, after, _ in compounds for edge in edges)


def _opens_an_amount(folded: str) -> bool:
    """Whether it has "an", as in "an hour", or digits that are no part of an ID such as A-1042."""
    return folded.startswith(("a ", "an ")) or compiled(_FREE_DIGIT).search(folded) is not None


def _is_a_figure(word: str) -> bool:
    return word.isdigit() or word in NUMERALS


def _has_stem(text: str, stem: str) -> bool:
    return stem in text and next(_word_starts(text, stem), None) is not None


def _word_starts(text: str, opening: str) -> Iterator[int]:
    """Each place of `opening` in `text`, but for those inside an English word."""
    is_english = "a" <= opening[0] <= "z"
    start = text.find(opening)
    while start >= 0:
        if not (is_english and "a" <= text[start - 1 : start] <= "z"):
            yield start
        start = text.find(opening, start + 1)


def _is_letter(char: str) -> bool:
    """A letter of a script that parts its words with spaces: Latin, Greek or Cyrillic."""
    return char.isalpha() and (char < "\u0530" or "\u1e00" <= char < "\u2000")


def _starts_a_word(text: str, start: int, form: str) -> bool:
    if text.endswith(_NEGATING_PREFIXES, 0, start) and _is_letter(form[0]):
        return word_before(text, start - (3 if text[start - 1] == "*" else 1)) not in ("non", "un")
    if start == 0 or text[start - 1] == " ":  # as most hits do
        return True
    first, before = form[0], text[start - 1]
    if first in _DIGITS:
        return not _number_begins_earlier(text, start, form)
    if first == "-" and form[1:2].isdigit():  # the -5 of 10-5 is no negative number
        return before not in _DIGITS
    return not (_is_letter(first) and _is_letter(before))


def _end_of_word(text: str, end: int, form: str) -> int | None:
    """Where the word ends that `form` opens, or None if it is another word."""
    if form[-1] in _DIGITS and _is_scaled(text, end, form):
        return None
    if end == len(text) or text[end] == " ":
        return end
    last, after = form[-1], text[end]
    if last in _DIGITS:
        return end if _ends_a_number(text, end, form) else None
    if not _is_letter(last):
        return end
    if not _is_letter(after):
        is_negated = text.startswith("n't", end - 1)  # "can" is not in "can't"
        return None if is_negated else end
    for ending in _endings_of(form):
        longer = end + len(ending)
        if text.startswith(ending, end) and not _is_letter(text[longer : longer + 1]):
            return longer
    return None


def _is_scaled(text: str, end: int, form: str) -> bool:
    """30 is not in "30 million", though Q3 is in "Q3 million-dollar deals"."""
    scale = _SCALE_OF_MONEY if form[0] in CURRENCY_SIGNS else _SCALE
    return bool(compiled(scale).match(text, end)) and not re.search(_CODE, form)


def _number_begins_earlier(text: str, start: int, form: str) -> bool:
    before, earlier = text[start - 1], text[max(start - 2, 0) : start - 1]
    if before == ",":
        return earlier.isdigit() and _groups_digits(text, start - 1)
    if before == ".":  # a decimal point, unless it ends the "No." of "No.5"
        return earlier.isdigit() or earlier in ("", " ", "$")
    if before == "-":  # a minus sign, unless it joins a range or an ID
        return not (earlier.isdigit() or _is_letter(earlier) or earlier in ("-", "%"))
    if before == "/":  # "2 cups" is not in "1/2 cups", though 7 is in "24/7"
        return earlier.isdigit() and form[-1].isalpha()
    if before == ":":  # 30 is not in "8:30"
        return form.isdigit() and bool(compiled(_MINUTES).match(text, start))
    return before in _DIGITS


def _ends_a_number(text: str, end: int, form: str) -> bool:
    after = text[end]
    if _is_letter(after):  # 30 is in "30kg", but GPT-4 is not in "GPT-4o"
        return not any(map(_is_letter, form))
    if after == ":" and form.isdigit():  # 8 is not in "8:30"
        return text.startswith("00", end + 1) or not compiled(_MINUTES).match(text, end + 1)
    if after == ",":
        return not _groups_digits(text, end)
    if after == ".":
        is_round = compiled(r"\.00(?!\.?[0-9])").match(text, end)  # 30.00 is 30
        return bool(is_round) or not text[end + 1 : end + 2].isdigit()
    if after in _DIGITS:  # the calling code +91 is in +919876500000
        return len(form) <= 4 and bool(compiled(_PHONE_NUMBER).match(text, end - len(form)))
    return True


def _groups_digits(text: str, comma: int) -> bool:
    """Whether a comma after a digit stands inside one number, and not between two."""
    if compiled(_DIGIT_GROUP).match(text, comma):
        return True
    nearby = max(0, comma - _LONGEST_INDIAN_NUMBER), comma + _LONGEST_INDIAN_NUMBER
    numbers = compiled(_INDIAN_NUMBER).finditer(text, *nearby)
    return any(number.start() < comma < number.end() for number in numbers)


def _endings_of(form: str) -> list[str]:
    """The endings that `form` takes: "stop" is in "stopped", but "car" not in "cared"."""
    word = _last_word(form)
    if len(word) < 3:
        return ["s"] if len(word) == 2 and word not in _NO_PLURAL else []
    endings = ["s", "es"] if word.endswith(_TAKES_ES) else ["s"]
    if word.endswith("e"):
        return [*endings, "ing"] if word in _NO_PAST else [*endings, "d", "ing"]
    may_double = word[-1] not in _VOWELS + "wxy" and word[-2] in _VOWELS and word[-3] not in _VOWELS
    if may_double:
        endings += [word[-1] + "ed", word[-1] + "ing"]
    must_double = may_double and set(word[:-2]).isdisjoint(_VOWELS)  # it has one syllable
    return endings if must_double else [*endings, "ed", "ing"]


def _inflections(form: str) -> list[str]:
    """`form`, and its spellings that change the last letter: "policies", "charging"."""
    word = _last_word(form)
    if len(word) > 2 and word[-1] == "y" and word[-2] not in _VOWELS:
        return [form, form[:-1] + "ies", form[:-1] + "ied"]
    if len(word) > 2 and word[-1] == "e" and word[-2] != "e":
        return [form, form[:-1] + "ing"]
    return [form]


def _singulars(folded: str) -> list[str]:
    """What a keyword that ends in s may be the plural of."""
    word = _last_word(folded)
    if len(word) < 4 or word.endswith("ss") or word in _NOT_PLURALS.split():
        return []
    if any(map(str.isdigit, folded)):
        return []  # `_spellings_of` knows the "days" of "30 days"
    if word.endswith("ies"):
        return [folded[:-1], folded[:-3] + "y"]
    has_es = word.endswith("es") and len(word) > 4 and word[:-2].endswith(_TAKES_ES)
    return [folded[:-1], folded[:-2]] if has_es else [folded[:-1]]


def _stem(word: str) -> str:
    """How every inflection of `word` begins, its singular too."""
    if len(word) < 3 or word[-1] not in "esy":
        return word
    return word[:-2] if word.endswith("ches") else word[:-1]


def _last_word(form: str) -> str:
    return form[len(form.rstrip(_LETTERS)) :]
