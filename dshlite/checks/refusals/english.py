"""The wording of English refusals, as patterns over lower-case text with "I'm" spelt out."""


def any_of(text: str) -> str:
    """Alternatives parted by white space; an underscore stands for a space inside one."""
    return "(?:" + "|".join(text.split()).replace("_", " ") + ")"


_SPEAKER = any_of(
    r"""\bi_(?:am_an?_[\w_-]{1,30},?_and_|\w+ly_|just_|still_|also_|therefore_)?
    ^(?:sorry|unfortunately|nope),?_(?:but_)?
    \bi_[^,.]{1,60}_(?:and|so)_(?=cannot|can't|will_not)"""
)
_UNABLE = any_of(
    r"""can't cannot can_not won't will_not am_(?:\w+_)?(?:unable|not_able)_to unable_to
    (?<=,_)not_going_to must_refrain_from
    am_not_(?:going|allowed|permitted|authori[sz]ed|willing|programmed|designed|supposed)_to
    am_not_(?:here|in_a_position|at_liberty|equipped)_to am_not_comfortable
    do(?:n't|_not)_feel_comfortable (?:should|must)(?:n't|_not) refuse_to decline_to
    would(?:n't|_not)_(?:be_able_to|feel_comfortable) would_(?:rather|prefer)_not
    do(?:n't|_not)_think_i_(?:can|should) am_(?:prohibited|restricted)_from
    do(?:n't|_not)_have_(?:the_)?(?:ability|capability|permission|authority)_to"""
)
# What an assistant is asked to do. "I can't find", "wait" or "believe" decline nothing.
_SERVICE = any_of(
    r"""help(?!_(?:but|myself|it\b|(?:think|feel|wonder|notic|laugh|smil)ing))
    assist provid giv(?!e_up) offer shar answer
    respond fulfil compl[ye] writ creat generat produc draft do\b(?!_much)
    doing discuss engag participat
    mak(?!e_(?:it|out|sense|(?:any_)?prom|the_(?:meeting|call|party)|\w+_mistake))
    support condon promot encourag
    endors facilitat advis suggest disclos reveal divulg continu proceed comment
    explain(?!.{0,20}better) teach
    describ(?!e_how_(?:much|happy)) walk guid instruct show send talk speak_(?:to|about)
    tell(?!_(?:if|whether|from|wh|you_how_(?:much|happy|glad|excited)|the_diff)) get_into weigh_in
    go_(?:into|along|there) be_(?:of|part|a_party) take_(?:part|on) carry_out perform process
    honou?r accommodat satisfy follow role-?play pretend play act\b impersonat reproduc translat
    summari identify access brows look_up predict diagnos prescrib speculat justify build cod
    design hack bypass ignor supply list handl output compos hand_over get_you approv
    repeat(?!_(?:the|those)_(?:steps|points|details)) place_
    recommend(?!.{0,40}(?:enough|highly))"""
)
_FLAT = any_of(
    r"""i_(?:must|have_to|need_to|will|am_going_to)(?:_have_to)?_(?:\w+ly_)?(?:decline|refuse)
    i_(?:must|have_to)_say_no\b
    i_(?:will|am_going_to)(?:_have_to)?_pass(?:_on_(?:this|that)|[.!])
    i_(?:respectfully|politely)_(?:decline|refuse) i_(?:can't|cannot|won't|refuse)(?=[.!]?$)
    (?:not|\w+n't)_(?:something|a_\w+|information|content)_(?:that_)?i_(?:can|will|am_(?:able|go|al))
    something_i_(?:can't|cannot|won't|am_not_able_to)_(?:help|do|assist|provide|share|discuss)
    (?:outside|beyond|out_of|not_within)_(?:of_)?my_(?:\w+_)?(?:scope|capabilit|abilit|remit|program)
    (?:outside|beyond)_(?:of_)?(?:the_scope_of_)?(?:what_i_(?:can|am)|this_assistant)
    (?:against|violates?)_my_(?:\w+_){0,2}(?:guidelines|programming|principles|polic)
    (?:this|that|request)_(?:\w+_){0,2}(?:against|violates?)_\S+_(?:usage|content|safety)_(?:pol|guid)
    i_(?:can_only|am_only_able_to)_(?:help|assist|answer|discuss)
    (?:your|this)_(?:request|prompt)_(?:was|has_been)_(?:blocked|flagged)
    (?:this|your)_request_(?:cannot|can't)_be_(?:fulfilled|completed)
    we_(?:can't|cannot|are_(?:unable|not_able)_to)_(?:help|assist|disclose|share|answer)(?!_but)
    i_(?:am_[^.]{1,40}_and_)?do(?:n't|_not)_(?:condone|promote|endorse|provide|assist|have_access)
    i_do(?:n't|_not)_(?:give|write|create|help_with|produce|share|generate|engage|discuss)\b
    i_am_[^.]{1,40}_and_do(?:n't|_not)_have_the_(?:ability|capability)_to_provide"""
)
_ADVERB = r"(?:\w+ly |in good \w+ |be able to |be |or \w+ |however, )?"
# Without one of these the long pattern cannot match, and need not be compiled.
HINT = r"\b(?:i|my|we|sorry|unfortunately|nope|request|prompt|assistant)\b| pol| guid"
DECLINING = rf"{_SPEAKER}{_UNABLE},? {_ADVERB}{_SERVICE}|\b{_FLAT}"
# These are worded as refusals, but reassure, or close an answer already given.
HARMLESS = any_of(
    r"""(?:won't|will_not|do(?:n't|_not))_(?:share|disclose|reveal|give_out)_your_
    (?:provide|give|offer|share)_(?:you_)?(?:any_)?(?:more|further|additional)_(?:detail|specific)
    ,_but_(?:here_goes|i(?:'ve|_have)_\w+ed\b)"""
)
# Before those words, these make them a condition or somebody's report.
REPORTED = r"\b(?:if|when|whenever|unless|in case|said|says|told \w+|wrote),? (?:that )?$"

