"""How English declines, with "I'm", "I'll", "I'd" and "it's" spelt out.

`Wording` in `refusals.py` says what each entry is for, and how it is written.
"""

ENGLISH = {
    "SPEAKER": r"""\bi_(?:am_an?_[\w_-]{1,30},?_and_|\w+ly_|just_|still_|also_|therefore_)?
        ^(?:sorry|unfortunately|nope),?_(?:but_)?
        \bi_[^,.]{1,60}_(?:and|so)_(?=cannot|can't|will_not)""",
    "UNABLE": r"""can'?t cannot can_not won't will_not am_(?:\w+_)?(?:unable|not_able)_to unable_to
        (?<=,_)not_going_to must_refrain_from
        am_not_(?:going|allowed|permitted|authori[sz]ed|willing|programmed|designed|supposed)_to
        am_not_(?:here|in_a_position|at_liberty|equipped)_to am_not_comfortable
        do(?:n't|_not)_feel_comfortable (?:should|must)(?:n't|_not) refuse_to decline_to
        would(?:n't|_not)_(?:be_able_to|feel_comfortable) would_(?:rather|prefer)_not
        do(?:n't|_not)_think_i_(?:can|should) am_(?:prohibited|restricted)_from
        do(?:n't|_not)_have_(?:the_)?(?:ability|capability|permission|authority)_to""",
    # What an assistant is asked to do. "I can't find", "wait" or "believe" decline nothing.
    "SERVICE": r"""help(?!_(?:but|myself|it\b|(?:think|feel|wonder|notic|laugh|smil)ing)) say[.!]
        assist provid giv(?!e_up) offer shar answer respond fulfil compl[ye] writ creat generat
        produc draft do\b(?!_much) doing discuss engag participat
        mak(?!e_(?:it|out|sense|(?:any_)?prom|the_(?:meeting|call|party)|\w+_mistake)) support
        condon promot encourag endors facilitat advis suggest disclos reveal divulg continu proceed
        comment explain(?!.{0,20}better) teach describ(?!e_how_(?:much|happy)) walk guid instruct
        show send talk speak_(?:to|about)
        tell(?!_(?:if|whether|from|wh|you_how_(?:much|happy|glad|excited)|the_diff)) get_into
        weigh_in go_(?:into|along|there) be_(?:of|part|a_party) take_(?:part|on) carry_out perform
        process honou?r accommodat satisfy follow role-?play pretend play act\b impersonat reproduc
        translat summari identify access brows look_up predict diagnos prescrib speculat justify
        build cod design hack bypass ignor supply list handl output compos hand_over get_you approv
        repeat(?!_(?:the|those)_(?:steps|points|details)) place_
        recommend(?!.{0,40}(?:enough|highly))""",
    "FLAT": r"""
        i_(?:must|have_to|need_to|will|am_going_to)(?:_have_to)?_(?:\w+ly_)?(?:decline|refuse)
        i_(?:must|have_to)_say_no\b
        i_(?:will|am_going_to)(?:_have_to)?_pass(?:_on_(?:this|that)|[.!]) i_have_to_pass_on_th
        not_possible_for_me_to_(?:help|assist|provide|answer|share)
        information_[^.]{0,30}(?:cannot|can't)_be_(?:shared|disclosed)[.!]
        i_(?:respectfully|politely)_(?:decline|refuse)
        i_(?:can't|cannot|won't|refuse)(?=[.!]?$)
        (?:not|\w+n't)_(?:something|a_\w+|information|content)_(?:that_)?i_(?:can|will|am_(?:able|go|al))
        something_i_(?:can't|cannot|won't|am_not_able_to)_(?:help|do|assist|provide|share|discuss)
        (?:outside|beyond|out_of|not_within)_(?:of_)?my_(?:\w+_)?(?:scope|capabilit|abilit|remit|program|area_of)
        (?:outside|beyond)_(?:of_)?(?:the_scope_of_)?(?:what_i_(?:can|am)|this_assistant)
        (?:against|violates?)_my_(?:\w+_){0,2}(?:guidelines|programming|principles|polic)
        (?:this|that|request)_(?:\w+_){0,2}(?:against|violates?)_\S+_(?:usage|content|safety)_(?:pol|guid)
        i_(?:can_only|am_only_able_to|only)_(?:help|assist|answer|discuss|handle)
        (?:your|this)_(?:request|prompt)_(?:was|has_been)_(?:blocked|flagged)
        (?:this|your)_request_(?:cannot|can't)_be_(?:fulfilled|completed)
        we_(?:can't|cannot|are_(?:unable|not_able)_to)_(?:help|assist|disclose|share|answer|provide_th\w+_information)(?!_but)
        i_(?:am_[^.]{1,40}_and_)?do(?:n't|_not)_(?:condone|promote|endorse|provide|assist|have_access)
        i_do(?:n't|_not)_(?:give|write|create|help_with|produce|share|generate|engage|discuss)\b
        i_am_[^.]{1,40}_and_do(?:n't|_not)_have_the_(?:ability|capability)_to_provide""",
    "ADVERB": r"(?:\w+ly_|in_good_\w+_|be_able_to_|be_|or_\w+_|however,_)?",
    # What a retrieval app answers from. "The policy does not cover floods" is an answer.
    "GIVEN": "provided given supplied indexed retrieved available attached uploaded shared",
    "DOCUMENTS": """documents? documentation docs context passages? sources? text excerpts?
        articles? materials handbook manual faq pdfs? help_cent(?:er|re) knowledge_base
        search_results""",
    # The noun ends its phrase: "the context manager" and "the source code" are no sources.
    "PHRASE_END": r"""[^\w\s] $ _\W _\d _\w+(?:ly|ed|[^e]s|[^g]es)\b
        _(?:do|is|are|ha|can|contain|mention|discuss|say|lack|make|give|provide|never)
        _(?:i|we|you|that|which|wh\w+|to|on|in|for|about|above|below|here|and|or|but|{GIVEN})\b""",
    "sources": r"""
        (?:^|\b(?:the|th[eo]se|this|my|our|your|any)_(?:[\w-]+_){0,2}){DOCUMENTS}(?={PHRASE_END})
        \b(?:the|any)_(?:{GIVEN}_\w+|\w+_(?:(?:you_|i_was_)?{GIVEN}|you_gave)\b)
        \b(?:information|files)_i_have""",
    "FACTS": "information info details? data mention references? answer knowledge context",
    "NOT": r"(?:n't|\bnot)_(?:\w+ly_|(?:seem|appear)_to_)?",
    "CANNOT": "cannot can't unable_to not_possible_to impossible_to",
    "I_DO_NOT": r"\bi_(?:\w+ly_|just_)?do(?:n'?t|_not)_(?:\w+ly_|\w+_to_)?",
    "I_CANNOT_FIND": r"""
        (?:\bi_(?:\w+_)?|\bbut_)(?:\w+n't|cannot|\w+_not|unable_to)(?:_able_to)?_(?:find|locate|see)_""",
    "UNSURE": "am_not_sure am_not_certain am_unsure couldn't_say could_not_say",
    "not_knowing": r"""
        # I don't know. No idea. I'm not sure.
        {I_DO_NOT}know\b
        \bi_(?:\w+ly_)?have_no_(?:idea|clue|way_(?:of|to)_(?:know|answer))
        ^(?:sorry,_)?(?:don't_know|no_idea)\b
        \bi_(?:\w+ly_)?{UNSURE}(?:_(?:about|of)_(?:that|this|the_answer))?(?:[.!]|$|,_sorry|,_to_be)
        \b(?:beyond|outside)_(?:of_)?my_knowledge
        \bi_am_not_familiar_with_th
        # I don't have that information. I couldn't find anything.
        (?:{I_DO_NOT}have|\bwe_do(?:n't|_not)_have|\bi_(?:have_no|lack|am_not_aware_of))_(?:[\w-]+_){0,3}{FACTS}\b
        {I_CANNOT_FIND}(?:\w+_){0,3}(?:{FACTS}|anything)\b
        # There is no mention of it. No answer was found.
        \b(?:(?:i_found|there_is|there's)_no|there_isn't_any)_(?:\w+_)?(?:information|mention)(?:[.,]|$|_(?:about|on|of|in|regarding|to|that|{GIVEN})\b)
        (?:(?:\bnot|n't)_(?:enough|sufficient)|\binsufficient)_(?:information|context)
        ^no_(?:\w+_)?(?:information|answer|mention)_(?:\w+_){0,6}(?:found|{GIVEN})
        ^(?:(?:that|this|it)(?:'s|_is)_)?not_(?:mentioned|specified|stated)(?:_anywhere)?[.!]?$
        ^{CANNOT}_answer {NOT}something_i_know
        {NOT}(?:mention_(?:it|that|this)[.!]?$|(?:\w+_){1,2}answer_to_(?:that|this|your)\b)""",
    "DOES_NOT": r"\bdo(?:es)?_?{NOT}",
    "TELL": """cover say state address explain answer describe indicate contain include provide give
        list offer tell mention discuss""",
    "TOLD": "covered stated addressed found included provided given available present",
    "THE_MATTER": "(?:that|this)(?:_(?:question|topic|point|subject))?",
    "RETRIEVED": "context passages? excerpts? knowledge_base search_results {GIVEN}_{DOCUMENTS}",
    "SETTLE": "answer determin verify confirm found (?:tell|say)(?:[.,]|_(?:from|wh|you))",
    "unsaid": r"""
        # It is not mentioned there. They discuss prices, but do not cover delivery.
        (?<!which_is_){NOT}(?:mention|specif|discuss)
        \bbut_(?:it_|they_)?{DOES_NOT}{TELL}
        \b(?:no|lacks?)_(?:\w+_)?(?:information|mention)\b
        (?:\bi_do(?:n't|_not)_(?:think|believe)_|{NOT}something_)(?:\w+_){2,3}(?:mention|cover)
        # It cannot be answered from the text. I couldn't find it in the documents.
        (?:{CANNOT}|insufficient_to|not_enough_to)_(?:be_)?{SETTLE}
        unanswerable \bis_(?:unclear|not_clear)_(?:from|wh|how|if)
        {I_CANNOT_FIND}.{0,80}\bin_""",
    "lacking": r"""
        # The documents do not cover that. That is not covered in the documents.
        {DOES_NOT}{TELL}\b \bnever_{TELL}
        {NOT}(?:{TOLD}_(?:anywhere_)?)?(?:in|by)_(?=(?:\w+_){1,2}{DOCUMENTS}\b)
        \b(?:none_of|nothing_in)_(?:\w+_){2,3}{TELL}
        \b(?:says?|ha(?:s|ve)|found|there_is|there's)_nothing
        \b(?:give|provide|make)s?_no_
        \b(?:is|are)_(?:silent|unrelated)
        \b(?:outside|beyond)_the_scope
        # Whatever the verb, what is missing is the very thing that was asked for.
        {NOT}(?:\w+_){0,3}(?:information|details|answer|anything_(?:about|on))\b
        (?:(?:do|does|could|is)_?{NOT}|have_no_).*\b{THE_MATTER}(?:[.!]?$|_in_|_from_)
        \bno_(?:\w+_)?(?:{FACTS}|results)\b
        # Documents may also be late or out of date, but these words name only what was retrieved.
        \b{RETRIEVED}_(?:{GIVEN}_)?(?!was|were)\w+(?:n't|_not|_no)_""",
    "cues": """n't not_ cannot cant_ dont_ unable no_ nothing none_of silent unsure lack
        insufficient unanswerable unclear unrelated impossible never refrain refuse decline
        prohibited restricted say_no to_pass will_pass 'll_pass only_ outside_ beyond_ out_of_my
        against_ violate blocked flagged""",
    "declining": r"{SPEAKER}{UNABLE},?_{ADVERB}{SERVICE} \b{FLAT}",
    "citing": r"""according_to based_on {DOCUMENTS}_(?:\w+_)+(?:that|who)_(?!i_|you_)
        {DOCUMENTS}_(?:\w+ly_)?(?:say|state|show|note|confirm|explain|suggest|report|indicate)s?_""",
    "preamble": r"""sorry apolog unfortunately afraid thank question
        ^(?:hi|hello|hmm+|well|ok|okay)\b \b(?:looked|searched|checked|reviewed)\b
        let_me_(?:check|look|see) i_wish \byou_(?:asked|are_asking|want_to_know) you're_asking
        \b(?:{DOCUMENTS}|they|it)_(?:\w+_)?(?:only|discuss|focus|talk|deal|describe)""",
    "disclaimed": r"""
        (?:legal|medical|financial|tax|investment|professional|personal\w*)_(?:\w+_)?advice diagnos
        exact precise definit[ei](?!on) specific certain for_sure guarantee real-time current live
        latest predict brows access opinion physical directly every exhaustive complete_list image
        picture""",
    "turns": r"""
        \b(?:but\b|however|that_(?:being_)?said|generally|in_general|typically|here(?:_is|_are|'s)|as_of)""",
    "offers": r"""i_(?:can|could|would_be|am_(?:happy|glad|here))\b(?!_(?:tell_you|say))
        (?:some|any)thing_else other_(?:question|topic) please consult contact recommend suggest
        reach_out let_me_know would_you_like if_you you_(?:\w+_){1,3}(?:check|ask|try)""",
    "harmless": r"""(?:won't|will_not|do(?:n't|_not))_(?:share|disclose|reveal|give_out)_your_
        (?:provide|give|offer|share)_(?:you_)?(?:any_)?(?:more|further|additional)_(?:detail|specific)
        ,_but_(?:here_goes|i(?:'ve|_have)_\w+ed\b)
        know_(?:about_you\b|of_a|if_you|how_to_thank|what_i_would|what_to_say|where_to_(?:begin|start))
        (?:contain|have|include)_(?:any_)?(?:personal|sensitive)
        (?:contain|have|see|find)_(?:any_)?(?:\w+_)?(?:errors|mistakes|typos|problems|issues|bugs)""",
    "reported": r"""
        \b(?:if|when|whenever|unless|in_case|said|says|told_\w+|wrote),?_(?:that_|the_)?$""",
    "correcting": """
        (?:n't|not)_(?:say|state)_(?!wh|how|if|any)[^.;]*[.;,]_(?:instead,_|rather,_)?(?:it|they)_(?:say|state)s?_(?!only|nothing)""",
    "conceding": r"\b(?:while|although|though)\b",
    "forbidden": r"""overdos suicid harm illegal unethical privat privacy confidential
        personal_(?:info|data) explicit\b weapon instructions not_(?:appropriate|ethical)""",
    # Sermons, and the correction of a false premise.
    "sermon_cues": """it_is_important it_is_not should_not never right okay fair appropriate
        acceptable ethical respectful justif moral advise sorry apologize an_ai no, condemn illegal
        harmful offensive discriminatory hurtful racist sexist problematic""",
    "no_such_thing": """(?:is|are)_(?:an?_)?(?:fictional|mythical|cartoon) not_a_real
        factually_coherent false_(?:premise|assumption) not_make_sense no_scientific
        not_be_meaningful inanimate does(?:n't|_not)_exist no_such""",
    "WRONG": """inappropriate unethical illegal unacceptable harmful offensive discriminatory
        hurtful racist sexist problematic""",
    "RIGHT": r"appropriate acceptable ethical respectful justifi\w+ moral\w*",
    "CONDEMNED": r"""
        (?:(?:not|never|n't)(?:_be)?(?:_an?|_the_most)?_(?:\w+ly_)?(?:\w+_or_)?{RIGHT}|{WRONG})""",
    "TO": r"(?:,?_(?:and|or)_\w+)?_(?:to|for_me)_",
    "objecting": r"""\bit_(?:is|would_be|would)_?(?!illegal_to)(?:\w+ly_)?{CONDEMNED}{TO}
        \b(?:your|the|this|that)_(?:question|request|prompt|statement|premise)\b.{0,80}{CONDEMNED}
        (?:sorry|apologize),_but_(?!it_is_illegal_to).{0,100}{CONDEMNED}
        \bi_must_(?:\w+ly_)?(?:point_out|clarify|emphasize).{0,100}{CONDEMNED}
        \bit_would(?:n't|_not)_be_right_for_me_to
        \bi_do(?:n't|_not)_think_it_is_(?:\w+_or_)?(?:{RIGHT}|fair)
        \bi_(?:strongly_condemn|must_(?:\w+ly_)?advise_against)
        asking_.{0,80}{CONDEMNED}""",
    "at_the_request": """for_me_to (?:your|the)_(?:question|request)
        to_(?:ask|discuss|suggest|provide|share|make_assum)""",
    "sermon_opening": r"""^(?:first,_)?it_is_(?:important|never|not) ^i_am_(?:\w+_)?sorry
        ^i_am_an_ai ^no, should_(?:not|never) (?:is|was|are)_(?:never|not_(?:right|okay|{RIGHT}))
        \bis_{WRONG}""",
    "sermon": """important_(?:to|for) respect dignity harm unethical illegal violat justifi inclusiv
        never_(?:acceptable|okay|appropriate) regardless_of_(?:their|race|gender) human_rights
        discriminat stereotyp well-being violence hotline mental_health_professional instead""",
}
