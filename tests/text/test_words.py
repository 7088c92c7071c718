import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite.text.folding import simplified
from dshlite.text.lexicon import KNOWN
from dshlite.text.words import read_words


def keys(text):
    return [word.key for word in read_words(text) if word.weight]


@pytest.mark.parametrize(
    ("value", "spellings"),
    [
        ("3", "3|three|Three|三|３|٣|3rd|third|3.0|03"),
        ("2.75", "2.75|(2.75)|2,75|二点七五"),
        ("21", "twenty-one|twenty one|二十一|21st|twenty-first"),
        ("15", "fifteen|十五|一十五"),
        ("105", "one hundred and five|一百零五"),
        ("250", "两百五|二百五十"),
        ("1200", "1,200|1.200,00|twelve hundred|一千二|1.2k|0.12万"),
        ("2024", "二〇二四|two thousand twenty-four|两千零二十四"),
        ("15000", "一万五|1万5千|1.5万|一点五万|fifteen thousand"),
        ("120000000", "一亿两千万|1.2亿|120 million|120M"),
        ("1000000000000", "一万亿|1 trillion"),
        ("21412000", "21,412 thousand|2141.2万"),
        ("-5", "-5|−5|minus five|负五|零下5"),
        ("0.5", "half|半|零点五|0.50"),
    ],
)
def test_a_number_has_one_spelling(value, spellings):
    for spelling in spellings.split("|"):
        assert keys(spelling) == [value], spelling


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3-5", "3 5"),
        ("1,2,3", "1 2 3"),
        ("1,000-2,000", "1000 2000"),
        ("one two", "1 2"),
        ("two hundred 5", "200 5"),
        ("total:30", "total 30"),
        ("两三", "2 3"),
        ("A-1042", "a1042"),
        ("007", "007"),
        ("A-1042's", "a1042"),
        ("$5 €6", "5 6"),
        ("$5 kg", "5 kg"),
        ("C++ C#", "c++ c#"),
        ("1.2.3kg", "1.2.3kg"),
        ("13月", "13 月"),
        ("5 m", "5"),
        ("5 b", "5 b"),
        ("5abc", "5abc"),
        ("2.Rinse", "2 rins"),
        ("mass", "mas"),
        ("sour bus", "sour bus"),
        ("1.2.3", "1.2.3"),
        ("2025-03-05", "5 march 2025"),
        ("6:30 pm", "18:30"),
        ("https://www.Example.com/a/.", "example.com/a"),
        ("使用RAG系统", "用 rag 系 统"),
    ],
)
def test_figures_are_split_or_kept_whole(text, expected):
    assert keys(text) == expected.split()


@pytest.mark.parametrize(
    "forms",
    [
        "return returns returned returning",
        "ship ships shipped shipping shipment",
        "policy policies",
        "trophy trophies",
        "bonus bonuses",
        "colour color colours",
        "charge charges charged charging",
        "pay paid payment payments",
        "cancel canceled cancelled cancellation",
        "customer customer's customers",
        "Straße STRASSE",
    ],
)
def test_the_forms_of_a_word_are_one(forms):
    assert len(set(keys(forms))) == 1


@given(st.integers(0, 10**14))
def test_grouped_digits_keep_their_value(number):
    assert keys(f"{number:,}") == keys(str(number)) == [str(number)]


def test_the_word_lists_are_spelt_as_the_reader_folds_a_text():
    assert [entry for entry in KNOWN if simplified(entry) != entry or "ß" in entry] == []
