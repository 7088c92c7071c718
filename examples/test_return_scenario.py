"""A scenario: the second step builds on the first answer."""

import unittest

from demo_model import demo_model

from dshlite import SemanticAssertionsMixin

SYSTEM = "你是客服。规定：签收后7天内可以退货，退款3个工作日到账。回答要简短。"


class ReturnScenario(SemanticAssertionsMixin, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        replies = {"能退吗": "可以退货，签收后7天内都能申请。", "多久": "退款会在3个工作日内到账。"}
        cls.llm = demo_model(cls, replies)

    def test_return_then_refund(self):
        chat = self.llm.conversation(system=SYSTEM)

        first = chat.send("订单A-1042前天签收的，能退吗？")
        self.assertNotRefusal(first)
        self.assertContainsAll(first, [("7天", "七天")])

        second = chat.send("那要多久？")  # makes sense only after the first turn
        self.assertContainsAll(second, [("3个工作日", "三个工作日")])
        self.assertNoneOf(second, ["不能退", "无法退"])
