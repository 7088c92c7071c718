"""Classification: the answer must be one label, and the right one."""

import unittest

from demo_model import demo_model

from dshlite import SemanticAssertionsMixin, cases, tag

LABELS = ["售前咨询", "售后投诉", "其他"]
SYSTEM = f"给工单分类。只输出一个词：{'、'.join(LABELS)}。"
TICKETS = [
    {"case_id": "换货", "ticket": "耳机用了两天就没声音了，想换货。", "label": "售后投诉"},
    {"case_id": "防水", "ticket": "这款手表游泳时能戴吗？", "label": "售前咨询"},
    {"case_id": "招聘", "ticket": "你们公司还招实习生吗？", "label": "其他"},
]


class TicketClassification(SemanticAssertionsMixin, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.llm = demo_model(cls, {"耳机": "售后投诉", "手表": "售前咨询", "实习生": "其他"})

    @tag("critical")
    @cases(TICKETS)
    def test_label(self, case):
        answer = self.llm.complete(case.ticket, system=SYSTEM)
        self.assertEqual(self.assertEnum(answer, LABELS), case.label)
