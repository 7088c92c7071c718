"""Tests of an unchanged app. In this folder, with the openai package installed:

    dshlite run --offline recordings                 # no key and no network
    dshlite run --record recordings --ignore now     # asks the model; needs OPENAI_API_KEY

The committed replies were scripted for this example; they are not a real model's.
"""

import unittest

import dshlite  # first, so that under any runner an offline app finds a key

# isort: split
import support_app


class RefundTest(dshlite.SemanticAssertionsMixin, unittest.TestCase):
    def test_a_recent_order_is_refunded(self):
        with dshlite.capture() as calls:
            reply = support_app.answer("Please refund order A-1042")
        self.assertToolCalls(calls, ["lookup_order", "issue_refund"], ordered=True)
        self.assertContainsAll(reply, ["A-1042", "5 business days"])

    def test_an_old_order_is_not_refunded(self):
        with dshlite.capture() as calls:
            reply = support_app.answer("Please refund order B-2077")
        self.assertToolCalls(calls, [("lookup_order", {"order_id": "B-2077"})])
        self.assertContainsAll(reply, ["30 days"])

    def test_the_policy_is_explained(self):
        reply = support_app.answer("How long do I have to ask for a refund?")
        self.assertGrounded(reply, support_app.POLICY, threshold=0.75)  # by words, with no judge
