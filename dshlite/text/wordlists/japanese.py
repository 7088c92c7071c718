"""Japanese: enough to read its negations and courtesies.

The reader simplifies Chinese characters, and so kanji too: 質問 is listed as 质问.
"""

from .layout import WordList

WORDS = WordList(
    function_words="""
        は が を に の で と も へ す ま し た て る い お ご れ ら ば か さ せ り ざ だ く
        ください ございます いただ
    """,
    negations="ない ません なかっ なく ず",
    set_phrases="不明 必ず まず 少ない 危ない",
    courtesy_cues="ありがとう 気軽 不明 质问 远虑なく よろしく 幸い",
    courtesy_words="""
        教 申 付 合 际 场 参考 つ で 他 何 点 な あ 问 わ 连络 相谈 役 立 愿 利用 知
    """,
    near_synonyms="""
        please: 远虑なく; also: だけでなく; 抱歉: すみません 申し訳ありません 申し訳ございません
    """,
)
