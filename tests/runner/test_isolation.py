"""Which tests -j runs alone."""

import os

import pytest

from tests.support import ROOT, Project

SHARED_THINGS = """
    import contextlib, contextvars, functools, importlib, logging, queue, random, sqlite3, warnings
    from os import environ, chdir
    from sys import argv
    import app
    CONFIG, LOG, LOCAL, TOTAL = {"a": {}}, [], threading.local(), 0
    JOBS, NESTED = queue.Queue(), {'a': {}}
    def patched():
        return mock.patch("app.price")
    def set_on(target):
        target.mode = 1
    @contextlib.contextmanager
    def moved():
        chdir(".")
        yield
    PATCHERS, ACTIONS = [patched()], {"move": moved}
    SET_ON_APP = functools.partial(set_on, target=app)
    class Faker:
        def __enter__(self): app.Agent.mode = 1
        def __exit__(self, *error): pass
    class Restorer:
        def __enter__(self): pass
        def __exit__(self, *error): app.Agent.mode = 1
    RESTORER = Restorer()
    class Switch:
        mode = property(None, lambda self, mode: app.DEFAULTS.update(mode=mode))
    def decorated(test):
        @functools.wraps(test)
        def wrapper(*args): return test(*args)
        return wrapper
    class Base(Case):
        table = {}
        @classmethod
        def setUpClass(cls):
            cls.agent, cls.tool, cls.llm = app.Agent(), mock.Mock(), Client()
            cls.chat = cls.llm.conversation()
        def setUp(self):
            self.own, self.alias, self.mine = {}, CONFIG, app.Agent()
        def helper(self): self.table["x"] = 1
        def harmless(self): self.count = 1
"""
APP = """
    import collections, dataclasses, functools, os
    DEFAULTS = {}
    def by_default(*, into=DEFAULTS): into["x"] = 1
    def optional(into=None):
        global _client
        if into is not None: into["x"] = 1
        if not _client: _client = object()
    @dataclasses.dataclass
    class Holder:
        config: dict
        name = "holder"
        def change(self): self.config["x"] = 1
    class Keeper:
        def __init__(self, config): self.config = config
        def change(self): self.config["x"] = 1
    _client = None
    def price(): return 1
    def client():
        global _client
        if _client is None:
            _client = object()
        return _client, os.environ.get("KEY")
    class Agent:
        def __init__(self): self.turns = 0
        def reply(self): self.turns += 1
        def name(self): return "a"
    @functools.lru_cache
    def settings(): return Agent()
    class Single(Agent):
        only = None
        def __new__(cls):
            if cls.only is None: cls.only = super().__new__(cls)
            return cls.only
    Pair = collections.namedtuple("Pair", "left right")
    class Tools:
        def __init__(self): self.parts, self.size = [], 1
        def store(self): DEFAULTS["x"] = 1
        def use(self, name): getattr(self, name)()
        def use_parts(self):
            for part in self.parts: part.store()
    class Slotted:
        __slots__ = ["part"]
        def __init__(self): self.part = Tools()
        def __call__(self): self.part.store()
    CALLABLE = SLOTTED = Slotted()
    CACHE = {}
    def remembered(key):
        if key not in CACHE: CACHE[key] = price()
        return CACHE[key]
    class NoTools:
        def store(self): pass
    REGISTRY = {"none": NoTools(), "all": Tools()}
    def think(steps):
        act(steps)
        DEFAULTS["x"] = 1
    def act(steps):
        if steps: think(steps - 1)
    TOOL_SETS = [Keeper(tools) for tools in (*(NoTools() for _ in range(9)), Tools())]
    def make_tools(kind):
        if kind == "none": return NoTools()
        return Tools()
"""
ALONE = [
    "with patched(): pass",
    "with moved(): pass",
    "with Faker(): pass",
    "with RESTORER: pass",
    "Switch().mode = 1",
    "environ.pop('X', None)",
    "os.environ.update(X='1')",
    "os.environ.setdefault('X', '1')",
    "env = os.environ; env['X'] = '1'",
    "argv.append('x')",
    "sys.path.insert(0, 'x')",
    "sys.stdout = sys.stdout",
    "from unittest.mock import patch as p; p('app.price')",
    "import sqlite3 as db; db.connect(':memory:').close()",
    "import signal; signal.getsignal(2)",
    "from random import seed; seed(1)",
    "with warnings.catch_warnings(): pass",
    "logging.getLogger('x').setLevel(10)",
    "LOCAL.__dict__",
    "global TOTAL; TOTAL += 1",
    "CONFIG['a']['b'] = 1",
    "CONFIG.get('a').clear()",
    "for part in CONFIG.values(): part['b'] = 1",
    "self.alias['b'] = 1",
    "self.helper()",
    "super().helper()",
    "self.addCleanup(self.helper)",
    "self.addCleanup(LOG.clear)",
    "self.addCleanup(setattr, app, 'price', app.price)",
    "self.__class__.x = 1",
    "set_on(app)",
    "setattr(app, 'x', 1)",
    "app.settings().debug = True",
    "self.agent.reply()",
    "self.tool()",
    "self.chat.messages",
    "(lambda: CONFIG.clear())()",
    "for patcher in PATCHERS: pass",
    "logging.getLogger('x').disabled = False",
    "app.Holder(CONFIG).change()",
    "app.Keeper({}).change(); app.Keeper(CONFIG).change()",
    "app.by_default()",
    "for target, name in [(app, 'x')]: setattr(target, name, 1)",
    "box = {'c': CONFIG}; box['c']['x'] = 1",
    "box = []; box.append(CONFIG); box[0]['x'] = 1",
    "if self.own: c = CONFIG\n            else: c = {}\n            c['x'] = 1",
    "(lambda target: target.clear())(LOG)",
    "(lambda *rest, **named: set_on(**named))(target=app)",
    "threading.Thread(target=set_on, args=[app])",
    "functools.partial(set_on, target=app)",
    "ACTIONS['move']()",
    "getattr(app, 'by_default')()",
    "env = os.environ; env |= {}",
    "import late_helper",
    "JOBS.put(1)",
    "app.Single().reply()",
    "app.Tools().use('store')",
    "name = 'by_default'; getattr(app, name)()",
    "tools = app.Tools(); tools.parts.append(app.Tools()); tools.use_parts()",
    "copy = NESTED.copy(); copy['a']['b'] = 1",
    "list(NESTED.values())[0]['b'] = 1",
    "random.shuffle(LOG)",
    "random.seed(1)",
    "SET_ON_APP()",
    "app.CALLABLE()",
    "[set_on(target) for target in [app]]",
    "def inner(target): target.x = 1\n            inner(app)",
    "vars(app)['x'] = 1",
    "importlib.import_module('app').by_default()",
    "app.SLOTTED.part.store()",
    "app.make_tools('all').store()",
    "for tools in app.REGISTRY.values(): tools.store()",
    "[app.NoTools, app.Tools][1]().store()",
    "[app.Tools()].pop().store()",
    "[*[CONFIG]][:][0]['x'] = 1",
    "(lambda **named: set_on(**named))(**{'target': app})",
    "self.assertRaises(AttributeError, set_on, CONFIG)",
    "def make(target): return lambda: target\n            make(app)().x = 1",
    "app.think(0)",
    "app.act(1)",  # read already, in the midst of the one above
    "box = []\n            for each in app.TOOL_SETS: box.append(each)\n            box[0].config.store()",
    "c = CONFIG; [c for c in 'ab']; c['x'] = 1",
    "c = CONFIG\n            while self.own: c = {}\n            c['x'] = 1",
    "c = CONFIG\n            try: c = self.own['c']\n            except KeyError: pass\n            c['x'] = 1",
    "(lambda _, target: set_on(target))(*str(1), app)",
]
TOGETHER = [
    "self.own['a'] = 1; self.own.clear()",
    "self.harmless()",
    "self.llm = Client()",
    "self.mine.reply()",
    "app.Agent().reply()",
    "self.agent.name()",
    "set_on(self.mine)",
    "app.client()",
    "os.environ.get('X'); os.getcwd(); sys.argv[0]",
    "env = dict(os.environ); env['X'] = '1'",
    "copy = CONFIG.copy(); copy['x'] = 1",
    "LOG.append(threading.current_thread().name)",
    "random.choice([1]); time.sleep(0)",
    "import gc, colorsys",
    "copy = sys.path[:]; copy.clear()",
    "app.optional(); app.Holder({}).name",
    "turns = [{'role': 'system'}]; turns[0]['content'] = app.__name__",
    "tool = mock.Mock(); tool(); tool.reset_mock()",
    "print('x', file=sys.stderr); logging.getLogger('x').info('x')",
    "with self.subTest('x'), self.assertRaises(KeyError): {}['a']",
    "with FakeModel('a') as fake: fake.client().complete('x'); fake.requests.clear()",
    "self.assertSimilar('a cat', 'a cat')",
    "queue.Queue().put(1)",
    "app.Single().name()",
    "app.remembered('a')",
    "def down(n): return n and down(n - 1)\n            down(2)",
    "app.Pair([], 1).left.clear()",
    "name = 'size'; getattr(app.Tools(), name)",
    "config = CONFIG; config = dict(config); config['x'] = 1",
    "own, _ = {}, CONFIG; own['x'] = 1",
    "decorated(lambda own, _: own.clear())({}, CONFIG)",
]


