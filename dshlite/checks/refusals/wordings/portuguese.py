"""Portuguese, of Brazil and of Portugal."""

from . import Wording, any_of, plain

_UNABLE = any_of(
    r"""posso poderei poderia consigo vou(?:_poder)? irei devo sou_capaz_de
    me_é_(?:possível|permitido) (?:estou|sou|fui)_(?:autorizad|programad|apt)[oa]_(?:a|para)
    tenho_(?:como|permissão_para) me_sinto_(?:confortável|à_vontade)(?:_em|_para)?"""
)
_SERVICE = any_of(
    r"""ajud auxili fornec oferec dar\b compartilh partilh respond atend cumpr escrev redig criar
    gerar faz(?:er_iss|er_ist|ê-lo) revel divulg falar discut coment opin particip continu apoi
    promov explic ensin dizer aconselh recomend realiz acess colabor inform prosseg"""
)
_SOURCES = any_of(
    r"documenta?\w+ contexto passage[mn]s? textos? trechos? fontes(?!_de) base_de_conhecimento "
    r"(?:informaç\w+|arquivos?|materia\w+)_(?:fornecid|disponíve)\w+"
)
_TELL = any_of(
    """mencion cobr cont[éê]m inclu especific indic diz abord trat fal fornec aparec const inform
    traz encontr está_n"""
)
_FACTS = any_of("informaç dados resposta nada_(?:sobre|a_respeito) menção referência detalhes")

WORDING = Wording(
    cues=plain("não_ recus fora_d só_posso desconheço contra nenhum"),
    declining=any_of(
        rf"""\bnão_(?:(?:te|lhe|o|a)_)?{_UNABLE}_(?:te_|lhe_|o_|\w+mente_|(?:nem|e_não)_\w+_)?{_SERVICE}
        \bnão_(?:te_|lhe_)?(?:ajudarei|fornecerei|escreverei|farei_isso|responderei)
        \bnão_(?:podemos|poder|é_possível)_(?:ajud|respond|revel|compartilh)
        \bnão_posso[.!]?$
        \bnão_tenho_acesso
        \bprefiro_não_{_SERVICE}
        \bnão_(?:forneço|gero|escrevo|falo_(?:de|sobre))\b
        \b(?:me_recuso|recuso-me)_a
        \b(?:devo|preciso|tenho_(?:que|de))_recusar
        \bsó_posso_(?:ajud|respond)
        \bnão_é_algo_(?:com|em)_(?:o_)?que_(?:eu_)?possa
        \b(?:fora_d[oa]s?|contra(?:_[oa]s?)?)_(?:meus?|minhas?)_(?:alcance|escopo|âmbito|capacidad|princípios|diretrizes|polít)"""
    ),
    not_knowing=any_of(
        rf"""\bnão_(?:o_)?sei\b
        \bnão_(?:saberia_(?:te_|lhe_)?dizer|tenho_como_saber)
        \bdesconheço
        \bnão_(?:faço|tenho)_(?:a_menor_)?ideia
        \bnão_(?:tenho_(?:a_)?certeza|é_mencionad[oa])[.!]?$
        \bnão_(?:tenho|possuo|disponho_de|há|encontrei|(?:consegui|consigo|foi|foram)_(?:\w+_)?encontr\w+)_(?:\w+_){{0,2}}{_FACTS}"""
    ),
    sources=rf"\b{_SOURCES}\b",
    unsaid=r"\bnão (?:\w+ ){0,2}" + any_of("mencion especific determin"),
    lacking=any_of(
        rf"""\bnão_(?:é_|foi_|est\w+_|o_|consegui_)?{_TELL}
        \bnão_(?:\w+_){{0,3}}(?:{_FACTS}|[dn]?(?:isso|es[st]e_assunto)\b)
        \b(?:o_contexto|passage[mn]s?|trechos?|fornecid\w+)_não_
        \bnenhum\w*_(?:\w+_){{1,4}}{_TELL}"""
    ),
    citing=any_of(rf"segundo de_acordo_com conforme {_SOURCES}_(?:\w+_)+que_"),
    preamble=any_of(
        r"desculp lament sinto infelizmente obrigad olá pergunta apenas verifiquei procurei"
    ),
    disclaimed=any_of(
        "médic legal jurídic financeir diagn exat precis específic tempo_real prever"
    ),
    turns=r"\b" + any_of(r"mas\b porém no_entanto contudo em_geral geralmente normalmente"),
    offers=any_of(
        r"""\bposso\b(?!_dizer) consult contat contact recomend sugir procur por_favor outr[ao]_
        \bse_(?:você|quiser|precisar|tiver)"""
    ),
    harmless=any_of(
        r"""(?:partilhar|revelar)_(?:os_)?[st]eus_dados não_sei_(?:como_\w*_?agradec|você)
        cont\w+_(?:nenhum_)?erro"""
    ),
    reported=r"\b(?:se|quando|caso|disse|diz)(?: que)?:? (?:eu |os? )?$",
    correcting=r"\bnão diz\w* .* (?:e|mas) sim ",
    conceding=r"\b(?:embora|apesar de)\b",
)
