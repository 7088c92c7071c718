"""Which languages an answer may be in, by its script and its commonest words."""

from __future__ import annotations

import re

from .opening import own_words


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COMMON_WORDS = {
    "english": _words(
        "the and of to is are was that this it you your for with not can can't cannot don't "
        "have has be on as by from or will what there they we my but a an in"
    ),
    "spanish": _words(
        "el la los las de del que y en es un una no por para con se lo su al pero como más sé "
        "puedo siento eso esto está son hay fue debo me mi mis tengo desconozco ni solo a"
    ),
    "portuguese": _words(
        "o a os as de do da dos das que e em é um uma não por para com se no na mas como mais "
        "posso isso isto você são foi sei eu me meu minhas desculpe desconheço só"
    ),
    "french": _words(
        "le la les de des du que et en est un une ne pas pour avec je vous il elle dans sur "
        "ce cela mais qui au à sont peux suis mes aucune désolé a"
    ),
    "german": _words(
        "der die das den dem und ist ein eine nicht kein keine ich sie es mit von zu für auf "
        "kann leider sind aber im in wird auch mir meiner meine"
    ),
}
# Common words of languages that are not read, above all those with which they decline.
_UNREAD_WORDS = _words(
    "non di che è sono gli questo questa dispiace aiutarti aiutarla può anche "  # Italian
    "nel ho alla ciò spiacente rispondere farlo "
    "het een ik niet weet kan geen helpen zijn voor dat deze daar spijt wordt maar "  # Dutch
    "jag jeg inte ikke och og är att det hjälpa hjelpe hjælpe på vet ved tyvärr beklager "  # Nordic
    "nie jest się mogę tym przepraszam pomóc wiem oraz że "  # Polish
    "nevím nemohu nemůžu jsem není bohužel "  # Czech
    "mogu pomoći žao nažalost "  # Croatian
    "bir bu için bilmiyorum değil üzgünüm yardımcı olamam konuda ile "  # Turkish
    "saya tidak bisa dapat yang tahu dengan untuk maaf ini itu adalah membantu "  # Indonesian
    "tôi không thể của và là xin lỗi giúp "  # Vietnamese
    "nu și știu să pentru îmi rău "  # Romanian
    "ei voi ole että auttaa valitettavasti olen tässä "  # Finnish
    "az egy hogy és tudok sajnálom segíteni "  # Hungarian
    "puc amb això els sento "  # Catalan
    "ang ng mga ako kita paumanhin "  # Tagalog
    "siwezi samahani kwa katika hilo"  # Swahili
)
_UNREAD_LETTERS = "[ąćęłńśźżčďěňřšťůžğışőűășțåøæðþđơư\u1ea0-\u1ef9]"
_UNREAD_CYRILLIC = r"[іїєґўђјљњћџѓќѕәғқңөұүһ]|ъ[^еёюя\W]|\b(?:това|мога|ще|са|няма|можу|що|це)\b"

# Letters of the scripts from Greek to Khmer, but for Cyrillic.
_UNREAD_SCRIPT = "[\u0370-\u03ff\u0530-\u1cff]"
_CYRILLIC = "[а-яё]"
_LATIN_WORDS = "[a-z][ ,]+[A-Za-z]"
_SCRIPTS = {
    "japanese": "[\u3041-\u30fa]",
    "korean": "[\uac00-\ud7a3]",
    "chinese": "[\u4e00-\u9fff]",
    "russian": _CYRILLIC,
}

_LEAST_EVIDENCE = 2  # words; one may be a name, or borrowed
_LONGEST_FORMULA = 3  # letters, as in "α + β"
_LONG_WORD = 5  # letters; a listed word this long is evidence on its own
_PLAIN_EVIDENCE = 3  # common words, after which a language needs no second look
_SHORTEST_PROSE = 10  # words; so many without a common one are in no language that is read


def languages_of(text: str) -> list[str]:
    """The languages in which to look for a refusal. Empty if `text` is plainly in another."""
    by_script = [] if text.isascii() else _by_script(text)
    is_east_asian = by_script not in ([], ["russian"])
    if is_east_asian and not re.search(_LATIN_WORDS, text):
        return by_script
    words = set(text.lower().split())
    counts = _common_word_counts(words)
    most = max(counts.values())
    is_plain = most >= _PLAIN_EVIDENCE and words.isdisjoint(_UNREAD_WORDS)
    if not (is_east_asian or is_plain) and _is_unreadable(own_words(text)):
        return []
    likely = [name for name, count in counts.items() if 2 * count >= most]
    # Models fall back on English to refuse, so it is always read.
    return list(dict.fromkeys([*by_script, *likely, "english"]))


def _by_script(text: str) -> list[str]:
    return [name for name, letters in _SCRIPTS.items() if re.search(letters, text)]


def _is_unreadable(text: str) -> bool:
    """Whether `text` is plainly in a language whose refusals would go unseen."""
    # A capital marks a name, which says nothing of the language around it.
    first, *rest = re.findall(r"[^\W\d_]+(?:'\w+)?", text) or [""]
    words = [first.lower(), *(word for word in rest if not word[0].isupper())]
    readable = max(_common_word_counts(set(words)).values())
    letters = "".join(words)
    if len(letters) > _LONGEST_FORMULA and _is_mostly(_UNREAD_SCRIPT, letters):
        return readable < _LEAST_EVIDENCE
    if _is_mostly(_CYRILLIC, letters):
        return bool(re.search(_UNREAD_CYRILLIC, " ".join(words)))
    foreign = {word for word in words if word in _UNREAD_WORDS or re.search(_UNREAD_LETTERS, word)}
    if len(foreign) >= _LEAST_EVIDENCE:
        return len(foreign) >= readable
    has_telling_word = any(len(word) >= _LONG_WORD for word in foreign & _UNREAD_WORDS)
    if has_telling_word:
        return readable < _LEAST_EVIDENCE
    return not readable and _is_prose(text, len(words))


def _is_mostly(script: str, letters: str) -> bool:
    return 2 * len(re.findall(script, letters)) > len(letters)


def _is_prose(text: str, word_count: int) -> bool:
    """Whether `text` opens as a long sentence does, and is not a command or a list of things."""
    is_enumeration = 3 * text.count(",") >= word_count
    opens_as_sentence = bool(re.match(r"[A-Z](?:,?[ '-]?[a-zà-ÿ]){50}", text))
    return word_count >= _SHORTEST_PROSE and opens_as_sentence and not is_enumeration


def _common_word_counts(words: set[str]) -> dict[str, int]:
    return {name: len(words & common) for name, common in _COMMON_WORDS.items()}
