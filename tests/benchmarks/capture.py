"""What capture gains and costs, on an unchanged openai app: python -m tests.benchmarks.capture

Each suite times itself, so that no figure holds the import of the SDK.
"""

import json
import os
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.capture.service import Service
from tests.support import Project

APP = """
from openai import OpenAI
client = OpenAI()
def answer(question):
    messages = [{"role": "user", "content": f"<<{question}>>"}]
    return client.chat.completions.create(model="m", messages=messages).choices[0].message.content
"""
SIXTEEN_TESTS = """
import app
app.client.chat.completions  # the SDK imports this at first use
def setUpModule():
    global began
    began = time.perf_counter()
def tearDownModule():
    print("took", time.perf_counter() - began)
class T(Case):
    @cases(range(16))
    def test(self, number):
        with capture() as calls:
            reply = app.answer(f"order {number}")
        self.assertEqual(calls, [reply])
"""
HUNDRED_CALLS = """
import contextlib, app
cassette = contextlib.nullcontext
if os.environ.get("CASSETTE"):
    import vcr
    rules = ["method", "uri", "body"]
    cassette = lambda: vcr.use_cassette(os.environ["CASSETTE"], match_on=rules)
class T(Case):
    def test_0_warms_up(self):
        with vcr.use_cassette("warm.yaml") if os.environ.get("CASSETTE") else cassette():
            app.answer("hello")
    def test_1(self):
        began = time.process_time()
        with cassette():
            for number in range(100):
                self.assertEqual(app.answer(f"order {number}"), f"Echo: order {number}")
        print("took", (time.process_time() - began) / 100)
"""
# The pool's own method is `__wrapped__`, so calls with and without the hook can take turns.
LIVE_CALLS = """
import statistics, app, httpcore2
class T(Case):
    def test(self):
        pool = httpcore2.ConnectionPool
        hooked = pool.handle_request
        times = {hooked: [], hooked.__wrapped__: []}
        for number in range(1000):
            for pool.handle_request, taken in times.items():
                began = time.thread_time()
                app.answer(f"order {number}")
                taken.append(time.thread_time() - began)
        print("took", *map(statistics.median, times.values()))
"""
IDLE_CHILDREN = """
import statistics, subprocess, sys
class T(Case):
    def test(self):
        times = []
        for _ in range(50):
            began = time.perf_counter()
            subprocess.run([sys.executable, "-c", "pass"], check=True)
            times.append(time.perf_counter() - began)
        print("took", statistics.median(times))
"""


def timed(project, command, **settings):
    done = project.python("-m", *command.split(), **settings)
    assert done.code == 0, done
    return [float(word) for word in done.text.partition("took")[2].splitlines()[0].split()]


def in_parallel(project, service):
    project.suite(SIXTEEN_TESTS, "sixteen.py")
    service.before_reply = lambda: time.sleep(0.3)
    (serial,) = timed(project, "dshlite run sixteen.py")
    (parallel,) = timed(project, "dshlite run sixteen.py -j 8 --trace parallel.jsonl")
    service.before_reply = lambda: None
    calls = project.records("parallel.jsonl", "call")
    tests = sorted(project.records("parallel.jsonl", "test"), key=lambda test: test["index"])
    asked = {call["test"]: json.dumps(call["request"]) for call in calls}
    tied = sum(f"<<order {at}>>" in asked[test["id"]] for at, test in enumerate(tests))
    print(
        f"| 16 tests, 300 ms a call, `-j 8` | {parallel:.2f} s | serial, {serial:.2f} s "
        f"| {serial / parallel:.1f}× faster; {tied} of {len(calls)} calls tied to their test |"
    )


def replayed(project):
    project.suite(HUNDRED_CALLS, "hundred.py")
    timed(project, "dshlite run hundred.py --record recordings")
    timed(project, "unittest hundred", CASSETTE="cassette.yaml")
    rounds = [
        timed(project, "dshlite run hundred.py --offline recordings")
        + timed(project, "unittest hundred", CASSETTE="cassette.yaml")
        for _ in range(3)
    ]
    ours, theirs = (median(seconds) * 1000 for seconds in zip(*rounds))
    print(
        f"| A replayed call, of 100 in a test, CPU | {ours:.2f} ms | vcrpy, {theirs:.2f} ms "
        f"| {theirs / ours:.1f}× faster |"
    )


def live(project):
    project.suite(LIVE_CALLS, "live.py")
    ours, bare = (seconds * 1000 for seconds in timed(project, "dshlite run live.py"))
    print(
        f"| A live call with capture and the trace, CPU | {ours:.2f} ms | without, {bare:.2f} ms "
        f"| {ours - bare:.2f} ms added |"
    )


def idle_child(project):
    project.suite(IDLE_CHILDREN, "children.py")
    (ours,) = timed(project, "dshlite run children.py")
    (bare,) = timed(project, "dshlite run children.py --no-capture")
    print(
        f"| A Python child that makes no call | {ours * 1000:.0f} ms "
        f"| without capture, {bare * 1000:.0f} ms | {(ours - bare) * 1000:.0f} ms added |"
    )


def main():
    print("| Work | dshlite | Beside | Result |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, Service() as service:
        os.environ.update(OPENAI_BASE_URL=service.url + "/v1", OPENAI_API_KEY="benchmark-key")
        project = Project(Path(folder))
        project.write("app.py", APP)
        in_parallel(project, service)
        replayed(project)
        live(project)
        idle_child(project)


if __name__ == "__main__":
    main()
