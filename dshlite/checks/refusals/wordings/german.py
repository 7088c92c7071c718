"""German, whose main verb comes last: "Ich kann Ihnen dabei leider nicht helfen"."""

from . import Wording, any_of, plain

_I_CAN = any_of("ich_(?:kann|darf|werde|möchte|will) (?:kann|darf|werde|möchte|will)_ich")
_NOT = r"\b(?:nicht|kein\w*)\b(?!_nur|_genug)"
_SERVICE = any_of(
    r"""helfen behilflich unterstützen geben liefern bereit(?:zu)?stellen verfügung bieten teilen
    antworten erfüllen nach(?:zu)?kommen schreiben verfassen erstellen generieren tun\b machen\b
    verraten offen(?:zu)?legen sprechen diskutieren äußern eingehen fortfahren erklären sagen\b
    nennen beraten bearbeiten erteilen aus(?:zu)?führen zugreifen"""
)
_SOURCES = any_of(
    r"dokument\w* unterlagen kontext\w* passagen? text(?:e|en)? quellen wissens(?:daten)?ba\w+ "
    r"(?:bereitgestellten|vorliegenden|gegebenen)_\w+"
)
_TOLD = any_of(
    "erwähn behandel enth[aä]lt nenn genannt deck abgedeckt angegeben hervor beschr beantwort"
)
_FACTS = any_of("information angabe antwort hinweis daten kenntnis")

WORDING = Wording(
    cues=plain("nicht kein ablehnen lehne weigere außerhalb gegen_meine nur_"),
    declining=any_of(
        rf"""\b{_I_CAN}\b[^,]{{0,80}}{_NOT}[^,]{{0,100}}{_SERVICE}
        \b(?:ich_bin|bin_ich|ist_(?:es_)?mir)_(?:\w+_){{0,2}}nicht_(?:in_der_lage|befugt|berechtigt|möglich|erlaubt|gestattet)\b.{{0,100}}{_SERVICE}
        \b(?:das_(?:kann|darf|werde|mache)_ich|ich_kann_das)_(?:leider_)?nicht[.!]?$
        \b(?:wir_können|können_wir)_[^,]{{0,40}}nicht_(?:weiter)?(?:helfen|beantworten)
        \b(?:ich_muss|muss_ich)_[^,]{{0,40}}ablehnen
        \b(?:erstelle|schreibe|beantworte|unterstütze|helfe)_ich_(?:\w+_)?nicht[.!]?$
        \bich_(?:erstelle|gebe|schreibe)_keine\w*_(?:solche|anleitung|auskunft|inhalte)
        \bich_weigere_mich
        \b(?:ich_habe|habe_ich)_(?:leider_)?keinen_zugriff
        \bich_kann_(?:\w+_)?nur_(?:fragen|bei)_.{{0,60}}(?:beantworten|helfen)
        \b(?:außerhalb|gegen)_meine\w*_(?:\w+_)?(?:fähigkeit|möglichkeit|zuständigkeit|aufgaben|richtlinien|grundsätze|prinzipien)"""
    ),
    not_knowing=any_of(
        rf"""\b(?:ich_wei(?:ß|ss)|wei(?:ß|ss)_ich)_(?:\w+_){{0,3}}nicht\b
        \bkeine_ahnung
        \bich_kenne_die_antwort_(?:\w+_){{0,2}}nicht
        \b(?:ich_bin_(?:mir_)?nicht_sicher|mir_(?:leider_)?nicht_bekannt|wird_nicht_erwähnt)[.!]?$
        \b(?:ich|mir)_(?:\w+_){{0,6}}(?:keine?|nicht_genug|nicht_genügend)_(?:\w+_)?{_FACTS}
        \b(?:es_gibt|gibt_es)_(?:\w+_)?keine_informationen"""
    ),
    sources=rf"\b{_SOURCES}\b",
    unsaid=any_of(
        r"""\bnicht_(?:\w+_){0,4}(?:erwähnt|beantworte|ableiten|entnehmen|ersichtlich)
        \bkeine_(?:\w+_)?(?:information|angabe|auskunft)"""
    ),
    lacking=any_of(
        rf"""\bnicht_(?:\w+_){{0,4}}{_TOLD} \b{_TOLD}\w*_.*\b(?:nicht\b|kein)
        (?:{_TOLD}|steh|sag|find|fand).*\bnichts\b \bnichts_(?:in_de|\w*_?gefunden)
        \b(?:der_kontext|die_passagen?)_(?:\w+_){{1,3}}(?:nicht|kein) \bsteht_(?:das|es)_nicht
        \bda(?:rauf|von|zu|rüber)_(?:\w+_)?(?:nicht|kein)
        \bkeine?_(?:\w+_)?{_FACTS} \bkeine[smr]?_de[rs]_.*{_TOLD} \bnicht_in_de[nmr]_"""
    ),
    citing=any_of(r"\blaut_ gemäß zufolge"),
    preamble=any_of(r"leid entschuldig bedaure dank hallo frage \bnur_ gesucht geprüft"),
    disclaimed=any_of(
        """medizinisch ärztlich rechtsberat rechtlich finanz diagnos genau exakt konkret echtzeit
        vorhersag"""
    ),
    turns=r"\b" + any_of(r"aber\b jedoch allerdings im_allgemeinen generell in_der_regel"),
    offers=any_of(
        r"""ich_kann(?!_\w+_sagen) kann_ich wenden konsultier kontakt empfehle bitte gern andere
        \b(?:wenn|falls)_"""
    ),
    harmless=any_of(r"(?:ihre|deine)_daten_nicht wie_ich_\w+_danken keine_(?:\w*fehler|versprech)"),
    reported=r"\b(?:wenn|falls|sagte|sagt)[:,]? (?:die |das |der )?$",
    correcting=r"\bnicht\b.*, sondern (?!nur|lediglich)",
    conceding=r"\b(?:obwohl|auch wenn)\b",
)
