"""A suite in which every failing test would pass, were it run beside the test before it.

In each class, `test_1` changes something for a while, and `test_2_fails` asserts that change.
`test_verdicts.py` runs the suite under unittest and under `dshlite run -j`. Run as a script, this
overlaps each pair as a naive runner would, and prints the classes whose second test then passes.
"""

import contextlib
import functools
import io
import itertools
import locale
import logging
import os
import random
import socket
import sys
import threading
import unittest
import warnings
from dataclasses import dataclass
from unittest import mock

from dshlite import SemanticAssertionsMixin


class Warehouse:
    """The app under test."""

    is_open = False
    stock = {"tea": 0}
    shipped = []

    def courier(self):
        return None


@dataclass
class Shelf:
    stock: dict

    def put(self, count):
        self.stock["tea"] = count


@functools.cache
def the_warehouse():
    return Warehouse()


def make_switch():
    is_on = False

    def turn(value):
        nonlocal is_on
        is_on = value

    return turn, lambda: is_on


@contextlib.contextmanager
def opened_by_hand():
    Warehouse.is_open = True
    yield
    Warehouse.is_open = False


turn_switch, switch_is_on = make_switch()
discount = 0
log = logging.getLogger("warehouse")


class Hazard(SemanticAssertionsMixin):
    def __init_subclass__(cls):
        super().__init_subclass__()
        cls.changed, cls.seen = threading.Event(), threading.Event()

    def linger(self):
        """On a thread, keep the change in place until the next test has looked."""
        self.changed.set()
        if threading.current_thread().name != "MainThread":
            self.seen.wait(5)

    def look(self, condition):
        self.changed.wait(5)
        holds = condition()
        self.seen.set()
        self.assertTrue(holds)


class PatchAsADecorator(Hazard, unittest.TestCase):
    @mock.patch.object(Warehouse, "courier", lambda self: "post")
    def test_1(self):
        self.linger()

    def test_2_fails(self):
        self.look(lambda: Warehouse().courier())


class PatchStartedInAHelper(Hazard, unittest.TestCase):
    def restock(self):
        patcher = mock.patch.dict(Warehouse.stock, tea=5)
        patcher.start()
        self.addCleanup(patcher.stop)

    def test_1(self):
        self.restock()
        self.linger()

    def test_2_fails(self):
        self.look(lambda: Warehouse.stock["tea"])


class ContextManagerOfTheUsers(Hazard, unittest.TestCase):
    def test_1(self):
        with opened_by_hand():
            self.linger()

    def test_2_fails(self):
        self.look(lambda: Warehouse.is_open)


class GlobalName(Hazard, unittest.TestCase):
    def test_1(self):
        global discount
        discount = 10
        self.linger()
        discount = 0

    def test_2_fails(self):
        self.look(lambda: discount)


class NameInAClosure(Hazard, unittest.TestCase):
    def test_1(self):
        turn_switch(True)
        self.linger()
        turn_switch(False)

    def test_2_fails(self):
        self.look(switch_is_on)


class CachedSingleton(Hazard, unittest.TestCase):
    def test_1(self):
        the_warehouse().is_open = True
        self.linger()
        the_warehouse().is_open = False

    def test_2_fails(self):
        self.look(lambda: the_warehouse().is_open)


class SharedDictInAnOwnObject(Hazard, unittest.TestCase):
    def test_1(self):
        shelf = Shelf(Warehouse.stock)
        shelf.put(3)
        self.linger()
        shelf.put(0)

    def test_2_fails(self):
        self.look(lambda: Warehouse.stock["tea"])


class ListEmptiedByACleanup(Hazard, unittest.TestCase):
    def test_1(self):
        self.addCleanup(Warehouse.shipped.clear)
        Warehouse.shipped.append("parcel")
        self.linger()

    def test_2_fails(self):
        self.look(lambda: Warehouse.shipped)


