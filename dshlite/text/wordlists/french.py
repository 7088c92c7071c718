"""French: enough to read its negations and courtesies."""

from .layout import WordList

WORDS = WordList(
    # "Ne" only announces the "pas" or "jamais" that denies.
    function_words="""
        le la les un une des du de au aux en et ou à ne que qui ce cette il elle je nous vous
        votre vos est sont été ont avez être dans sur par avec si
    """,
    negations="pas jamais sans aucun aucune rien ni nullement",
    clause_openers="mais",
    conjunctions="et ou",
    courtesy_cues="""
        disposition merci espère espérons hésitez_pas hésite_pas cordialement bonne_journée
    """,
    courtesy_words="""
        reste restons suis sommes là me moi faire savoir utile puis chose avoir aidé information
        informations cas autre autres toute pour besoin plus cela aide aidera aider contacter
        demander poser écrire beaucoup patience compréhension supplémentaire
    """,
    near_synonyms="""
        please: hésitez_pas hésite_pas; also: non_seulement pas_seulement
    """,
)
