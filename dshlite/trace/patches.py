"""Stand in for other libraries' functions, for a time, without importing those libraries."""

from __future__ import annotations

import sys
from _thread import RLock, get_ident
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial, wraps
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, ModuleType
from typing import Any

Wrap = Callable[[Any, Any], Any]  # is given the library and the original, and makes the stand-in
Table = Mapping[str, Mapping[str, Wrap]]  # by module, and then by a name such as "Popen.__init__"

_NOT_A_MOCK = (FunctionType, MethodDescriptorType, BuiltinFunctionType)
_lock = RLock()


def around(stand_in: Callable[..., Any]) -> Wrap:
    """Make a `Wrap` of a function that takes the original, and then the original's arguments."""
    return lambda library, original: lambda *args, **kwargs: stand_in(original, *args, **kwargs)


class Patches:
    """Stand-ins that are made one by one with `wrap`, or from a `table` while it is `applied`.

    With `skips_fakes`, a class that comes from another module than the table says is left alone.
    """

    def __init__(self, table: Table | None = None, skips_fakes: bool = False) -> None:
        self.users = 0
        self.are_permanent = False
        self.when_unused: list[Callable[[], None]] = []  # each is called as the last user leaves
        self._table, self._skips_fakes = table or {}, skips_fakes
        self._watcher = ImportWatcher(self._table, self._patch)
        self._made: dict[tuple[Any, str], tuple[Any, Any]] = {}  # each original and its stand-in

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Patch each library that is loaded, now or while the block lasts. Blocks may overlap."""
        with _lock:
            self.users += 1
        try:
            self._watcher.start()
            yield
        finally:
            with _lock:
                self.users -= 1
                if not self.users:
                    for tidy_up in self.when_unused:
                        tidy_up()
                self._undo_if_unused()

    def wrap(self, owner: Any, name: str, wrap: Callable[[Any], Any]) -> None:
        """Wrap a function, unless that is done already or a test has put a `Mock` in its place."""
        original = getattr(owner, name, None)
        if isinstance(original, _NOT_A_MOCK) and (owner, name) not in self._made:
            stand_in = wraps(original)(wrap(original))  # this may import, so it is not in the lock
            with _lock:
                if (owner, name) not in self._made:
                    self._made[owner, name] = (original, stand_in)
                    setattr(owner, name, stand_in)

    def undo(self) -> None:
        while self._made:
            (owner, name), (original, stand_in) = self._made.popitem()
            if getattr(owner, name) is stand_in:  # if not, a mock has come or gone since
                setattr(owner, name, original)

    def _patch(self, module: str) -> None:
        library = sys.modules[module]
        for path, wrap in self._table[module].items():
            kind, _, name = path.rpartition(".")
            owner = getattr(library, kind, None) if kind else library
            if not self._skips_fakes or getattr(owner, "__module__", None) == module:
                self.wrap(owner, name, partial(wrap, library))
        self._undo_if_unused()  # the last user may have left while the library was being imported

    def _undo_if_unused(self) -> None:
        with _lock:
            if not (self.users or self.are_permanent):
                self._watcher.stop()
                self.undo()


class ImportWatcher:
    """Tells `on_import` of each module of `names` that is loaded, now or later."""

    def __init__(self, names: Collection[str], on_import: Callable[[str], None]) -> None:
        self._names, self._on_import = names, on_import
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

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        search = (get_ident(), name)
        if name not in self._names or search in self._finding:
            return None
        self._finding.add(search)  # this finder is asked again below, also by others of its kind
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            specs = (finder.find_spec(name, path, target) for finder in finders)
            spec: Any = next(filter(None, specs), None)
        finally:
            self._finding.remove(search)
        if spec and hasattr(spec.loader, "exec_module"):
            spec.loader = _TellingLoader(spec, self._on_import)
        return spec


class _TellingLoader:
    def __init__(self, spec: Any, on_import: Callable[[str], None]) -> None:
        self._spec, self._loader, self._on_import = spec, spec.loader, on_import

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        self._on_import(self._spec.name)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)
