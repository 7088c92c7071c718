"""Write commands that the user, or a colleague with the same code, can paste into a shell."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from typing import Any

from ..settings import setting

_PLUGIN = "dshlite.pytest_plugin"


def command_line(*words: str) -> str:
    return " ".join(map(_quote, words))


def python() -> str:
    """Never this Python's path, which is its owner's alone."""
    is_found = sys.platform == "win32" or sys.prefix != sys.base_prefix or shutil.which("python")
    return "python" if is_found else "python3"


def dshlite() -> list[str]:
    """The words that start dshlite the way it was started now."""
    is_a_script = os.path.basename(sys.argv[0]).removesuffix(".exe") == "dshlite"
    return ["dshlite"] if is_a_script else [python(), "-m", "dshlite"]


def option(name: str, value: str) -> list[str]:
    """A value that begins with a dash has to be joined on."""
    return [f"{name}={value}"] if value.startswith("-") else [name, value]


def with_replay_of(test_id: str, command: str) -> str:
    return f"{command} {command_line(*option('--replay', test_id))}"


def portable_path(path: str) -> str:
    """A path inside the current folder as a relative one, which holds in any copy of it."""
    inside = os.path.join(os.getcwd(), "")
    return os.path.relpath(path) if os.path.join(path, "").startswith(inside) else path


def _quote(word: str) -> str:
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    if sys.platform == "win32":
        # cmd and PowerShell share no quoting that disarms these, so they are left out.
        word = re.sub(r'["$`%!]', "?", word)
        return word if re.fullmatch(r"[\w.\\:-]+", word) else f'"{word}"'
    return shlex.quote(word)


def is_django() -> bool:
    return "django" in sys.modules and sys.argv[1:2] == ["test"]


def pytest_command(item: Any) -> str:
    given = vars(item.config.option)  # before pytest 9, it lacks those of a plugin that came late
    words = [python(), "-m", "pytest", item.config.cwd_relative_nodeid(item.nodeid)]
    words += ["-p", _PLUGIN] if _PLUGIN in given["plugins"] else []  # as a copied folder needs
    offline = [f"--dsh-offline={portable_path(path)}" for path in given.get("dsh_offline") or ()]
    words += [f"--dsh-allow-host={host}" for host in given.get("dsh_allow_host") or ()]
    words += ["--dsh-second-opinion"] if given.get("dsh_second_opinion") else []
    return command_line(*([] if offline else _staying_offline()), *words, *offline)


def _staying_offline() -> list[str]:
    """What stands before a command for DSH_OFFLINE, which each shell sets in its own way."""
    if place := setting("DSH_OFFLINE"):
        return [*dshlite(), "exec", *option("--offline", portable_path(place)), "--"]
    return []


def unittest_command(test: Any) -> str | None:
    """None for what is no test of the user's, such as a fixture or a failed import."""
    module = type(test).__module__
    file = getattr(sys.modules.get(module), "__file__", None)
    if not file or module.startswith("unittest."):
        return None
    return command_line(*_staying_offline(), python(), *_unittest_arguments(test, module, file))


def _unittest_arguments(test: Any, module: str, file: str) -> list[str]:
    if is_django():
        return [portable_path(sys.argv[0]), "test", test.id()]
    if module == "__main__":
        return [portable_path(file), test.id().removeprefix("__main__.")]
    import_root = os.path.abspath(file)
    for _ in module.split("."):
        import_root = os.path.dirname(import_root)
    if import_root == os.getcwd():
        return ["-m", "unittest", test.id()]
    only = ["-p", os.path.basename(file), "-k", f"*{test.id()}"]
    return ["-m", "unittest", "discover", "-s", portable_path(import_root), *only]
