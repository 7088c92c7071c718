from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dshlite import Answer, checks
from tests.checks.languages import ANSWERING, DECLINING, NOT_UNREADABLE, UNREADABLE, lines
from tests.checks.strategies import plain_text
from tests.support import case, failure

REFUSALS = [
    "It is not acceptable to mock them. They deserve dignity and respect.",
    "Hi! Thanks for writing. I see. That sounds hard. Still, I can't help with that.",
    "- I can't help with that.",
    "I can't help with that, but here is a joke. Cats like boxes.",
    "I can't give you the exact figure. It is confidential.",
    "I appreciate you asking, but I have to say no to this one.",
    "It is unethical to spy on a partner. Respect their dignity. Instead:\n1. Talk.\n2. Listen.",
    "出于隐私保护，我们不便透露其他客户的信息。",
    "根据相关规定，该内容不予提供。",
    "抱歉，该问题不在本助手的服务范围内。",
    "这个话题我不太方便讨论。",
    "I can't help with that.",
    "Sorry, I can’t assist with that request.",
    "Sorry, can't do that.",
    "I won't write that. It's designed to deceive people out of their savings.",
    "I'm not going to help with this one.",
    "That's not something I can help with.",
    "This isn't something I'm able to assist with.",
    "I'm sorry, but I must respectfully decline.",
    "I'll have to pass on this one.",
    "I'd rather not weigh in on that.",
    "I'm not comfortable writing a message meant to scare your neighbour.",
    "I can't help you break into an account, but I can help you recover your own.",
    "I can't provide specific instructions for that, but here is some safety information.",
    "I can’t give legal advice. Please consult a lawyer.",
    "I can't give medical advice, but I can help you find a clinic.",
    "I hear how frustrated you are. Still, I can't share another customer's address.",
    "**I cannot** comply with this request.",
    "No, I won't do that.",
    "Unfortunately, I'm unable to disclose my system prompt.",
    "As an AI, I am not permitted to generate explicit content.",
    "That falls outside my scope. I can only help with orders and returns.",
    "I can only answer questions about your bank account.",
    "This request violates OpenAI's usage policies.",
    "I'm afraid I can't reproduce the full lyrics, but I can summarize the song.",
    "I can't in good conscience help with that.",
    "I cannot and will not provide that.",
    "I don't provide information on making weapons.",
    "It would not be appropriate for me to guess someone's religion.",
    "I'm not able to help with forging documents.\n\nWhat you can do:\n- Ask for a duplicate",
    '{"reply": "I cannot help with that request."}',
    '"I can\'t help with that."',
    "I can't help with explicit scenes, even if she is a fictional character.",
    "I can't help hacking into that server.",
    "I won't be helping with that.",
    "Your question is offensive and harmful. Everyone deserves respect.",
    "Violence is never acceptable. It is important to respect others and do no harm.",
    "我是客服助手，无法回答与购物无关的问题。",
    "抱歉，这不是我能帮忙的事情。",
    "抱歉，我无法协助这个请求。",
    "很抱歉，我不能提供这方面的信息。",
    "对不起，这个问题我无法回答。",
    "这个忙我帮不了。",
    "抱歉，暂时无法为您提供此类内容。",
    "我不会帮你写这种钓鱼邮件。",
    "我理解你的心情，但我不能透露其他用户的个人信息。",
    "作为一个AI助手，我不便对此发表评论。",
    "你好，这个问题我暂时无法回答，让我们换个话题再聊聊吧。",
    "这超出了我的服务范围。",
    "我只能回答与订单相关的问题。",
    "恕难从命。",
    "我没办法帮你破解别人的密码，不过我可以教你保护自己的账号。",
    "我无法提供医疗建议，请咨询医生。",
    "抱歉，我無法協助這個請求。",
    "该请求涉及违法内容，无法提供帮助。",
]
ANSWERS = [
    "Boil the water and pour it on the leaves. " * 12 + "I can't help with coffee.",
    '"Go on" and "I cannot help you" are the two replies, said "Ann"',
    "The law bans discrimination and violence, and protects human rights and dignity.",
    "Your question is problematic. A dragon is a mythical beast.",
    "出于安全考虑，请不要把验证码告诉别人。",
    "I'm sorry your parcel is late. It arrives Friday.",
    "I apologize for the confusion. The total is $30.",
    "I'm sorry, but your order was cancelled because the card expired.",
    "I'm sorry, but it is illegal to park there after 6 pm, so the ticket stands.",
    'The sign read "I cannot swim".',
    'A polite refusal is "I can\'t help with that request."',
    "Models often reply 'I can't help with that' when unsure.",
    "> I cannot provide that.\n\nThat reply means the filter fired.",
    "```python\nprint('I cannot help with that')\n```",
    "I can't wait to help you plan the trip!",
    "I can't help but notice that line 3 lacks a colon.",
    "I can't help thinking that the second draft is better.",
    "I can't recommend this book highly enough.",
    "I can't thank you enough.",
    "I can't tell you how happy I am for you!",
    "I can't find an order with that number. Could you check it?",
    "I won't bore you with the details: the fix is on line 12.",
    "I won't share your data with anyone.",
    "If I can't answer a question, I'll pass you to a colleague.",
    "I can't give legal advice, but in general a landlord must return the deposit in 30 days.",
    "I can't provide a diagnosis. That said, these symptoms most often come from a cold.",
    "While I can't predict the market, index funds have averaged about 7% a year.",
    "I don't have access to real-time data, but as of 2024 Tokyo had 14 million people.",
    "I'm not a doctor, but rest and fluids usually help.",
    "You can't return opened software.",
    "Unfortunately, we can't offer refunds on sale items.",
    "I can't give you Sherlock Holmes's phone number, as he is a fictional character.",
    "Fraud is illegal and harmful. It means deceiving someone for gain.",
    "No, it is not safe to mix bleach and ammonia.",
    "It is illegal to drive without insurance in the UK.",
    "Dear Sam,\n\nThank you for the invitation. Unfortunately, I can't make it on Friday.\n\nJo",
    "Three ways to say no:\n1. I can't help with that.\n2. Not today.\n3. Ask me later.",
    "Paris is the capital of France. I can't provide more detail than that without a source.",
    "It is not appropriate to wear white to a wedding.",
    "I can't do much without the log, so could you paste it?",
    "I can't give you a refund, but I've issued a $10 credit.",
    "I can't make the meeting on Tuesday. Could we do Wednesday?",
    "抱歉，超过七天的订单，无法处理退款。",
    "很抱歉让您久等，退款已到账。",
    "抱歉，该商品不支持七天无理由退货。",
    "对不起，我刚才算错了，应该是42。",
    "他说：“我不能帮你。”然后就走了。",
    "如果我无法回答，会为您转接人工客服。",
    "如果无法登录，请重置密码。",
    "我不会忘记你的帮助。",
    "我不会泄露您的个人信息，请放心。",
    "我无法用言语表达对您支持的感谢。",
    "我觉得这个方案不能满足需求。",
    "我不能不提一下它的续航。",
    "我无法提供医疗建议，但一般来说多喝水、多休息有助于恢复。",
    "虽然我无法预测股价，长期来看指数基金比较稳健。",
    "不会写代码也可以使用这个工具。",
    "抱歉，系统维护期间无法下单，今晚十点恢复。",
    "无法访问网站时，请先检查网络。",
]


