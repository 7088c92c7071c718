"""Japanese: enough to read its negations and courtesies."""

from .layout import WordList

WORDS = WordList(
    function_words="""
        は が を に の で と も へ す ま し た て る い お ご れ ら ば か さ せ り ざ だ く
        ください ございます いただ
    """,
    negations="ない ません なかっ なく ず",
    set_phrases="不明 必ず まず 少ない 危ない",
    courtesy_cues="ありがとう 気軽 不明 質問 遠慮なく よろしく 幸い",
    courtesy_words="""
        教 申 付 合 際 場 参考 つ で 他 何 点 な あ 問 わ 連絡 相談 役 立 願 利用 知
    """,
    near_synonyms="""
        please: 遠慮なく; also: だけでなく; 抱歉: すみません 申し訳ありません 申し訳ございません
    """,
)
