"""`dshlite report` with each output, at two sizes: python -m tests.benchmarks.reports"""

import tempfile
from pathlib import Path

from tests.benchmarks.workloads import costs, write_cases
from tests.support import Project

SIZES = (5_000, 50_000)
OUTPUTS = {
    "console": "",
    "JSON": "--json r.json",
    "JUnit": "--junit r.xml",
    "page": "--html r.html",
}


def measure(folder, size):
    write_cases(folder / "cases.json", size)
    Project(folder).dshlite("eval", "cases.json", "--trace", f"{size}.jsonl")
    commands = [f"-m dshlite report {size}.jsonl {option}" for option in OUTPUTS.values()]
    return costs(folder, commands, 1, exits=(1,))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(Path(scratch), size) for size in SIZES)
    print("| Output | {:,} cases | {:,} cases | Ratio |\n|---|---|---|---|".format(*SIZES))
    for name, few, many in zip(OUTPUTS, small, large):
        figures = " | ".join(f"{cost.cpu:.2f} s, {cost.megabytes:.0f} MB" for cost in (few, many))
        print(f"| {name} | {figures} | {many.cpu / few.cpu:.1f}× |")
