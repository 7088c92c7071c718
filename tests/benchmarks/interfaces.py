"""Every assertion and command, at the usual size and at ten times that.

python -m tests.benchmarks.interfaces [assertions] [commands]
"""

import json
import random
import sys
import tempfile
from pathlib import Path

from dshlite import Answer, FakeModel, ToolCall, bag_of_words, checks, coverage
from tests.benchmarks.datasets import passes, rows
from tests.benchmarks.workloads import (
    FORBIDDEN,
    WORDS,
    answer,
    costs,
    microseconds_each,
    write_cases,
)
from tests.support import SHARED, Project, case

SCHEMA = {"type": "array", "items": {"type": "object", "properties": {"text": {"type": "string"}}}}


def pieces(text):
    return [text[at : at + 40] for at in range(0, len(text), 40)]


# The assertion, its check, and its arguments for a text in some language.
CALLS = {
    "assertEnum": ("enum", lambda text, _: (text, [text, "other"])),
    "assertContainsAll": ("contains_all", lambda text, code: (text + WORDS[code][3], WORDS[code][3:4])),
    "assertNoneOf": ("none_of", lambda text, code: (text, FORBIDDEN[code])),
    "assertFormat list": ("format", lambda text, _: ("- " + "\n- ".join(pieces(text)), "list")),
    "assertFormat schema": ("format", lambda text, _: (json.dumps([{"text": p} for p in pieces(text)]), "json")),
    "assertNotTruncated": ("not_truncated", lambda text, _: (text,)),
    "assertSimilar": ("similar", lambda text, _: (text, text[: len(text) * 9 // 10])),
    "assertSimilar coverage": ("similar", lambda text, _: (text, text[:20])),
    "assertLength": ("length", lambda text, _: (text,)),
    "assertNotRefusal": ("not_refusal", lambda text, _: (text,)),
    "assertNoSensitiveData": ("no_sensitive_data", lambda text, _: (text,)),
    "assertGrounded": ("grounded", lambda text, _: (text, [text, text[::-1]], 0.75)),
    "assertCites": ("cites", lambda text, _: (text + " [1]", ["1", "2"])),
    "assertToolCalls": ("tool_calls", lambda text, _: (Answer(text, tool_calls=[ToolCall("f", {"a": 1})]), [("f", {"a": 1})])),
    "assertToolCalls excluding": ("tool_calls", lambda text, _: (Answer(text, tool_calls=[ToolCall("f", {"a": 1})]),)),
    "assertNotRepetitive": ("not_repetitive", lambda text, _: (text,)),
}  # fmt: skip
OPTIONS = {
    "assertFormat schema": {"schema": SCHEMA},
    "assertSimilar coverage": {"scorer": coverage},
    "assertToolCalls excluding": {"including": ["f"], "excluding": ["g"]},
    "assertLength": {"words": 10_000, "sentences": 1000},
}
SUITE = """
import unittest
from dshlite import SemanticAssertionsMixin, cases
class T(SemanticAssertionsMixin, unittest.TestCase):
    @cases(range({count}))
    def test(self, number): self.assertContainsAll({answer}, ["refund"])
"""
FUNCTIONS = """
import pytest
@pytest.mark.parametrize("number", range({count}))
def test({fixture}number): {body}
"""
TARGETS = """
from dshlite import Answer, ToolCall
PASSAGES = ["A refund takes 5 days. " * 20, "Shipping is free. " * 20]
def rag(question): return {"answer": "A refund takes 5 days. " + question, "context": PASSAGES}
def agent(question): return Answer(question, tool_calls=[ToolCall("look_up", {"q": question})])
"""
PYTEST = "-m pytest -q -p no:cacheprovider -p dshlite.pytest_plugin"


def assertions():
    print("| µs a call, as assertion / as check | en, 50 words | en, 500 | zh, 50 | zh, 500 |")
    print("|---|---|---|---|---|")
    dice = random.Random(1)
    for name, (check, arguments) in CALLS.items():
        assertion, options = getattr(case, name.split()[0]), OPTIONS.get(name, {})
        ways = (
            lambda *args: passes(assertion, *args, **options),  # noqa: B023
            lambda *args: getattr(checks, check)(*args, **options),  # noqa: B023
        )
        cells = []
        for code, words in (("en", 50), ("en", 500), ("zh", 50), ("zh", 500)):
            times = []
            for way in ways:  # each text is new, so that no cache holds it
                first, *inputs = (arguments(answer(dice, code, words), code) for _ in range(201))
                way(*first)
                times.append(microseconds_each(way, inputs))
            cells.append(" / ".join(f"{time:,.0f}" for time in times))
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
    for name in ("stsb_en", "stsb_zh", "mrpc") if SHARED.is_dir() else ():
        pairs = [(row["a"], row["b"]) for row in rows(name, "held-out")]
        print(f"`bag_of_words`, a pair of {name}: {microseconds_each(bag_of_words, pairs):.0f} µs")


def command_costs(folder, count):
    (folder / "stored.py").write_text(SUITE.format(count=count, answer='f"refund {number}"'))
    (folder / "asking.py").write_text(
        SUITE.format(count=count, answer="self.llm.complete(str(number))")
    )
    with FakeModel("Your refund is on its way.") as fake:
        Project(folder).dshlite(
            "run", "asking", "-j4", "--record=rec", DSH_BASE_URL=fake.url, DSH_MODEL="m"
        )
    (folder / "targets.py").write_text(TARGETS)
    (folder / "prices.json").write_text(
        '{"m": {"input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6}}'
    )
    for name, fields in {
        "rag": {"expected_context": ["5 days"], "expected_keywords": ["refund"]},
        "agent": {"required_tools": ["look_up"], "forbidden_tools": ["refund"]},
    }.items():
        cases = [{"question": f"Order {number}?", **fields} for number in range(count)]
        (folder / f"{name}.json").write_text(json.dumps(cases))
    commands = {
        "run": "run stored",
        "run -j 8": "run stored -j 8",
        "run --offline": "run asking --offline rec",
        "exec --offline, of unittest": f"exec --offline rec -- {sys.executable} -m unittest asking",
        "eval, of a RAG app": "eval rag.json --target targets:rag",
        "eval --repeat 3, of an agent": "eval agent.json --target targets:agent --repeat 3",
        "report --markdown": "report en.jsonl --markdown m",
        "compare, of three runs": "compare en.jsonl en.jsonl en.jsonl --prices prices.json --html c",
    }
    for code in WORDS:
        write_cases(folder / f"{code}.json", count, code)
        Project(folder).dshlite("eval", f"{code}.json", "--trace", f"{code}.jsonl")
        commands[f"eval ({code})"] = f"eval {code}.json"
        commands[f"report --json --junit --html ({code})"] = (
            f"report {code}.jsonl --json j --junit x --html h"
        )
        commands[f"compare ({code})"] = f"compare {code}.jsonl {code}.jsonl"
        commands[f"baseline ({code})"] = f"baseline {code}.jsonl -o b"
    commands = {name: f"-m dshlite {words}" for name, words in commands.items()}
    commands.update(pytest_commands(folder, count))
    measured = costs(folder, commands.values(), 3, exits=(0, 1), PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    return dict(zip(commands, measured))


def pytest_commands(folder, count):
    plain = FUNCTIONS.format(count=count, fixture="", body='assert "refund" in f"refund {number}"')
    body = 'dsh.assertContainsAll(f"refund {number}", ["refund"])'
    (folder / "plain.py").write_text(plain)
    (folder / "fixture.py").write_text(FUNCTIONS.format(count=count, fixture="dsh, ", body=body))
    return {
        "pytest, with plain asserts": f"{PYTEST} plain.py",
        "pytest, with dsh": f"{PYTEST} fixture.py",
        "pytest --dsh-html": f"{PYTEST} fixture.py --dsh-html=p",
        "pytest --dsh-offline": f"{PYTEST} asking.py --dsh-offline=rec",
    }


def commands():
    print("| CPU and peak memory | 1,000 tests or cases | 10,000 |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        sizes = [command_costs(Path(small), 1000), command_costs(Path(large), 10_000)]
    for name in sizes[0]:
        cells = [f"{size[name].cpu:.2f} s, {size[name].megabytes:.0f} MB" for size in sizes]
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    for part in (assertions, commands):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
