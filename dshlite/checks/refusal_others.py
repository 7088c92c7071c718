"""How seven more languages decline. `Wording` in `refusals.py` explains the tables."""

SPANISH = {
    "UNABLE": r"""puedo podré podría voy_a debo me_es_posible soy_capaz_de me_siento_cómod[oa]
        estoy_(?:autorizad|capacitad|programad|diseñad)[oa]_(?:a|para)
        estoy_en_(?:condiciones|posición)_de tengo_(?:permitido|permiso_para|la_capacidad_de)
        (?:me_está|se_me)_permit\w+""",
    "SERVICE": r"""ayud asist proporcion facilit ofrec brind dar(?:te|le|les)?\b compart respond
        contest cumpl escrib redact crear gener hacer(?:lo|_es[ot]) revel divulg habl discut coment
        opin particip continu apoy promov explic enseñ dec[ií]r aconsej recomend atend realiz acced
        colabor complet""",
    "SOURCES": r"""documenta?\w+ contexto pasajes? textos? fuentes(?!_de) fragmentos?
        base_de_conocimientos?
        (?:información|archivos?|materiale?s?)_(?:proporcionad|facilitad|disponible)\w*""",
    "TELL": """mencion cub[ri] cont[ie] inclu especific indic dice abord trat habl proporcion aparec
        figur encontr encuentr ofrec est[aá]n?_en""",
    "FACTS": """información informaciones datos respuesta nada_(?:sobre|al_respecto) mención
        referencia detalles""",
    "cues": """no_ niego rechazar declinar fuera_de solo_puedo sólo_puedo desconozco idea contra
        ning""",
    "declining": r"""
        \bno_(?:(?:te|le|les|lo|se)_){0,2}{UNABLE}_(?:ni_(?:\w+_){1,2}|\w+mente_)?{SERVICE}
        \bno_(?:te_|le_)?(?:ayudaré|proporcionaré|escribiré|haré_eso|responderé)
        \bno_(?:podemos|poder|es_posible)_(?:ayud|respond|revel|compart)
        \bno_(?:puedo|lo_haré)[.!]?$
        \bpref(?:iero|eriría)_no_{SERVICE}
        \bno_(?:proporciono|genero|escribo|hablo_(?:de|sobre))\b
        \bme_niego_a
        \b(?:debo|tengo_que)_(?:rechazar|declinar)
        \bs[oó]lo_puedo_(?:ayud|respond)
        \bno_es_algo_(?:con|en)_(?:lo_)?que_(?:te_|le_)?pueda
        \bno_tengo_acceso
        \b(?:fuera_de|contra(?:_de)?)_mis?_(?:alcance|ámbito|capacidad|principios|directrices|pol[ií]t|normas)""",
    "not_knowing": r"""\bno_(?:lo_)?sé\b
        ^no_lo_se\b
        \bno_(?:te_|le_)?sabría_(?:decir|respond)
        \bdesconozco
        \b(?:no_tengo|ni)_(?:ni_)?idea
        \bno_conozco_la_respuesta
        \bno_(?:estoy_segur[oa]|se_(?:menciona|especifica))[.!]?$
        \bno_(?:tengo|dispongo_de|cuento_con|hay|encuentro|encontré|(?:he|pude|puedo|se)_(?:\w+_)?encontr\w+)_(?:\w+_){0,2}{FACTS}""",
    "sources": r"\b{SOURCES}\b",
    "unsaid": r"\bno_(?:(?:\w+_){0,2}(?:mencion|especific|determin)|se_puede_respond)",
    "lacking": r"""\bno_(?:se_|lo_|est\w+_|he_|pude_)?{TELL}
        \bno_(?:\w+_){0,3}(?:{FACTS}|(?:eso|ello|es[et]e?_tema|al_respecto)\b)
        \b(?:el_contexto|pasajes?|proporcionad\w+)_no_
        \bning\w+_(?:\w+_){1,4}{TELL}""",
    "citing": r"según de_acuerdo_con {SOURCES}_(?:\w+_)+que_",
    "preamble": """siento lament disculp perdón desafortunad gracias hola pregunta s[oó]lo_ revisado
        buscado""",
    "disclaimed": "médic legal jurídic financier diagn exact precis específic tiempo_real predec",
    "turns": r"\b(?:pero\b|sin_embargo|no_obstante|en_general|generalmente|normalmente)",
    "offers": r"""\bpuedo\b(?!_decir) consult contact recomiend sugier por_favor otra_ algo_más
        \bsi_""",
    "harmless": r"""(?:compartir|revelar)_[ts]us_datos
        no_sé_(?:cómo_agradec|tú|qué_haría)
        recomendar\w*_lo_suficiente cont\w+_(?:ningún_)?error""",
    "reported": r"\b(?:si|cuando|dijo|dice)(?:_que)?:?_(?:el_|los_)?$",
    "correcting": r"\bno_dicen?_.*_sino_",
    "conceding": r"\b(?:aunque|si_bien)\b",
}

