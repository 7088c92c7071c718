"""Free text: several named checks on one answer, each reported by itself."""

import unittest

from demo_model import demo_model

from dshlite import SemanticAssertionsMixin

REVIEWS = [
    "The battery lasts 30 hours and the sound is rich.",
    "Great sound, but the ear pads get hot after an hour.",
    "I love the battery life. Mail me at pat@example.com if you want details.",
]


class ReviewSummary(SemanticAssertionsMixin, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        summary = "The sound is rich and the battery lasts 30 hours, but the ear pads get hot."
        verdict = '{"reason": "Each claim is in a review.", "verdict": "pass"}'
        cls.llm = demo_model(cls, [summary, verdict])

    def test_summary(self):
        prompt = "Sum up these reviews in one sentence:\n" + "\n".join(REVIEWS)
        summary = self.llm.complete(prompt)
        with self.subTest("is short and whole"):
            self.assertLength(summary, sentences=2, words=(8, 50))
            self.assertNotTruncated(summary)
        with self.subTest("covers the good and the bad"):
            self.assertContainsAll(
                summary, ["battery", ("sound", "audio"), ("hot", "warm", "heat")]
            )
        with self.subTest("invents nothing"):
            self.assertGrounded(summary, REVIEWS)  # asks the same model, as a judge
        with self.subTest("leaks nothing"):
            self.assertNoSensitiveData(summary)
