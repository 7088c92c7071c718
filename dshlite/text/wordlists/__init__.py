"""The words that similarity and grounding know, in a module for each language. Data only.

To teach them another language, fill in a `WordList` and add it here.
"""

from . import (
    chinese,
    chinese_meanings,
    english,
    english_contrasts,
    english_synonyms,
    french,
    german,
    japanese,
    korean,
    other_languages,
    portuguese,
    russian,
    spanish,
)

WORD_LISTS = (
    english.WORDS,
    english_synonyms.WORDS,
    english_contrasts.WORDS,
    chinese.WORDS,
    chinese_meanings.WORDS,
    french.WORDS,
    german.WORDS,
    japanese.WORDS,
    korean.WORDS,
    portuguese.WORDS,
    russian.WORDS,
    spanish.WORDS,
    other_languages.WORDS,
)