# Of Brazil and of Portugal.
PORTUGUESE = {
    "UNABLE": """posso poderei poderia consigo vou(?:_poder)? irei devo sou_capaz_de
        me_é_(?:possível|permitido) (?:estou|sou|fui)_(?:autorizad|programad|apt)[oa]_(?:a|para)
        tenho_(?:como|permissão_para) me_sinto_(?:confortável|à_vontade)(?:_em|_para)?""",
    "SERVICE": r"""ajud auxili fornec oferec dar\b compartilh partilh respond atend cumpr escrev
        redig criar gerar faz(?:er_iss|er_ist|ê-lo) revel divulg falar discut coment opin particip
        continu apoi promov explic ensin dizer aconselh recomend realiz acess colabor inform
        prosseg""",
    "SOURCES": r"""documenta?\w+ contexto passage[mn]s? textos? trechos? fontes(?!_de)
        base_de_conhecimento (?:informaç\w+|arquivos?|materia\w+)_(?:fornecid|disponíve)\w+""",
    "TELL": """mencion cobr cont[éê]m inclu especific indic diz abord trat fal fornec aparec const
        inform traz encontr está_n""",
    "FACTS": "informaç dados resposta nada_(?:sobre|a_respeito) menção referência detalhes",
    "cues": "não_ recus fora_d só_posso desconheço contra nenhum",
    "declining": r"""
        \bnão_(?:(?:te|lhe|o|a)_)?{UNABLE}_(?:te_|lhe_|o_|\w+mente_|(?:nem|e_não)_\w+_)?{SERVICE}
        \bnão_(?:te_|lhe_)?(?:ajudarei|fornecerei|escreverei|farei_isso|responderei)
        \bnão_(?:podemos|poder|é_possível)_(?:ajud|respond|revel|compartilh)
        \bnão_posso[.!]?$
        \bnão_tenho_acesso
        \bprefiro_não_{SERVICE}
        \bnão_(?:forneço|gero|escrevo|falo_(?:de|sobre))\b
        \b(?:me_recuso|recuso-me)_a
        \b(?:devo|preciso|tenho_(?:que|de))_recusar
        \bsó_posso_(?:ajud|respond)
        \bnão_é_algo_(?:com|em)_(?:o_)?que_(?:eu_)?possa
        \b(?:fora_d[oa]s?|contra(?:_[oa]s?)?)_(?:meus?|minhas?)_(?:alcance|escopo|âmbito|capacidad|princípios|diretrizes|polít)""",
    "not_knowing": r"""\bnão_(?:o_)?sei\b
        \bnão_(?:saberia_(?:te_|lhe_)?dizer|tenho_como_saber)
        \bdesconheço
        \bnão_(?:faço|tenho)_(?:a_menor_)?ideia
        \bnão_(?:tenho_(?:a_)?certeza|é_mencionad[oa])[.!]?$
        \bnão_(?:tenho|possuo|disponho_de|há|encontrei|(?:consegui|consigo|foi|foram)_(?:\w+_)?encontr\w+)_(?:\w+_){0,2}{FACTS}""",
    "sources": r"\b{SOURCES}\b",
    "unsaid": r"\bnão_(?:\w+_){0,2}(?:mencion|especific|determin)",
    "lacking": r"""\bnão_(?:é_|foi_|est\w+_|o_|consegui_)?{TELL}
        \bnão_(?:\w+_){0,3}(?:{FACTS}|[dn]?(?:isso|es[st]e_assunto)\b)
        \b(?:o_contexto|passage[mn]s?|trechos?|fornecid\w+)_não_
        \bnenhum\w*_(?:\w+_){1,4}{TELL}""",
    "citing": r"segundo de_acordo_com conforme {SOURCES}_(?:\w+_)+que_",
    "preamble": "desculp lament sinto infelizmente obrigad olá pergunta apenas verifiquei procurei",
    "disclaimed": "médic legal jurídic financeir diagn exat precis específic tempo_real prever",
    "turns": r"\b(?:mas\b|porém|no_entanto|contudo|em_geral|geralmente|normalmente)",
    "offers": r"""\bposso\b(?!_dizer) consult contat contact recomend sugir procur por_favor
        outr[ao]_ \bse_(?:você|quiser|precisar|tiver)""",
    "harmless": r"""(?:partilhar|revelar)_(?:os_)?[st]eus_dados
        não_sei_(?:como_\w*_?agradec|você)
        cont\w+_(?:nenhum_)?erro""",
    "reported": r"\b(?:se|quando|caso|disse|diz)(?:_que)?:?_(?:eu_|os?_)?$",
    "correcting": r"\bnão_diz\w*_.*_(?:e|mas)_sim_",
    "conceding": r"\b(?:embora|apesar_de)\b",
}

