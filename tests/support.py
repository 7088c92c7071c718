"""What the tests share."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path
from textwrap import dedent

import pytest

from dshlite import SemanticAssertionsMixin
from dshlite.cli import main

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared")

# Compiling dshlite and loading pytest's plugins would be most of a child process's time.
_NOT_INHERITED = ("PYTEST_", "PYTHONDONTWRITEBYTECODE")
_CHILD_SETTINGS = {
    "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],  # as if activated
    "PYTHONPATH": str(ROOT),
    "PYTHONIOENCODING": "utf-8",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
}


class Case(SemanticAssertionsMixin, unittest.TestCase):
    """The assertions, as a user's test has them: `case.assertEnum(...)`."""

    __test__ = False


case = Case()


def failure(assertion, *args, **kwargs):
    """The message with which the assertion fails."""
    with pytest.raises(AssertionError) as caught:
        assertion(*args, **kwargs)
    return str(caught.value)


def read_jsonl(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


class Project:
    """A user's folder, in which commands run as processes of their own."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)  # it goes by the second
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        return name

    def suite(self, text, name="test_it.py"):
        """Write a test module that has the usual imports, and `Case` with the mixin."""
        return self.write(name, _PRELUDE + dedent(text))

    def cases(self, *rows, name="cases.jsonl"):
        return self.write(name, "".join(json.dumps(row) + "\n" for row in rows).encode())

    def start(self, *words, shell=False, **env):
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)
        }
        return subprocess.Popen(
            words[0] if shell else [sys.executable, *map(str, words)],
            shell=shell,
            cwd=self.folder,
            env={**inherited, **_CHILD_SETTINGS, **env},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def python(self, *words, **env):
        with self.start(*words, **env) as process:
            try:
                return Done(process.communicate(timeout=120)[0], process.returncode)
            finally:
                process.kill()

    def paste(self, command, **env):
        return self.python(command, shell=True, **env)

    def dshlite(self, *words, **env):
        return self.python("-m", "dshlite", *words, **env)

    def reported(self, *words, **env):
        """Run a command with --json; the result has the `report`, and its details by ID."""
        (self.folder / "report.json").unlink(missing_ok=True)
        done = self.dshlite(*words, "--json", "report.json", **env)
        assert (self.folder / "report.json").exists(), done.text
        done.report = json.loads((self.folder / "report.json").read_bytes())
        done.details = {detail["case_id"]: detail for detail in done.report["details"]}
        done.outcomes = {_last_name(name): d["outcome"] for name, d in done.details.items()}
        return done

    def records(self, name, type):
        return [record for record in read_jsonl(self.folder / name) if record["type"] == type]


class QuickProject(Project):
    """Runs `dshlite` in this process, which is a hundred times quicker than starting one."""

    def dshlite(self, *words, **env):
        output = io.StringIO()
        with contextlib.ExitStack() as stack:
            stack.enter_context(self._as_a_process(env))
            stack.enter_context(contextlib.redirect_stdout(output))
            stack.enter_context(contextlib.redirect_stderr(output))
            try:
                code = main([str(word) for word in words])
            except SystemExit as refusal:  # from argparse
                code = refusal.code
        return Done(output.getvalue(), code)

    @contextlib.contextmanager
    def _as_a_process(self, env):
        folder, environment, path = os.getcwd(), dict(os.environ), list(sys.path)
        os.chdir(self.folder)
        os.environ.update(env)
        try:
            yield
        finally:
            os.chdir(folder)
            os.environ.clear()
            os.environ.update(environment)
            sys.path[:] = path
            for module in self.folder.glob("*.py"):
                sys.modules.pop(module.stem, None)


class Done:
    def __init__(self, text, code):
        self.text = text
        self.code = code

    def __repr__(self):
        return f"exit {self.code}:\n{self.text}"


def _last_name(test_id):
    return test_id if " " in test_id else test_id.rpartition(".")[2]


_PRELUDE = """\
import os, sys, threading, time, unittest
from unittest import mock
from dshlite import *
class Case(SemanticAssertionsMixin, unittest.TestCase): pass
"""
