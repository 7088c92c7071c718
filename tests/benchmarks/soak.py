"""5,000 calls on 32 threads, a tenth of the replies faulty: nothing is mixed up, lost or left.

python -m tests.benchmarks.soak [SEED]
"""

import gc
import random
import socket
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from dshlite import ModelError
from dshlite.llm.session import session
from tests.server import STREAM_HEAD, Wire, error, event, ok, reset, slowly, then_close

CALLS, THREADS, FAULT_RATE, TIMEOUT = 5000, 32, 0.1, 1.0


def faulty_service(seed, served):
    """A fault depends on the call and its attempt alone, so a seed gives the same on any thread."""
    attempts = Counter()

    def respond(request):
        prompt = request.body["messages"][0]["content"]
        attempts[prompt] += 1
        chance = random.Random(f"{seed} {prompt} {attempts[prompt]}")
        whole = ok(f"answer to {prompt}")
        faults = {
            "reset": reset,
            "stall": slowly([whole[:-5], whole[-5:]], 2 * TIMEOUT),
            "cut body": then_close(whole[:-5]),
            "429": error(429),
            "5xx": error(chance.choice([500, 502, 503])),
        }
        if chance.random() < FAULT_RATE:
            name = chance.choice(list(faults))
            served.append(name)
            return faults[name]
        if request.body.get("stream"):
            words = event(content="answer to ") + event("stop", content=prompt)
            return STREAM_HEAD + words + b"data: [DONE]\n\n"
        return whole

    return respond


def outcome(client, number):
    try:
        answer = client.complete(f"call {number}", stream=number % 5 == 0)
    except ModelError:
        return "error"
    return "own answer" if answer == f"answer to call {number}" else "WRONG ANSWER"


def open_sockets():
    return sum(type(each) is socket.socket and each.fileno() >= 0 for each in gc.get_objects())


def main():
    seed, served = sys.argv[1] if len(sys.argv) > 1 else "1", []
    threads, sockets, started = threading.active_count(), open_sockets(), time.perf_counter()
    server = Wire(respond=faulty_service(seed, served))
    with server, session(threads=THREADS), ThreadPoolExecutor(THREADS) as pool:
        client = server.client(timeout=TIMEOUT)
        outcomes = Counter(pool.map(lambda number: outcome(client, number), range(CALLS)))
    seconds = time.perf_counter() - started
    time.sleep(0.5)  # the server's threads end when they see their connections close
    left = {"threads": threading.active_count() - threads, "sockets": open_sockets() - sockets}
    print(f"seed {seed}: {CALLS:,} calls, {len(server.requests):,} requests, {seconds:.1f} s")
    print(f"faults: {dict(Counter(served))}\noutcomes: {dict(outcomes)}\nleft: {left}")
    sys.exit(1 if outcomes["WRONG ANSWER"] or any(left.values()) else 0)


if __name__ == "__main__":
    main()
