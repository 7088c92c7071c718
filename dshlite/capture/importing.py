"""Learn when a module has been imported, without importing it."""

from __future__ import annotations

import sys
from _thread import allocate_lock, get_ident
from collections.abc import Callable, Collection
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

OnImport = Callable[[str], None]

_lock = allocate_lock()


class ImportWatcher:
    """Tells `on_import` of each module of `names` that is loaded, now or later."""

    def __init__(self, names: Collection[str], on_import: OnImport) -> None:
        self._names = names
        self._on_import = on_import
        self._finding: set[tuple[int, str]] = set()

    def start(self) -> None:
        with _lock:
            if self not in sys.meta_path:
                sys.meta_path.insert(0, self)
        for name in self._names:
            if hasattr(sys.modules.get(name), "__file__"):  # a test's stand-in has none
                __import__(name)  # waits, if another thread is still importing it
                self._on_import(name)

    def stop(self) -> None:
        with _lock:
            # A new list, since an import on another thread may be walking through the old one.
            sys.meta_path = [finder for finder in sys.meta_path if finder is not self]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        search = (get_ident(), name)
        if name not in self._names or search in self._finding:
            return None
        self._finding.add(search)  # this finder is asked again below, also by others of its kind
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            spec = next(filter(None, (f.find_spec(name, path, target) for f in finders)), None)
        finally:
            self._finding.remove(search)
        if spec and hasattr(spec.loader, "exec_module"):
            spec.loader = _TellingLoader(spec, self._on_import)  # type: ignore[assignment]
        return spec


class _TellingLoader:
    def __init__(self, spec: ModuleSpec, on_import: OnImport) -> None:
        self._spec = spec
        self._loader: Any = spec.loader
        self._on_import = on_import

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        self._on_import(self._spec.name)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)
