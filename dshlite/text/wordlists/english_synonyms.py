"""English words that are read as another."""

from .layout import WordList

WORDS = WordList(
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
)