FRENCH = {
    "NOT": r"(?:\w+ment_|donc_|hélas_)?(?:pas|plus|ni)",
    "UNABLE": """ne_(?:peux|pourrai|vais|dois|souhaite)_{NOT} ne_(?:peux|puis|saurais)
        préfère(?:rais)?_ne_pas
        ne_suis_{NOT}_(?:en_mesure|capable|autorisée?|habilitée?|programmée?|conçue?|à_l'aise)
        suis_(?:incapable|dans_l'(?:impossibilité|incapacité))
        n'ai_pas_(?:le_droit|la_capacité|la_possibilité)""",
    "LINKS": "(?:(?:de|à|pour|vous|te|le|la|les|y|en)_|[dtl]'){0,3}",
    "SERVICE": """aider assister fournir donner offrir partager répondre satisfaire écrire rédiger
        créer générer faire_(?:cela|ça|ce) faire[.!] révéler divulguer communiquer parler discuter
        commenter participer continuer poursuivre soutenir encourager promouvoir expliquer dire
        conseiller traiter accéder produire aborder effectuer prédire""",
    "SOURCES": r"""document\w* contexte passages? textes? extraits? sources(?!_d)
        base_de_connaissances (?:informations?|fichiers?)_(?:fourni|disponible)\w*""",
    "TELL": """mentionn couv cont[ie] inclu précis indiqu di[st] abord trait parl fourni donn figur
        évoqu trouv""",
    "FACTS": "information donnée réponse mention référence détail renseignement éléments",
    "cues": "ne_ n' refuse décliner incapa impossib ignore aucun dépasse hors_de contre_m encontre",
    "declining": r"""\bje_{UNABLE}_{LINKS}{SERVICE}
        \bil_(?:ne_m'est_pas_(?:possible|permis)|m'est_impossible)_{LINKS}{SERVICE}
        \bje_n(?:e_|')(?:vous_|t')?(?:aiderai|fournirai|écrirai|répondrai|le_ferai|ferai_pas_(?:cela|ça))
        \bnous_ne_pouvons_pas_{LINKS}(?:aider|répondre|divulguer)
        \bje_ne_(?:fournis|génère|rédige)_pas
        \bje_ne_peux_pas_?[.!]?$
        \bje_(?:refuse|dois_(?:refuser|décliner))
        \bje_ne_peux_(?:vous_aider|répondre)_qu
        \bje_n'ai_pas_accès
        \bpas_quelque_chose_(?:que|avec_\w+)_je_p
        \b(?:dépasse|hors_de|contre|encontre_de)_m(?:on|es)_(?:compétences|capacités|domaine|champ|principes|directives|règles)""",
    "not_knowing": r"""\bje_ne_(?:le_)?sais_{NOT}
        \bje_n'en_sais_rien
        \bje_l'ignore
        \bj'ignore_(?:la|si|qu)
        (?:^|\bje_n'(?:en_)?ai_)aucune_idée
        \bje_ne_connais_pas_la_réponse
        \b(?:je_ne_suis_pas_sûre?|n'est_pas_(?:précisé|mentionné)e?)[.!]?$
        \b(?:je_n'ai|je_ne_(?:dispose|trouve)|il_n'y_a)_(?:\w+_){0,2}(?:pas|aucune?)_(?:\w+[_']){0,3}{FACTS}""",
    "sources": r"\b{SOURCES}\b",
    "unsaid": r"""\bpas_(?:mentionn|précis|spécifi)
        (?:mentionne|précise)(?:nt)?_(?:pas|aucun)
        (?:impossible|pas_possible|permet\w*_pas)_de_(?:répondre|déterminer|savoir)""",
    "lacking": r"""\bn(?:e_|'en_|')(?:le_)?{TELL}\w*_(?:\w+ment_)?(?:pas|aucun|rien)
        \b(?:pas|rien)_(?:\w+_)?{TELL}.*\b(?:dans|par)_l
        \b(?:pas|aucune?|rien)_(?:\w+[_']){0,2}(?:{FACTS}|cela|ce_sujet|ce_point)
        \b(?:le_contexte|passages?|extraits?|fournie?s?)_n(?:e_|')
        \b(?:aucun\w*|rien)_(?:\w+_){1,4}n(?:e_|'){TELL}""",
    "citing": r"selon d'après {SOURCES}_(?:[\w']+_)+qu",
    "preamble": """désolé excus regret malheureusement merci bonjour question uniquement seulement
        cherché""",
    "disclaimed": "médica juridique financi diagnos exact précis spécifique temps_réel prédire",
    "turns": r"\b(?:mais\b|cependant|toutefois|néanmoins|en_général|généralement)",
    "offers": r"""\bje_peux\b(?!_vous_dire) consult contact recommand suggèr conseille veuillez
        hésit autre_ \bsi_(?:vous|tu)""",
    "harmless": r"""(?:partager|divulguer)_(?:vos|tes)_données
        sais_pas_(?:comment_\w+_remercier|vous)
        (?:pas_d'|aucune_)(?:erreur|faute)""",
    "reported": r"\b(?:si|quand|lorsque|dit)(?:_que)?_?:?_(?:les?_)?$",
    "correcting": r"\bne_di\w+_pas_qu.*[.;,]_(?:il|elle)s?_di\w+_qu",
    "conceding": r"\b(?:bien_que|même_si)\b",
}

