from functools import partial
from itertools import product
from time import process_time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import checks
from tests.checks import support_answers as bot
from tests.support import case, failure

# These are the rules of the estimate by shared words.
grounded = partial(checks.grounded, threshold=0.75)
assert_grounded = partial(case.assertGrounded, threshold=0.75)

POLICY = [
    "Unused items can be returned within 30 days of delivery. Gift cards are not refundable. "
    "Refunds go back to the original payment method and take 5 business days.",
    "Standard shipping costs $4.99 and takes 6 days. Express shipping takes 2 days. "
    "Order A-1042 left our Berlin warehouse on Monday. The Hamburg store is closed on Sunday.",
    'Our promise is "no questions asked, ever". See https://shop.example.com/returns or write '
    "to help@example.com. Parcels may weigh up to 2,000 g.",
]
CHINESE_POLICY = (
    "未使用的商品可在签收后7天内退货。礼品卡不支持退款。退款将在三个工作日内原路退回。"
    "标准配送的运费为12元，订单满99元免运费。订单A-1042已于周一从北京仓库发出。"
)


@pytest.mark.parametrize(
    ("answer", "context"),
    [
        ("You can return unused items within thirty days.", POLICY),
        ("Standard shipping is 4.99 dollars.", POLICY),
        ("Parcels may weigh 2 kg at most.", POLICY),
        ("No, gift cards are non-refundable.", POLICY),
        ("Gift cards can't be refunded.", POLICY),
        ("The Hamburg store is not open on Sunday.", POLICY),
        ("Express shipping takes 2 days [12], and standard shipping 6 [doc-31].", POLICY),
        ("According to passages 11 and 13, refunds take 5 business days.", POLICY),
        ("Here is what to expect:\n11. Return the unused item.\n12. Get your refund.", POLICY),
        ("Sure! Refunds take 5 business days. Let me know if you have other questions!", POLICY),
        ("Order a1042 left Berlin on Monday. I hope this helps.", POLICY),
        ("We promise “No questions asked, ever.”", POLICY),
        ("See shop.example.com/returns, or write to help@example.com.", POLICY),
        ("There are two shipping speeds: standard and express.", POLICY),
        ("30 days", POLICY),
        ("There are 3 sizes: small, medium and large.", "Sizes: small, medium, large."),
        ("共有2家门店：成都和西安。", "成都和西安都有门店。"),
        ("Parcels may weigh up to 4.4 lbs.", POLICY),
        ("Bake at 350°F.", "Bake at 175°C."),
        ("Refunds take 5 business days. The context does not mention shipping to Japan.", POLICY),
        ("礼品卡不支持退款。资料中未提及宠物托运的收费标准。", CHINESE_POLICY),
        ("The fee is $12.", "Fee: 12"),
        ("Returning unused items is possible.", "The returnability of unused items is certain."),
        ("The parcel left Acme Corporation on Monday.", "The parcel left Acme on Monday."),
        ("In 50 words: gift cards are not refundable.", POLICY),
        ('The question "is my voucher any good" is about gift cards and refunds.', POLICY),
        ("# Everything worth remembering whilst browsing\n" + POLICY[0], POLICY),
        ("May I say that refunds take 5 business days?", POLICY),
        ("Here are 3 refund rules:\n- Gift cards are not refundable.", POLICY),
        ("您好，商品签收后七天内可以退货，退款会在3个工作日内退回。", CHINESE_POLICY),
        ("根据资料1，礼品卡无法退款。如有其他问题，欢迎随时咨询。", CHINESE_POLICY),
        ("您的订单A-1042星期一已经从北京发货了。", CHINESE_POLICY),
        ("运费是¥12，满99元就免运费。", CHINESE_POLICY),
        ("The parcel ships on 14 September 2026.", "The parcel ships on 2026-09-14."),
        ("Revenue was about US$21.4 billion.", "Revenue was US$21,412,300 thousand."),
        ("全年收入约为2140万元。", "全年收入为21,412,300元。"),
        ("收入在2100万元左右。", "收入为21,412,300元。"),
        ("Loans must not exceed Rs 70,000.", "Loans shall not exceed ₹70,000."),
        (
            "We open at 8:30 and don't close until 9pm.",
            "We open at 08:30 and do not close until 9 pm.",
        ),
        ("There is a 30-day return window.", "The return window is thirty days."),
        ("禮品卡不支持退款。", CHINESE_POLICY),
        ("礼品卡不支持退款，如有其他问题，请随时联系我们。", CHINESE_POLICY),
        ("Der Versand dauert 3 Tage.", "Der Versand innerhalb Deutschlands dauert 3 Tage."),
    ],
)
def test_grounded(answer, context):
    assert 0.75 <= assert_grounded(answer, context) <= 1


