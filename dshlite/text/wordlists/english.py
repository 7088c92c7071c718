"""English: what its words weigh, which deny, which mean the same, and which rule each other out."""

from . import WordList

ENGLISH = WordList(
    function_words="""
        + − × ÷
        a an the this that these those there here it its itself be do have will would shall should
        can could may might must i me my we us our you your he him his she her they them their
        himself herself themselves yourself of in on at by for with from to into onto as about
        than then so if and or but however although while because also too very just quite really
        please some any such being etc via per currently already still yet now s unfortunately
        sorry hello hi dear kindly simply = ==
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
        != ≠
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
    synonyms="""
        buy: purchase; start: begin commence; finish: complete; help: assist assistance aid
        need: require; allow: permit; ship: dispatch despatch; choose: select
        change: modify alter; fix: repair mend; delete: erase; contact: get_in_touch reach_out
        succeed: success successful successfully go_through; increase: rise go_up
        decrease: go_down; enable: activate turn_on switch_on
        disable: deactivate turn_off switch_off; login: log_in sign_in log_into sign_into log_on
        logout: log_out sign_out; register: sign_up; talk: speak; try: attempt; close: shut
        reply: respond; keep: retain; happen: occur take_place; shout: yell; jump: leap
        throw: toss; cry: weep; hide: conceal; postpone: put_off; restart: reboot
        use: utilize utilise; get: obtain

        big: large huge enormous giant gigantic massive immense; small: little tiny miniature
        fast: quick quickly rapid rapidly swift swiftly speedy
        happy: glad pleased joyful joyous delighted cheerful; sad: miserable sorrowful
        angry: furious irate; afraid: scared frightened fearful; beautiful: gorgeous lovely
        tired: exhausted weary; ill: sick unwell; smart: clever intelligent; rich: wealthy
        difficult: tough; cheap: inexpensive; expensive: costly pricey; dirty: filthy
        strange: weird; whole: entire; sufficient: enough; delicious: tasty; available: in_stock
        free: free_of_charge complimentary; near: close_to nearby
        immediately: right_away instantly straight_away; usually: typically normally generally
        often: frequently; maybe: perhaps; almost: nearly; yearly: annual annually
        mandatory: compulsory

        package: parcel; email: e_mail; phone: telephone; photo: picture photograph
        car: automobile; bike: bicycle; child: kid; father: dad daddy; mother: mom mum mommy
        baby: infant; doctor: physician; lawyer: attorney; movie: film; sofa: couch; taxi: cab
        plane: airplane aeroplane aircraft; television: tv; store: shop; trash: garbage rubbish
        information: info; website: web_site; medicine: medication
        somebody: someone; everybody: everyone; anybody: anyone; grey: gray
        advertisement: ad advert; fridge: refrigerator

        about: approximately roughly; more: >; less: <
        maximum: ≤ <= max at_most up_to no_more_than not_more_than not_exceed
        minimum: ≥ >= at_least no_less_than not_less_than no_fewer_than
        by: no_later_than not_later_than; before: prior_to; also: as_well; whether: whether_or_not
        US: USA u_s u_s_a united_state; UK: u_k united_kingdom; EU: european_union
        UN: u_n united_nations

        dollar: $ usd; euro: € eur; pound: £ gbp; yuan: ¥ rmb cny; yen: jpy; rupee: ₹ inr rs
        percent: % per_cent

        monday: Mon; tuesday: Tue Tues; wednesday: Wed; thursday: Thu Thur Thurs; friday: Fri
        saturday: Sat; sunday: Sun; january: Jan; february: Feb; march: Mar; april: Apr; june: Jun
        july: Jul; august: Aug; september: Sep Sept; october: Oct; november: Nov; december: Dec
    """,
    near_synonyms="""
        can: able; need: have_to need_to require_to necessary; approve: accept; ship: shipment
        deliver: delivery arrive arrival; cancel: cancellation; pay: payment; delete: remove
        increase: raise grow; decrease: reduce fall drop; cut: slice chop; click: tap press
        check: verify inspect review examine; show: display; tell: inform notify; give: provide
        enter: input type_in; find: locate; change: update edit amend adjust; make: create
        fix: resolve solve; return: send_back; track: monitor
        refund: reimburse reimbursement money_back; replace: replacement exchange swap
        reserve: reservation booking booked; recommend: suggest advise; reply: response
        die: dead death; look: watch stare gaze; hold: carry; run: sprint jog; walk: stroll
        cost: price; fee: charge surcharge

        hit: strike knock; fight: battle; clean: cleanse; mix: stir blend; cut: dice
        pull: drag tug; push: shove; catch: grab seize; lift: hoist; jump: hop; smile: grin
        laugh: giggle chuckle; sleep: nap doze; build: construct; destroy: demolish; stay: remain
        collect: gather; discuss: talk_about; explain: clarify; stop: halt cease; lose: misplace
        join: enroll enrol; attach: enclose; enter: fill_in fill_out key_in; call: dial
        expire: run_out lapse; extend: prolong; understand: comprehend; worry: fret
        injure: hurt wound

        good: great excellent nice fine wonderful fantastic; bad: terrible awful horrible
        beautiful: pretty attractive; easy: simple straightforward; difficult: hard
        old: elderly aged; faulty: defective broken; main: primary; safe: secure; soon: shortly
        near: beside next_to; late: delay overdue; angry: mad

        far: far_from far_away far_away_from distant; outside: outdoors outdoor
        inside: indoors indoor; careful: cautious; carefully: cautiously; quiet: silent
        loud: noisy; thin: slim slender skinny; wide: broad; wet: damp moist; cold: chilly
        funny: amusing; famous: renowned; blond: blonde; important: vital crucial essential
        extra: additional; eligible: qualify

        path: trail; rope: cord; beach: shore seashore seaside; grass: lawn; rabbit: bunny
        hat: cap; motorcycle: motorbike; stone: boulder; trick: stunt; friend: pal buddy
        test: exam; job: occupation; clothes: clothing garment; trousers: pants
        bathroom: restroom washroom; student: pupil; luggage: baggage; invoice: bill; plan: tier
        discount: markdown; password: passcode; manual: handbook; agent: representative
        tablet: pill; help: guidance; customer: client shopper buyer
        item: product goods merchandise; problem: issue trouble; error: mistake; company: firm
        employee: staff worker; courier: carrier; coupon: voucher; warranty: guarantee
        home: house; road: street; photo: image; man: guy gentleman; woman: lady
        person: somebody someone; trip: journey; sea: ocean; forest: woods; stone: rock; link: url
        app: application; website: site; UK: britain

        unfortunately: sadly regrettably; sorry: apologize apologise apology
        also: not_only not_just; whether: or_not no_matter
        please: feel_free do_not_hesitate no_worry do_not_worry
    """,
    kinds="""
        person: man woman child adult; child: boy girl baby; man: male; woman: female
        animal: dog cat horse cow sheep pig bird fish monkey rabbit; dog: puppy; cat: kitten
        vehicle: car truck van bus bike motorcycle; device: phone laptop computer printer router
        instrument: piano guitar violin flute drum; food: meat bread rice pasta fruit vegetable
        drink: water tea coffee juice milk beer wine; clothes: shirt jacket coat dress trousers
        room: kitchen bedroom bathroom; ball: football basketball volleyball baseball
        cook: fry boil bake roast grill; pot: pan; dish: bowl plate
    """,
    contrasts={
        # To deny one side is to agree with the other: "not open" is "closed".
        "opposite": """
            open | close
            increase gain up higher upgrade | decrease decline down lower downgrade
            more above over greater exceed | less fewer below under
            high higher highest | low lower lowest
            maximum | minimum more over above exceed
            minimum | less fewer under below
            by within | after later
            succeed approve pass | failure decline
            correct right | wrong
            before earlier early prior | after later late
            early on_time | late
            first | last
            next | previous
            start continue | finish end stop
            enable | disable
            on | off
            to | from
            in into inside | out outside
            login | logout
            add | delete subtract
            win | lose
            profit gain | loss
            deliver | depart departure leave
            ship+ing delivery | pickup
            keep | delete discard
            allow | block
            free | fee cost pay
            need mandatory | voluntary
            public | private
            online | offline
            internal | external
            domestic | international
            automatic automatically | manual manually
            temporary temporarily | permanent permanently
            valid active | expire
            present | absent
            positive | negative
            good better best | bad poor worse worst
            love like enjoy | hate
            happy satisfy | sad angry upset disappoint
            safe | dangerous harmful
            easy | difficult
            fast faster | slow slowly slower
            cheap cheaper | expensive
            big bigger larger largest biggest | small smaller smallest
            long longer longest tall | short shorter shortest
            heavy heavier | light lighter
            strong stronger | weak weaker
            hot warm | cold cool
            wet | dry
            clean | dirty
            full | empty
            new young | old
            alive live survive | die
            benign | malignant
            acute | chronic
            normal | abnormal
            hypertension hyperglycemia | hypotension hypoglycemia
            gross | net
            fix | variable
            include | except
            support | oppose
            same identical | different
            always | rarely seldom sometimes
            all every | some few
            many | few
            top | bottom
            front | back rear behind
            forward | backward
            toward towards | away
            near | far
            sit | stand
            day daytime | night nighttime
            maximize | minimize
            improve | worsen
        """,
        # To deny one of these is not to affirm the other.
        "counterpart": """
            buy | sell
            send | receive
            give | take
            he | she
            push | pull
            import | export
            upload | download
            deposit | withdraw
            credit | debit
            lend | borrow
            landlord | tenant
            left | right
            man boy male mr | woman girl female mrs
        """,
        "weekday": """
            monday | tuesday | wednesday | thursday | friday | saturday | sunday
            weekday | weekend
        """,
        "month": """
            january | february | march | april | May | june | july | august | september \
                | october | november | december
        """,
        "time": """
            yesterday | today tonight | tomorrow
            morning | afternoon evening
            noon | midnight | afternoon | evening
            spring | summer | autumn | winter
            per_second | minute | hourly hour | daily day | weekly week | monthly month \
                | yearly year
            this | next | last
        """,
        "status": """
            approve confirm finish succeed ship+ed deliver+ed active renew | cancel | pending \
                | suspend
            ship+ed | deliver+ed | late
        """,
        "level": """
            high | medium moderate | low
            positive | neutral | negative
        """,
        "comparison": "= == | < | <= ≤ | > | >= ≥",
        "operator": "+ | − | × | ÷",
        "currency": "dollar | euro | pound | yuan | yen | rupee | hkd",
        "colour": """
            red | blue | green | yellow | black | white | grey | pink | purple | brown | orange \
                | gold | silver
        """,
        "direction": "north northern | south southern | east eastern | west western",
    },
)

IRREGULAR_PLURALS = ("men", "women", "children", "people", "feet")
NEGATING_PREFIXES = ("un", "non", "dis", "in", "im", "il", "ir", "de", "mis", "contra")
# These only look as if they had one.
UNPREFIXED = ("under", "unless", "unio", "uniq", "unit", "univ")
