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
    "assertNotRepetitive": ("not_repetitive", lambda text, _: (text,)),
}  # fmt: skip
OPTIONS = {
    "assertFormat schema": {"schema": SCHEMA},
    "assertSimilar coverage": {"scorer": coverage},
    "assertLength": {"words": 10_000, "sentences": 1000},
}
SUITE = """
import unittest
from dshlite import SemanticAssertionsMixin, cases
class T(SemanticAssertionsMixin, unittest.TestCase):
    @cases(range({count}))
    def test(self, number): self.assertContainsAll({answer}, ["refund"])
"""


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
    commands = {
        "run": "run stored",
        "run -j 8": "run stored -j 8",
        "run --offline": "run asking --offline rec",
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
    measured = costs(
        folder, [f"-m dshlite {words}" for words in commands.values()], 3, exits=(0, 1)
    )
    return dict(zip(commands, measured))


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