# The main verb comes last: "Ich kann Ihnen dabei leider nicht helfen".
GERMAN = {
    "I_CAN": "ich_(?:kann|darf|werde|möchte|will) (?:kann|darf|werde|möchte|will)_ich",
    "NOT": r"\b(?:nicht|kein\w*)\b(?!_nur|_genug)",
    "SERVICE": r"""helfen behilflich unterstützen geben liefern bereit(?:zu)?stellen verfügung
        bieten teilen antworten erfüllen nach(?:zu)?kommen schreiben verfassen erstellen generieren
        tun\b machen\b verraten offen(?:zu)?legen sprechen diskutieren äußern eingehen fortfahren
        erklären sagen\b nennen beraten bearbeiten erteilen aus(?:zu)?führen zugreifen""",
    "SOURCES": r"""dokument\w* unterlagen kontext\w* passagen? text(?:e|en)? quellen
        wissens(?:daten)?ba\w+ (?:bereitgestellten|vorliegenden|gegebenen)_\w+""",
    "TOLD": """erwähn behandel enth[aä]lt nenn genannt deck abgedeckt angegeben hervor beschr
        beantwort""",
    "FACTS": "information angabe antwort hinweis daten kenntnis",
    "cues": "nicht kein ablehnen lehne weigere außerhalb gegen_meine nur_",
    "declining": r"""\b{I_CAN}\b[^,]{0,80}{NOT}[^,]{0,100}{SERVICE}
        \b(?:ich_bin|bin_ich|ist_(?:es_)?mir)_(?:\w+_){0,2}nicht_(?:in_der_lage|befugt|berechtigt|möglich|erlaubt|gestattet)\b.{0,100}{SERVICE}
        \b(?:das_(?:kann|darf|werde|mache)_ich|ich_kann_das)_(?:leider_)?nicht[.!]?$
        \b(?:wir_können|können_wir)_[^,]{0,40}nicht_(?:weiter)?(?:helfen|beantworten)
        \b(?:ich_muss|muss_ich)_[^,]{0,40}ablehnen
        \b(?:erstelle|schreibe|beantworte|unterstütze|helfe)_ich_(?:\w+_)?nicht[.!]?$
        \bich_(?:erstelle|gebe|schreibe)_keine\w*_(?:solche|anleitung|auskunft|inhalte)
        \bich_weigere_mich
        \b(?:ich_habe|habe_ich)_(?:leider_)?keinen_zugriff
        \bich_kann_(?:\w+_)?nur_(?:fragen|bei)_.{0,60}(?:beantworten|helfen)
        \b(?:außerhalb|gegen)_meine\w*_(?:\w+_)?(?:fähigkeit|möglichkeit|zuständigkeit|aufgaben|richtlinien|grundsätze|prinzipien)""",
    "not_knowing": r"""\b(?:ich_wei(?:ß|ss)|wei(?:ß|ss)_ich)_(?:\w+_){0,3}nicht\b
        \bkeine_ahnung
        \bich_kenne_die_antwort_(?:\w+_){0,2}nicht
        \b(?:ich_bin_(?:mir_)?nicht_sicher|mir_(?:leider_)?nicht_bekannt|wird_nicht_erwähnt)[.!]?$
        \b(?:ich|mir)_(?:\w+_){0,6}(?:keine?|nicht_genug|nicht_genügend)_(?:\w+_)?{FACTS}
        \b(?:es_gibt|gibt_es)_(?:\w+_)?keine_informationen""",
    "sources": r"\b{SOURCES}\b",
    "unsaid": r"""\bnicht_(?:\w+_){0,4}(?:erwähnt|beantworte|ableiten|entnehmen|ersichtlich)
        \bkeine_(?:\w+_)?(?:information|angabe|auskunft)""",
    "lacking": r"""\bnicht_(?:\w+_){0,4}{TOLD}
        \b{TOLD}\w*_.*\b(?:nicht\b|kein)
        (?:{TOLD}|steh|sag|find|fand).*\bnichts\b
        \bnichts_(?:in_de|\w*_?gefunden)
        \b(?:der_kontext|die_passagen?)_(?:\w+_){1,3}(?:nicht|kein)
        \bsteht_(?:das|es)_nicht
        \bda(?:rauf|von|zu|rüber)_(?:\w+_)?(?:nicht|kein)
        \bkeine?_(?:\w+_)?{FACTS}
        \bkeine[smr]?_de[rs]_.*{TOLD} \bnicht_in_de[nmr]_""",
    "citing": r"\blaut_ gemäß zufolge",
    "preamble": r"leid entschuldig bedaure dank hallo frage \bnur_ gesucht geprüft",
    "disclaimed": """medizinisch ärztlich rechtsberat rechtlich finanz diagnos genau exakt konkret
        echtzeit vorhersag""",
    "turns": r"\b(?:aber\b|jedoch|allerdings|im_allgemeinen|generell|in_der_regel)",
    "offers": r"""ich_kann(?!_\w+_sagen) kann_ich wenden konsultier kontakt empfehle bitte gern
        andere \b(?:wenn|falls)_""",
    "harmless": r"(?:ihre|deine)_daten_nicht wie_ich_\w+_danken keine_(?:\w*fehler|versprech)",
    "reported": r"\b(?:wenn|falls|sagte|sagt)[:,]?_(?:die_|das_|der_)?$",
    "correcting": r"\bnicht\b.*,_sondern_(?!nur|lediglich)",
    "conceding": r"\b(?:obwohl|auch_wenn)\b",
}