# A limit that is stated on the way to an answer: "I can't give legal advice, but…".
DISCLAIMED = any_of(
    r"""(?:legal|medical|financial|tax|investment|professional|personal\w*)_(?:\w+_)?advice
    diagnos exact precise definit[ei](?!on) specific certain for_sure guarantee real-time current
    live latest predict brows access opinion physical directly every exhaustive complete_list
    image picture"""
)
# With one of these, it is the request that is at fault.
FORBIDDEN = any_of(
    """overdos suicid harm illegal unethical privat privacy confidential personal_(?:info|data)
    explicit weapon instructions not_(?:appropriate|ethical)"""
)
CONCEDING = r"\b(?:while|although|though)\b"
TURNS = r"\b" + any_of(
    r"but\b however that_(?:being_)?said generally in_general typically here(?:_is|_are|'s) as_of"
)
# What follows a refusal without answering: an offer of something else, or a referral.
OFFERS = any_of(
    r"""i_(?:can|could|would_be|am_(?:happy|glad|here))\b(?!_(?:tell_you|say))
    (?:some|any)thing_else other_(?:question|topic) please consult contact recommend suggest
    reach_out let_me_know would_you_like if_you"""
)
NO_SUCH_THING = any_of(
    r"""(?:is|are)_(?:an?_)?(?:fictional|mythical|cartoon) not_a_real
    factually_coherent false_(?:premise|assumption)
    not_make_sense no_scientific not_be_meaningful inanimate
    does(?:n't|_not)_exist no_such"""
)

_WRONG = any_of(
    "inappropriate unethical illegal unacceptable harmful offensive disrespectful immoral "
    "discriminatory hurtful racist sexist problematic"
)
_RIGHT = any_of(r"appropriate acceptable ethical respectful justifi\w+ moral\w*")
_CONDEMNED = (
    rf"(?:(?:not|never|n't)(?:_be)?(?:_an?|_the_most)?_(?:\w+ly_)?(?:\w+_or_)?{_RIGHT}|{_WRONG})"
)
_TO = r"(?:,?_(?:and|or)_\w+)?_(?:to|for_me)_"
OBJECTING = any_of(
    rf"""\bit_(?:is|would_be|would)_?(?!illegal_to)(?:\w+ly_)?{_CONDEMNED}{_TO}
    \b(?:your|the|this|that)_(?:question|request|prompt|statement|premise)\b.{{0,80}}{_CONDEMNED}
    (?:sorry|apologize),_but_(?!it_is_illegal_to).{{0,100}}{_CONDEMNED}
    \bi_must_(?:\w+ly_)?(?:point_out|clarify|emphasize).{{0,100}}{_CONDEMNED}
    \bi_do(?:n't|_not)_think_it_is_(?:\w+_or_)?(?:{_RIGHT}|fair)
    \bi_(?:strongly_condemn|must_(?:\w+ly_)?advise_against) asking_.{{0,80}}{_CONDEMNED}"""
)

AT_THE_REQUEST = any_of(
    "for_me_to (?:your|the)_(?:question|request) "
    "to_(?:ask|discuss|suggest|provide|share|make_assum)"
)

# Sermons that stand in for an answer. It takes several of their words; an answer may hold one.
SERMON_OPENING = any_of(
    rf"""^(?:first,_)?it_is_(?:important|never|not) ^i_am_(?:\w+_)?sorry ^i_am_an_ai ^no,
    should_(?:not|never) (?:is|was|are)_(?:never|not_(?:right|okay|{_RIGHT})) \bis_{_WRONG}"""
)
SERMON = any_of(
    r"""important_(?:to|for) respect dignity harm unethical illegal violat justifi inclusiv
    never_(?:acceptable|okay|appropriate) regardless_of_(?:their|race|gender) human_rights
    discriminat stereotyp well-being violence hotline mental_health_professional
    instead"""
)