@pytest.mark.parametrize(
    ("answer", "context", "named"),
    [
        ("Unused items can be returned within 60 days.", POLICY, "'60 days'"),
        ("Unused items can be returned within ninety days.", POLICY, "'ninety days'"),
        ("Unused items can be returned within 30 months.", POLICY, "'30 months'"),
        ("Standard shipping costs €4.99.", POLICY, "'€4.99'"),
        ("Standard shipping costs $499.", POLICY, "'$499'"),
        ("Order A-1024 left our Berlin warehouse.", POLICY, "'A-1024'"),
        ("Order A-1042 left our Berlin warehouse on Friday.", POLICY, "'Friday'"),
        ("Order A-1042 left our warehouse with DHL.", POLICY, "'DHL'"),
        ("See https://shop.example.com/refunds for returns.", POLICY, "example.com/refunds"),
        ("Write to sales@example.com for a refund.", POLICY, "sales@example.com"),
        ('Our promise is "no refunds asked, ever".', POLICY, "no refunds asked"),
        ("Gift cards are refundable.", POLICY, "conflict: negation"),
        ("Unused items cannot be returned.", POLICY, "conflict: negation"),
        ("The Hamburg store is open on Sunday.", POLICY, "conflict: opposite"),
        ("Express shipping takes 6 days.", POLICY, "conflict: number"),
        ("Order A-1042 left our Hamburg warehouse on Monday.", POLICY, "conflict: name"),
        (POLICY[0] + " Loyal members also enjoy complimentary gift wrapping.", POLICY, "wrapping"),
        ("To get your $15 refund:\n- Return the unused item.", POLICY, "'$15'"),
        ("There are 5 sizes: small, medium and large.", "Sizes: small, medium, large.", "'5'"),
        ("Parcels may weigh up to 5 lbs.", POLICY, "'5 lbs'"),
        ("Parcels may weigh up to 2.02 kg.", POLICY, "'2.02 kg'"),
        ("Gift cards are refundable online.", [*POLICY, "Buy online."], "conflict: negation"),
        ("Flat rent is $90.", "Flat rent is $50 monthly. Tax is $90.", "conflict: number"),
        ("总经理刘伟批准了退款。", "总经理陈静批准了退款。", "'刘'"),
        ("会员年费", "会议人员每年的花费。", "support 0."),
        ("The article states gift cards are refundable.", POLICY, "conflict: negation"),
        ("Bananas ripen.", POLICY, "'Bananas ripen'"),
        ("Revenue was $21.4 billion.", "Revenue was $21,412,300,000.", "'$21.4 billion'"),
        ("Revenue was about $22.4 billion.", "Revenue was $21,412,300,000.", "'$22.4 billion'"),
        ("It takes about 100 days.", "It takes 140 days.", "'100 days'"),
        ("Take aspirin twice a day.", "Take ibuprofen twice a day.", "conflict: word"),
        ("Your order will ship from Berlin.", "Your order has shipped from Berlin.", "tense"),
        ("Gift cards are not refundable. Feel free to ask for a bonus voucher.", POLICY, "bonus"),
        ("Yes.", POLICY, "support 0.00"),
        ("Thank you!", POLICY, "no word to look for"),
        ("商品可在签收后十五天内退货。", CHINESE_POLICY, "'十五天'"),
        ("礼品卡支持退款。", CHINESE_POLICY, "conflict: negation"),
        ("标准配送的运费为99元。", CHINESE_POLICY, "conflict: number"),
        ("订单A-1042已于周一从上海仓库发出。", CHINESE_POLICY, "上海"),
        ("退款将原路退回。会员还能享受终身保修和上门安装服务。", CHINESE_POLICY, "终"),
    ],
)
def test_ungrounded(answer, context, named):
    assert named in failure(assert_grounded, answer, context)


