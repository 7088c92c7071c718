"""What makes a test unsafe beside others, by name, and the `Footprint` that applies the lists."""

from __future__ import annotations

import os
from collections.abc import Collection, Hashable, Iterable, MutableMapping, MutableSequence
from functools import cache
from types import BuiltinFunctionType, FunctionType, ModuleType

from .libraries import is_a, library_name
from .values import Value, Values, whole_of


def _in_each(packages: Iterable[str], names: Iterable[str], label: str = "") -> dict[str, str]:
    """The dotted names of things that several packages offer, each with what a reason calls it."""
    return {f"{package}.{name}": label or name for name in names for package in packages}


def _as_named(*names: str) -> dict[str, str]:
    return {name: name for name in names}


_MOCK = ("unittest.mock", "mock", "mock.mock")
_ASYNCIO = ("asyncio", "asyncio.events", "_asyncio")
_PATCHERS = ("patch", "_patch", "_patch_object", "_patch_multiple", "_patch_stopall")
_WARNING_FILTERS = ("catch_warnings", "simplefilter", "filterwarnings", "resetwarnings")
_PROCESS_CALLS = ("chdir", "fchdir", "umask", "putenv", "unsetenv", "dup2", "fork")

# A name stands for itself and everything below it; so does a class for its instances.

# Bound to the thread that made or set it, so a class or module fixture's use counts too.
THREAD_BOUND = {
    **dict.fromkeys(["sqlite3", "_sqlite3"], "SQLite"),
    **dict.fromkeys(["signal", "_signal"], "signals"),
    **dict.fromkeys(["threading.local", "_thread._local", "asgiref.local"], "thread-local state"),
    **dict.fromkeys(["contextvars", "_contextvars", "werkzeug.local"], "context state"),
    **_in_each(["decimal"], ["getcontext", "setcontext"], "the decimal context"),
    **_in_each(_ASYNCIO, ["get_event_loop", "set_event_loop"], "the thread's event loop"),
    "threading.main_thread": "the main thread",
    "django.db": "Django's connections",
    "django.utils.translation.activate": "the thread's language",
    "django.utils.timezone.activate": "the thread's time zone",
    "playwright.sync_api": "Playwright",
    "tkinter": "Tk",
}

# These record calls or hand out values in turn, so it matters to every test who else uses them.
STAND_INS = {
    **_in_each(_MOCK, _PATCHERS, "mock.patch"),
    **_as_named("responses", "requests_mock", "respx", "httpretty", "vcr", "moto"),
    **_as_named("freezegun", "time_machine", "pyfakefs", "pytest.MonkeyPatch"),
    "_pytest.monkeypatch": "pytest.MonkeyPatch",
    **_in_each(["random", "numpy.random"], ["seed", "setstate"], "random.seed"),
    **_in_each(["torch", "torch.random"], ["manual_seed"], "random.seed"),
}

# Harmless in a class or module fixture, which runs while the pool is empty.
PROCESS_WIDE = {
    **_in_each(_MOCK, ["patch.dict", "_patch_dict"], "mock.patch.dict"),
    **_in_each(["os", "posix", "nt"], _PROCESS_CALLS),
    **_in_each(["django.test", "django.test.utils"], ["override_settings", "modify_settings"]),
    **_in_each(["warnings", "_py_warnings"], _WARNING_FILTERS),
    **_in_each(["unittest", "unittest.case"], ["addModuleCleanup"]),
    **_as_named("contextlib.chdir", "contextlib.redirect_stdout", "contextlib.redirect_stderr"),
    **_as_named("logging.disable", "logging.basicConfig", "logging.config"),
    **_as_named("locale.setlocale", "time.tzset", "importlib.reload", "socket.setdefaulttimeout"),
    **_as_named("sys.settrace", "sys.setprofile", "sys.setrecursionlimit", "gc.disable"),
    **_as_named("tracemalloc", "doctest", "test.support"),
    "dshlite.FakeModel.requests": "the requests of a shared FakeModel",
}

BY_NAME = {**THREAD_BOUND, **STAND_INS, **PROCESS_WIDE}

# Objects that are fine as a test's own, and carry state from test to test when shared.
STATEFUL_TYPES = {
    "NonCallableMock": "mock",
    "Conversation": "conversation",
    "AbstractEventLoop": "event loop",
    "Random": "random generator",
    **_as_named("StringIO", "BytesIO"),
    **dict.fromkeys(["generator", "list_iterator", "cycle", "count"], "iterator"),
    **dict.fromkeys(["Queue", "SimpleQueue"], "queue"),
}

# Methods that touch the whole process, whatever they are called on.
PROCESS_WIDE_METHODS = frozenset(
    {"assertLogs", "assertNoLogs", "assertWarns", "assertWarnsRegex"}
    | {"addClassCleanup", "enterClassContext", "setLevel", "addHandler", "removeHandler"}
)

