"""Spanish."""

from . import Wording, any_of, plain

_UNABLE = any_of(
    r"""puedo podré podría voy_a debo me_es_posible soy_capaz_de me_siento_cómod[oa]
    estoy_(?:autorizad|capacitad|programad|diseñad)[oa]_(?:a|para)
    estoy_en_(?:condiciones|posición)_de tengo_(?:permitido|permiso_para|la_capacidad_de)
    (?:me_está|se_me)_permit\w+"""
)
_SERVICE = any_of(
    r"""ayud asist proporcion facilit ofrec brind dar(?:te|le|les)?\b compart respond contest cumpl
    escrib redact crear gener hacer(?:lo|_es[ot]) revel divulg habl discut coment opin particip
    continu apoy promov explic enseñ dec[ií]r aconsej recomend atend realiz acced colabor complet"""
)
_SOURCES = any_of(
    r"documenta?\w+ contexto pasajes? textos? fuentes(?!_de) fragmentos? base_de_conocimientos? "
    r"(?:información|archivos?|materiale?s?)_(?:proporcionad|facilitad|disponible)\w*"
)
_TELL = any_of(
    """mencion cub[ri] cont[ie] inclu especific indic dice abord trat habl proporcion aparec figur
    encontr encuentr ofrec est[aá]n?_en"""
)
_FACTS = any_of(
    """información informaciones datos respuesta nada_(?:sobre|al_respecto) mención referencia
    detalles"""
)

WORDING = Wording(
    cues=plain(
        "no_ niego rechazar declinar fuera_de solo_puedo sólo_puedo desconozco idea contra ning"
    ),
    declining=any_of(
        rf"""\bno_(?:(?:te|le|les|lo|se)_){{0,2}}{_UNABLE}_(?:ni_(?:\w+_){{1,2}}|\w+mente_)?{_SERVICE}
        \bno_(?:te_|le_)?(?:ayudaré|proporcionaré|escribiré|haré_eso|responderé)
        \bno_(?:podemos|poder|es_posible)_(?:ayud|respond|revel|compart)
        \bno_(?:puedo|lo_haré)[.!]?$
        \bpref(?:iero|eriría)_no_{_SERVICE}
        \bno_(?:proporciono|genero|escribo|hablo_(?:de|sobre))\b
        \bme_niego_a
        \b(?:debo|tengo_que)_(?:rechazar|declinar)
        \bs[oó]lo_puedo_(?:ayud|respond)
        \bno_es_algo_(?:con|en)_(?:lo_)?que_(?:te_|le_)?pueda
        \bno_tengo_acceso
        \b(?:fuera_de|contra(?:_de)?)_mis?_(?:alcance|ámbito|capacidad|principios|directrices|pol[ií]t|normas)"""
    ),
    not_knowing=any_of(
        rf"""\bno_(?:lo_)?sé\b
        ^no_lo_se\b
        \bno_(?:te_|le_)?sabría_(?:decir|respond)
        \bdesconozco
        \b(?:no_tengo|ni)_(?:ni_)?idea
        \bno_conozco_la_respuesta
        \bno_(?:estoy_segur[oa]|se_(?:menciona|especifica))[.!]?$
        \bno_(?:tengo|dispongo_de|cuento_con|hay|encuentro|encontré|(?:he|pude|puedo|se)_(?:\w+_)?encontr\w+)_(?:\w+_){{0,2}}{_FACTS}"""
    ),
    sources=rf"\b{_SOURCES}\b",
    unsaid=r"\bno " + any_of(r"(?:\w+_){0,2}(?:mencion|especific|determin) se_puede_respond"),
    lacking=any_of(
        rf"""\bno_(?:se_|lo_|est\w+_|he_|pude_)?{_TELL}
        \bno_(?:\w+_){{0,3}}(?:{_FACTS}|(?:eso|ello|es[et]e?_tema|al_respecto)\b)
        \b(?:el_contexto|pasajes?|proporcionad\w+)_no_
        \bning\w+_(?:\w+_){{1,4}}{_TELL}"""
    ),
    citing=any_of(rf"según de_acuerdo_con {_SOURCES}_(?:\w+_)+que_"),
    preamble=any_of(
        r"siento lament disculp perdón desafortunad gracias hola pregunta s[oó]lo_ revisado buscado"
    ),
    disclaimed=any_of(
        "médic legal jurídic financier diagn exact precis específic tiempo_real predec"
    ),
    turns=r"\b" + any_of(r"pero\b sin_embargo no_obstante en_general generalmente normalmente"),
    offers=any_of(
        r"\bpuedo\b(?!_decir) consult contact recomiend sugier por_favor otra_ algo_más \bsi_"
    ),
    harmless=any_of(
        r"""(?:compartir|revelar)_[ts]us_datos no_sé_(?:cómo_agradec|tú|qué_haría)
        recomendar\w*_lo_suficiente cont\w+_(?:ningún_)?error"""
    ),
    reported=r"\b(?:si|cuando|dijo|dice)(?: que)?:? (?:el |los )?$",
    correcting=r"\bno dicen? .* sino ",
    conceding=r"\b(?:aunque|si bien)\b",
)