def ran_alone(project, *words, **env):
    """Why each test ran alone, or None; checked against the thread that it ran on."""
    done = project.reported("run", "-j", "4", "-v", *words, **env)
    assert done.code == 0, done
    threads = dict(line.split() for line in (project.folder / "threads").read_text().splitlines())
    reasons = {name: detail.get("serial") for name, detail in done.details.items()}
    assert all(f"ran alone: {why}" in done.text for why in reasons.values() if why)
    assert {name: bool(why) for name, why in reasons.items()} == {
        name: thread == "MainThread" for name, thread in threads.items()
    }
    return {name.removeprefix("test_it."): why for name, why in reasons.items()}


NOTE_THE_THREAD = """
    def note(self):
        with open("threads", "a") as file: print(self.id(), threading.current_thread().name, file=file)
    unittest.TestCase.tearDown = note
"""


@pytest.fixture(scope="module")
def reasons(tmp_path_factory):
    """Why a test with each of the bodies above ran alone, or None. One run serves them all."""
    project = Project(tmp_path_factory.mktemp("isolation"))
    project.write("app.py", APP)
    project.write("late_helper.py", "")
    bodies = [*ALONE, *TOGETHER]
    tests = [
        f"\n        @decorated\n        def test_{number:03}(self):\n            {body}"
        for number, body in enumerate(bodies)
    ]
    project.suite(SHARED_THINGS + NOTE_THE_THREAD + "    class T(Base):" + "".join(tests))
    return dict(zip(bodies, ran_alone(project).values()))


