"""What makes a test unsafe beside others, by name. `footprint` applies these lists."""

from __future__ import annotations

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
    **{
        f"{package}.{name}": "mock.patch"
        for package in ("unittest.mock", "mock", "mock.mock")
        for name in ("patch", "_patch", "_patch_object", "_patch_multiple", "_patch_stopall")
    },
    **{name: name for name in ("responses", "requests_mock", "respx", "httpretty", "vcr", "moto")},
    **{name: name for name in ("freezegun", "time_machine", "pyfakefs", "pytest.MonkeyPatch")},
    "_pytest.monkeypatch": "pytest.MonkeyPatch",
    "random.seed": "random.seed",
    "random.setstate": "random.seed",
    "numpy.random.seed": "random.seed",
    "torch.manual_seed": "random.seed",
    "torch.random.manual_seed": "random.seed",
}

# Harmless in a class or module fixture, which runs while the pool is empty.
PROCESS_WIDE = {
    **{
        f"{package}.{name}": "mock.patch.dict"
        for package in ("unittest.mock", "mock", "mock.mock")
        for name in ("patch.dict", "_patch_dict")
    },
    **{
        f"{package}.{name}": f"os.{name}"
        for package in ("os", "posix", "nt")
        for name in ("chdir", "fchdir", "umask", "putenv", "unsetenv", "dup2", "fork")
    },
    **{
        f"django.test{module}.{name}": name
        for module in ("", ".utils")
        for name in ("override_settings", "modify_settings")
    },
    **{
        name: name
        for name in (
            *("contextlib.chdir", "contextlib.redirect_stdout", "contextlib.redirect_stderr"),
            *("warnings.catch_warnings", "warnings.simplefilter", "warnings.filterwarnings"),
            *("warnings.resetwarnings", "logging.disable", "logging.basicConfig", "logging.config"),
            *("locale.setlocale", "time.tzset", "importlib.reload", "socket.setdefaulttimeout"),
            *("sys.settrace", "sys.setprofile", "sys.setrecursionlimit", "tracemalloc", "doctest"),
            *("gc.disable", "unittest.addModuleCleanup", "unittest.case.addModuleCleanup"),
            "test.support",
        )
    },
    "_py_warnings.catch_warnings": "warnings.catch_warnings",
    "_py_warnings.simplefilter": "warnings.simplefilter",
    "_py_warnings.filterwarnings": "warnings.filterwarnings",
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
ASSIGNING_FUNCTIONS = frozenset({"setattr", "delattr", "setitem", "delitem", "__setattr__"})
SHARED_RESULTS = frozenset({"globals", "getLogger", "import_module"})
ASSIGNING_METHODS = frozenset({"update", "__setitem__", "__delitem__", "__setattr__"})
# Tests that only do this to a container can overlap; one that also reads it cannot.
ADDING_METHODS = frozenset({"append", "appendleft", "add", "extend", "insert", "put"})
TAKING_METHODS = frozenset(
    {"pop", "popleft", "popitem", "remove", "discard", "setdefault", "sort", "reverse"}
)
