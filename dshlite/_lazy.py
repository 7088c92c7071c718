"""Load a package's public names at first use, so that a test pays only for what it calls.

The names are listed once, in the package's `__init__.pyi`, which type checkers read as well.
"""

from __future__ import annotations

import os
import sys
from types import ModuleType
from typing import Any


class _LazyPackage(ModuleType):
    _homes: dict[str, str]  # the module that defines each public name

    def __getattr__(self, name: str) -> Any:
        if name not in self._homes:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        if self._homes[name]:
            home = __import__(self._homes[name], vars(self), fromlist=[name], level=1)
            value = getattr(home, name)
        else:  # a subpackage, listed as `from . import name as name`
            value = __import__(name, vars(self), level=1)
        vars(self)[name] = value
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing `checks/enum.py` must not hide the function `checks.enum`.
        if not (isinstance(value, ModuleType) and self._homes.get(name) == name):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*vars(self), *self._homes})


def export_lazily(package_name: str) -> None:
    """Export each name that the package's stub lists as `from .module import name as name`."""
    package: Any = sys.modules[package_name]
    stub = package.__spec__.loader.get_data(os.path.join(package.__path__[0], "__init__.pyi"))
    homes = {}
    for line in stub.decode().splitlines():
        if line.startswith("from ."):
            _, module, _, name, *_ = line.split()
            homes[name] = module.removeprefix(".")
    package._homes = homes
    package.__all__ = sorted(name for name, module in homes.items() if module)
    package.__class__ = _LazyPackage
