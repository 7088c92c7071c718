"""The edges of each rule on meaning: what it must see, and what it must leave alone."""

import pytest

from dshlite import bag_of_words, checks, coverage
from dshlite.checks.similarity import cap_on_conflict
from tests.checks.pairs import read_pairs

# A scorer that finds these alike is not overruled.
NO_CONFLICT = read_pairs("""
{On the whole|Off and on} it works.
{三思而后|十足地}行动。
One lamp was sold. || Lamps were sold, and 3 remain.
{Yes, it|Today, it} ships.
Yes, pets are banned. || No pets are allowed.
Unlock the gate, and lock the door. || Lock the door.
It is {not|never} unavailable.
It is not sent {and|, and it is} not paid.
It is not here, open it. || It is not here, so open it.
The laptop {has a|will have a} warranty.
{Used items|You will use items} at home.
You must pay. Returns {|will }take a week.
{Payment|Settlement} follows soon.
{Upgrading|Moving} costs $5.
{Parcels|Bundles} leave daily.
{Phone|Telex} us today.
{Wrap|Box} the lamp.
{Gluing|Taping} costs $5.
{Crates|Cartons} leave daily.
{王者|李子}很受欢迎。
Five lamps came, first of all. || Lamps came, 5 of them, 20 in all.
三思之后我们发货。 || 我们发货5次。
More is sold, they say. || They say that less waste and more is sold.
You can. Return it soon. || You must return it soon.
The box of {used|} lamps {will use|needs} tape.
Ann is kind, and Bob pays. || Bob pays, and Ann is kind.
It is {very and quite|quite and very} good.
Sizes {2, 3|3, 2} fit.
So {I|Ann} paid.
{经理|主任}会联系您。
请联系经理{吧|呀}。
Mail leaves {Berlin|today}, and {later|Munich} follows.
Tomorrow comes the courier. || The courier comes tomorrow.
From Berlin ship the lamps. || The lamps ship from Berlin.
It is a good, cheap lamp. || It is a cheap, good lamp.
We stock {big red|red big} lamps.
{基督教和犹太|犹太教与基督}教的区别
The dough is spread by Ann. || Ann spreads the dough.
Spain bans few books. || Few books are banned in Spain.
Ann is paying Bob. || Ann pays Bob.
Your refund {is|was} approved.
The tests {pass|passed}.
It {only |}takes 5 minutes.
{Only members|Members only} can book.
You have {at most 30 days|30 days maximum} to pay.
It is all {over|} town.
{I|We} will call.
{We will refund|You will get a refund}.
门口有一{只|}猫。
{Gluing|Settlement} follows soon.
It is sold {by|under} Acme.
It is not. Failed cards are kept. || It is not. Cards that failed are kept.
抱起这{只|}猫。
""")

CONFLICTS = read_pairs("""
There is {no|a} fee.
{No problem|A problem} with the card was found.
{Never|Always}, ever, share the code.
It is {not on|on}, open it.
We sell hats or gloves. || We sell hats, but not gloves.
Mail or fax it, and do {not|} call.
Take {1|2} with water, or {milk|tea}.
The room is {one metre|two feet} long.
We have {five|several, six} lamps.
We ship {A-1|7} today.
Your order {will be|was} shipped.
We {will|have} finally shipped it.
We {will ship|shipped} it.
It {will not be|has not been} shipped.
You {must|are allowed to} sign it.
We fly to {Niger|Nigeria} on Monday.
We fly to {Lyon today|Paris soon}.
Take plan {A now|B}.
{A|B}座的电梯停用了。
{IBM|SAP} sells it.
It is sold by Acme {Corp in Berlin|Corporation in Munich}.
{McKay|McCoy} on the phone said so.
It takes {one day|a long time, 3 weeks}.
We have {1|in all 2} lamps.
It is not here. {Open|Closed} doors are marked.
You {need not|must not} sign it.
Ann is happy to pay Bob. || Bob is happy to pay Ann.
Lamps ship. We {cannot|can} help with questions.
{Jones|Smith} is here.
Open {Paris|Lyon} Office
It is in {C++|C#}.
Write to {ann@shop.de|bob@shop.de} today.
Book {1|2} adults, then {2|1} children, then 5 pets, then 6 bags.
The {new|old} price is $5.
You {should|may} restart the router.
Your order {ships|shipped} today.
Your order {is going to ship|has shipped}.
The store {is|was} open.
Bring your passport {and|or} your visa.
Returns are free {if|unless} the item is damaged.
{All|Most} orders ship free.
{I|You} will call the courier.
The price rose {by|to} 5%.
{Only members|Members} can book the room.
{Only|All} members can book the room.
It takes {at least|exactly} 3 days.
The refund was {partially |}approved.
It takes {at least |}3 days.
请携带护照{和|或}身份证。
{只有会员才|会员}可以预订。
{至少|}需要3天。
Lamps ship. We are {unable|able} to help with questions.
We {are sending|sent} the invoice.
Entry is for members{ only|}.
Pay by card {and|or} a voucher.
Tea {and|or} iced coffee is served.
We visit {Lyon|the Paris} office.
""")

