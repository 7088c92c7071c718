"""The command that runs one test again under the runner that ran it."""

from __future__ import annotations

import os
import sys
from typing import Any

from ..commands import command_line, portable_path, python


def is_django() -> bool:
    return "django" in sys.modules and sys.argv[1:2] == ["test"]


def pytest_command(item: Any) -> str:
    return command_line(python(), "-m", "pytest", item.config.cwd_relative_nodeid(item.nodeid))


def unittest_command(test: Any) -> str | None:
    """None for what is no test of the user's, such as a fixture or a failed import."""
    module = type(test).__module__
    file = getattr(sys.modules.get(module), "__file__", None)
    if not file or module.startswith("unittest."):
        return None
    if is_django():
        return command_line(python(), portable_path(sys.argv[0]), "test", test.id())
    if module == "__main__":
        return command_line(python(), portable_path(file), test.id().removeprefix("__main__."))
    import_root = os.path.abspath(file)
    for _ in module.split("."):
        import_root = os.path.dirname(import_root)
    if import_root == os.getcwd():
        return command_line(python(), "-m", "unittest", test.id())
    only = ["-p", os.path.basename(file), "-k", f"*{test.id()}"]
    discover = ["discover", "-s", portable_path(import_root), *only]
    return command_line(python(), "-m", "unittest", *discover)
