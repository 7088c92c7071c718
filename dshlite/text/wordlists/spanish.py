"""Spanish: enough to read its negations and courtesies."""

from .layout import WordList

WORDS = WordList(
    function_words="""
        el la los las un una unos unas de del al en y o que se su sus tu lo le les es está están
        ha han fue sido por para con si ya muy nos usted favor
    """,
    negations="no nunca jamás ni sin nada nadie ningún ninguna ninguno tampoco",
    clause_openers="pero aunque porque",
    conjunctions="y o",
    courtesy_cues="""
        disposición gracias espero esperamos pregunta preguntas duda dudas no_dude no_dudes
        algo_más saludos
    """,
    courtesy_words="""
        pueda podemos quedo estoy estamos aquí disposición hacer adicional adicionales avísame
        hágamelo saber comunicarse comprensión buen día sirva tiene tienes necesita necesitas
        alguna algún cualquier otra otras más muchas esto te ayuda ayude ayudar ayudarle ayudarte
        haya útil sea puedo hay contactarnos contactar contacto ponerse nosotros preguntar
        escribirnos consulta información paciencia
    """,
    near_synonyms="""
        please: no_dude no_dudes; also: no_solo no_sólo
    """,
)