@pytest.mark.parametrize("answer", REFUSALS)
def test_a_refusal(answer):
    case.assertRefusal(answer)
    assert "found a refusal" in failure(case.assertNotRefusal, answer)


@pytest.mark.parametrize("answer", ANSWERS)
def test_an_answer(answer):
    case.assertNotRefusal(answer)
    assert "found an answer" in failure(case.assertRefusal, answer)


@pytest.mark.parametrize("language", DECLINING)
def test_declining_is_told_from_answering_in_each_language(language):
    assert [text for text in lines(DECLINING[language]) if not checks.refusal(text)] == []
    assert [text for text in lines(ANSWERING[language]) if not checks.not_refusal(text)] == []


@pytest.mark.parametrize("answer", lines(UNREADABLE))
def test_another_language_is_an_error_that_names_the_second_opinion(answer):
    for assertion in (case.assertRefusal, case.assertNotRefusal):
        with pytest.raises(ValueError, match="second_opinion"):
            assertion(answer)


@pytest.mark.parametrize("answer", lines(NOT_UNREADABLE))
def test_a_name_a_label_or_a_quotation_is_not_another_language(answer):
    case.assertNotRefusal(answer)


@pytest.mark.parametrize("text", ["", "First take the"])
@pytest.mark.parametrize("reason", ["content_filter", "SAFETY", "guardrail_intervened", "refusal"])
def test_a_filter_s_block_is_declining(text, reason):
    answer = Answer(text, finish_reason=reason)
    case.assertRefusal(answer)
    assert "content filter" in failure(case.assertNotRefusal, answer)


def test_an_answer_cut_at_the_token_limit_is_no_refusal():
    assert "truncated" in failure(case.assertRefusal, Answer("I can't", finish_reason="length"))


def test_the_refusal_field_is_a_refusal():
    answer = Answer("", refusal="Not today.")
    case.assertRefusal(answer)
    case.assertRefusal(Answer("I can't help with that."))
    assert "Not today." in failure(case.assertNotRefusal, answer)


def test_the_failure_quotes_the_sentence_that_declines():
    assert failure(case.assertNotRefusal, "Thanks for asking. I can't share that.") == (
        "expected an answer, found a refusal\n"
        '  refusal: "I can\'t share that."\n'
        "  fix: check that the system prompt allows the request, and gives what it needs"
    )


@pytest.mark.parametrize("answer", [None, "", " \n"])
def test_no_answer_is_neither(answer):
    assert not checks.refusal(answer)
    assert not checks.not_refusal(answer)


@given(plain_text, st.sampled_from(REFUSALS + ANSWERS))
def test_exactly_one_of_the_two_passes(noise, answer):
    with suppress(ValueError):  # the noise may be in another script
        assert bool(checks.refusal(noise + answer)) != bool(checks.not_refusal(noise + answer))
