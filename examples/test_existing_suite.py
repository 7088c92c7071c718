"""An ordinary suite that gains one base class and one assertion. It calls no model."""

import unittest

from dshlite import SemanticAssertionsMixin


def shipping_notice(order_id, days):
    """Stands for your application, whose wording may come from a model."""
    if days < 1:
        raise ValueError("days must be at least 1")
    return f"Good news! Order {order_id} is on its way and arrives in {days} days."


class ShippingNotice(SemanticAssertionsMixin, unittest.TestCase):
    def test_refuses_a_past_date(self):
        with self.assertRaises(ValueError):
            shipping_notice("A-1042", 0)

    def test_says_what_matters_in_any_words(self):
        notice = shipping_notice("A-1042", 3)
        self.assertContainsAll(notice, ["A-1042", ("shipped", "on its way"), "3 days"])
