"""Which languages an answer may be in, by its script and its commonest words.

A refusal in a language that has no wording would go unseen, so such a text must be told apart.
"""

from __future__ import annotations

import re

from ..text.sentences import without_code

_SCRIPTS = {
    "japanese": "[\u3041-\u30fa]",
    "korean": "[\uac00-\ud7a3]",
    "chinese": "[\u4e00-\u9fff]",
    "russian": "[а-яё]",
}
_COMMON = {
    "english": """the and of to is are was that this it you your for with not can can't cannot don't
        have has be on as by from or will what there they we my but a an in at were had she""",
    "spanish": """el la los las de del que y en es un una no por para con se lo su al pero como más
        sé puedo siento eso esto está son hay fue debo me mi mis tengo desconozco ni solo a""",
    "portuguese": """o a os as de do da dos das que e em é um uma não por para com se no na mas como
        mais posso isso isto você são foi sei eu me meu minhas desculpe desconheço só""",
    "french": """le la les de des du que et en est un une ne pas pour avec je vous il elle dans sur
        ce cela mais qui au à sont peux suis mes aucune désolé a ou""",
    "german": """der die das den dem und ist ein eine nicht kein keine ich sie es mit von zu für auf
        kann leider sind aber im in wird auch mir meiner meine""",
}
_COMMON_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}

# The signs of a language that is not read. First, its common words, above all those that decline.
_FOREIGN = (
    "non di che è sono gli questo questa dispiace aiutarti aiutarla anche nel sul dei "
    "più ho alla essere spiacente purtroppo rispondere farlo "  # Italian
    "het een ik niet weet kan geen zijn voor dat deze daar spijt wordt maar helaas "  # Dutch
    "jag jeg inte ikke och og är att för det på vet ved tyvärr beklager hjelpe "  # Nordic
    "nie jest się tym przepraszam wiem oraz "  # Polish
    "nevím nemohu jsem není bohužel mogu nažalost nije "  # Czech, Croatian
    "bir bu için bilmiyorum bilmem değil üzgünüm yardımcı olamam konuda ile "  # Turkish
    "saya tidak bisa dapat yang tahu dengan untuk dari maaf ini itu adalah membantu "  # Indonesian
    "tôi không và là xin giúp ang ng mga ako kita paumanhin "  # Vietnamese, Tagalog
    "nu pentru îmi puc amb això els sento "  # Romanian, Catalan
    "ei voi ole että auttaa valitettavasti olen tässä tiedä "  # Finnish
    "az egy hogy és tudok tudom sajnálom segíteni "  # Hungarian
    "siwezi sijui samahani kwa katika hilo"  # Swahili
)
_FOREIGN_WORDS = frozenset(_FOREIGN.split())
# "I don't know" and the like, whose words are too short to tell the language one by one.
_FOREIGN_PHRASES = r"\b(?:non (?:lo|ne|ho|so|saprei|posso)|geen idee|ne znam|no ho sé|hindi ko)\b"
_FOREIGN_LETTERS = "[åæìðòøýþ\u0100-\u0151\u0154-\u024f\u1ea0-\u1ef9]"
_FOREIGN_SPELLINGS = (
    r"zion[aei]|izza[rtz]|cch|ggi[oa]|gli[aeo]?$|^(?:dell|all|nell|sull|un)'|[rt]à$"
    r"|^(?:de|ne|su)ll[aeo]$"  # Italian
    r"|ij(?![aeiouáéíó])|aa|uu(?!m)|(?<!z)uw|oe[gkp]|ui[kz]|^(?:op|uit)$"  # Dutch
    r"|cz|sz(?!u)|^prz|^wy|ych$|ow[ay]n|gy.|ny[aeáé]"  # Polish, Hungarian
    r"|ää|ii|yy|kk|ä$|ç[ei]|yor$|l[ae]rd[ae]|kan$|^meng"  # Finnish, Turkish, Indonesian
)
_FOREIGN_SCRIPTS = "[\u0370-\u03ff\u0530-\u1cff]"  # from Greek to Khmer, but for Cyrillic
_NOT_RUSSIAN = (
    r"[іїєґўђјљњћџѓќѕәғқңөұүһ]|ъ[^еёюя\W]|\b(?:това|мога|ще|са|се|няма|знам|можу|що|це)\b"
)
# An English sentence may name foreign dishes and places, but it then has one of these.
_ONLY_ENGLISH = frozenset(["the", "and", "with", "this", "that", "you", "your", "from"])
_ENGLISH_ENDINGS = ("s", "ed", "ing", "ly", "tion", "able")
# Somebody else's words. An apostrophe is no quotation mark.
_QUOTED = r""""[^"\n]+"|`[^`\n]+`|《[^》]+》|>(?<![^\n]>).*|'(?<!\w')(?:[^'\n]|\b'\b)+'(?!\w)"""

