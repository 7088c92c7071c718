"""Portuguese: enough to read its negations and courtesies."""

from .layout import WordList, word_set

WORDS = WordList(
    function_words="""
        o os um uma de da dos das ao na nas nos em e ou que se seu sua é são está foi será por
        para com você já favor
    """,
    negations="não nunca jamais nem sem nada ninguém nenhum nenhuma",
    clause_openers="mas porém porque",
    conjunctions="e ou",
    courtesy_cues="""
        disposição obrigado obrigada espero esperamos dúvida dúvidas pergunta perguntas não_hesite
        atenciosamente
    """,
    courtesy_words="""
        fico estou estamos à posso podemos algo me avise saber útil compreensão adicional
        informações tiver tenha precisar caso alguma qualquer outra outras mais muito isso ter
        ajuda ajude ajudado ajudar entrar entre contato contacto contactar conosco perguntar pela
        pelo paciência
    """,
    near_synonyms="""
        please: não_hesite; also: não_só não_apenas
    """,
)

# In a text with one of these words, "no" means "in the".
OWN_WORDS = word_set("""
    não você é são em um uma foi seu sua ao pelo pela até também estão com pode podem tem mais
    fica feito prazo produto dias
    """)
