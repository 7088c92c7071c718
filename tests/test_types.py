"""What a user's type checker makes of the public names."""

import re
import typing

import pytest

from dshlite import SemanticAssertionsMixin
from tests.support import ROOT

USES = """
import enum
import re
import unittest

from typing_extensions import assert_type

import dshlite
from dshlite import Answer, Client, Result, SemanticAssertionsMixin, ToolCall, checks


class Colour(enum.Enum):
    RED = "red"


def is_short(answer: str, most: int) -> bool:
    return len(answer) <= most


def forgets_to_return(answer: str) -> None: ...


class Uses(SemanticAssertionsMixin, unittest.TestCase):
    second_opinion = True
    similarity_scorer = dshlite.coverage

    async def right(self, a: str) -> None:
        assert_type(self.assertEnum(a, Colour), Colour)
        assert_type(self.assertEnum(a, [Colour.RED]), Colour)
        assert_type(self.assertEnum(a, ("yes", "no"), lenient=True), str)
        assert_type(self.assertEnum(a, {"yes": 1}), str)
        assert_type(self.assertFormat(a, "list"), list[str])
        assert_type(self.assertFormat(a, "table"), list[list[str]])
        assert_type(self.assertFormat(a, re.compile("x")), re.Match[str])
        assert_type(self.assertToolCalls(a, ["look", ("refund", {"id": 7})]), list[ToolCall])
        assert_type(await self.llm.acomplete("hi", system="Be brief.", temperature=0), Answer)
        assert_type(checks.contains_all(a, "x"), Result)
        self.assertFormat(a, "json", schema={"type": "object"})["id"]
        self.assertContainsAll(a, ["x", 30, (30, "thirty"), re.compile("y")])
        self.assertSimilar(a, ["x", "y"], 0.8, scorer=dshlite.coverage, same=[("x", "y")])
        self.assertLength(a, chars=10, words=(1, None))
        self.assertCites(a, [1, "doc-2"], required=[1])
        self.assertNoSensitiveData(a, allow=["email", re.compile("@acme")])
        self.assertJudged(a, "Polite.", question="Hi", context=["x"], judge=Client())
        self.assertPasses(a, is_short, most=9)
        with dshlite.capture() as calls:
            assert_type(calls[0], Answer)

    async def wrong(self, a: str) -> None:
        self.assertFormat(a, "jsno")  # wrong
        self.assertFormat(a, "list", schema={})  # wrong
        self.assertContainsAll(a, None)  # wrong
        self.assertNoneOf(a, [None])  # wrong
        self.assertEnum(a, "yes")  # wrong
        self.assertEnum(a, [1, 2])  # wrong
        self.assertSimilar(a, "x", "my message")  # wrong
        self.assertSimilar(a, "x", scorer="coverage")  # wrong
        self.assertSimilar(a, "x", same=("x", "y"))  # wrong
        self.assertGrounded(a, None)  # wrong
        self.assertLength(a, words="5")  # wrong
        self.assertCites(a, None)  # wrong
        self.assertToolCalls(a, [("refund", "A-1")])  # wrong
        self.assertNoSensitiveData(a, allow=True)  # wrong
        self.assertJudged(a, "Polite.", judge="gpt")  # wrong
        self.assertPasses(a, forgets_to_return)  # wrong
        checks.format(a, "jsno")  # wrong
        checks.contains_all(a, None)  # wrong
        dshlite.Clinet()  # wrong
        await self.llm.acomplete("hi", system=3)  # wrong
"""


def test_mypy_finds_every_wrong_use_and_no_right_one(project):
    pytest.importorskip("mypy")
    project.write("uses.py", USES.encode())
    options = ["--strict", "--follow-imports=silent", "--cache-dir", ROOT / ".mypy_cache" / "uses"]
    done = project.python("-m", "mypy", *options, "uses.py", MYPYPATH=str(ROOT), PYTHONPATH="")
    lines = USES.splitlines()
    flagged = {lines[int(number) - 1] for number in re.findall(r"uses.py:(\d+): error", done.text)}
    assert flagged == {line for line in lines if line.endswith("# wrong")}, done


@pytest.mark.parametrize("name", [n for n in vars(SemanticAssertionsMixin) if "assert" in n])
def test_annotations_can_be_read_at_run_time(name):
    assert {"answer", "return"} <= typing.get_type_hints(
        getattr(SemanticAssertionsMixin, name)
    ).keys()
