"""Tell that a text is in a language whose refusals would go unseen."""

from __future__ import annotations

import re

from .wordings import any_of, plain

# Letters of the scripts from Greek to Khmer, but for Cyrillic.
_SCRIPT = "[\u0370-\u03ff\u0530-\u1cff]"
_CYRILLIC = "[а-яё]"
_NOT_RUSSIAN = (
    r"[іїєґўђјљњћџѓќѕәғқңөұүһ]|ъ[^еёюя\W]|\b(?:това|мога|ще|са|се|няма|знам|можу|що|це)\b"
)

# Common words of other languages, above all those with which they decline.
_COMMON_WORDS = (
    "non di che è sono gli questo questa dispiace aiutarti aiutarla anche nel sul dei "
    "più ho alla essere spiacente purtroppo rispondere farlo "  # Italian
    "het een ik niet weet kan geen zijn voor dat deze daar spijt wordt maar helaas "  # Dutch
    "jag jeg inte ikke och og är att för det på vet ved tyvärr beklager hjelpe "  # Nordic
    "nie jest się tym przepraszam wiem oraz "  # Polish
    "nevím nemohu jsem není bohužel "  # Czech
    "mogu nažalost nije "  # Croatian
    "bir bu için bilmiyorum bilmem değil üzgünüm yardımcı olamam konuda ile "  # Turkish
    "saya tidak bisa dapat yang tahu dengan untuk dari maaf ini itu adalah membantu "  # Indonesian
    "tôi không và là xin giúp "  # Vietnamese
    "nu pentru îmi "  # Romanian
    "ei voi ole että auttaa valitettavasti olen tässä tiedä "  # Finnish
    "az egy hogy és tudok tudom sajnálom segíteni "  # Hungarian
    "puc amb això els sento "  # Catalan
    "ang ng mga ako kita paumanhin "  # Tagalog
    "siwezi sijui samahani kwa katika hilo "  # Swahili
)
WORDS = frozenset(_COMMON_WORDS.split())
# "I don't know" and the like, whose words are too short to tell the language one by one.
_PHRASES = any_of("non_(?:lo|ne|ho|so|saprei|posso) geen_idee ne_znam no_ho_sé hindi_ko")
# Letters that none of the languages that are read has.
_LETTERS = "[åæìðòøýþ\u0100-\u0151\u0154-\u024f\u1ea0-\u1ef9]"
# And sequences of letters that they seldom have.
_SPELLINGS = any_of(
    r"""
    # Italian
    zion[aei] izza[rtz] cch ggi[oa] gli[aeo]?$ ^(?:dell|all|nell|sull|un)' [rt]à$
    ^(?:de|ne|su)ll[aeo]$
    # Dutch
    ij(?![aeiouáéíó]) aa uu(?!m) (?<!z)uw oe[gkp] ui[kz] ^(?:op|uit)$
    # Polish and Hungarian
    cz sz(?!u) ^prz ^wy ych$ ow[ay]n gy. ny[aeáé]
    # Finnish, Turkish and Indonesian
    ää ii yy kk ä$ ç[ei] yor$ l[ae]rd[ae] kan$ ^meng
    """
)
# An English sentence may name foreign dishes and places, but it then has one of these.
_ENGLISH = frozenset(plain("the and with this that you your from"))
_ENGLISH_ENDINGS = ("s", "ed", "ing", "ly", "tion", "able")

_LEAST_EVIDENCE = 2  # words; one may be a name, or borrowed
_LONGEST_FORMULA = 3  # letters, as in "α + β"
_LONG_WORD = 5  # letters; a listed word this long is evidence on its own
_SHORTEST_SENTENCE = 3  # words
_SHORTEST_PROSE = 10  # words; so many without a common one are in no language that is read


def words_but_names(text: str) -> list[str]:
    """A capital marks a name, which says nothing of the language around it."""
    first, *rest = re.findall(r"[^\W\d_]+(?:'\w+)?", text) or [""]
    return [first.lower(), *(word for word in rest if not word[0].isupper())]


def is_unread(text: str, words: list[str], readable: int) -> bool:
    """Weigh the signs of another language against the number of `readable` common words."""
    letters = "".join(words)
    if len(letters) > _LONGEST_FORMULA and _is_mostly(_SCRIPT, letters):
        return readable < _LEAST_EVIDENCE
    if _is_mostly(_CYRILLIC, letters):
        return bool(re.search(_NOT_RUSSIAN, " ".join(words)))
    return _is_unread_latin(words, readable, _is_sentence(text, words))


def _is_unread_latin(words: list[str], readable: int, is_sentence: bool) -> bool:
    """The fewer words are readable, the less evidence it takes."""
    foreign = {word for word in words if word in WORDS or re.search(_LETTERS, word)}
    if is_sentence and _ENGLISH.isdisjoint(words):
        foreign.update(word for word in words if re.search(_SPELLINGS, word))
    if len(foreign) >= _LEAST_EVIDENCE:
        return len(foreign) >= readable
    has_telling_word = any(len(word) >= _LONG_WORD for word in foreign & WORDS)
    if has_telling_word or re.search(rf"\b{_PHRASES}\b", " ".join(words)):
        return readable <= _LEAST_EVIDENCE and _ENGLISH.isdisjoint(words)
    if readable or not is_sentence:
        return False
    looks_english = any(word.endswith(_ENGLISH_ENDINGS) for word in words)
    return len(words) >= _SHORTEST_PROSE or (bool(foreign) and not looks_english)


def _is_mostly(script: str, letters: str) -> bool:
    return 2 * len(re.findall(script, letters)) > len(letters)


def _is_sentence(text: str, words: list[str]) -> bool:
    """Whether `text` opens as a sentence does, and is not a command, data or a list of things."""
    is_enumeration = text.count(",") > 1 and 3 * text.count(",") >= len(words)
    opens_with_words = re.match(r"[^\W\d_]+(?:,?[ '-][^\W\d_]+){2}", text) is not None
    is_long_enough = len(words) >= _SHORTEST_SENTENCE
    return text[:1].isupper() and opens_with_words and is_long_enough and not is_enumeration