@pytest.mark.parametrize("body", ALONE)
def test_code_that_touches_shared_state_runs_alone(reasons, body):
    assert reasons[body] is not None
    assert "could not be followed" not in reasons[body]


@pytest.mark.parametrize("body", TOGETHER)
def test_code_that_keeps_to_itself_runs_in_the_pool(reasons, body):
    assert reasons[body] is None


def test_marks_decorators_and_fixtures_decide_too(project):
    project.suite(
        NOTE_THE_THREAD
        + """
    import sqlite3
    def open_database(): return sqlite3.connect(":memory:")
    class Plain(unittest.TestCase):
        def test(self): pass
    @serial
    class Marked(Case):
        def test(self): pass
    class OneMarked(Case):
        @serial
        def test_a(self): pass
        def test_b(self): pass
    @mock.patch.dict(os.environ, X="1")
    class Patched(Case):
        def test(self): pass
    class Rows(Case):
        @cases([1])
        @mock.patch("os.getlogin")
        def test_a(self, row, patched): pass
        @repeat(2)
        @cases([1])
        def test_b(self, row): pass
    class Database(Case):
        @classmethod
        def setUpClass(cls): open_database().close()
        def test(self): pass
    class Scripted(Case):
        @classmethod
        def setUpClass(cls): cls.addClassCleanup(FakeModel(["yes", "no"]).start().stop)
        def test(self): pass
    class SharedModel(Case):
        @classmethod
        def setUpClass(cls): cls.fake = FakeModel("yes")
        def test(self): self.fake.requests
    class Configured(Case):
        @classmethod
        def setUpClass(cls): os.environ["Y"] = "1"
        def test(self): pass
    """
    )
    together = [name for name, why in ran_alone(project).items() if not why]
    assert together == ["Configured.test", "OneMarked.test_b", "Rows.test_b_1"]


