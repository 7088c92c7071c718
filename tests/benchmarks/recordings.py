"""How the time to record, to play and to miss grows with the number of calls.

Run it with `python -m tests.benchmarks.recordings`. Ten times the calls should cost at most twelve
times the CPU time.
"""

import tempfile
import time
import uuid
from contextlib import suppress

from dshlite import ModelError
from dshlite.llm.session import session
from tests.server import Wire, ok, traced

SIZES = (160, 1600)
POLICY = " ".join(f"Rule {number}: answer politely." for number in range(40))


def run(client, count, calls_a_test, prompt):
    for first in range(0, count, calls_a_test):
        with traced(f"shop.Suite.test_{first}"):
            for number in range(first, first + calls_a_test):
                with suppress(ModelError):
                    client.complete(prompt(number), system=POLICY)


def seconds_by_step(wire, count, calls_a_test):
    def question(number):
        return f"Where is order {number}?"

    def with_id(number):
        return f"Where is order {uuid.uuid4()}?"

    with tempfile.TemporaryDirectory() as exact, tempfile.TemporaryDirectory() as loose:
        steps = {
            "record": ({"record": exact}, question),
            "play": ({"offline": exact}, question),
            "miss": ({"offline": exact}, lambda number: f"Please: {question(number)}"),
            "record, --ignore uuid": ({"record": loose, "ignore": ["uuid"]}, with_id),
            "play, --ignore uuid": ({"offline": loose}, with_id),
        }
        seconds = {}
        for step, (options, prompt) in steps.items():
            started = time.process_time()
            with session(**options):
                run(wire.client(), count, calls_a_test, prompt)
            seconds[step] = time.process_time() - started
    return seconds


def main():
    with Wire(ok("It has shipped.")) as wire:
        seconds_by_step(wire, 10, 1)  # loads the modules
        for shape, is_one_test in (("a test for each call", False), ("one test", True)):
            few, many = (seconds_by_step(wire, n, n if is_one_test else 1) for n in SIZES)
            print(f"{shape}: {SIZES[1]:,} calls, against {SIZES[0]}")
            for step in few:
                print(f"  {step:24}{many[step]:6.2f} s{many[step] / few[step]:6.1f}×")


if __name__ == "__main__":
    main()