# Called on something shared, these undo what another test relies on.
RESET_WORDS = frozenset(
    {"clear", "reset", "delete", "flushall", "flushdb", "truncate", "purge", "rollback", "seed"}
)
# These change their first argument.
ASSIGNING_FUNCTIONS = frozenset(
    {"setattr", "delattr", "setitem", "delitem", "__setattr__"} | {"shuffle", "heappush", "heappop"}
)
# These give something that every test shares.
SHARED_RESULTS = frozenset({"globals", "getLogger", "import_module"})
# These overwrite a part of what they are called on.
ASSIGNING_METHODS = frozenset({"update", "__setitem__", "__delitem__", "__setattr__"})
# The calls of a worker that serves a shared queue cannot be tied to one of several tests.
QUEUEING_METHODS = frozenset({"put", "put_nowait"})
# Tests that only do this to a container can overlap; one that also reads it cannot.
ADDING_METHODS = frozenset({"append", "appendleft", "add", "extend", "extendleft", "insert", "put"})
TAKING_METHODS = frozenset(
    {"pop", "popleft", "popitem", "remove", "discard", "setdefault", "sort", "reverse"}
    | {"set", "rotate", "subtract", "difference_update", "intersection_update"}
)


class Footprint:
    """What a piece of code visibly does to state that other tests can see."""

    def __init__(self, reason: str | None = None) -> None:
        self.reason = reason  # why the code cannot run beside other tests
        self.lasting_reason: str | None = None  # one that holds after a class's fixture too
        self.place = ("", 0)  # the file and the line that are being read
        self._changes: set[Hashable] = set()  # the shared containers that it adds to or takes from
        self._reads: set[Hashable] = set()
        self.recursions: dict[Footprint, None] = {}  # of functions that it met half read

    def absorb(self, other: Footprint) -> None:
        self.reason = self.reason or other.reason
        self.lasting_reason = self.lasting_reason or other.lasting_reason
        self._changes |= other._changes
        self._reads |= other._reads
        self.recursions.update(other.recursions)

    def absorb_recursions(self) -> None:
        """Call this once all those functions are read to their end."""
        absorbed: set[Footprint] = set()
        while others := [each for each in self.recursions if each not in absorbed]:
            absorbed.update(others)
            for other in others:
                self.absorb(other)

    def changes_any_of(self, keys: Collection[Hashable]) -> bool:
        return any(whole_of(key) in keys for key in self._changes)

    def with_other_data(self, pairs: Iterable[tuple[Hashable, Hashable]]) -> Footprint:
        """A copy that also reads the second object of each pair, as this reads the first."""
        copy = Footprint()
        copy.absorb(self)
        for old, new in pairs:
            for key in self._reads:
                if whole_of(key) == old:
                    copy._reads.add((new, key[1]) if isinstance(key, tuple) else new)
        return copy

    def collides_with(self, other: Footprint) -> bool:
        """Whether one reads a container that the other changes."""
        return bool(self._changes & other._reads or self._reads & other._changes)

    def flag(self, what: str, *, lasting: bool = False) -> None:
        file, line = self.place
        reason = f"it {what} ({os.path.basename(file)}:{line})"
        self.reason = self.reason or reason
        if lasting:
            self.lasting_reason = self.lasting_reason or reason

    def mention(self, value: Value) -> None:
        """The code names `value`."""
        hazard = value.is_shared and (_hazard_named(value.path) or _hazard_of(value.real))
        if hazard:
            self.flag(f"uses {BY_NAME[hazard]}", lasting=hazard not in PROCESS_WIDE)

    def read(self, value: Value) -> None:
        """The code looks at what `value` holds."""
        if value.is_shared:
            self._reads.add(value.key)
            stateful = _stateful_kind(value.real)
            is_a_standard_stream = value.path.startswith("sys.")  # under -b those are StringIOs
            if stateful and not is_a_standard_stream:
                self.flag(f"uses a shared {stateful}")

    def call(self, callee: Value, first_argument: Values) -> None:
        """The code calls something of a library's, which is judged by its name."""
        name, receiver = callee.name, callee.receiver
        for value in first_argument if name in ASSIGNING_FUNCTIONS else ():
            if value.is_shared:
                self.flag(f"changes the shared {value.name}")
        if name in PROCESS_WIDE_METHODS:
            self.flag(f"uses {name}")
        if receiver is None or not receiver.is_shared:
            return
        adds_or_takes = name in ADDING_METHODS or name in TAKING_METHODS
        is_container = is_a(receiver.real, (MutableMapping, MutableSequence))
        belongs_to_the_process = is_container and receiver.path  # such as os.environ
        if not RESET_WORDS.isdisjoint(name.split("_")):
            self.flag(f"resets the shared {receiver.name}")
        elif name in ASSIGNING_METHODS or (adds_or_takes and belongs_to_the_process):
            self.flag(f"changes the shared {receiver.name}")
        elif name in QUEUEING_METHODS and _stateful_kind(receiver.real):
            self.flag(f"hands work to the shared {receiver.name}")
        elif adds_or_takes:
            self._changes.add(receiver.key)


@cache
def _hazard_named(name: str) -> str:
    """The entry of `BY_NAME` that is this dotted name or lies above it, if there is one."""
    while name and name not in BY_NAME:
        name = name.rpartition(".")[0]
    return name


def _hazard_of(real: object) -> str:
    if is_a(real, (FunctionType, BuiltinFunctionType, ModuleType)):
        return _hazard_named(library_name(real))
    return _hazard_among_bases(real if is_a(real, type) else type(real))


@cache
def _hazard_among_bases(kind: type) -> str:
    found = (_hazard_named(library_name(base)) for base in kind.__mro__)
    return next(filter(None, found), "")


def _stateful_kind(real: object) -> str:
    found = (STATEFUL_TYPES.get(base.__name__) for base in type(real).__mro__)
    return next(filter(None, found), "")