_PLAIN_EVIDENCE = 3  # common words, after which a language needs no second look
_LEAST_EVIDENCE = 2  # words; one may be a name, or borrowed
_LONGEST_FORMULA = 3  # letters, as in "α + β"
_LONG_WORD = 5  # letters; a listed word this long is evidence on its own
_SHORTEST_PROSE = 10  # words; so many without a common one are in no language that is read


def languages_of(text: str) -> list[str]:
    """The languages in which to look for a refusal. Empty if `text` is plainly in another."""
    scripts = {} if text.isascii() else _SCRIPTS
    by_script = [language for language, letters in scripts.items() if re.search(letters, text)]
    is_east_asian = by_script not in ([], ["russian"])
    if is_east_asian and not re.search("[a-z][ ,]+[A-Za-z]", text):
        return by_script
    words = set(text.lower().split())
    counts = {language: len(words & common) for language, common in _COMMON_WORDS.items()}
    most = max(counts.values())
    is_plain = most >= _PLAIN_EVIDENCE and words.isdisjoint(_FOREIGN_WORDS)
    if not (is_east_asian or is_plain) and _is_foreign(own_words(text)):
        return []
    likely = [language for language, count in counts.items() if 2 * count >= most]
    # Models fall back on English to refuse, so it is always read.
    return list(dict.fromkeys([*by_script, *likely, "english"]))


def own_words(text: str) -> str:
    """Drop code and quotations, unless the whole answer is a quotation, or is JSON."""
    text = without_code(text).strip()
    if text.startswith("{") or re.fullmatch('"[^"]*"', text):
        return text.replace('"', " ")
    return re.sub(_QUOTED, '"…"', text)


def _is_foreign(text: str) -> bool:
    """Weigh the signs of another language against the common words of one that is read."""
    first, *rest = re.findall(r"[^\W\d_]+(?:'\w+)?", text) or [""]
    words = [first.lower(), *(word for word in rest if not word[0].isupper())]  # without names
    readable = max(len(common.intersection(words)) for common in _COMMON_WORDS.values())
    letters = "".join(words)
    if len(letters) > _LONGEST_FORMULA and _is_mostly(_FOREIGN_SCRIPTS, letters):
        return readable < _LEAST_EVIDENCE
    if _is_mostly(_SCRIPTS["russian"], letters):
        return bool(re.search(_NOT_RUSSIAN, " ".join(words)))
    is_sentence, may_be_foreign = _is_sentence(text, words), _ONLY_ENGLISH.isdisjoint(words)
    signs = {word for word in words if word in _FOREIGN_WORDS or re.search(_FOREIGN_LETTERS, word)}
    if is_sentence and may_be_foreign:
        signs.update(word for word in words if re.search(_FOREIGN_SPELLINGS, word))
    if len(signs) >= _LEAST_EVIDENCE:
        return len(signs) >= readable
    has_telling_word = any(len(word) >= _LONG_WORD for word in signs & _FOREIGN_WORDS)
    if has_telling_word or re.search(_FOREIGN_PHRASES, " ".join(words)):
        return readable <= _LEAST_EVIDENCE and may_be_foreign
    if readable or not is_sentence:
        return False
    looks_english = any(word.endswith(_ENGLISH_ENDINGS) for word in words)
    return len(words) >= _SHORTEST_PROSE or (bool(signs) and not looks_english)


def _is_mostly(script: str, letters: str) -> bool:
    return 2 * len(re.findall(script, letters)) > len(letters)


def _is_sentence(text: str, words: list[str]) -> bool:
    """Whether `text` opens as a sentence does, and is not a command, data or a list of things."""
    is_enumeration = text.count(",") > 1 and 3 * text.count(",") >= len(words)
    opens_with_words = re.match(r"[^\W\d_]+(?:,?[ '-][^\W\d_]+){2}", text) is not None
    return text[:1].isupper() and opens_with_words and len(words) > 2 and not is_enumeration