class MockOfTheClass(Hazard, unittest.TestCase):
    notify = mock.Mock()

    def test_1(self):
        self.notify("shipped")
        self.linger()
        self.notify.reset_mock()

    def test_2_fails(self):
        self.look(lambda: self.notify.called)


class IteratorOfTheClass(Hazard, unittest.TestCase):
    replies = itertools.cycle(["", "yes"])

    def test_1(self):
        next(self.replies)
        self.linger()
        next(self.replies)

    def test_2_fails(self):
        self.look(lambda: next(self.replies))


class Environment(Hazard, unittest.TestCase):
    def test_1(self):
        os.environ.setdefault("WAREHOUSE_REGION", "north")
        self.linger()
        os.environ.pop("WAREHOUSE_REGION")

    def test_2_fails(self):
        self.look(lambda: os.getenv("WAREHOUSE_REGION"))


class WorkingFolder(Hazard, unittest.TestCase):
    def test_1(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir("/")
        self.linger()

    def test_2_fails(self):
        self.look(lambda: os.getcwd() == "/")


class ImportPath(Hazard, unittest.TestCase):
    def test_1(self):
        sys.path.append("plugins")
        self.linger()
        sys.path.remove("plugins")

    def test_2_fails(self):
        self.look(lambda: "plugins" in sys.path)


class StubbedModule(Hazard, unittest.TestCase):
    def test_1(self):
        sys.modules["courier_sdk"] = os
        self.linger()
        del sys.modules["courier_sdk"]

    def test_2_fails(self):
        self.look(lambda: "courier_sdk" in sys.modules)


class RedirectedStream(Hazard, unittest.TestCase):
    def test_1(self):
        with contextlib.redirect_stderr(io.StringIO("redirected")):
            self.linger()

    def test_2_fails(self):
        self.look(lambda: type(sys.stderr) is io.StringIO)


class LogLevel(Hazard, unittest.TestCase):
    def test_1(self):
        with self.assertLogs("warehouse", "DEBUG"):
            log.debug("counting")
            self.linger()

    def test_2_fails(self):
        self.look(lambda: log.getEffectiveLevel() == logging.DEBUG)


class WarningFilter(Hazard, unittest.TestCase):
    def test_1(self):
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "low stock")
            self.linger()

    def test_2_fails(self):
        self.look(lambda: "low stock" in str(warnings.filters))


class RandomSeed(Hazard, unittest.TestCase):
    def test_1(self):
        random.seed(7)
        self.linger()
        random.seed()

    def test_2_fails(self):
        self.look(lambda: random.getrandbits(64) == random.Random(7).getrandbits(64))


class SocketTimeout(Hazard, unittest.TestCase):
    def test_1(self):
        socket.setdefaulttimeout(9)
        self.linger()
        socket.setdefaulttimeout(None)

    def test_2_fails(self):
        self.look(socket.getdefaulttimeout)


class LibraryFunctionReplacedByHand(Hazard, unittest.TestCase):
    def test_1(self):
        self.addCleanup(setattr, locale, "localeconv", locale.localeconv)
        locale.localeconv = lambda: {"decimal_point": "·"}
        self.linger()

    def test_2_fails(self):
        self.look(lambda: locale.localeconv()["decimal_point"] == "·")


class ChangeMadeOnAThread(Hazard, unittest.TestCase):
    def turn(self, value):
        thread = threading.Thread(target=turn_switch, args=[value])
        thread.start()
        thread.join()

    def test_1(self):
        self.turn(True)
        self.linger()
        self.turn(False)

    def test_2_fails(self):
        self.look(switch_is_on)


if __name__ == "__main__":
    for hazard in Hazard.__subclasses__():
        first = threading.Thread(target=hazard("test_1").run, args=[unittest.TestResult()])
        first.start()
        second = hazard("test_2_fails").run(unittest.TestResult())
        first.join()
        if second.wasSuccessful():
            print(hazard.__name__)