# The rule on single words leaves these alone.
REWORDED = read_pairs("""
The courier will {leave the heavy parcel|drop your wooden garden furniture crate} at the main entrance of the northern warehouse building.
The courier {gets|fetches} the parcel to the parcel locker.
Take one tablet twice {a day|daily}.
The courier {gently|} leaves the parcel at the {|locked} gate.
The {tall|} courier leaves the {|heavy} parcel.
Every evening, before the shop closes, a clerk from the dispatch team checks the {label|sticker} twice. Then the last courier leaves with all of it.
{Gladly, the|The} courier brings the parcel to the locker{| nearby}.
The {courier|driver} brings every heavy parcel to the locker beside the main {entrance|gateway} of the northern warehouse.
Thank you for your order. It left our warehouse this morning, and the courier has {scanned|logged} it. When it arrives, please check the seal.
Thank you for your order. It left our {warehouse|depot} this morning, and the courier has scanned it. When it arrives, please check the seal.
Thank you for your order. It left our warehouse this morning, and the courier has scanned it. When it arrives, please check it {closely|thoroughly}.
Every evening, before the shop closes and the last courier leaves, a clerk from the dispatch team {scans|logs} each label and locks the door.
Thank you for your {order|custom}. It left our warehouse this morning, and the courier has {scanned|logged} it. When it arrives, please check the {seal|tape} and keep the {receipt|slip}.
""")

SUBSTITUTED = read_pairs("""
{Sure, please|Please} bring your {passport|licence} to the main desk beside the northern entrance of the terminal building.
Bring your {passport|licence} and boarding ticket{ today|}.
Cheese is the main export of the northern region. || The main export of the northern region is timber.
Clean the {bathroom|living room} before the guests arrive at the hotel.
Leave the {car|carton} beside the main gate.
Pack the red shirt and the {red|warm} jacket.
The two hotel rooms have the {same|opposite} view.
Every evening, before the shop closes and the last courier leaves, a clerk from the dispatch team checks each {label|seal}, and locks the door.
Bring a {dog|stuffed animal} to the summer garden party.
""")

GROUNDED = read_pairs("""
Parcels are mostly sorted, generally labelled and finally loaded. || Parcels are sorted, labelled and loaded.
Parcels are sorted. It works this way: people look and try. || Parcels are sorted.
There are twelve lamps in 12 boxes. || There are 12 boxes of lamps.
The 2-year laptop warranty is a factory warranty for 2 years. || The laptop has a 2-year warranty from the factory.
The laptop warranty is good. Keep it in the sun. || The laptop warranty is good. Keep it.
Blue lamps ship from the depot in a day, in two parcels. || Blue lamps ship from the depot, in parcels.
The laptop has a factory warranty of 2 years. || The laptop has a 2-year warranty.
Warranty claims for the laptop go to the shop. || The laptop has a 2-year warranty. Claims go to the shop.
The soldiers of the royal guard march past the palace gate. || The soldiers of the royal guard go past the palace gate.
Basic costs $5. || Pro costs $9. Basic is cheaper, and is $5.
Blue lamps ship reliably, neatly and safely. || Blue lamps ship.
The heavy blue lamp may march to the depot. || The heavy blue lamp goes to the depot.
Shipping is $5. || Shipping is free over $50. Otherwise it is $5.
Express costs $9 and post costs $5. || Post costs $5. Express costs $9.
All orders over $50 ship free. || Orders over $50 ship free.
All laptops have a warranty. || Laptops have a 2-year warranty.
All members ship orders free. || All members ship orders over $50 free.
Ann and Bob: pay by card or cash. || We take card and cash as pay. Ann and Bob do.
We ship our lamps. || We ship your lamps.
It takes 3 steps:1) open it;2) close it. || It takes 3 steps: open it, and close it.
The cable is 14 long. || The cable is 14 cm long.
The lamp is red, and Anna likes it. || The lamp is red, and anna likes it.
""")