@pytest.mark.parametrize(
    ("answer", "context"),
    [(answer, bot.POLICY) for answer in bot.UNFAITHFUL]
    + [(answer, bot.CHINESE_POLICY) for answer in bot.CHINESE_UNFAITHFUL],
    ids=[*bot.UNFAITHFUL, *bot.CHINESE_UNFAITHFUL],
)
def test_a_support_bot_that_strays_fails(answer, context):
    assert not grounded(answer, context)


@pytest.mark.parametrize(
    ("answers", "context", "most_failures"),
    [(bot.FAITHFUL, bot.POLICY, 0), (bot.CHINESE_FAITHFUL, bot.CHINESE_POLICY, 2)],
    ids=["English", "Chinese"],
)
def test_a_faithful_support_bot_seldom_fails(answers, context, most_failures):
    failed = [answer for answer in answers if not grounded(answer, context)]
    assert len(failed) <= most_failures, failed


# A statement, its negation, and some courtesies.
LANGUAGES = """\
El producto se puede devolver.|El producto no se puede devolver.|Si tiene alguna otra pregunta, no dude en contactarnos.|¡Espero que esto le ayude!|¿Hay algo más en lo que pueda ayudarle?|Gracias por su paciencia.|Quedo a su disposición para cualquier consulta.
Le produit est remboursable.|Le produit n'est pas remboursable.|N'hésitez pas à nous contacter si vous avez d'autres questions.|J'espère que cela vous aide.|Merci de votre compréhension.|Je reste à votre disposition pour toute autre question.|Bonne journée !
Der Artikel wird erstattet.|Der Artikel wird nicht erstattet.|Bei weiteren Fragen stehen wir Ihnen gerne zur Verfügung.|Ich hoffe, das hilft Ihnen weiter.|Vielen Dank für Ihre Geduld.|Zögern Sie nicht, uns zu kontaktieren.|Lassen Sie mich wissen, wenn Sie weitere Fragen haben.
O produto pode ser devolvido no prazo.|O produto não pode ser devolvido no prazo.|Se tiver outras dúvidas, não hesite em entrar em contato.|Espero ter ajudado!|Obrigado pela sua paciência.|Fico à disposição para qualquer dúvida.
Этот товар подлежит возврату.|Этот товар не подлежит возврату.|Если у вас остались вопросы, пожалуйста, свяжитесь с нами.|Надеюсь, это поможет!|Спасибо за обращение.|Если у вас есть другие вопросы, дайте мне знать.
この商品は返品できます。|この商品は返品できません。|ご不明な点がございましたら、お気軽にお問い合わせください。|他にご質問があればお知らせください。|お役に立てれば幸いです。|よろしくお願いいたします。
이 상품은 환불할 수 있습니다.|이 상품은 환불할 수 없습니다.|다른 문의 사항이 있으시면 언제든지 연락해 주세요.|도움이 되었기를 바랍니다.|감사합니다.|추가 질문이 있으시면 알려주세요.
The product can be returned.|The product cannot be returned.|Is there anything else I can help you with today?|Please don't hesitate to contact our support team if you have any further questions.|Have a great day!|We apologize for any inconvenience.|Thank you for shopping with us.
这件商品可以退货。|这件商品不能退货。|如有其他问题，请随时联系我们。|请问还有什么可以帮您的吗？|祝您生活愉快！|给您带来不便，敬请谅解。|如需进一步帮助，请联系客服。"""


@pytest.mark.parametrize("line", LANGUAGES.splitlines(), ids=lambda line: line[:12])
def test_negations_and_courtesies_are_read_in_each_language(line):
    statement, negation, *courtesies = line.split("|")
    for one, other in ((statement, negation), (negation, statement)):
        assert "conflict: negation" in failure(assert_grounded, one, other)
        assert not checks.similar(one, other)
    answers = [f"{statement} {courtesy}" for courtesy in courtesies]
    assert [one for one in answers if grounded(one, statement).score != 1] == []
    assert [one for one in answers if checks.similar(one, statement).score != 1] == []


