"""Write commands that can be pasted into the user's shell."""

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


def _shortest(program: str) -> str:
    name = os.path.basename(program)
    return name if shutil.which(name) == os.path.abspath(program) else program


def _quote(word: str) -> str:
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    if sys.platform == "win32":
        # cmd and PowerShell share no quoting that disarms these, so they are left out.
        word = re.sub(r'["$`%!]', "?", word)
        return word if re.fullmatch(r"[\w.\\:-]+", word) else f'"{word}"'
    return shlex.quote(word)
