import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite.text.folding import fold, simplified, unfolded_spans
from dshlite.text.traditional import PAIRS


def test_the_traditional_table_agrees_with_opencc():
    convert = pytest.importorskip("opencc").OpenCC("t2s").convert
    assert [old for old, _ in PAIRS.split() if simplified(old) != convert(old)] == []
    sample = "請問這個訂單什麼時候發貨？我們保證七天內無條件退換，運費由賣家負擔，並開具電子發票。"
    assert simplified(sample) == convert(sample)


AWKWARD = st.text("aB ß\nﬁ中證Ａ，1²①\u200b\u0301é™…한ｶﾞİ¨", max_size=40)


@given(AWKWARD)
def test_folding_twice_changes_nothing_more(text):
    assert fold(fold(text)).replace(" ", "") == fold(text).replace(" ", "")


@given(st.lists(AWKWARD, min_size=2, max_size=5))
def test_folded_spans_lead_back_to_the_original(stretches):
    text = "ＸＹ.".join(stretches)
    places = [(at, at + 2) for at in range(len(fold(text))) if fold(text).startswith("xy", at)]
    found = [text[start:end] for start, end in unfolded_spans(text, places)]
    assert found == ["ＸＹ"] * (len(stretches) - 1)
