"""What makes a test unsafe beside others, by name. `footprint` applies these lists."""

from __future__ import annotations

from collections.abc import Iterable


def _in_each(packages: Iterable[str], names: Iterable[str], label: str = "") -> dict[str, str]:
    """The dotted names of things that several packages offer, each with what a reason calls it."""
    return {f"{package}.{name}": label or name for name in names for package in packages}


def _as_named(*names: str) -> dict[str, str]:
    return {name: name for name in names}


_MOCK = ("unittest.mock", "mock", "mock.mock")
_PATCHERS = ("patch", "_patch", "_patch_object", "_patch_multiple", "_patch_stopall")
_WARNING_FILTERS = ("catch_warnings", "simplefilter", "filterwarnings", "resetwarnings")
_PROCESS_CALLS = ("chdir", "fchdir", "umask", "putenv", "unsetenv", "dup2", "fork")

# A name stands for itself and everything below it; so does a class for its instances.

# Bound to the thread that made or set it, so a class or module fixture's use counts too.
THREAD_BOUND = {
    "sqlite3": "SQLite",
    "_sqlite3": "SQLite",
    "signal": "signals",
    "_signal": "signals",
    "threading.main_thread": "the main thread",
    "threading.local": "thread-local state",
    "_thread._local": "thread-local state",
    "asgiref.local": "thread-local state",
    "werkzeug.local": "context state",
    "contextvars": "context state",
    "_contextvars": "context state",
    "decimal.getcontext": "the decimal context",
    "decimal.setcontext": "the decimal context",
    "asyncio.get_event_loop": "the thread's event loop",
    "asyncio.set_event_loop": "the thread's event loop",
    "asyncio.events.get_event_loop": "the thread's event loop",
    "asyncio.events.set_event_loop": "the thread's event loop",
    "_asyncio.get_event_loop": "the thread's event loop",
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
    "dshlite.llm.servers.fake.FakeModel.requests": "the requests of a shared FakeModel",
}

BY_NAME = {**THREAD_BOUND, **STAND_INS, **PROCESS_WIDE}

# Objects that are fine as a test's own, and carry state from test to test when shared.
STATEFUL_TYPES = {
    "NonCallableMock": "mock",
    "Conversation": "conversation",
    "AbstractEventLoop": "event loop",
    "Random": "random generator",
    "StringIO": "StringIO",
    "BytesIO": "BytesIO",
    "generator": "iterator",
    "list_iterator": "iterator",
    "cycle": "iterator",
    "count": "iterator",
    "Queue": "queue",
    "SimpleQueue": "queue",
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
