"""A Python child is captured like its parent."""

import json
import os
import signal
import sys
import time

import pytest

from tests.capture.clients import chat, with_urllib
from tests.capture.test_transports import raw
from tests.runner.runners import run_under
from tests.support import posix_only

APP = """
import json, os, sys, urllib.request
URL = os.getenv("SERVICE_URL")
def ask(word, url=None):
    body = {"model": "m", "messages": [{"role": "user", "content": f"<<{word}>>"}]}
    reply = urllib.request.urlopen((url or URL) + "/v1/chat/completions", json.dumps(body).encode())
    return json.load(reply)["choices"][0]["message"]["content"]
def answer(word, url=None):
    try:
        return ask(word, url)
    except OSError:
        return "Sorry."
if __name__ == "__main__":
    print(answer(*sys.argv[1:]))
"""
SERVER = """
import app, http.server
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        word = app.json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][0]["content"]
        message = {"content": app.answer(word.strip("<>")) + app.os.getenv("SIGNATURE", "")}
        self.send_response(200); self.end_headers()
        self.wfile.write(app.json.dumps({"choices": [{"message": message}]}).encode())
    def log_message(*args): pass
server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
try: server.serve_forever()
except KeyboardInterrupt: pass
"""
WAYS = """
    import app, multiprocessing, subprocess
    from concurrent.futures import ProcessPoolExecutor
    COMMAND = [sys.executable, "app.py"]
    def by_subprocess(word): subprocess.run([*COMMAND, word])
    def by_own_env(word):
        kept = {name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ}
        subprocess.run([*COMMAND, word, app.URL], env=kept)
    def by_shell(word): subprocess.run(subprocess.list2cmdline([*COMMAND, word]), shell=True)
    def by_system(word): os.system(subprocess.list2cmdline([*COMMAND, word]))
    def by_spawnve(word): os.spawnve(os.P_WAIT, sys.executable, [*COMMAND, word, app.URL], {})
    def by_grandchild(word): subprocess.run([sys.executable, "-c", f"import subprocess; subprocess.run({[*COMMAND, word]!r})"])
    def by_executor(word, method="spawn"):
        with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool: pool.submit(app.answer, word).result()
    def by_fork(word): by_executor(word, "fork")
    def by_forkserver(word): by_process(word, "forkserver")
    def by_process(word, method="spawn"):
        process = multiprocessing.get_context(method).Process(target=app.answer, args=[word])
        process.start(); process.join()
    def by_pool(word):
        with multiprocessing.get_context("spawn").Pool(1) as pool: pool.map(app.answer, [word])
    class T(Case):
        @cases([{"case_id": way} for way in os.environ["WAYS"].split()])
        def test(self, case):
            word = case.case_id + os.getenv("MORE", "")
            with capture() as calls:
                globals()["by_" + case.case_id](word)
            if "MORE" not in os.environ:
                self.assertEqual(calls, [f"Echo: {word}"])
"""
EVERY_WAY = "subprocess own_env shell system grandchild executor process pool"
EVERY_WAY += " fork forkserver spawnve" if os.name == "posix" else ""


@pytest.fixture(autouse=True)
def app(project, service, monkeypatch):
    project.write("app.py", APP)
    project.write("server.py", SERVER)
    monkeypatch.setenv("SERVICE_URL", service.url)
    (project.folder / "rec").mkdir()


def outcomes(project, trace):
    return [test["outcome"] for test in project.records(trace, "test")]


@pytest.mark.parametrize("runner", ["dshlite", "unittest", "pytest"])
def test_its_calls_are_traced_recorded_and_played_and_its_misses_count(project, service, runner):
    project.suite(WAYS)
    ways = EVERY_WAY.split()
    for variable in ("DSH_RECORD", "DSH_OFFLINE"):
        done = run_under(runner, project, WAYS=EVERY_WAY, DSH_TRACE=variable, **{variable: "rec"})
        assert (done.code, len(service.requests)) == (0, len(ways)), done
        calls = project.records(variable, "call")
        assert sorted(call["test"].endswith(call["answer"][6:]) for call in calls) == [True] * len(
            ways
        )
    run_under(runner, project, WAYS=EVERY_WAY, DSH_TRACE="t", DSH_OFFLINE="rec", MORE="x")
    assert (outcomes(project, "t"), len(service.requests)) == (["error"] * len(ways), len(ways))


