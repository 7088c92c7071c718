"""How -j runs tests at once."""

import json
import threading

import pytest

from dshlite import FakeModel


def test_small_classes_and_modules_share_the_pool(project):
    project.write("meeting.py", "import threading; everyone = threading.Barrier(4, timeout=20)")
    for name in ("test_a.py", "test_b.py"):
        body = "    def test(self): everyone.wait()\n"
        project.suite(f"from meeting import *\nclass A(Case):\n{body}class B(Case):\n{body}", name)
    assert project.reported("run", "-j", "4").report["passed_cases"] == 4


def test_fixtures_run_once_and_never_beside_another_class(project):
    project.suite("""
        def log(event):
            with open("log", "a") as file: print(event, file=file)
        def setUpModule(): log("module")
        def tearDownModule(): log("end")
        class A(Case):
            def test(self): time.sleep(0.02); log("a")
        class B(Case):
            @classmethod
            def setUpClass(cls): log("up")
            @classmethod
            def tearDownClass(cls): log("down")
            def test_1(self): time.sleep(0.02); log("b")
            def test_2(self): log("b")
        class C(Case):
            def test(self): log("c")
    """)
    assert project.dshlite("run", "-j", "8").code == 0
    assert (project.folder / "log").read_text().split() == [
        "module",
        "a",
        "up",
        "b",
        "b",
        "down",
        "c",
        "end",
    ]


def test_a_test_that_reads_what_another_adds_keeps_its_verdict(project):
    project.suite("""
        sent = []
        class T(Case):
            def test_a(self): time.sleep(0.05); self.assertTrue(sent)
            def test_b(self): sent.append("mail")
    """)
    assert project.reported("run", "-j", "2").outcomes == {"test_a": "failed", "test_b": "passed"}


def test_results_output_calls_and_checks_stay_with_their_tests(project):
    project.suite("""
        from concurrent.futures import ThreadPoolExecutor
        client, executor = Client(), ThreadPoolExecutor(2)
        class T(Case):
            @cases([3, 0, 1, 2])
            def test(self, n):
                print("begin", n)
                time.sleep(n / 50)
                thread = threading.Thread(target=client.complete, args=[self.id()])
                thread.start(); thread.join()
                answer = executor.submit(client.complete, self.id()).result()
                print("end", n)
                self.assertEnum(answer, ["other" if n == 1 else self.id()])
    """)
    with FakeModel(lambda prompt: prompt) as fake:
        done = project.reported(
            "run", "-j", "4", "-v", "--trace", "t.jsonl", DSH_BASE_URL=fake.url, DSH_MODEL="m"
        )
    assert list(done.outcomes) == ["test_1", "test_2", "test_3", "test_4"]
    said = [line.split(" ...")[0] for line in done.text.splitlines()[:10]]
    assert said == [
        *("test_it.T.test_1", "begin 3", "end 3", "test_it.T.test_2", "begin 0", "end 0"),
        *("test_it.T.test_3", "test_it.T.test_4", "begin 2", "end 2"),
    ]
    assert done.details["test_it.T.test_3"]["output"] == "begin 1\nend 1\n"
    records = project.records("t.jsonl", "call") + project.records("t.jsonl", "check")
    assert len(records) == 12
    assert [json.dumps(record) for record in records if record["answer"] != record["test"]] == []


def test_an_app_that_wraps_the_console_anew_does_not_lose_the_report(project):
    project.suite("""
        import io
        sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")
        class T(Case):
            def test(self): self.fail("the reason")
    """)
    assert "FAILED: 0 passed, 1 failed" in project.dshlite("run", "-j", "2").text


def test_tests_that_overwrite_one_file_at_once_fail_the_run_and_are_named(project):
    project.write("late_helper.py", "")
    project.suite("""
        import pathlib, py_compile, tempfile
        both = threading.Barrier(2, timeout=20)
        def replace(name):
            with tempfile.NamedTemporaryFile(dir=".", delete=False) as draft: pass
            os.replace(draft.name, name)
        class Overlapping(Case):
            @cases([1, 2])
            def test(self, number):
                both.wait()
                pathlib.Path("written.txt").write_text("x")
                replace(os.path.abspath("replaced.txt") if number == 1 else "replaced.txt")
                open("appended.txt", "a").close()
                open(os.devnull, "w").close()
                open(f"own-{number}.txt", "w").close()
                open(f"own-{number}.txt", "w").close()
                pathlib.Path("touched.txt").touch()
                py_compile.compile("late_helper.py")
                tempfile.TemporaryFile().close()
                both.wait()
        @serial
        class Alone(Case):
            @cases([1, 2])
            def test(self, number): open("own-1.txt", "w").close()
    """)
    done = project.reported("run", "-j", "2", "--trace", "t.jsonl")
    assert (done.code, done.report["passed_cases"]) == (1, 4), done
    faults = sorted(done.report["faults"])
    assert len(faults) == 2, faults
    for fault, file in zip(faults, ["replaced.txt", "written.txt"]):
        assert file in fault
        assert "test_it.Overlapping.test_1, test_it.Overlapping.test_2;" in fault
    assert project.dshlite("report", "t.jsonl").code == 1


def test_the_tests_of_an_app_on_the_openai_sdk_overlap_and_keep_their_calls(project):
    pytest.importorskip("openai")
    project.write(
        "app.py",
        """
        import functools, logging, os
        from openai import AsyncOpenAI, OpenAI
        client, log = OpenAI(max_retries=0), logging.getLogger(__name__)
        SYSTEM = [{"role": "system", "content": "Be brief."}]
        @functools.cache
        def cached_client(): return OpenAI(api_key=os.environ["OPENAI_API_KEY"])
        def ask(question, client=client):
            messages = [*SYSTEM]
            messages.append({"role": "user", "content": question})
            log.info("asking")
            return client.chat.completions.create(model="m", messages=messages).choices[0].message.content
        async def ask_async(question):
            async with AsyncOpenAI() as own:
                reply = await own.chat.completions.create(model="m", messages=[{"role": "user", "content": question}])
            return reply.choices[0].message.content
        """,
    )
    project.suite("""
        import asyncio, dshlite, openai, app
        class T(Case):
            def test_plain(self): self.assertEqual(app.ask(self.id()), self.id())
            def test_cached(self): app.ask(self.id(), app.cached_client())
            def test_async(self): asyncio.run(app.ask_async(self.id()))
            def test_captured(self):
                with dshlite.capture() as calls: app.ask(self.id())
                self.assertEqual(calls, [self.id()])
    """)
    all_four = threading.Barrier(4, timeout=30)
    with FakeModel(lambda prompt: (all_four.wait(), prompt)[1]) as fake:
        settings = {"OPENAI_BASE_URL": fake.url, "OPENAI_API_KEY": "x"}
        done = project.reported("run", "-j", "4", "--trace", "t.jsonl", **settings)
    assert (done.code, done.report["passed_cases"]) == (0, 4), done
    calls = project.records("t.jsonl", "call")
    assert [call["answer"] == call["test"] for call in calls] == [True] * 4