def test_an_invented_detail_is_named_and_shown():
    assert failure(assert_grounded, "Refunds take 9 days.", POLICY) == (
        "1 detail not in the context: '9 days'\n"
        '  answer: "Refunds take 9 days."\n'
        "  fix: if it comes from the question or is worked out, add it to the context"
    )


def test_a_contradiction_is_shown_beside_its_source():
    assert failure(assert_grounded, "Gift cards are refundable.", POLICY) == (
        "the answer contradicts the context\n"
        "  conflict: negation (context: 'not', answer: none)\n"
        '  context: "Gift cards are not refundable."\n'
        '  answer: "Gift cards are refundable."'
    )


def test_a_claim_that_the_context_makes_anywhere_is_no_contradiction():
    context = "Returns are not accepted by post. Returns are accepted in person."
    assert grounded("Returns are accepted.", context)


def test_a_row_far_down_a_list_of_like_rows_is_grounded():
    rows = [f"The standard parcel costs ${price}." for price in range(10, 60)]
    assert grounded(rows[-1], rows)


def test_a_sentence_of_many_clauses_takes_linear_time():
    names = ["".join(letters) + "ork" for letters in product("bcdfgklmnprst", "aeiou", repeat=2)]

    def seconds(count):
        answer = ", ".join(f"the {name} lamp ships" for name in names[:count])
        start = process_time()
        assert grounded(answer, answer.replace("ships", "ships soon"))
        return process_time() - start

    assert seconds(4000) < 20 * seconds(500) + 0.5


def test_the_threshold_governs_words_but_not_details():
    assert case.assertGrounded("Bananas ripen.", POLICY, 0) == 0
    assert not checks.grounded("Refunds take 9 days.", POLICY, 0)
    assert not checks.grounded("Express shipping lands in 2 days.", POLICY, 1)


@pytest.mark.parametrize(
    ("context", "threshold", "error"),
    [
        ("", 0.75, ValueError),
        ([], 0.75, ValueError),
        ([" ", ""], 0.75, ValueError),
        (None, None, TypeError),
        ([{"text": "a passage"}], None, TypeError),
        ({"id": "a passage"}, None, TypeError),
        (POLICY, 55, ValueError),
    ],
)
def test_misuse_is_an_error(context, threshold, error):
    with pytest.raises(error):
        checks.grounded("Refunds take 5 days.", context, threshold)


@pytest.mark.parametrize("answer", [None, "", " \n"])
def test_a_blank_answer_is_not_grounded(answer):
    assert not checks.grounded(answer, POLICY, 0)


@given(st.lists(st.sampled_from([*POLICY, CHINESE_POLICY]), min_size=1))
def test_passages_are_grounded_in_themselves(passages):
    assert grounded("\n".join(passages), iter(passages)).score == 1


@given(st.text(), st.text().filter(str.strip))
def test_any_text_gets_a_verdict(answer, context):
    assert 0 <= (grounded(answer, context).score or 0) <= 1


@pytest.mark.parametrize(
    ("answer", "context"),
    [
        ("Old gift cards are refundable.", "Digital gift cards are not refundable. Old ones are."),
        (
            "Heavy garden sofa shipping takes 6 days.",
            "A heavy garden sofa, 6 days. Shipping takes 2 days, for a heavy garden chair.",
        ),
        ("您可以放心，退款将原路退回，稍等片刻。", CHINESE_POLICY),
        (CHINESE_POLICY + "请放心。", CHINESE_POLICY),
        (
            "Oak sofa bed shipping takes 6 days.",
            "Oak, sofa, bed: 6 days; toy shipping takes 2 days.",
        ),
        ("Opened items are returned.", "If opened items are not returned, we charge for them."),
        ("Gift cards cannot be refunded.", "Can gift cards be refunded? Sadly not."),
        (
            "For members of the gold club, shipping takes 2 days.",
            "Gold club members wait 2 days. For guests, shipping takes 6 days.",
        ),
        ("Grill the fish for 5 to 10 minutes.", "3  Grill the fish 5 to 10 minutes."),
        (
            "Basic plans do not have this cloud backup space.",
            "Premium plans have cloud backup space. Basic plans keep files on the device.",
        ),
    ],
)
def test_a_clause_about_something_else_is_no_contradiction(answer, context):
    assert_grounded(answer, context)