def test_a_block_alone_carries_capture_and_leaves_the_environment_as_it_was(project):
    project.suite(
        WAYS
        + """
        def tearDown(self): self.assertNotIn("DSHLITE_PARENT", os.environ)
    """
    )
    done = run_under("unittest", project, WAYS=EVERY_WAY)
    assert done.code == 0, done


def test_a_pool_that_tests_share_works_for_each_in_turn(project):
    project.suite("""
        import app, multiprocessing
        from concurrent.futures import ProcessPoolExecutor
        POOL, MET = ProcessPoolExecutor(1, multiprocessing.get_context("spawn")), threading.Barrier(3, timeout=30)
        class T(Case):
            @cases(["a", "b", "c"])
            def test(self, word):
                with capture() as calls:
                    MET.wait(); eval("POOL").submit(app.ask, word).result(); MET.wait()
                self.assertEqual(calls, [f"Echo: {word}"])
    """)
    done = project.dshlite("run", "-j", 3)
    assert done.code == 0, done


def test_a_fault_that_a_child_hides_is_an_error_and_one_that_the_test_catches_is_not(
    project, service
):
    service.raw_replies = [raw(b"{}", status=401)] * 2
    project.suite("""
        import app, subprocess
        class T(Case):
            def test_hidden(self): subprocess.run([sys.executable, "app.py", "tea"])
            def test_caught(self):
                with self.assertRaises(subprocess.CalledProcessError):
                    subprocess.check_output([sys.executable, "-c", "import app; app.ask('tea')"], stderr=-2)
    """)
    assert project.reported("run").outcomes == {"test_hidden": "error", "test_caught": "passed"}


def test_a_child_may_use_the_client_a_block_and_a_dummy_key(project, service):
    project.write(
        "child.py",
        """
        import app, dshlite, os
        with dshlite.capture() as calls:
            app.ask("tea"); dshlite.Client(model="m").complete("<<milk>>")
        assert calls == ["Echo: tea", "Echo: milk"] and os.environ["OPENAI_API_KEY"]
    """,
    )
    project.suite(
        "import subprocess\nclass T(Case):\n def test(self): subprocess.run([sys.executable, 'child.py'], check=True)"
    )
    settings = {"DSH_BASE_URL": service.url + "/v1", "OPENAI_API_KEY": "real"}
    assert project.dshlite("run", "--record", "rec", **settings).code == 0
    done = project.dshlite("run", "--offline", "rec", OPENAI_API_KEY="")
    assert (done.code, len(service.requests)) == (0, 2), done


@pytest.mark.parametrize("runner", ["dshlite", "xdist"])
def test_a_childs_port_is_a_server_of_the_run(project, service, runner):
    project.suite("""
        import app, subprocess
        class T(Case):
            @classmethod
            def setUpClass(cls):
                server = subprocess.Popen([sys.executable, "server.py"], stdout=-1, text=True)
                cls.url = server.stdout.readline().strip()
                for step in (server.communicate, server.kill): cls.addClassCleanup(step)
            def test(self):
                with capture() as calls:
                    self.assertContainsAll(app.ask("tea", self.url), ["Shop"])
                self.assertEqual(calls, ["Echo: tea Shop", "Echo: tea"])
    """)
    runs = [("DSH_RECORD", " Shop"), ("DSH_OFFLINE", " Shop"), ("DSH_OFFLINE", " broken")]
    codes = [
        run_under(runner, project, SIGNATURE=text, **{name: "rec"}).code for name, text in runs
    ]
    assert (codes, len(service.requests)) == ([0, 0, 1], 1)


def test_the_users_sitecustomize_runs_and_nothing_else_is_on_the_path(project):
    project.write("own/sitecustomize.py", "import sys; sys.is_customized = True")
    project.suite("""
        import subprocess
        class T(Case):
            def test(self):
                code = "import sys, sitecustomize; print(sys.is_customized, sitecustomize.__file__, sys.path)"
                print(subprocess.check_output([sys.executable, "-c", code], env={**os.environ, "PYTHONPATH": "own"}))
    """)
    plain, captured = (run_under(runner, project).text for runner in ("unittest", "dshlite"))
    (line,) = [line for line in captured.splitlines() if "True" in line]
    assert line in plain