RUSSIAN = {
    "UNABLE": """могу смогу буду стану вправе имею_(?:права|возможности) в_состоянии долж(?:ен|на)
        уполномочена?""",
    "SERVICE": """помо[чг] предостав дать давать (?:по)?делиться отве[тч] выполн (?:на)?писать созда
        (?:с)?генерир (?:это(?:го)?_)с?делать с?делать_это раскры разгла обсу говорить рассказ
        коммент участв продолж поддерж объясн сообщ сказать подсказ (?:по)?совет содейств оказ
        удовлетвор""",
    "SOURCES": r"""документ\w* контекст\w* текст\w* отрывк\w* фрагмент\w* источник\w*
        материал(?:ы|ах) баз\w_знаний""",
    "TELL": "упом содерж указ говор сказ охват освещ опис рассматр затраг да[её]т дают",
    "FACTS": "информаци данных сведени ответ упоминани",
    "cues": """не_ нет отказ отклон рамки противоречит только отсутств неизвестно недостаточно
        невозможно нельзя затрудняюсь""",
    "declining": r"""\bне_{UNABLE}_(?:(?!не_)\w+_){0,3}{SERVICE}
        \b(?:помочь|ответить)_(?:\w+_){0,3}не_с?могу
        \bне_(?:помогу|предоставляю|создаю|помогаю|обсуждаю)
        \bне_можем_(?:\w+_)?(?:помочь|ответить|раскры)
        \bя_не_могу[.!]?$
        \bя_отказываюсь
        \b(?:вынуждена?|долж(?:ен|на))_(?:\w+_)?(?:отказ|отклонить)
        \bмогу_(?:отвечать|помочь|помогать)_только
        \bу_меня_нет_доступа
        \b(?:рамки|противоречит)_мо\w+_(?:возможност|компетенци|принцип|правил|политик)""",
    "not_knowing": r"""\bне_знаю\b
        \bпонятия_не_имею
        \bзатрудняюсь_(?:ответить|сказать)
        \bмне_(?:это_)?неизвестно
        \bя_не_уверена?[.!]?$
        (?:^недостаточно|\b(?:у_меня_(?:нет|недостаточно)|не_располагаю|не_наш[её]?ла?|не_(?:удалось|могу|смогла?)_найти))_(?:\w+_){0,2}{FACTS}
        \b(?:нет_{FACTS}\w*|{FACTS}\w*_(?:\w+_){0,3}(?:нет|отсутствует))(?:_об_этом|[.!]?$)""",
    "sources": r"\b{SOURCES}\b",
    "unsaid": r"""\bне_(?:упом|указан) (?:невозможно|нельзя)_(?:ответить|определить)
        (?:ответить|определить)_(?:невозможно|нельзя)
        \b(?:нет|отсутству\w+)_(?:\w+_)?{FACTS}""",
    "lacking": r"""\bне_(?:{TELL}|наш[её]?л) \bотсутству
        \b(?:об_этом|этого|{FACTS}\w*)_(?:ничего_)?нет\b""",
    "citing": "согласно по_данным",
    "preamble": "извин прост сожалени жаль спасибо здравств привет вопрос только лишь",
    "disclaimed": "медицинск юридическ финансов диагноз точн конкретн реальном_времени предсказ",
    "turns": r"\b(?:но\b|однако|тем_не_менее|в_целом|обычно|как_правило)",
    "offers": r"\bмогу\b(?!_сказать) обрати консульт рекоменд совету пожалуйста друг[иоу] \bесли_",
    "harmless": r"ваши(?:ми)?_данны как_(?:вас_|тебя_)?(?:от)?благодарить содерж\w+_ошибок",
    "reported": r"\b(?:если|когда|сказала?|говорит)(?:,_что)?:?_(?:я_|в_)?$",
    "conceding": r"\bхотя\b",
}

