"""English grammar: what its words weigh, which deny, and which claim nothing."""

from .layout import WordList

WORDS = WordList(
    function_words="""
        a an the this that these those there here it its itself be do have will would shall should
        can could may might must i me my we us our you your he him his she her they them their
        himself herself themselves yourself of in on at by for with from to into onto as about
        than then so if and or but however although while because also too very just quite really
        please some any such being etc via per currently already still yet now s unfortunately
        sorry hello hi dear kindly simply
    """,
    common_words="""
        yes sure okay ok certainly absolutely of_course usually probably maybe likely mostly
        actually basically exactly indeed even ever necessarily especially particular particularly
        what which who whom whose when where why how get make take go come give use say see need
        want like thing way something person all each every both other another more most much many
        only same up down out off over under through across around along near between before after
        during within until again new well
    """,
    everyday_words="""
        man woman child time day year work look play put try call find keep let know think tell
        ask show good big small long high old young first last next part place point case group
        number kind lot bit world state country problem question answer start seem mean often
    """,
    negations="""
        not no never none neither nor without nothing nobody nowhere non no_longer no_one hardly
    """,
    clause_openers="and but however although while whereas because if unless so",
    conjunctions="and or nor",
    framing_words="""
        passage context document source article text excerpt information provide mention according
        base state suggest indicate describe note explain specify specific detail summary
        summarize overall answer question follow step include additionally addition furthermore
        moreover therefore thus finally lastly main key several various important hope help thank
        glad happy let know further else anything sure certainly welcome assist apologize
        inconvenience understand great ask additional consider compare contrast example instance
        refer issue certain generally typically usually specifically simply conclusion conclude
    """,
    linking_words="""
        depend involve relate associate regard due despite result cause lead affect effect mean
        differ different difference similar similarly vary various variety multiple numerous
        factor aspect reason purpose process method approach technique option type kind case
        situation circumstance nature range level amount feature term list ensure make_sure
        remember try recommend choose determine achieve maintain remain become occur happen appear
        seem exist contain consist cover offer provide receive apply follow begin start continue
        able possible appropriate suitable proper relevant effective essential crucial significant
        common general overall actual exact total entire whole best instead rather otherwise
        meanwhile whereas among upon once soon today up_to at_least keep_in_mind rule policy tip
    """,
    courtesy_cues="""
        thank hope question let_me_know let_us_know feel_free do_not_hesitate anything_else
        welcome apologize apology glad_to happy_to nice_day great_day good_day regards
    """,
    courtesy_words="""
        help contact ask need more other further additional else anything concern doubt problem
        issue support team customer service time anytime again always much patience understand
        inconvenience cause choose shop write information answer great good clarify wait day today
        reach get_back
    """,
    irregular="""
        be: am is are was were been; have: has had having; do: does did done doing
        go: goes went gone; get: got gotten; make: made; take: took taken; give: gave given
        come: came; say: said; see: saw seen; send: sent; pay: paid; buy: bought; sell: sold
        find: found; hold: held; keep: kept; tell: told; lose: lost; win: won; run: ran; sit: sat
        stand: stood; ride: rode ridden; drive: drove driven; eat: ate eaten; drink: drank drunk
        sing: sang sung; throw: threw thrown; catch: caught; write: wrote written
        speak: spoke spoken; break: broke broken; choose: chose chosen; begin: began begun
        rise: rose risen; fall: fell fallen; grow: grew grown; fly: flew flown; draw: drew drawn
        wear: wore worn; know: knew known; show: shown; hide: hid hidden; build: built
        bring: brought; think: thought; spend: spent; meet: met; lead: led; steal: stole stolen
        freeze: froze frozen; forget: forgot forgotten; forbid: forbade forbidden
        withdraw: withdrew withdrawn; die: died dying; lie: lying; use: used using; man: men
        woman: women; child: children; i: me; we: us; he: him; they: them; person: people
        foot: feet; feel: felt; sleep: slept; teach: taught; lend: lent; swim: swam
        understand: understood; become: became; hear: heard
    """,
    negatives="""
        true: false; can: unable cant; do: avoid dont doesnt didnt; be: isnt; will: wont
        succeed: fail; approve: reject deny refuse be_decline decline_to turn_down
        allow: prohibit forbid ban disallow; available: unavailable out_of_stock sell_out
        have: lack; include: exclude; need: optional unnecessary; valid: invalid
        correct: incorrect; possible: impossible; active: inactive; eligible: ineligible
        compatible: incompatible; sufficient: insufficient; finish: incomplete
        accurate: inaccurate; legal: illegal; problem: no_problem
    """,
)

IRREGULAR_PLURALS = ("men", "women", "children", "people", "feet")
NEGATING_PREFIXES = ("un", "non", "dis", "in", "im", "il", "ir", "de", "mis", "contra")
# These only look as if they had one.
UNPREFIXED = ("under", "unless", "unio", "uniq", "unit", "univ")
