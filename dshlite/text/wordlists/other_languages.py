"""The plainest negations of languages that have no list of their own."""

from .layout import WordList

WORDS = WordList(
    function_words="di",
    negations="""
        senza niet geen δεν όχι değil không tidak bukan لا ليس لم لن לא אין नहीं
    """,
)