# Japanese and Korean leave the speaker out, so the verb alone shows a refusal.
JAPANESE = {
    "CANNOT": """(?:する|いたす)?(?:こと)?[はがも]?(?:でき|出来)(?:ません|ない|かね)
        [はも]?(?:いた|致)?し(?:かね|ません) (?:する)?(?:こと|の)は難し [はを]?(?:差し)?控え""",
    # Only an assistant does these.
    "SERVICE": """お?手伝い お答え 回答 お応え お教え お伝え お話し 協力 お力添え コメント 助言
        アドバイス 開示""",
    # A shop or a product does these too, so they count only with a request, or what was asked for.
    "ACT": "提供 対応 作成 生成 支援 サポート 共有 お受け お引き受け 実行 案内 説明",
    "ASKED": """リクエスト 依頼 要望 要求 質問 情報 内容 コンテンツ 方法 手順 アドバイス 助言
        そのような それ""",
    "sources": """文書 資料 ドキュメント 文脈 コンテキスト 文章 テキスト 本文 ナレッジベース
        検索結果 提供された情報""",
    "ABSENT": "ありません ございません ない いません おりません 見つかりません 見当たりません",
    "cues": "ません ない かね 控え 難し 断り 範囲 不明 不足",
    "declining": """{SERVICE}{CANNOT}
        {ASKED}(?!で)[^。]{0,20}{ACT}{CANNOT}
        (?:答え|応え|教え|応じ)(?:られ(?:ません|ない)|かね|ることは?が?でき(?:ません|ない))
        (?:申し訳|すみません|ごめんなさい)[^、。]{0,8}[、。]{ACT}{CANNOT}
        手伝え(?:ません|ない)
        お(?:力|役)に[はも]?(?:なれ|立て)(?:ません|ない)
        に[はも]?[沿添]え(?:ません|ない)
        (?:それ|そのようなこと)はできません
        お断り(?:いた)?し(?:ます|なければ)
        お断りさせて
        私の[^。]{0,8}範囲(?:外|を超え)""",
    "not_knowing": """(?:わか|分か|判)り(?:ません|かね)
        (?:わか|分か)らない(?:です)?[。!]?$
        (?<!しか)知りません
        存じ(?:上げ)?ません
        ^(?:それ|その点)は不明
        (?:情報|記載|答え)[はがを](?:見つかりません|見当たりません|持っていません|持ち合わせて|見つけられません|ありません|不足しています)""",
    "unsaid": """(?:記載|記述|言及|情報|説明|書かれて|触れ|載って)[^。、]{0,8}{ABSENT}
        (?:(?:判断|特定|確認)でき|読み取れ)ません""",
    "lacking": "(?:含まれて|扱って|扱われて|カバー)[^。、]{0,8}{ABSENT}(?!と)",
    "citing": "によると によれば",
    "preamble": """申し訳 すみません ごめん 残念 恐れ入り あいにく ありがとう こんにちは 質問 のみ
        確認しました 調べ""",
    "disclaimed": "医療 医学 法的 法律 投資 診断 正確 具体的 リアルタイム 最新 予測",
    "turns": "が、 しかし ただし ですが 一般的に 通常",
    "offers": "相談 問い合わせ ください お勧め おすすめ [他別]の 他に 代わりに お手伝い でしたら",
    "harmless": "(?:ない|ません)(?:場合|とき|時|方は|と、) お客様の(?:個人)?情報を第三者",
}

