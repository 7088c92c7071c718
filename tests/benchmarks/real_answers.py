"""`eval` on real answers, beside an earlier checkout.

python -m tests.benchmarks.real_answers CHECKOUT     # CPU time of both, in turns
python -m tests.benchmarks.real_answers --profile    # where this checkout's time goes
"""

import cProfile
import io
import json
import os
import pstats
import sys
import tempfile
from contextlib import redirect_stdout
from itertools import cycle, islice, product
from pathlib import Path

from dshlite.cli import main
from tests.benchmarks.workloads import costs
from tests.support import ROOT, SHARED, read_jsonl

CASES = 2000
ROUNDS = 3
EVAL = "eval cases.json --json report.json"
CHECKS = {
    "en": {
        "expected_keywords": ["refund", "30 days", "the"],
        "forbidden_keywords": ["guarantee", "as an AI", "however"],
        "reference": "Items can be returned within 30 days of delivery for a full refund.",
    },
    "zh": {
        "expected_keywords": ["退款", "30天", "的"],
        "forbidden_keywords": ["保证", "作为一个AI", "但是"],
        "reference": "商品签收后30天内可以退货，并获得全额退款。",
    },
}
# What becomes of the reference, given another answer.
REFERENCES = {
    "one sentence for all": lambda other: {},
    "a few words for each": lambda other: {"reference": other[len(other) // 2 :][:20] + " x"},
    "a whole answer for each": lambda other: {"reference": other},
}
# Runs the command from the checkout that its first argument names.
LAUNCHER = """
import sys
sys.path.insert(0, sys.argv[1])
from dshlite.cli import main
sys.exit(main(sys.argv[2:]))
"""


def real_cases(language, reference):
    """Whole answers of real models, most of which miss a keyword and the reference."""
    rows = read_jsonl(SHARED / "data" / f"truncation_{language}.jsonl")
    answers = [row["text"] for row in rows if not row["truncated"]]
    for number, answer in enumerate(islice(cycle(answers), CASES)):
        other = answers[(number + len(answers) // 2) % len(answers)]
        yield {
            "case_id": f"case-{number}",
            "question": f"Question {number}?",
            "answer": answer + " " * (number // len(answers)),  # no two alike, to defeat caches
            "should_refuse": False,
            "no_sensitive_data": True,
            **CHECKS[language],
            **REFERENCES[reference](other),
        }


def write_cases(folder, language, reference):
    text = json.dumps(list(real_cases(language, reference)), ensure_ascii=False)
    (folder / "cases.json").write_text(text, "utf-8")


def side_by_side(folder, title, earlier):
    (folder / "launch.py").write_text(LAUNCHER)
    commands = [f"launch.py {checkout} {EVAL}" for checkout in (earlier, ROOT)]
    before, now = (cost.cpu / CASES * 1000 for cost in costs(folder, commands, ROUNDS, exits=(1,)))
    print(f"| {title} | {before:.2f} ms | {now:.2f} ms | {before / now:.2f}× |", flush=True)


def profile(folder, title):
    profiler = cProfile.Profile()
    os.chdir(folder)
    with redirect_stdout(io.StringIO()):
        profiler.runcall(main, EVAL.split())
    os.chdir(ROOT)
    print(f"{CASES:,} answers, {title}")
    pstats.Stats(profiler).strip_dirs().sort_stats("cumulative").print_stats(50)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    wants_profile = sys.argv[1] == "--profile"
    if not wants_profile:
        print("| Language and reference | Earlier, each answer | Now | Faster by |")
        print("|---|---|---|---|")
    for language, reference in product(CHECKS, REFERENCES):
        with tempfile.TemporaryDirectory() as scratch:
            write_cases(Path(scratch), language, reference)
            title = f"{language}, {reference}"
            if wants_profile:
                profile(Path(scratch), title)
            else:
                side_by_side(Path(scratch), title, Path(sys.argv[1]).resolve())
