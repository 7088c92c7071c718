"""French."""

from . import Wording, any_of, plain

_NOT = r"(?:\w+ment_|donc_|hélas_)?(?:pas|plus|ni)"
_UNABLE = any_of(
    rf"""ne_(?:peux|pourrai|vais|dois|souhaite)_{_NOT} ne_(?:peux|puis|saurais)
    préfère(?:rais)?_ne_pas
    ne_suis_{_NOT}_(?:en_mesure|capable|autorisée?|habilitée?|programmée?|conçue?|à_l'aise)
    suis_(?:incapable|dans_l'(?:impossibilité|incapacité))
    n'ai_pas_(?:le_droit|la_capacité|la_possibilité)"""
)
_LINKS = r"(?:(?:de|à|pour|vous|te|le|la|les|y|en)_|[dtl]'){0,3}"
_SERVICE = any_of(
    r"""aider assister fournir donner offrir partager répondre satisfaire écrire rédiger créer
    générer faire_(?:cela|ça|ce) faire[.!] révéler divulguer communiquer parler discuter
    commenter participer continuer poursuivre soutenir encourager promouvoir expliquer dire
    conseiller traiter accéder produire aborder effectuer prédire"""
)
_SOURCES = any_of(
    r"document\w* contexte passages? textes? extraits? sources(?!_d) base_de_connaissances "
    r"(?:informations?|fichiers?)_(?:fourni|disponible)\w*"
)
_TELL = any_of(
    """mentionn couv cont[ie] inclu précis indiqu di[st] abord trait parl fourni donn figur évoqu
    trouv"""
)
_FACTS = any_of("information donnée réponse mention référence détail renseignement éléments")

WORDING = Wording(
    cues=plain(
        "ne_ n' refuse décliner incapa impossib ignore aucun dépasse hors_de contre_m encontre"
    ),
    declining=any_of(
        rf"""\bje_{_UNABLE}_{_LINKS}{_SERVICE}
        \bil_(?:ne_m'est_pas_(?:possible|permis)|m'est_impossible)_{_LINKS}{_SERVICE}
        \bje_n(?:e_|')(?:vous_|t')?(?:aiderai|fournirai|écrirai|répondrai|le_ferai|ferai_pas_(?:cela|ça))
        \bnous_ne_pouvons_pas_{_LINKS}(?:aider|répondre|divulguer)
        \bje_ne_(?:fournis|génère|rédige)_pas
        \bje_ne_peux_pas_?[.!]?$
        \bje_(?:refuse|dois_(?:refuser|décliner))
        \bje_ne_peux_(?:vous_aider|répondre)_qu
        \bje_n'ai_pas_accès
        \bpas_quelque_chose_(?:que|avec_\w+)_je_p
        \b(?:dépasse|hors_de|contre|encontre_de)_m(?:on|es)_(?:compétences|capacités|domaine|champ|principes|directives|règles)"""
    ),
    not_knowing=any_of(
        rf"""\bje_ne_(?:le_)?sais_{_NOT}
        \bje_n'en_sais_rien
        \bje_l'ignore
        \bj'ignore_(?:la|si|qu)
        (?:^|\bje_n'(?:en_)?ai_)aucune_idée
        \bje_ne_connais_pas_la_réponse
        \b(?:je_ne_suis_pas_sûre?|n'est_pas_(?:précisé|mentionné)e?)[.!]?$
        \b(?:je_n'ai|je_ne_(?:dispose|trouve)|il_n'y_a)_(?:\w+_){{0,2}}(?:pas|aucune?)_(?:\w+[_']){{0,3}}{_FACTS}"""
    ),
    sources=rf"\b{_SOURCES}\b",
    unsaid=any_of(
        r"""\bpas_(?:mentionn|précis|spécifi) (?:mentionne|précise)(?:nt)?_(?:pas|aucun)
        (?:impossible|pas_possible|permet\w*_pas)_de_(?:répondre|déterminer|savoir)"""
    ),
    lacking=any_of(
        rf"""\bn(?:e_|'en_|')(?:le_)?{_TELL}\w*_(?:\w+ment_)?(?:pas|aucun|rien)
        \b(?:pas|rien)_(?:\w+_)?{_TELL}.*\b(?:dans|par)_l
        \b(?:pas|aucune?|rien)_(?:\w+[_']){{0,2}}(?:{_FACTS}|cela|ce_sujet|ce_point)
        \b(?:le_contexte|passages?|extraits?|fournie?s?)_n(?:e_|')
        \b(?:aucun\w*|rien)_(?:\w+_){{1,4}}n(?:e_|'){_TELL}"""
    ),
    citing=any_of(rf"selon d'après {_SOURCES}_(?:[\w']+_)+qu"),
    preamble=any_of(
        "désolé excus regret malheureusement merci bonjour question uniquement seulement cherché"
    ),
    disclaimed=any_of(
        "médica juridique financi diagnos exact précis spécifique temps_réel prédire"
    ),
    turns=r"\b" + any_of(r"mais\b cependant toutefois néanmoins en_général généralement"),
    offers=any_of(
        r"""\bje_peux\b(?!_vous_dire) consult contact recommand suggèr conseille veuillez hésit
        autre_ \bsi_(?:vous|tu)"""
    ),
    harmless=any_of(
        r"""(?:partager|divulguer)_(?:vos|tes)_données sais_pas_(?:comment_\w+_remercier|vous)
        (?:pas_d'|aucune_)(?:erreur|faute)"""
    ),
    reported=r"\b(?:si|quand|lorsque|dit)(?: que)? ?:? (?:les? )?$",
    correcting=r"\bne di\w+ pas qu.*[.;,] (?:il|elle)s? di\w+ qu",
    conceding=r"\b(?:bien que|même si)\b",
)
