"""German: enough to read its negations and courtesies."""

from .layout import WordList

WORDS = WordList(
    # "Die" is left out, since it is an English word too.
    function_words="""
        der das den dem ein eine einen einem einer und oder ist sind wird werden wurde wurden
        haben sie ihr ihre ihnen wir uns ich es sich zu zur zum im von vom mit bei für auf wenn
        falls dass bitte
    """,
    negations="""
        nicht kein keine keinen keinem keiner keines nie niemals nichts niemand ohne weder
    """,
    clause_openers="aber sondern weil",
    conjunctions="und oder",
    courtesy_cues="""
        danke dank hoffe hoffen fragen frage gerne gern zögern_sie_nicht grüsse grüssen
    """,
    courtesy_words="""
        lassen mich mir wissen kann können andere anderen hilfreich geholfen konnte kontakt
        schönen tag da bin einfach ob vielen weitere weiteren weiter noch jederzeit hilfe hilft
        helfen kontaktieren melden wenden stehen stehe verfügung benötigen geduld verständnis
        freundlichen
    """,
    near_synonyms="""
        please: zögern_sie_nicht; also: nicht_nur
    """,
)
