"""Extraction: the answer must be JSON of the right shape, and then it is ordinary data."""

import unittest

from demo_model import demo_model

from dshlite import SemanticAssertionsMixin

SYSTEM = "Extract the order as JSON with order_id, item and quantity. Reply with the JSON alone."
ORDER = {
    "type": "object",
    "properties": {
        "order_id": {"type": "string", "pattern": "^A-[0-9]+$"},
        "item": {"type": "string"},
        "quantity": {"type": "integer", "minimum": 1},
    },
    "required": ["order_id", "item", "quantity"],
    "additionalProperties": False,
}


class OrderExtraction(SemanticAssertionsMixin, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.llm = demo_model(cls, '{"order_id": "A-1042", "item": "desk lamps", "quantity": 3}')

    def test_order_from_an_email(self):
        email = "Hi, about order A-1042: please make that three desk lamps. Thanks!"
        answer = self.llm.complete(email, system=SYSTEM)
        order = self.assertFormat(answer, "json", schema=ORDER)
        self.assertEqual((order["order_id"], order["quantity"]), ("A-1042", 3))
        self.assertContainsAll(order["item"], "lamp")
