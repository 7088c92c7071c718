"""How close the client comes to a rate-limited service's capacity, and at how many 429s.

python -m tests.benchmarks.rate_limits [--all]
"""

import json
import math
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from dshlite import Client, ModelError
from tests.support import SHARED

THREADS = 16
# calls, seconds a call, cap in flight, cap per second, most time over the ideal, most 429s
GOALS = [
    (200, 0.2, 4, 0, 1.15, 30),
    (60, 0.2, 0, 3, 1.25, None),
    (200, 0.2, 0, 20, 1.25, None),
]
MORE = [
    (100, 0.2, 1, 0, 1.15, 30),
    (200, 0.2, 2, 0, 1.15, 30),
    (200, 0.2, 8, 0, 1.15, 30),
    (200, 0.2, 12, 0, 1.15, 30),
    (60, 1.0, 4, 0, 1.15, 30),
    (200, 0.2, 0, 3, 1.25, None),
    (200, 0.0, 0, 20, 1.25, None),
    (60, 0.6, 0, 3, 1.25, None),
    (60, 2.0, 0, 3, 1.25, None),
    (200, 0.2, 4, 10, 1.25, None),
]


@contextmanager
def mock_server(latency, in_flight, per_second):
    options = f"--latency-ms {latency * 1000} --max-inflight {in_flight} --per-second {per_second}"
    command = [sys.executable, SHARED / "tools" / "mock_server.py", *options.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def refusals(url):
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", "/stats")
    count = json.load(connection.getresponse())["rate_limited"]
    connection.close()
    return count


def is_lost(client):
    try:
        client.complete("Where is my order?")
    except ModelError:
        return True
    return False


def measure(calls, latency, in_flight, per_second, most_ratio, most_refusals):
    ideal = math.ceil(calls / (in_flight or THREADS)) * latency
    if per_second:
        ideal = max(ideal, calls / per_second + max(0, latency - 1))
    with mock_server(latency, in_flight, per_second) as url, ThreadPoolExecutor(THREADS) as pool:
        key = f"key-{time.time()}"  # a limiter of its own, even on a port used before
        clients = [Client(url, "mock", key, max_concurrency=THREADS) for _ in range(calls)]
        started = time.perf_counter()
        lost = sum(pool.map(is_lost, clients))
        seconds = time.perf_counter() - started
        refused = refusals(url)
    holds = not lost and seconds <= most_ratio * ideal and refused <= (most_refusals or math.inf)
    print(
        f"{calls:5} {latency:7.1f} {in_flight or '-':>9} {per_second or '-':>10} {seconds:7.1f} "
        f"{seconds / ideal:7.2f} {refused:5} {lost:4}  {'ok' if holds else 'MISSED'}",
        flush=True,
    )
    return holds


def main():
    if not SHARED.is_dir():
        sys.exit("this benchmark needs ../shared/tools/mock_server.py")
    print("calls latency in flight per second seconds x ideal  429s lost")
    rows = GOALS + MORE if "--all" in sys.argv else GOALS
    sys.exit(0 if sum(measure(*row) for row in rows) == len(rows) else 1)


if __name__ == "__main__":
    main()
