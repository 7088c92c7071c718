"""Whole processes, each against a floor from the same run: python -m tests.benchmarks.speed"""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.workloads import costs, write_cases
from tests.support import ROOT, SHARED

BARE_TEST = """
import unittest
class T(unittest.TestCase):
    def test(self): self.assertIn("refund", "Your refund is on its way.")
"""
OFFLINE_TEST = """
import unittest
from dshlite import SemanticAssertionsMixin
class T(SemanticAssertionsMixin, unittest.TestCase):
    def test(self): self.assertContainsAll("Your refund is on its way.", ["refund"])
"""
PLAIN_LOOP = """
import json, sys
details = []
for case in json.load(open(sys.argv[1], encoding="utf-8")):
    answer = case["answer"]
    missing = [word for word in case["expected_keywords"] if word not in answer]
    found = [word for word in case["forbidden_keywords"] if word in answer]
    details.append({"case_id": case["case_id"], "question": case["question"], "answer": answer,
        "missing": missing, "found": found, "passed": not (missing or found or answer.count("\\n") > 2)})
open("floor.json", "w", encoding="utf-8").write(json.dumps({"details": details}, ensure_ascii=False))
"""
MODEL_TESTS = """
import unittest
from dshlite import SemanticAssertionsMixin, cases
class T(SemanticAssertionsMixin, unittest.TestCase):
    @cases(range({calls}))
    def test(self, number): self.assertContainsAll(self.llm.complete(f"Order {{number}}?"), ["refund"])
"""
REQUESTS_POOL = """
import os, requests
from concurrent.futures import ThreadPoolExecutor
session = requests.Session()
session.mount("http://", requests.adapters.HTTPAdapter(pool_maxsize=32))
def call(number):
    body = {"model": "m", "messages": [{"role": "user", "content": f"Order {number}?"}]}
    reply = session.post(os.environ["DSH_BASE_URL"] + "/chat/completions", json=body).json()
    assert "refund" in reply["choices"][0]["message"]["content"]
list(ThreadPoolExecutor(32).map(call, range(400)))
"""


def row(work, floor, ours, base, unit="s"):
    digits = 3 if unit == "s" else 0
    figures = f"{ours:.{digits}f} {unit} | {floor}, {base:.{digits}f} {unit} | {ours / base:.2f}×"
    print(f"| {work} | {figures} |", flush=True)


def start_up(folder):
    (folder / "bare.py").write_text(BARE_TEST)
    (folder / "offline.py").write_text(OFFLINE_TEST)
    commands = ["-m unittest bare", "-m unittest offline", "-m dshlite run offline"]
    bare, mixin, runner = costs(folder, commands, 40)
    row("One offline test, CPU", "bare `unittest`", mixin.cpu, bare.cpu)
    row("the same under `dshlite run`, with its trace", "bare `unittest`", runner.cpu, bare.cpu)


def stored_answers(folder):
    (folder / "loop.py").write_text(PLAIN_LOOP)
    for count, language, rounds in ((10_000, "en", 9), (10_000, "zh", 9), (100_000, "en", 3)):
        write_cases(folder / "cases.json", count, language)
        commands = [
            "loop.py cases.json",
            "-m dshlite eval cases.json --json r.json --min-pass-rate 80",
        ]
        loop, ours = costs(folder, commands, rounds)
        work = f"`eval` of {count:,} stored answers ({language}), CPU"
        row(work, "a plain loop", ours.cpu, loop.cpu)
        row("the same, peak memory", "a plain loop", ours.megabytes, loop.megabytes, "MB")


def with_mock(folder, latency, commands):
    server = [sys.executable, SHARED / "tools" / "mock_server.py", f"--latency-ms={latency}"]
    with subprocess.Popen(server, stdout=subprocess.PIPE, text=True) as mock:
        try:
            url = mock.stdout.readline().strip()
            return costs(folder, commands, 5, DSH_BASE_URL=url, DSH_MODEL="m")
        finally:
            mock.terminate()


def model_calls(folder):
    (folder / "pool.py").write_text(REQUESTS_POOL)
    (folder / "many.py").write_text(MODEL_TESTS.format(calls=400))
    (folder / "few.py").write_text(MODEL_TESTS.format(calls=16))
    pool, ours = with_mock(folder, 200, ["pool.py", "-m dshlite run many -j 32"])
    row("400 calls of 200 ms on `-j 32`, wall", "a `requests` pool", ours.wall, pool.wall)
    row("the same, wall", "the ideal", ours.wall, 2.6)
    row("the same, CPU", "a `requests` pool", ours.cpu, pool.cpu)
    serial, ours = with_mock(folder, 250, ["-m dshlite run few", "-m dshlite run few -j 8"])
    row("16 tests of 250 ms on `-j 8`, wall", "without `-j`", ours.wall, serial.wall)


def installed_size(folder):
    install = [sys.executable, "-m", "pip", "install", "--target", folder / "site", ROOT]
    subprocess.run(install, check=True, capture_output=True)
    size = sum(path.stat().st_size for path in (folder / "site").rglob("*") if path.is_file())
    print(f"| Installed with dependencies and bytecode | {size / 1e6:.1f} MB | | |")


if __name__ == "__main__":
    print("| Work | dshlite | Floor | Ratio |\n|---|---|---|---|")
    for part in (start_up, stored_answers, model_calls, installed_size):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
