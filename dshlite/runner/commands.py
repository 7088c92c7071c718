"""Write commands that the user, or a colleague with the same code, can paste into a shell."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys


def command_line(*words: str) -> str:
    return " ".join(map(_quote, words))


def python() -> str:
    return _shortest(sys.executable)


def dshlite() -> list[str]:
    """The words that start dshlite the way it was started now."""
    script = sys.argv[0]
    if os.path.basename(script).removesuffix(".exe") == "dshlite":
        return [_shortest(script)]
    return [python(), "-m", "dshlite"]


def option(name: str, value: str) -> list[str]:
    """A value that begins with a dash has to be joined on."""
    return [f"{name}={value}"] if value.startswith("-") else [name, value]


def with_replay_of(test_id: str, command: str) -> str:
    return f"{command} {command_line(*option('--replay', test_id))}"


def portable_path(path: str) -> str:
    """A path inside the current folder as a relative one, which holds in any copy of it."""
    inside = os.path.join(os.getcwd(), "")
    return os.path.relpath(path) if os.path.join(path, "").startswith(inside) else path


def _shortest(program: str) -> str:
    """The program's bare name if the shell finds this very program by it, or else its path."""
    name = os.path.basename(program)
    if shutil.which(name) == os.path.abspath(program):
        return name
    path = portable_path(program)
    return path if os.path.dirname(path) else program


def _quote(word: str) -> str:
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    if sys.platform == "win32":
        # cmd and PowerShell share no quoting that disarms these, so they are left out.
        word = re.sub(r'["$`%!]', "?", word)
        return word if re.fullmatch(r"[\w.\\:-]+", word) else f'"{word}"'
    return shlex.quote(word)