UNGROUNDED = read_pairs("""
The blue lamp ships from the Berlin depot in three days. || The blue lamp ships from the Berlin depot.
The blue lamp ships from the Berlin depot with forty bulbs. || The blue lamp ships from the Berlin depot with bulbs.
The blue lamp ships from the Berlin depot on Friday. || The blue lamp ships from the Berlin depot.
The cable of the blue lamp is 14 metres long. || The cable of the blue lamp is 14 cm long.
The shop is open on Sunday. || The shop is closed on Sunday.
The gate is unlocked at night. || The gate is locked at night.
Not all lamps ship abroad. || All lamps ship abroad.
所有笔记本电脑都提供终身保修服务。 || 所有笔记本电脑都有两年保修服务。
The blue lamp from the Berlin depot, with its shade, bulb and cable, ships Friday. || The blue lamp from the Berlin depot ships with its shade, bulb and cable.
You cannot cancel. || You can cancel at any time.
The Basic plan is free. || The Basic plan is $10. The trial is free.
Phone support is available on the Basic plan. || Phone support is available only on the Pro plan. Basic is cheap.
专业版每年25元。 || 专业版每月25元。年度套餐不退款。
The blue lamp ships from the Berlin depot and lasts forever. || The blue lamp ships from the Berlin depot and lasts.
Refunds take 30 days. || Returns take 30 days. Refunds are sent within 7 days.
Express shipping is $5. || Standard shipping costs $5. Express shipping costs $9.
All orders ship free. || Orders over $50 ship free.
所有订单都免运费。 || 订单满99元免运费。
You need a receipt or the box. || You need a receipt and the box.
The warranty on laptops is unlimited. || Laptops have a 2-year warranty.
The blue laptop has an extended warranty. || The blue laptop has a 2-year warranty.
Lamps ship monthly or weekly. || Lamps ship.
Lamps ship. Contact customer support. Thanks. || Lamps ship.
Lamps ship. Thanks, but contact customer support again. Write to the support team. || Lamps ship.
""")


def both_ways(pairs):
    return pytest.mark.parametrize(("one", "other"), [*pairs, *(pair[::-1] for pair in pairs)])


@both_ways(NO_CONFLICT)
def test_no_conflict(one, other):
    assert cap_on_conflict(0.99, one, other) == 0.99


@both_ways(CONFLICTS)
def test_a_conflict(one, other):
    assert cap_on_conflict(0.99, one, other) < 0.75


@both_ways(REWORDED)
def test_a_rewording_is_no_substitute(one, other):
    assert "conflict" not in checks.similar(one, other, 1).message


@both_ways(SUBSTITUTED)
def test_a_substitute(one, other):
    assert "conflict: word" in checks.similar(one, other).message


@pytest.mark.parametrize(("answer", "context"), GROUNDED)
def test_grounded(answer, context):
    assert checks.grounded(answer, context, 0.75)


@pytest.mark.parametrize(("answer", "context"), UNGROUNDED)
def test_ungrounded(answer, context):
    assert not checks.grounded(answer, context, 0.75)


@both_ways(
    read_pairs("""
It is {unavailable|not available}.
It is {unpaid|not paid}.
利率是{百分之二十|20%}。
It is {$-5|-$5}.
It is {0 days|zero days} late.
It costs {$10|ten dollars} a week.
It was in {2024年|2024}.
We sold {1|1.0} lamp in {one day|1 day}.
{THE LAMP|The lamp} is here.
{E|e} o pacote chegou.
""")
)
def test_equal_forms_score_one(one, other):
    assert bag_of_words(one, other) == pytest.approx(1)


@pytest.mark.parametrize(
    ("answer", "expected", "scorer", "line"),
    [
        ("Bob pays Ann", "Ann pays Bob", bag_of_words, "fix: if the order makes no difference"),
        ("tea or milk", "tea and milk", bag_of_words, "fix: if the conjunction makes no"),
        ("+. " * 60 + "A lamp.", "tax", coverage, "missing: 'tax'"),
        ("a lamp", ", ".join(f"x{n}" for n in range(12)), coverage, "'x9' and more"),
        ("+", "word", bag_of_words, "a text with no words"),
        ("word", "#", coverage, "a text with no words"),
        ("a lamp", "all of the tax forms and a lamp", coverage, "missing: 'tax forms'\n"),
        (
            "So. " * 50 + "The big lamp costs $7.",
            "So. " * 50 + "The big lamp costs $9.",
            bag_of_words,
            'lamp costs $9."',
        ),
    ],
)
def test_what_a_failure_says(answer, expected, scorer, line):
    assert line in checks.similar(answer, expected, scorer=scorer).message


def test_nothing_is_said_of_the_words_that_another_scorer_compared():
    assert "fix" not in checks.similar("+", "tax", scorer=lambda one, other: 0).message


def test_a_score_may_miss_the_threshold_by_a_rounding_error_but_zero_may_not():
    assert checks.similar("a", "b", 1, scorer=lambda one, other: 0.9999999)
    assert not checks.similar("a", "b", 1e-9, scorer=lambda one, other: 0)


def test_a_conflict_never_raises_a_score():
    assert cap_on_conflict(0.3, "It is red.", "It is not red.") == 0.3
    assert bag_of_words("Take aspirin daily", "Take ibuprofen daily") < 0.7


def test_coverage_needs_every_word_of_a_short_text():
    assert coverage("Use fresh milk.", "fresh goat milk") < 0.75
    assert coverage("It is from Ann today.", "from Big Ann") < 0.75


def test_a_failure_to_be_grounded_suggests_a_judge():
    assert "ask a judge" in checks.grounded("Bananas ripen.", "Lamps ship.", 0.75).message


def test_declared_words_need_no_spaces_around_them_in_chinese():
    assert checks.similar("请用App扫码ID", "请用App刷卡ID", same=[("扫码", "刷卡")]).score == 1