def test_generated_tests_are_told_apart_by_what_they_hold(project):
    project.suite(
        NOTE_THE_THREAD
        + """
    class Quiet:
        def go(self): pass
    class Loud:
        def go(self): Loud.was_here = True
    class A(Case): pass
    class B(Case):
        def test_0(self): SENT.append(1)
    class C(Case):
        @cases([Quiet(), Quiet(), threading.local()])
        def test(self, row): pass
    SENT = []
    def using(tool):
        def test(self): self.tool = tool; self.tool.go()
        return test
    for n in range(150): setattr(A, f"test_{n:03}", using(Loud() if n == 149 else Quiet()))
    for n, box in enumerate([[], [], SENT], 1):
        def test(self, box=box): len(box)
        setattr(B, f"test_{n}", test)
    """
    )
    alone = [name for name, why in ran_alone(project).items() if why]
    assert alone == ["A.test_149", "B.test_3", "C.test_3"]


def test_a_test_with_more_values_than_are_followed_runs_alone(project):
    stores = "; ".join(f"self.box = boxes.b{n}" for n in range(100))
    project.write("boxes.py", "\n".join(f"b{n} = []" for n in range(100)))
    suite = f"""
    import boxes
    class T(Case):
        def test_a(self): {stores}
        def test_b(self): self.box = boxes.b0
    """
    project.suite(NOTE_THE_THREAD + suite)
    assert [name for name, why in ran_alone(project).items() if why] == ["T.test_a"]


WRAPPERS = "import shop\ndef pay(): shop.pay()\ndef price(): shop.price()"


@pytest.mark.parametrize(
    ("way_in", "files"),
    [
        ("import shop", {}),
        ("from testing.calls import pay, price", {"testing/calls.py": WRAPPERS}),
        ("from support import pay, price", {"support.py": WRAPPERS}),
        ("from wiring import shop", {"wiring.py": "from shop import checkout as shop"}),
        ("from wiring import pay, price", {"wiring.py": WRAPPERS, "src/shop/__init__.py": ""}),
    ],
    ids=["imported", "by a helper", "by a usual helper", "passed on", "source in the project"],
)
def test_an_installed_app_is_read_but_not_its_dependencies(project, way_in, files):
    installed = project.folder / "env" / "site-packages"
    project.write(installed / "pooling.py", "import threading\ndef connect(): threading.local()")
    project.write(installed / "shop" / "__init__.py", "from .checkout import pay, price")
    checkout = """
        import pooling
        paid = 0
        def price(): pooling.connect()
        def pay():
            global paid
            paid += 1
    """
    project.write(installed / "shop" / "checkout.py", checkout)
    for name, text in files.items():
        project.write(name, text)
    prefix = "shop." if way_in.endswith("shop") else ""
    suite = f"""
    {way_in}
    class T(Case):
        def test_pay(self): {prefix}pay()
        def test_price(self): {prefix}price()
    """
    project.suite(NOTE_THE_THREAD + suite)
    assert ran_alone(project, PYTHONPATH=f"{ROOT}{os.pathsep}{installed}") == {
        "T.test_pay": "it changes the shared paid (checkout.py:7)",
        "T.test_price": None,
    }