@pytest.mark.parametrize(
    ("flags", "is_named"), [("-I", True), ("-u -S", True), ("-Es", True), ("-u", False)]
)
def test_a_python_that_cannot_be_hooked_is_named(project, flags, is_named):
    project.suite(
        f"import subprocess\nclass T(Case):\n def test(self): subprocess.run([sys.executable, *{flags.split()}, '-c', '0', '-I'])"
    )
    done = project.dshlite("run")
    assert (done.code, f"{flags}` cannot be captured" in done.text) == (0, is_named), done


def test_a_python_that_is_too_old_is_named(project):
    project.write("old/sitecustomize.py", "import sys; sys.version_info = (3, 8)")
    project.suite("""
        import subprocess
        class T(Case):
            def test(self): subprocess.run([sys.executable, "-c", "0"], env={**os.environ, "PYTHONPATH": "old"}, check=True)
    """)
    done = project.dshlite("run")
    assert (done.code, "a Python child of version 3." in done.text) == (0, True), done


def test_where_sockets_are_forbidden_a_child_still_gets_no_dummy_key(project):
    project.suite("""
        import subprocess
        class T(Case):
            def test(self):
                command = [sys.executable, "-c", "import os; print(os.getenv('XAI_API_KEY'))"]
                with mock.patch.dict(os.environ):
                    self.assertIn("dummy", os.environ["XAI_API_KEY"])
                with mock.patch("socket.create_server", side_effect=OSError("no sockets")):
                    for env in (None, os.environ):
                        self.assertEqual(subprocess.check_output(command, env=env).strip(), b"None")
    """)
    done = project.dshlite("run", "--offline", "rec", XAI_API_KEY="")
    assert (done.code, "cannot be captured: no sockets" in done.text) == (0, True), done


@posix_only
@pytest.mark.parametrize(("path", "is_named"), [(".", True), (".:$PYTHONPATH", False)])
def test_a_launcher_that_drops_our_path_is_named(project, service, path, is_named):
    project.write("run.sh", f"export PYTHONPATH={path}\n{sys.executable} app.py tea")
    project.suite(
        "import subprocess\nclass T(Case):\n def test(self): subprocess.run(['sh', 'run.sh'])"
    )
    done = project.dshlite("run", "--record", "rec")
    assert ("`PYTHONPATH=.` cannot be" in done.text, "no model call" in done.text) == (
        is_named,
    ) * 2


def test_a_fixture_and_its_children_each_get_their_own_reply(project, service):
    project.suite("""
        import app, subprocess
        class T(Case):
            @classmethod
            def setUpClass(cls):
                app.ask("tea")
                for _ in range(2): subprocess.run([sys.executable, "app.py", "tea"])
            def test(self): pass
    """)
    assert [project.dshlite("run", option, "rec").code for option in ("--record", "--offline")] == [
        0,
        0,
    ]
    assert len(service.requests) == 3


def test_a_child_that_is_killed_in_mid_call_waits_for_that_offline_too(project, service):
    service.before_reply = lambda: time.sleep(4)
    project.suite("""
        import subprocess
        class T(Case):
            def test(self):
                self.assertRaises(subprocess.TimeoutExpired, subprocess.run, [sys.executable, "app.py", "tea"], timeout=1.5)
                time.sleep(0.2)
    """)
    assert [project.dshlite("run", option, "rec").code for option in ("--record", "--offline")] == [
        0,
        0,
    ]


def test_a_child_that_made_a_call_ends_quietly(project):
    done = exec_(project, "--record", "rec", "--trace", "t", command=("-X", "dev", "app.py", "tea"))
    assert [line for line in done.text.splitlines() if "Note" not in line] == ["Echo: tea"]


def test_children_that_call_no_model_work_as_before(project):
    project.suite("""
        import shutil, subprocess
        class T(Case):
            def test(self):
                for command in (["git", "--version"], [sys.executable, "-m", "json.tool", "--help"]):
                    if shutil.which(command[0]):
                        done = subprocess.run(command, capture_output=True)
                        self.assertEqual((done.returncode, done.stderr), (0, b""))
    """)
    assert project.dshlite("run", "--offline", "rec").code == 0


