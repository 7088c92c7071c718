"""No key reaches the console, whoever prints it."""

import pytest

from dshlite import FakeModel

KEY = "sk-live-0123456789abcdefghijklmnop"
LATE_KEY = "late-9876543210zyxwvutsrqponm"
LEAKS = f"""
    import atexit, io, logging, os, sys, threading, warnings
    key = os.environ["DSH_API_KEY"]
    def leak(text):
        print("print", text)
        logging.warning("log %s", text)
        warnings.warn(f"warning {{text}}")
        sys.__stdout__.write(f"original {{text}}\\n")
        sys.stdout.buffer.write(f"bytes {{text}}\\n".encode())
        for piece in ["pieces ", *text, " done\\n"]: print(piece, end="", flush=True)
        thread = threading.Thread(target=lambda: {{}}[f"thread {{text}}"])
        thread.start(); thread.join()
        os.environ["SHOP_API_KEY"] = "{LATE_KEY}"
        print("late", os.environ["SHOP_API_KEY"])
        atexit.register(print, "exit", text, "sk-", end="")
"""
WAYS = ["print", "log", "warning", "original", "bytes", "pieces", "thread", "late", "exit"]


def assert_masked(done):
    assert KEY[:12] not in done.text and KEY[-12:] not in done.text and LATE_KEY not in done.text, (
        done
    )
    assert [way for way in WAYS if f"{way} [redacted]" not in done.text] == [], done
    assert done.text.endswith(" sk-")  # what only looked like the start of a key is not lost


@pytest.mark.parametrize(
    ("words", "unbuffered"), [([], ""), (["-j", "2"], "1")], ids=["plain", "threads"]
)
def test_under_run(project, words, unbuffered):
    project.write("app.py", LEAKS)
    project.suite(
        "import app\nclass T(Case):\n def test(self): app.leak(self.llm.complete('Your key?'))"
    )
    with FakeModel(KEY) as fake:
        settings = {"DSH_BASE_URL": fake.url, "DSH_MODEL": "m", "DSH_API_KEY": KEY}
        assert_masked(project.dshlite("run", *words, PYTHONUNBUFFERED=unbuffered, **settings))


def test_from_a_target_that_does_not_import(project):
    project.write("app.py", LEAKS + "    leak(key)\n    raise RuntimeError(f'bad key {key}')")
    cases = project.cases({"question": "Hi?", "expected_keywords": ["hello"]})
    done = project.dshlite("eval", cases, "--target", "app:ask", DSH_API_KEY=KEY)
    assert_masked(done)
    assert "bad key [redacted]" in done.text


def test_other_output_passes_unchanged_in_any_encoding(project):
    project.suite("class T(Case):\n def test(self): print('退款 sk-l')")
    with project.start("-m", "dshlite", "run", DSH_API_KEY=KEY, PYTHONIOENCODING="gbk") as process:
        assert "退款 sk-l".encode("gbk") in process.stdout.buffer.read()
