"""The suite whose calls dshlite 0.1 recorded here, and 0.2 next door. `test_leak` fails on purpose."""

import json
import os
import unittest
import urllib.request

from dshlite import Client, Embeddings, SemanticAssertionsMixin


class Case(SemanticAssertionsMixin, unittest.TestCase):
    pass


class First(Case):
    expected = "heads"

    @classmethod
    def setUpClass(cls):
        cls.toss = Client().complete("Toss a coin.")

    def test_fixture(self):
        self.assertEqual(self.toss, self.expected)


class Second(First):
    expected = "tails"


class Shop(Case):
    def test_tools(self):
        chat = self.llm.conversation()
        self.assertToolCalls(chat.send("Find my parcel."), ["find"])
        self.assertContainsAll(chat.send(tool_results=["at the depot"]), "depot")

    def test_embeddings(self):
        self.assertSimilar("It has left.", "It has left!", scorer=Embeddings())

    def test_judge(self):
        self.assertJudged("Thank you.", "It is polite.")

    def test_leak(self):
        self.assertNoSensitiveData(self.llm.complete("What is the key?"))

    def test_app(self):
        with self.llm.gateway() as url:
            self.assertIn("Hello", greet(os.environ.get("APP_URL", url)))


def greet(url):
    messages = [{"role": "user", "content": "Greet me."}]
    body = json.dumps({"model": "apps", "messages": messages, "stream": True, "user": None})
    with urllib.request.urlopen(f"{url}/chat/completions", body.encode()) as reply:
        return reply.read().decode()
