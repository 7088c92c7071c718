"""Other languages: enough to read their negations and courtesies."""

from . import WordList, word_set

_FRENCH = WordList(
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
    near_synonyms="please: hésitez_pas hésite_pas; also: non_seulement pas_seulement",
)

_GERMAN = WordList(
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
    near_synonyms="please: zögern_sie_nicht; also: nicht_nur",
)

# The reader simplifies Chinese characters, and so kanji too: 質問 is listed as 质问.
_JAPANESE = WordList(
    function_words="""
        は が を に の で と も へ す ま し た て る い お ご れ ら ば か さ せ り ざ だ く
        ください ございます いただ
    """,
    negations="ない ません なかっ なく ず",
    set_phrases="不明 必ず まず 少ない 危ない",
    courtesy_cues="ありがとう 気軽 不明 质问 远虑なく よろしく 幸い",
    courtesy_words="教 申 付 合 际 场 参考 つ で 他 何 点 な あ 问 わ 连络 相谈 役 立 愿 利用 知",
    near_synonyms="""
        please: 远虑なく; also: だけでなく; 抱歉: すみません 申し訳ありません 申し訳ございません
    """,
)

_KOREAN = WordList(
    function_words="""
        은 는 이 가 을 를 의 에 다 서 로 으 과 와 도 니 습 합 됩 입 요 세 시 하 해 되 었 았 했 있
        면 주 지 수
    """,
    negations="않 안 못 없 불가 아니 아닙 아닌 마세요 마십시오",
    set_phrases="안녕 안내 안전 안정 안심 동안 보안 방안 제안 불안 미안 잘못",
    courtesy_cues="감사 언제든 궁금 문의 질문 바랍 주저하지마세요",
    courtesy_words="""
        알 려 드 리 겠 거 나 필 부 탁 언 제 좋 루 추 른 더 한 신 점 사항 연락 말씀 도움 길 기 편
        게 용 셔
    """,
    near_synonyms="please: 주저하지마세요 주저하지말고",
)

_PORTUGUESE = WordList(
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
    near_synonyms="please: não_hesite; also: não_só não_apenas",
)

_RUSSIAN = WordList(
    function_words="""
        в во на с со к по о у из за для и или что это ли бы же мы вы вас вам нам нами я ваш ваша
        ваше ваши был была было были будет есть пожалуйста
    """,
    negations="не нет ни никогда без нельзя ничего никто невозможно",
    clause_openers="но если",
    conjunctions="и или",
    courtesy_cues="""
        спасибо благодарим надеюсь надеемся вопросы вопросов обращайтесь не_стесняйтесь уважением
    """,
    courtesy_words="""
        дайте мне знать сообщите какие либо нибудь рады рад будем всегда информация полезна
        хорошего дня возникнут остались появятся другие ещё еще дополнительные любое время
        свяжитесь связаться обращаться обращение пишите поможет помог помочь большое понимание
    """,
    near_synonyms="please: не_стесняйтесь; also: не_только",
)

_SPANISH = WordList(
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
    near_synonyms="please: no_dude no_dudes; also: no_solo no_sólo",
)

# The plainest negations of languages that have no list of their own.
_REST = WordList(
    function_words="di",
    negations="""
        senza niet geen δεν όχι değil không tidak bukan لا ليس لم لن לא אין नहीं
    """,
)

OTHER_LANGUAGES = (_FRENCH, _GERMAN, _JAPANESE, _KOREAN, _PORTUGUESE, _RUSSIAN, _SPANISH, _REST)

# In a text with one of these words, "no" means "in the".
PORTUGUESE_WORDS = word_set("""
    não você é são em um uma foi seu sua ao pelo pela até também estão com pode podem tem mais
    fica feito prazo produto dias
    """)