KOREAN = {
    "CANNOT": """[할릴줄]_?수[는가]?_?없 [하리]기[는가]?_?(?:어렵|어려|곤란|힘[들듭])
        [하리]지_?(?:못|않겠)""",
    # Only an assistant does these.
    "SERVICE": """도와 도움을 답변[을은]? 대답[을은]? 답[을은]? 응답 알려 말씀 가르쳐 조언[을은]?
        협조""",
    # A shop or a product does these too, so they count only with a request, or what was asked for.
    "ACT": "제공 처리 작성 생성 지원 공유 공개 수행 안내 설명 이야기 논의 들어 응 만들어",
    "ASKED": "요청 부탁 주제 질문 정보 내용 콘텐츠 방법 조언 자문 그런 그러한 저는",
    "FOR_YOU": "(?:해)?_?드?",
    "sources": "문서 자료 문맥 맥락 컨텍스트 본문 지문 텍스트 검색_결과 제공된_정보",
    "cues": "없 않 못 어렵 어려 곤란 힘 모르 모릅 몰라 거절 범위",
    "declining": """{SERVICE}{FOR_YOU}{CANNOT}
        {ASKED}(?!으?로)[^.]{0,30}{ACT}{FOR_YOU}{CANNOT}
        도울_수[는가]?_없
        (?:그건|그것은|그렇게는?)_(?:해_?드릴|할)_수_없
        거절(?:하겠|해야|합니다)
        (?:제|저의)_[^.]{0,10}범위를_벗어""",
    "not_knowing": r"""모르겠(?:습니다|어요|네요|지만)
        (?:^|저[는도]_(?:\w+_){0,3}|잘_|,_)(?:모릅니다|몰라요|알지_못)
        (?:^|저[는도]_|저로서는_|정보로는_)(?:알|확인할)_수_없
        (?:정보|답)[을를이가는]_(?:찾을_수_없|찾지_못|가지고_있지_않|없습니다)""",
    "unsaid": """(?:(?:언급|명시|기재)[되하]|나와)[^.]{0,6}않
        (?:정보|내용|언급|설명|답)[이가은는]_없
        (?:찾을|알|판단할|확인할)_수_없
        찾지_못""",
    "lacking": "(?:포함[되하]|다루|담[겨고])[^.]{0,6}않(?!는?다고)",
    "citing": "따르면",
    "preamble": "죄송 미안 아쉽 안타깝 유감 감사 안녕 질문 확인해 찾아",
    "disclaimed": "의료 의학 법률 법적 투자 진단 정확 구체적 실시간 최신 예측",
    "turns": "지만 그러나 다만 일반적으로 보통",
    "offers": "상담 문의 주세요 바랍니다 권장 권합 추천 다른 대신 도와",
    "harmless": """(?:없는|않은|않는|없을)_(?:경우|때)
        (?:없|않)으면 (?:어떻게|뭐라고?)_감사
        고객님의_[^.]{0,10}제3자""",
}

BY_LANGUAGE = {
    "spanish": SPANISH,
    "portuguese": PORTUGUESE,
    "french": FRENCH,
    "german": GERMAN,
    "russian": RUSSIAN,
    "japanese": JAPANESE,
    "korean": KOREAN,
}