MANAGE = """
    import multiprocessing, sys, django.conf, django.core.management
    django.conf.settings.configure(DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db"}})
    if __name__ == "__main__":
        multiprocessing.set_start_method(sys.argv.pop())
        django.core.management.execute_from_command_line(sys.argv)
"""


@pytest.mark.parametrize("method", ["spawn", pytest.param("fork", marks=posix_only)])
@pytest.mark.parametrize("by_exec", [False, True])
def test_djangos_workers_are_part_of_the_run(project, service, method, by_exec):
    pytest.importorskip("django")
    project.write("manage.py", MANAGE)
    suite = """
        import app, os, unittest
        MOTTO = app.ask("motto")
        class A(unittest.TestCase):
            def test(self): app.answer(type(self).__name__ + os.getenv("MORE", ""))
        class B(A): pass
    """
    project.write("test_it.py", suite)
    project.write("test_0.py", "" if by_exec else "import dshlite")

    def run(option, **env):
        command = ["manage.py", "test", "--parallel", "2", method]
        if by_exec:
            return project.dshlite(
                "exec", f"--{option}", "rec", "--", sys.executable, *command, **env
            )
        return project.python(*command, **{f"DSH_{option.upper()}": "rec"}, **env)

    assert [run("record").code, run("offline").code] == [0, 0]
    done = run("offline", MORE="x")
    assert (done.code, "not recorded" in done.text, len(service.requests)) == (1, True, 3), done
    assert run_under("dshlite", project, "--offline", "rec").code == 0


def exec_(project, *options, command=("app.py", "tea"), **env):
    return project.dshlite("exec", *options, "--", sys.executable, *command, **env)


def test_exec_records_and_plays_a_script_and_fails_over_its_miss(project, service):
    for option in ("--record", "--offline"):
        done = exec_(project, option, "rec")
        assert (done.code, "Echo: tea" in done.text, "WARNING" in done.text) == (0, True, False), (
            done
        )
    done = exec_(project, "--offline", "rec", command=("app.py", "milk"))
    assert (done.code, "not recorded" in done.text, len(service.requests)) == (1, True, 1), done


def test_exec_exits_as_its_command_does(project):
    assert exec_(project, command=("-c", "raise SystemExit(7)")).code == 7
    for words in (["--"], ["--", "no-such-program"], ["--record", "rec", "--prune", "--", "a"]):
        assert project.dshlite("exec", *words).code == 2


@pytest.mark.parametrize("runner", ["unittest", "pytest", "dshlite run"])
def test_under_exec_each_test_has_its_own_calls_and_a_hidden_exit_code_hides_no_miss(
    project, runner
):
    project.write(
        "test_it.py",
        "import app, os, unittest\nclass T(unittest.TestCase):\n def test(self): app.answer(os.environ['WORD'])",
    )
    command = (
        "-c",
        f"import subprocess, sys; subprocess.run([sys.executable, '-m', *{runner.split()}])",
    )
    assert (
        exec_(project, "--record", "rec", "--json", "r.json", command=command, WORD="tea").code == 0
    )
    assert json.loads((project.folder / "r.json").read_bytes())["passed_cases"] == 1
    assert [path.name.split("-")[0] for path in (project.folder / "rec").iterdir()] == ["test_it"]
    assert [
        exec_(project, "--offline", "rec", command=command, WORD=w).code for w in ("tea", "x")
    ] == [0, 1]


def test_exec_shares_one_budget(project, service):
    command = (
        "-c",
        "import subprocess, sys; [subprocess.run([sys.executable, 'app.py', w]) for w in 'abc']",
    )
    assert (exec_(project, "--token-budget", 15, command=command).code, len(service.requests)) == (
        1,
        2,
    )


@posix_only
def test_exec_serves_a_service_until_it_is_stopped(project, service):
    def visit(option, word):
        with project.start(
            "-m", "dshlite", "exec", option, "rec", "--", sys.executable, "server.py"
        ) as process:
            _, body = with_urllib(process.stdout.readline().strip(), chat(word))
            time.sleep(0.1)
            process.send_signal(signal.SIGTERM)
            return body.decode(), process.communicate(timeout=30)[0], process.returncode

    for option in ("--record", "--offline"):
        body, _, code = visit(option, "tea")
        assert ("Echo: tea" in body, code) == (True, 143)
    assert "not recorded" in visit("--offline", "milk")[1]
    assert len(service.requests) == 1
